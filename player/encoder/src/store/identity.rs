//! Tells whether two files hold the same bytes, and whether one has changed.

use std::collections::HashMap;
use std::hash::{BuildHasher, Hasher, RandomState};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, SystemTime};

/// A file that is younger than this may change again within its file system's resolution of time.
const SETTLING: Duration = Duration::from_secs(2);
/// So many files' hashes are remembered.
const CAPACITY: usize = 4096;

/// What the file system says of a file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Version {
    path: PathBuf,
    pub bytes: u64,
    changed: SystemTime,
}

/// A file's length and a hash of its bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Content(u64, u64);

impl Version {
    pub fn of(path: &Path) -> io::Result<Version> {
        let metadata = path.metadata()?;
        // Unlike the time of modification, `cp -p` and `rsync` cannot keep this one.
        #[cfg(unix)]
        let changed = {
            use std::os::unix::fs::MetadataExt;
            SystemTime::UNIX_EPOCH + Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32)
        };
        #[cfg(not(unix))]
        let changed = metadata.modified()?;
        Ok(Version { path: path.into(), bytes: metadata.len(), changed })
    }
}

#[derive(Default)]
pub(super) struct Contents {
    /// Its keys are random, so no file can be made to collide with another.
    pub hasher: RandomState,
    known: Mutex<HashMap<Version, Content>>,
}

impl Contents {
    pub fn of(&self, version: &Version) -> io::Result<Content> {
        let known = || self.known.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&content) = known().get(version) {
            return Ok(content);
        }
        let has_settled = version.changed.elapsed().is_ok_and(|age| age > SETTLING);
        let (mut file, mut hasher) = (std::fs::File::open(&version.path)?, self.hasher.build_hasher());
        let mut block = Vec::new();
        while (&mut file).take(1 << 16).read_to_end(&mut block)? > 0 {
            hasher.write(&block);
            block.clear();
        }
        let content = Content(version.bytes, hasher.finish());
        if has_settled {
            let mut known = known();
            if known.len() == CAPACITY {
                known.clear();
            }
            known.insert(version.clone(), content);
        }
        Ok(content)
    }
}
