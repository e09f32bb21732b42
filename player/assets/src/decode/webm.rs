//! The Opus packets in a WebM or Matroska stream (RFC 8794 and RFC 9559).
//!
//! A browser's recorder does not state the length of a segment or a cluster, so their children are read as one flat list.

use super::opus::{HEAD, OpusStream, Packet};
use super::{Damage, Input};

pub(super) const MAGIC: &[u8] = b"\x1A\x45\xDF\xA3";
const SEGMENT: u64 = 0x1853_8067;
const TRACKS: u64 = 0x1654_AE6B;
const TRACK_ENTRY: u64 = 0xAE;
const TRACK_NUMBER: u64 = 0xD7;
const CODEC_PRIVATE: u64 = 0x63A2;
const CLUSTER: u64 = 0x1F43_B675;
const SIMPLE_BLOCK: u64 = 0xA3;
const BLOCK_GROUP: u64 = 0xA0;
const BLOCK: u64 = 0xA1;
const DISCARD_PADDING: u64 = 0x75A2;
/// A larger block is a picture of a video, and is passed over without being kept.
const BLOCK_BYTES: u64 = 1 << 20;
/// An id and a size, at most.
const HEADER_BYTES: usize = 12;

#[derive(Default)]
pub(super) struct WebmReader {
    /// The number of the first Opus track.
    track: Option<u64>,
    /// The position up to which the elements that state their length reach.
    stated_end: u64,
}

struct Header {
    id: u64,
    /// Of the content; `None` if it is not stated.
    size: Option<u64>,
    /// Of the header itself.
    length: usize,
}

impl WebmReader {
    /// The packets in the next element. `None` until all of that has come.
    pub fn next_element(&mut self, input: &mut Input) -> Result<Option<Vec<Packet>>, Damage> {
        let damaged = || input.damage("it has a damaged WebM element");
        let Some(Header { id, size, length }) = header(input.rest()) else {
            return if input.rest().len() < HEADER_BYTES { Ok(None) } else { Err(damaged()) };
        };
        let mut packets = Vec::new();
        let content_bytes = match (id, size) {
            (CLUSTER, _) if self.track.is_none() => return Err("its WebM stream holds no Opus".into()),
            (SEGMENT | TRACKS | CLUSTER, _) => {
                if id == SEGMENT {
                    *self = WebmReader::default();
                }
                self.stated_end = self.stated_end.max(input.position() + length as u64 + size.unwrap_or(0));
                0
            }
            (TRACK_ENTRY | SIMPLE_BLOCK | BLOCK_GROUP, Some(size @ ..=BLOCK_BYTES)) => {
                let Some(content) = input.rest().get(length..length + size as usize) else { return Ok(None) };
                packets = self.read(id, content).ok_or_else(damaged)?;
                size
            }
            (_, size) => size.ok_or_else(damaged)?,
        };
        input.skip(length as u64 + content_bytes);
        Ok(Some(packets))
    }

    /// `None` if it is damaged.
    fn read(&mut self, id: u64, content: &[u8]) -> Option<Vec<Packet>> {
        if id == TRACK_ENTRY {
            let Some(head) = child(content, CODEC_PRIVATE).filter(|it| it.starts_with(HEAD) && self.track.is_none())
            else {
                return Some(Vec::new());
            };
            self.track = Some(integer(child(content, TRACK_NUMBER)?));
            return Some(vec![Packet { bytes: head.to_vec(), padding: 0 }]);
        }
        let mut block = if id == BLOCK_GROUP { child(content, BLOCK)? } else { content };
        if Some(take_number(&mut block)?.0) != self.track {
            return Some(Vec::new());
        }
        // Its time comes before its flags.
        let (&[_, _, flags], laced) = block.split_first_chunk()?;
        let mut packets: Vec<_> =
            frames(flags, laced)?.into_iter().map(|frame| Packet { bytes: frame.to_vec(), padding: 0 }).collect();
        if id == BLOCK_GROUP
            && let Some(nanoseconds @ [..0x80, ..]) = child(content, DISCARD_PADDING)
        {
            let seconds = integer(nanoseconds) as f64 / 1e9;
            packets.last_mut()?.padding = (seconds * f64::from(OpusStream::RATE)).round() as usize;
        }
        Some(packets)
    }

    pub fn is_whole(&self, input: &Input) -> bool {
        input.is_at_end() && input.position() >= self.stated_end
    }
}

fn integer(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |sum, &byte| sum << 8 | u64::from(byte))
}

/// Takes a number whose leading zeros tell its length. Gives it without that mark, and how many bits it has.
fn take_number(bytes: &mut &[u8]) -> Option<(u64, u32)> {
    let length = bytes.first().filter(|&&first| first > 0)?.leading_zeros() + 1;
    Some((integer(bytes.split_off(..length as usize)?) ^ 1 << (7 * length), 7 * length))
}

fn header(bytes: &[u8]) -> Option<Header> {
    let mut rest = bytes;
    let (id, id_bits) = take_number(&mut rest).filter(|&(_, bits)| bits <= 28)?;
    let (size, bits) = take_number(&mut rest)?;
    let is_stated = size != (1 << bits) - 1;
    Some(Header { id: id | 1 << id_bits, size: is_stated.then_some(size), length: bytes.len() - rest.len() })
}

fn child(mut content: &[u8], wanted: u64) -> Option<&[u8]> {
    loop {
        let Header { id, size, length } = header(content)?;
        let element = content.split_off(..length.checked_add(size?.try_into().ok()?)?)?;
        if id == wanted {
            return Some(&element[length..]);
        }
    }
}

/// The frames of a block. Where it has several, the sizes of all but the last come first, in one of three forms.
fn frames(flags: u8, mut bytes: &[u8]) -> Option<Vec<&[u8]>> {
    const XIPH: u8 = 1;
    const FIXED: u8 = 2;
    let lacing = flags >> 1 & 3;
    let count = if lacing == 0 { 0 } else { usize::from(*bytes.split_off_first()?) };
    let mut sizes: Vec<usize> = Vec::new();
    for _ in 0..count {
        let size = match (lacing, sizes.last()) {
            (XIPH, _) => {
                let last = bytes.iter().position(|&byte| byte < 255)?;
                bytes.split_off(..=last)?.iter().map(|&byte| usize::from(byte)).sum()
            }
            (FIXED, _) => bytes.len() / (count + 1),
            (_, None) => take_number(&mut bytes)?.0.try_into().ok()?,
            (_, Some(&before)) => {
                let (step, bits) = take_number(&mut bytes)?;
                (before as u64).checked_add(step)?.checked_sub((1 << (bits - 1)) - 1)?.try_into().ok()?
            }
        };
        sizes.push(size);
    }
    let mut frames = sizes.into_iter().map(|size| bytes.split_off(..size)).collect::<Option<Vec<_>>>()?;
    frames.push(bytes);
    Some(frames)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_laced_block_is_split_into_its_frames() {
        let split = |flags, bytes: &[u8]| String::from_utf8(frames(flags, bytes).unwrap().join(&b' ')).unwrap();
        assert_eq!(split(2, b"\x02\x03\x01aaabcc"), "aaa b cc");
        assert_eq!(split(4, b"\x02aabbcc"), "aa bb cc");
        assert_eq!(split(6, b"\x02\x83\xBDaaabcc"), "aaa b cc");
        assert_eq!(frames(2, b"\x01\x09abc"), None);
    }
}
