//! Reads one glTF primitive into triangles over just the vertices that they use.

use std::collections::{HashMap, hash_map::Entry};

use glam::{Vec2, Vec3};
use gltf::json::{
    Accessor, Index,
    mesh::{self, Mode, Semantic},
    validation::Checked,
};

use super::{accessor::Number, file::File, limits, textures::Mapping};
use crate::{LoadError, MorphDelta, Vertex};

/// The morph targets of one mesh by their accessors, over the file's vertices. VRM 0.x has all the primitives of a
/// mesh share them.
#[derive(Default)]
pub struct Targets {
    known: HashMap<[Option<usize>; 2], Vec<MorphDelta>>,
    deltas: usize,
}

#[derive(Clone)]
pub struct Primitive {
    /// Their joints index the skin's list, and their weights are all zero if the file gives none.
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
    /// One list for each morph target.
    pub targets: Vec<Vec<MorphDelta>>,
}

impl Primitive {
    pub fn working_bytes(&self) -> usize {
        let deltas: usize = self.targets.iter().map(Vec::len).sum();
        mesh_bytes(self.vertices.len(), self.indices.len()) + DELTA_BYTES * deltas
    }
}

/// A morph's offset is copied twice on its way into the geometry, whose lists grow by doubling.
const DELTA_BYTES: usize = 3 * size_of::<MorphDelta>();

/// What a mesh takes while it is gathered and simplified.
fn mesh_bytes(vertices: usize, indices: usize) -> usize {
    512 * vertices + 48 * indices
}

/// `None` if it has no triangles. `part` names it in errors.
pub fn read(
    file: &File,
    source: &mesh::Primitive,
    mappings: &[Mapping],
    shared: &mut Targets,
    part: &str,
) -> Result<Option<Primitive>, LoadError> {
    let attribute = |semantic| source.attributes.get(&Checked::Valid(semantic)).copied();
    let Some(positions) = attribute(Semantic::Positions) else { return Ok(None) };
    let positions: Vec<[f32; 3]> = file.elements(positions)?;
    let reader = Attributes { file, count: positions.len(), part };
    let mut indices = triangles(file, source, positions.len(), part)?;
    if indices.is_empty() {
        return Ok(None);
    }
    limits::TRIANGLES.check(indices.len() as u64 / 3)?;

    // `origins` gives, for each of our vertices, the file's.
    let normals = reader.read::<f32, 3>(attribute(Semantic::Normals))?;
    let origins = match normals {
        Some(_) => keep_used(&mut indices, positions.len()),
        // glTF asks for flat shading then, so no corner is shared.
        None => {
            let corners = (0..indices.len() as u32).collect();
            std::mem::replace(&mut indices, corners)
        }
    };
    limits::VERTICES.check(origins.len() as u64)?;
    file.reserve(mesh_bytes(origins.len(), indices.len()))?;
    let mut vertices: Vec<_> = (origins.iter().map(|&origin| origin as usize))
        .map(|origin| Vertex {
            position: positions[origin].into(),
            normal: normals.as_ref().map_or(Vec3::ZERO, |normals| Vec3::from(normals[origin]).normalize_or_zero()),
            uv: [Vec2::ZERO; 2],
            colour: [1.0; 4],
            joints: [0; 4],
            weights: [0.0; 4],
        })
        .collect();
    fill_missing_normals(&mut vertices, &indices);

    for (slot, mapping) in mappings.iter().enumerate() {
        let Some(uvs) = reader.read::<f32, 2>(attribute(Semantic::TexCoords(mapping.set)))? else { continue };
        for (vertex, &origin) in vertices.iter_mut().zip(&origins) {
            vertex.uv[slot] = mapping.texture_from_mesh.transform_point2(uvs[origin as usize].into());
        }
    }
    if let Some(colours) = reader.colours(attribute(Semantic::Colors(0)))? {
        for (vertex, &origin) in vertices.iter_mut().zip(&origins) {
            vertex.colour = colours[origin as usize].map(|channel| channel.clamp(0.0, 1.0));
        }
    }
    for set in 0.. {
        let joints = reader.read::<u32, 4>(attribute(Semantic::Joints(set)))?;
        let Some((joints, weights)) = joints.zip(reader.read::<f32, 4>(attribute(Semantic::Weights(set)))?) else {
            break;
        };
        for (vertex, &origin) in vertices.iter_mut().zip(&origins) {
            for (joint, weight) in joints[origin as usize].into_iter().zip(weights[origin as usize]) {
                add_influence(vertex, u16::try_from(joint).unwrap_or(u16::MAX), weight);
            }
        }
    }

    let mut targets = Vec::new();
    let (mut deltas, is_as_stored) = (0, origins.iter().copied().eq(0..reader.count as u32));
    for target in source.targets.iter().flatten() {
        let moved = match shared.known.entry([target.positions, target.normals].map(|it| it.map(|it| it.value()))) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let moved = reader.target(target)?;
                shared.deltas += moved.len();
                limits::MORPH_DELTAS.check(shared.deltas as u64)?;
                file.reserve(moved.capacity() * size_of::<MorphDelta>())?;
                place.insert(moved)
            }
        };
        file.count_numbers(origins.len() as u64)?;
        let ours = origins.iter().zip(0..).filter_map(|(origin, vertex)| {
            Some(MorphDelta { vertex, ..moved[moved.binary_search_by_key(origin, |delta| delta.vertex).ok()?] })
        });
        targets.push(if is_as_stored { moved.clone() } else { ours.collect() });
        deltas += targets.last().map_or(0, Vec::len);
        limits::MORPH_DELTAS.check(deltas as u64)?;
        file.reserve(DELTA_BYTES * targets.last().map_or(0, Vec::len))?;
    }
    Ok(Some(Primitive { vertices, indices, targets }))
}

