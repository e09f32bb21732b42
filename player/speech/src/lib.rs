//! Turns text into sound with timed phonemes, words and marks, and finds those timings in a recording.
//!
//! [`Synthesizer::speak`] cuts a text's reading into clauses, has an engine time each one, and lays the results on one
//! timeline of whole milliseconds. The samples are made later, as [`Sound`] is read. An engine only ever sees one
//! clause of plain tokens, so spelling, marks, breaks and volume work the same with every engine.

mod aged;
mod cache;
mod casting;
mod contour;
mod diphone;
mod engine;
mod english;
mod espeak;
mod fit;
mod fold;
mod hum;
mod installed;
mod ipa;
pub mod kokoro;
mod language;
mod levels;
mod library;
pub mod listen;
mod piper;
mod pitch;
mod reading;
mod resample;
mod script;
mod semaphore;
mod sound;
mod speech;
mod timeline;
mod units;
mod voice;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use pml_budget::{Budget, OverBudget};
use pml_text::Reading;

pub use fit::fitted;
pub use installed::{Installed, installed};
pub use levels::Levels;
pub use library::{ESPEAK, KOKORO};
pub use sound::{Sound, limit};
pub use speech::{Mark, Phoneme, SILENCE, Speech, Word};
pub use voice::{EMBEDDED, Model, Speaker, Voice, VoiceChange};

use casting::{Casting, Role};
use engine::Engine;

/// The longest speech, in milliseconds. It bounds the memory that one text can claim.
const MAX_DURATION_MS: u32 = 3_600_000;

/// Why a text could not be spoken.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("the embedded voice is damaged: {0}")]
    Damaged(String),
    #[error("the speech would last longer than the limit of one hour")]
    TooLong,
    #[error("there is no voice `{0}`")]
    NotInstalled(String),
    #[error("the voice `{0}` is not installed: run `pml-player voices install {0}`, or name `builtin:{0}`")]
    CastVoiceMissing(&'static str),
    #[error("Kokoro is not installed: run `pml-player voices install kokoro`")]
    KokoroMissing,
    #[error("the speech cannot last {wanted_ms} ms: at a rate from 25% to 400%, the nearest is {nearest_ms} ms")]
    DoesNotFit { wanted_ms: u32, nearest_ms: u32 },
    #[error("the voice `{voice}` cannot be used: {cause}")]
    Unusable { voice: String, cause: String },
    #[error("the voice `{voice}` needs espeak-ng to read `{language}`, but {cause}")]
    NoPhonemes { voice: String, language: String, cause: String },
    #[error(transparent)]
    OverBudget(#[from] OverBudget),
}

/// Speaks text. Making one loads no neural voice, and one can serve many threads.
pub struct Synthesizer {
    library: Arc<library::Library>,
    cache: Arc<cache::Cache>,
    budget: Budget,
    kept: Mutex<Vec<Box<dyn Engine>>>,
}

impl Synthesizer {
    /// With the embedded voices alone.
    pub fn new() -> Result<Self, Error> {
        Self::with_voices(Vec::new())
    }

    /// Also with the neural voices in `places`, which are folders or `.onnx` files.
    pub fn with_voices(places: Vec<PathBuf>) -> Result<Self, Error> {
        Self::within(places, Budget::default())
    }

    /// The same, with its voices and its speeches charged to `budget`.
    pub fn within(places: Vec<PathBuf>, budget: Budget) -> Result<Self, Error> {
        let (library, cache) = (Arc::new(library::Library::new(places, budget.clone())?), Arc::default());
        // The cache first, since its clauses hold their voices.
        budget.add_cache(&cache);
        budget.add_cache(&library);
        Ok(Self { library, cache, budget, kept: Mutex::default() })
    }

    pub fn installed(&self) -> Vec<Installed> {
        self.library.list()
    }

    /// The model that `voice` stands for here: never [`Model::Best`].
    pub fn model(&self, voice: &Voice) -> Model {
        self.library.model(voice)
    }

    /// The language that is spoken after `change`, without its region: `en`, `de` or `zh`.
    pub fn language(&self, voice: &Voice, change: &VoiceChange) -> String {
        Role::new(&self.library, voice, change).map_or("en".into(), |role| role.engine.language())
    }

    /// Loads and tries the model of `voice`, which takes up to a second and would otherwise delay its first speech.
    pub fn load(&self, voice: &Voice) -> Result<(), Error> {
        self.library.engine(voice).map(drop)
    }

    /// As [`Self::load`], and the model stays loaded even when memory is short.
    pub fn keep(&self, voice: &Voice) -> Result<(), Error> {
        let engine = self.library.engine(voice)?;
        lock(&self.kept).push(engine);
        Ok(())
    }

    /// Times the words of a text. The same input always gives the same timings and samples.
    ///
    /// Text with nothing to say gives a speech of length 0, with its marks at 0.
    pub fn speak(&self, reading: &Reading, voice: &Voice) -> Result<Speech, Error> {
        let _working = self.budget.reserve(script::working_bytes(reading, &voice.pronunciations), "the speech")?;
        let mut script = script::Script::new(reading, &voice.pronunciations, |change| self.language(voice, change));
        let casting = Casting::new(self, voice, &mut script)?;
        let engine = |tokens: &[_], change: &_| casting.voice(tokens, change);
        let speech = timeline::assemble(script, &voice.clamped(), casting.sample_rate, engine)?;
        Ok(Speech { warnings: casting.warnings, hints: casting.hints, ..speech })
    }
}

/// Nothing in this crate is ever left half changed, so a panic in another thread does it no harm.
fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
