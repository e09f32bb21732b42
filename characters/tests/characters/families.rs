//! The skeletons of the common rigging tools, with their own names and hierarchies.

use crate::rerig::Rerig;

const FINGERS: [&str; 5] = ["Thumb", "Index", "Middle", "Ring", "Little"];

/// `joint` names a finger's joint from the finger and the joint, both from 0. `start` gives what it hangs from.
fn fingers(start: impl Fn(usize) -> String, joint: impl Fn(usize, usize) -> String) -> Vec<String> {
    let chain = |finger: usize| {
        let parts =
            if finger == 0 { ["Metacarpal", "Proximal", "Distal"] } else { ["Proximal", "Intermediate", "Distal"] };
        let joints = [0, 1, 2].map(|at| format!("{}={}{}", joint(finger, at), FINGERS[finger], parts[at]));
        format!("{}>{}", start(finger), joints.join(">"))
    };
    (0..5).map(chain).collect()
}

fn rig(sides: [&str; 2], body: &[&str], fingers: Vec<String>) -> Rerig {
    Rerig::new(sides, &Vec::from_iter(body.iter().map(|chain| chain.to_string()).chain(fingers)))
}

/// Ready Player Me and Avaturn have it without a prefix.
pub fn mixamo(prefix: &str, finger_count: usize) -> Rerig {
    let body = [
        "Hips=hips>Spine=spine>Spine1=chest>Spine2=upperChest>Neck=neck>Head=head>HeadTop_End@head:1",
        "Head>#Eye=Eye",
        "Spine2>#Shoulder=Shoulder>#Arm=UpperArm>#ForeArm=LowerArm>#Hand=Hand",
        "Hips>#UpLeg=UpperLeg>#Leg=LowerLeg>#Foot=Foot>#ToeBase=Toes>#Toe_End@Toes:0.3",
    ];
    let names = ["Thumb", "Index", "Middle", "Ring", "Pinky"];
    let mut fingers = fingers(|_| "#Hand".into(), |finger, at| format!("#Hand{}{}", names[finger], at + 1));
    fingers.truncate(finger_count);
    let mut rerig = rig(["Left", "Right"], &body, fingers);
    rerig.joints.iter_mut().for_each(|joint| joint.name.insert_str(0, prefix));
    rerig
}

pub fn vroid() -> Rerig {
    let body = [
        "Root>J_Bip_C_Hips=hips>J_Bip_C_Spine=spine>J_Bip_C_Chest=chest>J_Bip_C_UpperChest=upperChest",
        "J_Bip_C_UpperChest>J_Bip_C_Neck=neck>J_Bip_C_Head=head>J_Adj_#_FaceEye=Eye",
        "J_Bip_C_UpperChest>J_Bip_#_Shoulder=Shoulder>J_Bip_#_UpperArm=UpperArm>J_Bip_#_LowerArm=LowerArm>J_Bip_#_Hand=Hand",
        "J_Bip_C_Hips>J_Sec_#_Skirt0@UpperLeg:0>J_Sec_#_Skirt1@UpperLeg:0.4>J_Sec_#_Skirt2@UpperLeg:0.8>J_Sec_#_Skirt3@LowerLeg:0.3",
        "J_Bip_C_Hips>J_Bip_#_UpperLeg=UpperLeg>J_Bip_#_LowerLeg=LowerLeg>J_Bip_#_Foot=Foot>J_Bip_#_ToeBase=Toes",
    ];
    rig(
        ["L", "R"],
        &body,
        fingers(|_| "J_Bip_#_Hand".into(), |finger, at| format!("J_Bip_#_{}{}", FINGERS[finger], at + 1)),
    )
}

/// Unreal 5's mannequin: five spines, two necks, metacarpals, twist bones and controls.
pub fn unreal() -> Rerig {
    let body = [
        "root>ik_hand_root>ik_hand_#@Hand:0",
        "root>pelvis=hips>spine_01=spine>spine_02@spine:0.5>spine_03=chest>spine_04@chest:0.5>spine_05=upperChest",
        "spine_05>neck_01=neck>neck_02@neck:0.5>head=head>eye_#=Eye",
        "spine_05>clavicle_#=Shoulder>upperarm_#=UpperArm>lowerarm_#=LowerArm>hand_#=Hand",
        "upperarm_#>upperarm_twist_01_#@UpperArm:0.3",
        "lowerarm_#>lowerarm_twist_01_#@LowerArm:0.7",
        "pelvis>thigh_#=UpperLeg>calf_#=LowerLeg>foot_#=Foot>ball_#=Toes",
        "thigh_#>thigh_twist_01_#@UpperLeg:0.5!",
    ];
    let names = ["thumb", "index", "middle", "ring", "pinky"];
    let start = |finger: usize| match finger {
        0 => "hand_#".into(),
        _ => format!("hand_#>{}_metacarpal_#@Hand:0.5", names[finger]),
    };
    rig(["l", "r"], &body, fingers(start, |finger, at| format!("{}_0{}_#", names[finger], at + 1)))
}

