//! Pictures with their mipmaps, made at load so that the frame loop only has to copy them. The bundled cast's stay
//! packed until they are uploaded, since they would take 290 MB.

use std::{fmt, io::Cursor, sync::OnceLock};

use image::metadata::Orientation;
use image::{DynamicImage, ImageBuffer, ImageDecoder, ImageFormat, ImageReader, Limits, Pixel, RgbaImage, imageops};

use crate::{ktx2, srgb};

/// The longest side that is decoded, in pixels.
const MAX_DECODED_SIDE: u32 = 16_384;
/// The most pixels that are decoded.
const MAX_PIXELS: u64 = 128 << 20;
/// Longer sides are scaled down to this, which every adapter can hold.
const MAX_SIDE: u32 = 4096;

/// Why a picture could not be decoded.
#[derive(Debug, thiserror::Error)]
pub enum ImageError {
    #[error("not a readable image: {0}")]
    Unreadable(String),
    #[error(
        "its {0} by {1} pixels are over the limit of {MAX_DECODED_SIDE} a side or {megapixels} megapixels",
        megapixels = MAX_PIXELS >> 20
    )]
    TooLarge(u32, u32),
}

/// An 8-bit RGBA picture, top row first, with straight alpha.
#[derive(Clone)]
pub struct Image {
    /// The full size first, then each half the last, down to one pixel.
    levels: OnceLock<Vec<RgbaImage>>,
    /// The file from which `levels` are made, while there are none.
    packed: Vec<u8>,
    size: [u32; 2],
    opaque: bool,
    /// Kept, since a packed picture is decoded for it.
    mean: OnceLock<[f32; 4]>,
}

impl Image {
    /// Decodes PNG, JPEG, WebP, KTX2, TGA, TIFF, BMP, Radiance HDR or OpenEXR, told by content, and turns it upright as its Exif data says.
    pub fn decode(bytes: &[u8]) -> Result<Self, ImageError> {
        let decoder = reader(bytes).into_decoder().ok();
        Self::decode_turned(
            bytes,
            decoder.and_then(|mut it| it.orientation().ok()).unwrap_or(Orientation::NoTransforms),
        )
    }

    /// The rows as they are stored, which is what a model's texture coordinates refer to.
    pub(crate) fn decode_texture(bytes: &[u8]) -> Result<Self, ImageError> {
        Self::decode_turned(bytes, Orientation::NoTransforms)
    }

    fn decode_turned(bytes: &[u8], orientation: Orientation) -> Result<Self, ImageError> {
        let mut picture = read(bytes)?;
        if is_linear(&picture) {
            let mut pixels = picture.into_rgba32f();
            pixels.pixels_mut().flat_map(|pixel| &mut pixel.0[..3]).for_each(|value| *value = srgb::encode(*value));
            picture = pixels.into();
        }
        picture.apply_orientation(orientation);
        let pixels = into_rgba(picture);
        Self::from_rgba(pixels.width(), pixels.height(), pixels.into_raw())
            .ok_or_else(|| ImageError::Unreadable("it has no pixels".into()))
    }

    /// Whether a file that begins with `start` is in one of these formats.
    pub fn recognises(start: &[u8]) -> bool {
        reader(start).format().is_some() || ktx2::recognises(start)
    }

