//! The player end to end. It is one executable, because linking is slow.

mod bad_input;
mod commands;
mod corpus;
mod daemon;
mod definitions;
mod documents;
mod guards;
mod motion;
mod recording;
mod support;
mod window;
