//! Gathers the scene's primitives into one geometry, with one list of joints and one of morphs.

use std::collections::{HashMap, hash_map::Entry};

use glam::{Affine3A, Mat4, Quat, Vec3, Vec4};
use gltf::json::{self, Index};

use super::{
    file::{File, item},
    limits,
    morph_uses::{MorphUses, Target},
    nodes::Nodes,
    primitive::{self, Primitive},
    textures::Mapping,
    values::list,
};
use crate::{Geometry, Joint, LoadError, Mesh, MorphDelta};

#[derive(Default)]
pub struct Morphs {
    /// Each with its weight at rest.
    pub named: Vec<(String, f32)>,
    /// For a node of the skeleton, the morph that each of its mesh's targets became.
    pub of_node: HashMap<usize, Vec<usize>>,
}

/// A skin's run of the geometry's joints.
#[derive(Clone, Copy)]
struct Skin {
    first: usize,
    count: usize,
}

struct Builder<'a> {
    file: &'a File<'a>,
    nodes: &'a Nodes,
    geometry: Geometry,
    morphs: Morphs,
    deltas: u64,
    uses: MorphUses,
    /// For each morph, the first target that became it and the name that the file gives that.
    firsts: Vec<(Target, Option<&'a str>)>,
}

/// `mappings` has an entry for each of the file's materials, and last for the default one.
pub fn read(
    file: &File,
    nodes: &Nodes,
    mappings: &[Vec<Mapping>],
    warnings: &mut Vec<String>,
) -> Result<(Geometry, Morphs), LoadError> {
    let (geometry, morphs, deltas, firsts) = Default::default();
    let mut builder = Builder { file, nodes, geometry, morphs, deltas, uses: MorphUses::of(file), firsts };
    let mut skins = HashMap::new();
    let (mut primitives, mut without_triangles) = (0, 0);
    for &index in &nodes.shown {
        let source = &file.root.nodes[index];
        let Some(mesh_index) = source.mesh else { continue };
        let mesh = item(&file.root.meshes, mesh_index, "mesh")?;
        let skin = match source.skin.map(|skin| (skin, skins.entry(skin.value()))) {
            Some((_, Entry::Occupied(known))) => Some(*known.get()),
            Some((skin, Entry::Vacant(place))) => Some(*place.insert(builder.add_skin(skin)?)),
            None => None,
        };
        let node = nodes.ours_from_file[index];
        let morphs = builder.add_morphs(index, mesh_index)?;
        let (copies, mut targets) = (copies(file, index)?, primitive::Targets::default());
        for (number, primitive) in mesh.primitives.iter().enumerate() {
            primitives += 1;
            limits::MESHES.check(primitives)?;
            let material = match primitive.material {
                Some(material) => item(&file.root.materials, material, "material").map(|_| material.value())?,
                None => mappings.len() - 1,
            };
            let part = format!("primitive {number} of mesh {mesh_index}");
            match primitive::read(file, primitive, &mappings[material], &mut targets, &part)? {
                Some(primitive) => {
                    limits::VERTICES.check((primitive.vertices.len() * copies.len()) as u64)?;
                    file.reserve(primitive.working_bytes() * (copies.len() - 1))?;
                    for (&node_from_mesh, mut copy) in copies.iter().zip(std::iter::repeat_n(primitive, copies.len())) {
                        builder.bind(
                            &mut copy,
                            Joint { node, node_from_mesh, bounds: None, halfway: None },
                            skin,
                            &part,
                        )?;
                        builder.add_primitive(copy, material, &morphs)?;
                    }
                }
                None => without_triangles += 1,
            }
        }
        builder.morphs.of_node.insert(node, morphs);
    }
    if without_triangles > 0 {
        warnings
            .push(format!("primitives without triangles, such as points or lines, are not drawn: {without_triangles}"));
    }
    Ok((builder.geometry, builder.morphs))
}

