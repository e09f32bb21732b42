//! The embedded engine: Flite's `kal16` diphones, one man's recordings made into seven voices.
//!
//! A shorter vocal tract raises every formant by one factor, and so does playing a recording faster. The women's
//! voices are therefore synthesised too slow and too low by that factor, and declared to have a higher sample rate.

mod utterance;

use std::sync::Arc;

use flite_rs::value::Value;
use flite_rs::{ResynthType, Utterance, VoiceParams};

use crate::contour::Contour;
use crate::engine::{Clause, Engine, loudness_gain};
use crate::english::{Accent, English, Word};
use crate::fold::Token;
use crate::{Error, Speaker, Voice};

/// How a yes-or-no question ends, as a multiple of the mean pitch.
const QUESTION_RISE: f32 = 1.3;
/// More than any clause of prose has. The sound of a clause is made in one go.
const MAX_PHONES: usize = 560;
const OPEN_QUESTION_WORDS: [&str; 9] = ["what", "why", "who", "whom", "whose", "where", "when", "which", "how"];

struct Timbre {
    /// Its ratio to the recordings' 16 kHz is the formant shift.
    sample_rate: u32,
    pitch_hz: f32,
    /// The melody's intervals as a multiple of the original speaker's, who is flat.
    range: f32,
    rate: f32,
}

fn timbre(speaker: Speaker) -> Timbre {
    match speaker {
        Speaker::Ada => Timbre { sample_rate: 18_000, pitch_hz: 178.0, range: 1.35, rate: 0.97 },
        Speaker::Ben => Timbre { sample_rate: 16_000, pitch_hz: 104.0, range: 1.3, rate: 1.0 },
        Speaker::Mei => Timbre { sample_rate: 19_000, pitch_hz: 208.0, range: 1.45, rate: 1.02 },
        Speaker::Rosa => Timbre { sample_rate: 17_400, pitch_hz: 156.0, range: 1.4, rate: 0.87 },
        Speaker::Omar => Timbre { sample_rate: 15_400, pitch_hz: 122.0, range: 1.15, rate: 0.88 },
        Speaker::Lily => Timbre { sample_rate: 21_000, pitch_hz: 268.0, range: 1.4, rate: 0.98 },
        Speaker::Sam => Timbre { sample_rate: 20_000, pitch_hz: 238.0, range: 1.3, rate: 1.0 },
    }
}

#[derive(Clone)]
pub(crate) struct Diphone {
    pub english: English,
    speaker: Speaker,
    recordings: Arc<flite_rs::Voice>,
}

impl Diphone {
    pub fn new() -> Result<Self, Error> {
        let recordings = flite_rs::Voice::parse(flite_rs::KAL16_VOICE_DATA);
        let recordings = recordings.map_err(|error| Error::Damaged(error.to_string()))?;
        Ok(Self {
            english: English(
                flite_rs::Engine::try_new().map_err(|error| Error::Damaged(error.to_string()))?.language(),
            ),
            speaker: Speaker::default(),
            recordings: recordings.into(),
        })
    }

    pub fn of(&self, speaker: Speaker) -> Self {
        Self { speaker, ..self.clone() }
    }
}

impl Engine for Diphone {
    fn identity(&self) -> (u64, u32) {
        (0, self.speaker as u32)
    }

    fn sample_rate(&self) -> u32 {
        timbre(self.speaker).sample_rate
    }

    fn pitch_hz(&self) -> f32 {
        timbre(self.speaker).pitch_hz
    }

    fn language(&self) -> String {
        "en".into()
    }

    fn voice(&self, tokens: &[Token], voice: &Voice) -> Result<Option<Clause>, Error> {
        let timbre = timbre(self.speaker);
        let shift = timbre.sample_rate as f32 / self.recordings.sample_rate as f32;
        let native = self.recordings.params();
        let params = VoiceParams {
            duration_stretch: native.duration_stretch * shift / timbre.rate,
            // The fixed-point filter wraps around on the loud peaks that a raised pitch brings.
            resynth_type: ResynthType::Float,
            ..native
        };
        let words = self.english.pronounce(tokens, Accent::American);
        if words.is_empty() {
            return Ok(Some(Clause::silent()));
        }
        if words.iter().map(|word| word.sounds.len()).sum::<usize>() > MAX_PHONES {
            return Ok(None);
        }
        let mut utterance = utterance::analyse(&words, &self.english.0, &params);
        let rate = |word: &Word| voice.levels_of(&tokens[word.token]).rate;
        let phones = utterance::retime(&mut utterance, &words, rate, shift);
        let contour = Contour::of_clause(&phones, tokens, voice);
        let rise = is_closed_question(tokens).then_some(QUESTION_RISE);
        transpose(&mut utterance, native.int_f0_target_mean, &timbre, shift, &contour, rise);

        let recordings = self.recordings.clone();
        let sound = std::iter::once_with(move || {
            let audio = flite_rs::voice::synthesise(&recordings, &utterance, &params);
            let samples: Vec<f32> = audio.samples.iter().map(|&sample| f32::from(sample) / 32768.0).collect();
            let gain = loudness_gain(&samples, timbre.sample_rate);
            samples.into_iter().map(|sample| sample * gain).collect()
        });
        Ok(Some(Clause::new(
            phones,
            timbre.sample_rate,
            timbre.pitch_hz * voice.pitch,
            contour.amplify(sound, timbre.sample_rate),
        )))
    }
}

fn is_closed_question(tokens: &[Token]) -> bool {
    let opens = |token: &Token| {
        let stem = token.name.split('\'').next().unwrap_or_default();
        OPEN_QUESTION_WORDS.iter().any(|word| stem.eq_ignore_ascii_case(word))
    };
    let last_phrase = tokens.split_inclusive(|token| token.punctuation == Some(',')).next_back().unwrap_or_default();
    tokens.last().is_some_and(|token| token.punctuation == Some('?'))
        && !tokens.first().is_some_and(opens)
        && !last_phrase.first().is_some_and(opens)
}

/// Moves the melody from `from_hz` to the pitch of `timbre`, for sound that is played `shift` times as fast. Flite's own
/// pitch setting would change the melody's shape too. `rise` lifts the end of the last syllable.
fn transpose(
    utterance: &mut Utterance,
    from_hz: f32,
    timbre: &Timbre,
    shift: f32,
    contour: &Contour,
    rise: Option<f32>,
) {
    let targets: Vec<_> = utterance.iter_relation("Target").collect();
    for (index, &target) in targets.iter().enumerate() {
        let levels = contour.at(f64::from(utterance.feature_f32(target, "pos") / shift));
        // The last three targets are the last vowel, the end of its syllable and the end of the closing pause.
        let interval = match (rise, targets.len() - index) {
            (Some(rise), 1 | 2) => rise.powf(levels.range),
            // Half of the rise is over by mid-vowel, since the voice fades toward the end.
            (Some(rise), 3) => rise.powf(levels.range / 2.0),
            _ => (utterance.feature_f32(target, "f0") / from_hz).powf(timbre.range * levels.range),
        };
        let to_hz = timbre.pitch_hz * levels.pitch / shift;
        utterance.set_feature(target, "f0", Value::Float((to_hz * interval).clamp(45.0, 500.0)));
    }
}
