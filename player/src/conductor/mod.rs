//! Owns the timeline: takes every client's requests from one channel, and sends each client its events.

mod exact;
mod input;
mod member;

use std::collections::BTreeMap;
use std::sync::Arc;

use crossbeam_channel::{Receiver, Sender};
pub(crate) use input::{Input, Letter, Place, Reply};
use member::Member;
use pml_model::{ClientId, Event, EventKind, Point, Request};
use pml_schema::Topic;
use pml_stage::Timeline;

use crate::affect::{Desk, Outcome, Stimulus};
use crate::error::Result;
use crate::hub::Hub;
use crate::journal::{Happening, Journal, Replay};
use crate::liveliness::{self, News};
use crate::streams::Streams;

/// With this many replies unread, a client gets no more progress, and no more is read from it. No state is dropped.
pub(crate) const BACKLOG_LIMIT: usize = 50_000;

/// With this many, it gets no `AffectOutput`, which is large, and which the next one supersedes.
const OUTPUT_BACKLOG_LIMIT: usize = 256;

const UNTAPPED_LIMIT: usize = 100;

pub(crate) struct Conductor {
    pub timeline: Timeline,
    pub affect: Desk,
    pub liveliness: liveliness::Desk,
    pub streams: Streams,
    pub story: crate::story::Watch,
    pub inbox: Receiver<Letter>,
    pub hub: Hub,
    /// Gets a copy of the events, for as long as it keeps up.
    pub tap: Option<Sender<Event>>,
    /// The first events at time 0, when there is no tap yet.
    pub untapped: Vec<Event>,
    /// Present if the inputs come from a journal.
    pub replay: Option<Box<Replay>>,
    journal: Option<Journal>,
    /// With a journal: the time at which inputs are taken.
    reached_ms: f64,
    members: BTreeMap<ClientId, Member>,
}

impl Conductor {
    pub fn new(inbox: Receiver<Letter>, hub: Hub) -> Self {
        Self {
            timeline: Timeline::default(),
            streams: Streams::new(hub.clone()),
            affect: Desk::new(hub.clone()),
            liveliness: liveliness::Desk::new(hub.clone()),
            story: Default::default(),
            inbox,
            hub,
            tap: None,
            untapped: Vec::new(),
            replay: None,
            journal: None,
            reached_ms: 0.0,
            members: BTreeMap::new(),
        }
    }

    /// Moves the work that may be slow to threads of its own, as far as a journal allows. They follow `clock`.
    pub fn go_live(&mut self, clock: impl Fn() -> f64 + Send + 'static) -> Result<()> {
        if self.replay.is_none() {
            self.streams.go_live();
        }
        if self.journal.is_some() {
            self.note(ClientId::MINDS, self.reached_ms, Happening::Start);
            (self.affect.link.is_watched, self.liveliness.is_watched) = (true, true);
            return Ok(());
        }
        self.affect.link.go_live(clock)?;
        self.liveliness.go_live()
    }

    /// Takes up to `most` inputs and sends the events due by `now_ms`. Decisions are made `lead_ms` ahead.
    pub fn tick(&mut self, now_ms: f64, lead_ms: f64, most: usize) {
        if self.journal.is_some() {
            self.step_exactly(now_ms + lead_ms, most);
            return self.deliver(now_ms);
        }
        while let Some(due_ms) = self.next_due_ms().filter(|&due_ms| due_ms < now_ms + lead_ms) {
            self.attended(|conductor| conductor.timeline.advance(due_ms));
        }
        self.attended(|conductor| conductor.timeline.advance(now_ms + lead_ms));
        for _ in 0..most {
            let Ok(Letter { client, input, .. }) = self.inbox.try_recv() else { break };
            self.attended(|conductor| conductor.take(client, input));
        }
        self.deliver(now_ms);
    }

    /// When there is next something to do outside the timeline, on its time.
    pub fn next_due_ms(&self) -> Option<f64> {
        let times =
            [self.affect.next_due_ms(), self.liveliness.next_due_ms(), self.streams.next_due_ms(&self.timeline)];
        times.into_iter().flatten().min_by(f64::total_cmp)
    }

    /// Gives every document its final state, for the player is about to end.
    pub fn stop_everything(&mut self) {
        self.replay.take().into_iter().for_each(|replay| replay.audit.stop_comparing());
        self.timeline.advance(self.reached_ms);
        self.liveliness.end_recitals(|_, _| true, &mut self.timeline);
        for &client in self.members.keys() {
            self.affect.intercept(client, &Request::StopAll, &mut self.timeline);
            self.timeline.request(client, Request::StopAll);
        }
        self.send_events(f64::INFINITY);
        self.note(ClientId::MINDS, self.reached_ms, Happening::End);
        self.journal = None;
        self.settle();
    }

