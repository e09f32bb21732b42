//! What the punctuation after a word means. Unicode's rules know the marks of every script, and
//! `data/abbreviations.txt` knows where a point ends no sentence.

use std::collections::HashMap;
use std::sync::LazyLock;

use unicode_segmentation::UnicodeSegmentation;

use crate::Boundary;

/// These write an ordinal with a point.
const ORDINAL_LANGUAGES: &str = "bs cs da de et eu fi fo hr hu is lv nb nn no pl sk sl sr tr";
/// Signs that are part of the word that they stand at.
const SIGNS: &str = "$€£¥%°+";

/// For each word, its languages and classes.
static LISTS: LazyLock<HashMap<&str, Vec<(&str, &str)>>> = LazyLock::new(|| {
    let mut lists: HashMap<_, Vec<_>> = HashMap::new();
    for line in include_str!("../data/abbreviations.txt").lines().filter(|line| !line.starts_with('#')) {
        let mut words = line.split(' ');
        if let (Some(language), Some(class)) = (words.next(), words.next()) {
            words.for_each(|word| lists.entry(word).or_default().push((language, class)));
        }
    }
    lists
});

pub(crate) struct Context<'a> {
    /// The word before, with its punctuation.
    pub before: &'a str,
    pub language: &'a str,
    pub opens_line: bool,
    /// Whether the sentence began in lower case, so that the next one may too.
    pub is_in_lower_case: bool,
}

impl Context<'_> {
    fn is(&self, word: &str, class: &str) -> bool {
        let lower = word.to_lowercase();
        let mut entries = [word, &lower].into_iter().filter_map(|word| LISTS.get(word)).flatten();
        entries.any(|&(language, own)| own == class && (language == "*" || language == self.language))
    }

    fn is_name(&self, word: &str) -> bool {
        word.starts_with(char::is_uppercase) && !self.is(word, "opener")
    }

    pub fn has_ordinal_points(&self) -> bool {
        is_among(self.language, ORDINAL_LANGUAGES)
    }
}

/// Whether `word` is among the words of `list`, in any letter case.
pub(crate) fn is_among(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|entry| entry.eq_ignore_ascii_case(word))
}

/// The bytes of `written` without the punctuation around it. `None` if it has nothing else.
pub(crate) fn core(written: &str) -> Option<std::ops::Range<usize>> {
    let is_letter = |c: char| c.is_alphanumeric() || SIGNS.contains(c);
    // By whole letters, since the vowel signs of many scripts are not alphanumeric.
    let mut letters = written.grapheme_indices(true).filter(|(_, letter)| letter.starts_with(is_letter));
    let first = letters.next()?;
    let (at, last) = letters.next_back().unwrap_or(first);
    Some(first.0..at + last.len())
}

fn bare(written: &str) -> &str {
    &written[core(written).unwrap_or_default()]
}

/// What follows the last letter.
pub(crate) fn tail(written: &str) -> &str {
    &written[core(written).map_or(0, |core| core.end)..]
}

pub(crate) fn is_terminal(mark: char) -> bool {
    ".?!".contains(mark)
}

/// Punctuation of any script as one of `. , ; : ? !`.
pub(crate) fn mark(tail: &str) -> Option<char> {
    let has = |marks: &str| tail.contains(|c| marks.contains(c));
    match tail {
        "" => None,
        _ if has("?？؟\u{37e}፧⁇⁈") => Some('?'),
        _ if has("!！‼⁉") => Some('!'),
        _ if has("…") || tail.contains("..") => Some(','),
        _ if breaks_between(&format!("a{tail}"), "A") => Some('.'),
        _ if has(":：") => Some(':'),
        _ if has(";；؛") => Some(';'),
        _ if has(",，、،—•|") || tail.contains("--") => Some(','),
        _ => None,
    }
}

fn breaks_between(word: &str, next: &str) -> bool {
    format!("{word} {next}").split_sentence_bound_indices().any(|(at, _)| at > word.len())
}

/// Whether the meaning of the point after `written` depends on the next word.
pub(crate) fn needs_next(written: &str, context: &Context) -> bool {
    ["5", "Lee", "and", "B."]
        .iter()
        .any(|next| punctuation(written, Some(next), context) != punctuation(written, None, context))
        || is_number(bare(written)) && tail(written).starts_with('.')
}

fn is_number(word: &str) -> bool {
    word.split('.').all(|part| (1..=3).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_digit()))
}

