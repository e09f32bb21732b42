//! How stimuli reach the thinker: by a call on virtual time, and over a channel to its own thread live.

use std::thread::JoinHandle;

use crossbeam_channel::{Receiver, Sender};
use pml_liveliness::Insight;

use super::thinker::Thinker;
use super::{Outcome, Stimulus};
use crate::conductor::Input;
use crate::console;
use crate::error::Result;
use crate::hub::Hub;

/// So many stimuli are taken before an answer is sent.
const BATCH: usize = 256;

pub(super) enum Link {
    Call(Box<Thinker>),
    Thread(Sender<(f64, Stimulus)>, Option<JoinHandle<()>>),
}

/// What the window's panel sees of the minds.
pub(crate) type Watch = crate::latest::Latest<Vec<Insight>>;

impl Link {
    /// The thread ends when this is dropped.
    pub fn go_live(&mut self, hub: Hub, watch: Watch) -> Result<()> {
        let (sender, stimuli) = crossbeam_channel::unbounded();
        if let Link::Call(thinker) = std::mem::replace(self, Link::Thread(sender.clone(), None)) {
            let thread = console::spawn("competition", move || run(*thinker, &stimuli, &hub, &watch))?;
            *self = Link::Thread(sender, Some(thread));
        }
        Ok(())
    }

    pub fn send(&mut self, time_ms: f64, stimulus: Stimulus) {
        match self {
            Link::Call(thinker) => thinker.take(time_ms, stimulus),
            Link::Thread(sender, _) => drop(sender.send((time_ms, stimulus))),
        }
    }

    /// Live, outcomes come through the conductor's inbox instead.
    pub fn answer(&mut self, watch: Option<&Watch>) -> Option<Outcome> {
        let Link::Call(thinker) = self else { return None };
        watch.inspect(|watch| watch.offer(thinker.insights()));
        Some(thinker.answer())
    }

    pub fn is_dead(&self) -> bool {
        matches!(self, Link::Thread(_, thread) if thread.as_ref().is_none_or(JoinHandle::is_finished))
    }
}

fn run(mut thinker: Thinker, stimuli: &Receiver<(f64, Stimulus)>, hub: &Hub, watch: &Watch) {
    while let Ok(first) = stimuli.recv() {
        let batch = [first].into_iter().chain(stimuli.try_iter().take(BATCH));
        batch.for_each(|(time_ms, stimulus)| thinker.take(time_ms, stimulus));
        hub.tell(Input::Thought(Box::new(thinker.answer())));
        watch.offer(thinker.insights());
    }
}
