//! A bar for each emotion.

use egui::{Align2, Color32, FontId, Painter, Rect, Stroke, pos2, vec2};
use pml_schema::affect::Emotion;

use super::{EMOTION, Feeling};
use crate::side_panel::{FAINT, INK, RULE, WELL};

const ROWS: usize = 12;
const ROW: f32 = 14.5;
pub(super) const HEIGHT: f32 = ROWS as f32 * ROW;
const NAME_WIDTH: f32 = 96.0;
const ACTIVE: Color32 = Color32::from_rgb(226, 160, 150);

/// A new emotion is red, and a stroke marks the baseline that an active one will fall to.
pub(super) fn paint(painter: &Painter, area: Rect, feelings: &[Feeling]) {
    let column = area.width() / 2.0;
    for (index, feeling) in feelings.iter().filter(|it| it.emotion != Emotion::Physical).enumerate() {
        let left = area.left() + column * (index / ROWS) as f32;
        let middle = area.top() + ROW * ((index % ROWS) as f32 + 0.5);
        let (ink, fill) = match (feeling.is_active(), feeling.is_new) {
            (true, true) => (INK, EMOTION),
            (true, false) => (INK, ACTIVE),
            (false, _) => (FAINT, RULE),
        };
        let font = FontId::proportional(11.5);
        painter.text(pos2(left + NAME_WIDTH - 4.0, middle), Align2::RIGHT_CENTER, feeling.emotion, font.clone(), ink);
        let well = Rect::from_min_size(pos2(left + NAME_WIDTH, middle - 4.5), vec2(column - NAME_WIDTH - 30.0, 9.0));
        let at = |value: f64| well.left() + well.width() * value as f32;
        painter.rect_filled(well, 2.0, WELL);
        if feeling.intensity > 0.0 {
            painter.rect_filled(well.with_max_x(at(feeling.intensity)), 2.0, fill);
        }
        if feeling.is_active() {
            painter.text(
                pos2(well.right() + 3.0, middle),
                Align2::LEFT_CENTER,
                format!("{:.2}", feeling.intensity),
                font,
                ink,
            );
        }
        if feeling.is_active() && feeling.baseline > 0.0 {
            painter.vline(at(feeling.baseline), well.y_range(), Stroke::new(1.5, WELL));
        }
    }
}
