//! Owns the timeline: takes every client's requests from one channel, and sends each client its events.

use std::collections::BTreeMap;
use std::sync::Arc;

use crossbeam_channel::{Receiver, Sender};
use pml_model::{ClientId, Event, EventKind, Point, Request, SceneChange};
use pml_schema::Topic;
use pml_schema::affect::AffectMl;
use pml_stage::Timeline;

use crate::affect::{Desk, Outcome, Stimulus};
use crate::hub::Hub;
use crate::liveliness::{self, News};
use crate::streams::{Streams, Voiced};

/// With this many replies unread, a client gets no more progress, and no more is read from it. No state is dropped.
pub(crate) const BACKLOG_LIMIT: usize = 50_000;

/// With this many, it gets no `AffectOutput`, which is large, and which the next one supersedes.
const OUTPUT_BACKLOG_LIMIT: usize = 256;

const UNTAPPED_LIMIT: usize = 100;

pub(crate) enum Input {
    Join(Sender<Reply>),
    Subscribe(Vec<Topic>),
    Request(Request),
    /// With what brings on the members of the cast that it needs.
    Affect(Arc<AffectMl>, Vec<SceneChange>),
    /// From the window's monitor, or the planner.
    Stimulate(Stimulus),
    /// From ALMA's thread.
    Felt(Box<Outcome>),
    /// What the user has done, for all clients to hear.
    Fact {
        name: String,
        value: String,
    },
    /// For the minds alone: a message's id, and its facts.
    Context(pml_model::Id, Vec<(String, String)>),
    /// With what brings on a character, should there be none.
    Recite(liveliness::Recital, Vec<SceneChange>),
    /// From the competition's thread.
    Thought(Box<liveliness::Outcome>),
    /// A plan with open speech.
    Stream(Arc<pml_model::Plan>, Vec<pml_encoder::Feed>),
    Chunk(pml_schema::Chunk),
    /// A BML block: its id, and its plan or why it has none.
    Block(pml_model::Id, Result<Arc<pml_model::Plan>, String>, Box<pml_bml::Outline>),
    /// A plan that replaces others, and will come once its first sound is made.
    MakeWay(Box<pml_model::Plan>),
    /// From an open speech's thread.
    Voiced(Box<Voiced>),
    /// Asks for [`Reply::Settled`].
    Settle {
        has_chunks: bool,
    },
    /// Ends the client's replies once its documents have ended.
    Close,
}

pub(crate) enum Reply {
    Event(Event),
    /// About a BML block, whose sender is told the feedback in place of the event.
    Block(Option<Event>, Vec<pml_bml::Feedback>),
    /// All that the client had started has ended.
    Settled,
}

struct Member {
    replies: Sender<Reply>,
    topics: Vec<Topic>,
    blocks: pml_bml::Translator,
    is_settling: bool,
    /// Whether it will send chunks once it has settled.
    has_chunks: bool,
    is_closing: bool,
    /// It is not settled before ALMA has answered this many stimuli.
    awaited: u64,
    /// Whether one of its AffectScripts ran at the last delivery.
    has_script: bool,
}

impl Member {
    fn wants(&self, kind: &EventKind) -> bool {
        let EventKind::Progress { point, .. } = kind else {
            return !matches!(kind, EventKind::Received | EventKind::Scheduled(_));
        };
        let is_subscribed = match point {
            Point::Start | Point::End => self.topics.contains(&Topic::Actions),
            Point::Phase(_) => self.topics.contains(&Topic::Phases),
            Point::Word { .. } => self.topics.contains(&Topic::Words),
            _ => true,
        };
        is_subscribed && self.replies.len() < BACKLOG_LIMIT
    }

    fn reply(&mut self, event: Event) -> Option<Reply> {
        let (feedback, is_wanted) = (self.blocks.translate(&event), self.wants(&event.kind));
        let is_spared = matches!(event.kind, EventKind::Progress { .. }) && self.replies.len() >= BACKLOG_LIMIT;
        match feedback {
            Some(feedback) => (!is_spared).then(|| Reply::Block(is_wanted.then_some(event), feedback)),
            None => is_wanted.then_some(Reply::Event(event)),
        }
    }
}

pub(crate) struct Conductor {
    pub timeline: Timeline,
    pub affect: Desk,
    pub liveliness: liveliness::Desk,
    pub streams: Streams,
    pub story: crate::story::Watch,
    pub inbox: Receiver<(ClientId, Input)>,
    pub hub: Hub,
    /// Gets a copy of the events, for as long as it keeps up.
    pub tap: Option<Sender<Event>>,
    /// The first events at time 0, when there is no tap yet.
    pub untapped: Vec<Event>,
    members: BTreeMap<ClientId, Member>,
}

impl Conductor {
    pub fn new(inbox: Receiver<(ClientId, Input)>, hub: Hub) -> Self {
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
            members: BTreeMap::new(),
        }
    }

    /// Takes up to `most` inputs and sends the events due by `now_ms`. Decisions are made `lead_ms` ahead.
    pub fn tick(&mut self, now_ms: f64, lead_ms: f64, most: usize) {
        while let Some(due_ms) = self.next_due_ms().filter(|&due_ms| due_ms < now_ms + lead_ms) {
            self.attended(|conductor| conductor.timeline.advance(due_ms));
        }
        self.attended(|conductor| conductor.timeline.advance(now_ms + lead_ms));
        for _ in 0..most {
            let Ok((client, input)) = self.inbox.try_recv() else { break };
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
        self.liveliness.end_recitals(|_, _| true, &mut self.timeline);
        for &client in self.members.keys() {
            self.affect.intercept(client, &Request::StopAll, &mut self.timeline);
            self.timeline.request(client, Request::StopAll);
        }
        self.deliver(f64::INFINITY);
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
            (Input::Join(replies), _) => {
                self.members.insert(
                    client,
                    Member {
                        replies,
                        topics: Vec::new(),
                        blocks: pml_bml::Translator::default(),
                        is_settling: false,
                        has_chunks: false,
                        is_closing: false,
                        awaited: 0,
                        has_script: false,
                    },
                );
            }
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
            (_, None) => {}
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

    /// A send fails only if the client has gone, whose documents play on all the same.
    fn deliver(&mut self, now_ms: f64) {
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
            if let Some(member) = self.members.get_mut(&event.client)
                && let Some(reply) = member.reply(event)
            {
                member.replies.send(reply).ok();
            }
        }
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
            !(is_settled && member.is_closing && !member.has_script)
        });
    }
}
