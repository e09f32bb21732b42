//! Every kind of text file gives the same result however an editor has saved it.

use std::sync::Arc;

use pml_encoder::{Encoder, Options, Origin};
use pml_liveliness::competition::Repertoire;
use pml_liveliness::script::{Library, OutputState, Runner};
use pml_planner::{Episode, Simulation};
use pml_schema::Source;
use pml_schema::affect::DisplayRules;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::support::{Folder, player, repository};
#[cfg(unix)]
use crate::support::{Outcome, ada, phonemes, speak};

#[derive(Clone, Copy, Debug, Default)]
enum Encoding {
    #[default]
    Utf8,
    Utf8WithMark,
    Utf16Le,
    Utf16Be,
}

/// The default changes nothing.
#[derive(Clone, Copy, Debug, Default)]
struct Saving {
    encoding: Encoding,
    has_crlf: bool,
    /// Spaces and tabs around each line, empty lines first, and no line break last.
    is_untidy: bool,
    /// In names and keywords, wherever the format does not fix their case.
    has_capitals: bool,
    /// Except in TOML and JSON, which forbid them.
    has_decimal_commas: bool,
}

impl Saving {
    fn file(self, path: &str) -> Vec<u8> {
        let text = std::fs::read_to_string(repository(path)).unwrap();
        self.bytes(&match path.rsplit('.').next().unwrap() {
            "xml" => self.markup(&text),
            "script" => self.numbers(&text),
            "txt" if self.has_capitals => self.numbers(&text.replace("face=", "FACE = ").replace("AND", "and")),
            "txt" => self.numbers(&text),
            "bvh" if self.has_capitals => self.numbers(&text.replace("rotation", "ROTATION").replace("JOINT", "Joint")),
            "bvh" => self.numbers(&text),
            "toml" if self.has_capitals => {
                text.replace("\"focusing", "\" Focusing").replace("\"sitting\"", "\"SITTING\"")
            }
            _ => text,
        })
    }

    fn numbers(self, text: &str) -> String {
        let is_digit = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
        let is_point = |at: usize| self.has_decimal_commas && is_digit(at.wrapping_sub(1)) && is_digit(at + 1);
        text.char_indices().map(|(at, c)| if c == '.' && is_point(at) { ',' } else { c }).collect()
    }

    /// Changes the names and the values in tags, but no address.
    fn markup(self, xml: &str) -> String {
        let tag = |tag: &str| {
            let part = |(index, part): (usize, &str)| match index % 2 {
                0 if self.has_capitals => part.to_ascii_uppercase(),
                1 if !part.contains("://") => self.numbers(part),
                _ => part.into(),
            };
            tag.split('"').enumerate().map(part).collect::<Vec<_>>().join("\"")
        };
        let piece =
            |piece: &str| piece.split_once('>').map_or(piece.into(), |(it, text)| format!("{}>{text}", tag(it)));
        xml.split('<').map(piece).collect::<Vec<_>>().join("<")
    }

