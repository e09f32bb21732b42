//! Sound files to samples.

use std::io::{Cursor, ErrorKind};

use symphonia::core::codecs::CodecParameters;
use symphonia::core::errors::Error as Damage;
use symphonia::core::formats::TrackType;
use symphonia::core::io::MediaSourceStream;

use crate::{Error, File};

/// A sound lasts an hour at most, and above this many samples a second less in proportion.
const USUAL_RATE: u32 = 48_000;

/// A sound, mixed down to one channel.
#[derive(Clone, Debug, PartialEq)]
pub struct Samples {
    /// Samples a second.
    pub rate: u32,
    /// From -1 to 1.
    pub mono: Vec<f32>,
}

impl Samples {
    /// To the nearest millisecond.
    pub fn duration_ms(&self) -> u64 {
        let rate = u64::from(self.rate.max(1));
        (self.mono.len() as u64 * 1000 + rate / 2) / rate
    }
}

impl File {
    /// Decodes WAV, MP3, Ogg Vorbis or FLAC, told by content.
    pub fn read_sound(&self) -> Result<Samples, Error> {
        self.decode_sound().map(|(rate, channels)| mixed(rate, channels))
    }

    /// The same as one channel or, if it `keeps_stereo` and they differ, as the left and the right.
    pub fn read_channels(&self, keeps_stereo: bool) -> Result<Vec<Samples>, Error> {
        let (rate, channels) = self.decode_sound()?;
        Ok(if keeps_stereo && channels.first() != channels.last() {
            channels.into_iter().map(|mono| Samples { rate, mono }).collect()
        } else {
            vec![mixed(rate, channels)]
        })
    }

    /// The samples a second, and one or two channels.
    fn decode_sound(&self) -> Result<(u32, Vec<Vec<f32>>), Error> {
        let refuse = |cause: &str| Error::NotSound { src: self.src().into(), cause: cause.into() };
        let mut bytes = self.read()?;
        close_piped_wav(&mut bytes);
        let cut_short = || Error::CutShort { src: self.src().into() };
        if crate::whole::is_cut_short(Cursor::new(&bytes)).unwrap_or(false) {
            return Err(cut_short());
        }
        let is_known = [b"RIFF", b"OggS", b"fLaC"].iter().any(|magic| bytes.starts_with(*magic));
        let damaged = |cause: Damage| match cause {
            Damage::IoError(cause) if is_known && cause.kind() == ErrorKind::UnexpectedEof => cut_short(),
            cause => refuse(&cause.to_string()),
        };

        let stream = MediaSourceStream::new(Box::new(Cursor::new(bytes)), Default::default());
        let (hint, options, metadata) = Default::default();
        let mut file = symphonia::default::get_probe().probe(&hint, stream, options, metadata).map_err(damaged)?;
        let track = file.default_track(TrackType::Audio).cloned().ok_or_else(|| refuse("it has no sound"))?;
        let Some(CodecParameters::Audio(codec)) = &track.codec_params else { return Err(refuse("it has no sound")) };
        let rate = codec.sample_rate.unwrap_or(0);
        if !(1_000..=384_000).contains(&rate) {
            return Err(refuse(&format!("it claims {rate} samples a second")));
        }
        let most = 3600 * u64::from(rate.min(USUAL_RATE));
        let too_long = || Error::TooLong { src: self.src().into(), minutes: most / u64::from(rate) / 60, rate };
        if track.num_frames.is_some_and(|stated| stated > most) {
            return Err(too_long());
        }

        let codecs = symphonia::default::get_codecs();
        let mut decoder = codecs.make_audio_decoder(codec, &Default::default()).map_err(damaged)?;
        let (mut channels, mut decoded): (Vec<Vec<f32>>, Vec<Vec<f32>>) = Default::default();
        while let Some(packet) = file.next_packet().map_err(damaged)? {
            if packet.track_id != track.id {
                continue;
            }
            decoder.decode(&packet).map_err(damaged)?.copy_to_vecs_planar(&mut decoded);
            if !(1..=2).contains(&decoded.len()) || !channels.is_empty() && channels.len() != decoded.len() {
                return Err(refuse("it is neither mono nor stereo"));
            }
            channels.resize(decoded.len(), Vec::new());
            for (channel, more) in channels.iter_mut().zip(&decoded) {
                channel.extend(more.iter().map(|sample| if sample.is_nan() { 0.0 } else { sample.clamp(-1.0, 1.0) }));
            }
            // Silence packs into almost nothing, and a file need not state its length.
            if channels[0].len() as u64 > most {
                return Err(too_long());
            }
        }
        Ok((rate, channels))
    }
}

fn mixed(rate: u32, mut channels: Vec<Vec<f32>>) -> Samples {
    let mut mono = channels.pop().unwrap_or_default();
    mono.iter_mut().zip(channels.iter().flatten()).for_each(|(right, left)| *right = left.midpoint(*right));
    Samples { rate, mono }
}

/// A program that writes WAV to a pipe cannot go back to fill in the lengths, and leaves 0 or a huge number there.
/// Speech services do so as a rule.
fn close_piped_wav(bytes: &mut [u8]) {
    if !bytes.starts_with(b"RIFF") || bytes.get(8..12) != Some(b"WAVE") {
        return;
    }
    let mut at = 12;
    while let Some(&[a, b, c, d, s0, s1, s2, s3]) = bytes.get(at..at + 8) {
        let size = u32::from_le_bytes([s0, s1, s2, s3]) as usize;
        if [a, b, c, d] == *b"data" {
            if size == 0 || size >= 0x7FFF_0000 {
                let length = bytes.len() as u32;
                bytes[4..8].copy_from_slice(&(length - 8).to_le_bytes());
                bytes[at + 4..at + 8].copy_from_slice(&(length - at as u32 - 8).to_le_bytes());
            }
            return;
        }
        at += 8 + size.next_multiple_of(2).min(bytes.len());
    }
}
