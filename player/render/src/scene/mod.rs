//! The models on the device, and the lists of draws that a frame makes of them.

mod arrange;
mod cull;

use std::{
    ops::Range,
    sync::{Arc, Weak},
};

use glam::UVec2;
use pml_budget::WeakCache;
use pml_characters::Model;
use pml_messages::{Frame, Instance};

use crate::{
    Gpu, Look,
    bind::Layouts,
    deferred::Deferred,
    instance::GpuInstance,
    jobs::{Jobs, Pending},
    material::Shading,
    mip_streaming,
    model::{GpuGeometry, GpuModel},
    pipelines::{Pass, Pipelines},
    shortcuts::EarlyFlush,
    skinning::cpu::Offsets,
    studio::Studio,
    textures::Textures,
};

/// What it takes to bring a model onto the device, on any thread.
pub struct Shared {
    pub look: Look,
    pub layouts: Layouts,
    pub pipelines: Pipelines,
    pub textures: Textures,
    /// By the address of their source.
    pub geometries: WeakCache<usize, GpuGeometry>,
}

/// Where an instance of the frame is kept.
#[derive(Clone, Copy, PartialEq)]
struct Slot {
    instance: usize,
    model: usize,
    actor: usize,
}

pub struct Draw {
    slot: Slot,
    mesh: usize,
    material: usize,
    /// Of the model's indices, or once it is culled of the frame's.
    indices: Range<u32>,
    is_culled: bool,
    /// `None` for a draw that ignores its material, and keeps the render pass's pipeline.
    pass: Option<Pass>,
    shading: Shading,
    /// Its part of the batch's quads, if it is in the visibility buffer.
    quads: Option<Range<u32>>,
    /// Draws go in ascending order of this: a distance, then a count that keeps equal distances in order.
    rank: (f32, usize),
}

#[derive(Default)]
pub struct Lists {
    pub shadow: Vec<Draw>,
    pub floor: Vec<Draw>,
    /// Nearest first, so that hidden surfaces are not shaded.
    pub solid: Vec<Draw>,
    /// Meshes that show a picture.
    pub canvases: Vec<Draw>,
    /// Furthest first.
    pub blended: Vec<Draw>,
    /// How much of the floor's shadow map is in use.
    pub floor_texels: [u32; 2],
    /// Whether a model in view may be a floor or a rug.
    pub has_floor: bool,
    /// The parts of the picture that antialiasing has to go over, each as two corners in pixels. They do not overlap.
    pub covered: Vec<[UVec2; 2]>,
}

pub struct Scene {
    pub shared: Arc<Shared>,
    pub lists: Lists,
    /// Whether the shadows differ from the last frame's, even under the same lights.
    pub have_casters_changed: bool,
    models: Vec<GpuModel>,
    loading: Vec<(Weak<Model>, Pending<Option<GpuModel>>)>,
    /// For each instance of the frame whose model is ready.
    slots: Vec<Slot>,
    /// Who cast shadows in the last frame, by the numbers of their poses.
    casters: Vec<u64>,
    /// With [`Shortcuts::cpu_geometry`](crate::shortcuts::Shortcuts::cpu_geometry).
    cullers: Option<cull::Cullers>,
    offsets: Offsets,
    /// The index ranges that the instance at hand draws.
    drawn: Vec<Range<u32>>,
    poses: u64,
}

