//! XML as people and programs really write it: any common encoding, any letter case, any number of roots.
//!
//! No DTD is read, and no entity but XML's own five is ever expanded.

mod decode;
mod element;
mod parse;
mod print;
mod split;

use std::ops::Range;

use encoding_rs::{Decoder, Encoding};

pub use element::{Attribute, Element, Node};

use crate::{Diagnostic, Source};
use split::{Fault, Piece, Splitter};

/// One root element.
#[derive(Clone, Debug)]
pub struct Tree {
    pub source: Source,
    /// After an error in `diagnostics`, as much as could be read, which is enough to tell the document's kind and id.
    pub root: Option<Element>,
    pub diagnostics: Vec<Diagnostic>,
}

/// Decodes a whole file and reads each root in it. A `<pml>` wrapper is looked through.
pub fn read(name: &str, bytes: &[u8]) -> Vec<Tree> {
    let (source, remark) = decode::decode(name, bytes, decode::declared_label(bytes));
    if remark.as_ref().is_some_and(Diagnostic::is_error) {
        return vec![Tree { source, root: None, diagnostics: Vec::from_iter(remark) }];
    }
    let mut trees = read_source(&source);
    if let Some(first) = trees.first_mut() {
        first.diagnostics.splice(..0, remark);
    }
    trees
}

impl Source {
    /// A file that is no XML, in the encodings of an XML file without a declaration.
    pub fn decode(name: &str, bytes: &[u8]) -> Self {
        decode::decode(name, bytes, None::<&str>).0
    }
}

/// Reads each root in a text that is already decoded.
pub fn read_source(source: &Source) -> Vec<Tree> {
    let mut splitter = Splitter::default();
    let mut pieces = Vec::new();
    splitter.feed(source.text().as_bytes(), &mut pieces);
    splitter.finish(&mut pieces);
    pieces.into_iter().map(|piece| tree(source, piece.start..piece.start + piece.bytes.len(), piece.fault)).collect()
}

/// Reads roots from bytes as they arrive, in time linear in their number however they are split.
///
/// A malformed document is reported as soon as that shows, and reading resumes at the next start tag of a document.
/// Lines and columns count from the start of each document.
#[derive(Default)]
pub struct Stream {
    splitter: Splitter,
    input: Input,
}

enum Input {
    /// Too few bytes so far to tell UTF-16.
    Unknown(Vec<u8>),
    AsciiCompatible,
    Utf16(Decoder),
}

impl Default for Input {
    fn default() -> Self {
        Self::Unknown(Vec::new())
    }
}

impl Stream {
    /// The roots that these bytes complete. `name` stands for the stream in diagnostics.
    pub fn feed(&mut self, name: &str, bytes: &[u8]) -> Vec<Tree> {
        let mut pieces = Vec::new();
        match &mut self.input {
            Input::Unknown(first) => {
                first.extend_from_slice(bytes);
                if first.len() >= 2 {
                    let first = std::mem::take(first);
                    let utf16 = decode::utf16_of(&first).map(Encoding::new_decoder);
                    self.input = utf16.map_or(Input::AsciiCompatible, Input::Utf16);
                    return self.feed(name, &first);
                }
            }
            Input::AsciiCompatible => self.splitter.feed(bytes, &mut pieces),
            Input::Utf16(decoder) => {
                let mut text = String::with_capacity(decoder.max_utf8_buffer_length(bytes.len()).unwrap_or(0));
                // The capacity is the worst case, so everything is read.
                let _ = decoder.decode_to_string(bytes, &mut text, false);
                self.splitter.feed(text.as_bytes(), &mut pieces);
            }
        }
        self.trees(name, pieces)
    }

    /// Ends the stream, which fails a document that is still open.
    pub fn finish(&mut self, name: &str) -> Vec<Tree> {
        let mut pieces = Vec::new();
        if let Input::Unknown(first) = &self.input {
            self.splitter.feed(first, &mut pieces);
        }
        self.splitter.finish(&mut pieces);
        let trees = self.trees(name, pieces);
        *self = Self::default();
        trees
    }

    fn trees(&self, name: &str, pieces: Vec<Piece>) -> Vec<Tree> {
        let transcoded = matches!(self.input, Input::Utf16(_));
        let read = |mut piece: Piece| {
            let label = piece.encoding.as_deref().filter(|_| !transcoded);
            let (source, remark) = decode::decode(name, &piece.bytes, label);
            if let Some(fault) = piece.fault.as_mut().filter(|_| source.text().len() != piece.bytes.len()) {
                let decoded = |offset| decode::decode(name, &piece.bytes[..offset], label).0.text().len();
                fault.at = decoded(fault.at.start)..decoded(fault.at.end);
            }
            let whole = piece.fault.is_none();
            let mut tree = tree(&source, 0..source.text().len(), piece.fault);
            tree.diagnostics.splice(..0, remark.filter(|_| whole));
            tree
        };
        pieces.into_iter().map(read).collect()
    }
}

fn tree(source: &Source, range: Range<usize>, fault: Option<Fault>) -> Tree {
    let (root, diagnostics) = match fault {
        None => parse::parse(source, range),
        Some(Fault { at, message, help }) => {
            let error = Diagnostic::error(source, range.start + at.start..range.start + at.end, message);
            (parse::start_tag_only(source, range), vec![Diagnostic { help: help.map(str::to_owned), ..error }])
        }
    };
    Tree { source: source.clone(), root, diagnostics }
}
