//! All that motion knows about a model: its nodes, its morphs and, for a humanoid, its rig.

use crate::face_map::FaceMap;
use crate::{Bone, FaceControl, FaceHints, Rig, Secondary, Skeleton, Style};

#[derive(Clone, Debug)]
pub struct Armature {
    pub skeleton: Skeleton,
    /// Model-wide: targets of one name on several meshes are one morph.
    pub morph_names: Vec<String>,
    /// The weight of each morph when nothing drives it.
    pub rest_morph_weights: Vec<f32>,
    /// `None` for a prop, or a creature that is no humanoid.
    pub rig: Option<Rig>,
    pub secondary: Secondary,
    /// How a humanoid stands and talks.
    pub style: Style,
    /// In a VRM animation, the node that turns as the eyes do in the head.
    pub look_node: Option<usize>,
    /// What each morph is on a face.
    pub(crate) controls: Vec<FaceControl>,
    pub(crate) face: FaceMap,
}

impl Armature {
    /// `morphs` gives each morph's name and its weight at rest.
    pub fn new(skeleton: Skeleton, morphs: Vec<(String, f32)>, rig: Option<Rig>) -> Armature {
        let (morph_names, rest_morph_weights) = morphs.into_iter().unzip();
        let (secondary, look_node, controls, face) = Default::default();
        Armature {
            skeleton,
            morph_names,
            rest_morph_weights,
            rig,
            secondary,
            style: Style::USUAL,
            look_node,
            controls,
            face,
        }
        .with_face(FaceHints::default())
    }

    /// Works out anew what shows each part of a face.
    pub fn with_face(mut self, hints: FaceHints) -> Armature {
        let has_jaw = self.rig.as_ref().is_some_and(|rig| rig.node(Bone::Jaw).is_some());
        (self.face, self.controls) = FaceMap::new(&self.morph_names, hints, has_jaw);
        self
    }

    pub fn face_hints(&self) -> &FaceHints {
        &self.face.hints
    }

    /// What each morph shows.
    pub fn controls(&self) -> &[FaceControl] {
        &self.controls
    }

    /// The index of the morph of this name, preferring the exact letter case.
    pub fn find_morph(&self, name: &str) -> Option<usize> {
        let names = || self.morph_names.iter();
        names().position(|own| own == name).or_else(|| names().position(|own| own.eq_ignore_ascii_case(name)))
    }

    /// The control for the model's morph of this name.
    pub fn morph(&self, name: &str) -> Option<FaceControl> {
        self.find_morph(name).map(|index| self.controls[index])
    }

    /// Whether the model has a morph that is meant for `control`, which is one of ARKit's shapes or a viseme.
    pub fn has(&self, control: FaceControl) -> bool {
        self.face.has(control)
    }

    /// The names of those morphs.
    pub fn morphs_for(&self, control: FaceControl) -> impl Iterator<Item = &str> {
        self.face.shown.iter().filter(move |(own, _)| *own == control).map(|&(_, morph)| &*self.morph_names[morph])
    }

    /// Whether the mouth opens by the jaw's bone.
    pub fn moves_jaw(&self) -> bool {
        self.face.moves_jaw()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Of a model with these morphs, the ones that show `control`.
    fn showing(control: &str, morphs: &str) -> String {
        let morphs = morphs.split(' ').map(|name| (name.to_owned(), 0.0)).collect();
        let armature = Armature::new(Skeleton::default(), morphs, None);
        Vec::from_iter(armature.morphs_for(FaceControl::from_name(control).unwrap())).join(" ")
    }

    #[test]
    fn exporters_spellings_name_the_same_controls() {
        let spellings = [
            (
                "eyeBlinkLeft",
                "EyeBlinkLeft eyeBlink_L eyeBlink.L blendShape1.eyeBlink_L Eye_Blink_L A14_Eye_Blink_Left",
            ),
            (
                "eyeBlinkLeft",
                "blendShape1.AK_09_EyeBlinkLeft vrc.blink_left Fcl_EYE_Close_L BlinkL eyesClosed まばたき",
            ),
            ("PP", "viseme_PP vrc.v_pp AA_VI_01_PP V_Explosive B_M_P"),
            ("O", "viseme_O vrc.v_oh Face.M_F00_000_00_Fcl_MTH_O Tight-O お"),
            ("eyeLookInLeft", "Eye_L_Look_R lookRight"),
            ("jawOpen", "Jaw_Open mouthOpen MouthOpen h_teeth.t_MouthOpen_h facs_jnt_JawOpen AU_26_JawDrop AU27"),
            (
                "mouthSmileLeft",
                "h_expressions.LsmileOpen_h Genesis8Female__eCTRLMouthSmile facs_bs_MouthSmileLeft_div2",
            ),
            ("mouthSmileLeft", "AU12 AU12L AU_12_L_LipCornerPuller au12_left FACS_AU12_Lip_Corner_Puller 口角上げ"),
            ("eyeBlinkRight", "head.eCTRLEyesClosedR head__PHMEyesClosedR ReyeClose_h AU45_R AU43 ｳｨﾝｸ２右"),
            ("FF", "head__eCTRLvF facs_ctrl_vF FV_h azure_18"),
        ];
        for (control, names) in spellings {
            names.split(' ').for_each(|name| assert_eq!(showing(control, name), name, "{control}"));
        }
        assert_eq!(showing("aa", "Key_A Tongue_Open"), "");
        assert_eq!(showing("mouthSmileLeft", "AU12R AU1 AU120 Author_12 RsmileOpen_h"), "");
    }

    #[test]
    fn a_shape_under_several_names_moves_once_on_each_mesh() {
        assert_eq!(showing("jawOpen", "mouthOpen AK_25_JawOpen SR_21_Jaw_Open"), "AK_25_JawOpen");
        assert_eq!(showing("jawOpen", "head.jawOpen teeth.jawOpen"), "head.jawOpen teeth.jawOpen");
        assert_eq!(showing("aa", "body__eCTRLvAA lashes__eCTRLvAA"), "body__eCTRLvAA lashes__eCTRLvAA");
        assert_eq!(showing("mouthSmileLeft", "AU12 AU12_L AU12_R"), "AU12_L");
        assert_eq!(showing("mouthSmileLeft", "Fcl_ALL_Joy Fcl_MTH_Fun happy"), "Fcl_MTH_Fun");
        assert_eq!(showing("browInnerUp", "Brow_Raise_Inner_L Brow_Raise_Inner_R").split(' ').count(), 2);
    }
}
