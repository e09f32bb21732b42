//! Journals: what they hold, who may read them, and their replay.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use pml_encoder::Origin;
use pml_runtime::journal::{Header, Journal, Settings, Writer};
use pml_runtime::{Options, ReplayEvent, Scheduler};
use pml_schema::Reader;

use crate::shared::at_once;
use crate::support::{Player, chunk, encoder, submit};

const FORMAT_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/journal-format-1.jsonl");

fn writer(path: &Path, token: Option<&str>) -> Writer {
    let settings = Settings {
        seed: 0,
        still: false,
        strict: false,
        voice: None,
        voice_folders: Vec::new(),
        fps: None,
        size: [16, 9],
        subtitles: true,
        background: None,
        transparent: false,
        background_src: None,
    };
    Writer::create(path, Header::new(settings, Vec::new(), true), token, |_| {}).unwrap()
}

/// Runs `session` live with a journal at `path`.
fn keep(path: &Path, token: Option<&str>, session: impl FnOnce(&mut Player)) -> String {
    let writer = writer(path, token);
    let mut player = Player::new(Options { journal: Some(writer.sink()), ..Options::default() });
    player.scheduler.go_live();
    session(&mut player);
    player.scheduler.stop_everything();
    writer.finish().unwrap();
    std::fs::read_to_string(path).unwrap()
}

/// The replies, which must be the journal's.
#[track_caller]
fn replay(path: &Path) -> Vec<String> {
    let (journal, warnings) = Journal::open("j", path, File::open(path).unwrap(), |_| None).unwrap();
    assert!(warnings.is_empty(), "{warnings:?}");
    let (mut scheduler, events) = Scheduler::replaying(&journal, encoder(), Options::default());
    scheduler.run_until(journal.end_ms);
    let mut events: Vec<_> = events.try_iter().collect();
    assert!(matches!(events.pop(), Some(ReplayEvent::Over)));
    let reply = |event| match event {
        ReplayEvent::Reply(text) => text,
        ReplayEvent::Difference(text) => panic!("{text}"),
        ReplayEvent::Over => panic!("it is over twice"),
    };
    events.into_iter().map(reply).collect()
}

