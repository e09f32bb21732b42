//! Back-face, frustum, small-triangle and occlusion culling on the CPU. Finding the triangles that would leave no mark
//! takes a fraction of the time here that it takes lavapipe.
//!
//! It rasterises depth alone, four samples at a time. A triangle is tested a little larger and nearer than it is,
//! and hides others a little smaller and further, so the driver's own rounding can never leave a hole.

use glam::{BVec4A, UVec2, Vec2, Vec3A, Vec4, Vec4Swizzles, vec4};

use crate::skinning::cpu::Point;

/// In pixels. The driver rounds corners to 1/256.
const SLACK: f32 = 1.0 / 128.0;
/// As a share of the depth.
const DEPTH_SLACK: f32 = 2e-5;
/// Vulkan's standard places for four samples.
const SAMPLES: [Vec4; 2] = [vec4(0.375, 0.875, 0.125, 0.625), vec4(0.125, 0.375, 0.625, 0.875)];
/// The middles of two by two pixels.
const QUAD: [Vec4; 2] = [vec4(0.25, 0.75, 0.25, 0.75), vec4(0.25, 0.25, 0.75, 0.75)];
/// A triangle whose box has more pixels than this is kept unseen, and hides nothing: lavapipe's threads test its depth
/// sooner than one could here. Not so with multisampling, where they shade it even if it is hidden.
const MOST_PIXELS: i32 = 200;
/// In a box of more cells across than this, each row is first cut down to the triangle.
const NARROW: usize = 6;
/// Cells in the side of a tile.
const TILE: usize = 8;
/// Further from the picture than this, in cells, a corner is too imprecise to judge by.
const FAR_OUT: f32 = 2048.0;

#[derive(Clone, Copy)]
pub struct Rules {
    pub is_double_sided: bool,
    /// Whether it hides what is behind it.
    pub is_opaque: bool,
}

#[derive(Default)]
pub struct Culler {
    /// In cells, each of four samples.
    size: [usize; 2],
    pixels: UVec2,
    pixels_in_cell: f32,
    samples: [Vec4; 2],
    most_cells: i32,
    /// Greater is nearer, and 0 is nothing.
    depths: Vec<Vec4>,
    /// For each tile, whether a kept triangle may reach into it.
    tiles: Vec<bool>,
    /// Whether a triangle was kept whose place is not known.
    is_all_covered: bool,
    /// For each vertex of the mesh at hand: x and y in cells, and depth. Not a number if it cannot be projected.
    corners: Vec<Vec4>,
    backs: Vec<[u32; 3]>,
}

impl Culler {
    /// Starts an empty picture.
    pub fn begin(&mut self, pixels: [u32; 2], is_multisampled: bool) {
        let pixels_in_cell = if is_multisampled { 1 } else { 2 };
        let size = pixels.map(|side| side.div_ceil(pixels_in_cell) as usize);
        self.pixels_in_cell = pixels_in_cell as f32;
        self.samples = if is_multisampled { SAMPLES } else { QUAD };
        if std::mem::replace(&mut self.size, size) != size {
            self.depths = vec![Vec4::ZERO; size[0] * size[1]];
            self.tiles = vec![false; size[0].div_ceil(TILE) * size[1].div_ceil(TILE)];
        }
        self.most_cells = if is_multisampled { i32::MAX } else { MOST_PIXELS / pixels_in_cell.pow(2) as i32 };
        self.pixels = pixels.into();
        self.is_all_covered = false;
        let Culler { depths, tiles, .. } = self;
        for [left, top, right, bottom] in runs(tiles, size) {
            (top..bottom).for_each(|row| depths[row * size[0] + left..row * size[0] + right].fill(Vec4::ZERO));
        }
        tiles.fill(false);
    }

    /// Counts a rectangle as covered, given two corners in pixels.
    pub fn cover(&mut self, corners: [UVec2; 2]) {
        let [low, high] = corners.map(|corner| corner / self.pixels_in_cell as u32);
        self.mark([low.x, low.y, high.x, high.y].map(|cells| cells as usize));
    }

    /// Rectangles that hold all that was kept, each as two corners in pixels. They do not overlap.
    pub fn covered(&mut self) -> impl Iterator<Item = [UVec2; 2]> {
        if self.is_all_covered {
            self.tiles.fill(true);
        }
        let pixels_in_cell = self.pixels_in_cell as u32;
        let corner = move |x: usize, y: usize| UVec2::new(x as u32, y as u32) * pixels_in_cell;
        runs(&self.tiles, self.size).map(move |[left, top, right, bottom]| [corner(left, top), corner(right, bottom)])
    }

