//! `voices`: lists the voices, and installs and removes neural ones.

mod download;
mod install;

use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::{Args, Subcommand};
use pml_console::{self as console, Context, Error, Result};
use pml_speech::{ESPEAK, Installed, KOKORO, Speaker, kokoro};
use serde_json::json;

use crate::cli::VoiceFolders;

#[derive(Args)]
pub(crate) struct Options {
    #[command(subcommand)]
    action: Option<Action>,
    /// Print JSON in place of a table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    folders: VoiceFolders,
}

#[derive(Subcommand)]
enum Action {
    /// Download natural voices from huggingface.co; without a name, those of the cast
    Install {
        /// As in en_US-john-medium or de_DE-thorsten-medium; one of the cast, such as ada; or kokoro, for all its 54 voices
        #[arg(value_name = "NAME")]
        names: Vec<String>,
    },
    /// Delete installed voices
    Remove {
        #[arg(required = true, value_name = "NAME")]
        names: Vec<String>,
    },
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let folders = options.folders.all();
    let model = |name: &String| Speaker::named(name).map_or(name.trim(), |speaker| speaker.model()).to_owned();
    let first =
        || folders.first().ok_or_else(|| Error::Usage("there is no folder for voices: give one with --voices".into()));
    match &options.action {
        None => list(&folders, options.json),
        Some(Action::Install { names }) if names.is_empty() => {
            let models: BTreeSet<_> = Speaker::ALL.iter().map(|speaker| speaker.model()).collect();
            install::install(models.into_iter().map(String::from), first()?)
        }
        Some(Action::Install { names }) => install::install(names.iter().map(model), first()?),
        Some(Action::Remove { names }) => names.iter().try_for_each(|name| remove(&model(name), &folders)),
    }
}

fn find(name: &str, folders: &[PathBuf]) -> Option<Installed> {
    pml_speech::installed(folders).into_iter().find(|voice| voice.name.eq_ignore_ascii_case(name))
}

fn remove(name: &str, folders: &[PathBuf]) -> Result<()> {
    if name.eq_ignore_ascii_case(KOKORO) {
        return remove_kokoro(folders);
    }
    let voice = find(name, folders).ok_or_else(|| Error::Failed(format!("no voice `{name}` is installed")))?;
    std::fs::remove_file(&voice.path).context(format_args!("cannot delete {}", voice.path.display()))?;
    // A damaged voice may have none.
    std::fs::remove_file(voice.path.with_added_extension("json")).ok();
    console::result(format_args!("removed {}", voice.name))
}

/// Deletes only the files that were installed, and the folders that this leaves empty.
fn remove_kokoro(folders: &[PathBuf]) -> Result<()> {
    let voices = pml_speech::installed(folders);
    let folder = voices.iter().find_map(Installed::kokoro_folder);
    let folder = folder.ok_or_else(|| Error::Failed(format!("no voice `{KOKORO}` is installed")))?;
    let model = folder.join(kokoro::MODEL);
    std::fs::remove_file(&model).context(format_args!("cannot delete {}", model.display()))?;
    let voices = kokoro::published().map(|name| format!("{}/{name}.bin", kokoro::VOICES));
    for file in voices.chain([kokoro::SYMBOLS.into()]) {
        std::fs::remove_file(folder.join(file)).ok();
    }
    for emptied in model.parent().into_iter().chain([&*folder.join(kokoro::VOICES), folder]) {
        std::fs::remove_dir(emptied).ok();
    }
    console::result(format_args!("removed {KOKORO}"))
}

fn list(folders: &[PathBuf], as_json: bool) -> Result<()> {
    let cast = Speaker::ALL.iter().map(|&speaker| {
        let (name, model) = (speaker.name(), speaker.model());
        let (engine, about) = match find(model, folders) {
            Some(_) => ("piper", format!("speaks with {model}")),
            None => ("embedded", format!("`pml-player voices install {name}` downloads {model}")),
        };
        [name.into(), engine.into(), "en".into(), about]
    });
    let embedded = ["builtin", "embedded", "en", "each character's own, or with its name that one, as in builtin:ben"];
    let espeak = [ESPEAK, "espeak", "any", "your own espeak-ng, for a `lang` that no other voice speaks"];
    let neural = pml_speech::installed(folders).into_iter().map(|voice| {
        let engine = if voice.is_kokoro { KOKORO } else { "piper" }.into();
        match voice.language() {
            Ok(language) => [voice.name, engine, language, voice.path.display().to_string()],
            Err(cause) => [voice.name, engine, String::new(), cause.to_string()],
        }
    });
    let rows: Vec<[String; 4]> =
        cast.chain([embedded, espeak].map(|row| row.map(String::from))).chain(neural).collect();
    if as_json {
        let object = |[name, engine, language, about]: &[String; 4]| json!({ "name": name, "engine": engine, "language": language, "about": about });
        return console::result(format_args!("{:#}", rows.iter().map(object).collect::<serde_json::Value>()));
    }
    let width = rows.iter().map(|row| row[0].chars().count()).max().unwrap_or(0);
    rows.iter().try_for_each(|[name, engine, language, about]| {
        console::result(format_args!("{name:width$}  {engine:8}  {language:5}  {about}"))
    })
}
