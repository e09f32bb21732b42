//! Where the feet stand and which bears the weight, with a shift and a small step now and then.

use std::f32::consts::PI;

use fastrand::Rng;
use glam::{Quat, Vec3, vec3};

use super::fitted::STANCE;
use crate::curve::{Eased, between, normal, smoothstep};
use crate::foot::Foot;
use crate::{Body, Carriage, Habit, Side};

const SHIFT_AFTER_MS: (f32, f32) = (11_000.0, 28_000.0);
/// How far one stands on one leg, as a share of the habit.
const LEANING: (f32, f32) = (0.85, 1.1);
/// How often a character that appears on its left leg has the habitual stance, and a factor on the time spent on the right.
const HABITUAL: f32 = 0.9;
const OTHER_LEG: f32 = 0.45;
const SHIFT_SETTLE_MS: f32 = 900.0;
/// With the hip pushed right out, as a share of the habit.
const MOST_WEIGHT: f32 = 1.4;
/// A foot is lifted once the weight has left it.
const UNLOADED: f32 = 0.3;
const STEP_MS: f32 = 720.0;
/// In metres, whatever the body's size: a foot that moves is well clear of the floor.
const STEP_HEIGHT: f32 = 0.032;
/// Degrees that the pelvis turns before the free foot pivots on its ball, and the most that its heel then rises.
const PIVOT_FROM: f32 = 6.5;
const HIGHEST_HEEL: f32 = 13.0;
/// How far an arm must pull toward the free leg for the weight to go there.
const TAKES_WEIGHT: f32 = 0.85;

/// From [`Foot::standing`]: body centimetres outward, degrees turned outward, and body centimetres forward.
type Place = Vec3;

#[derive(Debug)]
pub(super) struct Footing {
    random: Rng,
    habit: Habit,
    places: [Place; 2],
    /// How far a posture has put each foot beside the other, from 0 to 1.
    closed: [f32; 2],
    /// 1 is on the left leg and -1 on the right.
    bearing: f32,
    /// A share of that, which each new posture adds or takes away.
    easing: f32,
    weight: Eased<f32>,
    until_shift_ms: f32,
    wants_step: bool,
    is_pulled: bool,
    /// Degrees to the left, by which the pelvis takes the free foot along.
    twist: Eased<f32>,
    step: Option<Step>,
}

#[derive(Clone, Copy, Debug)]
struct Step {
    side: Side,
    from: Place,
    to: Place,
    /// From 0 to 1.
    done: f32,
}

impl Footing {
    pub fn new(seed: u64, habit: Habit) -> Footing {
        let mut random = Rng::with_seed(seed);
        let bearing = if random.f32() < 0.9 { 1.0 } else { -1.0 } * between(&mut random, LEANING.0, LEANING.1);
        let mut footing = Footing {
            habit,
            places: [Place::ZERO; 2],
            closed: [0.0; 2],
            bearing,
            easing: 0.0,
            weight: Eased::at(bearing * habit.weight),
            until_shift_ms: between(&mut random, 4000.0, 20_000.0),
            wants_step: false,
            is_pulled: false,
            twist: Eased::at(0.0),
            step: None,
            random,
        };

        let is_habitual = bearing > 0.0 && footing.random.f32() < HABITUAL;
        footing.places = Side::BOTH.map(|side| footing.draw_place(side, is_habitual));
        footing
    }

    fn draw_place(&mut self, side: Side, is_habitual: bool) -> Place {
        let ([ahead, bearing_turn, free_turn], [ahead_spread, bearing_spread, free_spread]) = STANCE.into();
        let Habit { width, stagger, toes, .. } = self.habit;
        let (mean, spread) = if is_habitual {
            (vec3(width, toes[side as usize], -side.sign() * stagger / 2.0), vec3(0.2, 1.0, 0.4))
        } else if self.bearing * side.sign() > 0.0 {
            (vec3(width, bearing_turn, -1.0), vec3(0.6, 0.6 * bearing_spread, 1.0))
        } else {
            (vec3(width + 0.7, free_turn, 1.0 + ahead), vec3(1.8, 1.3 * free_spread, 1.1 * ahead_spread))
        };
        let (usual_ahead, usual_turn) = Foot::STANDING[side as usize];
        let drawn = Vec3::from_array([(); 3].map(|()| normal(&mut self.random).clamp(-1.5, 1.5)));
        mean + spread * drawn - vec3(0.0, usual_turn, usual_ahead)
    }

