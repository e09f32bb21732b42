//! The world and its timeline: plans in, frames and events out.
