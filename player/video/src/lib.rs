//! Pictures and sound through ffmpeg, to a file or a live stream.

mod encoding;
mod ffmpeg;
pub mod matroska;
mod pictures;
mod stream;

pub use encoding::{Container, Format};
pub use ffmpeg::Ffmpeg;
pub use pictures::Pictures;
pub use stream::{Stream, Target};