/// The punctuation after `written`. `next` is `None` at the end of a line.
pub(crate) fn punctuation(written: &str, next: Option<&str>, context: &Context) -> Option<char> {
    let (word, tail) = (bare(written), tail(written));
    let mark = mark(tail);
    if mark == Some(';') && word.ends_with(|c| ('\u{370}'..='\u{3ff}').contains(&c)) {
        return Some('?');
    }
    if context.opens_line && tail == ")" && is_number(word) {
        return Some(',');
    }
    let Some(after_point) = tail.strip_prefix('.').filter(|_| mark == Some('.') && !word.is_empty()) else {
        return mark;
    };
    // "etc.," and "a.m.:".
    if let Some(other) = self::mark(after_point) {
        return Some(other);
    }
    let Some(next) = next else { return mark };
    if is_number(word) && after_point.is_empty() {
        return after_number(bare(next), context);
    }
    if goes_on(word, written, next, context) { None } else { mark }
}

fn after_number(next: &str, context: &Context) -> Option<char> {
    let is_lower = next.starts_with(char::is_lowercase);
    let follows_article = context.is(context.before, "article") && !context.is(next, "opener");
    if context.is(next, "counted") || follows_article || is_lower && context.has_ordinal_points() {
        None
    } else if context.opens_line {
        Some(',')
    } else {
        (!is_lower || context.is_in_lower_case).then_some('.')
    }
}

/// Whether the point after `word` is only that of an abbreviation.
fn goes_on(word: &str, written: &str, next_written: &str, context: &Context) -> bool {
    let (before, next) = (bare(context.before), bare(next_written));
    let is_letter =
        |text: &str| text.chars().count() == 1 && text.starts_with(|c: char| c.is_uppercase() || c.is_lowercase());
    let pair = format!("{}{word}", context.before);
    let is = |class| context.is(word, class) || context.before.ends_with('.') && context.is(&pair, class);
    let is_before_number = next.starts_with(char::is_numeric);
    let is_before_item = is_before_number && tail(next_written) == "." && next.len() == 1;
    // Also where the next word is in lower case, or is a number.
    let cannot_end = !breaks_between(written, next_written) || is_before_number && !is_before_item;
    let is_street = ["Dr", "St"].contains(&word)
        && context.is_name(before)
        && !context.before.ends_with(|c: char| !c.is_alphanumeric());
    if is("leading") || word == "Dr" && !is_street {
        return true;
    }
    if is("numbered")
        && (is_before_number || context.is(next, "numbered") && word.starts_with(char::is_uppercase) && next.len() > 2)
    {
        return true;
    }
    if is("title") || ["Dr", "St"].contains(&word) {
        return context.is_name(next) || cannot_end;
    }
    if is("closing") || word.ends_with(".m") {
        return cannot_end || next.ends_with("day") && next != "Today";
    }
    if is_letter(word) && word != "I" {
        let is_before_letter = is_letter(next) && tail(next_written).starts_with('.');
        let is_initial = word.starts_with(char::is_uppercase) && !context.is(before, "letter");
        return is_before_letter || is_initial && context.is_name(next) || cannot_end && !context.is_in_lower_case;
    }
    if word.contains('.')
        && word.split('.').all(|part| part.chars().count() <= 2 && part.chars().all(char::is_alphabetic))
    {
        return context.is_name(next) || cannot_end;
    }
    let lacks_vowel = word.len() <= 5 && word.chars().all(|c| c.is_ascii_alphabetic() && !"aeiouyAEIOUY".contains(c));
    let is_unit =
        before.ends_with(char::is_numeric) && word == "in" || word.starts_with(char::is_numeric) && word.ends_with('m');
    (lacks_vowel && !word.ends_with("mm")
        || is_unit
        || is("numbered") && word.starts_with(char::is_uppercase) && word != "No")
        && cannot_end
}

/// What begins with `next`, after a word with this punctuation.
pub(crate) fn boundary(written: &str, punctuation: Option<char>, next: &str) -> Boundary {
    let (tail, is_lower) = (tail(written), bare(next).starts_with(char::is_lowercase));
    let trails_off = tail.contains('…') || tail.contains("..");
    match punctuation {
        // "“Really?” she asked."
        Some('?' | '!') if is_lower && tail.ends_with(['"', '”', '»', '“', ')']) => Boundary::Phrase,
        Some('.' | '?' | '!') => Boundary::Sentence,
        Some(_) if trails_off && !is_lower => Boundary::Sentence,
        Some(_) => Boundary::Phrase,
        None => Boundary::Word,
    }
}