    /// Makes a change, and lets ALMA know what has come of it.
    fn attended(&mut self, change: impl FnOnce(&mut Self)) {
        let unseen = self.timeline.directions().len();
        change(self);
        self.streams.attend(&mut self.timeline);
        self.affect.attend(unseen, &mut self.timeline).into_iter().for_each(|outcome| self.pass_on(outcome));
        self.liveliness.attend(unseen, &mut self.timeline);
        std::mem::take(&mut self.liveliness.news).into_iter().for_each(|news| self.spread(news));
    }

    fn spread(&mut self, news: News) {
        let kind = match news {
            News::Appraisal(input) => return self.affect.link.send(self.timeline.now_ms(), Stimulus::Input(input)),
            News::Announcement(name, value) => return self.take(ClientId::MINDS, Input::Fact { name, value }),
            News::Report(name, value) => EventKind::Fact { name, value },
            News::Warning(text) => EventKind::Warning(text),
        };
        for (&client, member) in &self.members {
            if member.topics.contains(&Topic::Minds) && member.replies.len() < BACKLOG_LIMIT {
                self.timeline.request(client, Request::Report { document: "".into(), kind: kind.clone() });
            }
        }
    }

    fn pass_on(&mut self, outcome: Outcome) {
        self.affect.link.answered = outcome.taken;
        for display in outcome.displays {
            self.timeline.request(ClientId::MINDS, Request::Display(Arc::new(display)));
        }
        let mut report = |client, document, kind| self.timeline.request(client, Request::Report { document, kind });
        outcome
            .warnings
            .into_iter()
            .for_each(|(client, document, text)| report(client, document, EventKind::Warning(text)));
        for (&client, member) in self.members.iter().filter(|(_, member)| member.replies.len() < BACKLOG_LIMIT) {
            let is_meant = outcome.only_for.as_ref().is_none_or(|clients| clients.contains(&client))
                && member.replies.len() < OUTPUT_BACKLOG_LIMIT;
            if let Some(output) = outcome.output.as_ref().filter(|_| is_meant && member.topics.contains(&Topic::Affect))
            {
                report(client, "".into(), EventKind::Affect(output.clone()));
            }
            for (name, value) in outcome.facts.iter().filter(|_| member.topics.contains(&Topic::Minds)).cloned() {
                report(client, "".into(), EventKind::Fact { name, value });
            }
        }
    }

    fn take(&mut self, client: ClientId, input: Input) {
        match (input, self.members.get_mut(&client)) {
            (Input::Join(replies), _) => drop(self.members.insert(client, Member::new(replies))),
            (Input::Define(encoder, request), _) => {
                self.hub.stage(*encoder);
                self.take(client, Input::Request(request));
            }
            (Input::StopAll, _) => self.take(client, Input::Request(Request::StopAll)),
            (Input::Leave { stops }, _) => {
                if stops {
                    self.take(client, Input::StopAll);
                }
                self.take(client, Input::Request(Request::Leave));
            }
            (Input::Fault(element), _) => self.timeline.fail_actor(&element),
            (Input::Request(request), _) => {
                if !self.affect.intercept(client, &request, &mut self.timeline) {
                    self.timeline.request(client, request);
                }
            }
            (Input::Affect(document, entrances), _) => {
                self.affect.fetch(client, document, entrances, &mut self.timeline)
            }
            (Input::Stimulate(stimulus), _) => self.affect.link.send(self.timeline.now_ms(), stimulus),
            (Input::Context(message, facts), _) => self.liveliness.hear(client, message, facts, self.timeline.now_ms()),
            (Input::Recite(recital, entrance), _) => {
                self.liveliness.recite(client, recital, entrance, &mut self.timeline)
            }
            (Input::Thought(outcome), _) => self.liveliness.arrived = Some(*outcome),
            (Input::Fact { name, value }, _) => {
                self.liveliness.hear(client, "".into(), vec![(name.clone(), value.clone())], self.timeline.now_ms());
                let hearers = self.members.iter().filter(|(_, member)| member.replies.len() < BACKLOG_LIMIT);
                for client in hearers.map(|(&client, _)| client).chain([ClientId::MINDS]) {
                    let kind = EventKind::Fact { name: name.clone(), value: value.clone() };
                    self.timeline.request(client, Request::Report { document: "".into(), kind });
                }
            }
            (Input::Felt(outcome), _) => self.pass_on(*outcome),
            (Input::Subscribe(topics), Some(member)) => {
                if topics.contains(&Topic::Affect) {
                    self.affect.link.send(self.timeline.now_ms(), Stimulus::Introduce(client));
                }
                member.topics = topics;
            }
            (Input::Stream(plan, feeds), _) => {
                self.take(client, Input::Request(Request::Perform(plan.clone())));
                self.streams.open(client, &plan, feeds, &mut self.timeline);
            }
            (Input::Block(document, plan, outline), member) => {
                if let Some(member) = member {
                    member.blocks.expect(*outline);
                }
                self.take_block(client, document, plan);
            }
            (Input::MakeWay(plan), _) => self.timeline.make_way(client, &plan),
            (Input::Chunk(chunk), _) => self.streams.take_chunk(client, chunk, &mut self.timeline),
            (Input::Voiced(voiced), _) => self.streams.take_voiced(*voiced),
            (Input::Settle { has_chunks }, Some(member)) => {
                (member.is_settling, member.has_chunks, member.awaited) = (true, has_chunks, self.affect.link.sent);
            }
            (Input::Close, Some(member)) => (member.is_closing, member.awaited) = (true, self.affect.link.sent),
            (Input::Sent(_), _) | (_, None) => {}
        }
    }

