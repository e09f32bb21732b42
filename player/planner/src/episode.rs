//! An episode with everything that it refers to.

use std::sync::Arc;
use std::time::Duration;

use pml_schema::Source;
use pml_schema::xml::Element;

use crate::domain::Domain;
use crate::language::Language;
use crate::role::Role;
use crate::staging::Staging;
use crate::term::{Bindings, Term, Word};
use crate::{Event, Fact};

/// The name under which whoever types takes part.
pub const USER: &str = "User";

/// A cast, its world and its words. `docs/stories.md` gives the file's format.
#[derive(Clone, Debug, Default)]
pub struct Episode {
    pub(crate) domain: Arc<Domain>,
    pub(crate) cast: Vec<(Word, Role)>,
    pub(crate) facts: Vec<Fact>,
    pub(crate) opening: Vec<Event>,
    pub(crate) stagings: Vec<Staging>,
    pub(crate) advice: Vec<Advice>,
    pub(crate) counsel: Counsel,
    pub(crate) language: Language,
    pub(crate) mood: bool,
    /// An episode that has not ended by then is cut short.
    pub(crate) limit: Duration,
    pub(crate) set: Vec<Element>,
    pub(crate) source: Source,
}

/// An act that recommends a goal to its target.
#[derive(Clone, Debug)]
pub(crate) struct Advice {
    pub act: Vec<Term>,
    pub goal: Word,
    /// What the target does in answer.
    pub reply: Option<Vec<Word>>,
}

/// How the user is consulted.
#[derive(Clone, Debug, Default)]
pub(crate) struct Counsel {
    pub listener: Option<Word>,
    pub prompt: Option<String>,
    /// What the listener does about words that mean nothing to it.
    pub puzzled: Option<Vec<Word>>,
}

impl Episode {
    /// The characters that have a mind.
    pub fn cast(&self) -> impl Iterator<Item = &str> {
        self.cast.iter().map(|(name, _)| name.as_str())
    }

    /// The episode file, which the places in [`Episode::set`] and in performances refer to.
    pub fn source(&self) -> &Source {
        &self.source
    }

    /// The content of `<Set>`: PML, not yet checked.
    pub fn set(&self) -> &[Element] {
        &self.set
    }

    /// Each `<Perform>` as an `<actions>` element that still has its variables: PML, not yet checked.
    pub fn performances(&self) -> impl Iterator<Item = &Element> {
        self.stagings.iter().flat_map(|staging| &staging.performances).map(|performance| &performance.actions)
    }

    /// Who hears what the user types between episodes.
    pub fn listener(&self) -> &str {
        self.counsel.listener.as_ref().map(Word::as_str).or(self.cast().next()).unwrap_or_default()
    }

    /// The question that asks the user for advice.
    pub fn prompt(&self) -> String {
        self.counsel.prompt.clone().unwrap_or_else(|| format!("What do you say to {}?", self.listener()))
    }

    /// A phrase for each thing that the user can say. Without any, the user has no part.
    pub fn phrases(&self) -> impl Iterator<Item = String> {
        self.language.patterns.iter().filter_map(|pattern| Some(pattern.phrases.first()?.join(" ")))
    }

    /// The act that typed words amount to, when `speaker` says them to `listener`.
    pub fn understand(&self, speaker: &str, listener: &str, text: &str) -> Option<Event> {
        self.language.understand(&Word::new(speaker), &Word::new(listener), text, None)
    }

    /// The stagings that match an act, in the file's order.
    pub(crate) fn staged<'a>(&'a self, act: &'a Event) -> impl Iterator<Item = (&'a Staging, Bindings)> {
        let own = act.word(0).map(Bindings::of).unwrap_or_default();
        self.stagings.iter().filter_map(move |staging| Some((staging, own.matched(&staging.act, &act.terms)?)))
    }
}
