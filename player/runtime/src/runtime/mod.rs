//! One step of the player: takes inputs, and does what is due.

mod delivery;

use std::collections::BTreeMap;
use std::sync::Arc;

use pml_encoder::Encoder;
use pml_messages::{ClientId, Event, EventKind, Id, Plan, Request};
use pml_schema::Topic;
use pml_timeline::{Notice, Timeline};

use crate::affect::{self, Affect};
use crate::client_state::ClientState;
use crate::event_log::EventLog;
use crate::hub::Hub;
use crate::input::{ClientInput, Effect, Input, StageInput, UserInput};
use crate::journal::{self, Entry, Kind};
use crate::liveliness::{self, Liveliness, News};
use crate::lock;
use crate::open_speech::OpenSpeeches;
use crate::walks::WalkPlanner;
use crate::worker::{Mode, Worker, WorkerId};

/// With this many replies unread, a client gets no `AffectOutput`, which is large, and which the next one supersedes.
const OUTPUT_BACKLOG_LIMIT: usize = 256;

#[derive(Default)]
pub struct Options {
    pub seed: u64,
    /// Characters have no life of their own.
    pub is_still: bool,
    /// A document with a warning fails.
    pub is_strict: bool,
    pub journal: Option<journal::Sink>,
    /// Whether [`Scheduler::logged_events`](crate::Scheduler::logged_events) has any.
    pub logs_events: bool,
    pub observers: Observers,
}

pub type EventObserver = Box<dyn Fn(&Event) + Send>;

/// What the window's panels are shown. Each is called on the thread that does the work, and must not wait.
#[derive(Default)]
pub struct Observers {
    pub events: Option<EventObserver>,
    pub affect: Option<affect::Observer>,
    pub liveliness: Option<liveliness::Observer>,
}

/// It acts only when something is due or an input is taken, never just because it is stepped. So the same inputs at
/// the same times have the same results, on any clock.
pub(crate) struct Runtime {
    pub timeline: Timeline,
    pub hub: Hub,
    pub mode: Mode,
    /// The definitions that the timeline has, against which the minds encode.
    pub encoder: Encoder,
    /// The time at which inputs are taken.
    pub now_ms: f64,
    affect: Affect,
    liveliness: Liveliness,
    speeches: OpenSpeeches,
    walks: Worker<WalkPlanner>,
    clients: BTreeMap<ClientId, ClientState>,
    journal: Option<journal::Sink>,
    event_observer: Option<EventObserver>,
    pub event_log: Option<EventLog>,
}

impl Runtime {
    pub fn new(hub: Hub, options: Options) -> Runtime {
        Runtime {
            timeline: Timeline::new(options.is_still),
            mode: Mode::Inline,
            encoder: hub.definitions().encoder,
            now_ms: 0.0,
            affect: Affect::new(options.observers.affect),
            liveliness: Liveliness::new(options.seed, options.observers.liveliness),
            speeches: OpenSpeeches::new(hub.budget().clone()),
            walks: Worker::new(WorkerId::Walks, WalkPlanner),
            clients: BTreeMap::new(),
            journal: options.journal,
            event_observer: options.observers.events,
            event_log: options.logs_events.then(EventLog::new),
            hub,
        }
    }

    /// From now on slow work is done on threads, and its results come as inputs.
    pub fn go_live(&mut self) {
        let hub = self.hub.clone();
        self.mode = Mode::Live(Arc::new(move |worker| hub.send(Input::Worker(worker))));
        self.affect.worker.start(&self.mode);
        self.liveliness.worker.start(&self.mode);
        self.walks.start(&self.mode);
        self.note(ClientId::MINDS, self.now_ms, Kind::Start);
    }

    /// Does all that is due by `now_ms`, each thing at its own moment, and then takes `inputs`.
    pub fn step(&mut self, now_ms: f64, inputs: impl IntoIterator<Item = Input>) {
        self.now_ms = self.now_ms.max(now_ms);
        self.catch_up();
        for input in inputs {
            let client = if let Input::Client(client, _) = input { client } else { ClientId::MINDS };
            let Some(kind) = input.entry() else {
                self.take(input);
                continue;
            };
            self.note(client, self.now_ms, kind);
            self.timeline.advance(self.now_ms);
            self.take(input);
            self.attend();
            self.catch_up();
        }
    }

    fn catch_up(&mut self) {
        while let Some(due_ms) = self.next_due_ms().filter(|&due_ms| due_ms <= self.now_ms) {
            self.timeline.advance(due_ms);
            self.attend();
        }
    }

    /// When a step next has something to do without an input.
    pub fn next_due_ms(&self) -> Option<f64> {
        let speeches = self.speeches.next_due_ms(&self.timeline);
        let times =
            [self.timeline.next_moment_ms(), self.affect.next_due_ms(), self.liveliness.next_due_ms(), speeches];
        times.into_iter().flatten().reduce(f64::min)
    }

