//! The Action Encoder: definitions to scene changes, and actions to plans with an exact schedule.
//!
//! It needs no stage, clock or device. An [`Encoder`] knows what has been defined; a clone is a snapshot of that.
//!
//! ```
//! use pml_encoder::{Encoder, Options, Origin};
//! use pml_schema::Document;
//!
//! let xml = r#"<actions><character refId="Ada">
//!   <pause id="wait" dur="500"/>
//!   <speak alignTo="wait" alignType="metBy"><text>Hello.</text></speak>
//! </character></actions>"#;
//! let Some(Document::Actions(actions)) = pml_schema::read("hello.xml", xml.as_bytes()).remove(0).document else {
//!     panic!("not an actions document");
//! };
//! let encoder = Encoder::new(Options::default())?;
//! let encoded = encoder.encode(&actions, &Origin::folder(".")).value.expect("a sound document");
//! assert_eq!(encoded.plan.actions[1].begin_ms, 500);
//! # Ok::<(), pml_schema::Diagnostic>(())
//! ```

mod affect;
mod catalog;
mod controls;
mod define;
mod encode;
mod report;
mod space;
mod speech;
mod store;
mod stream;
mod table;
mod timing;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use pml_assets::{File, Repository};
pub use pml_assets::{Origin, withhold};
pub use pml_budget::{Budget, OverBudget, Reservation};
use pml_messages::{Plan, SceneChange, TitleSlide};
use pml_schema::{Actions, Definitions, Diagnostic, Name};

use catalog::Catalog;
use report::{Fault, Report};
pub use speech::Feeling;
use speech::Voices;
use store::Store;
pub use stream::{Flush, Prompt, SpeechStream, looks_like_sentence};
use table::Table;

/// How the warning about an action that `onError="drop"` leaves out ends.
pub const ACTION_DROPPED: &str = "the action is dropped";

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// One voice for everyone: a name, or a Piper model's file. `builtin` gives each character its own embedded voice.
    pub voice: Option<String>,
    /// Where neural voices are looked for. Without any, the embedded voices speak.
    pub voice_folders: Vec<PathBuf>,
    /// Called the first time that an embedded voice speaks because one of the cast's neural voices is not installed.
    pub on_missing_voice: Option<fn()>,
    /// Called once with each hint at a better voice for a language.
    pub on_hint: Option<fn(&str)>,
    /// Whether it is an error to name a voice of the cast that is not installed, for which the embedded one would speak.
    pub strict: bool,
    /// Where synthesised speech is written as WAV files, which enriched documents then name in place of `tts:`.
    pub audio_dir: Option<PathBuf>,
    /// With a document's id and a character's, decides the automatic gestures and those chosen by function.
    pub seed: u64,
    /// What everything that is loaded, voiced or planned is charged to.
    pub budget: Budget,
    /// Whether pictures are higher than wide, which decides where a screen stands by default.
    pub is_portrait: bool,
    /// Gives the RGBA pixels of a title slide. Without it, such a slide is blank.
    pub draw_title: Option<fn(&TitleSlide) -> Vec<u8>>,
}

/// What became of a document.
#[derive(Clone, Debug)]
#[must_use]
pub struct Outcome<T> {
    /// `None` if `diagnostics` holds an error.
    pub value: Option<T>,
    /// Errors and warnings, in the order of their places in the document.
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Debug)]
pub struct Encoded {
    pub plan: Plan,
    /// The same document with its concrete poses, its phonemes and its schedule.
    pub document: Actions,
    /// One for each open speech of the plan.
    pub streams: Vec<SpeechStream>,
}

/// What a name would play as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    StillFace,
    Movement,
    /// No entry has the name, but some have it as their communicative function.
    Function,
}

