//! A slider's track, knob and readout.

use egui::{Align2, CursorIcon, EventFilter, FontId, Id, Key, Painter, Rect, Sense, Stroke, Ui, pos2, vec2};
use pml_messages::{Scale, ShownControl};

use super::{Entry, Pass};

fn font(unit: f32) -> FontId {
    FontId::proportional((0.95 * unit).round())
}

/// Room for any of its values, so that the title does not move as the knob does.
pub(super) fn readout_width(painter: &Painter, scale: &Scale, unit: f32) -> f32 {
    let samples = [scale.min, scale.min + scale.step, scale.max - scale.step, scale.max];
    let widths = samples.map(|it| {
        painter.layout_no_wrap(scale.nearest(it).to_string(), font(unit), egui::Color32::PLACEHOLDER).size().x
    });
    widths.into_iter().fold(0.0, f32::max) + unit
}

pub(super) fn show(ui: &Ui, [head, area]: [Rect; 2], shown: &ShownControl, scale: &Scale, pass: &mut Pass) {
    let (control, unit, range) = (&shown.control.id, pass.unit, scale.max - scale.min);
    let (id, radius) = (Id::unique((control, "slider")), 0.5 * unit);
    let response = ui.interact(area, id, Sense::click_and_drag()).on_hover_cursor(CursorIcon::PointingHand);
    let travel = area.x_range().shrink(radius);
    let before = shown.value.parse().unwrap_or(scale.min);

    let mut wanted = None;
    if let Some(pointer) = response.interact_pointer_pos() {
        wanted = Some(scale.min + range * f64::from((pointer.x - travel.min) / travel.span().max(1.0)));
    }
    if wanted.is_some() || pass.summoned.as_ref() == Some(control) {
        ui.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
        response.request_focus();
    }
    if response.has_focus() {
        let filter = EventFilter { horizontal_arrows: true, ..EventFilter::default() };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(id, filter));
        let stride = |share: f64| scale.step * (range * share / scale.step).round().max(1.0);
        let (small, large) = (stride(0.01), stride(0.1));
        let moves = [(Key::ArrowRight, small), (Key::ArrowLeft, -small), (Key::PageUp, large), (Key::PageDown, -large)];
        let mut moves = moves.into_iter().chain([(Key::End, range), (Key::Home, -range)]);
        if let Some((_, by)) = moves.find(|&(key, _)| ui.input(|input| input.key_pressed(key))) {
            // In the pass after it has taken the keyboard, the filter does not hold yet.
            ui.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
            wanted = Some(before + by);
        }
    }
    if response.gained_focus() {
        response.scroll_to_me(None);
    }
    let value = wanted.map_or(before, |wanted| scale.nearest(wanted));
    if value != before {
        pass.entries.push(Entry::Value(control.clone(), value.to_string().into()));
        *pass.unreported = Some(Entry::Fact(control.clone(), value.to_string().into()));
    }

    let painter = ui.painter();
    let knob = pos2(travel.min + travel.span() * ((value - scale.min) / range).clamp(0.0, 1.0) as f32, area.center().y);
    let track = Rect::from_center_size(area.center(), vec2(area.width(), 0.3 * unit));
    painter.rect_filled(track, unit, pass.colours.hovered);
    painter.rect_filled(track.with_max_x(knob.x), unit, pass.colours.accent_ink);
    let ring = if response.has_focus() { Stroke::new(unit / 8.0, pass.colours.accent) } else { Stroke::NONE };
    painter.circle(knob, radius * if response.hovered() { 1.0 } else { 0.88 }, pass.colours.ink, ring);
    painter.text(head.right_top(), Align2::RIGHT_TOP, value, font(unit), pass.colours.accent_ink);
}
