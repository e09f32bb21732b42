//! Checks the other programs that the player runs.

use std::process::Command;

use pml_video::{Container, Format, Pictures};

use super::Visit;
use super::finding::{Finding, WAIT_LONGER};
use super::program::{self, Failure};
use super::system::{self, Software};

pub(super) fn ffmpeg(visit: &Visit) -> Finding {
    let version = version(visit, "ffmpeg", "-version");
    judge(visit, version, &system::FFMPEG, "video cannot be played, recorded or streamed")
}

pub(super) fn pdftoppm(visit: &Visit) -> Finding {
    judge(visit, version(visit, "pdftoppm", "-v"), &system::POPPLER, "the pages of a PDF cannot be shown")
}

pub(super) fn espeak(visit: &Visit) -> Finding {
    // It prints its version also when its data is gone.
    let reads = || program::run(Command::new("espeak-ng").args(["-q", "--ipa", "-v", "de"]), b"Hallo", visit.deadline);
    let version = version(visit, "espeak-ng", "--version").and_then(|version| reads().map(|_| version));
    judge(visit, version, &system::ESPEAK, "only English can be spoken")
}

/// Encodes one picture with its sound, as a recording does. Builds of ffmpeg list encoders that cannot run.
pub(super) fn encoder(visit: &Visit, container: Container) -> Finding {
    const SIZE: [u32; 2] = [320, 180];
    let format = Format { container, size: SIZE, fps: 30.0, is_live: false, is_transparent: false };
    let input = Pictures::trial(format).expect("a vector takes any bytes");

    let ((codec, encoders), kind) = (format.encoders(), container.muxer());
    let mut first_cause = None;
    for encoder in encoders {
        match program::run(format.command(encoder).arg("pipe:1"), &input, visit.deadline) {
            Ok(_) => return Finding::ok(format!("{codec}, by {encoder}")),
            Err(Failure::NotFound) => return Finding::missing(format!("recording to .{kind} needs ffmpeg")),
            Err(Failure::Silent) => {
                return Finding::fault(format!("{encoder} gave no answer in time")).mend(WAIT_LONGER);
            }
            Err(Failure::Failed(cause)) => _ = first_cause.get_or_insert(cause),
        }
    }
    let (cause, install) = (first_cause.unwrap_or_default(), visit.system.install(&[&system::FFMPEG]));
    Finding::missing(format!("this ffmpeg cannot record {codec} to .{kind}: {cause}"))
        .mend(format!("put an ffmpeg with {} first on the PATH: {install}", encoders[0]))
}

/// The first word that holds a digit, of what `program` answers to `option`.
fn version(visit: &Visit, program: &str, option: &str) -> Result<String, Failure> {
    let answer = program::run(Command::new(program).arg(option), &[], visit.deadline)?;
    let number = answer.split_whitespace().find(|word| word.contains(|c: char| c.is_ascii_digit()));
    number.map(|number| format!("version {number}")).ok_or_else(|| Failure::Failed("it names no version".into()))
}

/// `loss` is what comes of being without it.
fn judge(visit: &Visit, outcome: Result<String, Failure>, software: &Software, loss: &str) -> Finding {
    match outcome {
        Ok(found) => Finding::ok(found),
        Err(Failure::NotFound) => {
            Finding::missing(format!("it is not on the PATH, so {loss}")).mend(visit.system.install(&[software]))
        }
        Err(Failure::Silent) => Finding::fault("it gave no answer in time")
            .mend(format!("{WAIT_LONGER}; otherwise: {}", visit.system.reinstall(software))),
        Err(Failure::Failed(cause)) => {
            Finding::fault(format!("it does not work: {cause}")).mend(visit.system.reinstall(software))
        }
    }
}
