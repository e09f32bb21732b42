//! What the device keeps for one instance: its posed vertices, where its parts are, and its complexions.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat3A, Vec3A, Vec4};
use pml_characters::{Complexion, Image};
use pml_messages::Instance;
use pml_motion::Bone;
use wgpu::{BindingResource, BufferUsages};

use crate::{
    Gpu,
    bind::{self, COMPLEXION_LAYERS, Layouts},
    bounds::Bounds,
    creases,
    scene::Shared,
    skinning::{Posed, Rest},
};

/// A prop that reaches further than this, in metres, is a room or a landscape. It casts no shadow, or its ceiling
/// would put out the studio's lights.
const SCENERY_SIZE: f32 = 4.0;

#[repr(C)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
struct Uniforms {
    /// The head's axes in world space, by which eyes and hair are shaded.
    head_left: Vec4,
    head_up: Vec4,
    complexion_weights: [f32; COMPLEXION_LAYERS],
    /// `surface.wgsl` describes these two.
    eyes: Vec4,
    weeping: [f32; COMPLEXION_LAYERS],
    complexion_uvs: [f32; COMPLEXION_LAYERS],
    uv_morph: Vec4,
    colour_morph: Vec4,
    creases: [Vec4; 4],
}

/// The bind group for one material that shows complexions or has morphs, or for all the others.
struct Layers {
    material: Option<usize>,
    views: [wgpu::TextureView; COMPLEXION_LAYERS],
    uniforms: Uniforms,
    buffer: wgpu::Buffer,
    group: wgpu::BindGroup,
}

pub struct GpuInstance {
    pub posed: Posed,
    /// No other pose of any actor has had this number.
    pub pose_number: u64,
    /// For each joint.
    pub world_from_mesh: Vec<Affine3A>,
    joint_bounds: Vec<Bounds>,
    /// In world space, as are all bounds here.
    pub mesh_bounds: Vec<Bounds>,
    pub bounds: Bounds,
    pub casts_shadows: bool,
    /// The picture on its canvas.
    pub shown: Option<crate::canvas::CanvasTexture>,
    /// World units in one of the model's.
    pub scale: f32,
    /// Turns the head node's axes into the humanoid's.
    node_from_head: Option<(usize, Mat3A)>,
    rest_joint_size: f32,
    layers: Vec<Layers>,
}

/// Where an instance is, in world space.
pub struct Placement {
    pub bounds: Bounds,
    /// World units in one of the model's.
    pub scale: f32,
}

/// For an instance that has nothing on the device yet.
pub fn placement(instance: &Instance) -> Placement {
    let mut world_from_mesh = Vec::new();
    instance.model.geometry.place_joints(&instance.world_from_node, &mut world_from_mesh);
    Placement {
        bounds: joint_bounds(instance, &world_from_mesh).fold(Bounds::EMPTY, Bounds::union),
        scale: world_from_mesh.first().map_or(1.0, |&first| size(first) / rest_joint_size(instance)),
    }
}

fn joint_bounds<'a>(instance: &'a Instance, world_from_mesh: &'a [Affine3A]) -> impl Iterator<Item = Bounds> {
    instance.model.geometry.joints.iter().zip(world_from_mesh).map(|(joint, world_from_mesh)| {
        let bounds = joint.bounds.filter(|_| *world_from_mesh != Affine3A::ZERO);
        bounds.map_or(Bounds::EMPTY, |own| Bounds::new(own).transformed(world_from_mesh))
    })
}

fn rest_joint_size(instance: &Instance) -> f32 {
    let (model_from_node, joints) = (instance.model.armature.skeleton.rest_matrices(), &instance.model.geometry.joints);
    joints.first().map_or(1.0, |joint| size(model_from_node[joint.node] * joint.node_from_mesh))
}