    /// Lets each part answer what the timeline has done, until none has more to say.
    fn attend(&mut self) {
        loop {
            self.speeches.attend(&mut self.timeline, &self.mode);
            self.plan_walks();
            self.pass_notices();
            if let Some(outcome) = self.affect.attend(&mut self.timeline, &self.encoder, &self.mode) {
                self.take_affect(outcome);
            } else if self.liveliness.attend(&mut self.timeline, &self.encoder, &self.mode) {
                std::mem::take(&mut self.liveliness.news).into_iter().for_each(|news| self.take_news(news));
            } else if !self.timeline.wants_walks() {
                return;
            }
        }
    }

    fn plan_walks(&mut self) {
        loop {
            if let Some(result) = self.walks.take() {
                self.timeline.take_walks(result);
            }
            let Some(job) = self.timeline.next_walk_job() else { return };
            self.walks.send(job, &self.mode);
        }
    }

    fn pass_notices(&mut self) {
        while let Some((time_ms, notice)) = self.timeline.pop_notice() {
            if let (Some(log), Notice::Started(client, plan)) = (&mut self.event_log, &notice) {
                log.note_start(time_ms, *client, plan);
            }
            self.affect.notice(time_ms, &notice, &self.timeline);
            self.liveliness.notice(time_ms, &notice, &mut self.timeline);
        }
    }

    fn take_news(&mut self, news: News) {
        match news {
            News::Appraisal(input) => {
                self.affect.notice(self.timeline.now_ms(), &Notice::Appraised(input), &self.timeline)
            }
            News::Announcement(name, value) => self.announce(name, value),
            News::Report(kind) => self.broadcast(&kind, |_, client| client.follows(Topic::Minds)),
        }
    }

    fn take_affect(&mut self, outcome: affect::Outcome) {
        if let Some(demeanours) = outcome.demeanours {
            *lock(&self.hub.0.demeanours) = demeanours;
        }
        for display in outcome.displays {
            self.liveliness.note_display(&display);
            self.timeline.request(ClientId::MINDS, Request::Display(Arc::new(display)));
        }
        for (client, document, text) in outcome.warnings {
            self.timeline.report(client, &document, EventKind::Warning(text));
        }
        if let Some(output) = outcome.output {
            self.broadcast(&EventKind::Affect(output), |id, client| {
                let is_meant = outcome.only_for.as_ref().is_none_or(|clients| clients.contains(&id));
                is_meant && client.follows(Topic::Affect) && client.replies.len() < OUTPUT_BACKLOG_LIMIT
            });
        }
        for (name, value) in outcome.facts {
            self.broadcast(&EventKind::Fact { name, value }, |_, client| client.follows(Topic::Minds));
        }
    }

    fn broadcast(&mut self, kind: &EventKind, is_for: impl Fn(ClientId, &ClientState) -> bool) {
        for (&id, _) in self.clients.iter().filter(|(id, client)| is_for(**id, client)) {
            self.timeline.report(id, "", kind.clone());
        }
    }

    /// Tells the minds and every client of a fact.
    fn announce(&mut self, name: String, value: String) {
        self.liveliness.hear(ClientId::MINDS, "".into(), vec![(name.clone(), value.clone())], self.timeline.now_ms());
        let fact = EventKind::Fact { name, value };
        self.broadcast(&fact, |_, client| !client.replies.is_backlogged());
        self.timeline.report(ClientId::MINDS, "", fact);
    }

    fn take(&mut self, input: Input) {
        match input {
            Input::Client(client, input) => self.take_from_client(client, input),
            Input::User(UserInput::Fact { name, value }) => self.announce(name, value),
            Input::User(UserInput::Context(facts)) => {
                self.liveliness.hear(ClientId::MINDS, "".into(), facts, self.now_ms)
            }
            Input::User(UserInput::Affect(character, change)) => self.affect.change(character, change, self.now_ms),
            Input::Stage(StageInput::Fault(element)) => self.timeline.fail_actor(&element),
            Input::Stage(StageInput::Delay { run, by_ms }) => self.timeline.delay(run, by_ms),
            Input::Worker(WorkerId::Affect) => self.affect.worker.release(),
            Input::Worker(WorkerId::Liveliness) => self.liveliness.worker.release(),
            Input::Worker(WorkerId::Walks) => self.walks.release(),
            Input::Worker(WorkerId::Voice(number)) => self.speeches.release(number),
        }
    }

