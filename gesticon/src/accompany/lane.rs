//! The gestures of one part of the body, which take turns.

use pml_motion::{Animation, Phases};

use super::Accompaniment;

/// A stroke comes on or just before its syllable, never after.
const STROKE_LEAD_MS: u32 = 40;
/// The share of its preparation that a hurried gesture keeps.
const LEAST_PREPARATION: f32 = 0.7;

#[derive(Default)]
pub(super) struct Lane {
    /// In order of time.
    placed: Vec<Accompaniment>,
}

fn stroke_ms(placed: &Accompaniment) -> u32 {
    placed.start_ms + placed.animation.phases.stroke
}

fn stroke_end_ms(placed: &Accompaniment) -> u32 {
    placed.start_ms + placed.animation.phases.stroke_end
}

impl Lane {
    /// Puts the stroke on `stress_ms`, if that cuts no other stroke short and leaves `gap_ms` between them.
    pub fn place(&mut self, mut animation: Animation, stress_ms: u32, gap_ms: u32) -> bool {
        let wanted_ms = stress_ms.saturating_sub(STROKE_LEAD_MS);
        let index = self.placed.partition_point(|other| stroke_ms(other) <= wanted_ms);
        let (before, after) = (index.checked_sub(1).map(|last| &self.placed[last]), self.placed.get(index));
        let room_ms = wanted_ms.saturating_sub(before.map_or(0, stroke_end_ms));
        let phases = animation.phases;
        let cut_ms = phases.stroke.saturating_sub(room_ms);
        if cut_ms as f32 > (1.0 - LEAST_PREPARATION) * phases.ready as f32 {
            return false;
        }
        animation.phases = Phases::from_points(phases.points().map(|point| point.saturating_sub(cut_ms)));
        let new = Accompaniment { start_ms: wanted_ms - animation.phases.stroke, animation };
        let is_clear = before.is_none_or(|before| stroke_ms(before) + gap_ms <= wanted_ms)
            && after
                .is_none_or(|after| stroke_end_ms(&new) <= after.start_ms && wanted_ms + gap_ms <= stroke_ms(after));
        if is_clear {
            self.placed.insert(index, new);
        }
        is_clear
    }

    /// As [`Lane::place`], but an emblem on the very first words, which leave no time to prepare, comes a little late.
    pub(crate) fn place_soon(&mut self, animation: Animation, stress_ms: u32, gap_ms: u32) -> bool {
        let phases = animation.phases;
        let earliest_ms =
            phases.stroke - ((1.0 - LEAST_PREPARATION) * phases.ready as f32 / 2.0) as u32 + STROKE_LEAD_MS;
        self.place(animation, stress_ms.max(earliest_ms), gap_ms)
    }

    /// Keeps a gesture's hands up until the next begins, if that is within `reach_ms` of its retraction.
    pub fn join(&mut self, reach_ms: impl Fn(&Animation) -> u32) {
        for index in 1..self.placed.len() {
            let next_ms = self.placed[index].start_ms;
            let Accompaniment { animation, start_ms } = &mut self.placed[index - 1];
            let wait_ms = next_ms.saturating_sub(*start_ms + animation.phases.relax);
            if wait_ms <= reach_ms(animation) {
                animation.phases = animation.phases.fitted(animation.phases.end + wait_ms);
            }
        }
    }

    pub(crate) fn into_placed(self) -> Vec<Accompaniment> {
        self.placed
    }
}
