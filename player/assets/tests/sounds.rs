//! Sound files as encoders write them and as people join them.

use std::process::Command;

use pml_assets::{Error, Origin, Samples, StreamDecoder, sound_format};
use pml_schema::SampleFormat;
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
    let options =
        ["a.wav", "a.flac", "a.ogg", "a.oga", "a.opus", "a.m4a", "a.mp3", "-write_id3v1 1 -metadata title=a a.mp3"];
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

/// A rising tone, which is like itself at no other offset.
fn chirp(options: &str) -> Vec<u8> {
    encoded("aevalsrc=0.5*sin(1500*t+2000*t*t):d=1.5:s=48000", options)
}

/// `surplus_ms` is the padding of a format that cannot state its length.
#[track_caller]
fn assert_is_chirp(sound: &Samples, surplus_ms: u64, what: &str) {
    assert!((1500..=1500 + surplus_ms).contains(&sound.duration_ms()), "{what}: {} ms", sound.duration_ms());
    let count = sound.rate as usize * 3 / 2;
    let times = (0..count).map(|index| index as f32 / sound.rate as f32);
    let errors = times.zip(&sound.mono).map(|(t, sample)| sample - 0.5 * (1500.0 * t + 2000.0 * t * t).sin());
    let error = (errors.map(|it| it * it).sum::<f32>() / count as f32).sqrt();
    // A shift by a tenth of a millisecond gives 0.15.
    assert!(error < 0.11, "{what}: {error}");
}

fn streamed<'a>(format: SampleFormat, chunks: impl IntoIterator<Item = &'a [u8]>) -> Result<Samples, String> {
    let (mut decoder, mut mono) = (StreamDecoder::new(format, Some(8000)).unwrap(), Vec::new());
    for chunk in chunks {
        decoder.push(chunk).map_err(|it| it.0)?;
        while let Some(block) = decoder.next_block().map_err(|it| it.0)? {
            mono.extend(block);
        }
    }
    decoder.finish().map_err(|it| it.0)?;
    Ok(Samples { rate: decoder.rate(), mono })
}

#[test]
fn a_file_has_its_sound_without_the_delay_and_the_padding_of_its_encoder() {
    for (options, surplus_ms) in [
        ("a.opus", 0),
        ("-b:a 24k -application voip -frame_duration 60 a.opus", 0),
        ("-af pan=stereo|c0=1.5*c0|c1=0.5*c0 a.opus", 0),
        ("a.webm", 0),
        ("-live 1 -cluster_time_limit 100 a.webm", 0),
        ("-f lavfi -i color=s=16x16:d=1.5 -c:v libvpx a.webm", 0),
        ("a.m4a", 0),
        ("-f lavfi -i color=s=16x16:d=1.5 -ar 22050 a.mp4", 0),
        ("-movflags empty_moov -frag_duration 300000 a.m4a", 25),
        ("a.aac", 25),
        ("-write_xing 0 a.mp3", 50),
    ] {
        let sound = decoded(&chirp(options)).unwrap_or_else(|error| panic!("{options}: {error}"));
        assert_is_chirp(&sound, surplus_ms, options);
    }
}

#[test]
fn a_file_that_cannot_be_played_whole_is_refused_with_the_cause() {
    let cut = |options: &str| {
        let file = chirp(options);
        file[..file.len() * 6 / 10].to_vec()
    };
    let mut damaged = chirp("a.opus");
    damaged[3000] ^= 1;
    for (file, cause) in [
        (cut("a.opus"), "is cut short"),
        (cut("a.webm"), "is cut short"),
        (cut("-live 1 a.webm"), "is cut short"),
        (cut("a.m4a"), "is cut short"),
        (cut("-movflags faststart a.m4a"), "is cut short"),
        (cut("a.aac"), "is cut short"),
        (damaged, "a damaged Ogg page at byte"),
        (chirp("-c:a libvorbis a.webm"), "holds no Opus"),
        (chirp("-ac 6 a.opus"), "neither mono nor stereo"),
        (chirp("-ac 6 a.m4a"), "only mono and stereo AAC-LC"),
    ] {
        let error = decoded(&file).map(|it| it.duration_ms()).expect_err(cause).to_string();
        assert!(error.contains(cause), "{cause}: {error}");
    }
}

#[test]
fn a_stream_is_the_same_sound_wherever_it_is_cut() {
    for (format, options, surplus_ms) in [
        (SampleFormat::Float32, "-ar 8000 -f f32le a", 0),
        (SampleFormat::Mulaw, "-ar 8000 -f mulaw a", 0),
        (SampleFormat::Alaw, "-ar 8000 -f alaw a", 0),
        (SampleFormat::Mp3, "-ar 24000 -write_id3v1 1 -metadata title=a a.mp3", 0),
        (SampleFormat::Mp3, "-af pan=stereo|c0=1.5*c0|c1=0.5*c0 a.mp3", 0),
        (SampleFormat::Mp3, "-ar 22050 -write_xing 0 a.mp3", 50),
        (SampleFormat::Opus, "-page_duration 20000 a.opus", 0),
        (SampleFormat::Opus, "-live 1 a.webm", 0),
    ] {
        let file = chirp(options);
        let whole = streamed(format, [&file[..]]).unwrap();
        assert_is_chirp(&whole, surplus_ms, options);
        // Some senders make a file of each sentence.
        for size in [1, 333] {
            let twice = streamed(format, file.repeat(2).chunks(size)).unwrap();
            assert!(twice.mono == whole.mono.repeat(2), "{options}: {} ms", twice.duration_ms());
        }
    }
}

#[test]
fn bare_opus_packets_come_one_at_a_time() {
    // At 32 kbit/s each has 80 bytes.
    let packets = chirp("-map 0 -c:a libopus -b:a 32k -vbr off -f data a");
    assert_is_chirp(&streamed(SampleFormat::Opus, packets.chunks(80)).unwrap(), 20, "bare");
}

#[test]
fn g711_gives_the_values_of_its_tables() {
    let values =
        |format, codes: &[u8]| Vec::from_iter(streamed(format, [codes]).unwrap().mono.iter().map(|it| it * 32768.0));
    assert_eq!(values(SampleFormat::Mulaw, &[0, 0x80, 0xFF, 0xFE, 0x6F]), [-32124.0, 32124.0, 0.0, 8.0, -132.0]);
    assert_eq!(values(SampleFormat::Alaw, &[0x2A, 0xAA, 0xD5, 0x55, 0x45]), [-32256.0, 32256.0, 8.0, -8.0, -264.0]);
    // This hiss looks like frames of AAC.
    assert!(streamed(SampleFormat::Mulaw, [&[0xFF, 0xF9, 0xFF, 0x7C, 0x00, 0xFF, 0xFF].repeat(9)[..]]).is_ok());
}

#[test]
fn a_stream_in_another_format_is_refused_with_the_cause() {
    for (format, options, cause) in [
        (SampleFormat::Mulaw, "-c:a pcm_mulaw a.wav", "its WAV header"),
        (SampleFormat::Mp3, "a.opus", "it has Ogg at byte 0"),
        (SampleFormat::Mp3, "-f s16le a", "no MP3 frame at byte 0"),
        (SampleFormat::Opus, "a.mp3", "its MP3 header"),
        (SampleFormat::Opus, "a.ogg", "holds no Opus"),
        (SampleFormat::Opus, "-f s16le a", "nor one whole Opus packet"),
    ] {
        let error = streamed(format, chirp(options).chunks(4000)).map(|it| it.duration_ms()).expect_err(cause);
        assert!(error.contains(cause), "{cause}: {error}");
    }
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
