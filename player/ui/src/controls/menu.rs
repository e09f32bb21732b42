//! A menu's items, one below the other.

use std::sync::Arc;

use egui::{Align2, CursorIcon, Event, FontId, Galley, Id, Key, Rect, Sense, Stroke, StrokeKind, Ui, Vec2, pos2, vec2};
use pml_messages::{MenuItem, ShownControl};

use super::card::paint_text;
use super::{Entry, Pass};

/// In units: before the text, where the number is; and that with the margin after the text.
const INDENT: f32 = 2.0;
pub(super) const INSETS: f32 = INDENT + 0.7;
const NUMBERS: [Key; 9] =
    [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5, Key::Num6, Key::Num7, Key::Num8, Key::Num9];

fn row_height(text: &Galley, unit: f32) -> f32 {
    (text.size().y + 0.9 * unit).round()
}

fn spacing(unit: f32) -> f32 {
    (0.3 * unit).round()
}

pub(super) fn size(texts: &[Arc<Galley>], unit: f32) -> Vec2 {
    let width = texts.iter().map(|text| text.size().x + INSETS * unit).fold(9.0 * unit, f32::max);
    let height: f32 = texts.iter().map(|text| row_height(text, unit) + spacing(unit)).sum();
    vec2(width, (height - spacing(unit)).max(0.0))
}

pub(super) fn show(
    ui: &Ui,
    area: Rect,
    shown: &ShownControl,
    items: &[MenuItem],
    texts: &[Arc<Galley>],
    pass: &mut Pass,
) {
    let (control, unit, painter) = (&shown.control.id, pass.unit, ui.painter());
    let id = |index: usize| Id::unique((control, index));
    let focused = ui.memory(|memory| memory.focused());
    let has_keyboard = (0..items.len()).any(|index| focused == Some(id(index)));
    let takes_numbers = ui.is_enabled() && (has_keyboard || pass.default_menu.as_ref() == Some(control));
    let is_pressed = |number: &Key| {
        let presses = |it: &Event| matches!(it, Event::Key { key, pressed: true, repeat: false, .. } if key == number);
        takes_numbers && ui.input(|input| input.events.iter().any(presses))
    };
    let mut top = area.top();
    for (index, (item, text)) in items.iter().zip(texts).enumerate() {
        let row = Rect::from_min_size(pos2(area.left(), top), vec2(area.width(), row_height(text, unit)));
        top = row.bottom() + spacing(unit);
        let response = ui.interact(row, id(index), Sense::click()).on_hover_cursor(CursorIcon::PointingHand);
        if index == 0 && pass.summoned.as_ref() == Some(control) {
            ui.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
            response.request_focus();
        }
        if response.gained_focus() {
            response.scroll_to_me(None);
        }
        if response.clicked() || NUMBERS.get(index).is_some_and(is_pressed) {
            // The keyboard is for the next menu, even if that has this one's id.
            ui.memory_mut(|memory| (0..items.len()).for_each(|index| memory.surrender_focus(id(index))));
            let value = Arc::from(&*item.value);
            pass.entries
                .extend([Entry::Value(control.clone(), Arc::clone(&value)), Entry::Fact(control.clone(), value)]);
        }
        let is_chosen = !shown.value.is_empty() && *shown.value == *item.value;
        let (fill, ink, number_ink) = match (is_chosen, response.hovered() || response.has_focus()) {
            (true, _) => (pass.colours.accent, pass.colours.on_accent, pass.colours.on_accent),
            (false, true) => (pass.colours.hovered, pass.colours.ink, pass.colours.accent_ink),
            (false, false) => (pass.colours.button, pass.colours.ink, pass.colours.accent_ink),
        };
        let ring = if response.has_focus() { Stroke::new(unit / 11.0, pass.colours.ink) } else { Stroke::NONE };
        painter.rect(row, 0.4 * unit, fill, ring, StrokeKind::Inside);
        let (middle, font) =
            (pos2(row.left() + 0.5 * INDENT * unit, row.center().y), FontId::proportional((0.85 * unit).round()));
        painter.text(middle, Align2::CENTER_CENTER, index + 1, font, number_ink);
        let inside =
            Rect::from_min_max(row.min + vec2(INDENT, 0.45) * unit, row.max - vec2(INSETS - INDENT, 0.45) * unit);
        paint_text(painter, inside, text, ink);
    }
}
