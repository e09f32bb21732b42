//! The words of streamed sound: as its chunks time them, or else as the character's own voice would say its `<text>`.

use std::collections::VecDeque;

use pml_messages::{Mark, Piece, Speech, Word};
use pml_schema::{Timed, limits};

#[derive(Clone, Default)]
pub(super) struct Transcript {
    /// Not yet in a piece.
    timed: VecDeque<Timed>,
    /// What is left of the `<text>`: each word with the punctuation around it. The first timed word replaces them.
    guessed: VecDeque<Timed>,
    marks: VecDeque<Mark>,
    bytes: usize,
    characters: usize,
    /// Of the latest timed word.
    begin_ms: u32,
    pub end_ms: Option<u32>,
}

impl Transcript {
    /// `guide` is the `<text>` from the synthesiser.
    pub(crate) fn guided(guide: &Speech) -> Transcript {
        let starts = guide.words.iter().skip(1).map(|word| guide.text[..word.span.start].rfind(' ').unwrap_or(0));
        let mut from = 0;
        let guess = |(word, next): (&Word, usize)| {
            let to = next.max(word.span.end).max(from);
            let name = guide.text[std::mem::replace(&mut from, to)..to].trim().into();
            Timed { name, begin: word.begin_ms, dur: word.end_ms - word.begin_ms }
        };
        let guessed = guide.words.iter().zip(starts.chain([guide.text.len()])).map(guess).collect();
        Transcript { guessed, marks: guide.marks.iter().cloned().collect(), ..Transcript::default() }
    }

    pub fn add(&mut self, words: &[Timed]) -> Result<(), String> {
        for word in words.iter().filter(|word| !word.name.is_empty()) {
            if word.begin < self.begin_ms {
                return Err(format!(
                    "the word `{}` begins at {} ms, but the one before it at {} ms; times count from the start of the speech",
                    word.name, word.begin, self.begin_ms
                ));
            }
            self.characters += word.name.chars().count();
            if self.characters > limits::SPEECH_CHARACTERS {
                return Err(format!("the speech is over the limit of {} characters", limits::SPEECH_CHARACTERS));
            }
            self.begin_ms = word.begin;
            self.end_ms = self.end_ms.max(Some(word.begin + word.dur));
            self.guessed.clear();
            self.timed.push_back(word.clone());
        }
        Ok(())
    }

    /// Gives `piece` the timed words, and the guessed ones that begin before the position `end_ms`.
    pub fn hand_over(&mut self, piece: &mut Piece, end_ms: u32) {
        let is_due = |begin_ms: u32| piece.is_last || begin_ms < end_ms;
        piece.marks.extend(std::iter::from_fn(|| self.marks.pop_front_if(|mark| is_due(mark.time_ms))));
        let guessed = std::iter::from_fn(|| self.guessed.pop_front_if(|word| is_due(word.begin)));
        for Timed { name, begin, dur } in self.timed.drain(..).chain(guessed) {
            // Some services time punctuation as a word of its own.
            let core = name.trim_matches(|c: char| !c.is_alphanumeric());
            if !core.is_empty() {
                piece.text.push_str(if self.bytes + piece.text.len() > 0 { " " } else { "" });
                let start = self.bytes + piece.text.len() + name.find(core).unwrap_or(0);
                piece.words.push(Word { span: start..start + core.len(), begin_ms: begin, end_ms: begin + dur });
            }
            piece.text.push_str(&name);
        }
        self.bytes += piece.text.len();
    }
}
