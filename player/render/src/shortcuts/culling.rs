//! Back-face, frustum, small-triangle and occlusion culling on the CPU. Finding the triangles that would leave no mark
//! takes a fraction of the time here that it takes lavapipe.
//!
//! It rasterises depth alone. A triangle is tested a little larger and nearer than it is, and hides others a little
//! smaller and further, so the driver's own rounding can never leave a hole.

use glam::{BVec4A, UVec2, Vec3A, Vec4};
use pml_characters::Vertex;

use super::{
    cutout::{Cutout, Solid},
    raster::{self, Corner, Grid, Rectangle},
    silhouettes::Silhouettes,
    tiles::Tiles,
};
use crate::{Antialiasing, skinning::cpu::Point};

/// The driver's largest texel spans fewer pixels than this, when it blends two mipmaps.
const FILTER_REACH: f32 = 1.7;

/// One level of detail of a mesh, in its pose.
pub struct PosedMesh<'a> {
    pub points: &'a [Point],
    /// The same vertices at rest, and those of them that the triangles use.
    pub vertices: &'a [Vertex],
    pub used: &'a [u32],
    pub triangles: &'a [[u32; 3]],
    pub is_double_sided: bool,
    pub hides: Hides<'a>,
    /// Cards of hair fade out before their sides, and so have none.
    pub has_edges: bool,
}

/// What a mesh hides of what lies behind it.
#[derive(Clone, Copy)]
pub enum Hides<'a> {
    Nothing,
    All,
    Where(&'a Cutout),
}

#[derive(Default)]
pub struct Culler {
    grid: Grid,
    /// For each cell, the depths behind which nothing shows. Greater is nearer, and 0 is nothing.
    depths: Vec<Vec4>,
    /// Where a kept triangle may reach.
    tiles: Tiles,
    /// For each vertex of the instance at hand.
    corners: Vec<Corner>,
    backs: Vec<[u32; 3]>,
    /// With analytic antialiasing.
    pub silhouettes: Option<Silhouettes>,
}

impl Culler {
    /// Starts an empty picture.
    pub fn begin(&mut self, pixels: [u32; 2], antialiasing: Antialiasing) {
        let grid = Grid::new(pixels, antialiasing == Antialiasing::Multisampling);
        if std::mem::replace(&mut self.grid, grid) != grid {
            (self.depths, self.tiles) = (bytemuck::zeroed_vec(grid.len()), Tiles::new(grid.cells));
            self.silhouettes = (antialiasing == Antialiasing::Analytic).then(|| Silhouettes::new(grid));
        }
        self.tiles.spans().for_each(|span| self.depths[span].fill(Vec4::ZERO));
        if let Some(silhouettes) = &mut self.silhouettes {
            silhouettes.clear(&self.tiles);
        }
        self.tiles.clear();
    }

    /// Counts a rectangle as covered, given two corners in pixels.
    pub fn cover(&mut self, corners: [UVec2; 2]) {
        let [low, high] = corners.map(|corner| corner / self.grid.pixels_in_cell as u32);
        self.mark([low.x, low.y, high.x, high.y].map(|cells| cells as usize));
    }

    /// Rectangles that hold all that was kept, each as two corners in pixels. They do not overlap.
    pub fn covered(&self) -> impl Iterator<Item = [UVec2; 2]> {
        let pixels_in_cell = self.grid.pixels_in_cell as u32;
        let corner = move |x: usize, y: usize| UVec2::new(x as u32, y as u32) * pixels_in_cell;
        self.tiles.runs().map(move |[left, top, right, bottom]| [corner(left, top), corner(right, bottom)])
    }

    /// Follows the last mesh. `pixel_angle` is the width of a pixel over its distance.
    pub fn find_silhouettes(&mut self, pixel_angle: f32) {
        if let Some(silhouettes) = &mut self.silhouettes {
            silhouettes.finish(&self.tiles, pixel_angle);
        }
    }

    /// Adds to `kept` those of a mesh's triangles that may show, the backs last. `clip` gives clip space, with
    /// reversed depth.
    pub fn cull(&mut self, mesh: &PosedMesh, clip: impl Fn(Vec3A) -> Vec4, kept: &mut Vec<[u32; 3]>) {
        let (mut corners, mut backs) = (std::mem::take(&mut self.corners), std::mem::take(&mut self.backs));
        self.grid.project_all((mesh.points, mesh.used), &clip, &mut corners);
        if let Some(silhouettes) = &mut self.silhouettes {
            silhouettes.add_mesh(mesh, &corners);
        }
        let corners_of = |triangle: [u32; 3]| triangle.map(|vertex| corners[vertex as usize]);
        for &triangle in mesh.triangles {
            let ([a, b, c], [i, j, k]) = (corners_of(triangle), triangle);
            let area = raster::area([a, b, c]);
            let shows = if area < 0.0 {
                self.draw(mesh, [i, k, j], [a, c, b], -area)
            } else if area.is_nan() {
                self.draw_clipped(mesh, triangle.map(|vertex| clip(raster::position(mesh.points[vertex as usize]))))
            } else {
                backs.extend(mesh.is_double_sided.then_some(triangle));
                false
            };
            if shows {
                kept.push(triangle);
            }
        }
        for triangle in backs.drain(..) {
            if self.draw(mesh, triangle, corners_of(triangle), raster::area(corners_of(triangle))) {
                kept.push(triangle);
            }
        }
        (self.corners, self.backs) = (corners, backs);
    }

