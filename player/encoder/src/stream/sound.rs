//! Sound that grows: pcm16 in base64, with lips from the visemes given, or else from the sound itself.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use pml_messages::{Mark, Phoneme, Piece, Sound, Speech};
use pml_motion::Viseme;
use pml_schema::{Chunk, Name, TextPart, Timed};
use pml_text::Reading;

use super::words::Transcript;
use super::{Prompt, Speaker};
use crate::speech::{amplify, stop_early};

/// Milliseconds: the shortest and the longest piece, and how much earlier sound is listened to with it.
const SHORTEST_MS: usize = 40;
const LONGEST_MS: usize = 2000;
const CONTEXT_MS: usize = 2000;
/// A sender that keeps the pace of the sound may be late by this much without a gap.
const CUSHION_MS: u32 = 100;
/// By how much timings may run past the end of the sound.
const OVERRUN_MS: u32 = 100;
/// The loudness is kept for each stretch of this many milliseconds.
const STRETCH_MS: u32 = 20;
/// Enough to tell a file by, in bytes: more than the longest frame of MP3.
const START_BYTES: usize = 4096;
/// A phoneme for each viseme, in the order of [`Viseme::ALL`].
const PHONEMES: [&str; Viseme::COUNT] =
    ["sil", "p", "f", "th", "d", "k", "ch", "s", "n", "r", "aa", "eh", "ih", "ao", "uw"];

#[derive(Clone)]
pub(super) struct SoundStream {
    rate: u32,
    volume: f32,
    /// The first bytes of the sound.
    start: Vec<u8>,
    /// The highest sample of each stretch.
    peaks: Vec<f32>,
    /// A chunk may end in the middle of a group of base64 letters, or of a sample.
    letters: Vec<u8>,
    bytes: Vec<u8>,
    /// The end of the sound that is in pieces, and then all that is not.
    samples: VecDeque<f32>,
    context: usize,
    /// The samples in pieces.
    count: usize,
    /// Positions and phonemes, from the last piece's end on.
    shapes: VecDeque<(Range<u32>, &'static str)>,
    /// Of the latest viseme.
    shaped: Option<Range<u32>>,
    transcript: Transcript,
    has_news: bool,
    has_all: bool,
}

impl SoundStream {
    pub fn new(speaker: &Speaker, rate: u32, text: &Reading) -> Result<SoundStream, String> {
        let volume = speaker.voices.own_volume(&speaker.actor.voice, &speaker.manner.prosody)?;
        let guide = if *text == Reading::default() { super::silence() } else { speaker.say(text)?.speech };
        let transcript = Transcript::new(&guide, speaker.options());
        let (letters, bytes, samples, shapes) = Default::default();
        let (has_news, has_all) = (false, false);
        Ok(SoundStream {
            rate,
            volume,
            start: Vec::new(),
            peaks: Vec::new(),
            letters,
            bytes,
            samples,
            context: 0,
            count: 0,
            shapes,
            shaped: None,
            transcript,
            has_news,
            has_all,
        })
    }

    pub fn take(&mut self, prompt: &Prompt) -> Result<(), String> {
        if let Prompt::Begin = prompt {
            // The first recognition is slow, so it is had before the first chunk.
            pml_speech::listen::recognise(&[0.0; 1600], self.rate);
        }
        let Prompt::Chunk(chunk) = prompt else { return Ok(()) };
        let before = self.received();
        self.decode(chunk)?;
        self.add_marks(chunk, before)?;
        self.transcript.add(&chunk.words)?;
        chunk.visemes.iter().try_for_each(|viseme| self.add_shape(viseme))?;
        (self.has_news, self.has_all) = (true, chunk.last);
        if chunk.last { self.check_fit() } else { Ok(()) }
    }

