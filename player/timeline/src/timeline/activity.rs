//! When a streamed sound holds speech and when it is silent, on the stage clock.

use std::collections::VecDeque;
use std::ops::Range;

use pml_messages::Speech;
use pml_motion::Viseme;

/// A character counts as speaking from so many milliseconds before its words, and until so many after them.
const BEFORE_MS: f64 = 300.0;
pub(super) const AFTER_MS: f64 = 700.0;
/// After a silence of this length its turn is over, though its stream goes on.
const TURN_MS: f64 = 3000.0;
/// A sound is quiet while its samples stay under this: 34 dB below full scale.
const QUIET: f32 = 0.02;

/// What an open speech that has not ended is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Activity {
    Speaking,
    /// It has run out of things to say, or has had none yet.
    Waiting,
    /// Its sound is silent for a moment.
    Pausing,
    /// Its sound has been silent for so long that the character is free.
    Resting,
}

#[derive(Default)]
pub(super) struct SpeechSpans {
    /// In order, from the last that has begun. Short pauses are part of them.
    spans: VecDeque<Range<f64>>,
    /// When the sound began.
    first_ms: Option<f64>,
    /// For how long the sound so far has been both quiet and without speech.
    pub quiet_ms: f64,
}

impl SpeechSpans {
    /// Takes a piece. Gives the time at which it ends a rest, if it does.
    pub fn add(&mut self, piece: &Speech, start_ms: f64) -> Option<f64> {
        let (first_ms, mut end_ms) = (*self.first_ms.get_or_insert(start_ms), start_ms);
        let (mut resumed_ms, mut silent_ms) = (None, f64::INFINITY);
        for phoneme in &piece.phonemes {
            let (begin_ms, dur_ms) = (end_ms, f64::from(phoneme.dur_ms));
            end_ms += dur_ms;
            if Viseme::for_phoneme(&phoneme.id) == Viseme::Sil {
                silent_ms += dur_ms;
                continue;
            }
            silent_ms = 0.0;
            if begin_ms - self.spans.back().map_or(first_ms, |last| last.end) > TURN_MS {
                resumed_ms = Some(begin_ms - BEFORE_MS);
            }
            match self.spans.back_mut() {
                Some(last) if begin_ms - last.end < AFTER_MS => last.end = end_ms,
                _ => self.spans.push_back(begin_ms..end_ms),
            }
        }
        let sound = &piece.sound;
        let after_loud = sound.samples.to_vec().iter().rev().position(|sample| sample.abs() > QUIET);
        self.quiet_ms =
            after_loud.map_or(self.quiet_ms + sound.duration_ms(), |count| sound.ms_of(count)).min(silent_ms);
        resumed_ms
    }

    pub fn forget_before(&mut self, time_ms: f64) {
        self.spans.drain(..self.spans.partition_point(|span| span.start < time_ms).saturating_sub(1));
    }

    pub fn delay(&mut self, by_ms: f64) {
        self.first_ms = self.first_ms.map(|first_ms| first_ms + by_ms);
        for span in &mut self.spans {
            *span = span.start + by_ms..span.end + by_ms;
        }
    }

    /// For a time that the sound reaches.
    pub fn activity(&self, time_ms: f64) -> Activity {
        let last = self.spans.iter().take_while(|span| span.start - BEFORE_MS <= time_ms).last();
        let silent_ms = time_ms - last.map(|span| span.end).or(self.first_ms).unwrap_or(time_ms);
        match last {
            _ if silent_ms > TURN_MS => Activity::Resting,
            Some(_) if silent_ms <= AFTER_MS => Activity::Speaking,
            None if silent_ms <= AFTER_MS => Activity::Waiting,
            _ => Activity::Pausing,
        }
    }
}
