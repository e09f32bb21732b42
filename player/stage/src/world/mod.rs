//! What is on stage, and what plans do to it.

mod actor;
mod agenda;
mod attention;
mod bearing;
mod camera;
mod canvases;
mod carrying;
mod framing;
mod idling;
mod pocket;
mod scenery;
mod state;
mod tints;

use std::collections::HashMap;
use std::sync::Arc;

use glam::Vec3;
use pml_model::{Action, ActionKind, Camera, Element, ElementKind, Frame, Id, Plan, SceneChange, Target};
pub use state::CharacterState;

use self::actor::Actor;
use self::agenda::{Agenda, Due};
use self::camera::Director;
use self::canvases::Canvases;
use crate::blocking::{Course, Whereabouts};

/// Listeners keep looking at a speaker for this long after the last word.
const LINGER_MS: f64 = 900.0;

pub(crate) struct World {
    seed: u64,
    still: bool,
    /// In order of definition.
    things: Vec<Thing>,
    /// Of the things, and of those about to come on.
    courses: HashMap<Id, Arc<Course>>,
    /// Where each thing is to one who looks at it, as of the last frame.
    spots: Vec<(Id, Vec3)>,
    agenda: Agenda,
    director: Director,
    canvases: Canvases,
    viewer: Option<Vec3>,
    /// Who spoke last, and when.
    speaker: Option<(Id, f64)>,
}

struct Thing {
    id: Id,
    course: Option<Arc<Course>>,
    /// As of this frame.
    placement: Whereabouts,
    kind: Kind,
}

enum Kind {
    Actor(Box<Actor>),
    Target,
    Camera(Camera),
}

impl Thing {
    fn actor(&self) -> Option<&Actor> {
        if let Kind::Actor(actor) = &self.kind { Some(actor) } else { None }
    }

    fn actor_mut(&mut self) -> Option<&mut Actor> {
        if let Kind::Actor(actor) = &mut self.kind { Some(actor) } else { None }
    }

    fn spot(&self) -> Vec3 {
        self.placement.now.to_affine().transform_point3(self.actor().map_or(Vec3::ZERO, Actor::focus))
    }
}

impl World {
    pub fn new(seed: u64, still: bool) -> World {
        World {
            seed,
            still,
            things: Vec::new(),
            courses: HashMap::new(),
            spots: Vec::new(),
            agenda: Agenda::default(),
            director: Director::default(),
            canvases: Canvases::default(),
            viewer: None,
            speaker: None,
        }
    }

    pub fn clear(&mut self) {
        *self = World { viewer: self.viewer, ..World::new(self.seed, self.still) };
    }

    pub fn set_viewer(&mut self, position: Option<Vec3>) {
        self.viewer = position;
    }

    pub fn change(&mut self, change: &SceneChange) {
        match change {
            SceneChange::Define(element) => self.define(element),
            SceneChange::Enter(element) if self.things.iter().any(|thing| thing.id == element.id) => {}
            SceneChange::Enter(element) => self.define(element),
            SceneChange::Undefine(id) => {
                self.remove(id);
                self.courses.remove(id);
            }
        }
    }

    /// Brings on the members of the cast that the plan needs.
    pub fn enter(&mut self, plan: &Plan) {
        for element in &plan.entrances {
            if self.things.iter().all(|thing| thing.id != element.id) {
                self.define(element);
            }
        }
    }

    fn remove(&mut self, id: &Id) {
        self.things.retain(|thing| thing.id != *id);
        self.canvases.remove(id);
        self.agenda.remove(|due| due.action.actor == *id);
    }

    fn define(&mut self, element: &Element) {
        self.remove(&element.id);
        let actor = |figure, is_character| {
            Kind::Actor(Box::new(Actor::new(
                figure,
                is_character,
                pml_motion::stream(self.seed, &element.id),
                self.still,
            )))
        };
        let kind = match &element.kind {
            ElementKind::Character(figure) => actor(figure, true),
            ElementKind::Object(figure) => actor(figure, false),
            ElementKind::Target => Kind::Target,
            ElementKind::Medium | ElementKind::Control(_) => return,
            ElementKind::Camera(camera) => {
                self.director.switch(&element.id, 0.0, 0);
                Kind::Camera(camera.clone())
            }
        };
        let course = self.courses.get(&element.id).cloned();
        self.things.push(Thing { id: element.id.clone(), course, placement: Whereabouts::default(), kind });
    }

    pub fn steer(&mut self, id: Id, course: Arc<Course>) {
        self.things.iter_mut().filter(|thing| thing.id == id).for_each(|thing| thing.course = Some(course.clone()));
        self.courses.insert(id, course);
    }

    pub fn perform(&mut self, run: u64, plan: &Plan, start_ms: f64) {
        for action in &plan.actions {
            let time_ms = start_ms + f64::from(action.begin_ms);
            let actor = self.things.iter_mut().find(|thing| thing.id == action.actor).and_then(Thing::actor_mut);
            let idler = actor.and_then(|actor| actor.expect(run, action, time_ms));
            if !matches!(action.kind, ActionKind::Speak(_) | ActionKind::Animate(..) | ActionKind::Complexion { .. }) {
                self.agenda.add(Due { time_ms, run, action: action.clone(), idler });
            }
        }
    }