    fn take_block(&mut self, client: ClientId, document: pml_model::Id, plan: Result<Arc<pml_model::Plan>, String>) {
        // Many engines give every block the same id.
        if plan.as_ref().is_ok_and(|plan| plan.mode == pml_model::Mode::Replace)
            && self.timeline.is_running(client, &document)
        {
            self.timeline.request(client, Request::Stop(document.clone()));
        }
        let report = |kind| Request::Report { document: document.clone(), kind };
        self.timeline.request(client, report(EventKind::Received));
        self.timeline.request(client, plan.map_or_else(|reason| report(EventKind::Failed(reason)), Request::Perform));
    }

    fn deliver(&mut self, now_ms: f64) {
        self.send_events(now_ms);
        self.settle();
    }

    /// A send fails only if the client has gone, whose documents play on all the same.
    fn send_events(&mut self, now_ms: f64) {
        while let Some(event) = self.timeline.pop_event(now_ms) {
            if event.client == ClientId::MINDS {
                self.liveliness.note(&event);
            }
            // Of a fact's copies, the minds' one stands for all.
            let is_copy = matches!(event.kind, EventKind::Fact { .. }) && event.client != ClientId::MINDS;
            let is_detail =
                matches!(event.kind, EventKind::Scheduled(_) | EventKind::Progress { point: Point::Phase(_), .. });
            let is_tapped = !is_copy && !is_detail;
            if let Some(tap) = self.tap.as_ref().filter(|_| is_tapped) {
                tap.try_send(event.clone()).ok();
            } else if now_ms == 0.0 && is_tapped && self.untapped.len() < UNTAPPED_LIMIT {
                self.untapped.push(event.clone());
            }
            let (client, time_ms) = (event.client, event.time_ms);
            if let Some(member) = self.members.get_mut(&client)
                && let Some(reply) = member.reply(event)
            {
                let is_noted = self.journal.is_some() && client != ClientId::STARTUP;
                let lines = if is_noted { member.journalled.lines(&reply) } else { Vec::new() };
                member.replies.send(reply).ok();
                lines.into_iter().for_each(|text| self.note(client, time_ms, Happening::Reply { text }));
            }
        }
    }

    /// Answers those who wait for their documents to end, and lets go of those who have left.
    fn settle(&mut self) {
        let mut gone = Vec::new();
        self.members.retain(|&client, member| {
            // One who leaves still hears what the last item of its script brings about.
            if std::mem::replace(&mut member.has_script, self.affect.runs_script_of(client)) && member.is_closing {
                member.awaited = self.affect.link.sent;
            }
            let has_chunks = member.has_chunks && !member.is_closing;
            let is_settled = (member.is_settling || member.is_closing)
                && !self.timeline.is_busy_but_for(client, self.streams.awaiting(client).filter(|_| has_chunks))
                && !self.liveliness.keeps_waiting(client)
                && self.affect.link.has_answered(member.awaited);
            if is_settled && std::mem::take(&mut member.is_settling) {
                member.replies.send(Reply::Settled).ok();
            }
            let is_gone = is_settled && member.is_closing && !member.has_script;
            gone.extend(is_gone.then_some(client));
            !is_gone
        });
        gone.into_iter().for_each(|client| self.note(client, self.reached_ms, Happening::Gone));
    }
}
