//! What is on stage, and what plans do to it.

mod actor;
mod agenda;
mod camera;
mod framing;
mod idling;
mod placement;
mod state;
mod tints;

use glam::Vec3;
use pml_model::{Action, ActionKind, Camera, Element, ElementKind, Frame, Id, Plan, SceneChange, Target};
use pml_motion::Transform;
pub use state::CharacterState;

use self::actor::Actor;
use self::agenda::{Agenda, Due};
use self::camera::Director;
use self::placement::Placement;

/// Metres between characters who were given no place.
const SPOT_SPACING: f32 = 0.9;
/// Listeners keep looking at a speaker for this long after the last word.
const LINGER_MS: f64 = 900.0;

pub(crate) struct World {
    seed: u64,
    still: bool,
    /// In order of definition.
    things: Vec<Thing>,
    /// Where each thing is to one who looks at it, as of the last frame.
    spots: Vec<(Id, Vec3)>,
    agenda: Agenda,
    director: Director,
    viewer: Option<Vec3>,
    /// Who spoke last, and when.
    speaker: Option<(Id, f64)>,
}

struct Thing {
    id: Id,
    placement: Placement,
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
            spots: Vec::new(),
            agenda: Agenda::default(),
            director: Director::default(),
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
            SceneChange::Undefine(id) => self.remove(id),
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
            ElementKind::Camera(camera) => {
                self.director.switch(&element.id, 0.0, 0);
                Kind::Camera(camera.clone())
            }
        };
        let is_character = matches!(element.kind, ElementKind::Character(_));
        let translation = if is_character { self.free_spot() } else { Vec3::ZERO };
        let placement = Placement::at(element.placement.unwrap_or(Transform { translation, ..Transform::IDENTITY }));
        self.things.push(Thing { id: element.id.clone(), placement, kind });
    }

    /// The middle of the stage, or the nearest place beside it where no character stands.
    fn free_spot(&self) -> Vec3 {
        let characters = || self.things.iter().filter(|thing| thing.actor().is_some_and(|actor| actor.is_character));
        let spots = (0..).flat_map(|step: i32| [step, -step]).map(|step| Vec3::X * (step as f32 * SPOT_SPACING));
        let is_free = |spot: &Vec3| {
            characters().all(|other| other.placement.now.translation.distance(*spot) > 0.7 * SPOT_SPACING)
        };
        spots.into_iter().find(is_free).unwrap_or_default()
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

    pub fn stop(&mut self, run: u64, now_ms: f64) {
        self.carry_out_until(now_ms);
        let idlers: Vec<u64> =
            self.agenda.remove(|due| due.run == run).into_iter().filter_map(|due| due.idler).collect();
        for thing in &mut self.things {
            thing.placement.stop(run, now_ms);
            let Some(actor) = thing.actor_mut() else { continue };
            idlers.iter().chain([&run]).for_each(|&owner| actor.stop(owner, now_ms));
        }
    }

    fn carry_out_until(&mut self, now_ms: f64) {
        while let Some(Due { time_ms, run, action, idler }) = self.agenda.next(now_ms) {
            let Action { actor, dur_ms, kind, .. } = action;
            let thing = self.things.iter_mut().find(|thing| thing.id == actor);
            match (kind, thing) {
                (ActionKind::SetCamera(camera), _) => self.director.switch(&camera, time_ms, dur_ms),
                (ActionKind::Transform { position, rotation, scale }, Some(thing)) => {
                    thing.placement.glide(run, time_ms, dur_ms, (position, rotation, scale));
                }
                (kind, Some(Thing { kind: Kind::Actor(actor), .. })) => actor.carry_out(&kind, time_ms, idler),
                _ => {}
            }
        }
    }

    /// Fills in the frame's view and instances.
    pub fn step(&mut self, now_ms: f64, aspect: f32, frame: &mut Frame) {
        self.carry_out_until(now_ms);
        self.things.iter_mut().for_each(|thing| thing.placement.advance(now_ms));
        frame.view = self.director.view(&self.things, now_ms, aspect);
        self.spots.clear();
        self.spots.extend(self.things.iter().map(|thing| (thing.id.clone(), thing.spot())));
        self.note_speaker(now_ms);

        let (spots, viewer) = (&self.spots, self.viewer.unwrap_or(frame.view.position));
        let spot = |id: &str| spots.iter().find(|(own, _)| **own == *id).map(|(_, spot)| *spot);
        let locate = |target: &Target| match target {
            Target::Element(id) => spot(id),
            Target::ActiveCamera => Some(viewer),
            Target::Point(point) => Some(*point),
        };
        let mut shown = 0;
        for Thing { id, placement, kind } in &mut self.things {
            let Kind::Actor(actor) = kind else { continue };
            let speaker =
                self.speaker.as_ref().filter(|(speaker, _)| speaker != id).and_then(|(speaker, _)| spot(speaker));
            actor.step(now_ms, &placement.now, &locate, speaker.unwrap_or(viewer));
            if actor.is_visible {
                actor.draw(id, &placement.now, &mut frame.instances, shown);
                shown += 1;
            }
        }
        frame.instances.truncate(shown);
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
            Some(CharacterState::new(&thing.id, thing.placement.now, actor))
        })
    }
}
