//! Plays to a sound device, which may be missing, vanish or come back.
//!
//! A thread of its own opens the device and watches it. While there is none, that thread mixes into nothing, so that
//! sounds still end and are freed.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use kira::backend::cpal::cpal;
use kira::backend::cpal::cpal::traits::StreamTrait;
use pml_messages::Cue;

use crate::backlog::Backlog;
use crate::hardware::{self, Source};
use crate::mixer::{Mixer, Pump, SharedTime};

const WATCH_INTERVAL: Duration = Duration::from_millis(100);
const RETRY_INTERVAL: Duration = Duration::from_secs(2);
/// How long start-up waits for a device to open and settle.
const OPEN_TIMEOUT: Duration = Duration::from_millis(1500);
/// A device that asks for nothing for this long is lost.
const STALL_MS: f64 = 3000.0;
/// The same after an error. An error alone proves nothing, since a stream recovers from many.
const STALL_AFTER_ERROR_MS: f64 = 500.0;
/// When the device is further than this from the stage clock, it jumps there. Smaller gaps are the clock's to close.
const RESYNC_MS: f64 = 100.0;
/// Small enough for prompt starts and stops, large enough for a busy machine.
const BUFFER_FRAMES: u32 = 1024;

/// Where a device has got to.
#[derive(Clone, Copy, Debug)]
pub struct Playback {
    /// The stage time of the sample that is being heard, by the count of samples played.
    pub heard_ms: f64,
    /// A sound must be cued at least this far ahead, or its beginning is lost.
    pub lead_ms: f64,
}

/// Times are in ms. "Wall" times count from `epoch`, and an offset is a stage time less the wall time.
struct Shared {
    epoch: Instant,
    /// The latency that the device does not report.
    delay_ms: f64,
    pump: Mutex<Pump>,
    /// NaN until the stage clock runs.
    stage_offset: SharedTime,
    heard_offset: SharedTime,
    lead: SharedTime,
    last_callback: SharedTime,
    mixed_until: SharedTime,
    /// Since the stream was opened.
    mixed: SharedTime,
    /// The stream's latest, and its wall time.
    error: Mutex<Option<(cpal::Error, f64)>>,
}

/// What these locks guard is never left half changed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Shared {
    fn wall_ms(&self) -> f64 {
        self.epoch.elapsed().as_secs_f64() * 1000.0
    }
}

pub struct DeviceOutput {
    mixer: Mixer,
    shared: Arc<Shared>,
    warnings: Receiver<String>,
    /// To the thread that makes the samples of speech.
    backlog: Sender<Cue>,
    /// Dropping it ends the thread.
    _alive: Sender<()>,
}

impl DeviceOutput {
    /// Opens the first device whose name contains `name`, or the default one. It never fails: see [`Self::take_warning`].
    /// Its sound is heard `delay_ms` later than it reports.
    pub fn open(name: Option<&str>, delay_ms: u32) -> Self {
        let (mixer, pump) = Mixer::new(48_000);
        let shared = Arc::new(Shared {
            epoch: Instant::now(),
            delay_ms: delay_ms.into(),
            pump: Mutex::new(pump),
            stage_offset: SharedTime::default(),
            heard_offset: SharedTime::default(),
            lead: SharedTime::default(),
            last_callback: SharedTime::default(),
            mixed_until: SharedTime::default(),
            mixed: SharedTime::default(),
            error: Mutex::new(None),
        });
        shared.stage_offset.set(f64::NAN);
        shared.heard_offset.set(f64::NAN);
        shared.mixed_until.set(f64::MIN);
        let (alive, ended) = crossbeam_channel::bounded(0);
        let (report, warnings) = crossbeam_channel::bounded(4);
        let (opening, opened) = crossbeam_channel::bounded::<()>(0);
        let keeper = Keeper { name: name.map(str::to_owned), shared: shared.clone(), report: report.clone(), ended };
        if let Err(error) = std::thread::Builder::new().name("audio".into()).spawn(move || keeper.run(opening)) {
            report.try_send(format!("no sound: {error}")).ok();
        }
        let (backlog, cues) = crossbeam_channel::unbounded();
        if let Err(error) = std::thread::Builder::new().name("voice".into()).spawn(|| Backlog::default().work(cues)) {
            report.try_send(format!("no speech: {error}")).ok();
        }
        opened.recv_timeout(OPEN_TIMEOUT).ok();
        Self { mixer, shared, warnings, backlog, _alive: alive }
    }

