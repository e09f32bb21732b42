//! What each command does.

pub(crate) mod affect;
pub(crate) mod bench;
mod check;
mod completions;
mod demo;
mod doctor;
pub(crate) mod gesticon;
pub(crate) mod inspect;
mod line;
mod mcp;
mod play;
pub(crate) mod present;
mod replay;
pub(crate) mod say;
mod serve;
pub(crate) mod story;
pub(crate) mod voices;

use line::Command;
pub(crate) use line::{Cli, LogFormat};
use pml_console::Result;
use pml_runtime::Scheduler;
use serve::StandardInput;

use crate::capture::Capture;
use crate::cli::StageOptions;
use crate::monitors::Monitors;
use crate::output::{self, Kind};

pub(crate) fn run(cli: Cli) -> Result<()> {
    let claimed = claim_outputs(&cli);
    pml_assets::note_standard_input();
    output::commit(claimed.and_then(|()| dispatch(cli)))
}

/// Before any input is read, so that each can be told from them.
fn claim_outputs(cli: &Cli) -> Result<()> {
    match &cli.command {
        None => Capture::claim_outputs(&cli.stage),
        Some(Command::Say(options)) => Capture::claim_outputs(&options.stage),
        Some(Command::Play { stage, .. } | Command::Mcp { stage, .. }) => Capture::claim_outputs(stage),
        Some(Command::Serve { journal, stage, .. }) => {
            Capture::claim_outputs(stage)?;
            journal.iter().try_for_each(|path| output::claim(path, Kind::Journal))
        }
        Some(Command::Present(options)) => Capture::claim_outputs(&options.stage),
        Some(Command::Story(options)) => Capture::claim_outputs(&options.stage),
        Some(Command::Gesticon(options)) => options.claim_outputs(),
        Some(Command::Affect(options)) => options.claim_outputs(),
        Some(Command::Bench(options)) => options.claim_outputs(),
        // `encode` and `voices` choose the names of their files themselves.
        Some(
            Command::Encode { .. }
            | Command::Check { .. }
            | Command::Inspect(_)
            | Command::Voices(_)
            | Command::Doctor(_)
            | Command::Completions { .. },
        ) => Ok(()),
    }
}

fn dispatch(cli: Cli) -> Result<()> {
    match cli.command {
        None => serve::demo(&cli.stage, &cli.network),
        Some(Command::Say(options)) => say::run(&options),
        Some(Command::Present(options)) => present::run(options),
        Some(Command::Play { files, stage }) => play::play_files(&files, stage),
        Some(Command::Serve { files, stdio, end_with_stdin, journal, stage, network }) => {
            let input = match (stdio, end_with_stdin) {
                (true, _) => StandardInput::Documents,
                (false, true) => StandardInput::EndOnly,
                (false, false) => StandardInput::Ignored,
            };
            serve::serve(&files, input, journal.as_deref(), &stage, &network)
        }
        Some(Command::Mcp { files, stage, network }) => mcp::run(&files, stage, &network),
        Some(Command::Encode { files, audio_dir, encoding }) => check::encode(&files, audio_dir, &encoding),
        Some(Command::Check { files, encoding }) => check::check(&files, &encoding),
        Some(Command::Inspect(options)) => inspect::run(&options),
        Some(Command::Gesticon(options)) => gesticon::run(&options),
        Some(Command::Affect(options)) => affect::run(&options),
        Some(Command::Story(options)) => story::run(options),
        Some(Command::Voices(options)) => voices::run(&options),
        Some(Command::Doctor(options)) => doctor::run(&options),
        Some(Command::Bench(options)) => bench::bench(&options),
        Some(Command::Completions { shell }) => completions::run(shell, <Cli as clap::CommandFactory>::command()),
    }
}

/// One without a journal.
fn scheduler(options: &StageOptions) -> Result<(Scheduler, Monitors)> {
    let (monitors, observers) = Monitors::new(options.has_panels());
    Ok((Scheduler::new(options.encoder()?, options.runtime(observers)), monitors))
}
