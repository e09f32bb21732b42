//! Takes the signs that are not said out of a word, in any language.

use std::borrow::Cow;

use super::pattern;

/// Symbols outside ASCII that are read, or that are punctuation.
const KEPT: &str = "€£¥¢₹₩₽°℃℉№×÷±≈≠≤≥→√∞§‰′″⁄−«»¿¡，、。？！";

pub(crate) fn plain(piece: &str) -> Cow<'_, str> {
    if piece.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".,'?!".contains(&byte)) {
        return piece.into();
    }
    // An emoticon, in a text that is read as it is written.
    if pattern!(r"[:;]-?[()DPp]").is_match(piece) {
        return "".into();
    }
    if pattern!(r"\*|[\d.]+\*[\d.]+").is_match(piece) {
        return piece.into();
    }
    // The tags that subtitles show.
    let text =
        ["<i>", "</i>", "<b>", "</b>", "<u>", "</u>"].iter().fold(piece.to_owned(), |text, tag| text.replace(tag, ""));
    let is_kept = |&c: &char| match c {
        '*' | '`' => false,
        '\u{2010}'..='\u{201f}' | '\u{2026}' | '\u{300}'..='\u{36f}' => true,
        // The letters and digits that emoji are drawn from.
        'ℹ' | '\u{24b6}'..='\u{24ff}' | '\u{1f000}'.. => false,
        // The marks of Indic scripts and Thai are not letters to Unicode.
        '\u{900}'..='\u{e7f}' => true,
        _ => c.is_ascii() || c.is_alphanumeric() || KEPT.contains(c),
    };
    text.chars().filter(is_kept).collect()
}
