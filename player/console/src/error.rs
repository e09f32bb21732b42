//! Why a command could not do its work.

use std::fmt::Display;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The options do not go together.
    #[error("{0}")]
    Usage(String),
    #[error("{0}")]
    Failed(String),
    /// A document failed, and its diagnostics have been printed.
    #[error("a document failed")]
    Reported,
}

impl From<pml_schema::Diagnostic> for Error {
    fn from(error: pml_schema::Diagnostic) -> Self {
        Self::Failed(error.to_string())
    }
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

pub trait Context<T> {
    /// Turns the cause into "`what`: cause".
    fn context(self, what: impl Display) -> Result<T>;
}

impl<T, E: Display> Context<T> for Result<T, E> {
    fn context(self, what: impl Display) -> Result<T> {
        self.map_err(|cause| Error::Failed(format!("{what}: {cause}")))
    }
}
