//! XML as people and programs really write it: any declared encoding, any letter case, any number of roots.
//!
//! No DTD is read, and no entity but XML's own five is ever expanded.

mod element;
mod parse;
mod print;
mod split;

use std::ops::Range;

pub use element::{Attribute, Element, Node};

use crate::text::{self, Transcoder};
use crate::{Diagnostic, Source, limits};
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
    let label = text::declared_label(bytes);
    let source = match text::decode_declared(bytes, label.as_deref()) {
        Ok(text) => Source::new(name, text),
        Err(fault) => return vec![refused(name, bytes, fault.in_file(name))],
    };
    let mut trees = read_source(&source);
    if let Some(first) = trees.first_mut() {
        first.diagnostics.splice(..0, misdeclared(&source, bytes));
    }
    trees
}

/// Stands for bytes that are no text. Its root tells the kind and id of their first document.
fn refused(name: &str, bytes: &[u8], error: Diagnostic) -> Tree {
    let source = Source::new(name, text::preview(bytes, limits::DOCUMENT_BYTES));
    let root = read_source(&source).into_iter().next().and_then(|tree| tree.root);
    Tree { source, root, diagnostics: vec![error] }
}

/// A warning if a declaration has made other text of `bytes` than UTF-8 would, as after an editor has saved them anew.
fn misdeclared(source: &Source, bytes: &[u8]) -> Option<Diagnostic> {
    let at = source.text().find(|c: char| !c.is_ascii())?;
    let differs = !bytes.is_ascii() && !str::from_utf8(bytes).ok()?.ends_with(source.text());
    let message = "this is valid UTF-8, but is read in the encoding that its declaration names";
    differs.then(|| Diagnostic::warning(source, at..at + 1, message))
}

/// Reads each root in a text that is already decoded.
pub fn read_source(source: &Source) -> Vec<Tree> {
    let mut splitter = Splitter::default();
    let mut pieces = Vec::new();
    splitter.feed(source.text().as_bytes(), &mut pieces);
    splitter.finish(&mut pieces);
    let wrapper = splitter.wrapper.and_then(|tag| parse::start_tag_only(source, tag));
    let read = |piece: Piece| tree(source, piece.start..piece.start + piece.bytes.len(), piece.fault, wrapper.as_ref());
    pieces.into_iter().map(read).collect()
}

/// Reads roots from bytes as they arrive, in time linear in their number however they are split.
///
/// A malformed document is reported as soon as that shows, and reading resumes at the next start tag of a document.
/// Lines and columns count from the start of each document.
#[derive(Default)]
pub struct Stream {
    splitter: Splitter,
    transcoder: Transcoder,
}

impl Stream {
    /// The roots that these bytes complete. `name` stands for the stream in diagnostics.
    pub fn feed(&mut self, name: &str, bytes: &[u8]) -> Vec<Tree> {
        let mut pieces = Vec::new();
        self.splitter.feed(&self.transcoder.feed(bytes), &mut pieces);
        pieces.into_iter().map(|piece| self.tree(name, piece)).collect()
    }

    /// Ends the stream, which fails a document that is still open.
    pub fn finish(&mut self, name: &str) -> Vec<Tree> {
        let mut pieces = Vec::new();
        self.splitter.feed(&self.transcoder.finish(), &mut pieces);
        self.splitter.finish(&mut pieces);
        let trees = pieces.into_iter().map(|piece| self.tree(name, piece)).collect();
        *self = Self::default();
        trees
    }

    pub(crate) fn is_inside_document(&self) -> bool {
        self.splitter.is_inside_document()
    }

    pub(crate) fn refuse(&mut self, name: &str, reason: String) -> Vec<Tree> {
        let mut pieces = Vec::new();
        self.splitter.refuse(reason, &mut pieces);
        pieces.into_iter().map(|piece| self.tree(name, piece)).collect()
    }

    fn tree(&self, name: &str, Piece { bytes, encoding, mut fault, .. }: Piece) -> Tree {
        let label = if self.transcoder.is_utf_16() { None } else { encoding.as_deref() };
        let decoded = |count: usize| text::decode_declared(&bytes[..count], label);
        let source = match (decoded(bytes.len()), &fault) {
            (Ok(text), _) => Source::new(name, text),
            (Err(error), None) => return refused(name, &bytes, error.in_file(name)),
            // The splitter may have stopped within a character.
            (Err(_), Some(_)) => Source::new(name, text::preview(&bytes, bytes.len())),
        };
        if let Some(Fault { at, .. }) = &mut fault {
            let moved = |offset| decoded(offset).map_or(offset, |text| text.len());
            *at = moved(at.start)..moved(at.end);
        }
        let warning = if fault.is_none() { misdeclared(&source, &bytes) } else { None };
        let mut tree = tree(&source, 0..source.text().len(), fault, None);
        tree.diagnostics.splice(..0, warning);
        tree
    }
}

fn tree(source: &Source, range: Range<usize>, fault: Option<Fault>, wrapper: Option<&Element>) -> Tree {
    let (root, diagnostics) = match fault {
        None => parse::parse(source, range, wrapper),
        Some(Fault { at, message, help }) => {
            let error = Diagnostic::error(source, range.start + at.start..range.start + at.end, message);
            (parse::start_tag_only(source, range), vec![Diagnostic { help: help.map(str::to_owned), ..error }])
        }
    };
    Tree { source: source.clone(), root, diagnostics }
}