/// Exporters number the targets that have no name. Exactly 0 to 21 are the visemes of Azure's speech service.
fn has_azure_visemes(names: &serde_json::Value) -> bool {
    let mut numbers: Vec<u32> = list(names).iter().filter_map(|name| name.as_str()?.parse().ok()).collect();
    numbers.sort_unstable();
    numbers.into_iter().eq(0..22)
}

/// Where a node shows its mesh: once, or as `EXT_mesh_gpu_instancing` says.
fn copies(file: &File, node: usize) -> Result<Vec<Affine3A>, LoadError> {
    let attributes = &file.raw["nodes"][node]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"];
    let accessor = |name: &str| Some(Index::new(attributes[name].as_u64()?.try_into().ok()?));
    let vectors = |name| accessor(name).map_or(Ok(Vec::new()), |it| file.elements::<f32, 3>(it));
    let (places, sizes) = (vectors("TRANSLATION")?, vectors("SCALE")?);
    let turns = accessor("ROTATION").map_or(Ok(Vec::new()), |it| file.elements::<f32, 4>(it))?;
    let count = places.len().max(sizes.len()).max(turns.len()).max(1);
    limits::JOINTS.check(count as u64)?;
    let copy = |at: usize| {
        Affine3A::from_scale_rotation_translation(
            sizes.get(at).map_or(Vec3::ONE, |&it| it.into()),
            Quat::from_vec4(turns.get(at).map_or(Vec4::W, |&it| Vec4::from(it).normalize_or(Vec4::W))),
            places.get(at).map_or(Vec3::ZERO, |&it| it.into()),
        )
    };
    Ok((0..count).map(copy).collect())
}

