//! How much room there is at each point of the floor.

use std::sync::Arc;

use glam::{IVec2, Vec2, Vec3Swizzles, ivec2};
use pml_messages::Id;

use super::{Relief, Solid};

/// In metres for an adult: half the narrowest gap that it passes, and how far it likes to keep from things.
const RADIUS: f32 = 0.22;
const COMFORT: f32 = 0.42;
/// Props further than this from both ends of a walk are not walked around.
const FURTHEST_DETOUR: f32 = 12.0;

/// Another character, as a line on the floor with a radius.
#[derive(Clone)]
pub(crate) struct Bystander {
    pub id: Id,
    pub ends: [Vec2; 2],
    pub radius: f32,
}

impl Bystander {
    pub fn distance(&self, point: Vec2) -> f32 {
        let (way, offset) = (self.ends[1] - self.ends[0], point - self.ends[0]);
        offset.distance(way * (offset.dot(way) / way.length_squared().max(1e-9)).clamp(0.0, 1.0)) - self.radius
    }
}

pub(crate) struct Chart {
    relief: Relief,
    ids: Vec<Id>,
    /// For each cell, the nearest one that has something in it.
    nearest: Vec<Option<IVec2>>,
    pub bystanders: Vec<Bystander>,
    pub radius: f32,
    pub comfort: f32,
}

impl Chart {
    /// For a body of `height` and `size` times an adult's legs, which goes about in the rectangle `area`.
    pub fn new(solids: &[Arc<Solid>], floor: f32, height: f32, size: f32, area: [Vec2; 2]) -> Chart {
        let furthest = [area[0] - FURTHEST_DETOUR * size, area[1] + FURTHEST_DETOUR * size];
        let standing = solids.iter().filter(|it| it.high.y > it.trips_from(floor) && it.low.y < floor + height);
        let [low, high] = standing.fold(area, |[low, high], it| [low.min(it.low.xz()), high.max(it.high.xz())]);
        let area = [low.max(furthest[0]) - 2.5 * size, high.min(furthest[1]) + 2.5 * size];
        let relief = Relief::new(solids, area, 0.045 * size, |solid| solid.trips_from(floor), floor + height);
        Chart {
            nearest: nearest_cells(&relief),
            relief,
            ids: solids.iter().map(|solid| solid.id.clone()).collect(),
            bystanders: Vec::new(),
            radius: RADIUS * size,
            comfort: COMFORT * size,
        }
    }

    /// The spacing at which a search misses no obstacle.
    pub fn resolution(&self) -> f32 {
        (0.4 * self.radius).max(self.relief.cell)
    }

    pub fn covers(&self, point: Vec2) -> bool {
        self.relief.index(self.relief.cell_at(point)).is_some()
    }

    fn nearest_prop(&self, point: Vec2) -> Option<(f32, &Id)> {
        let own = self.relief.cell_at(point);
        let cell = self.nearest[self.relief.index(own)?]?;
        let distance =
            if cell == own { 0.0 } else { self.relief.centre(cell).distance(point) - 0.5 * self.relief.cell };
        Some((distance.max(0.0), &self.ids[self.relief.top(cell)?.1 as usize]))
    }

    /// The nearest prop or bystander, and the distance to it, which is zero inside.
    pub fn nearest(&self, point: Vec2) -> Option<(f32, &Id)> {
        super::effort::add(1);
        let bystanders = self.bystanders.iter().map(|it| (it.distance(point).max(0.0), &it.id));
        bystanders.chain(self.nearest_prop(point)).min_by(|a, b| a.0.total_cmp(&b.0))
    }

    pub fn room(&self, point: Vec2) -> f32 {
        self.nearest(point).map_or(f32::MAX, |(distance, _)| distance)
    }

    pub fn is_free(&self, point: Vec2) -> bool {
        self.room(point) >= self.radius
    }

    /// Points from `from` to `to`, close enough to miss nothing.
    pub fn line(&self, from: Vec2, to: Vec2) -> impl Iterator<Item = Vec2> + use<> {
        let steps = (from.distance(to) / self.resolution()).ceil().max(1.0);
        (0..=steps as u32).map(move |step| from.lerp(to, step as f32 / steps))
    }
}

/// Each cell takes the nearest of what its neighbours know, in one sweep down and one back up.
fn nearest_cells(relief: &Relief) -> Vec<Option<IVec2>> {
    let size = relief.size;
    let cell = |index: usize| ivec2(index as i32 % size.x, index as i32 / size.x);
    let count = size.element_product() as usize;
    let mut nearest: Vec<_> = (0..count).map(|index| relief.top(cell(index)).map(|_| cell(index))).collect();
    if nearest.iter().all(Option::is_none) {
        return nearest;
    }
    super::effort::add(count);
    for (sign, first) in [(1, 0), (-1, count as i32 - 1)] {
        for index in (0..count as i32).map(|step| (first + sign * step) as usize) {
            let own = cell(index);
            for back in [ivec2(1, 0), ivec2(1, 1), ivec2(0, 1), ivec2(-1, 1)] {
                let Some(known) = relief.index(own - back * sign).and_then(|other| nearest[other]) else { continue };
                if nearest[index].is_none_or(|best| known.distance_squared(own) < best.distance_squared(own)) {
                    nearest[index] = Some(known);
                }
            }
        }
    }
    nearest
}
