//! Axis-aligned boxes, and whether the camera sees them.

use glam::{Affine3A, Mat4, Vec3, Vec3A, Vec4};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub low: Vec3A,
    pub high: Vec3A,
}

impl Bounds {
    pub const EMPTY: Bounds = Bounds { low: Vec3A::INFINITY, high: Vec3A::NEG_INFINITY };

    pub fn new([low, high]: [Vec3; 2]) -> Bounds {
        Bounds { low: low.into(), high: high.into() }
    }

    /// True of a box that is not finite, too.
    pub fn is_empty(self) -> bool {
        !(self.low.cmple(self.high).all() && self.size().is_finite())
    }

    pub fn size(self) -> Vec3A {
        self.high - self.low
    }

    pub fn centre(self) -> Vec3A {
        self.low.midpoint(self.high)
    }

    pub(crate) fn union(self, other: Bounds) -> Bounds {
        if other.is_empty() { self } else { Bounds { low: self.low.min(other.low), high: self.high.max(other.high) } }
    }

    pub fn grown(self, margin: f32) -> Bounds {
        Bounds { low: self.low - margin, high: self.high + margin }
    }

    pub fn transformed(self, transform: &Affine3A) -> Bounds {
        let centre = transform.transform_point3a(self.centre());
        let reach = transform.matrix3.abs() * (self.size() / 2.0);
        Bounds { low: centre - reach, high: centre + reach }
    }
}

/// The four sides of what a projection shows, as planes that face inward.
#[derive(Clone, Copy)]
pub struct Frustum([Vec4; 4]);

impl Frustum {
    pub fn new(clip_from_world: Mat4) -> Frustum {
        let [x, y, w] = [0, 1, 3].map(|row| clip_from_world.row(row));
        Frustum([w + x, w - x, w + y, w - y])
    }

    /// It may say yes for a box just outside a corner, but never no for one inside.
    pub fn sees(&self, bounds: Bounds) -> bool {
        let reaches = |plane: &Vec4| {
            let normal = Vec3A::from_vec4(*plane);
            normal.dot(bounds.centre()) + normal.abs().dot(bounds.size() / 2.0) + plane.w >= 0.0
        };
        !bounds.is_empty() && self.0.iter().all(reaches)
    }
}
