//! BML 1.0, the Behavior Markup Language. A block is written as PML and encoded like any other document, and a
//! [`Translator`] turns that document's events into BML feedback.

mod block;
mod feedback;
mod lexemes;
mod links;
mod read;
mod realize;
mod translator;

pub use feedback::Feedback;
use feedback::WarningKind;
pub use realize::{Realized, Setting, realize};
pub use translator::{Outline, Translator};

const NAMESPACE: &str = "http://www.bml-initiative.org/bml/bml-1.0";
const CORE_EXTENSIONS: &str = "http://www.bml-initiative.org/bml/coreextensions-1.0";
