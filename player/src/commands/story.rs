//! `story`.

use std::path::PathBuf;

use clap::Args;
use pml_console::{self as console, Error, Result};
use pml_engines::story::{self, Adviser, Director, Programme, Stagecraft, Transcript};
use pml_engines::{Playlist, files};
use pml_runtime::Client;
use pml_schema::Diagnostic;

use crate::cli::StageOptions;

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
    console::report_all(reading.diagnostics, strict)?;
    let mut craft = Stagecraft::new(reading.episode.ok_or(Error::Reported)?, &file);

    let (mut scheduler, monitors) = super::scheduler(&stage)?;
    let hub = scheduler.hub().clone();
    Playlist::new(Client::connect_startup(&hub), craft.set(!stage.kiosk)).load(&mut scheduler)?;
    let diagnostics = story::check_performances(&mut craft, &hub.definitions());
    console::report_all(diagnostics.clone(), strict)?;
    let programme = Programme {
        seed: stage.encoding.seed,
        episodes,
        adviser: Adviser::new(&advice, stage.is_live())?,
        transcript: Transcript::new(explain),
        warned: diagnostics.iter().map(Diagnostic::to_string).collect(),
    };
    if stage.is_live() {
        hub.go_live();
    }
    let monitor = monitors.story.clone();
    let observer = stage.has_panels().then(|| Box::new(move |insights| monitor.offer(insights)) as _);
    let director = Director::new(craft, programme, &hub, observer);
    crate::run::play(crate::run::open(scheduler, director, &stage, stage.is_live())?, monitors, &stage)
}
