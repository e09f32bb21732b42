//! Reads `<background>`, `<lighting>` and `<theme>`.

use super::fields::{Fields, once};
use super::values::{self, Invalid, colour, invalid, keyword, number, share};
use crate::*;

pub(super) fn read(element: &str, f: &mut Fields) -> DecorDefinition {
    let kind = match element {
        "background" => DecorKind::Background(background(f)),
        "lighting" => DecorKind::Lighting(lighting(f)),
        _ => DecorKind::Theme(theme(f)),
    };
    DecorDefinition { visible: f.optional("visible", values::switch), kind }
}

fn background(f: &mut Fields) -> BackgroundDefinition {
    if f.has("src") == f.has("colour") {
        f.error("`<background>` needs either a `src` or a `colour`");
    }
    let (src, colour) = (f.optional_src("src"), f.optional("colour", colour));
    src.map_or(BackgroundDefinition::Colour(colour.unwrap_or_default()), BackgroundDefinition::Src)
}

fn lighting(f: &mut Fields) -> LightingDefinition {
    if f.has("look") && f.has("environment") {
        f.error("`<lighting>` takes either a `look` or an `environment`");
    } else if f.has("yaw") && !f.has("environment") {
        f.error("this `yaw` turns an `environment`; to move a lamp, write `<lamp type yaw>`");
    }
    let mut seen = [None; 3];
    let lamps = f.each("lamp", |f| {
        let kind = f.required("type", keyword::<LampKind>);
        kind.inspect(|&kind| once(&mut seen[kind as usize], (), f));
        LampDefinition {
            kind: kind.unwrap_or(LampKind::Key),
            yaw: f.optional("yaw", number(-180.0..=180.0)),
            pitch: f.optional("pitch", number(-90.0..=90.0)),
            colour: f.optional("colour", colour),
            intensity: f.optional("intensity", share(0.0..=10.0)),
        }
    });
    LightingDefinition {
        look: f.optional("look", keyword),
        environment: f.optional_src("environment"),
        yaw: f.optional("yaw", number(-180.0..=180.0)),
        intensity: f.optional("intensity", share(0.0..=10.0)),
        lamps,
    }
}

fn theme(f: &mut Fields) -> ThemeDefinition {
    let mut subtitles = None;
    f.each("subtitles", |f| {
        let style = text_style(f, |text| match keyword(text) {
            Ok(place @ (Anchor::Top | Anchor::Bottom)) => Ok(place),
            _ => Err(values::unknown_word(["top", "bottom"])),
        });
        once(&mut subtitles, style, f);
    });
    ThemeDefinition {
        controls: text_style(f, keyword),
        accent: f.optional("accent", colour),
        font: f.optional_src("font"),
        keyboard: f.optional("keyboard", keyboard),
        subtitles,
    }
}

fn text_style(f: &mut Fields, place: impl FnOnce(&str) -> Result<Anchor, Invalid>) -> TextStyle {
    TextStyle {
        colour: f.optional("colour", colour),
        background: f.optional("background", values::colour_with_alpha),
        size: f.optional("size", share(0.5..=3.0)),
        place: f.optional("place", place),
    }
}

fn keyboard(text: &str) -> Result<String, Invalid> {
    let mut rows = text.split_whitespace();
    if rows.clone().count() > 5 || rows.any(|row| row.chars().count() > 16) {
        return invalid("is over the limit of 5 rows of 16 keys");
    }
    Ok(text.to_owned())
}
