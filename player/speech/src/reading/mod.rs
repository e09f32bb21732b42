//! Rewrites English as it is written into the words that a person would say for it.
//!
//! Each written word is read on its own, with a glance at its neighbours, so that marks and subtitles keep their places.

mod calendar;
mod codes;
mod german;
mod letters;
mod markup;
mod numbers;
mod say_as;
mod units;
mod web;

pub(crate) use german::spelt_out;
pub(crate) use letters::names_letter;
pub(crate) use markup::plain;
pub(crate) use say_as::{say_as, say_as_foreign};

use crate::english;

/// A pattern that must match all of a text. It is compiled at its first use.
macro_rules! pattern {
    ($pattern:expr) => {{
        static PATTERN: std::sync::LazyLock<regex_lite::Regex> = std::sync::LazyLock::new(|| {
            regex_lite::Regex::new(concat!("^(?:", $pattern, ")$")).expect("the pattern is valid")
        });
        &*PATTERN
    }};
}
use pattern;

/// Nothing longer is a word, a number or an address. The bound keeps the work on one word small.
const LONGEST_BYTES: usize = 400;

/// A run of text between spaces, without its markup.
#[derive(Default)]
pub(crate) struct Written {
    /// Without quotes, brackets and punctuation around it.
    body: String,
    /// What follows the body.
    tail: String,
    opens_bracket: bool,
}

impl Written {
    pub fn new(piece: &str) -> Self {
        let fold = |c| match c {
            '\u{2010}'..='\u{2013}' | '\u{2212}' => '-',
            '\u{2018}' | '\u{2019}' | '\u{2bc}' | '′' => '\'',
            '\u{201c}' | '\u{201d}' | '″' => '"',
            '\u{2044}' => '/',
            'μ' => 'µ',
            'º' => '°',
            c => c,
        };
        let text: String = plain(piece).chars().map(fold).collect();
        let opens_bracket = text.starts_with('(');
        let text = text.trim_start_matches(|c| "\"'([{«»„‚¿¡".contains(c));
        let body = text.trim_end_matches(|c| "\"')]}«».,;:?!\u{2014}\u{2026} ".contains(c));
        Self { body: body.into(), tail: text[body.len()..].into(), opens_bracket }
    }
}

/// The words around one. Those across punctuation other than a point are empty.
#[derive(Clone, Copy, Default)]
struct Context<'a> {
    before: &'a str,
    after: &'a str,
    /// Whether a point follows the word.
    has_point: bool,
    is_code: bool,
}

/// Whether the next word is what a number counts.
fn counts(context: Context) -> bool {
    let is_plural = context.after.len() > 3 && context.after.ends_with('s') && !context.has_point;
    (is_plural
        && !is_among(context.after, "means expires works unless this always occurs happens appears departs leaves"))
        || is_among(context.after, "people men women children feet km m kg g ms")
}

/// The reading of `words[index]`, with the punctuation that ends it. What a point means is not decided here, so it is left out.
pub(crate) fn read(words: &[Written], index: usize) -> String {
    let word = &words[index];
    let joins = |word: &Written| matches!(&*word.tail, "" | "." | ")");
    let next = words.get(index + 1);
    let context = Context {
        before: words[..index].last().filter(|before| joins(before)).map_or("", |before| &before.body),
        after: next.filter(|_| joins(word)).map_or("", |next| &next.body),
        has_point: word.tail.starts_with('.') && !word.tail.starts_with(".."),
        is_code: word.body.len() <= LONGEST_BYTES && codes::is_code(words, index),
    };
    let tail = &word.tail[usize::from(context.has_point)..];
    // A remark in brackets is set off by pauses.
    let is_at_bracket = next.is_some_and(|next| tail == ")" || (tail.is_empty() && next.opens_bracket));
    word_in(&word.body, context) + if is_at_bracket { "," } else { tail }
}

fn word_in(body: &str, context: Context) -> String {
    if body.len() > LONGEST_BYTES {
        return body.into();
    }
    codes::read(body, context)
        .or_else(|| calendar::read(body, context))
        .or_else(|| units::read(body, context))
        .or_else(|| numbers::read(body, context))
        .or_else(|| letters::abbreviation(body, context))
        .or_else(|| web::read(body))
        .unwrap_or_else(|| compound(body, context))
}

/// A word without neighbours.
fn alone(body: &str) -> String {
    word_in(body, Context::default())
}

/// Reads the parts of "COVID-19", "and/or" or "x=5", or else the word itself.
fn compound(body: &str, context: Context) -> String {
    let joint = |c| match c {
        '-' | '_' | '(' | ')' | '[' | ']' | '\\' => Some(" "),
        '/' => Some(if pattern!("(?i:and/or)|[A-Z]{1,3}/[A-Z]{1,3}").is_match(body) { " " } else { " slash " }),
        '=' => Some(" equals "),
        '+' => Some(" plus "),
        '^' => Some(" to the power of "),
        _ => None,
    };
    // The lexicon has "close-up" and "mm-hmm" whole.
    if body.contains('-') && !body.ends_with(char::is_uppercase) && english::is_listed(&body.to_lowercase()) {
        return body.to_lowercase();
    }
    match body.char_indices().find_map(|(at, c)| Some((at, joint(c)?))) {
        Some((at, joint)) if body.contains(char::is_alphanumeric) => {
            format!("{}{joint}{}", alone(&body[..at]), alone(&body[at + 1..])).trim().into()
        }
        _ => letters::word(body, context),
    }
}

/// Looks `key` up in a table of `key=value` entries between semicolons.
fn look_up(table: &'static str, key: &str) -> Option<&'static str> {
    table.split(';').find_map(|entry| entry.trim_start().strip_prefix(key)?.strip_prefix('='))
}

/// Whether `word` is among the words of `list`, in any letter case.
fn is_among(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|entry| entry.eq_ignore_ascii_case(word))
}

#[cfg(test)]
mod tests;
