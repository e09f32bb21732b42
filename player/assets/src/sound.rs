//! Sound files to samples.

use std::io::Cursor;

use kira::sound::static_sound::StaticSoundData;

use crate::{Error, File};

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
        Ok(channel(&self.decode_sound()?, |frame| (frame.left + frame.right) / 2.0))
    }

    /// The same as one channel or, if it `keeps_stereo` and they differ, as the left and the right.
    pub fn read_channels(&self, keeps_stereo: bool) -> Result<Vec<Samples>, Error> {
        let sound = self.decode_sound()?;
        Ok(if keeps_stereo && sound.frames.iter().any(|frame| frame.left != frame.right) {
            vec![channel(&sound, |frame| frame.left), channel(&sound, |frame| frame.right)]
        } else {
            vec![channel(&sound, |frame| (frame.left + frame.right) / 2.0)]
        })
    }

    fn decode_sound(&self) -> Result<StaticSoundData, Error> {
        let refuse = |cause: String| Error::NotSound { src: self.src().into(), cause };
        let mut bytes = self.read()?;
        close_piped_wav(&mut bytes);
        let cut_short = || Error::CutShort { src: self.src().into() };
        if crate::whole::is_cut_short(Cursor::new(&bytes)).unwrap_or(false) {
            return Err(cut_short());
        }
        let is_known = [b"RIFF", b"OggS", b"fLaC"].iter().any(|magic| bytes.starts_with(*magic));
        let sound = StaticSoundData::from_cursor(Cursor::new(bytes)).map_err(|error| match error.to_string() {
            cause if is_known && cause.contains("end of file") => cut_short(),
            cause => refuse(cause),
        })?;
        if !(1_000..=384_000).contains(&sound.sample_rate) {
            return Err(refuse(format!("it claims {} samples a second", sound.sample_rate)));
        }
        Ok(sound)
    }
}

fn channel(sound: &StaticSoundData, pick: fn(&kira::Frame) -> f32) -> Samples {
    let mono = sound.frames.iter().map(pick).map(|sample| if sample.is_nan() { 0.0 } else { sample.clamp(-1.0, 1.0) });
    Samples { rate: sound.sample_rate, mono: mono.collect() }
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
