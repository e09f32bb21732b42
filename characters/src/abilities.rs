//! What a model can do as a character, what it cannot, and how to mend that.

use pml_motion::{Armature, Bone, FaceControl, FaceUnit, Rig, Side, Viseme};

use crate::Model;
use crate::face_shapes::GENERATED;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ability {
    /// `body`, `fingers`, `lips`, `expressions`, `blinks`, `eyes` or `complexion`.
    pub name: &'static str,
    pub level: Level,
    /// How it works, or what is lacking.
    pub detail: String,
    /// Empty if there is nothing to mend.
    pub mend: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Works,
    Partly,
    Missing,
}

const FACE: [&str; 4] = ["lips", "expressions", "blinks", "eyes"];

impl Model {
    pub fn abilities(&self) -> Vec<Ability> {
        let armature = &*self.armature;
        let findings = [
            (
                "body",
                body(armature),
                if armature.rig.is_some() {
                    "if it has more limbs, name their bones with `<bone id=\"leftHand\" refId=\"NODE\"/>`"
                } else {
                    "name its bones with `<bone id=\"leftHand\" refId=\"NODE\"/>` in its `<character>`"
                },
            ),
            (
                "fingers",
                fingers(armature.rig.as_ref()),
                "rig them, or name them with `<bone id=\"leftIndexProximal\" refId=\"NODE\"/>`",
            ),
            (
                "lips",
                lips(armature),
                "export it with the Oculus visemes, or name a morph with `<morph id=\"aa\" refId=\"MORPH\"/>`",
            ),
            (
                "expressions",
                expressions(armature),
                "export it with ARKit's shapes, or name a morph with `<morph id=\"mouthSmile\" refId=\"MORPH\"/>`",
            ),
            (
                "blinks",
                blinks(armature),
                "name a morph that closes them with `<morph id=\"eyeBlink\" refId=\"MORPH\"/>`",
            ),
            (
                "eyes",
                eyes(armature),
                "give it eye bones or ARKit's eyeLook shapes, or name a bone with `<bone id=\"leftEye\" refId=\"NODE\"/>`",
            ),
            (
                "complexion",
                self.complexion(),
                "skin its head to the head's bone, or give it a `<complexion>` of your own",
            ),
        ];
        let ability = |(name, (level, detail), mend)| Ability {
            name,
            level,
            detail,
            mend: if level == Level::Works { "" } else { mend },
        };
        findings.into_iter().map(ability).collect()
    }

    /// One warning, with its mend, for each thing that a humanoid character cannot do at all. A face that is wholly
    /// still is one thing.
    pub fn shortcomings(&self) -> Vec<(String, &'static str)> {
        let mut missing = if self.armature.rig.is_some() { self.abilities() } else { Vec::new() };
        let is_handless = self.armature.rig.as_ref().is_some_and(|rig| hands(rig) == 0);
        missing.retain(|it| match it.name {
            "body" | "fingers" if is_handless => it.name == "body",
            _ => it.level == Level::Missing,
        });
        let is_faceless = FACE.iter().all(|part| missing.iter().any(|it| it.name == *part));
        missing.retain(|it| !(is_faceless && FACE.contains(&it.name)));
        let faceless = is_faceless.then(|| {
            let mend =
                "export it with ARKit's shapes or the Oculus visemes, or name its morphs with `<morph id refId>`";
            ("nothing was found that moves its face, so it has no lip sync, expressions or blinks".into(), mend)
        });
        missing.into_iter().map(|it| (it.detail, it.mend)).chain(faceless).collect()
    }

    fn complexion(&self) -> Finding {
        match self.find_material("face").zip(self.armature.rig.as_ref()) {
            Some((face, _)) => {
                (Level::Works, format!("blush, pallor and tears are painted on `{}`", self.materials[face].name))
            }
            None => (Level::Missing, "no skin was found on its head, so it neither blushes nor pales".into()),
        }
    }
}

type Finding = (Level, String);

fn body(armature: &Armature) -> Finding {
    let Some(rig) = &armature.rig else {
        return (Level::Missing, "it is no humanoid, so it plays only its own clips and morphs".into());
    };
    let bones = rig.body.present.iter().count();
    if !rig.body.is_whole() {
        let count =
            |limb: fn(Side) -> Bone| Side::BOTH.into_iter().filter(|&side| rig.node(limb(side)).is_some()).count();
        let arms = match (count(Side::lower_arm), hands(rig)) {
            (_, 0) => "it has no arms, so what gestures do with the hands is left out",
            (0, _) => "it has hands but no arms, so it gestures with those alone",
            (1, _) => "it has one arm, so what gestures do with the other is left out",
            _ => "it makes every gesture",
        };
        let legs = if count(Side::foot) == 0 { "; without legs, it floats at a person's height" } else { "" };
        return (Level::Partly, format!("{arms}{legs}"));
    }
    (
        Level::Works,
        format!(
            "{bones} of {} bones, {:.2} m tall: every gesture, walking and sitting",
            Bone::COUNT,
            rig.body.height()
        ),
    )
}

fn hands(rig: &Rig) -> usize {
    Side::BOTH.into_iter().filter(|side| rig.node(side.hand()).is_some()).count()
}

