//! Standard output and error, and the signals that end a run.

use std::fmt::Display;
use std::io::{ErrorKind, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use crate::error::{Context, Result};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Prints a line of results. A reader that has gone away, as `head` does, is no failure.
pub(crate) fn result(line: impl Display) -> Result<()> {
    match writeln!(std::io::stdout(), "{line}") {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.context("cannot write to standard output"),
    }
}

/// Prints to standard error. Unlike `eprintln!`, it does not panic when that is closed.
pub(crate) fn remark(line: impl Display) {
    writeln!(std::io::stderr(), "{line}").ok();
}

/// Logs the player's own warnings, or what `PML_LOG` asks for.
pub(crate) fn start_log() {
    let filter = env_logger::Env::new().filter_or("PML_LOG", "off,pml_=warn");
    let mut builder = env_logger::Builder::from_env(filter);
    builder.format(|out, record| match record.level() {
        log::Level::Warn => writeln!(out, "warning: {}", record.args()),
        level => writeln!(out, "{}: {}", level.as_str().to_lowercase(), record.args()),
    });
    builder.try_init().ok();
}

/// Makes the first SIGINT or SIGTERM end the run in good order, and the second at once.
pub(crate) fn catch_signals() {
    let outcome = ctrlc::set_handler(|| {
        if INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(130);
        }
    });
    if let Err(error) = outcome {
        log::warn!("signals will end the player at once: {error}");
    }
}

pub(crate) fn is_interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}

pub(crate) fn spawn<T: Send + 'static>(
    name: &str,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<std::thread::JoinHandle<T>> {
    std::thread::Builder::new().name(name.into()).spawn(work).context(format_args!("cannot start the {name} thread"))
}
