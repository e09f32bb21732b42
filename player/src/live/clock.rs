//! The live stage clock: the wall clock, slewed toward the sound device's count of samples.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

/// A gap to the device shrinks to a third in this time, which averages out the jitter of its reports.
const RESPONSE_MS: f64 = 1000.0;
/// The clock runs at most this much faster or slower than the wall clock, so it never jumps or goes back.
const MAX_SLEW: f64 = 0.02;

/// Clones show the same time.
#[derive(Clone)]
pub(crate) struct Clock {
    epoch: Instant,
    /// The bits of the stage time less the wall time, in ms.
    offset: Arc<AtomicU64>,
}

impl Clock {
    pub fn starting_at(time_ms: f64) -> Self {
        Self { epoch: Instant::now(), offset: Arc::new(AtomicU64::new(time_ms.to_bits())) }
    }

    pub fn now_ms(&self) -> f64 {
        self.epoch.elapsed().as_secs_f64() * 1000.0 + self.offset_ms()
    }

    /// `gap_ms` is how far the device is ahead, and `elapsed_ms` the time since the last call. One thread calls this.
    pub fn follow(&self, gap_ms: f64, elapsed_ms: f64) {
        self.offset.store((self.offset_ms() + correction_ms(gap_ms, elapsed_ms)).to_bits(), Ordering::Relaxed);
    }

    fn offset_ms(&self) -> f64 {
        f64::from_bits(self.offset.load(Ordering::Relaxed))
    }
}

fn correction_ms(gap_ms: f64, elapsed_ms: f64) -> f64 {
    (gap_ms / RESPONSE_MS).clamp(-MAX_SLEW, MAX_SLEW) * elapsed_ms.clamp(0.0, RESPONSE_MS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_hour_behind_a_fast_and_jittery_device_leaves_no_drift() {
        let (mut offset_ms, mut worst_ms) = (0.0, 0.0f64);
        for tick in 0..72_000 {
            // Left alone, 300 parts in a million would come to over a second.
            let device_offset_ms = f64::from(tick) * 50.0 * 300e-6;
            let jitter_ms = f64::from(tick * 7 % 21) - 10.0;
            let correction = correction_ms(device_offset_ms + jitter_ms - offset_ms, 50.0);
            assert!(correction.abs() <= 1.0);
            offset_ms += correction;
            worst_ms = worst_ms.max((device_offset_ms - offset_ms).abs());
        }
        assert!(worst_ms < 5.0, "{worst_ms}");
    }
}
