//! An upright part of the body in the T-pose, as a stack of convex outlines.

use std::f32::consts::TAU;

use glam::{FloatExt, Vec2, Vec3, Vec3Swizzles};

use crate::curve::smoothstep;

const BEARINGS: usize = 24;
/// An outline is measured across gaps in the mesh of up to this many levels above and below it.
const BRIDGE: usize = 3;
/// The share of its height over which it fades out beyond each end, so that a hand slides onto it without a step.
const TAPER: f32 = 0.16;

#[derive(Clone, Debug)]
pub(crate) struct Column {
    /// X and Z of the vertical through its middle.
    axis: Vec2,
    /// Y of the first and the last level.
    bottom: f32,
    top: f32,
    levels_a_metre: f32,
    /// For each level, the distance from the axis at even bearings, from +X toward +Z.
    outlines: Vec<[f32; BEARINGS]>,
    /// The furthest that any outline goes from the axis in X and in Z.
    extent: Vec2,
}

impl Column {
    /// `guess` is the radii of an ellipse, for where there are no `points`.
    pub fn measure(
        points: impl Iterator<Item = Vec3>,
        axis: Vec2,
        [bottom, top]: [f32; 2],
        count: usize,
        guess: Vec2,
    ) -> Column {
        let bearings: [Vec2; BEARINGS] = std::array::from_fn(|at| Vec2::from_angle(TAU * at as f32 / BEARINGS as f32));
        // How far the points near each level go toward each bearing, with `BRIDGE` more levels at either end.
        let mut furthest = vec![[f32::NEG_INFINITY; BEARINGS]; count + 2 * BRIDGE];
        for point in points {
            let level = ((point.y - bottom) / (top - bottom) * (count - 1) as f32 + BRIDGE as f32).round();
            if level >= 0.0
                && let Some(row) = furthest.get_mut(level as usize)
            {
                row.iter_mut().zip(bearings).for_each(|(most, way)| *most = most.max((point.xz() - axis).dot(way)));
            }
        }
        let level = |index: usize| {
            // A mesh is straight between its vertices, of which a level may have few.
            let spans = (1..=BRIDGE).flat_map(|below| (1..=BRIDGE).map(move |above| (below, above)));
            let supports: [f32; BEARINGS] = std::array::from_fn(|at| {
                let bridged = spans.clone().map(|(below, above)| {
                    let (low, high) = (furthest[index - below][at], furthest[index + above][at]);
                    (low * above as f32 + high * below as f32) / (below + above) as f32
                });
                let support = bridged.fold(furthest[index][at], f32::max);
                if support > 0.0 { support } else { (bearings[at] * guess).length() }
            });
            // Where a ray at each bearing leaves the convex hull.
            bearings.map(|ray| {
                let ahead = bearings.iter().zip(supports).filter(|(normal, _)| normal.dot(ray) > 0.1);
                ahead.map(|(normal, support)| support / normal.dot(ray)).fold(f32::MAX, f32::min)
            })
        };
        let outlines: Vec<_> = (BRIDGE..BRIDGE + count).map(level).collect();
        let corners = outlines.iter().flat_map(|outline| bearings.iter().zip(outline).map(|(way, far)| *way * *far));
        let extent = corners.fold(Vec2::ZERO, |extent, corner| extent.max(corner.abs()));
        Column { axis, bottom, top, levels_a_metre: (count - 1) as f32 / (top - bottom), outlines, extent }
    }

    /// How far a height is beyond the nearer end; negative between them.
    fn beyond(&self, y: f32) -> f32 {
        (y - self.top).max(self.bottom - y)
    }

    fn taper(&self) -> f32 {
        TAPER * (self.top - self.bottom)
    }

    /// The distance from the axis to the skin, at a height and in the direction of `offset`.
    fn radius(&self, y: f32, offset: Vec2) -> f32 {
        let level = ((y - self.bottom) * self.levels_a_metre).max(0.0);
        let below = (level as usize).min(self.outlines.len() - 2);
        let bearing = (turns(offset) + 1.0) * BEARINGS as f32;
        let at = bearing as usize;
        let around = |it: &[f32; BEARINGS]| it[at % BEARINGS].lerp(it[(at + 1) % BEARINGS], bearing - at as f32);
        around(&self.outlines[below]).lerp(around(&self.outlines[below + 1]), (level - below as f32).min(1.0))
    }

    /// Whether anything within `reach` of `point` may be inside.
    pub fn is_near(&self, point: Vec3, reach: f32) -> bool {
        /// The skin above and below may stand further out than here.
        const OVERHANG: f32 = 1.25;
        let offset = point.xz() - self.axis;
        self.beyond(point.y) < self.taper() + reach
            && offset.abs().cmplt(self.extent + reach).all()
            && offset.length() < self.radius(point.y, offset) + OVERHANG * reach
    }

    /// How far `point` is outside, or inside if negative, and the way out.
    pub fn gap(&self, point: Vec3) -> (f32, Vec3) {
        let offset = point.xz() - self.axis;
        (offset.length() - self.radius(point.y, offset), offset.normalize_or(Vec2::Y).extend(0.0).xzy())
    }

    /// The move that takes `point` to at least `margin` outside; `None` if it is there.
    #[inline]
    pub fn way_out(&self, point: Vec3, margin: f32) -> Option<Vec3> {
        let (offset, beyond) = (point.xz() - self.axis, self.beyond(point.y));
        if offset.abs().cmpge(self.extent + margin).any() || beyond >= self.taper() {
            return None;
        }
        let short = self.radius(point.y, offset) + margin - offset.length();
        let out = || offset.normalize_or(Vec2::Y).extend(0.0).xzy();
        (short > 0.0).then(|| out() * (short * smoothstep(1.0 - beyond / self.taper())))
    }
}

/// The angle of `offset` from +X in whole turns, to a quarter of a degree. It is several times quicker than `atan2`.
fn turns(offset: Vec2) -> f32 {
    let size = offset.abs();
    let slope = size.min_element() / size.max_element().max(1e-9);
    let octant = slope * (0.125 + 0.04345 * (1.0 - slope));
    let quadrant = if size.y > size.x { 0.25 - octant } else { octant };
    (if offset.x < 0.0 { 0.5 - quadrant } else { quadrant }).copysign(offset.y)
}

#[cfg(test)]
mod tests {
    use glam::{vec2, vec3};

    use super::*;

    #[test]
    fn a_cone_with_few_rings_is_measured_between_them_on_every_side() {
        let ring = |y: f32| {
            (0..48).map(move |at| (Vec2::from_angle(TAU * at as f32 / 48.0) * vec2(0.2 - 0.1 * y, 0.1)).extend(y).xzy())
        };
        let column =
            Column::measure((0..=10).flat_map(|y| ring(y as f32 / 10.0)), Vec2::ZERO, [0.0, 1.0], 31, Vec2::ONE);
        for point in ring(0.45).chain(ring(0.83)) {
            assert!(column.gap(point).0.abs() < 0.003, "{point}");
        }
        assert_eq!(column.way_out(vec3(0.0, 0.5, 0.12), 0.01), None);
        assert!(column.way_out(vec3(0.0, 0.5, -0.08), 0.01).unwrap().abs_diff_eq(Vec3::Z * -0.03, 0.002));
    }
}
