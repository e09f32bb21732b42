//! The keyboard on a kiosk's screen. Its keys make the same events as a real one's.

use egui::{Align2, Event, FontId, Id, Key, Modifiers, Rect, Sense, Stroke, Ui, pos2, vec2};

use crate::palette::Colours;

/// The letters' place is taken by these in turn.
const PAGES: [&str; 2] = ["1234567890 @-_/:;()&\" +=%€$!'", "àáâäãåæçèé êëìíîïñòóô öøœßùúü"];
/// In units.
const KEY_HEIGHT: f32 = 2.3;
const WIDEST: f32 = 36.0;

#[derive(Default)]
pub(super) struct Keyboard {
    /// 0 is the letters.
    page: usize,
    is_shifted: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Cap {
    Text(char),
    Shift,
    Backspace,
    Page,
    Enter,
    Close,
}

impl Keyboard {
    /// At the foot of `area`. `letters` has a word for each row.
    pub fn place(area: Rect, letters: &str, unit: f32) -> Rect {
        let rows = letters.split_whitespace().count().max(3) + 1;
        let size = vec2(area.width().min(WIDEST * unit), (rows as f32 * KEY_HEIGHT * unit).min(0.45 * area.height()));
        Align2::CENTER_BOTTOM.align_size_within_rect(size, area)
    }

    /// Returns whether it is to stay.
    pub fn show(&mut self, ui: &Ui, rect: Rect, letters: &str, colours: &Colours, unit: f32) -> bool {
        ui.painter().rect_filled(rect, 0.6 * unit, colours.card);
        let (rows, inside) = (self.rows(letters), rect.shrink(0.25 * unit));
        let width_of = |row: &Vec<(Cap, f32)>| row.iter().map(|key| key.1).sum::<f32>();
        let key_size = inside.size() / vec2(rows.iter().map(width_of).fold(1.0, f32::max), rows.len() as f32);
        let mut stays = true;
        for (line, row) in rows.iter().enumerate() {
            // The last row is the same on every page, so that no key moves from under a finger.
            let key_size =
                if line + 1 == rows.len() { vec2(inside.width() / width_of(row), key_size.y) } else { key_size };
            let mut corner =
                pos2(inside.center().x - width_of(row) * key_size.x / 2.0, inside.top() + line as f32 * key_size.y);
            for (column, &(cap, width)) in row.iter().enumerate() {
                let key = Rect::from_min_size(corner, key_size * vec2(width, 1.0));
                corner.x = key.right();
                let response = ui.interact(key, Id::unique(("key", line, column)), Sense::CLICK);
                self.paint(ui, key.shrink(0.13 * unit), cap, response.is_pointer_button_down_on(), colours);
                if response.clicked() {
                    self.press(ui, cap);
                    stays &= !matches!(cap, Cap::Close | Cap::Enter);
                }
            }
        }
        stays
    }

    /// Each key with its width.
    fn rows(&self, letters: &str) -> Vec<Vec<(Cap, f32)>> {
        let shifted = |letter: char| match letter.to_uppercase() {
            mut upper if self.is_shifted && upper.len() == 1 => upper.next().unwrap_or(letter),
            _ => letter,
        };
        let page = [letters, PAGES[0], PAGES[1]][self.page].split_whitespace();
        let mut rows =
            Vec::from_iter(page.map(|row| Vec::from_iter(row.chars().map(|it| (Cap::Text(shifted(it)), 1.0)))));
        if let Some(last) = rows.last_mut() {
            last.insert(0, (Cap::Shift, 1.5));
            last.push((Cap::Backspace, 1.5));
        }
        let [comma, space, stop, question] = [',', ' ', '.', '?'].map(Cap::Text);
        rows.push(vec![
            (Cap::Close, 1.0),
            (Cap::Page, 1.5),
            (comma, 1.0),
            (space, 3.0),
            (stop, 1.0),
            (question, 1.0),
            (Cap::Enter, 1.5),
        ]);
        rows
    }

    fn press(&mut self, ui: &Ui, cap: Cap) {
        let tap = |key| {
            [true, false].map(|pressed| Event::Key {
                key,
                physical_key: None,
                pressed,
                repeat: false,
                modifiers: Modifiers::NONE,
            })
        };
        ui.input_mut(|input| match cap {
            Cap::Text(letter) => {
                input.events.push(Event::Text(letter.into()));
                self.is_shifted = false;
            }
            Cap::Shift => self.is_shifted ^= true,
            Cap::Page => self.page = (self.page + 1) % (PAGES.len() + 1),
            Cap::Backspace => input.events.extend(tap(Key::Backspace)),
            Cap::Enter => input.events.extend(tap(Key::Enter)),
            Cap::Close => {}
        });
        ui.ctx().request_repaint();
    }

    fn paint(&self, ui: &Ui, key: Rect, cap: Cap, is_down: bool, colours: &Colours) {
        let (fill, ink) = match cap {
            _ if is_down || cap == Cap::Enter || cap == Cap::Shift && self.is_shifted => {
                (colours.accent, colours.on_accent)
            }
            Cap::Text(_) => (colours.button, colours.ink),
            _ => (colours.hovered, colours.ink),
        };
        let (painter, size) = (ui.painter(), 0.5 * key.height().min(1.2 * key.width()));
        painter.rect_filled(key, 0.3 * size, fill);
        let write = |text: &str, size: f32| {
            painter.text(key.center(), Align2::CENTER_CENTER, text, FontId::proportional(size.round().max(6.0)), ink);
        };
        // An arrow toward `x` and `y`, or only its head.
        let arrow = |x: f32, y: f32, has_shaft: bool| {
            let (way, stroke) = (vec2(x, y) * 0.4 * size, Stroke::new(size / 9.0, ink));
            let tip = key.center() + way * if has_shaft { 1.0 } else { 0.4 };
            painter.line(vec![tip + (way.rot90() - way) * 0.8, tip, tip - (way.rot90() + way) * 0.8], stroke);
            if has_shaft {
                painter.line_segment([key.center() - way, tip], stroke);
            }
        };
        match cap {
            Cap::Text(letter) => write(&letter.to_string(), size),
            Cap::Page => write(["123", "äé", "abc"][self.page], 0.75 * size),
            Cap::Shift => arrow(0.0, -1.0, true),
            Cap::Backspace => arrow(-1.0, 0.0, true),
            Cap::Enter => arrow(1.0, 0.0, true),
            Cap::Close => arrow(0.0, 1.0, false),
        }
    }
}
