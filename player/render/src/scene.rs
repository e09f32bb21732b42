//! Turns a frame into lists of draws: what is seen, what casts shadows, and in which order.

use std::{ops::Range, sync::Arc};

use glam::{Vec2, Vec3A};
use pml_characters::{Mesh, Surface};
use pml_model::Frame;

use crate::{
    Gpu, Look,
    actor::Actor,
    bind::Layouts,
    bounds::Bounds,
    canvas::{self, Shown},
    material::Shading,
    model::GpuModel,
    pipelines::{Pass, Pipelines},
    studio::Studio,
    textures::Textures,
};

/// Where an instance of the frame is kept.
#[derive(Clone, Copy, PartialEq)]
struct Slot {
    model: usize,
    actor: usize,
}

pub struct Draw {
    slot: Slot,
    material: usize,
    indices: Range<u32>,
    /// `None` keeps the pass's own.
    pipeline: Option<usize>,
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
    /// The parts of the picture that have meshes in them, each as two corners from 0 to 1 across and down.
    pub covered: Vec<[Vec2; 2]>,
}

pub struct Scene {
    pub layouts: Layouts,
    pub pipelines: Pipelines,
    pub lists: Lists,
    textures: Textures,
    models: Vec<GpuModel>,
    /// For each instance of the frame.
    slots: Vec<Slot>,
    look: Look,
}

