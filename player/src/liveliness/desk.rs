//! The conductor's side of the minds: it watches the timeline for them, and plays their documents.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use pml_liveliness::{Output, Performance, Scene, Thing};
use pml_model::{ClientId, Element, ElementKind, Event, EventKind, Id, Plan, Request, SceneChange};
use pml_motion::seed_of;
use pml_stage::{Direction, Order, Timeline};

use super::link::{Link, Watch};
use super::role::{self, Role};
use super::thinker::Thinker;
use super::{Deed, News, Outcome, Recital, Stimulus};
use crate::error::Result;
use crate::hub::Hub;

/// So many different warnings are logged, each once.
const WARNINGS: usize = 100;
/// A step of the minds costs more with each character, and each asks for steps. So beyond this many characters, each
/// puts this many milliseconds between two steps, or the work would grow with the square of their number.
const SMALL_CAST: usize = 8;
const REST_A_CHARACTER_MS: f64 = 2.0;
/// No character answers later than this for being in a crowd.
const LONGEST_REST_MS: f64 = 200.0;

pub(crate) struct Desk {
    pub watch: Watch,
    /// Whether `watch` is kept up to date though the thinker has no thread.
    pub is_watched: bool,
    /// For the conductor to pass on.
    pub news: Vec<News>,
    /// From the thinker's thread, for the next [`Desk::attend`].
    pub arrived: Option<Outcome>,
    hub: Hub,
    link: Link,
    seed: u64,
    is_still: bool,
    cast: BTreeMap<Id, Role>,
    /// The minds' documents that play, and the scripted ones whose failure is yet to be explained.
    own: Vec<Own>,
    failed: Vec<(Id, Id)>,
    /// The dialogue's runs that play.
    runs: BTreeSet<u64>,
    /// By character: who has asked for which script file.
    recitals: BTreeMap<Id, (ClientId, Id)>,
    warned: BTreeSet<String>,
    next_step_ms: f64,
    /// No step comes before this.
    rested_ms: f64,
    /// Stimuli sent, those answered, and how many a client that has sent facts waits for.
    sent: u64,
    answered: u64,
    awaited: u64,
}

struct Own {
    character: Id,
    document: Id,
    end_ms: f64,
    /// Whether it is stopped then, rather than over.
    is_cut: bool,
}

impl Desk {
    pub fn new(hub: Hub) -> Desk {
        let (watch, news, cast, own, failed, runs, recitals, warned) = Default::default();
        let link = Link::Call(Box::new(Thinker::new(hub.clone())));
        let (seed, is_still, next_step_ms, sent, answered, awaited) = (0, false, f64::INFINITY, 0, 0, 0);
        Desk {
            watch,
            is_watched: false,
            news,
            arrived: None,
            hub,
            link,
            seed,
            is_still,
            cast,
            own,
            failed,
            runs,
            recitals,
            warned,
            next_step_ms,
            rested_ms: f64::MIN,
            sent,
            answered,
            awaited,
        }
    }

    /// `--seed` and `--still`, for the characters that are yet to enter.
    pub fn set_up(&mut self, seed: u64, is_still: bool) {
        (self.seed, self.is_still) = (seed, is_still);
    }

    pub fn go_live(&mut self) -> Result<()> {
        self.link.go_live(self.hub.clone(), self.watch.clone())
    }

    pub fn hear(&mut self, client: ClientId, message: Id, facts: Vec<(String, String)>, now_ms: f64) {
        self.send(now_ms, Stimulus::Facts(client, message, facts));
        self.awaited = self.sent + 1;
    }

    /// Gives the scripts to the first character on stage. If there is none, `entrance` brings one on.
    pub fn recite(&mut self, client: ClientId, recital: Recital, entrance: Vec<SceneChange>, timeline: &mut Timeline) {
        let (document, unseen) = (recital.document.clone(), timeline.directions().len());
        let changes = if self.cast.is_empty() { entrance } else { Vec::new() };
        timeline.request(client, Request::Define { document: document.clone(), changes });
        self.observe(unseen, timeline);
        let Some(id) = timeline.survey().0.into_iter().map(|it| it.id).find(|id| self.cast.contains_key(id)) else {
            return report(timeline, client, document, EventKind::Failed("no character is to be seen on stage".into()));
        };
        self.end_recitals(|own, _| *own == id, timeline);
        self.recitals.insert(id.clone(), (client, document.clone()));
        report(timeline, client, document, EventKind::Started);
        self.send(timeline.now_ms(), Stimulus::Recite(client, id, recital));
    }

    /// Gives the recitals that are `chosen` their final state. The characters keep the scripts.
    pub fn end_recitals(&mut self, chosen: impl Fn(&Id, ClientId) -> bool, timeline: &mut Timeline) {
        for (_, (client, document)) in self.recitals.extract_if(.., |id, (client, _)| chosen(id, *client)) {
            report(timeline, client, document, EventKind::Stopped { spoken: String::new(), spoken_ms: 0 });
        }
    }

