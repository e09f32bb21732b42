//! The dialogue engines within the player, which send documents as any client does: files in order, lessons and stories.

mod engine;
mod file_kind;
pub mod files;
pub mod lesson;
mod playlist;
pub mod story;

pub use engine::{Engine, EngineThread, Status, run_in_turn, run_live};
pub use file_kind::FileKind;
pub use playlist::Playlist;

/// `text` without a terminal's colour codes and the control characters that XML forbids.
pub fn printable(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string().replace(|c: char| c.is_control() && c != '\n', " ")
}
