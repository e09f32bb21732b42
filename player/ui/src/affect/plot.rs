//! A run as a picture: for each character its emotions, its mood and the mood's word over time.

use egui::{Align2, FontId, Painter, Rect, Stroke, pos2, vec2};

use super::chart::{Chart, MARGIN};
use super::{AXES, Course, mood_words};
use crate::raster;
use crate::side_panel::{FAINT, INK, PANEL};

const WIDTH: f32 = 1280.0;
/// Of one character.
const HEIGHT: f32 = 410.0;
const LEGEND_WIDTH: f32 = 210.0;

/// Returns the size and the RGBA pixels. It needs no graphics adapter.
pub fn plot(courses: &[Course], tick_ms: u32) -> ([u32; 2], Vec<u8>) {
    let size = [WIDTH as u32, HEIGHT as u32 * courses.len().max(1) as u32];
    let pixels = raster::picture(size, PANEL, |painter| {
        for (index, course) in courses.iter().enumerate().filter(|(_, course)| !course.samples.is_empty()) {
            let area = Rect::from_min_size(pos2(0.0, HEIGHT * index as f32), vec2(WIDTH, HEIGHT));
            paint(painter, area.shrink(14.0), course, tick_ms);
        }
    });
    (size, pixels)
}

fn paint(painter: &Painter, area: Rect, Course { name, samples }: &Course, tick_ms: u32) {
    let (left, right) = (area.left() + MARGIN, area.right() - LEGEND_WIDTH);
    let row = |top: f32, height: f32| Rect::from_x_y_ranges(left..=right, area.top() + top..=area.top() + top + height);
    let beside = |row: Rect| row.with_min_x(right + 12.0).with_max_x(area.right());
    let font = FontId::proportional(13.0);
    let title = painter.text(pos2(left, area.top()), Align2::LEFT_TOP, name, FontId::proportional(20.0), INK);
    let [first, last] = [0, samples.len() - 1].map(|index| mood_words(samples[index].mood));
    let course = if first == last { format!("begins and ends {last}") } else { format!("from {first} to {last}") };
    painter.text(title.right_bottom() + vec2(12.0, -2.0), Align2::LEFT_BOTTOM, course, font.clone(), FAINT);

    let chart = Chart { painter, samples, span: samples.len(), font: font.clone() };
    let (emotions, mood, words) = (row(30.0, 178.0), row(218.0, 120.0), row(340.0, 22.0));
    let felt = chart.emotions(emotions);
    let small = Chart { font: FontId::proportional(if felt.len() > 22 { 10.5 } else { 13.0 }), ..chart };
    small.legend(beside(emotions), if felt.is_empty() { &[("no emotion", FAINT)] } else { &felt });
    let chart = Chart { font: font.clone(), ..small };
    chart.mood(mood);
    chart.legend(beside(mood), &AXES);
    chart.mood_words(words);

    let seconds = (samples.len() - 1) as f32 * tick_ms as f32 / 1000.0;
    let steps = [1.0, 2.0, 5.0, 10.0, 30.0, 60.0, 120.0, 300.0, 600.0, 1800.0, 3600.0];
    let step = steps.into_iter().find(|step| seconds / step <= 16.0).unwrap_or(7200.0);
    for second in (0..).map(|index| index as f32 * step).take_while(|&second| second <= seconds && seconds > 0.0) {
        let x = left + (right - left) * second / seconds;
        painter.vline(x, words.bottom()..=words.bottom() + 4.0, Stroke::new(1.0, FAINT));
        painter.text(pos2(x, words.bottom() + 5.0), Align2::CENTER_TOP, format!("{second} s"), font.clone(), FAINT);
    }
}
