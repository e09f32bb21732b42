//! The mapping between a model's own skeleton and the normalised humanoid.

mod eyes;
mod followers;
mod rotations;
mod t_pose;

use glam::{Affine3A, Mat3A, Quat, Vec3, Vec3A};

pub use self::eyes::{EyeRange, EyeReach};
use self::followers::Follower;
use crate::{Body, Bone, Joints, Locals, PerBone, Pose, Side, Skeleton};

/// Why a skeleton cannot be moved as a humanoid.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum RigError {
    #[error("no node was found for these bones: {}", .0.iter().map(|bone| bone.name()).collect::<Vec<_>>().join(", "))]
    MissingBones(Vec<Bone>),
    #[error("the bone {} has no length, or no finite place", .0.name())]
    Degenerate(Bone),
}

/// Character space is metres, Y up, facing +Z, with the soles on y = 0, whatever the model's own space is.
#[derive(Clone, Debug)]
pub struct Rig {
    pub body: Body,
    nodes: PerBone<Option<usize>>,
    places: Vec<(Bone, Vec3)>,
    bone_of_node: Vec<Option<Bone>>,
    owners: Vec<Option<Bone>>,
    character_from_model: Affine3A,
    bone_from_node: PerBone<Affine3A>,
    /// Each bone's X and Y in its node's space.
    bone_axes: PerBone<[Vec3A; 2]>,
    /// For each node.
    followers: Vec<Option<Follower>>,
    /// `None` for eyes that turn as far as the gaze does.
    pub eye_reach: Option<EyeReach>,
}

impl Rig {
    /// Normalises a skeleton that rests in a T-pose, an A-pose or anything near them.
    ///
    /// `bones` pairs each bone found with its node. `surface` is the mesh's vertices at rest, in model space, each with
    /// the node that moves it most; it gives the body's volume and may be empty.
    pub fn new(skeleton: &Skeleton, bones: &[(Bone, usize)], surface: &[(Vec3, usize)]) -> Result<Rig, RigError> {
        Rig::with_places(skeleton, bones, &[], surface)
    }

    /// The same for a bust. `places`, in model space, stand in for the required bones that it lacks, and go before the
    /// origins of its nodes.
    pub fn with_places(
        skeleton: &Skeleton,
        bones: &[(Bone, usize)],
        places: &[(Bone, Vec3)],
        surface: &[(Vec3, usize)],
    ) -> Result<Rig, RigError> {
        let mut nodes = PerBone::splat(None);
        let mut bone_of_node = vec![None; skeleton.nodes.len()];
        for &(bone, node) in bones {
            if nodes[bone].is_none() && bone_of_node.get(node) == Some(&None) {
                (nodes[bone], bone_of_node[node]) = (Some(node), Some(bone));
            }
        }
        let model_from_node = skeleton.rest_matrices();
        let mut in_model = PerBone(nodes.0.map(|node| node.map(|node| Vec3::from(model_from_node[node].translation))));
        places.iter().for_each(|&(bone, place)| in_model[bone] = Some(place));
        let missing: Vec<Bone> = Bone::ALL.into_iter().filter(|&b| b.is_required() && in_model[b].is_none()).collect();
        if !missing.is_empty() {
            return Err(RigError::MissingBones(missing));
        }

        let above_hips = std::iter::successors(nodes[Bone::Hips], |&node| skeleton.nodes[node].parent).skip(1);
        let frames: Vec<Mat3A> = above_hips.map(|node| model_from_node[node].matrix3).collect();
        let character_from_model = t_pose::stand_upright(
            &in_model,
            &frames,
            surface,
            nodes[Bone::LeftFoot].or(nodes[Bone::RightFoot]).is_some(),
        )?;
        let at_rest = PerBone(in_model.0.map(|joint| joint.map(|joint| character_from_model.transform_point3(joint))));
        let straight_from_rest = t_pose::straighten(&at_rest);

        let character_from_node: Vec<_> = model_from_node.iter().map(|&it| character_from_model * it).collect();
        let skin = surface.iter().map(|&(point, node)| (character_from_model.transform_point3(point), node));
        let mut ties = followers::find(skeleton, &bone_of_node, &at_rest, &character_from_node, skin);
        // Nothing follows a limb that is not there.
        for tie in ties.iter_mut().flatten().filter(|tie| tie.bone > Bone::Head && nodes[tie.bone].is_none()) {
            *tie = followers::Tie::to(Bone::Spine);
        }
        let mut owners: Vec<Option<Bone>> = Vec::with_capacity(skeleton.nodes.len());
        for ((node, bone), tie) in skeleton.nodes.iter().zip(&bone_of_node).zip(&ties) {
            owners.push(bone.or(tie.map(|tie| tie.bone)).or_else(|| owners[node.parent?]));
        }
        let straight_surface: Vec<(Vec3, Bone)> = surface
            .iter()
            .filter_map(|&(point, node)| {
                let bone = (*owners.get(node)?)?;
                Some(((straight_from_rest[bone] * character_from_model).transform_point3(point), bone))
            })
            .collect();
        let straight =
            PerBone(Bone::ALL.map(|b| at_rest[b].map(|joint| straight_from_rest[b].transform_point3(joint))));
        let mut body = Body::new(&straight, &straight_surface);
        body.keep_only(|bone| nodes[bone].is_some(), &straight_surface);
        let bone_from_rest = |bone| Affine3A::from_translation(-body.joints[bone]) * straight_from_rest[bone];
        let bone_from_node = PerBone(Bone::ALL.map(|bone| {
            bone_from_rest(bone) * nodes[bone].map_or(character_from_model, |node| character_from_node[node])
        }));
        let followers = (ties.iter().zip(&character_from_node))
            .map(|(tie, &place)| tie.map(|tie| Follower { tie, bone_from_node: bone_from_rest(tie.bone) * place }))
            .collect();
        let eye_reach = EyeReach::measure(&body, &straight_surface);
        let bone_axes = PerBone(bone_from_node.0.map(|it| it.matrix3.inverse()).map(|it| [it.x_axis, it.y_axis]));
        Ok(Rig {
            body,
            nodes,
            places: places.to_vec(),
            bone_of_node,
            owners,
            character_from_model,
            bone_from_node,
            bone_axes,
            followers,
            eye_reach,
        })
    }

