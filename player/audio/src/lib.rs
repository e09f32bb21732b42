//! Mixes sound with kira, to a device or to a buffer.
//!
//! Every sample has a place on the stage clock. A sound is a function of that clock, so it starts on its exact
//! sample, and it is still in step with the picture after an underrun or the loss of the device.

mod backlog;
mod device;
mod hardware;
mod mixer;
mod resample;
mod sound;
mod space;
mod tap;

pub use device::{DeviceOutput, Playback};
pub use hardware::describe_device;
pub use resample::Resampler;
pub use space::Hearing;
pub use tap::Tap;

use backlog::Backlog;
use mixer::{Mixer, Pump};
use pml_messages::Cue;

/// Mixes to a buffer, as fast as it is asked to.
pub struct BufferOutput {
    mixer: Mixer,
    pump: Pump,
    backlog: Backlog,
    mixed_frames: u64,
    samples: Vec<f32>,
}

impl BufferOutput {
    /// Frames a second. Each frame is a left and a right sample.
    pub const SAMPLE_RATE: u32 = 48_000;

    pub fn new() -> Self {
        let (mixer, pump) = Mixer::new(Self::SAMPLE_RATE);
        Self { mixer, pump, backlog: Backlog::default(), mixed_frames: 0, samples: Vec::new() }
    }

    pub fn cue(&mut self, cue: &Cue) {
        self.backlog.cue(cue);
        self.mixer.cue(cue);
    }

    /// Moves the sounds that come from elements.
    pub fn hear(&mut self, hearing: &Hearing) {
        self.mixer.hear(hearing);
    }

    /// The stereo samples from the end of the last call, or from 0, up to `time_ms` on the stage clock.
    pub fn mix_until(&mut self, time_ms: f64) -> &[f32] {
        while self.backlog.make_next(time_ms + sound::RING_MS) {}
        let frames_per_ms = f64::from(Self::SAMPLE_RATE) / 1000.0;
        let frames = ((time_ms * frames_per_ms).round() as u64).saturating_sub(self.mixed_frames);
        self.samples.resize(frames as usize * 2, 0.0);
        self.pump.fill(&mut self.samples, 2, self.mixed_frames as f64 / frames_per_ms);
        self.mixed_frames += frames;
        self.mixer.tidy();
        &self.samples
    }
}

impl Default for BufferOutput {
    fn default() -> Self {
        Self::new()
    }
}
