//! The journal of a session, and its replay.
//!
//! With a journal the conductor is a pure function of what it takes and when (see `conductor::exact`). So it is
//! enough to note each document as its client begins on it, and the moment at which each result takes effect.

mod audit;
mod document;
mod header;
mod line;
mod read;
mod replay;
mod write;

use std::sync::Arc;

pub(crate) use audit::Audit;
pub(crate) use document::Document;
pub(crate) use header::Header;
pub(crate) use line::{Exact, Happening, Line};
pub(crate) use read::{Session, recognises};
pub(crate) use replay::Replay;
pub(crate) use write::Writer;

/// Takes the lines of a journal, from any thread.
pub(crate) type Journal = Arc<dyn Fn(Line) + Send + Sync>;
