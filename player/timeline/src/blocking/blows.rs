//! Rough play: pushing someone, being knocked back or down, and sweeping things off a table.

use glam::{Vec2, Vec3, Vec3Swizzles, vec3};
use pml_messages::Target;
use pml_motion::{Bone, Journey, Repose, Side, Situation, Spot, Transform};

use super::OccupantKind;
use super::course::Change;
use super::errands::{Planner, Result, bearings, facing_back};
use super::flight::Flight;
use super::handling::{DISTANCES, HANDY, LARGEST};
use crate::navigation::{Chart, Goal, Relief, Solid};

/// In metres for an adult: from the feet of one who pushes to the other's, and how far a blow drives one back.
const PUSHING_DISTANCES: [f32; 2] = [0.7, 0.6];
const RETREATS: [f32; 3] = [0.55, 0.35, 0.15];
/// In metres a second for an adult, tried in turn.
const SWEEP_SPEEDS: [f32; 3] = [2.2, 1.6, 2.9];
/// Radians by which a sweep goes ahead of straight across.
const SWEEP_AHEAD: f32 = 0.35;
/// In metres for an adult: what is this near to a swept object goes with it, and the longest way to an edge.
const HEAP: f32 = 0.05;
const LONGEST_SLIDE: f32 = 2.0;

/// One way to sweep.
struct Swipe {
    side: Side,
    palm: Vec3,
    way: Vec2,
    flights: Vec<(usize, Flight)>,
}

/// What a sweep takes, each with its occupant, and the surface that it stands on.
struct Heap {
    things: Vec<(usize, Transform, (Vec3, Vec3))>,
    level: f32,
    surface: Relief,
}

