//! What the bytes of a sound or video file say of its format and its extent, beyond what decoders tell.

use std::io::{self, Read, Seek, SeekFrom};

/// The start of the id of an ASF (WMV) file.
const ASF: &[u8] = b"\x30\x26\xB2\x75\x8E\x66";

/// The format of the sound file that `bytes` are the start of. Bare samples give `None`.
pub fn sound_format(bytes: &[u8]) -> Option<&'static str> {
    let has = |at: usize, mark: &[u8]| bytes.get(at..).is_some_and(|rest| rest.starts_with(mark));
    let marks: [(usize, &[u8], &str); 10] = [
        (8, b"WAVE", "WAV"),
        (0, b"OggS\0", "Ogg"),
        (0, b"fLaC", "FLAC"),
        (4, b"ftyp", "MP4"),
        (0, b"\x1A\x45\xDF\xA3", "WebM"),
        (0, b"FORM", "AIFF"),
        (0, b"caff", "CAF"),
        (0, b".snd", "AU"),
        (0, b"#!AMR", "AMR"),
        (0, ASF, "WMA"),
    ];
    if let Some((.., format)) = marks.into_iter().find(|(at, mark, _)| has(*at, mark)) {
        return Some(format);
    }
    if matches!(bytes, [b'I', b'D', b'3', 2..=4, 0, ..]) {
        return Some("MP3");
    }
    // A sample may look like the header of a frame, but then no second one follows that frame.
    let (format, length) = first_frame(bytes)?;
    has(length, &bytes[..2]).then_some(format)
}

/// The format and the length in bytes of the MP3 or AAC frame whose header starts `bytes`.
pub(crate) fn first_frame(bytes: &[u8]) -> Option<(&'static str, usize)> {
    const MPEG_1_KBITS: [usize; 14] = [32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320];
    const MPEG_2_KBITS: [usize; 14] = [8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160];
    let [0xFF, kind, third, a, b, c] = bytes.first_chunk::<6>()?.map(usize::from) else { return None };
    let (kbits, samples, divisor) = match kind & 0xFE {
        0xF0 | 0xF8 => return Some(("AAC", ((a & 3) << 11 | b << 3 | c >> 5).max(7))),
        0xFA => (MPEG_1_KBITS, 1152, 1),
        0xF2 => (MPEG_2_KBITS, 576, 2),
        0xE2 => (MPEG_2_KBITS, 576, 4),
        _ => return None,
    };
    let rate = [44_100, 48_000, 32_000].get(third >> 2 & 3)? / divisor;
    Some(("MP3", samples * 125 * kbits.get((third >> 4).checked_sub(1)?)? / rate + (third >> 1 & 1)))
}

/// Where a second WAV, FLAC, Ogg or MP4 file starts in `bytes`, as after `cat`, or else their length.
pub(crate) fn end_of_first_file(bytes: &[u8]) -> usize {
    let mut offsets = 0..bytes.len();
    let second = if bytes.starts_with(b"OggS") {
        // The first pages of a file's streams stand together, and have the flag 2.
        let pages = offsets.filter(|&at| bytes[at..].starts_with(b"OggS\0"));
        let is_first = |at: &usize| bytes[at + 5..].starts_with(&[2, 0, 0, 0, 0, 0, 0, 0, 0]);
        pages.skip_while(is_first).find(is_first)
    } else if sound_format(bytes) == Some("MP4") {
        crate::mp4::second_file(bytes)
    } else {
        let is_start = |at: &usize| {
            matches!(
                bytes[*at..],
                [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'A', b'V', b'E', ..]
                    | [b'f', b'L', b'a', b'C', 0 | 0x80, 0, 0, 34, ..]
            )
        };
        offsets.find(is_start).and_then(|_| offsets.find(is_start))
    };
    second.unwrap_or(bytes.len())
}

