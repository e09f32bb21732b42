//! The Opus packets in an Ogg stream (RFC 3533 and RFC 7845).

use symphonia::core::checksum::Crc32;
use symphonia::core::io::Monitor;

use super::opus::{HEAD, Packet, sample_count};
use super::{Damage, Input};

pub(super) const MAGIC: &[u8] = b"OggS";
const HEADER_BYTES: usize = 27;
/// Flags of a page: it is the first of its stream, or the last.
const FIRST: u8 = 2;
const LAST: u8 = 4;
/// No packet of sound is longer. The tags may be, with a picture, and are cut off here.
const PACKET_BYTES: usize = 1 << 16;

#[derive(Default)]
pub(super) struct OggReader {
    /// The serial number of the Opus stream, and the number of its next page.
    stream: Option<(u32, u32)>,
    /// The start of a packet that goes on in the next page.
    partial: Vec<u8>,
    /// The samples up to the end of the last page.
    granule: u64,
    has_ended: bool,
}

impl OggReader {
    /// The packets that end in the next page. `None` until all of that has come.
    pub fn next_page(&mut self, input: &mut Input) -> Result<Option<Vec<Packet>>, Damage> {
        // Some programs put a tag after the last page.
        while self.has_ended && input.rest().iter().zip(MAGIC).any(|(own, magic)| own != magic) {
            input.skip(1);
        }
        let Some((header, rest)) = input.rest().split_first_chunk::<HEADER_BYTES>() else { return Ok(None) };
        if !header.starts_with(MAGIC) {
            return Err(input.damage("it has no Ogg page"));
        }
        let Some((sizes, rest)) = rest.split_at_checked(header[26].into()) else { return Ok(None) };
        let Some(body) = rest.get(..sizes.iter().map(|&size| usize::from(size)).sum()) else { return Ok(None) };
        let number = |at: usize| u32::from_le_bytes([header[at], header[at + 1], header[at + 2], header[at + 3]]);
        let (flags, serial, sequence) = (header[5], number(14), number(18));
        let mut checksum = Crc32::new(0);
        for part in [&header[..22], &[0; 4], &header[26..], sizes, body] {
            checksum.process_buf_bytes(part);
        }
        if checksum.crc() != number(22) {
            return Err(input.damage("it has a damaged Ogg page"));
        }
        if flags & FIRST != 0 && body.starts_with(HEAD) {
            *self = OggReader { stream: Some((serial, sequence)), ..OggReader::default() };
        }
        let mut packets = Vec::new();
        match self.stream {
            Some((own, next)) if own == serial => {
                if sequence != next {
                    return Err(input.damage("an Ogg page is missing"));
                }
                self.stream = Some((serial, sequence.wrapping_add(1)));
                self.has_ended = flags & LAST != 0;
                packets = self.split(sizes, body);
                self.mark_padding(&mut packets, u64::from(number(10)) << 32 | u64::from(number(6)));
            }
            None if flags & FIRST == 0 => return Err("its Ogg stream holds no Opus".into()),
            _ => {}
        }
        input.skip((HEADER_BYTES + sizes.len() + body.len()) as u64);
        Ok(Some(packets))
    }

    /// A segment of less than 255 bytes ends a packet.
    fn split(&mut self, sizes: &[u8], mut body: &[u8]) -> Vec<Packet> {
        let mut packets = Vec::new();
        for &size in sizes {
            self.partial.extend(body.split_off(..usize::from(size)).unwrap_or_default());
            self.partial.truncate(PACKET_BYTES);
            if size < 255 {
                packets.push(Packet { bytes: std::mem::take(&mut self.partial), padding: 0 });
            }
        }
        packets
    }

    /// The last page states fewer samples than its packets have.
    fn mark_padding(&mut self, packets: &mut [Packet], granule: u64) {
        if packets.is_empty() {
            return;
        }
        let stated = granule.checked_sub(std::mem::replace(&mut self.granule, granule));
        let Some(mut left) = stated.filter(|_| self.has_ended) else { return };
        for packet in packets {
            let count = sample_count(&packet.bytes);
            packet.padding = count.saturating_sub(left) as usize;
            left = left.saturating_sub(count);
        }
    }

    /// Recorders often leave out the flag of the last page.
    pub fn is_whole(&self, input: &Input) -> bool {
        input.is_at_end() && self.partial.is_empty()
    }
}
