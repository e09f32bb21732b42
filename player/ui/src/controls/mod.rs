//! Menus, sliders, text inputs and labels, as cards in three columns over the picture. In an upright picture, those at
//! the bottom get a band of its whole width.

mod card;
mod field;
mod keyboard;
mod menu;
mod slider;

use egui::{Align, Align2, Event, Key, Rect, ScrollArea, SurrenderFocusOn, Ui, UiBuilder, pos2, vec2};
use pml_messages::{Anchor, ControlKind, Entry, Id, ShownControl, Theme};

use card::Card;
use keyboard::Keyboard;

use crate::palette::{self, Colours};

/// A slider that is being dragged reports at most this often, in seconds.
const REPORT_INTERVAL: f64 = 0.1;
/// A column that is too tall takes the first of these sizes at which it fits. If none does, it scrolls.
const SHRINKING: [f32; 4] = [1.0, 0.9, 0.8, 0.7];

#[derive(Default)]
pub(crate) struct Controls {
    /// The cards of the last pass.
    pub covered: Vec<Rect>,
    /// The text inputs of the last pass.
    fields: Vec<Id>,
    /// A slider's value that has yet to be reported, and when one last was.
    unreported: Option<Entry>,
    reported_at: f64,
    /// Whether a tap on a text input brings up a keyboard.
    pub offers_keyboard: bool,
    /// Present while it is up, with the text input that it types in.
    keyboard: Option<(Id, Keyboard)>,
}

/// What one pass over the cards shares.
struct Pass<'a> {
    /// The size of ordinary text, by which all else is measured.
    unit: f32,
    colours: Colours,
    /// The text input that has been tapped, and whether one has sent its text.
    tapped: Option<Id>,
    has_sent: bool,
    entries: &'a mut Vec<Entry>,
    unreported: &'a mut Option<Entry>,
    /// The control that is to take the keyboard.
    summoned: Option<Id>,
    /// The menu that number keys choose from while no control has the keyboard.
    default_menu: Option<Id>,
}

fn alignment(anchor: Anchor) -> Align2 {
    match anchor {
        Anchor::TopLeft => Align2::LEFT_TOP,
        Anchor::Top => Align2::CENTER_TOP,
        Anchor::TopRight => Align2::RIGHT_TOP,
        Anchor::Left => Align2::LEFT_CENTER,
        Anchor::Center => Align2::CENTER_CENTER,
        Anchor::Right => Align2::RIGHT_CENTER,
        Anchor::BottomLeft => Align2::LEFT_BOTTOM,
        Anchor::Bottom => Align2::CENTER_BOTTOM,
        Anchor::BottomRight => Align2::RIGHT_BOTTOM,
    }
}

impl Controls {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        picture: Rect,
        controls: &[ShownControl],
        theme: &Theme,
        entries: &mut Vec<Entry>,
    ) {
        let usual_unit = (picture.height() / 32.0).min(picture.width() / 30.0).max(8.0);
        let (unit, colours) = (usual_unit * theme.size, palette::colours(theme.palette));
        let (summoned, default_menu) = self.direct_keys(ui, controls);
        let mut area = picture.shrink(1.2 * usual_unit);
        self.covered.clear();
        let summoned = self.show_keyboard(ui, &mut area, theme, usual_unit).or(summoned);
        let (unreported, tapped) = (&mut self.unreported, None);
        let mut pass = Pass { unit, colours, tapped, has_sent: false, entries, unreported, summoned, default_menu };

        let is_portrait = picture.height() > picture.width();
        let placed = controls.iter().map(|it| (it, alignment(it.control.place_in(theme, is_portrait))));
        let is_in_band = |place: Align2| is_portrait && place == Align2::CENTER_BOTTOM;
        let band = Vec::from_iter(placed.clone().filter(|it| is_in_band(it.1)));
        let lower_half = area.with_min_y(area.center().y);
        if let Some(top) = show_column(ui, lower_half, &band, [area.width(); 2], unit, &mut pass, &mut self.covered) {
            area.max.y = top - gap(unit);
        }

        let sides = [Align::Min, Align::Center, Align::Max];
        let [left, middle, right] =
            sides.map(|side| Vec::from_iter(placed.clone().filter(|it| it.1.x() == side && !is_in_band(it.1))));
        let share = match [&left, &middle, &right].map(|column| !column.is_empty()) {
            [_, true, _] => 0.3,
            [true, _, true] => 0.49,
            _ => 1.0,
        };
        let side_width = (area.width() * share).min(17.0 * unit);
        let middle_width =
            area.width() - if left.is_empty() && right.is_empty() { 0.0 } else { 2.0 * side_width + unit };
        for (column, widest) in [(left, side_width), (right, side_width), (middle, middle_width)] {
            show_column(ui, area, &column, [0.0, widest.min(26.0 * unit)], unit, &mut pass, &mut self.covered);
        }

        self.keyboard.take_if(|_| pass.has_sent);
        if let Some(field) = pass.tapped.filter(|_| self.offers_keyboard && !theme.keyboard.is_empty()) {
            self.keyboard = Some((field, Keyboard::default()));
            ui.ctx().request_repaint();
        }
        let surrender = if self.keyboard.is_some() { SurrenderFocusOn::Never } else { SurrenderFocusOn::default() };
        ui.ctx().options_mut(|options| options.input_options.surrender_focus_on = surrender);
        self.report_slider(ui, entries);
    }

    /// Takes its room from `area`, and returns the text input that its keys are for.
    fn show_keyboard(&mut self, ui: &Ui, area: &mut Rect, theme: &Theme, unit: f32) -> Option<Id> {
        let (field, mut keyboard) = self.keyboard.take().filter(|(field, _)| self.fields.contains(field))?;
        let rect = Keyboard::place(*area, &theme.keyboard, unit);
        let stays = keyboard.show(ui, rect, &theme.keyboard, &palette::colours(theme.palette), unit);
        self.covered.push(rect);
        area.max.y = rect.top() - gap(unit);
        let is_dismissed =
            ui.input(|it| it.pointer.any_click() && it.pointer.interact_pos().is_some_and(|at| at.y < rect.top()));
        self.keyboard = (stays && !is_dismissed).then(|| (field.clone(), keyboard));
        (!ui.ctx().text_edit_focused()).then_some(field)
    }

    /// The control that is to take the keyboard, and the menu that number keys belong to.
    fn direct_keys(&mut self, ui: &Ui, controls: &[ShownControl]) -> (Option<Id>, Option<Id>) {
        let ids = |wanted: fn(&ControlKind) -> bool| {
            controls.iter().filter(move |it| !it.is_leaving && wanted(&it.control.kind)).map(|it| it.control.id.clone())
        };
        let before = std::mem::replace(&mut self.fields, ids(|kind| *kind == ControlKind::TextInput).collect());
        let is_free = ui.memory(|memory| memory.focused().is_none());
        let (types, steps) = ui.input(|input| {
            let types = input.events.iter().any(|event| matches!(event, Event::Text(_)));
            (types, input.key_pressed(Key::ArrowDown) || input.key_pressed(Key::ArrowUp))
        });
        let new_field = self.fields.iter().find(|id| !before.contains(id)).filter(|_| !ui.ctx().text_edit_focused());
        let summoned = new_field.or(self.fields.first().filter(|_| is_free && types)).cloned();
        let first = || ids(|kind| *kind != ControlKind::Label).next().filter(|_| is_free && steps);
        let menu = ids(|kind| matches!(kind, ControlKind::Menu(_))).next();
        (summoned.or_else(first), menu.filter(|_| self.fields.is_empty() && !ui.ctx().text_edit_focused()))
    }

    fn report_slider(&mut self, ui: &Ui, entries: &mut Vec<Entry>) {
        let (time, is_dragging) = ui.input(|input| (input.time, input.pointer.any_down()));
        if let Some(fact) = self.unreported.take_if(|_| !is_dragging || time >= self.reported_at + REPORT_INTERVAL) {
            entries.push(fact);
            self.reported_at = time;
        }
        if self.unreported.is_some() {
            ui.ctx().request_repaint();
        }
    }
}

