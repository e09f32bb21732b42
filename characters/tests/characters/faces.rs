//! Speech, emotion, blinks and gaze on faces that have only some of Ada's morphs, under other names.

use std::sync::Arc;

use glam::{Quat, vec3};
use pml_characters::{Level, Model};
use pml_motion::{
    Animation, Bone, Expression, FaceControl, Liveliness, Movement, Performer, Role, Surroundings, Target, Utterance,
};
use serde_json::json;

use crate::families::{character_creator, mixamo, rocketbox, sparse};
use crate::glb::Glb;
use crate::rerig::{ADA, plain};
use crate::skeletons::performed;

fn load(glb: Glb) -> Model {
    Model::load_self_contained(&plain(glb).bytes()).unwrap()
}

/// Keeps only these of her morphs, under new names.
fn with_morphs(mut glb: Glb, names: &[(&str, &str)]) -> Model {
    glb.rename_morphs(|own| names.iter().find(|(from, _)| *from == own).map(|(_, to)| to.to_string()));
    load(glb)
}

/// A face in the middle of doing something.
struct Moment<'a>(&'a Model, Performer);

impl<'a> Moment<'a> {
    /// `faces` are standard shapes or the model's own morphs.
    fn of(model: &'a Model, phoneme: &str, faces: &[(&str, f32)], gaze: bool) -> Moment<'a> {
        let mut performer = Performer::new(model.armature.clone(), 0, Liveliness::default().stilled());
        if !phoneme.is_empty() {
            let mut utterance = Utterance::default();
            utterance.push(phoneme, 1200, true, None);
            performer.speak(0, utterance, 200.0);
        }
        let control = |name: &str| model.armature.morph(name).or(FaceControl::from_name(name)).unwrap();
        let face =
            Expression { weights: faces.iter().map(|&(name, weight)| (control(name), weight)).collect(), body: None };
        performer.play(0, Animation::new("face", Movement::Face(Arc::new(face)), Role::Face), None, 0.0);
        if gaze {
            performer.play(0, Animation::new("gaze", Movement::Gaze, Role::Gaze), Some(Target::ActiveCamera), 0.0);
        }
        let surroundings = Surroundings { locate: &|_| Some(vec3(0.5, 1.55, 2.0)), attention: None };
        (0..35).for_each(|frame| performer.step(f64::from(frame) * 20.0, &surroundings));
        Moment(model, performer)
    }

    /// By the name that the morph has on Ada, or else on this model.
    fn weight(&self, name: &str) -> f32 {
        let mut weights = Vec::new();
        self.1.write_morphs(&mut weights);
        weights[ADA.armature.find_morph(name).or(self.0.armature.find_morph(name)).unwrap()]
    }

    fn jaw_degrees(&self) -> f32 {
        let rotations = &self.1.joints().unwrap().rotations;
        (rotations[Bone::Head].inverse() * rotations[Bone::Jaw]).to_scaled_axis().x.to_degrees()
    }
}

fn saying<'a>(model: &'a Model, phoneme: &str) -> Moment<'a> {
    Moment::of(model, phoneme, &[], false)
}

fn showing<'a>(model: &'a Model, faces: &[(&str, f32)]) -> Moment<'a> {
    Moment::of(model, "", faces, false)
}

fn level(model: &Model, ability: &str) -> Level {
    model.abilities().into_iter().find(|it| it.name == ability).unwrap().level
}

const JOY: [(&str, f32); 4] =
    [("mouthSmileLeft", 0.75), ("mouthSmileRight", 0.75), ("cheekSquintLeft", 0.7), ("cheekSquintRight", 0.7)];

