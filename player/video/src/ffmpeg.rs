//! The ffmpeg processes that encode a recording or a stream.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::time::{Duration, Instant};

use pml_assets::{file_argument, spawn_shielded};
use pml_console::{Error, Result};

use crate::encoding::{Container, Format};
use crate::pictures::Pictures;

/// A running ffmpeg. Dropping it lets it write what it has been given.
pub struct Ffmpeg {
    child: Child,
    log: File,
}

impl Ffmpeg {
    /// Takes a [`matroska`](crate::matroska) stream, and writes `file` in fragments, so that it plays up to wherever it is cut off.
    pub fn record(format: Format, file: File) -> Result<Self> {
        let start = || Self::start(format.command(find_encoder(format)?).arg("pipe:1"), file.into());
        let kind = format.container.muxer();
        start().map_err(|cause| match cause.kind() {
            ErrorKind::NotFound => {
                Error::Failed(format!("recording to .{kind} needs ffmpeg: install it, or record to .wav"))
            }
            _ => Error::Failed(format!("cannot record to .{kind}: {cause}")),
        })
    }

    /// Copies the fragments in `from` into a plain file with its length and its index, which every program opens.
    pub fn defragment(container: Container, from: &Path, to: &Path, sound_frames: u64) -> io::Result<()> {
        let copy = |options: &[&str]| {
            let mut command = command();
            // Without `-copyts` the pictures would be put off by the sound encoder's delay.
            command.args(["-nostdin", "-copyts", "-i"]).arg(file_argument(from)).args(["-c", "copy"]).args(options);
            command.args(["-f", container.muxer()]).arg(file_argument(to));
            let mut ffmpeg = Self::start(&mut command, Stdio::null())?;
            ffmpeg.wait()?;
            // Some versions only log that they could not write the end of a file.
            if ffmpeg.log.metadata()?.len() == 0 { Ok(()) } else { Err(ffmpeg.failure()) }
        };
        // ffmpeg 5 pads the last packet of AAC unless it is told its length, and ffmpeg 4 cannot be told.
        let trim = format!(r"setts=pts=PTS:dts=DTS:duration=clip({sound_frames}-PTS\,1\,DURATION)");
        let index_first = ["-movflags", "+faststart"];
        match container {
            Container::Mp4 => copy(&[["-bsf:a", &trim], index_first].concat()).or_else(|_| copy(&index_first)),
            Container::Mov => copy(&index_first),
            Container::WebM | Container::Flv | Container::MpegTs | Container::Matroska => copy(&[]),
        }
    }

    pub(crate) fn start(command: &mut Command, stdout: Stdio) -> io::Result<Self> {
        let log = tempfile::tempfile()?;
        let child = spawn_shielded(command.stdin(Stdio::piped()).stdout(stdout).stderr(log.try_clone()?))?;
        Ok(Self { child, log })
    }

    pub fn send(&mut self, write: impl FnOnce(&mut ChildStdin) -> io::Result<()>) -> io::Result<()> {
        match self.child.stdin.as_mut().map(write) {
            Some(Ok(())) => Ok(()),
            _ => Err(self.failure()),
        }
    }

    /// For a writer that must not hold the process, so that another thread can end that.
    pub(crate) fn take_input(&mut self) -> Option<ChildStdin> {
        self.child.stdin.take()
    }

    pub(crate) fn is_running(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    /// Gives it `patience` to end by itself and then kills it. Returns the last line of its log.
    pub(crate) fn stop(&mut self, patience: Duration) -> String {
        let since = Instant::now();
        while self.is_running() && since.elapsed() < patience {
            std::thread::sleep(Duration::from_millis(10));
        }
        self.child.kill().and_then(|()| self.child.wait()).ok();
        self.read_log().lines().last().unwrap_or("ffmpeg has ended").into()
    }

    /// Ends its input, and waits for it.
    pub fn wait(&mut self) -> io::Result<()> {
        // Some versions end with status 0 after they have failed to write.
        let has_succeeded = self.child.wait()?.success() && !self.read_log().contains("Error writing");
        if has_succeeded { Ok(()) } else { Err(self.failure()) }
    }

    fn failure(&mut self) -> io::Error {
        let status = self.child.wait().map_or_else(|error| error.to_string(), |status| status.to_string());
        io::Error::other(format!("ffmpeg failed ({status}) {}", self.read_log()).trim())
    }

    fn read_log(&mut self) -> String {
        let mut log = Vec::new();
        self.log.rewind().and_then(|()| self.log.read_to_end(&mut log)).ok();
        String::from_utf8_lossy(&log).into_owned()
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        self.child.wait().ok();
    }
}

pub(crate) fn command() -> Command {
    let mut command = Command::new("ffmpeg");
    command.args(["-hide_banner", "-loglevel", "error", "-y"]).env_remove("FFREPORT");
    command
}

/// The first that encodes a picture of this format.
pub(crate) fn find_encoder(format: Format) -> io::Result<&'static str> {
    let trial = Pictures::trial(format)?;
    let mut first_failure = None;
    let (codec, encoders) = format.encoders();
    for encoder in encoders {
        let mut ffmpeg = Ffmpeg::start(format.command(encoder).arg("pipe:1"), Stdio::null())?;
        match ffmpeg.send(|pipe| pipe.write_all(&trial)).and_then(|()| ffmpeg.wait()) {
            Ok(()) => return Ok(encoder),
            Err(cause) => first_failure = first_failure.or(Some(cause)),
        }
    }
    let (cause, usual) = (first_failure.map(|cause| cause.to_string()).unwrap_or_default(), encoders[0]);
    Err(io::Error::other(format!("this ffmpeg has no {codec} encoder that works; install one with {usual}\n{cause}")))
}