    /// Goes over kept triangles again, now that later ones may hide them. Those that may still show are moved to the
    /// front, and their number is returned. No other instance may have been culled meanwhile.
    pub fn cull_again(&self, kept: &mut [[u32; 3]]) -> usize {
        let mut count = 0;
        for index in 0..kept.len() {
            let [a, b, c] = kept[index].map(|vertex| self.corners[vertex as usize]);
            let area = raster::area([a, b, c]);
            let corners = if area < 0.0 { [a, c, b] } else { [a, b, c] };
            if area.is_nan() || self.grid.cells_of(corners).is_some_and(|it| self.shows(corners, area.abs(), it)) {
                kept[count] = kept[index];
                count += 1;
            }
        }
        count
    }

    #[inline(always)]
    fn shows(&self, corners: [Corner; 3], area: f32, cells: Rectangle) -> bool {
        self.grid
            .scan(corners, area, cells, |cell, it| (it.inside & (it.depth + it.slack).cmpge(self.depths[cell])).any())
    }

    /// Whether any sample of the triangle may show. The corners run clockwise.
    #[inline(always)]
    fn draw(&mut self, mesh: &PosedMesh, triangle: [u32; 3], corners: [Corner; 3], area: f32) -> bool {
        let Some(cells) = self.grid.cells_of(corners) else { return false };
        let shows = match mesh.hides {
            Hides::All => self.fill(corners, area, cells, |_, _| Solid::ALL),
            Hides::Nothing => self.shows(corners, area, cells),
            Hides::Where(_) if !self.shows(corners, area, cells) => false,
            Hides::Where(cutout) => {
                let vertices = triangle.map(|vertex| &mesh.vertices[vertex as usize]);
                let stencil = cutout.stencil(corners, area, FILTER_REACH / self.grid.pixels_in_cell, vertices);
                self.fill(corners, area, cells, |it, shows| if shows.any() { stencil.solid(it) } else { Solid::NONE });
                true
            }
        };
        if shows {
            self.mark(cells);
        }
        shows
    }

    /// Writes the depth of the samples that are `solid`, which is told those that may show.
    #[inline(always)]
    fn fill(
        &mut self,
        corners: [Corner; 3],
        area: f32,
        cells: Rectangle,
        solid: impl Fn(&raster::Samples, BVec4A) -> Solid,
    ) -> bool {
        let (depths, mut any_shows) = (&mut self.depths[..], BVec4A::FALSE);
        let mut surfaces = self.silhouettes.as_mut().map(Silhouettes::surfaces);
        self.grid.scan(corners, area, cells, |cell, it| {
            let shows = it.inside & (it.depth + it.slack).cmpge(depths[cell]);
            let solid = solid(&it, shows);
            depths[cell] =
                depths[cell].max(Vec4::select(it.well_inside & solid.surely, it.depth - it.slack, Vec4::ZERO));
            if let Some(surfaces) = &mut surfaces {
                surfaces.write(cell, it.depth, shows & solid.mostly);
            }
            any_shows |= shows;
            false
        });
        any_shows.any()
    }

    /// For a triangle in clip space that reaches behind the camera or far outside the picture. The driver cuts it in
    /// its own way, so it hides nothing.
    #[cold]
    fn draw_clipped(&mut self, mesh: &PosedMesh, triangle: [Vec4; 3]) -> bool {
        let mut polygon = self.grid.clip(triangle);
        let is_back = fan(&polygon).map(raster::area).sum::<f32>() > 0.0;
        if !is_back {
            polygon.reverse();
        }
        for corners in fan(&polygon).filter(|_| mesh.is_double_sided || !is_back) {
            let Some(cells) = self.grid.cells_of(corners) else { continue };
            self.mark(cells);
            if let Some(silhouettes) = &mut self.silhouettes {
                silhouettes.add_clipped(corners, cells, matches!(mesh.hides, Hides::All));
            }
        }
        !polygon.is_empty()
    }

    /// Marks these cells, and one more all round, which antialiasing blurs into.
    #[inline(always)]
    fn mark(&mut self, [left, top, right, bottom]: Rectangle) {
        self.tiles.mark([left.saturating_sub(1), top.saturating_sub(1), right + 1, bottom + 1]);
    }
}

fn fan(polygon: &[Corner]) -> impl Iterator<Item = [Corner; 3]> {
    (2..polygon.len()).map(|last| [0, last - 1, last].map(|corner| polygon[corner]))
}
