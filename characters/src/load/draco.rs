//! Primitives compressed with Draco (`KHR_draco_mesh_compression`).

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use draco_core::{DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder, PointAttribute, PointIndex};
use gltf::json::accessor::{ComponentType, GenericComponentType, Type};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index};
use serde_json::Value;

use super::file::{File, item};
use super::limits;
use super::values::index;
use crate::LoadError;

pub const EXTENSION: &str = "KHR_draco_mesh_compression";

/// What one compressed buffer view holds, as accessors.
struct Decoded {
    indices: Index<Accessor>,
    /// By the id that Draco gives each.
    attributes: HashMap<u32, Index<Accessor>>,
}

impl File<'_> {
    /// Gives each compressed primitive accessors with its plain data.
    pub(super) fn decode_draco(&mut self) -> Result<(), LoadError> {
        let mut decoded = HashMap::new();
        for mesh in 0..self.root.meshes.len() {
            for number in 0..self.root.meshes[mesh].primitives.len() {
                let raw = &self.raw["meshes"][mesh]["primitives"][number];
                let Some(packed) = raw["extensions"].get(EXTENSION).cloned() else { continue };
                let positions = index(&raw["attributes"]["POSITION"]).and_then(|it| self.root.accessors.get(it));
                // A file may hold the plain data too, for other readers.
                if positions.is_some_and(|it| it.buffer_view.is_some()) {
                    continue;
                }
                let part = format!("the Draco data of primitive {number} of mesh {mesh}");
                let view = index(&packed["bufferView"]).and_then(|view| u32::try_from(view).ok());
                let view = view.ok_or_else(|| LoadError::invalid(&part, "it names no buffer view"))?;
                let counted = raw.get("indices").unwrap_or(&raw["attributes"]["POSITION"]);
                let corners = index(counted).and_then(|it| self.root.accessors.get(it)).map_or(0, |it| it.count.0);
                let decoded = match decoded.entry(view) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(place) => place.insert(self.decode_view(view, corners, &part)?),
                };
                self.use_decoded((mesh, number), decoded, &packed["attributes"], &part)?;
            }
        }
        Ok(())
    }

    /// `corners` is how many the file declares, which bounds the work. Exporters' counts of vertices are often wrong.
    fn decode_view(&mut self, view: u32, corners: u64, part: &str) -> Result<Decoded, LoadError> {
        const CORNER_BYTES: u64 = 256;
        let _working = self.budget.reserve((corners * CORNER_BYTES) as usize, "it")?;
        let limits = DecodeLimits::default().with_max_faces(corners).with_max_decoded_bytes(corners * CORNER_BYTES);
        let mut mesh = Mesh::new();
        let mut buffer = DecoderBuffer::new(self.view(Index::new(view))?.0).with_limits(limits);
        MeshDecoder::new().decode(&mut buffer, &mut mesh).map_err(|cause| LoadError::invalid(part, cause))?;
        limits::VERTICES.check(mesh.num_points() as u64)?;

        let corners = Vec::from_iter(mesh.faces().iter().flatten().flat_map(|corner| corner.0.to_le_bytes()));
        let indices = self.add_accessor(corners, ComponentType::U32, Type::Scalar)?;
        let mut attributes = HashMap::new();
        for attribute in (0..mesh.num_attributes()).map(|id| mesh.attribute(id)) {
            let Some((component, kind)) = format(attribute) else { continue };
            let size = component.size() * kind.multiplicity();
            self.count_numbers((mesh.num_points() * kind.multiplicity()) as u64)?;
            let values = values(attribute, mesh.num_points(), size);
            let values = values.ok_or_else(|| LoadError::invalid(part, "an attribute lacks values"))?;
            attributes.insert(attribute.unique_id(), self.add_accessor(values, component, kind)?);
        }
        Ok(Decoded { indices, attributes })
    }

    fn use_decoded(&mut self, at: (usize, usize), decoded: &Decoded, ids: &Value, part: &str) -> Result<(), LoadError> {
        let primitive = &mut self.root.meshes[at.0].primitives[at.1];
        primitive.indices = Some(decoded.indices);
        primitive.mode = Valid(gltf::json::mesh::Mode::Triangles);
        for (semantic, accessor) in &mut primitive.attributes {
            let Valid(semantic) = semantic else { continue };
            let name = semantic.to_string();
            // An attribute that is not listed is not compressed.
            let Some(id) = index(&ids[&name]) else { continue };
            let plain = u32::try_from(id).ok().and_then(|id| decoded.attributes.get(&id));
            let plain = *plain.ok_or_else(|| LoadError::invalid(part, format!("it lacks {name}")))?;
            self.root.accessors[plain.value()].normalized =
                item(&self.root.accessors, *accessor, "accessor")?.normalized;
            *accessor = plain;
        }
        Ok(())
    }

    fn add_accessor(
        &mut self,
        data: Vec<u8>,
        component: ComponentType,
        kind: Type,
    ) -> Result<Index<Accessor>, LoadError> {
        let accessor = Accessor {
            count: (data.len() / (component.size() * kind.multiplicity())).into(),
            buffer_view: Some(self.add_view(data)?),
            byte_offset: None,
            component_type: Valid(GenericComponentType(component)),
            type_: Valid(kind),
            normalized: false,
            sparse: None,
            min: None,
            max: None,
            name: None,
            extensions: None,
            extras: None,
        };
        Ok(self.root.push(accessor))
    }
}

/// `None` for what glTF cannot hold.
fn format(attribute: &PointAttribute) -> Option<(ComponentType, Type)> {
    let component = match attribute.data_type() {
        DataType::Int8 => ComponentType::I8,
        DataType::Uint8 => ComponentType::U8,
        DataType::Int16 => ComponentType::I16,
        DataType::Uint16 => ComponentType::U16,
        DataType::Int32 | DataType::Uint32 => ComponentType::U32,
        DataType::Float32 => ComponentType::F32,
        _ => return None,
    };
    let kinds = [Type::Scalar, Type::Vec2, Type::Vec3, Type::Vec4];
    Some((component, *kinds.get(usize::from(attribute.num_components()).checked_sub(1)?)?))
}

/// One of `size` bytes for each point. Draco keeps equal values once.
fn values(attribute: &PointAttribute, points: usize, size: usize) -> Option<Vec<u8>> {
    let (data, stride) = (attribute.buffer().data(), usize::try_from(attribute.byte_stride()).ok()?);
    let mut values = Vec::with_capacity(points * size);
    for point in 0..points as u32 {
        let start = (attribute.mapped_index(PointIndex(point)).0 as usize).checked_mul(stride)?;
        values.extend_from_slice(data.get(start..)?.get(..size)?);
    }
    Some(values)
}
