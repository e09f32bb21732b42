//! `play` and `say`.

use std::path::{Path, PathBuf};

use pml_characters::cast::Member;
use pml_console::{Error, Result};
use pml_engines::files::{self, Contents, Entry, Files};
use pml_engines::{Engine, Playlist, Status};
use pml_runtime::{Client, Hub};
use pml_schema::Source;
use pml_schema::xml::Element;

use crate::cli::StageOptions;
use crate::output::NamedFiles;
use crate::run;

pub(super) fn say(
    text: &str,
    audio: Option<&Path>,
    character: &str,
    model: Option<&Path>,
    lang: Option<&str>,
    options: &StageOptions,
) -> Result<()> {
    let Some(member) = Member::from_name(character.trim()) else {
        let names = Member::ALL.map(Member::name).join(", ");
        return Err(Error::Usage(format!("--character {character} is not one of the bundled cast: {names}")));
    };
    let text = match text {
        "-" => Source::decode("standard input", &files::load("-".as_ref())?)?.text().to_owned(),
        _ => text.to_owned(),
    };
    // What another program prints may hold a terminal's colour codes.
    let text = anstream::adapter::strip_str(&text)
        .to_string()
        .replace('\r', "")
        .replace(|c: char| c.is_control() && c != '\n', " ");
    let mut speak = Element::new("speak").with("gestures", "auto").with_some("lang", lang);
    if audio.is_none() || !text.trim().is_empty() {
        speak = speak.with_children([Element::new("text").with_text(&text)]);
    }
    if let Some(path) = audio {
        speak = speak.with_children([Element::new("audio").with("src", files::src(path)?)]);
    }
    let (speaker, definitions) = match model {
        Some(model) => (files::GUEST, files::define_guest(model)?),
        None => (member.name(), String::new()),
    };
    let group = Element::new("character").with("refId", speaker).with_children([speak]);
    let actions = Element::new("actions").with("id", "say").with("start", "true").with_children([group]);
    play(Files::default().read_text("say", &(definitions + &actions.to_line())), options, false)
}

pub(super) fn play_files(paths: &[PathBuf], options: StageOptions) -> Result<()> {
    let (mut reader, mut entries) = (Files::default(), Vec::new());
    let mut named = NamedFiles::default();
    for path in paths {
        match (files::open(path)?, paths.len()) {
            (Contents::Bytes(bytes), _) => {
                named.note(path, &bytes);
                entries.extend(reader.read(path, &bytes));
            }
            (Contents::Journal(file), 1) => return super::replay::replay(path, file, options),
            (Contents::Journal(_), _) => {
                return Err(Error::Usage(format!("{} is a journal, which is played alone", files::name(path))));
            }
        }
    }
    play(entries, &options, true)
}

fn play(entries: Vec<Entry>, options: &StageOptions, prints: bool) -> Result<()> {
    play_from(|_| Ok(entries), options, prints)
}

pub(super) fn play_from(
    entries: impl FnOnce(&Hub) -> Result<Vec<Entry>>,
    options: &StageOptions,
    prints: bool,
) -> Result<()> {
    let (mut scheduler, monitors) = super::scheduler(options)?;
    let hub = scheduler.hub().clone();
    if options.is_live() {
        hub.go_live();
    }
    let playlist = Playlist::new(Client::connect(&hub), entries(&hub)?);
    let mut playlist = if prints { playlist.printing() } else { playlist };
    // A slip in the first document is reported before a window, an adapter or a file is opened.
    pml_engines::run_in_turn(&mut playlist, &mut scheduler, 0.0);
    if playlist.status() == Status::Abort {
        return Box::new(playlist).finish();
    }
    run::play(run::open(scheduler, playlist, options, options.is_live())?, monitors, options)
}
