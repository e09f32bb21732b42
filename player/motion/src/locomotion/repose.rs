//! The ways down: onto the floor, onto a bed, and onto the back. Getting up plays them backward.

use glam::{Vec3, vec3};

use super::keys::{Attitude, Keys, Leg, Palm};
use super::{Seat, Spot};
use crate::{Body, Bone, Side};

/// As shares of the leg's length: how far behind the feet the hips meet the floor, and how far the feet then go out.
pub(super) const FLOOR_SETBACK: f32 = 0.58;
const FEET_OUT: f32 = 0.15;

/// The height of the hips joint over what it sits on.
pub(super) fn seated_height(body: &Body) -> f32 {
    body.joints[Bone::Hips].y - body.joints[Bone::LeftUpperLeg].y + 0.95 * body.thigh_radius(0.0)
}

/// Knees point up as well as ahead, so that they have a direction however far the legs are stretched out.
pub(super) fn with_knees(mut attitude: Attitude, apart: f32, up: f32) -> Attitude {
    Side::BOTH.iter().for_each(|side| attitude.legs[*side as usize].knee = vec3(apart * side.sign(), up, 1.0));
    attitude
}

/// Where one sits on a flat surface: the point under the hips, and the way that the legs go.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mat {
    spot: Spot,
    height: f32,
}

impl Mat {
    pub fn floor(body: &Body) -> Mat {
        Mat { spot: Spot::default().moved(0.0, -FLOOR_SETBACK * body.leg_length()), height: 0.0 }
    }

    /// `feet` is the side, as one sits on the edge, to which the legs go.
    pub fn bed(body: &Body, seat: &Seat, feet: Side) -> Mat {
        let (behind, before) = seat.fit(body);
        let inside = (0.5 * seat.depth).min(0.42 * body.stature()).max(behind);
        let spot = Spot::default().moved(0.0, -before - inside);
        Mat { spot: Spot { yaw: feet.sign() * std::f32::consts::FRAC_PI_2, ..spot }, height: seat.height }
    }

    fn point(&self, point: Vec3) -> Vec3 {
        self.spot.to_world(point) + Vec3::Y * self.height
    }

    /// The foot is `out` leg lengths from the hips, and rests on its heel with the toes lifted by `degrees`.
    pub fn leg(&self, body: &Body, side: Side, out: f32, degrees: f32) -> Leg {
        let standing = Attitude::standing(body).legs[side as usize].ankle;
        let ankle = standing + Vec3::Z * (out * body.leg_length());
        Leg {
            ankle: self.point(ankle),
            angles: vec3(degrees, self.spot.yaw.to_degrees() + 0.15 * degrees * side.sign(), 0.0),
            knee: self.spot.rotation() * vec3(0.25 * side.sign(), 1.0, 0.5),
        }
    }

    /// A palm on the surface, beside the hips and `back` metres behind them on an adult.
    pub fn prop(&self, body: &Body, side: Side, back: f32, weight: f32) -> Palm {
        let place = self.point(vec3(0.29 * side.sign(), 0.005, -back) * body.stature());
        let fingers = self.spot.rotation() * vec3(0.75 * side.sign(), 0.0, 0.65);
        Palm { weight, place, facing: Vec3::NEG_Y, fingers }
    }

    /// With the knees drawn up and the hands on them.
    pub fn seated(&self, body: &Body) -> Attitude {
        let hips = self.point(body.joints[Bone::Hips].with_y(seated_height(body)));
        let legs = Side::BOTH.map(|side| self.leg(body, side, FLOOR_SETBACK + FEET_OUT * side.pick(0.8, 1.3), 0.0));
        let axis = vec3(0.0, self.spot.yaw.to_degrees(), 0.0);
        Attitude { hips, axis, legs, ..Attitude::standing(body) }.bent(-24.0, 30.0).on_lap(1.0, 1.0)
    }
}

