//! Right-to-left text. egui shapes each word in its own direction, but sets the words from left to right, so the rows
//! are broken here and their words handed over in the order in which they are seen.

use egui::text::{ByteIndex, LayoutJob, LayoutSection};
use egui::{Align, Painter};
use unicode_bidi::{BidiClass, BidiInfo, bidi_class};

use super::Text;

const MIRRORED: [[&str; 2]; 5] = [["(", ")"], ["[", "]"], ["{", "}"], ["<", ">"], ["«", "»"]];

fn is_right_to_left(c: char) -> bool {
    matches!(bidi_class(c), BidiClass::R | BidiClass::AL)
}

pub(super) fn is_needed(text: &str) -> bool {
    !text.is_ascii() && text.chars().any(is_right_to_left)
}

pub(super) fn append(job: &mut LayoutJob, painter: &Painter, text: &str, style: &Text, width: f32) {
    let format = style.format(style.colour);
    let measure = |text: &str| painter.layout_no_wrap(text.into(), format.font_id.clone(), style.colour).size().x;
    let info = BidiInfo::new(text, None);
    if !style.is_centred && info.paragraphs.first().is_some_and(|first| first.level.is_rtl()) {
        job.halign = Align::Max;
    }
    let mut taken = style.lead.map_or(0.0, |(lead, _)| measure(lead));
    let mut rows = Vec::new();
    for paragraph in &info.paragraphs {
        let (mut start, mut end) = (paragraph.range.start, paragraph.range.start);
        for word in text[paragraph.range.clone()].trim_end().split_inclusive(' ') {
            if end > start && taken + measure(word.trim_end()) > width {
                rows.push((paragraph, start..start + text[start..end].trim_end().len()));
                (start, taken) = (end, 0.0);
            }
            (end, taken) = (end + word.len(), taken + measure(word));
        }
        rows.push((paragraph, start..end));
        taken = 0.0;
    }
    // Each piece is a section, so that it is shaped alone.
    let mut add = |piece: &str| {
        let start = ByteIndex(job.text.len());
        job.text.push_str(piece);
        job.sections.push(LayoutSection::new(start..ByteIndex(job.text.len()), format.clone()));
    };
    for (number, (paragraph, row)) in rows.iter().enumerate().take(style.most_rows) {
        if number > 0 {
            add("\n");
        }
        if number + 1 == style.most_rows && rows.len() > style.most_rows {
            add("…");
        }
        if !row.is_empty() {
            let (levels, runs) = info.visual_runs(paragraph, row.clone());
            runs.into_iter().flat_map(|run| pieces(&text[run.clone()], levels[run.start].is_rtl())).for_each(&mut add);
        }
    }
}

/// Cuts a run of one direction into whole words and single other characters, from left to right.
fn pieces(run: &str, is_reversed: bool) -> Vec<&str> {
    // Digits of the Arabic script run from left to right, which the shaper would not guess.
    let is_in_word = |c: char| match is_reversed {
        true => is_right_to_left(c) || matches!(bidi_class(c), BidiClass::NSM | BidiClass::BN),
        false => !('\u{600}'..='\u{6ff}').contains(&c),
    };
    let (mut pieces, mut rest) = (Vec::new(), run);
    while let Some(first) = rest.chars().next() {
        let (piece, after) = rest.split_at(rest.find(|c| !is_in_word(c)).unwrap_or(rest.len()).max(first.len_utf8()));
        let twin = MIRRORED.iter().find_map(|pair| Some(pair[1 - pair.iter().position(|it| *it == piece)?]));
        pieces.push(twin.filter(|_| is_reversed).unwrap_or(piece));
        rest = after;
    }
    if is_reversed {
        pieces.reverse();
    }
    pieces
}

#[cfg(test)]
mod tests {
    use super::pieces;

    #[test]
    fn words_change_places_and_brackets_turn_round() {
        assert_eq!(pieces("שלום (עולם)!", true), ["!", "(", "עולם", ")", " ", "שלום"]);
        assert_eq!(pieces("PML (2) ١٢", false), ["PML (2) ", "١", "٢"]);
    }
}
