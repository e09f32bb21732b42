//! The models on the device, and the lists of draws that a frame makes of them.

mod arrange;
mod sift;

use std::{
    ops::Range,
    sync::{Arc, Weak},
};

use glam::UVec2;
use pml_budget::WeakCache;
use pml_characters::Model;
use pml_model::Frame;

use crate::{
    Gpu, Look,
    actor::Actor,
    bind::Layouts,
    model::{GpuGeometry, GpuModel},
    nudge::{Nudger, Nudges},
    pipelines::{Pass, Pipelines},
    posing::Offsets,
    textures::Textures,
    workshop::{Order, Workshop},
};

/// What it takes to bring a model onto the device, on any thread.
pub struct Kit {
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
    material: usize,
    /// Of the model's indices, or once it is sifted of the frame's.
    indices: Range<u32>,
    is_sifted: bool,
    /// `None` keeps the pass's own pipeline.
    pass: Option<(Pass, wgpu::RenderPipeline)>,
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
    /// The parts of the picture that have meshes in them, each as two corners in pixels. They do not overlap.
    pub covered: Vec<[UVec2; 2]>,
}

pub struct Scene {
    pub kit: Arc<Kit>,
    pub lists: Lists,
    /// Whether the shadows differ from the last frame's, even under the same lights.
    pub have_casters_changed: bool,
    models: Vec<GpuModel>,
    loading: Vec<(Weak<Model>, Order<Option<GpuModel>>)>,
    /// For each instance of the frame whose model is ready.
    slots: Vec<Slot>,
    /// Who cast shadows in the last frame, by the numbers of their poses.
    casters: Vec<u64>,
    /// Only on lavapipe.
    sieves: Option<sift::Sieves>,
    nudges: Option<Nudges>,
    offsets: Offsets,
    /// The index ranges that the instance at hand draws.
    drawn: Vec<Range<u32>>,
    poses: u64,
}

impl Scene {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat, look: Look, textures: Textures) -> Scene {
        let layouts = Layouts::new(gpu);
        Scene {
            kit: Arc::new(Kit {
                look,
                pipelines: Pipelines::new(gpu, &layouts, format, look),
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
            sieves: gpu.is_lavapipe.then(|| sift::Sieves::new(gpu)),
            nudges: Nudges::new(gpu),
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

    pub fn sources(&self) -> Vec<Weak<Model>> {
        self.models.iter().map(|model| model.source.clone()).collect()
    }

    pub(crate) fn upload(&mut self, gpu: &Gpu, model: &Weak<Model>) {
        self.models.extend(model.upgrade().map(|model| GpuModel::new(gpu, &self.kit, &model)));
    }

    /// Uploads what is new or has `workshop` do so, frees what is gone, and gives each instance an actor.
    pub fn admit(&mut self, gpu: &Gpu, frame: &Frame, workshop: Option<&Workshop>) {
        self.loading.retain(|(_, order)| order.collect().map(|model| self.models.extend(model)).is_none());
        self.models.retain(|model| model.source.strong_count() > 0);
        self.models.iter_mut().for_each(|model| model.actors_taken = 0);
        self.slots.clear();
        for (number, instance) in frame.instances.iter().enumerate() {
            let Some(index) = self.find(gpu, &instance.model, workshop) else { continue };
            let model = &mut self.models[index];
            if model.actors_taken == model.actors.len() {
                model.actors.push(Actor::new(gpu, &self.kit.layouts, &model.geometry.rest, instance));
            }
            model.actors[model.actors_taken].place(instance, &model.geometry.joints_of_mesh);
            self.slots.push(Slot { instance: number, model: index, actor: model.actors_taken });
            model.actors_taken += 1;
        }
        self.models.iter_mut().for_each(|model| model.actors.truncate(model.actors_taken));
    }

    /// An index into `models`, unless the model is still with the workshop.
    fn find(&mut self, gpu: &Gpu, model: &Arc<Model>, workshop: Option<&Workshop>) -> Option<usize> {
        let is_it = |source: &Weak<Model>| source.as_ptr() == Arc::as_ptr(model);
        if let Some(index) = self.models.iter().position(|known| is_it(&known.source)) {
            return Some(index);
        }
        let Some(workshop) = workshop else {
            self.models.push(GpuModel::new(gpu, &self.kit, model));
            return Some(self.models.len() - 1);
        };
        if !self.loading.iter().any(|(source, _)| is_it(source)) {
            let (gpu, kit, source) = (gpu.clone(), Arc::clone(&self.kit), Arc::downgrade(model));
            let order = workshop.order(move || Some(GpuModel::new(&gpu, &kit, &source.upgrade()?)));
            self.loading.push((Arc::downgrade(model), order));
        }
        None
    }

    /// For one pass.
    pub(crate) fn nudger(&self) -> Nudger<'_> {
        Nudger::new(self.nudges.as_ref())
    }

    pub(crate) fn draw_canvases(&self, pass: &mut wgpu::RenderPass, nudger: &mut Nudger) {
        for draw in &self.lists.canvases {
            let shown = self.models[draw.slot.model].actors[draw.slot.actor].shown.as_ref();
            pass.set_pipeline(&self.kit.pipelines.canvas);
            pass.set_bind_group(1, shown.map(|shown| &shown.group), &[]);
            self.draw(pass, nudger, std::slice::from_ref(draw));
        }
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass, nudger: &mut Nudger, list: &[Draw]) {
        let mut bound = None;
        for draw in list.iter().filter(|draw| !draw.indices.is_empty()) {
            let model = &self.models[draw.slot.model];
            let actor = &model.actors[draw.slot.actor];
            if bound.replace((draw.slot, draw.is_sifted)) != Some((draw.slot, draw.is_sifted)) {
                let sifted = self.sieves.as_ref().filter(|_| draw.is_sifted).map(|sieves| &sieves.stream.buffer);
                pass.set_index_buffer(sifted.unwrap_or(&model.geometry.indices).slice(..), wgpu::IndexFormat::Uint32);
                pass.set_vertex_buffer(0, actor.posed.vertices.slice(..));
                pass.set_vertex_buffer(1, model.geometry.paint.slice(..));
            }
            if let Some((_, pipeline)) = &draw.pass {
                pass.set_pipeline(pipeline);
                pass.set_bind_group(1, &model.materials[draw.material].group, &[]);
                pass.set_bind_group(2, actor.group(draw.material), &[]);
            }
            nudger.expect(pass, draw.indices.len() as u32 / 3);
            pass.draw_indexed(draw.indices.clone(), 0, 0..1);
        }
    }
}
