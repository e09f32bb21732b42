//! A desktop player and scheduler daemon for virtual humans, driven by PML.
//!
//! This crate is the shell: the command line, the window, sockets, threads and clocks. [`run`] is the whole program,
//! and a [`Session`] plays documents on virtual time from Rust.
//!
//! What these pages show keeps working in later releases. Hidden items are the player's own and may change. Take the types
//! of glam and image from here, so that their versions match.

mod capture;
mod cli;
mod commands;
mod live;
mod memory;
mod meter;
mod monitors;
mod output;
mod painter;
mod player;
mod progress;
mod projector;
mod run;
mod session;
#[cfg(test)]
mod steady;
mod window;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::Parser;

pub use glam::{Quat, Vec3};
pub use image::RgbaImage;
pub use pml_bml::Feedback;
pub use pml_console::Error;
pub use pml_messages::{Event, EventKind, Frame, Point, Subtitle, View};
pub use pml_motion::{Bone, Viseme};
pub use pml_render::Quality;
pub use pml_schema::{Diagnostic, Location, Severity};
pub use pml_stage::CharacterState;
pub use session::{Session, Settings};

/// Runs the command line `arguments`, of which the first is the program's name.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let cli = match commands::Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(error) => {
            error.print().ok();
            return ExitCode::from(if error.use_stderr() { 2 } else { 0 });
        }
    };
    memory::tune_allocator();
    pml_console::start_log(cli.log == commands::LogFormat::Json);
    let Err(error) = commands::run(cli) else { return ExitCode::SUCCESS };
    if !matches!(error, Error::Reported) {
        pml_console::report_error(&error);
    }
    ExitCode::from(if matches!(error, Error::Usage(_)) { 2 } else { 1 })
}
