//! Chooses the model of a voice in a language, and gives its engine. A model is loaded once for all its speakers.

use std::any::Any;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};

use pml_budget::{Budget, Reclaim, WeakCache};

use crate::aged::aged;
use crate::diphone::Diphone;
use crate::engine::Engine;
use crate::espeak::EspeakVoice;
use crate::kokoro::{self, Kokoro};
use crate::piper::Piper;
use crate::{Error, Installed, Model, Speaker, Voice, installed, language, lock};

/// The names that stand for an engine, which then picks a voice for the character.
pub const KOKORO: &str = "kokoro";
pub const ESPEAK: &str = "espeak";
/// So many of espeak-ng's voices are remembered.
const MAX_ESPEAK_VOICES: usize = 256;

pub(crate) struct Library {
    places: Vec<PathBuf>,
    /// As at the start, so that no character's voice changes in the middle of a run.
    at_start: Vec<Installed>,
    /// The tag of each of those, read when a language is first asked for. Empty for one that is damaged.
    locales: OnceLock<Vec<String>>,
    embedded: Diphone,
    budget: Budget,
    /// By name in lower case.
    pipers: WeakCache<String, Piper>,
    /// By folder.
    kokoros: WeakCache<PathBuf, Kokoro>,
    espeaks: Mutex<HashMap<(String, Speaker), EspeakVoice>>,
    /// Keeps models loaded between speeches, until memory is short.
    retained: Mutex<HashMap<String, Arc<dyn Any + Send + Sync>>>,
}

/// What follows `engine` and a colon in `name`; empty for `engine` alone.
fn within<'a>(engine: &str, name: &'a str) -> Option<&'a str> {
    let (first, rest) = name.split_once([':', '#']).unwrap_or((name, ""));
    first.eq_ignore_ascii_case(engine).then_some(rest)
}

/// The language that espeak-ng speaks, if `model` is that program.
pub(crate) fn espeak_language(model: &Model) -> Option<&str> {
    if let Model::Named(name) = model { within(ESPEAK, name) } else { None }
}

/// A Piper voice's name has its region, where its settings often have none.
fn locale(file: &Installed) -> String {
    if file.is_kokoro {
        return kokoro::locale(&file.name).into();
    }
    let (language, named) = (file.language().unwrap_or_default(), file.name.split('-').next().unwrap_or_default());
    if language::primary(named) == language::primary(&language) { named.into() } else { language }
}

impl Library {
    pub fn new(places: Vec<PathBuf>, budget: Budget) -> Result<Self, Error> {
        Ok(Self {
            at_start: installed(&places),
            places,
            locales: OnceLock::new(),
            embedded: Diphone::new()?,
            budget,
            pipers: WeakCache::default(),
            kokoros: WeakCache::default(),
            espeaks: Mutex::default(),
            retained: Mutex::default(),
        })
    }

    pub fn list(&self) -> Vec<Installed> {
        installed(&self.places)
    }

    fn find(&self, name: &str) -> Option<Installed> {
        self.list().into_iter().find(|it| it.name.eq_ignore_ascii_case(name))
    }

    /// The model that `voice` stands for here: never [`Model::Best`].
    pub fn model(&self, voice: &Voice) -> Model {
        let own = self.own_model(&voice.model, voice.speaker);
        match (&voice.language, &voice.model) {
            (None, _) => own,
            (Some(tag), Model::Named(name)) if within(ESPEAK, name).is_some() => {
                Model::Named(format!("{ESPEAK}:{tag}"))
            }
            (Some(tag), _) => self.speaking(tag, own, voice),
        }
    }

    fn own_model(&self, model: &Model, speaker: Speaker) -> Model {
        let usual = speaker.model();
        match model {
            Model::Best if self.at_start.iter().any(|it| it.name.eq_ignore_ascii_case(usual)) => {
                Model::Named(usual.into())
            }
            Model::Best | Model::Embedded => Model::Embedded,
            Model::Named(name) => Model::Named(match (within(KOKORO, name), within(ESPEAK, name)) {
                (Some(""), _) => speaker.kokoro_voice().into(),
                (Some(voice), _) => voice.into(),
                (_, Some("")) => format!("{ESPEAK}:en-us"),
                _ => name.clone(),
            }),
        }
    }

