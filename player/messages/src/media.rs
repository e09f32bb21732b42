//! Images, videos and sounds, and what plans do with them.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use pml_characters::Image;

use crate::{Id, Sound};

/// A defined image, video or sound.
#[derive(Debug)]
pub struct Medium {
    pub id: Id,
    /// The canvas of an image or video, which is also where a video or sound is heard from.
    pub object: Option<Id>,
    /// An image, or a video's first frame.
    pub picture: Option<Picture>,
    pub video: Option<Arc<Video>>,
    /// None, one, or left and right.
    pub channels: Vec<Sound>,
    pub dur_ms: u32,
    pub held: crate::Held,
}

impl Medium {
    /// Whether `id` is its own or its object's.
    pub fn involves(&self, id: &Id) -> bool {
        self.id == *id || self.object.as_ref() == Some(id)
    }
}

/// What a canvas shows.
#[derive(Clone, Debug)]
pub struct Picture {
    pub image: Arc<Image>,
    /// Its width over its height as shown. Its pixels need not be square.
    pub aspect: f32,
}

impl Picture {
    /// Of square pixels.
    pub fn new(image: Arc<Image>) -> Picture {
        Picture { aspect: image.width() as f32 / image.height() as f32, image }
    }
}

/// A video file that has been checked. Its frames are decoded as they are needed.
#[derive(Clone, Debug)]
pub struct Video {
    /// As the document wrote it.
    pub src: String,
    /// Absolute, with symlinks resolved.
    pub path: PathBuf,
    /// The file's length and time of change when it was checked.
    pub version: (u64, Option<SystemTime>),
    /// In square pixels, upright.
    pub size: [u32; 2],
    /// Frames a second, at which it is decoded.
    pub rate: f64,
    /// How long it has pictures. Its sound may last longer.
    pub dur_ms: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MediumAction {
    /// Plays a video or sound from its beginning.
    Start,
    /// Silences it, and leaves a video's frame standing.
    Stop,
    /// Puts an image, or a video's first frame, on its canvas.
    Show,
    Hide,
}

/// A video that is on a canvas, or is about to be.
#[derive(Clone, Debug)]
pub struct Screening {
    /// `None` is the background.
    pub canvas: Option<Id>,
    pub video: Arc<Video>,
    /// On the stage clock.
    pub start_ms: f64,
    /// The moment of the video that is to be seen; negative before it starts.
    pub position_ms: f64,
    /// Whether the position will stay as it is.
    pub has_stopped: bool,
}
