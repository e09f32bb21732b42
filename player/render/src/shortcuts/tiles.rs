//! Keeps track of the parts of a grid that are in use, so that no others need to be cleared or drawn.

use glam::UVec2;

use super::raster::Rectangle;

/// The side of a tile, in the grid's units.
const SIDE: usize = 8;

#[derive(Default)]
pub struct Tiles {
    size: [usize; 2],
    is_marked: Vec<bool>,
}

impl Tiles {
    pub fn new(size: [usize; 2]) -> Tiles {
        Tiles { size, is_marked: vec![false; size[0].div_ceil(SIDE) * size[1].div_ceil(SIDE)] }
    }

    /// Marks the tiles of a rectangle, which may reach past the grid.
    #[inline(always)]
    pub fn mark(&mut self, [left, top, right, bottom]: Rectangle) {
        let [width, height] = self.size;
        let (columns, rows) =
            (left / SIDE..right.min(width).div_ceil(SIDE), top / SIDE..bottom.min(height).div_ceil(SIDE));
        let mut mark = |row: usize, column: usize| self.is_marked[row * width.div_ceil(SIDE) + column] = true;
        // Nearly all are small, and loops of uneven length would be mispredicted.
        if (1..=2).contains(&columns.len()) & (1..=2).contains(&rows.len()) {
            for row in [rows.start, rows.end - 1] {
                mark(row, columns.start);
                mark(row, columns.end - 1);
            }
        } else {
            rows.for_each(|row| columns.clone().for_each(|column| mark(row, column)));
        }
    }

    #[inline(always)]
    pub fn mark_one(&mut self, x: usize, y: usize) {
        self.is_marked[y / SIDE * self.size[0].div_ceil(SIDE) + x / SIDE] = true;
    }

    /// The runs as two corners in pixels, of which a unit of the grid has `scale`.
    pub fn corners(&self, scale: u32) -> impl Iterator<Item = [UVec2; 2]> {
        let corner = move |x: usize, y: usize| UVec2::new(x as u32, y as u32) * scale;
        self.runs().map(move |[left, top, right, bottom]| [corner(left, top), corner(right, bottom)])
    }

    /// Each row's runs of marked tiles.
    pub fn runs(&self) -> impl Iterator<Item = Rectangle> {
        let [width, height] = self.size;
        self.is_marked.chunks(width.div_ceil(SIDE).max(1)).enumerate().flat_map(move |(row, tiles)| {
            let mut end = 0;
            tiles.chunk_by(|a, b| a == b).filter_map(move |run| {
                let start = end;
                end += run.len();
                run[0].then_some([start * SIDE, row * SIDE, (end * SIDE).min(width), (row * SIDE + SIDE).min(height)])
            })
        })
    }

    /// The indices of the marked places, a stretch of a row at a time.
    pub fn spans(&self) -> impl Iterator<Item = std::ops::Range<usize>> {
        let width = self.size[0];
        self.runs().flat_map(move |[left, top, right, bottom]| {
            (top..bottom).map(move |row| row * width + left..row * width + right)
        })
    }

    pub fn clear(&mut self) {
        self.is_marked.fill(false);
    }
}
