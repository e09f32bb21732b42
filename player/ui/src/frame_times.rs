//! The frame rate and a graph of recent frame times, in the top left corner.

use std::collections::VecDeque;

use egui::{Align2, Color32, FontId, Mesh, Painter, Rect, pos2, vec2};

/// Frames in the graph, each one point wide.
const KEPT: usize = 240;
/// The top of the graph, unless a frame was slower.
const GRAPH_MS: f32 = 66.7;
/// Frames slower than these miss 60 and 30 a second, with a little room for jitter.
const LIMITS_MS: [f32; 2] = [18.0, 35.0];
const COLOURS: [Color32; 3] =
    [Color32::from_rgb(110, 210, 140), Color32::from_rgb(240, 200, 90), Color32::from_rgb(240, 110, 100)];

/// The times from each recent frame to the next.
#[derive(Clone, Debug, Default)]
pub struct FrameTimes {
    milliseconds: VecDeque<f32>,
}

impl FrameTimes {
    pub fn push(&mut self, milliseconds: f32) {
        if self.milliseconds.len() == KEPT {
            self.milliseconds.pop_front();
        }
        self.milliseconds.push_back(milliseconds.max(0.0));
    }

    /// Paints over the room that is left in `ui`.
    pub fn show(&self, ui: &egui::Ui) {
        let layer = egui::LayerId::new(egui::Order::Foreground, egui::Id::unique("frame times"));
        paint(&ui.ctx().layer_painter(layer), ui.available_rect_before_wrap(), self);
    }

    fn summary(&self) -> String {
        let mut sorted = Vec::from(self.milliseconds.clone());
        sorted.sort_unstable_by(f32::total_cmp);
        let Some(&slowest) = sorted.last().filter(|&&slowest| slowest > 0.0) else { return "no frames yet".into() };
        let rate = 1000.0 * sorted.len() as f32 / sorted.iter().sum::<f32>();
        let percentile = |percent: usize| sorted[(sorted.len() * percent).div_ceil(100) - 1];
        format!(
            "{rate:.0} frames/s, slowest {slowest:.0} ms\np50 {:.1} ms, p95 {:.1} ms",
            percentile(50),
            percentile(95)
        )
    }
}

fn paint(painter: &Painter, picture: Rect, times: &FrameTimes) {
    let plate = Rect::from_min_size(picture.min + vec2(10.0, 10.0), vec2(KEPT as f32 + 16.0, 92.0));
    painter.rect_filled(plate, 6.0, Color32::from_black_alpha(185));
    let inside = plate.shrink(8.0);
    painter.text(inside.min, Align2::LEFT_TOP, times.summary(), FontId::monospace(12.0), Color32::WHITE);

    let top_ms = times.milliseconds.iter().copied().fold(GRAPH_MS, f32::max).min(4.0 * GRAPH_MS);
    let level = |milliseconds: f32| inside.bottom() - 42.0 * (milliseconds / top_ms).min(1.0);
    let mut graph = Mesh::default();
    for (age, &milliseconds) in times.milliseconds.iter().rev().enumerate() {
        let right = inside.right() - age as f32;
        let bar = Rect::from_min_max(pos2(right - 1.0, level(milliseconds)), pos2(right, inside.bottom()));
        graph.add_colored_rect(bar, COLOURS[LIMITS_MS.iter().filter(|&&limit| milliseconds > limit).count()]);
    }
    for rate in [60.0, 30.0] {
        let line = Rect::from_min_size(pos2(inside.left(), level(1000.0 / rate).round()), vec2(inside.width(), 1.0));
        graph.add_colored_rect(line, Color32::from_white_alpha(50));
    }
    painter.add(graph);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_summary_covers_only_recent_frames() {
        let mut times = FrameTimes::default();
        assert_eq!(times.summary(), "no frames yet");
        times.push(500.0);
        (0..KEPT).for_each(|frame| times.push(if frame % 10 == 0 { 110.0 } else { 10.0 }));
        assert_eq!(times.summary(), "50 frames/s, slowest 110 ms\np50 10.0 ms, p95 110.0 ms");
    }
}
