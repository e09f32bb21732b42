//! The active camera: cuts, moves, and the view of whoever is on stage when there is no camera.

use glam::Vec3;
use pml_characters::props::Prop;
use pml_messages::{Camera, Framing, Id, Shot, Target, View};
use pml_motion::curve::{Spring, progress, smoothstep};

use super::framing::{Crop, PORTRAIT_FOV, Subject, frame};
use super::scenery::SET_SIZE;
use super::{Kind, Thing};

/// Of a camera with a position but no `fov`, in degrees.
const PLACED_FOV: f32 = 35.0;
/// How long a camera takes to catch up with its subjects.
const FOLLOW_MS: f32 = 1300.0;
/// Closer than this, in metres, it has caught up, and stands perfectly still.
const CAUGHT_UP: f32 = 2e-4;
/// A director for another shape of picture is dropped when it has not been asked for this long.
const UNUSED_MS: f64 = 2000.0;

/// The stage's own director, and one for each other shape of picture that is being watched.
#[derive(Default)]
pub(super) struct Directors {
    own: Director,
    others: Vec<Director>,
}

impl Directors {
    /// A cut, or with a `dur_ms` a move.
    pub fn switch(&mut self, camera: &Id, at_ms: f64, dur_ms: u32) {
        for director in self.others.iter_mut().chain([&mut self.own]) {
            director.switch(camera, at_ms, dur_ms);
        }
    }

    pub fn view(&mut self, things: &[Thing], now_ms: f64, aspect: f32) -> View {
        self.others.retain(|it| it.last.is_some_and(|(_, last_ms, _)| now_ms - last_ms < UNUSED_MS));
        self.own.view(things, now_ms, aspect)
    }

    /// The same moment for a picture of any shape. It changes nothing of the stage's own view.
    pub fn other_view(&mut self, things: &[Thing], now_ms: f64, aspect: f32) -> View {
        if let Some((view, _, own_aspect)) = self.own.last
            && own_aspect == aspect
        {
            return view;
        }
        let known = self.others.iter().position(|it| it.last.is_some_and(|(_, _, its_aspect)| its_aspect == aspect));
        let index = known.unwrap_or_else(|| {
            self.others.push(self.own.clone());
            self.others.len() - 1
        });
        self.others[index].view(things, now_ms, aspect)
    }
}

#[derive(Clone, Default)]
struct Director {
    active: Option<Id>,
    /// Position and point looked at. `None` after a cut, and while the stage is empty.
    following: Option<[Spring<Vec3>; 2]>,
    /// Where a move began, when, and its length.
    moving: Option<(View, f64, f64)>,
    last: Option<(View, f64, f32)>,
}

impl Director {
    fn switch(&mut self, camera: &Id, at_ms: f64, dur_ms: u32) {
        self.active = Some(camera.clone());
        self.following = None;
        self.moving = if dur_ms > 0 { self.last.map(|(view, ..)| (view, at_ms, f64::from(dur_ms))) } else { None };
    }

    fn view(&mut self, things: &[Thing], now_ms: f64, aspect: f32) -> View {
        let active = things.iter().find(|thing| Some(&thing.id) == self.active.as_ref());
        let wanted = match active {
            Some(Thing { kind: Kind::Camera(camera), placement, .. }) => {
                Some(shoot(camera, placement.now.translation, things, now_ms, aspect))
            }
            _ => frame(
                on_stage(things, now_ms).chain(screens(things, now_ms)),
                Crop::TALKING,
                false,
                PORTRAIT_FOV,
                aspect,
            ),
        };
        // A resized picture is reframed at once.
        let dt_ms = self
            .last
            .filter(|&(_, _, last_aspect)| last_aspect == aspect)
            .map(|(_, last_ms, _)| (now_ms - last_ms) as f32);
        self.following = wanted.map(|wanted| {
            let goals = [wanted.position, wanted.look_at];
            let Some((mut springs, dt_ms)) = self.following.zip(dt_ms) else { return goals.map(Spring::at) };
            for (spring, goal) in springs.iter_mut().zip(goals) {
                if spring.follow(goal, FOLLOW_MS, dt_ms).distance(goal) < CAUGHT_UP {
                    spring.value = goal;
                }
            }
            springs
        });
        let mut view = wanted.unwrap_or_default();
        if let Some([position, look_at]) = self.following {
            let is_placed =
                matches!(active, Some(Thing { kind: Kind::Camera(Camera { framing: Framing::Placed, .. }), .. }));
            (view.position, view.look_at) = (if is_placed { view.position } else { position.value }, look_at.value);
        }
        if let Some((from, start_ms, dur_ms)) = self.moving {
            let done = smoothstep(progress(now_ms, start_ms, dur_ms));
            let fov = from.fov + (view.fov - from.fov) * done;
            view = View {
                position: from.position.lerp(view.position, done),
                look_at: from.look_at.lerp(view.look_at, done),
                fov,
            };
            self.moving.take_if(|_| done >= 1.0);
        }
        self.last = Some((view, now_ms, aspect));
        view
    }
}

