//! The conductor's side of ALMA: scripts, and what documents mean for affect, each at its time.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use pml_minds::affect::Shown;
use pml_model::{ActionKind, ClientId, Element, ElementKind, EventKind, Id, Plan, Released, Request, SceneChange};
use pml_schema::affect::{AffectMl, Body, Input};
use pml_stage::{DOCUMENT_LIMIT, Direction, Order, Timeline};

use super::link::Link;
use super::{Outcome, Stimulus};
use crate::hub::Hub;

pub(crate) struct Desk {
    pub link: Link,
    /// By time and order of arrival. The bits of a time, which is never negative, sort as it does.
    agenda: BTreeMap<(u64, u64), (Owner, Due)>,
    arrivals: u64,
    /// Those that run, by their numbers.
    scripts: BTreeMap<u64, (ClientId, Id)>,
    /// The computations and definitions of the start-up files, which a reset returns to.
    baseline: Vec<Arc<AffectMl>>,
    /// What is on stage, and whether each is a character.
    on_stage: HashMap<Id, bool>,
}

#[derive(Clone, Copy, PartialEq)]
enum Owner {
    Run(u64),
    Script(u64),
}

enum Due {
    Stimulus(Stimulus),
    /// A script's item at this index, or past the last one its end. One is on the agenda at a time.
    Item {
        document: Arc<AffectMl>,
        start_ms: f64,
        index: usize,
    },
}

impl Desk {
    pub fn new(hub: Hub) -> Desk {
        let (agenda, scripts, baseline, on_stage) = Default::default();
        Desk { link: Link::new(hub), agenda, arrivals: 0, scripts, baseline, on_stage }
    }

    /// Takes an AffectML document. `entrances` bring on the members of the cast that it needs.
    pub fn fetch(
        &mut self,
        client: ClientId,
        document: Arc<AffectMl>,
        entrances: Vec<SceneChange>,
        timeline: &mut Timeline,
    ) {
        let id = Id::from(&*document.id);
        let own = || self.scripts.values().filter(|(owner, _)| *owner == client);
        let refusal = match &document.body {
            _ if own().any(|(_, live)| *live == id) => Some(format!("a document with the id `{id}` is still live")),
            Body::Script(_) if own().count() >= DOCUMENT_LIMIT => {
                Some(format!("the limit of {DOCUMENT_LIMIT} running scripts a client is reached"))
            }
            _ => None,
        };
        if let Some(reason) = refusal {
            return report(timeline, client, id, EventKind::Failed(reason));
        }
        // The mind must know who is on stage before it hears of what happens to them.
        entrances.iter().for_each(|change| self.change(change, timeline.now_ms()));
        timeline.request(client, Request::Define { document: id.clone(), changes: entrances });
        if let Body::Script(_) = document.body {
            self.arrivals += 1;
            self.scripts.insert(self.arrivals, (client, id.clone()));
            self.schedule_item(self.arrivals, document, timeline.now_ms(), 0);
            return report(timeline, client, id, EventKind::Started);
        }
        if client == ClientId::STARTUP && matches!(document.body, Body::Computation(_) | Body::Definition(_)) {
            self.baseline.push(document.clone());
        }
        self.link.send(timeline.now_ms(), Stimulus::Document { client, document, item: None });
    }

    /// Stops the scripts that `request` means, and says whether that was all there was to it.
    pub fn intercept(&mut self, client: ClientId, request: &Request, timeline: &mut Timeline) -> bool {
        let is_meant = |_: &u64, (owner, id): &mut (ClientId, Id)| match request {
            Request::Stop(document) => [client, ClientId::STARTUP].contains(owner) && id.eq_ignore_ascii_case(document),
            Request::StopAll => *owner == client,
            Request::Reset => true,
            _ => false,
        };
        let stopped: Vec<_> = self.scripts.extract_if(.., is_meant).collect();
        for (number, (owner, id)) in &stopped {
            self.agenda.retain(|_, (own, _)| *own != Owner::Script(*number));
            let hearer = if matches!(request, Request::Stop(_)) { client } else { *owner };
            report(timeline, hearer, id.clone(), EventKind::Stopped { spoken: String::new(), spoken_ms: 0 });
        }
        !stopped.is_empty() && matches!(request, Request::Stop(_))
    }

    /// Notes the timeline's directions from the index `unseen` on, and does what is due by its time.
    /// On virtual time that includes the mind's answer.
    pub fn attend(&mut self, unseen: usize, timeline: &mut Timeline) -> Option<Outcome> {
        timeline.directions()[unseen..].iter().for_each(|direction| self.observe(direction));
        while let Some(entry) = self.agenda.first_entry().filter(|it| f64::from_bits(it.key().0) <= timeline.now_ms()) {
            let ((time, _), (owner, due)) = entry.remove_entry();
            match (due, owner) {
                (Due::Stimulus(stimulus), _) => self.link.send(f64::from_bits(time), stimulus),
                (Due::Item { document, start_ms, index }, Owner::Script(number)) => {
                    let Some((client, id)) = self.scripts.get(&number).cloned() else { continue };
                    if index < items(&document).len() {
                        self.schedule_item(number, document.clone(), start_ms, index + 1);
                        self.link
                            .send(f64::from_bits(time), Stimulus::Document { client, document, item: Some(index) });
                    } else {
                        self.scripts.remove(&number);
                        report(timeline, client, id, EventKind::Finished);
                    }
                }
                (Due::Item { .. }, Owner::Run(_)) => {}
            }
        }
        self.link.step(timeline.now_ms())
    }

