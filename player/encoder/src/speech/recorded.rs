//! Timings for the user's own sound: as given, or else found in the sound, with the help of its words if there are any.

use std::ops::Range;

use pml_assets::Samples;
use pml_messages::{Phoneme, Sound};
use pml_schema::{Name, Prosody, SpeechAudio, Timed};
use pml_speech::listen::{self, Anchor};
use pml_speech::{SILENCE, Voice};

use super::warp::Warp;
use super::{VisemeTrack, Voiced, Voices, matching, phoneme_id};
use crate::report::{Fault, Result};

/// By how much given timings may run past the sound, in milliseconds. Compressed formats blur a sound's length.
const OVERRUN_MS: u64 = 100;
/// Given timings may leave this much of the speech after them, or a quarter of the sound if that is more.
const UNTIMED_MS: u32 = 1000;

impl Voices {
    /// The volume of the user's own sound. Fails if the speech sets a level that only synthesis can give.
    pub(crate) fn own_volume(&self, own: &Voice, prosody: &Prosody) -> std::result::Result<f32, String> {
        let asked = self.adjusted(&Voice::default(), prosody);
        let levels = [("pitch", asked.pitch), ("range", asked.range), ("rate", asked.rate)];
        match levels.into_iter().find(|(_, factor)| *factor != 1.0) {
            Some((name, _)) => Err(format!("`{name}` shapes only synthesised speech, and this has its own sound")),
            None => Ok(self.adjusted(own, prosody).volume),
        }
    }
}

pub(crate) fn amplify(samples: &mut [f32], volume: f32) {
    for sample in samples {
        *sample = if volume > 1.0 { pml_speech::limit(*sample * volume) } else { *sample * volume };
    }
}

/// Whether timings that end at `end_ms` leave too much of a sound of `dur_ms` untimed. `speech_after` gives how many
/// milliseconds after them are not silent.
pub(crate) fn stop_early(end_ms: u32, dur_ms: u32, speech_after: impl FnOnce() -> u32) -> bool {
    // Seconds taken for milliseconds show in the shortest of sounds.
    let tolerated_ms = UNTIMED_MS.max(dur_ms / 4).min(end_ms.saturating_mul(20).max(100));
    dur_ms.saturating_sub(end_ms) > tolerated_ms && speech_after() > tolerated_ms
}

/// `sound` is `samples` at their volume. `guide` is the same text from the synthesiser; it is empty without a text.
pub(super) fn voice(
    samples: &Samples,
    sound: Sound,
    audio: &SpeechAudio,
    src: &Name,
    guide: &pml_speech::Speech,
) -> Result<Voiced> {
    let dur = u32::try_from(samples.duration_ms()).unwrap_or(u32::MAX);
    check_fit(samples, dur, audio, src)?;
    let phoneme = |it: &pml_schema::Phoneme| {
        Ok(Phoneme { id: phoneme_id(&it.ref_id)?.into(), dur_ms: it.dur, stressed: it.ref_id.ends_with('1') })
    };
    let mut phonemes = lasting(audio.phonemes.iter().map(phoneme).collect::<Result<_>>()?, dur);
    let anchors = anchors(guide, &audio.words, src)?;
    let sounding: Vec<_> = guide.phonemes.iter().filter(|it| it.name != SILENCE).collect();
    let span = |it: &pml_speech::Phoneme| it.begin_ms..it.begin_ms + it.duration_ms;

    let spans: Vec<_> = if !audio.phonemes.is_empty() {
        let matched = match_phonemes(&sounding, &mut phonemes);
        let word = |it: &Anchor| (guide.words[it.word].begin_ms..guide.words[it.word].end_ms, it.time_ms.clone());
        if anchors.is_empty() { matched } else { anchors.iter().map(word).collect() }
    } else if sounding.is_empty() {
        let heard =
            |it: pml_speech::Phoneme| Phoneme { id: it.name.into(), dur_ms: it.duration_ms, stressed: it.stressed };
        phonemes = lasting(listen::recognise(&samples.mono, samples.rate).into_iter().map(heard).collect(), dur);
        Vec::new()
    } else {
        let found = listen::align(guide, &samples.mono, samples.rate, &anchors);
        let ends = [0].into_iter().chain(found.iter().map(|time| time.end));
        let heard = sounding.iter().zip(&found).zip(ends).flat_map(|((it, time), last_end)| {
            let phoneme = Phoneme { id: it.name.into(), dur_ms: time.len() as u32, stressed: it.stressed };
            [silence(time.start.saturating_sub(last_end)), phoneme]
        });
        phonemes = lasting(heard.collect(), dur);
        sounding.iter().map(|it| span(it)).zip(found).collect()
    };
    let mut visemes = VisemeTrack::default();
    visemes.add(&audio.visemes).map_err(|cause| Fault::new(src.at, cause))?;
    if let Some(end_ms) = visemes.end_ms() {
        let misfit = Fault::new(src.at, format_args!("`{src}` lasts {dur} ms, but its visemes end at {end_ms} ms"));
        if u64::from(end_ms) > u64::from(dur) + OVERRUN_MS || visemes.seems_in_seconds() {
            return Err(misfit.with_help("times are in milliseconds; leave them out, and they are found in the sound"));
        }
        phonemes = lasting(visemes.overlay(0, phonemes), dur);
    }
    let mut speech = super::speech(guide, sound, &Warp::new(spans, (guide.duration_ms, dur)));
    speech.phonemes = phonemes;
    let mut voiced = Voiced::new(speech, src.clone(), None);
    voiced.audio.words = audio.words.clone();
    Ok(voiced)
}

