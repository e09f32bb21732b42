//! What `gestures="auto"` adds to a speech.

use pml_gesticon::SpokenWord;
use pml_messages::{Accompaniment, Speech};

use crate::catalog::Actor;

pub(crate) fn accompany(speech: &Speech, actor: &Actor, seed: u64) -> Vec<Accompaniment> {
    let begins = speech.phonemes.iter().scan(0, |now, it| Some(std::mem::replace(now, *now + it.dur_ms)));
    let stresses: Vec<u32> = begins.zip(&speech.phonemes).filter(|(_, it)| it.stressed).map(|(ms, _)| ms).collect();
    let words = speech.words.iter().enumerate().map(|(index, word)| {
        // With the punctuation that follows it, which tells a question from a statement.
        let next = speech.words.get(index + 1).map_or(speech.text.len(), |next| next.span.start);
        let text = speech.text.get(word.span.start..next).unwrap_or_default().trim_end();
        let stress = stresses.get(stresses.partition_point(|&ms| ms < word.begin_ms)).filter(|&&ms| ms < word.end_ms);
        SpokenWord { text, start_ms: word.begin_ms, end_ms: word.end_ms, stress_ms: *stress.unwrap_or(&word.begin_ms) }
    });
    let gestures = pml_gesticon::accompany(
        actor.gesticon(),
        &actor.look.model.armature.style,
        &words.collect::<Vec<_>>(),
        pml_motion::seed_of(seed, &speech.text),
    );
    gestures
        .into_iter()
        .map(|it| Accompaniment { begin_ms: it.start_ms, animation: it.animation, target: None })
        .collect()
}
