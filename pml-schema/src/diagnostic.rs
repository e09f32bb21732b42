//! Errors and warnings with their place, for every language that the player reads.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::names::nearest_name;
use crate::{Source, Span, limits};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Warning,
    Error,
}

/// One error or warning. `Display` gives one line; [`Diagnostic::render`] adds the source line and a caret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
    pub location: Option<Box<Location>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    pub file: String,
    /// From 1.
    pub line: usize,
    /// In characters, from 1.
    pub column: usize,
    excerpt: String,
    marked: Range<usize>,
}

/// Bytes of a long line that are shown on either side of the fault.
const CONTEXT: usize = 100;

impl Location {
    fn new(source: &Source, range: Range<usize>) -> Self {
        let text = source.text();
        let start = text.floor_char_boundary(range.start);
        let (line, column) = source.position(start);
        let before = &text[text.floor_char_boundary(start.saturating_sub(CONTEXT))..start];
        let before = before.rsplit(['\n', '\r']).next().unwrap_or_default();
        let after = &text[start..text.floor_char_boundary(start + CONTEXT)];
        let after = after.split(['\n', '\r']).next().unwrap_or_default();
        let length = after.ceil_char_boundary(range.end.saturating_sub(start).min(after.len()));
        let marked = before.len()..before.len() + length;
        Self { file: source.name().to_owned(), line, column, excerpt: format!("{before}{after}"), marked }
    }
}

impl Diagnostic {
    /// An error at a [`Span`] or byte range of `source`.
    #[doc(hidden)]
    pub fn error(source: &Source, at: impl Into<Span>, message: impl Into<String>) -> Self {
        let range = at.into().range().filter(|range| range.start <= source.text().len());
        let location = range.map(|range| Box::new(Location::new(source, range)));
        // Text copied from a web page brings them, and they look like any space.
        let is_unseen = location.as_ref().is_some_and(|at| at.excerpt[at.marked.start..].starts_with('\u{a0}'));
        let help = is_unseen.then(|| "this is a no-break space; write a plain one".into());
        Self { severity: Severity::Error, message: bounded(message.into()), help, location }
    }

    #[doc(hidden)]
    pub fn warning(source: &Source, at: impl Into<Span>, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(source, at, message) }
    }

    /// An error that belongs to no place in a text.
    #[doc(hidden)]
    pub fn unplaced(message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, message: bounded(message.into()), help: None, location: None }
    }

    #[doc(hidden)]
    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(bounded(help.into())), ..self }
    }

    /// Suggests the candidate nearest to `name`. If none is near and they are few, lists them.
    #[doc(hidden)]
    pub fn suggesting<'a>(self, name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        let mut candidates: Vec<&str> = candidates.into_iter().collect();
        candidates.sort_unstable();
        candidates.dedup();
        match nearest_name(name, candidates.iter().copied()) {
            Some(nearest) => self.with_help(format!("did you mean `{nearest}`?")),
            None if (1..=24).contains(&candidates.len()) => {
                self.with_help(format!("expected one of: {}", candidates.join(", ")))
            }
            None => self,
        }
    }

    /// The same fault as a warning that says what became of its subject, as in "the action is dropped".
    #[doc(hidden)]
    pub fn tolerated(self, outcome: &str) -> Self {
        Self { severity: Severity::Warning, message: bounded(format!("{}; {outcome}", self.message)), ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Several lines for a terminal: the cause, the place, the source line with a caret, and the help.
    pub fn render(&self) -> String {
        let level = if self.is_error() { Level::ERROR } else { Level::WARNING };
        let mut group = Group::with_title(level.primary_title(&self.message));
        if let Some(at) = &self.location {
            let marked = AnnotationKind::Primary.span(at.marked.clone());
            group = group.element(Snippet::source(&at.excerpt).path(&at.file).line_start(at.line).annotation(marked));
        }
        if let Some(help) = &self.help {
            group = group.element(Level::HELP.message(help));
        }
        let rendered = Renderer::plain().term_width(2 * CONTEXT + 20).render(&[group]);
        let Some(at) = &self.location else { return rendered };
        // The snippet counts its column from the excerpt, which may start in mid-line.
        let place = |column: usize| format!("--> {}:{}:{column}\n", at.file, at.line);
        rendered.replacen(&place(at.excerpt[..at.marked.start].chars().count() + 1), &place(at.column), 1)
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(at) = &self.location {
            write!(f, "{}:{}:{}: ", at.file, at.line, at.column)?;
        }
        f.write_str(&self.message)?;
        self.help.as_ref().map_or(Ok(()), |help| write!(f, " ({help})"))
    }
}

impl std::error::Error for Diagnostic {}

/// Whatever a message quotes, it stays small. Its cause is at one end or the other.
fn bounded(mut message: String) -> String {
    const KEPT: usize = 400;
    if message.len() > limits::MESSAGE_BYTES {
        let [from, to] = [KEPT, message.len() - KEPT].map(|at| message.floor_char_boundary(at));
        message = format!("{} ... {}", &message[..from], &message[to..]);
    }
    message
}

/// Outside text cut to a length that a message can quote.
pub(crate) fn brief(text: &str) -> Cow<'_, str> {
    match text.char_indices().nth(60) {
        Some((cut, _)) => format!("{}...", &text[..cut]).into(),
        None => text.into(),
    }
}
