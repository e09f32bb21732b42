//! Tells by its content what a file is, for every command and for the window.

use pml_characters::Model;
use pml_gesticon::Gesticon;
use pml_liveliness::competition::Repertoire;
use pml_liveliness::script::Library;
use pml_schema::affect::DisplayRules;
use pml_schema::{Diagnostic, Source, text};

pub enum FileKind {
    /// PML, BML or AffectML.
    Documents,
    /// An episode, or a file that one names.
    Story(pml_planner::FileKind),
    Journal,
    Model,
    /// Clips with nothing to draw.
    Motion,
    Scripts(Source),
    Repertoire(Source),
    Gesticon,
    DisplayRules,
    /// Markdown, which only its name tells from other text.
    Lesson(Source),
    /// A Piper model's `.onnx.json`.
    Voice,
    /// Any other JSON.
    Json,
    /// Text of no kind that the player reads.
    Unknown,
}

impl FileKind {
    /// Fails if the kind depends on the whole text, and that cannot be decoded. `name` stands for the file in errors.
    pub fn of(name: &str, bytes: &[u8]) -> Result<Self, Diagnostic> {
        if text::preview(bytes, 1024).trim_start().starts_with('<') {
            return Ok(pml_planner::FileKind::of(bytes).map_or(Self::Documents, Self::Story));
        }
        if pml_runtime::journal::recognises(bytes) {
            return Ok(Self::Journal);
        }
        if Model::recognises(bytes) {
            return Ok(if Model::is_motion(bytes) { Self::Motion } else { Self::Model });
        }
        let source = Source::decode(name, bytes)?;
        Ok(if [".md", ".markdown"].iter().any(|end| name.to_lowercase().ends_with(end)) {
            Self::Lesson(source)
        } else if source.text().trim_start().starts_with('{') {
            if source.text().contains("\"phoneme_id_map\"") { Self::Voice } else { Self::Json }
        } else if Repertoire::recognises(&source) {
            Self::Repertoire(source)
        } else if Library::recognises(&source) {
            Self::Scripts(source)
        } else if Gesticon::recognises(source.text()) {
            Self::Gesticon
        } else if DisplayRules::recognises(source.text()) {
            Self::DisplayRules
        } else {
            Self::Unknown
        })
    }

    /// What a file of this kind is, and how it is used. `None` for the kinds that are played as documents.
    pub fn usage(&self) -> Option<&'static str> {
        match self {
            Self::Documents | Self::Scripts(_) | Self::Unknown => None,
            Self::Story(_) => Some("a file of a story, whose episode `story` plays"),
            Self::Journal => Some("a journal, which `play` plays alone"),
            Self::Lesson(_) => Some("a page of Markdown, which `present` plays"),
            Self::Model => Some("a model, which a `src` or `say --model` names"),
            Self::Motion => Some("a clip, which `<multiPoses src>` names"),
            Self::Voice => Some("the settings of a Piper voice, whose .onnx file `--voice` names"),
            Self::Json => Some("JSON, but neither a glTF model, a journal nor a voice's settings"),
            Self::Repertoire(_) => Some("a repertoire, which `<liveliness>` names"),
            Self::Gesticon => Some("a gesticon, which `<liveliness>` names"),
            Self::DisplayRules => Some("a list of display rules, which `<liveliness>` names"),
        }
    }
}
