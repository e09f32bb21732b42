//! Reads animations.

use std::{collections::HashMap, sync::Arc};

use gltf::json::{animation, validation::Checked};
use pml_motion::{Channel, Clip, Interpolation, Property};

use super::{
    file::{File, item},
    nodes::Nodes,
};
use crate::LoadError;

/// A clip without a name is named by its number. A damaged channel is left out with a warning.
pub fn read(
    file: &File,
    nodes: &Nodes,
    morphs_of_node: &HashMap<usize, Vec<usize>>,
    warnings: &mut Vec<String>,
) -> Result<Vec<Arc<Clip>>, LoadError> {
    let mut clips = Vec::new();
    for (index, source) in file.root.animations.iter().enumerate() {
        let name = source.name.clone().filter(|name| !name.is_empty()).unwrap_or_else(|| index.to_string());
        let mut channels = Vec::new();
        let mut fault = None;
        for channel in &source.channels {
            match read_channel(file, nodes, morphs_of_node, source, channel) {
                Ok(channel) => channels.extend(channel),
                Err(error @ (LoadError::TooLarge { .. } | LoadError::OverBudget(_))) => return Err(error),
                Err(error) => fault = Some(error),
            }
        }
        warnings.extend(fault.map(|error| format!("part of the clip \"{name}\" is left out: {error}")));
        clips.push(Arc::new(Clip { name, channels }));
    }
    Ok(clips)
}

/// `None` for a channel that drives nothing in the model.
fn read_channel(
    file: &File,
    nodes: &Nodes,
    morphs_of_node: &HashMap<usize, Vec<usize>>,
    clip: &animation::Animation,
    channel: &animation::Channel,
) -> Result<Option<Channel>, LoadError> {
    let Checked::Valid(path) = channel.target.path else { return Ok(None) };
    let node = nodes.ours(channel.target.node)?;
    let (property, accessor_width, key_width) = match path {
        animation::Property::Translation => (Property::Translation(node), 3, 3),
        animation::Property::Rotation => (Property::Rotation(node), 4, 4),
        animation::Property::Scale => (Property::Scale(node), 3, 3),
        animation::Property::MorphTargetWeights => match morphs_of_node.get(&node) {
            Some(morphs) if !morphs.is_empty() => (Property::Morphs(morphs.clone()), 1, morphs.len()),
            _ => return Ok(None),
        },
    };
    let sampler = item(&clip.samplers, channel.sampler, "sampler")?;
    let damaged = |reason: &str| LoadError::invalid(format!("sampler {}", channel.sampler), reason);
    let (interpolation, values_per_key) = match sampler.interpolation {
        Checked::Valid(animation::Interpolation::Step) => (Interpolation::Step, 1),
        Checked::Valid(animation::Interpolation::Linear) => (Interpolation::Linear, 1),
        Checked::Valid(animation::Interpolation::CubicSpline) => (Interpolation::CubicSpline, 3),
        Checked::Invalid => return Err(damaged("its interpolation is unknown")),
    };
    let times: Vec<f32> = file.numbers(sampler.input, 1)?;
    let values: Vec<f32> = file.numbers(sampler.output, accessor_width)?;
    // Channels may share accessors, so the file does not bound their sum.
    file.reserve(size_of::<f32>() * (times.len() + values.len()))?;
    if !times.is_sorted() {
        return Err(damaged("its times do not ascend"));
    }
    if values.len() != times.len() * values_per_key * key_width {
        return Err(damaged("its values do not match its times in number"));
    }
    Ok((!times.is_empty()).then_some(Channel { property, interpolation, times, values }))
}
