//! Hands the words out, a clause at a time or when they are flushed.

use std::ops::Range;

use super::{Taken, Words};
use crate::sentences::{self, Context};
use crate::{Flush, Reading, Step, Word};

/// How a number is read may depend on this many words before it.
const LEAD_UP_WORDS: usize = 6;

impl Words {
    pub fn flush(&mut self, flush: Flush) {
        if let Some(open) = self.word.as_ref().filter(|_| !self.is_in_element()) {
            let written = &self.reading.text[open.start..];
            let (tail, mark) = (sentences::tail(written), sentences::mark(sentences::tail(written)));
            // After a digit, a point or a comma may be the middle of a number.
            let is_whole = mark.is_some() && !(open.letter.is_some_and(char::is_numeric) && tail.len() == 1);
            let context = Context { before: "", language: &self.language, opens_line: false, is_in_lower_case: false };
            // An address may go on after its point.
            let stem = &written[..written.len() - tail.len()];
            let is_address = (stem.contains(['/', '@', '.']) || stem == "www") && !stem.ends_with(".com");
            let is_sentence = is_whole
                && !(is_address && tail.len() == 1)
                && mark.is_some_and(sentences::is_terminal)
                && !sentences::needs_next(written, &context);
            if flush == Flush::Everything || is_sentence || is_whole && flush != Flush::Sentence {
                self.end_word();
            }
        }
        let words = &self.reading.words[self.taken.words..];
        let ends_in_number = self.word.is_none()
            && self.last.is_some_and(|last| {
                let (written, context) = self.context(last);
                written.ends_with('.')
                    && written.starts_with(char::is_numeric)
                    && !context.has_ordinal_points()
                    && !last.opens_line
            });
        let count = match flush {
            Flush::Sentence if !ends_in_number => 0,
            Flush::Clause => words.iter().rposition(|it| it.punctuation.is_some()).map_or(words.len(), |at| at + 1),
            _ => words.len(),
        };
        if words[..count].iter().any(|word| self.reading.text[word.span.clone()].contains(char::is_alphanumeric)) {
            self.flushed = self.taken.words + count;
        }
    }

    /// The number of words up to the end of the next clause that is sure to be one.
    fn clause_end(&mut self) -> Option<usize> {
        let unsure = self.last.filter(|last| !last.is_sure).map(|last| last.index);
        let sure = &self.reading.words[..unsure.unwrap_or(self.reading.words.len())];
        let from = self.searched.max(self.taken.words).min(sure.len());
        let found = sure[from..].iter().position(Word::ends_clause).map(|at| from + at + 1);
        self.searched = found.unwrap_or(sure.len());
        found
    }

    pub fn take(&mut self) -> Option<Reading> {
        if self.is_done {
            return None;
        }
        let end = self.clause_end().or((self.flushed > self.taken.words).then_some(self.flushed));
        match end {
            Some(end) if !self.is_over || end < self.reading.words.len() => Some(self.take_words(end)),
            _ if self.is_over => Some(self.take_rest()),
            _ => (self.taken.cues < self.reading.cues.len()).then(|| self.take_words(self.taken.words)),
        }
    }

    pub fn take_to(&mut self, byte: usize) -> Reading {
        self.take_words(self.reading.words.partition_point(|word| word.written.end <= byte).max(self.taken.words))
    }

    pub fn take_rest(&mut self) -> Reading {
        self.is_done = true;
        let Reading { text, words, steps, cues, .. } = &self.reading;
        self.take_up_to(Taken { bytes: text.len(), words: words.len(), steps: steps.len(), cues: cues.len() })
    }

    /// A mark or a break after the last word's punctuation goes with the next word.
    fn take_words(&mut self, words: usize) -> Reading {
        let bytes = self.reading.words[..words].last().map_or(0, |word| word.written.end);
        let steps = self.reading.steps.partition_point(|(at, _)| *at < bytes);
        self.take_up_to(Taken { bytes, words, steps, cues: self.reading.cues.len() })
    }

    fn take_up_to(&mut self, to: Taken) -> Reading {
        let from = std::mem::replace(&mut self.taken, to);
        let before = &self.reading.words[..from.words];
        let lead_up = before.iter().rev().take(LEAD_UP_WORDS).take_while(|word| !word.ends_sentence()).count();
        let moved = |range: &Range<usize>| range.start - from.bytes..range.end - from.bytes;
        let word = |it: &Word| Word { span: moved(&it.span), written: moved(&it.written), ..it.clone() };
        let step = |(at, step): &(usize, Step)| (at - from.bytes, step.clone());
        Reading {
            text: self.reading.text[from.bytes..to.bytes].to_owned(),
            words: self.reading.words[from.words..to.words].iter().map(word).collect(),
            steps: self.reading.steps[from.steps..to.steps].iter().map(step).collect(),
            cues: self.reading.cues[from.cues..to.cues].to_vec(),
            lead_up: before[before.len() - lead_up..]
                .iter()
                .map(|it| self.reading.text[it.written.clone()].into())
                .collect(),
        }
    }

    pub fn is_at_break(&self) -> bool {
        let next = self.reading.words.get(self.taken.words).map_or(usize::MAX, |word| word.span.start);
        let mut steps = self.reading.steps[self.taken.steps..].iter().take_while(|(at, _)| *at <= next);
        steps.any(|(_, step)| matches!(step, Step::Break(_)))
    }
}
