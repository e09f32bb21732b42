//! Writes `<background>`, `<lighting>` and `<theme>`.

use super::colour;
use crate::xml::Element;
use crate::*;

pub(super) fn decor(element: Element, it: &DecorDefinition) -> Element {
    let element = match &it.kind {
        DecorKind::Background(BackgroundDefinition::Src(src)) => element.with("src", src),
        DecorKind::Background(BackgroundDefinition::Colour(plain)) => element.with("colour", colour(*plain)),
        DecorKind::Lighting(it) => element
            .with_some("look", it.look)
            .with_some("environment", it.environment.as_ref())
            .with_some("yaw", it.yaw)
            .with_some("intensity", it.intensity)
            .with_children(it.lamps.iter().map(lamp)),
        DecorKind::Theme(it) => text_style(element, &it.controls)
            .with_some("accent", it.accent.map(colour))
            .with_some("font", it.font.as_ref())
            .with_some("keyboard", it.keyboard.as_ref())
            .with_children(it.subtitles.iter().map(|style| text_style(Element::new("subtitles"), style))),
    };
    element.with_some("visible", it.visible)
}

fn lamp(it: &LampDefinition) -> Element {
    let element = Element::new("lamp").with("type", it.kind).with_some("yaw", it.yaw).with_some("pitch", it.pitch);
    element.with_some("colour", it.colour.map(colour)).with_some("intensity", it.intensity)
}

fn text_style(element: Element, it: &TextStyle) -> Element {
    let element = element.with_some("colour", it.colour.map(colour)).with_some("background", it.background.map(colour));
    element.with_some("size", it.size).with_some("place", it.place)
}
