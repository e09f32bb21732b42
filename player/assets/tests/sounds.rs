//! Sound files as encoders write them and as people join them.

use std::process::Command;

use pml_assets::{Error, Origin, Samples, sound_format};
use tempfile::TempDir;

/// What ffmpeg writes for `source`, with `options` that end in the name of a file.
fn encoded(source: &str, options: &str) -> Vec<u8> {
    let folder = TempDir::new().unwrap();
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.current_dir(&folder).args(["-v", "error", "-f", "lavfi", "-i", source]).args(options.split(' '));
    assert!(ffmpeg.status().unwrap().success());
    std::fs::read(folder.path().join(options.rsplit(' ').next().unwrap())).unwrap()
}

fn tone(options: &str) -> Vec<u8> {
    encoded("aevalsrc=0.5*sin(2764*t):d=1.5:s=24000", options)
}

fn decoded(bytes: &[u8]) -> Result<Samples, Error> {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("a"), bytes).unwrap();
    Origin::folder(&folder).find("a", |_| None)?.read_sound()
}

#[test]
fn joined_files_play_one_after_another() {
    let options = ["a.wav", "a.flac", "a.ogg", "a.oga", "a.mp3", "-write_id3v1 1 -metadata title=a a.mp3"];
    let mp3 = tone("a.mp3");
    let untagged = mp3[10 + usize::from(mp3[9])..].to_vec();
    for (options, file) in options.map(|it| (it, tone(it))).into_iter().chain([("no tag", untagged)]) {
        let (one, three) = (decoded(&file).unwrap(), decoded(&file.repeat(3)).unwrap());
        assert!(one.duration_ms().abs_diff(1500) < 2, "{options}: {}", one.duration_ms());
        assert!(three.mono == one.mono.repeat(3), "{options}: {}", three.duration_ms());
        let cut = decoded(&[&file[..], &file[..file.len() * 8 / 10]].concat());
        assert!(matches!(cut, Err(Error::CutShort { .. })), "{options}: {:?}", cut.map(|it| it.duration_ms()));
    }
    assert_eq!(decoded(&[tone("a.wav"), tone("-ac 2 a.mp3")].concat()).unwrap().duration_ms(), 3000);
    let error = decoded(&[tone("a.wav"), tone("-ar 8000 a.wav")].concat()).unwrap_err();
    assert!(error.to_string().contains("joins sounds of 24000 and 8000"), "{error}");
}

#[test]
fn an_mp3_that_declares_no_length_plays_to_its_end() {
    // Its first frames are its largest, so an estimate from them falls short.
    let file = encoded("aevalsrc='random(0)*lt(t,1)':d=4", "-q:a 2 -write_xing 0 a.mp3");
    assert!(decoded(&file).unwrap().duration_ms().abs_diff(4000) < 80);
}

#[test]
fn files_are_told_from_bare_samples() {
    for (options, format) in [
        ("a.mp3", "MP3"),
        ("-id3v2_version 0 a.mp3", "MP3"),
        ("-id3v2_version 0 -write_xing 0 -ar 44100 a.mp3", "MP3"),
        ("a.aac", "AAC"),
        ("a.m4a", "MP4"),
        ("a.ogg", "Ogg"),
        ("a.mka", "WebM"),
        ("a.flac", "FLAC"),
        ("a.aiff", "AIFF"),
        ("a.au", "AU"),
    ] {
        assert_eq!(sound_format(&tone(options)), Some(format), "{options}");
    }
    let samples = encoded("anoisesrc=a=0.15:d=1:seed=1", "-f s16le a");
    assert!((0..samples.len()).step_by(2).all(|at| sound_format(&samples[at..]).is_none()));
}

#[test]
fn decoding_stops_at_the_memory_limit_and_keeps_only_the_samples_charged() {
    let folder = tempfile::tempdir().unwrap();
    // Written to a pipe, a FLAC file does not declare its length.
    for (name, seekable) in [("declared.flac", "-1"), ("undeclared.flac", "0")] {
        let mut ffmpeg = std::process::Command::new("ffmpeg");
        ffmpeg.args("-v error -f lavfi -i anullsrc=r=8000:cl=stereo -t 100 -seekable".split(' ')).arg(seekable);
        assert!(ffmpeg.arg(name).current_dir(&folder).status().unwrap().success());
        let file = Origin::folder(&folder).find(name, |_| None).unwrap();
        let (small, large) = (pml_budget::Budget::new(3_000_000), pml_budget::Budget::new(4_200_000));
        let refusal = file.read_channels(true, &mut small.empty()).unwrap_err();
        assert!(matches!(refusal, pml_assets::Error::OverBudget(_)), "{refusal}");
        let mut held = large.empty();
        assert_eq!(file.read_channels(true, &mut held).unwrap().len(), 1, "its two sides are the same");
        assert_eq!(held.bytes(), 100 * 8000 * 4);
    }
}
