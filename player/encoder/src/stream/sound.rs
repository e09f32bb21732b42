//! Sound that grows, cut into pieces with the phonemes and the words that are heard in it.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use pml_messages::{Mark, Phoneme, Piece, Sound, Speech};
use pml_schema::{Chunk, TextPart};
use pml_speech::listen;
use pml_text::Cue;

use super::Speaker;
use super::fit::Fit;
use super::untimed::UntimedText;
use super::words::Transcript;
use crate::speech::VisemeTrack;

/// Milliseconds: the shortest and the longest piece.
const SHORTEST_MS: usize = 40;
const LONGEST_MS: usize = 2000;

/// A sender that keeps the pace of the sound may be late by this much without a gap.
const CUSHION_MS: u32 = 100;

pub(super) struct SoundStream {
    /// Samples a second.
    rate: u32,
    visemes: VisemeTrack,
    fit: Fit,
    transcript: Transcript,
    untimed: UntimedText,
    /// From the first samples on, when their rate is sure.
    listener: Option<listen::Stream>,
    /// Those that are not yet in pieces.
    samples: VecDeque<f32>,
    /// The samples in pieces.
    count: u64,
    has_news: bool,
    has_all: bool,
}

impl SoundStream {
    pub fn new(speaker: &Speaker, rate: u32, text: &[TextPart]) -> Result<SoundStream, String> {
        Ok(SoundStream {
            rate,
            visemes: VisemeTrack::default(),
            fit: Fit::default(),
            transcript: Transcript::new(speaker.options()),
            untimed: UntimedText::new(speaker.clone(), text)?,
            listener: None,
            samples: VecDeque::new(),
            count: 0,
            has_news: false,
            has_all: false,
        })
    }

    /// Comes before the first chunk.
    pub fn begin(&mut self) {
        // The first recognition unpacks the network's weights.
        listen::recognise(&[0.0; 160], self.rate);
    }

    /// Those that have been read since the last call.
    pub fn take_cues(&mut self) -> Vec<Cue> {
        std::mem::take(&mut self.untimed.cues)
    }

    /// Takes a chunk with its `samples`. MP3 states its own `rate`, so that may change once, before any samples.
    pub fn hear(&mut self, chunk: &Chunk, samples: Vec<f32>, rate: u32) -> Result<(), String> {
        self.rate = rate;
        self.fit.hear(&samples, rate);
        self.add_marks(chunk, samples.len())?;
        self.transcript.add(&chunk.words, &chunk.text, self.position_ms(self.received() + samples.len() as u64))?;
        self.untimed.add(&chunk.text, chunk.last)?;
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
        self.count + self.samples.len() as u64
    }

    pub fn next(&mut self) -> Result<Option<Piece>, String> {
        let rate = self.rate;
        let count = |ms: usize| ms * rate as usize / 1000;
        let pending = self.samples.len();
        let taken = if pending >= count(SHORTEST_MS) || self.has_all { pending.min(count(LONGEST_MS)) } else { 0 };
        if !std::mem::take(&mut self.has_news) && taken == 0 {
            return Ok(None);
        }
        let span = self.position_ms(self.count)..self.position_ms(self.count + taken as u64);
        let mut piece = Piece { cushion_ms: CUSHION_MS, is_last: self.has_all && taken == pending, ..Piece::default() };
        let samples: Vec<f32> = self.samples.drain(..taken).collect();
        self.count += taken as u64;
        let heard =
            if self.count > 0 || piece.is_last { self.listen(&samples, span.end, piece.is_last)? } else { Vec::new() };
        self.transcript.hand_over(&mut piece, span.end);
        if taken > 0 {
            // Given visemes stand.
            let given_ms = self.visemes.end_ms().unwrap_or(0);
            let revised = within(&heard, given_ms..span.start);
            let phonemes = self.visemes.overlay(span.start, within(&heard, span));
            let sound = Sound { rate, samples: samples.into() };
            piece.voiced = Some(Arc::new(Speech { sound, phonemes, revised, ..super::silence() }));
            piece.dur_ms = taken as f64 * 1000.0 / f64::from(rate);
        }
        Ok(Some(piece))
    }

    /// Finds the words of the text in more `samples`, and gives the phonemes from before them up to `end_ms`.
    fn listen(&mut self, samples: &[f32], end_ms: u32, is_last: bool) -> Result<Vec<pml_speech::Phoneme>, String> {
        let listener = self.listener.get_or_insert_with(|| listen::Stream::new(self.rate));
        self.untimed.feed(listener, is_last)?;
        let mut heard = listener.hear(samples, end_ms, is_last);
        let phonemes = std::mem::take(&mut heard.phonemes);
        // A text that comes long after its sound is taken a few clauses at a time.
        loop {
            for found in self.untimed.place(&heard.words, end_ms) {
                self.transcript.add_found(found);
            }
            if listener.words_ahead() > 0 || heard.words.is_empty() {
                return Ok(phonemes);
            }
            self.untimed.feed(listener, is_last)?;
            heard = listener.hear(&[], end_ms, is_last);
        }
    }

    fn position_ms(&self, count: u64) -> u32 {
        (count as f64 * 1000.0 / f64::from(self.rate)).round() as u32
    }
}

/// The part of `heard` that lies in `span`.
fn within(heard: &[pml_speech::Phoneme], span: Range<u32>) -> Vec<Phoneme> {
    let part = |it: &pml_speech::Phoneme| Phoneme {
        id: it.name.into(),
        dur_ms: (it.begin_ms + it.duration_ms).min(span.end).saturating_sub(it.begin_ms.max(span.start)),
        stressed: it.stressed,
    };
    heard.iter().map(part).filter(|it| it.dur_ms > 0).collect()
}
