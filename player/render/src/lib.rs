//! Draws a [`Frame`](pml_messages::Frame), in a window or offscreen.
//!
//! This crate knows neither the stage nor a clock nor a windowing library: the same frame gives the same picture.
//!
//! ```no_run
//! use pml_render::{Gpu, Offscreen, Quality, Renderer};
//!
//! let gpu = Gpu::headless()?;
//! let picture = Offscreen::new(&gpu, [1280, 720])?;
//! let mut renderer = Renderer::new(&gpu, Offscreen::FORMAT, Quality::High);
//! renderer.draw(&pml_messages::Frame::default(), picture.view());
//! let mut rgba = Vec::new();
//! picture.read(&mut rgba)?;
//! # Ok::<(), pml_render::RenderError>(())
//! ```

mod alpha;
mod auto_quality;
mod backdrop;
mod bind;
mod bounds;
mod canvas;
mod creases;
mod deferred;
mod edges;
mod floor;
mod gpu;
mod instance;
mod jobs;
mod look;
mod material;
mod mip_streaming;
mod model;
mod offscreen;
mod passes;
mod picture;
mod pipelines;
mod quality;
mod rectangles;
mod renderer;
mod scene;
mod screen;
mod set;
mod shortcuts;
mod skinning;
mod studio;
mod textures;
mod timer;
mod toon;

pub use alpha::straighten_alpha;
pub use gpu::{Gpu, RenderError};
pub use jobs::Job;
pub use look::{Antialiasing, Look, LookRequest, UnknownAntialiasing};
pub use offscreen::{Offscreen, Readback};
pub use quality::{Quality, UnknownQuality};
pub use renderer::Renderer;
pub use screen::{BackBuffer, Screen};
