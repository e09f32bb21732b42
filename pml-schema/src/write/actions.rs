//! Writes `<actions>`.

use crate::xml::Element;
use crate::*;

pub(super) fn root(it: &Actions) -> Element {
    let group = |it: &Group| {
        Element::new(it.kind.as_str()).with("refId", &it.ref_id).with_children(it.actions.iter().map(action))
    };
    let slot = |it: &Slot| Element::new("action").with("refId", &it.action).with("begin", it.begin).with("dur", it.dur);
    let schedule = |it: &Schedule| {
        Element::new("schedule").with_children([Element::new("par").with_children(it.slots.iter().map(slot))])
    };
    Element::new("actions")
        .with_id(&it.id)
        .with_flag("start", it.start)
        .with_some("mode", Some(it.mode).filter(|mode| *mode != Mode::default()))
        .with_some("onError", Some(it.on_error).filter(|on_error| *on_error != OnError::default()))
        .with_flag("keep", it.keep)
        .with_children(it.groups.iter().map(group))
        .with_children(it.schedule.iter().map(schedule))
}

fn action(it: &Action) -> Element {
    // In `alignTo`, an action called `null` would read as no action.
    let own = it.aligns.first().filter(|align| !align.to.eq_ignore_ascii_case("null"));
    let align = |it: &Align| Element::new("align").with("to", &it.to).with("type", it.relation);
    let sync = |it: &SyncPoint| {
        Element::new("sync")
            .with("point", &it.point)
            .with_some("to", Some(&it.to).filter(|to| !to.is_empty()))
            .with_some("offset", Some(it.offset).filter(|offset| *offset != 0 || it.to.is_empty()))
            .with_some("type", Some(it.bound).filter(|bound| *bound != Bound::At))
    };
    content(Element::new(it.kind.element()).with_id(&it.id), &it.kind)
        .with_some("alignTo", own.map(|align| &align.to))
        .with_some("alignType", own.map(|align| align.relation))
        .with_some("begin", it.begin)
        .with_flag("pliant", it.pliant)
        .with_children(it.aligns.iter().skip(own.iter().len()).map(align))
        .with_children(it.syncs.iter().map(sync))
}

fn content(element: Element, kind: &ActionKind) -> Element {
    match kind {
        ActionKind::Speak(it) => speak(element, it),
        ActionKind::Animate(it) => animate(element, it),
        ActionKind::Complexion { ref_id, intensity, dur } => {
            element.with("refId", ref_id).with_some("intensity", *intensity).with_some("dur", *dur)
        }
        ActionKind::Release { kind } => element.with_some("type", *kind),
        ActionKind::Affect { emotion, intensity, mood } => element
            .with_some("emotion", emotion.as_ref())
            .with_some("intensity", *intensity)
            .with_some("mood", mood.as_ref()),
        ActionKind::Liveliness(amounts) => element.with_amounts(amounts),
        ActionKind::StartIdleList { ref_id } | ActionKind::Media { ref_id, .. } => element.with("refId", ref_id),
        ActionKind::StopIdleList { ref_id } | ActionKind::Show { ref_id } | ActionKind::Hide { ref_id } => {
            element.with_some("refId", ref_id.as_ref())
        }
        ActionKind::Pause { dur } => element.with_some("dur", *dur),
        ActionKind::Transform { to, dur } => element.with_placement(to).with_some("dur", *dur),
        ActionKind::Body { target, .. } => element.with_some("target", target.as_ref()),
        ActionKind::SetCamera { ref_id, dur } => element.with("refId", ref_id).with_some("dur", *dur),
        ActionKind::SetValue { ref_id, value } => element.with("refId", ref_id).with("value", value),
    }
}

fn speak(element: Element, it: &Speak) -> Element {
    let text = |parts: &Vec<TextPart>| Element::new("text").with_speech(parts);
    let phoneme = |it: &Phoneme| Element::new("phoneme").with("refId", &it.ref_id).with("dur", it.dur);
    let word = |it: &crate::Timed| Element::new("word").with("begin", it.begin).with("dur", it.dur).with_text(&it.name);
    let viseme =
        |it: &crate::Timed| Element::new("viseme").with("refId", &it.name).with("begin", it.begin).with("dur", it.dur);
    let audio = |it: &SpeechAudio| {
        Element::new("audio")
            .with_some("src", it.src.as_ref())
            .with_some("dur", it.dur)
            .with_some("format", it.format)
            .with_some("rate", it.rate)
            .with_children(it.phonemes.iter().map(phoneme))
            .with_children(it.words.iter().map(word))
            .with_children(it.visemes.iter().map(viseme))
    };
    element
        .with_some("gestures", it.auto_gestures.then_some("auto"))
        .with_some("cues", it.is_verbatim.then_some("off"))
        .with_prosody(&it.prosody)
        .with_some("lang", it.lang.as_ref())
        .with_some("voice", it.voice.as_ref())
        .with_some("dur", it.dur)
        .with_flag("open", it.open)
        .with_children(it.text.iter().map(text))
        .with_children(it.audio.iter().map(audio))
        .with_children(it.appraisals.iter().filter_map(super::affect::appraisal))
}

fn animate(element: Element, it: &Animate) -> Element {
    let with_manner = |element: Element, it: &Manner| {
        element
            .with_some("intensity", it.intensity)
            .with_some("hand", it.hand)
            .with_some("target", it.target.as_ref())
            .with_some("influence", it.influence)
            .with_some("yaw", it.yaw)
            .with_some("pitch", it.pitch)
    };
    let sum = |it: &FaceSum| {
        let part =
            |(face, weight): &(Name, f32)| Element::new("singlePose").with("refId", face).with("intensity", weight);
        Element::new("createSinglePose").with_some("id", it.id.as_ref()).with_children(it.parts.iter().map(part))
    };
    let intent = |it: &Intent| {
        let element = Element::new(it.kind.as_str()).with_some("refId", it.ref_id.as_ref());
        with_manner(element.with_some("function", it.function.as_ref()), &it.manner)
    };
    let pose = |it: &Pose| {
        let element = Element::new(it.kind.as_str()).with_some("refId", it.ref_id.as_ref());
        with_manner(element.with_some("type", it.implicit), &it.manner)
    };
    element
        .with_some("dur", it.dur)
        .with_some("speed", it.speed)
        .with_some("track", it.track)
        .with_some("percent", it.percent)
        .with_flag("reverse", it.reverse)
        .with_some("repeat", it.repeat)
        .with_flag("hold", it.hold)
        .with_flag("shift", it.shift)
        .with_flag("evenly", it.evenly)
        .with_some("onset", it.onset)
        .with_some("offset", it.offset)
        .with_children(it.intent.iter().map(intent))
        .with_children(it.pose.iter().map(pose))
        .with_children(it.sum.iter().map(sum))
}
