//! Analytic antialiasing: works out where edges cross the gaps between pixels, and so how much of a neighbour's colour
//! each pixel is to take. The picture itself is drawn with one sample a pixel.
//!
//! An edge is the border of what faces the camera of a mesh, which takes in silhouettes, open ends, hard creases and
//! seams. Where two meshes pass through each other, the crossing is found from their depths. Cards of hair have no edges,
//! and are softened where they are seen as slivers before something far.

use glam::{BVec4A, UVec2, Vec2, Vec2Swizzles, Vec4, Vec4Swizzles};
use wide::u32x4;

use super::{
    culling::PosedMesh,
    raster::{self, Corner, Grid, Rectangle},
    tiles::Tiles,
};

/// The lowest bits of a depth tell the meshes apart.
const MESH_BITS: u32 = 0b1_1111;
/// The share of a neighbour that is all of it, in a blend.
const WHOLE: f32 = 64.0;
/// A line that is thinner than a pixel is still to show.
const MOST_SHARE: u8 = 54;
/// The blend of a pixel that takes a little of all four neighbours.
const SOFT: u8 = 1;
/// A card's triangle is a sliver if it is no wider than this, in pixels.
const SLIVER: f32 = 2.5;
/// What has less than this share of a card's depth is far behind it.
const FAR_BEHIND: f32 = 0.97;
/// An edge fades over this many pixels. A little more than one hides the steps that the shading at its side has.
const EDGE_WIDTH: f32 = 1.15;

pub struct Silhouettes {
    grid: Grid,
    /// For each cell, the nearest solid surface. Greater is nearer, and 0 is nothing.
    depths: Vec<Vec4>,
    mesh: u32,
    /// For each vertex, for fronts and for backs: zero unless it lies on their border.
    borders: Vec<[u32; 2]>,
    /// Each has its mesh on the right.
    edges: Vec<[Corner; 2]>,
    crossings: Vec<Crossing>,
    /// The cells with pixels to soften, and for each cell a bit for each such pixel.
    soft_cells: Vec<usize>,
    soft: Vec<u8>,
    /// For each pixel: its share of a neighbour in the upper six bits, and in the lower two which that is, of left,
    /// right, up and down. Or [`SOFT`].
    pub blends: Vec<u8>,
    /// Where any pixel has a share.
    blended: Tiles,
}

/// Of all the crossings in one gap, the greatest counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Crossing {
    /// Twice the index of the pixel before the gap, and one more if the gap is below that.
    gap: u32,
    kind: Kind,
    /// How far its mesh reaches into the gap, and how far it is from the pixel before, in 255ths of a pixel.
    reach: u8,
    place: u8,
    /// The cosine between the gap and the edge's normal, in 255ths.
    squareness: u8,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    /// An edge of the further of the two surfaces.
    Further,
    Intersection,
    Nearer,
}

/// Takes the solid samples of the mesh at hand.
pub struct Surfaces<'a> {
    depths: &'a mut [Vec4],
    mesh: u32x4,
}

impl Surfaces<'_> {
    #[inline(always)]
    pub fn write(&mut self, cell: usize, depth: Vec4, is_solid: BVec4A) {
        let marked = bytemuck::cast(bytemuck::cast::<_, u32x4>(depth) & u32x4::splat(!MESH_BITS) | self.mesh);
        self.depths[cell] = self.depths[cell].max(Vec4::select(is_solid, marked, Vec4::ZERO));
    }
}

impl Silhouettes {
    /// The grid's cells are two by two pixels.
    pub fn new(grid: Grid) -> Silhouettes {
        Silhouettes {
            grid,
            depths: bytemuck::zeroed_vec(grid.len()),
            mesh: 0,
            borders: Vec::new(),
            edges: Vec::new(),
            crossings: Vec::new(),
            soft_cells: Vec::new(),
            soft: vec![0; grid.len()],
            blends: vec![0; grid.pixels.element_product() as usize],
            blended: Tiles::new(grid.pixels.to_array().map(|side| side as usize)),
        }
    }

