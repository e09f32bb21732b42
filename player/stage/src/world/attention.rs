//! Where things are to one who looks at them, and whom a character looks at when nobody has told it.

use glam::{Vec3, Vec3Swizzles};
use pml_motion::{PictureTarget, Transform};
use pml_timeline::Whereabouts;

use super::Thing;

/// In degrees from straight ahead: where the viewer is still faced, where another character is, and where the viewer
/// is not worth turning the head for.
const FACING_VIEWER: f32 = 40.0;
const FACING_OTHER: f32 = 25.0;
const BEHIND: f32 = 100.0;
/// In metres.
const TALKING_RANGE: f32 = 2.5;

/// Taken before anyone is posed, in world space. Things go by their indices.
#[derive(Default)]
pub(super) struct Sights {
    foci: Vec<Vec3>,
    /// Where each is, and the aspect of the picture that it shows.
    canvases: Vec<(Transform, Option<f32>)>,
    /// Those of the visible characters, in order of X.
    eyes: Vec<(Vec3, usize)>,
}

impl Sights {
    pub fn update(&mut self, things: &[Thing]) {
        self.foci.clear();
        self.eyes.clear();
        self.canvases.clear();
        self.canvases.extend(things.iter().map(|thing| (thing.placement.now, thing.shows)));
        for (index, thing) in things.iter().enumerate() {
            self.foci.push(thing.focus());
            if thing.actor().is_some_and(|actor| actor.is_character && actor.is_visible) {
                self.eyes.push((self.foci[index], index));
            }
        }
        self.eyes.sort_unstable_by(|a, b| a.0.x.total_cmp(&b.0.x));
    }

    pub fn focus(&self, thing: usize) -> Vec3 {
        self.foci[thing]
    }

    pub fn on_picture(&self, thing: usize, place: &PictureTarget) -> Vec3 {
        let (placement, shown) = self.canvases[thing];
        place.locate(placement.to_affine(), shown)
    }

    /// The viewer, as far as the head turns.
    pub(crate) fn user(placement: &Whereabouts, viewer: Vec3) -> Option<Vec3> {
        (placement.facing().bearing(viewer.xz()).abs().to_degrees() < BEHIND).then_some(viewer)
    }

    /// The viewer, unless `own` has turned from the viewer to another character. `None` is straight ahead.
    pub(crate) fn without_speaker(&self, own: usize, placement: &Whereabouts, viewer: Vec3) -> Option<Vec3> {
        let spot = placement.facing();
        let aside = |point: Vec3| spot.bearing(point.xz()).abs().to_degrees();
        if aside(viewer) < FACING_VIEWER {
            return Some(viewer);
        }
        let first = self.eyes.partition_point(|(eyes, _)| eyes.x < spot.position.x - TALKING_RANGE);
        let beside = self.eyes[first..].iter().take_while(|(eyes, _)| eyes.x <= spot.position.x + TALKING_RANGE);
        let away = |eyes: &Vec3| eyes.xz().distance(spot.position);
        let others = beside.filter(|(_, other)| *other != own).map(|(eyes, _)| *eyes);
        let faced = others.filter(|eyes| away(eyes) < TALKING_RANGE && aside(*eyes) < FACING_OTHER);
        faced.min_by(|a, b| away(a).total_cmp(&away(b))).or((aside(viewer) < BEHIND).then_some(viewer))
    }
}
