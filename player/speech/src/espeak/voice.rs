//! espeak-ng as a voice. The program tells no times, so its phonemes are found in its sound.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::{Espeak, Notation, written};
use crate::contour::Contour;
use crate::engine::{Clause, Engine, Phone, loudness_gain};
use crate::fold::Token;
use crate::pitch::{self, Shifter};
use crate::units::{self, Unit};
use crate::{Error, Speaker, Voice, language, listen};

const NAME: &str = "espeak";
/// At rate 1, and the least and the most that the program takes.
const WORDS_A_MINUTE: [f32; 3] = [160.0, 80.0, 400.0];
const WAV_HEADER_BYTES: usize = 44;

#[derive(Clone)]
pub(crate) struct EspeakVoice {
    program: Espeak,
    language: String,
    sample_rate: u32,
    pitch_hz: f32,
}

impl EspeakVoice {
    /// Has it speak once.
    pub fn new(language: &str, speaker: Speaker) -> Result<Self, Error> {
        let variant = match speaker {
            Speaker::Ada | Speaker::Rosa | Speaker::Sam => "+f2",
            Speaker::Ben => "",
            Speaker::Mei | Speaker::Lily => "+f4",
            Speaker::Omar => "+m3",
        };
        let program = Espeak(Espeak::new(language).0 + variant);
        let (samples, sample_rate) = say(&program, "1 2 3 4 5.", 1.0).map_err(|cause| program.error(NAME, cause))?;
        let pitch_hz = pitch::median_hz(&samples, sample_rate);
        Ok(Self { program, language: language::primary(language), sample_rate, pitch_hz })
    }
}

/// The samples, and how many of them are a second.
fn say(program: &Espeak, text: &str, rate: f32) -> Result<(Vec<f32>, u32), String> {
    let speed = (WORDS_A_MINUTE[0] * rate).round().to_string();
    let wav = program.run(&["--stdin", "--stdout", "-s", &speed], &format!("{text}\n"))?;
    let (header, data) = wav.split_at_checked(WAV_HEADER_BYTES).ok_or("it makes no sound")?;
    let sample_rate = u32::from_le_bytes([header[24], header[25], header[26], header[27]]);
    if !header.starts_with(b"RIFF") || !(8000..=96_000).contains(&sample_rate) {
        return Err("its answer is no sound".into());
    }
    let samples = data.as_chunks().0.iter().map(|&bytes| f32::from(i16::from_le_bytes(bytes)) / 32768.0);
    Ok((samples.collect(), sample_rate))
}

/// Each unit that sounds, with silence wherever one does not begin at the end of the last.
fn timed(units: &[Unit], samples: &[f32], sample_rate: u32) -> Vec<Phone> {
    let sounding = units.iter().map(|unit| unit.phone).filter(|phone| phone.token.is_some());
    let mut phones: Vec<Phone> = Vec::new();
    for (phone, span) in sounding.zip(listen::align_units(units, samples, sample_rate)) {
        let [begin, end] = [span.start, span.end].map(|ms| f64::from(ms) / 1000.0);
        if begin > phones.last().map_or(0.0, |last| last.end) {
            phones.push(Phone::silence(begin));
        }
        phones.push(Phone { end, ..phone });
    }
    phones.push(Phone::silence(samples.len() as f64 / f64::from(sample_rate)));
    phones
}

impl Engine for EspeakVoice {
    fn identity(&self) -> (u64, u32) {
        let mut hasher = DefaultHasher::new();
        self.program.0.hash(&mut hasher);
        (hasher.finish(), u32::MAX)
    }

    fn sample_rate(&self) -> u32 {
        self.sample_rate
    }

    fn pitch_hz(&self) -> f32 {
        self.pitch_hz
    }

    fn language(&self) -> String {
        self.language.clone()
    }

    fn voice(&self, tokens: &[Token], voice: &Voice) -> Result<Option<Clause>, Error> {
        let failed = |cause| self.program.error(NAME, cause);
        let Some(words) = self.program.words(tokens, Notation::IPA).map_err(failed)? else { return Ok(None) };
        let units = units::of_clause(words, tokens, voice);
        if units.is_empty() {
            return Ok(Some(Clause::silent()));
        }
        let [usual, least, most] = WORDS_A_MINUTE;
        let own_rate = (usual * voice.rate).round().clamp(least, most) / usual;
        let (mut samples, rate) = say(&self.program, &written(tokens), own_rate).map_err(failed)?;
        let gain = loudness_gain(&samples, rate);
        samples.iter_mut().for_each(|sample| *sample *= gain);

        // What the program's one speed leaves of each token's is done by stretching the sound.
        let mut phones = timed(&units, &samples, rate);
        let (mut stretch, mut token) = (vec![(0.0, 0.0)], 0);
        for phone in &mut phones {
            token = phone.token.unwrap_or(token);
            let (end, original_end) = stretch[stretch.len() - 1];
            let factor = f64::from(own_rate / voice.levels_of(&tokens[token]).rate);
            let original = std::mem::replace(&mut phone.end, end);
            phone.end += (original - original_end).max(0.0) * factor;
            stretch.push((phone.end, original.max(original_end)));
        }
        let contour = Contour::of_clause(&phones, tokens, voice);
        let (sound, pitch_hz) = (std::iter::once(samples), self.pitch_hz * voice.pitch);
        if stretch.iter().all(|(end, original)| (end - original).abs() < 0.001) {
            return Ok(Some(Clause::new(phones, rate, pitch_hz, contour.shape(sound, rate, self.pitch_hz))));
        }
        let stretched = Shifter::new(sound, rate, self.pitch_hz, contour.clone()).stretched(stretch);
        Ok(Some(Clause::new(phones, rate, pitch_hz, contour.amplify(stretched, rate))))
    }
}