impl Scene {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat, look: Look, has_own_lights: bool, textures: Textures) -> Scene {
        let layouts = Layouts::new(gpu);
        Scene {
            shared: Arc::new(Shared {
                look,
                pipelines: Pipelines::new(gpu, &layouts, format, look, has_own_lights),
                layouts,
                textures,
                geometries: WeakCache::default(),
            }),
            lists: Lists::default(),
            have_casters_changed: true,
            models: Vec::new(),
            loading: Vec::new(),
            slots: Vec::new(),
            casters: Vec::new(),
            cullers: gpu.shortcuts.cpu_geometry.then(|| cull::Cullers::new(gpu, look)),
            offsets: Offsets::default(),
            drawn: Vec::new(),
            poses: 0,
        }
    }

    /// Without the textures.
    pub fn bytes(&self) -> u64 {
        self.models.iter().map(GpuModel::bytes).sum()
    }

    pub(crate) fn is_loading(&self) -> bool {
        !self.loading.is_empty()
    }

    /// The models on the device, each with the size of a pixel at which it was last drawn.
    pub fn sources(&self) -> Vec<(Weak<Model>, f32)> {
        self.models.iter().map(|model| (model.source.clone(), model.pixel)).collect()
    }

    pub(crate) fn upload(&mut self, gpu: &Gpu, model: &Weak<Model>, pixel: f32) {
        self.models.extend(model.upgrade().map(|model| GpuModel::new(gpu, &self.shared, &model, pixel)));
    }

    /// Has `jobs` upload what is new, frees what is gone, and gives each instance an actor.
    pub fn admit(&mut self, gpu: &Gpu, frame: &Frame, studio: &Studio, jobs: &Jobs) {
        for Instance { model, .. } in &frame.instances {
            let mut known = self.models.iter().map(|it| &it.source).chain(self.loading.iter().map(|it| &it.0));
            if !known.any(|source| source.as_ptr() == Arc::as_ptr(model)) {
                let (gpu, shared, source) = (gpu.clone(), Arc::clone(&self.shared), Arc::downgrade(model));
                let pixel = mip_streaming::first_pixel(frame, model, studio);
                let upload = jobs.spawn(move || Some(GpuModel::new(&gpu, &shared, &source.upgrade()?, pixel)));
                self.loading.push((Arc::downgrade(model), upload));
            }
        }
        self.loading.retain(|(_, upload)| upload.take().map(|model| self.models.extend(model)).is_none());
        self.models.retain(|model| model.source.strong_count() > 0);
        self.models.iter_mut().for_each(|model| model.actors_taken = 0);
        self.slots.clear();
        for (number, instance) in frame.instances.iter().enumerate() {
            let is_its_model = |model: &GpuModel| model.source.as_ptr() == Arc::as_ptr(&instance.model);
            let Some(index) = self.models.iter().position(is_its_model) else { continue };
            let model = &mut self.models[index];
            if model.actors_taken == model.actors.len() {
                model.actors.push(GpuInstance::new(gpu, &self.shared.layouts, &model.geometry.rest, instance));
            }
            model.actors[model.actors_taken].place(instance, &model.geometry.joints_of_mesh);
            self.slots.push(Slot { instance: number, model: index, actor: model.actors_taken });
            model.actors_taken += 1;
        }
        self.models.iter_mut().for_each(|model| model.actors.truncate(model.actors_taken));
    }

    pub(crate) fn draw_canvases(&self, gpu: &Gpu, pass: &mut wgpu::RenderPass, flush: &mut EarlyFlush) {
        for draw in &self.lists.canvases {
            let shown = self.models[draw.slot.model].actors[draw.slot.actor].shown.as_ref();
            pass.set_pipeline(&self.shared.pipelines.canvas);
            pass.set_bind_group(1, shown.map(|shown| &shown.group), &[]);
            self.draw(gpu, pass, flush, std::slice::from_ref(draw));
        }
    }

    /// Shades those of the batch's draws that are in the visibility buffer, in the pass that `deferred` has begun.
    pub(crate) fn shade_quads(&self, gpu: &Gpu, pass: &mut wgpu::RenderPass, batch: &[Draw]) {
        for draw in batch {
            if let Some(quads) = draw.quads.clone().filter(|quads| !quads.is_empty()) {
                self.set_material(gpu, pass, draw, Pass::Deferred);
                Deferred::shade(pass, quads);
            }
        }
    }

    fn set_material(&self, gpu: &Gpu, pass: &mut wgpu::RenderPass, draw: &Draw, kind: Pass) {
        let model = &self.models[draw.slot.model];
        pass.set_pipeline(&self.shared.pipelines.surface(gpu, kind, draw.shading));
        pass.set_bind_group(1, &model.materials[draw.material].group, &[]);
        pass.set_bind_group(2, model.actors[draw.slot.actor].group(draw.material), &[]);
    }

    pub fn draw(&self, gpu: &Gpu, pass: &mut wgpu::RenderPass, flush: &mut EarlyFlush, list: &[Draw]) {
        let mut bound = None;
        for draw in list.iter().filter(|draw| !draw.indices.is_empty()) {
            let model = &self.models[draw.slot.model];
            let actor = &model.actors[draw.slot.actor];
            if bound.replace((draw.slot, draw.is_culled)) != Some((draw.slot, draw.is_culled)) {
                let indices = match &self.cullers {
                    Some(cullers) if draw.is_culled => &cullers.stream.buffer,
                    _ => &model.geometry.indices,
                };
                pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
                pass.set_vertex_buffer(0, actor.posed.vertices.slice(..));
                pass.set_vertex_buffer(1, model.geometry.paint.slice(..));
            }
            if let Some(kind) = draw.pass {
                self.set_material(gpu, pass, draw, kind);
            }
            flush.before_draw(pass, draw.indices.len() as u32 / 3);
            pass.draw_indexed(draw.indices.clone(), 0, 0..1);
        }
    }
}
