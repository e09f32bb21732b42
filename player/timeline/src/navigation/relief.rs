//! Props as seen from above: the height of their topmost surface under a ceiling, on a grid.

use std::sync::Arc;

use glam::{Affine3A, IVec2, Vec2, Vec3, Vec3Swizzles, ivec2};
use pml_characters::Model;
use pml_messages::Id;

/// A grid never has more cells than this; a larger area gets coarser ones.
const MOST_CELLS: f32 = 250_000.0;
/// Of anything wider than `SMALL`, what is lower than this is a floor, a rug or a threshold.
const UNDERFOOT: f32 = 0.08;
const SMALL: f32 = 0.6;

/// One prop where it stands.
pub(crate) struct Solid {
    pub id: Id,
    pub triangles: Vec<[Vec3; 3]>,
    pub low: Vec3,
    pub high: Vec3,
}

impl Solid {
    pub fn new(id: &Id, model: &Model, world_from_object: Affine3A) -> Solid {
        let rig = model.armature.rig.as_ref();
        let world_from_model = rig.map_or(world_from_object, |rig| world_from_object * rig.character_from_model());
        let mut points = model.rest_positions();
        points.iter_mut().for_each(|point| *point = world_from_model.transform_point3(*point));
        let corners = model.geometry.meshes.iter().flat_map(|mesh| model.geometry.triangles(mesh));
        let triangles = corners.map(|corners| corners.map(|corner| points[corner as usize]));
        let triangles: Vec<_> = triangles.filter(|corners| corners.iter().all(|corner| corner.is_finite())).collect();
        let first = triangles.first().map_or(world_from_object.translation.into(), |corners| corners[0]);
        let (low, high) =
            triangles.iter().flatten().fold((first, first), |(low, high), it| (low.min(*it), high.max(*it)));
        Solid { id: id.clone(), triangles, low, high }
    }

    pub fn middle(&self) -> Vec3 {
        self.low.midpoint(self.high)
    }

    /// The height from which it is in the way of feet on a floor at `floor`.
    pub(crate) fn trips_from(&self, floor: f32) -> f32 {
        floor + if (self.high - self.low).xz().max_element() < SMALL { 0.005 } else { UNDERFOOT }
    }
}

pub(crate) struct Relief {
    origin: Vec2,
    /// The side of a cell.
    pub cell: f32,
    pub size: IVec2,
    /// Row by row: the height, and the index of the solid. `None` where there is nothing.
    tops: Vec<Option<(f32, u32)>>,
}

impl Relief {
    /// Covers the rectangle `area`. Each solid counts from the height that `bottom` gives for it, up to `ceiling`.
    pub fn new(
        solids: &[Arc<Solid>],
        area: [Vec2; 2],
        cell: f32,
        bottom: impl Fn(&Solid) -> f32,
        ceiling: f32,
    ) -> Relief {
        let extent = (area[1] - area[0]).max(Vec2::ZERO);
        let cell = cell.max((extent.element_product() / MOST_CELLS).sqrt()).max(extent.max_element() / 8000.0);
        let size = (extent / cell).ceil().as_ivec2().max(IVec2::splat(2));
        let mut relief = Relief { origin: area[0], cell, size, tops: vec![None; size.element_product() as usize] };
        let (mut polygon, mut spare) = (Vec::new(), Vec::new());
        for (index, solid) in solids.iter().enumerate() {
            let [low, high] = [(area[0], bottom(solid)), (area[1], ceiling)].map(|(it, y)| Vec3::new(it.x, y, it.y));
            for &[a, b, c] in &solid.triangles {
                let (least, most) = (a.min(b).min(c), a.max(b).max(c));
                if most.cmplt(low).any() || least.cmpgt(high).any() {
                    continue;
                }
                polygon.clear();
                polygon.extend([a, b, c]);
                for axis in (0..3).filter(|&axis| least[axis] < low[axis] || most[axis] > high[axis]) {
                    clip(&polygon, &mut spare, |point| point[axis] - low[axis]);
                    clip(&spare, &mut polygon, |point| high[axis] - point[axis]);
                }
                relief.draw(&polygon, index as u32);
            }
        }
        relief
    }

