//! What a speech engine must do: time one clause at once, and make its sound when that is asked for.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use pml_budget::{Budget, OverBudget, Reservation};

use crate::contour::Pieces;
use crate::fold::Token;
use crate::{Error, SILENCE, Voice, lock};

/// What an engine keeps of a phone until it has made its sound.
const PHONE_BYTES: usize = 5 << 10;
/// Samples that one clause takes from another at a time.
const PIECE: usize = 1024;
/// Root mean square of speech at volume 1: about 20 dB below full scale.
const LOUDNESS: f32 = 0.1;

/// One speaker of one synthesiser. `Library::engine` is the only place that knows the kinds.
pub(crate) trait Engine: Send + Sync {
    /// The same for two engines only if they sound the same: a number for the model, and one for its speaker.
    fn identity(&self) -> (u64, u32);

    /// Samples a second.
    fn sample_rate(&self) -> u32;

    /// The mean of its pitch.
    fn pitch_hz(&self) -> f32;

    /// Without its region. An English engine gets ASCII words to say; any other gets the words as they are written.
    fn language(&self) -> String;

    /// Voices `tokens` with [`Voice::levels_of`] each. `None` asks for them in smaller parts, since they have more
    /// sounds than any clause of prose, and an engine's memory may grow with their square.
    fn voice(&self, tokens: &[Token], voice: &Voice) -> Result<Option<Clause>, Error>;
}

/// A number for a model's identity. No other model has had it, and none has 0.
pub(crate) fn next_serial() -> u64 {
    static LOADED: AtomicU64 = AtomicU64::new(1);
    LOADED.fetch_add(1, Ordering::Relaxed)
}

/// One clause of sound. It may begin and end with silence of any length.
pub(crate) struct Clause {
    pub phones: Vec<Phone>,
    pub sample_rate: u32,
    /// The voice's mean.
    pub pitch_hz: f32,
    sound: Mutex<Making>,
    _held: Reservation,
}

struct Making {
    samples: Vec<f32>,
    rest: Option<Box<dyn Pieces>>,
}

impl Clause {
    pub fn new(phones: Vec<Phone>, sample_rate: u32, pitch_hz: f32, sound: impl Pieces) -> Self {
        let sound = Mutex::new(Making { samples: Vec::new(), rest: Some(Box::new(sound)) });
        Self { phones, sample_rate, pitch_hz, sound, _held: Reservation::default() }
    }

    /// For tokens that make no sound.
    pub fn silent() -> Self {
        Self::new(Vec::new(), 1, 0.0, std::iter::empty())
    }

    /// Its samples again, to make another clause of.
    pub fn pieces(self: Arc<Self>) -> impl Pieces {
        let pieces = (0..).map(move |index| self.samples(index * PIECE..(index + 1) * PIECE));
        pieces.take_while(|piece| !piece.is_empty())
    }

    pub fn seconds(&self) -> f64 {
        self.phones.last().map_or(0.0, |phone| phone.end)
    }

    /// Reserves what it will take once all its samples are made, since making them cannot fail.
    pub fn charged(self, budget: &Budget) -> Result<Self, OverBudget> {
        let samples = (self.seconds() * f64::from(self.sample_rate)) as usize;
        let held = budget.reserve(samples * size_of::<f32>() + self.phones.len() * PHONE_BYTES, "the speech")?;
        Ok(Self { _held: held, ..self })
    }

    /// The samples in `range`, or as many of them as there are. It makes those that are yet to be made.
    pub fn samples(&self, range: Range<usize>) -> Vec<f32> {
        let mut making = lock(&self.sound);
        while making.samples.len() < range.end {
            let Some(piece) = making.rest.as_mut().and_then(Iterator::next) else {
                making.rest = None;
                break;
            };
            making.samples.reserve_exact(piece.len());
            making.samples.extend(piece);
        }
        making.samples.get(range.start..range.end.min(making.samples.len())).unwrap_or_default().to_vec()
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Phone {
    pub name: &'static str,
    /// Seconds from the first sample. A phone begins where the one before it ends.
    pub end: f64,
    /// Index of the token that it belongs to; `None` for silence.
    pub token: Option<usize>,
    /// The vowel of a stressed syllable.
    pub stressed: bool,
}

impl Phone {
    pub fn silence(end: f64) -> Self {
        Self { name: SILENCE, end, token: None, stressed: false }
    }
}

/// The factor that brings `samples` to the loudness of volume 1. Pauses do not count.
pub(crate) fn loudness_gain(samples: &[f32], sample_rate: u32) -> f32 {
    let power = |part: &[f32]| part.iter().map(|sample| sample * sample).sum::<f32>() / part.len() as f32;
    let mut powers: Vec<f32> = samples.chunks(sample_rate as usize / 20).map(power).collect();
    let loudest = powers.iter().copied().fold(0.0, f32::max);
    powers.retain(|&power| power > loudest / 1000.0);
    // The floor keeps a clause of hardly any sound from being raised into noise.
    LOUDNESS / (powers.iter().sum::<f32>() / powers.len().max(1) as f32).sqrt().max(0.01)
}