#[test]
fn both_versions_of_vrm_speak_feel_and_blink_by_their_expressions() {
    for model in [Glb::vrm0(), Glb::vrm1()].map(load) {
        assert_eq!((model.shortcomings(), &model.warnings[..]), (Vec::new(), &[][..]));
        assert!(saying(&model, "aa").weight("viseme_aa") > 0.7 && saying(&model, "uw").weight("viseme_U") > 0.7);
        assert!((0.2..0.6).contains(&saying(&model, "s").weight("viseme_I")));
        assert!(["aa", "ih", "ou", "ee", "oh"].iter().all(|vowel| saying(&model, "m").weight(vowel) == 0.0));
        let (joy, anger) = (showing(&model, &JOY), showing(&model, &[("browDownLeft", 1.0), ("browDownRight", 1.0)]));
        assert!(joy.weight("happy") > 0.7 && joy.weight("mouthSmileLeft") > 0.7 && joy.weight("angry") == 0.0);
        assert!(anger.weight("browDownLeft") > 0.8 && anger.weight("happy") + anger.weight("sad") == 0.0);
        let shut = showing(&model, &[("eyeBlinkLeft", 1.0), ("eyeBlinkRight", 1.0)]);
        let wink = showing(&model, &[("eyeBlinkLeft", 1.0)]);
        assert!(shut.weight("blink") > 0.99 && shut.weight("blinkLeft") < 0.01);
        assert!(wink.weight("blinkLeft") > 0.9 && wink.weight("eyeBlinkRight") < 0.1);
        assert!(showing(&model, &[("puff", 1.0)]).weight("cheekPuff") > 0.99);
    }
}

#[test]
fn vrm_expressions_are_binary_and_override_each_other() {
    let mut glb = Glb::vrm1();
    let expressions = &mut glb.json["extensions"]["VRMC_vrm"]["expressions"];
    expressions["preset"]["happy"]["isBinary"] = true.into();
    expressions["preset"]["happy"]["overrideBlink"] = "blend".into();
    expressions["preset"]["happy"]["overrideMouth"] = "block".into();
    expressions["preset"]["blinkLeft"]["isBinary"] = true.into();
    expressions["preset"]["sad"]["overrideBlink"] = "blend".into();
    expressions["custom"]["puff"]["overrideMouth"] = "block".into();
    expressions["custom"]["lost"] = json!({"morphTargetBinds": [{"node": 0, "index": 900, "weight": 1}]});
    let model = load(glb);
    assert_eq!(model.warnings, ["these expressions name morph targets that are missing: lost"]);
    let blink = |other, weight| showing(&model, &[("blink", 1.0), (other, weight)]).weight("blink");
    assert_eq!([blink("happy", 0.4), blink("happy", 0.6)], [1.0, 0.0]);
    assert!((blink("sad", 0.25) - 0.75).abs() < 0.01);
    assert_eq!(showing(&model, &[("blinkLeft", 1.0), ("sad", 0.1)]).weight("blinkLeft"), 0.0);
    assert_eq!(Moment::of(&model, "aa", &[("puff", 0.1)], false).weight("aa"), 0.0);
    assert!(Moment::of(&model, "aa", &JOY, false).weight("aa") > 0.7, "joy that nobody named gives way to speech");
}

#[test]
fn vrm_eyes_turn_as_their_author_allows_or_by_expressions() {
    let eye_turn = |model: &Model| {
        let (rig, rest, posed) = (
            model.armature.rig.as_ref().unwrap(),
            model.armature.skeleton.rest_matrices(),
            performed(model, Movement::Gaze),
        );
        let turn =
            |bone| rig.node(bone).map(|node| Quat::from_mat3a(&(posed[node] * rest[node].inverse()).matrix3)).unwrap();
        turn(Bone::Head).angle_between(turn(Bone::LeftEye)).to_degrees()
    };
    let mut glb = Glb::vrm1();
    let free = eye_turn(&load(glb.clone()));
    assert!(free > 10.0 && (free - eye_turn(&ADA)).abs() < 0.1, "{free}");
    glb.json["extensions"]["VRMC_vrm"]["lookAt"]["rangeMapHorizontalInner"]["outputScale"] = 10.into();
    for range in ["rangeMapVerticalDown", "rangeMapVerticalUp"] {
        glb.json["extensions"]["VRMC_vrm"]["lookAt"][range]["outputScale"] = 10.into();
    }
    assert!((eye_turn(&load(glb.clone())) - free / 9.0).abs() < 0.3, "{free} {}", eye_turn(&load(glb)));
    glb.json["extensions"]["VRMC_vrm"]["lookAt"]["rangeMapHorizontalInner"]["inputMaxValue"] = 5.into();
    assert!((eye_turn(&load(glb.clone())) - 10.0).abs() < 0.5);
    glb.json["extensions"]["VRMC_vrm"]["lookAt"]["rangeMapHorizontalOuter"] =
        json!({"inputMaxValue": 5, "outputScale": 0.6});
    glb.json["extensions"]["VRMC_vrm"]["lookAt"]["type"] = "expression".into();
    let model = load(glb);
    let looking = Moment::of(&model, "", &[], true);
    assert!(
        eye_turn(&model) < 0.1
            && (looking.weight("eyeLookOutLeft") - 0.6).abs() < 0.01
            && looking.weight("lookRight") == 0.0
    );
}