fn check_fit(samples: &Samples, dur: u32, audio: &SpeechAudio, src: &Name) -> Result<()> {
    let misfit = |what: String| Fault::new(src.at, format_args!("`{src}` lasts {dur} ms, but {what}"));
    let phonemes_end: u64 = audio.phonemes.iter().map(|it| u64::from(it.dur)).sum();
    let words_end = audio.words.iter().map(|it| u64::from(it.begin) + u64::from(it.dur)).max();
    let ends = [
        ("its phonemes add up to", Some(phonemes_end).filter(|_| !audio.phonemes.is_empty())),
        ("its words end at", words_end),
    ];
    for (what, end) in ends.into_iter().filter_map(|(what, end)| Some((what, end?))) {
        if end > u64::from(dur) + OVERRUN_MS {
            return Err(misfit(format!("{what} {end} ms")));
        }
        if stop_early(end as u32, dur, || speech_after(samples, end as u32)) {
            let fault = misfit(format!("{what} {end} ms, and it goes on speaking after that"));
            return Err(fault.with_help("times are in milliseconds; leave them out, and they are found in the sound"));
        }
    }
    if let Some([before, word]) = audio.words.array_windows().find(|[before, word]| word.begin < before.begin) {
        let (name, begin) = (&word.name, word.begin);
        return Err(Fault::new(
            src.at,
            format_args!("the word `{name}` begins at {begin} ms, before `{}`", before.name),
        ));
    }
    match audio.dur.filter(|stated| u64::from(stated.abs_diff(dur)) > OVERRUN_MS) {
        Some(stated) => Err(misfit(format!("its `dur` is {stated} ms")).with_help("leave `dur` out")),
        None => Ok(()),
    }
}

/// How many milliseconds after `time_ms` are not silent.
fn speech_after(samples: &Samples, time_ms: u32) -> u32 {
    let heard = listen::recognise(&samples.mono, samples.rate).into_iter().filter(|it| it.name != SILENCE);
    heard.map(|it| (it.begin_ms + it.duration_ms).saturating_sub(it.begin_ms.max(time_ms))).sum()
}

/// The given words that are also the guide's. Others, such as "five dollars" for "$5", fall between these.
fn anchors(guide: &pml_speech::Speech, words: &[Timed], src: &Name) -> Result<Vec<Anchor>> {
    let plain = |word: &str| word.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let written: Vec<_> = guide.words.iter().map(|it| plain(&it.text)).collect();
    let pairs = matching::pairs(&written, &words.iter().map(|it| plain(&it.name)).collect::<Vec<_>>());
    if pairs.is_empty() && written.len().min(words.len()) > 1 {
        return Err(Fault::new(src.at, format_args!("none of the timed words of `{src}` is in its `<text>`")));
    }
    let anchor = |(word, given): (usize, usize)| {
        // Words that overlap a little are common. The later one wins.
        let next_begin = words.get(given + 1).map_or(u32::MAX, |next| next.begin);
        Anchor {
            word,
            time_ms: words[given].begin..words[given].begin.saturating_add(words[given].dur).min(next_begin),
        }
    };
    Ok(pairs.into_iter().map(anchor).filter(|it| !it.time_ms.is_empty()).collect())
}

/// The spans of the guide's phonemes that have their like among `given`, with those of their like, which also take
/// their stress. The first and the last that sound always go together.
fn match_phonemes(guide: &[&pml_speech::Phoneme], given: &mut [Phoneme]) -> Vec<(Range<u32>, Range<u32>)> {
    let timed = given.iter_mut().scan(0, |now, it| {
        *now += it.dur_ms;
        Some((*now - it.dur_ms..*now, it))
    });
    let mut given: Vec<_> = timed.filter(|(_, it)| &*it.id != SILENCE).collect();
    let (Some(first), Some(last), Some((head, _)), Some((tail, _))) =
        (guide.first(), guide.last(), given.first(), given.last())
    else {
        return Vec::new();
    };
    let point = |from: u32, to: u32| (from..from, to..to);
    let (start, end) = (point(first.begin_ms, head.start), point(last.begin_ms + last.duration_ms, tail.end));
    let names: Vec<&str> = guide.iter().map(|it| it.name).collect();
    let pairs = matching::pairs(&names, &given.iter().map(|(_, it)| &*it.id).collect::<Vec<_>>());
    let spans = pairs.into_iter().map(|(from, to)| {
        let (from, (time, to)) = (guide[from], &mut given[to]);
        to.stressed |= from.stressed;
        (from.begin_ms..from.begin_ms + from.duration_ms, time.clone())
    });
    [start].into_iter().chain(spans).chain([end]).collect()
}

fn silence(dur_ms: u32) -> Phoneme {
    Phoneme { id: SILENCE.into(), dur_ms, stressed: false }
}

/// Cut or filled with silence to last exactly `dur`, with none empty and no two silences in a row.
fn lasting(phonemes: Vec<Phoneme>, dur: u32) -> Vec<Phoneme> {
    let (mut fitted, mut left): (Vec<Phoneme>, u32) = (Vec::new(), dur);
    for mut phoneme in phonemes.into_iter().chain([silence(dur)]) {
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
