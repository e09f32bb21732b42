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
    levels: Vec<Level>,
    /// The furthest that any level reaches.
    widest: f32,
}

#[derive(Clone, Copy, Debug)]
struct Level {
    /// The distance from the axis at even bearings, from +X toward +Z, and the greatest of them.
    outline: [f32; BEARINGS],
    widest: f32,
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
            let outline = bearings.map(|ray| {
                let ahead = bearings.iter().zip(supports).filter(|(normal, _)| normal.dot(ray) > 0.1);
                ahead.map(|(normal, support)| support / normal.dot(ray)).fold(f32::MAX, f32::min)
            });
            Level { outline, widest: outline.into_iter().fold(0.0, f32::max) }
        };
        let levels: Vec<Level> = (BRIDGE..BRIDGE + count).map(level).collect();
        Column { axis, bottom, top, widest: levels.iter().map(|level| level.widest).fold(0.0, f32::max), levels }
    }

    /// The levels below and above a height, and the share of the way between them.
    fn around(&self, y: f32) -> (&Level, &Level, f32) {
        let place = ((y - self.bottom) / (self.top - self.bottom)).clamp(0.0, 1.0) * (self.levels.len() - 1) as f32;
        let index = (place as usize).min(self.levels.len() - 2);
        (&self.levels[index], &self.levels[index + 1], place - index as f32)
    }

    /// How far a height is beyond either end, from 0 at the end to 1 where the column has faded out.
    fn beyond(&self, y: f32) -> f32 {
        (y - self.top).max(self.bottom - y) / (TAPER * (self.top - self.bottom))
    }

    /// Whether anything within `reach` of `point` may be inside.
    pub fn is_near(&self, point: Vec3, reach: f32) -> bool {
        point.xz().distance(self.axis) < self.widest + reach
            && self.beyond(point.y + reach).min(self.beyond(point.y - reach)).min(self.beyond(point.y)) < 1.0
    }

    /// How far `point` is outside, or inside if negative, and the way out.
    pub fn gap(&self, point: Vec3) -> (f32, Vec3) {
        let ((low, high, up), offset) = (self.around(point.y), point.xz() - self.axis);
        let place = (offset.to_angle() / TAU + 1.0) * BEARINGS as f32;
        let at = place as usize;
        let radius = |it: &Level| it.outline[at % BEARINGS].lerp(it.outline[(at + 1) % BEARINGS], place - at as f32);
        (offset.length() - radius(low).lerp(radius(high), up), offset.normalize_or(Vec2::Y).extend(0.0).xzy())
    }

    /// The move that takes `point` to at least `margin` outside; `None` if it is there.
    pub fn way_out(&self, point: Vec3, margin: f32) -> Option<Vec3> {
        let ((low, high, up), beyond) = (self.around(point.y), self.beyond(point.y));
        if beyond >= 1.0 || point.xz().distance(self.axis) - margin >= low.widest.lerp(high.widest, up) {
            return None;
        }
        let (gap, out) = self.gap(point);
        (gap < margin).then(|| out * ((margin - gap) * smoothstep(1.0 - beyond)))
    }
}
