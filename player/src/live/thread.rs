//! Runs the scheduler on a thread of its own, so that replies and sounds never wait for a picture.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::Duration;

use crossbeam_channel::{Receiver, Select, Sender, TryRecvError};
use pml_audio::{DeviceOutput, Hearing, Tap};
use pml_console::{self as console, Error, Result};
use pml_feed::Feed;
use pml_messages::Cue;
use pml_runtime::Scheduler;
use pml_timeline::Direction;

use super::clock::Clock;

/// The clock is compared with the device's at least this often.
const LONGEST_SLEEP_MS: f64 = 50.0;
/// Added to the device's own lead, for this thread may be woken late.
const LEAD_MARGIN_MS: f64 = 5.0;
/// A replay cannot delay a speech, and has no client to answer. So it works this far ahead, which gives slow work time.
const REPLAY_LEAD_MS: f64 = 2000.0;
/// A run whose sound is not ready pauses for the first of these. Each further pause is twice as long, up to the second.
const PAUSE_MS: [u32; 2] = [250, 4000];

pub(crate) struct SchedulerThread {
    pub clock: Clock,
    pub directions: Receiver<Direction>,
    /// As of the last frame.
    hearing: Arc<Mutex<Hearing>>,
    /// Dropping it ends the thread.
    alive: Sender<()>,
    thread: JoinHandle<Result<()>>,
}

impl SchedulerThread {
    /// Starts the clock. With `is_strict`, having no sound is a failure.
    pub fn start(
        mut scheduler: Scheduler,
        device: Option<DeviceOutput>,
        feed: Option<(Feed, Tap)>,
        is_strict: bool,
    ) -> Result<Self> {
        scheduler.go_live();
        if scheduler.is_replay() {
            scheduler.step(REPLAY_LEAD_MS, 0);
        }
        // What is cued for time 0 must not be too late for the device.
        let playing = device.as_ref().filter(|device| device.is_playing());
        let clock = Clock::starting_at(playing.map_or(0.0, |device| -100.0 - device.delay_ms()));
        let ((to_stage, directions), (alive, ended)) = (crossbeam_channel::unbounded(), crossbeam_channel::bounded(0));
        let hearing = Arc::<Mutex<Hearing>>::default();
        let mut state = Loop {
            scheduler,
            device,
            feed,
            is_strict,
            clock: clock.clone(),
            to_stage,
            hearing: hearing.clone(),
            ended,
            reached_ms: 0.0,
            pauses_ms: HashMap::new(),
        };
        let thread = console::spawn("timeline", move || {
            let outcome = state.run();
            state.scheduler.stop_everything();
            outcome
        })?;
        Ok(Self { clock, directions, hearing, alive, thread })
    }

