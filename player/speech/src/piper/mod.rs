//! The neural engine: Piper voices, run by rten.

mod accent;
mod config;
mod espeak;
mod network;
mod semaphore;

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

pub(crate) use config::{Config, config_path};
use fastrand::Rng;
use pml_budget::{Budget, Reservation};

use crate::engine::{Clause, Engine, Phone, loudness_gain};
use crate::english::English;
use crate::fold::Token;
use crate::pitch::{self, Shifter};
use crate::{Error, Installed, SILENCE, Voice, lock};
use accent::Accent;
use network::{Frames, Network, Symbols};
use semaphore::Semaphore;

/// The longest input of a model, whose attention takes memory by its square. Sixty long words have about 1,000 ids.
const MAX_IDS: usize = 1200;
/// A model's boundaries between phonemes lie this long after those in its sound. docs/speech.md has the measurement.
const LATENESS_SECONDS: f64 = 0.015;
/// The sound before a pause goes on for this long into the time that a model gives to the pause.
const OVERHANG_SECONDS: f64 = 0.08;
/// A shorter gap between words is no pause, and is shared between the sounds around it.
const LEAST_PAUSE_SECONDS: f64 = 0.14;
/// Sound is made in pieces of these many frames, and then of the last size: small ones start soon, large ones cost less.
const PIECE_FRAMES: [usize; 3] = [32, 64, 128];
/// Spoken once on loading, to learn the voice's loudness and pitch. Most languages have these sounds.
const TRIAL: &str = "ðə mˈɔːnɪŋ nˈuːz ɪz ɒn tədˈeɪ.";

/// Clauses that are timed at once. Decoding has permits of its own, so that new speeches never starve one that plays.
static TIMING: Semaphore = Semaphore::new(4);

/// One phoneme or pause, as the model reads it.
struct Unit {
    /// IPA, with the stress mark before it.
    symbols: String,
    /// Its end is yet to be found.
    phone: Phone,
}

impl Unit {
    fn pause(symbols: String) -> Self {
        Self { symbols, phone: Phone { name: SILENCE, end: 0.0, token: None, stressed: false } }
    }
}

