//! A place on the floor and a heading.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec2, Vec3, vec2, vec3};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spot {
    /// X and Z.
    pub position: Vec2,
    /// Radians from +Z toward +X, which is to the left.
    pub yaw: f32,
}

impl Spot {
    /// At `position`, looking along `direction`.
    pub fn facing(position: Vec2, direction: Vec2) -> Spot {
        Spot { position, yaw: direction.x.atan2(direction.y) }
    }

    pub fn forward(self) -> Vec2 {
        vec2(self.yaw.sin(), self.yaw.cos())
    }

    pub fn left(self) -> Vec2 {
        vec2(self.yaw.cos(), -self.yaw.sin())
    }

    pub fn rotation(self) -> Quat {
        Quat::from_rotation_y(self.yaw)
    }

    /// Moved by `left` and `ahead`, with the same heading.
    pub fn moved(self, left: f32, ahead: f32) -> Spot {
        Spot { position: self.position + self.left() * left + self.forward() * ahead, ..self }
    }

    /// The shorter turn to `yaw`, in radians to the left.
    pub fn turn_to(self, yaw: f32) -> f32 {
        (yaw - self.yaw + PI).rem_euclid(TAU) - PI
    }

    /// How far to the left `point` lies from straight ahead, in radians.
    pub fn bearing(self, point: Vec2) -> f32 {
        self.turn_to(Spot::facing(self.position, point - self.position).yaw)
    }

    /// From the spot's own space, in which it faces +Z.
    pub fn to_world(self, point: Vec3) -> Vec3 {
        vec3(self.position.x, 0.0, self.position.y) + self.rotation() * point
    }

    /// The inverse of [`Spot::to_world`].
    pub fn to_own(self, point: Vec3) -> Vec3 {
        self.rotation().inverse() * (point - vec3(self.position.x, 0.0, self.position.y))
    }

    pub(super) fn scaled(self, factor: f32) -> Spot {
        Spot { position: self.position * factor, ..self }
    }

    /// Yaws are not wrapped, so that a turn of more than half a circle keeps its direction.
    pub(crate) fn lerp(self, to: Spot, amount: f32) -> Spot {
        Spot { position: self.position.lerp(to.position, amount), yaw: self.yaw + (to.yaw - self.yaw) * amount }
    }
}
