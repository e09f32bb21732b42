//! The files that this process is going to write, and whether it has also been asked to read any of them.
//!
//! Outputs are reserved before any input is read, so the list does not grow with the documents of a long run.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};

use same_file::Handle;

static RESERVED: Mutex<Vec<Weak<ReservedPath>>> = Mutex::new(Vec::new());

/// Watches an output's file until it is dropped.
pub struct ReservedPath {
    path: PathBuf,
    /// Of the file that was there at the start.
    earlier: Option<FileId>,
    is_input: OnceLock<()>,
}

/// The same for all names of one file. A handle itself would keep a descriptor open for every output.
#[derive(Clone, Copy, PartialEq, Eq)]
struct FileId(u64);

impl FileId {
    fn of(handle: Handle) -> FileId {
        let mut hasher = DefaultHasher::new();
        handle.hash(&mut hasher);
        FileId(hasher.finish())
    }

    /// Only of a regular file, since opening a pipe would block.
    fn at(path: &Path) -> Option<FileId> {
        if path.is_file() { Handle::from_path(path).ok().map(FileId::of) } else { None }
    }
}

impl ReservedPath {
    /// `path` is absolute, with symlinks resolved.
    pub fn new(path: PathBuf) -> Arc<ReservedPath> {
        let reservation = Arc::new(ReservedPath { earlier: FileId::at(&path), path, is_input: OnceLock::new() });
        reserved().push(Arc::downgrade(&reservation));
        reservation
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether a file was there when it was reserved.
    pub fn has_earlier(&self) -> bool {
        self.earlier.is_some()
    }

    /// Whether the file has been read, or named by a document, under any of its names.
    pub fn is_input(&self) -> bool {
        self.is_input.get().is_some()
    }

    pub fn is_same_file(&self, other: &ReservedPath) -> bool {
        self.path == other.path || (self.has_earlier() && self.earlier == other.earlier)
    }
}

fn reserved() -> MutexGuard<'static, Vec<Weak<ReservedPath>>> {
    RESERVED.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn is_reserved(path: &Path) -> bool {
    reserved().iter().filter_map(Weak::upgrade).any(|reservation| reservation.path == path)
}

/// Marks `path` as an input, which no output may replace.
pub fn note_input(path: &Path) {
    if !reserved().is_empty() {
        note(FileId::at(path), Some(path));
    }
}

/// Marks the file that standard input is redirected from, if any.
pub fn note_standard_input() {
    note(Handle::stdin().ok().map(FileId::of), None);
}

fn note(id: Option<FileId>, path: Option<&Path>) {
    for reservation in reserved().iter().filter_map(Weak::upgrade) {
        if id.is_some() && (id == reservation.earlier || path == Some(&reservation.path)) {
            reservation.is_input.get_or_init(|| ());
        }
    }
}
