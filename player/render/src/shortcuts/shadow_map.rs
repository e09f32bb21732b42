//! Draws the key light's shadow map on the CPU. Culling its triangles would have done nearly all of that work anyway.

use glam::{BVec4A, Vec3A, Vec4};

use super::{
    culling::{Hides, PosedMesh},
    raster::{self, Corner, Grid},
    tiles::Tiles,
};

/// The driver would read a mipmap of about a texel to the pixel. Four of half that size are averaged here. In cells.
const REACH: f32 = 0.25;

pub struct ShadowMap {
    grid: Grid,
    /// For each cell. Greater is nearer, and 0 is nothing.
    depths: Vec<Vec4>,
    tiles: Tiles,
    corners: Vec<Corner>,
    /// In the order of pixels, with 0 nearest.
    texels: Vec<u16>,
}

impl ShadowMap {
    /// The only kind of depth that can be uploaded. Over ten metres, a step is 0.15 mm.
    pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth16Unorm;

    /// `side` is even.
    pub fn new(side: u32) -> ShadowMap {
        let grid = Grid::new([side; 2], false);
        let (depths, tiles) = (bytemuck::zeroed_vec(grid.len()), Tiles::new(grid.cells));
        ShadowMap { grid, depths, tiles, corners: Vec::new(), texels: vec![u16::MAX; 4 * grid.len()] }
    }

    pub fn clear(&mut self) {
        self.tiles.spans().for_each(|span| self.depths[span].fill(Vec4::ZERO));
        self.texels();
        self.tiles.clear();
    }

    /// `clip` gives the light's clip space, with reversed depth. The map is fitted round all that is drawn.
    pub fn draw(&mut self, mesh: &PosedMesh, clip: impl Fn(Vec3A) -> Vec4) {
        self.grid.project_all((mesh.points, mesh.used), clip, &mut self.corners);
        for &[i, j, k] in mesh.triangles {
            let [a, b, c] = [i, j, k].map(|vertex| self.corners[vertex as usize]);
            let area = raster::area([a, b, c]);
            let (triangle, corners) = match area {
                ..0.0 => ([i, k, j], [a, c, b]),
                0.0.. if mesh.is_double_sided => ([i, j, k], [a, b, c]),
                _ => continue,
            };
            let (Some(cells), area) = (self.grid.cells_of(corners), area.abs()) else { continue };
            let stencil = match mesh.hides {
                Hides::Nothing => continue,
                Hides::All => None,
                Hides::Where(cutout) => {
                    Some(cutout.stencil(corners, area, REACH, triangle.map(|vertex| &mesh.vertices[vertex as usize])))
                }
            };
            self.grid.scan(corners, area, cells, |cell, it| {
                let is_nearer = it.inside & it.depth.cmpgt(self.depths[cell]);
                let is_solid =
                    stencil.as_ref().filter(|_| is_nearer.any()).map_or(BVec4A::TRUE, |of| of.solid(&it).mostly);
                self.depths[cell] = Vec4::select(is_nearer & is_solid, it.depth, self.depths[cell]);
                false
            });
            self.tiles.mark(cells);
        }
    }

    /// The whole map, in [`ShadowMap::FORMAT`].
    pub fn texels(&mut self) -> &[u8] {
        let width = self.grid.cells[0];
        for span in self.tiles.spans() {
            let (row, columns) = (span.start / width, span.start % width..);
            let (upper, lower) = self.texels.as_chunks_mut::<2>().0[2 * row * width..].split_at_mut(width);
            let pairs = upper[columns.clone()].iter_mut().zip(&mut lower[columns]);
            for (depths, (upper, lower)) in self.depths[span].iter().zip(pairs) {
                let [a, b, c, d] = raster::truncate((1.0 - *depths) * f32::from(u16::MAX) + 0.5).map(|it| it as u16);
                (*upper, *lower) = ([a, b], [c, d]);
            }
        }
        bytemuck::cast_slice(&self.texels)
    }
}
