//! Where a see-through material is solid, so that hair can hide hair and cast its shadow on the CPU.

use std::sync::Arc;

use glam::{BVec4A, Vec2, Vec4, Vec4Swizzles};
use pml_characters::{Vertex, Wrap};
use wide::i32x4;

use super::raster::{Corner, Samples, truncate};

/// The longest side of an [`AlphaMap`], in texels.
const MOST_SIDE: usize = 256;
/// The coverage from which a material casts a shadow, as in `cut_shadow` of `surface.wgsl`, and hides an edge.
const MOSTLY: f32 = 0.6;

/// An image's alpha with its mipmaps, as seen from the corners of its texels.
pub struct AlphaMap {
    levels: Vec<Level>,
}

struct Level {
    size: [usize; 2],
    /// The least and the mean alpha of the four texels round each corner. There is one more each way than `size`.
    corners: Vec<[u8; 2]>,
}

impl AlphaMap {
    /// From the pixels of an image, as RGBA.
    pub fn new([width, height]: [u32; 2], rgba: &[u8]) -> AlphaMap {
        let mut size = [width as usize, height as usize];
        let mut texels: Vec<_> = rgba.as_chunks::<4>().0.iter().map(|pixel| [pixel[3]; 2]).collect();
        let mut levels = Vec::new();
        loop {
            let [width, height] = size;
            let join = |columns: [usize; 2], rows: [usize; 2]| {
                let [[a, b], [c, d]] = rows.map(|row| columns.map(|column| texels[row * width + column]));
                let sum = [a, b, c, d].iter().map(|texel| u32::from(texel[1])).sum::<u32>();
                [a[0].min(b[0]).min(c[0]).min(d[0]), ((sum + 2) / 4) as u8]
            };
            if width.max(height) <= MOST_SIDE {
                // The image is taken to repeat, which errs toward less.
                let round =
                    |at: usize, side: usize| [at.checked_sub(1).unwrap_or(side - 1), if at < side { at } else { 0 }];
                let corners = table([width + 1, height + 1], |x, y| join(round(x, width), round(y, height)));
                levels.push(Level { size, corners });
            }
            if size == [1, 1] {
                return AlphaMap { levels };
            }
            size = size.map(|side| side.div_ceil(2));
            let pair = |at: usize, side: usize| [2 * at, (2 * at + 1).min(side - 1)];
            texels = table(size, |x, y| join(pair(x, width), pair(y, height)));
        }
    }

    pub fn solid() -> AlphaMap {
        AlphaMap::new([1, 1], &[255; 4])
    }
}

/// How a material's coverage comes about: the map's alpha times the vertices' times `factor`, plus `offset`.
pub struct Cutout {
    pub map: Arc<AlphaMap>,
    pub wrap: [Wrap; 2],
    pub factor: f32,
    pub offset: f32,
}

/// How a triangle's samples are told to be solid.
pub struct Stencil<'a> {
    level: &'a Level,
    /// What the least and the mean alpha have to be. Over 255, nothing is enough.
    needed: [f32; 2],
    /// The place in the map times the corners' fourth value, and that value: at the first corner, and its slopes.
    planes: [Vec4; 3],
}

#[derive(Clone, Copy)]
pub struct Solid {
    /// However the driver filters the image, it finds these samples wholly solid.
    pub surely: BVec4A,
    /// These are likely to have a coverage of [`MOSTLY`] or more.
    pub mostly: BVec4A,
}

impl Solid {
    pub const ALL: Solid = Solid { surely: BVec4A::TRUE, mostly: BVec4A::TRUE };
    pub const NONE: Solid = Solid { surely: BVec4A::FALSE, mostly: BVec4A::FALSE };
}