    pub fn node(&self, bone: Bone) -> Option<usize> {
        self.nodes[bone]
    }

    /// As given to [`Rig::with_places`].
    pub fn places(&self) -> &[(Bone, Vec3)] {
        &self.places
    }

    /// Each bone that the model has, with its node.
    pub fn bones(&self) -> impl Iterator<Item = (Bone, usize)> {
        Bone::ALL.into_iter().filter_map(|bone| Some((bone, self.nodes[bone]?)))
    }

    pub fn bone(&self, node: usize) -> Option<Bone> {
        self.bone_of_node.get(node).copied().flatten()
    }

    /// The bone that a node is, follows or hangs from.
    pub fn owner(&self, node: usize) -> Option<Bone> {
        self.owners.get(node).copied().flatten()
    }

    pub fn character_from_model(&self) -> Affine3A {
        self.character_from_model
    }

    /// Whether the gaze shows by the eyes' bones.
    pub fn turns_eyes(&self) -> bool {
        self.nodes[Bone::LeftEye].or(self.nodes[Bone::RightEye]).is_some() && self.eye_reach != Some(EyeReach::FIXED)
    }

    /// The rotation of a bone as this model can show it.
    fn shown_rotation(&self, bone: Bone, joints: &Joints) -> Quat {
        match (bone, &self.eye_reach) {
            (Bone::LeftEye, Some(reach)) => reach.rotation(Side::Left, joints),
            (Bone::RightEye, Some(reach)) => reach.rotation(Side::Right, joints),
            _ => joints.rotations[bone],
        }
    }

    /// Places every node: humanoid bones and their followers by `joints`, and the others by `locals` under their parents.
    pub fn to_world(
        &self,
        skeleton: &Skeleton,
        world_from_character: Affine3A,
        joints: &Joints,
        locals: &Locals,
        world_from_node: &mut Vec<Affine3A>,
    ) {
        let world_from_model = world_from_character * self.character_from_model;
        world_from_node.clear();
        for (index, (node, bone)) in skeleton.nodes.iter().zip(&self.bone_of_node).enumerate() {
            world_from_node.push(match *bone {
                Some(bone) => {
                    let character_from_bone =
                        Affine3A::from_rotation_translation(self.shown_rotation(bone, joints), joints.positions[bone]);
                    world_from_character * character_from_bone * self.bone_from_node[bone]
                }
                None if let Some(follower) = &self.followers[index] => world_from_character * follower.place(joints),
                None => {
                    node.parent.map_or(world_from_model, |parent| world_from_node[parent])
                        * locals.get(index).to_affine()
                }
            });
        }
    }

    /// The normalised pose that the model's nodes are in.
    pub fn to_pose(&self, character_from_node: &[Affine3A]) -> Pose {
        let mut pose = Pose::T_POSE;
        let mut in_character = PerBone::splat(Quat::IDENTITY);
        for bones in Bone::ALL.chunks(4) {
            let mut axes = [[Vec3A::ZERO; 2]; 4];
            for (axes, &bone) in axes.iter_mut().zip(bones) {
                if let Some(node) = self.nodes[bone] {
                    let (matrix, [x, y]) = (character_from_node[node].matrix3, self.bone_axes[bone]);
                    *axes = [matrix * x, matrix * y];
                }
            }
            for (&bone, rotation) in bones.iter().zip(rotations::from_axes(&axes)) {
                let parent = bone.parent().map_or(Quat::IDENTITY, |parent| in_character[parent]);
                in_character[bone] = rotation.unwrap_or(parent);
                pose.rotations[bone] = parent.inverse() * in_character[bone];
            }
        }
        if let Some(hips) = self.nodes[Bone::Hips] {
            pose.hips_offset = Vec3::from(character_from_node[hips].translation) - self.body.joints[Bone::Hips];
        }
        pose
    }
}
