//! The face and the eyes of a VRM animation, which it stores as the movements of empty nodes.

use std::sync::Arc;

use pml_motion::{Clip, Property};
use serde_json::Value;

use super::{limits, nodes::Nodes, values::index};
use crate::{Geometry, LoadError};

/// Makes a morph of each expression, whose weight is its node's X.
pub(crate) fn read_expressions(
    gltf: &Value,
    nodes: &Nodes,
    clips: &mut [Arc<Clip>],
    morphs: &mut Vec<(String, f32)>,
    geometry: &mut Geometry,
) -> Result<(), LoadError> {
    let expressions = &gltf["extensions"]["VRMC_vrm_animation"]["expressions"];
    for (name, entry) in ["preset", "custom"].iter().filter_map(|kind| expressions[kind].as_object()).flatten() {
        let Some(node) = node_of(entry, nodes) else { continue };
        let channels = clips.iter_mut().flat_map(|clip| &mut Arc::make_mut(clip).channels);
        for channel in channels.filter(|channel| channel.property == Property::Translation(node)) {
            channel.property = Property::Morphs(vec![morphs.len()]);
            channel.values = channel.values.iter().copied().step_by(3).collect();
        }
        morphs.push((name.clone(), 0.0));
        geometry.morphs.push(Vec::new());
        limits::MORPHS.check(morphs.len() as u64)?;
    }
    Ok(())
}

pub fn look_node(gltf: &Value, nodes: &Nodes) -> Option<usize> {
    node_of(&gltf["extensions"]["VRMC_vrm_animation"]["lookAt"], nodes)
}

fn node_of(entry: &Value, nodes: &Nodes) -> Option<usize> {
    nodes.ours_from_file.get(index(&entry["node"])?).copied()
}
