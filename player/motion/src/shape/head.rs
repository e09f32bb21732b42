//! The volume of head and neck: two ellipsoids, and the relief of the face on its own.

use glam::{FloatExt, Vec2, Vec3, Vec3Swizzles, vec3};

use super::bounds;
use crate::curve::smoothstep;
use crate::{Bone, PerBone};

const CELLS: usize = 21;
/// Whatever is further out than this is hair or a hat.
pub(super) const PROUDEST: f32 = 1.4;
/// Whatever is further in than this is inside the mouth or the eyes.
const DEEPEST: f32 = 0.78;

/// The skin of a cell is about this much of its proudest point.
const WITHIN_CELL: f32 = 0.985;

/// How far brow, nose, cheeks, jaw and chin reach, as multiples of the head's ellipsoid, on a grid as seen from the front.
#[derive(Clone, Debug)]
pub(super) struct Relief([[f32; CELLS]; CELLS]);

/// Where a direction from the middle of the head falls on the grid. Stereographic, so that the jaw has room.
fn cell(direction: Vec3) -> Vec2 {
    let flat = direction.xy() / (1.0 + direction.z.max(-0.9)) / 1.25;
    (flat.clamp(Vec2::NEG_ONE, Vec2::ONE) + 1.0) / 2.0 * (CELLS - 1) as f32
}

/// Gives each cell what `pick` leaves of it and its neighbours.
fn spread(grid: &[[f32; CELLS]; CELLS], pick: fn(f32, f32) -> f32) -> [[f32; CELLS]; CELLS] {
    let near = |at: usize| at.saturating_sub(1)..(at + 2).min(CELLS);
    let picked =
        |x: usize, y: usize| grid[near(y)].iter().flat_map(|row| &row[near(x)]).copied().fold(grid[y][x], pick);
    std::array::from_fn(|y| std::array::from_fn(|x| picked(x, y)))
}

impl Relief {
    pub fn measure(centre: Vec3, radii: Vec3, surface: &[(Vec3, Bone)]) -> Relief {
        let mut grid = [[0.0_f32; CELLS]; CELLS];
        for (point, _) in surface.iter().filter(|(_, bone)| matches!(bone, Bone::Head | Bone::Jaw)) {
            let (direction, reach) = ((*point - centre) / radii).normalize_and_length();
            if (DEEPEST..PROUDEST).contains(&reach) {
                // Beside and behind the face, what stands prouder than a skull is hair, which gives way.
                let skull = 1.04_f32.lerp(1.14, smoothstep(direction.y / 0.5));
                let reach = if direction.z > 0.1 { reach } else { reach.min(skull) };
                let at = cell(direction).round();
                let most = &mut grid[at.y as usize][at.x as usize];
                *most = most.max(WITHIN_CELL * reach);
            }
        }
        // Widening and then narrowing again fills the cells that have no vertex, and keeps the slopes.
        let widened = spread(&grid, f32::max).map(|row| row.map(|reach| if reach > 0.0 { reach } else { 1.0 }));
        let mut grid = spread(&widened, f32::min);
        // The border stands for the whole back of the head, of which only the crown is measured.
        grid[0] = [1.0; CELLS];
        for row in &mut grid[..=CELLS / 2] {
            row[0] = 1.0;
            row[CELLS - 1] = 1.0;
        }
        Relief(grid)
    }

    /// `direction` is a unit vector in the space where the ellipsoid is a sphere.
    pub fn at(&self, direction: Vec3) -> f32 {
        let place = cell(direction);
        let low = place.floor().min(Vec2::splat((CELLS - 2) as f32));
        let row = |row: &[f32; CELLS]| row[low.x as usize].lerp(row[low.x as usize + 1], place.x - low.x);
        let reach = row(&self.0[low.y as usize]).lerp(row(&self.0[low.y as usize + 1]), place.y - low.y);
        // All sides of the border meet at the very back, and must agree there.
        reach.lerp(1.0, smoothstep((-direction.z - 0.8) / 0.2))
    }
}

/// The centre and the radii of the head.
pub(super) fn measure_head(joint: Vec3, torso_height: f32, surface: &[(Vec3, Bone)]) -> (Vec3, Vec3) {
    // Long hair hangs from the head bone, but is no part of the skull.
    let skull = surface.iter().filter(|(point, bone)| *bone == Bone::Head && point.y > joint.y);
    let Some((low, high)) = bounds(skull.map(|(point, _)| *point)) else {
        return (joint + vec3(0.0, 0.08, 0.04) * torso_height, vec3(0.17, 0.24, 0.21) * torso_height);
    };
    let half_width = (high.x - low.x) / 2.0;
    let in_front = surface.iter().filter(|(point, bone)| {
        *bone == Bone::Head && (point.x - joint.x).abs() < 0.3 * half_width && point.z > (joint.z + high.z) / 2.0
    });
    let chin = in_front.map(|(point, _)| point.y).fold(joint.y, f32::min);
    let half_height = (high.y - chin) / 2.0;
    // A ponytail makes the box deeper than any head, and the nose stands proud of the face.
    // But a head that is large for its body is a cartoon's, which may be round or square.
    let cartoon = smoothstep((2.0 * half_height / torso_height - 0.65) / 0.2);
    let half_depth = ((high.z - low.z) / 2.0).min(0.92_f32.lerp(1.2, cartoon) * half_height) * 0.95;
    let centre = vec3(joint.x, chin + half_height, high.z - 1.08 * half_depth);
    (centre, vec3(half_width.min(0.75_f32.lerp(1.2, cartoon) * half_height), half_height, half_depth))
}

/// The centre and the radii of the neck.
pub(super) fn measure_neck(joints: &PerBone<Vec3>, head_radii: Vec3, surface: &[(Vec3, Bone)]) -> (Vec3, Vec3) {
    let (middle, length) =
        (joints[Bone::Neck].lerp(joints[Bone::Head], 0.35), joints[Bone::Neck].distance(joints[Bone::Head]));
    let band = surface.iter().filter(|(point, bone)| *bone == Bone::Neck && (point.y - middle.y).abs() < 0.2 * length);
    let (centre, radii) = match bounds(band.map(|(point, _)| *point)) {
        Some((low, high)) => (low.midpoint(high), ((high - low) / 2.0).min(0.9 * head_radii)),
        None => (middle, 0.6 * head_radii),
    };
    (centre.with_y(middle.y), radii.with_y(1.3 * head_radii.y))
}
