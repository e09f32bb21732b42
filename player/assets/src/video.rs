//! Checks a video file from end to end, and decodes its first frame and its sound.

use std::path::Path;
use std::time::SystemTime;

use pml_budget::Reservation;
use pml_characters::Image;
use pml_messages::{Sound, Video};

use crate::{Error, File, ffmpeg};

/// The longest video, in milliseconds. Its sound is kept in memory.
const LONGEST_MS: f64 = 3_600_000.0;
const SAMPLE_RATE: u32 = 48_000;
/// Frames a second. A faster video loses frames, and one without a steady rate is decoded at this.
const FASTEST: f64 = 60.0;
/// Square pixels, and no more of them than a texture can hold.
const POSTER_FILTER: &str = "scale=iw*sar:ih,scale='min(iw,3840)':'min(ih,3840)':force_original_aspect_ratio=decrease";

/// A video, ready to play.
#[derive(Debug)]
pub struct Footage {
    pub video: Video,
    pub first_frame: Image,
    /// Mixed down to one channel, and starting with the video.
    pub sound: Option<Sound>,
    /// Of the pictures or the sound, whichever is longer.
    pub dur_ms: u32,
}

impl File {
    /// Needs `ffmpeg` on the `PATH`. `held` grows ahead of what decoding takes, and ends as the size of the sound.
    pub fn read_video(&self, held: &mut Reservation) -> Result<Footage, Error> {
        self.decode_video(held).map_err(|error| self.disclosed(error))
    }

    fn decode_video(&self, held: &mut Reservation) -> Result<Footage, Error> {
        let (src, path) = (self.src(), self.path());
        let refuse = |cause: &str| Error::NotVideo { src: src.into(), cause: cause.into() };
        let version = version(path).map_err(|cause| Error::Unreadable { src: src.into(), cause })?;
        if version.0 == 0 {
            return Err(refuse("the file is empty"));
        }
        if std::fs::File::open(path).and_then(crate::container::lacks_its_end).unwrap_or(false) {
            return Err(Error::CutShort { src: src.into() });
        }
        let run = |arguments: &[&str]| ffmpeg::output(ffmpeg::reading(path, 0.0).args(arguments), src);

        let listing = run(&["-map", "0:V:0", "-map", "0:a:0?", "-c", "copy", "-f", "framecrc", "pipe:1"])?;
        let [pictures, sound] = streams(&String::from_utf8_lossy(&listing));
        if pictures.end_ms <= 0.0 {
            return Err(refuse("it has no pictures"));
        }
        // Compressed sound comes in blocks, the last of which is filled up with silence.
        let dur_ms = if sound.end_ms > pictures.end_ms + 100.0 { sound.end_ms } else { pictures.end_ms };
        if dur_ms > LONGEST_MS {
            return Err(refuse("it is over the limit of one hour a video"));
        }

        let png = ["-c:v", "png", "-compression_level", "0", "-pix_fmt", "rgb24", "-f", "image2pipe", "pipe:1"];
        let poster = run(&[&["-map", "0:V:0", "-frames:v", "1", "-vf", POSTER_FILTER][..], &png].concat())?;
        // The poster has 3 bytes a pixel, and decoding it takes 9 more. The sound comes as 16-bit samples.
        let count = if sound.starts_ms.is_empty() { 0 } else { (dur_ms * f64::from(SAMPLE_RATE) / 1000.0) as usize };
        held.grow(4 * poster.len() + count * 2 * size_of::<f32>(), format_args!("the video `{src}`"))?;
        let first_frame = Image::decode(&poster).map_err(|_| refuse("its pictures cannot be decoded"))?;

        let decode_sound = || {
            // A sound that starts late, or has gaps, is filled up with silence.
            let filter = format!("aresample={SAMPLE_RATE}:async=1:first_pts=0:rematrix_maxval=1");
            let seconds = format!("{:.3}", dur_ms / 1000.0);
            let pcm = ["-map", "0:a:0", "-af", &filter, "-ac", "1", "-t", &seconds, "-f", "s16le", "pipe:1"];
            let bytes = run(&[&pcm[..], &ffmpeg::SAME_ZERO].concat())?;
            let samples = bytes.as_chunks().0.iter().map(|&pair| f32::from(i16::from_le_bytes(pair)) / 32768.0);
            Ok::<_, Error>(Sound { rate: SAMPLE_RATE, samples: samples.collect() })
        };
        let sound = (!sound.starts_ms.is_empty()).then(decode_sound).transpose()?;
        held.shrink_to(count * size_of::<f32>());

        let size = [first_frame.width(), first_frame.height()];
        let video =
            Video { src: src.into(), path: path.into(), version, size, dur_ms: pictures.end_ms, rate: pictures.rate() };
        Ok(Footage { video, first_frame, sound, dur_ms: dur_ms.round() as u32 })
    }
}

pub(crate) fn version(path: &Path) -> std::io::Result<(u64, Option<SystemTime>)> {
    let metadata = std::fs::File::open(path)?.metadata()?;
    Ok((metadata.len(), metadata.modified().ok()))
}

/// When the packets of one stream play.
#[derive(Default)]
struct Stream {
    tick_ms: f64,
    starts_ms: Vec<f64>,
    end_ms: f64,
}

impl Stream {
    /// Frames a second.
    fn rate(mut self) -> f64 {
        self.starts_ms.sort_by(f64::total_cmp);
        let gaps_ms = || self.starts_ms.windows(2).map(|pair| pair[1] - pair[0]);
        let mean_ms = gaps_ms().sum::<f64>() / gaps_ms().len() as f64;
        // Many formats round their times to milliseconds.
        let is_steady = gaps_ms().all(|gap_ms| (gap_ms - mean_ms).abs() < 1.5);
        if is_steady && mean_ms > 0.0 { (1000.0 / mean_ms).clamp(1.0, FASTEST) } else { FASTEST }
    }
}

/// Reads ffmpeg's `framecrc` listing: `#tb STREAM: 1/TICKS`, then `STREAM, DTS, PTS, DURATION, ...` for each packet.
fn streams(listing: &str) -> [Stream; 2] {
    let mut streams = <[Stream; 2]>::default();
    for line in listing.lines() {
        let fields = line.trim_start_matches("#tb").split([':', '/', ',']);
        let numbers: Vec<f64> = fields.map_while(|field| field.trim().parse().ok()).take(4).collect();
        let Some(stream) = numbers.first().and_then(|&index| streams.get_mut(index as usize)) else { continue };
        match numbers[1..] {
            [seconds, ticks] if ticks > 0.0 => stream.tick_ms = 1000.0 * seconds / ticks,
            [decoded, shown, length] => {
                // A time that the format does not store is listed as the lowest integer.
                let start_ms = if shown > -1e18 { shown } else { decoded } * stream.tick_ms;
                stream.starts_ms.push(start_ms);
                stream.end_ms = stream.end_ms.max(start_ms + length.max(1.0) * stream.tick_ms);
            }
            _ => {}
        }
    }
    streams
}
