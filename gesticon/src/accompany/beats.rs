//! Beats come in phrases: the hands take one shape, strike on a few accents, and then rest or take another.

use pml_motion::{Animation, Hand, Movement};

use super::prosody::{Sentence, Word, accents};
use super::{Speaker, leading_hand};
use crate::{Entry, Source};

/// A phrase of gestures ends with the first spoken phrase that takes it past the one length, and always at the other.
const PHRASE_MS: (u32, u32) = (1300, 3000);
/// The share of phrases that the usual speaker makes with the hands.
const GESTURED: f32 = 0.82;
/// From this prominence on a word is emphasised, and any speaker who gestures at all marks it.
pub(super) const EMPHASIS: f32 = 4.5;
/// A beat is not made again until so many others have been.
const FRESH_AFTER: usize = 5;

/// Words that share one shape of the hands.
struct Phrase<'s> {
    sentence: &'s Sentence,
    words: &'s [Word],
}

fn phrases(sentence: &Sentence) -> impl Iterator<Item = Phrase<'_>> {
    let mut rest = &sentence.words[..];
    std::iter::from_fn(move || {
        let start_ms = rest.first()?.start_ms;
        let ends = |word: &Word| word.end_ms >= start_ms + if word.ends_phrase { PHRASE_MS.0 } else { PHRASE_MS.1 };
        let words;
        (words, rest) = rest.split_at(rest.iter().position(ends).map_or(rest.len(), |last| last + 1));
        Some(Phrase { sentence, words })
    })
}

fn takes_both_hands(entry: &Entry) -> bool {
    matches!(&entry.source, Source::Movement(Movement::Form(form)) if form.hand == Hand::Both || !form.other_arm.is_empty())
}

impl<'a> Speaker<'a> {
    pub(super) fn beats(&mut self, sentences: &[Sentence]) {
        let (mut recent, mut has_rested) = (Vec::new(), true);
        for phrase in sentences.iter().flat_map(phrases) {
            let drawn = self.random.f32() / (GESTURED * self.style.gesture_rate).min(0.92);
            // A speech opens with the hands, and they do not rest twice in a row.
            let threshold = if has_rested || phrase.sentence.is_exclaimed { 0.75 * drawn } else { drawn };
            has_rested = threshold >= 1.0;
            self.phrase(&phrase, threshold, &mut recent);
        }
    }

    fn phrase(&mut self, phrase: &Phrase, threshold: f32, recent: &mut Vec<&'a str>) {
        let accents = accents(phrase.words);
        let (side, both) = (self.leading_side(), self.random.f32() < self.style.both_hands);
        let Some(mut entry) = self.fresh_beat(phrase, both, recent) else { return };
        let usual_gap_ms = (self.random.u32(750..1150) as f32 / self.style.gesture_rate) as u32;
        // An enthusiast also strikes between the usual strokes.
        for (gap_ms, least) in [(usual_gap_ms, 0.0), (0, 1.2)] {
            for (rank, word) in accents.iter().enumerate() {
                if rank > 0 && self.random.f32() < 0.45 {
                    entry = self.fresh_beat(phrase, both, recent).unwrap_or(entry);
                }
                let exclaimed = if phrase.sentence.is_exclaimed { 0.15 } else { 0.0 };
                let size = (0.95 + 0.45 * (word.prominence - 1.9) + exclaimed).min(1.45) * self.style.gesture_size;
                let Some(animation) = self.vary(entry, size) else { continue };
                let lesser = if rank == 0 { 0.0 } else { 0.5 };
                let is_emphasised = word.prominence >= EMPHASIS && gap_ms > 0;
                let beat = Animation {
                    hand: (leading_hand(entry) == Some(Hand::Right)).then_some(side),
                    phases: animation.phases.scaled((animation.phases.end as f32 / self.style.pace) as u32),
                    threshold: Some(if is_emphasised { 0.0 } else { threshold.max(lesser).max(least) }),
                    is_loose: true,
                    ..animation
                };
                if is_emphasised {
                    self.arms.place_soon(beat, word.stress_ms, 0);
                } else if !self.has_emphasis(word.stress_ms, word.stress_ms + beat.phases.stroke_end) {
                    self.arms.place(beat, word.stress_ms, gap_ms);
                }
            }
        }
    }

    /// One that suits the phrase and has not been seen lately, as far as the gesticon has such.
    fn fresh_beat(&mut self, phrase: &Phrase, both: bool, recent: &mut Vec<&'a str>) -> Option<&'a Entry> {
        let mut beats: Vec<&Entry> = self.gesticon.by_function("beat").collect();
        self.random.shuffle(&mut beats);
        let suits = |entry: &Entry| !phrase.sentence.is_question || entry.functions.iter().any(|it| it == "ask");
        let is_recent = |entry: &Entry| recent.iter().rev().take(FRESH_AFTER).any(|name| *name == entry.name);
        let entry =
            beats.into_iter().max_by_key(|entry| (suits(entry), !is_recent(entry), takes_both_hands(entry) == both))?;
        recent.push(&entry.name);
        Some(entry)
    }
}
