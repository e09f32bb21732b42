//! KTX2 textures that hold Basis Universal, as `KHR_texture_basisu` has them.

use basisu::{DecodeFlags, Error, TargetFormat, Transcoder};
use image::RgbaImage;

pub fn recognises(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\xabKTX 20\xbb")
}

/// Width and height, from the header alone.
pub fn declared_size(bytes: &[u8]) -> Option<[u32; 2]> {
    let side = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?));
    Some([side(20)?, side(24)?])
}

/// The largest level. The error is the reason.
pub fn decode(bytes: &[u8]) -> Result<RgbaImage, String> {
    let explain = |error| match error {
        Error::Truncated => "its KTX2 data is cut short",
        Error::Unsupported { .. } | Error::VideoRequiresState => "it is a KTX2 video or of high dynamic range",
        _ => "its KTX2 data is damaged, or is not Basis Universal",
    };
    let texture = Transcoder::new(bytes).map_err(explain)?;
    let pixels = texture.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE).map_err(explain)?;
    let (width, height) = texture.base_dimensions();
    Ok(RgbaImage::from_raw(width, height, pixels).ok_or(explain(Error::InvalidData))?)
}
