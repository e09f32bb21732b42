//! Keeps a panic in one document's work to that document.

use std::panic::{AssertUnwindSafe, catch_unwind};

use pml_schema::Diagnostic;

/// The reason of its failure.
pub const MET_A_BUG: &str = "this document met a bug in the player; its standard error says where";

/// `work` must leave nothing half changed but what belongs to the document.
pub(crate) fn contain<T>(work: impl FnOnce() -> Result<T, Vec<Diagnostic>>) -> Result<T, Vec<Diagnostic>> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(vec![Diagnostic::unplaced(MET_A_BUG)]))
}
