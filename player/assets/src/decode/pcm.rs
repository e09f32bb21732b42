//! Bare samples.

use super::{Damage, Input};
use crate::sound_format;

/// Enough to tell a file by, in bytes: more than the longest frame of MP3.
const START_BYTES: usize = 4096;
/// Samples a second.
const TELEPHONE_RATE: u32 = 8000;
const BLOCK_SAMPLES: usize = 4096;

pub(super) struct PcmStream {
    pub rate: u32,
    /// Bytes a sample, and their value.
    width: usize,
    value: fn(&[u8]) -> f32,
    input: Input,
    /// The first bytes of the sound.
    start: Vec<u8>,
}

impl PcmStream {
    fn new(rate: u32, width: usize, value: fn(&[u8]) -> f32) -> PcmStream {
        PcmStream { rate, width, value, input: Input::default(), start: Vec::new() }
    }

    pub fn pcm16(rate: u32) -> PcmStream {
        PcmStream::new(rate, 2, |it| f32::from(i16::from_le_bytes([it[0], it[1]])) / 32768.0)
    }

    pub fn float32(rate: u32) -> PcmStream {
        PcmStream::new(rate, 4, |it| f32::from_le_bytes([it[0], it[1], it[2], it[3]]))
    }

    /// G.711 has a sign, three bits of exponent and four of mantissa.
    pub fn mulaw(rate: Option<u32>) -> PcmStream {
        PcmStream::new(rate.unwrap_or(TELEPHONE_RATE), 1, |it| {
            let code = i16::from(!it[0]);
            let size = ((8 * (code & 15) + 132) << (code >> 4 & 7)) - 132;
            f32::from(if code < 128 { size } else { -size }) / 32768.0
        })
    }

    pub fn alaw(rate: Option<u32>) -> PcmStream {
        PcmStream::new(rate.unwrap_or(TELEPHONE_RATE), 1, |it| {
            let code = i16::from(it[0] ^ 0x55);
            let size = match code >> 4 & 7 {
                0 => 16 * (code & 15) + 8,
                exponent => (16 * (code & 15) + 264) << (exponent - 1),
            };
            f32::from(if code < 128 { -size } else { size }) / 32768.0
        })
    }

    pub fn push(&mut self, bytes: &[u8]) -> Result<(), Damage> {
        self.start.extend(bytes.iter().take(START_BYTES - self.start.len()));
        // Quiet mu-law often looks like the frames of MP3 or AAC, and so does any sound that goes on for long enough.
        let at_start = sound_format(&self.start).filter(|_| self.width > 1 || self.start[0] != 0xFF);
        let is_wav = bytes.starts_with(b"RIFF") && sound_format(bytes) == Some("WAV");
        if let Some(format) = if is_wav { Some("WAV") } else { at_start } {
            return Err(Damage(format!(
                "in place of bare samples, it has the start of a file with its {format} header"
            )));
        }
        self.input.push(bytes);
        Ok(())
    }

    pub fn next_block(&mut self) -> Option<Vec<f32>> {
        let block: Vec<f32> = self.input.rest().chunks_exact(self.width).take(BLOCK_SAMPLES).map(self.value).collect();
        self.input.skip((block.len() * self.width) as u64);
        (!block.is_empty()).then_some(block)
    }
}
