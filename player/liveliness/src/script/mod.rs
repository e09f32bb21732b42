//! The behaviour scripts of Corradini, Mehta and Bernsen: the language, its interpreter, and the three output states.

mod lex;
mod library;
mod parse;
mod resolve;
mod runner;
mod state;
mod syntax;
mod transitions;

pub use library::Library;
pub use runner::{Command, Runner, Stamped};
pub use state::{OutputState, States};
pub use syntax::Verb;
