//! The documents in the files that the command line names.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use pml_assets::FILE_BYTES;
use pml_console::{Context, Result};
use pml_encoder::Origin;
use pml_schema::xml::{Element, Tree};
use pml_schema::{Diagnostic, Reader, Reading, Source};

use crate::file_kind::FileKind;

pub struct Entry {
    pub reading: Reading,
    /// What its `src` attributes are relative to.
    pub origin: Origin,
    /// If the file holds behaviour scripts, `reading` is an empty message that stands in for them.
    pub scripts: Option<Source>,
}

/// Reads several files as one sender's, so that generated ids differ between them.
#[derive(Default)]
pub struct Files(Reader);

impl Files {
    pub fn read_all(paths: &[PathBuf]) -> Result<Vec<Entry>> {
        let (mut files, mut entries) = (Self::default(), Vec::new());
        for path in paths {
            entries.extend(files.read(path, &load(path)?));
        }
        Ok(entries)
    }

    /// `bytes` are what [`load`] gave for `path`.
    pub fn read(&mut self, path: &Path, bytes: &[u8]) -> Vec<Entry> {
        self.read_as(FileKind::of(&name(path), bytes), path, bytes)
    }

    /// `kind` is what [`FileKind::of`] gave for `bytes`.
    pub fn read_as(&mut self, kind: Result<FileKind, Diagnostic>, path: &Path, bytes: &[u8]) -> Vec<Entry> {
        let name = name(path);
        let mut refuse =
            |error| vec![self.0.reading(Tree { source: Source::default(), root: None, diagnostics: vec![error] })];
        let readings = match kind {
            Err(error) => refuse(error),
            Ok(FileKind::Scripts(scripts)) => {
                let stand_in = self.read_text(&name, "<message/>").into_iter();
                return stand_in.map(|entry| Entry { scripts: Some(scripts.clone()), ..entry }).collect();
            }
            Ok(kind) => match kind.usage() {
                Some(usage) => refuse(Diagnostic::unplaced(format!("{name} is {usage}"))),
                None => self.0.read(&name, bytes),
            },
        };
        entries(readings, &Origin::file(path))
    }

    /// Its `src` attributes are relative to the working directory.
    pub fn read_text(&mut self, name: &str, text: &str) -> Vec<Entry> {
        entries(self.0.read_text(name, text), &Origin::folder("."))
    }
}

pub enum Contents {
    Bytes(Vec<u8>),
    /// It may be of any size, so it is read as it is needed.
    Journal(File),
}

/// As [`load`], but for a journal.
pub fn open(path: &Path) -> Result<Contents> {
    let open = || {
        let file = if path == Path::new("-") { None } else { Some(open_file(path)?) };
        let mut input: Box<dyn Read> = match &file {
            Some(file) => Box::new(file),
            None => Box::new(std::io::stdin()),
        };
        let mut start = Vec::new();
        input.by_ref().take(1024).read_to_end(&mut start)?;
        let (is_journal, size) =
            (pml_runtime::journal::recognises(&start), path.metadata().ok().filter(|it| it.is_file()));
        let mut whole = start.as_slice().chain(input);
        match (&file, size) {
            (Some(file), Some(_)) if is_journal => file.try_clone().map(Contents::Journal),
            // A pipe can be read only once.
            _ if is_journal => {
                let mut copy = tempfile::tempfile()?;
                std::io::copy(&mut whole, &mut copy).map(|_| Contents::Journal(copy))
            }
            (Some(_), Some(size)) if size.len() > FILE_BYTES => Err(too_large()),
            _ => read_to_limit(whole).map(Contents::Bytes),
        }
    };
    open().context(format_args!("cannot read {}", name(path)))
}

fn open_file(path: &Path) -> std::io::Result<File> {
    pml_assets::note_input(path);
    File::open(path)
}

/// The bytes of a file, or of standard input for `-`.
pub fn load(path: &Path) -> Result<Vec<u8>> {
    let outcome = if path == Path::new("-") { read_to_limit(std::io::stdin()) } else { read(path) };
    outcome.context(format_args!("cannot read {}", name(path)))
}

/// As [`std::fs::read`], but a device without an end is an error.
pub fn read(path: impl AsRef<Path>) -> std::io::Result<Vec<u8>> {
    let file = open_file(path.as_ref())?;
    if file.metadata()?.len() > FILE_BYTES { Err(too_large()) } else { read_to_limit(file) }
}

fn read_to_limit(source: impl Read) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let count = source.take(FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if count as u64 > FILE_BYTES { Err(too_large()) } else { Ok(bytes) }
}

fn too_large() -> std::io::Error {
    std::io::Error::other(format!("it is over the limit of {} MiB a file", FILE_BYTES >> 20))
}

/// Each folder is replaced by the `.xml` files in and below it, in order of name. One without any stays.
pub fn with_folders_opened(paths: &[PathBuf]) -> Vec<PathBuf> {
    fn gather(folder: &Path, found: &mut Vec<PathBuf>) {
        for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
            // A link to a folder is not followed, since it may lead in a circle.
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                gather(&entry.path(), found);
            } else if entry.path().extension().is_some_and(|it| it.eq_ignore_ascii_case("xml")) {
                found.push(entry.path());
            }
        }
    }
    let open = |path: &PathBuf| {
        let mut found = Vec::new();
        gather(path, &mut found);
        found.sort();
        if found.is_empty() { vec![path.clone()] } else { found }
    };
    paths.iter().flat_map(open).collect()
}

/// What diagnostics call it.
pub fn name(path: &Path) -> String {
    if path == Path::new("-") { "standard input".into() } else { path.display().to_string() }
}

fn entries(readings: Vec<Reading>, origin: &Origin) -> Vec<Entry> {
    readings.into_iter().map(|reading| Entry { reading, origin: origin.clone(), scripts: None }).collect()
}

/// The id of a model that is tried out, so that each replaces the last.
pub const GUEST: &str = "Guest";

/// The document that makes a model the character [`GUEST`].
pub fn define_guest(model: &Path) -> Result<String> {
    let character = Element::new("character").with("id", GUEST).with("src", src(model)?);
    Ok(Element::new("definitions").with_children([character]).to_line())
}

/// As [`src`], for a file of clips that `#NAME` may follow.
pub fn clip_src(path: &Path) -> Result<String> {
    let text = path.to_string_lossy();
    match text.rsplit_once('#').filter(|_| !path.exists()) {
        Some((file, name)) => Ok(format!("{}#{name}", src(file.as_ref())?)),
        None => src(path),
    }
}

/// `path` as the value of a `src` attribute, in which some characters of file names have a meaning.
pub fn src(path: &Path) -> Result<String> {
    let whole = path.metadata().and_then(|_| std::path::absolute(path));
    Ok(pml_assets::file_address(&whole.context(format_args!("cannot read {}", path.display()))?))
}
