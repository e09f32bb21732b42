//! Finds in a relief the ways to sit or lie on a surface.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, Vec3Swizzles};
use pml_motion::{Seat, Side, Spot};

use super::Relief;

/// Bearings at which an edge is looked for, starting from the prop's own front.
const BEARINGS: u32 = 24;
/// In metres: a surface ends where it rises or falls by more than this. A cushion or a pillow is less.
const UNEVENNESS: f32 = 0.14;
const LONGEST: f32 = 2.5;

/// A point on the surface, and who is to use it.
pub(crate) struct Sitter<'a> {
    pub relief: &'a Relief,
    pub point: Vec3,
    /// The yaw of the prop's front.
    pub front: f32,
    pub floor: f32,
    /// Over an adult's.
    pub size: f32,
}

impl Sitter<'_> {
    /// How far the surface goes from `from` in `direction`, and whether it then rises, as at a backrest.
    fn extent(&self, from: Vec2, direction: Vec2) -> (f32, bool) {
        let step = self.relief.cell / 2.0;
        let mut distances = (0..(LONGEST * self.size / step) as u32).map(|count| count as f32 * step);
        let end = distances.find_map(|distance| {
            let rise = self.relief.height(from + direction * distance).map_or(f32::MIN, |it| it - self.point.y);
            (rise.abs() > UNEVENNESS * self.size).then_some(((distance - step).max(0.0), rise > 0.0))
        });
        end.unwrap_or((LONGEST * self.size, false))
    }

    /// The seat that faces as `spot` does, and a penalty in metres for what is awkward about it.
    fn seat(&self, spot: Spot) -> Option<(Seat, f32)> {
        let (ahead, size) = (spot.forward(), self.size);
        let edge_at = |left: f32| Some(self.extent(spot.moved(left * size, 0.0).position, ahead)).filter(|it| !it.1);
        let (front, (back, has_back)) = (edge_at(0.0)?.0, self.extent(spot.position, -ahead));
        let askew = (edge_at(0.09)?.0 - edge_at(-0.09)?.0).abs();
        let hips = spot.moved(0.0, front - (0.5 * (front + back)).min(0.25 * size)).position;
        let sides = [1.0, -1.0].map(|sign| self.extent(hips, spot.left() * sign));
        let fits = sides.iter().all(|&(room, rises)| room >= size * if rises { 0.15 } else { 0.1 });
        if !fits || front + back < 0.12 * size || askew > 0.06 * size {
            return None;
        }
        let height = self.relief.height(hips)? - self.floor;
        let seat = Seat { edge: spot.moved(0.0, front), height, depth: front + back, has_back };
        let turned = spot.turn_to(self.front).abs();
        let is_square = (turned * 4.0 / TAU + 0.01).fract() < 0.02;
        let penalty = 8.0 * front + 20.0 * askew + 1.2 * turned + if is_square { 0.0 } else { 1.0 };
        Some((seat, penalty + if has_back { 0.0 } else { 6.0 * size }))
    }

    /// At every bearing, at the point and up to `steps` places to either side of it, `spacing` metres apart.
    fn all(&self, steps: i32, spacing: f32) -> impl Iterator<Item = (Seat, f32)> {
        (0..BEARINGS).flat_map(move |bearing| {
            let spot = Spot { position: self.point.xz(), yaw: self.front + TAU * bearing as f32 / BEARINGS as f32 };
            (-steps..=steps).filter_map(move |step| {
                let aside = step as f32 * spacing * self.size;
                self.seat(spot.moved(aside, 0.0)).map(|(seat, penalty)| (seat, penalty + 3.0 * aside.abs()))
            })
        })
    }
}

/// Each with its penalty. A bench or a sofa has several along its edge.
pub(crate) fn seats(sitter: &Sitter) -> Vec<(Seat, f32)> {
    sitter.all(8, 0.14).collect()
}

/// The seats from which one can lie down along the edge, each with the side to which the feet go.
/// `lengths` are from the hips to the crown and to the soles.
pub(crate) fn berths(sitter: &Sitter, lengths: [f32; 2]) -> Vec<(Seat, f32, Side)> {
    let both_ways = sitter.all(8, 0.07).flat_map(|seat| Side::BOTH.map(|feet| (seat, feet)));
    let berths = both_ways.filter_map(|((seat, penalty), feet)| {
        let hips = seat.edge.moved(0.0, -(0.5 * seat.depth).min(0.42 * sitter.size)).position;
        let footward = seat.edge.left() * feet.sign();
        let ((head, has_headboard), (foot, _)) = (sitter.extent(hips, -footward), sitter.extent(hips, footward));
        let fits = head >= lengths[0] && foot >= 0.85 * lengths[1] && seat.depth >= 0.35 * sitter.size;
        // The head goes to the higher end, where the pillow is, and else to the prop's back.
        let end = |distance: f32| sitter.relief.height(hips + footward * distance).unwrap_or(sitter.point.y);
        let slope = end(foot - 0.2 * sitter.size) - end(0.2 * sitter.size - head);
        let backward = -footward.dot(Spot { position: hips, yaw: sitter.front }.forward());
        let awkward = 30.0 * slope + 0.5 * backward + 12.0 * (lengths[1] + 0.05 * sitter.size - foot).max(0.0);
        fits.then_some((seat, 0.3 * penalty + awkward + if has_headboard { 5.0 } else { 8.0 }, feet))
    });
    berths.collect()
}