    fn bytes(self, text: &str) -> Vec<u8> {
        let text =
            if self.is_untidy { format!("\n\n{}", text.trim_end().replace('\n', " \t\n\t ")) } else { text.into() };
        let text = if self.has_crlf { text.replace('\n', "\r\n") } else { text };
        let marked = format!("\u{feff}{text}");
        match self.encoding {
            Encoding::Utf8 => text.into(),
            Encoding::Utf8WithMark => marked.into(),
            Encoding::Utf16Le => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Encoding::Utf16Be => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }
}

fn savings() -> impl Strategy<Value = Saving> {
    use Encoding::*;
    (select(&[Utf8, Utf8WithMark, Utf16Le, Utf16Be][..]), any::<[bool; 4]>()).prop_map(
        |(encoding, [has_crlf, is_untidy, has_capitals, has_decimal_commas])| Saving {
            encoding,
            has_crlf,
            is_untidy,
            has_capitals,
            has_decimal_commas,
        },
    )
}

/// What is `read` of the saved file is what is read of the clean one, and shows the `known` value.
#[track_caller]
fn assert_same(saving: Saving, known: &str, read: impl Fn(Saving) -> String) {
    let clean = read(Saving::default());
    assert!(clean.contains(known), "{clean}");
    assert_eq!(read(saving), clean);
}

fn documents(bytes: &[u8]) -> String {
    let line = |it: pml_schema::Reading| it.document.unwrap_or_else(|| panic!("{:?}", it.diagnostics)).to_line();
    pml_schema::read("in", bytes).into_iter().map(line).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 32,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn pml(saving in savings()) {
        assert_same(saving, r#"position="1.6 1.3 1.2""#, |it| documents(&it.file("fuzz/seeds/timing.xml")));
    }

    #[test]
    fn affectml(saving in savings()) {
        assert_same(saving, "Zoë", |it| documents(&it.file("fuzz/seeds/affect.xml")));
    }

    #[test]
    fn bml(saving in savings()) {
        let (encoder, origin) = (Encoder::new(Options::default()).unwrap(), Origin::folder("."));
        let setting = pml_bml::Setting { encoder: &encoder, origin: &origin, character: "Ben", strict: false };
        assert_same(saving, r#"<action refId="s" begin="500""#, |it| {
            let block = pml_schema::read("in", &it.file("fuzz/seeds/bml.xml")).remove(0).block.unwrap();
            pml_bml::realize(*block, &setting).encoded.unwrap().document.to_line()
        });
    }

    #[test]
    fn display_rules(saving in savings()) {
        assert_same(saving, "blink: 1.9", |it| {
            format!("{:?}", DisplayRules::read("in", &it.file("examples/bullying/lily-display.txt")))
        });
    }

    #[test]
    fn gesticon(saving in savings()) {
        assert_same(saving, "in a café", |it| {
            let own = pml_gesticon::Gesticon::bundled().extended_from_bytes("in", &it.file("fuzz/seeds/gesticon.toml"));
            format!("{:?}", own.unwrap().get("toast"))
        });
    }

    #[test]
    fn scripts(saving in savings()) {
        assert_same(saving, "BehindDesk", |it| {
            let library = Library::read(&Source::decode("in", &it.file("examples/writer/writer.script")).unwrap()).0.unwrap();
            let mut runner = Runner::new(Arc::new(library), 0);
            runner.restart(OutputState::Nca, 0.0);
            let next = || runner.poll(1e7).inspect(|it| runner.finish_errand(it.start_ms + 1000.0));
            format!("{:?}", Vec::from_iter(std::iter::from_fn(next).take(300)))
        });
    }

    #[test]
    fn repertoire(saving in savings()) {
        assert_same(saving, "Standing", |it| {
            let source = Source::decode("in", &it.file("player/liveliness/data/repertoire.toml")).unwrap();
            format!("{:?}", Repertoire::read(&source).unwrap())
        });
    }

    #[test]
    fn episode_with_its_actions_goals_roles_and_language(saving in savings()) {
        assert_same(saving, "kettle", |it| {
            let path = "examples/tea/episode.xml";
            let reading = Episode::read(path, &it.file(path), |path| Ok(it.file(path)));
            let mut story = Simulation::new(&reading.episode.unwrap_or_else(|| panic!("{:?}", reading.diagnostics)), 0);
            story.run();
            format!("{:?} {:?}", story.log(), story.story())
        });
    }

    #[test]
    fn bvh_and_gltf(saving in savings()) {
        let load = |bytes: Vec<u8>| pml_characters::Model::load_self_contained(&bytes).unwrap();
        assert_same(saving, "0.75", |it| format!("{:?}", load(it.file("fuzz/seeds/take.bvh")).clips));
        assert_same(saving, "Vec3", |it| format!("{:?}", load(it.file("examples/props/cup.gltf")).rest_positions()));
    }

    #[test]
    fn voice_settings(saving in savings()) {
        let settings = r#"{"audio": {"sample_rate": 22050.0}, "dataset": "Zoë",
            "espeak": {"voice": " DE-at "}, "phoneme_id_map": {"^": [1], "_": [0], "$": [2]}}"#;
        let folder = Folder::new();
        folder.write("own.onnx", "").write("own.onnx.json", saving.bytes(settings));
        prop_assert_eq!(pml_speech::installed(&[folder.path("")])[0].language(), Ok("de-at".into()));
    }
}

