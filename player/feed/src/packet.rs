//! What a viewer is sent, and its header on the wire.

use std::sync::Arc;

use pml_schema::PictureFormat;

pub struct Packet {
    pub content: Content,
    /// On the stage clock. For sound it is that of the first sample.
    pub time_ms: f64,
    pub payload: Arc<Vec<u8>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    Picture {
        format: PictureFormat,
        size: [u32; 2],
    },
    /// Interleaved little-endian 16-bit samples.
    Sound {
        rate: u32,
        channels: u32,
    },
    /// The subtitles and controls, as JSON.
    Overlay,
}

impl Packet {
    /// It begins with a zero byte, as no line of text does.
    pub fn header(&self) -> [u8; 24] {
        let (kind, format, [first, second]) = match self.content {
            Content::Picture { format, size } => (1, number(format), size),
            Content::Sound { rate, channels } => (2, 1, [rate, channels]),
            Content::Overlay => (3, 1, [0, 0]),
        };
        let mut header = [0; 24];
        header[..4].copy_from_slice(&[0, kind, format, 0]);
        header[4..8].copy_from_slice(&(self.payload.len() as u32).to_le_bytes());
        header[8..16].copy_from_slice(&self.time_ms.to_le_bytes());
        header[16..20].copy_from_slice(&first.to_le_bytes());
        header[20..].copy_from_slice(&second.to_le_bytes());
        header
    }
}

/// From 1 to 5.
pub(crate) fn number(format: PictureFormat) -> u8 {
    match format {
        PictureFormat::Rgb => 1,
        PictureFormat::Rgba => 2,
        PictureFormat::Jpeg => 3,
        PictureFormat::Png => 4,
        PictureFormat::JpegAlpha => 5,
    }
}
