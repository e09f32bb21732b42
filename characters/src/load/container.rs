//! Gets the JSON text and the binary chunk out of a file.

use std::borrow::Cow;

use super::file::slice;
use crate::LoadError;

/// What is often taken for a glTF file, by its first bytes.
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
        let text = decode(bytes);
        return match text.trim_start().chars().next() {
            Some('{') => Ok((text, None)),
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
        Ok(glb) => Ok((decode(&glb.json).into_owned().into(), glb.bin)),
        Err(gltf::Error::Binary(gltf::binary::Error::Version(version))) => {
            Err(LoadError::NotGltf(format!("it is GLB version {version}")))
        }
        Err(error) => Err(LoadError::invalid("the GLB container", error)),
    }
}

/// Text should be UTF-8, but editors on Windows save UTF-16 or Windows-1252, and some exporters pad with zeros.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let encoding = match bytes {
        [1..=255, 0, ..] => encoding_rs::UTF_16LE,
        [0, 1..=255, ..] => encoding_rs::UTF_16BE,
        _ if str::from_utf8(bytes).is_ok() => encoding_rs::UTF_8,
        _ => encoding_rs::WINDOWS_1252,
    };
    // A byte-order mark overrides the guess.
    let text = encoding.decode(bytes).0;
    let padding = ['\0', '\x1a'];
    if text.ends_with(padding) { text.trim_end_matches(padding).to_owned().into() } else { text }
}
