//! `play`.

use std::path::PathBuf;

use pml_console::{Error, Result};
use pml_engines::files::{self, Contents, Entry, Files};
use pml_engines::{Engine, Playlist, Status};
use pml_runtime::{Client, Hub};

use crate::cli::StageOptions;
use crate::output::NamedFiles;
use crate::run;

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
    play_from(|_| Ok(entries), &options, true)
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
