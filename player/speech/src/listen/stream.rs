//! Finds phonemes, and the words of a transcript, in sound that is still coming.

use std::ops::Range;

use pml_recogniser::{Aligner, Decoder, FRAME_MS, Listener};

use super::Frame;
use crate::{Phoneme, Speech};

/// An update goes back at least so many frames before the new sound, and on to the start of a phoneme within so many.
const REVISED_FRAMES: usize = 20;
const KEPT_FRAMES: usize = 50;

/// What is known of a stream after more has come. Times count from its start.
pub struct Heard {
    /// Back to back up to the end of the sound. They begin before the new sound, and replace what was thought of that.
    pub phonemes: Vec<Phoneme>,
    /// Each further word of the transcript that has begun, in order. The last may not have ended, and one that was not
    /// spoken lasts no time.
    pub words: Vec<Range<u32>>,
}

#[derive(Clone)]
pub struct Stream {
    listener: Listener,
    decoder: Decoder,
    aligner: Aligner,
    /// The last settled frames as heard without the text, and the number of the first.
    frames: Vec<Frame>,
    first_frame: u64,
}

impl Stream {
    pub fn new(rate: u32) -> Stream {
        let (decoder, aligner) = Default::default();
        Stream { listener: Listener::new(rate), decoder, aligner, frames: Vec::new(), first_frame: 0 }
    }

    /// Adds the words of `guide`, which is more of the transcript from any voice.
    pub fn add_text(&mut self, guide: &Speech) {
        for word in &guide.words {
            let mut word = super::word(guide, &(word.begin_ms..word.end_ms));
            if word.phonemes.is_empty() {
                word.phonemes.push(pml_recogniser::Phoneme::SILENCE);
            }
            self.aligner.add_word(word);
        }
    }

    /// How many words of the transcript have yet to begin.
    pub fn words_ahead(&self) -> usize {
        self.aligner.words_ahead()
    }

    /// Takes more mono samples, which end at `end_ms`. With `has_all`, every word that is left gets its time.
    pub fn hear(&mut self, samples: &[f32], end_ms: u32, has_all: bool) -> Heard {
        let forgotten = self.frames.len().saturating_sub(KEPT_FRAMES);
        self.frames.drain(..forgotten);
        self.first_frame += forgotten as u64;
        let revised = self.frames.len().saturating_sub(REVISED_FRAMES);

        let (settled, guesses) = (self.listener.push(samples), self.listener.guesses());
        self.frames.extend(settled.iter().map(|it| Frame { phoneme: self.decoder.next(it), stress: it.stress }));
        let (mut frames, mut decoder) = (self.frames.clone(), self.decoder.clone());
        frames.extend(guesses.iter().map(|it| Frame { phoneme: decoder.guess(it), stress: it.stress }));

        self.aligner.add_frames(&settled);
        let alignment = self.aligner.update(&guesses, has_all);
        for (number, phoneme) in alignment.phonemes {
            if let Some(index) = number.checked_sub(self.first_frame) {
                frames[index as usize].phoneme = phoneme;
            }
        }
        let first =
            frames[..revised].iter().rposition(|it| it.phoneme != frames[revised].phoneme).map_or(0, |at| at + 1);
        let time_ms = |frame: u64| (frame * u64::from(FRAME_MS)).min(end_ms.into()) as u32;
        Heard {
            phonemes: super::phonemes(&frames[first..], time_ms(self.first_frame + first as u64)..end_ms),
            words: alignment.words.into_iter().map(|it| time_ms(it.start)..time_ms(it.end)).collect(),
        }
    }
}