#[test]
fn lips_are_made_of_whatever_there_is() {
    let arkit = with_morphs(Glb::ada(), &["jawOpen", "mouthPucker"].map(|name| (name, name)));
    assert!(saying(&arkit, "aa").weight("jawOpen") > 0.4 && saying(&arkit, "uw").weight("mouthPucker") > 0.6);

    let lone = with_morphs(rocketbox().glb(), &[("jawOpen", "mouthOpen")]);
    let [wide, narrow, shut] = ["aa", "iy", "m"].map(|phoneme| saying(&lone, phoneme).weight("jawOpen"));
    assert!(wide > 0.6 && (0.1..0.3).contains(&narrow) && shut == 0.0, "{wide} {narrow} {shut}");
    assert!(saying(&lone, "aa").jaw_degrees().abs() < 0.01, "the mouth is not opened twice");

    let bone = with_morphs(rocketbox().glb(), &[]);
    assert!(saying(&bone, "aa").jaw_degrees() > 9.0 && saying(&bone, "m").jaw_degrees().abs() < 0.01);

    let names = [
        ("viseme_aa", "V_Open"),
        ("viseme_PP", "V_Explosive"),
        ("viseme_U", "V_Tight_O"),
        ("browDownLeft", "Brow_Drop_L"),
    ];
    let creator = with_morphs(character_creator().glb(), &names);
    assert!(saying(&creator, "m").weight("viseme_PP") > 0.9 && saying(&creator, "aa").jaw_degrees() > 9.0);
    assert!(showing(&creator, &[("browDownLeft", 1.0)]).weight("browDownLeft") > 0.99);
    assert_eq!(
        [&arkit, &lone, &bone, &creator].map(|it| level(it, "lips")),
        [Level::Works, Level::Partly, Level::Partly, Level::Works]
    );
}

#[test]
fn each_thing_that_is_missing_has_one_warning() {
    let warnings = |model: &Model| Vec::from_iter(model.shortcomings().into_iter().map(|(what, _)| what)).join("; ");
    assert_eq!(warnings(&ADA), "");
    let mut glb = mixamo("", 5).glb();
    glb.rename_morphs(|name| (!name.starts_with("eyeBlink")).then(|| name.into()));
    assert_eq!(warnings(&load(glb)), "no morph or bone closes its eyes, so it does not blink");

    let eyes_by_morphs = load(sparse().glb());
    assert_eq!(warnings(&eyes_by_morphs), "it has no finger bones, so its hands keep one shape");
    assert!(Moment::of(&eyes_by_morphs, "", &[], true).weight("eyeLookOutLeft") > 0.2);
    let mut toothless = sparse().glb();
    toothless.json["materials"]
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .for_each(|it| it["extras"]["surface"] = "plain".into());
    let faceless = with_morphs(toothless, &[]);
    assert!(faceless.shortcomings().len() == 2 && warnings(&faceless).contains("moves its face"));
}
