//! Ada on another skeleton: any names, hierarchy, bone axes and rest pose.

use std::sync::LazyLock;

use glam::{Affine3A, Mat4, Quat, Vec3};
use pml_characters::Model;
use pml_motion::{Bone, PerBone, Side};
use serde_json::{Value, json};

use crate::glb::{Glb, node_name};

/// Without her textures, which take most of the time to load, and with no joint that moves by itself.
pub fn plain(mut glb: Glb) -> Glb {
    glb.json["extensions"].as_object_mut().unwrap().remove("VRMC_springBone");
    for node in glb.json["nodes"].as_array_mut().unwrap() {
        node["name"] = node["name"].as_str().unwrap().replace("ArmTwist", "Sleeve").into();
    }
    for material in glb.json["materials"].as_array_mut().unwrap() {
        *material = json!({"name": material["name"], "extras": material["extras"]});
    }
    glb
}

pub static ADA: LazyLock<Model> = LazyLock::new(|| Model::load_self_contained(&plain(Glb::ada()).bytes()).unwrap());

pub struct Joint {
    pub name: String,
    pub parent: Option<usize>,
    /// The bone of Ada's that it is or lies along, and how far toward the next.
    pub place: Option<(Bone, f32)>,
    /// Whether it is the bone itself.
    pub is_bone: bool,
    /// Whether it takes that bone's skin.
    has_skin: bool,
}

pub struct Rerig {
    pub joints: Vec<Joint>,
    /// What is done to each of Ada's bones at rest, in model space.
    moves: PerBone<Affine3A>,
    /// What is done after the skin is bound.
    after_binding: PerBone<Affine3A>,
}

fn place(bone: Bone) -> Vec3 {
    let skeleton = &ADA.armature.skeleton;
    match skeleton.find(&node_name(bone)) {
        Some(node) => skeleton.rest_matrices()[node].translation.into(),
        None => place(Bone::Head) + Vec3::new(0.0, -0.01, 0.03),
    }
}

fn is_under(bone: Bone, top: Bone) -> bool {
    std::iter::successors(Some(bone), |bone| bone.parent()).any(|above| above == top)
}

impl Rerig {
    /// Each chain is `parent>child>...`, and `#` in it stands for each of `sides`. A new joint is `name=bone`, or
    /// `name@bone:0.5` for a further one half way along a bone, with `!` if it takes the skin; else it is at the origin.
    pub fn new(sides: [&str; 2], chains: &[String]) -> Rerig {
        let mut joints: Vec<Joint> = Vec::new();
        for (chain, side) in chains.iter().flat_map(|chain| [0, 1].map(|side| (chain, side))) {
            let bone = |name: &str| {
                Bone::from_name(name).or(Bone::from_name(&format!("{}{name}", ["left", "right"][side]))).expect(name)
            };
            let mut parent = None;
            for word in chain.replace('#', sides[side]).split('>') {
                let (name, rest) = word.split_at(word.find(['=', '@']).unwrap_or(word.len()));
                let place = rest.get(1..).map(|rest| match rest.trim_end_matches('!').split_once(':') {
                    Some((name, along)) => (bone(name), along.parse().unwrap()),
                    None => (bone(rest), 0.0),
                });
                let is_bone = rest.starts_with('=');
                parent = joints.iter().position(|known| known.name == name).or_else(|| {
                    joints.push(Joint {
                        name: name.into(),
                        parent,
                        place,
                        is_bone,
                        has_skin: is_bone || rest.ends_with('!'),
                    });
                    Some(joints.len() - 1)
                });
            }
        }
        let unmoved = PerBone::splat(Affine3A::IDENTITY);
        Rerig { joints, moves: unmoved, after_binding: unmoved }
    }

    /// Turns or scales a bone, with all below it, about its joint.
    pub fn change(mut self, top: Bone, change: Affine3A) -> Rerig {
        let joint = self.moves[top].transform_point3(place(top));
        let about = Affine3A::from_translation(joint) * change * Affine3A::from_translation(-joint);
        Bone::ALL
            .into_iter()
            .filter(|&bone| is_under(bone, top))
            .for_each(|bone| self.moves[bone] = about * self.moves[bone]);
        self
    }

    /// Points both upper arms this many degrees below the horizontal.
    pub fn with_arms_at(self, degrees: f32) -> Rerig {
        Side::BOTH.into_iter().fold(self, |rerig, side| {
            let from = (place(side.lower_arm()) - place(side.upper_arm())).normalize();
            let to = Vec3::new(side.sign() * degrees.to_radians().cos(), -degrees.to_radians().sin(), 0.0);
            rerig.change(side.upper_arm(), Affine3A::from_quat(Quat::from_rotation_arc(from, to)))
        })
    }

    /// The changes so far become a pose that the nodes were left in.
    pub fn left_posed(self) -> Rerig {
        Rerig { moves: self.after_binding, after_binding: self.moves, ..self }
    }

