//! One body action from start to end: steps and keyed movements, one after another.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles, vec3};

use super::gait::Gait;
use super::keys::{Attitude, Keys};
use super::repose::{self, FLOOR_SETBACK, Mat};
use super::{Carriage, FOLLOW_THROUGH_MS, Grasp, Seat, Spot, blows, chair, handling, stumble};
use crate::{Body, Bone, Side, Target, trunk};

/// Getting up from the floor or a bed takes this share of the time of going down.
const RISING: f32 = 0.9;
/// Sitting down begins so long before the last step has ended, and a walk so long before one is upright.
const INTO_SITTING_MS: f32 = 620.0;
const INTO_WALKING_MS: f32 = 450.0;
/// For so long before it sits down a character has its eyes on the seat.
const EYEING_MS: f32 = 1500.0;
/// So long before it has sat down, its feet and hands are free to take a posture.
const SETTLING_MS: f32 = 1000.0;
/// The head follows the eyes by about this time, so they are sent ahead.
const GAZE_LEAD_MS: f32 = 330.0;
/// A reach that is stopped turns back in this time, if it is further than `POINT_OF_NO_RETURN_MS` from its object.
const TURN_BACK_MS: f32 = 400.0;
const POINT_OF_NO_RETURN_MS: f32 = 650.0;
/// One who is knocked down lets go of things so soon.
const LETTING_GO_MS: f32 = 90.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Repose {
    Standing,
    Sitting,
    Lying,
}

/// Where and how a character is between two journeys.
#[derive(Clone, Debug, Default)]
pub struct Situation {
    pub spot: Spot,
    /// What it sits or lies on, if not the floor.
    pub support: Option<Target>,
    /// For each movement that has taken it down: the way back up, and how it left the character.
    descent: Vec<(Arc<Keys>, Repose)>,
}

impl Situation {
    pub fn standing(spot: Spot) -> Situation {
        Situation { spot, ..Situation::default() }
    }

    pub fn repose(&self) -> Repose {
        self.descent.last().map_or(Repose::Standing, |(_, repose)| *repose)
    }

    fn attitude(&self, body: &Body) -> Attitude {
        self.descent.last().map_or_else(|| Attitude::standing(body), |(keys, _)| keys.first())
    }

    fn is_on_seat(&self) -> bool {
        self.support.is_some() && self.repose() == Repose::Sitting
    }
}

#[derive(Clone, Debug)]
enum Motion {
    Steps(Gait),
    /// Steps on the spot that are taken back from this time on.
    Retraced(Gait, f32),
    Down(Keys),
    Up(Arc<Keys>),
    Reach {
        keys: Keys,
        side: Side,
        contact_ms: f32,
        stopped_ms: Option<f32>,
    },
    /// Given or taken. It cannot be stopped, and no gesture takes the hands that it moves.
    Blow {
        keys: Keys,
        contact_ms: f32,
        look: Vec3,
    },
}

#[derive(Clone, Debug)]
struct Part {
    name: &'static str,
    start_ms: f32,
    motion: Motion,
    after: Situation,
}

impl Part {
    fn end_ms(&self) -> f32 {
        self.start_ms
            + match &self.motion {
                Motion::Steps(gait) => gait.duration_ms(),
                Motion::Reach { stopped_ms: Some(ms), .. } | Motion::Retraced(_, ms) => 2.0 * ms + TURN_BACK_MS,
                Motion::Reach { keys, .. } | Motion::Blow { keys, .. } | Motion::Down(keys) => keys.duration_ms(),
                Motion::Up(keys) => keys.duration_ms(),
            }
    }
}

/// The time in a movement that slows down from `stopped_ms` on, and then runs backward.
fn turned_back(time_ms: f32, stopped_ms: f32) -> f32 {
    let since = (time_ms - stopped_ms).max(0.0);
    let turning = since.min(TURN_BACK_MS);
    time_ms - turning * turning / TURN_BACK_MS - 2.0 * (since - turning)
}

/// Each method that plans adds to the end. All calls on one journey must be given the same body.
#[derive(Clone, Debug)]
pub struct Journey {
    /// World metres in one of the body's.
    scale: f32,
    start: Situation,
    parts: Vec<Part>,
    /// Its length over its natural length.
    stretch: f32,
}

