//! 3ds Max writes a biped's clip with the skeleton in one of its frames, so that no neutral pose is left in the file.
//! Every biped's bones have the same axes, which lets a known one take its place.

use std::sync::Arc;

use glam::{Quat, Vec3};
use pml_motion::{Channel, Clip, Interpolation, Property, Skeleton};

/// Men's collar bones are longer than this share of their thighs, and women's shorter.
const BROAD: f32 = 0.29;

/// Stands a biped that rests in a frame at ease on y = 0. The clips gain what they took from that frame.
pub fn stand_at_ease(skeleton: &mut Skeleton, clips: &mut [Arc<Clip>]) -> Option<()> {
    let find = |bone: &str| skeleton.nodes.iter().position(|node| own_name(&node.name) == Some(bone));
    let (pelvis, toe, posed) = (find("Pelvis")?, find("L Toe0")?, skeleton.clone());
    let place = skeleton.rest_matrices();
    let distance = |from: &str, to: &str| Some(place[find(from)?].translation.distance(place[find(to)?].translation));
    let thigh = distance("L Thigh", "L Calf")?;
    let lopsidedness = [["L Hand", "R Hand"], ["L Foot", "R Foot"]].into_iter().map(|[left, right]| {
        Some(
            (distance(left, "Pelvis")? - distance(right, "Pelvis")?).abs()
                + (distance(left, "Head")? - distance(right, "Head")?).abs(),
        )
    });
    if lopsidedness.sum::<Option<f32>>()? < 2e-3 * thigh {
        return None;
    }
    let is_man = distance("L Clavicle", "L UpperArm")? > BROAD * thigh;

    let mut turns: Vec<Quat> = Vec::new();
    for node in &mut skeleton.nodes {
        let above = node.parent.map_or(Quat::IDENTITY, |parent| turns[parent]);
        if let Some(turn) = own_name(&node.name).and_then(|bone| at_ease(bone, is_man)) {
            node.rest.rotation = above.inverse() * turn;
        }
        turns.push(above * node.rest.rotation);
    }
    let place = skeleton.rest_matrices();
    let above = skeleton.nodes[pelvis].parent.map(|parent| place[parent]).unwrap_or_default();
    let lift = above.inverse().transform_vector3(Vec3::NEG_Y * place[toe].translation.y);
    skeleton.nodes[pelvis].rest.translation += if lift.is_finite() { lift } else { Vec3::ZERO };

    for clip in clips.iter_mut().map(Arc::make_mut) {
        let changed = posed.nodes.iter().enumerate().filter(|&(index, node)| node.rest != skeleton.nodes[index].rest);
        let rotations =
            changed.map(|(index, node)| (Property::Rotation(index), node.rest.rotation.to_array().to_vec()));
        let travel = (Property::Translation(pelvis), posed.nodes[pelvis].rest.translation.to_array().to_vec());
        for (property, values) in rotations.chain([travel]) {
            if clip.channels.iter().all(|channel| channel.property != property) {
                clip.channels.push(Channel { property, interpolation: Interpolation::Step, times: vec![0.0], values });
            }
        }
    }
    Some(())
}

/// `L Hand` of `Bip01 L Hand`.
fn own_name(node: &str) -> Option<&str> {
    Some(node.strip_prefix("Bip")?.split_once(' ')?.1)
}

/// In model space.
fn at_ease(bone: &str, is_man: bool) -> Option<Quat> {
    let left = bone.replacen("R ", "L ", 1);
    let mut lines = include_str!("biped.txt").lines().filter_map(|line| line.split_once(':'));
    let column = lines.find(|(name, _)| name.trim() == left)?.1.split('|').nth(usize::from(is_man))?;
    let mut radians = column.split_whitespace().filter_map(|degrees| degrees.parse().ok()).map(f32::to_radians);
    let turn = Quat::from_scaled_axis(Vec3::new(radians.next()?, radians.next()?, radians.next()?));
    // A right bone's X and Y are the mirror images of the left one's, and so its Z is not.
    Some(if left == bone {
        turn
    } else {
        Quat::from_xyzw(turn.x, -turn.y, -turn.z, turn.w) * Quat::from_rotation_y(std::f32::consts::PI)
    })
}
