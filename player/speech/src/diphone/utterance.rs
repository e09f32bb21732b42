//! Has Flite time and intone words whose phonemes are given.

use std::collections::HashMap;

use flite_rs::ffeature::{FeaturePath, eval};
use flite_rs::language::Language;
use flite_rs::value::Value;
use flite_rs::{Utterance, VoiceParams, lang, phoneset, pipeline};

use crate::engine::Phone;
use crate::english::Word;

/// Flite takes phonemes only from its lexicon, so each word gets an entry under a name of its own. The small words
/// keep theirs, by which its models tell where to pause and what to stress.
pub(super) fn analyse(words: &[Word], language: &Language, params: &VoiceParams) -> Utterance {
    let mut language = language.clone();
    let mut entries = HashMap::new();
    let mut token = |(index, word): (usize, &Word)| {
        let (mut name, phones) = (word.letters.to_lowercase(), arpabet(word));
        let is_small = lang::gpos(&name) != "content" && word.sounds[0].misaki != "A";
        if !is_small || *entries.entry(name.clone()).or_insert_with(|| phones.clone()) != phones {
            let digits = index.to_string().into_bytes().into_iter().map(|digit| char::from(digit - b'0' + b'a'));
            name = "word".chars().chain(digits).collect();
        }
        let entry = language.lexicon.add_entry(&name, None, &phones.iter().map(String::as_str).collect::<Vec<_>>());
        debug_assert!(entry.is_ok(), "{phones:?}");
        let punctuation = word.punctuation.map(String::from).unwrap_or_default();
        flite_rs::text::Token { whitespace: " ".into(), prepunctuation: String::new(), name, punctuation }
    };
    let tokens: Vec<_> = words.iter().enumerate().map(&mut token).collect();
    pipeline::analyse(&language, &tokens, params)
}

fn arpabet(word: &Word) -> Vec<String> {
    let (mut phones, vowels) = (Vec::new(), word.sounds.iter().filter(|it| it.is_vowel()).count());
    for sound in &word.sounds {
        let stress = match sound.stress {
            _ if !sound.is_vowel() => "",
            // Flite's models have learnt the small words with a stress.
            "" if sound.arpabet == "ax" || vowels > 1 => "0",
            _ => "1",
        };
        // Flite has no stressed schwa.
        let name = if (sound.arpabet, stress) == ("ax", "1") { "ah" } else { sound.arpabet };
        phones.push(format!("{name}{stress}"));
        // The n of "button" is a syllable.
        phones.extend((sound.misaki == "ʔ").then(|| "ax0".into()));
    }
    phones
}

/// Speeds each word up by its `rate`, and gives the phones as they will be when played `speed` times as fast.
pub(super) fn retime(utterance: &mut Utterance, words: &[Word], rate: impl Fn(&Word) -> f32, speed: f32) -> Vec<Phone> {
    // Counted from 1, since a feature that is missing reads as 0.
    for (index, token) in utterance.iter_relation("Token").collect::<Vec<_>>().into_iter().enumerate() {
        utterance.set_feature(token, "ordinal", Value::Float((index + 1) as f32));
    }
    let ordinal = FeaturePath::parse("R:SylStructure.parent.parent.R:Token.parent.ordinal");
    let stress = FeaturePath::parse("R:SylStructure.parent.stress");
    // Pairs of a segment's end as it was and as it is.
    let (mut phones, mut ends, mut latest_rate) = (Vec::new(), vec![(0.0, 0.0)], 1.0);
    for segment in utterance.iter_relation("Segment").collect::<Vec<_>>() {
        let name = phoneset::name(utterance.name(segment)).filter(|&name| name != phoneset::SILENCE);
        let word = words.get((eval(utterance, segment, &ordinal).as_f32() as usize).wrapping_sub(1));
        latest_rate = word.map_or(latest_rate, &rate);
        let (original, (original_begin, begin)) = (utterance.feature_f32(segment, "end"), ends[ends.len() - 1]);
        let end = begin + (original - original_begin) / latest_rate;
        ends.push((original, end));
        utterance.set_feature(segment, "end", Value::Float(end));
        let end = f64::from(end / speed);
        phones.push(match name.zip(word) {
            Some((name, word)) => {
                let stressed = phoneset::is_vowel(name) && eval(utterance, segment, &stress).as_str() == "1";
                Phone { name, end, token: Some(word.token), stressed }
            }
            None => Phone::silence(end),
        });
    }
    for target in utterance.iter_relation("Target").collect::<Vec<_>>() {
        let original = utterance.feature_f32(target, "pos");
        let next = ends.partition_point(|end| end.0 < original).clamp(1, ends.len() - 1);
        let [(from, begin), (to, end)] = [ends[next - 1], ends[next]];
        let share = if to > from { (original - from) / (to - from) } else { 0.0 };
        utterance.set_feature(target, "pos", Value::Float(begin + share * (end - begin)));
    }
    phones
}
