//! The lexicon of gestures, faces and postures for any humanoid.
