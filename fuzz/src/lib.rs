//! What must hold of each reader, whatever bytes it is given. Each function panics if that does not hold, and says
//! whether the input was accepted.
//!
//! libFuzzer drives these through `targets/`, and `tests/player/mutated.rs` with seeded edits of the same samples.

use std::sync::{Arc, LazyLock};

use pml_assets::StreamDecoder;
use pml_characters::Model;
use pml_encoder::{Encoder, Options, Origin};
use pml_liveliness::competition::{Clip, Competition, Context, Parts, Repertoire};
use pml_liveliness::script::{Library, OutputState, Runner};
use pml_planner::{Episode, FileKind};
use pml_schema::affect::{Body, DisplayRules};
use pml_schema::{Diagnostic, Document, Reader, Reading, SampleFormat, Source, limits};
use pml_speech::{Synthesizer, Voice};

static ENCODER: LazyLock<Encoder> = LazyLock::new(|| Encoder::new(Options::default()).unwrap());

/// A refusal gives a reason, and all that is said can be shown.
fn explained(is_accepted: bool, diagnostics: &[Diagnostic]) -> bool {
    assert_eq!(is_accepted, !diagnostics.iter().any(Diagnostic::is_error), "{diagnostics:#?}");
    diagnostics.iter().take(5).for_each(|it| assert!(!it.render().is_empty()));
    is_accepted
}

fn documents(readings: Vec<Reading>) -> Vec<Option<Document>> {
    let own = readings.into_iter().filter(|it| it.block.is_none());
    own.inspect(|it| _ = explained(it.document.is_some(), &it.diagnostics)).map(|it| it.document).collect()
}

/// No input can name a file of this machine.
fn in_empty_folder<T>(work: impl FnOnce(&Origin) -> T) -> T {
    let folder = tempfile::tempdir().unwrap();
    work(&Origin::confined(&[folder.path().into()]).unwrap())
}

/// What is read is written on one line, which reads back as one sound document.
pub fn pml(bytes: &[u8]) -> bool {
    let all = documents(pml_schema::read("in", bytes));
    for line in all.iter().flatten().map(Document::to_line) {
        let again = pml_schema::read("out", line.as_bytes());
        assert!(!line.contains(['\n', '\r']) && again.len() == 1 && again[0].document.is_some(), "{line}\n{again:#?}");
    }
    all.iter().all(Option::is_some)
}

/// Where a stream is cut into packets makes no difference.
pub fn stream(bytes: &[u8]) -> bool {
    let read = |size: usize| {
        let mut reader = Reader::default();
        let mut all: Vec<_> = bytes.chunks(size).flat_map(|packet| reader.feed("in", packet)).collect();
        all.extend(reader.finish("in"));
        documents(all)
    };
    let whole = read(bytes.len().max(1));
    assert_eq!(whole, read(1 + bytes.len() % 7));
    whole.iter().all(Option::is_some)
}

/// What ALMA makes of sound AffectML can be written as sound AffectML, so it holds no NaN.
pub fn affect(bytes: &[u8]) -> bool {
    let (all, mut alma) = (documents(pml_schema::read("in", bytes)), pml_alma::Alma::default());
    for document in all.iter().flatten() {
        let Document::Affect(document) = document else { continue };
        match &document.body {
            Body::Script(items) => items.iter().for_each(|item| alma.play(item)),
            body => alma.apply(body),
        }
        alma.tick();
    }
    let line = alma.output().to_line();
    assert!(pml(line.as_bytes()), "{line}");
    all.iter().all(Option::is_some)
}

pub fn display_rules(bytes: &[u8]) -> bool {
    let (rules, diagnostics) = DisplayRules::read("in", bytes);
    explained(rules.is_some(), &diagnostics)
}

pub fn gesticon(bytes: &[u8]) -> bool {
    let outcome = pml_gesticon::Gesticon::bundled().extended_from_bytes("in", bytes);
    explained(outcome.is_ok(), &outcome.err().unwrap_or_default())
}

