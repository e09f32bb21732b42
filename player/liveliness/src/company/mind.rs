//! One character's mind: its output state, and who has its body.
//!
//! A dialogue engine's document comes first; then a reaction or a turn toward something; then a script; and the
//! competition has what time is left.

use std::sync::Arc;

use fastrand::Rng;
use glam::{Quat, Vec3};
use pml_schema::{Actions, Group};

use super::conversation::Conversation;
use super::senses::{Senses, SensorEvent};
use super::situation::Situation;
use super::{Body, Habits, Output, Performance, Scene};
use crate::competition::{Clip, Competition, Repertoire, Standing};
use crate::emotivector::Vision;
use crate::script::{Library, OutputState, Runner, States};

pub(super) struct Mind {
    pub id: String,
    pub repertoire: Arc<Repertoire>,
    pub situation: Situation,
    pub states: States,
    pub competition: Competition,
    pub runner: Runner,
    pub senses: Senses,
    pub vision: Vision,
    pub random: Rng,
    /// Those of the repertoire's nods, signs of thought and reactions that this character has.
    pub clips: Vec<(String, Clip)>,
    /// Where it was put and how it faced, unless a document has moved it since.
    pub home: Option<(Vec3, Quat)>,
    /// Whether it has walked or turned of its own accord since it last faced the viewer.
    pub has_strayed: bool,
    /// Scripts and the competition wait until then.
    pub occupied_until_ms: Option<f64>,
    /// The document whose length it waits to hear.
    pub awaited: Option<(String, Awaiter)>,
    /// The behaviour that plays, and when.
    pub behaviour: Option<(String, std::ops::Range<f64>)>,
    pub next_glance_ms: f64,
    pub conversation: Conversation,
    /// How many more scripts have been asked for, if any were.
    pub recital: Option<usize>,
    events: Vec<Event>,
    turns: u64,
    next_tick_ms: f64,
    documents: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Awaiter {
    Script,
    Competition,
    Occupation,
}

enum Event {
    Addressed,
    Left,
    Acted,
    Selected(String),
    Recital,
}

/// One step of one mind.
pub(super) struct Moment<'a> {
    pub now_ms: f64,
    pub scene: &'a Scene,
    /// The things that it takes notice of, by their indices in the scene.
    pub near: &'a [usize],
    pub body: &'a Body,
    pub eyes: Vec3,
    pub is_speaking: bool,
    /// Whether its open speech waits for words.
    pub is_waiting: bool,
    /// Whether any character has the turn.
    pub is_talking: bool,
    pub outputs: &'a mut Vec<Output>,
}

/// What a monitor shows of one mind.
#[derive(Clone, Debug)]
pub struct Insight {
    pub character: String,
    pub state: OutputState,
    pub idle_share: f64,
    pub script: Option<u32>,
    pub behaviour: Option<String>,
    pub queue: Vec<String>,
    pub standings: Vec<Standing>,
    /// About the strength that beats null.
    pub hurdle: f64,
    /// Of the vision grid, in reading order.
    pub saliences: Vec<f64>,
    /// Newest first.
    pub sensations: Vec<SensorEvent>,
}

impl Mind {
    pub fn new(
        id: &str,
        Habits { repertoire, scripts, sensors }: Habits,
        situation: Situation,
        measure: &dyn Fn(&str) -> Option<Clip>,
        seed: u64,
        now_ms: f64,
    ) -> Mind {
        let mut random = Rng::with_seed(seed);
        let feedback = [&repertoire.nods, &repertoire.thoughts, &repertoire.poses, &repertoire.turn_taking];
        let names = feedback.into_iter().chain(repertoire.reactions.values()).flatten();
        Mind {
            id: id.into(),
            situation,
            states: States::default(),
            competition: Competition::new(repertoire.clone(), measure, random.u64(..)),
            runner: Runner::new(scripts.unwrap_or_default(), random.u64(..)),
            senses: Senses::new(&sensors, &repertoire),
            vision: Vision::new(repertoire.settings.predictor, repertoire.settings.policy),
            random,
            clips: names.filter_map(|name| Some((name.clone(), measure(name)?))).collect(),
            home: None,
            has_strayed: false,
            occupied_until_ms: Some(now_ms),
            awaited: None,
            behaviour: None,
            next_glance_ms: now_ms,
            conversation: Conversation::default(),
            recital: None,
            events: Vec::new(),
            turns: 0,
            next_tick_ms: now_ms,
            documents: 0,
            repertoire,
        }
    }

