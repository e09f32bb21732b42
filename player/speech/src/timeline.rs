//! Lays voiced clauses, pauses and marks on one timeline of whole milliseconds.

use crate::engine::{Clause, Engine};
use crate::script::{Anchor, Script, Step};
use crate::{Error, MAX_DURATION_MS, Mark, Phoneme, SILENCE, Speech, Voice, Word};

/// Silence before the first sound, in which the lips take their first shape.
const LEAD_IN_MS: u32 = 80;
/// Silence after the last sound, in which it dies away.
const LEAD_OUT_MS: u32 = 120;
/// How much of an engine's own silence is kept on each side of a clause, faded.
const MARGIN_MS: u32 = 60;
/// Root mean square of the sound at volume 1: about -20 dB below full scale.
const LOUDNESS: f32 = 0.1;
/// Samples above this level are compressed toward full scale.
const KNEE: f32 = 0.6;

pub(crate) fn assemble(script: Script, engine: &dyn Engine, voice: &Voice) -> Result<Speech, Error> {
    let mut timeline = Timeline {
        speech: Speech {
            samples: Vec::new(),
            sample_rate: engine.sample_rate(voice.speaker),
            duration_ms: 0,
            text: String::new(),
            phonemes: Vec::new(),
            words: Vec::new(),
            marks: Vec::new(),
        },
        word_indices: Vec::new(),
    };
    let mut anchors = Vec::new();
    // The silence owed before the next clause. A break takes its place.
    let mut pause_ms = LEAD_IN_MS;
    for step in &script.steps {
        match step {
            Step::Clause(written) => {
                let clause = engine.voice(&written.tokens, voice)?;
                if clause.phones.iter().any(|phone| phone.token.is_some()) {
                    timeline.silence(pause_ms)?;
                    timeline.clause(&clause, &written.words, &script, voice.volume)?;
                    let punctuation = written.tokens.last().and_then(|token| token.punctuation);
                    pause_ms = (pause_after(punctuation) / voice.rate) as u32;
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
    speech.samples.resize(sample_at(speech.duration_ms, speech.sample_rate), 0.0);
    speech.samples.iter_mut().for_each(|sample| *sample = limit(*sample));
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

fn limit(sample: f32) -> f32 {
    let excess = sample.abs() - KNEE;
    if excess <= 0.0 { sample } else { (KNEE + (1.0 - KNEE) * (excess / (1.0 - KNEE)).tanh()).copysign(sample) }
}

struct Timeline {
    speech: Speech,
    /// For each word of the speech, its index in the script.
    word_indices: Vec<usize>,
}

impl Timeline {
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
    fn clause(&mut self, clause: &Clause, words: &[usize], script: &Script, volume: f32) -> Result<(), Error> {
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
            if self.word_indices.last() != Some(&index) {
                let written = &script.words[index];
                self.word_indices.push(index);
                self.speech.words.push(Word {
                    text: script.text[written.span.clone()].to_owned(),
                    span: written.span.clone(),
                    begin_ms,
                    end_ms,
                    stress_ms: begin_ms,
                    stressed: false,
                    punctuation: written.punctuation,
                });
            }
            if let Some(word) = self.speech.words.last_mut() {
                word.end_ms = end_ms;
                if !word.stressed && (phone.accented || (phone.stressed && word.stress_ms == word.begin_ms)) {
                    word.stress_ms = begin_ms;
                    word.stressed = phone.accented;
                }
            }
        }
        self.mix(&clause.samples, skipped_ms, origin_ms, volume);
        Ok(())
    }

    /// Adds `samples`, so that their time `from_ms` falls on `to_ms` and they last until the present end.
    fn mix(&mut self, samples: &[f32], from_ms: u32, to_ms: u32, volume: f32) {
        let at = |time_ms| sample_at(time_ms, self.speech.sample_rate);
        let length = at(self.speech.duration_ms - to_ms);
        let (from, to) = (at(from_ms).min(samples.len()), at(to_ms));
        let body = &samples[from..samples.len().min(from + length)];
        let power = body.iter().map(|sample| sample * sample).sum::<f32>() / body.len().max(1) as f32;
        // The floor keeps a clause of hardly any sound from being raised into noise.
        let gain = volume * LOUDNESS / power.sqrt().max(0.02);

        let before = at(MARGIN_MS).min(from).min(to);
        let after = at(MARGIN_MS).min(samples.len() - from - body.len());
        let source = &samples[from - before..from + body.len() + after];
        let output = &mut self.speech.samples;
        output.resize(output.len().max(to - before + source.len()), 0.0);
        for (index, (mixed, sample)) in output[to - before..].iter_mut().zip(source).enumerate() {
            let fade_in = (index + 1) as f32 / (before + 1) as f32;
            let fade_out = (source.len() - index) as f32 / (after + 1) as f32;
            *mixed += sample * gain * fade_in.min(fade_out).min(1.0);
        }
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
