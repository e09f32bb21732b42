//! Chunks of sound to samples.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use pml_assets::{Damage, StreamDecoder};
use pml_budget::Reservation;
use pml_schema::{Chunk, SampleFormat, SpeechAudio};

/// What a decoded sample takes until it is in a piece: two copies, in vectors that grow.
const SAMPLE_BYTES: usize = 3 * size_of::<f32>();

pub(super) struct ChunkDecoder {
    format: SampleFormat,
    decoder: StreamDecoder,
    /// A chunk may end in the middle of a group of base64 letters.
    letters: Vec<u8>,
}

impl ChunkDecoder {
    pub fn new(audio: &SpeechAudio) -> Result<ChunkDecoder, String> {
        match audio.format.map(|format| (format, StreamDecoder::new(format, audio.rate))) {
            Some((format, Some(decoder))) => Ok(ChunkDecoder { format, decoder, letters: Vec::new() }),
            _ => Err("streamed `<audio>` needs a `format` and a `rate`".into()),
        }
    }

    /// Samples a second.
    pub fn rate(&self) -> u32 {
        self.decoder.rate()
    }

    /// The mono samples that `chunk` completes. `held` grows ahead of them, since silence packs into almost nothing.
    pub fn decode(&mut self, chunk: &Chunk, held: &mut Reservation) -> Result<Vec<f32>, String> {
        let mut reserve = |bytes: usize| held.grow(bytes, "the chunk").map_err(|cause| cause.to_string());
        reserve(3 * chunk.content.len())?;
        let mut bytes = Vec::new();
        for (index, group) in chunk.content.split('=').enumerate() {
            if index > 0 {
                self.convert(true, &mut bytes)?;
            }
            self.letters.extend(group.bytes().filter(|byte| !byte.is_ascii_whitespace()));
        }
        self.convert(false, &mut bytes)?;
        if chunk.last || self.decoder.is_packet(&bytes) {
            self.convert(true, &mut bytes)?;
        }
        let format = self.format;
        let refuse = |Damage(cause)| format!("its chunks are not `{format}` sound that can be played: {cause}");
        self.decoder.push(&bytes).map_err(refuse)?;
        let mut samples = Vec::new();
        while let Some(block) = self.decoder.next_block().map_err(refuse)? {
            reserve(SAMPLE_BYTES * block.len())?;
            samples.extend(block);
        }
        if chunk.last {
            self.decoder.finish().map_err(refuse)?;
        }
        Ok(samples)
    }

    /// Adds the whole groups of letters to `bytes`, or all of them if the text `is_ended`.
    fn convert(&mut self, is_ended: bool, bytes: &mut Vec<u8>) -> Result<(), String> {
        let whole = self.letters.len() - if is_ended { 0 } else { self.letters.len() % 4 };
        let converted = STANDARD_NO_PAD.decode_vec(&self.letters[..whole], bytes);
        self.letters.drain(..whole);
        converted.map_err(|_| "a chunk of sound is not valid base64".to_owned())
    }
}
