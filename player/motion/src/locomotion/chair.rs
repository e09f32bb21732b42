//! Sitting down on a seat, swinging round on it and getting up from it. The keys follow the means of captured takes.

use glam::{Quat, Vec3, vec3};

use super::Spot;
use super::carriage::Lap;
use super::keys::{Attitude, Keys, Leg};
use super::repose::{seated_height, with_knees};
use crate::{Body, Bone, Side};

/// The forward bend of pelvis and chest in degrees: against a backrest, and without one.
const RECLINED: [f32; 2] = [-24.0, 5.0];
const UNSUPPORTED: [f32; 2] = [-15.0, 11.0];

/// Something to sit on, in world metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Seat {
    /// On its front edge, facing the way that one sits.
    pub edge: Spot,
    /// Above the floor.
    pub height: f32,
    /// From the edge to the backrest, or as far as the surface goes.
    pub depth: f32,
    pub has_back: bool,
}

impl Seat {
    pub(super) fn scaled(self, factor: f32) -> Seat {
        Seat { edge: self.edge.scaled(factor), height: self.height * factor, depth: self.depth * factor, ..self }
    }

    /// How far the hips come behind the edge, and the feet stand before it. The seat is in the body's metres.
    pub(super) fn fit(&self, body: &Body) -> (f32, f32) {
        let (thigh, size) = (body.length_to(Bone::LeftLowerLeg), body.stature());
        let room = if self.has_back { self.depth - 0.18 * size } else { 0.6 * self.depth };
        let behind = room.min(thigh - 0.13 * size).max(0.05 * size);
        let slope = (self.height / body.length_to(Bone::LeftFoot) - 1.2).clamp(0.0, 0.5);
        (behind, (thigh * (1.0 - 0.5 * slope) - behind).max(0.14 * size))
    }
}

/// One key between standing and sitting, for someone who favours the left side.
struct Row {
    ms: f32,
    /// The hips: metres to the left on an adult, and shares of the way down and back.
    hips: [f32; 3],
    /// Degrees in the seat's space, as in [`crate::trunk::rotation`]. The gaze adds to the head's.
    pelvis: [f32; 3],
    chest: [f32; 3],
    head: [f32; 3],
    /// For the left and the right hand: how far it lies on the thigh, and where between hip and knee.
    hands: [[f32; 2]; 2],
}

/// With a look over the left shoulder. The trunk is still bent when the seat takes the weight. Then the hips
/// slide back, and the trunk rolls after them.
#[rustfmt::skip]
const DOWN: [Row; 7] = [
    Row { ms: 380.0, hips: [-0.014, 0.05, 0.05], pelvis: [3.0, 8.0, 1.5], chest: [15.0, 16.0, 1.0], head: [22.0, 18.0, 0.0], hands: [[0.1, 0.3], [0.3, 0.3]] },
    Row { ms: 780.0, hips: [-0.04, 0.3, 0.29], pelvis: [14.0, 19.0, 0.0], chest: [46.0, 29.0, 7.0], head: [54.0, 34.0, 4.0], hands: [[0.55, 0.3], [1.0, 0.55]] },
    Row { ms: 1180.0, hips: [-0.02, 0.72, 0.6], pelvis: [21.0, 7.0, -5.0], chest: [60.0, 21.0, 4.0], head: [58.0, 24.0, 4.0], hands: [[1.0, 0.38], [1.0, 0.74]] },
    Row { ms: 1500.0, hips: [0.008, 1.0, 0.79], pelvis: [2.0, -2.0, -4.0], chest: [48.0, 9.0, 3.0], head: [38.0, 9.0, 0.0], hands: [[1.0, 0.18], [1.0, 0.58]] },
    Row { ms: 1780.0, hips: [0.012, 1.0, 0.81], pelvis: [-5.0, -3.0, -5.0], chest: [41.0, 3.0, -4.0], head: [22.0, 2.0, -5.0], hands: [[1.0, 0.14], [1.0, 0.4]] },
    Row { ms: 2080.0, hips: [0.006, 0.96, 0.94], pelvis: [-14.0, 2.0, -3.0], chest: [31.0, -3.0, -4.0], head: [10.0, -2.0, -5.0], hands: [[1.0, 0.16], [1.0, 0.3]] },
    Row { ms: 2450.0, hips: [0.0, 1.0, 1.0], pelvis: [-23.0, 1.0, -1.0], chest: [10.0, -2.0, -1.0], head: [0.0, 0.0, -2.0], hands: [[1.0, 0.36], [1.0, 0.42]] },
];
const DOWN_MS: f32 = 2850.0;

