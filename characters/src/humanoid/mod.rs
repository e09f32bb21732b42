//! Maps a model's nodes to the humanoid's bones.

mod bind_pose;
mod biped;
mod bust;
mod by_name;
mod by_shape;
mod complete;
mod fingers;
mod floor;
mod mapping;
mod name;
mod rigid_head;
mod tree;
mod vrm;

use std::sync::Arc;

pub(crate) use bind_pose::straighter_bind_pose;
pub(crate) use biped::stand_at_ease;
use glam::Vec3;
pub use mapping::Mapping;
pub(crate) use name::{Name, words};
use pml_motion::{Armature, Bone, Clip, FaceControl, Rig, Side, Skeleton};
use serde_json::Value;
use tree::{Limbs, Tree};
pub(crate) use vrm::look_ranges;

use crate::Geometry;

/// Bones, each with its node.
type Found = Vec<(Bone, usize)>;

#[derive(Default)]
struct Anatomy {
    bones: Found,
    /// For a figure that lacks required bones: where they would be, in model space.
    places: Vec<(Bone, Vec3)>,
}

impl From<Found> for Anatomy {
    fn from(bones: Found) -> Anatomy {
        Anatomy { bones, places: Vec::new() }
    }
}

/// How the warning begins that a skinned model gets if it has no rig.
pub(crate) const NO_HUMANOID: &str = "not a humanoid";

/// `Ok(None)` for a prop. The error says why a skinned model is no humanoid. A head without a skin is given one.
pub(crate) fn find_rig(
    gltf: &Value,
    ours_from_file: &[usize],
    armature: &mut Armature,
    geometry: &mut Geometry,
    at_rest: &[Vec3],
    clips: &[Arc<Clip>],
) -> Result<Option<Rig>, String> {
    let is_skinned = gltf["skins"].as_array().is_some_and(|skins| !skins.is_empty());
    let table = vrm::bones(gltf, ours_from_file).map(Anatomy::from);
    let find = |armature: &Armature, geometry: &Geometry| {
        let fitted = |anatomy: &Anatomy| fit(&armature.skeleton, anatomy, geometry, at_rest);
        let searched =
            || fitted(&search(&Tree::new(&armature.skeleton, geometry, at_rest), armature, geometry, at_rest)?);
        let Some(table) = &table else { return searched() };
        let mut rig = fitted(table).or_else(|reason| searched().map_err(|_| reason))?;
        rig.eye_reach = vrm::eye_reach(gltf).or(rig.eye_reach);
        Ok(rig)
    };
    match find(armature, geometry) {
        Ok(rig) if at_rest.is_empty() && floor::raise_to_floor(&mut armature.skeleton, &rig, clips) => {
            find(armature, geometry).map(Some)
        }
        Ok(rig) if is_skinned || rig.body.is_whole() => Ok(Some(rig)),
        Err(reason) if is_skinned || table.is_some() => Err(reason),
        found => match rigid_head::rig(armature, geometry, at_rest) {
            Some(anatomy) => fit(&armature.skeleton, &anatomy, geometry, at_rest).map(Some),
            None => Ok(found.ok()),
        },
    }
}

fn fit(skeleton: &Skeleton, anatomy: &Anatomy, geometry: &Geometry, at_rest: &[Vec3]) -> Result<Rig, String> {
    let moved = with_hands_on_arms(skeleton, anatomy);
    let points = moved.as_ref().map(|moved| geometry.positions(&moved.rest_matrices()));
    let surface = surface(geometry, points.as_deref().unwrap_or(at_rest));
    Rig::with_places(moved.as_ref().unwrap_or(skeleton), &anatomy.bones, &anatomy.places, &surface)
        .map_err(|error| error.to_string())
}

/// Each vertex with the node that moves it most.
fn surface(geometry: &Geometry, at_rest: &[Vec3]) -> Vec<(Vec3, usize)> {
    at_rest.iter().enumerate().map(|(vertex, &at)| (at, geometry.node_of(vertex))).collect()
}

/// The hands of an avatar for virtual reality have no arms, and rest anywhere. `None` if there are no such hands.
fn with_hands_on_arms(skeleton: &Skeleton, anatomy: &Anatomy) -> Option<Skeleton> {
    let mut moved = None;
    for hand in Side::BOTH.map(Side::hand) {
        let node = anatomy.bones.iter().find(|it| it.0 == hand);
        let Some((&(_, node), &(_, place))) = node.zip(anatomy.places.iter().find(|it| it.0 == hand)) else { continue };
        let model_from_parent = skeleton.nodes[node].parent.map(|parent| skeleton.rest_matrices()[parent]);
        moved.get_or_insert_with(|| skeleton.clone()).nodes[node].rest.translation =
            model_from_parent.unwrap_or_default().inverse().transform_point3(place);
    }
    moved
}

fn search(tree: &Tree, armature: &Armature, geometry: &Geometry, at_rest: &[Vec3]) -> Result<Anatomy, String> {
    let whole = || tree.complete(&limbs(tree)?).map_err(|missing| format!("no bone was found for its {missing}"));
    whole().map(Anatomy::from).or_else(|reason| {
        let has_face_morphs = pml_motion::FaceUnit::ALL.into_iter().any(|unit| armature.has(FaceControl::Unit(unit)))
            || armature.has(FaceControl::Viseme(pml_motion::Viseme::Aa));
        let lacks_limbs = tree.limbs_by_name().is_err();
        lacks_limbs.then(|| tree.bust(&surface(geometry, at_rest), has_face_morphs)).flatten().ok_or(reason)
    })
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
