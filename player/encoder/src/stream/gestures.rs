//! The cues and the automatic gestures of a speech, a stretch at a time.
//!
//! Each new stretch is planned together with the words before it, so that an emblem is not shown twice in a row, and
//! only the gestures whose strokes fall in the new stretch are kept.

use pml_messages::{Accompaniment, Boundary, Phoneme, Piece, Word};
use pml_motion::Role;
use pml_text::{Cue, Reading};

use super::Speaker;
use super::accents::Accents;
use super::cues::{Cued, Cues, are_rivals};
use crate::speech::Voiced;
use crate::{affect, speech};

/// So much of what was said is planned again with the new words, in milliseconds.
const CONTEXT_MS: u32 = 30_000;
/// The words of streamed sound wait for the end of their clause, but not for more than this many.
const CLAUSE_WORDS: usize = 6;
/// A syllable is planned this many milliseconds before it is heard at the latest, which leaves time to prepare a beat.
const PREPARATION_MS: u32 = 1000;

/// For a speech that is voiced at once. A long one gets the same as if its opening had gone ahead.
pub(crate) fn accompany_whole(speaker: &Speaker, voiced: &Voiced, reading: &Reading) -> Cued {
    let whole = &voiced.speech;
    let mut gesturer = Gesturer::new(speaker.clone());
    gesturer.expect(reading.cues.iter().cloned());
    gesturer.hear(&whole.phonemes);
    let bytes = super::opening_bytes(reading).unwrap_or(0);
    let (opening, rest) = whole.words.split_at(whole.words.partition_point(|word| word.span.end <= bytes));
    let mut all = Cued::default();
    if bytes > 0 {
        all = gesturer.plan(&whole.text[..bytes], opening, true, false);
    }
    let Cued { gestures, effects, warning } = gesturer.plan(&whole.text[bytes..], rest, true, true);
    all.gestures.extend(gestures);
    if speaker.actor.is_humanoid() {
        let from_sound = speech::accompany_sound(&voiced.syllables, 0, &speaker.actor, speaker.seed);
        all.gestures.extend(gesturer.at_own_speed(from_sound));
    }
    all.effects.extend(effects);
    Cued { warning: all.warning.or(warning), ..all }
}

pub(super) struct Gesturer {
    speaker: Speaker,
    cues: Cues,
    /// The position that the speech has played to.
    pub heard_ms: u32,
    /// What has been said lately, and the bytes of text before it.
    text: String,
    forgotten_bytes: usize,
    words: Vec<Word>,
    /// When each stressed vowel begins, and when the last phoneme ends.
    stresses: Vec<u32>,
    end_ms: u32,
    /// How many of the words have their automatic gestures.
    planned: usize,
    accents: Accents,
}

impl Gesturer {
    pub fn new(speaker: Speaker) -> Gesturer {
        let (text, words, stresses) = (String::new(), Vec::new(), Vec::new());
        Gesturer {
            speaker,
            cues: Cues::default(),
            heard_ms: 0,
            text,
            forgotten_bytes: 0,
            words,
            stresses,
            end_ms: 0,
            planned: 0,
            accents: Accents::default(),
        }
    }

    pub fn expect(&mut self, cues: impl IntoIterator<Item = Cue>) {
        self.cues.waiting.extend(cues);
    }

    pub fn add(&mut self, piece: &mut Piece, is_text: bool) {
        let position_ms = self.end_ms;
        if let Some(voiced) = &piece.voiced {
            self.hear(&voiced.phonemes);
        }
        let is_clause = self.words.len() + piece.words.len() - self.planned >= CLAUSE_WORDS
            || piece.words.last().is_some_and(|word| word.punctuation.is_some());
        let cued = self.plan(&piece.text, &piece.words, is_clause || is_text, piece.is_last);
        // Between two sentences a slightly longer pause is better than a late gesture.
        if is_text && piece.words.first().is_some_and(|word| word.boundary >= Boundary::Sentence) {
            let is_prepared = |it: &&Accompaniment| {
                let is_ahead = it.begin_ms + it.animation.phases.stroke >= position_ms;
                !it.animation.automatic && it.animation.role != Role::Face && is_ahead
            };
            let leads = cued.gestures.iter().filter(is_prepared).map(|it| position_ms.saturating_sub(it.begin_ms));
            piece.lead_ms = leads.max().unwrap_or(0);
        }
        piece.gestures = cued.gestures;
        piece.effects = cued.effects;
        piece.warning = piece.warning.take().or(cued.warning);
        if !is_text {
            self.add_from_sound(piece);
            self.forget();
        }
    }

