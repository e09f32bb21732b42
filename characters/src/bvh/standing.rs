//! BVH says nothing of units, axes, the floor or a neutral pose, so they are worked out from the take itself.

use glam::{Affine3A, Mat3, Quat, Vec3};
use pml_motion::{Bone, Clip, Joints, PerBone, Property, Rig, Side, Skeleton, Transform};

use crate::{Geometry, humanoid};

/// What the skeleton is scaled to, in metres.
const LEG: f32 = 0.85;
const LOWEST_ANKLE: f32 = 0.06;
/// How many frames are looked at.
const SAMPLES: usize = 200;
/// Radians. With a part further than this from a standing figure's, a pose is no use as the rest.
const WORST_REST: f32 = 0.7;

type Bones = [(Bone, usize)];

/// Leaves the skeleton standing on y = 0 and facing +Z, in metres, and the clip starting there. `None` if it is no
/// humanoid, and then nothing changes.
pub(crate) fn normalise(skeleton: &mut Skeleton, clip: &mut Clip) -> Option<Rig> {
    let zero = skeleton.rest_locals();
    let frames = sample(skeleton, clip);
    let mut tried = [&zero].into_iter().chain(frames.iter().step_by(SAMPLES / 8));
    let bones = tried.find_map(|locals| find_bones(resting(skeleton, locals)))?;
    let figure = |locals: &[Transform]| Figure::new(skeleton, locals, &bones);

    // With no rotations, the bones of some skeletons all lie along one axis. The most upright frame then has to do.
    let is_pose = figure(&zero).faults().iter().all(|&angle| angle < WORST_REST);
    let awkwardness = |locals: &[Transform]| figure(locals).faults().iter().sum::<f32>();
    let rest = if is_pose { &zero } else { frames.iter().min_by(|a, b| awkwardness(a).total_cmp(&awkwardness(b)))? };
    let (at_rest, first) = (figure(rest), figure(&frames[0]));
    let up = take_up(&frames.iter().map(|locals| figure(locals)).collect::<Vec<_>>(), &at_rest);
    let (rest_scale, take_scale) = (LEG / at_rest.leg(), LEG / first.leg());
    if !(rest_scale.is_normal() && take_scale.is_normal()) {
        return None;
    }

    let mut standing = resting(skeleton, rest);
    let turn = at_rest.upright(nearest_axis(at_rest.up(), 0.9).unwrap_or(at_rest.up()));
    for node in &mut standing.nodes {
        node.rest.translation *= rest_scale;
        if node.parent.is_none() {
            (node.rest.translation, node.rest.rotation) = (turn * node.rest.translation, turn * node.rest.rotation);
        }
    }
    close_legs(&mut standing, &bones);
    stand_on_floor(&mut standing, &bones);
    let rig = Rig::new(&standing, &bones, &[]).ok()?;
    *skeleton = standing;

    let turn = first.upright(up);
    let start = (turn * first.pelvis() * take_scale).with_y(0.0);
    move_clip(clip, skeleton, take_scale, turn, rig.body.joints[Bone::LeftUpperLeg].z * Vec3::Z - start);
    let floor = floor(skeleton, clip, &rig);
    move_clip(clip, skeleton, 1.0, Quat::IDENTITY, Vec3::NEG_Y * floor);
    Some(rig)
}

/// Frames at even intervals, from the first.
fn sample(skeleton: &Skeleton, clip: &Clip) -> Vec<Vec<Transform>> {
    let at = |index: usize| {
        let mut locals = skeleton.rest_locals();
        clip.sample(clip.duration() * index as f32 / SAMPLES as f32, &mut locals, &mut []);
        locals
    };
    (0..SAMPLES).map(at).collect()
}

fn resting(skeleton: &Skeleton, locals: &[Transform]) -> Skeleton {
    let mut skeleton = skeleton.clone();
    skeleton.nodes.iter_mut().zip(locals).for_each(|(node, local)| node.rest = *local);
    skeleton
}

