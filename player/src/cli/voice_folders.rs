//! Where neural voices are looked for.

use std::path::PathBuf;

use clap::Args;
use pml_console as console;

/// Names the folders of voices, as `PATH` does those of programs.
const VARIABLE: &str = "PML_VOICES";

/// Where neural voices are.
#[derive(Args, Clone)]
pub(crate) struct VoiceFolders {
    /// A folder of neural voices in place of the user's cache; may be repeated [env: PML_VOICES]
    #[arg(long = "voices", value_name = "FOLDER", global = true)]
    pub given: Option<Vec<PathBuf>>,
}

impl VoiceFolders {
    /// Voices are installed into the first.
    pub fn all(&self) -> Vec<PathBuf> {
        self.chosen()
            .unwrap_or_else(|| cache().map(|cache| cache.join("pml-player").join("voices")).into_iter().collect())
    }

    /// What to do when the embedded voice stands in. Whoever has chosen the folders needs no hint.
    pub fn hint(&self) -> Option<fn()> {
        const HINT: &str = "hint: this is the embedded voice; `pml-player voices install` downloads natural ones";
        self.chosen().is_none().then_some(|| console::info(HINT))
    }

    fn chosen(&self) -> Option<Vec<PathBuf>> {
        let split = |paths| std::env::split_paths(&paths).filter(|path| !path.as_os_str().is_empty()).collect();
        self.given.clone().or_else(|| std::env::var_os(VARIABLE).map(split))
    }
}

fn cache() -> Option<PathBuf> {
    // On macOS and Windows `dirs` asks the system alone, but these variables count there too.
    let named = std::env::var_os(if cfg!(windows) { "LOCALAPPDATA" } else { "XDG_CACHE_HOME" });
    named.map(PathBuf::from).filter(|path| path.is_absolute()).or_else(dirs::cache_dir)
}
