//! The mix at a listener's rate, with one channel or two.

use std::sync::Arc;

use pml_audio::{BufferOutput, Resampler};

use crate::packet::{Content, Packet};

/// A listener may fall this far behind. All share the pieces, so this takes 12 MB however many do.
pub(crate) const BACKLOG_MS: f64 = 30_000.0;

/// A stretch of the stereo mix.
pub(crate) struct Piece {
    pub time_ms: f64,
    pub samples: Vec<f32>,
}

/// Converts one listener's pieces, which follow each other without a gap.
pub(crate) struct Converter {
    rate: u32,
    resampler: Resampler,
    /// For each channel, the samples of the mix that are still needed.
    kept: Vec<Vec<f32>>,
    /// How many samples came before those.
    dropped: u64,
    /// The time of the first piece.
    start_ms: Option<f64>,
    /// How many frames have been given out.
    given: u64,
}

impl Converter {
    pub fn new(rate: u32, channels: u32) -> Converter {
        let kept = vec![Vec::new(); channels as usize];
        Converter { rate, resampler: Resampler::new(), kept, dropped: 0, start_ms: None, given: 0 }
    }

    pub fn convert(&mut self, piece: &Piece) -> Packet {
        let frames = piece.samples.as_chunks::<2>().0;
        if let [mono] = &mut self.kept[..] {
            mono.extend(frames.iter().map(|[left, right]| left.midpoint(*right)));
        } else {
            for (side, kept) in self.kept.iter_mut().enumerate() {
                kept.extend(frames.iter().map(|frame| frame[side]));
            }
        }
        let time_ms = *self.start_ms.get_or_insert(piece.time_ms) + self.given as f64 * 1000.0 / f64::from(self.rate);
        let step = f64::from(BufferOutput::SAMPLE_RATE) / f64::from(self.rate);
        let is_same_rate = self.rate == BufferOutput::SAMPLE_RATE;
        let reach = if is_same_rate { 0.0 } else { Resampler::reach(step) };
        let mut pcm = Vec::new();
        let mut position = self.given as f64 * step - self.dropped as f64;
        while position + reach < self.kept[0].len() as f64 {
            for kept in &self.kept {
                let sample =
                    if is_same_rate { kept[position as usize] } else { self.resampler.sample(kept, position, step) };
                pcm.extend(((sample * 32767.0).round() as i16).to_le_bytes());
            }
            self.given += 1;
            position = self.given as f64 * step - self.dropped as f64;
        }
        let used = ((position - reach) as usize).min(self.kept[0].len());
        for kept in &mut self.kept {
            kept.drain(..used);
        }
        self.dropped += used as u64;
        let content = Content::Sound { rate: self.rate, channels: self.kept.len() as u32 };
        Packet { content, time_ms, payload: Arc::new(pcm) }
    }
}