    /// A mark lies where it stands among the samples of its chunk, which begin after so many.
    fn add_marks(&mut self, chunk: &Chunk, before: usize) -> Result<(), String> {
        for (at, part) in &chunk.markup {
            let TextPart::Mark(id) = part else {
                return Err("a chunk of sound may hold marks, but no breaks or SSML".into());
            };
            let share = *at as f64 / chunk.content.len().max(1) as f64;
            let time_ms = self.position_ms(before + (share * (self.received() - before) as f64) as usize);
            self.transcript.add_mark(Mark { id: id.text.as_str().into(), time_ms })?;
        }
        Ok(())
    }

    /// The samples that have come.
    fn received(&self) -> usize {
        self.count + self.samples.len() - self.context
    }

    fn check_fit(&self) -> Result<(), String> {
        let dur_ms = self.position_ms(self.received());
        let ends = [("words", self.transcript.end_ms), ("visemes", self.shaped.as_ref().map(|it| it.end))];
        for (timed, end_ms) in ends {
            let Some(end_ms) = end_ms else { continue };
            let rate = self.rate;
            let misfit =
                format!("the sound lasts {dur_ms} ms at {rate} samples a second, but its {timed} end at {end_ms} ms");
            if end_ms > dur_ms + OVERRUN_MS {
                return Err(misfit);
            }
            if stop_early(end_ms, dur_ms, || self.speech_after(end_ms)) {
                return Err(format!("{misfit}, and it goes on speaking after that; times are in milliseconds"));
            }
        }
        Ok(())
    }

    /// How many milliseconds after `time_ms` come within 20 dB of the loudest.
    fn speech_after(&self, time_ms: u32) -> u32 {
        let threshold = self.peaks.iter().copied().fold(0.03, f32::max) / 10.0;
        let later = self.peaks.iter().skip((time_ms / STRETCH_MS) as usize);
        later.filter(|&&peak| peak > threshold).count() as u32 * STRETCH_MS
    }

    fn decode(&mut self, chunk: &Chunk) -> Result<(), String> {
        let kept = self.bytes.len();
        let groups: Vec<&str> = chunk.content.split('=').collect();
        for (index, group) in groups.iter().enumerate() {
            self.letters.extend(group.bytes().filter(|byte| !byte.is_ascii_whitespace()));
            let is_ended = index + 1 < groups.len() || chunk.last;
            let whole = self.letters.len() - if is_ended { 0 } else { self.letters.len() % 4 };
            STANDARD_NO_PAD
                .decode_vec(&self.letters[..whole], &mut self.bytes)
                .map_err(|_| "a chunk of sound is not valid base64".to_owned())?;
            self.letters.drain(..whole);
        }
        let new = &self.bytes[kept..];
        self.start.extend(new.iter().take(START_BYTES - self.start.len()));
        if let Some(format) = pml_assets::sound_format(&self.start).or_else(|| pml_assets::sound_format(new)) {
            return Err(format!(
                "a chunk holds the start of a file, with its {format} header, but `pcm16` is bare samples"
            ));
        }
        let (pairs, odd) = self.bytes.as_chunks::<2>();
        let per_stretch = (self.rate * STRETCH_MS / 1000) as usize;
        for (index, &pair) in (self.received()..).zip(pairs) {
            let (sample, stretch) = (f32::from(i16::from_le_bytes(pair)) / 32768.0, index / per_stretch);
            self.peaks.resize(stretch + 1, 0.0);
            self.peaks[stretch] = self.peaks[stretch].max(sample.abs());
            self.samples.push_back(sample);
        }
        self.bytes = odd.to_vec();
        Ok(())
    }

