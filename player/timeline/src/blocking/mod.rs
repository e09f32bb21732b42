//! Blocking, as the theatre calls it: who and what is where, and when.
//!
//! A walk's length depends on where it starts, so the timeline keeps the [`Course`] of everything on stage. When a
//! document starts, its body actions are planned against those courses and its schedule is solved with their lengths.

mod adoption;
mod blows;
mod course;
mod errands;
mod excursion;
mod flight;
mod handling;
mod interruptions;
mod placement;
mod rehearsal;
mod resting;
mod survey;
mod traffic;
mod turning;
mod walking;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

pub use course::{Course, Hold, Whereabouts};
use glam::Vec3;
use pml_characters::props::Prop;
use pml_messages::{Camera, Element, ElementKind, Framing, Id, Plan, SceneChange, Shot, Target};
use pml_motion::Transform;
use pml_schema::Diagnostic;
pub use rehearsal::Rehearsed;
pub use survey::{Bearing, Sighting};
pub(crate) use turning::TURN_MS;

use self::course::Change;
use crate::navigation::Solid;

/// Metres between characters who were given no place.
const SPOT_SPACING: f32 = 0.9;
/// Metres from its subjects at which a camera without a position is taken to stand.
const AUDIENCE: f32 = 5.0;

/// Cloning costs a few reference counts for each thing on stage.
#[derive(Clone, Default)]
pub struct Blocking {
    /// In order of first definition.
    occupants: Vec<Occupant>,
    /// Each occupant's index.
    indices: Arc<HashMap<Id, usize>>,
    /// Each camera that becomes the active one, with the time and the run, in order.
    cuts: Vec<(f64, u64, Id)>,
}

#[derive(Clone)]
struct Occupant {
    id: Id,
    kind: OccupantKind,
    course: Arc<Course>,
    /// The stage has yet to hear of `course`.
    is_changed: bool,
    /// An object's triangles, where they were last needed.
    solid: Arc<Mutex<Option<Placed>>>,
}

type Placed = (Transform, Arc<Solid>);

#[derive(Clone)]
enum OccupantKind {
    Character,
    Object,
    Target,
    Camera(Camera),
}

impl Occupant {
    fn course_mut(&mut self) -> &mut Course {
        self.is_changed = true;
        Arc::make_mut(&mut self.course)
    }

    /// `None` for what is no object.
    fn solid(&self, time_ms: f64) -> Option<Arc<Solid>> {
        let OccupantKind::Object = self.kind else { return None };
        let model = self.course.model()?;
        let place = self.course.at(time_ms).now;
        let mut last = self.solid.lock().unwrap_or_else(PoisonError::into_inner);
        last.take_if(|(at, _)| *at != place);
        Some(last.get_or_insert_with(|| (place, Arc::new(Solid::new(&self.id, model, place.to_affine())))).1.clone())
    }
}

impl Blocking {
    pub fn change(&mut self, change: &SceneChange, now_ms: f64) {
        match change {
            SceneChange::Define(element) => self.define(element, now_ms),
            SceneChange::Enter(element) if self.find(&element.id).is_none() => self.define(element, now_ms),
            SceneChange::Undefine(id) => self.remove(id, now_ms),
            _ => {}
        }
    }

    /// Works out what `plan` does to the stage if it starts at `start_ms`, and changes nothing.
    ///
    /// # Errors
    /// A body action cannot be done from where its character is, or its length leaves no schedule.
    pub fn rehearse(&self, run: u64, plan: &Arc<Plan>, start_ms: f64) -> Result<Rehearsed, Vec<Diagnostic>> {
        crate::bug::contain(|| rehearsal::rehearse(self, run, plan, start_ms))
    }

    /// The courses that have changed since the last call. They hold from `now_ms` on.
    pub(crate) fn take_changes(&mut self, now_ms: f64) -> Vec<(Id, Arc<Course>)> {
        self.cuts.drain(..self.cuts.partition_point(|cut| cut.0 <= now_ms).saturating_sub(1));
        let changed = self.occupants.iter_mut().filter(|occupant| occupant.is_changed).map(|occupant| {
            occupant.course_mut().forget_until(now_ms);
            occupant.is_changed = false;
            (occupant.id.clone(), occupant.course.clone())
        });
        changed.collect()
    }