/// A loaded model, which all its speakers share.
pub(crate) struct Piper {
    file: Installed,
    version: Option<Version>,
    /// No other model has had this number, and none has 0.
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
        static LOADED: AtomicU64 = AtomicU64::new(1);
        let version = version(&file);
        let bytes = version.map_or(0, |[(model, _), (settings, _)]| (model + 16 * settings) as usize);
        // While it loads, the file is held once as it is and twice parsed.
        let mut held = budget.reserve(3 * bytes, format_args!("the voice `{}`", file.name))?;
        let unusable = |cause| Error::Unusable { voice: file.name.clone(), cause };
        let config = Config::read(&config_path(&file.path)).map_err(unusable)?;
        let network = Network::load(&file.path).map_err(unusable)?;
        held.shrink_to(bytes + bytes / 8);
        let (serial, calibrations, budget) = (LOADED.fetch_add(1, Ordering::Relaxed), Mutex::default(), budget.clone());
        let piper = Self { file, version, serial, config, network, english, calibrations, budget, _held: held };
        piper.units(&[Token { name: "1".into(), ..Token::default() }])?;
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
        let (ids, _) = self.ids(&[Unit::pause(TRIAL.into())]);
        let symbols = self.network.time(speaker, &ids, &self.config.inference, &mut rng)?;
        let frames = symbols.spread(&frame_counts(&symbols, 1.0), self.config.inference.noise_scale, &mut rng);
        let sound = if frames.count > 0 { self.network.decode(speaker, &frames, 0..frames.count)? } else { Vec::new() };
        if sound.is_empty() {
            return Err("it makes no sound".into());
        }
        let (gain, mean_pitch_hz) = (loudness_gain(&sound, rate), pitch::median_hz(&sound, rate));
        Ok(Calibration { hop: sound.len() / frames.count, gain, mean_pitch_hz })
    }

    fn accent(&self) -> Option<Accent> {
        Accent::of(&self.config.espeak.voice)
    }

    /// `None` if there are too many for one clause.
    fn units(&self, tokens: &[Token]) -> Result<Option<Vec<Unit>>, Error> {
        let language = &self.config.espeak.voice;
        let words = match self.accent() {
            Some(accent) => Some(accent.words(&self.english.pronounce(tokens), tokens)),
            None => espeak::words(tokens, language).map_err(|cause| Error::NoPhonemes {
                voice: self.file.name.clone(),
                language: language.clone(),
                cause,
            })?,
        };
        let Some(words) = words else { return Ok(None) };
        let token_of = |word: &Vec<Unit>| word.last().and_then(|unit| unit.phone.token);
        let mut words = words.into_iter().filter(|word| !word.is_empty()).peekable();
        let mut units: Vec<Unit> = Vec::new();
        while let Some(mut word) = words.next() {
            let (token, next) = (token_of(&word), words.peek().and_then(token_of));
            if units.last().is_some_and(|last| last.phone.token.is_some()) {
                units.push(Unit::pause(" ".into()));
            }
            units.append(&mut word);
            match (token.filter(|_| token != next).and_then(|token| tokens[token].punctuation), next) {
                (Some(mark), Some(_)) => units.push(Unit::pause(format!("{mark} "))),
                // Models trail off or babble without a closing mark.
                (mark, None) => units.push(Unit::pause(mark.unwrap_or('.').into())),
                (None, Some(_)) => {}
            }
        }
        Ok(Some(units))
    }

    /// The model's input, and for each unit the number of ids up to its end. A pad goes with the symbol after it.
    fn ids(&self, units: &[Unit]) -> (Vec<i32>, Vec<usize>) {
        let (mut ids, pad) = (self.config.ids('^'), self.config.ids('_'));
        let mut ends = vec![ids.len()];
        for unit in units {
            for symbol in unit.symbols.chars().map(|symbol| self.config.ids(symbol)).filter(|ids| !ids.is_empty()) {
                ids.extend(pad.iter().chain(&symbol));
            }
            ends.push(ids.len());
        }
        ids.extend(pad.iter().chain(&self.config.ids('$')));
        (ids, ends)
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

/// Whole frames for each id at `rate`. Rounding errors do not add up.
fn frame_counts(symbols: &Symbols, rate: f32) -> Vec<usize> {
    let (mut exact, mut whole) = (0.0, 0);
    let count = |frames: &f32| {
        exact += frames / rate;
        let before = std::mem::replace(&mut whole, exact.round() as usize);
        whole - before
    };
    symbols.durations.iter().map(count).collect()
}

/// Moves the model's boundaries to where they are in its sound.
fn corrected(timed: impl Iterator<Item = Phone>, rate: f64) -> Vec<Phone> {
    let mut timed =
        timed.map(|phone| Phone { end: (phone.end - LATENESS_SECONDS / rate).max(0.0), ..phone }).peekable();
    let mut phones: Vec<Phone> = Vec::new();
    while let Some(phone) = timed.next() {
        if let (None, Some(before)) = (phone.token, phones.last_mut()) {
            let gap = phone.end - before.end;
            if gap < LEAST_PAUSE_SECONDS / rate && timed.peek().is_some() {
                before.end += gap / 2.0;
                continue;
            }
            before.end += gap.min(OVERHANG_SECONDS / rate);
        }
        phones.push(phone);
    }
    phones
}

impl Engine for PiperSpeaker {
    fn identity(&self) -> (u64, u32) {
        (self.piper.serial, self.number)
    }

    fn sample_rate(&self) -> u32 {
        self.piper.config.audio.sample_rate
    }

    fn is_english(&self) -> bool {
        self.piper.accent().is_some()
    }

    fn voice(&self, tokens: &[Token], voice: &Voice) -> Result<Option<Clause>, Error> {
        let (piper, _turn) = (&self.piper, TIMING.acquire());
        let silent = || Ok(Some(Clause::new(Vec::new(), std::iter::empty())));
        let Some(units) = piper.units(tokens)? else { return Ok(None) };
        if units.is_empty() {
            return silent();
        }
        let (ids, ends) = piper.ids(&units);
        if ids.len() > MAX_IDS {
            return Ok(None);
        }
        let _attention = piper.budget.reserve(64 * ids.len().pow(2), "the speech")?;
        // From the clause's own phonemes, so that it sounds the same whatever is said around it.
        let seed = ids.iter().fold(voice.seed, |seed, &id| Rng::with_seed(seed ^ id as u64).u64(..));
        let mut rng = Rng::with_seed(seed);
        let symbols = piper.network.time(self.number, &ids, &piper.config.inference, &mut rng);
        let symbols = symbols.map_err(|cause| piper.unusable(cause))?;
        let counts = frame_counts(&symbols, voice.rate);
        if counts.iter().all(|&count| count == 0) {
            return silent();
        }

        let (rate, Calibration { hop, mean_pitch_hz, .. }) = (self.sample_rate(), self.calibration);
        let seconds = |end: usize| (counts[..end].iter().sum::<usize>() * hop) as f64 / f64::from(rate);
        let phones = std::iter::once(Unit::pause(String::new())).chain(units).zip(ends);
        let phones = corrected(phones.map(|(unit, end)| Phone { end: seconds(end), ..unit.phone }), voice.rate.into());
        let sound = self.clone().pieces(symbols, counts, rng);
        Ok(Some(match (voice.pitch, voice.range) {
            (1.0, 1.0) => Clause::new(phones, sound),
            (pitch, range) => Clause::new(phones, Shifter::new(sound, rate, mean_pitch_hz, pitch, range)),
        }))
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
        for file in voices {
            let english = crate::diphone::Diphone::new().unwrap().english;
            let piper = Piper::load(file.clone(), english, &Budget::default()).unwrap();
            let gain = piper.calibrate(0).unwrap().gain;
            let (mut rng, (ids, _)) = (Rng::with_seed(1), piper.ids(&[Unit::pause(TRIAL.into())]));
            let symbols = piper.network.time(0, &ids, &piper.config.inference, &mut rng).unwrap();
            let frames = symbols.spread(&frame_counts(&symbols, 1.0), 0.667, &mut rng);
            let decode = |range| piper.network.decode(0, &frames, range).unwrap();
            let (whole, pieces) = (decode(0..frames.count), [decode(0..50), decode(50..frames.count)].concat());
            let worst = whole.iter().zip(&pieces).map(|(a, b)| (a - b).abs() * gain).fold(0.0, f32::max);
            assert!(whole.len() == pieces.len() && worst < 2e-3, "{}: {worst}", file.name);
        }
    }
}
