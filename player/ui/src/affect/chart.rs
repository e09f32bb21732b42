//! Emotions and mood over time.

use egui::ecolor::Hsva;
use egui::{Align2, Color32, FontId, Painter, Rect, Shape, Stroke, pos2, vec2};
use pml_schema::Keyword;
use pml_schema::affect::{Emotion, Mood};

use super::{AXES, Sample};
use crate::side_panel::{FAINT, INK, RULE, WELL};

/// Room for the numbers of the vertical axis, to the left of a chart.
pub(super) const MARGIN: f32 = 28.0;

pub(super) struct Chart<'a> {
    pub painter: &'a Painter,
    pub samples: &'a [Sample],
    /// How many samples the width holds. If there are fewer, they end at the right.
    pub span: usize,
    pub font: FontId,
}

impl Chart<'_> {
    /// The three axes, on the smallest of a few scales that holds them.
    pub fn mood(&self, area: Rect) {
        let most = self.samples.iter().flat_map(|it| it.mood).fold(0.0, |most, axis| axis.abs().max(most));
        let top = [0.1, 0.2, 0.5].into_iter().find(|&top| most <= 0.95 * top).unwrap_or(1.0);
        self.frame(area, [-top, top]);
        for (axis, (_, colour)) in AXES.into_iter().enumerate() {
            self.curve(area, [-top, top], colour, |sample| Some(sample.mood[axis]));
        }
    }

    /// A band with the mood's word wherever there is room for it.
    pub(crate) fn mood_words(&self, area: Rect) {
        let mut first = 0;
        for run in self.samples.chunk_by(|a, b| Mood::of(a.mood) == Mood::of(b.mood)) {
            let (word, end) = (Mood::of(run[0].mood), (first + run.len()).min(self.samples.len() - 1));
            let band = Rect::from_x_y_ranges(self.x(area, first)..=self.x(area, end), area.y_range());
            let fill = if word == Mood::Neutral { WELL } else { hue(word as usize, 0.55, 0.14) };
            self.painter.rect_filled(band, 0.0, fill);
            let text = self.painter.layout_no_wrap(word.to_string(), self.font.clone(), INK);
            if text.size().x + 4.0 < band.width() {
                self.painter.galley(band.center() - text.size() / 2.0, text, INK);
            }
            first += run.len();
        }
    }

    /// A curve for each emotion while it is active. Returns those that ever are, with their colours.
    pub fn emotions(&self, area: Rect) -> Vec<(&'static str, Color32)> {
        self.frame(area, [0.0, 1.0]);
        let intensity = |sample: &Sample, emotion| sample.active.iter().find(|it| it.0 == emotion).map(|it| it.1);
        let onset = |emotion| self.samples.iter().position(|sample| intensity(sample, emotion).is_some());
        let mut felt: Vec<(usize, Emotion)> = Emotion::ALL.iter().filter_map(|&it| Some((onset(it)?, it))).collect();
        felt.sort_by_key(|(onset, _)| *onset);
        let draw = |(index, (_, emotion)): (usize, (usize, Emotion))| {
            let colour = hue(index, if index / 8 % 2 == 0 { 0.8 } else { 0.45 }, 0.95);
            self.curve(area, [0.0, 1.0], colour, |sample| intensity(sample, emotion));
            (emotion.as_str(), colour)
        };
        felt.into_iter().enumerate().map(draw).collect()
    }

    fn x(&self, area: Rect, index: usize) -> f32 {
        area.right() - area.width() * (self.samples.len() - 1 - index) as f32 / (self.span.max(2) - 1) as f32
    }

    fn frame(&self, area: Rect, [low, high]: [f64; 2]) {
        self.painter.rect_filled(area, 0.0, WELL);
        self.painter.hline(area.x_range(), area.center().y, Stroke::new(1.0, RULE));
        for (value, y, align) in [
            (high, area.top(), Align2::RIGHT_TOP),
            (low.midpoint(high), area.center().y, Align2::RIGHT_CENTER),
            (low, area.bottom(), Align2::RIGHT_BOTTOM),
        ] {
            self.painter.text(pos2(area.left() - 4.0, y), align, value, self.font.clone(), FAINT);
        }
    }

    /// It breaks off where there is no value.
    fn curve(&self, area: Rect, [low, high]: [f64; 2], colour: Color32, value: impl Fn(&Sample) -> Option<f64>) {
        let mut points: Vec<egui::Pos2> = Vec::new();
        for (index, value) in self.samples.iter().map(value).chain([None]).enumerate() {
            let Some(value) = value else {
                if let Some(&onset) = points.first().filter(|_| low == 0.0) {
                    self.painter.circle_filled(onset, 3.0, colour);
                }
                if points.len() > 1 {
                    self.painter.add(Shape::line(points.clone(), Stroke::new(1.8, colour)));
                }
                points.clear();
                continue;
            };
            let point =
                pos2(self.x(area, index), area.bottom() - area.height() * ((value - low) / (high - low)) as f32);
            if points.last().is_none_or(|last| last.distance(point) >= 0.75) {
                points.push(point);
            }
        }
    }

    /// Names in their colours, one beneath the other, and in further columns once `area` is full.
    pub(crate) fn legend(&self, area: Rect, entries: &[(&str, Color32)]) {
        let line = self.font.size + 3.0;
        let rows = ((area.height() / line) as usize).max(1);
        let column = area.width() / entries.len().div_ceil(rows).max(1) as f32;
        for (index, (name, colour)) in entries.iter().enumerate() {
            let at = area.min + vec2(column * (index / rows) as f32, line * (index % rows) as f32);
            self.painter.text(at, Align2::LEFT_TOP, name, self.font.clone(), *colour);
        }
    }
}

/// Steps of the golden angle keep neighbours apart.
fn hue(index: usize, saturation: f32, value: f32) -> Color32 {
    Hsva::new((0.1 + 0.381_966 * index as f32).fract(), saturation, value, 1.0).into()
}
