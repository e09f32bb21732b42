//! Ada's file with its JSON open to change, and VRM models made from it.

use pml_motion::Bone;
use serde_json::{Value, json};

#[derive(Clone)]
pub struct Glb {
    pub json: Value,
    pub binary: Vec<u8>,
}

/// VRM's presets, each as a sum of Ada's morphs: the name in VRM 1.0, the name in 0.x, the morphs.
const PRESETS: [(&str, &str, &[&str]); 16] = [
    ("aa", "a", &["viseme_aa"]),
    ("ih", "i", &["viseme_I"]),
    ("ou", "u", &["viseme_U"]),
    ("ee", "e", &["viseme_E"]),
    ("oh", "o", &["viseme_O"]),
    ("blink", "blink", &["eyeBlinkLeft", "eyeBlinkRight"]),
    ("blinkLeft", "blink_l", &["eyeBlinkLeft"]),
    ("blinkRight", "blink_r", &["eyeBlinkRight"]),
    ("happy", "joy", &["mouthSmileLeft", "mouthSmileRight", "cheekSquintLeft", "cheekSquintRight"]),
    ("angry", "angry", &["browDownLeft", "browDownRight", "noseSneerLeft", "noseSneerRight"]),
    ("sad", "sorrow", &["browInnerUp", "mouthFrownLeft", "mouthFrownRight"]),
    ("relaxed", "fun", &["mouthDimpleLeft", "mouthDimpleRight"]),
    ("lookUp", "lookup", &["eyeLookUpLeft", "eyeLookUpRight"]),
    ("lookDown", "lookdown", &["eyeLookDownLeft", "eyeLookDownRight"]),
    ("lookLeft", "lookleft", &["eyeLookOutLeft", "eyeLookInRight"]),
    ("lookRight", "lookright", &["eyeLookInLeft", "eyeLookOutRight"]),
];

/// The name of Ada's node for a bone, whether she has it or not.
pub fn node_name(bone: Bone) -> String {
    let mut name = bone.name().replacen("left", "Left", 1).replacen("right", "Right", 1);
    let fingers = [
        ("ThumbMetacarpal", "HandThumb1"),
        ("ThumbProximal", "HandThumb2"),
        ("ThumbDistal", "HandThumb3"),
        ("Index", "HandIndex"),
        ("Middle", "HandMiddle"),
        ("Ring", "HandRing"),
        ("Little", "HandPinky"),
        ("Proximal", "1"),
        ("Intermediate", "2"),
        ("Distal", "3"),
    ];
    let limbs =
        [("UpperArm", "Arm"), ("LowerArm", "ForeArm"), ("UpperLeg", "UpLeg"), ("LowerLeg", "Leg"), ("Toes", "ToeBase")];
    let trunk = [("upperChest", "Spine2"), ("chest", "Spine1")];
    for (from, to) in fingers.into_iter().chain(limbs).chain(trunk) {
        name = name.replace(from, to);
    }
    name[..1].to_uppercase() + &name[1..]
}

impl Glb {
    pub fn parse(bytes: &[u8]) -> Glb {
        let length = u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
        Glb { json: serde_json::from_slice(&bytes[20..20 + length]).unwrap(), binary: bytes[28 + length..].to_vec() }
    }

    pub fn ada() -> Glb {
        Glb::parse(include_bytes!("../../cast/ada/ada.glb"))
    }

    pub fn bytes(&self) -> Vec<u8> {
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let header = [*b"glTF", word(2), word(28 + text.len() + self.binary.len()), word(text.len()), *b"JSON"];
        [header.as_flattened(), &text, &word(self.binary.len()), b"BIN\0", &self.binary].concat()
    }

    pub fn node(&self, name: &str) -> Option<usize> {
        self.json["nodes"].as_array().unwrap().iter().position(|node| node["name"] == name)
    }

    /// The place of a morph among the targets of the face's mesh.
    pub fn target(&self, name: &str) -> usize {
        let names = self.json["meshes"][self.face_mesh()]["extras"]["targetNames"].as_array().unwrap();
        names.iter().position(|own| own == name).unwrap()
    }

