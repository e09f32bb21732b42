//! Turns text into sound with timed phonemes, words and marks.
//!
//! [`Synthesizer::speak`] cuts the text into clauses, has an engine voice each one, and lays the results on one
//! timeline of whole milliseconds. An engine only ever sees a clause of ASCII tokens, so spelling, marks, breaks and
//! loudness work the same with every engine.

mod diphone;
mod engine;
mod fold;
mod script;
mod speech;
mod timeline;
mod voice;

pub use speech::{Mark, Phoneme, SILENCE, Speech, Word};
pub use voice::{Speaker, Voice};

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
}

/// Speaks text. Making one takes under a millisecond, and one can serve many threads.
pub struct Synthesizer {
    embedded: diphone::Diphone,
}

impl Synthesizer {
    pub fn new() -> Result<Self, Error> {
        Ok(Self { embedded: diphone::Diphone::new()? })
    }

    /// Speaks `parts`. The same input always gives the same samples.
    ///
    /// Text with nothing to say gives a speech of length 0, with its marks at 0.
    pub fn speak(&self, parts: &[Part], voice: &Voice) -> Result<Speech, Error> {
        let voice = voice.clamped();
        timeline::assemble(script::Script::new(parts, &voice.pronunciations), self.engine(voice.speaker), &voice)
    }

    fn engine(&self, speaker: Speaker) -> &dyn Engine {
        match speaker {
            Speaker::Ada | Speaker::Ben | Speaker::Mei => &self.embedded,
        }
    }
}
