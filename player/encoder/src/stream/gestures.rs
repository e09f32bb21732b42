//! Automatic gestures for speech whose end is not known yet.
//!
//! Each new stretch is planned together with the words before it, so that an emblem is not shown twice in a row, and
//! only the gestures whose strokes fall in the new stretch are kept.

use pml_messages::{Accompaniment, Phoneme, Piece, Speech, Word};

use super::Speaker;
use crate::{affect, speech};

/// So much of what was said is planned again with the new words, in milliseconds.
const CONTEXT_MS: u32 = 30_000;
/// The words of streamed sound wait for the end of their clause, but not for more than this many.
const CLAUSE_WORDS: usize = 6;

/// The gestures of a speech that is voiced at once. A long one gets the same as if its opening had gone ahead.
pub(crate) fn accompany_whole(speaker: &Speaker, whole: &Speech) -> Vec<Accompaniment> {
    let mut gesturer = Gesturer::new(speaker.clone());
    let mut gestures = Vec::new();
    if let Some(bytes) = super::opening_bytes(&whole.text) {
        let words = whole.words.iter().take_while(|word| word.span.end <= bytes).cloned().collect();
        gesturer.said = Speech { text: whole.text[..bytes].into(), words, ..whole.clone() };
        gestures = gesturer.plan();
    }
    gesturer.said = whole.clone();
    gestures.extend(gesturer.plan());
    gestures
}

#[derive(Clone)]
pub(super) struct Gesturer {
    speaker: Speaker,
    /// Everything so far, without the sound.
    said: Speech,
    /// How many of the words have their gestures.
    planned: usize,
}

impl Gesturer {
    pub fn new(speaker: Speaker) -> Gesturer {
        Gesturer { speaker, said: super::silence(), planned: 0 }
    }

    pub fn add(&mut self, piece: &mut Piece, is_text: bool) {
        if !self.speaker.manner.auto_gestures || !self.speaker.actor.is_humanoid() {
            return;
        }
        self.said.text.push_str(&piece.text);
        self.said.words.extend_from_slice(&piece.words);
        self.said.phonemes.extend(piece.voiced.iter().flat_map(|voiced| voiced.phonemes.iter().cloned()));
        let is_clause =
            self.said.words.len() - self.planned >= CLAUSE_WORDS || !self.said.text.ends_with(char::is_alphanumeric);
        if is_clause || piece.is_last || is_text {
            piece.gestures = self.plan();
        }
    }

    fn plan(&mut self) -> Vec<Accompaniment> {
        let Speech { text, words, phonemes, .. } = &self.said;
        let Some(first_new) = words.get(self.planned) else { return Vec::new() };
        let from_ms = self.planned.checked_sub(1).map_or(0, |last| words[last].end_ms);
        let first = words.partition_point(|word| word.end_ms + CONTEXT_MS < first_new.begin_ms).min(self.planned);
        let (text, words): (String, Vec<Word>) = (text.clone(), words[first..].to_vec());
        let phonemes: Vec<Phoneme> = phonemes.clone();
        let context = Speech { text, words, phonemes, ..super::silence() };
        self.planned = self.said.words.len();

        let mut gestures = speech::accompany(&context, &self.speaker.actor, self.speaker.seed);
        gestures.retain(|it| it.begin_ms + it.animation.phases.stroke >= from_ms);
        gestures.iter_mut().for_each(|it| affect::hasten_around_stroke(it, self.speaker.speed));
        gestures
    }
}