    /// `tiles` are the cells that have been written.
    pub fn clear(&mut self, tiles: &Tiles) {
        tiles.spans().for_each(|span| self.depths[span].fill(Vec4::ZERO));
        self.blended.spans().for_each(|span| self.blends[span].fill(0));
        self.blended.clear();
        self.edges.clear();
        self.mesh = 0;
    }

    #[inline(always)]
    pub fn surfaces(&mut self) -> Surfaces<'_> {
        Surfaces { depths: &mut self.depths, mesh: u32x4::splat(self.mesh) }
    }

    /// Notes the edges of the next mesh.
    pub fn add_mesh(&mut self, mesh: &PosedMesh, corners: &[Corner]) {
        self.mesh = self.mesh % MESH_BITS + 1;
        if !mesh.has_edges {
            return;
        }
        self.borders.resize(self.borders.len().max(mesh.points.len()), [0; 2]);
        mesh.used.iter().for_each(|&vertex| self.borders[vertex as usize] = [0; 2]);
        let area = |triangle: [usize; 3]| raster::area(triangle.map(|vertex| corners[vertex]));
        let triangles = || mesh.triangles.iter().map(|triangle| triangle.map(|vertex| vertex as usize));
        // Round a vertex, each triangle adds the mark of one neighbour and takes away the next. A full circle leaves zero.
        for [a, b, c] in triangles() {
            let area = area([a, b, c]);
            let weight = u32::from(!area.is_nan());
            let [mark_a, mark_b, mark_c] = [a, b, c].map(|it| (it as u32).wrapping_mul(it as u32) * weight);
            for (vertex, next, last) in [(a, mark_b, mark_c), (b, mark_c, mark_a), (c, mark_a, mark_b)] {
                let sum = &mut self.borders[vertex][usize::from(area > 0.0)];
                *sum = sum.wrapping_add(next).wrapping_sub(last);
            }
        }
        for [a, b, c] in triangles() {
            let [on_a, on_b, on_c] = [a, b, c].map(|vertex| u8::from(self.borders[vertex] != [0; 2]));
            if on_a + on_b + on_c < 2 {
                continue;
            }
            let is_back = area([a, b, c]) > 0.0;
            let is_on_border = |vertex: usize| self.borders[vertex][usize::from(is_back)] != 0;
            for [from, to] in [[a, b], [b, c], [c, a]] {
                if (mesh.is_double_sided || !is_back) && is_on_border(from) && is_on_border(to) {
                    self.edges.push(if is_back { [from, to] } else { [to, from] }.map(|vertex| corners[vertex]));
                }
            }
        }
    }

    /// Takes a triangle of hair that shows, whose corners run clockwise. `area` is twice its own.
    #[inline(always)]
    pub fn add_card(&mut self, [a, b, c]: [Corner; 3], area: f32, cells: Rectangle) {
        let length = (a.max(b).max(c) - a.min(b).min(c)).xy().length();
        if area * self.grid.pixels_in_cell > SLIVER * length {
            return;
        }
        self.grid.scan([a, b, c], area, cells, |cell, it| {
            let lanes = (it.inside & (it.depth * FAR_BEHIND).cmpgt(self.depths[cell])).bitmask() as u8;
            self.soft_cells.extend((lanes != 0 && self.soft[cell] == 0).then_some(cell));
            self.soft[cell] |= lanes;
            false
        });
    }

    /// Takes a piece of a clipped triangle, whose corners run clockwise. Any side of it may be an edge.
    pub fn add_clipped(&mut self, [a, b, c]: [Corner; 3], cells: Rectangle, is_solid: bool) {
        self.edges.extend([[a, b], [b, c], [c, a]]);
        if is_solid {
            let (grid, mut surfaces) = (self.grid, self.surfaces());
            grid.scan([a, b, c], raster::area([a, b, c]), cells, |cell, it| {
                surfaces.write(cell, it.depth, it.inside);
                false
            });
        }
    }

    /// Fills in the blends. `tiles` are the cells that have been written.
    pub fn finish(&mut self, tiles: &Tiles, pixel_angle: f32) {
        let mut crossings = std::mem::take(&mut self.crossings);
        crossings.clear();
        for &edge in &self.edges {
            // An edge in the bottom of a crease lies behind the pixels on both sides, by about the width of one.
            self.cross::<0>(edge, 1.0 + pixel_angle, &mut crossings);
            self.cross::<1>(edge, 1.0 + pixel_angle, &mut crossings);
        }
        tiles.runs().for_each(|cells| self.find_intersections(cells, &mut crossings));
        crossings.sort_unstable_by_key(|it| it.gap);
        let width = self.grid.pixels.x as usize;
        for crossing in crossings.chunk_by(|a, b| a.gap == b.gap).filter_map(|in_gap| in_gap.iter().max()) {
            let (first, axis) = (crossing.gap as usize / 2, (crossing.gap % 2) as u8);
            let [place, squareness] = [crossing.place, crossing.squareness].map(|it| f32::from(it) / 255.0);
            self.blend(first, 2 * axis + 1, 0.5 - place * squareness / EDGE_WIDTH);
            self.blend(
                first + if axis == 0 { 1 } else { width },
                2 * axis,
                0.5 - (1.0 - place) * squareness / EDGE_WIDTH,
            );
        }
        self.crossings = crossings;
        self.soften();
    }

    /// Marks the pixels of slivers and those beside them, unless they lie at an edge.
    fn soften(&mut self) {
        let ([width, height], cells_across) =
            (self.grid.pixels.to_array().map(|side| side as usize), self.grid.cells[0]);
        for cell in self.soft_cells.drain(..) {
            let lanes = std::mem::take(&mut self.soft[cell]);
            for lane in (0..4).filter(|lane| lanes >> lane & 1 == 1) {
                let (x, y) = (cell % cells_across * 2 + lane % 2, cell / cells_across * 2 + lane / 2);
                for (x, y) in [(x, y), (x.wrapping_sub(1), y), (x + 1, y), (x, y.wrapping_sub(1)), (x, y + 1)] {
                    if x < width && y < height && self.blends[y * width + x] == 0 {
                        self.blends[y * width + x] = SOFT;
                        self.blended.mark_one(x, y);
                    }
                }
            }
        }
    }

    /// Rectangles that hold all the pixels with a share, each as two corners. They do not overlap.
    pub fn blended(&self) -> impl Iterator<Item = [UVec2; 2]> {
        self.blended.corners(1)
    }

    #[inline(always)]
    fn depth(&self, [x, y]: [usize; 2]) -> f32 {
        self.depths[y / 2 * self.grid.cells[0] + x / 2].as_ref()[y % 2 * 2 + x % 2]
    }

    #[inline(always)]
    fn gap(&self, [x, y]: [usize; 2], axis: usize) -> u32 {
        (2 * (y * self.grid.pixels.x as usize + x) + axis) as u32
    }

    /// Adds where an edge crosses the gaps that run along `AXIS`, unless it is hidden there.
    #[inline(always)]
    fn cross<const AXIS: usize>(&self, [from, to]: [Corner; 2], leeway: f32, crossings: &mut Vec<Crossing>) {
        // In pixels from the middle of the first: along the gaps, and across them.
        let turn = |it: Vec2| if AXIS == 0 { it } else { Vec2::new(it.y, it.x) };
        let (start, end, size) =
            (turn(from.xy()) * 2.0 - 0.5, turn(to.xy()) * 2.0 - 0.5, turn(self.grid.pixels.as_vec2()));
        let way = end - start;
        let lines = Vec2::new(start.y.min(end.y), start.y.max(end.y)) + 1.0;
        let [first, last, ..] = raster::truncate(lines.xyxy().max(Vec4::ZERO).min(Vec4::splat(size.y)));
        if first >= last || !way.is_finite() {
            return;
        }
        let (squareness, is_mesh_first) = ((255.0 * way.y.abs() / way.length()) as u8, (way.y > 0.0) == (AXIS == 0));
        for line in first..last {
            let share = (line as i32 as f32 - start.y) / way.y;
            let place = start.x + way.x * share;
            if !(0.0..size.x - 1.0).contains(&place) {
                continue;
            }
            let pixel = |along: usize| if AXIS == 0 { [along, line] } else { [line, along] };
            let before = place as i32 as usize;
            let depths = [self.depth(pixel(before)), self.depth(pixel(before + 1))];
            if (from.z + (to.z - from.z) * share) * leeway < depths[0].min(depths[1]) {
                continue;
            }
            let place = ((place - before as i32 as f32) * 255.0 + 0.5) as u8;
            crossings.push(Crossing {
                gap: self.gap(pixel(before), AXIS),
                kind: if (depths[0] >= depths[1]) == is_mesh_first { Kind::Nearer } else { Kind::Further },
                reach: if is_mesh_first { place } else { 255 - place },
                place,
                squareness,
            });
        }
    }

    fn find_intersections(&self, [left, top, right, bottom]: Rectangle, crossings: &mut Vec<Crossing>) {
        let [width, height] = self.grid.cells;
        let meshes = |x: usize, y: usize| {
            bytemuck::cast::<_, [u32; 4]>(self.depths[y.min(height - 1) * width + x.min(width - 1)])
                .map(|bits| bits & MESH_BITS)
        };
        for (x, y) in (top..bottom).flat_map(|y| (left..right).map(move |x| (x, y))) {
            let (own, right, below) = (meshes(x, y), meshes(x + 1, y), meshes(x, y + 1));
            let neighbours = [[own[1], right[0], own[3], right[2]], [own[2], own[3], below[0], below[1]]];
            if neighbours == [own; 2] {
                continue;
            }
            for (axis, lane) in (0..2).flat_map(|axis| (0..4).map(move |lane| (axis, lane))) {
                let (own, next) = (own[lane], neighbours[axis][lane]);
                if own != next && own != 0 && next != 0 {
                    crossings.extend(self.intersection([2 * x + lane % 2, 2 * y + lane / 2], axis));
                }
            }
        }
    }

    /// Carries the surfaces on either side of a gap into it, to see whether they meet there.
    fn intersection(&self, pixel: [usize; 2], axis: usize) -> Option<Crossing> {
        if !(1..(self.grid.pixels[axis] as usize).saturating_sub(2)).contains(&pixel[axis])
            || pixel[1 - axis] >= self.grid.pixels[1 - axis] as usize
        {
            return None;
        }
        let [a, b, c, d] = [0, 1, 2, 3].map(|step| {
            let mut place = pixel;
            place[axis] = pixel[axis] + step - 1;
            self.depth(place)
        });
        let slope = |from: f32, to: f32| if (from.to_bits() ^ to.to_bits()) & MESH_BITS == 0 { to - from } else { 0.0 };
        let (lead_before, lead_after) = (b - (c - slope(c, d)), (b + slope(a, b)) - c);
        (lead_before > 0.0 && lead_after < 0.0).then(|| Crossing {
            gap: self.gap(pixel, axis),
            kind: Kind::Intersection,
            reach: 0,
            place: (255.0 * lead_before / (lead_before - lead_after)) as u8,
            // Unknown. Of the two gaps beside a pixel, the squarer then gives the greater share, as it should.
            squareness: 230,
        })
    }

    /// Between two edges the shares add up. Of a row's and a column's, which are of one edge, the greater counts.
    fn blend(&mut self, pixel: usize, neighbour: u8, share: f32) {
        let (share, known) = ((share * WHOLE + 0.5) as u8, self.blends[pixel]);
        if share == 0 {
            return;
        }
        let greater = known.max(share << 2 | neighbour);
        let is_opposite = known & 3 == neighbour ^ 1;
        self.blends[pixel] =
            if is_opposite { ((known >> 2) + share).min(MOST_SHARE) << 2 | greater & 3 } else { greater };
        let (x, y) = (pixel % self.grid.pixels.x as usize, pixel / self.grid.pixels.x as usize);
        self.blended.mark_one(x, y);
    }
}