impl Scene {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat, look: Look) -> Scene {
        let layouts = Layouts::new(gpu);
        Scene {
            pipelines: Pipelines::new(gpu, &layouts, format, look),
            layouts,
            lists: Lists::default(),
            textures: Textures::new(gpu, look.quality),
            models: Vec::new(),
            slots: Vec::new(),
            look,
        }
    }

    pub fn bytes(&self) -> u64 {
        self.textures.bytes() + self.models.iter().map(GpuModel::bytes).sum::<u64>()
    }

    /// Uploads what is new, frees what is gone, and gives each instance an actor.
    pub fn admit(&mut self, gpu: &Gpu, frame: &Frame) {
        self.models.retain(|model| model.source.strong_count() > 0);
        self.textures.free_unused();
        self.models.iter_mut().for_each(|model| model.actors_taken = 0);
        self.slots.clear();
        for instance in &frame.instances {
            let known = self.models.iter().position(|model| model.source.as_ptr() == Arc::as_ptr(&instance.model));
            let index = known.unwrap_or_else(|| {
                let Scene { layouts, textures, pipelines, look, .. } = self;
                self.models.push(GpuModel::new(gpu, layouts, textures, pipelines, look.quality, &instance.model));
                self.models.len() - 1
            });
            let model = &mut self.models[index];
            if model.actors_taken == model.actors.len() {
                model.actors.push(Actor::new(gpu, &self.layouts, &model.rest, instance));
            }
            model.actors[model.actors_taken].place(instance, &model.joints_of_mesh);
            self.slots.push(Slot { model: index, actor: model.actors_taken });
            model.actors_taken += 1;
        }
        self.models.iter_mut().for_each(|model| model.actors.truncate(model.actors_taken));
    }

    /// Fills the lists, fits the studio's shadow maps, and records in `skinning` the poses of all who are drawn.
    pub fn arrange(&mut self, gpu: &Gpu, frame: &Frame, studio: &mut Studio, skinning: &mut wgpu::ComputePass) {
        let (mut lit_region, mut floor_region) = (Bounds::EMPTY, Bounds::EMPTY);
        let actors = self.slots.iter().map(|slot| &self.models[slot.model].actors[slot.actor]);
        for actor in actors.filter(|actor| self.look.shadows && actor.casts_shadows) {
            if studio.frustum.sees(actor.bounds) {
                lit_region = lit_region.union(studio.seen_from_key(actor.bounds));
            }
            if studio.frustum.sees(studio.on_floor(actor.bounds)) {
                floor_region = floor_region.union(studio.on_floor(actor.bounds));
            }
        }
        let shadow_texel = studio.cover_with_shadow_map(lit_region, self.look.quality);
        let (floor_texels, floor_texel) =
            if floor_region.is_empty() { ([0; 2], 0.0) } else { studio.cover_floor(floor_region) };

        let Lists { shadow, floor, solid, canvases, blended, covered, .. } = &mut self.lists;
        [&mut *shadow, floor, solid, canvases, blended].into_iter().for_each(Vec::clear);
        covered.clear();
        let eye = Vec3A::from(frame.view.position);
        skinning.set_pipeline(&self.pipelines.skinning);
        for (instance, &slot) in frame.instances.iter().zip(&self.slots) {
            let (model, geometry) = (&mut self.models[slot.model], &instance.model.geometry);
            let actor = &mut model.actors[slot.actor];
            let seen = studio.frustum.sees(actor.bounds);
            let casts_shadows = self.look.shadows && actor.casts_shadows;
            let marks_floor = casts_shadows && studio.frustum.sees(studio.on_floor(actor.bounds));
            if !seen && !marks_floor {
                continue;
            }
            actor.posed.update(gpu, skinning, &model.rest, &actor.world_from_mesh, &instance.morph_weights);
            actor.dress(gpu, &self.layouts, &mut self.textures, instance);
            if let Some(picture) = &instance.picture
                && let Some(canvas) = model.canvas.get_or_init(|| instance.model.canvas())
            {
                let (last, aspect) = (actor.shown.take(), canvas::aspect(canvas, &actor.world_from_mesh));
                actor.shown =
                    Some(Shown::update(last, gpu, &self.layouts, &mut self.textures, canvas, picture, aspect));
            }

            let distance = if actor.casts_shadows { eye.distance(actor.bounds.centre()) } else { f32::MAX };
            for &index in &model.order {
                let (mesh, bounds) = (&geometry.meshes[index], actor.mesh_bounds[index]);
                let material = &model.materials[mesh.material];
                let shading = Shading { complexions: actor.has_complexion(mesh.material), ..material.shading };
                let mut add = |list: &mut Vec<Draw>, pass: Option<Pass>, indices: Range<u32>, distance: f32| {
                    let pipeline = pass.map(|pass| self.pipelines.surface(gpu, pass, shading));
                    list.push(Draw { slot, material: mesh.material, indices, pipeline, rank: (distance, list.len()) });
                };
                let casts =
                    casts_shadows && material.solid && !matches!(shading.surface, Surface::Eye | Surface::Mouth);
                if casts && seen {
                    let pass = if material.opaque { Pass::Shadow } else { Pass::CutShadow };
                    add(shadow, Some(pass), stand_in(mesh, shadow_texel / actor.scale), 0.0);
                }
                if casts && marks_floor {
                    add(floor, None, stand_in(mesh, floor_texel / actor.scale), 0.0);
                }
                if !studio.frustum.sees(bounds) {
                    continue;
                }
                cover(covered, studio.in_picture(bounds));
                if actor.shown.as_ref().is_some_and(|shown| shown.material == mesh.material) {
                    add(canvases, None, mesh.indices.clone(), distance);
                    continue;
                }
                if shading.toon.is_some_and(|toon| toon.outlined) {
                    // After the model's surfaces, which hide nearly all of it.
                    add(solid, Some(Pass::Outline), mesh.indices.clone(), distance.next_up());
                }
                if material.opaque {
                    add(solid, Some(Pass::Opaque), mesh.indices.clone(), distance);
                    continue;
                }
                if material.solid {
                    add(solid, Some(Pass::Core), mesh.indices.clone(), distance);
                }
                let centre = &geometry.vertices[mesh.centre as usize];
                let centre =
                    actor.world_from_mesh[usize::from(centre.joints[0])].transform_point3a(centre.position.into());
                // Toon materials keep the order of their queue.
                let centre = if shading.toon.is_some() { actor.bounds.centre() } else { centre };
                add(blended, Some(Pass::Fringe), mesh.indices.clone(), -eye.distance(centre));
            }
        }
        for list in [solid, blended] {
            list.sort_unstable_by(|a, b| a.rank.0.total_cmp(&b.rank.0).then(a.rank.1.cmp(&b.rank.1)));
        }
        self.lists.floor_texels = floor_texels;
    }

    pub fn draw_canvases(&self, pass: &mut wgpu::RenderPass) {
        for draw in &self.lists.canvases {
            let shown = self.models[draw.slot.model].actors[draw.slot.actor].shown.as_ref();
            pass.set_pipeline(&self.pipelines.canvas);
            pass.set_bind_group(1, shown.map(|shown| &shown.group), &[]);
            self.draw(pass, std::slice::from_ref(draw));
        }
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass, list: &[Draw]) {
        let mut bound = None;
        for draw in list {
            let model = &self.models[draw.slot.model];
            let actor = &model.actors[draw.slot.actor];
            if bound.replace(draw.slot) != Some(draw.slot) {
                pass.set_index_buffer(model.indices.slice(..), wgpu::IndexFormat::Uint32);
                pass.set_vertex_buffer(0, actor.posed.vertices.slice(..));
                pass.set_vertex_buffer(1, model.paint.slice(..));
            }
            if let Some(pipeline) = draw.pipeline {
                pass.set_pipeline(&self.pipelines.surfaces[pipeline]);
                pass.set_bind_group(1, &model.materials[draw.material].group, &[]);
                pass.set_bind_group(2, actor.group(draw.material), &[]);
            }
            pass.draw_indexed(draw.indices.clone(), 0, 0..1);
        }
    }
}

/// Adds a rectangle, joined with all that it overlaps.
fn cover(covered: &mut Vec<[Vec2; 2]>, [mut low, mut high]: [Vec2; 2]) {
    while let Some(index) = covered.iter().position(|other| other[0].cmple(high).all() && low.cmple(other[1]).all()) {
        let other = covered.swap_remove(index);
        (low, high) = (low.min(other[0]), high.max(other[1]));
    }
    covered.push([low, high]);
}

/// The fewest triangles that stay within `tolerance` of the mesh, in the model's units.
fn stand_in(mesh: &Mesh, tolerance: f32) -> Range<u32> {
    let coarsest = mesh.simplified.iter().rfind(|simplified| simplified.error <= tolerance);
    coarsest.map_or(&mesh.indices, |simplified| &simplified.indices).clone()
}
