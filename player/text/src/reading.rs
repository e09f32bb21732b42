//! What a text comes to: its words, and what happens between them.

use std::ops::Range;
use std::sync::Arc;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reading {
    /// As subtitles show it: without markup, and with single spaces.
    pub text: String,
    /// Also signs and punctuation that stand alone.
    pub words: Vec<Word>,
    /// Each with the byte of `text` that it stands before.
    pub steps: Vec<(usize, Step)>,
    pub cues: Vec<Cue>,
    /// For a part that begins within a sentence: the last few words before it, as they are written.
    pub lead_up: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Word {
    /// Bytes of the text, without the punctuation around it.
    pub span: Range<usize>,
    /// With that punctuation.
    pub written: Range<usize>,
    /// What follows it, in any script, as one of `. , ; : ? !`. The point of an abbreviation or an ordinal is none,
    /// and the end of a heading or of an item is a point.
    pub punctuation: Option<char>,
    /// What begins with it.
    pub boundary: Boundary,
    /// By Markdown or by SSML.
    pub is_emphasised: bool,
    pub style: Arc<Style>,
    pub pronunciation: Option<Pronunciation>,
}

impl Word {
    /// Whether a voice can stop after it without changing how anything sounds.
    pub fn ends_clause(&self) -> bool {
        self.punctuation.is_some_and(|mark| mark != ',')
    }

    pub fn ends_sentence(&self) -> bool {
        self.punctuation.is_some_and(crate::sentences::is_terminal)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Boundary {
    #[default]
    Word,
    Phrase,
    Sentence,
    /// A paragraph, a heading, an item of a list or a row of a table.
    Line,
}

/// What the SSML elements around a word ask of the voice.
#[derive(Clone, Debug, PartialEq)]
pub struct Style {
    /// Factors on the speech's pitch, range, rate and volume.
    pub levels: [f32; 4],
    /// From -1, reduced, to 2, strong.
    pub emphasis: i8,
    /// BCP 47.
    pub lang: Option<String>,
    pub voice: Option<String>,
}

impl Default for Style {
    fn default() -> Self {
        Self { levels: [1.0; 4], emphasis: 0, lang: None, voice: None }
    }
}

/// How a word is said, if not as it is written. Such a word may hold spaces.
#[derive(Clone, Debug, PartialEq)]
pub enum Pronunciation {
    Alias(String),
    SayAs { interpret_as: String, format: Option<String> },
    Ipa(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Mark(String),
    /// Milliseconds of silence, in place of the pause that punctuation would give.
    Break(u32),
}

/// Something for the speaker to do on a word.
#[derive(Clone, Debug, PartialEq)]
pub struct Cue {
    /// A gesture, a face or a posture, or `show` or `hide`.
    pub name: String,
    pub target: Option<String>,
    pub form: CueForm,
    /// The byte that it stands before. It counts from the start of the whole text, also in the reading of a part.
    pub at: usize,
    /// Whether it goes with the word before it, and not with the next.
    pub is_trailing: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CueForm {
    /// `[wave]`, whose writer expects it to work.
    Named,
    /// `*waves*`.
    Direction,
    Emoji,
}

impl Cue {
    pub(crate) fn new(name: &str, target: Option<&str>, form: CueForm) -> Cue {
        Cue { name: name.into(), target: target.map(Into::into), form, at: 0, is_trailing: false }
    }
}
