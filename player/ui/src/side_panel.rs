//! What the panels at the window's right edge share: their colours, their frame, and the choice of a character.

use egui::{Color32, Frame, Painter, Panel, Rect, Ui};

pub(crate) use crate::palette::{PANEL, WELL};

pub const RULE: Color32 = Color32::from_rgb(74, 79, 90);
pub const FAINT: Color32 = Color32::from_rgb(150, 156, 168);
pub const INK: Color32 = Color32::from_rgb(232, 234, 238);
pub const GOOD: Color32 = Color32::from_rgb(110, 210, 140);
pub const BAD: Color32 = Color32::from_rgb(240, 116, 108);
pub const HIGHLIGHT: Color32 = Color32::from_rgb(250, 214, 80);

/// Takes `width` points of the right edge of `ui`.
pub fn show(ui: &mut Ui, id: &'static str, width: f32, fill: impl FnOnce(&mut Ui)) {
    let frame = Frame::new().fill(PANEL).inner_margin(10.0);
    Panel::right(id).resizable(false).exact_size(width).frame(frame).show(ui, fill);
}

/// A row of the subjects' names to choose from. Returns the one that was `chosen`, or else the first.
pub fn choose<'a, T>(
    ui: &mut Ui,
    heading: &str,
    chosen: &mut String,
    subjects: &'a [T],
    name: fn(&T) -> &String,
) -> Option<&'a T> {
    let subject = subjects.iter().find(|it| name(it) == chosen).or(subjects.first())?;
    chosen.clone_from(name(subject));
    ui.horizontal_wrapped(|ui| {
        ui.strong(heading);
        for name in subjects.iter().map(name) {
            ui.selectable_value(chosen, name.clone(), name);
        }
    });
    Some(subject)
}

/// Fills a `share` of `well`, from the left.
pub fn paint_bar(painter: &Painter, well: Rect, share: f32, fill: Color32) {
    painter.rect_filled(well, 2.0, WELL);
    painter.rect_filled(well.with_max_x(well.left() + well.width() * share.clamp(0.0, 1.0)), 2.0, fill);
}
