//! What the readers of scripts and repertoires share.

use pml_schema::{Diagnostic, Source, limits};

/// A file in UTF-8, in UTF-16 with a byte order mark, or else in Windows-1252.
pub fn decode(name: &str, bytes: &[u8]) -> Source {
    let unmarked = if str::from_utf8(bytes).is_ok() { encoding_rs::UTF_8 } else { encoding_rs::WINDOWS_1252 };
    Source::new(name, unmarked.decode(bytes).0)
}

/// Puts them in the order of the file, and of very many keeps the first errors.
pub(crate) fn tidy(faults: &mut Vec<Diagnostic>) {
    faults.sort_by_key(|fault| !fault.is_error());
    faults.truncate(limits::DIAGNOSTICS);
    faults.sort_by_key(|fault| fault.location.as_ref().map(|at| (at.line, at.column)));
}
