//! A clip that takes its character somewhere.

use std::sync::Arc;

use pml_motion::{Animation, Repose, Transform};

use super::course::Change;
use super::{Blocking, OccupantKind};

#[derive(Clone, Debug)]
pub(super) struct Excursion {
    pub run: u64,
    pub start_ms: f64,
    pub animation: Arc<Animation>,
}

impl Excursion {
    pub fn is_under_way(&self, time_ms: f64) -> bool {
        time_ms < self.start_ms + f64::from(self.animation.phases.end)
    }

    /// Where it has brought a character that set out from `start`.
    pub fn place(&self, start: Transform, time_ms: f64) -> Transform {
        let spot = self.animation.travelled((time_ms - self.start_ms) as f32).unwrap_or_default();
        Transform {
            translation: start.to_affine().transform_point3(spot.to_world(glam::Vec3::ZERO)),
            rotation: start.rotation * spot.rotation(),
            ..start
        }
    }
}

impl Blocking {
    /// For one who sits, lies or is being moved already, the clip plays in place.
    pub(super) fn set_out(&mut self, index: usize, time_ms: f64, run: u64, animation: &Animation) {
        let (occupant, course) = (&self.occupants[index], &self.occupants[index].course);
        let is_free = course.free_ms(time_ms) <= time_ms && course.situation(time_ms).repose() == Repose::Standing;
        // A journey that is planned already starts from where the character is now.
        let is_awaited = course.after(time_ms).iter().any(|entry| matches!(entry.change, Change::Travel(..)));
        if matches!(occupant.kind, OccupantKind::Character) && is_free && !is_awaited {
            self.occupants[index].course_mut().add(time_ms, run, Change::Excursion(Arc::new(animation.clone())));
        }
    }
}
