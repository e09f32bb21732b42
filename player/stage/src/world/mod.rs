//! What is on stage, and what plans do to it.

mod actor;

mod attention;
mod camera;
mod canvases;
mod carrying;
mod demeanour;
mod framing;
mod idling;
mod pocket;
mod pool;
mod scenery;
mod state;
mod step;
mod tints;
mod tops;
mod voice;

use std::collections::HashMap;
use std::sync::Arc;

use glam::Vec3;
use pml_characters::props::Prop;
use pml_messages::{Action, ActionKind, Camera, Delay, Element, ElementKind, Figure, Id, Plan, SceneChange};
use pml_timeline::{Agenda, Course, Whereabouts};
pub(crate) use pool::Pool;
pub use state::CharacterState;

use self::actor::Actor;
use self::attention::Sights;
use self::camera::Directors;
use self::canvases::Canvases;
use self::carrying::Held;
use self::tops::Tops;

pub(crate) struct World {
    seed: u64,
    still: bool,
    pub waits_for_sound: bool,
    /// In order of first definition.
    things: Vec<Thing>,
    /// Each thing's index.
    indices: HashMap<Id, usize>,
    /// Of the things, and of those about to come on.
    courses: HashMap<Id, Arc<Course>>,
    /// These are worked out in each frame, and kept only for their memory.
    sights: Sights,
    held: Vec<Held>,
    tops: Tops,
    agenda: Agenda<Due>,
    pub pool: Pool,
    directors: Directors,
    canvases: Canvases,
    viewer: Option<Vec3>,
    /// Who spoke last, and when.
    speaker: Option<(Id, f64)>,
}

/// An action that takes effect in an instant, and waits for it.
struct Due {
    run: u64,
    action: Action,
    /// For the start of an idle list: the owner of its animations.
    idler: Option<u64>,
}

struct Thing {
    id: Id,
    course: Option<Arc<Course>>,
    kind: Kind,
    /// The rest is as of this frame.
    placement: Whereabouts,
    is_held: bool,
    /// The width of what its left and its right hand hold.
    holds: [Option<f32>; 2],
    /// Its index among the frame's instances, if it is drawn.
    instance: Option<usize>,
    /// The aspect of the picture on its canvas.
    shows: Option<f32>,
}

enum Kind {
    Actor(Box<Actor>),
    /// The renderer paints it, as the backdrop.
    Studio {
        figure: Arc<Figure>,
        is_visible: bool,
    },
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

    fn figure(&self) -> Option<&Figure> {
        match &self.kind {
            Kind::Actor(actor) => Some(&actor.figure),
            Kind::Studio { figure, .. } => Some(figure),
            Kind::Target | Kind::Camera(_) => None,
        }
    }

    /// Where one looks to look at it: the eyes, or else the middle.
    fn focus(&self) -> Vec3 {
        let eyes = self.actor().and_then(|actor| actor.performer.gaze()).map(|(between_eyes, _)| between_eyes);
        let middle = || self.figure().map(|figure| figure.model.bounds).map(|(low, high)| low.midpoint(high));
        self.placement.now.to_affine().transform_point3(eyes.or_else(middle).unwrap_or_default())
    }
}

impl World {
    pub fn new(seed: u64, still: bool) -> World {
        World {
            seed,
            still,
            waits_for_sound: true,
            things: Vec::new(),
            indices: HashMap::new(),
            courses: HashMap::new(),
            sights: Sights::default(),
            held: Vec::new(),
            tops: Tops::default(),
            agenda: Agenda::default(),
            pool: Pool::new(1),
            directors: Directors::default(),
            canvases: Canvases::default(),
            viewer: None,
            speaker: None,
        }
    }

    pub fn clear(&mut self) {
        *self = World {
            viewer: self.viewer,
            waits_for_sound: self.waits_for_sound,
            pool: std::mem::replace(&mut self.pool, Pool::new(1)),
            ..World::new(self.seed, self.still)
        };
    }

    pub fn set_viewer(&mut self, position: Option<Vec3>) {
        self.viewer = position;
    }

    pub fn change(&mut self, change: &SceneChange) {
        match change {
            SceneChange::Define(element) => self.define(element),
            SceneChange::Enter(element) if self.indices.contains_key(&element.id) => {}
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
            if !self.indices.contains_key(&element.id) {
                self.define(element);
            }
        }
    }

    fn thing(&self, id: &str) -> Option<&Thing> {
        Some(&self.things[*self.indices.get(id)?])
    }

    fn thing_mut(&mut self, id: &str) -> Option<&mut Thing> {
        Some(&mut self.things[*self.indices.get(id)?])
    }

    fn remove(&mut self, id: &Id) {
        if let Some(gone) = self.indices.remove(id) {
            self.things.remove(gone);
            self.indices.values_mut().filter(|index| **index > gone).for_each(|index| *index -= 1);
        }
        self.forget_actions_of(id);
    }

    fn forget_actions_of(&mut self, id: &Id) {
        self.canvases.remove(id);
        self.agenda.remove(|due| due.action.actor == *id);
    }

