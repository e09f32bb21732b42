//! The documents of PML as data. Times are milliseconds, lengths metres, angles degrees.

mod actions;
mod decor;
mod definitions;
mod message;
mod speech;

pub use actions::*;
pub use decor::*;
pub use definitions::*;
pub use message::*;
pub use speech::*;

/// A valid document. [`Document::to_xml`] writes it in the canonical spelling.
#[derive(Clone, Debug, PartialEq)]
pub enum Document {
    #[doc(hidden)]
    Definitions(Definitions),
    #[doc(hidden)]
    Actions(Actions),
    #[doc(hidden)]
    Message(Message),
    #[doc(hidden)]
    Affect(crate::affect::AffectMl),
}

impl Document {
    pub fn id(&self) -> &str {
        match self {
            Self::Definitions(document) => &document.id,
            Self::Actions(document) => &document.id,
            Self::Message(document) => &document.id,
            Self::Affect(document) => &document.id,
        }
    }
}
