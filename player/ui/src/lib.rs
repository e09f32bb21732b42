//! Subtitles and overlays for pml-player, on screen and in recordings.