impl Journey {
    pub fn new(scale: f32, start: Situation) -> Journey {
        Journey { scale, start, parts: Vec::new(), stretch: 1.0 }
    }

    pub fn duration_ms(&self) -> f32 {
        self.natural_ms() * self.stretch
    }

    pub fn start(&self) -> &Situation {
        &self.start
    }

    pub fn end(&self) -> &Situation {
        self.parts.last().map_or(&self.start, |part| &part.after)
    }

    /// When an object changes hands or a blow lands, if either happens.
    pub fn contact_ms(&self) -> Option<f32> {
        self.parts.iter().find_map(|part| match part.motion {
            Motion::Reach { contact_ms, stopped_ms: None, .. } | Motion::Blow { contact_ms, .. } => {
                Some((part.start_ms + contact_ms) * self.stretch)
            }
            _ => None,
        })
    }

    /// Plays it `stretch` times as slowly.
    pub fn stretch(&mut self, stretch: f32) {
        self.stretch = stretch;
    }

    fn natural_ms(&self) -> f32 {
        self.parts.last().map_or(0.0, Part::end_ms)
    }

    fn add(&mut self, name: &'static str, motion: Motion, after: Situation) {
        // Steps run into sitting down, and getting up into steps. Less than half of them is shared with either.
        let shared_ms = match (self.parts.last().map(|part| &part.motion), &motion) {
            (Some(Motion::Steps(gait)), Motion::Down(_)) if after.is_on_seat() => {
                INTO_SITTING_MS.min(0.45 * gait.duration_ms())
            }
            (Some(Motion::Up(_)), Motion::Steps(gait)) => INTO_WALKING_MS.min(0.45 * gait.duration_ms()),
            _ => 0.0,
        };
        self.parts.push(Part { name, start_ms: self.natural_ms() - shared_ms, motion, after });
    }

    fn descend(&mut self, name: &'static str, keys: Keys, repose: Repose, support: Option<Target>) {
        let up = keys.reversed(RISING);
        self.descend_by(name, [keys, up], repose, support);
    }

    fn descend_by(&mut self, name: &'static str, [down, up]: [Keys; 2], repose: Repose, support: Option<Target>) {
        let mut after = Situation { support, ..self.end().clone() };
        after.descent.push((Arc::new(up), repose));
        self.add(name, Motion::Down(down), after);
    }

    /// Gets up until the character is in `repose`. On a bed, it sits on the edge.
    pub fn rise(&mut self, repose: Repose) {
        while self.end().repose() > repose {
            let mut after = self.end().clone();
            let Some((keys, _)) = after.descent.pop() else { return };
            after.support.take_if(|_| after.descent.is_empty());
            self.add("stand", Motion::Up(keys), after);
        }
    }

    /// Gets up, walks along `path` and turns onto `end`, which may be a small step from the path's end.
    pub fn walk(&mut self, body: &Body, path: &[Vec2], end: Spot) {
        self.rise(Repose::Standing);
        let own = 1.0 / self.scale;
        let path: Vec<Vec2> = path.iter().map(|point| *point * own).collect();
        if let Some(gait) = Gait::new(body, self.scale, self.end().spot.scaled(own), &path, end.scaled(own)) {
            let after = Situation::standing(gait.end().scaled(self.scale));
            self.add(if gait.travels { "walk" } else { "turn" }, Motion::Steps(gait), after);
        }
    }

    /// Where to stand to sit down on `seat`.
    pub fn spot_before(&self, body: &Body, seat: &Seat) -> Spot {
        seat.edge.moved(0.0, seat.scaled(1.0 / self.scale).fit(body).1 * self.scale)
    }

    /// How far behind its spot a character that sits or lies on the floor has its hips.
    pub fn floor_setback(&self, body: &Body) -> f32 {
        FLOOR_SETBACK * body.leg_length() * self.scale
    }

