//! Finds the samples that a triangle covers, four at a time.
//!
//! A picture is a grid of cells. A cell is two by two pixels or, with multisampling, the four samples of one.

use glam::{BVec4A, UVec2, Vec2, Vec3A, Vec4, Vec4Swizzles, vec4};
use wide::f32x4;

use crate::skinning::cpu::Point;

/// In pixels. The driver rounds corners to 1/256.
const SLACK: f32 = 1.0 / 128.0;
/// As a share of the depth.
const DEPTH_SLACK: f32 = 2e-5;
/// Vulkan's standard places for four samples.
const SAMPLES: [Vec4; 2] = [vec4(0.375, 0.875, 0.125, 0.625), vec4(0.125, 0.375, 0.625, 0.875)];
/// The middles of two by two pixels.
const QUAD: [Vec4; 2] = [vec4(0.25, 0.75, 0.25, 0.75), vec4(0.25, 0.25, 0.75, 0.75)];
/// In a box of more cells across than this, each row is first cut down to the triangle.
const NARROW: usize = 6;
/// Further from the picture than this, in cells, a corner is too imprecise to judge by.
const FAR_OUT: f32 = 2048.0;

/// X and y in cells, depth, and one over the w of clip space. Not a number if the vertex cannot be projected.
pub type Corner = Vec4;
/// Left, top, right and bottom.
pub type Rectangle = [usize; 4];

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Grid {
    pub cells: [usize; 2],
    pub pixels: UVec2,
    pub pixels_in_cell: f32,
    samples: [Vec4; 2],
    /// Samples lie on this many evenly spaced lines across a cell, as a power of two.
    line_bits: u32,
    /// From clip space to cells.
    scale: Vec4,
    middle: Vec4,
}

/// What a triangle has at the samples of one cell.
pub struct Samples {
    /// Whether the driver may find each inside, and whether it is sure to.
    pub inside: BVec4A,
    pub well_inside: BVec4A,
    /// Greater is nearer. The driver's differs by less than the slack.
    pub depth: Vec4,
    pub slack: Vec4,
    /// From the first corner, in cells.
    pub x: Vec4,
    pub y: Vec4,
}

impl Grid {
    pub fn new(pixels: [u32; 2], is_multisampled: bool) -> Grid {
        let (pixels_in_cell, samples, line_bits) = if is_multisampled { (1, SAMPLES, 2) } else { (2, QUAD, 1) };
        let half = UVec2::from(pixels).as_vec2() / (2 * pixels_in_cell) as f32;
        Grid {
            cells: pixels.map(|side| side.div_ceil(pixels_in_cell) as usize),
            pixels: pixels.into(),
            pixels_in_cell: pixels_in_cell as f32,
            samples,
            line_bits,
            scale: vec4(half.x, -half.y, 1.0, 1.0),
            middle: vec4(half.x, half.y, 0.0, 0.0),
        }
    }

    pub fn len(&self) -> usize {
        self.cells[0] * self.cells[1]
    }

    /// `place` is in clip space, with reversed depth.
    #[inline(always)]
    fn project(&self, place: Vec4) -> Corner {
        place.with_w(1.0) / place.wwww() * self.scale + self.middle
    }

    /// Fills in the corners of these `vertices`. `clip` gives clip space, with reversed depth.
    pub fn project_all(
        &self,
        (points, vertices): (&[Point], &[u32]),
        clip: impl Fn(Vec3A) -> Vec4,
        corners: &mut Vec<Corner>,
    ) {
        corners.resize(corners.len().max(points.len()), Vec4::ZERO);
        let least = vec4(-FAR_OUT, -FAR_OUT, 0.0, 0.0);
        let most = 2.0 * self.middle + vec4(FAR_OUT, FAR_OUT, 1.0, f32::MAX);
        for &vertex in vertices {
            let corner = self.project(clip(position(points[vertex as usize])));
            let is_in_range = (corner.cmpge(least) & corner.cmple(most)).all();
            corners[vertex as usize] = if is_in_range { corner } else { Vec4::NAN };
        }
    }

