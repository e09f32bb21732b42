//! Runs a program that may be missing, broken or never end.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::process::Command;
use std::time::{Duration, Instant};

/// Of what a program prints, this much is read.
const MOST_BYTES: u64 = 64 << 10;

#[derive(Debug)]
pub(super) enum Failure {
    NotFound,
    /// It was ended at the deadline.
    Silent,
    /// With the cause, in one line.
    Failed(String),
}

impl From<io::Error> for Failure {
    fn from(cause: io::Error) -> Failure {
        Failure::Failed(format!("cannot use a temporary file: {cause}"))
    }
}

/// Gives it `input`, and returns what it has printed to standard output and then to standard error.
pub(super) fn run(command: &mut Command, input: &[u8], deadline: Instant) -> Result<String, Failure> {
    // Files never block, as a pipe does that the program has stopped reading or has passed on to a child.
    let (mut stdin, stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
    stdin.write_all(input).and_then(|()| stdin.rewind())?;
    let started = command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn();
    let mut child = started.map_err(|cause| match cause.kind() {
        ErrorKind::NotFound => Failure::NotFound,
        _ => Failure::Failed(format!("it does not start: {cause}")),
    })?;
    let status = loop {
        match child.try_wait() {
            Ok(Some(status)) => break status,
            Ok(None) if Instant::now() < deadline => std::thread::sleep(Duration::from_millis(5)),
            _ => {
                child.kill().and_then(|()| child.wait()).ok();
                return Err(Failure::Silent);
            }
        }
    };
    let log = read(stderr)?;
    if status.success() {
        return Ok(read(stdout)? + &log);
    }
    let last = log.lines().map(str::trim).rfind(|line| !line.is_empty());
    Err(Failure::Failed(last.map_or_else(|| status.to_string(), String::from)))
}

fn read(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MOST_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
