//! Pronounces what the lexicon does not list: contractions, drawn-out words, compounds, names and stray letters.

use flite_rs::language::Language;
use flite_rs::lexicon::split_stress;

use super::lexicon::{self, Usage, look_up};
use super::notation::{british, from_arpabet, is_vowel};
use super::{Accent, endings};

pub(super) fn phonemes(word: &str, accent: Accent, usage: Usage, flite: &Language) -> String {
    let known = |word: &str| look_up(word, accent, usage);
    let in_accent = |american: String| if accent == Accent::British { british(&american, word) } else { american };
    if word.len() == 1 {
        return known(&word.to_uppercase()).unwrap_or_default();
    }
    if let Some(phonemes) = listed(word, accent, usage) {
        return phonemes;
    }
    let lower = word.to_lowercase();
    if let Some((stem, clitic)) = word.rsplit_once('\'') {
        return contracted(stem, &clitic.to_lowercase(), accent, |part| phonemes(part, accent, usage, flite));
    }
    // "Doin'" has lost its apostrophe.
    if word == lower
        && word.ends_with("in")
        && let Some(phonemes) = known(&format!("{word}g"))
    {
        return phonemes.replace("ɪŋ", "ɪn");
    }
    if let Some(phones) = flite.lexicon.lookup(&lower, None) {
        return in_accent(from_flite(&phones, &lower));
    }
    if let Some(phonemes) = compound(word, accent) {
        return phonemes;
    }
    let is_initials = word.len() <= 3 && !word.contains(char::is_lowercase);
    // Long names such as "Tchaikovsky" begin or end as no English word does.
    let is_long = word.len() > 5 && lower.matches(['a', 'e', 'i', 'o', 'u', 'y']).count() > 1;
    if is_initials || !(is_long || flite.sayable.is_sayable(&lower)) {
        let letters: String = word.chars().map(|it| phonemes(&it.to_string(), accent, usage, flite)).collect();
        return letters.replacen('ˈ', "ˌ", letters.matches('ˈ').count().saturating_sub(1));
    }
    in_accent(from_flite(&flite.lts.predict(&lower), &lower))
}

/// Also finds "sooo" and "hmmmm".
pub(super) fn listed(word: &str, accent: Accent, usage: Usage) -> Option<String> {
    let lower = word.to_lowercase();
    let drawn_out = [2, 1].map(|most| shortened(&lower, most)).into_iter().filter(|it| *it != lower && it.len() > 1);
    drawn_out.chain([word.into()]).find_map(|it| look_up(&it, accent, usage))
}

fn contracted(stem: &str, clitic: &str, accent: Accent, phonemes: impl Fn(&str) -> String) -> String {
    let with = |stem: &str, ending: &str| {
        let stem = phonemes(stem);
        let is_open = stem.ends_with(|last| is_vowel(last) || last == 'ː' || (last == 'ɹ' && ending != "v"));
        format!("{stem}{}{ending}", if is_open { "" } else { "ə" })
    };
    match (clitic, stem.strip_suffix('n')) {
        ("s", _) => endings::with_s(phonemes(stem), accent == Accent::British),
        ("t", Some(verb)) => with(verb, "nt"),
        ("d" | "m", _) => with(stem, clitic),
        ("ll", _) => with(stem, "l"),
        ("ve", _) => with(stem, "v"),
        ("re", _) => phonemes(stem) + if accent == Accent::British { "ə" } else { "əɹ" },
        _ => phonemes(&format!("{stem}{clitic}")),
    }
}

/// With each run of three or more of one letter cut down to `most`.
fn shortened(word: &str, most: usize) -> String {
    let runs = word.as_bytes().chunk_by(|a, b| a == b);
    runs.flat_map(|run| if run.len() > 2 { &run[..most] } else { run }).map(|&letter| char::from(letter)).collect()
}

/// Two words in one, as in "chatbot". Names are seldom made so.
fn compound(word: &str, accent: Accent) -> Option<String> {
    let part = |part: &str| look_up(part, accent, Usage::default()).filter(|it| it.contains('ˈ'));
    if word.starts_with(char::is_uppercase) && word.len() < 8 {
        return None;
    }
    (3..word.len().saturating_sub(2)).rev().find_map(|at| {
        let (first, second) = word.split_at(at);
        let is_first_listed = lexicon::is_listed(&first.to_lowercase());
        is_first_listed.then(|| Some(part(first)? + &part(second)?.replace('ˈ', "ˌ"))).flatten()
    })
}

/// Flite does not tell primary from secondary stress. The last is primary, unless it is the final syllable.
fn from_flite(phones: &[&str], letters: &str) -> String {
    let phones: Vec<_> = phones.iter().map(|phone| split_stress(phone)).collect();
    let vowels: Vec<usize> = (0..phones.len()).filter(|&it| flite_rs::phoneset::is_vowel(phones[it].0)).collect();
    let stressed: Vec<usize> = vowels.iter().copied().filter(|&it| phones[it].1 == Some("1")).collect();
    let ends_strongly = ["ee", "eer", "ese", "oon"].iter().any(|ending| letters.ends_with(ending));
    let primary = match stressed[..] {
        [] => vowels.first().copied(),
        [.., before, last] if Some(&last) == vowels.last() && !ends_strongly => Some(before),
        [.., last] => Some(last),
    };
    let symbol = |(index, (name, _)): (usize, &(&str, _))| {
        let mark = match primary {
            Some(primary) if primary == index => "ˈ",
            _ if stressed.contains(&index) => "ˌ",
            _ => "",
        };
        format!("{mark}{}", from_arpabet(name, !mark.is_empty()))
    };
    phones.iter().enumerate().map(symbol).collect()
}
