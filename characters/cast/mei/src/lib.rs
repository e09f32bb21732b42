//! The baked model of Mei, one of pml-player's bundled characters.
