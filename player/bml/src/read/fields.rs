//! Reads the attributes of one behaviour, and gathers warnings about what in it is passed over.

use std::ops::RangeInclusive;

use pml_encoder::{Encoder, Meaning};
use pml_schema::values::{self, Invalid};
use pml_schema::xml::{Attribute, Element};
use pml_schema::{Diagnostic, Source, Span, limits, read_number};

use crate::WarningKind::{self, *};
use crate::block::{Block, Fault, is_same_word};
use crate::lexemes;

/// Prefixes of attributes that say nothing about what is to be done.
const INCIDENTAL: [&str; 3] = ["xmlns", "xml", "xsi"];

pub(super) type Result<T> = std::result::Result<T, Fault>;

pub(super) struct Fields<'a> {
    block: &'a Block,
    encoder: &'a Encoder,
    /// Each with what comes of it.
    warnings: Vec<(Fault, &'static str)>,
}

/// `element` with an attribute `name` that says `value`, and whose errors point at `written`.
pub(super) fn with_placed(mut element: Element, name: &str, value: &str, written: &Attribute) -> Element {
    element.attributes.push(Attribute { name: name.into(), value: value.into(), ..written.clone() });
    element
}

fn unreadable(diagnostic: Diagnostic) -> Fault {
    Fault { kind: ParsingFailure, diagnostic }
}

impl<'a> Fields<'a> {
    pub fn new(block: &'a Block, encoder: &'a Encoder) -> Self {
        Self { block, encoder, warnings: Vec::new() }
    }

    pub(crate) fn into_warnings(self) -> Vec<(Fault, &'static str)> {
        self.warnings
    }

    pub fn fault(&self, kind: WarningKind, at: Span, message: impl Into<String>) -> Fault {
        self.block.fault(kind, at, message)
    }

    pub fn warn(&mut self, at: Span, message: String, outcome: &'static str) {
        self.note(|source| Diagnostic::error(source, at, message), outcome);
    }

    fn note(&mut self, error: impl FnOnce(&Source) -> Diagnostic, outcome: &'static str) {
        if self.warnings.len() < limits::ATTRIBUTES {
            self.warnings
                .push((Fault { kind: CustomAttributeNotSupported, diagnostic: error(&self.block.source) }, outcome));
        }
    }

    /// Warns of each attribute that is not `known`.
    pub fn expect(&mut self, element: &Element, known: &[&str]) {
        let own = element.attributes.iter().filter(|it| !known.iter().any(|name| is_same_word(name, &it.name)));
        let is_incidental = |it: &Attribute| it.name.split(':').next().is_some_and(|it| INCIDENTAL.contains(&it));
        for stray in own.chain(element.foreign_attributes.iter().filter(|it| !is_incidental(it))) {
            self.note(|source| element.stray(source, stray, known), "it is ignored");
        }
    }

    /// Warns of a child that means nothing here. A `<description>` may always be passed over.
    pub(crate) fn pass_over(&mut self, parent: &Element, child: &Element) {
        if !child.is("description") {
            self.warn(child.at, format!("`<{}>` cannot hold `<{}>`", parent.name, child.name), "it is ignored");
        }
    }

    pub fn required<'e>(&self, element: &'e Element, name: &str) -> Result<&'e Attribute> {
        element.given(name).ok_or_else(|| unreadable(element.lacks(&self.block.source, name)))
    }

    fn value<T>(
        &self,
        element: &Element,
        name: &str,
        parse: impl Fn(&str) -> std::result::Result<T, Invalid>,
    ) -> Result<Option<T>> {
        element.given(name).map(|it| it.parsed(&self.block.source, parse)).transpose().map_err(unreadable)
    }

    pub fn number(&self, element: &Element, name: &str, range: RangeInclusive<f64>) -> Result<Option<f64>> {
        self.value(element, name, values::double(range))
    }

    /// From 0 to 1. More counts as 1.
    pub fn amount(&self, element: &Element) -> Result<Option<f64>> {
        let is_excessive = element.given("amount").and_then(|it| read_number(&it.value)).is_some_and(|it| it > 1.0);
        if is_excessive { Ok(Some(1.0)) } else { self.number(element, "amount", 0.0..=1.0) }
    }

    pub fn keyword<T: Copy>(&self, element: &Element, name: &str, table: &[(&'static str, T)]) -> Result<Option<T>> {
        let unknown = || values::unknown_word(table.iter().map(|(word, _)| *word));
        self.value(element, name, |text| lexemes::find(table, text).ok_or_else(unknown))
    }

    /// The name in PML of a lexeme: the table's, or else its own, with or without underscores.
    /// One that means nothing is left for the encoder to refuse.
    pub fn lexeme(&self, lexeme: &str, table: &[(&str, &str)]) -> (String, Option<Meaning>) {
        let listed = lexemes::find(table, lexeme).map(str::to_owned);
        let names = listed.into_iter().chain([lexeme.to_owned(), lexeme.replace(['_', '-', ' '], "")]);
        let known = names.filter_map(|name| Some((self.encoder.meaning(&self.block.character, &name)?, name)));
        let best = known.min_by_key(|(meaning, _)| *meaning == Meaning::Function);
        best.map_or((lexeme.to_owned(), None), |(meaning, name)| (name, Some(meaning)))
    }

    /// A PML `gesture`, `face` or `posture` for the element's lexeme, and the name that it plays by.
    pub fn intent(&self, kind: &str, element: &Element, table: &[(&str, &str)]) -> Result<(Element, String)> {
        let written = self.required(element, "lexeme")?;
        let (name, meaning) = self.lexeme(&written.value, table);
        let attribute = if meaning == Some(Meaning::Function) { "function" } else { "refId" };
        Ok((with_placed(Element::new(kind), attribute, &name, written), name))
    }
}
