//! What characters feel: a pure state machine that is told the time and what happens, and writes PML.
//!
//! This crate knows no thread, clock, file or bone.

pub mod affect;
