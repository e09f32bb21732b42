//! The documents of PML as data. Times are milliseconds, lengths metres, angles degrees.

mod actions;
mod definitions;
mod message;
mod speech;

pub use actions::*;
pub use definitions::*;
pub use message::*;
pub use speech::*;

#[derive(Clone, Debug, PartialEq)]
pub enum Document {
    Definitions(Definitions),
    Actions(Actions),
    Message(Message),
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
