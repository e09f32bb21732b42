//! The monitor: a panel at the window's right edge.

use egui::{Align2, FontId, Painter, Rect, ScrollArea, Sense, Ui, pos2, vec2};

use super::chart::{Chart, MARGIN};
use super::{AXES, EMOTION, Edit, MOOD, Subject, bars, controls, cube, mood_words};
use crate::side_panel::{self, FAINT, INK};

/// In points.
const WIDTH: f32 = 440.0;
/// Two minutes of ticks, and the present.
const HISTORY: usize = 241;

pub struct Monitor {
    character: String,
    tab: Tab,
    intensity: f64,
    /// Of the cube, in radians.
    turn: f32,
}

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Appraise,
    Personality,
    Decay,
}

impl Default for Monitor {
    fn default() -> Self {
        Monitor { character: String::new(), tab: Tab::Appraise, intensity: 1.0, turn: 0.45 }
    }
}

impl Monitor {
    /// Takes the right edge of `ui`, and tells `grant` what the user asks of whom.
    pub fn show(&mut self, ui: &mut Ui, subjects: &[Subject], mut grant: impl FnMut(&str, Edit)) {
        side_panel::show(ui, "affect", WIDTH, |ui| {
            ScrollArea::vertical().show(ui, |ui| self.fill(ui, subjects, &mut grant));
        });
    }

    fn fill(&mut self, ui: &mut Ui, subjects: &[Subject], grant: &mut dyn FnMut(&str, Edit)) {
        let Some(subject) = side_panel::choose(ui, "Affect of", &mut self.character, subjects, |it| &it.name) else {
            ui.label("Nobody is on stage, and no AffectML has named a character.");
            return;
        };
        let (area, painter) = (ui.allocate_space(vec2(ui.available_width(), bars::HEIGHT)).1, ui.painter().clone());
        bars::paint(&painter, area, &subject.feelings);

        let (area, drag) = ui.allocate_exact_size(vec2(ui.available_width(), 186.0), Sense::drag());
        self.turn -= drag.drag_delta().x / 80.0;
        let (space, words) = area.split_left_right_at_fraction(0.58);
        cube::paint(&painter, space, self.turn, subject);
        paint_state(&painter, words.shrink2(vec2(0.0, 6.0)), subject);

        let area = ui.allocate_space(vec2(ui.available_width(), 100.0)).1;
        let area = area.with_min_x(area.left() + MARGIN);
        let font = FontId::proportional(10.5);
        let chart = Chart { painter: &painter, samples: &subject.history, span: HISTORY, font: font.clone() };
        chart.mood(area.with_max_y(area.top() + 72.0));
        chart.mood_words(area.with_min_y(area.top() + 73.0).with_max_y(area.top() + 87.0));
        painter.text(area.left_bottom(), Align2::LEFT_BOTTOM, "mood two minutes ago", font.clone(), FAINT);
        painter.text(area.right_bottom(), Align2::RIGHT_BOTTOM, "now", font, FAINT);

        ui.separator();
        ui.horizontal(|ui| {
            for (tab, name) in [(Tab::Appraise, "Appraise"), (Tab::Personality, "Personality"), (Tab::Decay, "Decay")] {
                ui.selectable_value(&mut self.tab, tab, name);
            }
        });
        let edit = match self.tab {
            Tab::Appraise => controls::appraisals(ui, &mut self.intensity),
            Tab::Personality => controls::personality(ui, subject.temperament),
            Tab::Decay => controls::decay(ui, subject.temperament),
        };
        if let Some(edit) = edit {
            grant(&subject.name, edit);
        }
    }
}

fn paint_state(painter: &Painter, area: Rect, subject: &Subject) {
    let Some(now) = subject.history.last() else { return };
    let dominant = now.active.iter().find(|(emotion, _)| Some(*emotion) == now.dominant);
    let dominant = dominant.map_or_else(|| "none".into(), |(emotion, intensity)| format!("{emotion} {intensity:.2}"));
    let mut top = area.top();
    let mut write = |text: String, size: f32, colour, gap: f32| {
        top = painter.text(pos2(area.left(), top), Align2::LEFT_TOP, text, FontId::proportional(size), colour).bottom()
            + gap;
    };
    write("dominant emotion".into(), 11.0, FAINT, 0.0);
    write(dominant, 16.0, EMOTION, 8.0);
    write("mood".into(), 11.0, FAINT, 0.0);
    write(mood_words(now.mood), 16.0, MOOD, 2.0);
    AXES.into_iter()
        .zip(now.mood)
        .for_each(|((name, colour), value)| write(format!("{value:+.2}  {name}"), 12.0, colour, 0.0));
    write(String::new(), 6.0, FAINT, 0.0);
    write("default mood".into(), 11.0, FAINT, 0.0);
    write(mood_words(subject.default_mood), 13.0, INK, 0.0);
}
