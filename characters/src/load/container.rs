//! Gets the JSON text and the binary chunk out of a file.

use std::borrow::Cow;

use pml_schema::text;

use super::file::slice;
use crate::LoadError;

/// What is often taken for a glTF file, by its first bytes. The first three stand for models.
const LOOKALIKES: [(&[u8], &str); 6] = [
    (b"version https://git-lfs", "it is a Git LFS pointer; fetch the file with `git lfs pull`"),
    (b"Kaydara FBX", "it is an FBX file; export it as GLB"),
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
            Some(_) => Err(LoadError::NotGltf("it starts with neither a GLB header nor a JSON object".into())),
            None => Err(LoadError::NotGltf("it is empty".into())),
        };
    }
    let stated = bytes.get(8..).and_then(<[u8]>::first_chunk).map(|&length| u64::from(u32::from_le_bytes(length)));
    let expected = stated.unwrap_or(HEADERS);
    if expected < HEADERS {
        return Err(LoadError::invalid("the GLB header", format!("it gives a length of {expected} bytes")));
    }
    let whole = slice(bytes, 0, expected).ok_or(LoadError::Truncated { expected, actual: bytes.len() as u64 })?;
    match gltf::Glb::from_slice(whole) {
        Ok(glb) => match decode(&glb.json) {
            Ok(json) => Ok((json.into_owned().into(), glb.bin)),
            // Converting the file as text would ruin its binary chunk.
            Err(cause) => Err(LoadError::invalid("the model's JSON", format!("{cause}; export it again"))),
        },
        Err(gltf::Error::Binary(gltf::binary::Error::Version(version))) => {
            Err(LoadError::NotGltf(format!("it is GLB version {version}")))
        }
        Err(error) => Err(LoadError::invalid("the GLB container", error)),
    }
}

/// Some exporters pad with zeros.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, LoadError> {
    let text = text::decode(bytes).map_err(LoadError::NotText)?;
    let padding = ['\0', '\x1a'];
    Ok(if text.ends_with(padding) { text.trim_end_matches(padding).to_owned().into() } else { text })
}

/// Whether the file is a glTF file, or a model that must first be exported as one.
pub fn recognises(bytes: &[u8]) -> bool {
    let is_foreign = LOOKALIKES[..3].iter().any(|(start, _)| bytes.starts_with(start));
    bytes.starts_with(b"glTF") || is_foreign || text::preview(bytes, 1024).trim_start().starts_with('{')
}
