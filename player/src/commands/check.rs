//! `check` and `encode`, which take documents through the encoder and play nothing.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use pml_console::{self as console, Context, Error, Result};
use pml_engines::FileKind;
use pml_engines::files::{self, Contents, Entry, Files};
use pml_engines::lesson::Lesson;
use pml_gesticon::Gesticon;
use pml_liveliness::competition::Repertoire;
use pml_liveliness::script::Library;
use pml_messages::{apply_strict, has_errors};
use pml_runtime::{Definitions, Validated, validate};
use pml_schema::affect::DisplayRules;
use pml_schema::xml::Element;
use pml_schema::{Command, Diagnostic, MessageItem};
use pml_timeline::Blocking;

use crate::cli::EncodingOptions;

/// Goes through documents in order, as a player would, but carries on after a failure.
struct Review {
    blank: Definitions,
    definitions: Definitions,
    /// Where the documents so far have left everything, and when they have ended.
    blocking: Blocking,
    now_ms: f64,

    strict: bool,
    errors: usize,
    warnings: usize,
}

impl Review {
    fn new(options: &EncodingOptions, audio_dir: Option<PathBuf>) -> Result<Self> {
        let blank = Definitions::new(options.encoder(audio_dir)?);
        Ok(Self {
            definitions: blank.clone(),
            blank,
            blocking: Blocking::default(),
            now_ms: 0.0,

            strict: options.strict,
            errors: 0,
            warnings: 0,
        })
    }

    fn validate(&mut self, entry: Entry, is_placed: bool) -> Validated {
        let (mut validated, mut diagnostics) =
            validate(&mut self.definitions, entry.reading, &entry.origin, self.strict);
        if let Validated::Definitions(changes) = &validated {
            changes.iter().for_each(|change| self.blocking.change(change, self.now_ms));
        } else if let Some(encoded) = validated.encoded() {
            diagnostics.extend(self.rehearse(encoded));
        }
        for diagnostic in &mut diagnostics {
            if !is_placed {
                diagnostic.location = None;
            }
            self.note(diagnostic);
        }
        if matches!(&validated, Validated::Message(it) if it.items.contains(&MessageItem::Command(Command::Reset))) {
            self.definitions = self.blank.clone();
            self.blocking = Blocking::default();
        }
        if has_errors(&diagnostics) { Validated::Invalid } else { validated }
    }

    /// Moves things as the document would, which gives its body actions their lengths.
    fn rehearse(&mut self, encoded: &mut pml_encoder::Encoded) -> Vec<Diagnostic> {
        // Documents begin at different times, which tells their runs apart.
        let mut rehearsed =
            match self.blocking.rehearse(self.now_ms as u64, &Arc::new(encoded.plan.clone()), self.now_ms) {
                Ok(rehearsed) => rehearsed,
                Err(errors) => return errors,
            };
        let slots = encoded.document.schedule.iter_mut().flat_map(|schedule| &mut schedule.slots);
        for (slot, action) in slots.zip(&rehearsed.plan.actions) {
            slot.begin = action.begin_ms;
            slot.dur = action.dur_ms;
        }
        self.blocking = rehearsed.blocking;
        self.now_ms = rehearsed.end_ms.ceil() + 1.0;
        apply_strict(&mut rehearsed.warnings, self.strict);
        rehearsed.warnings
    }

    fn note(&mut self, diagnostic: &Diagnostic) {
        console::report(diagnostic);
        *if diagnostic.is_error() { &mut self.errors } else { &mut self.warnings } += 1;
    }

    fn outcome(&self) -> Result<()> {
        if self.errors == 0 { Ok(()) } else { Err(Error::Reported) }
    }
}

pub(super) fn encode(paths: &[PathBuf], audio_dir: Option<PathBuf>, options: &EncodingOptions) -> Result<()> {
    if let Some(folder) = &audio_dir {
        std::fs::create_dir_all(folder).context(format_args!("cannot make {}", folder.display()))?;
    }
    let mut review = Review::new(options, audio_dir)?;
    for entry in Files::read_all(paths)? {
        if let Some(encoded) = review.validate(entry, true).encoded() {
            console::result(encoded.document.to_xml())?;
        }
    }
    review.outcome()
}

pub(super) fn check(paths: &[PathBuf], options: &EncodingOptions) -> Result<()> {
    let mut review = Review::new(options, None)?;
    let mut files = Files::default();
    let paths = &files::with_folders_opened(paths);
    for path in paths {
        let before = (review.errors, review.warnings);
        if let Err(error) = check_file(path, paths, &mut files, &mut review) {
            review.note(&Diagnostic::unplaced(error.to_string()));
        }
        let count = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let summary = match (review.errors - before.0, review.warnings - before.1) {
            (0, 0) => "ok".into(),
            (errors, warnings) => format!("{}, {}", count(errors, "error"), count(warnings, "warning")),
        };
        console::result(format_args!("{}: {summary}", path.display()))?;
    }
    review.outcome()
}

fn check_file(path: &Path, all: &[PathBuf], files: &mut Files, review: &mut Review) -> Result<()> {
    let bytes = match files::open(path)? {
        Contents::Bytes(bytes) => bytes,
        Contents::Journal(file) => {
            super::replay::open(path, file, review.strict).1.iter().for_each(|diagnostic| review.note(diagnostic));
            return Ok(());
        }
    };
    let name = files::name(path);
    let mut diagnostics = match FileKind::of(&name, &bytes) {
        Ok(FileKind::Story(kind)) => pml_engines::story::check_file(kind, path, &bytes, all, &review.blank),
        Ok(FileKind::Scripts(source)) => Library::read(&source).1,
        Ok(FileKind::Repertoire(source)) => Repertoire::read(&source).err().unwrap_or_default(),
        Ok(FileKind::Gesticon) => Gesticon::bundled().extended_from_bytes(&name, &bytes).err().unwrap_or_default(),
        Ok(FileKind::DisplayRules) => DisplayRules::read(&name, &bytes).1,
        Ok(FileKind::Lesson(source)) => match Lesson::new(source, path, 16.0 / 9.0) {
            Ok(lesson) => {
                lesson.entries().into_iter().for_each(|entry| drop(review.validate(entry, true)));
                return Ok(());
            }
            Err(errors) => errors,
        },
        Ok(FileKind::Model | FileKind::Motion) => {
            if !path.is_file() {
                return Err(Error::Failed(format!("{name} is a model, which must be given as a file")));
            }
            let object = Element::new("object").with("id", "check::model").with("src", files::src(path)?);
            let definitions = Element::new("definitions").with_children([object]).to_line();
            for entry in files.read_text("model", &definitions) {
                review.validate(entry, false);
            }
            return Ok(());
        }
        kind @ (Ok(FileKind::Documents | FileKind::Journal | FileKind::Voice | FileKind::Json | FileKind::Unknown)
        | Err(_)) => {
            for entry in files.read_as(kind, path, &bytes) {
                review.validate(entry, true);
            }
            return Ok(());
        }
    };
    apply_strict(&mut diagnostics, review.strict);
    diagnostics.iter().for_each(|diagnostic| review.note(diagnostic));
    Ok(())
}