/// A program that writes WAV to a pipe cannot go back to fill in the lengths. It leaves 0 there, the length of its
/// first block, or more than any sound has. Speech services do so as a rule.
pub(crate) fn close_piped_wav(bytes: &mut [u8]) {
    if !bytes.starts_with(b"RIFF") || bytes.get(8..12) != Some(b"WAVE") {
        return;
    }
    let number = |bytes: &[u8], at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let (mut at, mut most) = (12, 1_000_000_000);
    while let Some(size) = number(bytes, at + 4) {
        let end = (at + 8).saturating_add(size);
        match &bytes[at..at + 4] {
            b"fmt " => most = most.min(number(bytes, at + 16).unwrap_or(0).saturating_mul(3600)),
            b"data" => {
                let is_open = match bytes.get(end..) {
                    None if size < most => return,
                    None => true,
                    Some(rest) => !is_trailer(rest) && !is_trailer(&rest[size % 2..]),
                };
                let length = bytes.len() as u32;
                bytes[4..8].copy_from_slice(&(length - 8).to_le_bytes());
                if is_open {
                    bytes[at + 4..at + 8].copy_from_slice(&(length - at as u32 - 8).to_le_bytes());
                }
                return;
            }
            _ => {}
        }
        at = end.min(bytes.len()) + size % 2;
    }
}

/// Whether what follows a WAV file's samples is padding, a chunk, a tag or another file, and so not more samples.
fn is_trailer(rest: &[u8]) -> bool {
    let is_chunk = rest.first_chunk().is_some_and(|&[a, b, c, d, s0, s1, s2, s3]| {
        let is_named = [a, b, c, d].iter().all(|byte| (b' '..=b'~').contains(byte));
        is_named && u32::from_le_bytes([s0, s1, s2, s3]) as usize <= rest.len()
    });
    let is_tag = rest.starts_with(b"TAG") || rest.starts_with(b"APETAG");
    is_chunk || is_tag || sound_format(rest).is_some() || rest.iter().all(|&byte| byte == 0)
}

/// Whether a video is cut short, by the length in bytes that it declares. Decoding cannot tell, since in these formats
/// ffmpeg takes the duration from whatever is left.
pub(crate) fn lacks_its_end(mut file: impl Read + Seek) -> io::Result<bool> {
    /// More than the longest Ogg page, in bytes.
    const WINDOW: u64 = 1 << 16;
    const ASF_PROPERTIES: &[u8] = b"\xA1\xDC\xAB\x8C\x47\xA9\xCF\x11";
    let length = file.seek(SeekFrom::End(0))?;
    let mut read = |at: u64, most: u64| {
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(at))?;
        file.by_ref().take(most).read_to_end(&mut bytes).map(|_| bytes)
    };
    let (head, tail) = (read(0, WINDOW)?, read(length.saturating_sub(WINDOW), WINDOW)?);
    Ok(match head[..] {
        [_, _, _, _, b'f', b't', b'y', b'p', ..] => {
            let mut end = 0_u64;
            // Each box starts with its size and its name. Some phones append data that is no box.
            while end < length
                && let Some((&size, rest)) = read(end, 16)?.split_first_chunk()
                && let Some((name, rest)) = rest.split_first_chunk::<4>()
                && name.iter().all(u8::is_ascii_alphanumeric)
            {
                end = end.saturating_add(match (u32::from_be_bytes(size), rest.first_chunk()) {
                    (1, Some(&large)) => u64::from_be_bytes(large).max(8),
                    (..8, _) => break,
                    (size, _) => size.into(),
                });
            }
            end > length
        }
        // A program that writes to a pipe leaves a huge number here.
        [b'R', b'I', b'F', b'F', a, b, c, d @ ..0x7F, ..] => u64::from(u32::from_le_bytes([a, b, c, d])) > length,
        [b'G', b'I', b'F', b'8', ..] => !tail.iter().rev().take(4).any(|&byte| byte == b';'),
        [b'O', b'g', b'g', b'S', ..] => tail.windows(5).rposition(|mark| mark == b"OggS\0").is_some_and(|start| {
            let page = &tail[start..];
            let sizes = page.get(26).and_then(|&count| page.get(27..27 + usize::from(count)));
            sizes.is_none_or(|sizes| 27 + sizes.iter().map(|&size| 1 + usize::from(size)).sum::<usize>() > page.len())
        }),
        _ if head.starts_with(ASF) => {
            let properties = head.windows(48).find(|window| window.starts_with(ASF_PROPERTIES));
            properties.and_then(<[u8]>::last_chunk).is_some_and(|&declared| u64::from_le_bytes(declared) > length)
        }
        _ => false,
    })
}
