//! The transcript of streamed sound when it has no times: the `<text>` of the speech and of its chunks.

use std::collections::VecDeque;
use std::ops::Range;

use pml_messages::{Id, Mark, Word};
use pml_schema::{TextPart, limits};
use pml_speech::listen;
use pml_text::{Cue, Flush, Reader, Reading};

use super::Speaker;
use crate::speech::guide_words;

/// The listener gets whole clauses until it has so many words ahead, and part of one when it has fewer than so many.
const ENOUGH_WORDS: usize = 40;
const FEW_WORDS: usize = 4;
/// A reader keeps all that it has read. So a new one takes over at a sentence's end after so many characters, and
/// anywhere after so many.
const READER_CHARACTERS: [usize; 2] = [5000, 50_000];

/// A word that has been found in the sound.
pub(super) struct Found {
    /// More of the text, up to the next word. The word's span counts from its start.
    pub text: String,
    pub word: Option<Word>,
    pub marks: Vec<Mark>,
}

/// A word that has yet to be found, with the times that the guide's voice gives it.
#[derive(Default)]
struct Awaited {
    text: String,
    word: Option<Word>,
    marks_before: Vec<Id>,
    marks_after: Vec<Id>,
}

pub(super) struct UntimedText {
    speaker: Speaker,
    reader: Reader,
    /// What the reader has been given, and how many bytes of the text came before it.
    characters: usize,
    first_byte: usize,
    /// Read, but not yet given to the listener.
    readings: VecDeque<Reading>,
    awaited: VecDeque<Awaited>,
    /// The bytes of the text that have been found, and where its last word ends.
    found_bytes: usize,
    end_ms: u32,
    /// Read since they were last taken from here.
    pub cues: Vec<Cue>,
}

impl UntimedText {
    pub fn new(speaker: Speaker, text: &[TextPart]) -> Result<UntimedText, String> {
        let reader = Reader::new(speaker.options());
        let (readings, awaited, cues) = Default::default();
        let mut untimed = UntimedText {
            speaker,
            reader,
            characters: 0,
            first_byte: 0,
            readings,
            awaited,
            found_bytes: 0,
            end_ms: 0,
            cues,
        };
        if !text.is_empty() {
            // The document's text is trimmed, and its last word is whole.
            untimed.add(&[text, &[TextPart::Words(" ".into())]].concat(), false)?;
        }
        Ok(untimed)
    }

    pub fn add(&mut self, parts: &[TextPart], is_last: bool) -> Result<(), String> {
        for part in parts {
            self.characters += part.characters() + 1;
            self.reader.push(part);
        }
        let ends_sentence = matches!(parts.last(), Some(TextPart::Words(it)) if it.trim_end().ends_with(['.', '?', '!', '。']) && it.ends_with([' ', '\n', '。']));
        let is_full = self.characters > READER_CHARACTERS[usize::from(!ends_sentence)];
        if is_last || is_full {
            self.reader.finish();
        }
        self.take_readings();
        if is_full && !is_last {
            self.first_byte = self.read_bytes() + 1;
            self.readings.push_back(Reading { text: " ".into(), ..Reading::default() });
            self.reader = Reader::new(self.speaker.options());
            self.characters = 0;
        }
        // No character takes more than four bytes.
        let limit = limits::SPEECH_CHARACTERS;
        if self.read_bytes().saturating_sub(self.found_bytes) > 4 * limit || self.readings.len() > limit {
            return Err(format!("its text is ahead of its sound by over the limit of {limit} characters"));
        }
        Ok(())
    }

    fn read_bytes(&self) -> usize {
        self.first_byte + self.reader.so_far().text.len()
    }

    fn take_readings(&mut self) {
        while let Some(mut reading) = self.reader.take() {
            self.cues.extend(reading.cues.drain(..).map(|cue| Cue { at: self.first_byte + cue.at, ..cue }));
            self.readings.push_back(reading);
        }
    }

    /// Gives `listener` the words that it needs next, or with `has_all` all that are left.
    pub fn feed(&mut self, listener: &mut listen::Stream, has_all: bool) -> Result<(), String> {
        while has_all || listener.words_ahead() < ENOUGH_WORDS {
            if self.readings.is_empty() && listener.words_ahead() < FEW_WORDS {
                self.reader.flush(Flush::Words);
                self.take_readings();
            }
            let Some(reading) = self.readings.pop_front() else { break };
            let Speaker { voices, actor, manner, .. } = &self.speaker;
            let guide = voices.guide(&reading, &actor.voice, manner).map_err(|cause| cause.to_string())?;
            listener.add_text(&guide);
            self.await_words(&guide, &reading);
        }
        Ok(())
    }

    fn await_words(&mut self, guide: &pml_speech::Speech, reading: &Reading) {
        let (words, text, mut from) = (guide_words(guide, reading), &reading.text, 0);
        let mut marks = guide.marks.iter().peekable();
        let mut marks_until = |time_ms: u32| -> Vec<Id> {
            std::iter::from_fn(|| marks.next_if(|it| it.time_ms <= time_ms)).map(|it| it.id.as_str().into()).collect()
        };
        if words.is_empty() {
            let marks_before = marks_until(u32::MAX);
            return self.awaited.push_back(Awaited { text: text.clone(), marks_before, ..Awaited::default() });
        }
        for (index, word) in words.iter().enumerate() {
            let next = words.get(index + 1);
            let to = next.map_or(text.len(), |next| {
                text[word.span.end..next.span.start].rfind(' ').map_or(next.span.start, |at| word.span.end + at)
            });
            self.awaited.push_back(Awaited {
                text: text[from..to].to_owned(),
                word: Some(Word { span: word.span.start - from..word.span.end - from, ..word.clone() }),
                marks_before: marks_until(word.begin_ms),
                marks_after: marks_until(next.map_or(u32::MAX, |next| next.begin_ms.saturating_sub(1))),
            });
            from = to;
        }
    }

    /// The next words, which the listener has found at these `times` in a sound that has come up to `heard_ms`.
    pub fn place(&mut self, times: &[Range<u32>], heard_ms: u32) -> Vec<Found> {
        let (mut found, mut times) = (Vec::new(), times.iter());
        while let Some(Awaited { text, mut word, marks_before, marks_after }) =
            self.awaited.pop_front_if(|it| it.word.is_none() || times.len() > 0)
        {
            let mut begin_ms = self.end_ms;
            if let Some(word) = &mut word
                && let Some(time) = times.next()
            {
                // One that is still being said is taken to last as long as in the guide.
                let least_ms = if time.end >= heard_ms && !time.is_empty() { word.end_ms - word.begin_ms } else { 0 };
                begin_ms = time.start;
                self.end_ms = time.end.max(begin_ms + least_ms);
                word.begin_ms = begin_ms;
                word.end_ms = self.end_ms;
            }
            let marks = |ids: Vec<Id>, time_ms| ids.into_iter().map(move |id| Mark { id, time_ms });
            let marks = marks(marks_before, begin_ms).chain(marks(marks_after, self.end_ms)).collect();
            self.found_bytes += text.len();
            found.push(Found { text, word, marks });
        }
        found
    }
}
