//! Pictures as ffmpeg is sent them. Most encoders want YUV, which is quicker to make here and is less than half as
//! much to send.

use std::io::{self, Write};

use pml_audio::BufferOutput;
use yuv::{BufferStoreMut, YuvConversionMode, YuvPlanarImageMut, YuvRange, YuvStandardMatrix};

use crate::encoding::Format;
use crate::matroska::{self, Track};

/// Writes the pictures of a [`matroska`] stream.
pub struct Pictures {
    format: Format,
    planes: Vec<u8>,
}

impl Pictures {
    pub fn new(format: Format) -> Pictures {
        Pictures { format, planes: Vec::new() }
    }

    /// The shortest stream on which an encoder can be tried: one black picture, and a little silence.
    pub fn trial(format: Format) -> io::Result<Vec<u8>> {
        let (mut pictures, [width, height]) = (Pictures::new(format), format.size);
        let mut stream = pictures.header();
        matroska::write_block(&mut stream, Track::Sound, 0.0, &vec![0; 4 * BufferOutput::SAMPLE_RATE as usize / 50])?;
        pictures.write(&mut stream, 0.0, &vec![0; 4 * width as usize * height as usize])?;
        Ok(stream)
    }

    pub fn header(&self) -> Vec<u8> {
        matroska::header(
            self.format.size,
            self.format.fps,
            if self.format.is_sent_as_yuv() { b"I420" } else { b"RGBA" },
        )
    }

    pub fn write(&mut self, out: impl Write, time_ms: f64, rgba: &[u8]) -> io::Result<()> {
        if !self.format.is_sent_as_yuv() {
            return matroska::write_block(out, Track::Pictures, time_ms, rgba);
        }
        let [width, height] = self.format.size;
        let pixels = width as usize * height as usize;
        self.planes.resize(pixels * 3 / 2, 0);
        let (y, chroma) = self.planes.split_at_mut(pixels);
        let (u, v) = chroma.split_at_mut(pixels / 4);
        let [y_plane, u_plane, v_plane] = [y, u, v].map(BufferStoreMut::Borrowed);
        let (y_stride, u_stride, v_stride) = (width, width / 2, width / 2);
        let mut planes = YuvPlanarImageMut { y_plane, y_stride, u_plane, u_stride, v_plane, v_stride, width, height };
        let (range, matrix) = (YuvRange::Limited, YuvStandardMatrix::Bt709);
        yuv::rgba_to_yuv420(&mut planes, rgba, 4 * width, range, matrix, YuvConversionMode::Balanced)
            .map_err(io::Error::other)?;
        matroska::write_block(out, Track::Pictures, time_ms, &self.planes)
    }
}
