//! The two ends of kira: the one that takes cues, and the one that samples are drawn from.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use kira::backend::{Backend, Renderer};
use kira::track::MainTrackBuilder;
use kira::{AudioManager, AudioManagerSettings, Capacities, Frame};
use pml_messages::{Cue, Delay, Emitter, Id, Sound, SoundPosition};

use crate::sound::{RING_MS, SoundHandle, TimedSound, Timing};
use crate::space::{Hearing, Space};

/// Frames that kira mixes in one go.
const BLOCK_FRAMES: usize = 128;
/// Sounds that may play or be cued at once.
pub(crate) const SOUND_CAPACITY: usize = 1024;
/// No cue is thought to come later than this after its time.
pub(crate) const LATEST_CUE_MS: f64 = 1000.0;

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
    space: Space,
    sounds: Vec<Playing>,
    hushes: Vec<Hush>,
    cues_so_far: u64,
}

/// A time on the stage clock, and the number of the cue, which puts those at one time in order.
type Moment = (f64, u64);

struct Playing {
    run: u64,
    /// Kept here so that the samples are never freed on the audio thread.
    sound: Sound,
    emitter: Emitter,
    timing: Timing,
    /// How many of its first samples are known to have been made.
    made: usize,
    /// Of its start.
    moment: Moment,
    end_ms: f64,
    /// When its run was stopped.
    stop_ms: f64,
    handle: SoundHandle,
}

/// Kept until its time, since a sound that is cued later may still start before it, and its own run may be stopped.
struct Hush {
    run: u64,
    moment: Moment,
    name: Id,
}

impl Playing {
    fn settle_end(&self, hushes: &[Hush]) {
        let own = hushes.iter().filter(|hush| self.moment < hush.moment && self.emitter.names.contains(&hush.name));
        self.handle.stop(own.map(|hush| hush.moment.0).fold(self.stop_ms, f64::min));
    }
}

impl Mixer {
    pub fn new(sample_rate: u32) -> (Self, Pump) {
        let Ok(mut manager) = AudioManager::<Handover>::new(AudioManagerSettings {
            capacities: Capacities { sub_track_capacity: SOUND_CAPACITY, ..Capacities::default() },
            main_track_builder: MainTrackBuilder::new().sound_capacity(SOUND_CAPACITY),
            internal_buffer_size: BLOCK_FRAMES,
            backend_settings: sample_rate,
        });
        let renderer = manager.backend_mut().renderer.take().expect("kira starts its back end when it is made");
        let block_start = Arc::<SharedTime>::default();
        let pump = Pump { renderer, sample_rate, block_start: block_start.clone() };
        let space = Space::new(&mut manager);
        (Self { manager, block_start, space, sounds: Vec::new(), hushes: Vec::new(), cues_so_far: 0 }, pump)
    }

    pub fn cue(&mut self, cue: &Cue) {
        self.tidy();
        self.cues_so_far += 1;
        match cue {
            &Cue::Play { run, start_ms, ref sound, ref emitter } => {
                let leads_here =
                    |it: &Playing| it.run == run && it.moment.0 < it.end_ms && (it.end_ms - start_ms).abs() < 1e-3;
                let timing = Timing { start_ms, resume_ms: f64::MIN, is_sequel: self.sounds.iter().any(leads_here) };
                self.play(run, timing, sound, emitter, self.cues_so_far);
            }
            Cue::Delay { run, delay } => self.delay(*run, *delay),
            Cue::Hush { run, time_ms, name } => {
                self.hushes.push(Hush { run: *run, moment: (*time_ms, self.cues_so_far), name: name.clone() });
                self.sounds
                    .iter()
                    .filter(|it| it.emitter.names.contains(name))
                    .for_each(|it| it.settle_end(&self.hushes));
            }
            Cue::Stop { run, time_ms } => {
                self.hushes.retain(|hush| hush.run != *run || hush.moment.0 <= *time_ms);
                for playing in &mut self.sounds {
                    playing.stop_ms = playing.stop_ms.min(if playing.run == *run { *time_ms } else { f64::INFINITY });
                    playing.settle_end(&self.hushes);
                }
            }
        }
    }

