//! A visibility buffer, which lets each pixel of a dense mesh be shaded once.
//!
//! Lavapipe shades a block of eight pixels for every triangle that touches it, so small triangles cost three to five
//! times their area. Culling knows which triangle is nearest at each pixel. From that, this makes a packed list of
//! quads, each two by two pixels of one surface with their interpolated vertices. `deferred.wgsl` shades the list and
//! puts the colours in their places.

use std::ops::Range;

use bytemuck::{Zeroable, cast};
use glam::{BVec4A, Mat4, UVec2, Vec3A, Vec4, Vec4Swizzles, vec4};
use wide::{f32x4, u32x4};

use super::{
    culling::PosedMesh,
    raster::{self, Corner, Grid, Rectangle},
    tiles::Tiles,
};

/// Neighbouring pixels whose UVs differ by more than this many steps lie on either side of a seam or a silhouette. They
/// go into separate quads, since a shader takes its mipmaps from the differences within one.
const UV_STEPS: f32 = 3.0;
/// Of a cell's pixels, from its corner.
const MIDDLES: [Vec4; 4] =
    [vec4(0.25, 0.25, 0.0, 0.0), vec4(0.75, 0.25, 0.0, 0.0), vec4(0.25, 0.75, 0.0, 0.0), vec4(0.75, 0.75, 0.0, 0.0)];

/// One pixel of a quad, as `deferred.wgsl` reads it: its position in world space and u; then its normal, v, its colour
/// and its depth.
///
/// The normal has ten bits a component, and then one that is set on a front. The colour has the square roots of red,
/// green and blue, and then the lowest four bits of the pixel's column and of its row.
pub type Fragment = [Vec4; 2];

/// Position and u, normal and v, and colour.
type Attributes = [Vec4; 3];

/// One that has been nearest at some pixel.
#[derive(Clone, Copy)]
struct Triangle {
    /// Each lane is a corner's weight times a common factor: at the `origin`, and for a cell across and a cell down.
    weights: [Vec4; 3],
    /// X and y in cells; then how far its UV moves in a pixel, and 1 for a front.
    origin: Vec4,
    vertices: [u32; 3],
}

/// A mesh whose triangles have been drawn, and whose quads are still to be made.
struct Drawn {
    /// The number after that of its last triangle.
    end: u32,
    cells: Rectangle,
}

#[derive(Default)]
pub struct Visibility {
    grid: Grid,
    /// For each cell, the numbers of its nearest triangles, counted from 1. Zero where there is nothing to shade.
    pub nearest: Vec<u32x4>,
    triangles: Vec<Triangle>,
    /// For each vertex of the instance at hand.
    vertices: Vec<Attributes>,
    meshes: Vec<Drawn>,
    /// Of the batch at hand.
    pub quads: Vec<[Fragment; 4]>,
    /// For each pixel, the number of its fragment in `quads`, counted from 1, or zero.
    pub fragments: Vec<u32>,
    /// The cells outside which `fragments` are zero.
    used: Tiles,
}

const NOWHERE: Rectangle = [usize::MAX, usize::MAX, 0, 0];

impl Visibility {
    /// The grid's cells are two by two pixels.
    pub fn new(grid: Grid) -> Visibility {
        let (nearest, fragments) = (bytemuck::zeroed_vec(grid.len()), vec![0; 4 * grid.len()]);
        Visibility { grid, nearest, fragments, used: Tiles::new(grid.cells), ..Visibility::default() }
    }

    /// The pixels in a row of [`Visibility::fragments`].
    pub fn width(&self) -> usize {
        2 * self.grid.cells[0]
    }

    /// Rectangles that hold all the batch's fragments, each as two corners in pixels. They do not overlap.
    pub fn used(&self) -> impl Iterator<Item = [UVec2; 2]> {
        self.used.corners(2).map(|corners| corners.map(|corner| corner.min(self.grid.pixels)))
    }

    pub fn begin_batch(&mut self) {
        let width = self.width();
        for [left, top, right, bottom] in self.used.runs() {
            (2 * top..2 * bottom).for_each(|row| self.fragments[row * width..][2 * left..2 * right].fill(0));
        }
        self.used.clear();
        self.quads.clear();
    }