    /// Adds to `kept` those of a mesh's triangles that may show; of an opaque mesh, the backs last. `vertices` are those
    /// of `points` that the triangles use. `clip` gives clip space, with reversed depth.
    pub(crate) fn cull(
        &mut self,
        (points, vertices, triangles): (&[Point], &[u32], &[[u32; 3]]),
        clip: impl Fn(Vec3A) -> Vec4,
        rules: Rules,
        kept: &mut Vec<[u32; 3]>,
    ) {
        let place = |vertex: u32| clip(Vec3A::from_vec4(bytemuck::cast(points[vertex as usize])));
        let (mut corners, mut backs) = (std::mem::take(&mut self.corners), std::mem::take(&mut self.backs));
        corners.resize(corners.len().max(points.len()), Vec4::ZERO);
        let half = self.pixels.as_vec2() / (2.0 * self.pixels_in_cell);
        let (scale, middle) = (vec4(half.x, -half.y, 1.0, 0.0), vec4(half.x, half.y, 0.0, 0.0));
        let (least, most) = (vec4(-FAR_OUT, -FAR_OUT, 0.0, 0.0), 2.0 * middle + vec4(FAR_OUT, FAR_OUT, 1.0, 0.0));
        for &vertex in vertices {
            let place = place(vertex);
            let corner = place / place.wwww() * scale + middle;
            let is_in_range = (corner.cmpge(least) & corner.cmple(most)).all();
            corners[vertex as usize] = if is_in_range { corner } else { Vec4::NAN };
        }

        for &triangle in triangles {
            let [a, b, c] = triangle;
            let (a, b, c) = (corners[a as usize], corners[b as usize], corners[c as usize]);
            // With y down, a front's corners run clockwise.
            let area = (c - a).xy().perp_dot((b - a).xy());
            let shows = if area > 0.0 {
                self.rasterise::<false>(a, c, b, area, rules.is_opaque)
            } else if area.is_nan() {
                let may_show = !is_outside(triangle.map(place));
                self.is_all_covered |= may_show;
                may_show
            } else if !rules.is_double_sided {
                false
            } else if rules.is_opaque {
                backs.push(triangle);
                false
            } else {
                self.rasterise::<false>(a, b, c, -area, false)
            };
            if shows {
                kept.push(triangle);
            }
        }
        for triangle in backs.drain(..) {
            let [a, b, c] = triangle;
            let (a, b, c) = (corners[a as usize], corners[b as usize], corners[c as usize]);
            if self.rasterise::<false>(a, b, c, (b - a).xy().perp_dot((c - a).xy()), true) {
                kept.push(triangle);
            }
        }
        self.corners = corners;
        self.backs = backs;
    }

    /// Goes over kept triangles again, now that later ones may hide them. Those that may still show are moved to the
    /// front, and their number is returned. No other instance may have been culled meanwhile.
    pub(crate) fn cull_again(&mut self, kept: &mut [[u32; 3]]) -> usize {
        let mut count = 0;
        for index in 0..kept.len() {
            let [a, b, c] = kept[index];
            let (a, b, c) = (self.corners[a as usize], self.corners[b as usize], self.corners[c as usize]);
            let area = (b - a).xy().perp_dot((c - a).xy());
            let (b, c) = if area < 0.0 { (c, b) } else { (b, c) };
            if area.is_nan() || self.rasterise::<true>(a, b, c, area.abs(), false) {
                kept[count] = kept[index];
                count += 1;
            }
        }
        count
    }

