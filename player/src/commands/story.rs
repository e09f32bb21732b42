//! `story`.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use clap::Args;
use pml_planner::TICK;
use pml_schema::{Diagnostic, Severity};

use crate::cli::StageOptions;
use crate::conductor::Conductor;
use crate::error::{Context, Error, Result};
use crate::live::{self, Ending};
use crate::script::{Engine, Script};
use crate::show::Show;
use crate::story::{self, Adviser, Director, Programme, Stagecraft, Transcript};
use crate::{console, files, signals};

#[derive(Args)]
pub(crate) struct Options {
    /// An episode file; - is standard input
    #[arg(value_name = "FILE")]
    file: PathBuf,
    /// What the user says when next asked, after which the episode is played again; may be repeated.
    /// - takes a line of standard input each time
    #[arg(long, value_name = "TEXT")]
    advice: Vec<String>,
    /// Play the episode so many times, with the same minds [default: once, and again after each piece of advice]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    episodes: Option<u32>,
    /// Add the reasons to the transcript: intentions, plans, hope and fear, coping and learning
    #[arg(long)]
    explain: bool,
    /// Show the panel of reasons from the start; F5 switches it
    #[arg(long = "why", id = "why_panel", conflicts_with_all = ["headless", "kiosk"])]
    why: bool,
    #[command(flatten)]
    pub(super) stage: StageOptions,
}

pub(super) fn run(Options { file, advice, episodes, explain, why, mut stage }: Options) -> Result<()> {
    if file.as_os_str() == "-" && advice.iter().any(|text| text == "-") {
        return Err(Error::Usage("standard input cannot hold both the episode and the advice".into()));
    }
    stage.why = why;
    let strict = stage.encoding.strict;
    let reading = story::read_episode(&file, &files::load(&file)?);
    report(&reading.diagnostics, strict)?;
    let mut craft = Stagecraft::new(reading.episode.ok_or(Error::Reported)?, &file);

    let (hub, mut conductor) = stage.hub()?;
    Script::new(hub.connect_startup(), craft.set(!stage.kiosk)).load(&mut conductor)?;
    let faults = story::vet_performances(&mut craft, &hub.encoder());
    report(&faults, strict)?;
    let programme = Programme {
        seed: stage.encoding.seed,
        episodes,
        adviser: Adviser::new(&advice, !stage.headless)?,
        transcript: Transcript::new(explain),
        warned: faults.iter().map(Diagnostic::to_string).collect(),
    };
    let (director, show) = (Director::new(craft, programme, &hub), Show::new(&stage, !stage.headless)?);
    signals::catch_signals();
    if stage.headless {
        return super::play::play_virtually(director, conductor, show, &stage);
    }
    hub.go_live();
    play_live(director, conductor, show, &stage)
}

fn report(diagnostics: &[Diagnostic], strict: bool) -> Result<()> {
    let judged =
        |it: &Diagnostic| Diagnostic { severity: if strict { Severity::Error } else { it.severity }, ..it.clone() };
    diagnostics.iter().for_each(|diagnostic| console::report(&judged(diagnostic)));
    if diagnostics.iter().any(|it| strict || it.is_error()) { Err(Error::Reported) } else { Ok(()) }
}

/// The minds think, and their documents are encoded, on a thread that no frame waits for.
fn play_live(mut director: Director, conductor: Conductor, show: Show, options: &StageOptions) -> Result<()> {
    let (started, has_failed, is_closed) = (OnceLock::<Instant>::new(), OnceLock::new(), AtomicBool::new(false));
    let watch = conductor.story.clone();
    let think = || {
        while !is_closed.load(Ordering::Relaxed) && !director.is_over() {
            let began = Instant::now();
            if let Some(started) = started.get() {
                director.step(started.elapsed().as_secs_f64() * 1000.0);
                director.show_minds(&watch);
            }
            std::thread::sleep(TICK.saturating_sub(began.elapsed()));
        }
        has_failed.get_or_init(|| director.has_failed());
        director.finish()
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().name("planner".into()).spawn_scoped(scope, think);
        let thread = thread.context("cannot start the planner's thread")?;
        let ending = || match (thread.is_finished(), has_failed.get()) {
            (false, _) => Ending::NotYet,
            (true, Some(false)) => Ending::Idle,
            (true, _) => Ending::Now,
        };
        let mut on_ready = || {
            started.get_or_init(Instant::now);
            Ok(())
        };
        let outcome = live::run(conductor, show, options, &mut on_ready, &ending, Arc::new(|| {}));
        is_closed.store(true, Ordering::Relaxed);
        outcome.and(thread.join().unwrap_or_else(|_| Err(Error::Failed("the planner's thread panicked".into()))))
    })
}
