//! Writes one made-up performance as BVH, in the conventions of different tools, and as a VRM animation.

use std::fmt::Write;

use base64::Engine;
use glam::{EulerRot, Quat, Vec3, vec3};
use serde_json::json;

pub const SECONDS: f32 = 3.0;
const FRAMES: usize = 91;
const THIGH: f32 = 0.5;
const SHIN: f32 = 0.35;

/// Names as Mixamo and as VRM have them, the depth in the hierarchy, and the offset in the T-pose, in metres.
const JOINTS: [(&str, &str, usize, Vec3); 19] = [
    ("Hips", "hips", 0, vec3(0.0, 1.05, 0.0)),
    ("LeftUpLeg", "leftUpperLeg", 1, vec3(0.1, -0.13, 0.0)),
    ("LeftLeg", "leftLowerLeg", 2, vec3(0.0, -THIGH, 0.0)),
    ("LeftFoot", "leftFoot", 3, vec3(0.0, -SHIN, 0.0)),
    ("LeftToeBase", "leftToes", 4, vec3(0.0, -0.06, 0.13)),
    ("RightUpLeg", "rightUpperLeg", 1, vec3(-0.1, -0.13, 0.0)),
    ("RightLeg", "rightLowerLeg", 2, vec3(0.0, -THIGH, 0.0)),
    ("RightFoot", "rightFoot", 3, vec3(0.0, -SHIN, 0.0)),
    ("RightToeBase", "rightToes", 4, vec3(0.0, -0.06, 0.13)),
    ("Spine", "spine", 1, vec3(0.0, 0.1, 0.0)),
    ("Spine1", "chest", 2, vec3(0.0, 0.15, 0.0)),
    ("Neck", "neck", 3, vec3(0.0, 0.2, 0.0)),
    ("Head", "head", 4, vec3(0.0, 0.1, 0.0)),
    ("LeftArm", "leftUpperArm", 3, vec3(0.18, 0.15, 0.0)),
    ("LeftForeArm", "leftLowerArm", 4, vec3(0.28, 0.0, 0.0)),
    ("LeftHand", "leftHand", 5, vec3(0.25, 0.0, 0.0)),
    ("RightArm", "rightUpperArm", 3, vec3(-0.18, 0.15, 0.0)),
    ("RightForeArm", "rightLowerArm", 4, vec3(-0.28, 0.0, 0.0)),
    ("RightHand", "rightHand", 5, vec3(-0.25, 0.0, 0.0)),
];

fn parent(joint: usize) -> Option<usize> {
    (0..joint).rfind(|&above| JOINTS[above].2 < JOINTS[joint].2)
}

/// A bone's turn from the T-pose, in world space. The performer stands with lowered arms, and from 1 to 2 seconds
/// squats with the right arm held forward.
pub fn turn(bone: &str, seconds: f32) -> Quat {
    let amount = (2.0 - 2.0 * (seconds - 1.5).abs()).clamp(0.0, 1.0);
    match bone {
        "leftUpperLeg" | "rightUpperLeg" => Quat::from_rotation_x(-amount),
        "leftLowerLeg" | "rightLowerLeg" => Quat::from_rotation_x(0.6 * amount),
        "leftUpperArm" | "leftLowerArm" | "leftHand" => Quat::from_rotation_z(-0.9),
        "rightUpperArm" | "rightLowerArm" | "rightHand" => {
            Quat::from_rotation_z(0.9).slerp(Quat::from_rotation_y(1.3), amount)
        }
        _ => Quat::IDENTITY,
    }
}

/// Such that the feet stay where they are.
fn hips(seconds: f32) -> Vec3 {
    let leg = turn("leftUpperLeg", seconds) * JOINTS[2].3 + turn("leftLowerLeg", seconds) * JOINTS[3].3;
    JOINTS[0].3 + Vec3::NEG_Y * (THIGH + SHIN) - leg
}

#[derive(Clone, Copy)]
pub struct Style {
    /// In one metre.
    pub units: f32,
    pub file_from_world: Quat,
    pub order: (EulerRot, [char; 3]),
    /// For a joint and the offset of its child, the turn from the T-pose to how it lies with all channels at zero.
    pub zero_pose: fn(&str, Vec3) -> Quat,
    /// The performer's place and heading in the room, at a share of the take.
    pub way: fn(f32) -> (Vec3, f32),
    pub opens_in_zero_pose: bool,
}

impl Style {
    pub const PLAIN: Style = Style {
        units: 100.0,
        file_from_world: Quat::IDENTITY,
        order: (EulerRot::ZXY, ['Z', 'X', 'Y']),
        zero_pose: |_, _| Quat::IDENTITY,
        way: |_| (Vec3::ZERO, 0.0),
        opens_in_zero_pose: false,
    };

