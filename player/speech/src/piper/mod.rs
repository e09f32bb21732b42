//! The default neural engine: Piper voices, run by rten.

mod accent;
mod config;
mod network;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

pub(crate) use config::{Config, config_path};
use fastrand::Rng;
use pml_budget::{Budget, Reservation};

use crate::contour::Contour;
use crate::engine::{Clause, Engine, loudness_gain, next_serial};
use crate::english::{Accent, English};
use crate::espeak::{Espeak, Notation, with_given_phonemes};
use crate::fold::Token;
use crate::semaphore::Semaphore;
use crate::units::{self, Input, Unit};
use crate::{Error, Installed, Voice, language, lock, pitch};
use network::{Frames, Network, Symbols};

/// The longest input of a model, whose attention takes memory by its square. Sixty long words have about 1,000 ids.
const MAX_IDS: usize = 1200;
/// A model's boundaries between phonemes lie this long after those in its sound. docs/speech.md has the measurement.
const LATENESS_SECONDS: f64 = 0.015;
/// Sound is made in pieces of these many frames, and then of the last size: small ones start soon, large ones cost less.
const PIECE_FRAMES: [usize; 3] = [32, 64, 128];
/// Spoken once on loading, to learn the voice's loudness and pitch. Most languages have these sounds.
const TRIAL: &str = "ðə mˈɔːnɪŋ nˈuːz ɪz ɒn tədˈeɪ.";

/// Clauses that are timed at once. Decoding has permits of its own, so that new speeches never starve one that plays.
static TIMING: Semaphore = Semaphore::new(4);

/// A loaded model, which all its speakers share.
pub(crate) struct Piper {
    file: Installed,
    version: Option<Version>,
    serial: u64,
    config: Config,
    network: Network,
    english: English,
    calibrations: Mutex<HashMap<u32, Calibration>>,
    budget: Budget,
    _held: Reservation,
}

/// The length and the time of change of a model's file, and of its settings.
type Version = [(u64, SystemTime); 2];

#[derive(Clone, Copy)]
struct Calibration {
    /// Samples a frame.
    hop: usize,
    gain: f32,
    mean_pitch_hz: f32,
}

#[derive(Clone)]
pub(crate) struct PiperSpeaker {
    piper: Arc<Piper>,
    number: u32,
    calibration: Calibration,
}

fn version(file: &Installed) -> Option<Version> {
    let of = |path: &std::path::Path| path.metadata().and_then(|it| Ok((it.len(), it.modified()?))).ok();
    Some([of(&file.path)?, of(&config_path(&file.path))?])
}

impl Piper {
    pub fn load(file: Installed, english: English, budget: &Budget) -> Result<Self, Error> {
        let version = version(&file);
        let bytes = version.map_or(0, |[(model, _), (settings, _)]| (model + 16 * settings) as usize);
        // While it loads, the file is held once as it is and twice parsed.
        let mut held = budget.reserve(3 * bytes, format_args!("the voice `{}`", file.name))?;
        let unusable = |cause| Error::Unusable { voice: file.name.clone(), cause };
        let config = Config::read(&config_path(&file.path)).map_err(unusable)?;
        let network = Network::load(&file.path).map_err(unusable)?;
        held.shrink_to(bytes + bytes / 8);
        let (serial, calibrations, budget) = (next_serial(), Mutex::default(), budget.clone());
        let piper = Self { file, version, serial, config, network, english, calibrations, budget, _held: held };
        piper.units(&[Token { name: "1".into(), ..Token::default() }], &Voice::default())?;
        Ok(piper)
    }

    /// False once its files have been replaced. One that has been removed goes on speaking.
    pub fn is_current(&self) -> bool {
        version(&self.file).is_none_or(|now| Some(now) == self.version)
    }

    /// The speaker with this name or number; the first without one.
    pub fn speaker(self: &Arc<Self>, name: Option<&str>) -> Result<PiperSpeaker, Error> {
        let number = self.config.speaker(name).map_err(|cause| self.unusable(cause))?;
        let known = lock(&self.calibrations).get(&number).copied();
        let calibration = known.map_or_else(|| self.calibrate(number), Ok).map_err(|cause| self.unusable(cause))?;
        lock(&self.calibrations).insert(number, calibration);
        Ok(PiperSpeaker { piper: self.clone(), number, calibration })
    }

    fn unusable(&self, cause: String) -> Error {
        Error::Unusable { voice: self.file.name.clone(), cause }
    }

    fn calibrate(&self, speaker: u32) -> Result<Calibration, String> {
        let _turn = TIMING.acquire();
        let (mut rng, rate) = (Rng::with_seed(0), self.config.audio.sample_rate);
        let input = self.input(&[Unit::pause(TRIAL.into(), 1.0)]);
        let symbols = self.network.time(speaker, &input.ids, &self.config.inference, &mut rng)?;
        let frames =
            symbols.spread(&input.frame_counts(&symbols.durations), self.config.inference.noise_scale, &mut rng);
        let sound = if frames.count > 0 { self.network.decode(speaker, &frames, 0..frames.count)? } else { Vec::new() };
        if sound.is_empty() {
            return Err("it makes no sound".into());
        }
        let (gain, mean_pitch_hz) = (loudness_gain(&sound, rate), pitch::median_hz(&sound, rate));
        Ok(Calibration { hop: sound.len() / frames.count, gain, mean_pitch_hz })
    }

