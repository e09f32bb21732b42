//! From speech acts to sentences, and from typed words to speech acts.

use crate::Event;
use crate::term::{Bindings, Term, Word};

#[derive(Clone, Debug, Default)]
pub(crate) struct Language {
    pub templates: Vec<Template>,
    pub patterns: Vec<Pattern>,
}

#[derive(Clone, Debug)]
pub(crate) struct Template {
    pub act: Vec<Term>,
    /// At least one.
    pub lines: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Pattern {
    pub act: Vec<Term>,
    pub phrases: Vec<Vec<String>>,
    /// Phrases that rule the act out, such as a negation.
    pub unless: Vec<Vec<String>>,
}

/// Lower-case words without punctuation. Apostrophes are dropped, so that `don't` is `dont`.
pub(crate) fn words(text: &str) -> Vec<String> {
    let text = text.to_lowercase().replace(['\'', '\u{2019}'], "");
    text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

impl Language {
    /// The index of the first template for an act, and its lines filled in.
    pub fn lines(&self, act: &Event) -> Option<(usize, Vec<String>)> {
        let own = Bindings::of(act.word(0)?);
        self.templates.iter().enumerate().find_map(|(index, template)| {
            let bindings = own.matched(&template.act, &act.terms)?;
            Some((index, template.lines.iter().map(|line| bindings.fill(line)).collect()))
        })
    }

    /// The longest phrase whose words all come in order wins, then the first.
    pub fn understand(&self, speaker: &Word, listener: &Word, text: &str) -> Option<Event> {
        let typed = words(text);
        let occurs = |phrase: &&Vec<String>| {
            let mut rest = typed.iter();
            phrase.iter().all(|word| rest.any(|next| next == word))
        };
        let allowed = self.patterns.iter().filter(|pattern| !pattern.unless.iter().any(|phrase| occurs(&phrase)));
        let scored =
            allowed.filter_map(|pattern| Some((pattern.phrases.iter().filter(occurs).map(Vec::len).max()?, pattern)));
        let (_, pattern) = scored.rev().max_by_key(|(length, _)| *length)?;
        Event::ground(&pattern.act, &Bindings::of(speaker).with("AGENT", speaker).with("target", listener))
    }
}