/// The trunk swings forward over the feet before the hips leave the seat, and the head comes up first.
#[rustfmt::skip]
const UP: [Row; 5] = [
    Row { ms: 450.0, hips: [0.0, 1.0, 0.98], pelvis: [-14.0, -1.0, 0.0], chest: [23.0, 1.0, -2.0], head: [10.0, 1.0, -2.0], hands: [[1.0, 0.72], [1.0, 0.62]] },
    Row { ms: 850.0, hips: [0.008, 0.98, 0.88], pelvis: [9.0, -2.0, 2.0], chest: [44.0, 4.0, -4.0], head: [16.0, 3.0, -2.0], hands: [[1.0, 0.86], [1.0, 0.72]] },
    Row { ms: 1100.0, hips: [0.022, 0.62, 0.65], pelvis: [17.0, -2.0, 3.0], chest: [44.0, 5.0, -3.0], head: [9.0, 3.0, 1.0], hands: [[1.0, 0.84], [0.8, 0.66]] },
    Row { ms: 1380.0, hips: [0.04, 0.2, 0.32], pelvis: [12.0, -1.0, 1.5], chest: [28.0, 5.0, -1.0], head: [0.0, 2.0, 4.0], hands: [[0.5, 0.5], [0.15, 0.35]] },
    Row { ms: 1700.0, hips: [0.032, 0.02, 0.06], pelvis: [3.0, 2.0, -1.0], chest: [11.0, 3.0, 2.5], head: [-4.0, 1.0, 3.0], hands: [[0.0, 0.3], [0.0, 0.3]] },
];
const UP_MS: f32 = 2150.0;

/// How one goes between standing and a seat.
#[derive(Clone, Copy)]
pub(super) struct Approach {
    /// Metres from the edge to where one stands.
    pub before: f32,
    /// The shoulder over which one looks at the seat, and the leg that does more of the work in getting up.
    pub side: Side,
    /// There is no room for a deep bow, as beside a desk.
    pub is_cramped: bool,
}

/// With the feet where they stood, `before` metres from the edge, unless they cannot reach the floor.
fn seated(body: &Body, seat: &Seat, before: f32) -> Attitude {
    let (standing, (behind, _)) = (Attitude::standing(body), seat.fit(body));
    let hips = vec3(standing.hips.x, seat.height + seated_height(body), standing.hips.z - behind - before);
    let [pelvis, chest] = if seat.has_back { RECLINED } else { UNSUPPORTED };
    let mut key = with_knees(Attitude { hips, ..standing }, 0.1, 0.6).bent(pelvis, chest - pelvis).on_lap(1.0, 0.52);
    key.head.x = 2.0 - chest;
    let socket = seat.height + 0.95 * body.thigh_radius(0.0);
    let hanging = socket - body.length_to(Bone::LeftFoot) - 0.3 * body.length_to(Bone::LeftLowerLeg);
    for leg in &mut key.legs {
        let short = (hanging - leg.ankle.y).max(0.0);
        leg.ankle.y += short;
        leg.angles.x = -(250.0 * short / body.stature()).min(22.0);
    }
    key
}