    /// `None` if there are too many for one clause.
    fn units(&self, tokens: &[Token], voice: &Voice) -> Result<Option<Vec<Unit>>, Error> {
        let name = self.config.espeak.voice.as_str();
        let words = if language::primary(name) == "en" {
            let accent = if name.starts_with("en-us") { Accent::American } else { Accent::British };
            Some(accent::words(&self.english.pronounce(tokens, accent), accent))
        } else {
            let espeak = Espeak::new(name);
            let words = espeak.words(tokens, Notation::IPA).map_err(|cause| espeak.error(&self.file.name, cause))?;
            words.map(|words| with_given_phonemes(words, tokens))
        };
        Ok(words.map(|words| units::of_clause(words, tokens, voice)))
    }

    /// A pad goes with the symbol after it.
    fn input(&self, units: &[Unit]) -> Input {
        let padded = |symbol: char| match self.config.ids(symbol) {
            ids if ids.is_empty() => ids,
            ids => [self.config.ids('_'), ids].concat(),
        };
        // Piper has learnt one letter decomposed, and the tone 3 as espeak-ng writes it.
        let ids = |symbol| match symbol {
            'ç' => [padded('c'), padded('\u{327}')].concat(),
            '3' => padded('ɜ'),
            _ => padded(symbol),
        };
        Input::new(self.config.ids('^'), units, padded('$'), ids)
    }
}

impl PiperSpeaker {
    fn pieces(self, symbols: Symbols, counts: Vec<usize>, mut rng: Rng) -> impl Iterator<Item = Vec<f32>> {
        let (mut symbols, mut frames) = (Some(symbols), None::<Frames>);
        let (mut done, mut sizes) = (0, PIECE_FRAMES.into_iter().chain(std::iter::repeat(PIECE_FRAMES[2])));
        std::iter::from_fn(move || {
            if let Some(symbols) = symbols.take() {
                frames = Some(symbols.spread(&counts, self.piper.config.inference.noise_scale, &mut rng));
            }
            let range = done..(done + sizes.next()?).min(frames.as_ref()?.count);
            done = range.end;
            let sound = self.piper.network.decode(self.number, frames.as_ref()?, range);
            frames.take_if(|frames| done == frames.count);
            let sound = sound
                .inspect_err(|cause| log::error!("the voice `{}` fell silent: {cause}", self.piper.file.name))
                .ok()?;
            Some(sound.into_iter().map(|sample| sample * self.calibration.gain).collect())
        })
    }
}

impl Engine for PiperSpeaker {
    fn identity(&self) -> (u64, u32) {
        (self.piper.serial, self.number)
    }

    fn sample_rate(&self) -> u32 {
        self.piper.config.audio.sample_rate
    }

    fn pitch_hz(&self) -> f32 {
        self.calibration.mean_pitch_hz
    }

    fn language(&self) -> String {
        language::primary(&self.piper.config.espeak.voice)
    }

    fn voice(&self, tokens: &[Token], voice: &Voice) -> Result<Option<Clause>, Error> {
        let (piper, _turn) = (&self.piper, TIMING.acquire());
        let Some(units) = piper.units(tokens, voice)? else { return Ok(None) };
        if units.is_empty() {
            return Ok(Some(Clause::silent()));
        }
        let input = piper.input(&units);
        let ids = &input.ids;
        if ids.len() > MAX_IDS {
            return Ok(None);
        }
        let _attention = piper.budget.reserve(64 * ids.len().pow(2), "the speech")?;
        // From the clause's own phonemes, so that it sounds the same whatever is said around it.
        let seed = ids.iter().fold(voice.seed, |seed, &id| Rng::with_seed(seed ^ id as u64).u64(..));
        let mut rng = Rng::with_seed(seed);
        let symbols = piper.network.time(self.number, ids, &piper.config.inference, &mut rng);
        let symbols = symbols.map_err(|cause| piper.unusable(cause))?;
        let counts = input.frame_counts(&symbols.durations);
        if counts.iter().all(|&count| count == 0) {
            return Ok(Some(Clause::silent()));
        }

        let (rate, Calibration { hop, mean_pitch_hz, .. }) = (self.sample_rate(), self.calibration);
        let phones = input.phones(&counts, hop as f64 / f64::from(rate), LATENESS_SECONDS / f64::from(voice.rate));
        let sound = self.clone().pieces(symbols, counts, rng);
        let sound = Contour::of_clause(&phones, tokens, voice).shape(sound, rate, mean_pitch_hz);
        Ok(Some(Clause::new(phones, rate, mean_pitch_hz * voice.pitch, sound)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[ignore = "needs Ada's and Ben's voices"]
    fn sound_made_in_pieces_has_no_seams() {
        let voices = crate::installed(&[std::env::var_os("PML_VOICES").expect("PML_VOICES is set").into()]);
        assert!(!voices.is_empty());
        for file in voices.into_iter().filter(|voice| !voice.is_kokoro) {
            let english = crate::diphone::Diphone::new().unwrap().english;
            let piper = Piper::load(file.clone(), english, &Budget::default()).unwrap();
            let gain = piper.calibrate(0).unwrap().gain;
            let (mut rng, input) = (Rng::with_seed(1), piper.input(&[Unit::pause(TRIAL.into(), 1.0)]));
            let symbols = piper.network.time(0, &input.ids, &piper.config.inference, &mut rng).unwrap();
            let frames = symbols.spread(&input.frame_counts(&symbols.durations), 0.667, &mut rng);
            let decode = |range| piper.network.decode(0, &frames, range).unwrap();
            let (whole, pieces) = (decode(0..frames.count), [decode(0..50), decode(50..frames.count)].concat());
            let worst = whole.iter().zip(&pieces).map(|(a, b)| (a - b).abs() * gain).fold(0.0, f32::max);
            assert!(whole.len() == pieces.len() && worst < 2e-3, "{}: {worst}", file.name);
        }
    }
}
