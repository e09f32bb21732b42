//! What `gestures="auto"` adds to a speech.

use pml_gesticon::{SpokenWord, Syllable};
use pml_messages::{Accompaniment, Word};

use crate::catalog::Actor;

/// For some `words` of `text`, which begins at `first_byte` of the speech's. `stresses` are the times of the stressed
/// vowels, in order.
pub(crate) fn accompany(
    text: &str,
    first_byte: usize,
    words: &[Word],
    stresses: &[u32],
    actor: &Actor,
    seed: u64,
) -> Vec<Accompaniment> {
    let spoken = |word: &Word| {
        let stress = stresses.get(stresses.partition_point(|&ms| ms < word.begin_ms)).filter(|&&ms| ms < word.end_ms);
        SpokenWord {
            text: text.get(word.span.start - first_byte..word.span.end - first_byte).unwrap_or_default(),
            punctuation: word.punctuation,
            is_emphasised: word.is_emphasised,
            start_ms: word.begin_ms,
            end_ms: word.end_ms,
            stress_ms: *stress.unwrap_or(&word.begin_ms),
        }
    };
    let said = text.get(words.first().map_or(0, |word| word.span.start - first_byte)..).unwrap_or_default();
    let (words, style) = (words.iter().map(spoken).collect::<Vec<_>>(), &actor.look.model.armature.style);
    untargeted(pml_gesticon::accompany(actor.gesticon(), style, &words, pml_motion::seed_of(seed, said)))
}

/// For speech without words, from the syllable at `first` on.
pub(crate) fn accompany_sound(syllables: &[Syllable], first: usize, actor: &Actor, seed: u64) -> Vec<Accompaniment> {
    let Some(opening) = syllables.get(first) else { return Vec::new() };
    let seed = pml_motion::seed_of(seed, &format!("{} {}", opening.start_ms, opening.end_ms));
    untargeted(pml_gesticon::accompany_sound(
        actor.gesticon(),
        &actor.look.model.armature.style,
        syllables,
        first,
        seed,
    ))
}

fn untargeted(gestures: Vec<pml_gesticon::Accompaniment>) -> Vec<Accompaniment> {
    gestures
        .into_iter()
        .map(|it| Accompaniment { begin_ms: it.start_ms, animation: it.animation, target: None })
        .collect()
}
