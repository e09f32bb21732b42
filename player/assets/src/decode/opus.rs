//! Opus in Ogg, in WebM or as bare packets, told by its first bytes.

use std::collections::VecDeque;

use ropus::opus::decoder::opus_packet_get_nb_samples;
use ropus::{Channels, DecodeMode, Decoder};

use super::ogg::{self, OggReader};
use super::webm::{self, WebmReader};
use super::{Damage, Input};
use crate::sound_format;

pub(super) const HEAD: &[u8] = b"OpusHead";
const TAGS: &[u8] = b"OpusTags";
/// The samples by which libopus encodes late. Bare packets do not state it.
const USUAL_DELAY: usize = 312;
/// Samples in a packet: 120 ms.
const MOST_SAMPLES: usize = 5760;

pub(super) struct Packet {
    pub bytes: Vec<u8>,
    /// The samples at its end that are no part of the sound.
    pub padding: usize,
}

enum Container {
    /// Too few bytes have come to tell.
    Unknown,
    Bare,
    Ogg(OggReader),
    Webm(WebmReader),
}

pub(crate) struct OpusStream {
    container: Container,
    input: Input,
    packets: VecDeque<Packet>,
    channels: Channels,
    decoder: Option<Decoder>,
    /// The samples still to be left out.
    delay: usize,
}

impl OpusStream {
    /// Samples a second.
    pub const RATE: u32 = 48_000;

    pub fn new(is_stereo: bool) -> OpusStream {
        OpusStream {
            container: Container::Unknown,
            input: Input::default(),
            packets: VecDeque::new(),
            channels: if is_stereo { Channels::Stereo } else { Channels::Mono },
            decoder: None,
            delay: USUAL_DELAY,
        }
    }

    /// Whether a file is for this decoder.
    pub fn begins(file: &[u8]) -> bool {
        let has_head = || file.windows(HEAD.len()).take(512).any(|window| window == HEAD);
        file.starts_with(webm::MAGIC) || file.starts_with(ogg::MAGIC) && has_head()
    }

    /// Whether `bytes`, as the next push, are in no container.
    pub fn is_packet(&self, bytes: &[u8]) -> bool {
        let may_be = |magic: &[u8]| self.input.rest().iter().chain(bytes).zip(magic).all(|(own, magic)| own == magic);
        match self.container {
            Container::Unknown => !may_be(ogg::MAGIC) && !may_be(webm::MAGIC),
            Container::Bare => true,
            Container::Ogg(_) | Container::Webm(_) => false,
        }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        if self.is_packet(bytes) {
            self.container = Container::Bare;
            return self.packets.push_back(Packet { bytes: bytes.to_vec(), padding: 0 });
        }
        self.input.push(bytes);
        match self.container {
            Container::Unknown if self.input.rest().starts_with(ogg::MAGIC) => {
                self.container = Container::Ogg(OggReader::default());
            }
            Container::Unknown if self.input.rest().starts_with(webm::MAGIC) => {
                self.container = Container::Webm(WebmReader::default());
            }
            _ => {}
        }
    }

    /// The channels of the next packet. `None` until more is pushed.
    pub fn next_block(&mut self) -> Result<Option<Vec<Vec<f32>>>, Damage> {
        loop {
            let Some(packet) = self.packets.pop_front() else {
                let read = match &mut self.container {
                    Container::Unknown | Container::Bare => None,
                    Container::Ogg(reader) => reader.next_page(&mut self.input)?,
                    Container::Webm(reader) => reader.next_element(&mut self.input)?,
                };
                let Some(packets) = read else { return Ok(None) };
                self.packets = packets.into();
                continue;
            };
            if packet.bytes.starts_with(HEAD) {
                self.begin(&packet.bytes)?;
            } else if !packet.bytes.is_empty() && !packet.bytes.starts_with(TAGS) {
                return self.decode(&packet).map(Some);
            }
        }
    }

    /// Whether what has come can be a whole file.
    pub fn is_whole(&self) -> bool {
        self.decoder.is_some()
            && match &self.container {
                Container::Unknown | Container::Bare => true,
                Container::Ogg(reader) => reader.is_whole(&self.input),
                Container::Webm(reader) => reader.is_whole(&self.input),
            }
    }

    fn new_decoder(&self) -> Result<Decoder, Damage> {
        Decoder::new(Self::RATE, self.channels).map_err(|cause| Damage(cause.to_string()))
    }

    /// Takes the header of RFC 7845, with which each file begins.
    fn begin(&mut self, head: &[u8]) -> Result<(), Damage> {
        let [_version, channels, skip_0, skip_1, _, _, _, _, gain_0, gain_1, family, ref table @ ..] =
            head[HEAD.len()..]
        else {
            return Err("its Opus header is cut short".into());
        };
        if !(1..=2).contains(&channels) || family != 0 && table.first() != Some(&1) {
            return Err("it is neither mono nor stereo".into());
        }
        let mut decoder = self.new_decoder()?;
        decoder.set_gain(i16::from_le_bytes([gain_0, gain_1]).into()).map_err(|cause| Damage(cause.to_string()))?;
        self.decoder = Some(decoder);
        self.delay = u16::from_le_bytes([skip_0, skip_1]).into();
        Ok(())
    }

    fn decode(&mut self, packet: &Packet) -> Result<Vec<Vec<f32>>, Damage> {
        let decoder = match &mut self.decoder {
            Some(decoder) => decoder,
            // Almost any bytes pass for a packet.
            None => match sound_format(&packet.bytes) {
                Some(format) => return Err(Damage(format!("it has the start of a file with its {format} header"))),
                None => self.decoder.insert(self.new_decoder()?),
            },
        };
        let width = self.channels.count();
        let mut samples = vec![0.0; MOST_SAMPLES * width];
        let count = decoder.decode_float(&packet.bytes, &mut samples, DecodeMode::Normal).map_err(|_| {
            match self.container {
                Container::Bare => "a chunk is neither Ogg, WebM nor one whole Opus packet".into(),
                _ => self.input.damage("a damaged Opus packet ends"),
            }
        })?;
        let frames = samples.chunks(width).take(count.saturating_sub(packet.padding)).skip(self.delay);
        self.delay = self.delay.saturating_sub(count);
        Ok((0..width).map(|channel| frames.clone().map(|frame| frame[channel]).collect()).collect())
    }
}

/// How many samples a packet decodes to.
pub(super) fn sample_count(packet: &[u8]) -> u64 {
    if packet.is_empty() {
        return 0;
    }
    opus_packet_get_nb_samples(packet, OpusStream::RATE as i32).map_or(0, |count| count as u64)
}
