//! An object on its way to the floor: it slides to an edge, falls, turns over, and skids to rest on its broadest side.

use std::f32::consts::PI;

use glam::{Quat, Vec2, Vec3, Vec3Swizzles};
use pml_motion::Transform;

/// In metres a second squared.
const GRAVITY: f32 = 9.8;
/// How long it skids after landing, in seconds, and the share of its drop by which it bounces.
const SKID: f32 = 0.22;
const BOUNCE: f32 = 0.05;

#[derive(Clone, Copy, Debug)]
pub(super) struct Flight {
    pub from: Transform,
    /// The object's middle, in its own space.
    middle: Vec3,
    /// Level, in metres a second.
    velocity: Vec2,
    /// In seconds: until it leaves the edge, and from then until it lands.
    slide: f32,
    fall: f32,
    /// How far its middle comes down.
    drop: f32,
    /// The level axis that it turns over about, and the radians.
    tumble: (Vec3, f32),
    /// Radians about the vertical.
    spin: f32,
}

impl Flight {
    /// Of an object with these `bounds` in its own space, which has `to_edge` metres of support before it.
    pub fn new(from: Transform, bounds: (Vec3, Vec3), velocity: Vec2, to_edge: f32, floor: f32, spin: f32) -> Flight {
        let (middle, size) = (bounds.0.midpoint(bounds.1), ((bounds.1 - bounds.0) * from.scale).abs());
        let thinnest = from.rotation * Vec3::AXES[size.min_position()];
        let ahead = velocity.normalize_or(Vec2::Y);
        let drop = from.to_affine().transform_point3(middle).y - floor - size.min_element() / 2.0;
        let (axis, angle) = Quat::from_rotation_arc(thinnest, Vec3::Y * thinnest.y.signum()).to_axis_angle();
        // What lies flat already turns right over, if it has the room.
        let has_room = angle < 0.01 && drop > 1.5 * size.max_element();
        let tumble = if has_room { (Vec3::new(ahead.y, 0.0, -ahead.x), PI) } else { (axis, angle) };
        let (slide, fall) = (to_edge / velocity.length().max(0.1), (2.0 * drop.max(0.01) / GRAVITY).sqrt());
        Flight { from, middle, velocity, slide, fall, drop, tumble, spin }
    }

    pub fn duration_ms(&self) -> f64 {
        1000.0 * f64::from(self.slide + self.fall + SKID)
    }

    /// Where its middle is over the floor: as it lands, and at rest.
    pub fn landing(&self) -> [Vec2; 2] {
        [1000.0 * f64::from(self.slide + self.fall), self.duration_ms()]
            .map(|ms| self.at(ms).to_affine().transform_point3(self.middle).xz())
    }

    pub fn at(&self, time_ms: f64) -> Transform {
        let (time, lands) = ((time_ms / 1000.0).max(0.0) as f32, self.slide + self.fall);
        let (fallen, skid) =
            (((time - self.slide) / self.fall).clamp(0.0, 1.0), ((time - lands) / SKID).clamp(0.0, 1.0));
        // Landing takes half its speed, and friction the rest.
        let travel = |skid: f32, time: f32| time.min(lands) + 0.5 * SKID * (skid - 0.5 * skid * skid);
        let (gone, bounce) = (travel(skid, time), 4.0 * BOUNCE * skid * (1.0 - skid));
        let shift = Vec3::new(self.velocity.x * gone, self.drop * (bounce - fallen * fallen), self.velocity.y * gone);
        let spin = Quat::from_rotation_y(self.spin * gone / travel(1.0, lands));
        let rotation = spin * Quat::from_axis_angle(self.tumble.0, self.tumble.1 * fallen) * self.from.rotation;
        let middle = self.from.to_affine().transform_point3(self.middle) + shift;
        Transform { translation: middle - rotation * (self.from.scale * self.middle), rotation, ..self.from }
    }
}
