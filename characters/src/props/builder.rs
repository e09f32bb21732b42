//! Builds a model from one shape: a slab with rounded corners and edges, which may then be bent or tapered.

use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

use glam::{Affine3A, Mat3, Vec2, Vec3, vec2, vec3};
use pml_motion::{Armature, Node, Skeleton, Transform};

use crate::load::{detail, finish};
use crate::{Geometry, Image, Joint, Material, Mesh, Model, Vertex};

/// Segments in a quarter circle of a corner and of an edge.
const CORNER_STEPS: usize = 6;
const EDGE_STEPS: usize = 3;
/// A long side has a vertex this often, in metres, so that it can bend.
const STRIDE: f32 = 0.08;

/// Lies flat, around the origin.
#[derive(Clone, Copy)]
pub struct Slab {
    pub size: Vec3,
    /// The radius of its four corners, seen from above.
    pub corner: f32,
    /// The radius of its upper and lower edge.
    pub edge: f32,
}

impl Slab {
    /// An upright cylinder.
    pub fn round(diameter: f32, height: f32, edge: f32) -> Slab {
        Slab { size: vec3(diameter, height, diameter), corner: diameter / 2.0, edge }
    }

    /// The front half of the outline from left to right: each point's corner's centre, and the way out from there.
    fn front(self) -> Vec<(Vec2, Vec2)> {
        let inner = vec2(self.size.x, self.size.z) / 2.0 - self.corner;
        let arc = |side: f32, step: usize| {
            let (sine, cosine) = (step as f32 / CORNER_STEPS as f32 * FRAC_PI_2).sin_cos();
            (vec2(side * inner.x, inner.y), vec2(side * cosine, sine))
        };
        let steps = (2.0 * inner.x / STRIDE) as usize;
        let straight = (1..steps).map(|at| (vec2(inner.x * (2.0 * at as f32 / steps as f32 - 1.0), inner.y), Vec2::Y));
        let (left, right) = (0..=CORNER_STEPS, (0..=CORNER_STEPS).rev());
        left.map(|step| arc(-1.0, step)).chain(straight).chain(right.map(|step| arc(1.0, step))).collect()
    }
}

/// `colour` is linear.
pub fn paint(name: &str, colour: Vec3, roughness: f32) -> Material {
    Material { name: name.into(), base_colour: colour.extend(1.0), roughness, ..Material::default() }
}

#[derive(Default)]
pub struct ModelBuilder {
    pub geometry: Geometry,
    materials: Vec<Material>,
    pub images: Vec<Arc<Image>>,
}

impl ModelBuilder {
    /// What is added from now on is made of this.
    pub(crate) fn use_material(&mut self, material: Material) {
        let start = self.geometry.indices.len() as u32;
        let mesh = Mesh { material: self.materials.len(), indices: start..start, simplified: Vec::new(), centre: 0 };
        self.geometry.meshes.push(mesh);
        self.materials.push(material);
    }

