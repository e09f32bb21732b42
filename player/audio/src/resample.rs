//! Reads a sound between its samples, through a windowed sinc. Cheaper interpolation makes 16 kHz speech sound metallic.

use std::f64::consts::PI;
use std::sync::OnceLock;

/// Zero crossings of the kernel on each side.
const HALF_WIDTH: usize = 12;
/// Table entries between two zero crossings.
const RESOLUTION: usize = 256;
/// One table entry in fixed point. Turning a float into an index is too slow to do for each tap.
const ENTRY: u64 = 1 << 24;

pub struct Resampler {
    /// One side of the kernel.
    kernel: &'static [f32],
}

impl Default for Resampler {
    fn default() -> Self {
        Self::new()
    }
}

impl Resampler {
    /// How many samples [`Self::sample`] reads on each side of its position.
    pub fn reach(step: f64) -> f64 {
        HALF_WIDTH as f64 * step.max(1.0)
    }

    pub fn new() -> Self {
        static KERNEL: OnceLock<Vec<f32>> = OnceLock::new();
        let tap = |index: usize| {
            let x = PI * index as f64 / RESOLUTION as f64;
            let edge = x / HALF_WIDTH as f64;
            let blackman = 0.42 + 0.5 * edge.cos() + 0.08 * (2.0 * edge).cos();
            if index == 0 { 1.0 } else { (x.sin() / x * blackman) as f32 }
        };
        Self { kernel: KERNEL.get_or_init(|| (0..=HALF_WIDTH * RESOLUTION).map(tap).collect()) }
    }

    /// The value at `position`, in samples, for a reader that moves `step` samples at a time. Silence lies all around.
    pub fn sample(&self, samples: &[f32], position: f64, step: f64) -> f32 {
        // A reader that skips samples needs a wider kernel, or high tones fold down.
        let stretch = step.max(1.0);
        let reach = Self::reach(step);
        let first = (position - reach).ceil().max(0.0) as usize;
        let end = ((position + reach).ceil().max(0.0) as usize).min(samples.len());
        let scale = RESOLUTION as f64 * ENTRY as f64 / stretch;
        let (start, stride) = (((first as f64 - position) * scale) as i64, scale as i64);
        let mut sum = 0.0;
        for (index, sample) in samples.get(first..end).unwrap_or_default().iter().enumerate() {
            let distance = (start + index as i64 * stride).unsigned_abs();
            let (entry, fraction) = ((distance / ENTRY) as usize, (distance % ENTRY) as u32 as f32 / ENTRY as f32);
            if let Some(&[near, far]) = self.kernel.get(entry..entry + 2) {
                sum += sample * (near + (far - near) * fraction);
            }
        }
        sum / stretch as f32
    }
}