fn fingers(rig: Option<&Rig>) -> Finding {
    let knuckles = Side::BOTH.into_iter().flat_map(|side| (0..5).map(move |finger| side.finger(finger)[0]));
    match knuckles.filter(|&bone| rig.is_some_and(|rig| rig.node(bone).is_some())).count() {
        0 if rig.is_none() => (Level::Missing, "no hands were found".into()),
        0 if rig.is_some_and(|rig| hands(rig) == 0) => (Level::Missing, "it has no hands".into()),
        0 => (Level::Missing, "it has no finger bones, so its hands keep one shape".into()),
        10 => (Level::Works, "all ten".into()),
        count => (Level::Partly, format!("{count} of ten move")),
    }
}

fn has(armature: &Armature, unit: FaceUnit) -> bool {
    armature.has(FaceControl::Unit(unit))
}

fn lips(armature: &Armature) -> Finding {
    let sounds = Viseme::ALL[1..].iter().filter(|&&viseme| armature.has(FaceControl::Viseme(viseme))).count();
    let has_jaw = has(armature, FaceUnit::JawOpen);
    let rounds = has(armature, FaceUnit::MouthFunnel) || has(armature, FaceUnit::MouthPucker);
    let first = |control| armature.morphs_for(control).next();
    let opener = first(FaceControl::Viseme(Viseme::Aa)).or(first(FaceControl::Unit(FaceUnit::JawOpen)));
    match (sounds, opener) {
        (14, _) => (Level::Works, "morphs for every viseme".into()),
        (_, Some(morph)) if morph.starts_with(GENERATED) => {
            (Level::Partly, "the mouth only opens and closes, by a shape that is made from its teeth and lips".into())
        }
        (0, None) if armature.moves_jaw() && rounds => {
            (Level::Partly, "the jaw's bone opens the mouth, and the lips round and spread".into())
        }
        (0, _) if has_jaw && rounds => (Level::Works, "every viseme, made of ARKit's shapes".into()),
        _ if has_jaw && rounds => (Level::Works, format!("{sounds} visemes, and the others made of ARKit's shapes")),
        (3.., _) => (Level::Works, format!("{sounds} visemes, and the others mixed from them")),
        (_, Some(morph)) => (Level::Partly, format!("the mouth only opens and closes, by `{morph}`")),
        _ if armature.moves_jaw() => (Level::Partly, "the mouth only opens and closes, by the jaw's bone".into()),
        _ => (Level::Missing, "nothing opens its mouth, so it has no lip sync".into()),
    }
}

fn expressions(armature: &Armature) -> Finding {
    use FaceUnit::*;
    let parts: [(&str, &[FaceUnit]); 4] = [
        ("smile", &[MouthSmileLeft, MouthSmileRight]),
        ("look sad", &[MouthFrownLeft, MouthFrownRight, BrowInnerUp]),
        ("scowl", &[BrowDownLeft, BrowDownRight]),
        ("look surprised", &[BrowOuterUpLeft, BrowOuterUpRight, EyeWideLeft, EyeWideRight]),
    ];
    let lacking = parts.iter().filter(|(_, units)| !units.iter().any(|&unit| has(armature, unit)));
    let lacking: Vec<&str> = lacking.map(|&(name, _)| name).collect();
    let count = FaceUnit::ALL.into_iter().filter(|&unit| has(armature, unit)).count();
    match lacking.len() {
        0 if armature.morphs_for(FaceControl::Unit(MouthSmileLeft)).any(|it| it.starts_with(GENERATED)) => {
            (Level::Works, format!("{count} of ARKit's {} shapes, made from the bones of its face", FaceUnit::COUNT))
        }
        0 => (Level::Works, format!("morphs for {count} of ARKit's {} shapes", FaceUnit::COUNT)),
        4 => (Level::Missing, "no morph smiles or moves its brows, so its face shows no emotion".into()),
        _ => (Level::Partly, format!("it cannot {}", lacking.join(" or "))),
    }
}

fn blinks(armature: &Armature) -> Finding {
    let lids = [FaceUnit::EyeBlinkLeft, FaceUnit::EyeBlinkRight];
    match lids.map(|lid| armature.morphs_for(FaceControl::Unit(lid)).next()) {
        [Some(left), Some(_)] if left.starts_with(GENERATED) => (Level::Works, "by the bones of its lids".into()),
        [Some(left), Some(right)] if left == right => (Level::Works, format!("by `{left}`")),
        [Some(left), Some(right)] => (Level::Works, format!("by `{left}` and `{right}`")),
        [None, None] => (Level::Missing, "no morph or bone closes its eyes, so it does not blink".into()),
        _ => (Level::Partly, "only one eye closes".into()),
    }
}

fn eyes(armature: &Armature) -> Finding {
    use FaceUnit::*;
    if armature.rig.as_ref().is_some_and(Rig::turns_eyes) {
        return (Level::Works, "by bones".into());
    }
    let ways = [EyeLookUpLeft, EyeLookDownLeft, EyeLookInLeft, EyeLookOutLeft];
    match ways.into_iter().filter(|&way| has(armature, way)).count() {
        0 => (Level::Missing, "no bone or morph turns its eyes, so it looks with its head alone".into()),
        4 => (Level::Works, "by morphs".into()),
        count => (Level::Partly, format!("by morphs, in {count} of four directions")),
    }
}
