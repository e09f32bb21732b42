//! The one reading of a speech's text, which the voice, the subtitles and the gestures share.
//!
//! Text passes three stages: `extract` takes out what is not to be said, `markdown` takes off the formatting, and
//! `words` finds words and sentences. A stage passes a character on only once nothing that may follow can change it.
//! So a text gives the same reading however it is cut into chunks, and a whole text is simply one chunk.
//!
//! ```
//! let reading = pml_text::Reading::from("*smiles* Ask **Dr. Lee**. She knows.");
//! assert_eq!(reading.text, "Ask Dr. Lee. She knows.");
//! assert_eq!(reading.cues[0].name, "smile");
//! ```

mod buffer;
mod directions;
mod emoji;
mod extract;
mod markdown;
mod math;
mod phonemes;
mod reading;
mod sentences;
mod tags;
mod words;

use std::sync::Arc;

use pml_schema::TextPart;
pub use reading::{Boundary, Cue, CueForm, Pronunciation, Reading, Step, Style, Word};
pub use words::is_unspaced;

use buffer::Input;
use extract::Extractor;
use markdown::Markdown;
use words::Words;

/// Whether the speaker has a cue of this name, and this target if one is given.
pub type Repertoire = Arc<dyn Fn(&str, Option<&str>) -> bool + Send + Sync>;

#[derive(Clone)]
pub struct Options {
    /// Without its region: `en` or `de`.
    pub language: String,
    /// `None` takes cues, stage directions and tags as words.
    pub repertoire: Option<Repertoire>,
}

impl Default for Options {
    fn default() -> Self {
        Self { language: "en".into(), repertoire: Some(Arc::new(|_, _| false)) }
    }
}

impl Options {
    /// With cues, stage directions and tags as words.
    pub fn verbatim() -> Self {
        Self { repertoire: None, ..Self::default() }
    }
}

/// How much of an unfinished sentence is to be said.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flush {
    /// All of it if it ends as a sentence does, and not as "Dr." or "3." do.
    Sentence,
    /// Up to its last comma, or else its whole words.
    Clause,
    Words,
    /// Even a word that may be incomplete.
    Everything,
}

/// Reads a whole text.
pub fn read(parts: &[TextPart], options: Options) -> Reading {
    let mut reader = Reader::new(options);
    parts.iter().for_each(|part| reader.push(part));
    reader.finish();
    reader.take_rest()
}

impl From<&str> for Reading {
    fn from(text: &str) -> Reading {
        read(&[TextPart::Words(text.into())], Options::default())
    }
}

/// Whether a chunk ends with the mark of a sentence's end, in any script, and is more than one token of a model.
pub fn looks_like_sentence(chunk: &str) -> bool {
    let has_words = chunk.trim().contains(|c: char| c == ' ' || !c.is_ascii());
    has_words && sentences::mark(sentences::tail(chunk)).is_some_and(sentences::is_terminal)
}

/// Reads a text that comes bit by bit. The texts of the readings that it gives add up to that of the whole.
#[derive(Clone)]
pub struct Reader {
    extractor: Extractor,
    markdown: Markdown,
    words: Words,
}

impl Reader {
    pub fn new(Options { language, repertoire }: Options) -> Reader {
        Reader {
            extractor: Extractor::new(repertoire, language == "en"),
            markdown: Markdown::default(),
            words: Words::new(language),
        }
    }

    pub fn push(&mut self, part: &TextPart) {
        self.extractor.push(part);
        self.run(Input::Open);
    }

    /// No more will come.
    pub fn finish(&mut self) {
        self.run(Input::Over);
        self.words.finish();
    }

    /// Lets [`Self::take`] have words whose sentence is not complete.
    pub fn flush(&mut self, flush: Flush) {
        if matches!(flush, Flush::Words | Flush::Everything) {
            let held = [self.markdown.input.rest(), self.extractor.input.rest()].concat();
            let is_closed = held.trim_end().ends_with([']', ')', '*', '_', '`', '$', '.', '?', '!'])
                && held.contains(char::is_alphanumeric);
            // A sender that stalls within a cue has yet to send its end.
            let may_be_cue = held.starts_with(['[', '<', '*', '(', '&']) && held.split(' ').nth(4).is_none();
            if is_closed || flush == Flush::Everything && !may_be_cue {
                self.run(Input::Stalled);
            }
        }
        self.words.flush(flush);
    }

    /// The next sentence or clause that can be said, with the cues found so far. It may have only those.
    pub fn take(&mut self) -> Option<Reading> {
        self.words.take()
    }

    /// As [`Self::take`], for the words up to this byte of the whole text.
    pub fn take_to(&mut self, byte: usize) -> Reading {
        self.words.take_to(byte)
    }

    /// After [`Self::finish`]: all that has not been taken.
    pub fn take_rest(&mut self) -> Reading {
        self.words.take_rest()
    }

    /// What has been read so far, taken or not.
    pub fn so_far(&self) -> &Reading {
        &self.words.reading
    }

    /// Whether the text is finished and all of it has been taken.
    pub fn is_done(&self) -> bool {
        self.words.is_done
    }

    /// Whether a break is known to come before the next word.
    pub fn is_at_break(&self) -> bool {
        self.words.is_at_break()
    }

    fn run(&mut self, input: Input) {
        self.extractor.run(input, &mut self.markdown.input);
        self.markdown.run(input, &mut self.words.input);
        self.words.run();
    }
}

/// The punctuation after `word` and what begins with `next`, for words that come singly and without markup.
pub fn between(before: &str, word: &str, next: Option<&str>, language: &str) -> (Option<char>, Boundary) {
    let context = sentences::Context { before, language, opens_line: false, is_in_lower_case: false };
    let punctuation = sentences::punctuation(word, next, &context);
    (punctuation, sentences::boundary(word, punctuation, next.unwrap_or_default()))
}