/// Reads accessors that must have one element for each vertex.
struct Attributes<'a> {
    file: &'a File<'a>,
    count: usize,
    part: &'a str,
}

impl Attributes<'_> {
    fn read<T: Number, const N: usize>(&self, at: Option<Index<Accessor>>) -> Result<Option<Vec<[T; N]>>, LoadError> {
        let Some(index) = at else { return Ok(None) };
        let elements = self.file.elements(index)?;
        if elements.len() < self.count {
            let reason = format!("accessor {index} has {} elements for {} vertices", elements.len(), self.count);
            return Err(LoadError::invalid(self.part, reason));
        }
        Ok(Some(elements))
    }

    fn colours(&self, at: Option<Index<Accessor>>) -> Result<Option<Vec<[f32; 4]>>, LoadError> {
        if at.map(|index| self.file.width(index)).transpose()? != Some(3) {
            return self.read(at);
        }
        Ok(self.read(at)?.map(|colours| colours.into_iter().map(|[r, g, b]| [r, g, b, 1.0]).collect()))
    }

    fn target(&self, target: &mesh::MorphTarget) -> Result<Vec<MorphDelta>, LoadError> {
        let (positions, normals) = (self.read(target.positions)?, self.read(target.normals)?);
        if positions.is_none() && normals.is_none() {
            return Ok(Vec::new());
        }
        let at = |list: &Option<Vec<[f32; 3]>>, origin: u32| {
            list.as_ref().map_or(Vec3::ZERO, |list| list[origin as usize].into())
        };
        let deltas = (0..self.count as u32).map(|vertex| MorphDelta {
            vertex,
            position: at(&positions, vertex),
            normal: at(&normals, vertex),
        });
        // Exporters leave rounding noise in the normals of vertices that a target does not move.
        Ok(deltas.filter(|delta| delta.position != Vec3::ZERO || delta.normal.length_squared() > 1e-5).collect())
    }
}

fn triangles(file: &File, source: &mesh::Primitive, vertices: usize, part: &str) -> Result<Vec<u32>, LoadError> {
    let mut list: Vec<u32> = match source.indices {
        Some(indices) => file.numbers(indices, 1)?,
        None => (0..vertices as u32).collect(),
    };
    if let Some(index) = list.iter().find(|&&index| index as usize >= vertices) {
        return Err(LoadError::invalid(part, format!("it uses vertex {index} of {vertices}")));
    }
    Ok(match source.mode {
        Checked::Valid(Mode::Triangles) => {
            list.truncate(list.len() / 3 * 3);
            list
        }
        Checked::Valid(Mode::TriangleStrip) => {
            list.windows(3).enumerate().flat_map(|(i, w)| [w[0], w[1 + i % 2], w[2 - i % 2]]).collect()
        }
        Checked::Valid(Mode::TriangleFan) => list.windows(2).skip(1).flat_map(|w| [w[0], w[1], list[0]]).collect(),
        _ => Vec::new(),
    })
}

/// Renumbers the vertices in order of first use, and returns their old numbers.
fn keep_used(indices: &mut [u32], vertices: usize) -> Vec<u32> {
    let mut new_from_old = vec![u32::MAX; vertices];
    let mut origins = Vec::new();
    for index in indices {
        let new = &mut new_from_old[*index as usize];
        if *new == u32::MAX {
            *new = origins.len() as u32;
            origins.push(*index);
        }
        *index = *new;
    }
    origins
}

fn fill_missing_normals(vertices: &mut [Vertex], indices: &[u32]) {
    for corners in indices.as_chunks::<3>().0 {
        for &corner in corners {
            if vertices[corner as usize].normal == Vec3::ZERO {
                let [a, b, c] = corners.map(|corner| vertices[corner as usize].position);
                vertices[corner as usize].normal = (b - a).cross(c - a).normalize_or(Vec3::Y);
            }
        }
    }
}

/// Keeps the four heaviest, in order.
fn add_influence(vertex: &mut Vertex, joint: u16, weight: f32) {
    if let Some(place) = vertex.weights.iter().position(|&held| weight > held) {
        vertex.weights.copy_within(place..3, place + 1);
        vertex.joints.copy_within(place..3, place + 1);
        (vertex.joints[place], vertex.weights[place]) = (joint, weight);
    }
}
