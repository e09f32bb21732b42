//! The player end to end. It is one executable, because linking is slow.

mod affect;
mod avatars;
mod bad_input;
mod blows;
mod bml;
mod clips;
mod commands;
mod controls;
mod corpus;
mod crowd;
mod daemon;
mod definitions;
mod documents;
mod guards;
mod interaction;
mod liveliness;
mod locomotion;
mod media;
mod motion;
mod recording;
mod scenery;
mod story;
mod streaming;
mod support;
mod voices;
mod window;
