//! Buffer views compressed with meshopt (`EXT_meshopt_compression`, `KHR_meshopt_compression`).

use std::borrow::Cow;

use meshopt::ffi;
use serde_json::Value;

use super::file::slice;
use crate::LoadError;

/// No meshopt stream grows by more than this when it is decoded.
const MOST_GROWTH: u64 = 2048;

/// How a buffer view or a buffer is compressed, if it is.
pub fn extension(item: &Value) -> Option<&Value> {
    item["extensions"].get("EXT_meshopt_compression").or(item["extensions"].get("KHR_meshopt_compression"))
}

/// The view's bytes, or `None` if it is not compressed.
pub(crate) fn decompress(view: &Value, index: usize, buffers: &[Cow<[u8]>]) -> Result<Option<Vec<u8>>, LoadError> {
    let Some(packed) = extension(view) else { return Ok(None) };
    let damaged = |reason: &str| LoadError::invalid(format!("compressed buffer view {index}"), reason);
    let number = |key: &str| packed[key].as_u64().ok_or_else(|| damaged(&format!("it has no {key}")));
    let (offset, length) = (number("byteOffset").unwrap_or(0), number("byteLength")?);
    let source = buffers.get(number("buffer")? as usize).and_then(|buffer| slice(buffer, offset, length));
    let source = source.ok_or_else(|| damaged("it lies outside its buffer"))?;
    let (count, stride) = (number("count")?, number("byteStride")?);
    if count.saturating_mul(stride) > length * MOST_GROWTH {
        return Err(damaged(&format!("its {length} bytes cannot hold {count} elements")));
    }
    let (count, stride) = (count as usize, stride as usize);
    if count == 0 {
        return Ok(Some(Vec::new()));
    }

    let decode = match (packed["mode"].as_str(), stride) {
        (Some("ATTRIBUTES"), 4..=256) if stride % 4 == 0 => ffi::meshopt_decodeVertexBuffer,
        (Some("TRIANGLES"), 2 | 4) if count % 3 == 0 => ffi::meshopt_decodeIndexBuffer,
        (Some("INDICES"), 2 | 4) => ffi::meshopt_decodeIndexSequence,
        _ => return Err(damaged("its mode does not go with its stride and count")),
    };
    let filter: Option<unsafe extern "C" fn(_, _, _)> = match (packed["filter"].as_str(), stride) {
        (None | Some("NONE"), _) => None,
        (Some("OCTAHEDRAL"), 4 | 8) => Some(ffi::meshopt_decodeFilterOct),
        (Some("QUATERNION"), 8) => Some(ffi::meshopt_decodeFilterQuat),
        (Some("EXPONENTIAL"), 4..) => Some(ffi::meshopt_decodeFilterExp),
        (Some("COLOR"), 4 | 8) => Some(ffi::meshopt_decodeFilterColor),
        _ => return Err(damaged("its filter does not go with its stride")),
    };
    let mut words = vec![0u32; (count * stride).div_ceil(4)];
    let output = words.as_mut_ptr().cast();
    // SAFETY: the crate's safe wrappers need the stride at compile time. `words` is aligned and holds `count * stride`
    // bytes, the matches above meet each decoder's demands on both, and the decoders check their input's bounds.
    if unsafe { decode(output, count, stride, source.as_ptr(), source.len()) } != 0 {
        return Err(damaged("its data does not decode"));
    }
    if let Some(filter) = filter {
        // SAFETY: as above; a filter works in place.
        unsafe { filter(output, count, stride) };
    }
    Ok(Some(bytemuck::cast_slice(&words)[..count * stride].to_vec()))
}