    /// Settles more or less on the same leg, by up to `amount` of the whole weight, and sometimes moves the free foot.
    pub fn ease(&mut self, amount: f32, activity: f32) {
        self.wants_step |= self.random.f32() < 0.08 + 0.05 * activity;
        self.easing = amount * between(&mut self.random, -1.0, 0.6);
    }

    /// The hips go under an arm that reaches out, and stay a while, and the free foot comes after them. `pull` is how far
    /// the arm takes them to the left.
    pub fn go_under(&mut self, pull: f32) {
        let was_pulled = std::mem::replace(&mut self.is_pulled, pull.abs() > TAKES_WEIGHT);
        self.wants_step |= self.is_pulled && !was_pulled;
        if pull * self.bearing.signum() < -TAKES_WEIGHT && self.step.is_none() {
            self.bearing = -self.bearing;
            self.until_shift_ms = if self.bearing > 0.0 { SHIFT_AFTER_MS.0 } else { OTHER_LEG * SHIFT_AFTER_MS.0 };
        }
    }

    pub fn close(&mut self, closed: [f32; 2]) {
        self.closed = closed;
    }

    /// Where a foot is. A posture's step is measured from beside the other foot, and not from the habitual place.
    fn present_place(&self, side: Side) -> Place {
        let [own, other] = [side, side.opposite()].map(|side| side as usize);
        let ((own_ahead, own_turn), (other_ahead, other_turn)) = (Foot::STANDING[own], Foot::STANDING[other]);
        let beside =
            self.places[other] * vec3(-1.0, 1.0, 1.0) + vec3(0.0, other_turn - own_turn, other_ahead - own_ahead);
        self.places[own].lerp(beside, self.closed[own])
    }

    /// `restlessness` is a factor on how often the weight shifts. Returns the weight: 1 on the left leg, -1 on the right.
    pub fn advance(&mut self, dt_ms: f32, restlessness: f32, may_step: bool, pull: f32) -> f32 {
        self.until_shift_ms -= dt_ms * restlessness;
        if self.until_shift_ms <= 0.0 && self.step.is_none() {
            self.bearing = -self.bearing.signum() * between(&mut self.random, LEANING.0, LEANING.1);
            let stays = if self.bearing > 0.0 { 1.0 } else { OTHER_LEG };
            self.until_shift_ms = stays * between(&mut self.random, SHIFT_AFTER_MS.0, SHIFT_AFTER_MS.1);
            self.wants_step = self.random.f32() < 0.8;
        }
        let share = if pull * self.bearing > 0.0 { 0.35 } else { 0.15 };
        let goal = (self.bearing * (1.0 + self.easing) + share * pull).clamp(-MOST_WEIGHT, MOST_WEIGHT);
        let weight = self.weight.follow(goal * self.habit.weight, SHIFT_SETTLE_MS, dt_ms);
        let may_step = may_step && restlessness > 0.0 && self.step.is_none() && self.twist.value().abs() < 0.5;
        if self.wants_step && may_step && weight * self.bearing.signum() > UNLOADED {
            let side = if self.bearing > 0.0 { Side::Right } else { Side::Left };
            self.wants_step = false;

            let is_habitual = !self.is_pulled && self.random.f32() < 0.6;
            let (from, to) = (self.places[side as usize], self.draw_place(side, is_habitual));
            // Nobody lifts a foot to put it back where it was.
            let is_far = ((to - from) * vec3(1.0, 0.25, 1.0)).length() > 2.0;
            self.step = is_far.then_some(Step { side, from, to, done: 0.0 });
        }
        if let Some(step) = &mut self.step {
            step.done += dt_ms / STEP_MS;
            self.places[step.side as usize] = step.from.lerp(step.to, smoothstep((step.done - 0.28) / 0.44));
        }
        self.step.take_if(|step| step.done >= 1.0);
        weight
    }

