//! English tokens to phonemes, by misaki's lexicons and the words' parts of speech. Every engine starts from these.

mod endings;
mod guess;
mod lexicon;
mod notation;
mod tagger;

use std::sync::Arc;

use flite_rs::language::Language;
use flite_rs::{Utterance, normalize};
use lexicon::Usage;
pub(crate) use lexicon::{is_acronym, is_listed};
pub(crate) use notation::Sound;

use crate::engine::Phone;
use crate::fold::Token;
use crate::units::Unit;

/// No article stands before these.
const AFTER_LETTER: &str = "and or is was are equals plus minus times squared to through then has does can will of if";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Accent {
    British,
    American,
}

/// Flite's models, for words that are in no lexicon.
#[derive(Clone)]
pub(crate) struct English(pub Arc<Language>);

/// A word that is spoken. One token may be several.
pub(crate) struct Word {
    pub token: usize,
    pub letters: String,
    pub punctuation: Option<char>,
    pub sounds: Vec<Sound>,
}

impl Word {
    /// `symbols` writes the sound with an index as a model has learnt it.
    pub fn units(&self, symbols: impl Fn(usize, &Sound) -> String) -> Vec<Unit> {
        let unit = |(index, sound): (usize, &Sound)| Unit {
            symbols: format!("{}{}", sound.stress, symbols(index, sound)),
            phone: Phone { name: sound.arpabet, end: 0.0, token: Some(self.token), stressed: sound.stress == "ˈ" },
            rate: 1.0,
        };
        self.sounds.iter().enumerate().map(unit).collect()
    }

    fn is_letter(&self) -> bool {
        (self.letters.len() == 1 && self.letters != "I" && self.sounds.iter().any(|it| it.stress == "ˈ"))
            || self.letters == "ay"
    }
}

impl English {
    pub fn pronounce(&self, tokens: &[Token], accent: Accent) -> Vec<Word> {
        let mut words = self.words(tokens);
        let lower: Vec<String> = words.iter().map(|word| word.letters.to_lowercase()).collect();
        let needs_tag = |index: usize| {
            let may_follow_letter = index > 0 && words[index - 1].letters == "A" && lower[index].ends_with('s');
            may_follow_letter || lexicon::needs_tag(&lower[index])
        };
        let tags = tagger::tags(&words, &(0..words.len()).map(needs_tag).collect::<Vec<_>>());
        // Backward, since "the" and "to" depend on the next sound.
        for index in (0..words.len()).rev() {
            let (word, next) = (&words[index], words.get(index + 1).filter(|_| words[index].punctuation.is_none()));
            let usage = Usage {
                tag: tags[index],
                before: &lower[..index],
                after: &lower[index + 1..],
                opens_phrase: words[..index].last().is_none_or(|before| before.punctuation.is_some()),
                ends_phrase: next.is_none(),
            };
            let meets_vowel = next.and_then(|next| next.sounds.first()).map(Sound::is_vowel);
            let mut phonemes = match (&tokens[word.token].ipa, lower[index].as_str(), meets_vowel) {
                (Some(ipa), ..) if accent == Accent::British => {
                    notation::british(&notation::from_ipa(ipa), &word.letters)
                }
                (Some(ipa), ..) => notation::from_ipa(ipa),
                (_, "a", Some(_)) if is_article(&words, &tags, index) => "ɐ".into(),
                (_, "an", Some(_)) => "ɐn".into(),
                (_, "am", Some(_)) if index > 0 => "ɐm".into(),
                (_, "i", Some(_)) if word.letters == "I" => "ˌI".into(),
                (_, "in", Some(_)) => "ɪn".into(),
                (_, "the", Some(true)) => "ði".into(),
                (_, "the", _) => "ðə".into(),
                (_, "to", Some(true)) => "tʊ".into(),
                (_, "to", Some(false)) => "tə".into(),
                _ => guess::phonemes(&word.letters, accent, usage, &self.0),
            };
            // Of letters in a row, the last has the stress.
            if (word.letters.len() == 1 || word.letters == "ay") && next.is_some_and(Word::is_letter) {
                phonemes = phonemes.replace('ˈ', "ˌ");
            }
            words[index].sounds = notation::sounds(&phonemes, accent);
        }
        for phrase in words.split_inclusive_mut(|word| word.punctuation.is_some()) {
            stress_something(phrase);
        }
        words.retain(|word| !word.sounds.is_empty());
        words
    }

