//! The conductor while a journal is kept or replayed.
//!
//! It then acts only when something is due or an input is taken, never just because it was woken, and the minds think
//! in turn with it. So the same inputs at the same moments have the same results, on any clock.

use pml_model::ClientId;

use super::{Conductor, Input};
use crate::journal::{Happening, Journal, Line};

impl Conductor {
    /// Comes before the first tick.
    pub fn keep_journal(&mut self, journal: Journal) {
        self.journal = Some(journal);
    }

    /// [`Self::tick`], all but the events.
    pub(super) fn step_exactly(&mut self, until_ms: f64, most: usize) {
        // Whole microseconds are the same number when read back.
        let until_ms = (until_ms * 1000.0).ceil() / 1000.0;
        if let Some(mut replay) = self.replay.take() {
            self.inbox.try_iter().for_each(drop);
            replay.play_until(until_ms, self);
            self.replay = Some(replay);
        }
        self.play_until(until_ms);
        for _ in 0..if self.replay.is_some() { 0 } else { most } {
            let Ok(letter) = self.inbox.try_recv() else { break };
            self.take_noted(letter.client, letter.input);
        }
    }

    /// Does all that is due by `time_ms`, each thing at its own moment. The next inputs are taken at that time.
    pub fn play_until(&mut self, time_ms: f64) {
        self.reached_ms = self.reached_ms.max(time_ms);
        let next = |it: &Self| it.next_due_ms().into_iter().chain(it.timeline.next_moment_ms()).min_by(f64::total_cmp);
        while let Some(due_ms) = next(self).filter(|&due_ms| due_ms <= self.reached_ms) {
            self.attended(|conductor| conductor.timeline.advance(due_ms));
        }
    }

    pub fn take_noted(&mut self, client: ClientId, input: Input) {
        match (Happening::of(&input), input) {
            (_, Input::Sent(document)) => self.note(client, self.reached_ms, Happening::Document(document)),
            (None, input) => self.take(client, input),
            (Some(happening), input) => {
                self.note(client, self.reached_ms, happening);
                self.timeline.advance(self.reached_ms);
                self.attended(|conductor| conductor.take(client, input));
                self.play_until(self.reached_ms);
            }
        }
    }

    /// In a replay: the client has had its last reply.
    pub fn dismiss(&mut self, client: ClientId) {
        self.send_events(self.reached_ms);
        self.members.remove(&client);
    }

    pub(super) fn note(&self, client: ClientId, time_ms: f64, happening: Happening) {
        let client = Some(client).filter(|&client| client != ClientId::MINDS).map(|client| client.0);
        if let Some(journal) = &self.journal {
            journal(Line { time: (time_ms * 1000.0).round() / 1000.0, client, happening });
        }
    }
}