    /// The width and height that the header states, without decoding anything.
    pub(crate) fn declared_size(bytes: &[u8]) -> Option<[u32; 2]> {
        if ktx2::recognises(bytes) {
            return ktx2::declared_size(bytes);
        }
        let mut reader = reader(bytes);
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
            let next = halve::<_, 4>(&level, opaque);
            if level.width().max(level.height()) <= MAX_SIDE {
                levels.push(level);
            }
            level = next;
        }
        levels.push(level);
        Some(Self {
            size: levels[0].dimensions().into(),
            levels: levels.into(),
            packed: Vec::new(),
            opaque,
            mean: OnceLock::new(),
        })
    }

    /// `colours`, or white, at `size`. Its alpha is that of `mask` or, if that has none, the mask's grey.
    pub(crate) fn masked(colours: Option<&Image>, mask: &Image, [width, height]: [u32; 2]) -> Option<Image> {
        let texel = |image: &Image, x: u32, y: u32| {
            let at = y * image.height() / height * image.width() + x * image.width() / width;
            image.rgba().as_chunks::<4>().0[at as usize]
        };
        let joined = RgbaImage::from_fn(width, height, |x, y| {
            let [red, green, blue, _] = colours.map_or([255; 4], |colours| texel(colours, x, y));
            image::Rgba([red, green, blue, texel(mask, x, y)[if mask.opaque { 1 } else { 3 }]])
        });
        Image::from_rgba(width, height, joined.into_raw())
    }

    /// Reads only the header, of a file that is known to be sound.
    pub(crate) fn packed(bytes: &[u8]) -> Result<Self, ImageError> {
        let decoder = reader(bytes).into_decoder().map_err(|e| ImageError::Unreadable(e.to_string()))?;
        let (size, opaque): ([u32; 2], _) = (decoder.dimensions().into(), !decoder.color_type().has_alpha());
        if size.iter().any(|side| !(1..=MAX_SIDE).contains(side)) {
            return Self::decode_texture(bytes);
        }
        Ok(Self { levels: OnceLock::new(), packed: bytes.to_vec(), size, opaque, mean: OnceLock::new() })
    }

    /// The mipmaps from level `first` on.
    fn unpack(&self, first: u32) -> Vec<RgbaImage> {
        let mut picture = read(&self.packed).unwrap_or_else(|_| DynamicImage::new_rgba8(self.width(), self.height()));
        for _ in 0..first {
            picture = match picture {
                DynamicImage::ImageRgb8(pixels) => halve::<_, 3>(&pixels, true).into(),
                other => halve::<_, 4>(&other.into_rgba8(), self.opaque).into(),
            };
        }
        let pixels = into_rgba(picture);
        let image = Self::from_rgba(pixels.width(), pixels.height(), pixels.into_raw());
        image.and_then(|it| it.levels.into_inner()).unwrap_or_default()
    }

    pub fn width(&self) -> u32 {
        self.size[0]
    }

    pub fn height(&self) -> u32 {
        self.size[1]
    }

    /// The pixels at full size.
    pub fn rgba(&self) -> &[u8] {
        self.levels.get_or_init(|| self.unpack(0))[0].as_raw()
    }

    /// The pixels of each mipmap, from full size down to one pixel.
    pub fn levels(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        self.levels.get_or_init(|| self.unpack(0)).iter().map(|level| level.as_raw().as_slice())
    }

    /// As [`Image::levels`] from level `first` on, but a packed picture stays so.
    pub fn each_level(&self, first: u32, mut take: impl FnMut(&[u8])) {
        match self.levels.get() {
            Some(levels) => levels.iter().skip(first as usize).for_each(|level| take(level)),
            None => self.unpack(first).iter().for_each(|level| take(level)),
        }
    }

    /// RGBA from 0 to 1, as stored.
    pub fn mean(&self) -> [f32; 4] {
        *self.mean.get_or_init(|| {
            let mut mean = [0.0; 4];
            self.each_level(self.width().max(self.height()).ilog2(), |pixels| {
                mean = std::array::from_fn(|channel| f32::from(pixels[channel]) / 255.0)
            });
            mean
        })
    }

    /// The mean, if no pixel differs from it by more than the noise of compression. Packed pictures are not examined.
    pub fn flat_colour(&self) -> Option<[f32; 4]> {
        let levels = self.levels.get()?;
        let mean = levels.last()?.as_raw();
        let is_alike = |pixel: &[u8; 4]| (0..4).all(|channel| pixel[channel].abs_diff(mean[channel]) <= 2);
        let mut runs = levels[0].as_raw().as_chunks::<4>().0.chunk_by(|a, b| a == b);
        runs.all(|run| is_alike(&run[0])).then(|| self.mean())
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

/// The pixels as the file has them, within the limits.
pub(crate) fn read(bytes: &[u8]) -> Result<DynamicImage, ImageError> {
    if let Some([width, height]) = Image::declared_size(bytes)
        && (width.max(height) > MAX_DECODED_SIDE || u64::from(width) * u64::from(height) > MAX_PIXELS)
    {
        return Err(ImageError::TooLarge(width, height));
    }
    let mut reader = reader(bytes);
    let mut limits = Limits::default();
    limits.max_image_width = Some(MAX_DECODED_SIDE);
    limits.max_image_height = Some(MAX_DECODED_SIDE);
    reader.limits(limits);
    let picture = match reader.format() {
        Some(_) => reader.decode().map_err(|e| e.to_string()),
        None if ktx2::recognises(bytes) => ktx2::decode(bytes).map(Into::into),
        None => Err("it is not PNG, JPEG, WebP or another format that the player reads".into()),
    };
    picture.map_err(ImageError::Unreadable)
}

/// Pixels of floats, as in Radiance HDR and OpenEXR, are not sRGB.
pub(crate) fn is_linear(picture: &DynamicImage) -> bool {
    matches!(picture, DynamicImage::ImageRgb32F(_) | DynamicImage::ImageRgba32F(_))
}

fn reader(bytes: &[u8]) -> ImageReader<Cursor<&[u8]>> {
    // TGA has no signature, only a header with few legal values: for the palette, the kind and the depth.
    let is_tga =
        matches!(bytes, [_, 0 | 1, 1..=3 | 9..=11, ..]) && matches!(bytes.get(16), Some(8 | 15 | 16 | 24 | 32));
    match image::guess_format(bytes)
        .ok()
        .filter(|format| format.reading_enabled())
        .or(is_tga.then_some(ImageFormat::Tga))
    {
        Some(format) => ImageReader::with_format(Cursor::new(bytes), format),
        None => ImageReader::new(Cursor::new(bytes)),
    }
}

/// As `into_rgba8`, which takes several times as long over these.
fn into_rgba(picture: DynamicImage) -> RgbaImage {
    fn widen<const N: usize>(picture: &DynamicImage, pixel: impl Fn([u8; N]) -> [u8; 4]) -> RgbaImage {
        let mut rgba = RgbaImage::new(picture.width(), picture.height());
        let pixels = rgba.as_chunks_mut().0.iter_mut().zip(picture.as_bytes().as_chunks().0);
        pixels.for_each(|(out, &channels)| *out = pixel(channels));
        rgba
    }
    match picture {
        DynamicImage::ImageRgb8(_) => widen(&picture, |[red, green, blue]| [red, green, blue, 255]),
        DynamicImage::ImageLumaA8(_) => widen(&picture, |[grey, alpha]| [grey, grey, grey, alpha]),
        other => other.into_rgba8(),
    }
}

/// A pixel has `N` channels, of which the last is alpha unless the picture is `opaque`.
fn halve<P: Pixel<Subpixel = u8> + 'static, const N: usize>(
    source: &ImageBuffer<P, Vec<u8>>,
    opaque: bool,
) -> ImageBuffer<P, Vec<u8>> {
    let (width, height) = ((source.width() / 2).max(1), (source.height() / 2).max(1));
    if source.width() != width * 2 || source.height() != height * 2 {
        return imageops::thumbnail(source, width, height);
    }
    let mut half = ImageBuffer::new(width, height);
    let row = source.width() as usize * N;
    let mut means = vec![0; row];
    for (out, rows) in half.chunks_exact_mut(row / 2).zip(source.as_raw().chunks_exact(row * 2)) {
        let (upper, lower) = rows.split_at(row);
        // Every pixel is averaged with the next, which vectorises, and every other result is kept.
        let fours = upper.iter().zip(&upper[N..]).zip(lower.iter().zip(&lower[N..]));
        for (mean, ((&a, &b), (&c, &d))) in means.iter_mut().zip(fours) {
            *mean = ((u16::from(a) + u16::from(b) + u16::from(c) + u16::from(d) + 2) / 4) as u8;
        }
        let out = out.as_chunks_mut::<N>().0;
        out.iter_mut().zip(means.as_chunks::<N>().0.as_chunks::<2>().0).for_each(|(out, [mean, _])| *out = *mean);
        if opaque {
            continue;
        }
        let [upper, lower] = [upper, lower].map(|row| row.as_chunks::<N>().0.as_chunks::<2>().0);
        for (out, (&[a, b], &[c, d])) in out.iter_mut().zip(upper.iter().zip(lower)) {
            let alpha = [a, b, c, d].map(|pixel| u32::from(pixel[N - 1]));
            if alpha != [alpha[0]; 4] {
                // Weighted by alpha, or the colour of invisible pixels would bleed into hair and lashes.
                let total: u32 = alpha.iter().sum();
                for (channel, out) in out[..N - 1].iter_mut().enumerate() {
                    let sum: u32 = [a, b, c, d].iter().zip(alpha).map(|(pixel, a)| u32::from(pixel[channel]) * a).sum();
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
    fn a_packed_picture_gives_the_same_pixels_and_is_not_kept_unpacked() {
        let mut file = Cursor::new(Vec::new());
        let pixels = RgbaImage::from_fn(6, 4, |x, y| image::Rgba([x as u8 * 40, y as u8 * 60, 7, 200]));
        pixels.write_to(&mut file, image::ImageFormat::Png).unwrap();
        let [packed, decoded] = [Image::packed, Image::decode].map(|read| read(file.get_ref()).unwrap());
        let mut levels = Vec::new();
        packed.each_level(0, |pixels| levels.push(pixels.to_vec()));
        assert_eq!(levels, decoded.levels().collect::<Vec<_>>());
        assert!(packed.levels.get().is_none() && !packed.is_opaque());
        assert_eq!((packed.width(), packed.height(), packed.rgba()), (6, 4, decoded.rgba()));
    }

    #[test]
    fn a_photo_is_turned_upright_and_a_texture_is_not() {
        use image::codecs::{jpeg::JpegEncoder, png::PngEncoder, webp::WebPEncoder};
        /// 32 by 16 pixels, white in the first quarter of the first rows.
        fn write(mut encoder: impl image::ImageEncoder, orientation: u8) {
            let exif = [b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0", &[orientation][..], &[0; 7]].concat();
            encoder.set_exif_metadata(exif).unwrap();
            let pixels = image::RgbImage::from_fn(32, 16, |x, y| image::Rgb([if x < 8 && y < 8 { 255 } else { 0 }; 3]));
            encoder.write_image(&pixels, 32, 16, image::ExtendedColorType::Rgb8).unwrap();
        }
        // Counted clockwise from the top left.
        let white_corner = |image: &Image| {
            let (width, all) = (image.width() as usize, image.rgba().len() / 4);
            [0, width - 1, all - 1, all - width].iter().position(|pixel| image.rgba()[4 * pixel] > 128).unwrap()
        };
        for (orientation, corner) in (1..=8).zip([0, 1, 2, 3, 0, 1, 2, 3]) {
            let [mut jpeg, mut png, mut webp] = [const { Vec::new() }; 3];
            write(JpegEncoder::new(&mut jpeg), orientation);
            write(PngEncoder::new(&mut png), orientation);
            write(WebPEncoder::new_lossless(&mut webp), orientation);
            for file in [jpeg, png, webp] {
                let (photo, texture) = (Image::decode(&file).unwrap(), Image::decode_texture(&file).unwrap());
                assert_eq!((photo.width(), white_corner(&photo)), (if orientation < 5 { 32 } else { 16 }, corner));
                assert_eq!((texture.width(), white_corner(&texture)), (32, 0));
            }
        }
    }

    #[test]
    fn one_odd_pixel_keeps_a_picture_from_being_flat() {
        let mut pixels = [[128, 127, 255, 255], [129, 128, 254, 255]].repeat(512);
        let flat = |pixels: &[[u8; 4]]| Image::from_rgba(32, 32, pixels.concat()).unwrap().flat_colour();
        assert!(flat(&pixels).is_some_and(|colour| (colour[0] - 0.5).abs() < 0.01));
        pixels[700][1] = 140;
        assert_eq!(flat(&pixels), None);
    }

    #[test]
    fn odd_and_oversized_images_get_a_whole_chain() {
        let image = Image::from_rgba(5, 3, vec![9; 60]).unwrap();
        assert_eq!(image.levels().map(|level| level.len() / 4).collect::<Vec<_>>(), [15, 2, 1]);
        let wide = Image::from_rgba(8192, 2, vec![9; 8192 * 8]).unwrap();
        assert_eq!((wide.width(), wide.height(), wide.levels().len()), (4096, 1, 13));
    }
}