    pub fn bvh(&self) -> String {
        let child = |joint: usize| {
            JOINTS.get(joint + 1).filter(|_| parent(joint + 1) == Some(joint)).map_or(JOINTS[joint].3, |it| it.3)
        };
        let zero = |joint: usize| self.file_from_world * (self.zero_pose)(JOINTS[joint].1, child(joint));
        let channels = self.order.1.map(|axis| format!("{axis}rotation")).join(" ");
        let mut text = String::from("HIERARCHY\n");
        for (joint, &(name, _, depth, offset)) in JOINTS.iter().enumerate() {
            let Vec3 { x, y, z } = parent(joint).map_or(Vec3::ZERO, |above| zero(above) * offset * self.units);
            let (kind, first) = if joint == 0 { ("ROOT", "6 Xposition Yposition Zposition") } else { ("JOINT", "3") };
            writeln!(text, "{kind} {name}\n{{\nOFFSET {x} {y} {z}\nCHANNELS {first} {channels}").unwrap();
            text += &"}\n".repeat(depth + 1 - JOINTS.get(joint + 1).map_or(0, |next| next.2));
        }
        let count = FRAMES + usize::from(self.opens_in_zero_pose);
        writeln!(text, "MOTION\nFrames: {count}\nFrame Time: {}", SECONDS / (FRAMES - 1) as f32).unwrap();
        text += &format!("{}\n", "0 ".repeat(3 + 3 * JOINTS.len())).repeat(count - FRAMES);
        for frame in 0..FRAMES {
            let share = frame as f32 / (FRAMES - 1) as f32;
            let ((place, yaw), seconds) = ((self.way)(share), share * SECONDS);
            let heading = Quat::from_rotation_y(yaw);
            let Vec3 { x, y, z } = self.file_from_world * (place + heading * hips(seconds)) * self.units;
            write!(text, "{x} {y} {z}").unwrap();
            let in_file =
                |joint: usize| self.file_from_world * heading * turn(JOINTS[joint].1, seconds) * zero(joint).inverse();
            for joint in 0..JOINTS.len() {
                let local = parent(joint).map_or(Quat::IDENTITY, in_file).inverse() * in_file(joint);
                let (a, b, c) = local.normalize().to_euler(self.order.0);
                write!(text, " {} {} {}", a.to_degrees(), b.to_degrees(), c.to_degrees()).unwrap();
            }
            text.push('\n');
        }
        text
    }
}

/// The same without the hips' translation, but happy and looking 20 degrees to the left throughout.
pub fn vrma() -> String {
    let (mut binary, mut accessors) = (Vec::new(), Vec::new());
    let mut accessor = |kind: &str, numbers: Vec<f32>| {
        accessors.push(
            json!({"bufferView": 0, "byteOffset": binary.len(), "componentType": 5126, "type": kind, "count": FRAMES}),
        );
        binary.extend(numbers.into_iter().flat_map(f32::to_le_bytes));
        accessors.len() - 1
    };
    let times = || (0..FRAMES).map(|frame| SECONDS * frame as f32 / (FRAMES - 1) as f32);
    let input = accessor("SCALAR", times().collect());
    let (mut nodes, mut bones, mut outputs) = (Vec::new(), json!({}), Vec::new());
    for (joint, &(_, bone, _, offset)) in JOINTS.iter().enumerate() {
        let children: Vec<_> = (0..JOINTS.len()).filter(|&it| parent(it) == Some(joint)).collect();
        nodes.push(json!({"translation": offset.to_array(), "children": children}));
        bones[bone] = json!({"node": joint});
        let above = parent(joint).map_or("", |it| JOINTS[it].1);
        let keys = times().flat_map(|seconds| (turn(above, seconds).inverse() * turn(bone, seconds)).to_array());
        outputs.push(("rotation", accessor("VEC4", keys.collect())));
    }
    outputs.push(("translation", accessor("VEC3", [0.5, 0.0, 0.0].repeat(FRAMES))));
    outputs.push(("rotation", accessor("VEC4", Quat::from_rotation_y(20_f32.to_radians()).to_array().repeat(FRAMES))));
    nodes.extend([json!({}), json!({})]);
    let samplers = outputs.iter().map(|(_, output)| json!({"input": input, "output": output}));
    let channels =
        outputs.iter().enumerate().map(|(it, (path, _))| json!({"sampler": it, "target": {"node": it, "path": path}}));
    let uri = format!("data:;base64,{}", base64::engine::general_purpose::STANDARD.encode(&binary));
    json!({
        "asset": {"version": "2.0"}, "nodes": nodes, "accessors": accessors,
        "buffers": [{"uri": uri, "byteLength": binary.len()}], "bufferViews": [{"buffer": 0, "byteLength": binary.len()}],
        "animations": [{"samplers": Vec::from_iter(samplers), "channels": Vec::from_iter(channels)}],
        "extensions": {"VRMC_vrm_animation": {
            "humanoid": {"humanBones": bones},
            "expressions": {"preset": {"happy": {"node": JOINTS.len()}}},
            "lookAt": {"node": JOINTS.len() + 1},
        }},
    })
    .to_string()
}
