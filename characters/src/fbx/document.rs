//! A glTF document that is being written, with one buffer.

use pml_budget::{Budget, Reservation};
use serde_json::{Value, json};

use crate::LoadError;
use crate::load::file::{File, Resolve};
use crate::load::limits;

const U32: u32 = 5125;
const F32: u32 = 5126;

pub struct Document {
    pub json: Value,
    binary: Vec<u8>,
    pub warnings: Vec<String>,
    pub budget: Budget,
    held: Reservation,
}

impl Document {
    pub fn new(budget: &Budget) -> Document {
        let json = json!({"asset": {"version": "2.0"}});
        Document { json, binary: Vec::new(), warnings: Vec::new(), budget: budget.clone(), held: budget.empty() }
    }

    /// Appends to one of its lists, and gives the index.
    pub fn add(&mut self, list: &str, item: Value) -> Result<usize, LoadError> {
        // It is held typed and untyped.
        self.held.grow(512 * count_values(&item), "it")?;
        let Some(items) = self.json[list].as_array_mut() else {
            self.json[list] = json!([item]);
            return Ok(0);
        };
        items.push(item);
        Ok(items.len() - 1)
    }

    pub fn view(&mut self, bytes: &[u8]) -> Result<usize, LoadError> {
        limits::BUFFER_BYTES.check((self.binary.len() + bytes.len()) as u64)?;
        // The buffer grows by doubling.
        self.held.grow(2 * bytes.len(), "it")?;
        let view = json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len()});
        self.binary.extend_from_slice(bytes);
        self.add("bufferViews", view)
    }

    pub fn floats<const N: usize>(&mut self, elements: &[[f32; N]]) -> Result<usize, LoadError> {
        self.accessor(F32, N, elements.len(), bytemuck::cast_slice(elements.as_flattened()))
    }

    pub fn integers<const N: usize>(&mut self, elements: &[[u32; N]]) -> Result<usize, LoadError> {
        self.accessor(U32, N, elements.len(), bytemuck::cast_slice(elements.as_flattened()))
    }

    /// An accessor of `count` vectors, which are zero but at `places`.
    pub fn sparse(&mut self, count: usize, places: &[u32], values: &[[f32; 3]]) -> Result<usize, LoadError> {
        let sparse = json!({
            "count": places.len(),
            "indices": {"bufferView": self.view(bytemuck::cast_slice(places))?, "componentType": U32},
            "values": {"bufferView": self.view(bytemuck::cast_slice(values))?},
        });
        self.add("accessors", json!({"componentType": F32, "type": "VEC3", "count": count, "sparse": sparse}))
    }

    fn accessor(&mut self, component: u32, width: usize, count: usize, bytes: &[u8]) -> Result<usize, LoadError> {
        let kind = match width {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{width}"),
        };
        let view = self.view(bytes)?;
        self.add("accessors", json!({"bufferView": view, "componentType": component, "type": kind, "count": count}))
    }

    pub fn into_file(mut self, resolve: &mut Resolve) -> Result<File<'static>, LoadError> {
        self.add("buffers", json!({"byteLength": self.binary.len()}))?;
        File::of_json(self.json, Some(self.binary.into()), self.warnings, self.held, resolve, &self.budget)
    }
}

fn count_values(value: &Value) -> usize {
    1 + match value {
        Value::Array(items) => items.iter().map(count_values).sum(),
        Value::Object(fields) => fields.values().map(count_values).sum(),
        Value::String(text) => text.len() / 128,
        _ => 0,
    }
}
