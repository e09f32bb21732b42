//! The second neural engine: Kokoro-82M, run by rten. One model has many voices, each a small file of styles.

mod network;
mod notation;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use network::{Network, STYLE};
use pml_budget::{Budget, Reservation};
use serde::Deserialize;

use crate::contour::Contour;
use crate::engine::{Clause, Engine, Phone, loudness_gain, next_serial};
use crate::english::{Accent, English, Sound, Word};
use crate::espeak::{Espeak, with_given_phonemes};
use crate::fold::Token;
use crate::semaphore::Semaphore;
use crate::units::{self, Input, Unit};
use crate::{Error, Installed, Voice, language, lock};

/// The files in Kokoro's folder, as in its repository. Each voice is a `.bin` in the folder `VOICES`.
pub const MODEL: &str = "onnx/model.onnx";
pub const SYMBOLS: &str = "tokenizer.json";
pub const VOICES: &str = "voices";

const SAMPLE_RATE: u32 = 24_000;
const FRAME_SECONDS: f64 = 0.025;
/// The model's boundaries between phonemes lie this long after those in its sound.
const LATENESS_SECONDS: f64 = 0.05;
/// The model takes 510 ids, and rushes as it nears that.
const MAX_IDS: usize = 400;
/// Making sound takes memory by its length.
const MAX_FRAMES: usize = 1000;
/// A lower value in a melody is no pitch.
const LOWEST_HZ: f32 = 50.0;
/// Intoned once for each voice, to learn its pitch.
const TRIAL: &str = "ðə mˈɔɹnɪŋ nˈuz ɪz ˌɔn tədˈA.";

/// Clauses that are timed at once.
static TIMING: Semaphore = Semaphore::new(4);

/// The voices in the model's repository.
pub fn published() -> impl Iterator<Item = &'static str> {
    "af_alloy af_aoede af_bella af_heart af_jessica af_kore af_nicole af_nova af_river af_sarah af_sky am_adam am_echo \
     am_eric am_fenrir am_liam am_michael am_onyx am_puck am_santa bf_alice bf_emma bf_isabella bf_lily bm_daniel \
     bm_fable bm_george bm_lewis ef_dora em_alex em_santa ff_siwis hf_alpha hf_beta hm_omega hm_psi if_sara im_nicola \
     jf_alpha jf_gongitsune jf_nezumi jf_tebukuro jm_kumo pf_dora pm_alex pm_santa zf_xiaobei zf_xiaoni zf_xiaoxiao \
     zf_xiaoyi zm_yunjian zm_yunxi zm_yunxia zm_yunyang"
        .split(' ')
}

/// The language of a voice, which the first letter of its name gives.
pub(crate) fn locale(voice: &str) -> &'static str {
    let locales = [
        ("b", "en-gb"),
        ("e", "es"),
        ("f", "fr-fr"),
        ("h", "hi"),
        ("i", "it"),
        ("j", "ja"),
        ("p", "pt-br"),
        ("z", "zh"),
    ];
    locales.into_iter().find(|(letter, _)| voice.starts_with(letter)).map_or("en-us", |(_, locale)| locale)
}

/// The loaded model, which all its voices share.
pub(crate) struct Kokoro {
    serial: u64,
    network: Network,
    symbols: HashMap<char, i32>,
    english: English,
    styles: Mutex<HashMap<PathBuf, Arc<Styles>>>,
    budget: Budget,
    _held: Reservation,
}

/// What one voice's file holds.
struct Styles {
    name: String,
    number: u32,
    /// A style for each length of a clause.
    values: Vec<f32>,
    pitch_hz: f32,
    _held: Reservation,
}

#[derive(Clone)]
pub(crate) struct KokoroVoice {
    kokoro: Arc<Kokoro>,
    styles: Arc<Styles>,
}

impl Kokoro {
    pub fn load(folder: &Path, english: English, budget: &Budget) -> Result<Self, Error> {
        let path = folder.join(MODEL);
        let bytes = path.metadata().map_or(0, |it| it.len() as usize);
        // The weights, and about three times as much while the longest clause is made.
        let held = budget.reserve(4 * bytes, "the voice `kokoro`")?;
        let unusable = |cause| Error::Unusable { voice: "kokoro".into(), cause };
        let symbols = read_symbols(&folder.join(SYMBOLS)).map_err(unusable)?;
        let network = Network::load(&path).map_err(unusable)?;
        let (serial, styles, budget) = (next_serial(), Mutex::default(), budget.clone());
        Ok(Self { serial, network, symbols, english, styles, budget, _held: held })
    }

