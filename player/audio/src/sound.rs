//! The one kind of kira sound that we play: samples with their own time on the stage clock.
//!
//! Kira's static sounds start on a block's edge, and its streaming sounds are silent when mixed offline.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use kira::Frame;
use kira::info::Info;
use kira::sound::{Sound, SoundData};

use crate::mixer::SharedTime;
use crate::resample::Resampler;

/// How long a stopped sound takes to fall silent.
pub(crate) const FADE_MS: f64 = 60.0;
/// The resampler rings for less than this on each side of a sound. So two that touch play without a seam.
pub(crate) const RING_MS: f64 = 4.0;

/// How a sound is to be played.
#[derive(Clone, Copy)]
pub(crate) struct Timing {
    pub start_ms: f64,
    /// It is silent before this: the rest of a speech that has paused.
    pub resume_ms: f64,
    /// It carries on another: if they are stopped just before it, it begins all the same, fading.
    pub is_sequel: bool,
}

#[derive(Default)]
struct Shared {
    stop_ms: SharedTime,
    is_cancelled: AtomicBool,
    finished: AtomicBool,
}

pub(crate) struct SoundHandle {
    shared: Arc<Shared>,
}

impl SoundHandle {
    /// Until its time has come, a stop can be moved, or called off with infinity.
    pub fn stop(&self, time_ms: f64) {
        self.shared.stop_ms.set(time_ms);
    }

    /// Ends it without a fade.
    pub fn cancel(&self) {
        self.shared.is_cancelled.store(true, Ordering::Release);
    }

    pub fn is_finished(&self) -> bool {
        self.shared.finished.load(Ordering::Acquire)
    }
}

pub(crate) struct TimedSound {
    block_start: Arc<SharedTime>,
    /// `None` once it has ended.
    sound: Option<pml_messages::Sound>,
    timing: Timing,
    /// The gain of the left and the right ear.
    sides: Frame,
    fade_start_ms: f64,
    resampler: Resampler,
    shared: Arc<Shared>,
}

impl TimedSound {
    pub fn new(
        sound: &pml_messages::Sound,
        timing: Timing,
        sides: Frame,
        block_start: Arc<SharedTime>,
    ) -> (Self, SoundHandle) {
        let shared = Arc::<Shared>::default();
        shared.stop_ms.set(f64::INFINITY);
        let timed = Self {
            block_start,
            sound: Some(sound.clone()),
            timing,
            sides,
            fade_start_ms: f64::INFINITY,
            resampler: Resampler::new(),
            shared: shared.clone(),
        };
        (timed, SoundHandle { shared })
    }
}

impl SoundData for TimedSound {
    type Error = Infallible;
    type Handle = ();

    fn into_sound(self) -> Result<(Box<dyn Sound>, ()), Infallible> {
        Ok((Box::new(self), ()))
    }
}

impl Sound for TimedSound {
    fn process(&mut self, out: &mut [Frame], dt: f64, _: &Info) {
        out.fill(Frame::ZERO);
        let Some(sound) = &self.sound else { return };
        let (start_ms, frame_ms) = (self.block_start.get(), dt * 1000.0);
        let end_ms = start_ms + out.len() as f64 * frame_ms;
        // A device mixes ahead of the stage, so a stop can arrive late. It still fades in full.
        let stop_ms = Some(self.shared.stop_ms.get()).filter(|&stop_ms| stop_ms < end_ms + RING_MS);
        self.fade_start_ms = self.fade_start_ms.min(stop_ms.map_or(f64::INFINITY, |stop_ms| stop_ms.max(start_ms)));
        let grace_ms = if self.timing.is_sequel { FADE_MS } else { 0.0 };
        let is_cancelled = self.shared.is_cancelled.load(Ordering::Acquire);
        let has_begun = self.timing.start_ms < (end_ms + RING_MS).min(self.fade_start_ms + grace_ms);
        if has_begun && !is_cancelled && self.timing.resume_ms < end_ms + RING_MS {
            let samples_per_ms = f64::from(sound.rate) / 1000.0;
            let position = |time_ms: f64| (time_ms - self.timing.start_ms) * samples_per_ms;
            let needed = position(start_ms - RING_MS) as usize..position(end_ms + RING_MS) as usize;
            // A run is delayed before it reaches samples that have not been made.
            for (first, run) in sound.samples.ready(needed) {
                for (index, frame) in out.iter_mut().enumerate() {
                    let time_ms = start_ms + index as f64 * frame_ms;
                    let sample =
                        self.resampler.sample(run, position(time_ms) - first as f64, frame_ms * samples_per_ms);
                    let gain = (1.0 - (time_ms - self.fade_start_ms) / FADE_MS).clamp(0.0, 1.0) as f32;
                    let onset = (1.0 - (self.timing.resume_ms - time_ms) / RING_MS).clamp(0.0, 1.0) as f32;
                    *frame += self.sides * (sample * gain * gain * onset);
                }
            }
        }
        if is_cancelled
            || end_ms >= self.fade_start_ms + FADE_MS
            || self.timing.start_ms + sound.duration_ms() + RING_MS < end_ms
        {
            // Kira keeps an ended sound until the next one is played.
            self.sound = None;
            self.shared.finished.store(true, Ordering::Release);
        }
    }

    fn finished(&self) -> bool {
        self.shared.finished.load(Ordering::Acquire)
    }
}
