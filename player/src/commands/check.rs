//! `check` and `encode`, which take documents through the encoder and play nothing.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use pml_gesticon::Gesticon;
use pml_liveliness::competition::Repertoire;
use pml_liveliness::script::Library;
use pml_schema::affect::DisplayRules;
use pml_schema::xml::Element;
use pml_schema::{Command, Diagnostic, MessageItem, Severity};
use pml_stage::Blocking;

use crate::bml::Roll;
use crate::cli::EncodingOptions;
use crate::console;
use crate::error::{Context, Error, Result};
use crate::file_kind::FileKind;
use crate::files::{self, Entry, Files};
use crate::vet::{Vetted, vet};

/// Goes through documents in order, as a player would, but carries on after a failure.
struct Review {
    blank: pml_encoder::Encoder,
    encoder: pml_encoder::Encoder,
    /// Where the documents so far have left everything, and when they have ended.
    blocking: Blocking,
    now_ms: f64,
    roll: Roll,
    strict: bool,
    errors: usize,
    warnings: usize,
}

impl Review {
    fn new(options: &EncodingOptions, audio_dir: Option<PathBuf>) -> Result<Self> {
        let encoder = options.encoder(audio_dir)?;
        let (blank, blocking) = (encoder.clone(), Blocking::default());
        Ok(Self {
            blank,
            encoder,
            blocking,
            now_ms: 0.0,
            roll: Roll::default(),
            strict: options.strict,
            errors: 0,
            warnings: 0,
        })
    }

    fn vet(&mut self, mut entry: Entry, is_placed: bool) -> Option<Vetted> {
        let (mut vetted, mut diagnostics) = match entry.reading.block.take() {
            Some(block) => {
                let realized = self.roll.realize(*block, &self.encoder, &entry.origin, self.strict);
                (realized.encoded.map(|encoded| Vetted::Actions(Box::new(encoded))), realized.diagnostics)
            }
            None => vet(&mut self.encoder, entry.reading, &entry.origin, self.strict),
        };
        vetted.take_if(|vetted| !self.block(vetted, &mut diagnostics));
        diagnostics.iter_mut().filter(|_| !is_placed).for_each(|it| it.location = None);
        diagnostics.iter().for_each(|diagnostic| self.note(diagnostic));
        if matches!(&vetted, Some(Vetted::Message(it)) if it.items.contains(&MessageItem::Command(Command::Reset))) {
            (self.encoder, self.blocking, self.roll) = (self.blank.clone(), Blocking::default(), Roll::default());
        }
        vetted
    }

    /// Moves things as the document would, which gives its body actions their lengths. Says whether it could.
    fn block(&mut self, vetted: &mut Vetted, diagnostics: &mut Vec<Diagnostic>) -> bool {
        match vetted {
            Vetted::Definitions(changes) => {
                self.roll.note_changes(changes);
                changes.iter().for_each(|change| self.blocking.change(change, self.now_ms));
            }
            Vetted::Actions(encoded) => {
                self.roll.note_plan(&encoded.plan);
                // Documents begin at different times, which tells their runs apart.
                let rehearsed =
                    match self.blocking.rehearse(self.now_ms as u64, &Arc::new(encoded.plan.clone()), self.now_ms) {
                        Ok(rehearsed) => rehearsed,
                        Err(faults) => {
                            diagnostics.extend(faults);
                            return false;
                        }
                    };
                let slots = encoded.document.schedule.iter_mut().flat_map(|schedule| &mut schedule.slots);
                slots
                    .zip(&rehearsed.plan.actions)
                    .for_each(|(slot, it)| (slot.begin, slot.dur) = (it.begin_ms, it.dur_ms));
                (self.blocking, self.now_ms) = (rehearsed.blocking, rehearsed.end_ms.ceil() + 1.0);
                let severity = if self.strict { Severity::Error } else { Severity::Warning };
                diagnostics.extend(rehearsed.warnings.into_iter().map(|it| Diagnostic { severity, ..it }));
            }
            _ => {}
        }
        !diagnostics.iter().any(Diagnostic::is_error)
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
        if let Some(Vetted::Actions(encoded)) = review.vet(entry, true) {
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
    let bytes = files::load(path)?;
    let name = files::name(path);
    let mut faults = match FileKind::of(&name, &bytes) {
        Ok(FileKind::Journal) => super::replay::read(path, &bytes, review.strict).1,
        Ok(FileKind::Story(kind)) => crate::story::check_file(kind, path, &bytes, all, &review.blank),
        Ok(FileKind::Scripts(source)) => Library::read(&source).1,
        Ok(FileKind::Repertoire(source)) => Repertoire::read(&source).err().unwrap_or_default(),
        Ok(FileKind::Gesticon) => Gesticon::bundled().extended_from_bytes(&name, &bytes).err().unwrap_or_default(),
        Ok(FileKind::DisplayRules) => DisplayRules::read(&name, &bytes).1,
        Ok(FileKind::Model | FileKind::Motion) => {
            if !path.is_file() {
                return Err(Error::Failed(format!("{name} is a model, which must be given as a file")));
            }
            let object = Element::new("object").with("id", "check::model").with("src", files::src(path)?);
            let definitions = Element::new("definitions").with_children([object]).to_line();
            for entry in files.read_text("model", &definitions) {
                review.vet(entry, false);
            }
            return Ok(());
        }
        kind @ (Ok(FileKind::Documents | FileKind::Unknown) | Err(_)) => {
            for entry in files.read_as(kind, path, &bytes) {
                review.vet(entry, true);
            }
            return Ok(());
        }
    };
    for fault in &mut faults {
        if review.strict {
            fault.severity = Severity::Error;
        }
        review.note(fault);
    }
    Ok(())
}
