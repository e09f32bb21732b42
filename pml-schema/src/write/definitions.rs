//! Writes `<definitions>`.

use super::{colour, vector};
use crate::xml::Element;
use crate::*;

pub(super) fn root(it: &Definitions) -> Element {
    Element::new("definitions").with_id(&it.id).with_children(it.items.iter().map(definition))
}

fn definition(Definition { id, kind }: &Definition) -> Element {
    let element = Element::new(kind.element()).with(if *kind == DefinitionKind::Undefine { "refId" } else { "id" }, id);
    match kind {
        DefinitionKind::Repository { paths } => {
            element.with_children(paths.iter().map(|src| Element::new("path").with("src", src)))
        }
        DefinitionKind::Character(it) => character(element, it),
        DefinitionKind::Object(it) => element
            .with("src", &it.src)
            .with_placement(&it.placement)
            .with_children(it.clip_folders.iter().map(clip_folder))
            .with_children(it.poses.iter().map(pose))
            .with_children(it.idle_lists.iter().map(idle_list)),
        DefinitionKind::Target { position } => element.with("position", vector(*position)),
        DefinitionKind::PictureTarget { picture, at: [across, down] } => {
            element.with("refId", picture).with("at", format!("{across} {down}"))
        }
        DefinitionKind::TitleSlide { title, subtitle, object } => {
            element.with("title", title).with_some("subtitle", subtitle.as_ref()).with_some("refId", object.as_ref())
        }
        DefinitionKind::Decor(it) => super::decor::decor(element, it),
        DefinitionKind::Camera(it) => {
            let look_at = it.look_at.as_ref().map(|look_at| match look_at {
                LookAt::Target(name) => name.to_string(),
                LookAt::Point(point) => vector(*point),
            });
            let element = element.with_some("position", it.position.map(vector)).with_some("lookAt", look_at);
            element.with_some("fov", it.fov).with_some("aspect", it.aspect).with_some("shot", it.shot)
        }
        DefinitionKind::Medium { src, object, .. } => element.with("src", src).with_some("refId", object.as_ref()),
        DefinitionKind::Control(it) => {
            let element = element.with_some("title", it.title.as_ref()).with_some("place", it.place);
            control(element.with_some("visible", it.visible), &it.kind)
        }
        DefinitionKind::Undefine => element,
    }
}

fn character(element: Element, it: &CharacterDefinition) -> Element {
    let voice = |it: &VoiceDefinition| {
        let element = Element::new("voice").with_some("id", it.id.as_ref());
        element.with_some("refId", it.ref_id.as_ref()).with_prosody(&it.prosody)
    };
    let pronounce = |it: &Pronunciation| Element::new("pronounce").with("word", &it.word).with("as", &it.respelling);
    let bone = |it: &BoneMapping| Element::new("bone").with("id", &it.bone).with_some("refId", it.node.as_ref());
    let morph = |it: &MorphMapping| {
        Element::new("morph").with("id", &it.shape).with("refId", &it.morph).with_some("intensity", it.intensity)
    };
    let dye = |(material, dye): &(crate::Name, [u8; 3])| {
        Element::new("dye").with("refId", material).with("colour", colour(*dye))
    };
    let phoneme = |it: &VisemeOverride| {
        Element::new("phoneme").with("id", &it.phoneme).with("refId", &it.pose).with_some("intensity", it.intensity)
    };
    let visemes = Element::new("viseme").with_children(it.visemes.iter().map(phoneme));
    let complexion = |it: &ComplexionDefinition| {
        Element::new("complexion").with("id", &it.id).with_some("refId", it.material.as_ref()).with("src", &it.src)
    };
    element
        .with_some("src", it.src.as_ref())
        .with_placement(&it.placement)
        .with_children(it.voice.iter().map(voice))
        .with_children(it.pronunciations.iter().map(pronounce))
        .with_children(it.bones.iter().map(bone))
        .with_children(it.morphs.iter().map(morph))
        .with_children(it.dyes.iter().map(dye))
        .with_children((!it.visemes.is_empty()).then_some(visemes))
        .with_children(it.complexions.iter().map(complexion))
        .with_children(it.clip_folders.iter().map(clip_folder))
        .with_children(it.poses.iter().map(pose))
        .with_children(it.idle_lists.iter().map(idle_list))
        .with_children(it.liveliness.iter().map(liveliness))
}

fn clip_folder(src: &Name) -> Element {
    Element::new("clips").with("src", src)
}

fn pose(PoseDefinition { id, kind }: &PoseDefinition) -> Element {
    let named = |element| Element::new(element).with("id", id);
    match kind {
        PoseSource::Multi { src, dur } => named("multiPoses").with("src", src).with_some("dur", *dur),
        PoseSource::Single { src, dur } => named("singlePose").with("src", src).with_some("dur", *dur),
        PoseSource::Sum { parts, dur } => named("createSinglePose").with_some("dur", *dur).with_children(
            parts.iter().map(|(pose, weight)| Element::new("singlePose").with("refId", pose).with("intensity", weight)),
        ),
        PoseSource::Implicit { kind, target } => {
            named("implicitPose").with("type", kind).with_some("target", target.as_ref())
        }
    }
}

fn idle_list(it: &IdleListDefinition) -> Element {
    let entries = it.entries.iter();
    let entries = entries.map(|(pose, dur)| Element::new("multiPoses").with("refId", pose).with_some("dur", *dur));
    Element::new("idlePoses").with("id", &it.id).with_flag("random", it.random).with_children(entries)
}

fn liveliness(it: &LivelinessDefinition) -> Element {
    let sensor = |it: &Sensor| Element::new("sensor").with("id", &it.id).with_some("target", it.target);
    Element::new("liveliness")
        .with_amounts(&it.amounts)
        .with_some("repertoire", it.repertoire.as_ref())
        .with_some("scripts", it.scripts.as_ref())
        .with_some("displayRules", it.display_rules.as_ref())
        .with_some("gesticon", it.gesticon.as_ref())
        .with_children(it.sensors.iter().map(sensor))
}

fn control(element: Element, kind: &ControlKind) -> Element {
    match kind {
        ControlKind::Menu { items } => element
            .with_children(items.iter().map(|it| Element::new("item").with("value", &it.value).with_text(&it.label))),
        ControlKind::Slider { min, max, value, step } => {
            element.with("min", min).with("max", max).with("value", value).with_some("step", *step)
        }
        ControlKind::TextInput { value } | ControlKind::Label { value } => element.with_some("value", value.as_ref()),
    }
}
