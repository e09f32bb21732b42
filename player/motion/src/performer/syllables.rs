//! The syllables of a speech as the body takes them up, a little before each is heard.

use std::collections::VecDeque;
use std::fmt;
use std::sync::Arc;

use pml_tone::Tone;

/// The head sets off this long before the vowel, so as to be there with it.
const LEAD_MS: f32 = 140.0;
/// A silence of this length parts two phrases, and the speaker breathes in this long before the second.
const PAUSE_MS: f32 = 140.0;
const INTAKE_MS: f32 = 450.0;
/// Two guesses at a vowel that begin less than this far apart are of the same vowel.
const SAME_MS: f32 = 40.0;

/// Measures a speech's sound at a time from its start, in milliseconds. `None` where it has no pitch, or is not made yet.
#[derive(Clone)]
pub struct Voice(pub Arc<dyn Fn(f32) -> Option<Tone> + Send + Sync>);

impl fmt::Debug for Voice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Voice")
    }
}

/// Those still to come, in order.
#[derive(Clone, Debug, Default)]
pub(super) struct Syllables {
    waiting: VecDeque<Syllable>,
    /// When the last sound ended.
    sounded_until_ms: Option<f32>,
    /// Whether there has been a pause since the last vowel.
    has_paused: bool,
    /// When the last vowel ended.
    vowel_until_ms: Option<f32>,
}

#[derive(Clone, Debug)]
pub(super) struct Syllable {
    /// Of its vowel.
    begin_ms: f32,
    pub is_stressed: bool,
    opens_phrase: bool,
    /// With the middle of the vowel in that voice's own time.
    voice: Option<(Voice, f32)>,
}

impl Syllable {
    /// Measures it, which may first have to make its sound.
    pub fn tone(&self) -> Option<Tone> {
        self.voice.as_ref().and_then(|(voice, at_ms)| voice.0(*at_ms))
    }
}

impl Syllables {
    /// Adds a sound that is no silence.
    pub fn push(&mut self, begin_ms: f32, end_ms: f32, is_vowel: bool, is_stressed: bool, voice: Option<&Voice>) {
        self.has_paused |= self.sounded_until_ms.replace(end_ms).is_none_or(|until_ms| begin_ms - until_ms >= PAUSE_MS);
        if is_vowel {
            let voice = voice.map(|voice| (voice.clone(), begin_ms.midpoint(end_ms)));
            let opens_phrase = std::mem::take(&mut self.has_paused);
            self.waiting.push_back(Syllable { begin_ms, is_stressed, opens_phrase, voice });
            self.vowel_until_ms = Some(end_ms);
        }
    }

    /// Adds the next piece of a stream. Its first sound comes `first_sound_ms` after its start.
    pub fn append(&mut self, mut more: Syllables, at_ms: f32, first_sound_ms: f32) {
        let goes_on = self.sounded_until_ms.is_some_and(|until_ms| at_ms + first_sound_ms - until_ms < PAUSE_MS);
        if let Some(first) = more.waiting.front_mut() {
            first.opens_phrase &= !goes_on;
        }
        // A vowel that is cut in two, or revised, is one syllable.
        let known_ms = self.vowel_until_ms.map_or(f32::MIN, |until_ms| until_ms + SAME_MS / 2.0);
        while let Some(again) = more.waiting.pop_front_if(|it| at_ms + it.begin_ms <= known_ms) {
            let is_same = |it: &&mut Syllable| (it.begin_ms - at_ms - again.begin_ms).abs() < SAME_MS;
            if let Some(known) = self.waiting.iter_mut().rev().take(4).find(is_same) {
                known.is_stressed = again.is_stressed;
            }
        }
        self.vowel_until_ms = more.vowel_until_ms.map(|until_ms| at_ms + until_ms).or(self.vowel_until_ms);
        self.waiting.extend(more.waiting.into_iter().map(|it| Syllable { begin_ms: at_ms + it.begin_ms, ..it }));
        self.sounded_until_ms = more.sounded_until_ms.map(|until_ms| at_ms + until_ms).or(self.sounded_until_ms);
    }

    /// Makes their times count from `time_ms`.
    pub fn restart_at(&mut self, time_ms: f32) {
        self.waiting.iter_mut().for_each(|syllable| syllable.begin_ms -= time_ms);
        self.sounded_until_ms = self.sounded_until_ms.map(|until_ms| until_ms - time_ms);
        self.vowel_until_ms = self.vowel_until_ms.map(|until_ms| until_ms - time_ms);
    }

    /// Says whether a phrase is about to begin, once for each.
    pub fn take_phrase(&mut self, time_ms: f32) -> bool {
        let near = self.waiting.iter_mut().take_while(|syllable| syllable.begin_ms - INTAKE_MS <= time_ms);
        near.fold(false, |opens, syllable| opens | std::mem::take(&mut syllable.opens_phrase))
    }

    /// The last of the syllables that have come due.
    pub fn take_due(&mut self, time_ms: f32) -> Option<Syllable> {
        std::iter::from_fn(|| self.waiting.pop_front_if(|syllable| syllable.begin_ms - LEAD_MS <= time_ms)).last()
    }
}