    /// Gives its length to an action that was begun without one.
    pub fn end(&mut self, run: u64, action: &Action, start_ms: f64, now_ms: f64) {
        let begin_ms = start_ms + f64::from(action.begin_ms);
        let actor = self.things.iter_mut().find(|thing| thing.id == action.actor).and_then(Thing::actor_mut);
        match (&action.kind, actor) {
            (ActionKind::Animate(it, _), Some(actor)) => {
                actor.performer.shorten(run, &it.name, begin_ms, action.dur_ms)
            }
            (ActionKind::Complexion { complexion, .. }, Some(actor)) => {
                actor.tints.shorten(run, complexion, begin_ms..begin_ms + f64::from(action.dur_ms), now_ms);
            }
            _ => {}
        }
    }

    pub fn stop(&mut self, run: u64, now_ms: f64) {
        self.carry_out_until(now_ms);
        self.canvases.stop(run, now_ms);
        let idlers: Vec<u64> =
            self.agenda.remove(|due| due.run == run).into_iter().filter_map(|due| due.idler).collect();
        for thing in &mut self.things {
            let Some(actor) = thing.actor_mut() else { continue };
            idlers.iter().chain([&run]).for_each(|&owner| actor.stop(owner, now_ms));
        }
    }

    fn carry_out_until(&mut self, now_ms: f64) {
        while let Some(Due { time_ms, run, action, idler }) = self.agenda.next(now_ms) {
            let Action { actor, dur_ms, kind, .. } = action;
            let thing = self.things.iter_mut().find(|thing| thing.id == actor);
            match (kind, thing) {
                (ActionKind::Medium(what, medium), _) => self.canvases.carry_out(what, medium, run, time_ms),
                (ActionKind::SetCamera(camera), _) => self.director.switch(&camera, time_ms, dur_ms),
                (kind, Some(Thing { kind: Kind::Actor(actor), .. })) => actor.carry_out(&kind, time_ms, idler),
                _ => {}
            }
        }
    }

    /// Fills in the frame's view and instances.
    pub fn step(&mut self, now_ms: f64, aspect: f32, frame: &mut Frame) {
        self.carry_out_until(now_ms);
        for thing in &mut self.things {
            thing.placement = thing.course.as_ref().map_or(thing.placement, |course| course.at(now_ms));
        }
        self.put_in_hands(now_ms);
        frame.view = self.director.view(&self.things, now_ms, aspect);
        self.spots.clear();
        self.spots.extend(self.things.iter().map(|thing| (thing.id.clone(), thing.spot())));
        self.note_speaker(now_ms);
        frame.backdrop = scenery::backdrop(&self.things);
        frame.emitters.clear();
        frame.emitters.extend(self.things.iter().map(|it| (it.id.clone(), framing::Subject::of(it, now_ms).middle())));

        let (spots, viewer) = (&self.spots, self.viewer.unwrap_or(frame.view.position));
        let spot = |id: &str| spots.iter().find(|(own, _)| **own == *id).map(|(_, spot)| *spot);
        let locate = |target: &Target| match target {
            Target::Element(id) => spot(id),
            Target::ActiveCamera => Some(viewer),
            Target::Point(point) => Some(*point),
        };
        for index in 0..self.things.len() {
            let attention = attention::without_speaker(&self.things, &self.things[index], viewer);
            let holds = carrying::holds(&self.things, index, now_ms);
            let Thing { id, placement, kind: Kind::Actor(actor), .. } = &mut self.things[index] else { continue };
            let speaker =
                self.speaker.as_ref().filter(|(speaker, _)| speaker != id).and_then(|(speaker, _)| spot(speaker));
            actor.performer.convey(placement.carriage, holds);
            actor.step(now_ms, &placement.now, &locate, speaker.or(attention));
        }
        self.put_in_hands(now_ms);
        let mut shown = 0;
        for thing in &self.things {
            if let Some(actor) = thing.actor().filter(|actor| actor.is_visible && !thing.is_studio()) {
                actor.draw(&thing.id, &thing.placement.now, &mut frame.instances, shown);
                shown += 1;
            }
        }
        for thing in &self.things {
            shown += usize::from(pocket::draw(thing, &mut frame.instances, shown));
        }
        frame.instances.truncate(shown);
        frame.instances.iter_mut().for_each(scenery::stand_on_floor);
        self.canvases.draw(now_ms, &self.agenda, frame);
    }

    /// Moves what is held to where the hands were last posed.
    fn put_in_hands(&mut self, now_ms: f64) {
        for index in 0..self.things.len() {
            if let Some(place) = carrying::in_hand(&self.things, &self.things[index], now_ms) {
                self.things[index].placement.now = place;
            }
        }
    }

    fn note_speaker(&mut self, now_ms: f64) {
        let speaks =
            |thing: &&Thing| thing.actor().is_some_and(|actor| actor.is_visible && actor.performer.is_speaking());
        let is_last = |thing: &&Thing| self.speaker.as_ref().is_some_and(|(id, _)| *id == thing.id);
        let speakers = || self.things.iter().filter(speaks);
        match speakers().find(is_last).or_else(|| speakers().next()) {
            Some(thing) => self.speaker = Some((thing.id.clone(), now_ms)),
            None => drop(self.speaker.take_if(|(_, last_ms)| now_ms > *last_ms + LINGER_MS)),
        }
    }

    /// The visible characters, as of the last step.
    pub fn characters(&self) -> impl Iterator<Item = CharacterState<'_>> {
        self.things.iter().filter_map(|thing| {
            let actor = thing.actor().filter(|actor| actor.is_character && actor.is_visible)?;
            Some(CharacterState::new(&thing.id, &thing.placement, actor))
        })
    }
}
