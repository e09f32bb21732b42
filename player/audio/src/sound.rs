//! The one kind of kira sound that we play: chunks of samples, each at its own time on the stage clock.
//!
//! Kira's static sounds start on a block's edge, and its streaming sounds are silent when mixed offline.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crossbeam_channel::{Receiver, Sender, TryRecvError};
use kira::Frame;
use kira::info::Info;
use kira::sound::{Sound, SoundData};

use crate::mixer::SharedTime;
use crate::resample::Resampler;

/// How long a stopped sound takes to fall silent.
pub(crate) const FADE_MS: f64 = 60.0;
/// The resampler rings for less than this on each side of a chunk.
pub(crate) const RING_MS: f64 = 4.0;

pub(crate) struct Chunk {
    pub start_ms: f64,
    pub sound: pml_model::Sound,
}

impl Chunk {
    fn end_ms(&self) -> f64 {
        self.start_ms + self.sound.samples.len() as f64 * 1000.0 / f64::from(self.sound.rate.max(1))
    }
}

#[derive(Default)]
struct Shared {
    stop_ms: SharedTime,
    finished: AtomicBool,
    joins_fades: AtomicBool,
}

pub(crate) struct SoundHandle {
    chunks: Option<Sender<Chunk>>,
    /// All that was fed, so that it is freed with the handle and never on the audio thread.
    fed: Vec<pml_model::Sound>,
    shared: Arc<Shared>,
}

impl SoundHandle {
    /// Chunks come in order of time. Ones that touch play without a seam; between others there is silence.
    pub fn feed(&mut self, chunk: Chunk) {
        if let Some(chunks) = &self.chunks {
            self.fed.push(chunk.sound.clone());
            // This fails only once the sound has been stopped and dropped.
            chunks.send(chunk).ok();
        }
    }

    /// For a sound that carries on another: if they are stopped just before it, it begins all the same, fading.
    pub(crate) fn join_fades(&self) {
        self.shared.joins_fades.store(true, Ordering::Relaxed);
    }

    /// Lets the sound end after its last chunk.
    pub fn close(&mut self) {
        self.chunks = None;
    }

    /// Until its time has come, a stop can be moved, or called off with infinity.
    pub fn stop(&self, time_ms: f64) {
        self.shared.stop_ms.set(time_ms);
    }

    pub fn is_finished(&self) -> bool {
        self.shared.finished.load(Ordering::Acquire)
    }
}

pub(crate) struct ChunkedSound {
    block_start: Arc<SharedTime>,
    incoming: Receiver<Chunk>,
    closed: bool,
    chunks: VecDeque<Chunk>,
    /// The gain of the left and the right ear.
    sides: Frame,
    fade_start_ms: f64,
    resampler: Resampler,
    shared: Arc<Shared>,
}

impl ChunkedSound {
    pub fn new(block_start: Arc<SharedTime>, sides: Frame) -> (Self, SoundHandle) {
        let (sender, incoming) = crossbeam_channel::unbounded();
        let shared = Arc::<Shared>::default();
        shared.stop_ms.set(f64::INFINITY);
        let sound = Self {
            block_start,
            incoming,
            closed: false,
            chunks: VecDeque::with_capacity(16),
            sides,
            fade_start_ms: f64::INFINITY,
            resampler: Resampler::new(),
            shared: shared.clone(),
        };
        (sound, SoundHandle { chunks: Some(sender), fed: Vec::new(), shared })
    }
}

impl SoundData for ChunkedSound {
    type Error = Infallible;
    type Handle = ();

    fn into_sound(self) -> Result<(Box<dyn Sound>, ()), Infallible> {
        Ok((Box::new(self), ()))
    }
}