    pub fn cue(&mut self, cue: &Cue) {
        self.backlog.send(cue.clone()).ok();
        self.mixer.cue(cue);
    }

    /// The first time at which a run needs a sample that has not been made, and that run.
    pub fn next_unmade(&mut self) -> Option<(f64, u64)> {
        self.mixer.next_unmade()
    }

    /// The stage time up to which the device has been given its sound.
    pub fn mixed_until_ms(&self) -> f64 {
        self.shared.mixed_until.get()
    }

    /// Moves the sounds that come from elements.
    pub fn hear(&mut self, hearing: &crate::Hearing) {
        self.mixer.hear(hearing);
    }

    /// Frees the sounds that have ended.
    pub fn tidy(&mut self) {
        self.mixer.tidy();
    }

    /// Tells the device the present stage time, and returns its own, unless it is not playing.
    pub fn follow(&self, stage_ms: f64) -> Option<Playback> {
        let wall_ms = self.shared.wall_ms();
        self.shared.stage_offset.set(stage_ms - wall_ms);
        let heard_ms = wall_ms + self.shared.heard_offset.get();
        let heard_ms = if heard_ms.is_nan() { stage_ms } else { heard_ms };
        self.is_playing().then(|| Playback { heard_ms, lead_ms: self.shared.lead.get() })
    }

    /// The latency that the device does not report, in milliseconds.
    pub fn delay_ms(&self) -> f64 {
        self.shared.delay_ms
    }

    /// Whether a device is open and asking for sound.
    pub fn is_playing(&self) -> bool {
        self.shared.mixed.get() > 0.0 && self.shared.wall_ms() - self.shared.last_callback.get() < 500.0
    }

    /// Why there is no sound. It is said once for each time that the device goes missing.
    pub fn take_warning(&self) -> Option<String> {
        self.warnings.try_recv().ok()
    }
}

struct Keeper {
    name: Option<String>,
    shared: Arc<Shared>,
    report: Sender<String>,
    ended: Receiver<()>,
}

impl Keeper {
    /// `opening` is dropped once the first try has had its outcome.
    fn run(self, opening: Sender<()>) {
        let mut opening = Some(opening);
        let mut reported = false;
        loop {
            let warning = match self.start_stream() {
                Err(cause) => format!("no sound device ({cause}); playing without sound"),
                Ok(_stream) => {
                    let since_ms = self.shared.wall_ms();
                    let Some(cause) = self.watch(&mut opening) else { return };
                    reported &= self.shared.wall_ms() - since_ms < 2.0 * STALL_MS;
                    format!("lost the sound device ({cause}); playing without sound until it is back")
                }
            };
            self.shared.mixed.set(0.0);
            if !std::mem::replace(&mut reported, true) {
                self.report.try_send(warning).ok();
            }
            opening = None;
            if !self.sleep(RETRY_INTERVAL) {
                return;
            }
            let time_ms = self.shared.wall_ms() + self.shared.stage_offset.get();
            if !time_ms.is_nan() {
                lock(&self.shared.pump).fill(&mut [0.0], 1, time_ms);
            }
        }
    }

    /// Whether the output is still wanted afterwards.
    fn sleep(&self, duration: Duration) -> bool {
        self.ended.recv_timeout(duration) == Err(RecvTimeoutError::Timeout)
    }

    /// Returns why the stream is no good any more, or `None` when the output is dropped.
    fn watch(&self, opening: &mut Option<Sender<()>>) -> Option<String> {
        let since_ms = self.shared.wall_ms();
        while self.sleep(WATCH_INTERVAL) {
            let (wall_ms, mixed_ms) = (self.shared.wall_ms(), self.shared.mixed.get());
            let fed_ms = self.shared.last_callback.get().max(since_ms);
            let error = lock(&self.shared.error).clone().filter(|&(_, time_ms)| time_ms > fed_ms);
            if let Some((error, _)) = error.filter(|_| wall_ms - fed_ms > STALL_AFTER_ERROR_MS) {
                return Some(error.to_string());
            } else if wall_ms - fed_ms > STALL_MS {
                return Some("it stopped asking for sound".into());
            } else if mixed_ms > 2.0 * (wall_ms - since_ms) + STALL_MS {
                return Some("it does not play in real time".into());
            } else if mixed_ms > 0.0 {
                *opening = None;
            }
        }
        None
    }

