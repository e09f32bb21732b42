//! Writes a journal on a thread of its own, so that a slow disk holds up no reply.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::JoinHandle;

use crossbeam_channel::{Receiver, Sender};
use serde::Serialize;
use tempfile::TempPath;

use super::Sink;
use super::entry::{Entry, Kind};
use super::header::{Header, home_of, recognises};
use super::token::Secret;

pub struct Writer {
    /// `None` is the end.
    entries: Sender<Option<Entry>>,
    thread: JoinHandle<io::Result<()>>,
}

struct Output {
    file: BufWriter<File>,
    path: PathBuf,
    /// Where it grows until the clock starts, so that a player that fails to start leaves none.
    unnamed: Option<TempPath>,
    home: PathBuf,
    secret: Secret,
    on_set_aside: fn(&Path),
}

impl Writer {
    /// Only its user can read the file, and `token` is kept out of it. A journal that is at `path` already is moved
    /// aside when the clock starts, and `on_set_aside` is told where to.
    pub fn create(path: &Path, mut header: Header, token: Option<&str>, on_set_aside: fn(&Path)) -> io::Result<Writer> {
        let path = if path.is_file() && path.is_symlink() { path.canonicalize()? } else { path.into() };
        let home = home_of(&path);
        let (file, unnamed) = if path.exists() && !path.is_file() {
            (File::options().write(true).open(&path)?, None)
        } else {
            holds_journal(&path)?;
            let (file, unnamed) = tempfile::Builder::new().prefix(".journal-").tempfile_in(&home)?.into_parts();
            (file, Some(unnamed))
        };
        header.roots.iter_mut().for_each(|root| shorten(root, &home));
        let mut file = BufWriter::new(file);
        write_line(&mut file, &header).and_then(|()| file.flush())?;
        let output = Output { file, path, unnamed, home, secret: Secret::new(token), on_set_aside };
        let (entries, queue) = crossbeam_channel::unbounded();
        let thread = std::thread::Builder::new().name("journal".into()).spawn(move || {
            let name = output.path.display().to_string();
            output
                .write_all(&queue)
                .inspect_err(|error| log::error!("cannot write {name}: {error}; playing on without the journal"))
        })?;
        Ok(Writer { entries, thread })
    }

    pub fn sink(&self) -> Sink {
        let entries = self.entries.clone();
        Arc::new(move |entry| drop(entries.send(Some(entry))))
    }

    /// Waits for the last entry, and fails if any could not be written.
    pub fn finish(self) -> io::Result<()> {
        self.entries.send(None).ok();
        self.thread.join().unwrap_or_else(|_| Err(io::Error::other("its thread panicked")))
    }
}

impl Output {
    /// Whenever it has caught up, all is with the system, which keeps it though the player be killed.
    fn write_all(mut self, queue: &Receiver<Option<Entry>>) -> io::Result<()> {
        while let Ok(Some(mut entry)) = queue.recv() {
            match &mut entry.kind {
                Kind::Document(document) => {
                    if let Some(folder) = &mut document.folder {
                        shorten(folder, &self.home);
                    }
                }
                Kind::Start => self.take_name()?,
                _ => {}
            }
            if self.secret.is_none() {
                write_line(&mut self.file, &entry)?;
            } else {
                let mut fields = serde_json::to_value(&entry)?;
                self.secret.mask(&mut fields);
                write_line(&mut self.file, &fields)?;
            }
            if queue.is_empty() {
                self.file.flush()?;
            }
        }
        self.file.flush()
    }

    /// A player that is restarted after a crash must not write over the journal of that crash.
    fn take_name(&mut self) -> io::Result<()> {
        let Some(unnamed) = self.unnamed.take() else { return Ok(()) };
        if holds_journal(&self.path)? {
            let extension = self.path.extension().map(|it| format!(".{}", it.display())).unwrap_or_default();
            let mut names = (1..u32::MAX).map(|number| self.path.with_extension(format!("{number}{extension}")));
            let aside = names.find(|name| name.symlink_metadata().is_err()).ok_or(io::ErrorKind::AlreadyExists)?;
            std::fs::rename(&self.path, &aside)?;
            (self.on_set_aside)(&aside);
        }
        self.file.flush()?;
        Ok(unnamed.persist(&self.path)?)
    }
}

/// False if there is no file, or an empty one. Any other that is no journal is an error.
fn holds_journal(path: &Path) -> io::Result<bool> {
    if !path.metadata().is_ok_and(|file| file.len() > 0) {
        return Ok(false);
    }
    let mut start = Vec::new();
    File::open(path)?.take(1024).read_to_end(&mut start)?;
    if recognises(&start) { Ok(true) } else { Err(io::Error::other("it exists, and is no journal")) }
}

fn write_line(mut file: impl Write, line: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut file, line)?;
    file.write_all(b"\n")
}

fn shorten(folder: &mut PathBuf, home: &Path) {
    if let Ok(below) = folder.strip_prefix(home) {
        *folder = Path::new(".").join(below);
    }
}
