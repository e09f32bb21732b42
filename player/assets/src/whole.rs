//! Tells a file that is cut short by what its format says of its length. Decoders often play such a file without a word.

use std::io::{self, Read, Seek, SeekFrom};

/// More than the longest Ogg page, in bytes.
const WINDOW: u64 = 1 << 16;
/// The start of the id of an ASF file, and of the part of its header that states its length.
const ASF: [u8; 4] = [0x30, 0x26, 0xB2, 0x75];
const ASF_PROPERTIES: [u8; 8] = [0xA1, 0xDC, 0xAB, 0x8C, 0x47, 0xA9, 0xCF, 0x11];

/// False of a format that does not say.
pub(crate) fn is_cut_short(mut file: impl Read + Seek) -> io::Result<bool> {
    let length = file.seek(SeekFrom::End(0))?;
    let mut read = |at: u64, most: u64| {
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(at))?;
        file.by_ref().take(most).read_to_end(&mut bytes).map(|_| bytes)
    };
    let (head, tail) = (read(0, WINDOW)?, read(length.saturating_sub(WINDOW), WINDOW)?);
    let stated = match head[..] {
        [_, _, _, _, b'f', b't', b'y', b'p', ..] => end_of_boxes(length, read)?,
        // A program that writes to a pipe leaves a huge number here.
        [b'R', b'I', b'F', b'F', a, b, c, d, b'A', b'V', b'I', ..] if d < 0x7F => {
            u32::from_le_bytes([a, b, c, d]).into()
        }
        [b'G', b'I', b'F', b'8', ..] => length + u64::from(!tail.iter().rev().take(4).any(|&byte| byte == b';')),
        [b'O', b'g', b'g', b'S', ..] => length + u64::from(ends_within_a_page(&tail)),
        [b'I', b'D', b'3', _, _, _, a, b, c, d, ..] => {
            let tag = 10 + [a, b, c, d].iter().fold(0, |size, &byte| size << 7 | u64::from(byte & 0x7F));
            tag + mp3_length(&read(tag, 64)?).unwrap_or(0)
        }
        [0xFF, 0xE0..=0xFF, ..] => mp3_length(&head).unwrap_or(0),
        _ if head.starts_with(&ASF) => after(&head, &ASF_PROPERTIES, 40).map_or(0, u64::from_le_bytes),
        _ => 0,
    };
    Ok(stated > length)
}

/// The bytes that begin `offset` after the start of the first `mark`.
fn after<const N: usize>(bytes: &[u8], mark: &[u8], offset: usize) -> Option<[u8; N]> {
    let at = bytes.windows(mark.len()).position(|window| window == mark)?;
    bytes.get(at + offset..)?.first_chunk().copied()
}

/// Where the last top-level box of an MP4 or MOV file says that it ends.
fn end_of_boxes(length: u64, mut read: impl FnMut(u64, u64) -> io::Result<Vec<u8>>) -> io::Result<u64> {
    let mut at = 0;
    while at < length {
        let header = read(at, 16)?;
        let size = match header.split_first_chunk() {
            // Some phones append data of their own.
            Some((_, rest)) if !rest.get(..4).is_some_and(|name| name.iter().all(u8::is_ascii_alphanumeric)) => 0,
            Some(([0, 0, 0, 1], rest)) => {
                rest.get(4..).and_then(|it| it.first_chunk()).map_or(0, |&it| u64::from_be_bytes(it))
            }
            Some((&size, _)) => u32::from_be_bytes(size).into(),
            None => 0,
        };
        if size < 8 {
            break;
        }
        at = at.saturating_add(size);
    }
    Ok(at)
}

fn ends_within_a_page(tail: &[u8]) -> bool {
    let Some(start) = tail.windows(5).rposition(|window| window == b"OggS\0") else { return false };
    let page = &tail[start..];
    let Some(sizes) = page.get(26).and_then(|&count| page.get(27..27 + usize::from(count))) else { return true };
    27 + sizes.len() + sizes.iter().map(|&size| usize::from(size)).sum::<usize>() > page.len()
}

/// In bytes, as the encoder's note in the first frame states it. A byte count follows a frame count, if flags say so.
fn mp3_length(frames: &[u8]) -> Option<u64> {
    let first = frames.get(..64).unwrap_or(frames);
    let note: [u8; 12] = after(first, b"Xing", 4).or_else(|| after(first, b"Info", 4))?;
    let bytes = u32::from_be_bytes(*note.last_chunk()?);
    // Editors of tags get it wrong by a frame or so.
    (note[3] & 3 == 3).then_some(u64::from(bytes - bytes / 100).saturating_sub(256))
}
