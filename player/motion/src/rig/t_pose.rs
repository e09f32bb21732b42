//! From whatever pose, axes and units a model rests in to the T-pose in character space.

use glam::{Affine3A, Mat3, Mat3A, Quat, Vec3, vec3};

use super::RigError;
use crate::body::THUMB;
use crate::ik::{frame, twist_angle};
use crate::{Bone, PerBone, Side};

/// A rest position for each bone that the model has.
type RestJoints = PerBone<Option<Vec3>>;

/// Finds `character_from_model`. `frames` are the axes of the nodes above the hips, in model space.
pub(super) fn stand_upright(
    joints: &RestJoints,
    frames: &[Mat3A],
    surface: &[(Vec3, usize)],
    has_feet: bool,
) -> Result<Affine3A, RigError> {
    let at = |bone| joints[bone].unwrap_or_default();
    if let Some(bone) = Bone::ALL.into_iter().find(|&bone| !at(bone).is_finite()) {
        return Err(RigError::Degenerate(bone));
    }
    let feet = at(Bone::LeftFoot).midpoint(at(Bone::RightFoot));
    let size = feet.distance(at(Bone::Head));
    for side in Side::BOTH {
        let limbs = [
            (side.upper_arm(), side.lower_arm()),
            (side.lower_arm(), side.hand()),
            (side.upper_leg(), side.lower_leg()),
            (side.lower_leg(), side.foot()),
            (Bone::Hips, Bone::Head),
        ];
        if let Some((bone, _)) = limbs.into_iter().find(|&(from, to)| at(from).distance(at(to)) <= size * 1e-3) {
            return Err(RigError::Degenerate(bone));
        }
    }
    let up = (at(Bone::Head) - feet).try_normalize().ok_or(RigError::Degenerate(Bone::Hips))?;
    let up = snap_to_axis(up, frames, 0.93);
    let across = (at(Bone::LeftUpperArm) - at(Bone::RightUpperArm)).reject_from_normalized(up);
    let left = snap_to_axis(across.try_normalize().ok_or(RigError::Degenerate(Bone::LeftShoulder))?, frames, 0.995);
    let left = left.reject_from_normalized(up).normalize();
    // Decimetres, centimetres and millimetres are told by a size that no humanoid has.
    let scale = 10.0_f32.powi(match size {
        400.0.. => -3,
        20.0.. => -2,
        8.0.. => -1,
        ..0.04 => 2,
        _ => 0,
    });
    // A head by itself is modelled at any size.
    let scale = if has_feet || (0.9..2.2).contains(&(size * scale)) { scale } else { 1.5 / size };
    let turned = Affine3A::from_mat3(Mat3::from_cols(left, up, left.cross(up)).transpose() * scale);

    let ankle = turned.transform_point3(feet).y;
    let lowest = surface.iter().map(|(point, _)| turned.transform_point3(*point).y).fold(f32::INFINITY, f32::min);
    let is_sole = |y: f32| (0.0..0.22 * size * scale).contains(&(ankle - y));
    let floor = [lowest, 0.0].into_iter().find(|&y| has_feet && is_sole(y)).unwrap_or(ankle - 0.05 * size * scale);
    let hips = turned.transform_point3(at(Bone::Hips));
    Ok(Affine3A::from_translation(-hips.with_y(floor)) * turned)
}

/// A body that leans a little still stands along an axis of the model or of a root: the nearest within `cosine`.
fn snap_to_axis(direction: Vec3, frames: &[Mat3A], cosine: f32) -> Vec3 {
    let nearest = |frame: &Mat3A| {
        let axes = Vec3::AXES.map(|axis| (*frame * axis).normalize_or_zero());
        let axis = axes[Vec3::from(axes.map(|axis| axis.dot(direction).abs())).max_position()];
        axis * axis.dot(direction).signum()
    };
    // The model's own axes have a head start of about 3 degrees: a root may be tilted just as the body leans.
    let own = nearest(&Mat3A::IDENTITY);
    let others = frames.iter().map(nearest).map(|axis| (axis, axis.angle_between(direction) + 0.05));
    let best = others.fold((own, own.angle_between(direction)), |best, it| if it.1 < best.1 { it } else { best }).0;
    if best.dot(direction) > cosine { best } else { direction }
}