    /// The corners of what is in or near the picture, of a triangle in clip space that cannot be projected whole.
    pub fn clip(&self, triangle: [Vec4; 3]) -> Vec<Corner> {
        const REACH: f32 = 1.1;
        let sides = [Vec4::X, Vec4::NEG_X, Vec4::Y, Vec4::NEG_Y].map(|side| side.with_w(REACH));
        let mut polygon = triangle.to_vec();
        for plane in [Vec4::W - Vec4::Z].into_iter().chain(sides) {
            let mut inside = Vec::new();
            for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
                let (start, end) = (plane.dot(from), plane.dot(to));
                inside.extend((start >= 0.0).then_some(from));
                inside.extend((start * end < 0.0).then(|| from.lerp(to, start / (start - end))));
            }
            polygon = inside;
        }
        polygon.into_iter().map(|place| self.project(place)).filter(|corner| corner.is_finite()).collect()
    }

    /// The cells with samples in the triangle's box, if there are any.
    #[inline(always)]
    pub fn cells_of(&self, [a, b, c]: [Corner; 3]) -> Option<Rectangle> {
        let (low, high) = (a.min(b).min(c), a.max(b).max(c));
        let (lines, [width, height]) = ((1 << self.line_bits) as f32, self.cells.map(|side| side as i32 as f32));
        let slack = SLACK / self.pixels_in_cell;
        let sides = vec4(low.x, low.y, high.x, high.y) + vec4(-slack, -slack, slack, slack);
        let sides = sides.max(Vec4::ZERO).min(vec4(width, height, width, height)) * lines + 0.5;
        let [left, top, right, bottom] = truncate(sides);
        let (first, end) = (|line| line >> self.line_bits, |line| ((line - 1) >> self.line_bits) + 1);
        ((left < right) & (top < bottom)).then(|| [first(left), first(top), end(right), end(bottom)])
    }

    /// Calls `visit` with the index and the samples of each of these cells that the triangle may cover, until that
    /// returns true. `area` is twice its own, and [`area`] must find it positive.
    #[inline(always)]
    pub fn scan(
        &self,
        [a, b, c]: [Corner; 3],
        area: f32,
        [left, top, right, bottom]: Rectangle,
        mut visit: impl FnMut(usize, Samples) -> bool,
    ) -> bool {
        let slack = SLACK / self.pixels_in_cell;
        // Each lane is an edge, as the weight of the corner across from it times `area`.
        let xs = vec4(a.x, b.x, c.x, a.x) - left as i32 as f32;
        let ys = vec4(a.y, b.y, c.y, a.y) - top as i32 as f32;
        let (across, down) = (ys.yzxw() - ys.zxyw(), xs.zxyw() - xs.yzxw());
        let margins = (across.abs() + down.abs()) * slack;
        let origins = margins - across * xs.yzxw() - down * ys.yzxw();
        let depths = vec4(0.0, b.z - a.z, c.z - a.z, 0.0) / area.max(1e-9);
        let slope = Vec2::new(across.dot(depths), down.dot(depths));
        let nearest = a.max(b).max(c).z;
        let depth_slack = Vec4::splat((slope.x.abs() + slope.y.abs()) * 2.0 * slack + DEPTH_SLACK * nearest);

        let [sample_xs, sample_ys] = self.samples;
        let first_a = origins.xxxx() + across.xxxx() * sample_xs + down.xxxx() * sample_ys;
        let first_b = origins.yyyy() + across.yyyy() * sample_xs + down.yyyy() * sample_ys;
        let first_c = origins.zzzz() + across.zzzz() * sample_xs + down.zzzz() * sample_ys;
        let (first_x, first_y) = (sample_xs - xs.x, sample_ys - ys.x);
        let first_depth = first_x * slope.x + first_y * slope.y + a.z;
        let inner = 2.0 * margins;
        let (mut y, is_wide) = (Vec4::ZERO, right - left > NARROW);
        // Where each edge would cross the first row if it were moved out by half a cell, and its step to the next.
        let (crossings, step) = if is_wide {
            ((origins + 0.5 * (down + across + across.abs() + down.abs())) / -across, down / -across)
        } else {
            Default::default()
        };
        for row in top..bottom {
            // Steps are multiplied, not added up, since rounding would grow past the slack.
            let (row_a, row_b) = (first_a + down.xxxx() * y, first_b + down.yyyy() * y);
            let (row_c, row_depth) = (first_c + down.zzzz() * y, first_depth + slope.y * y);
            let (mut first, mut end) = (0, right - left);
            if is_wide {
                let crossings = crossings + step * y;
                let from = Vec4::select(across.cmpgt(Vec4::ZERO), crossings, Vec4::ZERO).max_element();
                let to = Vec4::select(across.cmplt(Vec4::ZERO), crossings + 1.0, Vec4::MAX).min_element();
                [first, end, ..] = truncate(vec4(from, to, 0.0, 0.0).clamp(Vec4::ZERO, Vec4::splat(end as i32 as f32)));
            }
            let (start, mut x) = (row * self.cells[0] + left, Vec4::splat(first as i32 as f32));
            for index in start + first..start + end {
                let (a, b, c) = (row_a + across.xxxx() * x, row_b + across.yyyy() * x, row_c + across.zzzz() * x);
                let samples = Samples {
                    inside: a.min(b).min(c).cmpge(Vec4::ZERO),
                    well_inside: a.cmpgt(inner.xxxx()) & b.cmpgt(inner.yyyy()) & c.cmpgt(inner.zzzz()),
                    // The plane of a sliver is steep, and would overshoot at a sample just outside it.
                    depth: (row_depth + slope.x * x).min(Vec4::splat(nearest)),
                    slack: depth_slack,
                    x: first_x + x,
                    y: first_y + y,
                };
                if visit(index, samples) {
                    return true;
                }
                x += Vec4::ONE;
            }
            y += Vec4::ONE;
        }
        false
    }
}

/// Twice the triangle's area in cells: positive for a back, whose corners run clockwise in the picture.
#[inline(always)]
pub fn area([a, b, c]: [Corner; 3]) -> f32 {
    (b - a).xy().perp_dot((c - a).xy())
}

#[inline(always)]
pub fn position(point: Point) -> Vec3A {
    Vec3A::from_vec4(bytemuck::cast(point))
}

/// Of values that are not negative. `as` would check each for its range.
#[inline(always)]
pub fn truncate(values: Vec4) -> [usize; 4] {
    bytemuck::cast::<_, [u32; 4]>(bytemuck::cast::<_, f32x4>(values).fast_trunc_int()).map(|value| value as usize)
}
