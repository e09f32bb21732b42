//! Culls the triangles of every list of draws on the CPU, where that shortcut is taken.

use glam::{Vec3A, Vec4};
use pml_messages::Frame;

use super::{Draw, Lists, Scene};
use crate::{
    Gpu,
    gpu::DynamicBuffer,
    model::GpuModel,
    pipelines::Pass,
    shortcuts::culling::{Culler, Rules},
    studio::Studio,
};

/// The driver is given a batch of draws once it had at least this many triangles before culling.
const BATCH: usize = 4000;

pub struct Cullers {
    picture: Culler,
    shadow: Culler,
    floor: Culler,
    kept: Vec<[u32; 3]>,
    /// `kept`, on the device.
    pub stream: DynamicBuffer,
}

impl Cullers {
    pub fn new(gpu: &Gpu) -> Cullers {
        let [picture, shadow, floor] = Default::default();
        Cullers { picture, shadow, floor, kept: Vec::new(), stream: DynamicBuffer::new(gpu, wgpu::BufferUsages::INDEX) }
    }
}

impl Scene {
    /// Follows [`Scene::arrange`].
    pub(crate) fn begin_culling(&mut self, studio: &Studio) {
        let Some(cullers) = &mut self.cullers else { return };
        cullers.kept.clear();
        cullers.picture.begin(studio.size, self.shared.look.samples() > 1);
    }

    pub(crate) fn cull_casters(&mut self, gpu: &Gpu, frame: &Frame, studio: &Studio) {
        let Some(cullers) = &mut self.cullers else { return };
        let known = size_of_val(&cullers.kept[..]);
        let mut meshes = MeshCuller { frame, models: &self.models, kept: &mut cullers.kept };
        cullers.shadow.begin([self.shared.look.quality.shadow_side(); 2], false);
        let clip_from_world = studio.reversed_shadow_from_world();
        for draw in &mut self.lists.shadow {
            meshes.cull(&mut cullers.shadow, draw, true, |point| clip_from_world * point.extend(1.0));
        }
        cullers.floor.begin([crate::floor::SIDE; 2], false);
        for draw in &mut self.lists.floor {
            meshes.cull(&mut cullers.floor, draw, false, |point| studio.flatten(point));
        }
        cullers.stream.write(gpu, bytemuck::cast_slice(&cullers.kept), known);
    }

    /// Culls a batch of the solid draws, beginning at `start`, and returns where it ends. With the last, it
    /// culls all else in the picture. On a GPU there is only one.
    pub(crate) fn cull_picture(&mut self, gpu: &Gpu, frame: &Frame, studio: &Studio, start: usize) -> usize {
        let Lists { solid, canvases, blended, covered, .. } = &mut self.lists;
        let Some(cullers) = &mut self.cullers else { return solid.len() };
        let known = size_of_val(&cullers.kept[..]);
        let mut meshes = MeshCuller { frame, models: &self.models, kept: &mut cullers.kept };
        let clip_from_world = studio.clip_from_world();
        let (culler, clip) = (&mut cullers.picture, |point: Vec3A| clip_from_world * point.extend(1.0));
        let is_opaque = |draw: &&mut Draw| matches!(draw.pass, Some((Pass::Opaque, _)));
        // Batches grow, as lavapipe falls behind.
        let (mut end, mut indices) = (start, 0);
        for draws in solid[start..].chunk_by_mut(|a, b| a.slot == b.slot) {
            if indices >= 3 * BATCH && end >= 2 * start {
                break;
            }
            indices += draws.iter().map(|draw| draw.indices.len()).sum::<usize>();
            end += draws.len();
            // What hides others goes first. Outlines are left, as their shader moves the vertices.
            draws.iter_mut().filter(is_opaque).for_each(|draw| meshes.cull(culler, draw, true, clip));
            for Draw { indices, .. } in draws.iter_mut().filter(is_opaque) {
                let count = culler.cull_again(&mut meshes.kept[indices.start as usize / 3..indices.end as usize / 3]);
                indices.end = indices.start + 3 * count as u32;
            }
            for core in draws.iter_mut().filter(|draw| matches!(draw.pass, Some((Pass::Core, _)))) {
                let is_fringe = |it: &&mut Draw| it.slot == core.slot && !it.is_culled && it.indices == core.indices;
                let fringe = blended.iter_mut().find(is_fringe);
                meshes.cull(culler, core, true, clip);
                if let Some(fringe) = fringe {
                    fringe.indices = core.indices.clone();
                    fringe.is_culled = true;
                }
            }
        }
        if end == solid.len() {
            for draw in canvases.iter_mut().chain(blended).filter(|draw| !draw.is_culled) {
                meshes.cull(culler, draw, true, clip);
            }
            covered.drain(..).for_each(|outlined| culler.cover(outlined));
            covered.extend(culler.covered());
        }
        cullers.stream.write(gpu, bytemuck::cast_slice(&cullers.kept), known);
        end
    }
}

struct MeshCuller<'a> {
    frame: &'a Frame,
    models: &'a [GpuModel],
    kept: &'a mut Vec<[u32; 3]>,
}

impl MeshCuller<'_> {
    /// A draw without a pass of its own shows both sides, and hides others only if it `has_depth`.
    fn cull(&mut self, culler: &mut Culler, draw: &mut Draw, has_depth: bool, clip: impl Fn(Vec3A) -> Vec4) {
        let model = &self.models[draw.slot.model];
        let rules = match draw.pass {
            Some((pass, _)) => Rules {
                is_double_sided: model.materials[draw.material].shading.double_sided,
                is_opaque: matches!(pass, Pass::Opaque | Pass::Shadow),
            },
            None => Rules { is_double_sided: true, is_opaque: has_depth },
        };
        let indices = &self.frame.instances[draw.slot.instance].model.geometry.indices;
        let triangles = indices[draw.indices.start as usize..draw.indices.end as usize].as_chunks().0;
        let (points, start) = (model.actors[draw.slot.actor].posed.points(), self.kept.len());
        culler.cull((points, model.geometry.rest.vertices_of(&draw.indices), triangles), clip, rules, self.kept);
        draw.indices = 3 * start as u32..3 * self.kept.len() as u32;
        draw.is_culled = true;
    }
}
