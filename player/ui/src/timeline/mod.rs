//! The timeline panel: the documents and their actions, one character's eight tracks, and the message log.

mod chart;
mod history;

use egui::{Frame, Panel, RichText, ScrollArea, Sense, Ui};
use pml_messages::Id;

use crate::palette::{FAINT, INK, PANEL};
use chart::{Chart, ROW};
pub use history::History;

/// In points: the tracks, and three rows of documents.
const LEAST_HEIGHT: f32 = 260.0;
/// What each track is the default for.
const TRACKS: [&str; 8] =
    ["1  posture", "2  idle", "3  walking", "4  affect", "5  gesture, face", "6  pointing", "7  head", "8  yours"];

/// What the user has chosen to see.
pub struct TimelinePanel {
    character: Option<Id>,
    span_ms: f64,
    /// The moment that the chart is held at, if it does not follow the clock.
    held_ms: Option<f64>,
}

impl Default for TimelinePanel {
    fn default() -> Self {
        TimelinePanel { character: None, span_ms: 12_000.0, held_ms: None }
    }
}

impl TimelinePanel {
    /// Takes the foot of `ui`.
    pub fn show(&mut self, ui: &mut Ui, history: &History) {
        let frame = Frame::new().fill(PANEL).inner_margin(8.0);
        let height = (0.46 * ui.available_height()).max(LEAST_HEIGHT);
        let panel = Panel::bottom("timeline").resizable(true).default_size(height).min_size(LEAST_HEIGHT);
        panel.frame(frame).show(ui, |ui| {
            let width = ui.available_width();
            let log = Panel::right("messages").resizable(true).default_size(0.25 * width).max_size(0.33 * width);
            log.frame(frame.inner_margin(egui::vec2(8.0, 0.0))).show(ui, |ui| show_log(ui, history));
            self.show_chart(ui, history);
        });
    }

    fn show_chart(&mut self, ui: &mut Ui, history: &History) {
        let area = ui.available_rect_before_wrap();
        let area = area.with_max_x(area.right() - 8.0);
        let middle_ms = self.held_ms.unwrap_or(history.now_ms);
        let chart = Chart::new(area.x_range(), middle_ms, self.span_ms);
        let drag = ui.interact(area, ui.scope_id().with("drag"), Sense::DRAG);
        if drag.dragged() {
            self.held_ms = Some(middle_ms - f64::from(drag.drag_delta().x) * chart.ms_per_point());
        }
        if ui.rect_contains_pointer(area) {
            self.span_ms = (self.span_ms / f64::from(ui.input(|input| input.zoom_delta()))).clamp(1000.0, 90_000.0);
        }
        let painter = ui.painter_at(area);
        chart.ruler(&painter, area.y_range());
        ui.spacing_mut().item_spacing.y = 1.0;
        let mut is_held = self.held_ms.is_some();
        if ui.checkbox(&mut is_held, "Hold").changed() {
            self.held_ms = is_held.then_some(history.now_ms);
        }

        let height = (ui.available_height() - 8.0 * (ROW + 1.0) - 26.0).max(ROW);
        let documents = ScrollArea::vertical().id_salt("documents").auto_shrink(false).min_scrolled_height(ROW);
        documents.max_height(height).show(ui, |ui| show_documents(ui, &chart, history));
        ui.add_space(4.0);
        self.show_tracks(ui, &chart, history);
        chart.playhead(&painter, area.y_range(), history.now_ms);
        ui.take_available_space();
    }

    fn show_tracks(&mut self, ui: &mut Ui, chart: &Chart, history: &History) {
        let chosen = history.characters.iter().find(|&id| Some(id) == self.character.as_ref());
        let chosen = chosen.or(history.characters.first());
        ScrollArea::horizontal().id_salt("characters").show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.strong(if chosen.is_some() { "Tracks of" } else { "Tracks: nobody is on stage" });
                for id in &history.characters {
                    if ui.selectable_label(chosen == Some(id), &**id).clicked() {
                        self.character = Some(id.clone());
                    }
                }
            });
        });
        for (index, name) in TRACKS.into_iter().enumerate().rev() {
            let spans = history.played.iter().chain(&history.playing);
            let spans = spans.filter(|span| usize::from(span.track) == index + 1 && Some(&span.character) == chosen);
            let mut bars: Vec<_> = spans.map(|span| &span.bar).filter(|bar| chart.shows(bar)).collect();
            // On one track the newest start wins, so it is drawn in front.
            bars.sort_by(|a, b| a.begin_ms.total_cmp(&b.begin_ms));
            chart.row(ui, (name, FAINT), bars.into_iter());
        }
    }
}

/// The newest is first.
fn show_documents(ui: &mut Ui, chart: &Chart, history: &History) {
    let mut documents = history.documents.iter().rev().filter(|document| chart.shows(&document.span)).peekable();
    if documents.peek().is_none() {
        ui.label(RichText::new("No document plays.").color(FAINT));
    }
    for document in documents {
        chart.row(ui, (&document.span.name, INK), [&document.span].into_iter());
        let mut last = None;
        for (actor, bars) in document.lanes.iter().filter(|(_, bars)| bars.iter().any(|bar| chart.shows(bar))) {
            let name = if last.replace(actor) == Some(actor) { String::new() } else { format!("   {actor}") };
            chart.row(ui, (&name, FAINT), bars.iter());
        }
    }
}

fn show_log(ui: &mut Ui, history: &History) {
    ui.strong("Messages");
    ui.spacing_mut().item_spacing.y = 1.0;
    let log = ScrollArea::vertical().id_salt("log").auto_shrink(false).stick_to_bottom(true);
    log.show_rows(ui, ROW, history.messages.len(), |ui, rows| {
        for message in history.messages.iter().skip(rows.start).take(rows.len()) {
            let text = format!("{:.3}   {}", message.time_ms / 1000.0, message.text);
            let label = egui::Label::new(RichText::new(text).size(12.0).color(message.colour)).truncate();
            ui.allocate_ui(egui::vec2(ui.available_width(), ROW), |ui| {
                ui.set_min_height(ROW);
                ui.add(label)
            });
        }
    });
}
