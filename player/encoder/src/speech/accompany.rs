//! What `gestures="auto"` adds to a speech.

use pml_gesticon::SpokenWord;
use pml_messages::{Accompaniment, Word};

use crate::catalog::Actor;

/// For some `words` of `text`. `stresses` are the times of all stressed vowels, in order.
pub(crate) fn accompany(text: &str, words: &[Word], stresses: &[u32], actor: &Actor, seed: u64) -> Vec<Accompaniment> {
    let spoken = |word: &Word| {
        let stress = stresses.get(stresses.partition_point(|&ms| ms < word.begin_ms)).filter(|&&ms| ms < word.end_ms);
        SpokenWord {
            text: text.get(word.span.clone()).unwrap_or_default(),
            punctuation: word.punctuation,
            is_emphasised: word.is_emphasised,
            start_ms: word.begin_ms,
            end_ms: word.end_ms,
            stress_ms: *stress.unwrap_or(&word.begin_ms),
        }
    };
    let said = text.get(words.first().map_or(0, |word| word.span.start)..).unwrap_or_default();
    let (words, style) = (words.iter().map(spoken).collect::<Vec<_>>(), &actor.look.model.armature.style);
    pml_gesticon::accompany(actor.gesticon(), style, &words, pml_motion::seed_of(seed, said))
        .into_iter()
        .map(|it| Accompaniment { begin_ms: it.start_ms, animation: it.animation, target: None })
        .collect()
}
