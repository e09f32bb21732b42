//! Automatic gestures for streamed sound, from its syllables.
//!
//! A phrase is planned once it is whole, or sooner if it is about to be heard. Each time its sentence is planned again
//! from the start, and only what is new is kept.

use pml_gesticon::Syllable;
use pml_messages::{Accompaniment, Speech};
use pml_motion::Role;

use super::Speaker;
use super::cues::needs_arms;
use crate::speech::{self, SyllableFinder};

/// Milliseconds: how much of a sentence is planned again, and how much may wait for the end of its phrase.
const CONTEXT_MS: u32 = 10_000;
const WAITING_MS: u32 = 4000;
/// The syllables kept to tell what is usual for the speaker.
const KEPT: usize = 100;
/// The least time from the end of a stroke to the next stroke of the same part of the body, in milliseconds.
const GAP_MS: u32 = 600;
/// While a sentence goes on, the hands wait this many milliseconds after a beat for the next, which is not known yet.
const HANDS_WAIT_MS: u32 = 900;
/// A nod that would begin later than this many milliseconds after its time is left out.
const LATEST_NOD_MS: u32 = 60;

#[derive(Default)]
pub(super) struct Accents {
    finder: SyllableFinder,
    /// The position up to which they have their gestures.
    planned_ms: u32,
    /// When the last stroke of the arms ends, and the last of the head.
    arms_ms: Option<u32>,
    head_ms: Option<u32>,
    /// The position up to which the sound has given the gestures, so that words give none.
    pub covered_ms: u32,
}

impl Accents {
    pub fn hear(&mut self, voiced: Option<&Speech>, is_last: bool) {
        if let Some(Speech { sound, phonemes, .. }) = voiced {
            self.finder.hear(&sound.samples.to_vec(), sound.rate, phonemes);
        }
        if is_last {
            self.finder.finish();
        }
        self.finder.found.drain(..self.first_unplanned().saturating_sub(KEPT));
    }

    /// Words have given the gestures up to `position_ms`. The latest of those, and of the cues, are `gestures`.
    pub fn skip_to(&mut self, position_ms: u32, gestures: &[Accompaniment]) {
        for it in gestures.iter().filter(|it| it.animation.role == Role::Gesture && needs_arms(&it.animation)) {
            self.arms_ms = self.arms_ms.max(Some(it.begin_ms + it.animation.phases.stroke_end));
        }
        self.planned_ms = self.planned_ms.max(position_ms);
    }

    fn first_unplanned(&self) -> usize {
        self.finder.found.partition_point(|it| it.start_ms < self.planned_ms)
    }

    /// Whether a syllable that begins before `position_ms` has yet to be planned.
    pub fn has_any_before(&self, position_ms: u32) -> bool {
        self.finder.found.get(self.first_unplanned()).is_some_and(|first| first.start_ms < position_ms)
    }

    pub fn has_phrase(&self) -> bool {
        let new = &self.finder.found[self.first_unplanned()..];
        new.iter().any(|it| it.ends_phrase() || it.end_ms - new[0].start_ms >= WAITING_MS)
    }

    /// For all the syllables so far. The speech has played up to `heard_ms`.
    pub fn plan(&mut self, speaker: &Speaker, heard_ms: u32) -> Vec<Accompaniment> {
        let (syllables, new) = (&self.finder.found, self.first_unplanned());
        let (Some(first_new), Some(last)) = (syllables.get(new), syllables.last()) else { return Vec::new() };
        // The context is cut on a fixed grid, so that its gestures come out the same each time.
        let cut_ms = first_new.start_ms - first_new.start_ms % CONTEXT_MS;
        let is_apart = |it: &Syllable| it.ends_sentence() || it.start_ms < cut_ms;
        let first = syllables[..new].iter().rposition(is_apart).map_or(0, |index| index + 1);
        if first + 1 == syllables.len() && !last.ends_sentence() {
            // One syllable alone gets none.
            return Vec::new();
        }
        let mut gestures = speech::accompany_sound(syllables, first, &speaker.actor, speaker.seed);
        // A stroke comes a little before its vowel.
        let from_ms = syllables[..new].last().map_or(0, |before| before.start_ms);
        self.planned_ms = last.end_ms;
        gestures.retain(|it| {
            let phases = it.animation.phases;
            let stroke_ms = it.begin_ms + phases.stroke;
            let is_late = it.begin_ms + LATEST_NOD_MS < heard_ms;
            let last_ms = match it.animation.role {
                Role::Posture => return stroke_ms > from_ms && !is_late,
                _ if it.animation.is_loose => &mut self.arms_ms,
                _ if is_late => return false,
                _ => &mut self.head_ms,
            };
            let is_new = stroke_ms > from_ms && last_ms.is_none_or(|last_ms| last_ms + GAP_MS <= stroke_ms);
            // What only an enthusiast shows stands in the way of nothing.
            if is_new && it.animation.threshold.is_none_or(|threshold| threshold < 1.0) {
                *last_ms = Some(it.begin_ms + phases.stroke_end);
            }
            is_new
        });
        self.covered_ms = self.arms_ms.map_or(0, |arms_ms| arms_ms + GAP_MS).max(last.end_ms);
        let is_beat = |it: &&mut Accompaniment| it.animation.is_loose && it.animation.role == Role::Gesture;
        if let Some(beat) = gestures.iter_mut().rfind(is_beat).filter(|_| !last.ends_sentence()) {
            beat.animation.phases = beat.animation.phases.fitted(beat.animation.phases.end + HANDS_WAIT_MS);
        }
        gestures
    }
}
