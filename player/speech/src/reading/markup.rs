//! Takes Markdown, HTML tags, emoji and emoticons out of a run of text, in any language.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::pattern;

/// Symbols outside ASCII that are read, or that are punctuation.
const KEPT: &str = "€£¥¢₹₩₽°℃℉№×÷±≈≠≤≥→√∞§‰′″⁄−«»¿¡，、。？！";

pub(crate) fn plain(piece: &str) -> Cow<'_, str> {
    if piece.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".,'?!".contains(&byte)) {
        return piece.into();
    }
    // A bullet, a heading's mark or a table's bar parts two phrases.
    if pattern!(r"[•◦▪●‣|]|#{1,6}").is_match(piece) {
        return ",".into();
    }
    // A code fence, an emoticon, an emoji's short name or a table's rule.
    if pattern!(r"```\w*|[:;]-?[()DPp]|<3|:[a-z][a-z0-9_+]*:|\|[-:|]+").is_match(piece) {
        return "".into();
    }
    // A link's address, a footnote's mark, a tag, or the brackets of <https://example.org>.
    static HIDDEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\]\([^)]*\)|\[\^?\d+\]|</?[a-z][a-z0-9]*/?>|^!\[|<(https?:[^>]*)>").expect("the pattern is valid")
    });
    let text = HIDDEN.replace_all(piece, "$1");
    if pattern!(r"\*|[\d.]+\*[\d.]+").is_match(&text) {
        return text;
    }
    let is_kept = |&c: &char| match c {
        '*' | '`' => false,
        '\u{2010}'..='\u{201f}' | '\u{2026}' | '\u{300}'..='\u{36f}' => true,
        // The letters and digits that emoji are drawn from.
        'ℹ' | '\u{24b6}'..='\u{24ff}' | '\u{1f000}'.. => false,
        // The marks of Indic scripts and Thai are not letters to Unicode.
        '\u{900}'..='\u{e7f}' => true,
        _ => c.is_ascii() || c.is_alphanumeric() || KEPT.contains(c),
    };
    let text: String = text.replace("~~", "").chars().filter(is_kept).collect();
    let body = text.trim_end_matches(|c| ".,;:?!)\"".contains(c));
    format!("{}{}", body.trim_matches('_'), &text[body.len()..]).into()
}