    /// `shape` takes each point of the slab to its place in the model, and must not mirror.
    pub(crate) fn slab(&mut self, slab: Slab, shape: impl Fn(Vec3) -> Vec3) {
        let front = slab.front();
        let back = front.iter().rev().map(|&(centre, out)| (centre * vec2(1.0, -1.0), out * vec2(1.0, -1.0)));
        let outline: Vec<_> = front.iter().copied().chain(back).collect();
        let (first, around) = (self.geometry.vertices.len() as u32, outline.len() as u32);
        let lower = (0..=EDGE_STEPS).rev().map(|step| (-1.0, step));
        let rings: Vec<_> = lower.chain((0..=EDGE_STEPS).map(|step| (1.0, step))).collect();
        for &(side, step) in &rings {
            let (sine, cosine) = (step as f32 / EDGE_STEPS as f32 * FRAC_PI_2).sin_cos();
            for &(centre, out) in &outline {
                let flat = centre + out * (slab.corner - slab.edge * (1.0 - cosine));
                let point = vec3(flat.x, side * (slab.size.y / 2.0 - slab.edge * (1.0 - sine)), flat.y);
                let normal = vec3(out.x * cosine, side * sine, out.y * cosine);
                let [x, y, z] =
                    Vec3::AXES.map(|axis| (shape(point + axis * 1e-3) - shape(point - axis * 1e-3)) * 500.0);
                let normal = (Mat3::from_cols(x, y, z).inverse().transpose() * normal).normalize();
                self.vertex(shape(point), normal, flat / vec2(slab.size.x, slab.size.z) + 0.5);
            }
        }
        let at = |ring: u32, index: u32| first + ring * around + index % around;
        let top = rings.len() as u32 - 1;
        for (ring, index) in (0..top).flat_map(|ring| (0..around).map(move |index| (ring, index))) {
            self.quad([at(ring, index), at(ring, index + 1), at(ring + 1, index + 1), at(ring + 1, index)]);
        }
        for index in 0..around / 2 - 1 {
            let strip = [index, index + 1, around - 2 - index, around - 1 - index];
            self.quad(strip.map(|index| at(top, index)));
            self.quad([3, 2, 1, 0].map(|corner| at(0, strip[corner])));
        }
    }

    /// A rectangle around `centre` that faces +Z, with the whole of a picture on it.
    pub(crate) fn pane(&mut self, centre: Vec3, size: Vec2) {
        let first = self.geometry.vertices.len() as u32;
        for uv in [Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO] {
            self.vertex(centre + (vec2(uv.x - 0.5, 0.5 - uv.y) * size).extend(0.0), Vec3::Z, uv);
        }
        self.quad([0, 1, 2, 3].map(|corner| first + corner));
    }

    fn vertex(&mut self, position: Vec3, normal: Vec3, uv: Vec2) {
        let (joints, weights) = ([0; 4], [1.0, 0.0, 0.0, 0.0]);
        self.geometry.vertices.push(Vertex { position, normal, uv: [uv; 2], colour: [1.0; 4], joints, weights });
    }

    /// Counter-clockwise. Leaves out a half that has no area.
    fn quad(&mut self, [a, b, c, d]: [u32; 4]) {
        let Geometry { vertices, indices, meshes, .. } = &mut self.geometry;
        for triangle in [[a, b, c], [a, c, d]] {
            let [p, q, r] = triangle.map(|corner| vertices[corner as usize].position);
            if (q - p).cross(r - p).length() > 1e-9 {
                indices.extend(triangle);
            }
        }
        if let Some(mesh) = meshes.last_mut() {
            mesh.indices.end = indices.len() as u32;
        }
    }

    /// Each node is a name and its place; a vertex's first joint is the number of its node.
    pub fn finish(self, nodes: &[(&str, Vec3)]) -> Model {
        let ModelBuilder { mut geometry, materials, images } = self;
        let joint = |(node, &(_, place)): (usize, &(&str, Vec3))| Joint {
            node,
            node_from_mesh: Affine3A::from_translation(-place),
            halfway: None,
            bounds: None,
        };
        geometry.joints = nodes.iter().enumerate().map(joint).collect();
        let node = |&(name, translation): &(&str, Vec3)| Node {
            name: name.into(),
            parent: None,
            rest: Transform { translation, ..Transform::IDENTITY },
        };
        let at_rest: Vec<_> = geometry.vertices.iter().map(|vertex| vertex.position).collect();
        finish::find_centres_and_bounds(&mut geometry, &at_rest);
        finish::find_tops(&mut geometry, &at_rest);
        detail::simplify(&mut geometry, &materials, &at_rest);
        Model {
            armature: Arc::new(Armature::new(Skeleton { nodes: nodes.iter().map(node).collect() }, Vec::new(), None)),
            clips: Vec::new(),
            geometry: Arc::new(geometry),
            materials,
            images,
            bounds: finish::bounds(at_rest.into_iter()).unwrap_or_default().into(),
            warnings: Vec::new(),
        }
    }
}