impl Sound for ChunkedSound {
    fn on_start_processing(&mut self) {
        // Never beyond the capacity: the audio thread must not allocate.
        while !self.closed && self.chunks.len() < self.chunks.capacity() {
            match self.incoming.try_recv() {
                Ok(chunk) => self.chunks.push_back(chunk),
                Err(TryRecvError::Empty) => break,
                Err(TryRecvError::Disconnected) => self.closed = true,
            }
        }
    }

    fn process(&mut self, out: &mut [Frame], dt: f64, _: &Info) {
        let (start_ms, frame_ms) = (self.block_start.get(), dt * 1000.0);
        let end_ms = start_ms + out.len() as f64 * frame_ms;
        // A device mixes ahead of the stage, so a stop can arrive late. It still fades in full.
        let stop_ms = Some(self.shared.stop_ms.get()).filter(|&stop_ms| stop_ms < end_ms + RING_MS);
        self.fade_start_ms = self.fade_start_ms.min(stop_ms.map_or(f64::INFINITY, |stop_ms| stop_ms.max(start_ms)));

        out.fill(Frame::ZERO);
        let grace_ms = if self.shared.joins_fades.load(Ordering::Relaxed) { FADE_MS } else { 0.0 };
        let last_start_ms = (end_ms + RING_MS).min(self.fade_start_ms + grace_ms);
        for chunk in self.chunks.iter().take_while(|chunk| chunk.start_ms < last_start_ms) {
            let samples_per_ms = f64::from(chunk.sound.rate) / 1000.0;
            let position = |time_ms: f64| (time_ms - chunk.start_ms) * samples_per_ms;
            // Samples that are not made in time are silence, and what follows them is still in step.
            for (first, run) in
                chunk.sound.samples.ready(position(start_ms - RING_MS) as usize..position(end_ms + RING_MS) as usize)
            {
                for (index, frame) in out.iter_mut().enumerate() {
                    let time_ms = start_ms + index as f64 * frame_ms;
                    let sample =
                        self.resampler.sample(run, position(time_ms) - first as f64, frame_ms * samples_per_ms);
                    let gain = (1.0 - (time_ms - self.fade_start_ms) / FADE_MS).clamp(0.0, 1.0) as f32;
                    *frame += self.sides * (sample * gain * gain);
                }
            }
        }

        let is_spent = |chunk: &Chunk| chunk.end_ms() + RING_MS < end_ms;
        while self.chunks.front().is_some_and(is_spent) {
            self.chunks.pop_front();
        }
        if end_ms >= self.fade_start_ms + FADE_MS || (self.closed && self.chunks.is_empty()) {
            // Kira keeps an ended sound until the next one is played.
            self.chunks.clear();
            self.shared.finished.store(true, Ordering::Release);
        }
    }

    fn finished(&self) -> bool {
        self.shared.finished.load(Ordering::Acquire)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn play(chunks: Vec<Chunk>) -> Vec<Frame> {
        let (mut sound, mut handle) = ChunkedSound::new(Arc::default(), Frame::new(1.0, 1.0));
        chunks.into_iter().for_each(|chunk| handle.feed(chunk));
        sound.on_start_processing();
        let mut out = vec![Frame::ZERO; 960];
        sound.process(&mut out, 1.0 / 48_000.0, &kira::info::MockInfoBuilder::new().build());
        assert!(!sound.finished(), "an open sound waits for more");
        out
    }

    #[test]
    fn chunks_that_touch_play_without_a_seam() {
        let samples: Vec<f32> = (0..160).map(|index| (index as f32 * 0.3).sin()).collect();
        let chunk = |from: usize, to: usize| Chunk {
            start_ms: from as f64 / 16.0,
            sound: pml_model::Sound { rate: 16_000, samples: samples[from..to].into() },
        };
        let (whole, parts) = (play(vec![chunk(0, 160)]), play(vec![chunk(0, 37), chunk(37, 160)]));
        assert!(whole.iter().any(|frame| frame.left > 0.9));
        assert!(whole.iter().zip(&parts).all(|(a, b)| (a.left - b.left).abs() < 1e-5));
    }
}