    /// Whether the character stands so nearly on [`Journey::spot_before`] the seat that it can sit down without a step.
    pub fn stands_before(&self, body: &Body, seat: &Seat) -> bool {
        let (own, due) = (self.end().spot, self.spot_before(body, seat));
        let off = due.to_own(own.to_world(Vec3::ZERO)) / (self.scale * body.stature());
        let is_near = off.x.abs() < 0.04 && (-0.03..0.1).contains(&off.z) && due.turn_to(own.yaw).abs() < 0.12;
        is_near && self.end().repose() == Repose::Standing
    }

    /// The character must [stand before](Journey::stands_before) the seat. Where it `is_cramped`, it bows less.
    pub fn sit_on(&mut self, body: &Body, seat: &Seat, support: Target, is_cramped: bool) {
        // One who turns their back on a seat sees it last over the outer shoulder.
        let side = match self.parts.last().map(|part| &part.motion) {
            Some(Motion::Steps(gait)) if gait.final_turn() < -0.1 => Side::Left,
            _ => Side::Right,
        };
        let before = seat.edge.to_own(self.end().spot.to_world(Vec3::ZERO)).z / self.scale;
        let seat = seat.scaled(1.0 / self.scale);
        let approach = chair::Approach { before, side, is_cramped };
        let keys = [chair::sit_down(body, &seat, approach), chair::get_up(body, &seat, approach)];
        self.descend_by("sit", keys, Repose::Sitting, Some(support));
    }

    /// Swings the legs round from the edge that the character sits on to another of the same seat, as at a desk.
    pub fn swivel(&mut self, body: &Body, seat: &Seat) {
        let (from, to, own) = (self.end().spot, self.spot_before(body, seat), 1.0 / self.scale);
        let spot = Spot { position: from.to_own(to.to_world(Vec3::ZERO)).xz() * own, yaw: from.turn_to(to.yaw) };
        let keys = chair::swivel(body, self.end().attitude(body), &seat.scaled(own), spot);
        self.descend("sit", keys, Repose::Sitting, self.end().support.clone());
    }

    /// Where the feet are at the end, and the way that the body faces.
    pub fn front(&self) -> Spot {
        let Situation { spot, descent, .. } = self.end();
        descent.last().map_or(*spot, |(keys, _)| {
            let (legs, turn) = (keys.first().legs, keys.first().axis.y.to_radians());
            Spot {
                position: spot.to_world(legs[0].ankle.midpoint(legs[1].ankle) * self.scale).xz(),
                yaw: spot.yaw + turn,
            }
        })
    }

    /// The character must sit on the seat. Its legs go to the side `feet`.
    pub fn lie_on(&mut self, body: &Body, seat: &Seat, feet: Side) {
        let (mat, support) = (Mat::bed(body, &seat.scaled(1.0 / self.scale), feet), self.end().support.clone());
        self.descend("lie", repose::onto_bed(body, self.end().attitude(body), &mat), Repose::Lying, support.clone());
        self.descend("lie", repose::onto_back(body, &mat), Repose::Lying, support);
    }

    /// Goes down until the character is in `repose`. It must stand, or sit on the floor.
    pub fn go_to_floor(&mut self, body: &Body, repose: Repose) {
        if self.end().repose() == Repose::Standing && repose > Repose::Standing {
            self.descend("sit", repose::onto_floor(body), Repose::Sitting, None);
        }
        if self.end().repose() < repose {
            self.descend("lie", repose::onto_back(body, &Mat::floor(body)), Repose::Lying, None);
        }
    }

    /// Whether the palm of one who is in `situation` gets to `point`, whose Y is above the floor.
    pub fn can_reach(&self, body: &Body, situation: &Situation, side: Side, point: Vec3) -> bool {
        let point = situation.spot.to_own(point) / self.scale;
        situation.repose() != Repose::Lying && handling::effort(body, &situation.attitude(body), side, point).is_some()
    }

    /// Reaches for `point` and straightens up again, as the action `name`. Adds nothing if it cannot reach it.
    pub fn reach(&mut self, body: &Body, name: &'static str, side: Side, grasp: Grasp, point: Vec3) {
        let (after, point) = (self.end().clone(), self.end().spot.to_own(point) / self.scale);
        if let Some((keys, contact_ms)) = handling::reach(body, after.attitude(body), side, grasp, point) {
            self.add(name, Motion::Reach { keys, side, contact_ms, stopped_ms: None }, after);
        }
    }

