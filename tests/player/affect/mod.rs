//! Emotions and moods: the `affect` command, what the stage shows, and the wire.

mod command;
mod play;
mod wire;
