//! Sound whose bytes arrive bit by bit, cut anywhere. The readers of sound files wait for bytes, so they cannot do this.

mod mp3;
mod ogg;
mod opus;
mod pcm;
mod webm;

pub(crate) use mp3::MP3_DELAY;
use mp3::Mp3Stream;
pub(crate) use opus::OpusStream;
use pcm::PcmStream;
use pml_schema::SampleFormat;

/// What is wrong with a sound, as a clause.
#[derive(Debug)]
pub struct Damage(pub String);

impl From<&str> for Damage {
    fn from(cause: &str) -> Damage {
        Damage(cause.into())
    }
}

/// Gives the sound as its sender had it, without the delay and the padding of its encoder.
pub struct StreamDecoder {
    codec: Codec,
    has_bytes: bool,
    has_samples: bool,
}

enum Codec {
    Pcm(PcmStream),
    Mp3(Mp3Stream),
    Opus(Box<OpusStream>),
}

impl StreamDecoder {
    /// `None` if the format needs a `rate` and has none. MP3 and Opus have their own.
    pub fn new(format: SampleFormat, rate: Option<u32>) -> Option<StreamDecoder> {
        let codec = match format {
            SampleFormat::Pcm16 => Codec::Pcm(PcmStream::pcm16(rate?)),
            SampleFormat::Float32 => Codec::Pcm(PcmStream::float32(rate?)),
            SampleFormat::Mulaw => Codec::Pcm(PcmStream::mulaw(rate)),
            SampleFormat::Alaw => Codec::Pcm(PcmStream::alaw(rate)),
            SampleFormat::Mp3 => Codec::Mp3(Mp3Stream::default()),
            SampleFormat::Opus => Codec::Opus(OpusStream::new(false).into()),
        };
        Some(StreamDecoder { codec, has_bytes: false, has_samples: false })
    }

    /// Samples a second. That of MP3 is a guess until its first frame.
    pub fn rate(&self) -> u32 {
        match &self.codec {
            Codec::Pcm(stream) => stream.rate,
            Codec::Mp3(stream) => stream.rate.unwrap_or(44_100),
            Codec::Opus(_) => OpusStream::RATE,
        }
    }

    /// Whether a push that starts with `bytes` would be one bare Opus packet, which must be whole.
    pub fn is_packet(&self, bytes: &[u8]) -> bool {
        matches!(&self.codec, Codec::Opus(stream) if stream.is_packet(bytes))
    }

    pub fn push(&mut self, bytes: &[u8]) -> Result<(), Damage> {
        self.has_bytes |= !bytes.is_empty();
        match &mut self.codec {
            Codec::Pcm(stream) => stream.push(bytes)?,
            Codec::Mp3(stream) => stream.input.push(bytes),
            Codec::Opus(stream) => stream.push(bytes),
        }
        Ok(())
    }

    /// The next few mono samples, from -1 to 1. `None` until more is pushed.
    pub fn next_block(&mut self) -> Result<Option<Vec<f32>>, Damage> {
        let block = match &mut self.codec {
            Codec::Pcm(stream) => stream.next_block(),
            Codec::Mp3(stream) => stream.next_block()?,
            Codec::Opus(stream) => stream.next_block()?.and_then(|channels| channels.into_iter().next()),
        };
        self.has_samples |= block.is_some();
        let limited = |sample: f32| if sample.is_nan() { 0.0 } else { sample.clamp(-1.0, 1.0) };
        Ok(block.map(|block| block.into_iter().map(limited).collect()))
    }

    /// Nothing more comes. A sender may break off in the middle of a frame, but not before its first.
    pub fn finish(&self) -> Result<(), Damage> {
        let is_whole = matches!(&self.codec, Codec::Opus(stream) if stream.is_whole());
        if self.has_samples || !self.has_bytes || is_whole { Ok(()) } else { Err("it ends before any sound".into()) }
    }
}

/// The bytes that have come and are not read yet.
#[derive(Default)]
struct Input {
    bytes: Vec<u8>,
    /// How many of them are read. A skip may take this past their end.
    read: u64,
    /// The count of the bytes before them.
    earlier: u64,
}

impl Input {
    fn push(&mut self, bytes: &[u8]) {
        let done = self.bytes.len() - self.rest().len();
        self.bytes = [self.rest(), bytes].concat();
        self.read -= done as u64;
        self.earlier += done as u64;
    }

    fn rest(&self) -> &[u8] {
        &self.bytes[self.read.min(self.bytes.len() as u64) as usize..]
    }

    fn skip(&mut self, count: u64) {
        self.read += count;
    }

    /// Of the next byte, from the start of the stream.
    fn position(&self) -> u64 {
        self.earlier + self.read
    }

    fn is_at_end(&self) -> bool {
        self.read == self.bytes.len() as u64
    }

    fn damage(&self, what: impl std::fmt::Display) -> Damage {
        Damage(format!("{what} at byte {}", self.position()))
    }
}
