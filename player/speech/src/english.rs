//! English tokens to phones, by Flite's dictionary and rules. Both engines start from these.

use std::sync::Arc;

use flite_rs::ffeature::{FeaturePath, eval};
use flite_rs::language::Language;
use flite_rs::value::Value;
use flite_rs::{Utterance, VoiceParams, phoneset, pipeline};

use crate::engine::Phone;
use crate::fold::Token;
use crate::{Error, SILENCE};

/// Words that the dictionary lacks or has in another sense.
const LEXICON: &str = include_str!("lexicon.txt");

#[derive(Clone)]
pub(crate) struct English {
    language: Arc<Language>,
    params: VoiceParams,
}

/// The spoken word that a phone belongs to. One token may be several.
#[derive(Clone, PartialEq)]
pub(crate) struct Spelling {
    /// Counts up through the clause.
    pub number: usize,
    pub letters: String,
}

impl English {
    pub fn new(params: VoiceParams) -> Result<Self, Error> {
        let damaged = |cause: &dyn std::fmt::Display| Error::Damaged(cause.to_string());
        let mut flite = flite_rs::Engine::try_new().map_err(|error| damaged(&error))?;
        flite.add_lex_entries(LEXICON).map_err(|error| damaged(&error))?;
        // The embedded voice has no recording of "ah", but the language has the sound.
        Ok(Self { language: flite.language(), params: VoiceParams { fold_ah_to_aa: false, ..params } })
    }

    pub(crate) fn analyse(&self, tokens: &[Token], params: &VoiceParams) -> Utterance {
        let token = |token: &Token| flite_rs::text::Token {
            whitespace: " ".into(),
            prepunctuation: String::new(),
            name: token.name.clone(),
            punctuation: token.punctuation.map(String::from).unwrap_or_default(),
        };
        pipeline::analyse(&self.language, &tokens.iter().map(token).collect::<Vec<_>>(), params)
    }

    /// Without pauses.
    pub fn pronounce(&self, tokens: &[Token]) -> Vec<(Phone, Spelling)> {
        let mut phones = phones(&mut self.analyse(tokens, &self.params), 1.0);
        phones.retain(|(phone, _)| phone.token.is_some());
        phones
    }
}

/// The phones of an utterance that will be played `speed` times as fast.
pub(crate) fn phones(utterance: &mut Utterance, speed: f32) -> Vec<(Phone, Spelling)> {
    // Counted from 1, since a feature that is missing reads as 0.
    for relation in ["Token", "Word"] {
        let items: Vec<_> = utterance.iter_relation(relation).collect();
        for (index, item) in items.into_iter().enumerate() {
            utterance.set_feature(item, "ordinal", Value::Float((index + 1) as f32));
        }
    }
    let token = FeaturePath::parse("R:SylStructure.parent.parent.R:Token.parent.ordinal");
    let word = FeaturePath::parse("R:SylStructure.parent.parent.ordinal");
    let letters = FeaturePath::parse("R:SylStructure.parent.parent.name");
    let stress = FeaturePath::parse("R:SylStructure.parent.stress");
    let phone = |segment| {
        let read = |path| eval(utterance, segment, path);
        let name = phoneset::name(utterance.name(segment)).filter(|&name| name != phoneset::SILENCE);
        let stressed = name.is_some_and(phoneset::is_vowel) && read(&stress).as_str() == "1";
        let phone = Phone {
            name: name.unwrap_or(SILENCE),
            end: f64::from(utterance.feature_f32(segment, "end")) / f64::from(speed),
            token: name.and((read(&token).as_f32() as usize).checked_sub(1)),
            stressed,
        };
        (phone, Spelling { number: read(&word).as_f32() as usize, letters: read(&letters).as_str().to_string() })
    };
    utterance.iter_relation("Segment").map(phone).collect()
}
