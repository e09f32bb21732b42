//! Standard output, the log on standard error, the signals that end a run, and why a command has failed.

mod error;
pub mod signals;

use std::fmt::Display;
use std::io::{ErrorKind, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use indicatif::ProgressBar;
use pml_schema::Diagnostic;
use serde_json::{Value, json};

pub use crate::error::{Context, Error, Result};

static LOGS_JSON: AtomicBool = AtomicBool::new(false);
static HAS_YIELDED: AtomicBool = AtomicBool::new(false);
static PROGRESS_BAR: Mutex<Option<ProgressBar>> = Mutex::new(None);

/// Names the bar that is to make way for each line that is printed.
pub fn set_progress_bar(bar: Option<ProgressBar>) {
    *PROGRESS_BAR.lock().unwrap_or_else(PoisonError::into_inner) = bar;
}

fn above_progress_bar<T>(print: impl FnOnce() -> T) -> T {
    let bar = PROGRESS_BAR.lock().unwrap_or_else(PoisonError::into_inner).clone();
    match bar {
        Some(bar) => bar.suspend(print),
        None => print(),
    }
}

/// Standard error, for whole lines.
struct Log;

impl Write for Log {
    fn write(&mut self, line: &[u8]) -> std::io::Result<usize> {
        above_progress_bar(|| std::io::stderr().write_all(line)).map(|()| line.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// Leaves standard output to a stream of video. Results go to standard error from now on.
pub fn yield_standard_output() {
    HAS_YIELDED.store(true, Ordering::Relaxed);
}

/// Prints a line of results. A reader that has gone away, as `head` or a closed terminal does, is no failure.
pub fn result(line: impl Display) -> Result<()> {
    if HAS_YIELDED.load(Ordering::Relaxed) {
        info(line);
        return Ok(());
    }
    match above_progress_bar(|| writeln!(std::io::stdout(), "{line}")) {
        Err(error)
            if error.kind() == ErrorKind::BrokenPipe
                || (signals::is_interrupted() && error.kind() != ErrorKind::StorageFull) =>
        {
            Ok(())
        }
        outcome => outcome.context("cannot write to standard output"),
    }
}

/// Tells the user something that is neither a result nor a fault.
pub fn info(line: impl Display) {
    log_either(&line, || entry("info", &line));
}

/// Whether standard error can show a progress bar.
pub fn can_redraw() -> bool {
    std::io::stderr().is_terminal() && !LOGS_JSON.load(Ordering::Relaxed)
}

/// A warning, which `--strict` makes a failure.
pub fn warn_or_fail(is_strict: bool, warning: String) -> Result<()> {
    if is_strict {
        return Err(Error::Failed(warning));
    }
    log::warn!("{warning}");
    Ok(())
}

pub fn report_error(error: &Error) {
    log_either(format_args!("error: {error}"), || entry("error", error));
}

/// Fails if there is an error among them. With `is_strict`, warnings are errors.
pub fn report_all(mut diagnostics: Vec<Diagnostic>, is_strict: bool) -> Result<()> {
    pml_messages::apply_strict(&mut diagnostics, is_strict);
    diagnostics.iter().for_each(report);
    if pml_messages::has_errors(&diagnostics) { Err(Error::Reported) } else { Ok(()) }
}

/// Reports why a command fails, and returns the error that says no more.
pub fn report_failure(diagnostics: &[Diagnostic]) -> Error {
    diagnostics.iter().for_each(report);
    Error::Reported
}

pub fn report(diagnostic: &Diagnostic) {
    log_either(std::fmt::from_fn(|f| f.write_str(&diagnostic.render())), || {
        let mut entry = entry(if diagnostic.is_error() { "error" } else { "warning" }, &diagnostic.message);
        if let Some(at) = &diagnostic.location {
            (entry["file"], entry["line"], entry["column"]) = (json!(at.file), json!(at.line), json!(at.column));
        }
        if let Some(help) = &diagnostic.help {
            entry["help"] = json!(help);
        }
        entry
    });
}

/// Unlike `eprintln!`, it does not panic when standard error is closed. A line goes out in one write.
fn log_either(text: impl Display, entry: impl FnOnce() -> Value) {
    let line = if LOGS_JSON.load(Ordering::Relaxed) { format!("{}\n", entry()) } else { format!("{text}\n") };
    Log.write_all(line.as_bytes()).ok();
}

fn entry(level: &str, message: impl Display) -> Value {
    let seconds = SystemTime::UNIX_EPOCH.elapsed().map_or(0.0, |since| since.as_millis() as f64 / 1000.0);
    json!({ "time": seconds, "level": level, "message": message.to_string() })
}

/// Logs the player's own warnings, or what `PML_LOG` asks for.
pub fn start_log(is_json: bool) {
    LOGS_JSON.store(is_json, Ordering::Relaxed);
    let filter = env_logger::Env::new().filter_or("PML_LOG", "off,pml_=warn");
    let mut builder = env_logger::Builder::from_env(filter);
    builder.format(move |out, record| {
        let level = match record.level() {
            log::Level::Warn => "warning".into(),
            level => level.as_str().to_lowercase(),
        };
        match is_json {
            false => writeln!(out, "{level}: {}", record.args()),
            true => writeln!(out, "{}", entry(&level, record.args())),
        }
    });
    builder.target(env_logger::Target::Pipe(Box::new(Log))).try_init().ok();
    if is_json {
        std::panic::set_hook(Box::new(|panic| log_either(panic, || entry("error", panic))));
    }
}

pub fn spawn<T: Send + 'static>(
    name: &str,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<std::thread::JoinHandle<T>> {
    std::thread::Builder::new().name(name.into()).spawn(work).context(format_args!("cannot start the {name} thread"))
}
