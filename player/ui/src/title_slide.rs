//! A slide with nothing but a title, drawn without a graphics adapter.

use egui::{Color32, Painter, Rect, pos2, vec2};
use pml_messages::TitleSlide;

use crate::text::Text;
use crate::{palette, raster};

const PAPER: Color32 = Color32::from_rgb(250, 249, 246);
const INK: Color32 = Color32::from_rgb(24, 36, 58);
const FAINT: Color32 = Color32::from_rgb(92, 104, 124);
const ACCENT: Color32 = Color32::from_rgb(240, 160, 48);
/// In pixels.
const MARGIN: f32 = 170.0;

/// Its RGBA pixels.
pub fn draw_title(slide: &TitleSlide) -> Vec<u8> {
    let own = slide.theme.map(|theme| palette::colours(theme.palette));
    let is_usual = |theme: &pml_messages::Theme| theme.palette.card == pml_messages::DEFAULT_THEME.palette.card;
    let [paper, ink, faint] = match (slide.theme, own) {
        (Some(theme), Some(own)) if !is_usual(theme) => [own.card.to_opaque(), own.ink, own.faint],
        _ => [PAPER, INK, FAINT],
    };
    let paint = |painter: &Painter| {
        crate::text::fonts::install(painter.ctx(), slide.theme.and_then(|theme| theme.font.as_ref()));
        let [width, height] = TitleSlide::SIZE.map(|side| side as f32);
        let lay_out = |text, size, colour, most_rows| {
            Text { most_rows, ..Text::new(text, size, colour) }.lay_out(painter, width - 2.0 * MARGIN)
        };
        // A long title is set smaller.
        let mut larger = [(140.0, 2), (112.0, 3), (84.0, 4)]
            .into_iter()
            .map(|(size, rows)| (lay_out(slide.title, size, ink, 9), rows));
        let title = larger
            .find(|(it, rows)| it.rows.len() <= *rows)
            .map_or_else(|| lay_out(slide.title, 60.0, ink, 7), |it| it.0);
        let subtitle = slide.subtitle.map(|text| lay_out(text, 66.0, faint, 3));
        let top = (0.48 * height
            - (title.size().y + 56.0 + subtitle.as_ref().map_or(0.0, |it| it.size().y + 48.0)) / 2.0)
            .round();
        let is_right_to_left = title.job.halign == egui::Align::Max;
        let rule = pos2(if is_right_to_left { width - MARGIN - 200.0 } else { MARGIN }, top + title.size().y + 42.0);
        painter.rect_filled(Rect::from_min_size(rule, vec2(200.0, 14.0)), 7.0, own.map_or(ACCENT, |it| it.accent));
        for (galley, y) in [(title, top)].into_iter().chain(subtitle.map(|it| (it, rule.y.round() + 62.0))) {
            let x = if galley.job.halign == egui::Align::Max { width - MARGIN } else { MARGIN };
            painter.galley(pos2(x, y), galley, ink);
        }
    };
    raster::picture(TitleSlide::SIZE, paper, paint)
}
