//! Culls the triangles of every list of draws on the CPU, where that shortcut is taken.

use glam::{Vec3A, Vec4};
use pml_messages::Frame;

use super::{Draw, Lists, Scene};
use crate::{
    Antialiasing, Gpu, Look,
    deferred::Deferred,
    gpu::DynamicBuffer,
    model::{self, GpuModel},
    pipelines::Pass,
    shortcuts::{
        culling::{Culler, Hides, PosedMesh},
        shadow_map::ShadowMap,
        visibility::Visibility,
    },
    studio::Studio,
};

/// The driver is given a batch of draws once it has this many triangles before culling: at least, and at the latest.
const BATCH: std::ops::Range<usize> = 4000..20_000;

pub struct Cullers {
    picture: Culler,
    shadow: ShadowMap,
    floor: Culler,
    kept: Vec<[u32; 3]>,
    /// `kept`, on the device.
    pub stream: DynamicBuffer,
}

impl Cullers {
    pub fn new(gpu: &Gpu, look: Look) -> Cullers {
        Cullers {
            picture: Culler::default(),
            shadow: ShadowMap::new(if look.shadows { look.quality.shadow_side() } else { 2 }),
            floor: Culler::default(),
            kept: Vec::new(),
            stream: DynamicBuffer::new(gpu, wgpu::BufferUsages::INDEX),
        }
    }
}

impl Scene {
    /// Follows [`Scene::arrange`].
    pub(crate) fn begin_culling(&mut self, gpu: &Gpu, studio: &Studio) {
        let Some(cullers) = &mut self.cullers else { return };
        cullers.kept.clear();
        let defers = self.shared.pipelines.placing.is_some() && Deferred::fits(gpu, studio.size);
        cullers.picture.begin(studio.size, self.shared.look.antialiasing, defers);
    }

    /// The texels of the key light's shadow map, if the CPU draws it.
    pub(crate) fn draw_shadow_map(&mut self, frame: &Frame, studio: &Studio) -> Option<&[u8]> {
        let (map, clip_from_world) = (&mut self.cullers.as_mut()?.shadow, studio.reversed_shadow_from_world());
        map.clear();
        for draw in &self.lists.shadow {
            map.draw(&posed_mesh(frame, &self.models, draw, true), |point| clip_from_world * point.extend(1.0));
        }
        Some(map.texels())
    }

    /// How each pixel is to be mixed with a neighbour, under analytic antialiasing.
    pub(crate) fn blends(&self) -> Option<&[u8]> {
        Some(&self.cullers.as_ref()?.picture.silhouettes.as_ref()?.blends)
    }

    pub(crate) fn begin_batch(&mut self) {
        self.cullers.iter_mut().flat_map(|cullers| &mut cullers.picture.visibility).for_each(Visibility::begin_batch);
    }

    /// With the quads of the last batch.
    pub(crate) fn visibility(&self) -> Option<&Visibility> {
        self.cullers.as_ref()?.picture.visibility.as_ref()
    }

