//! A journal's first line: the format, the player, and the options that bear on what is played.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

/// The header's first key, which tells the kind of file.
pub(super) const KEY: &str = "pml-player-journal";
/// Goes up when a journal would mean something else to an older player.
pub(super) const FORMAT: u64 = 1;
/// Goes up when speech gets other timings, words or cues than it had.
const SPEECH_REVISION: u32 = 2;
pub(super) const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Deserialize, Serialize)]
pub struct Header {
    #[serde(rename = "pml-player-journal")]
    format: u64,
    pub(super) version: String,
    /// Seconds since 1970.
    began: u64,
    #[serde(flatten)]
    pub settings: Settings,
    pub(crate) roots: Vec<PathBuf>,
    /// The other names that clients could call them by.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub root_aliases: Vec<PathBuf>,
    /// Whether the root was the default one, which is without its hidden files.
    #[serde(default)]
    pub(crate) is_default_root: bool,
    /// Whether the results of all workers are noted. Without it, all but the voices worked in turn with the timeline.
    #[serde(default)]
    pub(crate) workers: bool,
    /// Version 0.1.0 wrote none.
    #[serde(default)]
    speech: u32,
}

/// The command line's options of the same names.
#[derive(Deserialize, Serialize)]
pub struct Settings {
    pub seed: u64,
    pub still: bool,
    pub strict: bool,
    pub voice: Option<String>,
    /// Those that held anything.
    pub voice_folders: Vec<PathBuf>,
    pub fps: Option<f64>,
    pub size: [u32; 2],
    pub subtitles: bool,
    pub background: Option<[f32; 3]>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub transparent: bool,
    /// A background that is no colour, as the `src` of a `<background>`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub background_src: Option<String>,
}

impl Header {
    pub fn new(settings: Settings, roots: Vec<PathBuf>, is_default_root: bool) -> Header {
        let began = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs());
        let (version, speech) = (VERSION.into(), SPEECH_REVISION);
        Header {
            format: FORMAT,
            version,
            began,
            settings,
            roots,
            root_aliases: Vec::new(),
            is_default_root,
            workers: true,
            speech,
        }
    }

    /// Whether its speech was timed as this player's is, so that a replay can be exact.
    pub fn has_same_speech(&self) -> bool {
        self.speech == SPEECH_REVISION
    }
}

/// `start` is a file, or its first few hundred bytes.
pub fn recognises(start: &[u8]) -> bool {
    let text = pml_schema::text::preview(start, 256);
    text.trim_start().starts_with('{') && text.contains(&format!("\"{KEY}\""))
}

/// The folder of the journal at `path`. Folders in or below it are written relative to it, so that they can move with it.
pub(super) fn home_of(path: &Path) -> PathBuf {
    let folder = Path::new(".").join(path.parent().unwrap_or(Path::new("")));
    folder.canonicalize().unwrap_or(folder)
}
