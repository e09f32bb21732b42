//! Sound files to samples.

use std::io::{Cursor, ErrorKind};

use pml_budget::Reservation;
use symphonia::core::codecs::CodecParameters;
use symphonia::core::codecs::audio::well_known::CODEC_ID_AAC;
use symphonia::core::errors::Error as ReadError;
use symphonia::core::formats::TrackType;
use symphonia::core::io::{MediaSource, MediaSourceStream, ReadBytes, ReadOnlySource};

use crate::container::{close_piped_wav, end_of_first_file, lacks_its_end, sound_format};
use crate::decode::{Damage, MP3_DELAY, OpusStream};
use crate::{Error, FILE_BYTES, File, mp4};

/// A sound lasts an hour at most, and above this many samples a second less in proportion.
const USUAL_RATE: u32 = 48_000;
/// A sound may have this many samples fewer than it declares. Editors of MP3 tags get it wrong by a frame or two.
const SLACK: u64 = 2 * 1152;
/// The fewest samples that an AAC encoder puts before the sound.
const AAC_DELAY: u64 = 1024;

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
    /// Decodes WAV, MP3, Opus, AAC, Ogg Vorbis or FLAC, told by content.
    pub fn read_sound(&self) -> Result<Samples, Error> {
        Ok(self.read_channels(false, &mut Reservation::default())?.remove(0))
    }

    /// The same as one channel or, if it `keeps_stereo` and they differ, as the left and the right. `held` grows ahead
    /// of what decoding takes, and ends as the size of the samples.
    pub fn read_channels(&self, keeps_stereo: bool, held: &mut Reservation) -> Result<Vec<Samples>, Error> {
        let mut sound = Decoding { rate: 0, channels: vec![Vec::new()], keeps_stereo, held, src: self.src() };
        self.decode_sound(&mut sound)?;
        let Decoding { rate, mut channels, .. } = sound;
        channels.iter_mut().for_each(Vec::shrink_to_fit);
        held.shrink_to(channels.iter().map(|channel| size_of_val(&channel[..])).sum());
        Ok(channels.into_iter().map(|mono| Samples { rate, mono }).collect())
    }

    /// Files that were joined end to end play one after another.
    fn decode_sound(&self, sound: &mut Decoding) -> Result<(), Error> {
        sound.reserve(self.path().metadata().map_or(0, |it| it.len().min(FILE_BYTES) as usize))?;
        let mut bytes = self.read()?;
        let mut start = 0;
        loop {
            let end = start + end_of_first_file(&bytes[start..]);
            close_piped_wav(&mut bytes[start..end]);
            while let Some(count) = self.decode_part(&bytes[start..end], sound).map_err(|it| self.disclosed(it))? {
                start += count;
            }
            if end == bytes.len() {
                return Ok(());
            }
            start = end;
        }
    }

    /// Adds the first sound in `bytes` to those before it. If another may follow, gives the count of its bytes.
    fn decode_part(&self, bytes: &[u8], sound: &mut Decoding) -> Result<Option<usize>, Error> {
        let rate = sound.rate;
        let refuse = |cause: &str| Error::NotSound { src: self.src().into(), cause: cause.into() };
        let cut_short = || Error::CutShort { src: self.src().into() };
        let format = sound_format(bytes);
        if OpusStream::begins(bytes) {
            return self.decode_opus(bytes, sound).map(|()| None);
        }
        let is_mp4 = format == Some("MP4");
        if is_mp4 && lacks_its_end(Cursor::new(bytes)).unwrap_or(true) {
            return Err(cut_short());
        }
        let has_length = matches!(format, Some("WAV" | "Ogg" | "FLAC" | "MP4"));
        let damaged = |cause: ReadError| match cause {
            ReadError::IoError(cause)
                if (has_length || format == Some("AAC")) && cause.kind() == ErrorKind::UnexpectedEof =>
            {
                cut_short()
            }
            ReadError::Unsupported(what) if what.starts_with("aac") => {
                refuse("of AAC, only mono and stereo AAC-LC is read")
            }
            cause => refuse(&cause.to_string()),
        };

        // If it can seek, the reader estimates the length of an MP3 that declares none, and drops all after that.
        let source: Box<dyn MediaSource> =
            if has_length { Box::new(Cursor::new(bytes)) } else { Box::new(ReadOnlySource::new(bytes)) };
        let (hint, options, metadata) = Default::default();
        let stream = MediaSourceStream::new(source, Default::default());
        let mut file = match symphonia::default::get_probe().probe(&hint, stream, options, metadata) {
            Ok(file) => file,
            // Only tags were left.
            Err(_) if rate > 0 && matches!(format, None | Some("MP3")) => return Ok(None),
            Err(cause) => return Err(damaged(cause)),
        };
        let track = file.default_track(TrackType::Audio).cloned().ok_or_else(|| refuse("it has no sound"))?;
        let Some(CodecParameters::Audio(codec)) = &track.codec_params else { return Err(refuse("it has no sound")) };
        sound.set_rate(codec.sample_rate.unwrap_or(0))?;
        let declared = track.num_frames.filter(|&count| count > 0);
        sound.check_length(declared.unwrap_or(0))?;

        let codecs = symphonia::default::get_codecs();
        let mut decoder = codecs.make_audio_decoder(codec, &Default::default()).map_err(damaged)?;
        let is_mp3 = file.format_info().short_name == "mp3";
        // The reader leaves out an encoder's delay and padding only where an MP3 or Ogg file states them.
        let kept = match is_mp4.then(|| mp4::played_samples(bytes, sound.rate)).flatten() {
            Some(played) => played,
            None if codec.codec == CODEC_ID_AAC => AAC_DELAY..u64::MAX,
            None if is_mp3 && track.delay.is_none() => MP3_DELAY as u64..u64::MAX,
            None => 0..u64::MAX,
        };
        let (mut decoded, mut count): (Vec<Vec<f32>>, u64) = Default::default();
        while let Some(packet) = file.next_packet().map_err(damaged)? {
            if packet.track_id != track.id {
                continue;
            }
            decoder.decode(&packet).map_err(damaged)?.copy_to_vecs_planar(&mut decoded);
            if !(1..=2).contains(&decoded.len()) {
                return Err(refuse("it is neither mono nor stereo"));
            }
            let length = decoded[0].len() as u64;
            let [from, to] = [kept.start, kept.end].map(|index| index.saturating_sub(count).min(length) as usize);
            for channel in &mut decoded {
                channel.truncate(to);
                channel.drain(..from.min(to));
            }
            sound.push(&mut decoded, declared.map(|declared| declared.saturating_sub(count) as usize))?;
            count += length;
            // Past the length that an MP3 declares, its reader would drop the frames of the next file.
            let is_past_padding = packet.trim_end.get() >= track.padding.unwrap_or(0).into();
            if is_mp3 && is_past_padding && declared.is_some_and(|declared| count >= declared) {
                break;
            }
        }
        if declared.is_some_and(|declared| count + SLACK < declared) {
            return Err(cut_short());
        }
        if is_mp4 {
            return Ok(None);
        }
        let end = (file.into_inner().pos() as usize).clamp(1, bytes.len());
        Ok((end < bytes.len() && (is_mp3 || sound_format(&bytes[end..]).is_some())).then_some(end))
    }

    fn decode_opus(&self, bytes: &[u8], sound: &mut Decoding) -> Result<(), Error> {
        let refuse = |Damage(cause)| Error::NotSound { src: self.src().into(), cause };
        sound.set_rate(OpusStream::RATE)?;
        let mut stream = OpusStream::new(true);
        for part in bytes.chunks(1 << 16) {
            stream.push(part);
            while let Some(mut decoded) = stream.next_block().map_err(refuse)? {
                sound.push(&mut decoded, None)?;
            }
        }
        if stream.is_whole() { Ok(()) } else { Err(Error::CutShort { src: self.src().into() }) }
    }
}

