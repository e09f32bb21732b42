//! Live pictures and sound, for any number of viewers.
//!
//! The frame loop offers frames and the scheduler's thread offers sound, and neither waits. One thread draws each size
//! that is due, and each [`Viewer`] converts what it takes on its own thread. A viewer has room for one picture and for
//! `BACKLOG_MS` of sound, so a slow one misses pictures and holds up nobody.

mod drawing;
mod input;
mod overlay;
mod packet;
mod picture;
mod sound;
mod subscription;
mod viewer;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crossbeam_channel::{Receiver, Sender};
use drawing::{Drawer, Job};
pub use drawing::{OpenPainter, Paint};
use input::Input;
use overlay::OverlayData;
pub use packet::{Content, Packet};
use pml_budget::Budget;
use pml_messages::{Entry, Frame, View};
use pml_schema::{Overlay, Watch};
use sound::Piece;
pub use subscription::Failure;
use subscription::Subscription;
pub use viewer::Viewer;

/// How many sizes are drawn at once, besides the player's own.
pub const SIZE_LIMIT: usize = 4;
/// Viewers' entries and clicks that may wait for the next frame.
const INPUT_LIMIT: usize = 256;

/// Clones share all.
#[derive(Clone)]
pub struct Feed(Arc<Shared>);

struct Shared {
    /// What a viewer gets who asks for no other.
    size: [u32; 2],
    fps: f64,
    budget: Budget,
    /// Of those who watch. `None` once the player has ended. It is locked before any of them.
    subscriptions: Mutex<Option<Vec<Arc<Subscription>>>>,
    drawer: Drawer,
    inputs: (Sender<Input>, Receiver<Input>),
    overlay: Mutex<Option<Arc<OverlayData>>>,
    /// The bits of the last frame's time.
    time_ms: AtomicU64,
}

/// Nothing in this crate is ever left half changed, so a panic in another thread does it no harm.
fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

fn aspect([width, height]: [u32; 2]) -> f32 {
    width as f32 / height as f32
}

/// The first whole multiple of `1000 / fps` after `last_ms`, or if more have passed by `now_ms`, the latest of them.
pub fn next_frame_ms(fps: f64, last_ms: f64, now_ms: f64) -> f64 {
    let frame_ms = 1000.0 / fps;
    // A multiple may have been rounded down.
    let next = (last_ms / frame_ms + 1e-6).floor() + 1.0;
    next.max((now_ms / frame_ms).floor()) * frame_ms
}

impl Feed {
    /// `open_painter` is not called before somebody asks for a picture.
    pub fn new(size: [u32; 2], fps: f64, budget: Budget, open_painter: OpenPainter) -> Feed {
        Feed(Arc::new(Shared {
            size,
            fps,
            budget,
            subscriptions: Mutex::new(Some(Vec::new())),
            drawer: Drawer::new(open_painter),
            inputs: crossbeam_channel::bounded(INPUT_LIMIT),
            overlay: Mutex::default(),
            time_ms: AtomicU64::default(),
        }))
    }

    /// One that watches nothing yet.
    pub fn viewer(&self) -> Viewer {
        Viewer::new(self.clone())
    }

    /// Waits for the next frame, and gives its picture in the format and size that `watch` names.
    pub fn picture(&self, watch: &Watch) -> Result<Vec<u8>, String> {
        let viewer = self.viewer();
        let overlay = if watch.overlay == Some(Overlay::Data) { Some(Overlay::None) } else { watch.overlay };
        viewer.watch("", &Watch { count: Some(1), sound: None, overlay, ..*watch })?;
        match viewer.wait() {
            Some(Ok(packet)) => Ok(Arc::unwrap_or_clone(packet.payload)),
            Some(Err(failure)) => Err(failure.reason),
            None => Err("the player has ended".into()),
        }
    }

    /// The time of the last frame.
    pub fn time_ms(&self) -> f64 {
        f64::from_bits(self.0.time_ms.load(Ordering::Relaxed))
    }

    /// Whether anybody has asked for pictures.
    pub fn is_watched(&self) -> bool {
        lock(&self.0.subscriptions).iter().flatten().any(|it| it.state().fps().is_some())
    }

    pub fn is_listened_to(&self) -> bool {
        lock(&self.0.subscriptions).iter().flatten().any(|it| it.state().sound.is_some())
    }

    /// The earliest [`next_frame_ms`] of any viewer.
    pub fn next_frame_ms(&self, last_ms: f64, now_ms: f64) -> Option<f64> {
        let subscriptions = lock(&self.0.subscriptions);
        let rates = subscriptions.iter().flatten().filter_map(|it| it.state().fps());
        rates.map(|fps| next_frame_ms(fps, last_ms, now_ms)).reduce(f64::min)
    }

    /// Has `frame` drawn for the viewers who are due one. `view_for` frames it for a picture's aspect.
    pub fn offer_frame(&self, frame: &Frame, mut view_for: impl FnMut(f32) -> View) {
        self.0.time_ms.store(frame.time_ms.to_bits(), Ordering::Relaxed);
        let subscriptions = lock(&self.0.subscriptions);
        let subscriptions = subscriptions.as_deref().unwrap_or_default();
        self.offer_overlay(frame, subscriptions);
        let mut is_any_due = false;
        for subscription in subscriptions {
            is_any_due |= subscription.state().fall_due(frame.time_ms);
        }
        if !is_any_due {
            return;
        }
        let mut views: Vec<([u32; 2], View)> = Vec::new();
        for size in subscriptions.iter().filter_map(|it| it.state().size()) {
            if views.iter().all(|(known, _)| *known != size) {
                views.push((size, view_for(aspect(size))));
            }
        }
        self.0.drawer.offer(Job { frame: frame.clone(), views, subscriptions: subscriptions.to_vec() });
    }

    fn offer_overlay(&self, frame: &Frame, subscriptions: &[Arc<Subscription>]) {
        let mut takers = subscriptions.iter().filter(|it| it.state().takes_overlay).peekable();
        let mut last = lock(&self.0.overlay);
        if takers.peek().is_none() {
            *last = None;
            return;
        }
        last.take_if(|last| !last.is_of(frame));
        let data = last.get_or_insert_with(|| Arc::new(OverlayData::of(frame)));
        for subscription in takers {
            subscription.offer_overlay(data);
        }
    }

    /// `samples` are stereo at [`pml_audio::BufferOutput::SAMPLE_RATE`], and follow the last without a gap.
    pub fn offer_sound(&self, time_ms: f64, samples: Vec<f32>) {
        let piece = Arc::new(Piece { time_ms, samples });
        for subscription in lock(&self.0.subscriptions).iter().flatten() {
            subscription.offer_sound(&piece);
        }
    }

    /// What viewers have done to the controls and the picture of `frame`.
    pub fn take_entries(&self, frame: &Frame, mut view_for: impl FnMut(f32) -> View) -> Vec<Entry> {
        let inputs = self.0.inputs.1.try_iter().take(INPUT_LIMIT);
        inputs.flat_map(|input| input.entries(frame, &mut view_for)).collect()
    }

    /// Whether a frame that has been offered is still to be drawn for somebody.
    pub fn is_drawing(&self) -> bool {
        lock(&self.0.subscriptions).iter().flatten().any(|it| it.state().due().is_some())
    }

    /// Ends every watch, once its viewer has taken what it has been given.
    pub fn close(&self) {
        let subscriptions = lock(&self.0.subscriptions).take();
        self.0.drawer.stop();
        subscriptions.iter().flatten().for_each(|subscription| subscription.close());
    }
}