    /// A speech that is under way fades, and goes on from the same sample. Any other sound that has begun plays on.
    fn delay(&mut self, run: u64, delay: Delay) {
        for hush in self.hushes.iter_mut().filter(|hush| hush.run == run) {
            hush.moment.0 = delay.apply(hush.moment.0);
        }
        let mut again = Vec::new();
        for it in
            self.sounds.iter_mut().filter(|it| it.run == run && it.stop_ms.is_infinite() && it.end_ms > delay.from_ms)
        {
            let mut timing = Timing { start_ms: it.timing.start_ms + delay.by_ms, ..it.timing };
            if it.timing.start_ms.max(it.timing.resume_ms) >= delay.from_ms {
                it.handle.cancel();
                timing.resume_ms += delay.by_ms;
            } else if it.emitter.names.is_empty() {
                timing.resume_ms = delay.from_ms + delay.by_ms;
            } else {
                continue;
            }
            it.stop_ms = delay.from_ms;
            again.push((timing, it.sound.clone(), it.emitter.clone(), it.moment.1));
        }
        for (timing, sound, emitter, number) in again {
            self.play(run, timing, &sound, &emitter, number);
        }
        self.sounds.iter().for_each(|playing| playing.settle_end(&self.hushes));
    }

    /// Nothing before `time_ms` will be heard, so no run need wait for it.
    pub fn skip_to(&mut self, time_ms: f64) {
        for it in &mut self.sounds {
            it.made = it.made.max(((time_ms - it.timing.start_ms) * f64::from(it.sound.rate) / 1000.0) as usize);
        }
    }

    /// The first time at which a run needs a sample that has not been made, and that run.
    pub fn next_unmade(&mut self) -> Option<(f64, u64)> {
        let unmade = self.sounds.iter_mut().filter(|it| it.stop_ms.is_infinite()).filter_map(|it| {
            it.made = it.sound.samples.made_from(it.made);
            let time_ms = (it.timing.start_ms + it.sound.ms_of(it.made)).max(it.timing.resume_ms) - RING_MS;
            (it.made < it.sound.samples.len()).then_some((time_ms, it.run))
        });
        unmade.min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// `number` is that of its cue.
    fn play(&mut self, run: u64, timing: Timing, sound: &Sound, emitter: &Emitter, number: u64) {
        let sides = match emitter.position {
            SoundPosition::Left => Frame::new(1.0, 0.0),
            SoundPosition::Right => Frame::new(0.0, 1.0),
            SoundPosition::Everywhere | SoundPosition::Element(_) => Frame::new(1.0, 1.0),
        };
        let (data, handle) = TimedSound::new(sound, timing, sides, self.block_start.clone());
        let track = match &emitter.position {
            SoundPosition::Element(element) => self.space.track(&mut self.manager, element),
            _ => None,
        };
        let played = match track {
            Some(track) => track.play(data),
            None => self.manager.play(data),
        };
        if played.is_err() {
            log::warn!("more than {SOUND_CAPACITY} sounds at once; one is left out");
            return;
        }
        let playing = Playing {
            run,
            sound: sound.clone(),
            emitter: emitter.clone(),
            timing,
            made: 0,
            moment: (timing.start_ms, number),
            end_ms: timing.start_ms + sound.duration_ms(),
            stop_ms: f64::INFINITY,
            handle,
        };
        playing.settle_end(&self.hushes);
        self.sounds.push(playing);
    }

    pub fn hear(&mut self, hearing: &Hearing) {
        self.space.hear(hearing);
    }

    /// Frees what has ended.
    pub fn tidy(&mut self) {
        self.sounds.retain(|playing| !playing.handle.is_finished());
        self.hushes.retain(|hush| hush.moment.0 + LATEST_CUE_MS > self.block_start.get());
        self.space.tidy();
    }
}

pub(crate) struct Pump {
    renderer: Renderer,
    sample_rate: u32,
    block_start: Arc<SharedTime>,
}

impl Pump {
    pub(crate) fn set_sample_rate(&mut self, sample_rate: u32) {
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
