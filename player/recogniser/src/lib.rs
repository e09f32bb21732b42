//! Finds phonemes in the sound of any language, for lips and not for a transcript.
//!
//! A network gives an [`Estimate`] of each frame: [`estimates`] for a whole recording, and a [`Listener`] for a stream.
//! Without a text, [`decode`] and [`Decoder`] pick a phoneme for each. With one, [`align`] and [`Aligner`] find its
//! phonemes among them. `train/` makes the network's weights.

mod align;
mod aligner;
mod decode;
mod features;
mod layers;
mod listener;
mod network;
mod phonemes;

pub use align::{Word, align, aligning_bytes};
pub use aligner::{Aligner, Alignment};
pub use decode::{Decoder, decode};
pub use listener::{Listener, estimates};
pub use phonemes::{Estimate, Phoneme};

/// Frames follow each other at this many milliseconds, from the start of the sound.
pub const FRAME_MS: u32 = 10;