    pub fn voice(self: &Arc<Self>, file: &Installed) -> Result<KokoroVoice, Error> {
        let mut known = lock(&self.styles);
        if let Some(styles) = known.get(&file.path) {
            return Ok(KokoroVoice { kokoro: self.clone(), styles: styles.clone() });
        }
        let unusable = |cause| Error::Unusable { voice: file.name.clone(), cause };
        let length = file.path.metadata().map_or(0, |it| it.len() as usize);
        let held = self.budget.reserve(2 * length, format_args!("the voice `{}`", file.name))?;
        let values = read_styles(&file.path).map_err(unusable)?;
        let input = self.input(&[Unit::pause(TRIAL.into(), 1.0)]);
        let mut symbols = self.network.time(&input.ids, style(&values, &input)).map_err(unusable)?;
        let counts = input.frame_counts(&symbols.durations);
        let pitch_hz = median_hz(&self.network.intone(&mut symbols, &counts).map_err(unusable)?[0]);
        let styles = Styles { name: file.name.clone(), number: known.len() as u32, values, pitch_hz, _held: held };
        let voice = KokoroVoice { kokoro: self.clone(), styles: Arc::new(styles) };
        voice.units(&[Token { name: "1".into(), ..Token::default() }], &Voice::default())?;
        known.insert(file.path.clone(), voice.styles.clone());
        Ok(voice)
    }

    fn input(&self, units: &[Unit]) -> Input {
        Input::new(vec![0], units, vec![0], |symbol| self.symbols.get(&symbol).into_iter().copied().collect())
    }
}

fn read_symbols(path: &Path) -> Result<HashMap<char, i32>, String> {
    #[derive(Deserialize)]
    struct Tokenizer {
        model: Vocabulary,
    }
    #[derive(Deserialize)]
    struct Vocabulary {
        vocab: HashMap<char, i32>,
    }
    let bytes = std::fs::read(path).map_err(|cause| format!("cannot read {}: {cause}", path.display()))?;
    let tokenizer = serde_json::from_slice::<Tokenizer>(&bytes);
    tokenizer.map(|it| it.model.vocab).map_err(|cause| format!("{} is not Kokoro's tokenizer: {cause}", path.display()))
}

pub(crate) fn read_styles(path: &Path) -> Result<Vec<f32>, String> {
    let bytes = std::fs::read(path).map_err(|cause| format!("cannot read {}: {cause}", path.display()))?;
    let values: Vec<f32> = bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect();
    if bytes.is_empty() || bytes.len() % (4 * STYLE) != 0 || !values.iter().all(|value| value.abs() < 100.0) {
        return Err(format!("{} is not a whole voice of Kokoro", path.display()));
    }
    Ok(values)
}

fn style<'a>(styles: &'a [f32], input: &Input) -> &'a [f32] {
    let row = input.ids.len().saturating_sub(3).min(styles.len() / STYLE - 1);
    &styles[row * STYLE..][..STYLE]
}

fn median_hz(melody: &[f32]) -> f32 {
    let mut voiced: Vec<f32> = melody.iter().copied().filter(|&hz| hz > LOWEST_HZ).collect();
    voiced.sort_by(f32::total_cmp);
    voiced.get(voiced.len() / 2).copied().unwrap_or(150.0)
}

/// The model gives most of a pause to the phoneme before it, and the start of a clause's sound to the silence before that.
/// `energy` has two values a frame, and is negative in silence.
fn with_true_pauses(timed: Vec<Phone>, energy: &[f32], tokens: &[Token]) -> Vec<Phone> {
    const STEP: f64 = FRAME_SECONDS / 2.0;
    let is_loud_before = |seconds: f64| energy.get((seconds / STEP - 0.5) as usize).is_some_and(|&level| level > 0.0);
    let mut phones: Vec<Phone> = Vec::new();
    for (index, &phone) in timed.iter().enumerate() {
        let (begin, mut end) = (phones.last().map_or(0.0, |last| last.end), phone.end);
        let next = timed.get(index + 1).and_then(|next| next.token);
        let ends_phrase =
            phone.token.is_some_and(|own| next.is_none() || (next != Some(own) && tokens[own].punctuation.is_some()));
        while (index == 0 && end > STEP && is_loud_before(end) && phone.end - end < LATENESS_SECONDS)
            || (ends_phrase && end - begin > 2.0 * FRAME_SECONDS && !is_loud_before(end))
        {
            end -= STEP;
        }
        phones.push(Phone { end, ..phone });
        if ends_phrase && end < phone.end {
            phones.push(Phone::silence(phone.end));
        }
    }
    phones
}

