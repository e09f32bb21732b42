//! Timings for the user's own sound: as given, or else from the text, or else from loudness alone.

use pml_assets::Samples;
use pml_model::{Phoneme, Sound, Speech};
use pml_schema::{Name, SpeechAudio};
use pml_speech::SILENCE;

use super::{Voiced, phoneme_id};
use crate::report::{Fault, Result};

/// By how much given timings may run past the sound, in milliseconds. Compressed formats blur a sound's length.
const OVERRUN_MS: u64 = 100;
/// Loudness is measured over windows this long, in milliseconds.
const WINDOW_MS: u32 = 40;
/// Shares of the loudest window's amplitude, below which a window is silence and above which it is an open vowel.
const QUIET: f32 = 0.08;
const LOUD: f32 = 0.5;

/// `guide` is the same text from the synthesiser.
pub(super) fn voice(
    samples: Samples,
    audio: &SpeechAudio,
    src: &Name,
    guide: Option<pml_speech::Speech>,
) -> Result<Voiced> {
    let dur = u32::try_from(samples.duration_ms()).unwrap_or(u32::MAX);
    let given: u64 = audio.phonemes.iter().map(|it| u64::from(it.dur)).sum();
    if given > u64::from(dur) + OVERRUN_MS {
        return Err(Fault::new(src.at, format_args!("`{src}` lasts {dur} ms, but its phonemes add up to {given} ms")));
    }
    if let Some(stated) = audio.dur.filter(|stated| u64::from(stated.abs_diff(dur)) > OVERRUN_MS) {
        let fault = Fault::new(src.at, format_args!("`{src}` lasts {dur} ms, but its `dur` is {stated} ms"));
        return Err(fault.with_help("leave `dur` out"));
    }
    let phoneme = |it: &pml_schema::Phoneme| {
        Ok(Phoneme { id: phoneme_id(&it.ref_id)?.into(), dur_ms: it.dur, stressed: it.ref_id.ends_with('1') })
    };
    let is_timed = !audio.phonemes.is_empty();
    let heard =
        if is_timed { audio.phonemes.iter().map(phoneme).collect::<Result<_>>()? } else { by_loudness(&samples) };
    let heard = lasting(heard, dur);
    let sound = Sound { rate: samples.rate, samples: samples.mono.into() };
    let speech = match guide {
        Some(guide) => guided(&guide, sound, heard, is_timed, dur),
        None => {
            let (text, words, marks, accompaniment) = Default::default();
            Speech { text, sound, phonemes: heard, words, marks, accompaniment }
        }
    };
    Ok(Voiced::new(speech, src.clone(), false))
}

/// Stretches the guide's words and marks over the part of the sound that is not silent, and unless `is_timed` its
/// phonemes too. Where the phonemes are the guide's own, each is matched to its like.
fn guided(guide: &pml_speech::Speech, sound: Sound, heard: Vec<Phoneme>, is_timed: bool, dur: u32) -> Speech {
    let from = spans(guide.phonemes.iter().map(|it| (it.name, it.duration_ms)));
    let to = spans(heard.iter().map(|it| (&*it.id, it.dur_ms)));
    let is_same = from.iter().map(|it| it.0).eq(to.iter().map(|it| it.0));
    let ends = |spans: &[Timed]| match (spans.first(), spans.last()) {
        (Some(first), Some(last)) if !is_same => vec![first.1[0], last.1[1]],
        _ => spans.iter().flat_map(|it| it.1).collect(),
    };
    let knots: Vec<(u32, u32)> =
        [(0, 0)].into_iter().chain(ends(&from).into_iter().zip(ends(&to))).chain([(guide.duration_ms, dur)]).collect();
    let warp = |ms: u32| {
        let next = knots.partition_point(|knot| knot.0 <= ms);
        let (Some(&(a, to_a)), Some(&(b, to_b))) = (knots.get(next - 1), knots.get(next)) else { return dur };
        to_a + (u64::from(to_b - to_a) * u64::from(ms - a) / u64::from(b - a)) as u32
    };
    let mut speech = super::speech(guide, sound, warp);
    if !is_timed && !from.is_empty() {
        // A guide that sounds from its first moment has no silence to stretch over that of the recording.
        speech.phonemes.insert(0, Phoneme { id: SILENCE.into(), dur_ms: warp(0), stressed: false });
        speech.phonemes = lasting(speech.phonemes, dur);
        return speech;
    }
    let mut stresses = guide.phonemes.iter().filter(|it| it.name != SILENCE).map(|it| it.stressed);
    speech.phonemes = heard.clone();
    for phoneme in speech.phonemes.iter_mut().filter(|it| is_same && &*it.id != SILENCE) {
        phoneme.stressed |= stresses.next().unwrap_or(false);
    }
    speech
}

/// A phoneme with its begin and end.
type Timed<'a> = (&'a str, [u32; 2]);

/// Leaves out silence.
fn spans<'a>(phonemes: impl Iterator<Item = (&'a str, u32)>) -> Vec<Timed<'a>> {
    let timed = phonemes.scan(0, |now, (name, dur)| {
        *now += dur;
        Some((name, [*now - dur, *now]))
    });
    timed.filter(|(name, _)| *name != SILENCE).collect()
}

/// Cut or filled with silence to last exactly `dur`, with none empty and no two silences in a row.
fn lasting(phonemes: Vec<Phoneme>, dur: u32) -> Vec<Phoneme> {
    let (mut fitted, mut left): (Vec<Phoneme>, u32) = (Vec::new(), dur);
    for mut phoneme in phonemes.into_iter().chain([Phoneme { id: SILENCE.into(), dur_ms: dur, stressed: false }]) {
        phoneme.dur_ms = phoneme.dur_ms.min(left);
        left -= phoneme.dur_ms;
        match fitted.last_mut() {
            Some(last) if &*last.id == SILENCE && last.id == phoneme.id => last.dur_ms += phoneme.dur_ms,
            _ if phoneme.dur_ms > 0 => fitted.push(phoneme),
            _ => {}
        }
    }
    fitted
}

fn by_loudness(samples: &Samples) -> Vec<Phoneme> {
    let start = |window: u64| (window * u64::from(WINDOW_MS) * u64::from(samples.rate) / 1000) as usize;
    let amplitude = |window: u64| {
        let part = samples.mono.get(start(window)..start(window + 1).min(samples.mono.len())).unwrap_or_default();
        (part.iter().map(|sample| sample * sample).sum::<f32>() / part.len().max(1) as f32).sqrt()
    };
    let amplitudes: Vec<f32> = (0..samples.duration_ms().div_ceil(WINDOW_MS.into())).map(amplitude).collect();
    // The floor keeps the hiss of an empty recording from counting as speech.
    let loudest = amplitudes.iter().copied().fold(0.01, f32::max);
    let shape = |amplitude: &f32| match amplitude / loudest {
        ..QUIET => SILENCE,
        LOUD.. => "aa",
        _ => "ax",
    };
    let runs = amplitudes.chunk_by(|a, b| shape(a) == shape(b));
    runs.map(|run| Phoneme { id: shape(&run[0]).into(), dur_ms: run.len() as u32 * WINDOW_MS, stressed: false })
        .collect()
}
