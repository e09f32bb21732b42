//! Draws pml-player's frames, on screen or off.
