//! What the readers of scripts and repertoires share.

use pml_schema::{Diagnostic, limits};

/// Puts them in the order of the file, and of very many keeps the first errors.
pub(crate) fn tidy(faults: &mut Vec<Diagnostic>) {
    faults.sort_by_key(|fault| !fault.is_error());
    faults.truncate(limits::DIAGNOSTICS);
    faults.sort_by_key(|fault| fault.location.as_ref().map(|at| (at.line, at.column)));
}