impl Cutout {
    /// `area` is twice the triangle's, in cells. A texel of the mipmap that is read spans between `reach` cells and
    /// half as many.
    #[inline(always)]
    pub fn stencil(&self, corners: [Corner; 3], area: f32, reach: f32, vertices: [&Vertex; 3]) -> Stencil<'_> {
        let (uvs, is_within) = self.in_first_repeat(vertices.map(|vertex| vertex.uv[0]));
        let [a, b, c] = vertices.map(|vertex| vertex.colour[3]);
        let least = if is_within { a.min(b).min(c) - 0.002 } else { 0.0 };
        let alphas = Vec2::new(least, (a + b + c) / 3.0).max(Vec2::splat(1e-6));
        let needed = 255.0 * (Vec2::new(1.0, MOSTLY) - self.offset) / (self.factor * alphas);

        let [a, b, c] = corners;
        let (to_b, to_c) = ((b - a) / area, (c - a) / area);
        let slopes = |[a, b, c]: [Vec4; 3]| [(b - a) * to_c.y - (c - a) * to_b.y, (c - a) * to_b.x - (b - a) * to_c.x];
        let [across, down] = slopes(uvs.map(|uv| (uv * size(&self.map.levels[0])).extend(0.0).extend(0.0)));
        // Perspective crowds the texels at the far end by as much as the square of this.
        let crowding = a.max(b).max(c).w / a.min(b).min(c).w;
        let texels = across.length_squared().max(down.length_squared()).sqrt() * crowding * crowding * reach;
        let level = &self.map.levels[((texels as u32).max(1).ilog2() as usize).min(self.map.levels.len() - 1)];
        let values = [0, 1, 2].map(|at| (uvs[at] * size(level) + 0.5).extend(1.0).extend(0.0) * corners[at].w);
        let [across, down] = slopes(values);
        Stencil { level, needed: needed.into(), planes: [values[0], across, down] }
    }

    /// Moves a triangle into the map, and says whether all of it lies there.
    #[inline(always)]
    fn in_first_repeat(&self, [a, b, c]: [Vec2; 3]) -> ([Vec2; 3], bool) {
        let (low, high) = (a.min(b).min(c), a.max(b).max(c));
        let is_within = |shift: Vec2| (low - shift).min_element() >= 0.0 && (high - shift).max_element() <= 1.0;
        if is_within(Vec2::ZERO) {
            return ([a, b, c], true);
        }
        let shift = low.midpoint(high).floor() * Vec2::from(self.wrap.map(|wrap| f32::from(wrap == Wrap::Repeat)));
        ([a, b, c].map(|uv| uv - shift), is_within(shift))
    }
}

impl Stencil<'_> {
    #[inline(always)]
    pub fn solid(&self, samples: &Samples) -> Solid {
        let [first, across, down] = self.planes;
        let at = |lane: fn(Vec4) -> Vec4| lane(first) + lane(across) * samples.x + lane(down) * samples.y;
        let (scale, most) = (at(Vec4::zzzz).recip(), size(self.level));
        let columns = truncate((at(Vec4::xxxx) * scale).max(Vec4::ZERO).min(Vec4::splat(most.x)));
        let rows = truncate((at(Vec4::yyyy) * scale).max(Vec4::ZERO).min(Vec4::splat(most.y)));
        let corners = [0, 1, 2, 3].map(|lane| {
            let corner = self.level.corners.get(rows[lane] * (self.level.size[0] + 1) + columns[lane]);
            corner.map_or(0, |&corner| i32::from(u16::from_le_bytes(corner)))
        });
        let passes = |alphas: i32x4, needed| bytemuck::cast::<_, Vec4>(alphas.round_float()).cmpge(Vec4::splat(needed));
        let corners = i32x4::from(corners);
        Solid {
            surely: passes(corners & i32x4::splat(255), self.needed[0]),
            mostly: passes(corners >> 8, self.needed[1]),
        }
    }
}

#[inline(always)]
fn size(level: &Level) -> Vec2 {
    Vec2::from(level.size.map(|side| side as i32 as f32))
}

fn table([width, height]: [usize; 2], value: impl Fn(usize, usize) -> [u8; 2]) -> Vec<[u8; 2]> {
    let mut values = Vec::with_capacity(width * height);
    (0..height).for_each(|y| values.extend((0..width).map(|x| value(x, y))));
    values
}
