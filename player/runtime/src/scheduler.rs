//! The runtime with the source of its inputs: the clients' inbox, or a journal.

use crossbeam_channel::{Receiver, Select};
use pml_encoder::Encoder;
use pml_messages::ClientId;
use pml_timeline::Direction;

use crate::hub::Hub;
use crate::input::{Input, Queued, StageInput};
use crate::journal::Journal;
use crate::replay::{Replay, ReplayEvent};
use crate::runtime::{Options, Runtime};

pub struct Scheduler {
    runtime: Runtime,
    inbox: Receiver<Queued>,
    replay: Option<Replay>,
}

impl Scheduler {
    pub fn new(encoder: Encoder, options: Options) -> Scheduler {
        let (sender, inbox) = crossbeam_channel::unbounded();
        let hub = Hub::new(encoder, sender, options.is_strict, options.journal.is_some());
        Scheduler { runtime: Runtime::new(hub, options), inbox, replay: None }
    }

    /// One that takes the inputs of `journal`, and no others.
    pub fn replaying(journal: &Journal, encoder: Encoder, options: Options) -> (Scheduler, Receiver<ReplayEvent>) {
        let (replay, sink, events) = Replay::new(journal);
        (
            Scheduler { replay: Some(replay), ..Scheduler::new(encoder, Options { journal: Some(sink), ..options }) },
            events,
        )
    }

    pub fn hub(&self) -> &Hub {
        &self.runtime.hub
    }

    /// Each comes when its client is told of it.
    pub fn logged_events(&self) -> Option<Receiver<crate::LoggedEvent>> {
        self.runtime.event_log.as_ref().map(|log| log.rows.1.clone())
    }

    pub fn is_replay(&self) -> bool {
        self.replay.is_some()
    }

    /// The wall clock starts.
    pub fn go_live(&mut self) {
        self.hub().go_live();
        if self.replay.is_none() {
            self.runtime.go_live();
        }
    }

    /// Does all that is due by `now_ms`, and then takes up to `most` inputs. With a journal, the time must be a whole
    /// number of microseconds, which is the same when read back.
    pub fn step(&mut self, now_ms: f64, most: usize) {
        let inputs = self.inbox.try_iter().take(most).map(|queued| queued.input);
        match &mut self.replay {
            Some(replay) => {
                inputs.for_each(drop);
                replay.play_until(now_ms, &mut self.runtime);
            }
            None => self.runtime.step(now_ms, inputs),
        }
    }

    /// Pauses a run whose sound is not ready, from the time last stepped to.
    pub fn delay(&mut self, run: u64, by_ms: u32) {
        if self.replay.is_none() {
            self.runtime.step(self.runtime.now_ms, [Input::Stage(StageInput::Delay { run, by_ms })]);
        }
    }

    /// Sends the replies that are due by `now_ms`.
    pub fn deliver(&mut self, now_ms: f64) {
        self.runtime.deliver(now_ms);
        if let Some(replay) = &mut self.replay {
            replay.compare(now_ms, &self.runtime);
        }
    }

    /// On virtual time: takes every input, and sends the replies.
    pub fn run_until(&mut self, now_ms: f64) {
        self.step(now_ms, usize::MAX);
        self.deliver(now_ms);
    }

    pub fn drain_directions(&mut self) -> impl Iterator<Item = Direction> {
        self.runtime.timeline.drain_directions()
    }

    /// When a step next has something to do without an input.
    pub fn next_due_ms(&self) -> Option<f64> {
        self.runtime
            .next_due_ms()
            .into_iter()
            .chain(self.replay.as_ref().and_then(Replay::next_due_ms))
            .reduce(f64::min)
    }

    /// The time of the next reply that waits for [`Scheduler::deliver`].
    pub fn next_reply_ms(&self) -> Option<f64> {
        self.runtime.timeline.next_event_ms()
    }

    /// Whether `client` has started a document that has not ended, or has events to come.
    pub fn is_busy(&self, client: ClientId) -> bool {
        self.runtime.timeline.is_busy(client)
    }

    /// Has `select` wake when there is an input.
    pub fn wake_on_input<'a>(&'a self, select: &mut Select<'a>) {
        select.recv(&self.inbox);
    }

    /// Gives every document its final state, for the player is about to end.
    pub fn stop_everything(&mut self) {
        self.runtime.stop_everything();
        if let Some(mut replay) = self.replay.take() {
            replay.cut_short();
        }
    }
}