impl GpuInstance {
    pub fn new(gpu: &Gpu, layouts: &Layouts, rest: &Rest, instance: &Instance) -> GpuInstance {
        let armature = &instance.model.armature;
        let model_from_node = armature.skeleton.rest_matrices();
        let node_from_head = armature.rig.as_ref().and_then(|rig| {
            let node = rig.node(Bone::Head)?;
            Some((node, (rig.character_from_model() * model_from_node[node]).matrix3.inverse()))
        });
        GpuInstance {
            posed: Posed::new(gpu, &layouts.skinning, rest, &instance.model.geometry),
            pose_number: 0,
            world_from_mesh: Vec::new(),
            joint_bounds: Vec::new(),
            mesh_bounds: Vec::new(),
            bounds: Bounds::EMPTY,
            casts_shadows: true,
            shown: None,
            scale: 1.0,
            node_from_head,
            rest_joint_size: rest_joint_size(instance),
            layers: Vec::new(),
        }
    }

    /// Works out where everything is. A node that the instance does not place is not drawn.
    pub fn place(&mut self, instance: &Instance, joints_of_mesh: &[Vec<u16>]) {
        self.shown.take_if(|_| instance.picture.is_none());
        let geometry = &instance.model.geometry;
        geometry.place_joints(&instance.world_from_node, &mut self.world_from_mesh);
        self.joint_bounds.clear();
        self.joint_bounds.extend(joint_bounds(instance, &self.world_from_mesh));
        self.mesh_bounds.clear();
        self.mesh_bounds.extend(joints_of_mesh.iter().map(|joints| {
            let bounds =
                joints.iter().fold(Bounds::EMPTY, |all, &joint| all.union(self.joint_bounds[usize::from(joint)]));
            // Vertices between two joints, or under several morphs, stray a little.
            bounds.grown(0.02 * bounds.size().max_element().max(0.0))
        }));
        self.bounds = self.mesh_bounds.iter().copied().fold(Bounds::EMPTY, Bounds::union);
        self.casts_shadows = instance.is_character || self.bounds.size().max_element() < SCENERY_SIZE;
        self.scale = self.world_from_mesh.first().map_or(1.0, |&first| size(first) / self.rest_joint_size);
    }

