//! The two ends of kira: the one that takes cues, and the one that samples are drawn from.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use kira::backend::{Backend, Renderer};
use kira::track::MainTrackBuilder;
use kira::{AudioManager, AudioManagerSettings};
use pml_model::Cue;

use crate::sound::{Chunk, ChunkedSound, SoundHandle};

/// Frames that kira mixes in one go.
const BLOCK_FRAMES: usize = 128;
/// Sounds that may play or be cued at once.
const SOUND_CAPACITY: usize = 1024;

/// Milliseconds, shared between threads without a lock.
#[derive(Default)]
pub(crate) struct SharedTime(AtomicU64);

impl SharedTime {
    pub fn get(&self) -> f64 {
        f64::from_bits(self.0.load(Ordering::Acquire))
    }

    pub fn set(&self, time_ms: f64) {
        self.0.store(time_ms.to_bits(), Ordering::Release);
    }
}

/// A kira back end that only hands over the renderer. Kira's own would panic when a lost device does not come back.
struct Handover {
    renderer: Option<Renderer>,
}

impl Backend for Handover {
    type Settings = u32;
    type Error = Infallible;

    fn setup(sample_rate: u32, _block_frames: usize) -> Result<(Self, u32), Infallible> {
        Ok((Self { renderer: None }, sample_rate))
    }

    fn start(&mut self, renderer: Renderer) -> Result<(), Infallible> {
        self.renderer = Some(renderer);
        Ok(())
    }
}

pub(crate) struct Mixer {
    manager: AudioManager<Handover>,
    block_start: Arc<SharedTime>,
    /// With the run that each belongs to.
    sounds: Vec<(u64, SoundHandle)>,
}

impl Mixer {
    pub fn new(sample_rate: u32) -> (Self, Pump) {
        let Ok(mut manager) = AudioManager::<Handover>::new(AudioManagerSettings {
            capacities: Default::default(),
            main_track_builder: MainTrackBuilder::new().sound_capacity(SOUND_CAPACITY),
            internal_buffer_size: BLOCK_FRAMES,
            backend_settings: sample_rate,
        });
        let renderer = manager.backend_mut().renderer.take().expect("kira starts its back end when it is made");
        let block_start = Arc::<SharedTime>::default();
        let pump = Pump { renderer, sample_rate, block_start: block_start.clone() };
        (Self { manager, block_start, sounds: Vec::new() }, pump)
    }

    pub fn cue(&mut self, cue: &Cue) {
        self.sounds.retain(|(_, handle)| !handle.is_finished());
        match cue {
            Cue::Play { run, start_ms, sound } => {
                let (data, mut handle) = ChunkedSound::new(self.block_start.clone());
                handle.feed(Chunk { start_ms: *start_ms, sound: sound.clone() });
                handle.close();
                match self.manager.play(data) {
                    Ok(()) => self.sounds.push((*run, handle)),
                    Err(_) => log::warn!("more than {SOUND_CAPACITY} sounds at once; one is left out"),
                }
            }
            Cue::Stop { run, time_ms } => {
                self.sounds.iter().filter(|(owner, _)| owner == run).for_each(|(_, handle)| handle.stop(*time_ms));
            }
        }
    }
}

pub(crate) struct Pump {
    renderer: Renderer,
    sample_rate: u32,
    block_start: Arc<SharedTime>,
}

impl Pump {
    pub fn set_sample_rate(&mut self, sample_rate: u32) {
        self.sample_rate = sample_rate;
        self.renderer.on_change_sample_rate(sample_rate);
    }

    /// Fills `out` with the interleaved frames from `start_ms` on, and returns the time after them.
    pub fn fill(&mut self, out: &mut [f32], channels: u16, start_ms: f64) -> f64 {
        let frame_ms = 1000.0 / f64::from(self.sample_rate);
        self.renderer.on_start_processing();
        for (index, block) in out.chunks_mut(BLOCK_FRAMES * usize::from(channels)).enumerate() {
            self.block_start.set(start_ms + (index * BLOCK_FRAMES) as f64 * frame_ms);
            self.renderer.process(block, channels);
        }
        start_ms + (out.len() / usize::from(channels)) as f64 * frame_ms
    }
}
