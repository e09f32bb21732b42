//! The plate that a control sits on, and its title.

use std::sync::Arc;

use egui::{Align, Align2, Color32, Galley, Painter, Rect, Stroke, StrokeKind, Ui, UiBuilder, Vec2, pos2, vec2};
use pml_messages::{ControlKind, ShownControl};

use super::{Pass, field, menu, slider};
use crate::text::Text;

pub(super) struct Card<'a> {
    pub shown: &'a ShownControl,
    pub place: Align2,
    pub size: Vec2,
    title: Option<Arc<Galley>>,
    /// A menu's items, or a label's value.
    texts: Vec<Arc<Galley>>,
    /// From the top of the title.
    body_top: f32,
}

fn padding(shown: &ShownControl, unit: f32) -> Vec2 {
    (unit * if shown.control.kind == ControlKind::Label { vec2(0.8, 0.5) } else { vec2(0.7, 0.7) }).round()
}

/// The cards of one column. Labels are as wide as their text, and the others as the widest of them, or `narrowest`.
pub(super) fn measure<'a>(
    painter: &Painter,
    controls: impl Iterator<Item = (&'a ShownControl, Align2)>,
    unit: f32,
    [narrowest, widest]: [f32; 2],
) -> Vec<Card<'a>> {
    let is_label = |card: &Card| card.shown.control.kind == ControlKind::Label;
    let mut cards: Vec<_> = controls.map(|(shown, place)| Card::new(painter, shown, place, unit, widest)).collect();
    cards.retain(|card| !is_label(card) || card.title.is_some() || !card.texts.is_empty());
    let width = cards.iter().filter(|card| !is_label(card)).map(|card| card.size.x).fold(narrowest, f32::max);
    cards.iter_mut().filter(|card| !is_label(card)).for_each(|card| card.size.x = width);
    cards
}

/// Paints `galley` from the top of `area`, on the side at which its script begins.
pub(super) fn paint_text(painter: &Painter, area: Rect, galley: &Arc<Galley>, colour: Color32) {
    let x = if galley.job.halign == Align::Max { area.right() } else { area.left() };
    let painter = painter.with_clip_rect(area.expand2(vec2(2.0, area.height())));
    painter.galley(pos2(x, area.top()).round(), galley.clone(), colour);
}

impl<'a> Card<'a> {
    fn new(painter: &Painter, shown: &'a ShownControl, place: Align2, unit: f32, widest: f32) -> Self {
        let (control, padding) = (&shown.control, padding(shown, unit));
        let inner = widest - 2.0 * padding.x;
        let write =
            |text: &str, size: f32, width| Text::new(text, size * unit, Color32::PLACEHOLDER).lay_out(painter, width);
        let (mut title_size, mut beside_title, mut spacing) = (0.95, 0.0, 0.6 * unit);
        let (texts, body) = match &control.kind {
            ControlKind::Menu(items) => {
                let texts: Vec<_> =
                    items.iter().map(|item| write(&item.label, 0.95, inner - menu::INSETS * unit)).collect();
                let size = menu::size(&texts, unit);
                (texts, size)
            }
            ControlKind::Slider(scale) => {
                (beside_title, spacing) = (slider::readout_width(painter, scale, unit), 0.2 * unit);
                (Vec::new(), vec2(12.0, 1.4) * unit)
            }
            ControlKind::TextInput => (Vec::new(), vec2(22.0, 2.0) * unit),
            ControlKind::Label if shown.value.is_empty() => (Vec::new(), Vec2::ZERO),
            ControlKind::Label => {
                (title_size, spacing) = (0.72, 0.1 * unit);
                let value = write(&shown.value, 1.05, inner);
                (vec![value.clone()], value.size())
            }
        };
        // A slider shows its value in the title's row, so it always has one.
        let title = control.title.as_deref().or((beside_title > 0.0).then_some(" "));
        let title = title.map(|title| write(title, title_size, inner - beside_title));
        let head = title.as_ref().map_or(Vec2::ZERO, |title| title.size() + vec2(beside_title, 0.0));
        let body_top = (head.y + if title.is_some() && body.y > 0.0 { spacing } else { 0.0 }).round();
        let size = (vec2(head.x.max(body.x).min(inner).max(0.0), body_top + body.y) + 2.0 * padding).ceil();
        Card { shown, place, size, title, texts, body_top }
    }

    pub fn show(&self, ui: &mut Ui, rect: Rect, pass: &mut Pass) {
        let (shown, unit) = (self.shown, pass.unit);
        let mut ui = ui.new_child(UiBuilder::new().id_salt(&shown.control.id).max_rect(rect));
        if shown.is_leaving {
            ui.visuals_mut().disabled_alpha = 1.0;
            ui.disable();
        }
        ui.set_opacity(shown.opacity);
        let painter = ui.painter().clone();
        painter.rect(
            rect,
            0.6 * unit,
            pass.colours.card,
            Stroke::new((unit / 22.0).round().max(1.0), pass.colours.rule),
            StrokeKind::Inside,
        );
        let inside = rect.shrink2(padding(shown, unit));
        let (mut head, body) = inside.split_top_bottom_at_y(inside.top() + self.body_top);
        let mut title_colour = pass.colours.ink;
        match (&shown.control.kind, self.texts.first()) {
            (ControlKind::Menu(items), _) => menu::show(&ui, body, shown, items, &self.texts, pass),
            (ControlKind::Slider(scale), _) => {
                slider::show(&ui, [head, body], shown, scale, pass);
                head.max.x -= slider::readout_width(&painter, scale, unit);
            }
            (ControlKind::TextInput, _) => field::show(&mut ui, body, shown, pass),
            (ControlKind::Label, Some(value)) => {
                paint_text(&painter, body, value, pass.colours.ink);
                title_colour = pass.colours.accent_ink;
            }
            (ControlKind::Label, None) => {}
        }
        self.title.iter().for_each(|title| paint_text(&painter, head, title, title_colour));
    }
}
