//! Runs the conductor on the wall clock, on a thread of its own, so that replies and sounds never wait for a picture.

use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::Duration;

use crossbeam_channel::{Receiver, Select, Sender, TryRecvError};
use pml_audio::{DeviceOutput, Hearing};
use pml_stage::Direction;

use super::clock::Clock;
use crate::conductor::Conductor;
use crate::console;
use crate::error::{Error, Result};

/// The clock is compared with the device's at least this often.
const LONGEST_SLEEP_MS: f64 = 50.0;
/// Added to the device's own lead, for this thread may be woken late.
const LEAD_MARGIN_MS: f64 = 5.0;
/// So many inputs are taken before the time is looked at again.
const INPUTS_A_TICK: usize = 32;

pub(crate) struct Live {
    pub clock: Clock,
    pub directions: Receiver<Direction>,
    /// As of the last frame.
    pub hearing: Arc<Mutex<Hearing>>,
    /// Dropping it ends the thread.
    alive: Sender<()>,
    thread: JoinHandle<Result<()>>,
}

impl Live {
    /// Starts the clock. With `strict`, having no sound is a failure.
    pub fn start(mut conductor: Conductor, device: Option<DeviceOutput>, strict: bool) -> Result<Self> {
        // What is cued for time 0 must not be too late for the device.
        let clock =
            Clock::starting_at(if device.as_ref().is_some_and(DeviceOutput::is_playing) { -100.0 } else { 0.0 });
        let minds_clock = clock.clone();
        conductor.go_live(move || minds_clock.now_ms())?;
        let (to_stage, directions) = crossbeam_channel::unbounded();
        let hearing = Arc::<Mutex<Hearing>>::default();
        let (alive, ended) = crossbeam_channel::bounded(0);
        let worker =
            Worker { conductor, device, strict, clock: clock.clone(), to_stage, hearing: hearing.clone(), ended };
        Ok(Self { clock, directions, hearing, alive, thread: console::spawn("timeline", move || worker.run())? })
    }

    pub fn has_failed(&self) -> bool {
        self.thread.is_finished()
    }

    /// Stops whatever still plays, and tells its clients.
    pub fn stop(self) -> Result<()> {
        drop(self.alive);
        self.thread.join().unwrap_or_else(|_| Err(Error::Failed("the timeline's thread panicked".into())))
    }
}

struct Worker {
    conductor: Conductor,
    device: Option<DeviceOutput>,
    strict: bool,
    clock: Clock,
    to_stage: Sender<Direction>,
    hearing: Arc<Mutex<Hearing>>,
    ended: Receiver<()>,
}

impl Worker {
    fn run(mut self) -> Result<()> {
        let (mut last_ms, mut heard) = (self.clock.now_ms(), Hearing::default());
        let outcome = loop {
            match self.device.as_ref().and_then(DeviceOutput::trouble) {
                Some(trouble) if self.strict => {
                    break Err(Error::Failed(format!("{trouble} is ruled out by --strict")));
                }
                Some(trouble) => log::warn!("{trouble}"),
                None => {}
            }
            if self.ended.try_recv() == Err(TryRecvError::Disconnected) {
                break Ok(());
            }
            let now_ms = self.clock.now_ms();
            let playback = self.device.as_ref().and_then(|device| device.follow(now_ms));
            if let Some(playback) = playback {
                self.clock.follow(playback.heard_ms - now_ms, now_ms - last_ms);
            }
            last_ms = now_ms;
            if let Some(device) = &mut self.device {
                if let Some(hearing) = self.hearing.lock().ok().filter(|hearing| **hearing != heard) {
                    heard.copy_from(&hearing);
                    device.hear(&heard);
                }
                device.tidy();
            }
            let lead_ms = playback.map_or(0.0, |playback| playback.lead_ms + LEAD_MARGIN_MS);
            self.conductor.tick(now_ms, lead_ms, INPUTS_A_TICK);
            for direction in self.conductor.timeline.drain_directions() {
                if let Some(device) = &mut self.device {
                    direction.cue(|cue| device.cue(cue));
                }
                self.to_stage.send(direction).ok();
            }
            self.sleep(lead_ms);
        };
        self.conductor.stop_everything();
        outcome
    }

    /// Until something is due, an input comes or the run ends.
    fn sleep(&self, lead_ms: f64) {
        let due_ms = self.conductor.timeline.next_due_ms(lead_ms).unwrap_or(f64::INFINITY);
        let replayed_ms = self.conductor.replay.as_ref().and_then(|replay| replay.next_due_ms());
        let others = self.conductor.next_due_ms().into_iter().chain(replayed_ms);
        let due_ms = others.map(|at_ms| at_ms - lead_ms).fold(due_ms, f64::min);
        let sleep_ms = (due_ms - self.clock.now_ms()).clamp(0.0, LONGEST_SLEEP_MS);
        let mut select = Select::new();
        select.recv(&self.conductor.inbox);
        select.recv(&self.ended);
        select.ready_timeout(Duration::from_secs_f64(sleep_ms / 1000.0)).ok();
    }
}
