//! The baked model of Ada, one of pml-player's bundled characters.