/// A sound script gives its commands in order of time.
pub fn script(bytes: &[u8]) -> bool {
    let Ok(source) = Source::decode("in", bytes) else { return false };
    let (library, diagnostics) = Library::read(&source);
    let is_accepted = explained(library.is_some(), &diagnostics);
    if let Some(library) = library {
        let mut runner = Runner::new(Arc::new(library.with_showcase()), 0);
        runner.restart(OutputState::Nca, 0.0);
        let next = || runner.poll(200_000.0).inspect(|it| runner.finish_errand(it.start_ms + 1000.0));
        let starts_ms: Vec<_> = std::iter::from_fn(next).take(200).map(|it| it.start_ms).collect();
        assert!(starts_ms.is_sorted(), "{starts_ms:?}");
    }
    is_accepted
}

/// The behaviours of a sound repertoire can compete.
pub fn repertoire(bytes: &[u8]) -> bool {
    let Ok(source) = Source::decode("in", bytes) else { return false };
    let repertoire = match Repertoire::read(&source) {
        Ok(repertoire) => repertoire,
        Err(faults) => return explained(false, &faults),
    };
    let clip = Clip { length_ms: 900.0, loop_ms: 300.0, parts: Parts::ARMS };
    let mut competition = Competition::new(Arc::new(repertoire), |_| Some(clip), 0);
    for now_ms in (0..20).map(|round| f64::from(round) * 500.0) {
        competition.round(now_ms, &Context::default());
        let started = competition.start_due(now_ms, &Context::default());
        assert!(started.is_none_or(|turn| turn.length_ms.is_finite()));
    }
    true
}

/// Any of the planner's five kinds of file. An episode finds the others of `examples/tea`.
pub fn story(bytes: &[u8]) -> bool {
    let beside = |name: &str| match name {
        "actions.xml" => Ok(include_bytes!("../../examples/tea/actions.xml").into()),
        "goals.xml" => Ok(include_bytes!("../../examples/tea/goals.xml").into()),
        "language.xml" => Ok(include_bytes!("../../examples/tea/language.xml").into()),
        "ada.xml" => Ok(include_bytes!("../../examples/tea/ada.xml").into()),
        "ben.xml" => Ok(include_bytes!("../../examples/tea/ben.xml").into()),
        _ => Err(std::io::ErrorKind::NotFound.into()),
    };
    match FileKind::of(bytes) {
        None | Some(FileKind::Episode) => {
            let reading = Episode::read("in", bytes, beside);
            explained(reading.episode.is_some(), &reading.diagnostics)
        }
        Some(kind) => {
            let faults = kind.check("in", bytes, &[]);
            explained(!faults.iter().any(Diagnostic::is_error), &faults)
        }
    }
}

/// What loads keeps the promises that the renderer and the animation rely on.
pub fn model(bytes: &[u8]) -> bool {
    let Ok(model) = Model::load_self_contained(bytes) else { return false };
    let geometry = &model.geometry;
    assert!(model.rest_positions().iter().all(|position| position.is_finite()));
    assert!(geometry.indices.iter().all(|&index| (index as usize) < geometry.vertices.len()));
    assert!(geometry.meshes.iter().all(|mesh| mesh.material < model.materials.len()));
    let mut channels = model.clips.iter().flat_map(|clip| &clip.channels);
    assert!(channels.all(|channel| channel.times.iter().chain(&channel.values).all(|number| number.is_finite())));
    true
}

/// The model loader tells these apart, and only the samples differ.
pub use {model as bvh, model as draco, model as fbx};

/// What decodes has all its pixels.
pub fn ktx2(bytes: &[u8]) -> bool {
    let Ok(image) = pml_characters::Image::decode(bytes) else { return false };
    assert_eq!(image.rgba().len(), 4 * (image.width() * image.height()) as usize);
    true
}

/// What is accepted prints as well-formed XML, and each of its faults can be shown.
pub fn lesson(bytes: &[u8]) -> bool {
    let Ok(source) = pml_schema::Source::decode("in.md", bytes) else { return false };
    let lesson = pml_engines::lesson::Lesson::new(source, "in.md".as_ref(), 1.5);
    let Ok(lesson) = lesson.map_err(|errors| assert!(errors.iter().all(|it| !it.render().is_empty()))) else {
        return false;
    };
    let faults = Vec::from_iter(lesson.entries().into_iter().flat_map(|entry| entry.reading.diagnostics));
    assert!(faults.iter().all(|fault| !fault.render().is_empty()));
    let trees = pml_schema::xml::read("in.xml", lesson.to_xml().unwrap().as_bytes());
    assert!(trees.iter().all(|tree| tree.diagnostics.is_empty()), "{trees:?}");
    faults.is_empty()
}