    fn find(&self, id: &str) -> Option<usize> {
        self.indices.get(id).copied()
    }

    fn characters(&self) -> impl Iterator<Item = &Occupant> + Clone {
        self.occupants.iter().filter(|occupant| matches!(occupant.kind, OccupantKind::Character))
    }

    fn define(&mut self, element: &Element, now_ms: f64) {
        let (kind, model) = match &element.kind {
            ElementKind::Character(figure) => (OccupantKind::Character, Some(figure.model.clone())),
            ElementKind::Object(figure) => (OccupantKind::Object, Some(figure.model.clone())),
            ElementKind::Target => (OccupantKind::Target, None),
            ElementKind::Medium | ElementKind::Control(_) | ElementKind::Decor(_) => {
                return self.remove(&element.id, now_ms);
            }
            ElementKind::Camera(camera) => (OccupantKind::Camera(camera.clone()), None),
        };
        let placement = element.placement.unwrap_or_else(|| match kind {
            OccupantKind::Character => {
                Transform { translation: self.free_spot(&element.id, now_ms), ..Transform::IDENTITY }
            }
            _ => Transform::IDENTITY,
        });
        let (id, course) = (element.id.clone(), Arc::new(Course::new(model, placement)));
        let occupant = Occupant { id, kind, course, is_changed: true, solid: Arc::default() };
        if let Some(index) = self.find(&element.id) {
            self.empty_hands(index, now_ms);
        }
        self.put(occupant);
        self.cut(now_ms, 0, &element.id);
    }

    /// In place of the one of its id, or else last.
    fn put(&mut self, occupant: Occupant) {
        if let Some(index) = self.find(&occupant.id) {
            self.occupants[index] = occupant;
        } else {
            Arc::make_mut(&mut self.indices).insert(occupant.id.clone(), self.occupants.len());
            self.occupants.push(occupant);
        }
    }

    fn remove(&mut self, id: &Id, now_ms: f64) {
        let Some(gone) = self.find(id) else { return };
        self.empty_hands(gone, now_ms);
        self.occupants.remove(gone);
        let indices = Arc::make_mut(&mut self.indices);
        indices.remove(id);
        indices.values_mut().for_each(|index| *index -= usize::from(*index > gone));
    }

    /// What a character holds is left on the floor where it stands.
    fn empty_hands(&mut self, index: usize, now_ms: f64) {
        let Occupant { id, kind: OccupantKind::Character, .. } = &self.occupants[index] else { return };
        let id = id.clone();
        self.cancel_handovers(&id, now_ms, None);
        for (object, _) in self.held_by(&id, now_ms) {
            self.let_go(object, now_ms, 0, 0.0);
        }
    }

    /// The middle of the stage, or the nearest place beside it where no other character is or is going, and where none
    /// would hide a screen.
    fn free_spot(&self, own: &Id, now_ms: f64) -> Vec3 {
        let others = self.characters().filter(|it| it.id != *own);
        let places = others.flat_map(|it| [now_ms, it.course.last_ms(now_ms)].map(|ms| it.course.at(ms)));
        let taken: Vec<Vec3> = places.map(|at| at.ground.translation).collect();
        let mut spots = (0..).flat_map(|step: i32| [step, -step]).map(|step| Vec3::X * (step as f32 * SPOT_SPACING));
        let screens =
            self.occupants.iter().filter(|it| it.course.model().and_then(Prop::of).is_some_and(Prop::is_screen));
        let screens = Vec::from_iter(screens.map(|it| it.course.at(now_ms).now.translation));
        // A screen behind the middle of the stage is a backdrop.
        let hides =
            |spot: &Vec3, screen: &Vec3| screen.x.abs() > 1.0 && (spot.x - screen.x).abs() < 1.3 && spot.x != 0.0;
        let is_free = |spot: &Vec3| taken.iter().all(|other| other.distance(*spot) > 0.7 * SPOT_SPACING);
        spots.find(|spot| is_free(spot) && !screens.iter().any(|screen| hides(spot, screen))).unwrap_or_default()
    }

