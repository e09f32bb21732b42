//! An MP4 file, made by ffmpeg as a child process.

use std::ffi::OsString;
use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

use crate::error::{Context, Error, Result};

/// The pictures are compressed as they come, and joined with the sound at the end.
pub(super) struct Video {
    ffmpeg: Child,
    folder: TempDir,
    path: PathBuf,
    pub frames: u64,
}

impl Video {
    pub fn create(path: &Path, [width, height]: [u32; 2], fps: f64) -> Result<Self> {
        let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
        let mut command = ffmpeg(folder.path())?;
        command.args(["-f", "rawvideo", "-pixel_format", "rgba", "-video_size", &format!("{width}x{height}")]);
        command.args(["-framerate", &fps.to_string(), "-i", "pipe:0"]);
        // Players want even sizes, and take the colours for BT.709.
        command.args(["-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,format=yuv420p"]);
        command.args(["-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "iec61966-2-1"]);
        command.args(["-c:v", "libx264", "-preset", "veryfast", "-crf", "18"]);
        command.arg(file(&folder.path().join("pictures.mp4"))).stdin(Stdio::piped());
        let ffmpeg = command.spawn().map_err(|cause| match cause.kind() {
            ErrorKind::NotFound => {
                Error::Failed("recording to .mp4 needs ffmpeg: install it, or record to .wav".into())
            }
            _ => Error::Failed(format!("cannot start ffmpeg: {cause}")),
        })?;
        let video = Self { ffmpeg, folder, path: path.into(), frames: 0 };
        // Better to learn now than at the end that it cannot be written.
        super::create(path)?;
        Ok(video)
    }

    /// Where the sound must be, as a WAV file, before [`Self::finish`].
    pub fn sound_path(&self) -> PathBuf {
        self.folder.path().join("sound.wav")
    }

    pub fn add(&mut self, rgba: &[u8]) -> Result<()> {
        self.frames += 1;
        match self.ffmpeg.stdin.as_mut().map(|pipe| pipe.write_all(rgba)) {
            Some(Ok(())) => Ok(()),
            _ => Err(self.failure()),
        }
    }

    pub fn finish(mut self) -> Result<()> {
        if !self.ffmpeg.wait().is_ok_and(|status| status.success()) {
            return Err(self.failure());
        }
        let mut command = ffmpeg(self.folder.path())?;
        command.arg("-i").arg(file(&self.folder.path().join("pictures.mp4"))).arg("-i").arg(file(&self.sound_path()));
        command.args(["-c:v", "copy", "-c:a", "aac", "-b:a", "160k", "-movflags", "+faststart", "-f", "mp4"]);
        let status = command.arg(file(&self.path)).stdin(Stdio::null()).status().context("cannot start ffmpeg")?;
        // Some versions of ffmpeg only log that they could not write the end of a file.
        if status.success() && self.folder.path().join("log").metadata().is_ok_and(|log| log.len() == 0) {
            return Ok(());
        }
        self.folder.disable_cleanup(true);
        let failure = self.failure();
        Err(Error::Failed(format!(
            "{failure}\nits pictures and its sound are kept in {}",
            self.folder.path().display()
        )))
    }

    fn failure(&mut self) -> Error {
        self.ffmpeg.wait().ok();
        let log = std::fs::read_to_string(self.folder.path().join("log")).unwrap_or_default();
        Error::Failed(format!("ffmpeg could not write {}: {}", self.path.display(), log.trim()))
    }
}

impl Drop for Video {
    fn drop(&mut self) {
        // Waiting closes its input first.
        self.ffmpeg.wait().ok();
    }
}

fn ffmpeg(folder: &Path) -> Result<Command> {
    let mut command = Command::new("ffmpeg");
    command.args(["-hide_banner", "-loglevel", "error", "-y"]).stdout(Stdio::null());
    command.stderr(File::create(folder.join("log")).context("cannot write to the temporary folder")?);
    // Ctrl-C in a terminal must reach only the player, which then ends the recording in good order.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    Ok(command)
}

/// Without the prefix, ffmpeg would read some file names as options or URLs.
fn file(path: &Path) -> OsString {
    let mut argument = OsString::from("file:");
    argument.push(path);
    argument
}
