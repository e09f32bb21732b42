//! Draws a [`Frame`](pml_model::Frame), in a window or offscreen.
//!
//! This crate knows neither the stage nor a clock nor a windowing library: the same frame gives the same picture.
//!
//! ```no_run
//! use pml_render::{Gpu, Offscreen, Quality, Renderer};
//!
//! let gpu = Gpu::headless()?;
//! let picture = Offscreen::new(&gpu, [1280, 720])?;
//! let mut renderer = Renderer::new(&gpu, Offscreen::FORMAT, Quality::High);
//! renderer.draw(&pml_model::Frame::default(), picture.view());
//! let mut rgba = Vec::new();
//! picture.read(&mut rgba)?;
//! # Ok::<(), pml_render::RenderError>(())
//! ```

mod actor;
mod backdrop;
mod bind;
mod bounds;
mod canvas;
mod computed;
mod edges;
mod enlargement;
mod floor;
mod governor;
mod gpu;
mod look;
mod material;
mod model;
mod nudge;
mod offscreen;
mod passes;
mod pipelines;
mod posing;
mod quality;
mod renderer;
mod scene;
mod screen;
mod set;
mod sharpening;
mod sieve;
mod skinning;
mod studio;
mod textures;
mod timer;
mod toon;
mod workshop;

pub use gpu::{Gpu, RenderError};
pub use look::{Antialiasing, Look, UnknownAntialiasing, Wishes};
pub use offscreen::Offscreen;
pub use quality::{Quality, UnknownQuality};
pub use renderer::Renderer;
pub use screen::{BackBuffer, Screen};
pub use workshop::Job;
