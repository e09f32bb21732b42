//! The baked model of Ben, one of pml-player's bundled characters.
