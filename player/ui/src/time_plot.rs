//! The times of a run's frames as a picture: one bar a frame, its parts stacked.

use egui::{Align2, Color32, FontId, Painter, Rect, Shape, Stroke, pos2, vec2};

use crate::palette::{ACCENT, FAINT, INK, PANEL, RULE};
use crate::raster;

const SIZE: [u32; 2] = [1280, 520];
const COLOURS: [Color32; 4] = [
    Color32::from_rgb(86, 180, 233),
    Color32::from_rgb(204, 121, 167),
    Color32::from_rgb(64, 190, 140),
    Color32::from_rgb(98, 108, 140),
];

#[derive(Default)]
pub struct TimePlot {
    pub title: String,
    pub subtitle: String,
    /// From the bottom up: a name, and milliseconds for every frame. One that is all zero is left out of the legend.
    pub layers: Vec<(&'static str, Vec<f32>)>,
    /// Named times, and named frames.
    pub levels: Vec<(String, f32)>,
    pub moments: Vec<(&'static str, usize)>,
    /// The axis reaches at least this far. Longer frames are cut off, and marked.
    pub top_ms: f32,
}

/// 1, 2 or 5 times a power of ten, at most `count` of which reach `length`.
fn round_step(length: f32, count: f32) -> f32 {
    let power = 10.0_f32.powf((length / count).log10().floor());
    [1.0, 2.0, 5.0].map(|it| it * power).into_iter().find(|step| step * count >= length).unwrap_or(10.0 * power)
}

impl TimePlot {
    /// Returns the size and the RGBA pixels. It needs no graphics adapter.
    pub fn draw(&self) -> ([u32; 2], Vec<u8>) {
        (SIZE, raster::picture(SIZE, PANEL, |painter| self.paint(painter)))
    }

    fn paint(&self, painter: &Painter) {
        let area = Rect::from_min_max(pos2(76.0, 92.0), pos2(SIZE[0] as f32 - 150.0, SIZE[1] as f32 - 62.0));
        let text = |at, align, text: &str, colour| painter.text(at, align, text, FontId::proportional(14.0), colour);
        painter.text(pos2(area.left(), 14.0), Align2::LEFT_TOP, &self.title, FontId::proportional(21.0), INK);
        text(pos2(area.left(), 42.0), Align2::LEFT_TOP, &self.subtitle, FAINT);

        let step_ms = round_step(self.top_ms.max(1e-3), 8.0);
        let steps = (self.top_ms / step_ms).ceil().max(1.0);
        let y = |time_ms: f32| area.bottom() - area.height() * time_ms / (steps * step_ms);
        let digits = (-step_ms.log10() - 1e-3).ceil().max(0.0) as usize;
        for time_ms in (0..=steps as u32).map(|index| index as f32 * step_ms) {
            painter.hline(area.x_range(), y(time_ms), Stroke::new(1.0, RULE.gamma_multiply(0.6)));
            text(pos2(area.left() - 8.0, y(time_ms)), Align2::RIGHT_CENTER, &format!("{time_ms:.digits$} ms"), FAINT);
        }
        let frames = self.layers.first().map_or(0, |(_, times)| times.len());
        let x = |frame: usize| area.left() + area.width() * frame as f32 / frames.max(1) as f32;
        for frame in (0..=frames).step_by(round_step(frames.max(10) as f32, 10.0).round() as usize) {
            text(pos2(x(frame), area.bottom() + 6.0), Align2::CENTER_TOP, &frame.to_string(), FAINT);
        }
        self.paint_bars(painter, area, frames, &y);

        let mut levels: Vec<_> = self.levels.iter().filter(|(_, time_ms)| y(*time_ms) >= area.top()).collect();
        levels.sort_by(|a, b| a.1.total_cmp(&b.1));
        let mut label_y = f32::MAX;
        for (name, time_ms) in levels {
            let ends = [pos2(area.left(), y(*time_ms)), pos2(area.right() + 6.0, y(*time_ms))];
            painter.extend(Shape::dashed_line(&ends, Stroke::new(1.0, INK), 6.0, 5.0));
            label_y = y(*time_ms).min(label_y - 17.0);
            text(pos2(area.right() + 10.0, label_y), Align2::LEFT_CENTER, &format!("{name} {time_ms:.2} ms"), INK);
        }
        let mut label_x = f32::MIN;
        for &(name, frame) in &self.moments {
            painter.vline(x(frame), area.top() - 22.0..=area.bottom(), Stroke::new(1.0, ACCENT));
            label_x =
                text(pos2(x(frame).max(label_x) + 5.0, area.top() - 24.0), Align2::LEFT_TOP, name, ACCENT).right();
        }
        let mut at = pos2(area.left(), area.bottom() + 42.0);
        for ((name, _), colour) in self.layers.iter().zip(COLOURS).filter(|(it, _)| it.1.iter().any(|&ms| ms > 0.0)) {
            painter.rect_filled(Rect::from_center_size(at + vec2(6.0, 0.0), vec2(12.0, 12.0)), 2.0, colour);
            at.x = text(at + vec2(18.0, 0.0), Align2::LEFT_CENTER, name, INK).right() + 24.0;
        }
        text(pos2(area.right(), at.y), Align2::RIGHT_CENTER, "frame", FAINT);
    }

    /// Where several frames share a column of pixels, it shows the longest.
    fn paint_bars(&self, painter: &Painter, area: Rect, frames: usize, y: &dyn Fn(f32) -> f32) {
        let total = |frame: &usize| self.layers.iter().map(|(_, times)| times[*frame]).sum::<f32>();
        let bars = frames.min(area.width() as usize);
        let edge = |bar: usize| (area.left() + area.width() * bar as f32 / bars as f32).round();
        let mut mesh = egui::Mesh::default();
        for bar in 0..bars {
            let shared = bar * frames / bars..(bar + 1) * frames / bars;
            let Some(frame) = shared.max_by(|a, b| total(a).total_cmp(&total(b))) else { continue };
            let (across, mut below_ms) = (edge(bar)..=edge(bar + 1), 0.0);
            for ((_, times), colour) in self.layers.iter().zip(COLOURS) {
                let [bottom, top] = [below_ms, below_ms + times[frame]].map(|ms| y(ms).max(area.top()));
                mesh.add_colored_rect(Rect::from_x_y_ranges(across.clone(), top..=bottom), colour);
                below_ms += times[frame];
            }
            if y(below_ms) < area.top() - 0.5 {
                painter.circle_filled(pos2(edge(bar).midpoint(edge(bar + 1)), area.top() - 4.0), 2.5, ACCENT);
            }
        }
        painter.add(mesh);
    }
}
