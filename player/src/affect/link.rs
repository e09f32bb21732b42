//! How stimuli reach the mind: by a call on virtual time, and over a channel to its own thread live.

use std::thread::JoinHandle;
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};

use super::mind::Mind;
use super::{Outcome, Stimulus, Watch};
use crate::conductor::Input;
use crate::console;
use crate::error::Result;
use crate::hub::Hub;

/// So many stimuli are taken before the displays are brought up to date.
const BATCH: usize = 4096;

pub(crate) struct Link {
    pub watch: Watch,
    /// Whether `watch` is kept up to date though the mind has no thread.
    pub is_watched: bool,
    hub: Hub,
    way: Way,
    /// Stimuli sent to the mind, and those whose outcome has come back.
    pub sent: u64,
    pub answered: u64,
}

enum Way {
    Call(Box<Mind>),
    Thread(Sender<(f64, Stimulus)>, Option<JoinHandle<()>>),
}

impl Link {
    pub fn new(hub: Hub) -> Link {
        let way = Way::Call(Box::new(Mind::new(hub.clone())));
        Link { watch: Watch::new(hub.clone()), is_watched: false, hub, way, sent: 0, answered: 0 }
    }

    /// Moves the mind to a thread that follows `clock`, and that ends when this is dropped.
    pub fn go_live(&mut self, clock: impl Fn() -> f64 + Send + 'static) -> Result<()> {
        let (sender, stimuli) = crossbeam_channel::unbounded();
        if let Way::Call(mind) = std::mem::replace(&mut self.way, Way::Thread(sender.clone(), None)) {
            let (hub, watch) = (self.hub.clone(), self.watch.clone());
            let thread = console::spawn("affect", move || run(*mind, &stimuli, clock, &hub, &watch))?;
            self.way = Way::Thread(sender, Some(thread));
        }
        Ok(())
    }

    pub fn send(&mut self, time_ms: f64, stimulus: Stimulus) {
        self.sent += 1;
        match &mut self.way {
            Way::Call(mind) => mind.take(time_ms, stimulus),
            Way::Thread(sender, _) => drop(sender.send((time_ms, stimulus))),
        }
    }

    /// Live, outcomes come through the conductor's inbox instead.
    pub fn step(&mut self, now_ms: f64) -> Option<Outcome> {
        let Way::Call(mind) = &mut self.way else { return None };
        let outcome = mind.step(now_ms)?;
        if self.is_watched {
            self.watch.update(&mind.alma, mind.next_tick_ms());
        }
        Some(outcome)
    }

    pub fn next_step_ms(&self) -> Option<f64> {
        if let Way::Call(mind) = &self.way { Some(mind.next_tick_ms()) } else { None }
    }

    /// Whether the outcome of the first `count` stimuli has come back, or never will.
    pub fn has_answered(&self, count: u64) -> bool {
        self.answered >= count
            || matches!(&self.way, Way::Thread(_, thread) if thread.as_ref().is_none_or(JoinHandle::is_finished))
    }
}

fn run(mut mind: Mind, stimuli: &Receiver<(f64, Stimulus)>, clock: impl Fn() -> f64, hub: &Hub, watch: &Watch) {
    loop {
        watch.update(&mind.alma, mind.next_tick_ms());
        let wait_ms = (mind.next_tick_ms() - clock()).max(0.0);
        match stimuli.recv_timeout(Duration::from_secs_f64(wait_ms / 1000.0)) {
            Ok(first) => {
                let batch = [first].into_iter().chain(stimuli.try_iter().take(BATCH));
                batch.for_each(|(time_ms, stimulus)| mind.take(time_ms, stimulus));
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return,
        }
        mind.step(clock()).into_iter().for_each(|outcome| hub.tell(Input::Felt(Box::new(outcome))));
    }
}