    /// `turn` is the pelvis's, in degrees to the left. A foot either steps or pivots.
    pub fn follow_pelvis(&mut self, turn: f32, dt_ms: f32) {
        let turn = if self.step.is_some() { 0.0 } else { turn };
        self.twist.follow(turn - turn.clamp(-PIVOT_FROM, PIVOT_FROM), 300.0, dt_ms);
    }

    /// How far the middle between the feet has moved to the left and forward, in body centimetres.
    pub fn middle(&self) -> Vec3 {
        let [left, right] = Side::BOTH.map(|side| self.present_place(side));
        vec3(left.x - right.x, 0.0, left.z + right.z) / 2.0
    }

    /// Moves `foot` to its own place. A journey has the feet where it planned them from their first lift on.
    /// `standing` is 0 in a journey.
    pub fn place(
        &mut self,
        body: &Body,
        side: Side,
        foot: &mut Foot,
        carriage: Option<&Carriage>,
        standing: f32,
        dt_ms: f32,
    ) {
        let ankle = body.joints[side.foot()];
        let ball = foot.ankle + foot.rotation * (body.joints[side.toes()] - ankle);
        if let Some(carriage) = carriage {
            let height = |point: Vec3| (carriage.rotation * point + carriage.translation).y;
            let heel = foot.ankle + foot.rotation * vec3(0.0, -ankle.y, -0.4 * ankle.y);
            let lifted = height(heel).min(height(ball) - body.joints[side.toes()].y);
            self.places[side as usize] *= (-dt_ms / 60.0 * smoothstep((lifted - 0.008) / 0.02)).exp();
            // Whoever arrives with the feet side by side soon eases one of them.
            self.wants_step |= lifted > 0.02;
        }
        let place = self.present_place(side);
        let up = carriage.map_or(Vec3::Y, |carriage| carriage.rotation.inverse() * Vec3::Y);
        let left = foot.rotation * Vec3::X;
        let turn = Quat::from_axis_angle(up, side.sign() * place.y.to_radians());
        // The foot turns about its ball, which stays put while the heel is up, and moves so that its ankle does not.
        let outward = place.x * body.centimetre() + (body.joints[side.toes()].z - ankle.z) * place.y.to_radians().sin();
        let moved = left * (side.sign() * outward) + left.cross(up) * (place.z * body.centimetre());
        foot.ankle = ball + turn * (foot.ankle - ball) + moved;
        foot.rotation = turn * foot.rotation;
        foot.knee = Quat::from_axis_angle(up, side.sign() * (0.15 * place.y).to_radians()) * foot.knee;
        let twist = 1.4 * self.twist.value() * standing * smoothstep(0.5 - 1.5 * self.weight.value() * side.sign());
        if twist.abs() > 0.01 {
            let ball = foot.ankle + foot.rotation * (body.joints[side.toes()] - ankle);
            let pivot = Quat::from_axis_angle(up, twist.clamp(-22.0, 22.0).to_radians());
            let pivoted = Foot { ankle: ball + pivot * (foot.ankle - ball), rotation: pivot * foot.rotation, ..*foot };
            *foot = pivoted.rolled(body, side, -(1.5 * twist.abs()).min(HIGHEST_HEEL));
        }
        if let Some(step) = self.step.filter(|step| step.side == side) {
            let arc = (PI * step.done).sin();
            *foot = foot.rolled(body, side, -7.0 * arc * (1.0 - step.done));
            foot.ankle += up * (STEP_HEIGHT * smoothstep(1.15 * arc));
        }
    }
}
