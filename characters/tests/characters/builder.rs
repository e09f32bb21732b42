//! Writes small glTF files.

use base64::Engine;
use pml_characters::Model;
use serde_json::{Value, json};

use crate::glb::Glb;

pub const I8: u32 = 5120;
pub const U8: u32 = 5121;
pub const I16: u32 = 5122;
pub const U16: u32 = 5123;
pub const F32: u32 = 5126;

pub const CORNERS: [[f32; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub binary: Vec<u8>,
}

impl Gltf {
    /// One node with one triangle, whose positions are accessor 0.
    pub fn triangle() -> Gltf {
        let json = json!({
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"name": "thing", "mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        });
        let mut gltf = Gltf { json, binary: Vec::new() };
        gltf.floats("VEC3", CORNERS.as_flattened());
        gltf
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    /// Appends to one of the file's lists, and returns the index.
    pub fn add(&mut self, list: &str, item: Value) -> usize {
        let items = self.json.as_object_mut().unwrap().entry(list).or_insert(json!([])).as_array_mut().unwrap();
        items.push(item);
        items.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len()});
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.add("bufferViews", view)
    }

    pub fn accessor<T: bytemuck::Pod>(&mut self, kind: &str, component: u32, numbers: &[T]) -> usize {
        let width = match kind {
            "SCALAR" => 1,
            "MAT4" => 16,
            _ => kind[3..].parse().unwrap(),
        };
        let (view, count) = (self.view(bytemuck::cast_slice(numbers)), numbers.len() / width);
        self.add("accessors", json!({"bufferView": view, "componentType": component, "type": kind, "count": count}))
    }

    pub fn floats(&mut self, kind: &str, numbers: &[f32]) -> usize {
        self.accessor(kind, F32, numbers)
    }

    /// A texture of one pixel.
    pub fn texture(&mut self, rgba: [u8; 4]) -> usize {
        let mut png = std::io::Cursor::new(Vec::new());
        image::RgbaImage::from_pixel(1, 1, rgba.into()).write_to(&mut png, image::ImageFormat::Png).unwrap();
        let view = self.view(png.get_ref());
        let image = self.add("images", json!({"bufferView": view, "mimeType": "image/png"}));
        self.add("textures", json!({"source": image}))
    }

    /// The JSON, with its buffer at `uri`.
    pub fn text(&self, uri: &str) -> String {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.binary.len(), "uri": uri}]);
        serde_json::to_string_pretty(&json).unwrap()
    }

    pub fn embedded(&self) -> String {
        let data = base64::engine::general_purpose::STANDARD.encode(&self.binary);
        self.text(&format!("data:application/octet-stream;base64,{data}"))
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.binary.len()}, {"byteLength": 4096}]);
        Glb { json, binary: self.binary.clone() }.bytes()
    }

    pub fn load(&self) -> Model {
        Model::load_self_contained(&self.glb()).unwrap()
    }

    pub fn error(&self) -> String {
        Model::load_self_contained(&self.glb()).unwrap_err().to_string()
    }
}

/// The corners of every triangle at rest, in model space.
pub fn corners(model: &Model) -> Vec<[f32; 3]> {
    let positions = model.rest_positions();
    let triangles = model.geometry.meshes.iter().flat_map(|mesh| model.geometry.triangles(mesh));
    triangles.flatten().map(|&corner| positions[corner as usize].to_array()).collect()
}
