//! A stream of MP3 frames. It may be several files, one after another.

use symphonia::core::codecs::audio::well_known::CODEC_ID_MP3;
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder};
use symphonia::core::packet::Packet;
use symphonia::core::units::{Duration, Timestamp};

use super::{Damage, Input};
use crate::container::first_frame;
use crate::sound_format;

/// Samples by which every decoder is late.
const DECODER_DELAY: usize = 529;
/// The same with the delay of LAME, the usual encoder, for a file that does not state its own.
pub(crate) const MP3_DELAY: usize = DECODER_DELAY + 576;
/// Enough bytes to tell a frame, a tag or another format by.
const HEADER_BYTES: usize = 16;

#[derive(Default)]
pub(super) struct Mp3Stream {
    pub input: Input,
    pub rate: Option<u32>,
    /// `None` before the first frame of each file.
    file: Option<Mp3File>,
}

struct Mp3File {
    decoder: Box<dyn AudioDecoder>,
    /// The samples still to be left out, and those to come after that if the file states its length.
    delay: usize,
    length: Option<usize>,
    /// The frames to come, if the file states their number.
    frames: Option<u32>,
}

impl Mp3Stream {
    pub fn next_block(&mut self) -> Result<Option<Vec<f32>>, Damage> {
        while let Some(frame) = self.next_frame()? {
            let stated = Mp3File::stated_by(&frame)?;
            let is_sound = stated.is_none();
            let mut file = match stated.or(self.file.take()) {
                Some(file) => file,
                None => Mp3File::new()?,
            };
            let block = if is_sound { Some(self.decode(&mut file, frame)?) } else { None };
            self.file = Some(file).filter(|file| file.frames != Some(0));
            if block.is_some() {
                return Ok(block);
            }
        }
        Ok(None)
    }

    fn next_frame(&mut self) -> Result<Option<Vec<u8>>, Damage> {
        while let Some(&header) = self.input.rest().first_chunk::<HEADER_BYTES>() {
            if let Some(("MP3", length)) = first_frame(&header) {
                let frame = self.input.rest().get(..length).map(<[u8]>::to_vec);
                self.input.skip(frame.as_ref().map_or(0, Vec::len) as u64);
                return Ok(frame);
            }
            let tag_bytes = match header {
                [b'I', b'D', b'3', _, _, flags, a, b, c, d, ..] => {
                    let size = [a, b, c, d].iter().fold(0, |sum, &byte| sum << 7 | u64::from(byte & 0x7F));
                    size + if flags & 0x10 == 0 { 10 } else { 20 }
                }
                [b'T', b'A', b'G', ..] => 128,
                _ => {
                    let found = sound_format(self.input.rest()).unwrap_or("no MP3 frame");
                    return Err(self.input.damage(format_args!("it has {found}")));
                }
            };
            self.input.skip(tag_bytes);
            self.file = None;
        }
        Ok(None)
    }

    fn decode(&mut self, file: &mut Mp3File, frame: Vec<u8>) -> Result<Vec<f32>, Damage> {
        let packet = Packet::new(0, Timestamp::ZERO, Duration::ZERO, frame);
        let decoded = file.decoder.decode(&packet);
        let decoded = decoded.map_err(|cause| self.input.damage(format_args!("a damaged frame ({cause}) ends")))?;
        let rate = decoded.spec().rate();
        if let Some(last) = self.rate.replace(rate).filter(|&last| last != rate) {
            return Err(Damage(format!("it joins sounds of {last} and {rate} samples a second")));
        }
        let mut channels: Vec<Vec<f32>> = Vec::new();
        decoded.copy_to_vecs_planar(&mut channels);
        let (Some(left), Some(right)) = (channels.first(), channels.last()) else { return Ok(Vec::new()) };
        let mono = left.iter().zip(right).map(|(left, right)| left.midpoint(*right));
        let block: Vec<f32> = mono.skip(file.delay).take(file.length.unwrap_or(usize::MAX)).collect();
        file.delay = file.delay.saturating_sub(left.len());
        file.length = file.length.map(|length| length - block.len());
        file.frames = file.frames.map(|frames| frames - 1);
        Ok(block)
    }
}

impl Mp3File {
    fn new() -> Result<Mp3File, Damage> {
        let mut codec = AudioCodecParameters::new();
        codec.for_codec(CODEC_ID_MP3);
        let decoder = symphonia::default::get_codecs().make_audio_decoder(&codec, &Default::default());
        let decoder = decoder.map_err(|cause| Damage(cause.to_string()))?;
        Ok(Mp3File { decoder, delay: MP3_DELAY, length: None, frames: None })
    }

    /// The file that begins with `frame`, if that holds a Xing header in place of sound.
    fn stated_by(frame: &[u8]) -> Result<Option<Mp3File>, Damage> {
        let (is_mpeg_1, is_mono) = (frame[1] & 0x08 != 0, frame[3] >> 6 == 3);
        let side_bytes = [[17, 9], [32, 17]][usize::from(is_mpeg_1)][usize::from(is_mono)];
        let Some((b"Xing" | b"Info", [_, _, _, flags, fields @ ..])) =
            frame.get(4 + side_bytes..).and_then(<[u8]>::split_first_chunk)
        else {
            return Ok(None);
        };
        let mut file = Mp3File::new()?;
        if flags & 1 != 0 {
            file.frames = fields.first_chunk().map(|&count| u32::from_be_bytes(count)).filter(|&count| count > 0);
        }
        // The counts of frames and bytes, a table for seeking and the quality may come before LAME's own fields.
        let lame: usize = [(1, 4), (2, 4), (4, 100), (8, 4)].iter().filter(|it| flags & it.0 != 0).map(|it| it.1).sum();
        if let Some(&[b'L', .., a, b, c]) = fields.get(lame..lame + 24) {
            let (delay, padding) =
                (usize::from(a) << 4 | usize::from(b >> 4), usize::from(b & 15) << 8 | usize::from(c));
            let frame_samples = if is_mpeg_1 { 1152 } else { 576 };
            file.delay = delay + DECODER_DELAY;
            file.length =
                file.frames.map(|count| (count as usize).saturating_mul(frame_samples).saturating_sub(delay + padding));
        }
        Ok(Some(file))
    }
}