    /// When [`Desk::attend`] next has something to do.
    pub fn next_due_ms(&self) -> Option<f64> {
        let first = self.agenda.first_key_value().map(|((time, _), _)| f64::from_bits(*time));
        first.into_iter().chain(self.link.next_step_ms()).min_by(f64::total_cmp)
    }

    pub fn runs_script_of(&self, client: ClientId) -> bool {
        self.scripts.values().any(|(owner, _)| *owner == client)
    }

    fn schedule(&mut self, time_ms: f64, owner: Owner, due: Due) {
        self.arrivals += 1;
        let time_ms = if time_ms > 0.0 { time_ms } else { 0.0 };
        self.agenda.insert((time_ms.to_bits(), self.arrivals), (owner, due));
    }

    fn schedule_item(&mut self, number: u64, document: Arc<AffectMl>, start_ms: f64, index: usize) {
        let item = items(&document).get(index).or(items(&document).last());
        let time_ms = start_ms + item.map_or(0.0, |item| f64::from(item.time_ms));
        self.schedule(time_ms, Owner::Script(number), Due::Item { document, start_ms, index });
    }

    fn observe(&mut self, Direction { time_ms, order }: &Direction) {
        match order {
            Order::Change(change) => self.change(change, *time_ms),
            Order::Perform { run, plan } => self.perform(*run, plan, *time_ms, *time_ms),
            Order::Restore { run, plan, start_ms } => self.perform(*run, plan, *start_ms, *time_ms),
            Order::Stop { run } => self.agenda.retain(|_, (owner, _)| *owner != Owner::Run(*run)),
            Order::Clear => {
                self.on_stage.clear();
                self.link.send(*time_ms, Stimulus::Clear);
                for document in self.baseline.iter().cloned() {
                    self.link.send(*time_ms, Stimulus::Document { client: ClientId::STARTUP, document, item: None });
                }
            }
            _ => {}
        }
    }

    fn change(&mut self, change: &SceneChange, time_ms: f64) {
        match change {
            SceneChange::Enter(element) => self.enter(element, time_ms),
            SceneChange::Define(Element { id, kind, .. }) => {
                let figure = if let ElementKind::Character(figure) = kind { Some(figure) } else { None };
                match (self.on_stage.insert(id.clone(), figure.is_some()), figure) {
                    (_, Some(figure)) => self.link.send(time_ms, Stimulus::Enter(id.clone(), figure.clone())),
                    (Some(true), None) => self.link.send(time_ms, Stimulus::Leave(id.clone())),
                    _ => {}
                }
            }
            SceneChange::Undefine(id) => {
                if self.on_stage.remove(id) == Some(true) {
                    self.link.send(time_ms, Stimulus::Leave(id.clone()));
                }
            }
        }
    }

    fn enter(&mut self, element: &Element, time_ms: f64) {
        if !self.on_stage.contains_key(&element.id) {
            self.change(&SceneChange::Define(element.clone()), time_ms);
        }
    }

    /// Of a plan that started before `now_ms`, only what lasts is brought about.
    fn perform(&mut self, run: u64, plan: &Plan, start_ms: f64, now_ms: f64) {
        plan.entrances.iter().for_each(|element| self.enter(element, now_ms));
        for action in &plan.actions {
            let actor = || action.actor.clone();
            let stimuli = match &action.kind {
                ActionKind::Speak(speech) if start_ms == now_ms => {
                    let appraise = |it: &Input| Stimulus::Input(Input { character: actor().to_string(), ..it.clone() });
                    speech.appraisals.iter().map(appraise).collect()
                }
                ActionKind::Affect { emotion, mood } => {
                    let emotion = emotion.map(|(emotion, intensity)| (emotion, f64::from(intensity)));
                    vec![Stimulus::Mask(actor(), Some(Shown { emotion, mood: mood.map(|mood| mood.corner()) }))]
                }
                ActionKind::Release(Released::Affect | Released::All) => vec![Stimulus::Mask(actor(), None)],
                ActionKind::Liveliness { affect: Some(amount), .. } => vec![Stimulus::Amount(actor(), *amount)],
                ActionKind::StartIdleList(list) => vec![Stimulus::StartIdleList(actor(), list.id.clone())],
                ActionKind::StopIdleList(list) => vec![Stimulus::StopIdleList(actor(), list.clone())],
                _ => Vec::new(),
            };
            for stimulus in stimuli {
                self.schedule(start_ms + f64::from(action.begin_ms), Owner::Run(run), Due::Stimulus(stimulus));
            }
        }
    }
}

fn items(document: &AffectMl) -> &[pml_schema::affect::Item] {
    if let Body::Script(items) = &document.body { items } else { &[] }
}

fn report(timeline: &mut Timeline, client: ClientId, document: Id, kind: EventKind) {
    timeline.request(client, Request::Report { document, kind });
}
