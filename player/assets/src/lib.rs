//! The one resolver of `src`. Every file that a document names is found, checked against the roots and read here.
//! It also keeps those files from being written over.

mod container;
mod decode;
mod ffmpeg;
mod file;
mod mp4;
mod origin;
mod partial;
mod pdf;
mod privacy;
mod reel;
mod reserved;
mod sound;
mod spelling;
mod src;
mod video;

use std::path::PathBuf;

pub use container::sound_format;
pub use decode::{Damage, StreamDecoder};
pub use ffmpeg::{file_argument, spawn_shielded};
pub use file::File;
pub use origin::Origin;
pub use partial::PartialFile;
pub use pdf::is_pdf;
pub use privacy::withhold;
pub use reel::Reel;
pub use reserved::{ReservedPath, note_input, note_standard_input};
pub use sound::Samples;
pub use spelling::file_address;
pub use src::{Repository, Src, unescaped};
pub use video::Footage;

/// The largest file that is read, in bytes.
pub const FILE_BYTES: u64 = 1 << 30;
/// The largest file of gestures, rules, behaviours or scripts, in bytes.
const TEXT_BYTES: u64 = 16 << 20;

const HIDDEN: &str = "; the default is the working directory without its hidden files and folders";

/// Why a `src` could not be used. Each names the file as the document wrote it.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("`{src}` is not a file; the player reads paths, `file://` and `rep://`, and never the network")]
    NotLocal { src: String },
    #[error("no repository `{id}` is defined")]
    UnknownRepository { id: String },
    #[error("there is no file `{src}` (looked for {})", list(tried))]
    NotFound { src: String, tried: Vec<PathBuf> },
    #[error("`{src}` lies outside the folders that this sender may read, which `--root` names{}", if *hides { HIDDEN } else { "" })]
    OutsideRoots { src: String, hides: bool },
    /// What [`withhold`] has given for one of the errors below.
    #[error("{0}")]
    Withheld(String),
    #[error("`{src}` is a folder or a device, not a file")]
    NotAFile { src: String },
    #[error("`{src}` is over the limit of {} MiB a file", limit_bytes >> 20)]
    TooLarge { src: String, limit_bytes: u64 },
    #[error("`{src}` is over the limit of {minutes} minutes a sound at {rate} samples a second")]
    TooLong { src: String, minutes: u64, rate: u32 },
    #[error("cannot read `{src}`: {cause}")]
    Unreadable { src: String, cause: std::io::Error },
    #[error("`{src}` is not a WAV, MP3, Opus, AAC, Ogg Vorbis or FLAC sound that can be played: {cause}")]
    NotSound { src: String, cause: String },
    #[error("`{src}` is cut short")]
    CutShort { src: String },
    #[error("cannot play the video `{src}`: {cause}")]
    NotVideo { src: String, cause: String },
    #[error("the video `{src}` needs ffmpeg, which is not on the PATH: install the package `ffmpeg`")]
    NoFfmpeg { src: String },
    #[error("cannot show page {page} of `{src}`: {cause}")]
    NoPage { src: String, page: u32, cause: String },
    #[error(transparent)]
    OverBudget(#[from] pml_budget::OverBudget),
}

fn list(paths: &[PathBuf]) -> String {
    paths.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(", ")
}