    pub fn recite(&mut self, scripts: Arc<Library>, now_ms: f64) {
        self.recital = Some(scripts.script_count(OutputState::Nca));
        self.runner = Runner::new(scripts, self.random.u64(..));
        self.situation.end_idling(now_ms);
        self.events.push(Event::Recital);
    }

    pub fn hear(&mut self, name: &str, value: &str, now_ms: f64) -> Result<(), String> {
        self.situation.hear(name, value, now_ms)?;
        self.events.extend(match (name, self.situation.get(name)) {
            // One who attends already is not cut off in a nod.
            ("user", Some("speaking" | "typing" | "asked")) if self.conversation.is_attending() => None,
            ("user", Some("speaking" | "typing" | "asked")) => Some(Event::Addressed),
            ("user", Some("left")) => Some(Event::Left),
            ("user", Some("acted")) => Some(Event::Acted),
            ("selection", Some(id)) if id == self.id => Some(Event::Addressed),
            ("selection", Some(id)) => Some(Event::Selected(id.into())),
            _ => None,
        });
        self.senses.hear(name, value, now_ms)
    }

    pub fn note_start(&mut self, document: &str, end_ms: Option<f64>, now_ms: f64) {
        match (self.awaited.take_if(|(id, _)| id == document).map(|(_, awaiter)| awaiter), end_ms) {
            (Some(Awaiter::Script), _) => self.runner.finish_errand(end_ms.unwrap_or(now_ms).max(now_ms + 1.0)),
            (Some(Awaiter::Competition), Some(end_ms)) => {
                self.competition.set_end(end_ms);
                self.behaviour.iter_mut().for_each(|(_, time)| time.end = end_ms);
            }
            // The competition goes on from wherever the character really is.
            (Some(_), _) => self.occupied_until_ms = Some(end_ms.unwrap_or(now_ms)),
            (None, _) => {}
        }
    }

    pub fn next_due_ms(&self) -> f64 {
        let business = self.runner.next_due_ms().min(self.competition.next_start_ms());
        // An occupation ends at a tick.
        self.next_tick_ms.min(if self.occupied_until_ms.is_some() { f64::INFINITY } else { business })
    }

    /// For one that cannot be seen.
    pub fn skip(&mut self, now_ms: f64) {
        self.events.clear();
        self.senses.attend();
        self.occupied_until_ms = Some(now_ms);
        self.tick(now_ms);
    }

    pub fn step(&mut self, at: &mut Moment) {
        let is_tick = self.tick(at.now_ms);
        self.situation.pass_time(at.now_ms);
        self.follow_dialogue(at);
        for event in std::mem::take(&mut self.events) {
            self.respond(event, at);
        }
        self.watch_the_clock(at);
        self.react(at);
        self.go_about_business(at, is_tick);
        if is_tick {
            self.glance(at);
        }
        self.converse(at);
    }

    /// Ticks fall on multiples of their length, so that all characters share them.
    fn tick(&mut self, now_ms: f64) -> bool {
        let (is_due, tick_ms) = (now_ms >= self.next_tick_ms, self.competition.tick_ms());
        if is_due {
            self.next_tick_ms = ((now_ms / tick_ms).floor() + 1.0) * tick_ms;
        }
        is_due
    }

    fn follow_dialogue(&mut self, at: &mut Moment) {
        if std::mem::replace(&mut self.turns, at.body.turns) != at.body.turns {
            if self.states.state() == OutputState::Nca {
                self.enter(OutputState::Cf, at);
            }
            // The host has stopped whatever it was doing.
            self.enter(OutputState::Ca, at);
            self.put_business_aside(at.now_ms);
            self.face_viewer(at);
        }
        match at.body.engagement {
            Some(engagement) if engagement.has_errands => (self.home, self.has_strayed) = (None, false),
            None if self.states.state() == OutputState::Ca => drop(self.enter(OutputState::Cf, at)),
            _ => {}
        }
    }