    /// Brings the bind groups up to date. Nothing is allocated while the same complexions show. One whose
    /// image has no `view` yet is clear.
    pub fn update_bindings(
        &mut self,
        gpu: &Gpu,
        shared: &Shared,
        instance: &Instance,
        view: impl Fn(&Arc<Image>) -> Option<wgpu::TextureView>,
    ) {
        let world_from_head = self
            .node_from_head
            .and_then(|(node, node_from_head)| Some(instance.world_from_node.get(node)?.matrix3 * node_from_head));
        let axis = |axis: Vec3A| world_from_head.map_or(axis, |turn| (turn * axis).normalize_or(axis)).extend(0.0);
        let is_creased = instance.model.materials.iter().any(|it| it.crease_texture.is_some());
        let eyes = eyes(instance);
        let creases = if is_creased && eyes.is_some() { creases::weights(instance) } else { Default::default() };
        let showing = || instance.complexions.iter().filter(|(_, weight)| *weight > 0.0);
        let morphs = &instance.model.geometry.material_morphs;
        let affected =
            || showing().flat_map(|(it, _)| it.materials.iter().copied()).chain(morphs.iter().map(|it| it.material));
        self.layers.retain(|layers| layers.material.is_none_or(|own| affected().any(|material| material == own)));

        for material in affected().map(Some).chain([None]) {
            let on_material = || showing().filter(|(it, _)| material.is_some_and(|own| it.materials.contains(&own)));
            let place = |index: usize, weight: f32| {
                on_material().enumerate().filter(|&(other, layer)| (layer.1, index) > (weight, other)).count()
            };
            let heaviest =
                on_material().enumerate().filter(|&(index, layer)| place(index, layer.1) < COMPLEXION_LAYERS);
            let mut chosen = heaviest.map(|(_, layer)| layer);
            let chosen: [Option<&(Arc<_>, f32)>; COMPLEXION_LAYERS] = std::array::from_fn(|_| chosen.next());
            let views =
                chosen.map(|layer| layer.and_then(|(complexion, _): &(Arc<Complexion>, _)| view(&complexion.image)));
            let views = views.map(|view| view.unwrap_or_else(|| shared.textures.unused.clone()));
            let complexion_weights = chosen.map(|layer| layer.map_or(0.0, |(_, weight)| weight.min(1.0)));
            // Tears run only where the eyes are known, and when somebody counts the time.
            let runs = |layer: &&(Arc<Complexion>, f32)| layer.0.is_tears() && instance.weeping_ms > 0.0;
            let weeping =
                chosen.map(|layer| layer.filter(runs).and(eyes).map_or(-1.0, |_| instance.weeping_ms / 1000.0));
            let (head_left, head_up, eyes) = (axis(Vec3A::X), axis(Vec3A::Y), eyes.unwrap_or(Vec4::ONE));
            let complexion_uvs = chosen.map(|layer| layer.map_or(0.0, |(complexion, _)| complexion.uv as f32));
            let (mut uv_morph, mut colour_morph) = (Vec4::ZERO, Vec4::ZERO);
            for it in morphs.iter().filter(|it| Some(it.material) == material) {
                let weight = instance.morph_weights.get(it.morph).copied().unwrap_or(0.0);
                (uv_morph, colour_morph) = (uv_morph + it.uv * weight, colour_morph + it.colour.extend(0.0) * weight);
            }
            let uniforms = Uniforms {
                head_left,
                head_up,
                complexion_weights,
                eyes,
                weeping,
                complexion_uvs,
                uv_morph,
                colour_morph,
                creases,
            };

            self.layers.retain(|layers| layers.material != material || layers.views == views);
            if let Some(layers) = self.layers.iter_mut().find(|layers| layers.material == material) {
                if std::mem::replace(&mut layers.uniforms, uniforms) != uniforms {
                    gpu.queue.write_buffer(&layers.buffer, 0, bytemuck::bytes_of(&uniforms));
                }
                continue;
            }
            let buffer = gpu.buffer_with("actor", bytemuck::bytes_of(&uniforms), BufferUsages::UNIFORM);
            let resources =
                [buffer.as_entire_binding()].into_iter().chain(views.iter().map(BindingResource::TextureView));
            let group = bind::group(gpu, &shared.layouts.actor, resources);
            self.layers.push(Layers { material, views, uniforms, buffer, group });
        }
    }

    pub(crate) fn has_complexion(&self, material: usize) -> bool {
        self.layers
            .iter()
            .any(|it| it.material == Some(material) && it.uniforms.complexion_weights != [0.0; COMPLEXION_LAYERS])
    }

    pub(crate) fn reads_second_uv(&self, material: usize) -> bool {
        self.layers
            .iter()
            .any(|it| it.material == Some(material) && it.uniforms.complexion_uvs != [0.0; COMPLEXION_LAYERS])
    }

    pub fn group(&self, material: usize) -> Option<&wgpu::BindGroup> {
        let of = |material| self.layers.iter().find(|layers| layers.material == material);
        of(Some(material)).or(of(None)).map(|layers| &layers.group)
    }
}

/// The point between the eyes' bones, and the distance between them.
fn eyes(instance: &Instance) -> Option<Vec4> {
    let rig = instance.model.armature.rig.as_ref()?;
    let place = |bone| Some(instance.world_from_node.get(rig.node(bone)?)?.translation);
    let (left, right) = (place(Bone::LeftEye)?, place(Bone::RightEye)?);
    Some(left.midpoint(right).extend(left.distance(right))).filter(|eyes| eyes.w.is_normal())
}

fn size(transform: Affine3A) -> f32 {
    transform.matrix3.x_axis.length()
}
