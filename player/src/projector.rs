//! Puts the right frame of each video on its canvas. Every playing video has a thread that decodes a little ahead.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crossbeam_channel::{Receiver, Sender, TryRecvError};
use pml_assets::Reel;
use pml_characters::Image;
use pml_console::{self as console, Error, Result};
use pml_messages::{Frame, Id, Screening, Video};

/// How many decoded frames wait for their time.
const FRAMES_AHEAD: usize = 3;
/// A frame that is further ahead than this, in seconds, is sought rather than decoded up to.
const SEEK_SECONDS: f64 = 3.0;
/// Videos that are decoded at once. Any more keep the frame that they have, and are reported.
const DECODER_LIMIT: usize = 16;
/// Videos are decoded no larger than the picture, unless that is smaller than this, in pixels.
const SMALLEST_SIDE: u32 = 1280;

/// A frame and its number, or why there will be no more.
type Decoded = std::result::Result<(u64, Image), pml_assets::Error>;

pub(crate) struct Projector {
    longest_side: u32,
    playbacks: Vec<Playback>,
}

struct Playback {
    /// `None` is the background.
    canvas: Option<Id>,
    video: Arc<Video>,
    start_ms: f64,
    decoder: Option<Decoder>,
    has_ended: bool,
    /// Whether it has been reported for standing still while the decoders were all taken.
    has_starved: bool,
    shown: Option<(u64, Arc<Image>)>,
}

/// Dropping it ends its thread and its process.
struct Decoder {
    frames: Receiver<Decoded>,
    /// The number of the frame that is due. Earlier ones are not worth making mipmaps for.
    wanted: Arc<AtomicU64>,
    /// The number of the last frame received.
    reached: Option<u64>,
    early: Option<(u64, Image)>,
}

impl Projector {
    /// For pictures of `size`.
    pub fn new(size: [u32; 2]) -> Self {
        Self { longest_side: size[0].max(size[1]).max(SMALLEST_SIDE), playbacks: Vec::new() }
    }

    /// With `waits` every canvas gets the exact frame; without, the latest that is ready. A video's failure is returned
    /// once, and it keeps its last frame.
    pub fn project(&mut self, frame: &mut Frame, waits: bool) -> Result<()> {
        self.forget_ended(frame);
        let mut outcome = Ok(());
        for screening in &frame.screenings {
            let may_start = self.playbacks.iter().filter(|it| it.decoder.is_some()).count() < DECODER_LIMIT;
            let index = self.playbacks.iter().position(|it| it.is_of(screening)).unwrap_or_else(|| {
                let Screening { canvas, video, start_ms, .. } = screening.clone();
                self.playbacks.push(Playback {
                    canvas,
                    video,
                    start_ms,
                    decoder: None,
                    has_ended: false,
                    has_starved: false,
                    shown: None,
                });
                self.playbacks.len() - 1
            });
            let playback = &mut self.playbacks[index];
            if may_start || playback.decoder.is_some() {
                outcome = outcome.and(playback.follow(screening, self.longest_side, waits));
            } else if playback.should_move(screening) && !std::mem::replace(&mut playback.has_starved, true) {
                let src = &screening.video.src;
                let limit =
                    format!("the video `{src}` stands still, over the limit of {DECODER_LIMIT} that move at once");
                outcome = outcome.and(Err(Error::Failed(limit)));
            }
            let picture = match &screening.canvas {
                Some(id) => frame.instances.iter_mut().find(|it| it.id == *id).and_then(|it| it.picture.as_mut()),
                None => frame.picture.as_mut(),
            };
            if screening.position_ms >= 0.0
                && let Some(picture) = picture
                && let Some((_, image)) = &playback.shown
            {
                picture.image = image.clone();
            }
        }
        outcome
    }

    /// Frees what the frame has no use for.
    pub fn forget_ended(&mut self, frame: &Frame) {
        self.playbacks.retain(|playback| frame.screenings.iter().any(|screening| playback.is_of(screening)));
    }
}