    /// Gives each morph a new name; without one, a name that means nothing.
    pub fn rename_morphs(&mut self, name: impl Fn(&str) -> Option<String>) {
        let mesh = self.face_mesh();
        let names = self.json["meshes"][mesh]["extras"]["targetNames"].as_array_mut().unwrap();
        for (index, own) in names.iter_mut().enumerate() {
            *own = name(own.as_str().unwrap()).unwrap_or_else(|| format!("Key {index}")).into();
        }
    }

    /// Puts the whole scene under a new node.
    pub fn wrap(&mut self, mut root: Value) {
        root["children"] = self.json["scenes"][0]["nodes"].take();
        let nodes = self.json["nodes"].as_array_mut().unwrap();
        nodes.push(root);
        self.json["scenes"][0]["nodes"] = json!([nodes.len() - 1]);
    }

    /// Ada as VRM 1.0. Her morphs' names mean nothing, so only its expressions move her face.
    pub fn vrm1() -> Glb {
        let mut glb = Glb::ada();
        let face = glb.node("face").unwrap();
        let bones: Value = glb.bones().map(|(bone, node)| (bone.name(), json!({"node": node}))).collect();
        let bind = |morph: &&str| json!({"node": face, "index": glb.target(morph), "weight": 1.0});
        let expression = |morphs: &[&str]| json!({"morphTargetBinds": morphs.iter().map(bind).collect::<Value>()});
        let presets: Value = PRESETS.iter().map(|(name, _, morphs)| (*name, expression(morphs))).collect();
        let range = json!({"inputMaxValue": 90, "outputScale": 90});
        let vrm = json!({
            "specVersion": "1.0",
            "meta": {"name": "Ada", "authors": ["pml-player"], "licenseUrl": "https://vrm.dev/licenses/1.0/"},
            "humanoid": {"humanBones": bones},
            "expressions": {"preset": presets, "custom": {"puff": expression(&["cheekPuff"])}},
            "lookAt": {
                "type": "bone",
                "rangeMapHorizontalInner": range, "rangeMapHorizontalOuter": range,
                "rangeMapVerticalDown": range, "rangeMapVerticalUp": range,
            },
        });
        glb.extend("VRMC_vrm", vrm);
        glb.rename_morphs(|_| None);
        glb
    }

    /// The same as VRM 0.x, which faces -Z.
    pub fn vrm0() -> Glb {
        let mut glb = Glb::ada();
        let named = |bone: Bone| {
            bone.name().replace("ThumbProximal", "ThumbIntermediate").replace("ThumbMetacarpal", "ThumbProximal")
        };
        let bones: Value = glb.bones().map(|(bone, node)| json!({"bone": named(bone), "node": node})).collect();
        let bind = |morph: &&str| json!({"mesh": glb.face_mesh(), "index": glb.target(morph), "weight": 100});
        let group = |name: &str, preset: &str, morphs: &[&str]| {
            let binds: Value = morphs.iter().map(bind).collect();
            json!({"name": name, "presetName": preset, "binds": binds})
        };
        let presets = PRESETS.iter().map(|(_, name, morphs)| group(&name.to_uppercase(), name, morphs));
        let groups: Value = presets.chain([group("puff", "unknown", &["cheekPuff"])]).collect();
        let vrm = json!({
            "specVersion": "0.0",
            "humanoid": {"humanBones": bones},
            "blendShapeMaster": {"blendShapeGroups": groups},
        });
        glb.extend("VRM", vrm);
        glb.rename_morphs(|_| None);
        glb.wrap(json!({"name": "Root", "rotation": [0, 1, 0, 0]}));
        glb
    }

    /// Adds an extension of the whole file.
    pub fn extend(&mut self, name: &str, extension: Value) {
        self.json["extensions"][name] = extension;
        self.json["extensionsUsed"].as_array_mut().unwrap().push(name.into());
    }

    fn bones(&self) -> impl Iterator<Item = (Bone, usize)> {
        Bone::ALL.into_iter().filter_map(|bone| Some((bone, self.node(&node_name(bone))?)))
    }

    fn face_mesh(&self) -> usize {
        self.json["meshes"].as_array().unwrap().iter().position(|mesh| mesh["name"] == "face").unwrap()
    }
}