    fn take_from_client(&mut self, client: ClientId, input: ClientInput) {
        match input {
            ClientInput::Join(replies) => drop(self.clients.insert(client, ClientState::new(replies))),
            ClientInput::Begin(document) => self.note(client, self.now_ms, Kind::Document(document)),
            ClientInput::Effect(effect) => self.take_effect(client, effect),
            ClientInput::MakeWay(plan) => self.timeline.make_way(client, &plan),
            ClientInput::StopAll => self.request(client, Request::StopAll),
            ClientInput::Leave { stops } => {
                if stops {
                    self.request(client, Request::StopAll);
                }
                self.request(client, Request::Leave);
                self.speeches.end_all_of(client, &self.timeline, &self.mode);
            }
            ClientInput::Settle { .. } | ClientInput::Close => {
                let Some(state) = self.clients.get_mut(&client) else { return };
                state.awaited_jobs = self.affect.jobs_to_catch_up();
                match input {
                    ClientInput::Settle { has_more } => state.settling = Some(has_more),
                    _ => state.is_closing = true,
                }
            }
        }
    }

    fn take_effect(&mut self, client: ClientId, effect: Effect) {
        match effect {
            Effect::Request(request) => self.request(client, request),
            Effect::Subscribe(topics) => {
                let Some(state) = self.clients.get_mut(&client) else { return };
                if topics.contains(&Topic::Affect) {
                    self.affect.introduce(client, self.now_ms);
                }
                state.topics = topics;
            }
            Effect::Define(encoder, request) => {
                self.encoder = *encoder;
                self.request(client, request);
            }
            Effect::Affect(document, changes) => {
                if let Some(reason) = self.affect.refusal(client, &document) {
                    return self.timeline.report(client, &document.id, EventKind::Failed(reason));
                }
                // ALMA must know who is on stage before it hears of what happens to them.
                self.request(client, Request::Define { document: document.id.as_str().into(), changes });
                self.pass_notices();
                self.affect.take_document(client, document, &mut self.timeline);
            }
            Effect::Facts(message, facts) => {
                for (name, value) in facts.iter().filter(|_| self.event_log.is_some()).cloned() {
                    self.timeline.report(ClientId::MINDS, &message, EventKind::Fact { name, value });
                }
                self.liveliness.hear(client, message, facts, self.now_ms);
            }
            Effect::Scripts(file, entrance) => {
                let changes = if self.liveliness.has_characters() { Vec::new() } else { entrance };
                self.request(client, Request::Define { document: file.name.clone(), changes });
                self.pass_notices();
                self.liveliness.play_scripts(client, file, &mut self.timeline);
            }
            Effect::Open(plan, streams) => {
                self.request(client, Request::Perform(plan.clone()));
                self.speeches.open(client, &plan, streams, &mut self.timeline, &self.mode);
            }
            Effect::Chunk(chunk) => self.speeches.take_chunk(client, chunk, &mut self.timeline, &self.mode),
            Effect::Block(document, plan, outline) => {
                if let Some(state) = self.clients.get_mut(&client) {
                    state.blocks.expect(*outline);
                }
                self.take_block(client, document, plan);
            }
        }
    }

    fn request(&mut self, client: ClientId, request: Request) {
        if !self.affect.intercept(client, &request, &mut self.timeline) {
            self.timeline.request(client, request);
        }
    }

    fn take_block(&mut self, client: ClientId, document: Id, plan: Result<Arc<Plan>, String>) {
        // Many engines give every block the same id.
        let replaces = plan.as_ref().is_ok_and(|plan| plan.mode == pml_messages::Mode::Replace);
        if replaces && self.timeline.is_running(client, &document) {
            self.timeline.request(client, Request::Stop(document.clone()));
        }
        self.timeline.report(client, &document, EventKind::Received);
        match plan {
            Ok(plan) => self.timeline.request(client, Request::Perform(plan)),
            Err(reason) => self.timeline.report(client, &document, EventKind::Failed(reason)),
        }
    }

    /// In a replay whose journal has broken off: workers wait for nothing any more.
    pub fn finish_inline(&mut self) {
        if !matches!(std::mem::replace(&mut self.mode, Mode::Inline), Mode::Inline) {
            self.affect.worker.release_all();
            self.liveliness.worker.release_all();
            self.walks.release_all();
            self.speeches.release_all();
            self.attend();
        }
    }

    /// Gives every document its final state, for the player is about to end.
    pub fn stop_everything(&mut self) {
        self.timeline.advance(self.now_ms);
        self.liveliness.stop_scripts(|_| true, &mut self.timeline);
        for client in self.clients.keys().copied().collect::<Vec<_>>() {
            self.request(client, Request::StopAll);
        }
        self.send_events(f64::INFINITY);
        self.note(ClientId::MINDS, self.now_ms, Kind::End);
        self.journal = None;
        self.settle();
    }

    fn note(&self, client: ClientId, time_ms: f64, kind: Kind) {
        if let Some(journal) = &self.journal {
            let client = (client != ClientId::MINDS).then_some(client.0);
            journal(Entry { time: (time_ms * 1000.0).round() / 1000.0, client, kind });
        }
    }
}