    /// Draws the edges as well as the inside, since a wall has no inside from above.
    fn draw(&mut self, polygon: &[Vec3], solid: u32) {
        for (from, to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
            let steps = (from.xz().distance(to.xz()) / (0.5 * self.cell)).ceil().max(1.0);
            for step in 0..steps as u32 {
                let point = from.lerp(*to, step as f32 / steps);
                self.raise(self.cell_at(point.xz()), point.y, solid);
            }
        }
        for pair in polygon.windows(2).skip(1) {
            let (a, ab, ac) = (polygon[0], pair[0] - polygon[0], pair[1] - polygon[0]);
            let area = ab.xz().perp_dot(ac.xz());
            if area.abs() < 0.1 * self.cell * self.cell {
                continue;
            }
            let [low, high] =
                [a.min(pair[0]).min(pair[1]), a.max(pair[0]).max(pair[1])].map(|it| self.cell_at(it.xz()));
            for cell in (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| ivec2(x, y))) {
                let offset = self.centre(cell) - a.xz();
                let (u, v) = (offset.perp_dot(ac.xz()) / area, ab.xz().perp_dot(offset) / area);
                if u >= 0.0 && v >= 0.0 && u + v <= 1.0 {
                    self.raise(cell, a.y + u * ab.y + v * ac.y, solid);
                }
            }
        }
    }

    fn raise(&mut self, cell: IVec2, height: f32, solid: u32) {
        if let Some(index) = self.index(cell).filter(|&index| self.tops[index].is_none_or(|(top, _)| top < height)) {
            self.tops[index] = Some((height, solid));
        }
    }

    pub(crate) fn cell_at(&self, point: Vec2) -> IVec2 {
        ((point - self.origin) / self.cell).floor().as_ivec2()
    }

    pub fn centre(&self, cell: IVec2) -> Vec2 {
        self.origin + (cell.as_vec2() + 0.5) * self.cell
    }

    pub fn index(&self, cell: IVec2) -> Option<usize> {
        (cell.cmpge(IVec2::ZERO).all() && cell.cmplt(self.size).all()).then(|| (cell.y * self.size.x + cell.x) as usize)
    }

    /// The height of the top, and the index of its solid.
    pub fn top(&self, cell: IVec2) -> Option<(f32, u32)> {
        self.tops[self.index(cell)?]
    }

    pub fn height(&self, point: Vec2) -> Option<f32> {
        self.top(self.cell_at(point)).map(|(height, _)| height)
    }

    /// The middle of every cell that has something in it.
    pub fn points(&self) -> impl Iterator<Item = Vec3> + Clone {
        let cells = (0..self.size.y).flat_map(|y| (0..self.size.x).map(move |x| ivec2(x, y)));
        cells.filter_map(|cell| Some(self.centre(cell).extend(self.top(cell)?.0).xzy()))
    }

    /// The point nearest to the middle of the largest level surface between two heights, and that surface's area.
    pub(crate) fn largest_level(&self, lowest: f32, highest: f32) -> Option<(Vec3, f32)> {
        const THICKNESS: f32 = 0.06;
        let mut points: Vec<Vec3> = self.points().filter(|point| (lowest..=highest).contains(&point.y)).collect();
        points.sort_by(|a, b| a.y.total_cmp(&b.y));
        let levels =
            (0..points.len()).map(|from| from..points.partition_point(|it| it.y <= points[from].y + THICKNESS));
        let level = &points[levels.max_by_key(ExactSizeIterator::len)?];
        let middle = level.iter().sum::<Vec3>() / level.len() as f32;
        let nearest = level.iter().min_by(|a, b| a.distance(middle).total_cmp(&b.distance(middle)))?;
        let point = if nearest.distance(middle) < 2.0 * self.cell { middle.with_y(nearest.y) } else { *nearest };
        Some((point, level.len() as f32 * self.cell * self.cell))
    }
}

/// Keeps the part of a convex polygon in which `inside` is not negative.
fn clip(polygon: &[Vec3], kept: &mut Vec<Vec3>, inside: impl Fn(Vec3) -> f32) {
    kept.clear();
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let (a, b) = (inside(from), inside(to));
        kept.extend((a >= 0.0).then_some(from));
        kept.extend(((a >= 0.0) != (b >= 0.0)).then(|| from.lerp(to, a / (a - b))));
    }
}
