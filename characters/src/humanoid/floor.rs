//! Some files of clips rest with their hips at the origin, and lift them off the floor only in the clips.

use std::sync::Arc;

use glam::Vec3;
use pml_motion::{Bone, Clip, Joints, Rig, Skeleton};

/// Raises the hips so that the soles rest on y = 0, if that is where the clips have their floor. Says whether it has.
pub fn raise_to_floor(skeleton: &mut Skeleton, rig: &Rig, clips: &[Arc<Clip>]) -> bool {
    const SAMPLES: u8 = 16;
    let character_from_model = rig.character_from_model();
    let sunk = character_from_model.translation.y;
    let Some(hips) = rig.node(Bone::Hips).filter(|_| sunk > 0.3 * rig.body.leg_length()) else { return false };
    let clearance = |clip: &Clip, sample: u8| {
        let mut locals = Vec::from_iter(skeleton.nodes.iter().map(|node| node.rest));
        clip.sample(clip.duration() * f32::from(sample) / f32::from(SAMPLES), &mut locals, &mut []);
        let mut placed = Vec::with_capacity(locals.len());
        for (node, local) in skeleton.nodes.iter().zip(locals) {
            placed.push(node.parent.map_or(character_from_model, |parent| placed[parent]) * local.to_affine());
        }
        Joints::new(&rig.body, &rig.to_pose(&placed)).clearance(&rig.body)
    };
    let heights = clips.iter().take(8).flat_map(|clip| (0..=SAMPLES).map(|sample| clearance(clip, sample)));
    if !heights.reduce(f32::min).is_some_and(|lowest| lowest > sunk / 2.0) {
        return false;
    }
    let above = skeleton.nodes[hips].parent.map(|parent| skeleton.rest_matrices()[parent]).unwrap_or_default();
    let lift = (character_from_model * above).inverse().transform_vector3(Vec3::Y * sunk);
    if lift.is_finite() {
        skeleton.nodes[hips].rest.translation += lift;
    }
    lift.is_finite()
}
