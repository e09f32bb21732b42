//! Why a model could not be loaded.

use std::fmt::Display;
use std::path::Path;

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("not a glTF 2.0 file: {0}")]
    NotGltf(String),
    #[error("{0}")]
    NotText(pml_schema::text::NotText),
    #[error("the file is cut short: it has {actual} of {expected} bytes")]
    Truncated { expected: u64, actual: u64 },
    #[error("the model needs the extension {0}, which the player does not support; export it again without")]
    UnsupportedExtension(String),
    #[error("cannot read \"{uri}\", which the model refers to: {reason}")]
    External { uri: String, reason: String },
    /// `part` is a place in the file, such as `accessor 12`.
    #[error("{part} is damaged: {reason}")]
    Invalid { part: String, reason: String },
    /// Both count from 1.
    #[error("line {line}, column {column}: {reason}")]
    Syntax { line: usize, column: usize, reason: String },
    #[error("the model has more than {limit} {what}")]
    TooLarge { what: &'static str, limit: u64 },
    #[error(transparent)]
    OverBudget(#[from] pml_budget::OverBudget),
}

impl LoadError {
    /// The whole message for the file at `path`, which the user has called `name`.
    pub fn in_file(&self, name: &str, path: &Path) -> String {
        match self {
            Self::NotText(fault) => fault.in_file(&path.to_string_lossy()).to_string(),
            cause => format!("cannot load `{name}`: {cause}"),
        }
    }

    pub(crate) fn invalid(part: impl Display, reason: impl Display) -> Self {
        Self::Invalid { part: part.to_string(), reason: reason.to_string() }
    }
}
