//! Takes, with their layers, pivots and Euler angles, baked to keys with straight lines between them.

use std::collections::HashMap;

use serde_json::{Value, json};
use ufbx::{AnimStack, BakedAnim, BakedVec3, Scene};

use super::{Document, allocator, meshes, quaternion, vector, within_budget};
use crate::LoadError;
use crate::load::limits;

/// A take that moves nothing is left out, such as the one that Mixamo puts before its own.
pub fn convert(scene: &Scene, document: &mut Document) -> Result<(), LoadError> {
    for stack in &scene.anim_stacks {
        if stack.layers.iter().all(|layer| layer.anim_props.is_empty()) {
            continue;
        }
        let bake = |memory_limit| {
            let (temp_allocator, result_allocator) = (allocator(memory_limit), allocator(memory_limit));
            let options = ufbx::BakeOpts { temp_allocator, result_allocator, ..Default::default() };
            ufbx::bake_anim(scene, &stack.anim, options).map_err(Box::new)
        };
        let likely = scene.metadata.result_memory_used / scene.anim_stacks.len();
        let (baked, _held) = within_budget(likely, usize::MAX, &document.budget, bake)?;
        let mut take = Take::new(stack);
        take.add_nodes(&baked, document)?;
        take.add_blend_shapes(scene, &baked, document)?;
        if !take.channels.is_empty() {
            let clip = json!({"name": &*stack.element.name, "samplers": take.samplers, "channels": take.channels});
            document.add("animations", clip)?;
        }
    }
    Ok(())
}

struct Take {
    /// In seconds of the file's time.
    span: [f64; 2],
    samplers: Vec<Value>,
    channels: Vec<Value>,
}

impl Take {
    /// A take spans its stated time within that of its keys, since one timeline may hold several takes.
    fn new(stack: &AnimStack) -> Take {
        let values = stack.layers.iter().flat_map(|layer| &layer.anim_values);
        let curves = values.flat_map(|value| value.curves.iter().flatten());
        let times = curves.flat_map(|it| it.keyframes.first().into_iter().chain(it.keyframes.last())).map(|it| it.time);
        let keys = times.map(|time| [time; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or_default();
        let played = [stack.time_begin.max(keys[0]), stack.time_end.min(keys[1])];
        Take { span: if played[0] < played[1] { played } else { keys }, samplers: Vec::new(), channels: Vec::new() }
    }

    /// The ends of the span, and those of `keys` between them.
    fn times(&self, keys: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut times =
            Vec::from_iter(keys.filter(|&time| self.span[0] < time && time < self.span[1]).chain(self.span));
        times.sort_by(f64::total_cmp);
        times.dedup();
        times
    }

    fn add<const N: usize>(
        &mut self,
        (node, path): (u32, &str),
        times: &[f64],
        values: impl Iterator<Item = [f32; N]>,
        document: &mut Document,
    ) -> Result<(), LoadError> {
        let input = document.floats(&Vec::from_iter(times.iter().map(|time| [(time - self.span[0]) as f32])))?;
        let output = document.floats(&Vec::from_iter(values))?;
        self.channels.push(json!({"sampler": self.samplers.len(), "target": {"node": node, "path": path}}));
        self.samplers.push(json!({"input": input, "output": output}));
        Ok(())
    }

    fn add_nodes(&mut self, baked: &BakedAnim, document: &mut Document) -> Result<(), LoadError> {
        for node in &baked.nodes {
            let vectors = [
                ("translation", &node.translation_keys, node.constant_translation),
                ("scale", &node.scale_keys, node.constant_scale),
            ];
            for (path, keys, is_constant) in vectors.into_iter().filter(|(_, keys, _)| !keys.is_empty()) {
                let times = self.times(keys.iter().filter(|_| !is_constant).map(|key| key.time));
                let values = times.iter().map(|&time| vector(ufbx::evaluate_baked_vec3(keys, time)));
                self.add((node.typed_id, path), &times, values, document)?;
            }
            if !node.rotation_keys.is_empty() {
                let times =
                    self.times(node.rotation_keys.iter().filter(|_| !node.constant_rotation).map(|key| key.time));
                let values = times.iter().map(|&time| quaternion(ufbx::evaluate_baked_quat(&node.rotation_keys, time)));
                self.add((node.typed_id, "rotation"), &times, values, document)?;
            }
        }
        Ok(())
    }

    /// In glTF all the weights of a mesh share their times.
    fn add_blend_shapes(&mut self, scene: &Scene, baked: &BakedAnim, document: &mut Document) -> Result<(), LoadError> {
        let percents: HashMap<u32, &[BakedVec3]> = (baked.elements.iter())
            .filter_map(|it| Some((it.element_id, &*it.props.iter().find(|prop| prop.name == "DeformPercent")?.keys)))
            .filter(|(_, keys)| !keys.is_empty())
            .collect();
        for (node, mesh) in meshes::shown(scene).filter(|_| !percents.is_empty()) {
            let curves =
                Vec::from_iter(meshes::channels(mesh).map(|it| (it, percents.get(&it.element.element_id).copied())));
            if curves.iter().all(|(_, keys)| keys.is_none()) {
                continue;
            }
            let times = self.times(curves.iter().flat_map(|(_, keys)| keys.unwrap_or_default()).map(|key| key.time));
            limits::ELEMENTS.check((times.len() * curves.len()) as u64)?;
            let weights = times.iter().flat_map(|&time| {
                curves.iter().map(move |(channel, keys)| {
                    [keys.map_or(channel.weight, |keys| ufbx::evaluate_baked_vec3(keys, time).x / 100.0) as f32]
                })
            });
            self.add((node.element.typed_id, "weights"), &times, weights, document)?;
        }
        Ok(())
    }
}
