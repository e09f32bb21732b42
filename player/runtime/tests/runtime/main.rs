//! The scheduler with a stage, and no graphics. It is one executable, because linking is slow.

mod journal;
mod lateness;
mod support;
mod walks;
