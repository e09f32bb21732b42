//! Turning to a target, and where a walk to one ends.

use glam::{Vec2, Vec3Swizzles};
use pml_messages::Target;
use pml_motion::{Repose, Spot};

use super::OccupantKind;
use super::errands::{BEARINGS, Planner, Result, bearings, facing_back};
use crate::navigation::{Chart, Goal, route};

/// In metres for an adult: how far from a character, an object and a camera a walk ends.
const TALKING_DISTANCE: f32 = 1.0;
const VIEWING_DISTANCE: f32 = 0.45;
const FILMING_DISTANCE: f32 = 1.5;

impl Planner<'_> {
    pub(super) fn turn(&mut self, target: &Target) {
        let (spot, point) = (self.journey.front(), self.locate(target).xz());
        // One who sits does not get up for a small turn.
        let least = if self.journey.end().repose() == Repose::Standing { 0.0 } else { 0.6 };
        if point.distance(spot.position) > 0.05 * self.size && spot.bearing(point).abs() > least {
            self.journey.walk(self.body, &[], Spot::facing(self.spot().position, point - self.spot().position));
        }
    }

    pub(super) fn walk(&mut self, target: &Target) -> Result<()> {
        let (place, size, start) = (self.locate(target).xz(), self.size, self.spot());
        let occupant = self.blocking.occupant_of(target, self.start_ms);
        if occupant.is_some_and(|occupant| occupant.id == self.blocking.occupants[self.index].id) {
            return Err("that is where it is itself".into());
        }
        let mut chart = self.chart(place)?;
        let rest_ms = occupant.map_or(self.start_ms, |occupant| occupant.course.free_ms(self.start_ms));
        let around = bearings(place, occupant.map_or(0.0, |occupant| occupant.course.at(rest_ms).facing().yaw));
        let from_here = bearings(place, Spot::facing(place, start.position - place).yaw);
        let goals: Vec<Goal> = match (occupant.map(|occupant| &occupant.kind), target) {
            (Some(OccupantKind::Character), _) => {
                chart.bystanders = self.blocking.bystanders(self.index, self.start_ms);
                let rings = [(1.0, 0.0), (0.8, 1.5), (1.3, 1.5), (1.7, 3.0)].into_iter();
                let ring = |(share, penalty): (f32, f32)| {
                    let goal = move |(spot, aside): (Spot, f32)| {
                        facing_back(
                            spot,
                            share * TALKING_DISTANCE * size,
                            penalty + 0.3 * aside + 4.0 * (aside - 0.8).max(0.0),
                        )
                    };
                    around.clone().map(goal)
                };
                rings.flat_map(ring).collect()
            }
            (Some(OccupantKind::Object), _) => {
                let solid = occupant.and_then(|occupant| occupant.solid(rest_ms));
                let corners = solid.iter().flat_map(|solid| solid.triangles.iter().flatten());
                let goal = |(spot, aside): (Spot, f32)| {
                    let extent = corners.clone().map(|it| (it.xz() - place).dot(spot.forward())).fold(0.0, f32::max);
                    // What stands on a table is looked at from beside the table.
                    let mut distances = (0..20).map(|step| extent + (VIEWING_DISTANCE + 0.07 * step as f32) * size);
                    let distance = distances.find(|it| chart.room(spot.moved(0.0, *it).position) > 1.4 * chart.radius);
                    let distance = distance.unwrap_or(extent + VIEWING_DISTANCE * size);
                    facing_back(spot, distance, 2.0 * aside + 4.0 * (distance - extent))
                };
                around.map(goal).collect()
            }
            (Some(OccupantKind::Target), _) | (_, Target::Point(_)) => return self.walk_onto(&mut chart, place, None),
            (Some(OccupantKind::Camera(_)), _) => {
                from_here.map(|(it, aside)| facing_back(it, FILMING_DISTANCE * size, 3.0 * aside)).collect()
            }
            // A camera that finds its own place backs away, so a walk to it is a few steps toward it.
            (None, _) => {
                let toward = Spot::facing(start.position, place - start.position);
                let goal = |(ahead, left): (f32, f32)| {
                    let approach = toward.moved(left * size, ahead * size).position;
                    let penalty = 3.0 * (ahead - 1.0).abs() + 2.0 * left.abs();
                    Goal { approach, end: Spot::facing(approach, place - approach), penalty }
                };
                let aside = |ahead: f32| [0.0, 0.5, -0.5, 1.0, -1.0].map(|left| (ahead, left));
                [1.0, 0.5, 1.5, 2.0].into_iter().flat_map(aside).map(goal).collect()
            }
        };
        self.travel(&mut chart, place, &goals, |_, _| {}).map(drop)
    }

    pub(super) fn walk_back_to(&mut self, spot: Spot) -> Result<()> {
        let here = self.spot();
        if here.position.distance(spot.position) < 0.02 * self.size && here.turn_to(spot.yaw).abs() < 0.05 {
            return Ok(());
        }
        self.walk_onto(&mut self.chart(spot.position)?, spot.position, Some(spot.yaw))
    }

    /// Ends on the point, or as near as a body fits. Without a `yaw` it faces the way that it came.
    fn walk_onto(&mut self, chart: &mut Chart, point: Vec2, yaw: Option<f32>) -> Result<()> {
        let taker =
            chart.bystanders.iter().find(|other| other.distance(point) < 0.5 * chart.radius).map(|it| it.id.clone());
        let rings: &[f32] = match (&taker, chart.nearest(point)) {
            (Some(_), _) => &[0.75, 1.0, 1.3],
            (None, Some((room, id))) if room <= 0.0 => return Err(format!("that point is inside `{id}`")),
            (None, Some((room, _))) if room < chart.radius => &[0.06, 0.12, 0.18, 0.26],
            _ => &[0.0],
        };
        let on_ring = |radius: &f32| {
            let (radius, count) = (radius * self.size, if *radius > 0.0 { BEARINGS } else { 1 });
            bearings(point, 0.0).take(count as usize).map(move |(spot, _)| facing_back(spot, radius, 8.0 * radius))
        };
        let mut goals: Vec<Goal> = rings.iter().flat_map(on_ring).collect();
        if let Some(id) = &taker {
            self.warning = Some(format!("`{id}` is on that point, so the walk ends beside it"));
        }
        if let Some(yaw) = yaw {
            goals.iter_mut().for_each(|goal| goal.end.yaw = yaw);
        } else if taker.is_none()
            && let Some((path, goal)) = route(chart, self.spot().position, &goals)
        {
            let end = goals[goal].approach;
            let before = path.iter().rfind(|it| it.distance(end) > 0.4 * self.size);
            let yaw = before.map_or(self.spot().yaw, |before| Spot::facing(end, end - *before).yaw);
            goals.iter_mut().for_each(|goal| goal.end.yaw = yaw);
        }
        self.travel(chart, point, &goals, |_, _| {}).map(drop)
    }
}
