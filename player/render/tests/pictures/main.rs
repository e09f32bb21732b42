//! Draws frames offscreen and looks at their pixels. Any adapter will do, lavapipe included.

mod cast;
mod edges;
mod geometry;
mod looks;
mod mipmaps;
mod shortcuts;
mod studio;
mod surfaces;
mod toon;
