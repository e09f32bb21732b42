//! From a BVH motion capture to a model that has a skeleton and one clip, but nothing to draw.

mod parse;
mod standing;

use std::{ops::Range, sync::Arc};

use glam::{Quat, Vec3};
use pml_motion::{Armature, Channel, Clip, Interpolation, Node, Property, Skeleton, Transform};

use self::parse::{Channel as Number, Take};
use crate::humanoid::NO_HUMANOID;
use crate::load::container;
use crate::{LoadError, Material, Model};

/// By its first word.
pub fn recognises(bytes: &[u8]) -> bool {
    pml_schema::text::preview(bytes, 1024).trim_start().to_ascii_uppercase().starts_with("HIERARCHY")
}

pub fn load(bytes: &[u8]) -> Result<Model, LoadError> {
    let mut warnings = Vec::new();
    let take = parse::parse(&container::decode(bytes)?, &mut warnings)?;
    let node = |joint: &parse::Joint| Node {
        name: joint.name.clone(),
        parent: joint.parent,
        rest: Transform { translation: joint.offset, ..Transform::IDENTITY },
    };
    let mut skeleton = Skeleton { nodes: take.joints.iter().map(node).collect() };
    let mut clip = clip(&take, frames(&take));
    let rig = standing::normalise(&mut skeleton, &mut clip);
    if rig.is_none() {
        warnings.push(format!("{NO_HUMANOID}: no hips, spine, head, arms and legs were found among its joints"));
    }
    Ok(Model {
        armature: Arc::new(Armature::new(skeleton, Vec::new(), rig)),
        clips: vec![Arc::new(clip)],
        geometry: Arc::default(),
        materials: vec![Material::default()],
        images: Vec::new(),
        bounds: Default::default(),
        warnings,
    })
}

/// Those that are motion. Many takes open with one frame in a T-pose, for tools that retarget by hand.
fn frames(take: &Take) -> Range<usize> {
    let count = take.numbers.len() / take.width;
    let leap = |frame: usize| {
        let turns = take.joints.iter().map(|it| rotation(take, it, frame).angle_between(rotation(take, it, frame + 1)));
        turns.fold(0.0, f32::max)
    };
    usize::from(count > 3 && leap(0) > 0.5 && leap(0) > 4.0 * leap(1).max(leap(2)))..count
}

/// Each turn is about an axis as the turns before it have left it.
fn rotation(take: &Take, joint: &parse::Joint, frame: usize) -> Quat {
    let turns = joint.channels.iter().filter_map(|&(channel, place)| {
        let Number::Rotation(axis) = channel else { return None };
        Some(Quat::from_axis_angle(Vec3::AXES[axis], take.numbers[frame * take.width + place].to_radians()))
    });
    turns.product::<Quat>().normalize()
}

fn translation(take: &Take, joint: &parse::Joint, frame: usize) -> Vec3 {
    let mut translation = joint.offset;
    for &(channel, place) in &joint.channels {
        if let Number::Position(axis) = channel {
            translation[axis] = take.numbers[frame * take.width + place];
        }
    }
    translation
}

/// A root gets a rotation and a translation whether it has channels for them or not.
fn clip(take: &Take, frames: Range<usize>) -> Clip {
    let times: Vec<f32> = (0..frames.len()).map(|frame| frame as f32 * take.frame_seconds).collect();
    let mut channels = Vec::new();
    let mut add = |property, values| {
        channels.push(Channel { property, interpolation: Interpolation::Linear, times: times.clone(), values });
    };
    for (node, joint) in take.joints.iter().enumerate() {
        let is_root = joint.parent.is_none();
        if is_root || joint.channels.iter().any(|it| matches!(it.0, Number::Rotation(_))) {
            add(Property::Rotation(node), frames.clone().flat_map(|it| rotation(take, joint, it).to_array()).collect());
        }
        // Positions replace the offset, unless they are all zero and so were meant to be added to it.
        let places = || frames.clone().map(|frame| translation(take, joint, frame));
        if is_root || places().any(|it| it != joint.offset) && places().any(|it| it != Vec3::ZERO) {
            add(Property::Translation(node), places().flat_map(|it| it.to_array()).collect());
        }
    }
    Clip { name: "0".into(), channels }
}