#[test]
fn a_journal_of_the_first_release_plays() {
    let replies = replay(FORMAT_1.as_ref());
    assert_eq!(replies.len(), std::fs::read_to_string(FORMAT_1).unwrap().matches(r#""kind":"reply""#).count());
    assert!(replies[replies.len() - 1].contains(r#"type="finished" refId="three""#));
}

#[test]
fn a_journal_with_older_speech_plays_to_its_end_and_differs_only_by_new_failures() {
    let events = |from: &str, to: &str| {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(std::fs::read_to_string(FORMAT_1).unwrap().replace(from, to).as_bytes()).unwrap();
        let (journal, _) = Journal::open("j", file.path(), file.reopen().unwrap(), |_| None).unwrap();
        let (mut scheduler, events) = Scheduler::replaying(&journal, encoder(), Options::default());
        (1..=60).for_each(|second| scheduler.run_until(f64::from(second) * 1000.0));
        let (mut finished, mut differences) = (0, Vec::new());
        for event in events.try_iter() {
            match event {
                ReplayEvent::Reply(text) => finished += text.matches(r#"type="finished""#).count(),
                ReplayEvent::Difference(text) => differences.push(text),
                ReplayEvent::Over => return (finished, differences),
            }
        }
        panic!("it is never over");
    };
    // More pieces than were noted, past the journal's end; and a warning before the plan.
    assert_eq!(events("ning.", &"ning. And one more. Mor".repeat(8)), (3, vec![]));
    assert_eq!(events("the café", "the кафе"), (3, vec![]));
    let (finished, differences) = events(r#"target=\"1.5 0 1"#, r#"target=\"Nowhere"#);
    assert!(finished == 2 && differences[0].contains(r#"type="failed" refId="three""#), "{differences:?}");
}

#[test]
fn a_session_whose_workers_ran_on_their_threads_replays_to_the_byte() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("j");
    let text = keep(&path, None, |player| {
        let speak =
            r#"<speak id="s" open="true" gestures="auto"/><walk target="1 0 2" alignTo="s" alignType="metBy"/>"#;
        for (index, pml) in [
            r#"<message><command type="hello" subscribe="actions words affect minds"/></message>"#.into(),
            include_str!("../data/walled-in-stage.xml").into(),
            at_once("a", "Ada", speak) + &chunk("a", "Good morning to you all. ", false),
            r#"<AffectInput><Character name="Ada"/><Event type="GoodEvent"/></AffectInput>"#.into(),
            at_once("w", "Ben", r#"<walk target="2 0 5"/>"#),
            r#"<bml id="b"><head id="h" lexeme="NOD"/></bml>"#.into(),
            chunk("a", "Come along.", true) + &at_once("back", "Ben", r#"<walk target="-3 0 0"/>"#),
        ]
        .into_iter()
        .chain(std::iter::repeat_n(String::new(), 40))
        .enumerate()
        {
            if !pml.is_empty() {
                submit(&mut player.client, &pml);
            }
            player.play_until(player.frame.time_ms + 333.0);
            if index == 4 {
                (1..20).for_each(|run| player.scheduler.delay(run, 120));
            }
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
    });
    for kind in ["affect", "liveliness", "walks", "voiced", "delay"] {
        assert!(text.contains(&format!(r#""kind":"{kind}""#)), "{kind}");
    }
    assert_eq!(replay(&path).len(), text.matches(r#""kind":"reply""#).count());
}

#[test]
fn a_journal_is_private_and_holds_no_token() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("j");
    std::fs::write(&path, "").unwrap();
    let text = keep(&path, Some("s3s&me"), |player| {
        for pml in [
            r#"<message><command type="hello" token="s3s&amp;me"/></message>"#,
            r#"<message><command type="hello" token="s3s&amp;me" <oops"#,
            r#"<message><command type=hello token=s3s&me></message>"#,
            r#"<message><command type="hello" token="s3s&#38;me"></message>"#,
            r#"<message><command type="hello" tokn="s3s&amp;me"/><token>s3s&amp;me</token></message>"#,
            r#"<message><command type="s3s&amp;me"/></message>"#,
        ] {
            for reading in Reader::default().read_text("input", pml) {
                player.client.submit(reading, &Origin::folder("."));
            }
            player.play_until(player.frame.time_ms + 1.0);
        }
    });
    assert!(!text.contains("s3s") && text.matches(r#"type=\"failed\""#).count() >= 5, "{text}");
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::PermissionsExt::mode(&path.metadata().unwrap().permissions()) & 0o777, 0o600);
}

#[test]
fn a_player_that_fails_to_start_leaves_no_journal_and_moves_none_aside() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("j.jsonl");
    let names = || folder.path().read_dir().unwrap().count();
    writer(&path, None).finish().unwrap();
    assert_eq!(names(), 0);
    let earlier = keep(&path, None, |_| {});
    writer(&path, None).finish().unwrap();
    assert_eq!((names(), std::fs::read_to_string(&path).unwrap()), (1, earlier));
}

#[test]
fn a_journal_over_a_gibibyte_plays() {
    let (text, mut file) = (std::fs::read_to_string(FORMAT_1).unwrap(), tempfile::NamedTempFile::new().unwrap());
    let (first, rest) = text.split_once('\n').unwrap();
    writeln!(file, "{first}").unwrap();
    let line = format!(r#"{{"time":0.0,"kind":"value","control":"c","value":"{}"}}"#, "x".repeat(1 << 20)) + "\n";
    (0..1025).for_each(|_| file.write_all(line.as_bytes()).unwrap());
    file.write_all(rest.as_bytes()).unwrap();
    assert_eq!(replay(file.path()), replay(FORMAT_1.as_ref()));
}