    /// Makes it the active camera, if it is a camera.
    fn cut(&mut self, time_ms: f64, run: u64, camera: &Id) {
        let Some(OccupantKind::Camera(Camera { look_at, .. })) = self.find(camera).map(|at| &self.occupants[at].kind)
        else {
            return;
        };
        if let Some(subject) = if let Some(Target::Element(id)) = look_at { self.find(id) } else { None } {
            self.occupants[subject].course_mut().add(time_ms, run, Change::Present);
        }
        self.cuts.insert(self.cuts.partition_point(|cut| cut.0 <= time_ms), (time_ms, run, camera.clone()));
    }

    /// Takes an object out of the hand that it is in, and leaves it `height` metres up before its holder.
    fn let_go(&mut self, object: usize, time_ms: f64, run: u64, height: f32) {
        let Some(hold) = self.occupants[object].course.state(time_ms).hold.clone() else { return };
        let holder =
            self.find(&hold.holder).map(|index| self.occupants[index].course.at(time_ms).ground).unwrap_or_default();
        let translation = holder.to_affine().transform_point3(Vec3::new(0.2 * hold.side.sign(), height, 0.3));
        let place = Transform { translation, ..self.occupants[object].course.at(time_ms).now };
        self.occupants[object].course_mut().add(time_ms, run, Change::Put(hold.holder, place));
    }

    /// The occupant that a target stands for: for an object in a hand, its holder. `None` for a point, and for a camera
    /// that finds its own place.
    fn occupant_of(&self, target: &Target, time_ms: f64) -> Option<&Occupant> {
        let occupant = self.named(target, time_ms)?;
        match (&occupant.kind, &occupant.course.state(time_ms).hold) {
            (OccupantKind::Camera(camera), _) if camera.framing != Framing::Placed => None,
            (_, Some(hold)) => Some(&self.occupants[self.find(&hold.holder)?]),
            _ => Some(occupant),
        }
    }

    fn named(&self, target: &Target, time_ms: f64) -> Option<&Occupant> {
        let id = match target {
            Target::Element(id) => id,
            Target::Picture(place) => &place.object,
            Target::ActiveCamera => &self.cuts.iter().rfind(|cut| cut.0 <= time_ms)?.2,
            Target::Point(_) => return None,
        };
        Some(&self.occupants[self.find(id)?])
    }

    /// Where a target is, as far as that matters for walking and turning.
    fn locate(&self, target: &Target, time_ms: f64) -> Vec3 {
        if let Target::Point(point) = target {
            return *point;
        }
        if let Some(occupant) = self.occupant_of(target, time_ms) {
            if let Target::Picture(place) = target {
                return place.locate(occupant.course.at(time_ms).now.to_affine(), None);
            }
            let (at, bounds) = (occupant.course.at(time_ms), occupant.course.model().map(|model| model.bounds));
            let middle = bounds.map_or(Vec3::ZERO, |(low, high)| low.midpoint(high));
            return occupant
                .course
                .body()
                .map_or(at.now.to_affine().transform_point3(middle), |body| at.outline(body)[1]);
        }
        // A shot of one subject is taken from its front, and any other from the audience.
        let subject = match self.named(target, time_ms).map(|occupant| &occupant.kind) {
            Some(OccupantKind::Camera(Camera { look_at: Some(Target::Element(id)), framing, .. }))
                if *framing != Framing::Shot(Shot::Group) =>
            {
                self.find(id)
            }
            _ => None,
        };
        if let Some(subject) = subject {
            let at = self.occupants[subject].course.at(time_ms);
            return at.ground.translation + at.front * Vec3::Z * AUDIENCE;
        }
        let (mut count, mut sum, mut front) = (0, 0.0, None);
        for place in self.characters().map(|occupant| occupant.course.place(time_ms)) {
            (count, sum, front) = (count + 1, sum + place.x, Some(place.y.max(front.unwrap_or(f32::MIN))));
        }
        Vec3::new(sum / count.max(1) as f32, 0.0, front.unwrap_or(0.0) + AUDIENCE)
    }
}