/// Cloning costs a few reference counts, and later definitions in one clone leave the others as they were.
#[derive(Clone)]
pub struct Encoder {
    voices: Arc<Voices>,
    audio_dir: Option<Arc<Path>>,
    seed: u64,
    is_portrait: bool,
    draw_title: Option<fn(&TitleSlide) -> Vec<u8>>,
    store: Arc<Store>,
    catalog: Arc<Catalog>,
    streams_long_speech: bool,
    /// Of each character's gestures, by its mood.
    speeds: Arc<std::collections::BTreeMap<pml_messages::Id, f32>>,
    feelings: Arc<std::collections::BTreeMap<pml_messages::Id, Feeling>>,
}

impl Encoder {
    /// An encoder with nothing defined. Fails if the voice in `options` is unknown.
    pub fn new(options: Options) -> Result<Encoder, Diagnostic> {
        let voices = Arc::new(Voices::new(&options)?);
        Ok(Encoder {
            voices,
            audio_dir: options.audio_dir.map(Into::into),
            seed: options.seed,
            is_portrait: options.is_portrait,
            draw_title: options.draw_title,
            store: Arc::new(Store::new(options.budget)),
            catalog: Arc::default(),
            streams_long_speech: false,
            speeds: Arc::default(),
            feelings: Arc::default(),
        })
    }

    /// The memory budget, which all clones share.
    pub fn budget(&self) -> &Budget {
        &self.store.budget
    }

    /// Loads what a document defines, which may take seconds. After an error nothing has changed.
    pub fn define(&mut self, document: &Definitions, origin: &Origin) -> Outcome<Vec<SceneChange>> {
        let mut report = Report::new(&document.source);
        let mut catalog = Catalog::clone(&self.catalog);
        let changes = define::apply(self, document, origin, &mut catalog, &mut report);
        if !report.has_failed() {
            self.catalog = Arc::new(catalog);
        }
        report.finish(Some(changes))
    }

    /// Refines, voices and schedules a document. The first use of a member of the bundled cast decodes its model.
    pub fn encode(&self, document: &Actions, origin: &Origin) -> Outcome<Encoded> {
        if let Some(encoded) =
            self.streams_long_speech.then(|| encode::with_streamed_speech(self, document, origin)).flatten()
        {
            return Outcome { value: Some(encoded), diagnostics: Vec::new() };
        }
        let mut report = Report::new(&document.source);
        let encoded = encode::encode(self, document, origin, &mut report);
        report.finish(encoded)
    }

    /// What `name` would play as for this character, if anything.
    pub fn meaning(&self, character: &str, name: &str) -> Option<Meaning> {
        let (_, defined) = self.catalog.element(&character.into(), &mut Default::default()).ok()?;
        let catalog::Defined::Character(actor) = defined else { return None };
        match actor.motion(&name.into()) {
            Ok(motion) if motion.expression().is_some() => Some(Meaning::StillFace),
            Ok(_) => Some(Meaning::Movement),
            Err(_) => actor.motion_for(&name.into(), 0, |_| true).ok().map(|_| Meaning::Function),
        }
    }

    /// From now on, loads voices in the background so that no speech waits for them: the default one at once, and the
    /// cast's others as their characters are defined. All clones share the result.
    pub fn preload_voices(&self) {
        self.voices.start_preloading();
    }

    /// Lets [`Self::encode`] voice only the opening of a long speech, and leave the rest to a [`SpeechStream`], wherever that
    /// changes nothing that is seen or heard. The enriched document is then incomplete.
    pub fn stream_long_speech(&mut self) {
        self.streams_long_speech = true;
    }
}

fn find_file(origin: &Origin, repositories: &Table<Arc<Repository>>, src: &Name) -> report::Result<File> {
    origin.find(src, |id| repositories.get(id).map(Arc::as_ref)).map_err(|cause| match &cause {
        pml_assets::Error::UnknownRepository { id } => {
            Fault::unknown(&Name { text: id.clone(), at: src.at }, &cause, repositories.ids())
        }
        _ => Fault::new(src.at, cause),
    })
}