    /// `own` if it speaks the language of `tag`, or else the most fitting voice that does.
    fn speaking(&self, tag: &str, own: Model, voice: &Voice) -> Model {
        let (wanted, region) = (language::primary(tag), language::region(tag));
        let (file, own_locale) = match &own {
            Model::Named(name) => match self.find(name.split('#').next().unwrap_or_default()) {
                Some(file) => (Some(file.clone()), locale(&file)),
                // Loading it gives the error.
                None => return own,
            },
            _ => (None, "en-us".into()),
        };
        let has_region = |locale: &str| region.is_some() && language::region(locale) == region;
        let speaks_it = language::primary(&own_locale) == wanted;
        // A voice that was named keeps its accent.
        let is_open = match &voice.model {
            Model::Named(name) => name.eq_ignore_ascii_case(KOKORO),
            model => *model == Model::Best,
        };
        if speaks_it && (!is_open || region.is_none() || has_region(&own_locale)) {
            return own;
        }
        let is_kokoro = file.as_ref().is_some_and(|file| file.is_kokoro);
        // The second letter of a Kokoro voice tells a woman's from a man's.
        let sex = file.filter(|_| is_kokoro).map_or(voice.speaker.kokoro_voice().into(), |file| file.name);
        let locales = self.locales.get_or_init(|| self.at_start.iter().map(locale).collect());
        let fitting = self
            .at_start
            .iter()
            .zip(locales)
            .filter(|(_, locale)| language::primary(locale) == wanted && (!speaks_it || has_region(locale)));
        let best = fitting.rev().max_by_key(|(it, locale)| {
            let is_own = [voice.speaker.model(), voice.speaker.kokoro_voice()].contains(&&*it.name);
            let is_alike = it.is_kokoro && it.name.get(1..2) == sex.get(1..2);
            (has_region(locale), it.is_kokoro == is_kokoro, is_own, is_alike, it.name.ends_with("-medium"))
        });
        match best {
            Some((file, _)) => Model::Named(file.name.clone()),
            None if speaks_it => own,
            None if wanted == "en" => Model::Embedded,
            None => Model::Named(format!("{ESPEAK}:{tag}")),
        }
    }

    /// Whoever asks for a model while it loads waits for it. A failure is tried again the next time.
    pub fn engine(&self, voice: &Voice) -> Result<Box<dyn Engine>, Error> {
        let Model::Named(name) = self.model(voice) else { return Ok(Box::new(self.embedded.of(voice.speaker))) };
        let engine = self.named_engine(&name, voice.speaker)?;
        // A voice that was asked for by its own name stays as it is.
        let is_named = matches!(&voice.model, Model::Named(it) if !it.eq_ignore_ascii_case(KOKORO) && within(ESPEAK, it).is_none());
        Ok(if is_named { engine } else { aged(engine, voice.speaker) })
    }

    fn named_engine(&self, name: &str, speaker: Speaker) -> Result<Box<dyn Engine>, Error> {
        if let Some(language) = within(ESPEAK, name) {
            return Ok(Box::new(self.espeak(language, speaker)?));
        }
        let (file, speaker) = name.split_once('#').map_or((name, None), |(file, speaker)| (file, Some(speaker)));
        let english = || self.embedded.english.clone();
        let is_kokoros = matches!(file.as_bytes(), [_, b'f' | b'm', b'_', ..]) && !file.contains('-');
        let kokoro_file = if is_kokoros { self.find(file) } else { None };
        if let Some((found, folder)) = kokoro_file.as_ref().and_then(|it| Some((it, it.kokoro_folder()?))) {
            let load = || Kokoro::load(folder, english(), &self.budget).map(Arc::new);
            let kokoro = self.kokoros.get_or_make(folder.into(), load)?;
            lock(&self.retained).insert(folder.display().to_string(), kokoro.clone());
            return Ok(Box::new(kokoro.voice(found)?));
        }
        let piper = self.pipers.get_valid_or_make(file.to_lowercase(), Piper::is_current, || {
            let found = self.find(file).filter(|it| !it.is_kokoro).ok_or_else(|| match is_kokoros {
                true if !self.list().iter().any(|it| it.is_kokoro) => Error::KokoroMissing,
                _ => Error::NotInstalled(file.into()),
            })?;
            Piper::load(found, english(), &self.budget).map(Arc::new)
        })?;
        let engine = piper.speaker(speaker)?;
        lock(&self.retained).insert(file.to_lowercase(), piper);
        Ok(Box::new(engine))
    }

    fn espeak(&self, language: &str, speaker: Speaker) -> Result<EspeakVoice, Error> {
        let key = (language.to_lowercase(), speaker);
        if let Some(known) = lock(&self.espeaks).get(&key) {
            return Ok(known.clone());
        }
        let (voice, mut known) = (EspeakVoice::new(language, speaker)?, lock(&self.espeaks));
        if known.len() == MAX_ESPEAK_VOICES {
            known.clear();
        }
        known.insert(key, voice.clone());
        Ok(voice)
    }
}

impl Reclaim for Library {
    fn reclaim(&self) {
        lock(&self.retained).retain(|_, model| Arc::strong_count(model) > 1);
    }
}
