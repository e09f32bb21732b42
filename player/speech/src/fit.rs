//! Finds the rate at which a speech has a given length.

use crate::{Error, Phoneme, SILENCE, Speech, Voice};

/// So much of the difference is left to the silence at the speech's end, in milliseconds.
const TOLERANCE_MS: u32 = 20;
/// Where an engine's steps are coarse, that silence may shrink by this much.
const MOST_CUT_MS: u32 = 60;
const TRIES: usize = 8;

/// What `speak` gives for `voice` at the rate that makes it last exactly `duration_ms`. Breaks keep their lengths.
pub fn fitted(
    voice: &Voice,
    duration_ms: u32,
    speak: impl Fn(&Voice) -> Result<Speech, Error>,
) -> Result<Speech, Error> {
    if duration_ms > crate::MAX_DURATION_MS {
        return Err(Error::TooLong);
    }
    // Length is close to a straight line in the rate's inverse.
    let (mut slowness, mut last) = (1.0 / voice.clamped().rate, None::<(f32, f32)>);
    let mut best: Option<Speech> = None;
    for _ in 0..TRIES {
        let speech = speak(&Voice { rate: 1.0 / slowness, ..voice.clone() })?;
        let (own_ms, off_ms) = (speech.duration_ms, speech.duration_ms.abs_diff(duration_ms));
        if speech.words.is_empty() && own_ms <= duration_ms || off_ms <= TOLERANCE_MS && !speech.words.is_empty() {
            return Ok(ending_at(speech, duration_ms));
        }
        let slope = last.map(|(before, ms)| (own_ms as f32 - ms) / (slowness - before)).filter(|slope| *slope > 0.0);
        let step = (duration_ms as f32 - own_ms as f32) / slope.unwrap_or(own_ms as f32 / slowness);
        let next = (slowness + step).clamp(0.25, 4.0);
        if next == slowness {
            return Err(Error::DoesNotFit { wanted_ms: duration_ms, nearest_ms: own_ms });
        }
        let is_better = best.as_ref().is_none_or(|best| off_ms < best.duration_ms.abs_diff(duration_ms));
        if is_better && own_ms <= duration_ms + MOST_CUT_MS && !speech.words.is_empty() {
            best = Some(speech);
        }
        last = Some((slowness, own_ms as f32));
        slowness = next;
    }
    let nearest_ms = last.map_or(0, |(_, ms)| ms as u32);
    best.map(|best| ending_at(best, duration_ms)).ok_or(Error::DoesNotFit { wanted_ms: duration_ms, nearest_ms })
}

/// A speech with words ends in more silence than is ever taken from it.
fn ending_at(mut speech: Speech, duration_ms: u32) -> Speech {
    let begin_ms = speech.phonemes.pop_if(|last| last.name == SILENCE).map_or(speech.duration_ms, |it| it.begin_ms);
    if duration_ms > begin_ms {
        speech.phonemes.push(Phoneme { name: SILENCE, begin_ms, duration_ms: duration_ms - begin_ms, stressed: false });
    }
    speech.marks.iter_mut().for_each(|mark| mark.time_ms = mark.time_ms.min(duration_ms));
    speech.duration_ms = duration_ms;
    speech.sound.len = (u64::from(duration_ms) * u64::from(speech.sound.rate) / 1000) as usize;
    speech
}