/// Every sample is from -1 to 1.
pub fn sound(bytes: &[u8]) -> bool {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("in"), bytes).unwrap();
    let Ok(sound) = Origin::folder(folder.path()).find("in", |_| None).unwrap().read_sound() else { return false };
    assert!(sound.mono.iter().all(|sample| sample.abs() <= 1.0));
    true
}

/// A stream of MP3, Ogg or WebM gives the same samples, wherever it is cut.
pub fn chunks(bytes: &[u8]) -> bool {
    let decode = |format, size: usize| {
        let (mut decoder, mut samples) = (StreamDecoder::new(format, None)?, Vec::new());
        for chunk in bytes.chunks(size) {
            decoder.push(chunk).ok()?;
            while let Some(block) = decoder.next_block().ok()? {
                samples.extend(block);
            }
        }
        assert!(samples.iter().all(|sample| sample.abs() <= 1.0));
        decoder.finish().ok().map(|()| samples)
    };
    let is_accepted = |format| {
        let (whole, cut) = (decode(format, bytes.len().max(1)), decode(format, 1 + bytes.len() % 97));
        assert!(whole == cut || StreamDecoder::new(format, None).unwrap().is_packet(bytes));
        whole.is_some()
    };
    is_accepted(SampleFormat::Mp3) | is_accepted(SampleFormat::Opus)
}

/// Any text can be read aloud: its phonemes fill its time, and its words lie in it.
pub fn text(bytes: &[u8]) -> bool {
    static SYNTHESIZER: LazyLock<Synthesizer> = LazyLock::new(|| Synthesizer::new().unwrap());
    let text: String = String::from_utf8_lossy(bytes).chars().take(300).collect();
    let speech = SYNTHESIZER.speak(&text.as_str().into(), &Voice::default()).unwrap();
    assert_eq!(speech.phonemes.iter().map(|it| it.duration_ms).sum::<u32>(), speech.duration_ms);
    assert!(
        speech.words.iter().all(|it| it.end_ms <= speech.duration_ms && speech.text.get(it.span.clone()).is_some())
    );
    true
}

/// Definitions and actions through the encoder. A schedule lies within a day, and the enriched document is sound.
pub fn schedule(bytes: &[u8]) -> bool {
    let mut encoder = ENCODER.clone();
    let mut take = |document, origin: &Origin| match document {
        Some(Document::Definitions(it)) => {
            let outcome = encoder.define(&it, origin);
            explained(outcome.value.is_some(), &outcome.diagnostics)
        }
        Some(Document::Actions(it)) => {
            let outcome = encoder.encode(&it, origin);
            assert!(!outcome.diagnostics.iter().any(|it| it.message.contains("the solver failed")));
            if let Some(encoded) = &outcome.value {
                let line = encoded.document.to_line();
                assert!(encoded.plan.duration_ms() <= limits::MILLISECONDS && pml(line.as_bytes()), "{line}");
            }
            explained(outcome.value.is_some(), &outcome.diagnostics)
        }
        other => other.is_some(),
    };
    let all = documents(pml_schema::read("in", bytes));
    in_empty_folder(|origin| all.into_iter().map(|it| take(it, origin)).filter(|is_sound| !is_sound).count() == 0)
}

/// A block plays, or is cancelled with a reason.
pub fn bml(bytes: &[u8]) -> bool {
    let blocks = pml_schema::read("in", bytes).into_iter().filter_map(|it| it.block);
    in_empty_folder(|origin| {
        let setting = pml_bml::Setting { encoder: &ENCODER, origin, character: "Ada", strict: false };
        let realized = blocks.map(|block| pml_bml::realize(*block, &setting));
        realized.filter(|it| explained(it.encoded.is_some(), &it.diagnostics)).count() > 0
    })
}
