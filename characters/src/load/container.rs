//! Gets the JSON text and the binary chunk out of a file.

use std::borrow::Cow;

use pml_schema::text;

use super::file::slice;
use crate::LoadError;

/// What is often taken for a glTF file, by its first bytes. The first two stand for models.
const LOOKALIKES: [(&[u8], &str); 5] = [
    (b"version https://git-lfs", "it is a Git LFS pointer; fetch the file with `git lfs pull`"),
    (b"BLENDER", "it is a Blender file; export it as GLB"),
    (b"PK\x03\x04", "it is a ZIP archive; unpack it"),
    (b"\x1f\x8b", "it is compressed with gzip; unpack it"),
    (b"<", "it is HTML or XML"),
];

type Chunks<'a> = (Cow<'a, str>, Option<Cow<'a, [u8]>>);

/// The JSON text and, in a GLB, the binary chunk.
pub fn open(bytes: &[u8]) -> Result<Chunks<'_>, LoadError> {
    const HEADERS: u64 = 20;
    if !bytes.starts_with(b"glTF") {
        if let Some((_, what)) = LOOKALIKES.iter().find(|(start, _)| bytes.starts_with(start)) {
            return Err(LoadError::NotGltf((*what).into()));
        }
        return match text::preview(bytes, 1024).trim_start().chars().next() {
            Some('{') => Ok((decode(bytes)?, None)),
            Some(_) => Err(LoadError::NotGltf(
                "it starts with neither a GLB header nor a JSON object, and is no FBX or BVH file".into(),
            )),
            None => Err(LoadError::NotGltf("it is empty".into())),
        };
    }
    let stated = bytes.get(8..).and_then(<[u8]>::first_chunk).map(|&length| u64::from(u32::from_le_bytes(length)));
    let expected = stated.unwrap_or(HEADERS);
    if expected < HEADERS {
        return Err(LoadError::invalid("the GLB header", format!("it gives a length of {expected} bytes")));
    }
    let whole = slice(bytes, 0, expected).ok_or(LoadError::Truncated { expected, actual: bytes.len() as u64 })?;
    if whole[4..8] != 2_u32.to_le_bytes() {
        return Err(LoadError::NotGltf(format!("it is GLB version {}", whole[4])));
    }
    let (mut json, mut binary, mut rest) = (None, None, &whole[12..]);
    // Chunks of other kinds are passed over, as glTF asks.
    while let Some((&[a, b, c, d, ref kind @ ..], after)) = rest.split_first_chunk::<8>() {
        let (data, next) = after
            .split_at_checked(u32::from_le_bytes([a, b, c, d]) as usize)
            .ok_or_else(|| LoadError::invalid("the GLB container", "a chunk is longer than the file"))?;
        match kind {
            b"JSON" => json = json.or(Some(data)),
            b"BIN\0" => binary = binary.or(Some(Cow::Borrowed(data))),
            _ => {}
        }
        rest = next;
    }
    let json = json.ok_or_else(|| LoadError::invalid("the GLB container", "it has no JSON chunk"))?;
    // Converting the file as text would ruin its binary chunk.
    let json =
        decode(json).map_err(|cause| LoadError::invalid("the model's JSON", format!("{cause}; export it again")))?;
    Ok((json, binary))
}

/// Some exporters pad with zeros.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, LoadError> {
    let text = text::decode(bytes).map_err(LoadError::NotText)?;
    let padding = ['\0', '\x1a'];
    Ok(if text.ends_with(padding) { text.trim_end_matches(padding).to_owned().into() } else { text })
}

/// Whether the file is a glTF file, or a model that must first be exported as one.
pub fn recognises(bytes: &[u8]) -> bool {
    let is_foreign = LOOKALIKES[..2].iter().any(|(start, _)| bytes.starts_with(start));
    let is_gltf_json = || {
        let text = text::preview(bytes, 1 << 16);
        let keys = ["asset", "accessors", "animations", "bufferViews", "buffers", "extensionsUsed", "meshes", "nodes"];
        text.trim_start().starts_with('{') && keys.iter().any(|key| text.contains(&format!("\"{key}\"")))
    };
    bytes.starts_with(b"glTF") || is_foreign || is_gltf_json()
}