/// For each bone, the move from its rest to the T-pose, in character space.
pub(super) fn straighten(joints: &RestJoints) -> PerBone<Affine3A> {
    let mut turns = PerBone::splat(None);
    for side in Side::BOTH {
        straighten_arm(joints, side, &mut turns);
        straighten_leg(joints, side, &mut turns);
    }
    let mut moves = PerBone::splat(Affine3A::IDENTITY);
    for bone in Bone::ALL {
        let inherited = bone.parent().map_or(Affine3A::IDENTITY, |parent| moves[parent]);
        moves[bone] = match (turns[bone], joints[bone]) {
            (Some(turn), Some(joint)) => {
                Affine3A::from_rotation_translation(turn, inherited.transform_point3(joint) - turn * joint)
            }
            _ => inherited,
        };
    }
    // Straight legs are longer than spread ones: lift the body so that the soles stay on the floor.
    let ankle = joints[Bone::LeftFoot].unwrap_or_default();
    let lift = Affine3A::from_translation(Vec3::Y * (ankle.y - moves[Bone::LeftFoot].transform_point3(ankle).y));
    PerBone(moves.0.map(|bone_move| lift * bone_move))
}

fn direction(joints: &RestJoints, from: Bone, to: Bone) -> Option<Vec3> {
    (joints[to]? - joints[from]?).try_normalize()
}

/// `turn`, followed by the shortest turn that then takes `from` to `to`.
fn then_aim(turn: Quat, from: Vec3, to: Vec3) -> Quat {
    Quat::from_rotation_arc((turn * from).normalize(), to) * turn
}

fn straighten_arm(joints: &RestJoints, side: Side, turns: &mut PerBone<Option<Quat>>) {
    let out = Vec3::X * side.sign();
    let upper = direction(joints, side.upper_arm(), side.lower_arm()).unwrap_or(out);
    let lower = direction(joints, side.lower_arm(), side.hand()).unwrap_or(out);
    // A clearly bent elbow shows which way it folds; in the T-pose that is forward.
    let upper_turn = if upper.angle_between(lower) > 0.35 {
        frame(out, Vec3::Z) * frame(upper, lower).inverse()
    } else {
        then_aim(Quat::IDENTITY, upper, out)
    };
    let mut lower_turn = then_aim(upper_turn, lower, out);

    let knuckle = |finger: usize| side.finger(finger)[0];
    let along = [2, 1, 3].into_iter().find_map(|finger| direction(joints, side.hand(), knuckle(finger)));
    let across = [4, 3, 2].into_iter().find_map(|finger| direction(joints, knuckle(finger), knuckle(1)));
    // A mitten has only its thumb to tell where the palm faces.
    let thumb = side.finger(0).into_iter().rev().find_map(|bone| direction(joints, side.hand(), bone));
    let hand_turn = match (along, across, thumb) {
        (Some(along), Some(across), _) => frame(out, Vec3::Z) * frame(along, across).inverse(),
        (_, _, Some(thumb)) => frame(out, THUMB) * frame(along.unwrap_or(lower), thumb).inverse(),
        _ => lower_turn,
    };
    lower_turn = Quat::from_axis_angle(out, twist_angle(hand_turn * lower_turn.inverse(), out) / 2.0) * lower_turn;
    turns[side.upper_arm()] = Some(upper_turn);
    turns[side.lower_arm()] = Some(lower_turn);
    turns[side.hand()] = Some(hand_turn);

    for finger in 0..5 {
        let straight = if finger == 0 { (THUMB * vec3(side.sign(), 1.0, 1.0)).normalize() } else { out };
        let mut turn = hand_turn;
        for pair in side.finger(finger).windows(2) {
            let Some(segment) = direction(joints, pair[0], pair[1]) else { break };
            turn = then_aim(turn, segment, straight);
            turns[pair[0]] = Some(turn);
        }
    }
}

fn straighten_leg(joints: &RestJoints, side: Side, turns: &mut PerBone<Option<Quat>>) {
    let upper = direction(joints, side.upper_leg(), side.lower_leg()).unwrap_or(Vec3::NEG_Y);
    let lower = direction(joints, side.lower_leg(), side.foot()).unwrap_or(Vec3::NEG_Y);
    let upper_turn = then_aim(Quat::IDENTITY, upper, Vec3::NEG_Y);
    turns[side.upper_leg()] = Some(upper_turn);
    turns[side.lower_leg()] = Some(then_aim(upper_turn, lower, Vec3::NEG_Y));
    // The sole is flat at rest, so the foot only turns to point ahead.
    let toes = direction(joints, side.foot(), side.toes()).filter(|toes| toes.z > 0.3).unwrap_or(Vec3::Z);
    turns[side.foot()] = Some(Quat::from_rotation_y(-toes.x.atan2(toes.z)));
}
