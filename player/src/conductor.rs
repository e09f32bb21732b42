//! Owns the timeline: takes every client's requests from one channel, and sends each client its events.

use std::collections::BTreeMap;

use crossbeam_channel::{Receiver, Sender};
use pml_model::{ClientId, Event, EventKind, Point, Request};
use pml_schema::Topic;
use pml_stage::Timeline;

/// With this many replies unread, a client gets no more progress, and no more is read from it. No state is dropped.
pub(crate) const BACKLOG_LIMIT: usize = 50_000;

pub(crate) enum Input {
    Join(Sender<Reply>),
    Subscribe(Vec<Topic>),
    Request(Request),
    /// Asks for [`Reply::Settled`].
    Settle,
    /// Ends the client's replies once its documents have ended.
    Close,
}

pub(crate) enum Reply {
    Event(Event),
    /// All that the client had started has ended.
    Settled,
}

struct Member {
    replies: Sender<Reply>,
    topics: Vec<Topic>,
    is_settling: bool,
    is_closing: bool,
}

impl Member {
    fn wants(&self, kind: &EventKind) -> bool {
        let EventKind::Progress { point, .. } = kind else { return true };
        let is_subscribed = match point {
            Point::Mark(_) => true,
            Point::Start | Point::End => self.topics.contains(&Topic::Actions),
            Point::Word { .. } => self.topics.contains(&Topic::Words),
        };
        is_subscribed && self.replies.len() < BACKLOG_LIMIT
    }
}

pub(crate) struct Conductor {
    pub timeline: Timeline,
    pub inbox: Receiver<(ClientId, Input)>,
    members: BTreeMap<ClientId, Member>,
}

impl Conductor {
    pub fn new(inbox: Receiver<(ClientId, Input)>) -> Self {
        Self { timeline: Timeline::default(), inbox, members: BTreeMap::new() }
    }

    /// Takes up to `most` inputs and sends the events due by `now_ms`. Decisions are made `lead_ms` ahead.
    pub fn tick(&mut self, now_ms: f64, lead_ms: f64, most: usize) {
        self.timeline.advance(now_ms + lead_ms);
        for _ in 0..most {
            let Ok((client, input)) = self.inbox.try_recv() else { break };
            self.take(client, input);
        }
        self.deliver(now_ms);
    }

    /// Gives every document its final state, for the player is about to end.
    pub fn stop_everything(&mut self) {
        for &client in self.members.keys() {
            self.timeline.request(client, Request::StopAll);
        }
        self.deliver(f64::INFINITY);
    }

    fn take(&mut self, client: ClientId, input: Input) {
        match (input, self.members.get_mut(&client)) {
            (Input::Join(replies), _) => {
                self.members
                    .insert(client, Member { replies, topics: Vec::new(), is_settling: false, is_closing: false });
            }
            (Input::Request(request), _) => self.timeline.request(client, request),
            (Input::Subscribe(topics), Some(member)) => member.topics = topics,
            (Input::Settle, Some(member)) => member.is_settling = true,
            (Input::Close, Some(member)) => member.is_closing = true,
            (_, None) => {}
        }
    }

    /// A send fails only if the client has gone, whose documents play on all the same.
    fn deliver(&mut self, now_ms: f64) {
        while let Some(event) = self.timeline.pop_event(now_ms) {
            if let Some(member) = self.members.get(&event.client).filter(|member| member.wants(&event.kind)) {
                member.replies.send(Reply::Event(event)).ok();
            }
        }
        self.members.retain(|&client, member| {
            let is_settled = (member.is_settling || member.is_closing) && !self.timeline.is_busy(client);
            if is_settled && std::mem::take(&mut member.is_settling) {
                member.replies.send(Reply::Settled).ok();
            }
            !(is_settled && member.is_closing)
        });
    }
}
