//! Bars against the stage clock.

use egui::{Align2, Color32, FontId, Painter, Rangef, Rect, Stroke, Ui, pos2, vec2};

use super::history::Bar;
use crate::palette::{DARK_INK, FAINT, INK, WELL};
use crate::text::Text;

/// In points.
pub(super) const ROW: f32 = 15.0;
const NAMES: f32 = 104.0;
const TEXT: f32 = 11.0;

#[derive(Clone, Copy)]
pub(super) struct Chart {
    /// Where the bars go, to the right of the rows' names.
    across: Rangef,
    from_ms: f64,
    to_ms: f64,
}

impl Chart {
    /// Shows `span_ms` across `width`, with `middle_ms` a little right of the middle.
    pub fn new(width: Rangef, middle_ms: f64, span_ms: f64) -> Chart {
        let across = Rangef::new(width.min + NAMES, width.max.max(width.min + NAMES + 1.0));
        Chart { across, from_ms: middle_ms - 0.6 * span_ms, to_ms: middle_ms + 0.4 * span_ms }
    }

    pub(crate) fn ms_per_point(&self) -> f64 {
        (self.to_ms - self.from_ms) / f64::from(self.across.span())
    }

    pub fn shows(&self, bar: &Bar) -> bool {
        bar.end_ms >= self.from_ms && bar.begin_ms <= self.to_ms
    }

    fn x(&self, time_ms: f64) -> f32 {
        self.across.min + ((time_ms.clamp(self.from_ms, self.to_ms) - self.from_ms) / self.ms_per_point()) as f32
    }

    /// Writes the seconds at the top of `height`, and rules them down it.
    pub(crate) fn ruler(&self, painter: &Painter, height: Rangef) {
        let steps = [0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0];
        let step_s = steps.into_iter().find(|step_s| step_s * 1000.0 / self.ms_per_point() > 48.0).unwrap_or(30.0);
        let [first, last] = [self.from_ms.max(0.0), self.to_ms].map(|time_ms| time_ms / 1000.0 / step_s);
        for seconds in (first.ceil() as i64..=last.floor() as i64).map(|step| step as f64 * step_s) {
            let x = self.x(seconds * 1000.0);
            painter.vline(x, height, Stroke::new(1.0, WELL));
            let text = format!("{seconds:.*} s", usize::from(step_s < 1.0));
            painter.text(pos2(x + 3.0, height.min), Align2::LEFT_TOP, text, FontId::proportional(10.0), FAINT);
        }
    }

    pub(crate) fn playhead(&self, painter: &Painter, height: Rangef, now_ms: f64) {
        if (self.from_ms..=self.to_ms).contains(&now_ms) {
            painter.vline(self.x(now_ms), height, Stroke::new(1.5, INK));
        }
    }

    /// Takes the next row of `ui`. A bar under the pointer tells its whole name and its times.
    pub fn row<'a>(&self, ui: &mut Ui, name: (&str, Color32), bars: impl Iterator<Item = &'a Bar>) {
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW), egui::Sense::hover());
        if !ui.is_rect_visible(rect) {
            return;
        }
        write(ui.painter(), rect.with_max_x(self.across.min - 4.0), name.0, name.1);
        let mut pointed = None;
        for bar in bars.filter(|bar| self.shows(bar)) {
            let (left, right) = (self.x(bar.begin_ms), self.x(bar.end_ms));
            let area = Rect::from_x_y_ranges(left..=(right - 1.0).max(left + 3.0), rect.y_range().shrink(0.5));
            ui.painter().rect_filled(area, 3.0, bar.colour);
            if area.width() > 20.0 {
                write(ui.painter(), area.shrink2(vec2(4.0, 0.0)), &bar.name, DARK_INK);
            }
            pointed = response.hover_pos().filter(|&at| area.expand(2.0).contains(at)).map(|_| bar).or(pointed);
        }
        if let Some(Bar { name, begin_ms, end_ms, .. }) = pointed {
            response
                .on_hover_text_at_pointer(format!("{name}\nfrom {begin_ms:.0} ms, for {:.0} ms", end_ms - begin_ms));
        }
    }
}

fn write(painter: &Painter, area: Rect, text: &str, colour: Color32) {
    let galley = Text { most_rows: 1, ..Text::new(text, TEXT, colour) }.lay_out(painter, f32::INFINITY);
    let origin = area.left_center() - vec2(galley.rect.left(), galley.size().y / 2.0);
    painter.with_clip_rect(area).galley(origin, galley, colour);
}
