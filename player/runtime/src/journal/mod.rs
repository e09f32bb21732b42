//! The journal of a session: its format, its reader and its writer.
//!
//! What the runtime does depends only on what it takes and when. So it is enough to note each document as its client
//! begins on it, and the moment at which each result of a client or a worker takes effect.

mod document;
mod entry;
mod header;
mod read;
mod token;
mod write;

pub use document::Document;
pub use entry::{Entry, Exact, Kind};
pub use header::{Header, Settings, recognises};
pub use read::{Entries, Journal};
pub use write::Writer;

/// Takes the entries of a journal, from any thread.
pub type Sink = std::sync::Arc<dyn Fn(Entry) + Send + Sync>;
