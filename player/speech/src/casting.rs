//! Which engine says each clause of one speech, and what it cannot say.

use std::collections::HashMap;
use std::sync::Arc;

use crate::engine::{Clause, Engine};
use crate::fold::Token;
use crate::library::{Library, espeak_language};
use crate::script::{self, Script, Step};
use crate::{Error, Synthesizer, Voice, VoiceChange, hum, language, resample};

/// No engine is given more characters at a time. Sixty words of prose have about 350.
const MAX_CLAUSE_CHARACTERS: usize = 1000;
/// Of the warnings about one speech, so many are given.
const MAX_WARNINGS: usize = 3;

/// A voice as it will speak.
pub(crate) struct Role {
    voice: Voice,
    pub engine: Box<dyn Engine>,
    /// Why it is not the voice that was asked for.
    failure: Option<Error>,
}

impl Role {
    /// Where the voice or the language of `change` cannot be had, it does without the one and then the other.
    pub fn new(library: &Library, own: &Voice, change: &VoiceChange) -> Result<Self, Error> {
        let nameless = own.changed(&VoiceChange { name: None, ..change.clone() });
        let mut voices = vec![own.changed(change), nameless, Voice { language: None, ..own.clone() }];
        voices.dedup();
        let mut failure = None;
        for voice in voices {
            match library.engine(&voice) {
                Ok(engine) => return Ok(Self { voice: voice.clamped(), engine, failure }),
                Err(cause @ Error::OverBudget(_)) => return Err(cause),
                Err(cause) => failure = failure.or(Some(cause)),
            }
        }
        Err(failure.expect("at least one voice was tried"))
    }
}

pub(crate) struct Casting<'a> {
    synthesizer: &'a Synthesizer,
    roles: HashMap<VoiceChange, Role>,
    /// The highest of their voices'.
    pub sample_rate: u32,
    pub warnings: Vec<String>,
    pub hints: Vec<String>,
}

impl<'a> Casting<'a> {
    /// It takes out of `script` what cannot be said, and gives each hum a clause of its own.
    pub fn new(synthesizer: &'a Synthesizer, own: &Voice, script: &mut Script) -> Result<Self, Error> {
        let (roles, warnings, hints) = (HashMap::new(), Vec::new(), Vec::new());
        let mut casting = Self { synthesizer, roles, sample_rate: 0, warnings, hints };
        for step in &mut script.steps {
            let Step::Clause(clause) = step else { continue };
            let language = casting.role(own, &clause.change)?.engine.language();
            let (first, last) = (clause.words[0], clause.words[clause.words.len() - 1]);
            let text = |first: usize, last: usize| &script.text[script.words[first].start..script.words[last].end];
            let affected = language::remove_unreadable(&mut clause.tokens, &language);
            let unsaid = match affected[..] {
                [first, .., last] | [first @ last] => text(clause.words[first], clause.words[last]),
                [] if language == "en" && language::is_not_english(&clause.tokens, text(first, last)) => {
                    text(first, last)
                }
                [] => continue,
            };
            if casting.warnings.is_empty() {
                casting.warnings.push(language::cannot_say(unsaid, text(first, last), &language));
            }
        }
        if casting.roles.is_empty() {
            casting.role(own, &VoiceChange::default())?;
        }
        for step in std::mem::take(&mut script.steps) {
            match step {
                Step::Clause(clause) if casting.roles[&clause.change].engine.language() == "en" => {
                    script.steps.extend(around_hums(&clause).map(Step::Clause));
                }
                other => script.steps.push(other),
            }
        }
        casting.warnings.truncate(MAX_WARNINGS);
        Ok(casting)
    }

    fn role(&mut self, own: &Voice, change: &VoiceChange) -> Result<&Role, Error> {
        if !self.roles.contains_key(change) {
            let library = &self.synthesizer.library;
            let role = Role::new(library, own, change)?;
            self.sample_rate = self.sample_rate.max(role.engine.sample_rate());
            self.warnings.extend(role.failure.iter().map(|cause| format!("{cause}, so another voice speaks instead")));
            let stands_in = espeak_language(&role.voice.model).is_none();
            if stands_in && espeak_language(&library.model(&role.voice)).is_some() {
                self.hints.push(format!("this is espeak-ng's voice; {}", language::hint(&role.engine.language())));
            }
            self.roles.insert(change.clone(), role);
        }
        Ok(&self.roles[change])
    }

    /// `None` asks for the tokens in smaller parts.
    pub fn voice(&self, tokens: &[Token], change: &VoiceChange) -> Result<Option<Arc<Clause>>, Error> {
        let (Synthesizer { cache, budget, .. }, Role { voice, engine, .. }) = (self.synthesizer, &self.roles[change]);
        if tokens.iter().map(|token| token.name.chars().count()).sum::<usize>() > MAX_CLAUSE_CHARACTERS {
            return Ok(None);
        }
        let make = || {
            let is_english = engine.language() == "en";
            let hum =
                if is_english { hum::clause(tokens, voice, engine.sample_rate(), engine.pitch_hz()) } else { None };
            let clause = if hum.is_some() { hum } else { engine.voice(tokens, voice)? };
            Ok(clause.map(|clause| clause.charged(budget)).transpose()?)
        };
        match cache.clause(tokens, engine.identity(), voice, make)? {
            Some(clause) if clause.sample_rate != self.sample_rate && !clause.phones.is_empty() => {
                Ok(Some(Arc::new(resample::raised(clause, self.sample_rate).charged(budget)?)))
            }
            other => Ok(other),
        }
    }
}

fn around_hums(clause: &script::Clause) -> impl Iterator<Item = script::Clause> {
    let mut words = clause.words.iter().copied();
    clause.tokens.chunk_by(|a, b| !hum::is_hum(a) && !hum::is_hum(b)).map(move |tokens| script::Clause {
        tokens: tokens.into(),
        words: words.by_ref().take(tokens.len()).collect(),
        change: clause.change.clone(),
    })
}
