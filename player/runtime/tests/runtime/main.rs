//! The scheduler with a stage, and no graphics. It is one executable, because linking is slow.

mod affect;
mod bml;
mod body;
mod cameras;
mod clips;
mod contacts;
mod controls;
mod conversation;
mod documents;
mod emotions;
mod faces;
mod impacts;
mod journal;
mod lateness;
mod liveliness;
mod locomotion;
mod motion;
#[allow(dead_code, reason = "the end-to-end tests use the rest")]
mod shared;
mod skin;
mod streaming;
mod support;
mod walks;
