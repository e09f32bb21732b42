//! Reads a journal, and finds what is wrong with it.

use std::path::{Path, PathBuf};

use pml_schema::{Diagnostic, Source};

use super::header::{FORMAT, KEY, VERSION, home_of};
use super::{Happening, Header, Line};
use crate::files;

/// All that a journal holds.
pub(crate) struct Session {
    pub header: Header,
    pub lines: Vec<Line>,
    /// What its relative folders start from.
    pub(super) home: PathBuf,
    pub(super) name: String,
}

/// `start` is a file, or its first few hundred bytes.
pub(crate) fn recognises(start: &[u8]) -> bool {
    let text = pml_schema::text::preview(start, 256);
    text.trim_start().starts_with('{') && text.contains(&format!("\"{KEY}\""))
}

impl Session {
    /// Gives its warnings with it, or else its first error.
    pub fn read(path: &Path, bytes: &[u8]) -> Result<(Session, Vec<Diagnostic>), Diagnostic> {
        // A kill may cut the last line within a character.
        let cut = str::from_utf8(bytes).err().filter(|error| error.error_len().is_none());
        let source = Source::decode(&files::name(path), &bytes[..cut.map_or(bytes.len(), |cut| cut.valid_up_to())])?;
        let place = |row: &str| {
            let start = row.as_ptr().addr() - source.text().as_ptr().addr();
            start..start + 1
        };
        let error =
            |row: &str, cause: &dyn std::fmt::Display| Diagnostic::error(&source, place(row), cause.to_string());
        let unreadable = |row: &str, cause: serde_json::Error| {
            let cause = cause.to_string().replace(" at line 1 column", " at column");
            error(row, &format_args!("this is no line of a journal: {cause:.300}"))
        };
        let mut rows = source.text().lines().map(str::trim).filter(|row| !row.is_empty()).peekable();
        let first = rows.next().unwrap_or(source.text());
        let fields: serde_json::Value = serde_json::from_str(first).map_err(|cause| unreadable(first, cause))?;
        if fields[KEY] != FORMAT {
            let cause =
                format!("the journal has format {:.20}, and this player reads {FORMAT}", fields[KEY].to_string());
            return Err(error(first, &cause).with_help("replay it with the version that its first line names"));
        }
        let header: Header = serde_json::from_value(fields).map_err(|cause| unreadable(first, cause))?;
        header.fault().map_or(Ok(()), |fault| Err(error(first, &fault)))?;

        let (mut lines, mut warnings, mut last) = (Vec::new(), Vec::new(), first);
        if header.version != VERSION {
            let text =
                format!("version {:.20} wrote this journal, and {VERSION} may play it otherwise", header.version);
            warnings.push(Diagnostic::warning(&source, place(first), text));
        }
        while let Some(row) = rows.next() {
            last = row;
            match serde_json::from_str::<Line>(row) {
                Ok(line) => {
                    line.fault().map_or(Ok(()), |fault| Err(error(row, &fault)))?;
                    lines.push(line);
                }
                Err(cause) if cause.is_eof() && rows.peek().is_none() => {}
                Err(cause) => return Err(unreadable(row, cause)),
            }
        }
        let session = Session { header, lines, home: home_of(path), name: source.name().into() };
        if !session.has_end() {
            let text = "the journal breaks off here: its player still runs, or was killed, or had no room for more";
            warnings.push(Diagnostic::warning(&source, place(last), text));
        }
        Ok((session, warnings))
    }

    pub(super) fn has_end(&self) -> bool {
        self.lines.iter().rev().any(|line| matches!(line.happening, Happening::End))
    }
}
