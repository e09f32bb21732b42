//! Takes an element apart, and reports whatever in it was missing, malformed or never asked for.

use std::cell::{Cell, RefCell};

use super::values::{self, Invalid};
use crate::diagnostic::brief;
use crate::names::nearest_name;
use crate::xml::{Element, Node};
use crate::{Diagnostic, Name, Source, Span, limits};

/// Collects the diagnostics of one document.
pub(super) struct Context<'a> {
    pub source: &'a Source,
    diagnostics: RefCell<Vec<Diagnostic>>,
    unlisted: Cell<usize>,
    /// Errors met, tolerated ones included.
    faults: Cell<usize>,
    failed: Cell<bool>,
    /// While set, errors become warnings that end with it.
    outcome: Cell<Option<&'static str>>,
}

impl<'a> Context<'a> {
    pub fn new(source: &'a Source) -> Self {
        let (diagnostics, unlisted, faults, failed, outcome) = Default::default();
        Self { source, diagnostics, unlisted, faults, failed, outcome }
    }

    pub(crate) fn into_diagnostics(self) -> Vec<Diagnostic> {
        let mut all = self.diagnostics.into_inner();
        all.sort_by_key(|diagnostic| diagnostic.location.as_ref().map(|at| (at.line, at.column)));
        if self.unlisted.get() > 0 {
            let report = if self.failed.get() { Diagnostic::error } else { Diagnostic::warning };
            all.push(report(self.source, Span::default(), format!("and {} more", self.unlisted.get())));
        }
        all
    }

    fn list(&self, make: impl FnOnce() -> Diagnostic) {
        let mut all = self.diagnostics.borrow_mut();
        if all.len() < limits::DIAGNOSTICS {
            all.push(make());
        } else {
            self.unlisted.update(|count| count + 1);
        }
    }

    /// Reports an error, which `refine` may add help to.
    pub(crate) fn error_with(
        &self,
        at: Span,
        message: impl Into<String>,
        refine: impl FnOnce(Diagnostic) -> Diagnostic,
    ) {
        self.report(|| refine(Diagnostic::error(self.source, at, message)));
    }

    fn report(&self, error: impl FnOnce() -> Diagnostic) {
        self.faults.update(|count| count + 1);
        self.failed.update(|failed| failed || self.outcome.get().is_none());
        self.list(|| match self.outcome.get() {
            Some(outcome) => error().tolerated(outcome),
            None => error(),
        });
    }

    pub fn error(&self, at: Span, message: impl Into<String>) {
        self.error_with(at, message, |error| error);
    }

    pub fn warn(&self, at: Span, message: impl Into<String>) {
        self.list(|| Diagnostic::warning(self.source, at, message));
    }

    /// The result of `read` if it met no error. With an `outcome`, its errors are only warnings.
    pub fn attempt<T>(&self, outcome: Option<&'static str>, read: impl FnOnce() -> T) -> Option<T> {
        let (before, outer) = (self.faults.get(), self.outcome.replace(outcome));
        let value = read();
        self.outcome.set(outer);
        (self.faults.replace(before) == before).then_some(value)
    }

    /// Runs `read` on an element, then reports what it left untouched.
    pub fn element<'e, T>(&'e self, element: &'e Element, read: impl FnOnce(&mut Fields<'e>) -> T) -> T {
        let (asked, missing) = (Vec::new(), Vec::new());
        let mut fields = Fields {
            context: self,
            element,
            asked,
            missing,
            took_children: false,
            took_text: false,
            strays: Strays::Refused,
        };
        let value = read(&mut fields);
        fields.finish();
        value
    }

    /// The canonical spelling of a child's name, if it is one of `known`.
    pub fn recognise(&self, parent: &Element, child: &Element, known: &[&'static str]) -> Option<&'static str> {
        let name = known.iter().copied().find(|name| child.is(name));
        match (name, child.foreign) {
            (Some(name), true) => self.warn(child.at, format!("this `{name}` has a foreign prefix and is skipped")),
            (None, false)
                if parent.namespace.is_some()
                    && child.namespace.as_deref().is_some_and(|it| !it.is_empty())
                    && child.namespace != parent.namespace => {}
            (None, false) => {
                let message = format!("unknown element `<{}>` in `<{}>`", brief(&child.name), parent.name);
                self.error_with(child.at, message, |error| error.suggesting(&child.name, known.iter().copied()));
            }
            _ => {}
        }
        name.filter(|_| !child.foreign)
    }
}

pub(super) struct Fields<'a> {
    pub context: &'a Context<'a>,
    pub element: &'a Element,
    asked: Vec<&'static str>,
    missing: Vec<&'static str>,
    took_children: bool,
    took_text: bool,
    strays: Strays,
}

/// What becomes of the attributes that were not asked for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strays {
    Refused,
    Tolerated,
    Ignored,
}

impl<'a> Fields<'a> {
    /// An attribute that may be left out or empty.
    pub(crate) fn optional<T>(
        &mut self,
        name: &'static str,
        parse: impl FnOnce(&str) -> Result<T, Invalid>,
    ) -> Option<T> {
        self.asked.push(name);
        let attribute = self.element.given(name)?;
        let report = |invalid| self.context.report(|| attribute.invalid(self.context.source, invalid));
        parse(&attribute.value).map_err(report).ok()
    }

