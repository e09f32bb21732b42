//! Installs Piper voices and Kokoro from the hub.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use pml_console as console;
use pml_console::{Context, Error, Result};
use pml_speech::{KOKORO, Model, Synthesizer, Voice, kokoro};

use super::download::fetch;

const HUB: &str = "https://huggingface.co";
const REPOSITORY: &str = "rhasspy/piper-voices";
const QUALITIES: [&str; 4] = ["x_low", "low", "medium", "high"];
const KOKORO_REPOSITORY: &str = "onnx-community/Kokoro-82M-v1.0-ONNX";
/// Downloads stay in this subfolder until they are whole and have been tried. Hidden folders are not searched.
const UNFINISHED: &str = ".unfinished";

/// What one name downloads.
struct Package {
    name: String,
    /// Of the hub's folder that has the files.
    address: String,
    /// Where they go, below the folder of voices.
    subfolder: &'static str,
    /// The model comes last, since it is what makes a voice count as installed.
    files: Vec<String>,
    /// The file that states its licence.
    card: &'static str,
}

pub(super) fn install(names: impl Iterator<Item = String>, folder: &Path) -> Result<()> {
    let packages: Vec<_> = names.map(|name| published(&name)).collect::<Result<_>>()?;
    let cannot_write = format!("cannot write to {}", folder.display());
    fs::create_dir_all(folder).context(&cannot_write)?;
    // Two installers take turns.
    let lock = File::create(folder.join(".lock")).context(&cannot_write)?;
    lock.lock().context(&cannot_write)?;
    pml_console::signals::catch_signals();
    let unfinished = folder.join(UNFINISHED);
    let outcome = packages.iter().try_for_each(|Package { name, address, subfolder, files, card }| {
        if try_voice(name, folder).is_ok() {
            return console::result(format_args!("{name} is installed already"));
        }
        let place = |root: &Path, file: &str| {
            let path = root.join(subfolder).join(file);
            fs::create_dir_all(path.parent().unwrap_or(root)).context(&cannot_write).map(|()| path)
        };
        for file in files {
            fetch(&format!("{address}/{file}"), &place(&unfinished, file)?, name)?;
        }
        let warning = try_voice(name, &unfinished).context("what was downloaded is no good")?;
        for file in files {
            let (from, to) = (place(&unfinished, file)?, place(folder, file)?);
            File::options().write(true).open(&from).and_then(|file| file.sync_all()).context(&cannot_write)?;
            fs::rename(from, to).context(&cannot_write)?;
        }
        warning.inspect(|warning| log::warn!("{warning}"));
        console::info(format_args!("its licence is in {address}/{card}"));
        console::result(format_args!("installed {name} in {}", folder.display()))
    });
    // It also takes what an installer that was killed has left.
    fs::remove_dir_all(unfinished).ok();
    outcome
}

fn address(repository: &str) -> String {
    let hub = std::env::var("HF_ENDPOINT").ok().filter(|hub| !hub.is_empty()).unwrap_or(HUB.into());
    format!("{}/{repository}/resolve/main", hub.trim_end_matches('/'))
}

fn published(name: &str) -> Result<Package> {
    if name.eq_ignore_ascii_case(KOKORO) || kokoro::published().any(|voice| voice.eq_ignore_ascii_case(name)) {
        let voices = kokoro::published().map(|voice| format!("{}/{voice}.bin", kokoro::VOICES));
        let files = voices.chain([kokoro::SYMBOLS, kokoro::MODEL].map(String::from)).collect();
        let address = address(KOKORO_REPOSITORY);
        return Ok(Package { name: KOKORO.into(), address, subfolder: KOKORO, files, card: "README.md" });
    }
    let is_plain = |part: &str| !part.is_empty() && part.chars().all(|c| c.is_alphanumeric() || c == '_');
    let parts = || {
        let (locale, rest) = name.split_once('-')?;
        let ((language, region), (speaker, quality)) = (locale.split_once('_')?, rest.split_once('-')?);
        let (language, quality) = (language.to_lowercase(), quality.to_lowercase());
        let is_valid = [language.as_str(), region, speaker].into_iter().all(is_plain) && QUALITIES.contains(&&*quality);
        is_valid.then(|| (format!("{language}_{}", region.to_uppercase()), language, speaker, quality))
    };
    let Some((locale, language, speaker, quality)) = parts() else {
        return Err(Error::Failed(format!(
            "`{name}` is not the name of a Piper voice, such as en_US-john-medium; they are listed at {HUB}/{REPOSITORY}. `{KOKORO}` installs all of Kokoro's"
        )));
    };
    let address = format!("{}/{language}/{locale}/{speaker}/{quality}", address(REPOSITORY));
    let name = format!("{locale}-{speaker}-{quality}");
    let files = ["onnx.json", "onnx"].map(|extension| format!("{name}.{extension}")).into();
    Ok(Package { name, address, subfolder: "", files, card: "MODEL_CARD" })
}

/// Has the voice speak. If all it lacks is espeak-ng, that comes back as a warning.
fn try_voice(name: &str, folder: &Path) -> Result<Option<pml_speech::Error>, pml_speech::Error> {
    let voice = Voice { model: Model::Named(name.into()), ..Voice::default() };
    let synthesizer = Synthesizer::with_voices(vec![PathBuf::from(folder)])?;
    if name == KOKORO {
        let installed = synthesizer.installed();
        for name in kokoro::published() {
            let file = installed.iter().find(|it| it.name == name);
            file.ok_or_else(|| pml_speech::Error::NotInstalled(name.into()))?.language()?;
        }
    }
    match synthesizer.load(&voice) {
        Err(warning @ pml_speech::Error::NoPhonemes { .. }) => Ok(Some(warning)),
        outcome => outcome.map(|()| None),
    }
}
