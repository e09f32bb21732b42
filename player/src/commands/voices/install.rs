//! Installs Piper voices from the hub.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use pml_console as console;
use pml_console::{Context, Error, Result};
use pml_speech::{Model, Synthesizer, Voice};

use super::download::fetch;

const HUB: &str = "https://huggingface.co";
const REPOSITORY: &str = "rhasspy/piper-voices";
const QUALITIES: [&str; 4] = ["x_low", "low", "medium", "high"];
/// Downloads stay in this subfolder until they are whole and have been tried. Hidden folders are not searched.
const UNFINISHED: &str = ".unfinished";

pub(super) fn install(names: impl Iterator<Item = String>, folder: &Path) -> Result<()> {
    let voices: Vec<_> = names.map(|name| published(&name)).collect::<Result<_>>()?;
    let cannot_write = format!("cannot write to {}", folder.display());
    fs::create_dir_all(folder).context(&cannot_write)?;
    // Two installers take turns.
    let lock = File::create(folder.join(".lock")).context(&cannot_write)?;
    lock.lock().context(&cannot_write)?;
    pml_console::signals::catch_signals();
    let unfinished = folder.join(UNFINISHED);
    let outcome = voices.iter().try_for_each(|(name, address)| {
        if is_usable(name, folder).is_ok() {
            return console::result(format_args!("{name} is installed already"));
        }
        fs::create_dir_all(&unfinished).context(&cannot_write)?;
        // The model comes last, since it is what makes a voice count as installed.
        let files = ["onnx.json", "onnx"].map(|extension| format!("{name}.{extension}"));
        files.iter().try_for_each(|file| fetch(&format!("{address}/{file}"), &unfinished.join(file), name))?;
        let warning = is_usable(name, &unfinished).context("what was downloaded is no good")?;
        for file in &files {
            let (from, to) = (unfinished.join(file), folder.join(file));
            File::options().write(true).open(&from).and_then(|file| file.sync_all()).context(&cannot_write)?;
            fs::rename(from, to).context(&cannot_write)?;
        }
        warning.inspect(|warning| log::warn!("{warning}"));
        console::info(format_args!("its licence is in {address}/MODEL_CARD"));
        console::result(format_args!("installed {name} in {}", folder.display()))
    });
    // It also takes what an installer that was killed has left.
    fs::remove_dir_all(unfinished).ok();
    outcome
}

/// The name in its published spelling, and the address of its folder.
fn published(name: &str) -> Result<(String, String)> {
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
            "`{name}` is not the name of a Piper voice, such as en_US-john-medium; they are listed at {HUB}/{REPOSITORY}"
        )));
    };
    let hub = std::env::var("HF_ENDPOINT").ok().filter(|hub| !hub.is_empty()).unwrap_or(HUB.into());
    let address =
        format!("{}/{REPOSITORY}/resolve/main/{language}/{locale}/{speaker}/{quality}", hub.trim_end_matches('/'));
    Ok((format!("{locale}-{speaker}-{quality}"), address))
}

/// Has the voice speak. If all it lacks is espeak-ng, that comes back as a warning.
fn is_usable(name: &str, folder: &Path) -> Result<Option<pml_speech::Error>, pml_speech::Error> {
    let voice = Voice { model: Model::Named(name.into()), ..Voice::default() };
    match Synthesizer::with_voices(vec![PathBuf::from(folder)])?.load(&voice) {
        Err(warning @ pml_speech::Error::NoPhonemes { .. }) => Ok(Some(warning)),
        outcome => outcome.map(|()| None),
    }
}
