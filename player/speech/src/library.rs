//! Finds Piper voices in folders, and loads each once.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::Error;
use crate::english::English;
use crate::piper::{Config, Piper, config_path};

/// A clone of the published voices has them four folders down.
const DEEPEST: usize = 4;

/// A Piper voice on disk: `NAME.onnx`, with `NAME.onnx.json` beside it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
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

type Loading = Arc<OnceLock<Result<Arc<Piper>, Error>>>;

pub(crate) struct Library {
    places: Vec<PathBuf>,
    /// As at the start, so that no character's voice changes in the middle of a run.
    at_start: Vec<Installed>,
    loaded: Mutex<HashMap<String, Loading>>,
}

impl Library {
    pub fn new(places: Vec<PathBuf>) -> Self {
        Self { at_start: installed(&places), places, loaded: Mutex::default() }
    }

    pub fn list(&self) -> Vec<Installed> {
        installed(&self.places)
    }

    pub(crate) fn had_at_start(&self, name: &str) -> bool {
        self.at_start.iter().any(|it| it.name.eq_ignore_ascii_case(name))
    }

    /// Whoever asks for a voice while it loads waits for it. A failure is tried again the next time.
    pub fn load(&self, name: &str, english: &English) -> Result<Arc<Piper>, Error> {
        let key = name.to_lowercase();
        let lock = || self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        let loading = lock().entry(key.clone()).or_default().clone();
        let load = || {
            let (file, speaker) = name.split_once('#').map_or((name, None), |(file, speaker)| (file, Some(speaker)));
            let found = self.list().into_iter().find(|it| it.name.eq_ignore_ascii_case(file));
            let found = found.ok_or_else(|| Error::NotInstalled(file.into()))?;
            Piper::load(&found, speaker, english.clone()).map(Arc::new)
        };
        loading.get_or_init(load).clone().inspect_err(|_| drop(lock().remove(&key)))
    }
}
