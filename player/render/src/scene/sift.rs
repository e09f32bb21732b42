//! On lavapipe, puts every list of draws through the sieve.

use glam::{Vec3A, Vec4};
use pml_model::Frame;

use super::{Draw, Lists, Scene};
use crate::{
    Gpu,
    gpu::Stream,
    model::GpuModel,
    pipelines::Pass,
    sieve::{Rules, Sieve},
    studio::Studio,
};

/// Lavapipe is given what has been sifted so far when that was at least this many triangles.
const INSTALMENT: usize = 4000;

pub struct Sieves {
    picture: Sieve,
    shadow: Sieve,
    floor: Sieve,
    kept: Vec<[u32; 3]>,
    /// `kept`, on the device.
    pub stream: Stream,
}

impl Sieves {
    pub fn new(gpu: &Gpu) -> Sieves {
        let [picture, shadow, floor] = Default::default();
        Sieves { picture, shadow, floor, kept: Vec::new(), stream: Stream::new(gpu, wgpu::BufferUsages::INDEX) }
    }
}

impl Scene {
    /// Follows [`Scene::arrange`].
    pub(crate) fn begin_sifting(&mut self, studio: &Studio) {
        let Some(sieves) = &mut self.sieves else { return };
        sieves.kept.clear();
        sieves.picture.begin(studio.size, self.kit.look.samples() > 1);
    }

    pub(crate) fn sift_casters(&mut self, gpu: &Gpu, frame: &Frame, studio: &Studio) {
        let Some(sieves) = &mut self.sieves else { return };
        let known = size_of_val(&sieves.kept[..]);
        let mut sifter = Sifter { frame, models: &self.models, kept: &mut sieves.kept };
        sieves.shadow.begin([self.kit.look.quality.shadow_side(); 2], false);
        let clip_from_world = studio.reversed_shadow_from_world();
        for draw in &mut self.lists.shadow {
            sifter.sift(&mut sieves.shadow, draw, true, |point| clip_from_world * point.extend(1.0));
        }
        sieves.floor.begin([crate::floor::SIDE; 2], false);
        for draw in &mut self.lists.floor {
            sifter.sift(&mut sieves.floor, draw, false, |point| studio.flatten(point));
        }
        sieves.stream.write(gpu, bytemuck::cast_slice(&sieves.kept), known);
    }

    /// Sifts an instalment of the solid draws, beginning at `start`, and returns where it ends. With the last, it
    /// sifts all else in the picture. On a GPU there is only one.
    pub(crate) fn sift_picture(&mut self, gpu: &Gpu, frame: &Frame, studio: &Studio, start: usize) -> usize {
        let Lists { solid, canvases, blended, covered, .. } = &mut self.lists;
        let Some(sieves) = &mut self.sieves else { return solid.len() };
        let known = size_of_val(&sieves.kept[..]);
        let mut sifter = Sifter { frame, models: &self.models, kept: &mut sieves.kept };
        let clip_from_world = studio.clip_from_world();
        let (sieve, clip) = (&mut sieves.picture, |point: Vec3A| clip_from_world * point.extend(1.0));
        let is_opaque = |draw: &&mut Draw| matches!(draw.pass, Some((Pass::Opaque, _)));
        // Instalments grow, as lavapipe falls behind.
        let (mut end, mut indices) = (start, 0);
        for draws in solid[start..].chunk_by_mut(|a, b| a.slot == b.slot) {
            if indices >= 3 * INSTALMENT && end >= 2 * start {
                break;
            }
            indices += draws.iter().map(|draw| draw.indices.len()).sum::<usize>();
            end += draws.len();
            // What hides others goes first. Outlines are left, as their shader moves the vertices.
            draws.iter_mut().filter(is_opaque).for_each(|draw| sifter.sift(sieve, draw, true, clip));
            for Draw { indices, .. } in draws.iter_mut().filter(is_opaque) {
                let count = sieve.sift_again(&mut sifter.kept[indices.start as usize / 3..indices.end as usize / 3]);
                indices.end = indices.start + 3 * count as u32;
            }
            for core in draws.iter_mut().filter(|draw| matches!(draw.pass, Some((Pass::Core, _)))) {
                let is_fringe = |it: &&mut Draw| it.slot == core.slot && !it.is_sifted && it.indices == core.indices;
                let fringe = blended.iter_mut().find(is_fringe);
                sifter.sift(sieve, core, true, clip);
                if let Some(fringe) = fringe {
                    (fringe.indices, fringe.is_sifted) = (core.indices.clone(), true);
                }
            }
        }
        if end == solid.len() {
            canvases
                .iter_mut()
                .chain(blended)
                .filter(|draw| !draw.is_sifted)
                .for_each(|draw| sifter.sift(sieve, draw, true, clip));
            covered.drain(..).for_each(|outlined| sieve.cover(outlined));
            covered.extend(sieve.covered());
        }
        sieves.stream.write(gpu, bytemuck::cast_slice(&sieves.kept), known);
        end
    }
}

struct Sifter<'a> {
    frame: &'a Frame,
    models: &'a [GpuModel],
    kept: &'a mut Vec<[u32; 3]>,
}

impl Sifter<'_> {
    /// A draw without a pass of its own shows both sides, and hides others only if it `has_depth`.
    fn sift(&mut self, sieve: &mut Sieve, draw: &mut Draw, has_depth: bool, clip: impl Fn(Vec3A) -> Vec4) {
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
        sieve.sift((points, model.geometry.rest.vertices_of(&draw.indices), triangles), clip, rules, self.kept);
        (draw.indices, draw.is_sifted) = (3 * start as u32..3 * self.kept.len() as u32, true);
    }
}