    pub fn nameless(mut self) -> Rerig {
        self.joints.iter_mut().enumerate().for_each(|(index, joint)| joint.name = format!("Bone.{index:03}"));
        self
    }

    /// Each joint has axes of its own.
    fn model_from_joint(&self, index: usize) -> Affine3A {
        let at = self.joints[index].place.map_or(Vec3::ZERO, |(bone, along)| {
            let beyond = || 2.0 * place(bone) - place(bone.parent().unwrap());
            let next = Bone::ALL.into_iter().find(|child| child.parent() == Some(bone)).map_or_else(beyond, place);
            self.moves[bone].transform_point3(place(bone).lerp(next, along))
        });
        let turn = index as f32;
        Affine3A::from_rotation_translation(Quat::from_euler(glam::EulerRot::XYZ, turn, 2.3 * turn, 0.7 * turn), at)
    }

    pub fn glb(&self) -> Glb {
        let mut glb = plain(Glb::ada());
        let posed = |index: usize| {
            self.joints[index].place.map_or(Affine3A::IDENTITY, |(bone, _)| self.after_binding[bone])
                * self.model_from_joint(index)
        };
        let node = |(index, joint): (usize, &Joint)| {
            let parent_from_joint = joint.parent.map_or(Affine3A::IDENTITY, posed).inverse() * posed(index);
            let children: Value =
                (0..self.joints.len()).filter(|&child| self.joints[child].parent == Some(index)).collect();
            json!({"name": joint.name, "matrix": Mat4::from(parent_from_joint).to_cols_array(), "children": children})
        };
        let mut nodes: Vec<Value> = self.joints.iter().enumerate().map(node).collect();
        let mut roots: Vec<usize> = (0..nodes.len()).filter(|&index| self.joints[index].parent.is_none()).collect();

        let (old, model_from_old) = (glb.json["nodes"].take(), ADA.armature.skeleton.rest_matrices());
        let (mut bound, mut skins) =
            (Vec::from_iter(ADA.geometry.joints.iter().filter(|it| it.halfway.is_none())).into_iter(), Vec::new());
        for name in ["face", "body"] {
            let holder = old.as_array().unwrap().iter().find(|node| node["name"] == name).unwrap();
            let count =
                glb.json["skins"][holder["skin"].as_u64().unwrap() as usize]["joints"].as_array().unwrap().len();
            if bound.len() > 0 {
                let rebind = |joint: &pml_characters::Joint| {
                    let bone = ADA.armature.rig.as_ref().unwrap().owner(joint.node).unwrap();
                    let taker = |bone| self.joints.iter().rposition(|it| it.has_skin && it.place.unwrap().0 == bone);
                    let new = std::iter::successors(Some(bone), |bone| bone.parent()).find_map(taker).unwrap();
                    (
                        new,
                        self.model_from_joint(new).inverse()
                            * self.moves[bone]
                            * model_from_old[joint.node]
                            * joint.node_from_mesh,
                    )
                };
                let mut joints: Vec<_> = bound.by_ref().take(count).map(rebind).collect();
                // Exporters list the joints that have no weights too.
                let model_from_mesh = self.model_from_joint(joints[0].0) * joints[0].1;
                let unweighted =
                    Vec::from_iter((0..self.joints.len()).filter(|index| joints.iter().all(|it| it.0 != *index)));
                joints.extend(
                    unweighted
                        .into_iter()
                        .map(|index| (index, self.model_from_joint(index).inverse() * model_from_mesh)),
                );
                let matrices = add_matrices(&mut glb, joints.iter().map(|it| it.1));
                skins.push(
                    json!({"joints": Value::from_iter(joints.iter().map(|it| it.0)), "inverseBindMatrices": matrices}),
                );
            }
            roots.push(nodes.len());
            nodes.push(json!({"name": name, "mesh": holder["mesh"], "skin": skins.len() - 1}));
        }
        (glb.json["nodes"], glb.json["skins"], glb.json["scenes"]) =
            (nodes.into(), skins.into(), json!([{"nodes": roots}]));
        glb
    }
}

/// Returns their accessor.
fn add_matrices(glb: &mut Glb, matrices: impl Iterator<Item = Affine3A>) -> usize {
    let numbers: Vec<f32> = matrices.flat_map(|matrix| Mat4::from(matrix).to_cols_array()).collect();
    let view = json!({"buffer": 0, "byteOffset": glb.binary.len(), "byteLength": 4 * numbers.len()});
    glb.binary.extend(bytemuck::cast_slice(&numbers));
    glb.json["buffers"][0]["byteLength"] = glb.binary.len().into();
    let mut add = |list: &str, item| {
        let items = glb.json[list].as_array_mut().unwrap();
        items.push(item);
        items.len() - 1
    };
    let view = add("bufferViews", view);
    add("accessors", json!({"bufferView": view, "componentType": 5126, "type": "MAT4", "count": numbers.len() / 16}))
}