    /// Leaves word of where sounds are heard from. It never waits, and says whether it could.
    pub fn offer_hearing(&self, hearing: &Hearing) -> bool {
        self.hearing.try_lock().map(|mut offered| offered.copy_from(hearing)).is_ok()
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

struct Loop {
    scheduler: Scheduler,
    device: Option<DeviceOutput>,
    /// With the mix for its listeners.
    feed: Option<(Feed, Tap)>,
    is_strict: bool,
    clock: Clock,
    to_stage: Sender<Direction>,
    hearing: Arc<Mutex<Hearing>>,
    ended: Receiver<()>,
    /// The time last stepped to.
    reached_ms: f64,
    /// By run: how long its next pause is.
    pauses_ms: HashMap<u64, u32>,
}

/// Rounded up to whole microseconds, which is how a journal has it.
fn rounded(time_ms: f64) -> f64 {
    let microseconds = (time_ms * 1000.0).ceil();
    // The product may have lost the last bit by which the time was over a whole number.
    if microseconds / 1000.0 < time_ms { (microseconds + 1.0) / 1000.0 } else { microseconds / 1000.0 }
}

impl Loop {
    fn run(&mut self) -> Result<()> {
        let (mut last_ms, mut heard) = (self.clock.now_ms(), Hearing::default());
        while self.ended.try_recv() != Err(TryRecvError::Disconnected) {
            let (now_ms, mut lead_ms) = (self.clock.now_ms(), 0.0);
            let is_moved = self.hearing.lock().is_ok_and(|hearing| {
                let is_moved = *hearing != heard;
                if is_moved {
                    heard.copy_from(&hearing);
                }
                is_moved
            });
            if let Some((feed, tap)) = &mut self.feed {
                if is_moved {
                    tap.hear(&heard);
                }
                // From the last step on, which may have begun a new listener's own speech.
                tap.set_open(feed.is_listened_to(), last_ms.min(self.reached_ms));
                if self.scheduler.is_replay() {
                    lead_ms = REPLAY_LEAD_MS;
                }
            }
            if let Some(device) = &mut self.device {
                match device.take_warning() {
                    Some(cause) if self.is_strict => {
                        return Err(Error::Failed(format!("{cause} is ruled out by --strict")));
                    }
                    Some(cause) => log::warn!("{cause}"),
                    None => {}
                }
                if let Some(playback) = device.follow(now_ms) {
                    self.clock.follow(playback.heard_ms - now_ms, now_ms - last_ms);
                    lead_ms =
                        if self.scheduler.is_replay() { REPLAY_LEAD_MS } else { playback.lead_ms + LEAD_MARGIN_MS };
                }
                if is_moved {
                    device.hear(&heard);
                }
                device.tidy();
            }
            last_ms = now_ms;
            self.step(rounded(now_ms + lead_ms).max(self.reached_ms));
            let delivered_ms = self.clock.now_ms();
            self.scheduler.deliver(delivered_ms);
            // No sound overtakes a reply.
            if let Some((feed, tap)) = &mut self.feed {
                while feed.is_listened_to()
                    && let Some((time_ms, samples)) = tap.mix(delivered_ms.min(self.reached_ms))
                {
                    feed.offer_sound(time_ms, samples);
                }
                tap.prune(now_ms);
            }
            self.sleep(lead_ms);
        }
        Ok(())
    }

    /// One moment at a time, so that a run which turns out late is delayed from the very moment at which it was.
    fn step(&mut self, until_ms: f64) {
        loop {
            self.reached_ms =
                self.next_due_ms().map_or(until_ms, |due_ms| rounded(due_ms).clamp(self.reached_ms, until_ms));
            let is_last = self.reached_ms == until_ms;
            self.scheduler.step(self.reached_ms, usize::from(is_last));
            self.pass_directions();
            while let Some((_, run)) = self.next_unmade().filter(|(time_ms, _)| *time_ms <= self.reached_ms) {
                let pause_ms = self.pauses_ms.get(&run).copied().unwrap_or(PAUSE_MS[0]);
                self.pauses_ms.insert(run, PAUSE_MS[1].min(2 * pause_ms));
                self.scheduler.delay(run, pause_ms.max(self.lag_ms(self.reached_ms).unwrap_or(0)));
                if !self.pass_directions() {
                    break;
                }
            }
            if is_last {
                return;
            }
        }
    }

    /// Gives the directions to the mixers and the stage, and says whether there were any. A run with a sound whose
    /// start a mixer has passed is delayed first.
    fn pass_directions(&mut self) -> bool {
        let mut directions: Vec<_> = self.scheduler.drain_directions().collect();
        let mut late = std::collections::BTreeMap::<u64, u32>::new();
        for direction in &directions {
            direction.cue(|cue| {
                if let &Cue::Play { run, start_ms, .. } = cue
                    && let Some(lag_ms) = self.lag_ms(start_ms)
                {
                    late.entry(run).and_modify(|most| *most = lag_ms.max(*most)).or_insert(lag_ms);
                }
            });
        }
        late.into_iter().for_each(|(run, lag_ms)| self.scheduler.delay(run, lag_ms));
        directions.extend(self.scheduler.drain_directions());
        let has_any = !directions.is_empty();
        for direction in directions {
            if let Some(device) = &mut self.device {
                direction.cue(|cue| device.cue(cue));
            }
            if let Some((_, tap)) = &mut self.feed {
                direction.cue(|cue| tap.cue(cue));
            }
            self.to_stage.send(direction).ok();
        }
        has_any
    }

    /// By how much a sound at `time_ms` must be delayed, if a mixer has passed that time.
    fn lag_ms(&self, time_ms: f64) -> Option<u32> {
        let device_ms = self.device.as_ref().filter(|device| device.is_playing()).map(DeviceOutput::mixed_until_ms);
        let tap_ms = self.feed.as_ref().and_then(|(_, tap)| tap.mixed_until_ms());
        let lag_ms = device_ms.into_iter().chain(tap_ms).reduce(f64::max)? - time_ms;
        (lag_ms > 0.0).then(|| (lag_ms + 2.0 * LEAD_MARGIN_MS).ceil() as u32)
    }

    /// The first time at which a run that is heard needs a sample that has not been made, and that run.
    fn next_unmade(&mut self) -> Option<(f64, u64)> {
        let next = self.device.as_mut().filter(|device| device.is_playing()).and_then(DeviceOutput::next_unmade);
        let next = next.or_else(|| self.feed.as_mut()?.1.next_unmade());
        if next.is_none() {
            self.pauses_ms.clear();
        }
        next
    }

    fn next_due_ms(&mut self) -> Option<f64> {
        let unmade_ms = self.next_unmade().map(|(time_ms, _)| time_ms).filter(|time_ms| *time_ms > self.reached_ms);
        self.scheduler.next_due_ms().into_iter().chain(unmade_ms).reduce(f64::min)
    }

    /// Until something is due, an input comes or the run ends.
    fn sleep(&mut self, lead_ms: f64) {
        let piece_ms = self.feed.as_ref().and_then(|(_, tap)| tap.next_due_ms());
        let due_ms = [self.next_due_ms().map(|due_ms| due_ms - lead_ms), self.scheduler.next_reply_ms(), piece_ms];
        let due_ms = due_ms.into_iter().flatten();
        let sleep_ms = (due_ms.fold(f64::INFINITY, f64::min) - self.clock.now_ms()).clamp(0.0, LONGEST_SLEEP_MS);
        let mut select = Select::new();
        self.scheduler.wake_on_input(&mut select);
        select.recv(&self.ended);
        select.ready_timeout(Duration::from_secs_f64(sleep_ms / 1000.0)).ok();
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn rounding_never_gives_an_earlier_time() {
        let times_ms = (0..100_000).map(|count| f64::from(count) / 1000.0).flat_map(|it| [it, it.next_up()]);
        assert!(times_ms.into_iter().all(|it| (it..it + 0.0011).contains(&super::rounded(it))));
    }
}
