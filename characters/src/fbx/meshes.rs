//! Polygons with values at their corners to triangles over shared vertices, with skins and blend shapes.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use serde_json::{Value, json};
use ufbx::{BlendChannel, Mesh, Node, Scene, SkinDeformer};

use super::{Document, damaged, vector};
use crate::LoadError;
use crate::load::limits;

/// What all the nodes that show one mesh share. The numbers are those of accessors.
struct Converted {
    attributes: Value,
    colours: Option<usize>,
    /// For each of the mesh's materials that has triangles: its slot, and their corners.
    parts: Vec<(usize, usize)>,
    targets: Vec<Value>,
    skin: Option<usize>,
}

/// `is_textured` has an entry for each material.
pub fn convert(scene: &Scene, is_textured: &[bool], document: &mut Document) -> Result<(), LoadError> {
    let mut converted = HashMap::new();
    let (mut triangles, mut primitives) = (0, 0);
    for (node, mesh) in shown(scene) {
        triangles += mesh.num_triangles as u64;
        limits::TRIANGLES.check(triangles)?;
        let shared = match converted.entry(mesh.element.typed_id) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(convert_mesh(mesh, document)?),
        };
        primitives += shared.parts.len() as u64;
        limits::MESHES.check(primitives)?;
        let primitive = |&(slot, indices): &(usize, usize)| {
            let material = node.materials.get(slot).map(|material| material.element.typed_id as usize);
            let mut attributes = shared.attributes.clone();
            // Under a texture they are masks for a game's shader, and no colours.
            attributes["COLOR_0"] = shared.colours.filter(|_| material.is_none_or(|it| !is_textured[it])).into();
            let targets = Some(&shared.targets).filter(|targets| !targets.is_empty());
            json!({"attributes": attributes, "indices": indices, "material": material, "targets": targets})
        };
        let mesh = json!({
            "name": &*node.element.name,
            "primitives": Value::from_iter(shared.parts.iter().map(primitive)),
            "weights": Value::from_iter(channels(mesh).map(|channel| channel.weight)),
            "extras": {"targetNames": Value::from_iter(channels(mesh).map(|channel| &*channel.element.name))},
        });
        let mesh = document.add("meshes", mesh)?;
        let own = &mut document.json["nodes"][node.element.typed_id as usize];
        own["mesh"] = mesh.into();
        own["skin"] = shared.skin.into();
    }
    Ok(())
}

/// The nodes that are seen, each with its mesh. Of several levels of detail that is the first.
pub fn shown(scene: &Scene) -> impl Iterator<Item = (&Node, &Mesh)> {
    let is_coarser = |node: &Node| {
        let group = node.parent.as_ref().filter(|parent| parent.attrib_type == ufbx::ElementType::LodGroup);
        group.is_some_and(|group| group.children[0].element.typed_id != node.element.typed_id)
    };
    scene.nodes.into_iter().filter_map(move |node| {
        let mesh = node.mesh.as_deref().filter(|mesh| mesh.num_triangles > 0)?;
        let mut lineage = std::iter::successors(Some(node), |node| node.parent.as_deref());
        (node.visible && !lineage.any(is_coarser)).then_some((node, mesh))
    })
}

pub fn channels(mesh: &Mesh) -> impl Iterator<Item = &BlendChannel> {
    mesh.blend_deformers.into_iter().flat_map(|deformer| &deformer.channels)
}

fn convert_mesh(mesh: &Mesh, document: &mut Document) -> Result<Converted, LoadError> {
    limits::MORPHS.check(channels(mesh).count() as u64)?;
    let _working = document.budget.reserve(160 * mesh.num_indices, "it")?;
    let (corners, vertex_of_corner) = weld(mesh);
    limits::VERTICES.check(corners.len() as u64)?;
    let points: Vec<usize> = corners.iter().map(|&corner| mesh.vertex_indices[corner] as usize).collect();

    let positions = Vec::from_iter(corners.iter().map(|&corner| vector(mesh.vertex_position[corner])));
    let normals = Vec::from_iter(corners.iter().map(|&corner| normal(mesh, corner)));
    let uvs = Vec::from_iter(corners.iter().map(|&corner| uv(mesh, corner)));
    if !positions.iter().chain(&normals).flatten().chain(uvs.iter().flatten()).all(|number| number.abs() < 1e15) {
        return Err(damaged("a mesh has a vertex that is out of all range"));
    }
    let mut attributes = json!({
        "POSITION": document.floats(&positions)?,
        "NORMAL": document.floats(&normals)?,
        "TEXCOORD_0": document.floats(&uvs)?,
    });
    let colours = mesh.vertex_color.exists.then(|| Vec::from_iter(corners.iter().map(|&corner| colour(mesh, corner))));
    let colours = colours.map(|colours| document.floats(&colours)).transpose()?;
    let skin = mesh.skin_deformers.first().filter(|skin| !skin.clusters.is_empty());
    let skin = skin.map(|skin| add_skin(skin, &points, &mut attributes, document)).transpose()?;

    let mut parts = Vec::new();
    let mut of_face = vec![0; 3 * mesh.max_face_triangles];
    for part in mesh.material_parts.iter().filter(|part| part.num_triangles > 0) {
        let mut indices = Vec::with_capacity(3 * part.num_triangles);
        for face in part.face_indices.iter().map(|&face| mesh.faces[face as usize]).filter(|it| it.num_indices >= 3) {
            let count = 3 * mesh.triangulate_face(&mut of_face, face) as usize;
            indices.extend(of_face[..count].iter().map(|&corner| [vertex_of_corner[corner as usize]]));
        }
        parts.push((part.index as usize, document.integers(&indices)?));
    }
    Ok(Converted { attributes, colours, parts, targets: add_targets(mesh, &points, document)?, skin })
}

