//! Decoded pictures with their mipmaps, made at load so that the frame loop only has to copy them.

use std::{fmt, io::Cursor};

use image::{ImageReader, Limits, RgbaImage, imageops};

/// The longest side that is decoded, in pixels.
const MAX_DECODED_SIDE: u32 = 16_384;
/// Longer sides are scaled down to this, which every adapter can hold.
const MAX_SIDE: u32 = 4096;

/// Why a picture could not be decoded.
#[derive(Debug, thiserror::Error)]
#[error("not a readable PNG, JPEG or WebP image: {0}")]
pub struct ImageError(String);

/// An 8-bit RGBA picture, top row first, with straight alpha.
#[derive(Clone)]
pub struct Image {
    /// The full size first, then each half the last, down to one pixel.
    levels: Vec<RgbaImage>,
    opaque: bool,
}

impl Image {
    /// Decodes PNG, JPEG or WebP, told by content.
    pub fn decode(bytes: &[u8]) -> Result<Self, ImageError> {
        let mut reader =
            ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(|e| ImageError(e.to_string()))?;
        let mut limits = Limits::default();
        limits.max_image_width = Some(MAX_DECODED_SIDE);
        limits.max_image_height = Some(MAX_DECODED_SIDE);
        reader.limits(limits);
        let pixels = reader.decode().map_err(|e| ImageError(e.to_string()))?.into_rgba8();
        Self::from_rgba(pixels.width(), pixels.height(), pixels.into_raw())
            .ok_or_else(|| ImageError("it has no pixels".into()))
    }

    /// The width and height that the header states, without decoding anything.
    pub(crate) fn declared_size(bytes: &[u8]) -> Option<[u32; 2]> {
        let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format().ok()?;
        reader.no_limits();
        reader.into_dimensions().ok().map(Into::into)
    }

    /// `None` unless `rgba` holds exactly `width * height` pixels, and at least one.
    pub fn from_rgba(width: u32, height: u32, rgba: Vec<u8>) -> Option<Self> {
        if rgba.is_empty() || (u64::from(width) * u64::from(height)).checked_mul(4) != Some(rgba.len() as u64) {
            return None;
        }
        let mut level = RgbaImage::from_raw(width, height, rgba)?;
        let opaque = level.as_raw().as_chunks::<4>().0.iter().all(|pixel| pixel[3] == 255);
        let mut levels = Vec::new();
        while level.dimensions() != (1, 1) {
            let next = halve(&level, opaque);
            if level.width().max(level.height()) <= MAX_SIDE {
                levels.push(level);
            }
            level = next;
        }
        levels.push(level);
        Some(Self { levels, opaque })
    }

    pub fn width(&self) -> u32 {
        self.levels[0].width()
    }

    pub fn height(&self) -> u32 {
        self.levels[0].height()
    }

    /// The pixels at full size.
    pub fn rgba(&self) -> &[u8] {
        self.levels[0].as_raw()
    }

    /// The pixels of each mipmap, from full size down to one pixel.
    pub fn levels(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        self.levels.iter().map(|level| level.as_raw().as_slice())
    }

    pub(crate) fn is_opaque(&self) -> bool {
        self.opaque
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({}x{})", self.width(), self.height())
    }
}

fn halve(source: &RgbaImage, opaque: bool) -> RgbaImage {
    let (width, height) = ((source.width() / 2).max(1), (source.height() / 2).max(1));
    if source.width() != width * 2 || source.height() != height * 2 {
        return imageops::thumbnail(source, width, height);
    }
    let mut half = RgbaImage::new(width, height);
    let row = source.width() as usize * 4;
    for (out, rows) in half.chunks_exact_mut(row / 2).zip(source.as_raw().chunks_exact(row * 2)) {
        let (upper, lower) = (rows[..row].as_chunks::<8>().0, rows[row..].as_chunks::<8>().0);
        for ((out, upper), lower) in out.as_chunks_mut::<4>().0.iter_mut().zip(upper).zip(lower) {
            let four = |channel: usize| [upper[channel], upper[channel + 4], lower[channel], lower[channel + 4]];
            let mean = |channel: usize| {
                let [a, b, c, d] = four(channel);
                ((u16::from(a) + u16::from(b) + u16::from(c) + u16::from(d) + 2) / 4) as u8
            };
            let alpha = four(3);
            *out = [mean(0), mean(1), mean(2), mean(3)];
            if !opaque && alpha != [alpha[0]; 4] {
                // Weighted by alpha, or the colour of invisible pixels would bleed into hair and lashes.
                let total: u32 = alpha.iter().map(|&a| u32::from(a)).sum();
                for (channel, out) in out[..3].iter_mut().enumerate() {
                    let sum: u32 = four(channel).iter().zip(alpha).map(|(&c, a)| u32::from(c) * u32::from(a)).sum();
                    *out = ((sum + total / 2) / total) as u8;
                }
            }
        }
    }
    half
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn invisible_pixels_lend_no_colour_to_mipmaps() {
        let image = Image::from_rgba(2, 2, [[200, 0, 0, 255], [0, 255, 0, 0], [0, 255, 0, 0], [0, 255, 0, 0]].concat());
        assert_eq!(image.unwrap().levels().last().unwrap(), [200, 0, 0, 64]);
    }

    #[test]
    fn odd_and_oversized_images_get_a_whole_chain() {
        let image = Image::from_rgba(5, 3, vec![9; 60]).unwrap();
        assert_eq!(image.levels().map(|level| level.len() / 4).collect::<Vec<_>>(), [15, 2, 1]);
        let wide = Image::from_rgba(8192, 2, vec![9; 8192 * 8]).unwrap();
        assert_eq!((wide.width(), wide.height(), wide.levels().len()), (4096, 1, 13));
    }
}