impl Playback {
    fn is_of(&self, screening: &Screening) -> bool {
        self.canvas == screening.canvas
            && self.start_ms == screening.start_ms
            && Arc::ptr_eq(&self.video, &screening.video)
    }

    fn should_move(&self, screening: &Screening) -> bool {
        !self.has_ended
            && !screening.has_stopped
            && (1000.0 / self.video.rate..self.video.dur_ms).contains(&screening.position_ms)
    }

    fn follow(&mut self, screening: &Screening, longest_side: u32, waits: bool) -> Result<()> {
        let Video { rate, dur_ms, .. } = *self.video;
        let last = ((dur_ms * rate / 1000.0).round() as u64).saturating_sub(1);
        let wanted = ((screening.position_ms * rate / 1000.0 + 1e-3) as u64).min(last);
        let has_wanted = |shown: &Option<(u64, _)>| shown.as_ref().is_some_and(|(number, _)| *number >= wanted);
        let is_far = |from: u64| wanted.saturating_sub(from) as f64 > SEEK_SECONDS * rate;

        self.decoder.take_if(|decoder| decoder.reached.is_some_and(is_far));
        if self.decoder.is_none() && !self.has_ended && !has_wanted(&self.shown) {
            // A little early, since a seek to the very end may find no frame.
            let first = if is_far(0) { wanted - (rate as u64).min(wanted) } else { 0 };
            self.decoder = Some(Decoder::start(&self.video, first, longest_side)?);
        }
        let Some(decoder) = &mut self.decoder else { return Ok(()) };
        decoder.wanted.store(wanted, Ordering::Relaxed);
        let mut outcome = Ok(());
        while !self.has_ended && !has_wanted(&self.shown) {
            match decoder.next(waits && screening.position_ms >= 0.0) {
                Ok(Ok((number, image))) if number <= wanted => self.shown = Some((number, Arc::new(image))),
                Ok(Ok(early)) => {
                    decoder.early = Some(early);
                    break;
                }
                Ok(Err(error)) => (self.has_ended, outcome) = (true, Err(Error::Failed(error.to_string()))),
                Err(TryRecvError::Disconnected) => self.has_ended = true,
                Err(TryRecvError::Empty) => break,
            }
        }
        if self.has_ended || (screening.has_stopped && has_wanted(&self.shown)) {
            self.decoder = None;
        }
        outcome
    }
}

impl Decoder {
    fn start(video: &Arc<Video>, first: u64, longest_side: u32) -> Result<Self> {
        let (sender, frames) = crossbeam_channel::bounded(FRAMES_AHEAD);
        let wanted = Arc::new(AtomicU64::new(first));
        let (video, due) = (video.clone(), wanted.clone());
        console::spawn("video", move || {
            if let Err(error) = decode(&video, first, longest_side, &due, &sender) {
                sender.send(Err(error)).ok();
            }
        })?;
        Ok(Self { frames, wanted, reached: None, early: None })
    }

    fn next(&mut self, waits: bool) -> std::result::Result<Decoded, TryRecvError> {
        let decoded = match self.early.take() {
            Some(early) => Ok(early),
            None if waits => self.frames.recv().map_err(|_| TryRecvError::Disconnected)?,
            None => self.frames.try_recv()?,
        };
        self.reached = decoded.as_ref().ok().map(|(number, _)| *number);
        Ok(decoded)
    }
}

/// Ends with the video, or when nobody takes its frames any more.
fn decode(
    video: &Video,
    first: u64,
    longest_side: u32,
    wanted: &AtomicU64,
    frames: &Sender<Decoded>,
) -> std::result::Result<(), pml_assets::Error> {
    /// Of frames that are late, one in this many is still shown, so that a decoder that cannot keep up is not frozen.
    const LATE_STRIDE: u64 = 4;
    let mut reel = Reel::open(video, first, longest_side)?;
    for number in first.. {
        if !reel.advance()? {
            break;
        }
        let is_late = number + LATE_STRIDE < wanted.load(Ordering::Relaxed) && number % LATE_STRIDE != 0;
        if !is_late && reel.take().is_none_or(|image| frames.send(Ok((number, image))).is_err()) {
            break;
        }
    }
    Ok(())
}
