//! Sound that grows, cut into pieces with the phonemes and the words that are heard in it.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use pml_messages::{Mark, Phoneme, Piece, Sound, Speech};
use pml_schema::{Chunk, TextPart};
use pml_text::Reading;

use super::Speaker;
use super::fit::Fit;
use super::words::Transcript;
use crate::speech::VisemeTrack;

/// Milliseconds: the shortest and the longest piece, and how much earlier sound is listened to with it.
const SHORTEST_MS: usize = 40;
const LONGEST_MS: usize = 2000;
const CONTEXT_MS: usize = 2000;
/// A sender that keeps the pace of the sound may be late by this much without a gap.
const CUSHION_MS: u32 = 100;

pub(super) struct SoundStream {
    /// Samples a second.
    rate: u32,
    visemes: VisemeTrack,
    fit: Fit,
    transcript: Transcript,
    /// The end of the sound that is in pieces, and then all that is not.
    samples: VecDeque<f32>,
    context: usize,
    /// The samples in pieces.
    count: u64,
    has_news: bool,
    has_all: bool,
}

impl SoundStream {
    pub fn new(speaker: &Speaker, rate: u32, text: &Reading) -> Result<SoundStream, String> {
        let guide = if *text == Reading::default() { super::silence() } else { speaker.say(text)?.speech };
        Ok(SoundStream {
            rate,
            visemes: VisemeTrack::default(),
            fit: Fit::default(),
            transcript: Transcript::new(&guide, speaker.options()),
            samples: VecDeque::new(),
            context: 0,
            count: 0,
            has_news: false,
            has_all: false,
        })
    }

    /// Comes before the first chunk.
    pub fn begin(&mut self) {
        // The first recognition is slow.
        pml_speech::listen::recognise(&[0.0; 1600], self.rate);
    }

    /// Takes a chunk with its `samples`. MP3 states its own `rate`, so that may change once, before any samples.
    pub fn hear(&mut self, chunk: &Chunk, samples: Vec<f32>, rate: u32) -> Result<(), String> {
        self.rate = rate;
        self.fit.hear(&samples, rate);
        self.add_marks(chunk, samples.len())?;
        self.transcript.add(&chunk.words, self.position_ms(self.received() + samples.len() as u64))?;
        self.visemes.add(&chunk.visemes)?;
        self.samples.extend(samples);
        self.has_news = true;
        self.has_all = chunk.last;
        if chunk.last { self.fit.check(self.transcript.end_ms, &self.visemes) } else { Ok(()) }
    }

    /// A mark lies where it stands among the `count` samples of its chunk.
    fn add_marks(&mut self, chunk: &Chunk, count: usize) -> Result<(), String> {
        for (at, part) in &chunk.markup {
            let TextPart::Mark(id) = part else {
                return Err("a chunk of sound may hold marks, but no breaks or SSML".into());
            };
            let share = *at as f64 / chunk.content.len().max(1) as f64;
            let time_ms = self.position_ms(self.received() + (share * count as f64) as u64);
            self.transcript.add_mark(Mark { id: id.text.as_str().into(), time_ms });
        }
        Ok(())
    }

    /// The samples that have come.
    fn received(&self) -> u64 {
        self.count + (self.samples.len() - self.context) as u64
    }

    pub fn next(&mut self) -> Option<Piece> {
        let rate = self.rate;
        let count = |ms: usize| ms * rate as usize / 1000;
        let (pending, kept) = (self.samples.len() - self.context, count(CONTEXT_MS));
        let taken = if pending >= count(SHORTEST_MS) || self.has_all { pending.min(count(LONGEST_MS)) } else { 0 };
        if !std::mem::take(&mut self.has_news) && taken == 0 {
            return None;
        }
        let span = self.position_ms(self.count)..self.position_ms(self.count + taken as u64);
        let mut piece = Piece { cushion_ms: CUSHION_MS, is_last: self.has_all && taken == pending, ..Piece::default() };
        self.transcript.hand_over(&mut piece, span.end);
        if taken > 0 {
            let window: Vec<f32> = self.samples.range(..self.context + taken).copied().collect();
            let sound = Sound { rate, samples: window[self.context..].into() };
            let heard = self.listen(&window, span.clone());
            let phonemes = self.visemes.overlay(span.start, heard);
            piece.voiced = Some(Arc::new(Speech { sound, phonemes, ..super::silence() }));
            piece.dur_ms = taken as f64 * 1000.0 / f64::from(rate);
            self.count += taken as u64;
            self.context = window.len().min(kept);
            self.samples.drain(..window.len() - self.context);
        }
        Some(piece)
    }

    /// The phonemes of the positions `span`, where `window` ends. They fill it back to back.
    fn listen(&self, window: &[f32], span: Range<u32>) -> Vec<Phoneme> {
        let origin_ms = self.position_ms(self.count - self.context as u64);
        let (mut phonemes, mut now_ms) = (Vec::new(), span.start);
        for heard in pml_speech::listen::recognise(window, self.rate) {
            let end_ms = (origin_ms + heard.begin_ms + heard.duration_ms).clamp(now_ms, span.end);
            phonemes.push(Phoneme { id: heard.name.into(), dur_ms: end_ms - now_ms, stressed: false });
            now_ms = end_ms;
        }
        phonemes.push(super::rest(span.end - now_ms));
        phonemes
    }

    fn position_ms(&self, count: u64) -> u32 {
        (count as f64 * 1000.0 / f64::from(self.rate)).round() as u32
    }
}
