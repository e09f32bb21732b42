//! `<theme>`: a whole palette that can be read, from the few colours that a brand has.

use std::sync::Arc;

use pml_characters::srgb;
use pml_messages::{Anchor, DEFAULT_THEME, Palette, Rgba, SubtitleStyle, Theme};
use pml_schema::{TextStyle, ThemeDefinition};
use skrifa::MetadataProvider;

use super::lighting::luminance;

const DARK: Rgba = DEFAULT_THEME.palette.on_accent;
const WHITE: Rgba = [255; 4];
/// The accent on a light card, where the usual one is too pale.
const BLUE: Rgba = [21, 101, 192, 255];
/// WCAG's least contrast for large text.
const LEGIBLE: f32 = 3.0;

pub(super) fn define(it: &ThemeDefinition, font: Option<Arc<Vec<u8>>>) -> Theme {
    let usual = DEFAULT_THEME.palette;
    let mut palette = colours(&it.controls).map_or(usual, |(ink, card)| {
        let toward_ink = |share| mix(card, ink, share);
        let (button, hovered, rule, faint) = (toward_ink(0.11), toward_ink(0.22), toward_ink(0.25), toward_ink(0.62));
        Palette { card, ink, button, hovered, rule, faint, ..usual }
    });
    palette.accent = it.accent.map_or(legible(usual.accent, palette.card, BLUE), opaque);
    palette.accent_ink = legible(palette.accent, palette.button, palette.ink);
    palette.on_accent = ink_for(palette.accent);

    let own = it.subtitles.clone().unwrap_or_default();
    let usual = (DEFAULT_THEME.subtitles.ink, DEFAULT_THEME.subtitles.plate);
    let (ink, plate) = colours(&own).or(colours(&it.controls)).unwrap_or(usual);
    Theme {
        palette,
        size: it.controls.size.unwrap_or(1.0),
        place: it.controls.place,
        font,
        keyboard: match &it.keyboard {
            Some(rows) if rows.eq_ignore_ascii_case("none") => "".into(),
            Some(rows) => rows.to_lowercase().into(),
            None => DEFAULT_THEME.keyboard.clone(),
        },
        subtitles: SubtitleStyle {
            plate,
            ink,
            speaker: legible(palette.accent, plate, ink),
            size: own.size.or(it.controls.size).unwrap_or(1.0),
            is_at_top: own.place == Some(Anchor::Top),
        },
    }
}

/// Whether the bytes are a font whose letters can be drawn.
pub(super) fn is_font(bytes: &[u8]) -> bool {
    use skrifa::instance::{LocationRef, Size};
    skrifa::FontRef::from_index(bytes, 0).is_ok_and(|font| {
        let fits = |table: &skrifa::raw::TableRecord| table.offset() as usize + table.length() as usize <= bytes.len();
        font.table_directory().table_records().iter().all(fits)
            && font.outline_glyphs().format().is_some()
            && font.charmap().has_map()
            && font.metrics(Size::unscaled(), LocationRef::default()).units_per_em >= 16
    })
}

/// Ink and background, if the style names either. The other is chosen to set it off.
fn colours(style: &TextStyle) -> Option<(Rgba, Rgba)> {
    let ink = style.colour.map(opaque);
    let behind = |ink| legible(DEFAULT_THEME.palette.card, ink, [255, 255, 255, 240]);
    let background = style.background.or(ink.map(behind))?;
    Some((ink.unwrap_or(ink_for(background)), background))
}

fn opaque([red, green, blue]: [u8; 3]) -> Rgba {
    [red, green, blue, 255]
}

fn mix(from: Rgba, to: Rgba, share: f32) -> Rgba {
    opaque([0, 1, 2].map(|at| (f32::from(from[at]) * (1.0 - share) + f32::from(to[at]) * share).round() as u8))
}

fn ink_for(background: Rgba) -> Rgba {
    if contrast(WHITE, background) >= 0.8 * contrast(DARK, background) { WHITE } else { DARK }
}

fn legible(colour: Rgba, beside: Rgba, otherwise: Rgba) -> Rgba {
    if contrast(colour, beside) >= LEGIBLE { colour } else { otherwise }
}

/// WCAG's ratio, from 1 to 21.
fn contrast(a: Rgba, b: Rgba) -> f32 {
    let [a, b] = [a, b].map(|colour| {
        let [red, green, blue, _] = colour.map(|channel| srgb::decode(f32::from(channel) / 255.0));
        luminance([red, green, blue].into()) + 0.05
    });
    a.max(b) / a.min(b)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_background_and_accent_give_text_that_can_be_read() {
        let levels = [0, 90, 128, 170, 255];
        let all = Vec::from_iter((0..125).map(|it| [levels[it % 5], levels[it / 5 % 5], levels[it / 25]]));
        for (background, accent) in all.iter().flat_map(|&it| all.iter().map(move |&accent| (opaque(it), accent))) {
            let controls = TextStyle { background: Some(background), ..TextStyle::default() };
            let theme = define(&ThemeDefinition { controls, accent: Some(accent), ..Default::default() }, None);
            let (it, subtitles) = (theme.palette, theme.subtitles);
            let pairs = [(it.ink, it.button), (it.accent_ink, it.button), (it.on_accent, it.accent)];
            for (ink, paper) in pairs.into_iter().chain([(subtitles.speaker, subtitles.plate)]) {
                assert!(contrast(ink, paper) >= LEGIBLE, "{ink:?} on {paper:?}");
            }
        }
    }
}
