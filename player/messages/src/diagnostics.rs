//! What every part does with a list of errors and warnings.

use pml_schema::{Diagnostic, Severity};

pub fn has_errors(diagnostics: &[Diagnostic]) -> bool {
    diagnostics.iter().any(Diagnostic::is_error)
}

/// Why a document has failed: its errors, one a line.
pub fn join_errors(diagnostics: &[Diagnostic]) -> String {
    let errors: Vec<_> = diagnostics.iter().filter(|it| it.is_error()).map(Diagnostic::to_string).collect();
    errors.join("\n")
}

/// Under `--strict` every warning is an error.
pub fn apply_strict(diagnostics: &mut [Diagnostic], is_strict: bool) {
    if is_strict {
        diagnostics.iter_mut().for_each(|diagnostic| diagnostic.severity = Severity::Error);
    }
}
