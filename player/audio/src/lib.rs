//! Mixes pml-player's sound to a device or to a buffer.
