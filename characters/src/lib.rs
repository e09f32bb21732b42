//! Loads glTF characters and maps them to a normalised humanoid.