    pub(crate) fn cull_floor(&mut self, gpu: &Gpu, frame: &Frame, studio: &Studio) {
        let Some(cullers) = &mut self.cullers else { return };
        let known = size_of_val(&cullers.kept[..]);
        let mut meshes = MeshCuller { frame, models: &self.models, kept: &mut cullers.kept };
        cullers.floor.begin([crate::floor::SIDE; 2], Antialiasing::Off, false);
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
        // Batches grow, as lavapipe falls behind. The first is small, as it has nothing to do yet.
        let is_outer =
            |draw: &Draw| model::layer(self.models[draw.slot.model].materials[draw.material].shading.surface) == 0;
        let clothes = solid
            .iter()
            .take_while(|it| it.slot == solid[0].slot && it.pass == Some(Pass::Opaque) && is_outer(it))
            .count();
        let last = if start == 0 && clothes > 0 { clothes } else { solid.len() };
        let (mut end, mut indices) = (start, 0);
        for draws in solid[start..last].chunk_by_mut(|a, b| a.slot == b.slot) {
            if indices >= 3 * BATCH.start && end >= 2 * start || indices >= 3 * BATCH.end {
                break;
            }
            indices += draws.iter().map(|draw| draw.indices.len()).sum::<usize>();
            end += draws.len();
            // What hides most goes first. Outlines are left, as their shader moves the vertices.
            for pass in [Pass::Opaque, Pass::Core] {
                for draw in draws.iter_mut().filter(|draw| draw.pass == Some(pass)) {
                    meshes.cull(culler, draw, true, clip);
                }
            }
            let deferred = draws.iter_mut().filter_map(|draw| draw.quads.as_mut());
            deferred.zip(culler.make_quads()).for_each(|(quads, made)| *quads = made);
            for draw in draws.iter_mut().filter(|draw| draw.is_culled) {
                let Draw { indices, .. } = draw;
                let count = culler.cull_again(&mut meshes.kept[indices.start as usize / 3..indices.end as usize / 3]);
                indices.end = indices.start + 3 * count as u32;
            }
            for core in draws.iter().filter(|draw| draw.pass == Some(Pass::Core)) {
                if let Some(fringe) = blended.iter_mut().find(|it| (it.slot, it.mesh) == (core.slot, core.mesh)) {
                    (fringe.indices, fringe.is_culled) = (core.indices.clone(), true);
                }
            }
        }
        if end == solid.len() {
            for draw in canvases.iter_mut().chain(blended).filter(|draw| !draw.is_culled) {
                meshes.cull(culler, draw, true, clip);
            }
            covered.drain(..).for_each(|outlined| culler.cover(outlined));
            culler.find_silhouettes(studio.pixel_angle());
            match &culler.silhouettes {
                Some(silhouettes) => covered.extend(silhouettes.blended()),
                None => covered.extend(culler.covered()),
            }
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
    fn cull(&mut self, culler: &mut Culler, draw: &mut Draw, has_depth: bool, clip: impl Fn(Vec3A) -> Vec4) {
        let start = self.kept.len();
        let is_deferred = culler.cull(&posed_mesh(self.frame, self.models, draw, has_depth), clip, self.kept);
        draw.quads = is_deferred.then_some(0..0);
        draw.indices = 3 * start as u32..3 * self.kept.len() as u32;
        draw.is_culled = true;
    }
}

/// A draw without a pass of its own shows both sides, and hides others only if it `has_depth`.
fn posed_mesh<'a>(frame: &'a Frame, models: &'a [GpuModel], draw: &Draw, has_depth: bool) -> PosedMesh<'a> {
    let (model, geometry) = (&models[draw.slot.model], &*frame.instances[draw.slot.instance].model.geometry);
    let (material, actor) = (&model.materials[draw.material], &model.actors[draw.slot.actor]);
    let is_sliding = || geometry.material_morphs.iter().any(|it| it.material == draw.material && it.uv != Vec4::ZERO);
    PosedMesh {
        points: actor.posed.points(),
        vertices: &geometry.vertices,
        used: model.geometry.rest.vertices_of(&draw.indices),
        triangles: geometry.indices[draw.indices.start as usize..draw.indices.end as usize].as_chunks().0,
        is_double_sided: draw.pass.is_none() || material.shading.double_sided,
        can_defer: draw.pass == Some(Pass::Opaque)
            && material.shading.can_defer()
            && !actor.reads_second_uv(draw.material),
        has_edges: !material.is_cards(),
        hides: match (draw.pass, &material.cutout) {
            (Some(Pass::Opaque | Pass::Shadow), _) => Hides::All,
            (None, _) if has_depth => Hides::All,
            (Some(Pass::Core), Some(cutout)) if !is_sliding() => Hides::Where(cutout),
            (Some(Pass::CutShadow), Some(cutout)) => Hides::Where(cutout),
            _ => Hides::Nothing,
        },
    }
}