    fn is_automatic(&self) -> bool {
        self.speaker.manner.auto_gestures && self.speaker.actor.is_humanoid()
    }

    /// Where words come too, the sound gives only the gestures for which they are too late.
    fn add_from_sound(&mut self, piece: &mut Piece) {
        if !self.is_automatic() {
            return;
        }
        self.accents.hear(piece.voiced.as_deref(), piece.is_last);
        self.accents.skip_to(self.words[..self.planned].last().map_or(0, |last| last.end_ms), &piece.gestures);
        let is_due = if self.words.last().is_some_and(|last| last.end_ms + CONTEXT_MS > self.end_ms) {
            self.heard_ms > 0 && self.accents.has_any_before(self.heard_ms + PREPARATION_MS / 4)
        } else {
            self.accents.has_phrase() || self.accents.has_any_before(self.heard_ms + PREPARATION_MS)
        };
        if is_due {
            let gestures = self.accents.plan(&self.speaker, self.heard_ms);
            piece.gestures.extend(self.at_own_speed(gestures));
        }
    }

    fn at_own_speed(&self, mut gestures: Vec<Accompaniment>) -> Vec<Accompaniment> {
        gestures.iter_mut().for_each(|it| affect::hasten_around_stroke(it, self.speaker.speed));
        gestures
    }

    /// Streamed sound has no end, so only the context of its next words is kept.
    fn forget(&mut self) {
        let from_ms = self.end_ms.saturating_sub(2 * CONTEXT_MS);
        self.stresses.drain(..self.stresses.partition_point(|&ms| ms < from_ms));
        let count = self.words.partition_point(|word| word.begin_ms < from_ms).saturating_sub(1);
        if count > 0 {
            self.words.drain(..count);
            self.cues.forget(count);
            self.planned = self.planned.saturating_sub(count);
            self.text.drain(..self.words[0].span.start - self.forgotten_bytes);
            self.forgotten_bytes = self.words[0].span.start;
        }
    }

    fn hear(&mut self, phonemes: &[Phoneme]) {
        for phoneme in phonemes {
            self.stresses.extend(phoneme.stressed.then_some(self.end_ms));
            self.end_ms += phoneme.dur_ms;
        }
    }

    fn plan(&mut self, text: &str, words: &[Word], is_clause: bool, is_last: bool) -> Cued {
        self.text.push_str(text);
        self.words.extend_from_slice(words);
        let mut cued = self.cues.place(&self.speaker, &self.words, self.forgotten_bytes + self.text.len(), is_last);
        if self.is_automatic() && (is_clause || is_last) {
            let mut automatic = self.automatic();
            automatic.retain(|it| !cued.gestures.iter().any(|cue| is_in_the_way(it, cue)));
            cued.gestures.extend(automatic);
        }
        cued
    }

    fn automatic(&mut self) -> Vec<Accompaniment> {
        let Gesturer { speaker, text, words, stresses, .. } = &*self;
        let Some(first_new) = words.get(self.planned) else { return Vec::new() };
        let from_ms = words[..self.planned].last().map_or(0, |last| last.end_ms).max(self.accents.covered_ms);
        let first = words.partition_point(|word| word.end_ms + CONTEXT_MS < first_new.begin_ms).min(self.planned);
        let mut gestures =
            speech::accompany(text, self.forgotten_bytes, &words[first..], stresses, &speaker.actor, speaker.seed);
        gestures.retain(|it| it.begin_ms + it.animation.phases.stroke >= from_ms);
        self.planned = self.words.len();
        self.at_own_speed(gestures)
    }
}

/// Whether an automatic gesture would have its stroke while a cue has the same part of the body.
fn is_in_the_way(automatic: &Accompaniment, cue: &Accompaniment) -> bool {
    let stroke_ms = automatic.begin_ms + automatic.animation.phases.stroke;
    (cue.begin_ms..cue.begin_ms + cue.animation.phases.relax).contains(&stroke_ms)
        && are_rivals(&automatic.animation, &cue.animation)
}
