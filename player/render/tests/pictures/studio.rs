//! What the tests share: a camera, squares to put before it, and pictures to examine.

use std::sync::{Arc, LazyLock};

use glam::{Affine3A, Vec2, Vec3, Vec4, vec2, vec3};
use pml_characters::{Geometry, Image, Joint, Material, Mesh, Model, Surface, Texture, Vertex, Wrap};
use pml_messages::{Frame, Instance, View};
use pml_motion::{Armature, Node, Skeleton, Transform};
use pml_render::{Gpu, Offscreen, Quality, Renderer};

pub static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::headless().unwrap());

pub const SIDE: u32 = 100;
pub const BLACK: [u8; 3] = [0; 3];
pub const WHITE: [u8; 3] = [255; 3];

#[derive(PartialEq)]
pub struct Picture {
    pub width: u32,
    pub rgba: Vec<u8>,
}

impl Picture {
    pub fn pixels(&self) -> impl Iterator<Item = [u8; 3]> {
        self.rgba.as_chunks::<4>().0.iter().map(|&[r, g, b, _]| [r, g, b])
    }

    pub fn pixel(&self, x: u32, y: u32) -> [u8; 3] {
        self.pixels().nth((y * self.width + x) as usize).unwrap()
    }

    /// The pixel of a point in the plane z = 0, as [`frame`] shows it.
    pub fn at(&self, x: f32, y: f32) -> [u8; 3] {
        self.pixel(((x + 1.0) * 50.0) as u32, ((1.0 - y) * 50.0) as u32)
    }
}

pub fn renderer(quality: Quality) -> Renderer {
    Renderer::new(&GPU, Offscreen::FORMAT, quality)
}

pub fn shoot_at(renderer: &mut Renderer, frame: &Frame, size: [u32; 2]) -> Picture {
    let target = Offscreen::new(&GPU, size).unwrap();
    renderer.draw(frame, target.view());
    let mut rgba = Vec::new();
    target.read(&mut rgba).unwrap();
    Picture { width: size[0], rgba }
}

pub fn shoot(renderer: &mut Renderer, frame: &Frame) -> Picture {
    shoot_at(renderer, frame, [SIDE; 2])
}

/// Shows x and y from -1 to 1, on black, from 10 m away.
pub fn frame(instances: impl IntoIterator<Item = Instance>) -> Frame {
    let view = View { position: Vec3::Z * 10.0, look_at: Vec3::ZERO, fov: 2.0 * 0.1_f32.atan() };
    Frame { view, background: Some([0.0; 3]), instances: instances.into_iter().collect(), ..Frame::default() }
}

pub fn unlit(colour: Vec4) -> Material {
    Material { surface: Surface::Unlit, base_colour: colour, ..Material::default() }
}

/// A square of 1 m that faces +Z. Its lower edge follows node 0 and its upper edge node 1.
pub fn square(material: Material) -> Model {
    let corners = [vec2(0.0, 1.0), vec2(1.0, 1.0), vec2(1.0, 0.0), vec2(0.0, 0.0)];
    let vertex = |uv: Vec2| Vertex {
        position: vec3(uv.x - 0.5, 0.5 - uv.y, 0.0),
        normal: Vec3::Z,
        uv: [uv; 2],
        colour: [1.0; 4],
        joints: [1 - uv.y as u16; 4],
        weights: [1.0, 0.0, 0.0, 0.0],
    };
    let bounds = [vec3(-0.5, -0.5, 0.0), vec3(0.5, 0.5, 0.0)];
    let geometry = Geometry {
        vertices: corners.map(vertex).into(),
        indices: vec![0, 1, 2, 0, 2, 3],
        meshes: vec![Mesh { material: 0, indices: 0..6, simplified: Vec::new(), centre: 0 }],
        joints: [0, 1]
            .map(|node| Joint { node, node_from_mesh: Affine3A::IDENTITY, bounds: Some(bounds), halfway: None })
            .into(),
        ..Geometry::default()
    };
    let nodes = vec![Node { name: String::new(), parent: None, rest: Transform::IDENTITY }; 2];
    Model {
        armature: Arc::new(Armature::new(Skeleton { nodes }, Vec::new(), None)),
        clips: Vec::new(),
        geometry: Arc::new(geometry),
        materials: vec![material],
        images: Vec::new(),
        bounds: bounds.into(),
        warnings: Vec::new(),
    }
}

/// The first of a model's images.
pub const TEXTURE: Option<Texture> = Some(Texture { image: 0, uv: 0, wrap: [Wrap::Clamp; 2], pixelated: true });

/// One row of pixels.
pub fn image(pixels: &[[u8; 4]]) -> Arc<Image> {
    Arc::new(Image::from_rgba(pixels.len() as u32, 1, pixels.concat()).unwrap())
}

pub fn place(model: impl Into<Arc<Model>>, world_from_model: Affine3A) -> Instance {
    let model: Arc<Model> = model.into();
    Instance {
        world_from_node: model.armature.skeleton.rest_matrices().iter().map(|&node| world_from_model * node).collect(),
        morph_weights: model.armature.rest_morph_weights.clone(),
        ..Instance::new("thing".into(), model, false)
    }
}

pub fn moved(model: impl Into<Arc<Model>>, x: f32, y: f32, z: f32) -> Instance {
    place(model, Affine3A::from_translation(vec3(x, y, z)))
}

#[track_caller]
pub fn assert_near(actual: [u8; 3], expected: [u8; 3]) {
    assert!(actual.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 3), "{actual:?} is not {expected:?}");
}
