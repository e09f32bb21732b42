//! Collects what is wrong with one document.

use std::fmt::Display;

use pml_assets::File;
use pml_budget::OverBudget;
use pml_schema::{Diagnostic, Name, Source, Span, limits};

use crate::Outcome;

/// More candidates than this are not searched for a suggestion.
const CANDIDATES: usize = 1000;

/// An error that has yet to be placed in its document's text.
#[derive(Debug)]
pub(crate) struct Fault {
    at: Span,
    message: String,
    help: Help,
    is_over_budget: bool,
}

#[derive(Debug)]
enum Help {
    None,
    Text(String),
    Nearest { name: String, candidates: Vec<String> },
}

pub(crate) type Result<T> = std::result::Result<T, Fault>;

/// Gives the budget's refusal its place in the document.
pub(crate) trait At<T> {
    fn at(self, at: Span) -> Result<T>;
}

impl<T> At<T> for std::result::Result<T, OverBudget> {
    fn at(self, at: Span) -> Result<T> {
        self.map_err(|cause| Fault::over_budget(at, cause))
    }
}

impl Fault {
    pub fn new(at: Span, message: impl Display) -> Fault {
        Fault { at, message: message.to_string(), help: Help::None, is_over_budget: false }
    }

    /// It fails even a lenient document, and nothing more of that is loaded.
    pub fn over_budget(at: Span, message: impl Display) -> Fault {
        Fault { is_over_budget: true, ..Fault::new(at, message) }
    }

    /// For what a reader says of the content of `file`.
    pub fn in_file(file: &File, at: Span, message: impl Display) -> Fault {
        Fault::new(at, file.disclose([message]).concat())
    }

    /// What the sender may be told of faults that quote `file`, which `src` names. `None` is a bundled file.
    pub fn disclosed(file: Option<&File>, src: &Name, faults: Vec<Fault>) -> Vec<Fault> {
        let Some(file) = file.filter(|file| file.is_private()) else { return faults };
        if faults.iter().any(|fault| fault.is_over_budget) {
            return vec![Fault::over_budget(src.at, format_args!("`{src}` does not fit within the memory limit"))];
        }
        let messages = file.disclose(faults.into_iter().map(Fault::into_message));
        messages.into_iter().map(|message| Fault::new(src.at, message)).collect()
    }

    /// For a name that matches none of `candidates`.
    pub fn unknown<'a>(name: &Name, message: impl Display, candidates: impl IntoIterator<Item = &'a str>) -> Fault {
        let candidates = candidates.into_iter().take(CANDIDATES).map(str::to_owned).collect();
        Fault { help: Help::Nearest { name: name.text.clone(), candidates }, ..Fault::new(name.at, message) }
    }

    pub fn with_help(self, help: impl Display) -> Fault {
        Fault { help: Help::Text(help.to_string()), ..self }
    }

    pub fn without_help(self) -> Fault {
        Fault { help: Help::None, ..self }
    }

    pub(crate) fn into_message(self) -> String {
        self.message
    }

    pub fn placed(self, source: &Source) -> Diagnostic {
        let error = Diagnostic::error(source, self.at, self.message);
        match self.help {
            Help::None => error,
            Help::Text(help) => error.with_help(help),
            Help::Nearest { name, candidates } => error.suggesting(&name, candidates.iter().map(String::as_str)),
        }
    }
}

pub(crate) struct Report<'a> {
    source: &'a Source,
    /// `onError="drop"`.
    pub is_lenient: bool,
    diagnostics: Vec<Diagnostic>,
    unlisted: usize,
    has_failed: bool,
    pub is_over_budget: bool,
}

impl<'a> Report<'a> {
    pub fn new(source: &'a Source) -> Report<'a> {
        Report {
            source,
            is_lenient: false,
            diagnostics: Vec::new(),
            unlisted: 0,
            has_failed: false,
            is_over_budget: false,
        }
    }

    pub fn has_failed(&self) -> bool {
        self.has_failed
    }

    pub fn messages(&self) -> impl Iterator<Item = &str> {
        self.diagnostics.iter().map(|it| it.message.as_str())
    }

    pub fn error(&mut self, fault: Fault) {
        self.has_failed = true;
        if fault.is_over_budget && std::mem::replace(&mut self.is_over_budget, true) {
            return;
        }
        self.list(fault, |error| error);
    }

    /// Reports errors that quote `file`, as far as its sender may see them.
    pub fn errors_in(&mut self, file: &File, src: &Name, errors: impl IntoIterator<Item = impl Display>) {
        for message in file.disclose(errors) {
            self.error(Fault::new(src.at, message));
        }
    }

    pub fn warn(&mut self, fault: Fault) {
        self.list(fault, |error| Diagnostic { severity: pml_schema::Severity::Warning, ..error });
    }

    /// An error, or in a lenient document a warning that ends with `outcome`.
    pub(crate) fn drop_or_fail(&mut self, fault: Fault, outcome: &str) {
        if self.is_lenient && !fault.is_over_budget {
            self.list(fault, |error| error.tolerated(outcome))
        } else {
            self.error(fault)
        }
    }

    /// The value, or `None` once its error has been reported.
    pub fn check<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|fault| self.error(fault)).ok()
    }

    fn list(&mut self, fault: Fault, adjust: impl FnOnce(Diagnostic) -> Diagnostic) {
        if self.diagnostics.len() < limits::DIAGNOSTICS {
            self.diagnostics.push(adjust(fault.placed(self.source)));
        } else {
            self.unlisted += 1;
        }
    }

    pub fn finish<T>(mut self, value: Option<T>) -> Outcome<T> {
        self.diagnostics.sort_by_key(|it| it.location.as_ref().map_or((usize::MAX, 0), |at| (at.line, at.column)));
        if self.unlisted > 0 {
            let report = if self.has_failed { Diagnostic::error } else { Diagnostic::warning };
            self.diagnostics.push(report(self.source, Span::default(), format!("and {} more", self.unlisted)));
        }
        Outcome { value: value.filter(|_| !self.has_failed), diagnostics: self.diagnostics }
    }
}