    pub fn begin_mesh(&mut self, mesh: &PosedMesh) {
        self.vertices.resize(self.vertices.len().max(mesh.points.len()), [Vec4::ZERO; 3]);
        for &index in mesh.used {
            let (point, vertex) = (mesh.points[index as usize], &mesh.vertices[index as usize]);
            let [x, y, z] = [0, 10, 20].map(|shift| (point[3] >> shift & 1023) as i32 as f32);
            let position = Vec3A::extend(raster::position(point), vertex.uv[0].x);
            self.vertices[index as usize] = [position, vec4(x, y, z, vertex.uv[0].y), vertex.colour.into()];
        }
        self.meshes.push(Drawn { end: self.next_number(), cells: NOWHERE });
    }

    /// That of the triangle at hand, if it turns out to be nearest anywhere.
    #[inline(always)]
    pub fn next_number(&self) -> u32 {
        self.triangles.len() as u32 + 1
    }

    /// Keeps the triangle at hand, whose corners run clockwise. `area` is twice its own.
    #[inline(always)]
    pub fn keep(&mut self, vertices: [u32; 3], [a, b, c]: [Corner; 3], area: f32, cells: Rectangle, is_front: bool) {
        let (xs, ys, scales) = (vec4(a.x, b.x, c.x, a.x), vec4(a.y, b.y, c.y, a.y), vec4(a.w, b.w, c.w, 0.0));
        let area = area.max(1e-9);
        let (across, down) = ((ys.yzxw() - ys.zxyw()) / area, (xs.zxyw() - xs.yzxw()) / area);
        let [uv_a, uv_b, uv_c] = vertices.map(|vertex| {
            let [position, normal, _] = self.vertices[vertex as usize];
            vec4(position.w, normal.w, position.w, normal.w)
        });
        let slopes = (uv_b - uv_a) * vec4(across.y, across.y, down.y, down.y)
            + (uv_c - uv_a) * vec4(across.z, across.z, down.z, down.z);
        self.triangles.push(Triangle {
            weights: [Vec4::X * scales, across * scales, down * scales],
            origin: vec4(a.x, a.y, 0.5 * slopes.abs().max_element(), f32::from(is_front)),
            vertices,
        });
        if let Some(mesh) = self.meshes.last_mut() {
            mesh.end += 1;
            mesh.cells = union(mesh.cells, cells);
        }
    }

    /// Makes the quads of the meshes that have been drawn since the last call, and gives each mesh's range of them.
    /// `depths` are those of the cells.
    pub fn make_quads(&mut self, depths: &[Vec4]) -> Vec<Range<u32>> {
        let mut ranges = Vec::with_capacity(self.meshes.len());
        for Drawn { end, cells: [left, top, right, bottom] } in std::mem::take(&mut self.meshes) {
            // The shader works on two quads at a time.
            self.quads.resize(self.quads.len().next_multiple_of(2), Zeroable::zeroed());
            let start = self.quads.len() as u32;
            // Earlier meshes have left zeros, so all the numbers up to its last are its own.
            let end = Vec4::splat(end as f32);
            for y in top..bottom {
                for x in left..right {
                    let cell = y * self.grid.cells[0] + x;
                    let numbers: Vec4 = cast(cast::<_, wide::i32x4>(self.nearest[cell]).round_float());
                    let is_own = numbers.cmpgt(Vec4::ZERO) & numbers.cmplt(end);
                    if is_own.any() {
                        self.make_quads_of_cell([x, y], is_own, depths[cell]);
                        self.nearest[cell] = cast(Vec4::select(is_own, Vec4::ZERO, cast(self.nearest[cell])));
                        self.used.mark_one(x, y);
                    }
                }
            }
            ranges.push(start..self.quads.len() as u32);
        }
        self.triangles.clear();
        ranges
    }