    fn add_shape(&mut self, Timed { name, begin, dur }: &Timed) -> Result<(), String> {
        let viseme = Viseme::ALL.iter().position(|viseme| viseme.name().eq_ignore_ascii_case(name));
        let phoneme = || crate::speech::phoneme_id(&Name::from(name.clone())).ok();
        let id = viseme.map(|index| PHONEMES[index]).or_else(phoneme).ok_or_else(|| {
            let names = Viseme::ALL.map(Viseme::name).join(" ");
            format!("`{name}` is no viseme: expected an ARPAbet phoneme, or one of {names}")
        })?;
        if let Some(last) = self.shaped.replace(*begin..begin + dur).filter(|last| last.start > *begin) {
            return Err(format!(
                "the viseme `{name}` begins at {begin} ms, but the one before it at {} ms; times count from the start of the speech",
                last.start
            ));
        }
        // Each ends where the next begins, at the latest.
        self.shapes.back_mut().into_iter().for_each(|(last, _)| last.end = last.end.min(*begin));
        self.shapes.pop_back_if(|(last, _)| last.start == last.end);
        self.shapes.push_back((*begin..begin + dur, id));
        Ok(())
    }

    pub fn next(&mut self) -> Option<Piece> {
        let count = |ms: usize| ms * self.rate as usize / 1000;
        let (pending, kept) = (self.samples.len() - self.context, count(CONTEXT_MS));
        let taken = if pending >= count(SHORTEST_MS) || self.has_all { pending.min(count(LONGEST_MS)) } else { 0 };
        if !std::mem::take(&mut self.has_news) && taken == 0 {
            return None;
        }
        let span = self.position_ms(self.count)..self.position_ms(self.count + taken);
        let mut piece = Piece { cushion_ms: CUSHION_MS, is_last: self.has_all && taken == pending, ..Piece::default() };
        self.transcript.hand_over(&mut piece, span.end);
        if taken > 0 {
            let window: Vec<f32> = self.samples.range(..self.context + taken).copied().collect();
            let mut samples = window[self.context..].to_vec();
            amplify(&mut samples, self.volume);
            let sound = Sound { rate: self.rate, samples: samples.into() };
            let phonemes = self.phonemes(&window, span);
            piece.voiced = Some(Arc::new(Speech { sound, phonemes, ..super::silence() }));
            piece.dur_ms = taken as f64 * 1000.0 / f64::from(self.rate);
            (self.count, self.context) = (self.count + taken, window.len().min(kept));
            self.samples.drain(..window.len() - self.context);
        }
        Some(piece)
    }

    /// Those of the positions `span`, where `window` ends.
    fn phonemes(&mut self, window: &[f32], span: Range<u32>) -> Vec<Phoneme> {
        if self.shaped.is_none() {
            let origin_ms = self.position_ms(self.count - self.context);
            let heard = pml_speech::listen::recognise(window, self.rate).into_iter();
            let timed = heard.map(|it| (origin_ms + it.begin_ms..origin_ms + it.begin_ms + it.duration_ms, it.name));
            return within(timed, span);
        }
        while self.shapes.pop_front_if(|(shape, _)| shape.end <= span.start).is_some() {}
        within(self.shapes.iter().cloned(), span)
    }

    fn position_ms(&self, count: usize) -> u32 {
        (count as f64 * 1000.0 / f64::from(self.rate)).round() as u32
    }
}

/// The part of `shapes` in `span`, back to back, with silence where there is none.
fn within(shapes: impl Iterator<Item = (Range<u32>, &'static str)>, span: Range<u32>) -> Vec<Phoneme> {
    let (mut phonemes, mut now_ms) = (Vec::new(), span.start);
    for (shape, id) in shapes.take_while(|(shape, _)| shape.start < span.end) {
        let (begin_ms, end_ms) = (shape.start.max(now_ms), shape.end.min(span.end));
        if begin_ms < end_ms {
            phonemes.push(super::rest(begin_ms - now_ms));
            phonemes.push(Phoneme { id: id.into(), dur_ms: end_ms - begin_ms, stressed: false });
            now_ms = end_ms;
        }
    }
    phonemes.push(super::rest(span.end - now_ms));
    phonemes.retain(|phoneme| phoneme.dur_ms > 0);
    phonemes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_viseme_is_shown_by_its_phoneme() {
        assert_eq!(PHONEMES.map(Viseme::for_phoneme), Viseme::ALL);
    }
}
