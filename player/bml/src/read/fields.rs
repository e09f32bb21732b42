//! Reads the attributes of one behaviour, and gathers warnings about what in it is passed over.

use std::ops::RangeInclusive;

use pml_encoder::{Encoder, Meaning};
use pml_schema::xml::{Attribute, Element};
use pml_schema::{Span, limits, read_number};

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

/// An attribute that is there and not empty.
pub(super) fn given<'e>(element: &'e Element, name: &str) -> Option<&'e Attribute> {
    element.attribute(name).filter(|it| !it.value.is_empty())
}

/// `element` with an attribute `name` that says `value`, and whose errors point at `written`.
pub(super) fn with_placed(mut element: Element, name: &str, value: &str, written: &Attribute) -> Element {
    element.attributes.push(Attribute { name: name.into(), value: value.into(), ..written.clone() });
    element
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
        if self.warnings.len() < limits::ATTRIBUTES {
            self.warnings.push((self.fault(CustomAttributeNotSupported, at, message), outcome));
        }
    }

    /// Warns of each attribute that is not `known`.
    pub fn expect(&mut self, element: &Element, known: &[&str]) {
        let own = element.attributes.iter().filter(|it| !known.iter().any(|name| is_same_word(name, &it.name)));
        let is_incidental = |it: &Attribute| it.name.split(':').next().is_some_and(|it| INCIDENTAL.contains(&it));
        for stray in own.chain(element.foreign_attributes.iter().filter(|it| !is_incidental(it))) {
            self.warn(
                stray.name_at,
                format!("`<{}>` has no attribute `{}`", element.name, stray.name),
                "it is ignored",
            );
        }
    }

    /// Warns of a child that means nothing here. A `<description>` may always be passed over.
    pub(crate) fn pass_over(&mut self, parent: &Element, child: &Element) {
        if !child.is("description") {
            self.warn(child.at, format!("`<{}>` cannot hold `<{}>`", parent.name, child.name), "it is ignored");
        }
    }

    pub fn required<'e>(&self, element: &'e Element, name: &str) -> Result<&'e Attribute> {
        let missing = || self.fault(ParsingFailure, element.at, format!("`<{}>` needs a `{name}`", element.name));
        given(element, name).ok_or_else(missing)
    }

    pub fn number(&self, element: &Element, name: &str, range: RangeInclusive<f64>) -> Result<Option<f64>> {
        let Some(written) = given(element, name) else { return Ok(None) };
        let message = || format!("`{name}` must be a number from {} to {}", range.start(), range.end());
        let number = read_number(&written.value).filter(|number| range.contains(number));
        number.map(Some).ok_or_else(|| self.fault(ParsingFailure, written.value_at, message()))
    }

    /// From 0 to 1. More counts as 1.
    pub fn amount(&self, element: &Element) -> Result<Option<f64>> {
        let is_excessive = given(element, "amount").and_then(|it| read_number(&it.value)).is_some_and(|it| it > 1.0);
        if is_excessive { Ok(Some(1.0)) } else { self.number(element, "amount", 0.0..=1.0) }
    }

    pub fn keyword<T: Copy>(&self, element: &Element, name: &str, table: &[(&str, T)]) -> Result<Option<T>> {
        let Some(written) = given(element, name) else { return Ok(None) };
        lexemes::find(table, &written.value).map(Some).ok_or_else(|| {
            let Fault { kind, diagnostic } = self.fault(
                ParsingFailure,
                written.value_at,
                format!("`{}` is no `{name}` of `<{}>`", written.value, element.name),
            );
            Fault { kind, diagnostic: diagnostic.suggesting(&written.value, table.iter().map(|(word, _)| *word)) }
        })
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