/// The visible characters or, if there are none, the visible objects.
fn on_stage(things: &[Thing], now_ms: f64) -> impl Iterator<Item = Subject> + Clone {
    let visible = |is_character: bool| {
        things.iter().filter(move |thing| {
            thing.actor().is_some_and(|actor| actor.is_visible && actor.is_character == is_character)
        })
    };
    visible(visible(true).next().is_some()).map(move |thing| Subject::of(thing, now_ms))
}

/// The visible objects that are bundled screens or show a picture, unless they are whole sets.
fn screens(things: &[Thing], now_ms: f64) -> impl Iterator<Item = Subject> + Clone {
    let is_screen = |thing: &&Thing| {
        thing.actor().filter(|actor| actor.is_visible && !actor.is_character).is_some_and(|actor| {
            let (low, high) = actor.figure.model.bounds;
            let is_set = ((high - low) * thing.placement.now.scale.abs()).max_element() > SET_SIZE;
            actor.prop.is_some_and(Prop::is_screen) || thing.shows.is_some() && !is_set
        })
    };
    things.iter().filter(is_screen).map(move |thing| Subject::of(thing, now_ms))
}

fn shoot(camera: &Camera, position: Vec3, things: &[Thing], now_ms: f64, aspect: f32) -> View {
    let subject = match &camera.look_at {
        Some(Target::Element(id)) => things.iter().find(|thing| thing.id == *id).map(|it| Subject::of(it, now_ms)),
        Some(Target::Point(point)) => Some(Subject::point(*point)),
        Some(Target::Picture(place)) => things
            .iter()
            .find(|thing| thing.id == place.object)
            .map(|it| Subject::point(place.locate(it.placement.now.to_affine(), it.shows))),
        Some(Target::ActiveCamera) | None => None,
    };
    let fov = camera.fov.unwrap_or(PORTRAIT_FOV);
    let view = match (camera.framing, subject) {
        (Framing::Placed, _) => {
            let (sum, count) =
                on_stage(things, now_ms).fold((Vec3::ZERO, 0.0), |(sum, count), one| (sum + one.middle(), count + 1.0));
            let middle = subject.map(|subject| subject.middle()).or((count > 0.0).then(|| sum / count));
            let look_at = middle.unwrap_or(View::default().look_at);
            let look_at = if look_at.distance(position) > 1e-3 { look_at } else { position - Vec3::Z };
            let fov = camera.fov.unwrap_or(PLACED_FOV).to_radians();
            let widened =
                camera.aspect.filter(|&own| own > aspect).map(|own| 2.0 * ((fov / 2.0).tan() * own / aspect).atan());
            Some(View { position, look_at, fov: widened.unwrap_or(fov) })
        }
        (Framing::Shot(shot), Some(subject)) if shot != Shot::Group => {
            frame([subject].into_iter(), Crop::of(shot), true, fov, aspect)
        }
        (Framing::Shot(shot), _) => frame(on_stage(things, now_ms), Crop::of(shot), false, fov, aspect),
    };
    view.unwrap_or_default()
}