impl Row {
    fn key(&self, body: &Body, seated: &Attitude, Approach { side, is_cramped, .. }: Approach) -> (f32, Attitude) {
        let (standing, [aside, down, back]) = (Attitude::standing(body), self.hips);
        let [pelvis, chest, head] =
            [self.pelvis, self.chest, self.head].map(|it| Vec3::from(it) * vec3(1.0, side.sign(), side.sign()));
        // A high seat needs less of a bow.
        let depth = ((standing.hips.y - seated.hips.y) / (0.3 * body.leg_length()))
            .clamp(0.45, if is_cramped { 0.7 } else { 1.0 });
        // The rows end against a backrest.
        let rests = [seated.pelvis.x, seated.pelvis.x + seated.torso.x];
        let eased =
            |angles: Vec3, rest: f32, reclined: f32| angles.with_x(rest * down + (angles.x - reclined * down) * depth);
        let (pelvis, chest, head) =
            (eased(pelvis, rests[0], RECLINED[0]), eased(chest, rests[1], RECLINED[1]), eased(head, 0.0, 0.0));
        let way = (seated.hips - standing.hips) * vec3(0.0, down, back);
        let hips = standing.hips + way + Vec3::X * (aside * side.sign() * body.stature());
        let laps = Side::BOTH.map(|hand| {
            let [weight, along] = self.hands[usize::from(hand != side)];
            // Long arms get no further up the thighs than the middle.
            let along =
                along + (seated.laps[0].along - along).max(0.0) * if hand == side { 0.5 } else { 0.9 } * body.breadth();
            // A hand that a desk lifts must be well before the chest.
            let along = if is_cramped { along.max(0.8) } else { along };
            Lap { weight, along, ..Lap::default() }
        });
        let key = Attitude { hips, pelvis, torso: chest - pelvis, head: head - chest, laps, ..standing };
        (
            self.ms,
            with_knees(key, 0.1 + (0.12 + 0.14 * body.breadth()) * (4.0 * down * (1.0 - down)).sqrt(), 0.6 * down),
        )
    }
}

pub(super) fn sit_down(body: &Body, seat: &Seat, approach: Approach) -> Keys {
    let seated = seated(body, seat, approach.before);
    let between = DOWN.iter().map(|row| row.key(body, &seated, approach));
    Keys::new([(0.0, Attitude::standing(body))].into_iter().chain(between).chain([(DOWN_MS, seated)]).collect())
}

pub(super) fn get_up(body: &Body, seat: &Seat, approach: Approach) -> Keys {
    let seated = seated(body, seat, approach.before);
    let between = UP.iter().map(|row| row.key(body, &seated, approach));
    Keys::new([(0.0, seated)].into_iter().chain(between).chain([(UP_MS, Attitude::standing(body))]).collect())
}

/// From sitting as in `from` to sitting on `seat`, for which one would have stood on `spot`.
pub(super) fn swivel(body: &Body, from: Attitude, seat: &Seat, spot: Spot) -> Keys {
    let seated = seated(body, seat, seat.fit(body).1);
    let turned = |share: f32, lift: f32, lean: f32| {
        let (hips, turn) = (from.hips.lerp(spot.to_world(seated.hips), share), Quat::from_rotation_y(share * spot.yaw));
        let legs = seated.legs.map(|leg| Leg {
            ankle: (hips + turn * (leg.ankle - seated.hips)).with_y(leg.ankle.y + lift * body.stature()),
            angles: leg.angles + Vec3::Y * (share * spot.yaw.to_degrees()),
            knee: turn * leg.knee,
        });
        let torso = seated.torso + vec3(lean, 1.5 * lean * spot.yaw, 0.0);
        Attitude { hips, axis: Vec3::Y * (share * spot.yaw.to_degrees()), torso, legs, ..seated }
    };
    let duration_ms = 600.0 + 400.0 * spot.yaw.abs();
    Keys::new(vec![(0.0, from), (duration_ms / 2.0, turned(0.5, 0.045, 6.0)), (duration_ms, turned(1.0, 0.0, 0.0))])
}
