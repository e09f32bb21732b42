//! Turns text into timed phonemes and sound.
