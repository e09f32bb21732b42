//! Turns a frame into lists of draws: what is seen and how finely, what casts shadows, and in which order.

use std::ops::Range;

use glam::{UVec2, Vec3, Vec3A};
use pml_characters::{Mesh, Surface};
use pml_messages::Frame;

use super::{Draw, Lists, Scene, Shared};
use crate::{
    Gpu,
    bounds::Bounds,
    canvas::{self, CanvasTexture},
    jobs::Jobs,
    material::Shading,
    pipelines::Pass,
    studio::Studio,
};

/// A background whose channels lie further apart than this is a chroma key, which shadows would spoil.
const KEY_SATURATION: f32 = 0.6;
/// `floor.wgsl` lays the floor's shadows at this height, in metres.
const FLOOR_SHADOW_LEVEL: f32 = 0.002;

impl Scene {
    /// Fills the lists, fits the studio's shadow maps, and poses all who are drawn, on a GPU by way of `skinning`.
    pub(crate) fn arrange(
        &mut self,
        gpu: &Gpu,
        frame: &Frame,
        studio: &mut Studio,
        skinning: &mut wgpu::ComputePass,
        jobs: &Jobs,
    ) {
        let Shared { look, pipelines, textures, .. } = &*self.shared;
        let is_keyed =
            frame.background.map(Vec3::from).is_some_and(|it| it.max_element() - it.min_element() > KEY_SATURATION);
        let (mut lit_region, mut floor_region) = (Bounds::EMPTY, Bounds::EMPTY);
        let actors = self.slots.iter().map(|slot| &self.models[slot.model].actors[slot.actor]);
        for actor in actors.filter(|actor| look.shadows && actor.casts_shadows) {
            if studio.frustum.sees(actor.bounds) {
                lit_region = lit_region.union(studio.seen_from_key(actor.bounds));
            }
            if !is_keyed && studio.frustum.sees(studio.on_floor(actor.bounds)) {
                floor_region = floor_region.union(studio.on_floor(actor.bounds));
            }
        }
        let shadow_texel = studio.cover_with_shadow_map(lit_region, look.quality);
        let (floor_texels, floor_texel) =
            if floor_region.is_empty() { ([0; 2], 0.0) } else { studio.cover_floor(floor_region) };

        let Lists { shadow, floor, solid, canvases, blended, covered, has_floor, .. } = &mut self.lists;
        [&mut *shadow, floor, solid, canvases, blended].into_iter().for_each(Vec::clear);
        covered.clear();
        *has_floor = false;
        let eye = Vec3A::from(frame.view.position);
        let last_casters = self.casters.len();
        if let Some(pipeline) = &pipelines.skinning {
            skinning.set_pipeline(pipeline);
        }
        for &slot in &self.slots {
            let instance = &frame.instances[slot.instance];
            let (model, geometry) = (&mut self.models[slot.model], &*instance.model.geometry);
            let actor = &mut model.actors[slot.actor];
            let seen = studio.frustum.sees(actor.bounds);
            let casts_shadows = look.shadows && actor.casts_shadows;
            let marks_floor = casts_shadows && !is_keyed && studio.frustum.sees(studio.on_floor(actor.bounds));
            if !seen && !marks_floor {
                continue;
            }
            *has_floor |= seen && !instance.is_character && actor.bounds.low.y < FLOOR_SHADOW_LEVEL;
            actor.update_bindings(gpu, &self.shared, instance, |image| textures.view_soon(gpu, image, jobs));
            if let Some(picture) = &instance.picture
                && let Some(canvas) = model.canvas.get_or_init(|| instance.model.canvas())
            {
                let (last, aspect) = (actor.shown.take(), canvas::aspect(canvas, &actor.world_from_mesh));
                actor.shown =
                    Some(CanvasTexture::update(last, gpu, &self.shared, canvas, picture, aspect, &instance.model));
            }

            let distance = if actor.casts_shadows { eye.distance(actor.bounds.centre()) } else { f32::MAX };
            let pixel = studio.pixel_size(actor.bounds) / actor.scale;
            let unseen_error = look.quality.unseen_error() * pixel;
            self.drawn.clear();
            for &index in &model.order {
                let (mesh, bounds) = (&geometry.meshes[index], actor.mesh_bounds[index]);
                let material = &model.materials[mesh.material];
                let shading = Shading { complexions: actor.has_complexion(mesh.material), ..material.shading };
                let mut add = |list: &mut Vec<Draw>, pass: Option<Pass>, indices: Range<u32>, distance: f32| {
                    let rank = (distance, list.len());
                    self.drawn.push(indices.clone());
                    list.push(Draw {
                        slot,
                        mesh: index,
                        material: mesh.material,
                        indices,
                        is_culled: false,
                        pass,
                        shading,
                        quads: None,
                        rank,
                    });
                };
                let casts =
                    casts_shadows && material.solid && !matches!(shading.surface, Surface::Eye | Surface::Mouth);
                if casts && seen {
                    let pass = if material.opaque { Pass::Shadow } else { Pass::CutShadow };
                    add(shadow, Some(pass), level_of_detail(mesh, shadow_texel / actor.scale, true), 0.0);
                }
                if casts && marks_floor {
                    add(floor, None, level_of_detail(mesh, floor_texel / actor.scale, true), 0.0);
                }
                if !studio.frustum.sees(bounds) {
                    continue;
                }
                model.materials[mesh.material].maps.show_at(studio.pixel_size(bounds) / actor.scale);
                let material = &model.materials[mesh.material];
                if self.cullers.is_none() {
                    cover(covered, studio.in_picture(bounds));
                }
                if actor.shown.as_ref().is_some_and(|shown| shown.material == mesh.material) {
                    add(canvases, None, mesh.indices.clone(), distance);
                    continue;
                }
                let indices = level_of_detail(mesh, unseen_error, false);
                if let Some(outline) = instance.model.materials[mesh.material].toon.as_ref().and_then(|it| it.outline) {
                    // After the model's surfaces, which hide nearly all of it.
                    add(solid, Some(Pass::Outline), indices.clone(), distance.next_up());
                    let (metres, share) = if outline.on_screen { (0.0, outline.width) } else { (outline.width, 0.0) };
                    let [low, high] = studio.in_picture(bounds.grown(metres.abs()));
                    let pixels = UVec2::splat((share.abs() * studio.size[1] as f32 + 2.0) as u32);
                    cover(covered, [low.saturating_sub(pixels), high.saturating_add(pixels)]);
                }
                if material.opaque {
                    add(solid, Some(Pass::Opaque), indices, distance);
                    continue;
                }
                if material.solid {
                    add(solid, Some(Pass::Core), indices.clone(), distance);
                }
                let centre = &geometry.vertices[mesh.centre as usize];
                let centre =
                    actor.world_from_mesh[usize::from(centre.joints[0])].transform_point3a(centre.position.into());
                // Toon materials keep the order of their queue.
                let centre = if shading.toon.is_some() { actor.bounds.centre() } else { centre };
                add(blended, Some(Pass::Fringe), indices, -eye.distance(centre));
            }

            let pose = (&actor.world_from_mesh[..], &instance.morph_weights[..]);
            if actor.posed.update(gpu, skinning, &model.geometry.rest, pose, (geometry, &self.drawn, &mut self.offsets))
            {
                self.poses += 1;
                actor.pose_number = self.poses;
            }
            if casts_shadows {
                self.casters.push(actor.pose_number);
            }
        }
        self.models.iter_mut().for_each(|model| model.stream_mipmaps(gpu, &self.shared, jobs));
        self.have_casters_changed = self.casters[..last_casters] != self.casters[last_casters..];
        self.casters.drain(..last_casters);
        for list in [solid, blended] {
            list.sort_unstable_by(|a, b| a.rank.0.total_cmp(&b.rank.0).then(a.rank.1.cmp(&b.rank.1)));
        }
        self.lists.floor_texels = floor_texels;
    }
}

/// Adds a rectangle, joined with all that it overlaps.
fn cover(covered: &mut Vec<[UVec2; 2]>, [mut low, mut high]: [UVec2; 2]) {
    while let Some(index) = covered.iter().position(|other| other[0].cmple(high).all() && low.cmple(other[1]).all()) {
        let other = covered.swap_remove(index);
        low = low.min(other[0]);
        high = high.max(other[1]);
    }
    covered.push([low, high]);
}

/// The fewest triangles that stay within `tolerance` of the mesh, in the model's units.
fn level_of_detail(mesh: &Mesh, tolerance: f32, is_for_shadows: bool) -> Range<u32> {
    let coarsest = mesh.simplified.iter().rfind(|it| it.error <= tolerance && (is_for_shadows || !it.is_for_shadows));
    coarsest.map_or(&mesh.indices, |simplified| &simplified.indices).clone()
}