    fn respond(&mut self, event: Event, at: &mut Moment) {
        let is_engaged = self.states.state() == OutputState::Ca;
        self.states.hear(at.now_ms);
        match event {
            Event::Selected(id) => self.face(&id, at),
            Event::Recital => {
                self.enter(OutputState::Nca, at);
                self.interrupt(at);
            }
            Event::Left => self.change_state(OutputState::Nca, at),
            Event::Addressed if !is_engaged => {
                self.enter(OutputState::Cf, at);
                self.interrupt(at);
                self.face_viewer(at);
            }
            // A script is no idling, and goes on.
            Event::Acted if !is_engaged && !self.runner.has_scripts() => self.interrupt(at),
            Event::Addressed | Event::Acted => {}
        }
    }

    fn watch_the_clock(&mut self, at: &mut Moment) {
        if at.is_talking || self.situation.is_user_speaking() {
            self.situation.end_idling(at.now_ms);
            self.states.hear(at.now_ms);
        }
        if self.situation.is_answer_due(at.now_ms) {
            self.states.hear(at.now_ms);
        }
        if self.states.has_lapsed(at.now_ms) {
            self.change_state(OutputState::Nca, at);
        }
        if let Some(allowance_ms) = self.situation.allowance_ms.filter(|_| self.idle_share(at.now_ms) >= 1.0) {
            at.outputs.push(Output::IdleExpired { allowance_ms });
            self.situation.end_idling(at.now_ms);
            if !self.runner.has_scripts() {
                self.interrupt(at);
            }
        }
    }

    /// A behaviour plays on, unless a script of the old or the new state is concerned.
    fn change_state(&mut self, state: OutputState, at: &mut Moment) {
        let had_scripts = self.runner.has_scripts();
        if self.enter(state, at) {
            self.runner.restart(state, f64::INFINITY);
            if had_scripts || self.runner.has_scripts() {
                self.interrupt(at);
            }
        }
    }

    fn enter(&mut self, state: OutputState, at: &mut Moment) -> bool {
        let has_changed = self.states.enter(state, at.now_ms);
        if has_changed {
            self.report("state", state.as_str(), at);
        }
        has_changed
    }

    /// Ends whatever it does of its own accord.
    pub fn interrupt(&mut self, at: &mut Moment) {
        at.outputs.push(Output::Stop { character: self.id.clone() });
        self.put_business_aside(at.now_ms);
    }

    fn put_business_aside(&mut self, now_ms: f64) {
        self.competition.interrupt();
        self.runner.restart(self.states.state(), f64::INFINITY);
        (self.awaited, self.behaviour, self.occupied_until_ms) = (None, None, Some(now_ms));
    }

    pub fn idle_share(&self, now_ms: f64) -> f64 {
        self.situation.idle_share(now_ms, self.repertoire.settings.allowance_ms)
    }

    pub fn perform(&mut self, group: Group, awaiter: Option<Awaiter>, at: &mut Moment) {
        at.outputs.push(Output::Perform(self.performance(group, awaiter)));
    }

    pub fn performance(&mut self, group: Group, awaiter: Option<Awaiter>) -> Performance {
        self.documents += 1;
        let id = format!("{}::mind::{}", self.id, self.documents);
        if let Some(awaiter) = awaiter {
            self.awaited = Some((id.clone(), awaiter));
        }
        let actions = Actions { id, start: true, groups: vec![group], ..Actions::default() };
        Performance {
            character: self.id.clone(),
            actions,
            cut_ms: None,
            is_scripted: false,
            is_feedback: false,
            turns: self.turns,
        }
    }

    pub fn report(&self, name: &str, value: impl ToString, at: &mut Moment) {
        at.outputs.push(Output::Report { name: format!("{}.{name}", self.id), value: value.to_string() });
    }

    pub fn insight(&self, now_ms: f64, scene: &Scene, body: &Body) -> Insight {
        Insight {
            character: self.id.clone(),
            state: self.states.state(),
            idle_share: self.idle_share(now_ms),
            script: self.runner.script(),
            behaviour: self.behaviour.as_ref().map(|(name, _)| name.clone()),
            queue: self.competition.queue().map(|turn| turn.name.clone()).collect(),
            standings: self.competition.standings(now_ms, &self.context(&self.situation, now_ms, scene, body)),
            hurdle: self.competition.hurdle(),
            saliences: self.vision.saliences().collect(),
            sensations: self.senses.latest.iter().cloned().collect(),
        }
    }
}
