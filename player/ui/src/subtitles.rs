//! What is being said, on a plate at the foot or the head of the picture.

use std::sync::Arc;

use egui::{Galley, Painter, Rect, pos2, vec2};
use pml_messages::{Subtitle, SubtitleStyle};

use crate::palette::colour;
use crate::text::Text;

/// More text than this is cut off with an ellipsis, so that it does not cover the faces.
const MAX_ROWS: usize = 4;

/// The last subtitle goes nearest to the edge. Those that would reach the far third of the picture are left out.
pub fn paint(
    painter: &Painter,
    picture: Rect,
    cards: &[Rect],
    subtitles: &[Subtitle],
    names_speakers: bool,
    style: &SubtitleStyle,
) {
    let size = ((picture.height() / 26.0).min(picture.width() / 28.0) * style.size).round().max(8.0);
    let (padding, ink) = (vec2(0.6, 0.25) * size, colour(style.ink));
    // Subtitles at the top are laid out in a picture that is upside down.
    let turned = |rect: &Rect| match style.is_at_top {
        true => rect.translate(vec2(0.0, 2.0 * (picture.center().y - rect.center().y))),
        false => *rect,
    };
    let (mut bottom, room) = room(picture, &Vec::from_iter(cards.iter().map(turned)), size);
    let widest = (room - 2.0 * padding.x).clamp(size, 30.0 * size);
    for subtitle in subtitles.iter().rev() {
        let (words, speaker) =
            (Vec::from_iter(subtitle.text.split_whitespace()).join(" "), format!("{}: ", subtitle.speaker));
        let lead = names_speakers.then_some((&*speaker, colour(style.speaker)));
        let text = Text { lead, is_centred: true, most_rows: MAX_ROWS, ..Text::new(&words, size, ink) };
        let galley = balanced(painter, text, widest);
        let origin = pos2(picture.center().x, bottom - padding.y - galley.size().y).round();
        let plate = galley.rect.translate(origin.to_vec2()).expand2(padding);
        painter.rect_filled(turned(&plate), 0.3 * size, colour(style.plate));
        painter.galley((origin + (turned(&plate).min - plate.min)).round(), galley, ink);
        bottom = plate.top() - 0.25 * size;
        if bottom < picture.top() + picture.height() / 3.0 {
            break;
        }
    }
}

/// The foot and the width of the subtitles: above the cards in the middle, and between those at the sides.
fn room(picture: Rect, cards: &[Rect], size: f32) -> (f32, f32) {
    let (mut bottom, mut width) = (picture.bottom() - picture.height() * 0.05, picture.width() * 0.9);
    let between = |card: &Rect| 2.0 * (card.left() - picture.center().x).max(picture.center().x - card.right()) - size;
    let is_in_the_middle = |card: &&Rect| between(card) < picture.width() / 3.0;
    let is_in_the_way = |card: &Rect, bottom: f32| card.top() < bottom && card.bottom() > bottom - 3.0 * size;
    let is_low = |card: &&Rect| card.top() > picture.top() + 0.3 * picture.height();
    while let Some(card) = cards.iter().filter(is_in_the_middle).filter(is_low).find(|it| is_in_the_way(it, bottom)) {
        bottom = card.top() - 0.4 * size;
    }
    for card in cards.iter().filter(|card| !is_in_the_middle(card) && is_in_the_way(card, bottom)) {
        width = width.min(between(card));
    }
    (bottom, width)
}

/// Wraps into rows of about equal length, so that no word is left alone on the last.
fn balanced(painter: &Painter, text: Text, widest: f32) -> Arc<Galley> {
    let full = text.lay_out(painter, widest);
    if full.rows.len() == 1 || full.rows.len() == MAX_ROWS {
        return full;
    }
    let mut narrower = (11..20).map(|twentieths| text.lay_out(painter, widest * twentieths as f32 / 20.0));
    narrower.find(|galley| galley.rows.len() == full.rows.len()).unwrap_or(full)
}
