//! Subtitles and controls as JSON, for a viewer that shows them itself.

use std::sync::Arc;

use pml_messages::{ControlKind, DEFAULT_THEME, Frame, Id, Rgba, ShownControl, Subtitle, Theme};
use serde_json::{Value, json};

use crate::packet::{Content, Packet};

pub(crate) struct OverlayData {
    /// Since when it has been so.
    time_ms: f64,
    subtitles: Vec<Subtitle>,
    controls: Vec<ShownControl>,
    characters: Vec<Id>,
    theme: Option<Arc<Theme>>,
}

fn controls(frame: &Frame) -> impl Iterator<Item = &ShownControl> {
    frame.controls.iter().filter(|shown| !shown.is_leaving)
}

fn characters(frame: &Frame) -> impl Iterator<Item = &Id> {
    frame.instances.iter().filter(|instance| instance.is_character).map(|instance| &instance.id)
}

impl OverlayData {
    pub fn of(frame: &Frame) -> OverlayData {
        OverlayData {
            time_ms: frame.time_ms,
            subtitles: frame.subtitles.clone(),
            controls: controls(frame).cloned().collect(),
            characters: characters(frame).cloned().collect(),
            theme: frame.theme.clone(),
        }
    }

    /// A control that only fades is the same.
    pub fn is_of(&self, frame: &Frame) -> bool {
        let identity = |shown: &ShownControl| (Arc::as_ptr(&shown.control), shown.value.clone());
        self.subtitles == frame.subtitles
            && self.controls.iter().map(identity).eq(controls(frame).map(identity))
            && self.characters.iter().eq(characters(frame))
            && self.theme.as_ref().map(Arc::as_ptr) == frame.theme.as_ref().map(Arc::as_ptr)
    }

    pub fn packet(&self) -> Packet {
        let subtitle = |it: &Subtitle| json!({ "speaker": *it.speaker, "text": *it.text });
        let own = self.theme.as_deref().unwrap_or(&DEFAULT_THEME);
        let mut all = json!({
            "characters": self.characters.iter().map(|id| &**id).collect::<Vec<&str>>(),
            "subtitles": self.subtitles.iter().map(subtitle).collect::<Vec<_>>(),
            "controls": self.controls.iter().map(|it| control(it, own)).collect::<Vec<_>>(),
        });
        if self.theme.is_some() {
            all["theme"] = theme(own);
        }
        Packet { content: Content::Overlay, time_ms: self.time_ms, payload: Arc::new(all.to_string().into_bytes()) }
    }
}

fn control(ShownControl { control, value, .. }: &ShownControl, theme: &Theme) -> Value {
    let mut all = match &control.kind {
        ControlKind::Menu(items) => {
            let items: Vec<_> = items.iter().map(|item| json!({ "value": item.value, "label": item.label })).collect();
            json!({ "kind": "menu", "items": items })
        }
        ControlKind::Slider(scale) => {
            json!({ "kind": "slider", "min": scale.min, "max": scale.max, "step": scale.step })
        }
        ControlKind::TextInput => json!({ "kind": "textInput" }),
        ControlKind::Label => json!({ "kind": "label" }),
    };
    all["id"] = json!(*control.id);
    all["title"] = json!(control.title);
    all["place"] = json!(control.place_in(theme, false).to_string());
    all["portraitPlace"] = json!(control.place_in(theme, true).to_string());
    all["value"] = json!(**value);
    all
}

fn theme(Theme { palette, size, subtitles, .. }: &Theme) -> Value {
    let hex = |colour: Rgba| format!("#{:08x}", u32::from_be_bytes(colour));
    let colours = palette.map(hex);
    json!({
        "card": colours.card, "button": colours.button, "hovered": colours.hovered, "ink": colours.ink, "faint": colours.faint,
        "accent": colours.accent, "accentInk": colours.accent_ink, "onAccent": colours.on_accent, "size": size,
        "subtitlePlate": hex(subtitles.plate), "subtitleInk": hex(subtitles.ink), "subtitleSpeaker": hex(subtitles.speaker),
        "subtitleSize": subtitles.size, "subtitlePlace": if subtitles.is_at_top { "top" } else { "bottom" },
    })
}