impl KokoroVoice {
    /// `None` if there are too many for one clause.
    fn units(&self, tokens: &[Token], voice: &Voice) -> Result<Option<Vec<Unit>>, Error> {
        let locale = locale(&self.styles.name);
        let words = if self.language() == "en" {
            let accent = if locale == "en-gb" { Accent::British } else { Accent::American };
            let symbols = |_, sound: &Sound| sound.misaki.replace('ɾ', "T").replace('ʔ', "t");
            Some(self.kokoro.english.pronounce(tokens, accent).iter().map(|it: &Word| it.units(symbols)).collect())
        } else {
            let espeak = Espeak::new(locale);
            let words = espeak.words(tokens, notation::of(locale));
            words.map_err(|cause| espeak.error(&self.styles.name, cause))?.map(|it| with_given_phonemes(it, tokens))
        };
        Ok(words.map(|words| units::of_clause(words, tokens, voice)))
    }

    fn sound(&self, symbols: network::Symbols, mut melody: Vec<f32>, contour: &Contour) -> Result<Vec<f32>, String> {
        let mean_hz = median_hz(&melody);
        for (index, hz) in melody.iter_mut().enumerate().filter(|(_, hz)| **hz > LOWEST_HZ) {
            *hz *= contour.pitch_factor(index as f64 * FRAME_SECONDS / 2.0, *hz, mean_hz);
        }
        let samples = self.kokoro.network.decode(symbols, melody)?;
        let gain = loudness_gain(&samples, SAMPLE_RATE);
        Ok(samples.into_iter().map(|sample| sample * gain).collect())
    }
}

impl Engine for KokoroVoice {
    fn identity(&self) -> (u64, u32) {
        (self.kokoro.serial, self.styles.number)
    }

    fn sample_rate(&self) -> u32 {
        SAMPLE_RATE
    }

    fn pitch_hz(&self) -> f32 {
        self.styles.pitch_hz
    }

    fn language(&self) -> String {
        language::primary(locale(&self.styles.name))
    }

    fn voice(&self, tokens: &[Token], voice: &Voice) -> Result<Option<Clause>, Error> {
        let (kokoro, _turn) = (&self.kokoro, TIMING.acquire());
        let Some(units) = self.units(tokens, voice)? else { return Ok(None) };
        if units.is_empty() {
            return Ok(Some(Clause::silent()));
        }
        let input = kokoro.input(&units);
        if input.ids.len() > MAX_IDS {
            return Ok(None);
        }
        let unusable = |cause| Error::Unusable { voice: self.styles.name.clone(), cause };
        let mut symbols = kokoro.network.time(&input.ids, style(&self.styles.values, &input)).map_err(unusable)?;
        let counts = input.frame_counts(&symbols.durations);
        if counts.iter().sum::<usize>() > MAX_FRAMES {
            return Ok(None);
        }
        let [melody, energy] = kokoro.network.intone(&mut symbols, &counts).map_err(unusable)?;
        let phones = with_true_pauses(input.phones(&counts, FRAME_SECONDS, LATENESS_SECONDS), &energy, tokens);
        let contour = Contour::of_clause(&phones, tokens, voice);
        let (own, pitches) = (self.clone(), contour.clone());
        let sound = std::iter::once_with(move || {
            let sound = own.sound(symbols, melody, &pitches);
            sound
                .inspect_err(|cause| log::error!("the voice `{}` fell silent: {cause}", own.styles.name))
                .unwrap_or_default()
        });
        let pitch_hz = self.styles.pitch_hz * voice.pitch;
        Ok(Some(Clause::new(phones, SAMPLE_RATE, pitch_hz, contour.amplify(sound, SAMPLE_RATE))))
    }
}
