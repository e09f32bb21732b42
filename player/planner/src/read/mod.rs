//! The authoring files. This module holds what they share; each kind of file has its own.

mod condition;
mod domain;
mod episode;
mod kind;
mod language;
mod role;
mod staging;

use std::ops::RangeInclusive;

use pml_schema::affect::Emotion;
use pml_schema::values::{self, Invalid};
use pml_schema::xml::{self, Attribute, Element};
use pml_schema::{Diagnostic, Keyword, Source, Span, limits};

use crate::feelings::EMOTIONS;
use crate::term::{Term, parse_list, parse_name};
pub use episode::Reading;
pub use kind::FileKind;

/// Reads one file. A method that returns `None` for a fault has reported it.
struct Reader<'a> {
    source: Source,
    diagnostics: &'a mut Vec<Diagnostic>,
}

impl<'a> Reader<'a> {
    fn open(name: &str, bytes: &[u8], kind: FileKind, diagnostics: &'a mut Vec<Diagnostic>) -> Option<(Self, Element)> {
        let root = kind.root();
        let mut trees = xml::read(name, bytes);
        let faults = trees.iter_mut().flat_map(|tree| std::mem::take(&mut tree.diagnostics));
        let faults: Vec<_> = faults.collect();
        let malformed = faults.iter().any(Diagnostic::is_error);
        diagnostics.extend(faults.into_iter().take(limits::DIAGNOSTICS));
        if malformed {
            return None;
        }
        let mut roots = trees.into_iter().filter_map(|tree| Some((tree.source, tree.root?)));
        let Some((source, element)) = roots.next() else {
            diagnostics.push(Diagnostic::error(&Source::new(name, ""), 0..0, format!("the file has no <{root}>")));
            return None;
        };
        let mut reader = Self { source, diagnostics };
        if let Some((_, second)) = roots.next() {
            reader.error(second.at, "the file has a second root element");
        }
        if !element.is(root) {
            reader.error(element.at, format!("expected <{root}>, found <{}>", element.name));
            return None;
        }
        Some((reader, element))
    }

    /// Of very many, only the first are kept, with an error among them if there is any. A role that two characters
    /// play is read twice, and its faults count once.
    fn report(&mut self, fault: Diagnostic) {
        let is_first_error = || fault.is_error() && !self.diagnostics.iter().any(Diagnostic::is_error);
        if (self.diagnostics.len() < limits::DIAGNOSTICS || is_first_error()) && !self.diagnostics.contains(&fault) {
            self.diagnostics.push(fault);
        }
    }

    fn error(&mut self, at: Span, message: impl Into<String>) {
        self.report(Diagnostic::error(&self.source, at, message));
    }

    fn warn(&mut self, at: Span, message: impl Into<String>) {
        self.report(Diagnostic::warning(&self.source, at, message));
    }

    fn unknown<'n>(&mut self, at: Span, what: &str, name: &str, known: impl IntoIterator<Item = &'n str>) {
        let error = Diagnostic::error(&self.source, at, format!("unknown {what} `{name}`"));
        self.report(error.suggesting(name, known));
    }

    /// Reports any other attribute or child, since a misspelt one would silently change the story.
    fn expect(&mut self, element: &Element, attributes: &[&str], children: &[&str]) {
        let is_known = |it: &&Attribute| attributes.iter().any(|known| known.eq_ignore_ascii_case(&it.name));
        for stray in element.attributes.iter().filter(|it| !is_known(it)) {
            self.report(element.stray(&self.source, stray, attributes));
        }
        for child in element.elements().filter(|child| !children.iter().any(|known| child.is(known))) {
            self.unknown(child.at, "element", &child.name, children.iter().copied());
        }
    }

    /// The `item`s inside each `list` child.
    fn items<'e>(&mut self, parent: &'e Element, list: &'e str, item: &'e str) -> Vec<&'e Element> {
        children(parent, list).for_each(|list| self.expect(list, &[], &[item]));
        children(parent, list).flat_map(|list| children(list, item)).collect()
    }

    fn only_child<'e>(&mut self, parent: &'e Element, name: &'e str) -> Option<&'e Element> {
        if children(parent, name).count() != 1 {
            self.error(parent.at, format!("<{}> needs exactly one <{name}>", parent.name));
        }
        children(parent, name).next()
    }

    fn required<'e>(&mut self, element: &'e Element, name: &str) -> Option<&'e Attribute> {
        if element.attribute(name).is_none() {
            self.report(element.lacks(&self.source, name));
        }
        element.attribute(name)
    }

    fn value<T>(&mut self, attribute: &Attribute, parse: impl Fn(&str) -> Result<T, Invalid>) -> Option<T> {
        attribute.parsed(&self.source, parse).map_err(|error| self.report(error)).ok()
    }

    fn parsed<T>(&mut self, attribute: &Attribute, parse: impl Fn(&str) -> Result<T, String>) -> Option<T> {
        self.value(attribute, |text| parse(text).or_else(|cause| values::invalid(format!("cannot be read: {cause}"))))
    }

    /// `None` also if the attribute is absent.
    fn number(&mut self, element: &Element, name: &str, range: RangeInclusive<f64>) -> Option<f64> {
        self.value(element.attribute(name)?, values::double(range))
    }

    fn flag(&mut self, element: &Element, name: &str, default: bool) -> bool {
        element.attribute(name).and_then(|attribute| self.value(attribute, values::switch)).unwrap_or(default)
    }

    fn term(&mut self, element: &Element, name: &str) -> Option<Term> {
        self.parsed(element.given(name)?, Term::parse)
    }

    /// The name of an action or goal, with its arguments.
    fn name(&mut self, element: &Element, attribute: &str) -> Option<Vec<Term>> {
        let attribute = self.required(element, attribute)?;
        self.parsed(attribute, |text| match parse_name(text)? {
            name if name[0].word().is_some() => Ok(name),
            _ => Err("it must start with a word".into()),
        })
    }

    /// An action's name, after the variable that stands for its doer.
    fn act(&mut self, element: &Element, attribute: &str, doer: &str) -> Option<Vec<Term>> {
        Some([vec![Term::variable(doer)], self.name(element, attribute)?].concat())
    }

    /// Subject, action, target and parameters, without trailing wildcards.
    fn event(&mut self, element: &Element, more: &[&str]) -> Vec<Term> {
        self.expect(element, &[&["subject", "action", "target", "parameters"], more].concat(), &[]);
        let mut pattern =
            ["subject", "action", "target"].map(|name| self.term(element, name).unwrap_or(Term::Any)).to_vec();
        pattern
            .extend(element.attribute("parameters").and_then(|list| self.parsed(list, parse_list)).unwrap_or_default());
        while pattern.last() == Some(&Term::Any) {
            pattern.pop();
        }
        pattern
    }

    fn emotion(&mut self, element: &Element, attribute: &str) -> Option<Emotion> {
        let Attribute { value, value_at, .. } = self.required(element, attribute)?;
        let word = if value.eq_ignore_ascii_case("Pitty") { "Pity" } else { value };
        let emotion = Emotion::from_word(word).filter(|emotion| EMOTIONS.contains(emotion));
        if emotion.is_none() {
            self.unknown(*value_at, "emotion", value, EMOTIONS.map(Emotion::as_str));
        }
        emotion
    }
}

fn children<'e>(parent: &'e Element, name: &'e str) -> impl Iterator<Item = &'e Element> {
    parent.elements().filter(move |child| child.is(name))
}