    /// Lays the left and the right palm on `points`, whose Y is above the floor, and shoves. The character must stand.
    pub fn push(&mut self, body: &Body, points: [Vec3; 2]) {
        let points = points.map(|point| self.end().spot.to_own(point) / self.scale);
        let face = points[0].midpoint(points[1]) + vec3(0.0, 0.22, 0.3) * body.stature();
        self.strike("push", blows::push(body, points), face);
    }

    /// Swings a palm through `point` along `way`. The character must stand. Adds nothing if it cannot reach it.
    pub fn sweep(&mut self, body: &Body, side: Side, point: Vec3, way: Vec2) {
        let spot = self.end().spot;
        let (point, way) = (spot.to_own(point) / self.scale, spot.rotation().inverse() * vec3(way.x, 0.0, way.y));
        if let Some(keys) = blows::sweep(body, side, point, way) {
            self.strike("sweep", keys, point + way * (0.3 * body.stature()));
        }
    }

    fn strike(&mut self, name: &'static str, keys: Keys, look: Vec3) {
        let contact_ms = keys.duration_ms() - FOLLOW_THROUGH_MS as f32;
        self.add(name, Motion::Blow { keys, contact_ms, look }, self.end().clone());
    }

    /// Is knocked back onto `end`, where it finds its feet or, for any other `repose`, falls. The character must stand.
    pub fn stumble(&mut self, body: &Body, end: Spot, repose: Repose) {
        let start = self.end().spot;
        let from =
            Spot { position: end.to_own(start.to_world(Vec3::ZERO)).xz() / self.scale, yaw: end.turn_to(start.yaw) };
        let mut after = Situation::standing(end);
        let (name, keys) = if repose == Repose::Standing {
            ("stagger", stumble::stagger(body, from))
        } else {
            // It gets up as anyone does who sits on the floor.
            after.descent.push((Arc::new(repose::onto_floor(body).reversed(RISING)), Repose::Sitting));
            ("fall", stumble::fall(body, from))
        };
        let look = from.to_world(body.joints[Bone::Head] + Vec3::Z * (0.8 * body.stature()));
        self.add(name, Motion::Blow { keys, contact_ms: LETTING_GO_MS, look }, after);
    }

    /// The same up to `time_ms`, and from there the shortest natural way to rest.
    pub fn halted(&self, time_ms: f32) -> Journey {
        let (mut journey, time_ms) = (self.clone(), time_ms / self.stretch);
        journey.parts.retain(|part| part.start_ms < time_ms);
        let Some(part) = journey.parts.last_mut() else { return journey };
        let time_ms = time_ms - part.start_ms;
        match &mut part.motion {
            Motion::Steps(gait) => {
                *gait = gait.halted(time_ms);
                part.after.spot = gait.end().scaled(self.scale);
            }
            Motion::Reach { contact_ms, stopped_ms, .. } if time_ms < *contact_ms - POINT_OF_NO_RETURN_MS => {
                *stopped_ms = stopped_ms.or(Some(time_ms));
            }
            _ => {}
        }
        journey
    }

    /// A turn on the spot up to `time_ms`, and from there back the way that it came. Any other journey is halted.
    pub fn retraced(&self, time_ms: f32) -> Journey {
        let mut journey = self.clone();
        let [part] = &mut journey.parts[..] else { return self.halted(time_ms) };
        match &part.motion {
            Motion::Steps(gait) if !gait.travels => {
                part.motion = Motion::Retraced(gait.clone(), time_ms / self.stretch)
            }
            _ => return self.halted(time_ms),
        }
        part.after = self.start.clone();
        journey
    }

