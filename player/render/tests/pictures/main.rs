//! Draws frames offscreen and looks at their pixels. Any adapter will do, lavapipe included.

mod cast;
mod geometry;
mod looks;
mod shortcuts;
mod studio;
mod surfaces;
mod toon;
