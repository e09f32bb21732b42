//! A text input's line and its button.

use egui::{Align2, CursorIcon, FontId, Frame, Id, Key, Rect, Sense, Stroke, StrokeKind, TextEdit, Ui, vec2};
use pml_messages::ShownControl;
use pml_schema::limits::CONTROL_CHARACTERS;

use super::{Entry, Pass};

pub(super) fn show(ui: &mut Ui, area: Rect, shown: &ShownControl, pass: &mut Pass) {
    let (control, unit, painter) = (&shown.control.id, pass.unit, ui.painter().clone());
    let id = Id::unique((control, "field"));
    let button = area.with_min_x(area.right() - area.height());
    let well = area.with_max_x((button.left() - 0.3 * unit).max(area.left() + 2.0 * unit));
    if pass.summoned.as_ref() == Some(control) {
        ui.memory_mut(|memory| memory.request_focus(id));
    }
    let has_keyboard = ui.memory(|memory| memory.has_focus(id));
    let ring = if has_keyboard { Stroke::new(unit / 14.0, pass.colours.accent) } else { Stroke::NONE };
    painter.rect(well, 0.4 * unit, pass.colours.button, ring, StrokeKind::Inside);

    let mut text = shown.value.to_string();
    let line = well.shrink2(vec2(0.6 * unit, 0.0));
    let edit =
        TextEdit::singleline(&mut text).id(id).frame(Frame::NONE).return_key(None).char_limit(CONTROL_CHARACTERS);
    let edit =
        edit.font(FontId::proportional((0.95 * unit).round())).text_color(pass.colours.ink).align(Align2::LEFT_CENTER);
    ui.visuals_mut().text_cursor.stroke.color = pass.colours.accent_ink;
    let response = ui.put(line, edit.desired_width(line.width()));
    if response.clicked()
        || ui.interact(well, id.with("well"), Sense::hover()).contains_pointer()
            && ui.input(|it| it.pointer.any_click())
    {
        response.request_focus();
        pass.tapped = Some(control.clone());
    }
    if response.gained_focus() {
        response.scroll_to_me(None);
    }
    // XML cannot carry these.
    text.retain(|c| !c.is_control() && !matches!(c, '\u{fffe}' | '\u{ffff}'));

    let send = ui.interact(button, id.with("send"), Sense::CLICK).on_hover_cursor(CursorIcon::PointingHand);
    let is_entered = has_keyboard && ui.is_enabled() && ui.input(|input| input.key_pressed(Key::Enter));
    if send.clicked() {
        response.request_focus();
    }
    if (is_entered || send.clicked()) && !text.trim().is_empty() {
        pass.has_sent = true;
        // The question comes before any answer to it.
        pass.entries.push(Entry::User("asked"));
        pass.entries
            .extend([Entry::Fact(control.clone(), text.trim().into()), Entry::Value(control.clone(), "".into())]);
    } else if response.changed() {
        pass.entries.push(Entry::Value(control.clone(), text.as_str().into()));
        pass.entries.push(Entry::User(if text.is_empty() { "silent" } else { "typing" }));
    }

    let resting = if send.hovered() { pass.colours.hovered } else { pass.colours.button };
    let (fill, ink) = if text.trim().is_empty() {
        (resting, pass.colours.faint)
    } else {
        (pass.colours.accent, pass.colours.on_accent)
    };
    painter.rect_filled(button, 0.4 * unit, fill);
    let (at, stroke) = (|x: f32, y: f32| button.center() + vec2(x, y) * unit, Stroke::new(unit / 9.0, ink));
    painter.line_segment([at(-0.42, 0.0), at(0.36, 0.0)], stroke);
    painter.line(vec![at(0.04, -0.34), at(0.38, 0.0), at(0.04, 0.34)], stroke);
}