/// Rigify's deforming bones as Blender exports them: limbs in two parts each, hanging from the root.
pub fn rigify() -> Rerig {
    let body = [
        "rig>DEF-spine=hips>DEF-spine.001=spine>DEF-spine.002=chest>DEF-spine.003=upperChest>DEF-spine.004=neck",
        "DEF-spine.004>DEF-spine.005@neck:0.5>DEF-spine.006=head",
        "rig>DEF-eye.#=Eye",
        "rig>DEF-shoulder.#=Shoulder",
        "rig>DEF-breast.#@upperChest:0.1!",
        "rig>DEF-upper_arm.#=UpperArm>DEF-upper_arm.#.001@UpperArm:0.5>DEF-forearm.#=LowerArm",
        "DEF-forearm.#>DEF-forearm.#.001@LowerArm:0.5>DEF-hand.#=Hand",
        "rig>DEF-thigh.#=UpperLeg>DEF-thigh.#.001@UpperLeg:0.5>DEF-shin.#=LowerLeg>DEF-shin.#.001@LowerLeg:0.5",
        "DEF-shin.#.001>DEF-foot.#=Foot>DEF-toe.#=Toes",
    ];
    let names = ["thumb", "f_index", "f_middle", "f_ring", "f_pinky"];
    let start = |finger: usize| format!("DEF-hand.#>DEF-palm.0{}.#@Hand:0.5", finger.max(1));
    rig(["L", "R"], &body, fingers(start, |finger, at| format!("DEF-{}.0{}.#", names[finger], at + 1)))
}

pub fn character_creator() -> Rerig {
    let body = [
        "BoneRoot>Hip=hips>Waist=spine>Spine01=chest>Spine02=upperChest>NeckTwist01=neck>NeckTwist02@neck:0.5>Head=head",
        "Head>FacialBone@head:0>JawRoot=jaw",
        "FacialBone>#_Eye=Eye",
        "Spine02>#_Clavicle=Shoulder>#_Upperarm=UpperArm>#_Forearm=LowerArm>#_Hand=Hand",
        "#_Forearm>#_ForearmTwist01@LowerArm:0>#_ForearmTwist02@LowerArm:0.5",
        "#_Forearm>#_ElbowShareBone@LowerArm:0",
        "Hip>Pelvis@hips:0!>#_Thigh=UpperLeg>#_Calf=LowerLeg>#_Foot=Foot>#_ToeBaseShareBone@Toes:0",
        "#_Foot>#_ToeBase=Toes",
        "#_Calf>#_CalfTwist01@LowerLeg:0!",
    ];
    let names = ["Thumb", "Index", "Mid", "Ring", "Pinky"];
    let mut rerig =
        rig(["L", "R"], &body, fingers(|_| "#_Hand".into(), |finger, at| format!("#_{}{}", names[finger], at + 1)));
    rerig.joints.iter_mut().for_each(|joint| joint.name.insert_str(0, "CC_Base_"));
    rerig
}

/// 3ds Max's biped: the thighs hang from the spine, and the arms from the neck.
pub fn rocketbox() -> Rerig {
    let body = [
        "@hips:0> Pelvis=hips> Spine=spine> Spine1=chest> Spine2=upperChest> Neck=neck> Head=head> MJaw=jaw",
        " Head> #EyeBlinkTop@Eye:0",
        " Head> #Eye=Eye",
        " Neck> # Clavicle=Shoulder> # UpperArm=UpperArm> # Forearm=LowerArm> # Hand=Hand",
        " Spine> # Thigh=UpperLeg> # Calf=LowerLeg> # Foot=Foot> # Toe0=Toes",
    ];
    let joint = |finger, at: usize| format!(" # Finger{finger}{}", ["", "1", "2"][at]);
    let mut rerig = rig(["L", "R"], &body, fingers(|_| " # Hand".into(), joint));
    rerig.joints.iter_mut().for_each(|joint| joint.name.insert_str(0, "Bip01"));
    rerig
}

/// A low-poly game rig: one spine, no neck, shoulders or fingers, and feet that hang from the root.
pub fn sparse() -> Rerig {
    let body = [
        "Root>Body=hips>Torso=spine>Head=head",
        "Torso>#_shoulder=UpperArm>#_elbow=LowerArm>#_wrist=Hand",
        "Body>#_hip=UpperLeg>#_knee=LowerLeg",
        "Root>#_foot=Foot",
    ];
    rig(["left", "right"], &body, Vec::new())
}
