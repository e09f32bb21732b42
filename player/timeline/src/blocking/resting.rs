//! Where to sit or lie: on a seat, on a bed, or on a free piece of floor.

use glam::{Vec2, Vec3, Vec3Swizzles};
use pml_messages::Target;
use pml_motion::{Bone, Repose, Seat, Side, Spot};

use super::OccupantKind;
use super::errands::{Planner, Result, bearings};
use crate::navigation::{Chart, Goal, Relief, Sitter, berths, seats};

/// The heights of a seat, in metres for an adult.
const LOWEST_SEAT: f32 = 0.14;
const HIGHEST_SEAT: f32 = 0.85;
/// In square metres for an adult.
const SMALLEST_SEAT: f32 = 0.025;

impl Planner<'_> {
    pub(super) fn rest(&mut self, repose: Repose, target: Option<&Target>) -> Result<()> {
        let is_there = self.support() == target && self.journey.end().repose() > Repose::Standing;
        if is_there && self.journey.end().repose() >= repose {
            self.journey.rise(repose);
            return Ok(());
        }
        let Some(target) = target else { return self.rest_on_floor(repose, None) };
        let (point, size, floor) = (self.locate(target), self.size, self.floor);
        let occupant = self.blocking.occupant_of(target, self.start_ms);
        let rest_ms = occupant.map_or(self.start_ms, |occupant| occupant.course.free_ms(self.start_ms));
        let solid = occupant.and_then(|occupant| occupant.solid(rest_ms));
        if !matches!(occupant.map(|it| &it.kind), Some(OccupantKind::Object | OccupantKind::Target))
            && !matches!(target, Target::Point(_))
        {
            return Err("that is neither an object nor a point".into());
        }
        let area = [point.xz() - 2.6 * size, point.xz() + 2.6 * size];
        let solids = solid.clone().map_or_else(|| self.solids(), |solid| vec![solid]);
        let heights = floor + LOWEST_SEAT * size..=floor + HIGHEST_SEAT * size;
        let relief = Relief::new(&solids, area, 0.02 * size, |_| *heights.start(), floor + 1.3 * size);
        let on_seat = match &solid {
            // A rug or a mat is floor.
            Some(solid) if solid.high.y < solid.trips_from(floor) => None,
            Some(_) => {
                let level = relief.largest_level(*heights.start(), *heights.end());
                let (low, high) = (LOWEST_SEAT * size, HIGHEST_SEAT * size);
                let none = || format!("it has no level surface between {low:.2} and {high:.2} m above the floor");
                Some(level.filter(|(_, area)| *area >= SMALLEST_SEAT * size * size).ok_or_else(none)?.0)
            }
            None => relief.height(point.xz()).filter(|it| heights.contains(it)).map(|height| point.with_y(height)),
        };
        let Some(point) = on_seat else { return self.rest_on_floor(repose, Some(point.xz())) };
        let front = occupant.map_or(0.0, |occupant| occupant.course.at(rest_ms).spot().yaw);
        self.rest_on(&Sitter { relief: &relief, point, front, floor, size }, repose, target)
    }

    /// From the hips to the crown and to the soles.
    fn lengths(&self) -> [f32; 2] {
        let hips = self.body.joints[Bone::Hips].y;
        [self.body.height() - hips, hips].map(|length| length * self.scale)
    }

    fn rest_on(&mut self, sitter: &Sitter, repose: Repose, target: &Target) -> Result<()> {
        let mut found: Vec<(Seat, f32, Option<Side>)> = match repose {
            Repose::Lying => berths(sitter, self.lengths()).into_iter().map(|it| (it.0, it.1, Some(it.2))).collect(),
            _ => seats(sitter).into_iter().map(|(seat, penalty)| (seat, penalty, None)).collect(),
        };
        if found.is_empty() {
            let length = self.body.height() * self.scale;
            let short = format!("it has no edge along which a body of {length:.2} m can lie");
            return Err(if repose == Repose::Lying { short } else { "it has no free edge to sit on".into() });
        }
        let (mut chart, mut taker) = (self.chart(sitter.point.xz())?, None);
        found.retain(|(seat, _, feet)| {
            let hips = seat.edge.moved(0.0, -(0.5 * seat.depth).min(0.3 * self.size));
            let aside = if feet.is_some() { 0.8 * self.size } else { 0.0 };
            let mut line = chart.line(hips.moved(aside, 0.0).position, hips.moved(-aside, 0.0).position);
            let other = line.find_map(|point| chart.bystanders.iter().find(|it| it.distance(point) < chart.radius));
            taker = other.map(|it| it.id.clone()).or(taker.take());
            other.is_none()
        });
        if found.is_empty()
            && let Some(id) = taker
        {
            return Err(format!("`{id}` is there"));
        }
        // Where there is no room before a chair, as at a desk, one sits down on its side and swings round.
        let best =
            found.iter().min_by(|a, b| a.1.total_cmp(&b.1)).copied().filter(|it| it.0.has_back && it.2.is_none());
        let swivel = |seat: &Seat| {
            let middle = |seat: &Seat| seat.edge.moved(0.0, -0.23 * self.size).position;
            let is_beside = |front: &Seat| middle(front).distance(middle(seat)) < 0.2 * self.size;
            best.filter(|(front, ..)| (0.2..1.9).contains(&seat.edge.turn_to(front.edge.yaw).abs()) && is_beside(front))
        };
        let swivels: Vec<Option<Seat>> = found.iter().map(|(seat, ..)| swivel(seat).map(|it| it.0)).collect();
        let goal = |(seat, penalty, feet): &(Seat, f32, Option<Side>)| {
            if feet.is_none() && swivel(seat).is_none() && self.journey.stands_before(self.body, seat) {
                return Goal { approach: self.spot().position, end: self.spot(), penalty: *penalty };
            }
            let penalty = swivel(seat).map_or(*penalty, |(_, least, _)| least + 2.5 + 0.25 * (penalty - least));
            let end = self.journey.spot_before(self.body, seat);
            // The feet may stand nearer to things than a walk passes them.
            let steps = [(0.0, 0.0), (0.0, 0.08), (0.0, 0.16), (0.2, 0.05), (-0.2, 0.05), (0.33, 0.0), (-0.33, 0.0)];
            let mut approaches =
                steps.into_iter().map(|(left, ahead)| end.moved(left * self.size, ahead * self.size).position);
            let approach = if chart.room(end.position) > 0.3 * chart.radius {
                approaches.find(|it| chart.is_free(*it))
            } else {
                None
            };
            Goal { approach: approach.unwrap_or(seat.edge.position), end, penalty }
        };
        let (goals, body) = (found.iter().map(goal).collect::<Vec<_>>(), self.body);
        let sit = |journey: &mut pml_motion::Journey, goal: usize| {
            let (seat, _, feet) = &found[goal];
            journey.sit_on(body, seat, target.clone(), swivels[goal].is_some());
            if let Some(front) = &swivels[goal] {
                journey.swivel(body, front);
            }
            if let Some(feet) = feet {
                journey.lie_on(body, seat, *feet);
            }
        };
        self.travel(&mut chart, sitter.point.xz(), &goals, sit).map(drop)
    }

    /// Whether one who stands on `spot` has room to go down.
    fn has_room(&self, chart: &Chart, spot: Spot, repose: Repose) -> bool {
        let (setback, [crown, soles]) = (self.journey.floor_setback(self.body), self.lengths());
        let (back, ahead) = if repose == Repose::Lying { (crown, soles) } else { (0.1 * self.size, 0.85 * soles) };
        let mut line = chart.line(spot.moved(0.0, -setback - back).position, spot.moved(0.0, ahead - setback).position);
        line.all(|point| chart.room(point) >= 1.1 * chart.radius)
    }

    /// With the hips on `place`, or else about where the character is.
    fn rest_on_floor(&mut self, repose: Repose, place: Option<Vec2>) -> Result<()> {
        let (start, body, size) = (self.spot(), self.body, self.size);
        let mut chart = self.chart(place.unwrap_or(start.position))?;
        let is_down = self.support().is_none() && self.journey.end().repose() > Repose::Standing;
        if is_down && place.is_none() && self.has_room(&chart, start, repose) {
            self.journey.go_to_floor(body, repose);
            return Ok(());
        }
        let setback = if place.is_some() { self.journey.floor_setback(body) } else { 0.0 };
        let (centre, rings) = (place.unwrap_or(start.position), if place.is_some() { 2 } else { 8 });
        let camera =
            (self.locate(&Target::ActiveCamera) - Vec3::new(centre.x, 0.0, centre.y)).xz().normalize_or(Vec2::Y);
        let mut goals = Vec::new();
        for ring in 0..=rings {
            let radius = 0.3 * size * ring as f32;
            for (out, _) in bearings(centre, start.yaw).step_by(if ring == 0 { usize::MAX } else { 2 }) {
                for (spot, turn) in bearings(out.moved(0.0, radius).position, start.yaw) {
                    // One who lies is best seen from the side.
                    let end_on = if repose == Repose::Lying { spot.forward().dot(camera).powi(2) } else { 0.0 };
                    let (end, penalty) = (spot.moved(0.0, setback), 4.0 * radius + 0.4 * turn + 2.0 * end_on);
                    goals.extend(self.has_room(&chart, end, repose).then_some(Goal {
                        approach: end.position,
                        end,
                        penalty,
                    }));
                }
            }
        }
        if goals.is_empty() {
            return Err("there is not enough free floor there".into());
        }
        self.travel(&mut chart, centre, &goals, |journey, _| journey.go_to_floor(body, repose)).map(drop)
    }
}
