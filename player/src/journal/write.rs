//! Writes a journal on a thread of its own, so that a slow disk holds up no reply.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::JoinHandle;

use crossbeam_channel::{Receiver, Sender};
use serde::Serialize;

use super::header::home_of;
use super::{Happening, Header, Journal, Line};
use crate::console;
use crate::error::{Context, Error, Result};

pub(crate) struct Writer {
    /// `None` is the end.
    lines: Sender<Option<Line>>,
    thread: JoinHandle<Result<()>>,
}

impl Writer {
    pub fn create(path: &Path, mut header: Header) -> Result<Writer> {
        let cannot_write = format!("cannot write {}", path.display());
        set_aside(path).context(&cannot_write)?;
        let home = home_of(path);
        header.roots.iter_mut().for_each(|root| shorten(root, &home));
        let mut file = BufWriter::new(File::create(path).context(&cannot_write)?);
        write_line(&mut file, &header).and_then(|()| file.flush()).context(&cannot_write)?;
        let (lines, queue) = crossbeam_channel::unbounded();
        let thread = console::spawn("journal", move || {
            let outcome = write_all(file, &queue, &home).context(cannot_write);
            outcome.inspect_err(|error| log::error!("{error}; playing on without the journal"))
        })?;
        Ok(Writer { lines, thread })
    }

    pub fn journal(&self) -> Journal {
        let lines = self.lines.clone();
        Arc::new(move |line| drop(lines.send(Some(line))))
    }

    /// Waits for the last line, and fails if any could not be written.
    pub fn finish(self) -> Result<()> {
        self.lines.send(None).ok();
        self.thread.join().unwrap_or_else(|_| Err(Error::Failed("the journal's thread panicked".into())))
    }
}

/// Whenever it has caught up, all is with the system, which keeps it though the player be killed.
fn write_all(mut file: BufWriter<File>, queue: &Receiver<Option<Line>>, home: &Path) -> io::Result<()> {
    while let Ok(Some(mut line)) = queue.recv() {
        if let Happening::Document(document) = &mut line.happening {
            document.folder.iter_mut().for_each(|folder| shorten(folder, home));
        }
        write_line(&mut file, &line)?;
        if queue.is_empty() {
            file.flush()?;
        }
    }
    file.flush()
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

/// A player that is restarted after a crash must not write over the journal of that crash.
fn set_aside(path: &Path) -> io::Result<()> {
    if !path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0) {
        return Ok(());
    }
    let mut start = Vec::new();
    File::open(path)?.take(256).read_to_end(&mut start)?;
    if !super::recognises(&start) {
        return Err(io::Error::other("it exists, and is no journal"));
    }
    let extension = path.extension().map(|it| format!(".{}", it.display())).unwrap_or_default();
    let mut names = (1..u32::MAX).map(|number| path.with_extension(format!("{number}{extension}")));
    let aside = names.find(|name| name.symlink_metadata().is_err()).ok_or(io::ErrorKind::AlreadyExists)?;
    std::fs::rename(path, &aside)?;
    console::remark(format_args!("the last journal is now {}", aside.display()));
    Ok(())
}
