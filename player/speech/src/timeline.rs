//! Lays voiced clauses, pauses and marks on one timeline of whole milliseconds.

use std::sync::Arc;

use crate::engine::Clause;
use crate::fold::Token;
use crate::script::{Anchor, Script, Step};
use crate::sound::Placement;
use crate::{Error, MAX_DURATION_MS, Mark, Phoneme, SILENCE, Speech, Voice, VoiceChange, Word};

/// Silence before the first sound: long enough for the lips to close on an opening m.
const LEAD_IN_MS: u32 = 30;
/// Silence after the last sound, in which it dies away.
const LEAD_OUT_MS: u32 = 120;
/// How much of an engine's own silence is kept before a clause, faded. After it, as much as the lead-out is.
const MARGIN_MS: u32 = 60;

/// `engine` voices a clause at `sample_rate`, or gives `None` for one that it wants in halves.
pub(crate) fn assemble(
    script: Script,
    voice: &Voice,
    sample_rate: u32,
    engine: impl Fn(&[Token], &VoiceChange) -> Result<Option<Arc<Clause>>, Error>,
) -> Result<Speech, Error> {
    let mut timeline = SpeechBuilder { speech: Speech::empty(sample_rate, voice.volume), word_indices: Vec::new() };
    let mut anchors = Vec::new();
    // The silence owed before the next clause. A break takes its place.
    let mut pause_ms = LEAD_IN_MS;
    for step in &script.steps {
        match step {
            Step::Clause(written) => {
                let mut pending = vec![written.clone()];
                while let Some(mut written) = pending.pop() {
                    let Some(clause) = engine(&written.tokens, &written.change)? else {
                        let second = written.split_off_half().ok_or(Error::TooLong)?;
                        pending.extend([second, written]);
                        continue;
                    };
                    if clause.phones.iter().any(|phone| phone.token.is_some()) {
                        timeline.silence(pause_ms)?;
                        timeline.clause(&clause, &written.words, &script)?;
                        let punctuation = written.tokens.last().and_then(|token| token.punctuation);
                        pause_ms = (pause_after(punctuation) / voice.rate) as u32;
                    }
                }
            }
            Step::Break(duration_ms) => {
                timeline.silence(*duration_ms)?;
                pause_ms = 0;
            }
            Step::Mark { id, anchor } => {
                timeline.speech.marks.push(Mark { id: id.clone(), time_ms: timeline.speech.duration_ms });
                anchors.push(*anchor);
            }
        }
    }
    if let Some(last) = timeline.speech.words.last() {
        timeline.silence((last.end_ms + LEAD_OUT_MS).saturating_sub(timeline.speech.duration_ms))?;
    }
    timeline.place_marks(&anchors);

    let mut speech = timeline.speech;
    speech.sound.len = sample_at(speech.duration_ms, sample_rate);
    speech.pause_ms = pause_ms.saturating_sub(LEAD_OUT_MS + LEAD_IN_MS);
    speech.text = script.text;
    Ok(speech)
}

/// Milliseconds of silence between two clauses, at rate 1.
fn pause_after(punctuation: Option<char>) -> f32 {
    match punctuation {
        Some('.' | '?' | '!') => 380.0,
        Some(':' | ';') => 280.0,
        _ => 160.0,
    }
}

fn sample_at(time_ms: u32, sample_rate: u32) -> usize {
    (u64::from(time_ms) * u64::from(sample_rate) / 1000) as usize
}

struct SpeechBuilder {
    speech: Speech,
    /// For each word of the speech, its index in the script.
    word_indices: Vec<usize>,
}

impl SpeechBuilder {
    fn phoneme(&mut self, name: &'static str, duration_ms: u32, stressed: bool) -> Result<(), Error> {
        let begin_ms = self.speech.duration_ms;
        let end_ms = begin_ms.checked_add(duration_ms).filter(|&end| end <= MAX_DURATION_MS).ok_or(Error::TooLong)?;
        match self.speech.phonemes.last_mut() {
            Some(last) if name == SILENCE && last.name == SILENCE => last.duration_ms += duration_ms,
            _ if duration_ms == 0 => {}
            _ => self.speech.phonemes.push(Phoneme { name, begin_ms, duration_ms, stressed }),
        }
        self.speech.duration_ms = end_ms;
        Ok(())
    }

    fn silence(&mut self, duration_ms: u32) -> Result<(), Error> {
        self.phoneme(SILENCE, duration_ms, false)
    }

    /// Appends `clause` without the silence at its two ends. `words` gives each token's word in `script`.
    fn clause(&mut self, clause: &Arc<Clause>, words: &[usize], script: &Script) -> Result<(), Error> {
        let first = clause.phones.iter().position(|phone| phone.token.is_some()).unwrap_or(0);
        let last = clause.phones.iter().rposition(|phone| phone.token.is_some()).unwrap_or(0);
        let to_ms = |seconds: f64| (seconds * 1000.0).round() as u32;
        let skipped_ms = first.checked_sub(1).map_or(0, |before| to_ms(clause.phones[before].end));
        let origin_ms = self.speech.duration_ms;

        for phone in &clause.phones[first..=last] {
            let begin_ms = self.speech.duration_ms;
            let end_ms = (origin_ms + to_ms(phone.end).saturating_sub(skipped_ms)).max(begin_ms + 1);
            self.phoneme(phone.name, end_ms - begin_ms, phone.stressed)?;
            let Some(&index) = phone.token.and_then(|token| words.get(token)) else { continue };
            match self.speech.words.last_mut() {
                Some(word) if self.word_indices.last() == Some(&index) => word.end_ms = end_ms,
                _ => {
                    let span = script.words[index].clone();
                    self.word_indices.push(index);
                    self.speech.words.push(Word { text: script.text[span.clone()].to_owned(), span, begin_ms, end_ms });
                }
            }
        }
        self.place(clause, skipped_ms, origin_ms);
        Ok(())
    }

    /// Adds the sound of `clause`, so that its time `from_ms` falls on `to_ms` and it lasts until the present end.
    fn place(&mut self, clause: &Arc<Clause>, from_ms: u32, to_ms: u32) {
        let at = |time_ms| sample_at(time_ms, self.speech.sound.rate);
        let (fade_in, fade_out) = (at(MARGIN_MS.min(from_ms).min(to_ms)), at(LEAD_OUT_MS));
        let span = at(to_ms) - fade_in..at(self.speech.duration_ms) + fade_out;
        let placement = Placement { clause: clause.clone(), from: at(from_ms) - fade_in, span, fade_in, fade_out };
        self.speech.sound.placements.push(placement);
    }

    fn place_marks(&mut self, anchors: &[Anchor]) {
        let Speech { words, marks, .. } = &mut self.speech;
        let spoken_before = |index: usize| self.word_indices.partition_point(|&spoken| spoken < index);
        let end_before = |count: usize| count.checked_sub(1).map_or(0, |last| words[last].end_ms);
        let mut earliest = 0;
        for (mark, anchor) in marks.iter_mut().zip(anchors) {
            let time_ms = match *anchor {
                Anchor::Here => mark.time_ms,
                Anchor::After(index) => end_before(spoken_before(index)),
                Anchor::Before(index) => {
                    let count = spoken_before(index);
                    words.get(count).map_or_else(|| end_before(count), |word| word.begin_ms)
                }
            };
            earliest = time_ms.max(earliest);
            mark.time_ms = earliest;
        }
    }
}
