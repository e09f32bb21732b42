//! A journal's first line: the format, the player, and the options that bear on what is played.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::cli::{StageOptions, Switch, values};
use crate::error::{Error, Result};

/// The header's first key, which tells the kind of file.
pub(super) const KEY: &str = "pml-player-journal";
/// Goes up when a journal would mean something else to an older player.
pub(super) const FORMAT: u64 = 1;
pub(super) const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Deserialize, Serialize)]
pub(crate) struct Header {
    #[serde(rename = "pml-player-journal")]
    format: u64,
    pub(super) version: String,
    /// Seconds since 1970.
    began: u64,
    seed: u64,
    still: bool,
    strict: bool,
    voice: Option<String>,
    /// Those that held anything.
    voice_folders: Vec<PathBuf>,
    pub(super) roots: Vec<PathBuf>,
    /// Whether the root was the default one, which is without its hidden files.
    #[serde(default)]
    pub(super) is_default_root: bool,
    fps: Option<f64>,
    size: [u32; 2],
    subtitles: bool,
    background: Option<[f32; 3]>,
}

impl Header {
    pub fn new(options: &StageOptions, roots: &[PathBuf], is_default_root: bool) -> Header {
        let holds_any = |folder: &PathBuf| folder.read_dir().is_ok_and(|mut entries| entries.next().is_some());
        let voice_folders = options.encoding.voices.all().into_iter().filter(holds_any);
        Header {
            format: FORMAT,
            version: VERSION.into(),
            began: SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs()),
            seed: options.encoding.seed,
            still: options.still,
            strict: options.encoding.strict,
            voice: options.encoding.voice.clone(),
            voice_folders: voice_folders.filter_map(|folder| folder.canonicalize().ok()).collect(),
            roots: roots.into(),
            is_default_root,
            fps: options.fps,
            size: options.size,
            subtitles: options.subtitles == Switch::On,
            background: options.look.background,
        }
    }

    /// What is wrong with its values, which someone may have edited.
    pub(super) fn fault(&self) -> Option<String> {
        let [width, height] = self.size;
        let size = values::size(&format!("{width}x{height}")).err().map(|cause| format!("`size`: {cause}"));
        let fps = self.fps.and_then(|fps| values::fps(&fps.to_string()).err()).map(|cause| format!("`fps`: {cause}"));
        let is_no_colour = self.background.iter().flatten().any(|channel| !(0.0..=1.0).contains(channel));
        size.or(fps).or(is_no_colour.then(|| "`background`: expected numbers from 0 to 1".into()))
    }

    /// Makes `options` those of the session. How it looks, the command line may say otherwise.
    pub fn impose(&self, options: &mut StageOptions) -> Result<()> {
        let encoding = &mut options.encoding;
        let conflicts = [
            ("--seed", encoding.seed != 0 && encoding.seed != self.seed),
            ("--still", options.still && !self.still),
            ("--voice", encoding.voice.is_some() && encoding.voice != self.voice),
        ];
        if let Some((option, _)) = conflicts.iter().find(|(_, differs)| *differs) {
            return Err(Error::Usage(format!("a journal is replayed as it was played, so {option} cannot change")));
        }
        (encoding.seed, options.still, encoding.voice) = (self.seed, self.still, self.voice.clone());
        encoding.strict = self.strict;
        if encoding.voices.given.is_none() {
            // Voices that have been installed since would change every length.
            let own = encoding.voices.all().into_iter().filter(|_| !self.voice_folders.is_empty());
            encoding.voices.given = Some(self.voice_folders.iter().cloned().chain(own).collect());
        }
        options.fps = options.fps.or(self.fps);
        options.look.background = options.look.background.or(self.background);
        if options.size == values::USUAL_SIZE {
            options.size = self.size;
        }
        if !self.subtitles {
            options.subtitles = Switch::Off;
        }
        Ok(())
    }
}

/// The folder of the journal at `path`. Folders in or below it are written relative to it, so that they can move with it.
pub(super) fn home_of(path: &Path) -> PathBuf {
    let folder = Path::new(".").join(path.parent().unwrap_or(Path::new("")));
    folder.canonicalize().unwrap_or(folder)
}