    fn define(&mut self, element: &Element) {
        self.forget_actions_of(&element.id);
        let actor = |figure, is_character| {
            Kind::Actor(Box::new(Actor::new(
                figure,
                is_character,
                pml_motion::seed_of(self.seed, &element.id),
                self.still,
            )))
        };
        let kind = match &element.kind {
            ElementKind::Character(figure) => actor(figure, true),
            ElementKind::Object(figure) if Prop::of(&figure.model) == Some(Prop::Studio) => {
                Kind::Studio { figure: figure.clone(), is_visible: true }
            }
            ElementKind::Object(figure) => actor(figure, false),
            ElementKind::Target => Kind::Target,
            ElementKind::Medium | ElementKind::Control(_) | ElementKind::Decor(_) => return self.remove(&element.id),
            ElementKind::Camera(camera) => {
                self.directors.switch(&element.id, 0.0, 0);
                Kind::Camera(camera.clone())
            }
        };
        let course = self.courses.get(&element.id).cloned();
        let (id, placement) = (element.id.clone(), Whereabouts::default());
        let thing =
            Thing { id, course, kind, placement, is_held: false, holds: [None; 2], instance: None, shows: None };
        if let Some(old) = self.thing_mut(&element.id) {
            *old = thing;
        } else {
            self.indices.insert(element.id.clone(), self.things.len());
            self.things.push(thing);
        }
    }

    pub(crate) fn steer(&mut self, id: Id, course: Arc<Course>) {
        if let Some(thing) = self.thing_mut(&id) {
            thing.course = Some(course.clone());
        }
        self.courses.insert(id, course);
    }

    pub(crate) fn attend(&mut self, id: &str, is_attending: bool) {
        if let Some(actor) = self.thing_mut(id).and_then(Thing::actor_mut) {
            actor.is_attending = is_attending;
        }
    }

    pub fn perform(&mut self, run: u64, plan: &Plan, start_ms: f64) {
        let waits_for_sound = self.waits_for_sound;
        for action in &plan.actions {
            let time_ms = start_ms + f64::from(action.begin_ms);
            let actor = self.thing_mut(&action.actor).and_then(Thing::actor_mut);
            let idler =
                actor.and_then(|actor| actor.guarded(|actor| actor.expect(run, action, time_ms, waits_for_sound))?);
            if !matches!(action.kind, ActionKind::Speak(_) | ActionKind::Animate(..) | ActionKind::Complexion { .. }) {
                self.agenda.add(time_ms, Due { run, action: action.clone(), idler });
            }
        }
    }

    /// Gives its length to an action that was begun without one.
    pub fn end(&mut self, run: u64, action: &Action, start_ms: f64, now_ms: f64) {
        let begin_ms = start_ms + f64::from(action.begin_ms);
        let actor = self.thing_mut(&action.actor).and_then(Thing::actor_mut);
        let Some(actor) = actor else { return };
        if let ActionKind::Animate(animation, _) = &action.kind {
            actor.performer.shorten(run, &animation.name, begin_ms, action.dur_ms);
        } else if let ActionKind::Complexion { complexion, .. } = &action.kind {
            actor.tints.shorten(run, complexion, begin_ms..begin_ms + f64::from(action.dur_ms), now_ms);
        }
    }

    pub fn delay(&mut self, run: u64, delay: Delay) {
        self.agenda.delay(delay, |due| due.run == run);
        let idlers = self.agenda.iter().filter(|(_, due)| due.run == run).filter_map(|(_, due)| due.idler);
        for owner in idlers.chain([run]) {
            for actor in self.things.iter_mut().filter_map(Thing::actor_mut) {
                actor.performer.delay(owner, delay.from_ms, delay.by_ms);
                actor.tints.delay(owner, delay);
            }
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
        while let Some((time_ms, Due { run, action, idler })) = self.agenda.pop(now_ms) {
            let Action { actor, dur_ms, kind, .. } = action;
            let thing = self.indices.get(&actor).map(|&index| &mut self.things[index]);
            match (kind, thing) {
                (ActionKind::Medium(what, medium), _) => self.canvases.carry_out(what, medium, run, time_ms),
                (ActionKind::SetCamera(camera), _) => self.directors.switch(&camera, time_ms, dur_ms),
                (kind, Some(Thing { kind: Kind::Actor(actor), .. })) => actor.carry_out(&kind, time_ms, idler),
                (
                    kind @ (ActionKind::Show | ActionKind::Hide),
                    Some(Thing { kind: Kind::Studio { is_visible, .. }, .. }),
                ) => {
                    *is_visible = matches!(kind, ActionKind::Show);
                }
                // Only actors do the rest, and `Actor::carry_out` names each kind.
                (_, None | Some(Thing { .. })) => {}
            }
        }
    }

    pub fn take_faults(&mut self) -> impl Iterator<Item = Id> {
        let faulted = |it: &mut Thing| std::mem::take(&mut it.actor_mut()?.has_faulted).then(|| it.id.clone());
        self.things.iter_mut().filter_map(faulted)
    }

    /// The visible characters, as of the last step.
    pub fn characters(&self) -> impl Iterator<Item = CharacterState<'_>> {
        self.things.iter().filter_map(|thing| {
            let actor = thing.actor().filter(|actor| actor.is_character && actor.is_visible)?;
            Some(CharacterState::new(&thing.id, &thing.placement, actor))
        })
    }
}
