//! The panel of reasons: what each planning character intends, the plan in focus, its hope and fear, and how it copes.

use egui::{Align2, Color32, FontId, Label, Rect, RichText, ScrollArea, Sense, Ui, pos2, vec2};

use crate::side_panel::{self, BAD, FAINT, GOOD, HIGHLIGHT, INK};

const WIDTH: f32 = 360.0;
const ROW: f32 = 15.0;
/// Of an emotion.
const FULL: f32 = 10.0;

/// One character, as the panel shows it.
#[derive(Clone, Debug, Default)]
pub struct Subject {
    pub name: String,
    pub intentions: Vec<String>,
    pub plan: Option<Plan>,
    pub dropped: Option<Plan>,
    /// Strongest first.
    pub feelings: Vec<Gauge>,
    /// Newest first, each with whether it is a way of coping.
    pub history: Vec<(String, bool)>,
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub heading: String,
    pub steps: Vec<String>,
    pub prospects: Vec<Gauge>,
    pub decision: String,
}

#[derive(Clone, Debug)]
pub struct Gauge {
    pub name: String,
    /// From 0 to 10.
    pub intensity: f32,
    pub is_pleasant: bool,
    pub note: String,
}

/// Takes the right edge of `ui`.
pub fn show(ui: &mut Ui, subjects: &[Subject]) {
    side_panel::show(ui, "why", WIDTH, |ui| {
        if subjects.is_empty() {
            line(ui, "Nobody has plans here: see `pml-player story`.", FAINT);
        }
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            for subject in subjects {
                fill(ui, subject);
                ui.separator();
            }
        });
    });
}

fn line(ui: &mut Ui, text: &str, ink: Color32) {
    ui.add(Label::new(RichText::new(text).size(11.5).color(ink)).wrap());
}

fn fill(ui: &mut Ui, subject: &Subject) {
    ui.spacing_mut().item_spacing.y = 1.0;
    ui.label(RichText::new(&subject.name).size(15.0).color(INK));
    let intentions = if subject.intentions.is_empty() { "nothing".into() } else { subject.intentions.join(", ") };
    line(ui, &format!("intends {intentions}"), INK);
    for (title, plan) in [("Last plan in focus", &subject.plan), ("Last plan dropped", &subject.dropped)] {
        let Some(Plan { heading, steps, prospects, decision }) = plan else { continue };
        heading_of(ui, title);
        line(ui, heading, INK);
        steps.iter().enumerate().for_each(|(index, step)| line(ui, &format!("   {}. {step}", index + 1), INK));
        prospects.iter().for_each(|gauge| paint_gauge(ui, gauge));
        line(ui, decision, HIGHLIGHT);
    }
    if !subject.feelings.is_empty() {
        heading_of(ui, "Strongest feelings");
        subject.feelings.iter().take(3).for_each(|gauge| paint_gauge(ui, gauge));
    }
    if !subject.history.is_empty() {
        heading_of(ui, "Coping and learning, newest first");
        subject.history.iter().for_each(|(text, copes)| line(ui, text, if *copes { HIGHLIGHT } else { INK }));
    }
}

fn heading_of(ui: &mut Ui, text: &str) {
    ui.add_space(5.0);
    line(ui, text, FAINT);
}

fn paint_gauge(ui: &mut Ui, gauge: &Gauge) {
    let (area, _) = ui.allocate_exact_size(vec2(ui.available_width(), ROW), Sense::hover());
    let (painter, middle) = (ui.painter_at(area), area.center().y);
    let write = |x: f32, text: &str, ink| {
        painter.text(pos2(area.left() + x, middle), Align2::LEFT_CENTER, text, FontId::proportional(11.0), ink)
    };
    write(0.0, &gauge.name, INK);
    let well = Rect::from_min_size(pos2(area.left() + 92.0, middle - 4.0), vec2(70.0, 8.0));
    side_panel::paint_bar(&painter, well, gauge.intensity / FULL, if gauge.is_pleasant { GOOD } else { BAD });
    write(168.0, &format!("{:.1}", gauge.intensity), INK);
    write(194.0, &gauge.note, FAINT);
}
