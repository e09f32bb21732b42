//! Morphs and skins on the CPU, for lavapipe. It does what `skinning.wgsl` does, several times as fast as lavapipe
//! would, only for the vertices that are drawn, and leaves their places where culling can read them.

use glam::{Affine3A, Mat3A, Vec3A};
use pml_characters::Geometry;

use crate::skinning::IDLE_WEIGHT;

/// A position in world space, and the normal in ten bits a component.
pub type Point = [u32; 4];

/// One instance's vertices.
pub struct Pose {
    pub points: Vec<Point>,
    /// Which of `points` are in this pose, and the index ranges that need no others.
    is_posed: Vec<bool>,
    pub ranges: Vec<std::ops::Range<u32>>,
    world_from_mesh: Vec<Affine3A>,
    morph_weights: Vec<f32>,
    /// Whether every joint only turns, moves and scales evenly, so that normals can go through the same matrix.
    is_even: bool,
}

/// What the active morphs add to each vertex's position and normal. All instances take turns with one of these.
#[derive(Default)]
pub struct Offsets {
    values: Vec<[Vec3A; 2]>,
    /// Outside this, `values` are zero.
    touched: std::ops::Range<usize>,
}

impl Offsets {
    pub fn gather(&mut self, geometry: &Geometry, weights: &[f32]) {
        self.values[self.touched.clone()].fill([Vec3A::ZERO; 2]);
        if self.values.len() < geometry.vertices.len() {
            self.values.resize(geometry.vertices.len(), [Vec3A::ZERO; 2]);
        }
        let (mut start, mut end) = (usize::MAX, 0);
        for (deltas, &weight) in geometry.morphs.iter().zip(weights) {
            let (Some(first), Some(last)) = (deltas.first(), deltas.last()) else { continue };
            if !weight.is_finite() || weight.abs() < IDLE_WEIGHT {
                continue;
            }
            (start, end) = (start.min(first.vertex as usize), end.max(last.vertex as usize + 1));
            for delta in deltas {
                let [position, normal] = &mut self.values[delta.vertex as usize];
                *position += Vec3A::from(delta.position) * weight;
                *normal += Vec3A::from(delta.normal) * weight;
            }
        }
        self.touched = start.min(end)..end;
    }
}

impl Pose {
    pub fn new(vertices: usize) -> Pose {
        Pose {
            points: vec![[0; 4]; vertices],
            is_posed: vec![false; vertices],
            ranges: Vec::new(),
            world_from_mesh: Vec::new(),
            morph_weights: Vec::new(),
            is_even: true,
        }
    }

    /// Returns whether this is another pose than the last. If not, the vertices that are posed stay so.
    pub fn take(&mut self, world_from_mesh: &[Affine3A], morph_weights: &[f32]) -> bool {
        if self.world_from_mesh == world_from_mesh && self.morph_weights == morph_weights {
            return false;
        }
        world_from_mesh.clone_into(&mut self.world_from_mesh);
        morph_weights.clone_into(&mut self.morph_weights);
        self.is_posed.fill(false);
        self.ranges.clear();
        self.is_even = world_from_mesh.iter().all(|joint| {
            let square = joint.matrix3.transpose() * joint.matrix3;
            square.abs_diff_eq(Mat3A::IDENTITY * square.x_axis.x, 0.01 * square.x_axis.x)
        });
        true
    }

    /// Brings these vertices into the pose.
    pub fn skin(&mut self, geometry: &Geometry, offsets: &Offsets, vertices: &[u32]) {
        for &index in vertices {
            let index = index as usize;
            if std::mem::replace(&mut self.is_posed[index], true) {
                continue;
            }
            let vertex = &geometry.vertices[index];
            let (mut position, mut normal) = (Vec3A::from(vertex.position), Vec3A::from(vertex.normal));
            if offsets.touched.start <= index && index < offsets.touched.end {
                position += offsets.values[index][0];
                normal += offsets.values[index][1];
            }
            let (mut x, mut y, mut z, mut origin) = (Vec3A::ZERO, Vec3A::ZERO, Vec3A::ZERO, Vec3A::ZERO);
            for influence in 0..4 {
                let joint = &self.world_from_mesh[usize::from(vertex.joints[influence])];
                let weight = Vec3A::splat(vertex.weights[influence]);
                x += joint.matrix3.x_axis * weight;
                y += joint.matrix3.y_axis * weight;
                z += joint.matrix3.z_axis * weight;
                origin += joint.translation * weight;
            }
            let position = Mat3A::from_cols(x, y, z) * position + origin;
            let normal = if self.is_even {
                Mat3A::from_cols(x, y, z) * normal
            } else {
                Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y)) * normal * x.dot(y.cross(z)).signum()
            };
            // Adding 2^23 leaves a rounded whole number in a float's lowest bits.
            let scaled = normal * (511.0 / normal.length().max(1e-18)) + (512.0 + 8_388_608.0);
            let [nx, ny, nz] = bytemuck::cast::<_, [u32; 3]>(scaled.to_array());
            let packed = nx & 1023 | (ny & 1023) << 10 | (nz & 1023) << 20;
            self.points[index] = [position.x.to_bits(), position.y.to_bits(), position.z.to_bits(), packed];
        }
    }
}
