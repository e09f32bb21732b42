//! Maps a model's nodes to the humanoid's bones.

mod bind_pose;
mod by_name;
mod by_shape;
mod complete;
mod fingers;
mod mapping;
mod name;
mod tree;
mod vrm;

pub(crate) use bind_pose::straighter_bind_pose;
use glam::Vec3;
pub use mapping::Mapping;
use pml_motion::{Bone, Rig, Skeleton};
use serde_json::Value;
use tree::{Limbs, Tree};

use crate::Geometry;

/// Bones, each with its node.
type Found = Vec<(Bone, usize)>;

/// How the warning begins that a skinned model gets if it has no rig.
pub(crate) const NO_HUMANOID: &str = "not a humanoid";

/// `Ok(None)` for a prop. The error says why a skinned model is no humanoid.
pub(crate) fn find_rig(
    gltf: &Value,
    ours_from_file: &[usize],
    skeleton: &Skeleton,
    geometry: &Geometry,
    at_rest: &[Vec3],
) -> Result<Option<Rig>, String> {
    let searched = || fit(skeleton, &search(&Tree::new(skeleton, geometry, at_rest))?, geometry, at_rest);
    let Some(table) = vrm::bones(gltf, ours_from_file) else {
        let is_skinned = gltf["skins"].as_array().is_some_and(|skins| !skins.is_empty());
        return searched().map(Some).or_else(|reason| if is_skinned { Err(reason) } else { Ok(None) });
    };
    let mut rig = fit(skeleton, &table, geometry, at_rest).or_else(|reason| searched().map_err(|_| reason))?;
    rig.eye_reach = vrm::eye_reach(gltf).or(rig.eye_reach);
    Ok(Some(rig))
}

fn fit(skeleton: &Skeleton, bones: &Found, geometry: &Geometry, at_rest: &[Vec3]) -> Result<Rig, String> {
    let surface: Vec<_> = at_rest.iter().enumerate().map(|(vertex, &at)| (at, geometry.node_of(vertex))).collect();
    Rig::new(skeleton, bones, &surface).map_err(|error| error.to_string())
}

fn search(tree: &Tree) -> Result<Found, String> {
    tree.complete(&limbs(tree)?).map_err(|missing| format!("no bone was found for its {missing}"))
}

fn limbs(tree: &Tree) -> Result<Limbs, String> {
    let limbs = tree.limbs_by_name().or_else(|missing| {
        let reason = || format!("no bones are named as its {missing}, and its skeleton has not a person's shape");
        tree.limbs_by_shape().ok_or_else(reason)
    })?;
    // Animals' rigs use the same names, but their trunks lie across their legs.
    let [shoulders, hips] = [limbs.arms, limbs.legs].map(|pair| tree.between(pair.map(|limb| limb[0])));
    let legs = hips - tree.between(limbs.legs.map(|leg| leg[2]));
    if (shoulders - hips).normalize_or_zero().dot(legs.normalize_or_zero()) < 0.6 {
        return Err("it does not stand upright at rest".into());
    }
    // Under a mirroring root, what is named left is on the right.
    let is_mirrored = tree.feet_point(limbs.legs, limbs.forward(tree)) < -0.05;
    Ok(if is_mirrored { limbs.with_sides_swapped() } else { limbs })
}
