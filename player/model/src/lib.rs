//! What the parts of pml-player say to each other.
