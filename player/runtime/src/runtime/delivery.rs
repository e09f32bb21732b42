//! Sends each client its events, and lets go of the clients who have left.

use pml_messages::ClientId;

use super::Runtime;
use crate::journal::Kind;
use crate::reply::Reply;

impl Runtime {
    /// Sends the events that have happened by `now_ms`. Live that is less than the time stepped to, which runs ahead of
    /// the clock by as much as the sound device needs.
    pub fn deliver(&mut self, now_ms: f64) {
        self.send_events(now_ms);
        self.settle();
    }

    pub(super) fn send_events(&mut self, now_ms: f64) {
        while let Some(event) = self.timeline.pop_event(now_ms) {
            if event.client == ClientId::MINDS {
                self.liveliness.note_event(&event);
            }
            if let Some(observer) = &self.event_observer {
                observer(&event);
            }
            if let Some(log) = &mut self.event_log {
                log.note(&event, &self.timeline);
            }
            let (client, time_ms) = (event.client, event.time_ms);
            let Some(state) = self.clients.get_mut(&client) else { continue };
            let Some(reply) = state.reply(event) else { continue };
            let is_noted = self.journal.is_some() && client != ClientId::STARTUP;
            let lines = if is_noted { state.journalled.lines(&reply) } else { Vec::new() };
            state.replies.send(reply);
            lines.into_iter().for_each(|text| self.note(client, time_ms, Kind::Reply { text }));
        }
    }

    /// Answers those who wait for their documents to end, and lets go of those who have left.
    pub(super) fn settle(&mut self) {
        let mut gone = Vec::new();
        for (&client, state) in &mut self.clients {
            state.replies.account();
            // One who leaves still hears what the last item of its script brings about.
            if std::mem::replace(&mut state.has_script, self.affect.runs_script_of(client)) && state.is_closing {
                state.awaited_jobs = self.affect.jobs_to_catch_up();
            }
            if state.settling.is_none() && !state.is_closing {
                continue;
            }
            let excuses_open_speech = state.settling == Some(true) && !state.is_closing;
            let excused: Vec<_> =
                if excuses_open_speech { self.speeches.awaiting(client).collect() } else { Vec::new() };
            if self.timeline.is_busy_but_for(client, &excused)
                || self.liveliness.keeps_waiting(client)
                || self.affect.jobs_done < state.awaited_jobs
            {
                continue;
            }
            if state.settling.take().is_some() {
                state.replies.send(Reply::Settled);
            }
            if state.is_closing && !state.has_script {
                gone.push(client);
            }
        }
        gone.into_iter().for_each(|client| self.remove_client(client));
    }

    /// In a replay: the client has had its last reply.
    pub fn dismiss(&mut self, client: ClientId) {
        self.send_events(self.now_ms);
        self.remove_client(client);
    }

    fn remove_client(&mut self, client: ClientId) {
        self.clients.remove(&client);
        self.note(client, self.now_ms, Kind::Gone);
    }
}
