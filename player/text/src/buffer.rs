//! The text between two stages, and how a stage looks ahead in it without depending on where a chunk ends.

use std::collections::VecDeque;
use std::mem::Discriminant;

use pml_schema::Ssml;

use crate::{Cue, Step};

/// What stands between two characters.
#[derive(Clone, Debug)]
pub(crate) enum Item {
    Step(Step),
    Cue(Cue),
    Open(Ssml),
    /// Ends the innermost open element of this kind.
    Close(Discriminant<Ssml>),
    /// The start or the end of Markdown's emphasis.
    Emphasis(bool),
    /// Something has been left out. An emoji or a stage direction often stands in place of a full stop.
    Gap {
        may_end_sentence: bool,
    },
    /// The end of a paragraph, a heading, an item or a row.
    LineEnd,
    CellEnd,
}

/// Whether more text may come.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Input {
    Open,
    /// It may, but cannot be waited for.
    Stalled,
    Over,
}

/// The answer depends on text that has yet to come.
pub(crate) struct Wait;

pub(crate) type Decided<T> = Result<T, Wait>;

#[derive(Clone, Default)]
pub(crate) struct Buffer {
    text: String,
    /// Each with the byte that it stands before.
    items: VecDeque<(usize, Item)>,
    /// The bytes that the next stage has dealt with.
    at: usize,
}

impl Buffer {
    pub fn push_str(&mut self, text: &str) {
        self.text.push_str(text);
    }

    pub fn push_char(&mut self, c: char) {
        self.text.push(c);
    }

    /// So that it is not taken for Markdown.
    pub fn push_escaped(&mut self, text: &str) {
        for c in text.chars() {
            if c.is_ascii_punctuation() {
                self.text.push('\\');
            }
            self.text.push(c);
        }
    }

    pub fn push(&mut self, item: Item) {
        self.items.push_back((self.text.len(), item));
    }

    /// All the text that was ever pushed.
    pub fn all(&self) -> &str {
        &self.text
    }

    pub fn behind(&self) -> &str {
        &self.text[..self.at]
    }

    pub fn rest(&self) -> &str {
        &self.text[self.at..]
    }

    pub fn advance(&mut self, bytes: usize) {
        self.at += bytes;
    }

    /// The next item that stands at most `bytes` into the rest.
    pub fn item_within(&mut self, bytes: usize) -> Option<Item> {
        self.items.pop_front_if(|(at, _)| *at <= self.at + bytes).map(|(_, item)| item)
    }

    pub fn ahead(&self, input: Input) -> Ahead<'_> {
        Ahead { text: self.rest(), is_complete: input != Input::Open }
    }
}

/// The text to come, as far as it is known. Whatever a method answers stays true when more comes.
#[derive(Clone, Copy)]
pub(crate) struct Ahead<'a> {
    pub text: &'a str,
    pub is_complete: bool,
}

impl<'a> Ahead<'a> {
    /// Ends after at most `bytes`, which bounds both the wait and the work.
    pub fn within(self, bytes: usize) -> Self {
        let text = &self.text[..self.text.floor_char_boundary(bytes)];
        Ahead { text, is_complete: self.is_complete || self.text.len() >= bytes }
    }

    /// As `within`, and ends with the line.
    pub fn line(self, bytes: usize) -> Self {
        let near = self.within(bytes);
        near.text.find('\n').map_or(near, |end| Ahead { text: &near.text[..end], is_complete: true })
    }

    pub fn skip(self, bytes: usize) -> Self {
        Ahead { text: &self.text[bytes..], ..self }
    }

    pub fn first(self) -> Decided<Option<char>> {
        self.known(self.text.chars().next())
    }

    pub fn starts_with(self, prefix: &str) -> Decided<bool> {
        let is_open = !self.is_complete && self.text.len() < prefix.len() && prefix.starts_with(self.text);
        if is_open { Err(Wait) } else { Ok(self.text.starts_with(prefix)) }
    }

    pub fn find(self, needle: &str) -> Decided<Option<usize>> {
        self.known(self.text.find(needle))
    }

    /// The characters at the start that all pass `test`.
    pub fn run(self, test: impl Fn(char) -> bool) -> Decided<&'a str> {
        Ok(self.known(self.text.find(|c| !test(c)))?.map_or(self.text, |end| &self.text[..end]))
    }

    pub fn known<T>(self, found: Option<T>) -> Decided<Option<T>> {
        if found.is_some() || self.is_complete { Ok(found) } else { Err(Wait) }
    }
}
