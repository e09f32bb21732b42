//! `doctor`: says what the player finds on this machine, and how to mend what is missing.

mod finding;
mod machine;
mod program;
mod system;
mod tools;
mod voices;

use std::time::{Duration, Instant};

use clap::Args;
use crossbeam_channel::RecvTimeoutError;
use finding::{Finding, State};
use pml_console::{self as console, Error, Result};
use pml_video::Container;
use serde_json::json;
use system::System;

use crate::cli::{VoiceFolders, milliseconds};

/// The time after the deadline in which a check can end its program, and say so itself.
const GRACE: Duration = Duration::from_secs(2);

#[derive(Args)]
pub(crate) struct Options {
    /// Print JSON in place of a table
    #[arg(long)]
    json: bool,
    /// Fail also if something is missing that the player can do without
    #[arg(long)]
    strict: bool,
    /// How long a program or a driver may take to answer
    #[arg(long, value_name = "MS", default_value = "15s", value_parser = milliseconds)]
    timeout: u32,
    /// Look for the first sound device whose name contains this
    #[arg(long, value_name = "NAME")]
    audio_device: Option<String>,
    #[command(flatten)]
    folders: VoiceFolders,
}

/// What every check is given.
#[derive(Clone)]
struct Visit {
    system: System,
    deadline: Instant,
    audio_device: Option<String>,
    voice_folders: VoiceFolders,
}

type Check = fn(&Visit) -> Finding;

const CHECKS: &[(&str, Check)] = &[
    ("graphics", machine::graphics),
    #[cfg(target_os = "linux")]
    ("display", machine::display),
    ("sound", machine::sound),
    ("ffmpeg", tools::ffmpeg),
    ("mp4", |visit| tools::encoder(visit, Container::Mp4)),
    ("webm", |visit| tools::encoder(visit, Container::WebM)),
    ("mov", |visit| tools::encoder(visit, Container::Mov)),
    ("pdftoppm", tools::pdftoppm),
    ("voices", voices::check),
    ("espeak-ng", tools::espeak),
    ("fonts", machine::fonts),
];

pub(super) fn run(options: &Options) -> Result<()> {
    let visit = Visit {
        system: System::this(),
        deadline: Instant::now() + Duration::from_millis(options.timeout.into()),
        audio_device: options.audio_device.clone(),
        voice_folders: options.folders.clone(),
    };
    let findings = examine(CHECKS, &visit)?;
    let (version, system) = (env!("CARGO_PKG_VERSION"), &visit.system.name);
    if options.json {
        let object = |(name, Finding { state, found, remedy }): &(&str, Finding)| json!({ "name": name, "state": state.word(), "found": found, "remedy": remedy });
        let checks = Vec::from_iter(findings.iter().map(object));
        console::result(format_args!("{:#}", json!({ "version": version, "system": system, "checks": checks })))?;
    } else {
        console::result(format_args!("pml-player {version} on {system}\n"))?;
        for (name, Finding { state, found, remedy }) in &findings {
            console::result(format_args!("{:7}  {name:9}  {found}", state.word()))?;
            remedy.iter().try_for_each(|remedy| console::result(format_args!("{:18}  to mend: {remedy}", "")))?;
        }
    }

    let fails = |state| state == State::Fault || (options.strict && state == State::Missing);
    let failed = Vec::from_iter(findings.iter().filter(|(_, finding)| fails(finding.state)).map(|(name, _)| *name));
    if failed.is_empty() { Ok(()) } else { Err(Error::Failed(format!("these need mending: {}", failed.join(", ")))) }
}

/// Each check has a thread of its own, which is left behind if a driver keeps it past the deadline.
fn examine(checks: &[(&'static str, Check)], visit: &Visit) -> Result<Vec<(&'static str, Finding)>> {
    let mut answers = Vec::new();
    for &(name, check) in checks {
        let ((sender, answer), visit) = (crossbeam_channel::bounded(1), visit.clone());
        console::spawn(name, move || sender.send(check(&visit)).ok())?;
        answers.push((name, answer));
    }
    let unanswered = |cause| match cause {
        RecvTimeoutError::Timeout => Finding::fault("it gave no answer in time").mend(finding::WAIT_LONGER),
        RecvTimeoutError::Disconnected => Finding::fault("looking for it ended in a panic"),
    };
    let deadline = visit.deadline + GRACE;
    Ok(answers.into_iter().map(|(name, it)| (name, it.recv_deadline(deadline).unwrap_or_else(unanswered))).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_driver_that_hangs_or_panics_costs_only_its_own_check() {
        let hang = |_: &Visit| loop {
            std::thread::park();
        };
        let checks: [(_, Check); 3] = [("a", hang), ("b", |_| panic!("a driver")), ("c", |_| Finding::ok("there"))];
        let (system, voice_folders) = (System::this(), VoiceFolders { given: None });
        let visit = Visit { system, deadline: Instant::now() + GRACE, audio_device: None, voice_folders };
        let findings = examine(&checks, &visit).unwrap();
        let states = Vec::from_iter(findings.iter().map(|(_, finding)| finding.state));
        assert_eq!(states, [State::Fault, State::Fault, State::Ok]);
        assert!(findings[0].1.found.contains("no answer"));
    }
}
