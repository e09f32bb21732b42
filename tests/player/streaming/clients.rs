//! The example clients, against a live player.

use crate::support::chunks::{RATE, roughness, tone};
use crate::support::daemon::Daemon;
use crate::support::{Folder, Outcome, ada, command, python, repository, sound, speak};

const TEXT: &str = "The first sentence is a fairly long one. Then comes another. And this is the very last of them.";

fn run(client: &str, daemon: &Daemon, arguments: &[&str]) -> String {
    let mut python = python();
    python.arg(repository(client)).args(["--port", &daemon.port.to_string()]).args(arguments);
    Outcome::of(&mut python, "").succeeds().stdout
}

#[test]
fn the_text_client_plays_without_gaps_and_hears_how_far_it_got() {
    let folder = Folder::new();
    let daemon = Daemon::start(&folder, "--fps 5");
    let printed = run("examples/stream_text.py", &daemon, &[TEXT]);
    let live: Vec<i64> = printed.lines().filter_map(|line| line.split(' ').next()?.parse().ok()).collect();
    let input = command(r#"type="hello" subscribe="words""#) + &ada("d", &speak(TEXT));
    let replies = folder.run("play - --headless", &input).succeeds().replies();
    let whole: Vec<i64> = replies.iter().filter(|it| !it.text.is_empty()).map(|it| it.time_ms as i64).collect();
    assert_eq!((live.len(), printed.lines().last()), (TEXT.split(' ').count(), Some("finished")));
    assert!(
        live.iter().zip(&whole).all(|(at, due)| (at - live[0] - (due - whole[0])).abs() <= 1),
        "{live:?} {whole:?}"
    );

    let printed = run("examples/stream_text.py", &daemon, &[TEXT, "--interrupt", "fairly"]);
    let (_, said) = printed.trim_end().split_once("having said: ").unwrap();
    assert!(said.starts_with("The first sentence is a") && TEXT.starts_with(said) && said != TEXT, "{printed}");
}

#[test]
fn the_audio_client_plays_without_gaps_and_hears_how_far_it_got() {
    let folder = Folder::new();
    let spec = hound::WavSpec {
        channels: 1,
        sample_rate: RATE as u32,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut writer = hound::WavWriter::create(folder.path("tone.wav"), spec).unwrap();
    tone(5000).as_chunks().0.iter().for_each(|&pair| writer.write_sample(i16::from_le_bytes(pair)).unwrap());
    writer.finalize().unwrap();
    let file = folder.path("tone.wav").display().to_string();

    let daemon = Daemon::start(&folder, "--fps 5 --record out.wav");
    assert_eq!(run("examples/stream_audio.py", &daemon, &[&file]), "finished\n");
    daemon.terminate();
    let recorded = sound(&folder.path("out.wav"));
    let is_loud = |sample: &f32| sample.abs() > 0.1;
    let heard = &recorded[recorded.iter().position(is_loud).unwrap()..recorded.iter().rposition(is_loud).unwrap()];
    assert!(heard.len().abs_diff(5000 * 48) < 96, "{} ms", heard.len() / 48);
    assert!(roughness(&heard[480..heard.len() - 480]) < 2e-3);

    folder.run_with(&["say", TEXT, "--headless", "--record", "speech.wav"], "").succeeds();
    let file = folder.path("speech.wav").display().to_string();
    let printed = run(
        "examples/stream_audio.py",
        &Daemon::start(&folder, "--fps 5"),
        &[&file, "--text", TEXT, "--interrupt", "1200"],
    );
    let (_, said) = printed.trim_end().split_once("having said: ").unwrap();
    assert!(said.starts_with("The first sentence") && TEXT.starts_with(said) && said != TEXT, "{printed}");
}