fn find_bones(skeleton: Skeleton) -> Option<Vec<(Bone, usize)>> {
    let mut armature = pml_motion::Armature::new(skeleton, Vec::new(), None);
    let rig =
        humanoid::find_rig(&serde_json::Value::Null, &[], &mut armature, &mut Geometry::default(), &[], &[]).ok()??;
    Some(rig.bones().collect())
}

/// Where the bones are in one pose.
struct Figure(PerBone<Vec3>);

impl Figure {
    fn new(skeleton: &Skeleton, locals: &[Transform], bones: &Bones) -> Figure {
        let (mut places, mut model_from_node) = (PerBone::splat(Vec3::ZERO), Vec::new());
        skeleton.to_world(Affine3A::IDENTITY, locals, &mut model_from_node);
        bones.iter().for_each(|&(bone, node)| places[bone] = model_from_node[node].translation.into());
        Figure(places)
    }

    fn toward(&self, from: Bone, to: Bone) -> Vec3 {
        (self.0[to] - self.0[from]).normalize_or_zero()
    }

    fn leg(&self) -> f32 {
        let knee = self.0[Bone::LeftLowerLeg];
        knee.distance(self.0[Bone::LeftUpperLeg]) + knee.distance(self.0[Bone::LeftFoot])
    }

    fn pelvis(&self) -> Vec3 {
        self.0[Bone::LeftUpperLeg].midpoint(self.0[Bone::RightUpperLeg])
    }

    fn feet(&self) -> Vec3 {
        self.0[Bone::LeftFoot].midpoint(self.0[Bone::RightFoot])
    }

    fn up(&self) -> Vec3 {
        (self.0[Bone::Head] - self.feet()).normalize_or(Vec3::Y)
    }

    /// The turn that takes `up` to Y and then has the figure face +Z.
    fn upright(&self, up: Vec3) -> Quat {
        let across =
            self.toward(Bone::RightUpperLeg, Bone::LeftUpperLeg) + self.toward(Bone::RightUpperArm, Bone::LeftUpperArm);
        let left = across.reject_from_normalized(up).try_normalize().unwrap_or_else(|| up.any_orthonormal_vector());
        Quat::from_mat3(&Mat3::from_cols(left, up, left.cross(up))).normalize().inverse()
    }

    /// The angles by which it falls short of standing straight and symmetrical.
    fn faults(&self) -> [f32; 8] {
        let angle = |a: Vec3, b: Vec3| a.dot(b).clamp(-1.0, 1.0).acos();
        let (up, left) = (
            (self.0[Bone::Head] - self.pelvis()).normalize_or_zero(),
            self.toward(Bone::RightUpperLeg, Bone::LeftUpperLeg),
        );
        let thighs = Side::BOTH.map(|side| self.toward(side.lower_leg(), side.upper_leg()));
        let shins = Side::BOTH.map(|side| self.toward(side.foot(), side.lower_leg()));
        let arms = Side::BOTH.map(|side| self.toward(side.upper_arm(), side.hand()));
        [
            angle(thighs[0], up),
            angle(thighs[1], up),
            angle(shins[0], up),
            angle(shins[1], up),
            angle(self.toward(Bone::RightUpperArm, Bone::LeftUpperArm), left),
            angle(arms[0].reflect(left), arms[1]),
            up.dot(left).abs(),
            // Arms that are folded or raised leave their twist in doubt.
            0.25 * angle(arms[0], self.toward(Bone::LeftUpperArm, Bone::LeftLowerArm)) + arms[0].dot(up).max(0.0),
        ]
    }
}

fn nearest_axis(direction: Vec3, least_cosine: f32) -> Option<Vec3> {
    let axis = direction.abs().max_position();
    (direction[axis].abs() > least_cosine).then(|| Vec3::AXES[axis] * direction[axis].signum())
}

