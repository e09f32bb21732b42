//! A named text, and places in it.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// A byte range in a [`Source`]. The default is nowhere, for values that were built and not read.
///
/// All spans are equal, so that documents compare by what they say and not by how they were laid out.
#[derive(Clone, Copy, Default)]
pub struct Span(Option<(usize, usize)>);

impl Span {
    pub fn range(self) -> Option<Range<usize>> {
        self.0.map(|(start, end)| start..end)
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Self {
        Self(Some((range.start, range.end)))
    }
}

impl PartialEq for Span {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Span {}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.range().map_or(Ok(()), |range| range.fmt(f))
    }
}

/// The decoded text of a file or of a document from a stream. Clones share it. Like spans, all sources are equal.
#[derive(Clone, Default)]
pub struct Source(Arc<Inner>);

#[derive(Default)]
struct Inner {
    name: String,
    text: String,
    /// The position at every `STRIDE`th byte, so that locating many errors never rescans a long text.
    checkpoints: OnceLock<Vec<Position>>,
}

const STRIDE: usize = 1024;

/// Line and column in characters, both from 1.
type Position = (usize, usize);

impl Source {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self(Arc::new(Inner { name: name.into(), text: text.into(), checkpoints: OnceLock::new() }))
    }

    pub fn name(&self) -> &str {
        &self.0.name
    }

    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// `offset` is at most the text's length.
    pub(crate) fn position(&self, offset: usize) -> Position {
        let checkpoints = self.0.checkpoints.get_or_init(|| {
            let mut all = vec![(1, 1)];
            for index in 0..self.text().len() / STRIDE {
                all.push(self.advance(all[index], index * STRIDE..(index + 1) * STRIDE));
            }
            all
        });
        self.advance(checkpoints[offset / STRIDE], offset / STRIDE * STRIDE..offset)
    }

    fn advance(&self, from: Position, over: Range<usize>) -> Position {
        let bytes = self.text().as_bytes();
        over.fold(from, |(line, column), index| match bytes[index] {
            b'\r' if bytes.get(index + 1) == Some(&b'\n') => (line, column),
            b'\r' | b'\n' => (line + 1, 1),
            0x80..=0xBF => (line, column),
            _ => (line, column + 1),
        })
    }
}

impl PartialEq for Source {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Source({:?})", self.name())
    }
}
