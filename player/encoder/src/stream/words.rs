//! The words of streamed sound: as its chunks time them, or else as its `<text>` is found in it.

use std::collections::VecDeque;

use pml_messages::{Mark, Piece, Word};
use pml_schema::{TextPart, Timed, limits};
use pml_text::{Options, is_unspaced};

use super::untimed::Found;

/// Each so many milliseconds of sound allow one more character or mark, on top of the limit of a speech.
const MS_A_CHARACTER: u32 = 10;

pub(super) struct Transcript {
    options: Options,
    /// Not yet in a piece: more of the text, and the word in it, whose span counts from there.
    timed: VecDeque<(String, Option<Word>)>,
    /// In order of time.
    marks: VecDeque<Mark>,
    /// The last two timed words, with their punctuation.
    recent: [String; 2],
    bytes: usize,
    /// The characters and marks that the sound up to the position `counted_ms` has not made room for.
    characters: usize,
    counted_ms: u32,
    /// Of the latest timed word.
    begin_ms: u32,
    pub end_ms: Option<u32>,
}

impl Transcript {
    pub fn new(options: Options) -> Transcript {
        Transcript {
            options,
            timed: VecDeque::new(),
            marks: VecDeque::new(),
            recent: Default::default(),
            bytes: 0,
            characters: 0,
            counted_ms: 0,
            begin_ms: 0,
            end_ms: None,
        }
    }

    /// Takes the timed words of a chunk, after its marks, and counts its `text`. With it the sound has come up to `received_ms`.
    pub fn add(&mut self, words: &[Timed], text: &[TextPart], received_ms: u32) -> Result<(), String> {
        self.characters += text.iter().map(|part| part.characters().max(1)).sum::<usize>();
        for word in words.iter().filter(|word| !word.name.is_empty()) {
            if word.begin < self.begin_ms {
                return Err(format!(
                    "the word `{}` begins at {} ms, but the one before it at {} ms; times count from the start of the speech",
                    word.name, word.begin, self.begin_ms
                ));
            }
            self.characters += word.name.chars().count();
            self.begin_ms = word.begin;
            self.end_ms = self.end_ms.max(Some(word.begin.saturating_add(word.dur)));

            self.add_word(word);
        }
        let allowed = received_ms / MS_A_CHARACTER - self.counted_ms / MS_A_CHARACTER;
        self.characters = self.characters.saturating_sub(allowed as usize);
        self.counted_ms = received_ms;
        if self.characters > limits::SPEECH_CHARACTERS {
            let limit = limits::SPEECH_CHARACTERS;
            return Err(format!("its words and marks are ahead of its sound by over the limit of {limit} characters"));
        }
        Ok(())
    }

    pub fn add_mark(&mut self, mark: Mark) {
        self.characters += 1;
        self.insert_mark(mark);
    }

    /// Timed words take the place of the `<text>`, but for its marks.
    pub fn add_found(&mut self, Found { text, word, marks }: Found) {
        for mark in marks {
            self.insert_mark(mark);
        }
        if self.end_ms.is_none() {
            self.timed.push_back((text, word));
        }
    }

    fn insert_mark(&mut self, mark: Mark) {
        self.marks.insert(self.marks.partition_point(|it| it.time_ms <= mark.time_ms), mark);
    }

    fn add_word(&mut self, Timed { name, begin, dur }: &Timed) {
        // Some services time punctuation as a word of its own.
        if !name.contains(char::is_alphanumeric) {
            let marks = name.replace(['*', '`', '#'], "");
            self.recent[1].push_str(&marks);
            return self.timed.push_back((marks, None));
        }
        let reading = pml_text::read(&[TextPart::Words(name.clone())], self.options.clone());
        let core = reading.text.trim_matches(|c: char| !c.is_alphanumeric());
        let Some(start) = reading.text.find(core).filter(|_| !core.is_empty()) else { return };
        let ([before, last], language) = (&self.recent, &self.options.language);
        let is_joined =
            last.ends_with(|c: char| is_unspaced(c) || "，。？！、".contains(c)) && core.starts_with(is_unspaced);
        let space = if is_joined || last.is_empty() && self.bytes == 0 { "" } else { " " };
        let word = Word {
            span: space.len() + start..space.len() + start + core.len(),
            begin_ms: *begin,
            end_ms: begin.saturating_add(*dur),
            punctuation: pml_text::between(last, &reading.text, None, language).0,
            boundary: pml_text::between(before, last, Some(&reading.text), language).1,
            is_emphasised: reading.words.iter().any(|word| word.is_emphasised),
        };
        self.timed.push_back((format!("{space}{}", reading.text), Some(word)));
        self.recent = [std::mem::take(&mut self.recent[1]), reading.text];
    }

    /// Gives `piece` the words, and the marks that lie before the position `end_ms`.
    pub fn hand_over(&mut self, piece: &mut Piece, end_ms: u32) {
        let is_due = |begin_ms: u32| piece.is_last || begin_ms < end_ms;
        piece.marks.extend(std::iter::from_fn(|| self.marks.pop_front_if(|mark| is_due(mark.time_ms))));
        for (text, word) in self.timed.drain(..) {
            let from = self.bytes + piece.text.len();
            piece.words.extend(word.map(|it| Word { span: from + it.span.start..from + it.span.end, ..it }));
            piece.text.push_str(&text);
        }
        self.bytes += piece.text.len();
    }
}
