//! Finds where documents begin and end in a stream of bytes, looking at each byte once.
//!
//! quick-xml cannot resume in mid-tag or after an error, which is what a socket needs.

use std::ops::Range;

use crate::diagnostic::brief;
use crate::text::declared_label;
use crate::{affect, limits};

/// The roots at which reading resumes after an error.
const DOCUMENT_ROOTS: [&str; 4] = ["definitions", "actions", "message", "bml"];
/// Bytes kept of markup that is not part of a document: enough for an XML declaration.
const KEPT_OUTSIDE: usize = 256;

/// One document, or as much as there was of one when it failed.
pub(super) struct Piece {
    /// Offset in the stream.
    pub start: usize,
    pub bytes: Vec<u8>,
    /// What the last XML declaration named.
    pub encoding: Option<String>,
    pub fault: Option<Fault>,
}

pub(super) struct Fault {
    /// In the piece's bytes.
    pub at: Range<usize>,
    pub message: String,
    pub help: Option<&'static str>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Text,
    /// Text outside any document, kept to the end of its line so that the error can show it.
    Stray,
    /// After `<`.
    Open,
    StartName,
    StartTag {
        quote: Option<u8>,
    },
    EndTag,
    /// After `<!`.
    Bang,
    /// A comment, CDATA section or processing instruction, which ends at `needed` times `mark`, then `>`.
    Opaque {
        mark: u8,
        needed: u8,
        seen: u8,
    },
    /// `<!DOCTYPE` or a declaration in it.
    Declaration {
        quote: Option<u8>,
    },
}

#[derive(Default)]
pub(super) struct Splitter {
    state: State,
    /// The open document; between documents, the markup being read.
    buffer: Vec<u8>,
    /// Bytes read so far.
    offset: usize,
    /// Where in `buffer` the current tag's `<` is.
    tag: usize,
    /// The names of the open elements, in `buffer`.
    open: Vec<Range<usize>>,
    elements: usize,
    /// After an error: everything up to the next document is passed over in silence.
    skipping: bool,
    /// Between the brackets of a DOCTYPE.
    in_subset: bool,
    /// Before the end tag of an `<AffectScript>`, even a failed one: an `<AffectInput>` there is no document.
    in_script: bool,
    /// Where in the stream the start tag of the first `<pml>` is.
    pub wrapper: Option<Range<usize>>,
    encoding: Option<String>,
}

impl Splitter {
    pub fn feed(&mut self, bytes: &[u8], out: &mut Vec<Piece>) {
        for &byte in bytes {
            self.offset += 1;
            self.buffer.push(byte);
            self.step(byte, out);
            if self.open.is_empty() {
                match self.state {
                    State::Text => self.buffer.clear(),
                    State::Opaque { .. } | State::Declaration { .. } => self.buffer.truncate(KEPT_OUTSIDE),
                    _ if self.buffer.len() > KEPT_OUTSIDE => self.fail_outside(out),
                    _ => {}
                }
            } else if self.buffer.len() > limits::DOCUMENT_BYTES {
                let message = format!("the document is over the limit of {} MiB", limits::DOCUMENT_BYTES >> 20);
                self.refuse(message, out);
            }
        }
    }

    pub fn is_inside_document(&self) -> bool {
        !self.open.is_empty()
    }

    /// Fails the open document, and passes over the rest of it.
    pub fn refuse(&mut self, message: String, out: &mut Vec<Piece>) {
        let Some(root) = self.open.first().cloned() else { return };
        let state = self.state;
        self.fail(root, message, None, out);
        // What a comment or CDATA section holds must not be taken for a document.
        if let State::Opaque { .. } = state {
            self.state = state;
        }
    }

    pub fn finish(&mut self, out: &mut Vec<Piece>) {
        match (self.state, self.open.last().cloned()) {
            (State::Opaque { .. }, _) => {
                let message = "the input ends inside this comment, CDATA section or instruction";
                self.fail(self.tag..self.tag + 1, message.into(), None, out);
            }
            (_, Some(name)) => {
                let message = format!("the input ends before `<{}>` is closed", self.quote(&name));
                self.fail(name, message, None, out);
            }
            (State::Text, None) => {}
            (_, None) => self.fail_outside(out),
        }
    }

