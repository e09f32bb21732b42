//! Sound files to samples.

use std::io::{Cursor, ErrorKind};

use symphonia::core::codecs::CodecParameters;
use symphonia::core::errors::Error as Damage;
use symphonia::core::formats::TrackType;
use symphonia::core::io::{MediaSource, MediaSourceStream, ReadBytes, ReadOnlySource};

use crate::container::{close_piped_wav, end_of_first_file, sound_format};
use crate::{Error, File};

/// A sound lasts an hour at most, and above this many samples a second less in proportion.
const USUAL_RATE: u32 = 48_000;
/// A sound may have this many samples fewer than it declares. Editors of MP3 tags get it wrong by a frame or two.
const SLACK: u64 = 2 * 1152;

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

    /// The samples a second, and one or two channels. Files that were joined end to end play one after another.
    fn decode_sound(&self) -> Result<(u32, Vec<Vec<f32>>), Error> {
        let (mut bytes, mut sound) = (self.read()?, (0, Vec::new()));
        let mut start = 0;
        loop {
            let end = start + end_of_first_file(&bytes[start..]);
            close_piped_wav(&mut bytes[start..end]);
            while let Some(count) = self.decode_part(&bytes[start..end], &mut sound).map_err(|it| self.disclosed(it))? {
                start += count;
            }
            if end == bytes.len() {
                return Ok(sound);
            }
            start = end;
        }
    }

    /// Adds the first sound in `bytes` to those before it. If another may follow, gives the count of its bytes.
    fn decode_part(&self, bytes: &[u8], (rate, channels): &mut (u32, Vec<Vec<f32>>)) -> Result<Option<usize>, Error> {
        let refuse = |cause: &str| Error::NotSound { src: self.src().into(), cause: cause.into() };
        let cut_short = || Error::CutShort { src: self.src().into() };
        let format = sound_format(bytes);
        let has_length = matches!(format, Some("WAV" | "Ogg" | "FLAC"));
        let damaged = |cause: Damage| match cause {
            Damage::IoError(cause) if has_length && cause.kind() == ErrorKind::UnexpectedEof => cut_short(),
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
            Err(_) if *rate > 0 && matches!(format, None | Some("MP3")) => return Ok(None),
            Err(cause) => return Err(damaged(cause)),
        };
        let track = file.default_track(TrackType::Audio).cloned().ok_or_else(|| refuse("it has no sound"))?;
        let Some(CodecParameters::Audio(codec)) = &track.codec_params else { return Err(refuse("it has no sound")) };
        let own_rate = codec.sample_rate.unwrap_or(0);
        if !(1_000..=384_000).contains(&own_rate) {
            return Err(refuse(&format!("it claims {own_rate} samples a second")));
        }
        if ![0, own_rate].contains(rate) {
            return Err(refuse(&format!("it joins sounds of {rate} and {own_rate} samples a second")));
        }
        *rate = own_rate;
        let most = 3600 * u64::from(own_rate.min(USUAL_RATE));
        let too_long =
            || Error::TooLong { src: self.src().into(), minutes: most / u64::from(own_rate) / 60, rate: own_rate };
        let declared = track.num_frames.filter(|&count| count > 0);
        if declared.is_some_and(|count| count > most) {
            return Err(too_long());
        }

        let codecs = symphonia::default::get_codecs();
        let mut decoder = codecs.make_audio_decoder(codec, &Default::default()).map_err(damaged)?;
        let is_mp3 = file.format_info().short_name == "mp3";
        let (mut decoded, mut count): (Vec<Vec<f32>>, u64) = Default::default();
        while let Some(packet) = file.next_packet().map_err(damaged)? {
            if packet.track_id != track.id {
                continue;
            }
            decoder.decode(&packet).map_err(damaged)?.copy_to_vecs_planar(&mut decoded);
            if !(1..=2).contains(&decoded.len()) {
                return Err(refuse("it is neither mono nor stereo"));
            }
            // Where mono and stereo are joined, the mono goes to both sides.
            while channels.len() < decoded.len() {
                channels.push(channels.first().cloned().unwrap_or_default());
            }
            for (channel, more) in channels.iter_mut().zip(decoded.iter().cycle()) {
                channel.extend(more.iter().map(|sample| if sample.is_nan() { 0.0 } else { sample.clamp(-1.0, 1.0) }));
            }
            count += decoded[0].len() as u64;
            // Silence packs into almost nothing, and a file need not state its length.
            if channels[0].len() as u64 > most {
                return Err(too_long());
            }
            // Past the length that an MP3 declares, its reader would drop the frames of the next file.
            let is_past_padding = packet.trim_end.get() >= track.padding.unwrap_or(0).into();
            if is_mp3 && is_past_padding && declared.is_some_and(|declared| count >= declared) {
                break;
            }
        }
        if declared.is_some_and(|declared| count + SLACK < declared) {
            return Err(cut_short());
        }
        let end = (file.into_inner().pos() as usize).clamp(1, bytes.len());
        Ok((end < bytes.len() && (is_mp3 || sound_format(&bytes[end..]).is_some())).then_some(end))
    }
}

fn mixed(rate: u32, mut channels: Vec<Vec<f32>>) -> Samples {
    let mut mono = channels.pop().unwrap_or_default();
    mono.iter_mut().zip(channels.iter().flatten()).for_each(|(right, left)| *right = left.midpoint(*right));
    Samples { rate, mono }
}
