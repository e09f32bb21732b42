//! The ffmpeg processes that make an MP4 file.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, Command, Stdio};

use pml_assets::{file_argument, spawn_shielded};
use pml_console::{Error, Result};

use super::matroska::{self, Track};

/// The H.264 encoders to try after libx264. Builds list some that have no hardware to run on, so only a trial tells.
const OTHER_ENCODERS: [&str; 8] =
    ["libopenh264", "h264_videotoolbox", "h264_mf", "h264_nvenc", "h264_qsv", "h264_amf", "h264_vaapi", "h264_v4l2m2m"];
/// For those encoders, which share no scale of quality: 8 Mbit/s at 1280x720 and 60 frames a second.
const BITS_A_PIXEL: f64 = 0.15;
/// An encoder may hold back the frames of this many seconds, which a power cut would lose.
const LONGEST_DELAY_S: f64 = 0.9;
/// What libx264's preset `veryfast` holds back, besides one frame for each thread.
const LOOKAHEAD_FRAMES: f64 = 14.0;

#[derive(Clone, Copy)]
pub(super) struct Format {
    pub size: [u32; 2],
    pub fps: f64,
    pub is_live: bool,
}

/// A running ffmpeg. Dropping it lets it write what it has been given.
pub(super) struct Ffmpeg {
    child: Child,
    log: File,
}

impl Ffmpeg {
    /// Takes a [`matroska`] stream, and writes `file` as a fragmented MP4, which plays up to wherever it is cut off.
    pub fn encode(format: Format, file: File) -> Result<Self> {
        let start = || Self::start(&mut encoding(format, find_encoder(format)?), file.into());
        start().map_err(|cause| match cause.kind() {
            ErrorKind::NotFound => {
                Error::Failed("recording to .mp4 needs ffmpeg: install it, or record to .wav".into())
            }
            _ => Error::Failed(format!("cannot record to .mp4: {cause}")),
        })
    }

    /// Copies the fragments in `from` into a plain MP4 with its index in front, which every program opens.
    pub fn defragment(from: &Path, to: &Path, sound_frames: u64) -> io::Result<()> {
        let copy = |filter: &[&str]| {
            let mut command = command();
            // Without `-copyts` the pictures would be put off by the sound encoder's delay.
            command.args(["-nostdin", "-copyts", "-i"]).arg(file_argument(from)).args(["-c", "copy"]).args(filter);
            command.args(["-movflags", "+faststart", "-f", "mp4"]).arg(file_argument(to));
            let mut ffmpeg = Self::start(&mut command, Stdio::null())?;
            ffmpeg.wait()?;
            // Some versions only log that they could not write the end of a file.
            if ffmpeg.log.metadata()?.len() == 0 { Ok(()) } else { Err(ffmpeg.failure()) }
        };
        // ffmpeg 5 pads the last packet of sound unless it is told its length, and ffmpeg 4 cannot be told.
        let trim = format!(r"setts=pts=PTS:dts=DTS:duration=clip({sound_frames}-PTS\,1\,DURATION)");
        copy(&["-bsf:a", &trim]).or_else(|_| copy(&[]))
    }

    fn start(command: &mut Command, stdout: Stdio) -> io::Result<Self> {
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

fn command() -> Command {
    let mut command = Command::new("ffmpeg");
    command.args(["-hide_banner", "-loglevel", "error", "-y"]).env_remove("FFREPORT");
    command
}

/// The first that encodes a picture of this format.
fn find_encoder(format: Format) -> io::Result<&'static str> {
    let black = vec![0; format.size[0] as usize * format.size[1] as usize * 4];
    let mut first_failure = None;
    for encoder in ["libx264"].into_iter().chain(OTHER_ENCODERS) {
        let mut ffmpeg = Ffmpeg::start(&mut encoding(format, encoder), Stdio::null())?;
        let sent = ffmpeg.send(|pipe| {
            pipe.write_all(&matroska::header(format.size, format.fps))?;
            matroska::write_block(&mut *pipe, Track::Sound, 0.0, &[0; 4096])?;
            matroska::write_block(pipe, Track::Pictures, 0.0, &black)
        });
        match sent.and_then(|()| ffmpeg.wait()) {
            Ok(()) => return Ok(encoder),
            Err(cause) => first_failure = first_failure.or(Some(cause)),
        }
    }
    let cause = first_failure.map(|cause| cause.to_string()).unwrap_or_default();
    Err(io::Error::other(format!("this ffmpeg has no H.264 encoder that works; install one with libx264\n{cause}")))
}

fn encoding(Format { size: [width, height], fps, is_live }: Format, encoder: &str) -> Command {
    // Players want even sizes, and take the colours for BT.709. `fps` repeats a picture until the next one is due.
    let pixels = if ["h264_qsv", "h264_vaapi", "h264_mf"].contains(&encoder) { "nv12" } else { "yuv420p" };
    let mut filters = format!("pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,format={pixels},fps={fps}");
    let mut options = String::from("-probesize 32 -analyzeduration 0 -f matroska -i pipe:0 -c:v ") + encoder;
    if encoder == "libx264" {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        // Live, the encoder must keep up on what the drawing leaves it.
        options += if is_live && cores <= 4 { " -crf 18 -preset ultrafast" } else { " -crf 18 -preset veryfast" };
        options += &match (fps * LONGEST_DELAY_S - LOOKAHEAD_FRAMES) as usize {
            0..3 => " -tune zerolatency".into(),
            most_threads => format!(" -threads {}", most_threads.min(cores * 3 / 2)),
        };
    } else {
        options += &format!(" -b:v {}", (BITS_A_PIXEL * f64::from(width * height) * fps).clamp(5e5, 1e8).round());
    }
    if encoder == "h264_vaapi" {
        options.insert_str(0, "-init_hw_device vaapi=gpu -filter_hw_device gpu ");
        filters += ",hwupload";
    }
    let mut command = command();
    command.args(options.split(' ')).args(["-vf", &filters]);
    command.args(["-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "iec61966-2-1"]);
    command.args(["-af", "asetpts=N", "-c:a", "aac", "-b:a", "160k"]);
    // `delay_moov` gets the encoders' delays into the header, which keeps picture and sound in step.
    command.args(["-movflags", "delay_moov+default_base_moof", "-frag_duration", "250000", "-flush_packets", "1"]);
    command.args(["-f", "mp4", "pipe:1"]);
    command
}
