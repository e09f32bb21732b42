//! The values of options, with errors that show the right form.

use std::path::PathBuf;

/// The longest side of a picture that every graphics adapter can draw.
const LONGEST_SIDE: u32 = 8192;
/// The default of `--size`.
pub(crate) const USUAL_SIZE: [u32; 2] = [1280, 720];

#[derive(Clone, Debug)]
pub(crate) enum Recording {
    Video(PathBuf),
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
        Some((_, "mp4")) => Ok(Recording::Video(text.into())),
        Some((_, "wav")) => Ok(Recording::Sound(text.into())),
        Some((_, kind @ ("srt" | "vtt"))) => {
            Ok(Recording::Subtitles(SubtitleFile { path: text.into(), is_vtt: kind == "vtt" }))
        }
        _ => Err("the name must end in .mp4 or .wav, or for subtitles in .srt or .vtt".into()),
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
    let text = text.trim().to_ascii_lowercase().replace(',', ".");
    let (number, unit_ms) = match (text.strip_suffix("ms"), text.strip_suffix('s')) {
        (Some(number), _) => (number, 1.0),
        (None, Some(number)) => (number, 1000.0),
        (None, None) => (text.as_str(), 1.0),
    };
    let time_ms = number.trim().parse::<f64>().map(|number| (number * unit_ms).round()).ok();
    let time_ms = time_ms.filter(|time_ms| (0.0..=f64::from(u32::MAX)).contains(time_ms));
    time_ms.map(|time_ms| time_ms as u32).ok_or_else(|| "expected milliseconds, as in 1500 or 1.5s".into())
}

pub(crate) fn fps(text: &str) -> Result<f64, String> {
    let fps = text.trim().replace(',', ".").parse().ok().filter(|fps| (1.0..=1000.0).contains(fps));
    fps.ok_or_else(|| "expected a number from 1 to 1000".into())
}

pub(crate) fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=LONGEST_SIDE).contains(side));
    let size = text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or_else(|| format!("expected WIDTHxHEIGHT, as in 1280x720, each from 1 to {LONGEST_SIDE}"))
}

/// sRGB from 0 to 1.
pub(super) fn colour(text: &str) -> Result<[f32; 3], String> {
    let text = text.trim().to_ascii_lowercase();
    // Green and blue are the pure ones, for chroma keys.
    let digits = match text.as_str() {
        "black" => "000",
        "white" => "fff",
        "grey" | "gray" => "808080",
        "red" => "f00",
        "green" => "0f0",
        "blue" => "00f",
        "magenta" => "f0f",
        other => other.strip_prefix('#').unwrap_or(other),
    };
    let values: Option<Vec<u32>> = digits.chars().map(|digit| digit.to_digit(16)).collect();
    let channels = match values.as_deref() {
        Some(&[r, g, b]) => [r * 17, g * 17, b * 17],
        Some(&[r, rr, g, gg, b, bb]) => [r * 16 + rr, g * 16 + gg, b * 16 + bb],
        _ => return Err("expected #rrggbb, #rgb, black, white, grey, red, green, blue or magenta".into()),
    };
    Ok(channels.map(|channel| channel as f32 / 255.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_read_as_people_write_them() {
        assert_eq!(["1500", "1500ms", "1.5s", " 1,5 S"].map(|text| milliseconds(text).unwrap()), [1500; 4]);
        assert!(["", "-1", "nan", "inf", "1e99", "s"].iter().all(|text| milliseconds(text).is_err()));
        assert_eq!(["#00FF00", "0f0", "Green"].map(|text| colour(text).unwrap()), [[0.0, 1.0, 0.0]; 3]);
        assert!(["", "#12", "ggg", "ééé"].iter().all(|text| colour(text).is_err()));
        assert_eq!(size("640X360"), Ok([640, 360]));
        assert!(["0x1", "640", "9000x9", "-1x2"].iter().all(|text| size(text).is_err()));
    }
}
