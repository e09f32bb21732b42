//! Live pictures and sound: for viewers, with alpha, and as a stream.

mod alpha;
mod stream;
mod viewers;
