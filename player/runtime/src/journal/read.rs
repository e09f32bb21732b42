//! Reads a journal of any size a line at a time, and finds what is wrong with it.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use pml_schema::{Diagnostic, Source};

use super::entry::{Entry, Kind};
use super::header::{FORMAT, Header, KEY, Settings, VERSION, home_of};

/// A journal that has been checked from end to end.
pub struct Journal {
    pub header: Header,
    /// Whether it notes frames, and what the user has entered in controls.
    pub has_frames: bool,
    pub has_values: bool,
    /// The latest of its times.
    pub end_ms: f64,
    pub(crate) has_end: bool,
    pub(crate) name: String,
    /// What its relative folders start from.
    pub(crate) home: PathBuf,
    file: Arc<Mutex<File>>,
    /// How many entries were checked. A player that still runs adds more.
    count: usize,
}

pub type Entries = Box<dyn Iterator<Item = Entry> + Send>;

/// One of several readers of a file, each at its own place.
struct Cursor {
    file: Arc<Mutex<File>>,
    position: u64,
}

impl Read for Cursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = crate::lock(&self.file);
        file.seek(SeekFrom::Start(self.position))?;
        file.read(buffer).inspect(|count| self.position += *count as u64)
    }
}

/// The lines that are not blank, with their numbers.
fn lines(file: &Arc<Mutex<File>>) -> impl Iterator<Item = (usize, Result<String, Diagnostic>)> + Send + use<> {
    let input = io::BufReader::with_capacity(1 << 16, Cursor { file: file.clone(), position: 0 });
    (1..)
        .zip(pml_schema::text::lines("", input))
        .filter(|(_, line)| !line.as_ref().is_ok_and(|it| it.trim().is_empty()))
}

impl Journal {
    /// Gives its warnings with it, or else its first error. `file` holds what `path` named, and `check_settings` says
    /// what is wrong with those, which someone may have edited.
    pub fn open(
        name: &str,
        path: &Path,
        file: File,
        check_settings: impl Fn(&Settings) -> Option<String>,
    ) -> Result<(Journal, Vec<Diagnostic>), Diagnostic> {
        let placed = |number: usize, line: &str, message: &str| {
            let mut error = Diagnostic::error(&Source::new(name, format!("{line:.200}")), 0..1, message);
            if let Some(location) = &mut error.location {
                location.line = number;
            }
            error
        };
        let named = |mut error: Diagnostic| {
            if let Some(location) = &mut error.location {
                location.file = name.into();
            }
            error
        };
        let unreadable = |number, line: &str, cause: serde_json::Error| {
            let cause = cause.to_string().replace(" at line 1 column", " at column");
            placed(number, line, &format!("this is no line of a journal: {cause:.300}"))
        };
        let file = Arc::new(Mutex::new(file));
        let mut lines = lines(&file).peekable();
        let (number, first) = lines.next().unwrap_or((1, Ok(String::new())));
        let first = first.map_err(named)?;
        let fields: serde_json::Value =
            serde_json::from_str(&first).map_err(|cause| unreadable(number, &first, cause))?;
        if fields[KEY] != FORMAT {
            let cause =
                format!("the journal has format {:.20}, and this player reads {FORMAT}", fields[KEY].to_string());
            return Err(
                placed(number, &first, &cause).with_help("replay it with the version that its first line names")
            );
        }
        let header: Header = serde_json::from_value(fields).map_err(|cause| unreadable(number, &first, cause))?;
        if let Some(cause) = check_settings(&header.settings) {
            return Err(placed(number, &first, &cause));
        }
        let mut warnings = Vec::new();
        if header.version != VERSION {
            let text =
                format!("version {:.20} wrote this journal, and {VERSION} may play it otherwise", header.version);
            warnings.push(placed(number, &first, &text));
        }

        let mut journal = Journal {
            header,
            has_frames: false,
            has_values: false,
            end_ms: 0.0,
            has_end: false,
            name: name.into(),
            home: home_of(path),
            file,
            count: 0,
        };
        let mut last = (number, first);
        while let Some((number, line)) = lines.next() {
            // A kill may cut the last line anywhere, even within a character.
            let may_be_cut = lines.peek().is_none() && !journal.has_end;
            last = match line {
                Err(_) if may_be_cut => break,
                line => (number, line.map_err(named)?),
            };
            let entry = match serde_json::from_str::<Entry>(last.1.trim()) {
                Err(cause) if cause.is_eof() && may_be_cut => break,
                entry => entry.map_err(|cause| unreadable(number, &last.1, cause))?,
            };
            if let Some(cause) = entry.error() {
                return Err(placed(number, &last.1, cause));
            }
            journal.count += 1;
            journal.end_ms = journal.end_ms.max(entry.time);
            journal.has_frames |= matches!(entry.kind, Kind::Frame { .. });
            journal.has_values |= matches!(entry.kind, Kind::Value { .. });
            journal.has_end |= matches!(entry.kind, Kind::End);
        }
        if !journal.has_end {
            let text = "the journal breaks off here: its player still runs, or was killed, or had no room for more";
            warnings.push(placed(last.0, &last.1, text));
        }
        warnings.iter_mut().for_each(|warning| warning.severity = pml_schema::Severity::Warning);
        Ok((journal, warnings))
    }

    /// From the start, each read when it is needed.
    pub fn entries(&self) -> Entries {
        let lines = lines(&self.file).skip(1).take(self.count);
        Box::new(lines.map_while(|(_, line)| serde_json::from_str(&line.ok()?).ok()))
    }
}
