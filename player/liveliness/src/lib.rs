//! What a character does when nobody tells it to: idle behaviours that compete, authored scripts, and attention.
//!
//! Each is a pure state machine with a seed of its own, and a [`Company`] joins them. This crate knows no thread,
//! clock, file or bone. `docs/liveliness.md` gives the formats.

mod company;
pub mod competition;
pub mod emotivector;
mod faults;
pub mod script;

pub use company::{
    Body, Company, Engagement, Habits, Insight, Output, Performance, Scene, SensorEvent, Thing, write_command,
    write_gesture,
};