#[test]
fn a_number_in_a_planners_property_may_have_a_decimal_comma() {
    let story = |value: &str| {
        let path = "examples/tea/episode.xml";
        let property = format!(r#"<Properties><Property name="pot(litres)" value="{value}"/></Properties><Cast>"#);
        let episode = std::fs::read_to_string(repository(path)).unwrap().replace("<Cast>", &property);
        format!("{:?}", Episode::read(path, episode.as_bytes(), |path| std::fs::read(repository(path))).episode)
    };
    assert!(story("1,75").contains(r#"Word("1.75")"#));
}

#[test]
fn a_no_break_space_in_toml_is_named() {
    for table in ["handShape.own]\nlike", "behaviour.own]\nstratum"] {
        Folder::new().run("check -", &format!("[{table} =\u{a0}\"grip\"")).fails(1, "no-break space");
    }
}

/// Runs the command that an error gives for converting a file.
#[cfg(unix)]
fn convert(folder: &Folder, error: &str) {
    let command = error[error.find("iconv").expect(error)..].lines().next().unwrap().trim_end_matches(')');
    Outcome::of(std::process::Command::new("sh").current_dir(folder.path("")).args(["-c", command]), "").succeeds();
}

#[cfg(unix)]
#[test]
fn a_file_in_windows_1252_is_refused_and_plays_once_converted() {
    let folder = Folder::new();
    let document = ada("a", &speak("@"));
    let (before, after) = document.split_once('@').unwrap();
    folder.write("Zoë's.xml", [before.as_bytes(), b"Zo\xeb\x92s caf\xe9 costs \x805.", after.as_bytes()].concat());
    let play = || folder.run("play Zoë's.xml --headless --voice builtin --record a.srt", "");
    convert(&folder, &play().fails(1, &format!("Zoë's.xml:1:{}", before.len() + 3)).stderr);
    play().succeeds();
    assert!(String::from_utf8(folder.read("a.srt")).unwrap().contains("Zoë’s café costs €5."));
    let spoken = |name: &str, input: &str| phonemes(&folder.run_with(&["encode", name], input).succeeds().stdout);
    assert_eq!(spoken("Zoë's.xml", ""), spoken("-", &ada("a", &speak("Zoë’s café costs €5."))));
}

#[cfg(unix)]
#[test]
fn every_kind_of_file_is_refused_at_a_stray_byte() {
    let folder = Folder::new();
    for (path, word) in [
        ("fuzz/seeds/bml.xml", "id=\""),
        ("fuzz/seeds/affect.xml", "Zo"),
        ("examples/tea/actions.xml", "name=\""),
        ("examples/bullying/lily-display.txt", "#"),
        ("fuzz/seeds/gesticon.toml", "in a caf"),
        ("examples/writer/writer.script", "#"),
        ("player/liveliness/data/repertoire.toml", "#"),
        ("fuzz/seeds/take.bvh", "JOINT "),
        ("examples/props/cup.gltf", "\"version"),
    ] {
        let (name, text) = (path.rsplit('/').next().unwrap(), std::fs::read_to_string(repository(path)).unwrap());
        let (before, after) = text.split_at(text.find(word).expect(path) + word.len());
        folder.write(name, [before.as_bytes(), b"\xe9", after.as_bytes()].concat());
        let (line, column) = (before.split('\n').count(), before.rsplit('\n').next().unwrap().chars().count() + 1);
        let refusal = folder.run_with(&["check", name], "").fails(1, &format!("{name}:{line}:{column}"));
        convert(&folder, &refusal.stderr);
        assert!(String::from_utf8(folder.read(name)).is_ok(), "{name}");
    }
}

#[test]
fn standard_input_is_refused_at_a_stray_byte() {
    let folder = Folder::new();
    folder.write("input", b"Caf\xc3\xa9 \x92");
    let episode = repository("examples/bullying/episode.xml");
    for arguments in [&["say", "-"][..], &["story", &episode, "--advice", "-"]] {
        let input = std::fs::File::open(folder.path("input")).unwrap();
        let output = player().args(arguments).args(["--headless", "--voice", "builtin"]).stdin(input).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && errors.contains("standard input:1:6: this is not valid UTF-8"), "{errors}");
    }
}

#[test]
fn a_file_that_is_no_document_is_called_by_its_kind() {
    let folder = Folder::new();
    folder
        .write("a.fbx", b"Kaydara FBX Binary  \0\x1a\0\xff -> b")
        .run("check a.fbx", "")
        .fails(1, "the FBX file is damaged");
    folder.write("a.toml", "[gesture.a]").run("play a.toml --headless", "").fails(1, "a.toml is a gesticon");
}

#[test]
fn say_leaves_out_a_terminals_colour_codes() {
    let folder = Folder::new();
    folder.run("say - --headless --voice builtin --record a.srt", "\x1b[1;31mZoë\x1b[0m\nwaves.").succeeds();
    assert!(String::from_utf8(folder.read("a.srt")).unwrap().contains("\nZoë waves.\n"));
}

#[test]
fn a_journal_of_a_document_that_was_read_as_windows_1252_still_replays() {
    let journal = repository("tests/player/windows-1252.jsonl");
    let replies = Folder::new().run_with(&["play", &journal, "--headless"], "").succeeds().replies();
    assert!(replies[0].text.contains("so it is read as Windows-1252"), "{replies:?}");
    assert_eq!(replies.last().unwrap().summary, "finished a");
}
