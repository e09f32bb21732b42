//! Reads `<definitions>`.

use super::fields::{Context, Fields, once};
use super::speech::prosody;
use super::values::{self, amount, intensity, keyword, number, position, share, time};
use crate::xml::Element;
use crate::*;

const ELEMENTS: [&str; 16] = [
    "repository",
    "character",
    "object",
    "target",
    "camera",
    "image",
    "video",
    "audio",
    "menu",
    "slider",
    "textInput",
    "label",
    "background",
    "lighting",
    "theme",
    "undefine",
];

const CHARACTER_PARTS: [&str; 14] = [
    "voice",
    "pronounce",
    "bone",
    "morph",
    "dye",
    "viseme",
    "complexion",
    "clips",
    "multiPoses",
    "singlePose",
    "createSinglePose",
    "implicitPose",
    "idlePoses",
    "liveliness",
];

const POSES: [&str; 6] = ["clips", "multiPoses", "singlePose", "createSinglePose", "implicitPose", "idlePoses"];

pub(super) fn read(context: &Context, root: &Element, id: String) -> Definitions {
    context.element(root, |f| {
        f.optional_name("id");
        if f.exceeds(limits::DEFINITIONS, &[], "definitions in a document") {
            f.raw_children().for_each(drop);
            return Definitions { id, items: Vec::new(), source: context.source.clone() };
        }
        let items = f.children(&ELEMENTS).into_iter();
        let items = items.map(|(name, child)| context.element(child, |f| definition(name, f))).collect();
        Definitions { id, items, source: context.source.clone() }
    })
}

fn definition(element: &str, f: &mut Fields) -> Definition {
    let id = f.name(if element == "undefine" { "refId" } else { "id" });
    let kind = match (element, MediumKind::from_word(element)) {
        ("image", _) if f.has("title") && !f.has("src") => DefinitionKind::TitleSlide {
            title: f.required_string("title"),
            subtitle: f.string("subtitle"),
            object: f.optional_name("refId"),
        },
        (_, Some(kind)) => DefinitionKind::Medium { kind, src: f.src(), object: f.optional_name("refId") },
        ("repository", _) => {
            f.exceeds(limits::PATHS, &[], "paths in a repository");
            let paths = f.each("path", |f| f.src());
            if f.element.elements().next().is_none() {
                f.error("`<repository>` needs a `<path src>`");
            }
            DefinitionKind::Repository { paths }
        }
        ("character", _) => DefinitionKind::Character(Box::new(character(f))),
        ("object", _) => DefinitionKind::Object(object(f)),
        ("target", _) if f.has("refId") || f.has("at") => DefinitionKind::PictureTarget {
            picture: f.name("refId"),
            at: f.required("at", values::fractions).unwrap_or_default(),
        },
        ("background" | "lighting" | "theme", _) => DefinitionKind::Decor(Box::new(super::decor::read(element, f))),
        ("target", _) => DefinitionKind::Target { position: f.required("position", position).unwrap_or_default() },
        ("camera", _) => DefinitionKind::Camera(camera(f)),
        ("undefine", _) => DefinitionKind::Undefine,
        _ => DefinitionKind::Control(ControlDefinition {
            title: f.string("title"),
            place: f.optional("place", keyword),
            visible: f.optional("visible", values::switch),
            kind: control(element, f),
        }),
    };
    Definition { id, kind }
}

pub(super) fn placement(f: &mut Fields) -> Placement {
    Placement {
        position: f.optional("position", position),
        rotation: f.optional("rotation", values::rotation),
        scale: f.optional("scale", values::scale),
    }
}

fn character(f: &mut Fields) -> CharacterDefinition {
    let mut it = CharacterDefinition { src: f.optional_src("src"), placement: placement(f), ..Default::default() };
    f.exceeds(limits::POSES, &POSES, "poses and idle lists in a character");
    f.exceeds(limits::COMPLEXIONS, &["complexion"], "complexions in a character");
    for (name, child) in f.children(&CHARACTER_PARTS) {
        f.context.element(child, |f| match name {
            "voice" => {
                let (id, ref_id) = (f.optional_name("id"), f.optional_name("refId"));
                once(&mut it.voice, VoiceDefinition { id, ref_id, prosody: prosody(f) }, f);
            }
            "pronounce" => {
                it.pronunciations.push(Pronunciation { word: f.name("word").text, respelling: f.name("as").text });
            }
            "bone" => it.bones.push(BoneMapping { bone: f.name("id"), node: f.optional_name("refId") }),
            "morph" => it.morphs.push(MorphMapping {
                shape: f.name("id"),
                morph: f.name("refId"),
                intensity: f.optional("intensity", intensity),
            }),
            "dye" => it.dyes.push((f.name("refId"), f.required("colour", values::colour).unwrap_or_default())),
            "viseme" => it.visemes.extend(f.each("phoneme", |f| VisemeOverride {
                phoneme: f.name("id"),
                pose: f.name("refId"),
                intensity: f.optional("intensity", intensity),
            })),
            "complexion" => it.complexions.push(ComplexionDefinition {
                id: f.name("id"),
                material: f.optional_name("refId"),
                src: f.src(),
            }),
            "clips" => it.clip_folders.push(f.src()),
            "idlePoses" => it.idle_lists.push(idle_list(f)),
            "liveliness" => once(&mut it.liveliness, liveliness(f), f),
            _ => it.poses.push(pose(name, f)),
        });
    }
    it
}

