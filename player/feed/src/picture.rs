//! A drawn picture, which is put into each format once, by the first viewer who takes it so.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder, RgbaImage};
use jpeg_encoder::{ColorType, Encoder, SamplingFactor};
use pml_schema::PictureFormat;

use crate::packet::{self, Content, Packet};

/// Lower shows blocks in a smooth backdrop.
const JPEG_QUALITY: u8 = 85;

type Encoded = Result<Arc<Vec<u8>>, String>;

pub(crate) struct Picture {
    pub time_ms: f64,
    size: [u32; 2],
    /// With straight alpha.
    rgba: Arc<Vec<u8>>,
    is_transparent: bool,
    /// By the number of the format.
    encoded: [OnceLock<Encoded>; 6],
}

impl Picture {
    pub fn new(image: RgbaImage, time_ms: f64, is_transparent: bool) -> Picture {
        let size = image.dimensions().into();
        Picture { time_ms, size, rgba: Arc::new(image.into_raw()), is_transparent, encoded: Default::default() }
    }

    pub fn packet(&self, format: PictureFormat) -> Result<Packet, String> {
        // An opaque picture needs no matte.
        let format =
            if format == PictureFormat::JpegAlpha && !self.is_transparent { PictureFormat::Jpeg } else { format };
        let payload = self.encoded[usize::from(packet::number(format))].get_or_init(|| self.encode(format)).clone()?;
        Ok(Packet { content: Content::Picture { format, size: self.size }, time_ms: self.time_ms, payload })
    }

    fn encode(&self, format: PictureFormat) -> Encoded {
        Ok(Arc::new(match format {
            PictureFormat::Rgba => return Ok(self.rgba.clone()),
            PictureFormat::Rgb => self.rgb(),
            PictureFormat::Jpeg => self.jpeg(&self.over_black())?,
            PictureFormat::Png if self.is_transparent => self.png(&self.rgba, ExtendedColorType::Rgba8)?,
            PictureFormat::Png => self.png(&self.rgb(), ExtendedColorType::Rgb8)?,
            PictureFormat::JpegAlpha => {
                let matte: Vec<[u8; 2]> = self.rgba.as_chunks::<4>().0.iter().map(|pixel| [0, pixel[3]]).collect();
                let (colours, matte) =
                    (self.jpeg(&self.rgba)?, self.png(matte.as_flattened(), ExtendedColorType::La8)?);
                [&(colours.len() as u32).to_le_bytes()[..], &colours, &matte].concat()
            }
        }))
    }

    fn over_black(&self) -> Cow<'_, [u8]> {
        if !self.is_transparent {
            return Cow::Borrowed(&self.rgba);
        }
        let darken =
            |pixel: &[u8; 4]| pixel.map(|channel| ((u16::from(channel) * u16::from(pixel[3]) + 127) / 255) as u8);
        Cow::Owned(self.rgba.as_chunks().0.iter().map(darken).collect::<Vec<_>>().into_flattened())
    }

    fn rgb(&self) -> Vec<u8> {
        let rgba = self.over_black();
        let pixels = rgba.as_chunks().0.iter().map(|&[red, green, blue, _]| [red, green, blue]);
        pixels.collect::<Vec<_>>().into_flattened()
    }

    fn jpeg(&self, rgba: &[u8]) -> Result<Vec<u8>, String> {
        let mut bytes = Vec::new();
        let mut encoder = Encoder::new(&mut bytes, JPEG_QUALITY);
        encoder.set_sampling_factor(SamplingFactor::R_4_2_0);
        let [width, height] = self.size.map(|side| side as u16);
        encoder.encode(rgba, width, height, ColorType::Rgba).map_err(|cause| format!("cannot make a JPEG: {cause}"))?;
        Ok(bytes)
    }

    fn png(&self, pixels: &[u8], kind: ExtendedColorType) -> Result<Vec<u8>, String> {
        let mut bytes = Vec::new();
        let encoder = PngEncoder::new_with_quality(&mut bytes, CompressionType::Fast, FilterType::Sub);
        let written = encoder.write_image(pixels, self.size[0], self.size[1], kind);
        written.map_err(|cause| format!("cannot make a PNG: {cause}"))?;
        Ok(bytes)
    }
}
