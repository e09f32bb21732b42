//! A word to the user at the top of the window.

use egui::{Id, LayerId, Order, Stroke, StrokeKind, Ui, vec2};

use crate::palette::{ACCENT, CARD, ERROR, INK};
use crate::text::Text;

/// Shows `text` over whatever room the panels have left.
pub fn show_notice(ui: &Ui, text: &str, is_error: bool) {
    let painter = ui.ctx().layer_painter(LayerId::new(Order::Foreground, Id::unique("notice")));
    let room = ui.available_rect_before_wrap().shrink(28.0);
    let galley = Text { is_centred: true, most_rows: 8, ..Text::new(text, 15.0, INK) }
        .lay_out(&painter, room.width().min(760.0));
    let origin = room.center_top().round();
    let plate = galley.rect.translate(origin.to_vec2()).expand2(vec2(16.0, 10.0));
    painter.rect(plate, 10.0, CARD, Stroke::new(1.5, if is_error { ERROR } else { ACCENT }), StrokeKind::Inside);
    painter.galley(origin, galley, INK);
}