impl Builder<'_> {
    fn add_joint(&mut self, node: usize, node_from_mesh: Affine3A) -> Result<u16, LoadError> {
        self.geometry.joints.push(Joint { node, node_from_mesh, bounds: None, halfway: None });
        limits::JOINTS.check(self.geometry.joints.len() as u64)?;
        Ok((self.geometry.joints.len() - 1) as u16)
    }

    fn add_skin(&mut self, index: Index<json::Skin>) -> Result<Skin, LoadError> {
        let skin = item(&self.file.root.skins, index, "skin")?;
        let matrices: Vec<[f32; 16]> = match skin.inverse_bind_matrices {
            Some(accessor) => self.file.elements(accessor)?,
            None => vec![Mat4::IDENTITY.to_cols_array(); skin.joints.len()],
        };
        if matrices.len() < skin.joints.len() {
            return Err(LoadError::invalid(format!("skin {index}"), "it has fewer bind matrices than joints"));
        }
        let first = self.geometry.joints.len();
        for (&joint, matrix) in skin.joints.iter().zip(&matrices) {
            self.add_joint(self.nodes.ours(joint)?, Affine3A::from_mat4(Mat4::from_cols_array(matrix)))?;
        }
        Ok(Skin { first, count: skin.joints.len() })
    }

    /// Targets that share a name share a morph if the file treats them alike. Otherwise the node's name comes before
    /// the later one's, and a target without a name is named after its node.
    fn add_morphs(&mut self, node: usize, mesh: Index<json::Mesh>) -> Result<Vec<usize>, LoadError> {
        let raw = &self.file.raw["meshes"][mesh.value()];
        let names = raw["extras"].get("targetNames").unwrap_or(&raw["primitives"][0]["extras"]["targetNames"]);
        let mesh = &self.file.root.meshes[mesh.value()];
        let count = mesh.primitives.iter().filter_map(|primitive| primitive.targets.as_ref()).map(Vec::len).max();
        let weights = self.file.root.nodes[node].weights.as_ref().or(mesh.weights.as_ref());
        let node_name = &self.nodes.skeleton.nodes[self.nodes.ours_from_file[node]].name;
        let is_azure = has_azure_visemes(names);
        let mut morphs = Vec::new();
        for target in 0..count.unwrap_or(0) {
            let name = names[target].as_str().filter(|name| !name.is_empty());
            let is_number = name.is_some_and(|name| name.parse::<u32>().is_ok());
            let given = name.filter(|_| is_azure || !is_number);
            let weight =
                weights.and_then(|weights| weights.get(target)).map_or(0.0, |weight| weight.clamp(-10.0, 10.0));
            let namesakes = || (0..self.firsts.len()).filter(|&morph| given.is_some() && self.firsts[morph].1 == given);
            let is_alike = |&morph: &usize| {
                let is_used_alike = self.uses.agree(self.firsts[morph].0, (node, target));
                self.morphs.named[morph].1 == weight && is_used_alike && !morphs.contains(&morph)
            };
            if let Some(known) = namesakes().find(is_alike) {
                morphs.push(known);
                continue;
            }
            let own = given.map(|name| if is_number { format!("azure_{name}") } else { name.to_owned() });
            let name = match own {
                Some(own) if namesakes().next().is_none() => own,
                Some(own) if !namesakes().any(|morph| morphs.contains(&morph)) => format!("{node_name:.256}.{own}"),
                _ => format!("{node_name:.256}_{target}"),
            };
            morphs.push(self.morphs.named.len());
            self.morphs.named.push((name, weight));
            self.firsts.push(((node, target), given));
            self.geometry.morphs.push(Vec::new());
            limits::MORPHS.check(self.morphs.named.len() as u64)?;
        }
        Ok(morphs)
    }

    /// Points the vertices at the geometry's joints. Those without weights follow `own`.
    fn bind(&mut self, primitive: &mut Primitive, own: Joint, skin: Option<Skin>, part: &str) -> Result<(), LoadError> {
        let mut rigid = None;
        for vertex in &mut primitive.vertices {
            let total: f32 = vertex.weights.iter().sum();
            if let Some(skin) = skin.filter(|_| total > 1e-6) {
                for (joint, weight) in vertex.joints.iter_mut().zip(&mut vertex.weights) {
                    if usize::from(*joint) >= skin.count {
                        return Err(LoadError::invalid(part, format!("it uses joint {joint} of {}", skin.count)));
                    }
                    *joint += skin.first as u16;
                    *weight /= total;
                }
            } else {
                let joint = rigid.map_or_else(|| self.add_joint(own.node, own.node_from_mesh), Ok)?;
                rigid = Some(joint);
                (vertex.joints, vertex.weights) = ([joint; 4], [1.0, 0.0, 0.0, 0.0]);
            }
        }
        // A mirroring transform turns triangles inside out.
        let joint = &self.geometry.joints[usize::from(primitive.vertices[0].joints[0])];
        if (self.nodes.model_from_node[joint.node] * joint.node_from_mesh).matrix3.determinant() < 0.0 {
            primitive.indices.as_chunks_mut::<3>().0.iter_mut().for_each(|corners| corners.swap(1, 2));
        }
        Ok(())
    }

    fn add_primitive(&mut self, primitive: Primitive, material: usize, morphs: &[usize]) -> Result<(), LoadError> {
        let geometry = &mut self.geometry;
        let (base, start) = (geometry.vertices.len() as u32, geometry.indices.len() as u32);
        geometry.vertices.extend(primitive.vertices);
        geometry.indices.extend(primitive.indices.iter().map(|index| base + index));
        let end = geometry.indices.len() as u32;
        match geometry.meshes.last_mut() {
            Some(last) if last.material == material => last.indices.end = end,
            _ => geometry.meshes.push(Mesh { material, indices: start..end, simplified: Vec::new(), centre: base }),
        }
        for (target, &morph) in primitive.targets.into_iter().zip(morphs) {
            self.deltas += target.len() as u64;
            let moved = target.into_iter().map(|delta| MorphDelta { vertex: base + delta.vertex, ..delta });
            geometry.morphs[morph].extend(moved);
        }
        limits::VERTICES.check(geometry.vertices.len() as u64)?;
        limits::TRIANGLES.check(u64::from(end) / 3)?;
        limits::MORPH_DELTAS.check(self.deltas)
    }
}