    /// Whether any sample of the triangle may show. `area` is twice its own, and not negative. If it
    /// `ONLY_ASKS`, nothing changes and the first sample that shows ends the search.
    #[inline(always)]
    fn rasterise<const ONLY_ASKS: bool>(&mut self, a: Vec4, b: Vec4, c: Vec4, area: f32, is_opaque: bool) -> bool {
        let slack = SLACK / self.pixels_in_cell;
        let (low, high) = (a.min(b).min(c), a.max(b).max(c));
        // No sample lies within this of its cell's border.
        let inset = self.samples[1].x - slack;
        let [width, height] = self.size;
        let (left, top) = ((low.x + inset) as i32, (low.y + inset) as i32);
        let (right, bottom) = ((high.x + 1.0 - inset) as i32, (high.y + 1.0 - inset) as i32);
        let (left, top, right, bottom) = (left.max(0), top.max(0), right.min(width as i32), bottom.min(height as i32));
        if left >= right || top >= bottom {
            return false;
        }

        if (right - left) * (bottom - top) > self.most_cells {
            self.mark([left, top, right, bottom].map(|cells| cells as usize));
            return true;
        }

        // Each lane is an edge, as the weight of the corner across from it times `area`.
        let (xs, ys) = (vec4(a.x, b.x, c.x, a.x) - left as f32, vec4(a.y, b.y, c.y, a.y) - top as f32);
        let (across, down) = (ys.yzxw() - ys.zxyw(), xs.zxyw() - xs.yzxw());
        let margins = (across.abs() + down.abs()) * slack;
        let origins = margins - across * xs.yzxw() - down * ys.yzxw();
        let depths = vec4(0.0, b.z - a.z, c.z - a.z, 0.0) / area.max(1e-9);
        let slope = Vec2::new(across.dot(depths), down.dot(depths));
        let depth_slack = Vec4::splat((slope.x.abs() + slope.y.abs()) * 2.0 * slack + DEPTH_SLACK * high.z);

        let [sample_xs, sample_ys] = self.samples;
        let first_a = origins.xxxx() + across.xxxx() * sample_xs + down.xxxx() * sample_ys;
        let first_b = origins.yyyy() + across.yyyy() * sample_xs + down.yyyy() * sample_ys;
        let first_c = origins.zzzz() + across.zzzz() * sample_xs + down.zzzz() * sample_ys;
        let first_depth = (sample_xs - xs.x) * slope.x + (sample_ys - ys.x) * slope.y + a.z;
        let inner = if is_opaque { 2.0 * margins } else { Vec4::INFINITY };
        let (left, top, right, bottom) = (left as usize, top as usize, right as usize, bottom as usize);
        let (mut shows, mut y) = (BVec4A::FALSE, Vec4::ZERO);
        for row in top..bottom {
            // Steps are multiplied, not added up, since rounding would grow past the slack.
            let (row_a, row_b) = (first_a + down.xxxx() * y, first_b + down.yyyy() * y);
            let (row_c, row_depth) = (first_c + down.zzzz() * y, first_depth + slope.y * y);
            let (mut first, mut end) = (0, right - left);
            if end > NARROW {
                // Where each edge would cross the row if it were moved out by half a cell.
                let crossings = (origins + down * (y + 0.5) + 0.5 * (across + across.abs() + down.abs())) / -across;
                let from = Vec4::select(across.cmpgt(Vec4::ZERO), crossings, Vec4::ZERO).max_element();
                let to = Vec4::select(across.cmplt(Vec4::ZERO), crossings + 1.0, Vec4::MAX).min_element();
                end = (to as u32 as usize).min(end);
                first = (from as u32 as usize).min(end);
            }
            let mut x = Vec4::splat(first as i32 as f32);
            for known in &mut self.depths[row * width + left + first..row * width + left + end] {
                let (a, b, c) = (row_a + across.xxxx() * x, row_b + across.yyyy() * x, row_c + across.zzzz() * x);
                let depth = row_depth + slope.x * x;
                shows |= a.min(b).min(c).cmpge(Vec4::ZERO) & (depth + depth_slack).cmpge(*known);
                if ONLY_ASKS {
                    if shows.any() {
                        return true;
                    }
                    x += Vec4::ONE;
                    continue;
                }
                let is_well_inside = a.cmpgt(inner.xxxx()) & b.cmpgt(inner.yyyy()) & c.cmpgt(inner.zzzz());
                *known = known.max(Vec4::select(is_well_inside, depth - depth_slack, Vec4::ZERO));
                x += Vec4::ONE;
            }
            y += Vec4::ONE;
        }
        if !shows.any() {
            return false;
        }
        self.mark([left, top, right, bottom]);
        true
    }

    /// Marks the tiles of these cells, and of one more all round, which smoothing blurs into.
    #[inline(always)]
    fn mark(&mut self, [left, top, right, bottom]: [usize; 4]) {
        let [width, height] = self.size;
        let (first, last) = (left.saturating_sub(1) / TILE, right.min(width - 1) / TILE);
        for row in top.saturating_sub(1) / TILE..bottom.min(height - 1) / TILE + 1 {
            for column in first..last + 1 {
                self.tiles[row * width.div_ceil(TILE) + column] = true;
            }
        }
    }
}

/// Whether all three corners, in clip space, lie beyond one side of the picture.
fn is_outside(corners: [Vec4; 3]) -> bool {
    let [a, b, c] = corners.map(|corner| (corner.xxyy() * vec4(1.0, -1.0, 1.0, -1.0)).cmpgt(corner.wwww()));
    (a & b & c).any()
}

/// Each row's runs of marked tiles, as left, top, right and bottom in cells.
fn runs(tiles: &[bool], [width, height]: [usize; 2]) -> impl Iterator<Item = [usize; 4]> {
    tiles.chunks(width.div_ceil(TILE).max(1)).enumerate().flat_map(move |(row, tiles)| {
        let mut end = 0;
        tiles.chunk_by(|a, b| a == b).filter_map(move |run| {
            let start = end;
            end += run.len();
            run[0].then_some([start * TILE, row * TILE, (end * TILE).min(width), (row * TILE + TILE).min(height)])
        })
    })
}