    /// An attribute that must be there. `None` only after an error.
    pub fn required<T>(&mut self, name: &'static str, parse: impl FnOnce(&str) -> Result<T, Invalid>) -> Option<T> {
        if !self.has(name) {
            self.missing.push(name);
        }
        self.optional(name, parse)
    }

    pub fn has(&self, name: &str) -> bool {
        self.element.given(name).is_some()
    }

    /// The place of an attribute's value, or else of the element.
    pub fn at(&self, name: &str) -> Span {
        self.element.attribute(name).map_or(self.element.at, |attribute| attribute.value_at)
    }

    pub fn flag(&mut self, name: &'static str) -> bool {
        self.optional(name, values::switch).unwrap_or(false)
    }

    /// An attribute for which empty is a value like any other.
    pub fn string(&mut self, name: &'static str) -> Option<String> {
        self.asked.push(name);
        self.element.attribute(name).map(|attribute| attribute.value.clone())
    }

    pub(crate) fn required_string(&mut self, name: &'static str) -> String {
        self.string(name).unwrap_or_else(|| {
            self.missing.push(name);
            String::new()
        })
    }

    pub(crate) fn optional_name(&mut self, name: &'static str) -> Option<Name> {
        self.optional(name, values::id).map(|text| Name { text, at: self.at(name) })
    }

    pub fn name(&mut self, name: &'static str) -> Name {
        Name { text: self.required(name, values::id).unwrap_or_default(), at: self.at(name) }
    }

    pub(crate) fn optional_src(&mut self, name: &'static str) -> Option<Name> {
        self.optional(name, values::src).map(|text| Name { text, at: self.at(name) })
    }

    pub fn src(&mut self) -> Name {
        Name { text: self.required("src", values::src).unwrap_or_default(), at: self.at("src") }
    }

    /// Reports an error at the element.
    pub fn error(&self, message: impl Into<String>) {
        self.context.error(self.element.at, message);
    }

    /// Reports the first child past `most` among those with one of the `names`, or with none among all. Says whether
    /// there is one.
    pub fn exceeds(&self, most: usize, names: &[&str], what: &str) -> bool {
        let is_counted = |child: &&Element| names.is_empty() || names.iter().any(|name| child.is(name));
        let excess = self.element.elements().filter(is_counted).nth(most);
        excess.inspect(|it| self.context.error(it.at, format!("more than the limit of {most} {what}"))).is_some()
    }

    /// Leaves the checking of child elements to the caller.
    pub(crate) fn raw_children(&mut self) -> impl Iterator<Item = &'a Element> + use<'a> {
        self.took_children = true;
        self.element.all_elements()
    }

    /// The children that have one of the `known` names, each with its canonical spelling. Others are errors.
    pub fn children(&mut self, known: &[&'static str]) -> Vec<(&'static str, &'a Element)> {
        let (context, parent) = (self.context, self.element);
        self.raw_children().filter_map(|child| Some((context.recognise(parent, child, known)?, child))).collect()
    }

    /// Reads the children of an element that has only one kind.
    pub fn each<T>(&mut self, name: &'static str, mut read: impl FnMut(&mut Fields) -> T) -> Vec<T> {
        self.children(&[name]).into_iter().map(|(_, child)| self.context.element(child, &mut read)).collect()
    }

    /// The element's own text, untrimmed.
    pub fn text(&mut self) -> String {
        self.took_text = true;
        self.element.text()
    }

    /// Makes the attributes that were not asked for warnings. One that looks like a slip for another stays an error.
    pub(crate) fn tolerate_strays(&mut self) {
        self.strays = self.strays.max(Strays::Tolerated);
    }

    pub(crate) fn ignore_attributes(&mut self) {
        self.strays = Strays::Ignored;
    }

    fn finish(mut self) {
        let Element { name: element, attributes, children, .. } = self.element;
        let unknown = attributes.iter().filter(|a| !self.asked.iter().any(|name| name.eq_ignore_ascii_case(&a.name)));
        for attribute in unknown.filter(|_| self.strays != Strays::Ignored) {
            // One slip makes one error: a misspelt attribute is not also a missing one.
            let meant = nearest_name(&attribute.name, self.asked.iter().copied());
            self.missing.retain(|name| Some(*name) != meant);
            let error = |known: &[&str]| self.element.stray(self.context.source, attribute, known);
            if self.strays == Strays::Tolerated && meant.is_none() {
                self.context.list(|| error(&[]).tolerated("it is skipped"));
            } else {
                self.context.report(|| error(&self.asked));
            }
        }
        for name in &self.missing {
            self.context.report(|| self.element.lacks(self.context.source, name));
        }
        if !self.took_children {
            self.children(&[]);
        }
        for node in children.iter().filter(|_| !self.took_text) {
            if let Node::Text(text, at) = node
                && !text.trim().is_empty()
            {
                self.context.error(*at, format!("`<{element}>` takes no text, but holds `{}`", brief(text.trim())));
            }
        }
    }
}

/// Fills a slot that only one child may fill.
pub(super) fn once<T>(slot: &mut Option<T>, value: T, f: &Fields) {
    if slot.replace(value).is_some() {
        f.error(format!("there is room for only one `<{}>` or its like here", f.element.name));
    }
}
