//! Looks words up in misaki's lexicons, which `build.rs` writes as sorted lines, and in our corrections to them.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::sync::LazyLock;

use super::notation::british;
use super::{Accent, endings};

const AMERICAN: &str = include_str!(concat!(env!("OUT_DIR"), "/american.txt"));
const BRITISH: &str = include_str!(concat!(env!("OUT_DIR"), "/british.txt"));

/// For each word its phonemes, with the conditions under which they apply.
static CORRECTIONS: LazyLock<HashMap<&str, Vec<(&str, &str)>>> = LazyLock::new(|| {
    let mut corrections = HashMap::<_, Vec<_>>::new();
    for line in include_str!("corrections.txt").lines().filter(|line| !line.starts_with('#')) {
        let Some((word, rest)) = line.split_once(' ') else { continue };
        corrections.entry(word).or_default().push(rest.split_once(' ').unwrap_or((rest, "")));
    }
    corrections
});

/// How a word is used in its sentence.
#[derive(Clone, Copy, Default)]
pub(super) struct Usage<'a> {
    /// Its part of speech, as a tag of the Penn Treebank; empty where that makes no difference.
    pub tag: &'a str,
    /// The sentence's words before and after it, in lower case.
    pub before: &'a [String],
    pub after: &'a [String],
    pub opens_phrase: bool,
    pub ends_phrase: bool,
}

impl Usage<'_> {
    fn class(&self) -> &'static str {
        match self.tag.get(..2) {
            Some("VB") => "VERB",
            Some("NN") => "NOUN",
            Some("JJ") => "ADJ",
            Some("RB") => "ADV",
            _ => "",
        }
    }

    /// corrections.txt explains the conditions.
    fn meets(&self, condition: &str) -> bool {
        let (sign, words) = condition.split_at(1);
        let is_listed = |word: &String| words.split(',').any(|it| it == word || word.strip_suffix('s') == Some(it));
        match sign {
            "^" => self.opens_phrase,
            "<" => self.before.last().is_some_and(is_listed) && !self.opens_phrase,
            ">" => self.after.first().is_some_and(is_listed) && !self.ends_phrase,
            "~" => self.before.iter().chain(self.after).any(is_listed),
            _ => condition == self.tag || condition == self.class(),
        }
    }
}

/// What follows `word` on its line.
fn search(lines: &'static str, word: &str) -> Option<&'static str> {
    let mut rest = lines;
    while !rest.is_empty() {
        let start = rest[..rest.floor_char_boundary(rest.len() / 2)].rfind('\n').map_or(0, |end| end + 1);
        let (line, later) = rest[start..].split_once('\n')?;
        let (listed, fields) = line.split_once('\t')?;
        match word.cmp(listed) {
            Ordering::Less => rest = &rest[..start],
            Ordering::Equal => return Some(fields),
            Ordering::Greater => rest = later,
        }
    }
    None
}

/// Whether the word's sounds, or the place of its stress, depend on its part of speech.
pub(super) fn needs_tag(word: &str) -> bool {
    let depends = |word: &str| {
        let is_tag = |condition: &str| condition.starts_with(char::is_uppercase);
        let mut conditions = CORRECTIONS.get(word).into_iter().flatten().flat_map(|(_, it)| it.split([' ', '&']));
        // "That" differs only in having a stress.
        let mut tags = search(AMERICAN, word).into_iter().flat_map(|fields| fields.split('\t').skip(1));
        conditions.any(is_tag) || tags.any(|field| !field.starts_with("None") && !field.starts_with("DT"))
    };
    let word = word.to_lowercase();
    depends(&word) || (search(AMERICAN, &word).is_none() && word.strip_suffix('s').is_some_and(depends))
}

/// The entry of exactly this spelling.
fn entry(word: &str, accent: Accent, usage: Usage) -> Option<String> {
    let applies = |conditions: &str| {
        conditions.is_empty() || conditions.split(' ').any(|all| all.split('&').all(|it| usage.meets(it)))
    };
    let corrected = CORRECTIONS.get(word).into_iter().flatten().find(|(_, conditions)| applies(conditions));
    let listed = |lines| {
        let mut fields = search(lines, word)?.split('\t');
        let usual = fields.next()?;
        let under = |key: &str| fields.clone().find_map(|field| field.strip_prefix(key)?.strip_prefix('='));
        let at_end = if usage.ends_phrase { under("None") } else { None };
        Some(at_end.or_else(|| under(usage.tag)).or_else(|| under(usage.class())).unwrap_or(usual))
    };
    let american = || corrected.map(|(phonemes, _)| *phonemes).or_else(|| listed(AMERICAN));
    match accent {
        Accent::American => american().map(Into::into),
        Accent::British if corrected.is_some() => american().map(|phonemes| british(phonemes, word)),
        Accent::British => listed(BRITISH).map(Into::into).or_else(|| Some(british(american()?, word))),
    }
}

/// Also finds a word in another letter case, and its regular forms.
pub(super) fn look_up(word: &str, accent: Accent, usage: Usage) -> Option<String> {
    let lower = word.to_ascii_lowercase();
    let capital = lower.get(..1)?.to_ascii_uppercase() + &lower[1..];
    // The capital that opens a sentence says nothing, as in "Polish your shoes".
    let is_opening = usage.before.is_empty() && word == capital && !matches!(usage.class(), "ADJ" | "NOUN");
    let spellings = [if is_opening { &lower } else { word }, &lower, &capital];
    spellings.into_iter().find_map(|word| {
        let stem =
            |stem: &str, is_verb| entry(stem, accent, if is_verb { Usage { tag: "VB", ..usage } } else { usage });
        entry(word, accent, usage).or_else(|| endings::inflected(word, accent == Accent::British, stem))
    })
}

/// Whether the lexicon has exactly this spelling.
pub(crate) fn is_listed(word: &str) -> bool {
    CORRECTIONS.contains_key(word) || search(AMERICAN, word).is_some()
}

/// Whether capitals such as "GIF" are said as a word, with fewer vowels than their letters' names would have.
pub(crate) fn is_acronym(capitals: &str) -> bool {
    let vowels = |phonemes: &str| phonemes.chars().filter(|&c| super::notation::is_vowel(c)).count();
    search(AMERICAN, capitals).is_some_and(|fields| !fields.contains('\t') && vowels(fields) < capitals.len())
}
