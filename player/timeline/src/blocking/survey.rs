//! What the characters' minds can know of the stage.

use glam::Vec3;
use pml_messages::{Id, Target};
use pml_motion::{Repose, Transform};

use super::{Blocking, Occupant, OccupantKind};

/// Of a body's height: how far its eyes are beneath its crown, and how large it looks.
const EYES: f32 = 0.07;
const GIRTH: f32 = 0.15;

/// One thing at one moment, in world space.
#[derive(Clone, Debug)]
pub struct Sighting {
    pub id: Id,
    /// Of a character, about its eyes.
    pub centre: Vec3,
    /// 0 for a target or a camera.
    pub radius: f32,
    /// Of a character.
    pub bearing: Option<Bearing>,
}

#[derive(Clone, Copy, Debug)]
pub struct Bearing {
    pub ground: Transform,
    pub repose: Repose,
    pub is_moving: bool,
    pub is_holding: bool,
}

impl Blocking {
    /// All that is neither hidden nor in a hand, in order of definition, and where the viewer is.
    pub(crate) fn survey(&self, now_ms: f64) -> (Vec<Sighting>, Vec3) {
        let is_seen =
            |occupant: &&Occupant| occupant.course.state(now_ms).is_visible && occupant.course.hold(now_ms).is_none();
        let holds = self.occupants.iter().filter_map(|occupant| occupant.course.state(now_ms).hold.as_ref());
        let holders: Vec<&Id> = holds.map(|hold| &hold.holder).collect();
        let sightings = self.occupants.iter().filter(is_seen).map(|occupant| sight(occupant, &holders, now_ms));
        (sightings.collect(), self.locate(&Target::ActiveCamera, now_ms))
    }
}

fn sight(occupant: &Occupant, holders: &[&Id], now_ms: f64) -> Sighting {
    let (course, at) = (&occupant.course, occupant.course.at(now_ms));
    let (low, high) = course.model().map(|model| model.bounds).unwrap_or_default();
    let mut centre = at.now.to_affine().transform_point3(low.midpoint(high));
    let mut radius = ((high - low) * at.now.scale).length() / 2.0;
    if let Some([crown, _, feet]) = course.body().map(|body| at.outline(body)) {
        (centre, radius) = (crown.lerp(feet, EYES), GIRTH * crown.distance(feet));
    }
    let bearing = matches!(occupant.kind, OccupantKind::Character).then(|| Bearing {
        ground: at.ground,
        repose: course.situation(now_ms).repose(),
        is_moving: course.free_ms(now_ms) > now_ms,
        is_holding: holders.contains(&&occupant.id),
    });
    Sighting { id: occupant.id.clone(), centre, radius, bearing }
}