    /// `None` while the character just stands, as it does on the spot of [`Journey::end`] once it has arrived.
    pub fn at(&self, body: &Body, time_ms: f32) -> Option<Carriage> {
        let time_ms = time_ms.max(0.0) / self.stretch;
        let Some(index) = self.parts.iter().position(|part| time_ms < part.end_ms()) else {
            let end = self.end();
            let name = if end.descent.last()?.1 == Repose::Lying { "lie" } else { "sit" };
            let carriage = end.attitude(body).carriage(body, end.spot);
            return Some(Carriage { name, scale: self.scale, is_settled: end.is_on_seat(), ..carriage });
        };
        let (part, next) = (&self.parts[index], self.parts.get(index + 1));
        let next = next.map(|next| (&next.motion, time_ms - next.start_ms));
        let (time_ms, spot) = (time_ms - part.start_ms, part.after.spot);
        let ahead = body.joints[Bone::Head] + vec3(0.0, -0.6, 3.0) * body.stature();
        // One who goes down or gets up looks where the trunk bends to, and not at the audience.
        let toward =
            |degrees: Vec3| body.joints[Bone::Head] + trunk::rotation(degrees) * Vec3::Z * (3.0 * body.stature());
        let regard = |keys: &Keys, time_ms: f32| keys.at(time_ms + GAZE_LEAD_MS).regard();
        let stepping = |gait: &Gait, time_ms: f32, upper: &Attitude| {
            let carriage = gait.at(body, time_ms, upper);
            Carriage { spot: carriage.spot.scaled(self.scale), ..carriage }
        };
        let carriage = match &part.motion {
            Motion::Steps(gait) => match next {
                Some((Motion::Down(keys), own_ms))
                    if own_ms > -EYEING_MS && self.parts[index + 1].after.is_on_seat() =>
                {
                    let carriage = stepping(gait, time_ms, &keys.at(own_ms));
                    let bearing = carriage.spot.bearing(spot.to_world(keys.last().hips * self.scale).xz()).to_degrees();
                    // Straight behind, it is over the shoulder that the keys look over.
                    let shoulder = keys.at(INTO_SITTING_MS).regard().y;
                    let aside = if bearing.abs() > 120.0 { shoulder } else { bearing.clamp(-50.0, 50.0) };
                    Carriage { look: Some(toward(vec3(28.0, aside, 0.0))), ..carriage }
                }
                _ => stepping(gait, time_ms, &Attitude::standing(body)),
            },
            Motion::Retraced(gait, stopped_ms) => {
                Carriage { look: None, ..stepping(gait, turned_back(time_ms, *stopped_ms), &Attitude::standing(body)) }
            }
            Motion::Down(keys) => {
                let left_ms = keys.duration_ms() - time_ms;
                Carriage {
                    look: (left_ms > 600.0).then(|| toward(regard(keys, time_ms))),
                    is_settled: left_ms < SETTLING_MS && next.is_none() && part.after.is_on_seat(),
                    ..keys.at(time_ms).carriage(body, spot)
                }
            }
            Motion::Up(keys) => match next {
                Some((Motion::Steps(gait), own_ms)) if own_ms > 0.0 => stepping(gait, own_ms, &keys.at(time_ms)),
                _ => Carriage { look: Some(toward(regard(keys, time_ms))), ..keys.at(time_ms).carriage(body, spot) },
            },
            Motion::Blow { keys, look, .. } => {
                let mut carriage = keys.at(time_ms).carriage(body, spot);
                carriage.touches.iter_mut().for_each(|touch| (touch.grips, touch.is_flat) = (true, true));
                Carriage {
                    look: (time_ms < keys.duration_ms() - 300.0).then(|| carriage.to_character(*look)),
                    ..carriage
                }
            }
            Motion::Reach { keys, side, contact_ms, stopped_ms } => {
                let is_stopped = stopped_ms.is_some_and(|ms| time_ms > ms);
                let time_ms = stopped_ms.map_or(time_ms, |ms| turned_back(time_ms, ms));
                let mut carriage = keys.at(time_ms).carriage(body, spot);
                carriage.touches[*side as usize].grips = true;
                carriage.is_settled = part.after.is_on_seat();
                let object = carriage.to_character(keys.at(*contact_ms).hands[*side as usize].place);
                let look = if time_ms < contact_ms + 350.0 && !is_stopped { object } else { ahead };
                Carriage { look: (time_ms < keys.duration_ms() - 300.0).then_some(look), ..carriage }
            }
        };
        Some(Carriage { name: part.name, scale: self.scale, ..carriage })
    }
}