    fn step(&mut self, byte: u8, out: &mut Vec<Piece>) {
        let last = self.buffer.len() - 1;
        match (self.state, byte) {
            (State::Opaque { needed, seen, .. }, b'>') if seen == needed => {
                if self.open.is_empty() && self.buffer.get(..6).is_some_and(|b| b.eq_ignore_ascii_case(b"<?xml ")) {
                    self.encoding = declared_label(&self.buffer);
                }
                self.state = State::Text;
            }
            (State::Opaque { mark, needed, seen }, _) => {
                self.state = State::Opaque { mark, needed, seen: if byte == mark { needed.min(seen + 1) } else { 0 } };
            }
            (State::Declaration { quote: None }, b'>' | b'[') => {
                self.in_subset |= byte == b'[';
                self.state = State::Text;
            }
            (State::Declaration { quote }, _) if byte != b'<' || quote.is_some() => {
                self.state = State::Declaration { quote: next_quote(quote, byte) };
            }
            (State::Text, b'<') => (self.state, self.tag) = (State::Open, last),
            (_, b'<') => {
                self.fail_at_less_than(out);
                self.buffer.push(byte);
                (self.state, self.tag) = (State::Open, 0);
            }
            (State::Text, _) if !self.open.is_empty() || self.skipping => {}
            (State::Text, _) if self.in_subset => self.in_subset = byte != b'>',
            // Byte-order marks come with concatenated files, and some clients end a document with NUL.
            (State::Text, b' ' | b'\t' | b'\r' | b'\n' | 0 | 0x1A | 0xEF | 0xBB | 0xBF) => {}
            (State::Text, _) => self.state = State::Stray,
            (State::Stray, b'\n') => self.fail_outside(out),
            (State::Open, b'?') => self.state = State::Opaque { mark: b'?', needed: 1, seen: 0 },
            (State::Open, b'!') => self.state = State::Bang,
            (State::Open, b'/') => {
                self.state = if self.skipping && !self.in_script { State::Text } else { State::EndTag };
            }
            (State::Open, _) if byte.is_ascii_alphabetic() || byte == b'_' || byte >= 0x80 => {
                self.state = State::StartName;
            }
            (State::Open, 0) => {
                let help = "UTF-16 must start with a byte-order mark, or be converted: iconv -f UTF-16LE -t UTF-8";
                self.fail(self.tag..self.tag + 1, "a NUL byte follows this `<`".into(), Some(help), out);
            }
            (State::Open, _) => self.fail_at_lone_bracket(out),
            (State::Bang, _) => self.bang(out),
            (State::StartName, _) if byte.is_ascii_whitespace() || byte == b'>' || byte == b'/' => {
                self.start_name(out);
                if self.state != State::Text {
                    self.step(byte, out);
                }
            }
            (State::StartTag { quote: None }, b'>') => {
                self.state = State::Text;
                if self.buffer[last - 1] == b'/' || self.is_wrapper() {
                    self.close(out);
                }
            }
            (State::StartTag { quote }, _) => self.state = State::StartTag { quote: next_quote(quote, byte) },
            (State::EndTag, b'>') => self.end_tag(out),
            _ => {}
        }
    }

    fn bang(&mut self, out: &mut Vec<Piece>) {
        match &self.buffer[self.tag + 2..] {
            b"--" => self.state = State::Opaque { mark: b'-', needed: 2, seen: 0 },
            b"[CDATA[" => self.state = State::Opaque { mark: b']', needed: 2, seen: 0 },
            begun if b"--".starts_with(begun) || b"[CDATA[".starts_with(begun) => {}
            [letter] if letter.is_ascii_alphabetic() && self.open.is_empty() && !self.skipping => {
                self.state = State::Declaration { quote: None };
            }
            _ => self.fail(self.tag..self.buffer.len(), "`<!` starts no comment or CDATA here".into(), None, out),
        }
    }

    /// The buffer ends with a start tag's name and the byte after it.
    fn start_name(&mut self, out: &mut Vec<Piece>) {
        let name = self.tag + 1..self.buffer.len() - 1;
        let (prefix, local) = split_name(&self.buffer[name.clone()]);
        let is = |name: &str| name.as_bytes().eq_ignore_ascii_case(local);
        let is_root = DOCUMENT_ROOTS.into_iter().chain(affect::ROOTS).any(is) && !(self.in_script && is("AffectInput"));
        let is_script = is("AffectScript");
        let ours = |root: &Range<usize>| prefix.is_empty() || prefix == split_name(&self.buffer[root.clone()]).0;
        if is_root && self.open.first().is_none_or(ours) {
            if let Some(unclosed) = self.open.last().cloned() {
                let message = format!("a new document starts before `<{}>` is closed", self.quote(&unclosed));
                let tag = self.buffer.split_off(self.tag);
                self.offset -= tag.len();
                self.fail(unclosed, message, None, out);
                self.offset += tag.len();
                (self.buffer, self.tag) = (tag, 0);
            }
            (self.skipping, self.in_subset, self.in_script) = (false, false, is_script);
        }
        if self.skipping {
            self.state = State::Text;
        } else if self.open.len() == limits::NESTING {
            self.fail(name, format!("elements are nested past the nesting limit of {}", limits::NESTING), None, out);
        } else if self.elements == limits::ELEMENTS {
            self.fail(name, format!("more than the limit of {} elements in a document", limits::ELEMENTS), None, out);
        } else {
            self.open.push(self.tag + 1..self.buffer.len() - 1);
            self.elements += 1;
            self.state = State::StartTag { quote: None };
        }
    }