fn object(f: &mut Fields) -> ObjectDefinition {
    let mut it = ObjectDefinition { src: f.src(), placement: placement(f), ..Default::default() };
    f.exceeds(limits::POSES, &POSES, "poses and idle lists in an object");
    for (name, child) in f.children(&["clips", "multiPoses", "idlePoses"]) {
        f.context.element(child, |f| match name {
            "clips" => it.clip_folders.push(f.src()),
            "idlePoses" => it.idle_lists.push(idle_list(f)),
            _ => it.poses.push(pose(name, f)),
        });
    }
    it
}

fn pose(element: &str, f: &mut Fields) -> PoseDefinition {
    let id = f.name("id");
    let kind = match element {
        "multiPoses" => PoseSource::Multi { src: f.src(), dur: f.optional("dur", time) },
        "singlePose" => PoseSource::Single { src: f.src(), dur: f.optional("dur", time) },
        "createSinglePose" => {
            PoseSource::Sum { parts: f.each("singlePose", weighted_pose), dur: f.optional("dur", time) }
        }
        _ => PoseSource::Implicit {
            kind: f.required("type", keyword).unwrap_or(ImplicitKind::Gaze),
            target: f.optional_name("target"),
        },
    };
    PoseDefinition { id, kind }
}

pub(super) fn weighted_pose(f: &mut Fields) -> (Name, f32) {
    (f.name("refId"), f.optional("intensity", share(-10.0..=10.0)).unwrap_or(1.0))
}

fn idle_list(f: &mut Fields) -> IdleListDefinition {
    let entries = f.each("multiPoses", |f| (f.name("refId"), f.optional("dur", time)));
    IdleListDefinition { id: f.name("id"), random: f.flag("random"), entries }
}

pub(super) fn amounts(f: &mut Fields) -> Amounts {
    Amounts {
        blink: f.optional("blink", amount),
        breathe: f.optional("breathe", amount),
        idle: f.optional("idle", amount),
        gaze: f.optional("gaze", amount),
        affect: f.optional("affect", amount),
        roam: f.optional("roam", amount),
        variation: f.optional("variation", amount),
        expressiveness: f.optional("expressiveness", amount),
        tempo: f.optional("tempo", share(0.1..=10.0)),
    }
}

fn liveliness(f: &mut Fields) -> LivelinessDefinition {
    LivelinessDefinition {
        amounts: amounts(f),
        repertoire: f.optional_src("repertoire"),
        scripts: f.optional_src("scripts"),
        display_rules: f.optional_src("displayRules"),
        gesticon: f.optional_src("gesticon"),
        sensors: f.each("sensor", |f| Sensor { id: f.name("id"), target: f.optional("target", share(0.0..=1.0)) }),
    }
}

fn camera(f: &mut Fields) -> CameraDefinition {
    let at = f.at("lookAt");
    let look_at = |text: &str| match read_point(text) {
        Some(_) => position(text).map(LookAt::Point),
        None => values::id(text).map(|text| LookAt::Target(Name { text, at })),
    };
    CameraDefinition {
        position: f.optional("position", position),
        look_at: f.optional("lookAt", look_at),
        fov: f.optional("fov", number(1.0..=170.0)),
        aspect: f.optional("aspect", number(0.1..=10.0)),
        shot: f.optional("shot", keyword),
    }
}

fn control(element: &str, f: &mut Fields) -> ControlKind {
    match element {
        "menu" => ControlKind::Menu {
            items: f.each("item", |f| {
                let label = f.text().split_whitespace().collect::<Vec<_>>().join(" ");
                MenuItem { value: f.string("value").unwrap_or_else(|| label.clone()), label }
            }),
        },
        "slider" => {
            let [min, max, value] = ["min", "max", "value"].map(|name| f.optional(name, number(-1e9..=1e9)));
            let (min, max) = (min.unwrap_or(0.0), max.unwrap_or(1.0));
            let value = value.unwrap_or(min);
            if min >= max || !(min..=max).contains(&value) {
                f.error(format!("a slider needs min < max and its value between them, not {min}, {max} and {value}"));
            }
            ControlKind::Slider { min, max, value, step: f.optional("step", number(1e-6..=1e9)) }
        }
        "textInput" => ControlKind::TextInput { value: f.string("value") },
        _ => ControlKind::Label { value: f.string("value") },
    }
}
