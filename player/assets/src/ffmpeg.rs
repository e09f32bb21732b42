//! Runs ffmpeg on a user's file.
//!
//! The path is the only thing of the user's among the arguments, and its `file:` prefix keeps it from being read as an
//! option or an address. Only formats that hold all their own data are let in: a playlist could name any other file.

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use crate::Error;

const FORMATS: &str = "mov,matroska,avi,ogg,mpegts,mpeg,asf,flv,gif";
/// ffmpeg carries on after these complaints, and ends as if all were well.
const SIGNS_OF_A_CUT: [&str; 4] = ["partial file", "ended prematurely", "moov atom not found", "Packet corrupt"];

/// Options for the output are still to be added. Reading begins at `from_ms`.
pub(crate) fn reading(path: &Path, from_ms: f64) -> Command {
    let mut command = Command::new("ffmpeg");
    command.args(["-hide_banner", "-nostdin", "-loglevel", "warning"]);
    command.args(["-protocol_whitelist", "file", "-format_whitelist", FORMATS]);
    if from_ms > 0.0 {
        command.args(["-ss", &format!("{:.6}", from_ms / 1000.0)]);
    }
    command.arg("-i").arg(file_argument(path)).stdin(Stdio::null()).stdout(Stdio::piped()).env_remove("FFREPORT");
    command
}

/// Without the prefix, ffmpeg would read some file names as options or URLs.
pub fn file_argument(path: &Path) -> OsString {
    let mut argument = OsString::from("file:");
    argument.push(path);
    argument
}

/// Starts a child that the signals which end the player do not reach, so that the player can end it in good order.
/// A terminal sends them to a process group or a console, and a service manager to every process of the service.
pub fn spawn_shielded(command: &mut Command) -> io::Result<Child> {
    #[cfg(windows)]
    {
        // It gets a console of its own, which does not show.
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        std::os::windows::process::CommandExt::creation_flags(command, CREATE_NO_WINDOW).spawn()
    }
    // SAFETY: both sets are initialised before they are read. The mask is this thread's own, and the child inherits it.
    #[cfg(unix)]
    unsafe {
        let (mut ending, mut before) = (std::mem::zeroed(), std::mem::zeroed());
        libc::sigemptyset(&mut ending);
        for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
            libc::sigaddset(&mut ending, signal);
        }
        libc::pthread_sigmask(libc::SIG_BLOCK, &ending, &mut before);
        let child = std::os::unix::process::CommandExt::process_group(command, 0).spawn();
        libc::pthread_sigmask(libc::SIG_SETMASK, &before, std::ptr::null_mut());
        child
    }
}

/// A last output that reads both streams and keeps nothing. In some formats, time is counted from the first stream
/// that is read, so picture and sound would each get a zero of their own.
pub(crate) const SAME_ZERO: [&str; 11] =
    ["-map", "0:V:0", "-map", "0:a:0?", "-c", "copy", "-t", "0.1", "-f", "null", "-"];

pub(crate) fn not_started(src: &str, cause: io::Error) -> Error {
    match cause.kind() {
        ErrorKind::NotFound => Error::NoFfmpeg { src: src.into() },
        _ => Error::NotVideo { src: src.into(), cause: format!("ffmpeg does not start: {cause}") },
    }
}

/// What the command writes to its standard output.
pub(crate) fn output(command: &mut Command, src: &str) -> Result<Vec<u8>, Error> {
    let output = spawn_shielded(command.stderr(Stdio::piped())).and_then(Child::wait_with_output);
    let output = output.map_err(|cause| not_started(src, cause))?;
    let log = String::from_utf8_lossy(&output.stderr);
    let says = |words: &[&str]| words.iter().any(|words| log.contains(words));
    // It guesses from the name what it cannot tell from the content.
    let is_guess = says(&["detected only with low score"]) && !output.status.success();
    let cause = if says(&SIGNS_OF_A_CUT) && !is_guess {
        "it is cut short or damaged"
    } else if output.status.success() {
        return Ok(output.stdout);
    } else if is_guess || says(&["not on whitelist", "Invalid data found"]) {
        "it is no MP4, MOV, WebM, Matroska, AVI, Ogg, MPEG, WMV, FLV or GIF file"
    } else if says(&["matches no streams"]) {
        "it has no pictures"
    } else if says(&["Decoder (codec", "no decoder found"]) {
        "this ffmpeg has no decoder for it"
    } else {
        log.lines().rfind(|line| !line.trim().is_empty()).unwrap_or("ffmpeg failed and gave no reason")
    };
    Err(Error::NotVideo { src: src.into(), cause: cause.into() })
}
