//! Back-face, frustum, small-triangle and occlusion culling on the CPU. Finding the triangles that would leave no mark
//! takes a fraction of the time here that it takes lavapipe.
//!
//! It rasterises depth alone. A triangle is tested a little larger and nearer than it is, and hides others a little
//! smaller and further, so the driver's own rounding can never leave a hole.

use bytemuck::cast;
use glam::{BVec4A, UVec2, Vec3A, Vec4};
use pml_characters::Vertex;
use wide::u32x4;

use super::{
    cutout::{Cutout, Solid},
    raster::{self, Corner, Grid, Rectangle},
    silhouettes::Silhouettes,
    tiles::Tiles,
    visibility::Visibility,
};
use crate::{Antialiasing, skinning::cpu::Point};

/// The driver's largest texel spans fewer pixels than this, when it blends two mipmaps.
const FILTER_REACH: f32 = 1.7;

/// A mesh goes into the visibility buffer if its triangles have fewer pixels than this, on average. Larger ones waste
/// less in the driver than it takes to interpolate them here.
const SMALL_PIXELS: f32 = 56.0;
/// Every so many triangles are measured for that.
const MEASURED: usize = 7;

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
    /// Whether it may go into the visibility buffer.
    pub can_defer: bool,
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
    pub visibility: Option<Visibility>,
}