fn gap(unit: f32) -> f32 {
    (0.5 * unit).round()
}

fn height<'a, 'b: 'a>(cards: impl IntoIterator<Item = &'a Card<'b>>, unit: f32) -> f32 {
    cards.into_iter().map(|card| card.size.y + gap(unit)).sum::<f32>() - gap(unit)
}

/// Returns the top of its first card. `widths` are the least and the most for a card.
fn show_column(
    ui: &mut Ui,
    area: Rect,
    controls: &[(&ShownControl, Align2)],
    widths: [f32; 2],
    unit: f32,
    pass: &mut Pass,
    covered: &mut Vec<Rect>,
) -> Option<f32> {
    let (mut cards, known) = (Vec::new(), covered.len());
    for factor in SHRINKING {
        pass.unit = unit * factor;
        cards = card::measure(ui.painter(), controls.iter().copied(), pass.unit, widths);
        if height(&cards, pass.unit) <= area.height() {
            break;
        }
    }
    cards.sort_by_key(|card| card.place.y() as u8);
    stack_cards(ui, area, &cards, pass, covered);
    covered.get(known).map(|first| first.top())
}

/// `cards` are in order from the top.
fn stack_cards(ui: &mut Ui, area: Rect, cards: &[Card], pass: &mut Pass, covered: &mut Vec<Rect>) {
    let Some(side) = cards.first().map(|card| card.place.x()).filter(|_| area.is_positive()) else { return };
    let (unit, total) = (pass.unit, height(cards, pass.unit));
    let level = |card: &Card| card.place.y();
    let mut stack = |ui: &mut Ui, mut top: f32, slack: f32| {
        let bottom = top + total + slack;
        for (index, card) in cards.iter().enumerate() {
            let lowest = bottom - height(&cards[index..], unit);
            let fellows = height(cards[index..].iter().filter(|other| level(other) == level(card)), unit);
            top = match level(card) {
                Align::Min => top,
                // A little above the middle, clear of the subtitles.
                Align::Center => (area.top() + 0.45 * area.height() - fellows / 2.0).min(lowest).max(top),
                Align::Max => lowest,
            };
            let left = side.align_size_within_range(card.size.x, area.x_range()).min;
            let rect = Rect::from_min_size(pos2(left, top).round(), card.size);
            card.show(ui, rect, pass);
            covered.push(rect.intersect(ui.clip_rect()));
            top += card.size.y + gap(unit);
        }
    };
    if total <= area.height() {
        return stack(ui, area.top(), area.height() - total);
    }
    let width = cards.iter().map(|card| card.size.x).fold(0.0, f32::max);
    let column = Rect::from_x_y_ranges(side.align_size_within_range(width, area.x_range()), area.y_range());
    let mut ui = ui.new_child(UiBuilder::new().id_salt((side as u8, area.top() as u32)).max_rect(column));
    ScrollArea::vertical().animated(false).show(&mut ui, |ui| {
        let top = ui.allocate_space(vec2(width, total)).1.top();
        // Below the area's middle there is no slack to move into, so the cards follow one another.
        stack(ui, top, 0.0);
    });
}
