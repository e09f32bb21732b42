//! Picking an object up and putting it down: with which hand, from where, and where it comes to stand.

use std::sync::Arc;

use glam::{Quat, Vec2, Vec3, Vec3Swizzles};
use pml_messages::{Id, Target};
use pml_motion::{Grasp, Side, Situation, Spot, Transform};

use super::course::{Change, Hold};
use super::errands::{Planner, Result, bearings};
use super::{Blocking, OccupantKind};
use crate::navigation::{Goal, Relief, Solid};

/// In metres for an adult: the longest side of what one hand lifts.
pub(super) const LARGEST: f32 = 1.0;
/// How far ahead an object is best handled, how far to the hand's side, and the distances ahead that are tried.
pub(super) const HANDY: f32 = 0.42;
const ASIDE: f32 = 0.13;
pub(super) const DISTANCES: [f32; 8] = [0.42, 0.36, 0.48, 0.54, 0.6, 0.68, 0.76, 0.84];
/// Of the places on a surface, so many are tried.
const PLACES: usize = 12;

impl Blocking {
    /// The indices of the objects that a character holds, the latest last.
    pub(super) fn held_by(&self, holder: &Id, time_ms: f64) -> Vec<(usize, Hold)> {
        let holds = self
            .occupants
            .iter()
            .enumerate()
            .filter_map(|(index, it)| Some((index, it.course.state(time_ms).hold.as_ref()?)));
        let mut held: Vec<_> =
            holds.filter(|(_, hold)| hold.holder == *holder).map(|(at, hold)| (at, hold.clone())).collect();
        held.sort_by(|a, b| a.1.since_ms.total_cmp(&b.1.since_ms));
        held
    }
}

/// What is too low and too broad for a hand to go round is taken from above.
fn grasp_of(solid: &Solid, size: f32) -> Grasp {
    let extent = (solid.high - solid.low) / size;
    if extent.y < 0.06 && extent.xz().min_element() > 0.1 { Grasp::FromAbove } else { Grasp::FromTheSide }
}

/// Where the palm of one who faces as `spot` does takes hold, and how wide the object is there.
fn grip(solid: &Solid, spot: Spot, side: Side, size: f32) -> (Vec3, f32) {
    let (middle, outward) = (solid.middle(), spot.left() * side.sign());
    if grasp_of(solid, size) == Grasp::FromAbove {
        // The fingers stay nearly flat on it.
        let place = middle.xz() - spot.forward() * (0.03 * size);
        return (Vec3::new(place.x, solid.high.y + 0.008 * size, place.y), 0.14);
    }
    let height = solid.high.y - solid.low.y;
    let y = solid.low.y + (0.55 * height).max(height - 0.1 * size).max(0.04 * size);
    let corners = || solid.triangles.iter().flatten();
    let extent = |direction: Vec2| corners().map(|it| (*it - middle).xz().dot(direction)).fold(0.0, f32::max);
    let (half_width, near) = (extent(outward), (extent(-spot.forward()) - 0.05 * size).max(0.0));
    let place = middle.xz() + outward * half_width - spot.forward() * (near + 0.012 * size);
    (Vec3::new(place.x, y, place.y), 2.0 * half_width)
}

