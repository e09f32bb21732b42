//! A file that has been found: reading it within the limits, and what its sender may be told of it.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::{Error, FILE_BYTES, Origin, TEXT_BYTES};

/// A regular file that its document may read.
#[derive(Clone, Debug)]
pub struct File {
    src: String,
    /// With symlinks resolved.
    path: PathBuf,
    neighbours: Origin,
}

impl File {
    pub(crate) fn new(src: String, path: PathBuf, neighbours: Origin) -> File {
        File { src, path, neighbours }
    }

    /// As the document wrote it.
    pub fn src(&self) -> &str {
        &self.src
    }

    /// Absolute, with symlinks resolved.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The origin of the files that this one names in its turn. The same roots hold for them.
    pub fn origin(&self) -> &Origin {
        &self.neighbours
    }

    /// Whether a client has named it, who must learn nothing of its content from an error or a warning.
    pub fn is_private(&self) -> bool {
        self.neighbours.free_folder().is_none()
    }

    /// What its sender may be told of a reader's messages about it. Every such message passes through here.
    pub fn disclose(&self, messages: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
        let messages: Vec<String> = messages.into_iter().map(|message| message.to_string()).collect();
        if self.is_private() { Vec::from_iter(crate::withhold(&self.src, &messages)) } else { messages }
    }

    /// [`File::disclose`] for the errors of sounds and videos.
    pub(crate) fn disclosed(&self, error: Error) -> Error {
        match error {
            Error::NotSound { .. } | Error::NotVideo { .. } | Error::TooLong { .. } if self.is_private() => {
                Error::Withheld(self.disclose([error]).concat())
            }
            error => error,
        }
    }

    pub fn read(&self) -> Result<Vec<u8>, Error> {
        self.read_up_to(FILE_BYTES)
    }

    /// Its first bytes, by which its kind is told. Empty if it cannot be read.
    pub fn start(&self) -> Vec<u8> {
        let mut start = Vec::new();
        fs::File::open(&self.path).and_then(|file| file.take(64).read_to_end(&mut start)).ok();
        start
    }

    /// The bytes of a file that people write by hand, whose limit is lower.
    pub fn read_authored(&self) -> Result<Vec<u8>, Error> {
        self.read_up_to(TEXT_BYTES)
    }

    fn read_up_to(&self, limit_bytes: u64) -> Result<Vec<u8>, Error> {
        let unreadable = |cause| Error::Unreadable { src: self.src.clone(), cause };
        let file = fs::File::open(&self.path).map_err(unreadable)?;
        let size = file.metadata().map_err(unreadable)?.len();
        if size > limit_bytes {
            return Err(Error::TooLarge { src: self.src.clone(), limit_bytes });
        }
        let mut bytes = Vec::with_capacity(size as usize);
        file.take(limit_bytes).read_to_end(&mut bytes).map_err(unreadable)?;
        Ok(bytes)
    }
}
