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
    /// Each has a word.
    pub phrases: Vec<Vec<String>>,
    /// Phrases that rule the act out, such as a negation.
    pub unless: Vec<Vec<String>>,
}

/// Lower-case words without punctuation. Apostrophes are dropped, so that `don't` is `dont`.
pub(crate) fn words(text: &str) -> Vec<String> {
    let text = text.to_lowercase().replace(['\'', '\u{2019}'], "");
    text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// Whether the words of `phrase` come in order, with any others between.
fn occurs(phrase: &[String], words: &[String]) -> bool {
    let mut rest = words.iter();
    phrase.iter().all(|word| rest.any(|next| next == word))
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

    /// The longest phrase whose words all come in order wins, then the first. A `*` in its act is filled from the
    /// `awaited` act, and without a match there the pattern does not count.
    pub fn understand(&self, speaker: &Word, listener: &Word, text: &str, awaited: Option<&[Term]>) -> Option<Event> {
        let names = Bindings::of(speaker).with("AGENT", speaker).with("target", listener);
        let act = |pattern: &Pattern| {
            let own = names.apply(&pattern.act);
            let awaited = awaited.filter(|awaited| Bindings::default().unified(&own, awaited).is_some());
            let filled = own.iter().zip(awaited.unwrap_or(&own)).map(|(own, awaited)| own.word().or(awaited.word()));
            Some(Event { terms: filled.map(|word| word.cloned().map(Term::Word)).collect::<Option<_>>()? })
        };
        let typed = words(text);
        let clauses: Vec<_> = text.split([',', '.', ';', ':', '!', '?']).map(words).collect();
        let clauses: Vec<_> = clauses.iter().flat_map(|clause| clause.split(|word| word == "but")).collect();
        let scored = self.patterns.iter().filter_map(|pattern| {
            // A negation reaches as far as its clause.
            let is_open = |clause: &&&[String]| !pattern.unless.iter().any(|phrase| occurs(phrase, clause));
            let is_heard = |phrase: &&Vec<String>| {
                occurs(phrase, &typed) && clauses.iter().filter(is_open).any(|it| it.contains(&phrase[0]))
            };
            Some((pattern.phrases.iter().filter(is_heard).map(Vec::len).max()?, act(pattern)?))
        });
        scored.rev().max_by_key(|(length, _)| *length).map(|(_, act)| act)
    }
}