/// Corners that are alike become one vertex. Gives a corner for each vertex, and the vertex of each corner.
fn weld(mesh: &Mesh) -> (Vec<usize>, Vec<u32>) {
    let (mut corners, mut known) = (Vec::new(), HashMap::with_capacity(mesh.num_vertices));
    let vertex = |corner: usize| {
        let looks = (normal(mesh, corner).map(f32::to_bits), uv(mesh, corner).map(f32::to_bits));
        let key = (mesh.vertex_indices[corner], looks, colour(mesh, corner).map(f32::to_bits));
        *known.entry(key).or_insert_with(|| {
            corners.push(corner);
            corners.len() as u32 - 1
        })
    };
    let vertex_of_corner = (0..mesh.num_indices).map(vertex).collect();
    (corners, vertex_of_corner)
}

fn normal(mesh: &Mesh, corner: usize) -> [f32; 3] {
    if mesh.vertex_normal.exists { vector(mesh.vertex_normal[corner]) } else { [0.0; 3] }
}

/// In glTF v runs downward.
fn uv(mesh: &Mesh, corner: usize) -> [f32; 2] {
    let uv = if mesh.vertex_uv.exists { mesh.vertex_uv[corner] } else { Default::default() };
    [uv.x as f32, 1.0 - uv.y as f32]
}

fn colour(mesh: &Mesh, corner: usize) -> [f32; 3] {
    let colour = if mesh.vertex_color.exists { mesh.vertex_color[corner] } else { Default::default() };
    [colour.x, colour.y, colour.z].map(|part| crate::srgb::decode(part as f32))
}

/// `points` has the mesh's own vertex for each of ours.
fn add_skin(
    skin: &SkinDeformer,
    points: &[usize],
    attributes: &mut Value,
    document: &mut Document,
) -> Result<usize, LoadError> {
    let (mut joints, mut weights) = (vec![[0; 4]; points.len()], vec![[0.0; 4]; points.len()]);
    for (vertex, &point) in points.iter().enumerate() {
        let Some(own) = skin.vertices.get(point) else { continue };
        // The heaviest come first.
        let influences = skin.weights.iter().skip(own.weight_begin as usize).take(own.num_weights.min(4) as usize);
        for (slot, influence) in influences.enumerate() {
            joints[vertex][slot] = influence.cluster_index;
            weights[vertex][slot] = influence.weight as f32;
        }
    }
    attributes["JOINTS_0"] = document.integers(&joints)?.into();
    attributes["WEIGHTS_0"] = document.floats(&weights)?.into();

    let bones = skin.clusters.iter().map(|cluster| cluster.bone_node.as_ref().map_or(0, |bone| bone.element.typed_id));
    let columns = |it: ufbx::Matrix| {
        [
            it.m00, it.m10, it.m20, 0.0, it.m01, it.m11, it.m21, 0.0, it.m02, it.m12, it.m22, 0.0, it.m03, it.m13,
            it.m23, 1.0,
        ]
    };
    let matrices = skin.clusters.iter().map(|cluster| columns(cluster.geometry_to_bone).map(|part| part as f32));
    let matrices = document.floats(&Vec::from_iter(matrices))?;
    document.add("skins", json!({"joints": Value::from_iter(bones), "inverseBindMatrices": matrices}))
}

/// A channel with shapes in between goes straight to its last.
fn add_targets(mesh: &Mesh, points: &[usize], document: &mut Document) -> Result<Vec<Value>, LoadError> {
    let mut vertices_of_point = vec![Vec::new(); mesh.num_vertices];
    points.iter().zip(0..).for_each(|(&point, vertex)| vertices_of_point[point].push(vertex));
    let mut targets = Vec::new();
    for channel in channels(mesh) {
        let mut target = json!({});
        let offsets = channel.target_shape.iter().flat_map(|shape| {
            [("POSITION", &shape.position_offsets), ("NORMAL", &shape.normal_offsets)].map(|it| (shape, it))
        });
        for (shape, (attribute, offsets)) in offsets {
            let (mut places, mut values) = (Vec::new(), Vec::new());
            for (&point, &offset) in shape.offset_vertices.iter().zip(offsets) {
                let vertices = vertices_of_point.get(point as usize).filter(|_| vector(offset) != [0.0; 3]);
                places.extend(vertices.into_iter().flatten());
                values.resize(places.len(), vector(offset));
                if places.len() > points.len() {
                    return Err(damaged("a blend shape moves one vertex several times"));
                }
            }
            if !places.is_empty() {
                target[attribute] = document.sparse(points.len(), &places, &values)?.into();
            }
        }
        targets.push(target);
    }
    Ok(targets)
}
