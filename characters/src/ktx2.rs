//! KTX2 textures that hold Basis Universal, as `KHR_texture_basisu` has them.

use basisu::{DecodeFlags, Error, TargetFormat, Transcoder};
use image::RgbaImage;

pub fn recognises(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\xabKTX 20\xbb")
}

fn word(bytes: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
}

/// Width and height, from the header alone.
pub fn declared_size(bytes: &[u8]) -> Option<[u32; 2]> {
    Some([word(bytes, 20)?, word(bytes, 24)?])
}

/// The largest level. The error is the reason.
pub fn decode(bytes: &[u8]) -> Result<RgbaImage, String> {
    let explain = |error| match error {
        Error::Truncated => "its KTX2 data is cut short",
        Error::Unsupported { .. } | Error::VideoRequiresState => "it is a KTX2 video or of high dynamic range",
        _ => "its KTX2 data is damaged, or is not Basis Universal",
    };
    // The format pads the keys and values to four bytes, and the transcoder reads past them if they are not.
    if let (Some(offset), Some(length @ 1..)) = (word(bytes, 56), word(bytes, 60))
        && offset.wrapping_add(length) % 4 != 0
    {
        return Err(explain(Error::InvalidData).into());
    }
    let texture = Transcoder::new(bytes).map_err(explain)?;
    let (width, height) = texture.base_dimensions();
    // The transcoder allocates what the first level declares. A block of 4 by 4 takes 16 bytes, on each face of a cube.
    let unpacked = bytes.get(96..).and_then(|it| it.first_chunk()).map_or(0, |it| u64::from_le_bytes(*it));
    if unpacked > 6 * 16 * u64::from(width.div_ceil(4)) * u64::from(height.div_ceil(4)) {
        return Err("its KTX2 data is damaged: it declares more bytes than its pixels take".into());
    }
    let pixels = texture.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE).map_err(explain)?;
    Ok(RgbaImage::from_raw(width, height, pixels).ok_or(explain(Error::InvalidData))?)
}
