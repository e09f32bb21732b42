//! The values of options, with errors that show the right form.

use std::path::PathBuf;

use pml_video::Container;

/// The longest side of a picture that every graphics adapter can draw.
const LONGEST_SIDE: u32 = 8192;
/// The default of `--size`.
pub(crate) const USUAL_SIZE: [u32; 2] = [1280, 720];

#[derive(Clone, Debug)]
pub(crate) enum Recording {
    Video(PathBuf, Container),
    Sound(PathBuf),
    Subtitles(SubtitleFile),
}

#[derive(Clone, Debug)]
pub(crate) struct SubtitleFile {
    pub path: PathBuf,
    /// WebVTT, or else SubRip.
    pub is_vtt: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Shot {
    pub time_ms: u32,
    pub path: PathBuf,
}

pub(super) fn recording(text: &str) -> Result<Recording, String> {
    match text.to_ascii_lowercase().rsplit_once('.') {
        Some((_, "mp4")) => Ok(Recording::Video(text.into(), Container::Mp4)),
        Some((_, "webm")) => Ok(Recording::Video(text.into(), Container::WebM)),
        Some((_, "mov")) => Ok(Recording::Video(text.into(), Container::Mov)),
        Some((_, "wav")) => Ok(Recording::Sound(text.into())),
        Some((_, kind @ ("srt" | "vtt"))) => {
            Ok(Recording::Subtitles(SubtitleFile { path: text.into(), is_vtt: kind == "vtt" }))
        }
        _ => Err("the name must end in .mp4, .webm, .mov or .wav, or for subtitles in .srt or .vtt".into()),
    }
}

pub(super) fn shot(text: &str) -> Result<Shot, String> {
    match text.split_once('=') {
        Some((time, path)) if path.to_ascii_lowercase().ends_with(".png") => {
            Ok(Shot { time_ms: milliseconds(time)?, path: path.into() })
        }
        _ => Err("expected MS=FILE.png, as in 1500=smile.png".into()),
    }
}

/// As in PML: `1500`, `1500ms` or `1.5s`.
pub(crate) fn milliseconds(text: &str) -> Result<u32, String> {
    let time_ms = pml_schema::read_time(text).map_err(|reason| format!("it {reason}"))?;
    u32::try_from(time_ms).map_err(|_| "it is over the limit of 49 days".into())
}

pub(super) fn audio_delay(text: &str) -> Result<u32, String> {
    match milliseconds(text)? {
        delay_ms @ ..=2000 => Ok(delay_ms),
        _ => Err("it is over the limit of 2000 ms".into()),
    }
}

pub(crate) fn fps(text: &str) -> Result<f64, String> {
    let fps = pml_schema::read_number(text).filter(|fps| (1.0..=1000.0).contains(fps));
    fps.ok_or_else(|| "expected a number from 1 to 1000".into())
}

pub(crate) fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=LONGEST_SIDE).contains(side));
    let size = text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or_else(|| format!("expected WIDTHxHEIGHT, as in 1280x720, each from 1 to {LONGEST_SIDE}"))
}

/// sRGB from 0 to 1.
pub(super) fn colour(text: &str) -> Option<[f32; 3]> {
    Some(pml_schema::read_named_colour(text)?.map(|channel| f32::from(channel) / 255.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_read_as_people_write_them() {
        assert_eq!(["1500", "1500ms", "1.5s", " 1,5 S"].map(|text| milliseconds(text).unwrap()), [1500; 4]);
        assert!(["", "-1", "nan", "inf", "1e99", "s"].iter().all(|text| milliseconds(text).is_err()));
        assert!(["1,500", "1.500"].iter().all(|text| milliseconds(text).unwrap_err().contains("write `1500`")));
        assert!(milliseconds("1.5").unwrap_err().contains("write `1.5s` for seconds"));
        assert_eq!(["1.5ms", "2", "33.4"].map(milliseconds), [Ok(2), Ok(2), Ok(33)]);
        assert_eq!(milliseconds("172800s"), Ok(172_800_000));
        assert_eq!(["#00FF00", "0f0", "Green"].map(|text| colour(text).unwrap()), [[0.0, 1.0, 0.0]; 3]);
        assert!(["", "#12", "ggg", "ééé"].iter().all(|text| colour(text).is_none()));
        assert_eq!(size("640X360"), Ok([640, 360]));
        assert!(["0x1", "640", "9000x9", "-1x2"].iter().all(|text| size(text).is_err()));
    }
}
