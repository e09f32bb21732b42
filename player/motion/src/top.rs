//! The level tops of desks, tables and shelves, which hands stay above.

use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles, vec2};

/// More rectangles than this in one model are not told apart.
const MOST_PATCHES: usize = 96;
const MOST_TOPS: usize = 24;

/// A rectangle that faces up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Top {
    pub centre: Vec3,
    /// Unit vectors: along its width, its normal, and along its depth.
    axes: [Vec3; 3],
    /// Half its width and half its depth.
    half: Vec2,
}

/// Level triangles at one height, by their bounds in X and Z.
#[derive(Clone, Copy)]
struct Patch {
    height: f32,
    low: Vec2,
    high: Vec2,
    /// Of the triangles.
    area: f32,
}

impl Patch {
    fn extent(&self) -> f32 {
        (self.high - self.low).element_product()
    }

    /// Both as one, if they touch and that takes in little that neither had. So the wings of a desk stay apart.
    fn join(&self, other: &Patch, slack: f32) -> Option<Patch> {
        let (low, high) = (self.low.min(other.low), self.high.max(other.high));
        let joined = Patch { height: self.height.max(other.height), low, high, area: self.area + other.area };
        let touches = self.low.cmple(other.high + slack).all() && other.low.cmple(self.high + slack).all();
        let is_level = (self.height - other.height).abs() <= slack;
        (touches && is_level && joined.extent() <= 1.2 * (self.extent() + other.extent())).then_some(joined)
    }
}

impl Top {
    /// The largest tops among counter-clockwise triangles, in their own space. `size` is that of the whole model.
    pub fn find(triangles: impl Iterator<Item = [Vec3; 3]>, size: f32) -> Vec<Top> {
        let mut patches: Vec<Patch> = Vec::new();
        for [a, b, c] in triangles {
            let normal = (b - a).cross(c - a);
            if !(normal.is_finite() && normal.y > 0.995 * normal.length()) {
                continue;
            }
            let (low, high) = (a.min(b).min(c), a.max(b).max(c));
            let mut patch = Patch { height: high.y, low: low.xz(), high: high.xz(), area: normal.y / 2.0 };
            while let Some((index, joined)) =
                patches.iter().enumerate().rev().find_map(|(index, it)| Some((index, it.join(&patch, 0.002 * size)?)))
            {
                patches.swap_remove(index);
                patch = joined;
            }
            if patches.len() == MOST_PATCHES {
                patches.sort_by(|a, b| b.area.total_cmp(&a.area));
                patches.truncate(MOST_PATCHES / 2);
            }
            patches.push(patch);
        }
        // A rim or a frame is no top.
        patches.retain(|patch| patch.area > 0.4 * patch.extent());
        patches.sort_by(|a, b| b.area.total_cmp(&a.area));
        let top = |patch: &Patch| Top {
            centre: patch.low.midpoint(patch.high).extend(patch.height).xzy(),
            axes: Vec3::AXES,
            half: (patch.high - patch.low) / 2.0,
        };
        patches.iter().take(MOST_TOPS).map(top).collect()
    }

    /// The endless plane at y = 0.
    pub(crate) const FLOOR: Top = Top { centre: Vec3::ZERO, axes: Vec3::AXES, half: Vec2::splat(1e6) };

    pub fn transformed(&self, by: &Affine3A) -> Top {
        let [(x, width), (y, _), (z, depth)] = self.axes.map(|axis| by.transform_vector3(axis).normalize_and_length());
        Top { centre: by.transform_point3(self.centre), axes: [x, y, z], half: self.half * vec2(width, depth) }
    }

    pub fn normal(&self) -> Vec3 {
        self.axes[1]
    }

    /// The shorter of its sides.
    pub fn breadth(&self) -> f32 {
        2.0 * self.half.min_element()
    }

    /// The point on it that is nearest to `point` and at least `margin` from every edge, or else midway between them.
    pub(crate) fn nearest_within(&self, point: Vec3, margin: f32) -> Vec3 {
        let ([x, _, z], room) = (self.axes, (self.half - margin).max(Vec2::ZERO));
        let own = vec2(x.dot(point - self.centre), z.dot(point - self.centre)).clamp(-room, room);
        self.centre + x * own.x + z * own.y
    }

    /// How far `point` is above its plane, and how far beyond its edge as seen from above.
    pub fn locate(&self, point: Vec3) -> (f32, f32) {
        let [x, y, z] = self.axes.map(|axis| axis.dot(point - self.centre));
        (y, (vec2(x, z).abs() - self.half).max(Vec2::ZERO).length())
    }
}

#[cfg(test)]
mod tests {
    use glam::vec3;

    use super::*;

    /// A board of squares of 10 cm.
    fn board(corner: Vec3, columns: u32, rows: u32) -> impl Iterator<Item = [Vec3; 3]> {
        (0..columns * rows).flat_map(move |index| {
            let at =
                |x: u32, z: u32| corner + vec3((index % columns + x) as f32, 0.0, (index / columns + z) as f32) * 0.1;
            [[at(0, 0), at(0, 1), at(1, 1)], [at(0, 0), at(1, 1), at(1, 0)]]
        })
    }

    #[test]
    fn two_desks_in_one_model_are_two_tops_and_an_underside_is_none() {
        let underside = board(Vec3::Y * 0.7, 12, 6).map(|[a, b, c]| [a, c, b]);
        let desks = board(Vec3::Y * 0.74, 12, 6).chain(board(vec3(3.0, 0.74, 0.0), 8, 6));
        let tops = Top::find(desks.chain(underside), 4.0);
        assert_eq!(tops.len(), 2);
        assert!(tops[0].centre.abs_diff_eq(vec3(0.6, 0.74, 0.3), 1e-4));
        let (above, beyond) = tops[1].locate(vec3(2.0, 1.0, 0.3));
        assert!((above - 0.26).abs() < 1e-4 && (beyond - 1.0).abs() < 1e-4);
    }
}
