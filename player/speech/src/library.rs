//! Finds the voices on disk, and gives the engine of each. A model is loaded once for all its speakers.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use pml_budget::{Budget, Reclaim, WeakCache};

use crate::diphone::Diphone;
use crate::engine::Engine;
use crate::piper::{Config, Piper, config_path};
use crate::{Error, Model, Voice, lock};

/// A clone of the published voices has them four folders down.
const DEEPEST: usize = 4;

/// A Piper voice on disk: `NAME.onnx`, with `NAME.onnx.json` beside it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Installed {
    pub name: String,
    pub path: PathBuf,
}

impl Installed {
    /// espeak-ng's name for its language, such as `en-us` or `de`.
    pub fn language(&self) -> Result<String, Error> {
        let config = Config::read(&config_path(&self.path));
        config.map(|config| config.espeak.voice).map_err(|cause| Error::Unusable { voice: self.name.clone(), cause })
    }
}

/// The voices in `places`, which are folders or `.onnx` files, by name. Of two with one name the first counts.
pub fn installed(places: &[PathBuf]) -> Vec<Installed> {
    let mut found = BTreeMap::new();
    places.iter().for_each(|place| search(place, 0, &mut found));
    found.into_values().collect()
}

fn search(path: &Path, depth: usize, found: &mut BTreeMap<String, Installed>) {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if depth > 0 && name.starts_with('.') {
        return;
    }
    if let Some(name) = name.strip_suffix(".onnx").filter(|_| path.is_file()) {
        found.entry(name.to_lowercase()).or_insert_with(|| Installed { name: name.into(), path: path.into() });
    } else if depth <= DEEPEST {
        let mut paths: Vec<_> = path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
        paths.sort();
        paths.iter().for_each(|path| search(path, depth + 1, found));
    }
}

pub(crate) struct Library {
    places: Vec<PathBuf>,
    /// As at the start, so that no character's voice changes in the middle of a run.
    at_start: Vec<Installed>,
    embedded: Diphone,
    budget: Budget,
    /// By name in lower case.
    loaded: WeakCache<String, Piper>,
    /// Keeps them loaded between speeches, until memory is short.
    retained: Mutex<HashMap<String, Arc<Piper>>>,
}

impl Library {
    pub fn new(places: Vec<PathBuf>, budget: Budget) -> Result<Self, Error> {
        let (at_start, embedded) = (installed(&places), Diphone::new()?);
        Ok(Self { places, at_start, embedded, budget, loaded: WeakCache::default(), retained: Mutex::default() })
    }

    pub fn list(&self) -> Vec<Installed> {
        installed(&self.places)
    }

    /// The model that `voice` stands for here: never [`Model::Best`].
    pub fn model(&self, voice: &Voice) -> Model {
        let own = voice.speaker.model();
        match &voice.model {
            Model::Best if self.at_start.iter().any(|it| it.name.eq_ignore_ascii_case(own)) => Model::Named(own.into()),
            Model::Best => Model::Embedded,
            other => other.clone(),
        }
    }

    /// Whoever asks for a model while it loads waits for it. A failure is tried again the next time.
    pub fn engine(&self, voice: &Voice) -> Result<Box<dyn Engine>, Error> {
        let Model::Named(name) = self.model(voice) else { return Ok(Box::new(self.embedded.of(voice.speaker))) };
        let (file, speaker) = name.split_once('#').map_or((&*name, None), |(file, speaker)| (file, Some(speaker)));
        let piper = self.loaded.get_valid_or_make(file.to_lowercase(), Piper::is_current, || {
            let found = self.list().into_iter().find(|it| it.name.eq_ignore_ascii_case(file));
            let found = found.ok_or_else(|| Error::NotInstalled(file.into()))?;
            Piper::load(found, self.embedded.english.clone(), &self.budget).map(Arc::new)
        })?;
        let engine = piper.speaker(speaker)?;
        lock(&self.retained).insert(file.to_lowercase(), piper);
        Ok(Box::new(engine))
    }
}

impl Reclaim for Library {
    fn reclaim(&self) {
        lock(&self.retained).retain(|_, piper| Arc::strong_count(piper) > 1);
    }
}