impl Culler {
    /// Starts an empty picture, with a visibility buffer if it `defers`.
    pub fn begin(&mut self, pixels: [u32; 2], antialiasing: Antialiasing, defers: bool) {
        let grid = Grid::new(pixels, antialiasing == Antialiasing::Multisampling);
        if std::mem::replace(&mut self.grid, grid) != grid {
            (self.depths, self.tiles) = (bytemuck::zeroed_vec(grid.len()), Tiles::new(grid.cells));
            self.silhouettes = (antialiasing == Antialiasing::Analytic).then(|| Silhouettes::new(grid));
            self.visibility = defers.then(|| Visibility::new(grid));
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
        self.tiles.corners(self.grid.pixels_in_cell as u32)
    }

    /// Follows the last mesh. `pixel_angle` is the width of a pixel over its distance.
    pub fn find_silhouettes(&mut self, pixel_angle: f32) {
        if let Some(silhouettes) = &mut self.silhouettes {
            silhouettes.finish(&self.tiles, pixel_angle);
        }
    }

    /// Adds to `kept` those of a mesh's triangles that may show and that the driver is to draw. Returns whether the mesh
    /// has gone into the visibility buffer, which leaves few or none. `clip` gives clip space, with reversed depth.
    pub fn cull(&mut self, mesh: &PosedMesh, clip: impl Fn(Vec3A) -> Vec4, kept: &mut Vec<[u32; 3]>) -> bool {
        let mut corners = std::mem::take(&mut self.corners);
        self.grid.project_all((mesh.points, mesh.used), &clip, &mut corners);
        if let Some(silhouettes) = &mut self.silhouettes {
            silhouettes.add_mesh(mesh, &corners);
        }
        let visibility = self.visibility.as_mut().filter(|_| mesh.can_defer && is_dense(&self.grid, mesh, &corners));
        let is_deferred = visibility.map(|visibility| visibility.begin_mesh(mesh)).is_some();
        if is_deferred {
            self.draw_all::<true>(mesh, &corners, &clip, kept);
        } else {
            self.draw_all::<false>(mesh, &corners, &clip, kept);
        }
        self.corners = corners;
        is_deferred
    }

    /// For each mesh that has gone into the visibility buffer since the last call, its range of the batch's quads.
    pub fn make_quads(&mut self) -> Vec<std::ops::Range<u32>> {
        self.visibility.as_mut().map_or_else(Vec::new, |visibility| visibility.make_quads(&self.depths))
    }

    /// The backs of an opaque mesh go last, as its fronts hide most of them. What is blended keeps its order.
    fn draw_all<const IS_DEFERRED: bool>(
        &mut self,
        mesh: &PosedMesh,
        corners: &[Corner],
        clip: &dyn Fn(Vec3A) -> Vec4,
        kept: &mut Vec<[u32; 3]>,
    ) {
        let mut backs = std::mem::take(&mut self.backs);
        let corners_of = |triangle: [u32; 3]| triangle.map(|vertex| corners[vertex as usize]);
        for &triangle in mesh.triangles {
            let ([a, b, c], [i, j, k]) = (corners_of(triangle), triangle);
            let area = raster::area([a, b, c]);
            if area < 0.0 {
                if IS_DEFERRED {
                    self.defer([i, k, j], [a, c, b], -area, true);
                } else if self.draw(mesh, [i, k, j], [a, c, b], -area) {
                    kept.push(triangle);
                }
            } else if area.is_nan() {
                let places = triangle.map(|vertex| clip(raster::position(mesh.points[vertex as usize])));
                kept.extend(self.draw_clipped(mesh, places).then_some(triangle));
            } else if mesh.is_double_sided && matches!(mesh.hides, Hides::All) {
                backs.push(triangle);
            } else if mesh.is_double_sided && self.draw(mesh, triangle, [a, b, c], area) {
                kept.push(triangle);
            }
        }
        for triangle in backs.drain(..) {
            let (corners, area) = (corners_of(triangle), raster::area(corners_of(triangle)));
            if IS_DEFERRED {
                self.defer(triangle, corners, area, false);
            } else if self.draw(mesh, triangle, corners, area) {
                kept.push(triangle);
            }
        }
        self.backs = backs;
    }

    /// Draws a triangle whose corners run clockwise into the visibility buffer. No driver's rounding comes into that.
    #[inline(always)]
    fn defer(&mut self, triangle: [u32; 3], corners: [Corner; 3], area: f32, is_front: bool) {
        let (Some(cells), Some(visibility)) = (self.grid.cells_of(corners), &mut self.visibility) else { return };
        let (number, mut any_shows) = (u32x4::splat(visibility.next_number()), BVec4A::FALSE);
        let (depths, nearest) = (&mut self.depths[..], &mut visibility.nearest[..]);
        let mut surfaces = self.silhouettes.as_mut().map(Silhouettes::surfaces);
        self.grid.scan(corners, area, cells, |cell, it| {
            let shows = it.inside & it.depth.cmpgt(depths[cell]);
            depths[cell] = Vec4::select(shows, it.depth, depths[cell]);
            nearest[cell] = cast(Vec4::select(shows, cast(number), cast(nearest[cell])));
            if let Some(surfaces) = &mut surfaces {
                surfaces.write(cell, it.depth, shows);
            }
            any_shows |= shows;
            false
        });
        if any_shows.any() {
            visibility.keep(triangle, corners, area, cells, is_front);
            self.mark(cells);
        }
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
            if let Some(silhouettes) = self.silhouettes.as_mut().filter(|_| !mesh.has_edges) {
                silhouettes.add_card(corners, area, cells);
            }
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
        let mut nearest = self.visibility.as_mut().map(|visibility| &mut visibility.nearest[..]);
        let mut surfaces = self.silhouettes.as_mut().map(Silhouettes::surfaces);
        self.grid.scan(corners, area, cells, |cell, it| {
            let shows = it.inside & (it.depth + it.slack).cmpge(depths[cell]);
            let solid = solid(&it, shows);
            let hides = it.well_inside & solid.surely & (it.depth - it.slack).cmpgt(depths[cell]);
            depths[cell] = Vec4::select(hides, it.depth - it.slack, depths[cell]);
            if let Some(nearest) = &mut nearest {
                nearest[cell] = cast(Vec4::select(hides, Vec4::ZERO, cast(nearest[cell])));
            }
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

/// Whether the triangles in the picture are small.
fn is_dense(grid: &Grid, mesh: &PosedMesh, corners: &[Corner]) -> bool {
    let measured = mesh.triangles.iter().step_by(MEASURED).map(|it| it.map(|vertex| corners[vertex as usize]));
    let areas =
        measured.filter(|&it| grid.cells_of(it).is_some()).map(|it| raster::area(it).abs()).filter(|it| !it.is_nan());
    let (sum, count) = areas.fold((0.0, 0.0), |(sum, count), area| (sum + area, count + 1.0));
    sum / 2.0 * grid.pixels_in_cell.powi(2) <= SMALL_PIXELS * count && (count > 0.0 || mesh.triangles.len() > MEASURED)
}
