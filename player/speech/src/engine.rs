//! What a speech engine must do: voice one clause.

use crate::fold::Token;
use crate::{Error, Speaker, Voice};

pub(crate) trait Engine {
    /// Samples a second of this speaker's sound.
    fn sample_rate(&self, speaker: Speaker) -> u32;

    /// Voices `tokens` with the pitch, range and rate of `voice`. Loudness is the caller's business.
    fn voice(&self, tokens: &[Token], voice: &Voice) -> Result<Clause, Error>;
}

/// One clause of sound. It may begin and end with silence of any length.
pub(crate) struct Clause {
    pub samples: Vec<f32>,
    pub phones: Vec<Phone>,
}

pub(crate) struct Phone {
    pub name: &'static str,
    /// Seconds from the first sample. A phone begins where the one before it ends.
    pub end: f64,
    /// Index of the token that it belongs to; `None` for silence.
    pub token: Option<usize>,
    /// The vowel of a stressed syllable.
    pub stressed: bool,
    /// A stressed vowel that also carries a pitch accent, in a content word.
    pub accented: bool,
}