impl Planner<'_> {
    pub(super) fn push(&mut self, target: &Target) -> Result<()> {
        let other = self.blocking.named(target, self.start_ms).filter(|it| matches!(it.kind, OccupantKind::Character));
        let course = &other.ok_or("that is no character")?.course;
        let theirs = course.body().ok_or("that is no humanoid")?;
        if course.situation(self.start_ms).repose() != Repose::Standing {
            return Err("that character is not standing".into());
        }
        let at = course.at(course.free_ms(self.start_ms));
        let (spot, shoulder) = (at.spot(), theirs.joints[Bone::LeftUpperArm]);
        let height = shoulder.y - 0.06 * theirs.stature();
        let (chest, scale) = (theirs.shape.slice(height), at.ground.scale.x);
        let floor = Vec3::Y * (at.ground.translation.y - self.floor);
        if (floor.y + height * scale - self.body.joints[Bone::LeftUpperArm].y * self.scale).abs() > 0.6 * self.size {
            return Err("its shoulders are out of reach".into());
        }
        // Where the palms meet the upper body, for one who comes from the direction in which `out` looks.
        let palms = |out: Spot| {
            let turn = spot.turn_to(out.yaw);
            let depth = if turn.cos() > 0.0 { chest.front - 0.02 * theirs.stature() } else { -chest.back };
            let near = (depth * turn.cos()).hypot(1.3 * shoulder.x * turn.sin());
            let apart = shoulder.x * (0.4 + 0.4 * turn.cos().abs());
            Side::BOTH.map(|side| out.to_world(vec3(-side.sign() * apart, height, near) * scale) + floor)
        };
        let (mut goals, mut outs) = (Vec::new(), Vec::new());
        for (ring, distance) in PUSHING_DISTANCES.into_iter().enumerate() {
            for (out, aside) in bearings(spot.position, spot.yaw) {
                goals.push(facing_back(out, distance * self.size, ring as f32 + 4.0 * aside));
                outs.push(out);
            }
        }
        let (mut chart, body) = (self.chart(spot.position)?, self.body);
        let push = |journey: &mut Journey, goal: usize| journey.push(body, palms(outs[goal]));
        self.travel(&mut chart, spot.position, &goals, push).map(drop)
    }

    /// Drives the character backward, as straight as there is room for. Who goes down lets go of what it holds.
    pub(super) fn stumble(&mut self, repose: Repose) -> Result<()> {
        if self.journey.end().repose() != Repose::Standing {
            return Err("it is not standing".into());
        }
        let (start, size) = (self.spot(), self.size);
        let mut chart = self.chart(start.position)?;
        // Whoever has dealt the blow is close, and no obstacle.
        chart.bystanders.retain(|other| start.bearing(other.ends[1]).abs() > 1.0);
        let sprawl = if repose == Repose::Standing { 0.0 } else { self.journey.floor_setback(self.body) + 0.3 * size };
        let least = chart.room(start.position).min(chart.radius) - 0.02;
        let has_room = |end: &Spot| {
            let last = end.moved(0.0, -sprawl).position;
            chart.room(last) >= chart.radius && chart.line(start.position, last).all(|it| chart.room(it) >= least)
        };
        let turns = [0.0, 0.25, -0.25, 0.5, -0.5, 0.8, -0.8, 1.2, -1.2, 1.6, -1.6].into_iter();
        let mut ends = turns
            .flat_map(|turn| RETREATS.map(|back| Spot { yaw: start.yaw + turn, ..start }.moved(0.0, -back * size)));
        let end = ends.find(has_room).ok_or("there is no free floor behind it")?;
        self.journey.stumble(self.body, end, repose);

        if repose == Repose::Standing {
            return Ok(());
        }
        // Whoever falls lets go of what they hold.
        let own = &self.blocking.occupants[self.index].id;
        for (index, hold) in self.held() {
            let course = &self.blocking.occupants[index].course;
            let Some(model) = course.model() else { continue };
            let hand = self.body.joints[hold.side.upper_arm()] + vec3(0.0, -0.6, 0.62) * self.body.arm_length();
            let (taken, rotation) = (course.at(self.start_ms).now, start.rotation() * hold.turn);
            let palm = start.to_world(hand * self.scale) + Vec3::Y * self.floor;
            let from = Transform { translation: palm - rotation * (taken.scale * hold.anchor), rotation, ..taken };
            let flight = |speed: f32| {
                let velocity = (start.left() * hold.side.sign() - start.forward() * 0.8) * speed * size;
                Flight::new(from, model.bounds, velocity, 0.0, self.floor, 1.5 * hold.side.sign())
            };
            let is_clear = |it: &Flight| it.landing().iter().all(|point| chart.room(*point) > 0.12 * size);
            let flight = [1.1, 0.7, 0.3].map(flight).into_iter().find(is_clear).unwrap_or(flight(0.0));
            self.handovers.push((index, Change::Toss(own.clone(), flight)));
        }
        Ok(())
    }

    pub(super) fn sweep(&mut self, target: &Target) -> Result<()> {
        let (index, solid) = self.loose_object(target)?;
        if self.blocking.occupants[index].course.state(self.start_ms).hold.is_some() {
            return Err("it is in a hand".into());
        }
        let (body, size, floor, start) = (self.body, self.size, Vec3::Y * self.floor, self.spot());
        if solid.low.y < self.floor + 0.1 * size {
            return Err("it is on the floor".into());
        }
        let (heap, middle) = (self.heap(&solid), solid.middle());
        let mut chart = self.chart(middle.xz())?;
        let camera = (self.locate(&Target::ActiveCamera) - middle).xz().normalize_or(Vec2::Y);
        let held = self.held();
        let (mut goals, mut swipes) = (Vec::new(), Vec::new());
        for side in [Side::Right, Side::Left].into_iter().filter(|side| held.iter().all(|it| it.1.side != *side)) {
            let way = |spot: Spot| spot.forward() * SWEEP_AHEAD.sin() - spot.left() * side.sign() * SWEEP_AHEAD.cos();
            let palm = |spot: Spot| {
                let behind = solid.triangles.iter().flatten().map(|it| (middle - *it).xz().dot(way(spot)));
                let point = middle.xz() - way(spot) * behind.fold(0.0, f32::max);
                vec3(point.x, middle.y.max(heap.level + 0.06 * size), point.y)
            };
            let reaches =
                |spot: Spot| self.journey.can_reach(body, &Situation::standing(spot), side, palm(spot) - floor);
            let stand =
                |out: Spot, distance: f32| Spot::facing(out.moved(0.0, distance * size).position, -out.forward());
            // How far the hand gets hardly depends on the bearing.
            let out = Spot::facing(middle.xz(), camera);
            let distances: Vec<f32> = DISTANCES.into_iter().filter(|it| reaches(stand(out, *it))).collect();
            let around = bearings(middle.xz(), out.yaw).filter_map(|(out, _)| {
                let distance = distances.iter().find(|it| chart.is_free(stand(out, **it).position))?;
                // A blow is best seen from the front.
                Some((stand(out, *distance), 2.0 + 5.0 * (distance - HANDY).abs() + out.forward().dot(camera)))
            });
            let own = start.to_own(middle) / size;
            let is_handy = (0.25..0.7).contains(&own.z) && own.x.abs() < 0.3 && reaches(start);
            for (end, penalty) in around.chain(is_handy.then_some((start, -2.0))) {
                let Some((flights, to_edge)) = self.scatter(&heap, &chart, end, way(end)) else { continue };
                goals.push(Goal { approach: end.position, end, penalty: penalty + 2.0 * to_edge });
                swipes.push(Swipe { side, palm: palm(end) - floor, way: way(end), flights });
            }
        }
        if goals.is_empty() {
            return Err("no free hand can send it to a free occupant of floor".into());
        }
        let sweep = |journey: &mut Journey, goal: usize| {
            journey.sweep(body, swipes[goal].side, swipes[goal].palm, swipes[goal].way);
        };
        let goal = self.travel(&mut chart, middle.xz(), &goals, sweep)?;
        self.journey.contact_ms().ok_or("its hand does not get there")?;
        let own = &self.blocking.occupants[self.index].id;
        self.handovers.extend(swipes[goal].flights.iter().map(|&(index, it)| (index, Change::Toss(own.clone(), it))));
        Ok(())
    }

    /// `solid`, and the small things that lie on it or against it.
    fn heap(&self, solid: &Solid) -> Heap {
        let (near, area) = (HEAP * self.size, LONGEST_SLIDE * self.size);
        let (taken, left): (Vec<_>, Vec<_>) = self.solids().into_iter().partition(|other| {
            let touches = other.low.cmple(solid.high + near).all() && other.high.cmpge(solid.low - near).all();
            touches && other.low.y > solid.low.y - 0.01 && (other.high - other.low).max_element() <= LARGEST * self.size
        });
        let thing = |solid: &Solid| {
            let index = self.blocking.find(&solid.id)?;
            let course = &self.blocking.occupants[index].course;
            Some((index, course.at(course.free_ms(self.start_ms)).now, course.model()?.bounds))
        };
        let (level, middle) = (solid.low.y, solid.middle().xz());
        let surface =
            Relief::new(&left, [middle - area, middle + area], 0.03 * self.size, |_| level - 0.1, level + 0.02);
        Heap { things: taken.iter().filter_map(|it| thing(it)).collect(), level, surface }
    }

    /// The flight of each thing of a heap that one on `spot` sends along `way`, and the furthest that one slides.
    fn scatter(&self, heap: &Heap, chart: &Chart, spot: Spot, way: Vec2) -> Option<(Vec<(usize, Flight)>, f32)> {
        let (mut flights, mut furthest) = (Vec::<(usize, Flight)>::new(), 0.0f32);
        for (count, &(index, from, bounds)) in heap.things.iter().enumerate() {
            let middle = from.to_affine().transform_point3(bounds.0.midpoint(bounds.1)).xz();
            let radius = ((bounds.1 - bounds.0) * from.scale).abs().max_element() / 2.0;
            let fly = |(turn, speed): (f32, f32)| {
                let way = Vec2::from_angle(turn).rotate(way);
                let mut steps = (0..=50).map(|step| step as f32 / 50.0 * LONGEST_SLIDE * self.size);
                let to_edge = steps.find(|it| heap.surface.height(middle + way * *it).is_none())? + 0.4 * radius;
                let spin = if count % 2 == 0 { 0.9 } else { -1.7 };
                let flight = Flight::new(from, bounds, way * speed * self.size.sqrt(), to_edge, self.floor, spin);
                let [lands, rests] = flight.landing();
                let is_apart = flights.iter().all(|(_, other)| other.landing()[1].distance(rests) > 2.4 * radius);
                let is_free = |it: Vec2| chart.room(it) > radius && it.distance(spot.position) > radius + chart.radius;
                (is_apart && is_free(lands) && is_free(rests)).then_some((flight, to_edge))
            };
            let mut tries = [0.0, 0.3, -0.3].into_iter().flat_map(|turn| SWEEP_SPEEDS.map(|speed| (turn, speed)));
            let (flight, to_edge) = tries.find_map(fly)?;
            flights.push((index, flight));
            furthest = furthest.max(to_edge);
        }
        Some((flights, furthest))
    }
}