    #[inline(always)]
    fn make_quads_of_cell(&mut self, [x, y]: [usize; 2], is_own: BVec4A, depths: Vec4) {
        let Visibility { nearest, triangles, vertices, quads, fragments, grid, .. } = self;
        let (numbers, mut lanes) = (nearest[y * grid.cells[0] + x].to_array(), is_own.bitmask());
        let triangle = |lane: usize| &triangles[numbers[lane] as usize - 1];
        let corner = vec4(x as i32 as f32, y as i32 as f32, 0.0, 0.0);
        let mut own = [Attributes::zeroed(); 4];
        for lane in 0..4 {
            if lanes >> lane & 1 == 1 {
                // Inside a triangle no weight is negative, but rounding may make one so.
                own[lane] = interpolate(triangle(lane), vertices, corner + MIDDLES[lane], 0.0);
            }
        }
        while lanes != 0 {
            let first = lanes.trailing_zeros() as usize;
            let (mut quad, leader, number) = (own, triangle(first), 4 * quads.len() as u32 + 1);
            for lane in 0..4 {
                let belongs = lanes >> lane & 1 == 1 && {
                    let (other, origin) = (triangle(lane).origin, leader.origin);
                    let uv_step = (own[lane][0] - own[first][0]).abs().max((own[lane][1] - own[first][1]).abs()).w;
                    (numbers[lane] == numbers[first])
                        | (uv_step <= UV_STEPS * other.min(origin).z) & (other.w == origin.w)
                };
                if belongs {
                    lanes &= !(1 << lane);
                    fragments[(2 * y + lane / 2) * 2 * grid.cells[0] + 2 * x + lane % 2] = number + lane as u32;
                } else {
                    // As a GPU does, it carries the triangle on to give the others their differences.
                    quad[lane] = interpolate(leader, vertices, corner + MIDDLES[lane], f32::MIN);
                }
            }
            quads.push(pack(&quad, leader.origin.w > 0.0, [x, y], depths));
        }
    }
}

/// `place` has x and y in cells.
#[inline(always)]
fn interpolate(triangle: &Triangle, vertices: &[Attributes], place: Vec4, least_weight: f32) -> Attributes {
    let ([first, across, down], from_origin) = (triangle.weights, place - triangle.origin);
    let weights = (first + across * from_origin.xxxx() + down * from_origin.yyyy()).max(Vec4::splat(least_weight));
    let weights = weights / (weights.xxxx() + weights.yyyy() + weights.zzzz());
    let [a, b, c] = triangle.vertices;
    let (a, b, c) = (&vertices[a as usize], &vertices[b as usize], &vertices[c as usize]);
    let mix = |at: usize| a[at] * weights.xxxx() + b[at] * weights.yyyy() + c[at] * weights.zzzz();
    [mix(0), mix(1), mix(2)]
}

#[inline(always)]
fn pack([a, b, c, d]: &[Attributes; 4], is_front: bool, [x, y]: [usize; 2], depths: Vec4) -> [Fragment; 4] {
    let (normals, colours) =
        (Mat4::from_cols(a[1], b[1], c[1], d[1]).transpose(), Mat4::from_cols(a[2], b[2], c[2], d[2]).transpose());
    let round = |values: Vec4, most: f32| -> u32x4 {
        cast(cast::<_, f32x4>(values.max(Vec4::ZERO).min(Vec4::splat(most))).fast_round_int())
    };
    let normal = |values| round(values, 1023.0);
    let root = |values: Vec4| round(cast::<_, Vec4>(cast::<_, f32x4>(values.max(Vec4::ZERO)).sqrt()) * 255.0, 255.0);
    let front = u32x4::splat(u32::from(is_front) << 30);
    let pixels =
        u32x4::splat((x as u32 & 7) << 25 | (y as u32 & 7) << 29) | u32x4::from([0, 1 << 24, 1 << 28, 17 << 24]);
    let normal = normal(normals.x_axis) | normal(normals.y_axis) << 10 | normal(normals.z_axis) << 20 | front;
    let colour = root(colours.x_axis) | root(colours.y_axis) << 8 | root(colours.z_axis) << 16 | pixels;
    let rest = Mat4::from_cols(cast(normal), normals.w_axis, cast(colour), depths).transpose();
    [[a[0], rest.x_axis], [b[0], rest.y_axis], [c[0], rest.z_axis], [d[0], rest.w_axis]]
}

#[inline(always)]
fn union(a: Rectangle, b: Rectangle) -> Rectangle {
    [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])]
}
