//! Finds the voices on disk.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::piper::{Config, config_path};
use crate::{Error, kokoro};

/// A clone of the published voices has them four folders down.
const DEEPEST: usize = 4;

/// A voice on disk: Piper's `NAME.onnx` with `NAME.onnx.json` beside it, or Kokoro's `voices/NAME.bin`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Installed {
    pub name: String,
    pub path: PathBuf,
    pub is_kokoro: bool,
}

impl Installed {
    /// espeak-ng's name for its language, such as `en-us` or `de`. Fails for a damaged file.
    pub fn language(&self) -> Result<String, Error> {
        let language = match self.is_kokoro {
            true => kokoro::read_styles(&self.path).map(|_| kokoro::locale(&self.name).into()),
            false => Config::read(&config_path(&self.path)).map(|config| config.espeak.voice),
        };
        language.map_err(|cause| Error::Unusable { voice: self.name.clone(), cause })
    }

    /// Where Kokoro's model and voices lie, for one of those.
    pub fn kokoro_folder(&self) -> Option<&Path> {
        if self.is_kokoro { self.path.ancestors().nth(2) } else { None }
    }
}

/// The voices in `places`, which are folders or `.onnx` files, by name. Of two with one name the first counts.
pub fn installed(places: &[PathBuf]) -> Vec<Installed> {
    let mut found = BTreeMap::new();
    places.iter().for_each(|place| search(place, 0, &mut found));
    found.into_values().collect()
}

fn search(path: &Path, depth: usize, found: &mut BTreeMap<String, Installed>) {
    let mut add = |path: &Path, extension: &str, is_kokoro| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if let Some(name) = name.strip_suffix(extension) {
            found.entry(name.to_lowercase()).or_insert(Installed { name: name.into(), path: path.into(), is_kokoro });
        }
    };
    if path.is_file() {
        add(path, ".onnx", false);
    } else if path.join(kokoro::MODEL).is_file() && path.join(kokoro::VOICES).is_dir() {
        children(&path.join(kokoro::VOICES)).iter().for_each(|path| add(path, ".bin", true));
    } else if depth <= DEEPEST {
        children(path).iter().for_each(|path| search(path, depth + 1, found));
    }
}

/// Without hidden ones.
fn children(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let shown = entries.filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    let mut paths: Vec<_> = shown.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}
