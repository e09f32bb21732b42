//! Where the feet go along a path. A walk, a turn on the spot and a side step are all one list of footfalls.

use glam::{Vec2, Vec3Swizzles};

use super::Spot;
use crate::foot::Foot;
use crate::{Body, Side};

/// A full step, as a share of the leg's length, as in the captured walks of this cadence.
pub(super) const STEP: f32 = 0.86;
/// The first and the last step are this share of the others.
const SHORT_STEP: f32 = 0.7;
/// Up to this far, as a share of the leg's length, one steps sideways or back without turning first.
const SHUFFLE: f32 = 0.5;
/// In radians: how far a foot turns away from the other, and how far toward it.
const OPENING: f32 = 1.6;
const CLOSING: f32 = 0.32;
/// In metres on an adult: how far from the line of a walk the ankles are, with narrow shoulders and with broad.
const HALF_TRACK: [f32; 2] = [0.052, 0.07];
const LEAST_APART: f32 = 0.12;
/// Radians by which the toes point further ahead in a walk than in standing.
const TOE_IN: f32 = 0.06;

#[derive(Clone, Copy, Debug)]
pub(super) struct Footfall {
    pub side: Side,
    /// The foot is where it would be if the character stood on this spot, and then `offset` to the left and ahead.
    pub spot: Spot,
    pub offset: Vec2,
    /// Radians by which it is then turned inward about its ankle.
    pub toe_in: f32,
}

impl Footfall {
    /// As in standing on `spot`.
    pub fn at(side: Side, spot: Spot) -> Footfall {
        Footfall { side, spot, offset: Vec2::ZERO, toe_in: 0.0 }
    }

    /// The spot on which the character would have to stand to have the foot there.
    pub fn print(&self) -> Spot {
        self.spot.moved(self.offset.x, self.offset.y)
    }
}

/// A line of straight pieces, measured along its length.
struct Polyline<'a> {
    points: &'a [Vec2],
    /// To each point.
    distances: Vec<f32>,
}

impl Polyline<'_> {
    fn new(points: &[Vec2]) -> Polyline<'_> {
        let mut distances = vec![0.0];
        points.windows(2).for_each(|pair| distances.push(distances[distances.len() - 1] + pair[0].distance(pair[1])));
        Polyline { points, distances }
    }

    fn length(&self) -> f32 {
        self.distances[self.distances.len() - 1]
    }

    /// The line must have two points.
    fn at(&self, distance: f32) -> Vec2 {
        let next = self.distances.partition_point(|&own| own < distance).clamp(1, self.points.len() - 1);
        let (from, to) = (self.distances[next - 1], self.distances[next]);
        self.points[next - 1].lerp(self.points[next], ((distance - from) / (to - from).max(1e-6)).clamp(0.0, 1.0))
    }

    fn heading(&self, from: f32, to: f32) -> f32 {
        Spot::facing(Vec2::ZERO, self.at(to) - self.at(from)).yaw
    }
}

struct Stepper<'a> {
    body: &'a Body,
    falls: Vec<Footfall>,
    spot: Spot,
    next: Side,
}

