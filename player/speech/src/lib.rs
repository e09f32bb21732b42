//! Turns text into sound with timed phonemes, words and marks, and finds those timings in a recording.
//!
//! [`Synthesizer::speak`] cuts the text into clauses, has an engine time each one, and lays the results on one
//! timeline of whole milliseconds. The samples are made later, as [`Sound`] is read. An engine only ever sees one
//! clause of plain tokens, so spelling, marks, breaks and volume work the same with every engine.

mod cache;
mod diphone;
mod engine;
mod english;
mod fold;
mod library;
pub mod listen;
mod piper;
mod pitch;
mod reading;
mod script;
mod sound;
mod speech;
mod timeline;
mod voice;

use std::path::PathBuf;

pub use library::{Installed, installed};
pub use script::first_sentence;
pub use sound::{Sound, limit};
pub use speech::{Mark, Phoneme, SILENCE, Speech, Word};
pub use voice::{Model, Speaker, Voice};

use engine::Engine;

/// The longest speech, in milliseconds. It bounds the memory that one text can claim.
const MAX_DURATION_MS: u32 = 3_600_000;

/// One piece of what is to be said.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Part {
    /// Text as people write it, in any script.
    Text(String),
    /// A named point, whose time comes back in [`Speech::marks`].
    Mark(String),
    /// Silence of this many milliseconds, in place of the pause that punctuation would give.
    Break(u32),
}

/// Why a text could not be spoken.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("the embedded voice is damaged: {0}")]
    Damaged(String),
    #[error("the speech would last longer than the limit of one hour")]
    TooLong,
    #[error("there is no voice `{0}`")]
    NotInstalled(String),
    #[error("the voice `{voice}` cannot be used: {cause}")]
    Unusable { voice: String, cause: String },
    #[error("the voice `{voice}` needs espeak-ng to read `{language}`, but {cause}")]
    NoPhonemes { voice: String, language: String, cause: String },
}

/// Speaks text. Making one loads no neural voice, and one can serve many threads.
pub struct Synthesizer {
    embedded: diphone::Diphone,
    library: library::Library,
    cache: cache::Cache,
}

impl Synthesizer {
    /// With the embedded voices alone.
    pub fn new() -> Result<Self, Error> {
        Self::with_voices(Vec::new())
    }

    /// Also with the Piper voices in `places`, which are folders or `.onnx` files.
    pub fn with_voices(places: Vec<PathBuf>) -> Result<Self, Error> {
        Ok(Self {
            embedded: diphone::Diphone::new()?,
            library: library::Library::new(places),
            cache: Default::default(),
        })
    }

    pub fn installed(&self) -> Vec<Installed> {
        self.library.list()
    }

    /// The model that `voice` stands for here: never [`Model::Best`].
    pub fn model(&self, voice: &Voice) -> Model {
        match &voice.model {
            Model::Best if self.library.had_at_start(voice.speaker.model()) => {
                Model::Named(voice.speaker.model().into())
            }
            Model::Best => Model::Embedded,
            other => other.clone(),
        }
    }

    /// Loads and tries the model of `voice`, which takes up to a second and would otherwise delay its first speech.
    pub fn load(&self, voice: &Voice) -> Result<(), Error> {
        self.speak(&[], voice).map(drop)
    }

    /// Times `parts`. The same input always gives the same timings and samples.
    ///
    /// Text with nothing to say gives a speech of length 0, with its marks at 0.
    pub fn speak(&self, parts: &[Part], voice: &Voice) -> Result<Speech, Error> {
        let voice = Voice { model: self.model(voice), ..voice.clamped() };
        let neural;
        let engine: &dyn Engine = match &voice.model {
            Model::Named(name) => {
                neural = self.library.load(name, self.embedded.english())?;
                &neural
            }
            _ => &self.embedded,
        };
        let script = script::Script::new(parts, &voice.pronunciations, engine.is_english());
        let clause = |tokens: &[_]| self.cache.clause(tokens, &voice, || engine.voice(tokens, &voice));
        timeline::assemble(script, &voice, engine.sample_rate(voice.speaker), clause)
    }
}