pub(super) fn onto_floor(body: &Body) -> Keys {
    let (standing, mat, leg) = (Attitude::standing(body), Mat::floor(body), body.leg_length());
    let seated = mat.seated(body);
    let squat = |back: f32, height: f32, heels: f32| {
        let hips = standing.hips.with_y(seated.hips.y + height * (standing.hips.y - seated.hips.y));
        let mut key = Attitude { hips: hips - Vec3::Z * (back * leg), ..standing };
        key.legs.iter_mut().for_each(|leg| leg.angles.z = heels);
        with_knees(key, 0.25, 1.0 - height)
    };
    let mut low = squat(0.22, 0.2, 12.0).bent(14.0, 30.0).on_lap(1.0, 1.0);
    (low.torso.y, low.torso.z) = (-14.0, -12.0);
    low.hands[1] = mat.prop(body, Side::Right, -0.1, 0.8);
    let mut down = Attitude { hips: seated.hips, laps: low.laps, ..squat(0.0, 0.0, 0.0).bent(-16.0, 26.0) };
    down.torso.z = -5.0;
    // The free arm reaches ahead for balance.
    let ahead = |key: &Attitude, up: f32| {
        let place = key.hips + vec3(0.27, up, 0.5) * body.stature();
        Palm { weight: 1.0, place, facing: vec3(-0.6, -1.0, 0.0), fingers: vec3(-0.2, -0.15, 1.0) }
    };
    (low.hands[0], down.hands[0]) = (ahead(&low, 0.14), ahead(&down, 0.28));
    down.hands[1] = mat.prop(body, Side::Right, -0.1, 1.0);
    // One foot goes out, and then the other.
    let stepping = |mut key: Attitude, side: Side| {
        let [from, to] = [&down, &seated].map(|it| it.legs[side as usize].ankle);
        key.legs[side as usize].ankle = from.midpoint(to) + Vec3::Y * (0.045 * body.stature());
        key
    };
    let mut between = Attitude { legs: [down.legs[0], seated.legs[1]], ..seated };
    between.hands = [Palm { weight: 0.6, ..down.hands[0] }, Palm { weight: 0.7, ..down.hands[1] }];
    Keys::new(vec![
        (0.0, standing),
        (620.0, squat(0.17, 0.66, 0.0).bent(24.0, 16.0).on_lap(0.7, 0.75)),
        (1200.0, low),
        (1750.0, down),
        (1980.0, stepping(down, Side::Right)),
        (2220.0, between),
        (2450.0, stepping(seated, Side::Left)),
        (2700.0, seated),
    ])
}

/// From sitting on the edge of a bed to sitting on it, with the legs swung up.
pub(super) fn onto_bed(body: &Body, from: Attitude, mat: &Mat) -> Keys {
    let seated = mat.seated(body);
    let turned = |share: f32, lift: f32, reach: f32| {
        let hips = from.hips.lerp(seated.hips, share);
        let way = Mat { spot: Spot { position: glam::vec2(hips.x, hips.z), yaw: share * mat.spot.yaw }, ..*mat };
        let mut legs = Side::BOTH.map(|side| way.leg(body, side, reach, -15.0));
        legs.iter_mut().for_each(|leg| leg.ankle.y += lift);
        let hands = Side::BOTH.map(|side| way.prop(body, side, 0.16, 1.0));
        Attitude { hips, axis: vec3(-16.0, share * seated.axis.y, 0.0), legs, hands, ..seated }.bent(-16.0, 20.0)
    };
    let mut leaning = Attitude { axis: Vec3::X * -8.0, ..from };
    leaning.hands = turned(0.0, 0.0, 0.0).hands;
    Keys::new(vec![
        (0.0, from),
        (520.0, leaning),
        (1050.0, turned(0.25, -0.35 * mat.height, 0.68)),
        (1450.0, turned(0.62, 0.06 * body.stature(), 0.7)),
        (2100.0, seated),
    ])
}

pub(super) fn onto_back(body: &Body, mat: &Mat) -> Keys {
    let (seated, hips) = (mat.seated(body), body.joints[Bone::Hips]);
    let backs = [hips.y - 0.05 * body.stature(), body.joints[Bone::UpperChest].y].map(|y| body.shape.slice(y).back);
    let lying = mat.point(hips.with_y(hips.z - backs[0].min(backs[1]) - 0.012 * body.stature()));
    let reclined = |degrees: f32, curl: f32| Attitude {
        hips: seated.hips.lerp(lying, degrees / 90.0),
        axis: seated.axis.with_x(-degrees),
        pelvis: Vec3::X * (-0.25 * curl),
        torso: Vec3::X * curl,
        head: Vec3::X * (0.6 * curl),
        ..seated.on_lap(0.0, 0.6)
    };
    let propped =
        |key: Attitude, back: f32| Attitude { hands: Side::BOTH.map(|it| mat.prop(body, it, back, 1.0)), ..key };
    // The back of the head comes to rest on the same plane as the shoulders.
    let skull = body.shape.head_centre.z - body.shape.head_radii.z - backs[0].min(backs[1]);
    let neck = (body.shape.head_centre.y - body.joints[Bone::Neck].y).max(0.01);
    let mut flat = Attitude { head: Vec3::X * (-skull / neck).clamp(-0.1, 0.3).to_degrees(), ..reclined(90.0, 0.0) };
    let mut sliding = Attitude { belly: 0.45, ..flat };
    let drop = hips.y - body.joints[Bone::LeftUpperLeg].y;
    sliding.legs[1] = mat.leg(body, Side::Right, 0.92, 25.0);
    sliding.legs[1].ankle.y += 0.04 * body.stature();
    flat.legs[1] = mat.leg(body, Side::Right, 1.008 + drop / body.leg_length(), 58.0);
    flat.belly = 1.0;
    Keys::new(vec![
        (0.0, seated),
        (620.0, propped(reclined(28.0, 22.0), 0.12)),
        (1250.0, propped(reclined(66.0, 24.0), 0.0)),
        (1850.0, propped(Attitude { head: flat.head + Vec3::X * 6.0, ..reclined(90.0, 3.0) }, -0.05)),
        (2250.0, sliding),
        (2750.0, flat),
    ])
}
