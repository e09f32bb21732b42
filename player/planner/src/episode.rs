//! An episode with everything that it refers to.

use std::sync::Arc;
use std::time::Duration;

use pml_schema::xml::{Element, Node};

use crate::domain::{Domain, Effect};
use crate::language::Language;
use crate::role::Role;
use crate::term::{Bindings, Term, Word};
use crate::{Event, Fact};

/// A cast, its world and its words. The [crate's documentation](crate#the-episode-file) gives the file's format.
#[derive(Clone, Debug, Default)]
pub struct Episode {
    pub(crate) domain: Arc<Domain>,
    pub(crate) cast: Vec<(Word, Role)>,
    pub(crate) facts: Vec<Fact>,
    pub(crate) opening: Vec<Event>,
    pub(crate) stagings: Vec<Staging>,
    pub(crate) advice: Vec<Advice>,
    pub(crate) language: Language,
    pub(crate) mood: bool,
    pub(crate) set: Vec<Element>,
}

/// What an act is like in the world, as opposed to what characters expect of it.
#[derive(Clone, Debug)]
pub(crate) struct Staging {
    pub act: Vec<Term>,
    pub duration: Option<Duration>,
    pub effects: Option<Vec<Effect>>,
    pub performance: Option<Vec<Element>>,
}

/// An act that recommends a goal to its target.
#[derive(Clone, Debug)]
pub(crate) struct Advice {
    pub act: Vec<Term>,
    pub goal: Word,
}

impl Episode {
    /// The characters that have a mind.
    pub fn cast(&self) -> impl Iterator<Item = &str> {
        self.cast.iter().map(|(name, _)| name.as_str())
    }

    /// The content of `<Set>`: PML, not yet checked.
    pub fn set(&self) -> &[Element] {
        &self.set
    }

    /// The content of an act's `<Perform>` with its variables filled in, `[TEXT]` with `text`: PML, not yet checked.
    pub fn performance(&self, act: &Event, text: &str) -> Option<Vec<Element>> {
        let (elements, bindings) = self.staged(act, |staging| staging.performance.as_ref())?;
        let bindings = bindings.with("TEXT", &Word::new(text));
        let mut elements = elements.clone();
        elements.iter_mut().for_each(|element| fill(element, &bindings));
        Some(elements)
    }

    /// The act that typed words amount to, when `speaker` says them to `listener`.
    pub fn understand(&self, speaker: &str, listener: &str, text: &str) -> Option<Event> {
        self.language.understand(&Word::new(speaker), &Word::new(listener), text)
    }

    /// A part of the first staging that matches the act and has that part.
    pub(crate) fn staged<'a, T>(
        &'a self,
        act: &Event,
        part: impl Fn(&'a Staging) -> Option<T>,
    ) -> Option<(T, Bindings)> {
        let own = Bindings::of(act.word(0)?);
        self.stagings.iter().find_map(|staging| Some((part(staging)?, own.matched(&staging.act, &act.terms)?)))
    }
}

fn fill(element: &mut Element, bindings: &Bindings) {
    for attribute in &mut element.attributes {
        attribute.value = bindings.fill(&attribute.value);
    }
    for child in &mut element.children {
        match child {
            Node::Element(child) => fill(child, bindings),
            Node::Text(text, _) => *text = bindings.fill(text),
        }
    }
}
