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
    /// Follows [`Scene::arrange`]. The lists of casters are left alone unless `casts_anew`.
    pub fn sift(&mut self, gpu: &Gpu, frame: &Frame, studio: &Studio, casts_anew: bool) {
        let Some(sieves) = &mut self.sieves else { return };
        let Lists { shadow, floor, solid, canvases, blended, covered, .. } = &mut self.lists;
        sieves.kept.clear();
        let mut sifter = Sifter { frame, models: &self.models, kept: &mut sieves.kept };
        if casts_anew {
            sieves.shadow.begin([self.kit.look.quality.shadow_side(); 2], false);
            let clip_from_world = studio.reversed_shadow_from_world();
            for draw in shadow {
                sifter.sift(&mut sieves.shadow, draw, true, |point| clip_from_world * point.extend(1.0));
            }
            sieves.floor.begin([crate::floor::SIDE; 2], false);
            for draw in floor {
                sifter.sift(&mut sieves.floor, draw, false, |point| studio.flatten(point));
            }
        }

        sieves.picture.begin(studio.size, self.kit.look.samples() > 1);
        let clip_from_world = studio.clip_from_world();
        let mut sift = |draw: &mut Draw| {
            sifter.sift(&mut sieves.picture, draw, true, |point| clip_from_world * point.extend(1.0));
        };
        // What hides others goes first.
        solid.iter_mut().filter(|draw| matches!(draw.pass, Some((Pass::Opaque, _)))).for_each(&mut sift);
        canvases.iter_mut().for_each(&mut sift);
        for draw in blended {
            // A core has the same triangles as its fringe.
            let mut cores = solid.iter_mut().filter(|it| !it.is_sifted && matches!(it.pass, Some((Pass::Core, _))));
            let core = cores.find(|it| it.slot == draw.slot && it.indices == draw.indices);
            sift(draw);
            if let Some(core) = core {
                (core.indices, core.is_sifted) = (draw.indices.clone(), draw.is_sifted);
            }
        }
        // Outlines are not sifted, as their shader moves the vertices.
        covered.drain(..).for_each(|rectangle| sieves.picture.cover(rectangle));
        covered.extend(sieves.picture.covered());
        sieves.stream.write(gpu, bytemuck::cast_slice(&sieves.kept));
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
        sieve.sift((points, model.rest.vertices_of(&draw.indices), triangles), clip, rules, self.kept);
        (draw.indices, draw.is_sifted) = (3 * start as u32..3 * self.kept.len() as u32, true);
    }
}
