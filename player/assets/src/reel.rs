//! A video's frames, one after another, from an ffmpeg child process.

use std::io::Read;
use std::process::{Child, Stdio};

use pml_characters::Image;
use pml_messages::Video;

use crate::{Error, ffmpeg, video};

/// Sides are multiples of this, so that the first mipmaps are quick to make.
const SIDE_STEP: u32 = 8;

/// Dropping it ends the process.
#[derive(Debug)]
pub struct Reel {
    ffmpeg: Child,
    size: [u32; 2],
    rgba: Vec<u8>,
    src: String,
}

impl Reel {
    /// Starts at the frame numbered `first`, counting from 0 at the video's rate. Frames are scaled down to about
    /// `longest_side` pixels.
    pub fn open(video: &Video, first: u64, longest_side: u32) -> Result<Reel, Error> {
        let Video { src, path, rate, size, .. } = video;
        // It may since have become a link to a file outside the roots.
        if path.canonicalize().ok().as_ref() != Some(path) || video::version(path).ok() != Some(video.version) {
            return Err(Error::NotVideo { src: src.clone(), cause: "it has changed since it was defined".into() });
        }
        let scale = (f64::from(longest_side) / f64::from(size[0].max(size[1]))).min(1.0);
        let size @ [width, height] =
            size.map(|side| ((f64::from(side) * scale) as u32).max(1).next_multiple_of(SIDE_STEP));
        let mut command = ffmpeg::reading(path, first as f64 * 1000.0 / rate);
        command.args(["-map", "0:V:0", "-vf", &format!("fps={rate:.6}:start_time=0,scale={width}:{height}")]);
        command.args(["-pix_fmt", "rgba", "-f", "rawvideo", "pipe:1"]).args(ffmpeg::SAME_ZERO);
        let ffmpeg =
            ffmpeg::spawn_shielded(command.stderr(Stdio::null())).map_err(|cause| ffmpeg::not_started(src, cause))?;
        Ok(Reel { ffmpeg, size, rgba: Vec::new(), src: src.clone() })
    }

    /// Waits for the next frame, and says whether there was one.
    pub fn advance(&mut self) -> Result<bool, Error> {
        self.rgba.resize(self.size[0] as usize * self.size[1] as usize * 4, 0);
        if self.ffmpeg.stdout.as_mut().is_some_and(|pipe| pipe.read_exact(&mut self.rgba).is_ok()) {
            return Ok(true);
        }
        let cause = match self.ffmpeg.wait() {
            Ok(status) if status.success() => return Ok(false),
            Ok(status) => format!("ffmpeg gave up on it ({status})"),
            Err(cause) => cause.to_string(),
        };
        Err(Error::NotVideo { src: self.src.clone(), cause })
    }

    /// The frame last advanced to, once.
    pub fn take(&mut self) -> Option<Image> {
        Image::from_rgba(self.size[0], self.size[1], std::mem::take(&mut self.rgba))
    }
}

impl Drop for Reel {
    fn drop(&mut self) {
        // Both fail only if it has ended already.
        self.ffmpeg.kill().ok();
        self.ffmpeg.wait().ok();
    }
}