/// Y or Z. A figure that lies along the other one has its feet on the floor all the same.
fn take_up(figures: &[Figure], at_rest: &Figure) -> Vec3 {
    let mean = |of: fn(&Figure) -> Vec3| figures.iter().map(of).sum::<Vec3>() / figures.len() as f32;
    let usual = nearest_axis(at_rest.up(), 0.9).filter(|&axis| axis == Vec3::Z).unwrap_or(Vec3::Y);
    let height = |axis: Vec3| mean(Figure::feet).dot(axis).abs();
    let is_floor = |axis: Vec3| height(axis) < 0.25 * at_rest.leg();
    let shown = nearest_axis(mean(Figure::up), 0.8).filter(|axis| [Vec3::Y, Vec3::Z].contains(axis));
    shown.filter(|&axis| axis == Vec3::Y || is_floor(axis) && !is_floor(usual)).unwrap_or(usual)
}

/// Legs that rest wide apart, as CMU's do, are turned out with their feet. The rig takes the soles to be flat.
fn close_legs(skeleton: &mut Skeleton, bones: &Bones) {
    let (figure, model_from_node) = (Figure::new(skeleton, &skeleton.rest_locals(), bones), skeleton.rest_matrices());
    for side in Side::BOTH {
        let leg = figure.toward(side.upper_leg(), side.foot());
        let spread = leg.x.atan2(-leg.y);
        if let Some(&(_, node)) = bones.iter().find(|it| it.0 == side.upper_leg() && spread.abs() > 0.2) {
            let axis = model_from_node[node].inverse().transform_vector3(Vec3::Z).normalize();
            skeleton.nodes[node].rest.rotation *= Quat::from_axis_angle(axis, -spread);
        }
    }
}

fn stand_on_floor(skeleton: &mut Skeleton, bones: &Bones) {
    let figure = Figure::new(skeleton, &skeleton.rest_locals(), bones);
    let has_toes = bones.iter().any(|it| it.0 == Bone::LeftToes);
    let toes = if has_toes { figure.0[Bone::LeftToes].y - 0.01 } else { f32::MAX };
    let floor = toes.min(figure.feet().y - LOWEST_ANKLE).max(figure.feet().y - 3.0 * LOWEST_ANKLE);
    let below = figure.0[Bone::Hips].with_y(floor);
    skeleton.nodes.iter_mut().filter(|node| node.parent.is_none()).for_each(|root| root.rest.translation -= below);
}

/// Scales the take, then turns it, then shifts it.
fn move_clip(clip: &mut Clip, skeleton: &Skeleton, scale: f32, turn: Quat, shift: Vec3) {
    for channel in &mut clip.channels {
        let is_root = |node: usize| skeleton.nodes[node].parent.is_none();
        match channel.property {
            Property::Translation(node) if is_root(node) => {
                for key in channel.values.as_chunks_mut().0 {
                    *key = (turn * Vec3::from_array(*key) * scale + shift).to_array();
                }
            }
            Property::Translation(_) => channel.values.iter_mut().for_each(|value| *value *= scale),
            Property::Rotation(node) if is_root(node) => {
                for key in channel.values.as_chunks_mut().0 {
                    *key = (turn * Quat::from_array(*key)).to_array();
                }
            }
            _ => {}
        }
    }
}

/// The usual height of the body's lowest part, among the frames in which it is down.
fn floor(skeleton: &Skeleton, clip: &Clip, rig: &Rig) -> f32 {
    let mut character_from_node = Vec::new();
    let clearance = |locals: Vec<Transform>| {
        skeleton.to_world(rig.character_from_model(), &locals, &mut character_from_node);
        Joints::new(&rig.body, &rig.to_pose(&character_from_node)).clearance(&rig.body)
    };
    let mut heights: Vec<f32> = sample(skeleton, clip).into_iter().map(clearance).collect();
    heights.sort_by(f32::total_cmp);
    let down = heights.partition_point(|&height| height < heights[SAMPLES / 20] + 0.06);
    heights[down / 2]
}