    fn start_stream(&self) -> Result<cpal::Stream, String> {
        let _complaints = hardware::collect_complaints();
        let (device, supported) = hardware::find(self.name.as_deref())?;
        let usual = supported.config();
        lock(&self.shared.pump).set_sample_rate(usual.sample_rate);
        let open = |config| {
            let feeder = Feeder { shared: self.shared.clone(), config, next_ms: f64::NAN, mixed: Vec::new() };
            let shared = self.shared.clone();
            let on_error = move |error: cpal::Error| {
                log::debug!("the sound device reports: {error}");
                *lock(&shared.error) = Some((error, shared.wall_ms()));
            };
            hardware::open(&device, supported.sample_format(), config, feeder, on_error, OPEN_TIMEOUT)
        };
        let prompt = cpal::StreamConfig { buffer_size: cpal::BufferSize::Fixed(BUFFER_FRAMES), ..usual };
        let stream = open(prompt).or_else(|_| open(usual))?;
        stream.play().map_err(|error| error.to_string())?;
        Ok(stream)
    }
}

/// The state of the device's callback.
struct Feeder {
    shared: Arc<Shared>,
    config: cpal::StreamConfig,
    /// The stage time of the next sample.
    next_ms: f64,
    mixed: Vec<f32>,
}

impl Source for Feeder {
    fn mix(&mut self, length: usize, reported_ms: f64) -> &[f32] {
        let shared = &self.shared;
        let latency_ms = reported_ms + shared.delay_ms;
        self.mixed.clear();
        self.mixed.resize(length, 0.0);
        let wall_ms = shared.wall_ms();
        let due_ms = wall_ms + shared.stage_offset.get() + latency_ms;
        if self.next_ms.is_nan() || (self.next_ms - due_ms).abs() > RESYNC_MS {
            self.next_ms = due_ms;
        }
        let length_ms =
            (length / usize::from(self.config.channels)) as f64 * 1000.0 / f64::from(self.config.sample_rate);
        shared.heard_offset.set(self.next_ms - latency_ms - wall_ms);
        shared.lead.set(latency_ms + length_ms);
        shared.last_callback.set(wall_ms);
        shared.mixed.set(shared.mixed.get() + length_ms);
        // The lock is only ever contended while a stream opens or closes.
        if let (false, Ok(mut pump)) = (self.next_ms.is_nan(), shared.pump.try_lock()) {
            shared.mixed_until.set(self.next_ms + length_ms);
            self.next_ms = pump.fill(&mut self.mixed, self.config.channels, self.next_ms);
        }
        &self.mixed
    }
}

#[cfg(test)]
mod tests {
    use pml_messages::Sound;

    use super::*;

    #[test]
    fn a_device_that_is_heard_late_gets_its_sound_that_much_sooner() {
        let mut output = DeviceOutput::open(Some("no such loudspeaker"), 250);
        let sound = Sound { rate: 48_000, samples: vec![0.5; 4800].into() };
        output.cue(&Cue::Play { run: 1, start_ms: 1000.0, sound, emitter: Default::default() });
        output.follow(0.0);
        let config = cpal::StreamConfig { channels: 1, sample_rate: 48_000, buffer_size: cpal::BufferSize::Default };
        let mut feeder = Feeder { shared: output.shared.clone(), config, next_ms: f64::NAN, mixed: Vec::new() };
        let onset_ms = feeder.mix(48_000, 20.0).iter().position(|&sample| sample > 0.2).unwrap() as f64 / 48.0;
        // The stage time at which the device asked, which a busy machine makes later than 0.
        let asked_ms = output.shared.last_callback.get() + output.shared.stage_offset.get();
        assert!((asked_ms + onset_ms + 20.0 + 250.0 - 1000.0).abs() < 0.5, "{onset_ms}");
        assert_eq!(output.shared.lead.get(), 1270.0);
    }
}
