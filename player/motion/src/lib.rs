//! The normalised humanoid and the maths that moves it.