    /// Whether the client has yet to hear what comes of its facts or its script file.
    pub fn keeps_waiting(&self, client: ClientId) -> bool {
        let recites = self.recitals.values().any(|(owner, _)| *owner == client);
        (self.answered < self.awaited || recites) && !self.link.is_dead()
    }

    /// When [`Desk::attend`] next has something to do.
    pub fn next_due_ms(&self) -> Option<f64> {
        let cuts = self.own.iter().filter(|own| own.is_cut).map(|own| own.end_ms);
        Some(cuts.fold(self.next_step_ms.max(self.rested_ms), f64::min)).filter(|time_ms| time_ms.is_finite())
    }

    /// Notes the timeline's directions from the index `unseen` on, and does what is due by its time.
    /// On virtual time that includes the minds' answers.
    pub fn attend(&mut self, unseen: usize, timeline: &mut Timeline) {
        let now_ms = timeline.now_ms();
        // The minds' documents start after this, so it sees only the others'.
        self.observe(unseen, timeline);
        self.arrived.take().into_iter().for_each(|outcome| self.apply(outcome, timeline));
        for own in self.own.extract_if(.., |own| own.end_ms <= now_ms).filter(|own| own.is_cut) {
            timeline.request(ClientId::MINDS, Request::Stop(own.document));
        }
        if !self.runs.is_empty() && timeline.playing().count() != self.runs.len() {
            self.runs = timeline.playing().map(|playing| playing.run).collect();
            self.next_step_ms = now_ms;
        }
        while self.next_step_ms.max(self.rested_ms) <= now_ms {
            let rest_ms = self.cast.len().saturating_sub(SMALL_CAST) as f64 * REST_A_CHARACTER_MS;
            self.rested_ms = if rest_ms > 0.0 { now_ms + rest_ms.min(LONGEST_REST_MS) } else { f64::MIN };
            let scene = self.scene(timeline);
            self.send(now_ms, Stimulus::Step(scene));
            self.next_step_ms = f64::INFINITY;
            self.link
                .answer(self.is_watched.then_some(&self.watch))
                .into_iter()
                .for_each(|outcome| self.apply(outcome, timeline));
        }
    }

    fn apply(&mut self, outcome: Outcome, timeline: &mut Timeline) {
        self.answered = outcome.taken;
        if self.answered == self.sent {
            self.next_step_ms = self.next_step_ms.min(outcome.next_due_ms.max(timeline.now_ms() + 0.5));
        }
        for deed in outcome.deeds {
            match deed {
                Deed::Perform(performance, plan) => self.perform(performance, plan, timeline),
                Deed::Warn(client, document, text) => report(timeline, client, document, EventKind::Warning(text)),
                Deed::Other(Output::Stop { character }) => self.stop(&character, timeline),
                Deed::Other(Output::Report { name, value }) => self.news.push(News::Report(name, value)),
                Deed::Other(Output::Appraise(input)) => self.news.push(News::Appraisal(input)),
                Deed::Other(Output::Warning(text)) => self.warn(text),
                Deed::Other(Output::IdleExpired { allowance_ms }) => {
                    self.news.push(News::Announcement("task.idleExpired".into(), allowance_ms.to_string()));
                }
                Deed::Other(Output::Recited { character }) => {
                    if let Some((client, document)) = self.recitals.remove(&*character) {
                        report(timeline, client, document, EventKind::Finished);
                    }
                }
                Deed::Other(Output::Perform(_)) => {}
            }
        }
    }

    /// Takes an event of one of the minds' documents.
    pub fn note(&mut self, event: &Event) {
        let EventKind::Failed(reason) = &event.kind else { return };
        if let Some(index) = self.failed.iter().position(|(document, _)| *document == event.document) {
            let (_, character) = self.failed.swap_remove(index);
            self.warn(format!("{character}: a step is skipped: {reason}"));
        }
    }

    fn warn(&mut self, text: String) {
        if self.warned.len() < WARNINGS && self.warned.insert(text.clone()) {
            log::warn!("{text}");
        }
        self.news.push(News::Warning(text));
    }

    /// A step follows every stimulus.
    fn send(&mut self, time_ms: f64, stimulus: Stimulus) {
        (self.sent, self.next_step_ms) = (self.sent + 1, time_ms);
        self.link.send(time_ms, stimulus);
    }

