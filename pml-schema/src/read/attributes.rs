//! Reads one attribute and words its faults, for PML, AffectML, BML and the planner's files alike.

use super::values::Invalid;
use crate::diagnostic::brief;
use crate::xml::{Attribute, Element};
use crate::{Diagnostic, Source};

impl Attribute {
    /// Its value as `parse` reads it, which is usually one of the readers in [`values`](crate::values).
    pub fn parsed<T>(&self, source: &Source, parse: impl FnOnce(&str) -> Result<T, Invalid>) -> Result<T, Diagnostic> {
        parse(&self.value).map_err(|invalid| self.invalid(source, invalid))
    }

    pub(super) fn invalid(&self, source: &Source, Invalid { reason, choices }: Invalid) -> Diagnostic {
        let message = format!("`{}` is `{}`, which {reason}", self.name, brief(&self.value));
        Diagnostic::error(source, self.value_at, message).suggesting(&self.value, choices)
    }
}

impl Element {
    /// An attribute that is there and not empty.
    pub fn given(&self, name: &str) -> Option<&Attribute> {
        self.attribute(name).filter(|attribute| !attribute.value.is_empty())
    }

    /// The error for an attribute that it must have.
    pub fn lacks(&self, source: &Source, name: &str) -> Diagnostic {
        Diagnostic::error(source, self.at, format!("`<{}>` needs the attribute `{name}`", self.name))
    }

    /// The error for an attribute that is none of those `known`.
    pub fn stray(&self, source: &Source, attribute: &Attribute, known: &[&str]) -> Diagnostic {
        let message = format!("unknown attribute `{}` on `<{}>`", brief(&attribute.name), self.name);
        Diagnostic::error(source, attribute.name_at, message).suggesting(&attribute.name, known.iter().copied())
    }
}
