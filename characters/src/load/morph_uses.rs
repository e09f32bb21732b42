//! Targets of one name on several meshes are one morph, unless the file itself moves them differently.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use gltf::json::{animation::Property, validation::Checked};

use super::file::File;
use super::{expressions, values::index};

/// A node of the file, and the number of a target of its mesh.
pub type Target = (usize, usize);

#[derive(Default)]
pub struct MorphUses {
    /// By the number of each clip that moves the target: a hash of its weights there.
    clips: HashMap<Target, HashMap<usize, u64>>,
    /// A hash of the VRM expressions that bind the target, with their weights.
    binds: HashMap<Target, DefaultHasher>,
}

impl MorphUses {
    pub fn of(file: &File) -> MorphUses {
        let mut uses = MorphUses::default();
        let has_targets = |mesh: &&gltf::json::Mesh| mesh.primitives.iter().any(|it| it.targets.is_some());
        if file.root.meshes.iter().any(|mesh| has_targets(&mesh)) {
            uses.read_clips(file);
            uses.read_binds(file);
        }
        uses
    }

    /// A clip that moves only one of the two does not set them apart: teeth are meant to follow the jaw.
    pub fn agree(&self, a: Target, b: Target) -> bool {
        let clips = self.clips.get(&a).zip(self.clips.get(&b));
        clips.is_none_or(|(a, b)| a.iter().all(|(clip, hash)| b.get(clip).is_none_or(|other| other == hash)))
            && self.binds.get(&a).map(Hasher::finish) == self.binds.get(&b).map(Hasher::finish)
    }

    /// A damaged channel gets its warning when the clips are read.
    fn read_clips(&mut self, file: &File) -> Option<()> {
        for (number, clip) in file.root.animations.iter().enumerate() {
            let of_weights =
                clip.channels.iter().filter(|it| it.target.path == Checked::Valid(Property::MorphTargetWeights));
            for channel in of_weights {
                let node = channel.target.node.value();
                let mesh = file.root.meshes.get(file.root.nodes.get(node)?.mesh?.value())?;
                let count = mesh.primitives.iter().filter_map(|it| Some(it.targets.as_ref()?.len())).max()?;
                file.reserve(256 * count).ok()?;
                let weights: Vec<f32> = file.numbers(clip.samplers.get(channel.sampler.value())?.output, 1).ok()?;
                for target in 0..count {
                    let mut hasher = DefaultHasher::new();
                    weights.iter().skip(target).step_by(count).for_each(|weight| weight.to_bits().hash(&mut hasher));
                    self.clips.entry((node, target)).or_default().insert(number, hasher.finish());
                }
            }
        }
        Some(())
    }

    fn read_binds(&mut self, file: &File) {
        for (name, expression) in expressions::listed(&file.raw) {
            for bind in expressions::binds(expression) {
                let (nodes, weight) = expressions::bound_nodes(&file.raw, bind);
                for target in nodes.into_iter().filter_map(|node| Some((node, index(&bind["index"])?))) {
                    (name, weight.to_bits()).hash(self.binds.entry(target).or_default());
                }
            }
        }
    }
}