    fn end_tag(&mut self, out: &mut Vec<Piece>) {
        let written = self.buffer[self.tag + 2..self.buffer.len() - 1].trim_ascii_end();
        let name = self.tag + 2..self.tag + 2 + written.len();
        self.state = State::Text;
        self.in_script &= !split_name(written).1.eq_ignore_ascii_case(b"AffectScript");
        match self.open.last() {
            Some(open) if self.buffer[open.clone()].eq_ignore_ascii_case(written) => self.close(out),
            Some(open) => {
                let message = format!("expected `</{}>`, found `</{}>`", self.quote(open), self.quote(&name));
                self.fail(name, message, Some("an element without content ends with `/>`"), out);
            }
            None if split_name(written).1.eq_ignore_ascii_case(b"pml") => {}
            None => self.fail(name.clone(), format!("`</{}>` closes nothing", self.quote(&name)), None, out),
        }
    }

    /// Whether the only open element is a `<pml>` around documents, whose tags are passed over.
    fn is_wrapper(&self) -> bool {
        matches!(&self.open[..], [name] if split_name(&self.buffer[name.clone()]).1.eq_ignore_ascii_case(b"pml"))
    }

    fn close(&mut self, out: &mut Vec<Piece>) {
        let wrapper = self.is_wrapper();
        self.open.pop();
        if self.open.is_empty() {
            self.in_script = false;
            let piece = self.take(None);
            if wrapper {
                self.wrapper.get_or_insert(piece.start..self.offset);
            } else {
                out.push(piece);
            }
        }
    }

    fn take(&mut self, fault: Option<Fault>) -> Piece {
        let bytes = std::mem::take(&mut self.buffer);
        self.open.clear();
        (self.elements, self.tag, self.state) = (0, 0, State::Text);
        Piece { start: self.offset - bytes.len(), bytes, encoding: self.encoding.clone(), fault }
    }

    fn fail(&mut self, at: Range<usize>, message: String, help: Option<&'static str>, out: &mut Vec<Piece>) {
        let piece = self.take(Some(Fault { at, message, help }));
        if !std::mem::replace(&mut self.skipping, true) {
            out.push(piece);
        }
    }

    fn fail_outside(&mut self, out: &mut Vec<Piece>) {
        let help = "a document starts with <definitions>, <actions>, <message> or <bml>";
        self.fail(0..self.buffer.len(), "this is not part of any document".into(), Some(help), out);
    }

    fn fail_at_lone_bracket(&mut self, out: &mut Vec<Piece>) {
        self.fail(self.tag..self.tag + 1, "this `<` starts no tag".into(), Some("write `&lt;` for the sign"), out);
    }

    /// A `<` has come where none can stand. It may start the next document, so it is left out of the failed one.
    fn fail_at_less_than(&mut self, out: &mut Vec<Piece>) {
        self.buffer.pop();
        self.offset -= 1;
        let tag = self.tag..self.buffer.len();
        match self.state {
            State::Stray | State::Declaration { .. } => self.fail_outside(out),
            State::Open => self.fail_at_lone_bracket(out),
            State::StartTag { quote: Some(_) } => {
                let help = "close the value with a quote, or write `&lt;` for the sign";
                self.fail(tag, "a value in this tag runs into a `<`".into(), Some(help), out);
            }
            _ => self.fail(tag, "this tag has no closing `>`".into(), None, out),
        }
        self.offset += 1;
    }

    fn quote(&self, name: &Range<usize>) -> String {
        brief(&String::from_utf8_lossy(&self.buffer[name.clone()])).into_owned()
    }
}

fn next_quote(quote: Option<u8>, byte: u8) -> Option<u8> {
    match quote {
        None => matches!(byte, b'"' | b'\'').then_some(byte),
        Some(_) => quote.filter(|&quote| quote != byte),
    }
}

/// Prefix and local part. A prefix is short, which keeps this cheap on a name of any length.
fn split_name(name: &[u8]) -> (&[u8], &[u8]) {
    match name.iter().take(KEPT_OUTSIDE).position(|&byte| byte == b':') {
        Some(colon) => (&name[..colon], &name[colon + 1..]),
        None => (&[], name),
    }
}