impl Planner<'_> {
    pub(super) fn held(&self) -> Vec<(usize, Hold)> {
        self.blocking.held_by(&self.blocking.occupants[self.index].id, self.start_ms)
    }

    /// The index of an object that one hand can move, and its triangles where it comes to rest.
    pub(super) fn loose_object(&self, target: &Target) -> Result<(usize, Arc<Solid>)> {
        let index = if let Target::Element(id) = target { self.blocking.find(id) } else { None };
        let (index, occupant) =
            index.map(|index| (index, &self.blocking.occupants[index])).ok_or("that is no object")?;
        let solid = occupant.solid(occupant.course.free_ms(self.start_ms)).ok_or("that is no object")?;
        let (longest, most) = ((solid.high - solid.low).max_element(), LARGEST * self.size);
        if longest > most {
            return Err(format!("it is {longest:.2} m long, and one hand lifts at most {most:.2} m"));
        }
        Ok((index, solid))
    }

    pub(super) fn pick_up(&mut self, target: &Target) -> Result<()> {
        let (index, solid) = self.loose_object(target)?;
        let (occupant, size) = (&self.blocking.occupants[index], self.size);
        let (own, held) = (&self.blocking.occupants[self.index].id, self.held());
        let takers = occupant.course.after(self.start_ms).iter();
        let takers = takers.filter_map(|entry| if let Change::Take(hold) = &entry.change { Some(hold) } else { None });
        match takers.chain(&occupant.course.state(self.start_ms).hold).next() {
            Some(hold) if hold.holder == *own => return Ok(()),
            Some(hold) => return Err(format!("`{}` has it", hold.holder)),
            None => {}
        }
        let (rest_ms, grasp) = (occupant.course.free_ms(self.start_ms), grasp_of(&solid, size));
        let sits_on = |other: &&super::Occupant| other.course.situation(self.start_ms).support.as_ref() == Some(target);
        if let Some(other) = self.blocking.characters().filter(|other| other.id != *own).find(sits_on) {
            return Err(format!("`{}` is on it", other.id));
        }
        let is_free = |side: &Side| held.iter().all(|(_, hold)| hold.side != *side);
        let side = [Side::Right, Side::Left].into_iter().find(is_free).ok_or("both of its hands are full")?;

        let (_, spot) = self.go_and_reach("pickUp", side, grasp, &[(solid.middle(), 0.0)], |_, spot| {
            grip(&solid, spot, side, size).0
        })?;
        let (place, (palm, width)) = (occupant.course.at(rest_ms).now, grip(&solid, spot, side, size));
        let anchor =
            Some(place.to_affine().inverse().transform_point3(palm)).filter(|it| it.is_finite()).unwrap_or_default();
        let turn = (spot.rotation() * grasp.roll(side)).inverse() * place.rotation;
        let hold = Hold { holder: own.clone(), side, grasp, since_ms: 0.0, anchor, turn, width };
        self.handovers.push((index, Change::Take(hold)));
        Ok(())
    }

    /// A `target` that is in a hand names what to put on the floor. Otherwise it is what was picked up last.
    pub(super) fn put_down(&mut self, target: Option<&Target>) -> Result<()> {
        let held = self.held();
        let named =
            held.iter().find(|(index, _)| target == Some(&Target::Element(self.blocking.occupants[*index].id.clone())));
        let (index, hold) = named.or(held.last()).ok_or("it holds nothing")?;
        let occupant = &self.blocking.occupants[*index];
        let (solid, taken) =
            (occupant.solid(self.start_ms).ok_or("it holds nothing")?, occupant.course.at(self.start_ms).now);
        let radius = (solid.high - solid.low).xz().max_element() / 2.0;
        let places = self.places(if named.is_none() { target } else { None }, radius)?;

        // It stands as it stood before, turned as far as its holder has turned since.
        let base = solid.middle().with_y(solid.low.y);
        let placed = |place: Vec3, spot: Spot| {
            let rotation: Quat = spot.rotation() * hold.grasp.roll(hold.side) * hold.turn;
            let translation = place + rotation * taken.rotation.inverse() * (taken.translation - base);
            Transform { translation, rotation, ..taken }
        };
        let palm = |place: Vec3, spot: Spot| placed(place, spot).to_affine().transform_point3(hold.anchor);
        let (place, spot) = self.go_and_reach("drop", hold.side, hold.grasp, &places, palm)?;
        self.handovers.push((*index, Change::Put(hold.holder.clone(), placed(place, spot))));
        Ok(())
    }

    /// Where an object of `radius` can stand, each with a penalty in metres.
    fn places(&self, target: Option<&Target>, radius: f32) -> Result<Vec<(Vec3, f32)>> {
        let (start, size, floor) = (self.spot(), self.size, self.floor);
        let Some(target) = target else {
            let chart = self.chart(start.position)?;
            let side = self.held().last().map_or(0.0, |(_, hold)| hold.side.sign());
            let rings = [0.0, 0.5, 1.0].into_iter().flat_map(|further| {
                let place = move |(spot, turn): (Spot, f32)| {
                    (
                        spot.moved(ASIDE * side * size, (HANDY + further) * size + radius).to_world(Vec3::Y * floor),
                        turn + 4.0 * further,
                    )
                };
                bearings(start.position, start.yaw).step_by(3).map(place)
            });
            let free: Vec<_> =
                rings.filter(|(place, _)| chart.room(place.xz()) > radius + 0.12 * size).take(PLACES).collect();
            return if free.is_empty() { Err("there is no free floor near it".into()) } else { Ok(free) };
        };
        let (point, occupant) = (self.locate(target), self.blocking.occupant_of(target, self.start_ms));
        let (solids, area) = (self.solids(), [point.xz() - 2.0 * size, point.xz() + 2.0 * size]);
        let relief = |solids: &[_], ceiling: f32| Relief::new(solids, area, 0.02 * size, |_| floor, ceiling);
        let surface = match (occupant, target) {
            (Some(occupant), _) if matches!(occupant.kind, OccupantKind::Object) => {
                occupant.solid(occupant.course.free_ms(self.start_ms))
            }
            (Some(super::Occupant { kind: OccupantKind::Target, .. }), _) | (_, Target::Point(_)) => None,
            _ => return Err("that is neither an object nor a point".into()),
        };
        // A point means the surface under it, and one at floor level the topmost.
        let Some(surface) = surface else {
            let ceiling = if point.y > floor + 0.1 * size { point.y + 0.05 * size } else { floor + 1.5 * size };
            return Ok(vec![(point.with_y(relief(&solids, ceiling).height(point.xz()).unwrap_or(floor)), 0.0)]);
        };
        let ceiling = floor + self.body.height() * self.scale;
        let own = relief(&[surface], ceiling);
        let (middle, _) = own.largest_level(floor, ceiling - 0.01).ok_or("it has no surface within reach")?;
        let all = relief(&solids, middle.y + 0.4 * size);
        let is_clear = |place: &Vec3, margin: f32| {
            let rim = [0.5, 1.0].into_iter().flat_map(|share| {
                bearings(place.xz(), 0.0).step_by(2).map(move |(spot, _)| spot.moved(0.0, share * margin).position)
            });
            rim.chain([place.xz()])
                .all(|it| all.height(it).is_some_and(|height| (height - place.y).abs() < 0.012 * size))
        };
        let level = own.points().filter(|place| (place.y - middle.y).abs() < 0.06).step_by(3);
        let mut free: Vec<Vec3> = level.filter(|place| is_clear(place, radius + 0.06 * size)).collect();
        if free.is_empty() && is_clear(&middle, (0.3 * radius).min(0.02)) {
            free.push(middle);
        }
        // The nearest, and others spread over the surface in case that one cannot be reached.
        let cost = |place: &Vec3| place.xz().distance(start.position) + 0.6 * place.distance(middle);
        free.sort_by(|a, b| cost(a).total_cmp(&cost(b)));
        let at_hand = self.journey.front().moved(0.0, 0.1 * size).position;
        let nearest = free.iter().min_by(|a, b| a.xz().distance(at_hand).total_cmp(&b.xz().distance(at_hand)));
        let spread = free.iter().step_by(free.len().div_ceil(PLACES).max(1)).chain(nearest);
        let spread: Vec<_> = spread.map(|it| (*it, cost(it))).collect();
        if spread.is_empty() { Err("it has no free, level place that is large enough".into()) } else { Ok(spread) }
    }

    /// Reaches for the best of `places`, after a walk if one is needed. Returns that place and the character's spot.
    /// `palm` gives where the hand goes for a place, for one who stands on a spot.
    fn go_and_reach(
        &mut self,
        name: &'static str,
        side: Side,
        grasp: Grasp,
        places: &[(Vec3, f32)],
        palm: impl Fn(Vec3, Spot) -> Vec3,
    ) -> Result<(Vec3, Spot)> {
        let (body, size, floor, start) = (self.body, self.size, Vec3::Y * self.floor, self.journey.front());
        let reaches = |place: Vec3, situation: &Situation| {
            self.journey.can_reach(body, situation, side, palm(place, situation.spot) - floor)
        };
        let is_handy = |place: &Vec3| {
            let own = start.to_own(*place) / size;
            let ahead = if self.support().is_some() { -0.3..0.5 } else { 0.25..0.62 };
            ahead.contains(&own.z)
                && (-0.15..0.4).contains(&(own.x * side.sign()))
                && self.journey.can_reach(body, self.journey.end(), side, palm(*place, start) - floor)
        };
        if let Some(place) = places.iter().map(|(place, _)| *place).find(is_handy) {
            self.journey.reach(body, name, side, grasp, palm(place, start) - floor);
            return Ok((place, start));
        }
        let first = places.first().map_or(Vec3::ZERO, |(place, _)| *place);
        let mut chart = self.chart(first.xz())?;
        let (mut goals, mut meant) = (Vec::new(), Vec::new());
        for &(place, penalty) in places {
            let approach = Spot::facing(place.xz(), start.position - place.xz());
            let stand = |out: Spot, distance: f32| {
                let spot = Spot::facing(out.moved(0.0, distance * size).position, -out.forward());
                spot.moved(-ASIDE * size * side.sign(), 0.0)
            };
            // How far the hand gets hardly depends on the bearing.
            let furthest =
                DISTANCES.into_iter().filter(|it| reaches(place, &Situation::standing(stand(approach, *it))));
            let distances: Vec<f32> = furthest.collect();
            for (out, _) in bearings(place.xz(), approach.yaw) {
                let Some(distance) = distances.iter().find(|it| chart.is_free(stand(out, **it).position)) else {
                    continue;
                };
                let end = stand(out, *distance);
                if *distance < 0.5 && places.len() > 1 || reaches(place, &Situation::standing(end)) {
                    goals.push(Goal { approach: end.position, end, penalty: penalty + 5.0 * (distance - HANDY).abs() });
                    meant.push(place);
                }
            }
        }
        if goals.is_empty() {
            return Err(format!("no hand gets there, {:.2} m up, from anywhere that it can stand", first.y - floor.y));
        }
        let reach = |journey: &mut pml_motion::Journey, goal: usize| {
            journey.reach(body, name, side, grasp, palm(meant[goal], journey.end().spot) - floor);
        };
        let goal = self.travel(&mut chart, first.xz(), &goals, reach)?;
        self.journey.contact_ms().ok_or("its hand does not get there")?;
        Ok((meant[goal], self.spot()))
    }
}