    /// Whether `word` is in a lexicon, by itself or by its stem.
    pub fn knows(word: &str) -> bool {
        lexicon::look_up(word, Accent::American, Usage::default()).is_some()
    }

    /// Digits and signs are left only in respellings and in overlong words. Flite reads those.
    fn words(&self, tokens: &[Token]) -> Vec<Word> {
        let mut words: Vec<Word> = Vec::new();
        for (index, token) in tokens.iter().enumerate() {
            let is_plain = token.name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'\'');
            let is_whole = is_plain || token.ipa.is_some() || is_listed(&token.name.to_lowercase());
            for letters in if is_whole { vec![token.name.clone()] } else { self.expanded(&token.name) } {
                match words.last_mut() {
                    Some(last) if last.token == index && letters.starts_with('\'') => last.letters += &letters,
                    _ => words.push(Word { token: index, letters, punctuation: None, sounds: Vec::new() }),
                }
            }
            if let Some(last) = words.last_mut() {
                last.punctuation = token.punctuation.or(last.punctuation);
            }
        }
        words.retain(|word| !word.letters.is_empty());
        words
    }

    fn expanded(&self, name: &str) -> Vec<String> {
        let mut utterance = Utterance::new();
        let relation = utterance.create_relation("Token");
        let token = utterance.append(relation, None);
        utterance.set_str(token, "name", name);
        utterance.set_str(token, "punc", "");
        let letters = |word: normalize::WordSpec| match word.name.as_str() {
            "_a" => "ay".into(),
            name => name.replace(|c: char| !c.is_ascii_alphabetic() && c != '\'', ""),
        };
        normalize::token_to_words(&self.0, &mut utterance, token).into_iter().map(letters).collect()
    }
}

/// The sounds of a word that the lexicon has, perhaps drawn out.
pub(crate) fn look_up_alone(word: &str, accent: Accent) -> Option<Vec<Sound>> {
    guess::listed(word, accent, Usage::default()).map(|phonemes| notation::sounds(&phonemes, accent))
}

/// For an "a" that a word follows. Otherwise it is the name of the letter.
fn is_article(words: &[Word], tags: &[&str], index: usize) -> bool {
    let (word, next) = (&words[index], &words[index + 1]);
    let is_capitalised = |word: &Word| word.letters.len() > 1 && word.letters.starts_with(char::is_uppercase);
    if AFTER_LETTER.split(' ').any(|it| it == next.letters) {
        return word.letters == "a" && ["can", "will", "plus", "minus", "through"].contains(&&*next.letters) && {
            words.get(index + 2).is_none_or(|after| after.letters.len() > 1)
        };
    }
    match words[..index].last().filter(|before| before.punctuation.is_none()) {
        _ if word.letters == "a" => true,
        None => tags[index + 1] != "VBZ",
        // Within a sentence only a title or a quotation gives the article a capital.
        Some(before) => {
            let names_letter = crate::reading::names_letter(&before.letters);
            (is_capitalised(next) && !names_letter) || ["said", "says"].contains(&&*before.letters)
        }
    }
}

/// The lexicon gives small words no stress, but a phrase of nothing else needs one.
fn stress_something(phrase: &mut [Word]) {
    if phrase.iter().flat_map(|word| &word.sounds).all(|sound| sound.stress != "ˈ")
        && let Some(vowel) = phrase.last_mut().and_then(|word| word.sounds.iter_mut().find(|it| it.is_vowel()))
    {
        vowel.stress = "ˈ";
    }
}

#[cfg(test)]
mod tests;