impl Stepper<'_> {
    /// As much of `turn` as the next foot can take.
    fn allowed(&self, turn: f32, opening: f32) -> f32 {
        (turn * self.next.sign()).clamp(-CLOSING, opening) * self.next.sign()
    }

    /// `striding` goes from 0 for a foot that is put down as in standing, to 1 for one in a straight walk.
    fn step(&mut self, position: Vec2, turn: f32, striding: f32) {
        let (body, size) = (self.body, self.body.stature());
        let standing = self.falls.last().map_or(self.spot, Footfall::print);
        let other = standing.to_world(Foot::standing(body, self.next.opposite()).ankle);
        self.spot = Spot { position, yaw: self.spot.yaw + turn };
        // In a walk the feet come nearer to the line than they stand, and neither is ahead of its turn.
        let half_track = (HALF_TRACK[0] + (HALF_TRACK[1] - HALF_TRACK[0]) * body.breadth()) * size;
        let inward = (body.joints[Side::Left.foot()].x.abs() - half_track).max(0.0);
        let stagger = Foot::standing(body, self.next).ankle.z - body.joints[self.next.upper_leg()].z;
        let offset = Vec2::new(-inward * self.next.sign(), -stagger) * striding;
        let mut fall = Footfall { side: self.next, spot: self.spot, offset, toe_in: TOE_IN * striding };
        // A foot comes down in line with the other only well ahead of it.
        let between = Spot { position: other.xz(), yaw: self.spot.yaw - turn / 2.0 };
        let apart = between.to_own(fall.print().to_world(Foot::standing(body, self.next).ankle));
        let widest = (LEAST_APART * size).min(1.3 * body.joints[Side::Left.foot()].x.abs());
        let short = (0.3 * size - 0.5 * apart.z.abs()).clamp(0.0, widest) - apart.x * self.next.sign();
        fall.offset += Vec2::from_angle(turn / 2.0) * self.next.sign() * short.max(0.0);
        self.falls.push(fall);
        self.next = self.next.opposite();
    }

    fn follow(&mut self, line: &Polyline, end: Spot) {
        let body = self.body;
        let full = STEP * body.leg_length();
        let (mut done, mut last) = (0.0, 0.0_f32);
        while done < line.length() - 1e-4 {
            let left = line.length() - done;
            let wanted = self.spot.turn_to(line.heading(done, done + 1.3 * full));
            let turn = self.allowed(wanted, if last > 0.5 * full { 0.9 } else { OPENING });
            // One slows down until the hips point the way, and for a bend ahead.
            let astray = (wanted - turn).abs();
            let bend =
                Spot { yaw: self.spot.yaw + wanted, ..end }.turn_to(line.heading(done + full, done + 2.0 * full));
            let bend = if left > 1.5 * full { bend.abs() } else { 0.0 };
            let share = (1.0 - astray / 1.4).max(0.0) * (1.0 - 0.25 * turn.abs().max(bend)).max(0.5);
            // The outer foot does not step far across the other.
            let across = (-(wanted - turn) * self.next.sign()).clamp(0.0, 1.5).sin();
            let longest = (full * share).min(last + SHORT_STEP * full).min(0.14 * body.stature() / across.max(0.01));
            let steps = (left / full + 0.9 - SHORT_STEP).ceil().max(1.0);
            let length = (left / (steps - 1.0 + SHORT_STEP)).min(left);
            let length = if length > 1.1 * longest { longest.min(0.6 * left) } else { length };
            (done, last) = (done + length, length);
            if done < line.length() - 1e-4 {
                self.step(line.at(done), turn, (length / full) * (1.0 - turn.abs() / 0.6).max(0.0));
            } else {
                // The last step brakes, and begins the turn at the end.
                let rest = Spot { yaw: self.spot.yaw + wanted, ..end }.turn_to(end.yaw);
                self.step(line.at(done), self.allowed(wanted + rest.clamp(-0.9, 0.9), 1.1), 0.0);
            }
        }
    }

    /// Steps on the spot until both feet stand as they do at rest.
    fn close(&mut self) {
        let is_astray = self.falls.last().is_some_and(|fall| fall.offset != Vec2::ZERO);
        for _ in 0..=usize::from(is_astray) {
            self.falls.push(Footfall::at(self.next, self.spot));
            self.next = self.next.opposite();
        }
    }

    /// Turns and shuffles onto `end`. Neither foot ever crosses the other.
    fn settle(&mut self, end: Spot) {
        let body = self.body;
        let mut turn = self.spot.turn_to(end.yaw);
        // Half a circle goes the way that the next foot opens.
        if turn.abs() > 2.7 && turn * self.next.sign() < 0.0 {
            turn -= std::f32::consts::TAU * turn.signum();
        }
        while turn.abs() > 1e-3 || self.spot.position.distance(end.position) > 1e-4 {
            let pairs = ((turn.abs() + CLOSING) / (OPENING + CLOSING)).ceil().max(1.0);
            let taken = self.allowed(turn, (turn.abs() - (pairs - 1.0) * CLOSING) / pairs);
            let way = (end.position - self.spot.position).clamp_length_max(0.42 * body.leg_length());
            let outward = Spot { yaw: self.spot.yaw + taken / 2.0, ..self.spot }.left() * self.next.sign();
            let crossing = (-way.dot(outward) - 0.03 * body.stature()).max(0.0);
            self.step(self.spot.position + way + outward * crossing, taken, 0.0);
            turn -= taken;
        }
    }
}

/// From `start` along `path` and then onto `end`, which is at the path's end or a shuffle away. The last footfall
/// brings the feet together. There is none if there is nowhere to go.
pub(super) fn plan(body: &Body, start: Spot, path: &[Vec2], end: Spot) -> Vec<Footfall> {
    let line = Polyline::new(path);
    let walks = line.length() > SHUFFLE * body.leg_length();
    let turn = start.turn_to(if walks { line.heading(0.0, body.leg_length()) } else { end.yaw });
    let way = end.position - start.position;
    if !walks && turn.abs() < 0.05 && way.length() < 0.02 * body.stature() {
        return Vec::new();
    }
    let beginning_with = |next: Side| {
        let mut stepper = Stepper { body, falls: Vec::new(), spot: start, next };
        if walks {
            stepper.follow(&line, end);
        }
        stepper.settle(end);
        stepper.close();
        stepper.falls
    };
    // The foot on the inside of the turn goes first, unless the other saves a step.
    let leftward = if turn.abs() > 0.1 { turn } else { way.dot(start.left()) };
    let inside = if leftward > 0.0 { Side::Left } else { Side::Right };
    let (usual, other) = (beginning_with(inside), beginning_with(inside.opposite()));
    if other.len() < usual.len() { other } else { usual }
}

#[cfg(test)]
mod tests {
    use glam::vec2;

    use super::*;

    #[test]
    fn any_way_ends_on_its_spot_in_few_steps_of_alternate_feet() {
        let (body, mut random) = (Body::average(), fastrand::Rng::with_seed(1));
        for _ in 0..2000 {
            let mut number = |most: f32| (random.f32() * 2.0 - 1.0) * most;
            let reach = number(2.0).powi(2);
            let start = Spot { position: Vec2::ZERO, yaw: number(7.0) };
            let path = [Vec2::ZERO, vec2(number(reach), number(reach)), vec2(number(reach), number(reach))];
            let end = Spot { position: path[2] + vec2(number(0.2), number(0.2)), yaw: number(7.0) };
            let falls = plan(&body, start, &path, end);
            let last = falls.last().map_or(start, |fall| fall.spot);
            assert!(last.position.distance(end.position) < 0.03 && last.turn_to(end.yaw).abs() < 0.05);
            assert!(falls.len() as f32 <= Polyline::new(&path).length() / 0.5 + 14.0, "{} for {path:?}", falls.len());
            for pair in falls.windows(2) {
                assert_ne!(pair[0].side, pair[1].side);
                assert!(pair[0].spot.position.distance(pair[1].spot.position) < 0.82);
            }
        }
    }
}