    fn perform(&mut self, it: Performance, plan: Plan, timeline: &mut Timeline) {
        let Some((character, _)) = self.cast.get_key_value(&*it.character).filter(|(_, role)| role.turns == it.turns)
        else {
            return;
        };
        let (character, document, now_ms) = (character.clone(), plan.id.clone(), timeline.now_ms());
        let unseen = timeline.directions().len();
        timeline.request(ClientId::MINDS, Request::Perform(Arc::new(plan)));
        let end_ms = timeline.directions()[unseen..].iter().find_map(|direction| match &direction.order {
            Order::Perform { plan, .. } if plan.id == document => Some(now_ms + f64::from(plan.duration_ms())),
            _ => None,
        });
        match end_ms {
            Some(end_ms) => self.own.push(Own {
                character: character.clone(),
                document: document.clone(),
                end_ms: it.cut_ms.map_or(end_ms, |cut_ms| now_ms + cut_ms),
                is_cut: it.cut_ms.is_some(),
            }),
            None => self.failed.extend(it.is_scripted.then(|| (document.clone(), character.clone()))),
        }
        self.send(now_ms, Stimulus::Started(character, document, end_ms));
    }

    fn stop(&mut self, character: &str, timeline: &mut Timeline) {
        for own in self.own.extract_if(.., |own| *own.character == *character) {
            timeline.request(ClientId::MINDS, Request::Stop(own.document));
        }
    }

    fn observe(&mut self, unseen: usize, timeline: &mut Timeline) {
        let directions = timeline.directions()[unseen..].to_vec();
        for Direction { time_ms, order } in directions {
            match order {
                Order::Change(SceneChange::Enter(element)) => self.enter(&element, time_ms),
                Order::Change(SceneChange::Define(element)) => {
                    self.leave(&element.id, timeline);
                    self.enter(&element, time_ms);
                }
                Order::Change(SceneChange::Undefine(id)) => self.leave(&id, timeline),
                Order::Perform { run, plan } => {
                    self.expect(run, &plan, time_ms, time_ms);
                    if self.runs.insert(run) {
                        let whole = timeline.playing().find(|playing| playing.run == run).map(|it| it.plan.clone());
                        self.give_turns(&whole.unwrap_or(plan), timeline);
                    }
                }
                Order::Restore { run, plan, start_ms } => self.expect(run, &plan, start_ms, time_ms),
                Order::Stop { run } => self.cast.values_mut().for_each(|role| role.stop(run, time_ms)),
                Order::Display { display, .. } => {
                    self.cast.get_mut(&display.actor).map_or((), |role| role.show(&display))
                }
                Order::Clear => {
                    self.end_recitals(|_, _| true, timeline);
                    (self.cast, self.own) = Default::default();
                    self.send(time_ms, Stimulus::Clear);
                }
                _ => {}
            }
        }
    }

    fn expect(&mut self, run: u64, plan: &Plan, start_ms: f64, now_ms: f64) {
        plan.entrances.iter().for_each(|element| self.enter(element, now_ms));
        for action in &plan.actions {
            self.cast.get_mut(&action.actor).into_iter().for_each(|role| role.expect(run, action, start_ms));
        }
    }

    /// A document takes over at once, without waiting for the thinker.
    fn give_turns(&mut self, plan: &Plan, timeline: &mut Timeline) {
        let ids: BTreeSet<&Id> = role::turns_of(plan).map(|action| &action.actor).collect();
        for id in ids {
            self.cast.get_mut(id).into_iter().for_each(|role| role.turns += 1);
            self.stop(id, timeline);
        }
        self.next_step_ms = timeline.now_ms();
    }

    fn enter(&mut self, element: &Element, now_ms: f64) {
        if let (ElementKind::Character(figure), false) = (&element.kind, self.cast.contains_key(&element.id)) {
            self.cast.insert(element.id.clone(), Role::new(figure, self.is_still));
            let seed = seed_of(seed_of(self.seed, &element.id), "liveliness");
            self.send(now_ms, Stimulus::Enter(element.id.clone(), figure.clone(), seed));
        }
    }

    fn leave(&mut self, id: &Id, timeline: &mut Timeline) {
        if self.cast.remove(id).is_some() {
            self.stop(id, timeline);
            self.end_recitals(|own, _| own == id, timeline);
            self.send(timeline.now_ms(), Stimulus::Leave(id.clone()));
        }
    }

    fn scene(&mut self, timeline: &Timeline) -> Scene {
        let (now_ms, playing, (sightings, viewer)) =
            (timeline.now_ms(), Vec::from_iter(timeline.playing()), timeline.survey());
        self.cast.values_mut().for_each(|role| role.advance(now_ms));
        let engagements = role::engagements(&playing, now_ms);
        let thing = |it: pml_stage::Sighting| {
            let own = self.cast.get(&it.id).zip(it.bearing.as_ref());
            let body = own.map(|(own, bearing)| own.body(bearing, engagements.get(&it.id).copied()));
            Thing { id: it.id.to_string(), centre: it.centre, radius: it.radius, body }
        };
        let speakers = playing.iter().flat_map(|run| run.speakers(now_ms)).map(Id::to_string).collect();
        Scene { things: sightings.into_iter().map(thing).collect(), speakers, viewer }
    }
}

fn report(timeline: &mut Timeline, client: ClientId, document: Id, kind: EventKind) {
    timeline.request(client, Request::Report { document, kind });
}
