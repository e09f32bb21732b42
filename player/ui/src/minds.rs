//! The panel of the minds: each idle behaviour's strength and eligibility, the vision grid, and the latest sensations.

use egui::{Align2, FontId, Rect, RichText, ScrollArea, Sense, Ui, pos2, vec2};

use crate::side_panel::{self, BAD, FAINT, GOOD, HIGHLIGHT, INK, RULE, WELL};

const WIDTH: f32 = 380.0;
const ROW: f32 = 13.0;

/// One character, as the panel shows it.
#[derive(Clone, Debug, Default)]
pub struct Subject {
    pub name: String,
    /// Its state and what it is doing, a line each.
    pub summary: Vec<String>,
    pub rivals: Vec<Rival>,
    /// Of a square grid, in reading order.
    pub saliences: Vec<f64>,
    /// Newest first, each with whether it is pleasant.
    pub sensations: Vec<(String, bool)>,
}

#[derive(Clone, Debug)]
pub struct Rival {
    pub name: String,
    pub stratum: u8,
    /// At 1 it about beats the null behaviour.
    pub share: f32,
    pub strength: f64,
    /// Why it is not allowed.
    pub bar: Option<String>,
    pub is_playing: bool,
}

#[derive(Default)]
pub struct Monitor {
    character: String,
}

impl Monitor {
    /// Takes the right edge of `ui`.
    pub fn show(&mut self, ui: &mut Ui, subjects: &[Subject]) {
        side_panel::show(ui, "minds", WIDTH, |ui| {
            ScrollArea::vertical().show(ui, |ui| self.fill(ui, subjects));
        });
    }

    fn fill(&mut self, ui: &mut Ui, subjects: &[Subject]) {
        let Some(subject) = side_panel::choose(ui, "The mind of", &mut self.character, subjects, |it| &it.name) else {
            ui.label("Nobody is on stage.");
            return;
        };
        let line = |ui: &mut Ui, text: &str, ink| {
            ui.add(egui::Label::new(RichText::new(text).size(11.5).color(ink)).truncate())
        };
        ui.spacing_mut().item_spacing.y = 1.0;
        subject.summary.iter().for_each(|text| _ = line(ui, text, INK));
        ui.add_space(6.0);
        ui.horizontal_top(|ui| {
            paint_grid(ui, &subject.saliences);
            ui.vertical(|ui| {
                line(ui, "What it sees move, and its latest sensations", FAINT);
                for (text, is_pleasant) in subject.sensations.iter().take(4) {
                    line(ui, text, if *is_pleasant { GOOD } else { BAD });
                }
            });
        });
        ui.add_space(6.0);
        line(ui, "Behaviours by stratum: strength, and what bars them", FAINT);
        subject.rivals.iter().for_each(|rival| paint_rival(ui, rival));
    }
}

fn paint_grid(ui: &mut Ui, saliences: &[f64]) {
    let (area, side) = (ui.allocate_space(vec2(100.0, 76.0)).1, saliences.len().isqrt().max(1));
    let cell = area.size() / side as f32;
    for (index, salience) in saliences.iter().enumerate() {
        let corner = area.min + cell * vec2((index % side) as f32, (index / side) as f32);
        let colour = WELL.lerp_to_gamma(HIGHLIGHT, (salience.sqrt() as f32 * 2.0).min(1.0));
        ui.painter().rect_filled(Rect::from_min_size(corner, cell).shrink(1.0), 2.0, colour);
    }
}

fn paint_rival(ui: &mut Ui, rival: &Rival) {
    let (area, _) = ui.allocate_exact_size(vec2(ui.available_width(), ROW), Sense::hover());
    let (ink, fill) = match (rival.is_playing, &rival.bar) {
        (true, _) => (HIGHLIGHT, HIGHLIGHT),
        (false, None) => (INK, GOOD),
        (false, Some(_)) => (FAINT, RULE),
    };
    let (painter, middle) = (ui.painter_at(area), area.center().y);
    let write = |x: f32, align, text: &str, ink| {
        painter.text(pos2(area.left() + x, middle), align, text, FontId::proportional(11.0), ink)
    };
    write(0.0, Align2::LEFT_CENTER, &rival.stratum.to_string(), FAINT);
    write(12.0, Align2::LEFT_CENTER, &rival.name, ink);
    let well = Rect::from_min_size(pos2(area.left() + 108.0, middle - 4.0), vec2(100.0, 8.0));
    side_panel::paint_bar(&painter, well, rival.share, fill);
    write(240.0, Align2::RIGHT_CENTER, &format!("{:.1}", rival.strength), ink);
    let state = if rival.is_playing { "playing" } else { rival.bar.as_deref().unwrap_or("") };
    write(247.0, Align2::LEFT_CENTER, state, ink);
}