/// A sound so far.
struct Decoding<'a> {
    /// Samples a second; 0 before the first part.
    rate: u32,
    /// One or two, of the same length.
    channels: Vec<Vec<f32>>,
    keeps_stereo: bool,
    held: &'a mut Reservation,
    src: &'a str,
}

impl Decoding<'_> {
    fn reserve(&mut self, bytes: usize) -> Result<(), Error> {
        Ok(self.held.grow(bytes, format_args!("the sound `{}`", self.src))?)
    }

    /// Before each part.
    fn set_rate(&mut self, rate: u32) -> Result<(), Error> {
        let cause = match std::mem::replace(&mut self.rate, rate) {
            _ if !(1_000..=384_000).contains(&rate) => format!("it claims {rate} samples a second"),
            last if last != 0 && last != rate => format!("it joins sounds of {last} and {rate} samples a second"),
            _ => return Ok(()),
        };
        Err(Error::NotSound { src: self.src.into(), cause })
    }

    fn check_length(&self, count: u64) -> Result<(), Error> {
        let most = 3600 * u64::from(self.rate.min(USUAL_RATE));
        if count <= most {
            return Ok(());
        }
        Err(Error::TooLong { src: self.src.into(), minutes: most / u64::from(self.rate) / 60, rate: self.rate })
    }

    /// Adds a packet of one or two channels. `to_come` counts its samples and the rest, if the file declares them.
    fn push(&mut self, packet: &mut [Vec<f32>], to_come: Option<usize>) -> Result<(), Error> {
        packet.iter_mut().flatten().for_each(|it| *it = if it.is_nan() { 0.0 } else { it.clamp(-1.0, 1.0) });
        if let [left, right] = packet {
            if !self.keeps_stereo {
                left.iter_mut().zip(right).for_each(|(left, right)| *left = left.midpoint(*right));
            } else if self.channels.len() == 1 && left != right {
                // Up to here, both sides are the same.
                self.reserve(size_of_val(&self.channels[0][..]))?;
                self.channels.push(self.channels[0].clone());
            }
        }
        for index in 0..self.channels.len() {
            let (channel, more) = (&self.channels[index], &packet[index % packet.len()]);
            let spare = channel.capacity() - channel.len();
            if spare < more.len() {
                let ahead = to_come.filter(|&count| count > 0).unwrap_or(channel.len() / 4).max(more.len());
                self.reserve((ahead - spare) * size_of::<f32>())?;
                self.channels[index].reserve_exact(ahead);
            }
            self.channels[index].extend(more);
        }
        // Silence packs into almost nothing, and a file need not state its length.
        self.check_length(self.channels[0].len() as u64)
    }
}
