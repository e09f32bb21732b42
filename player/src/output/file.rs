//! An output while it is being written.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::thread::{JoinHandle, sleep};
use std::time::{Duration, Instant};

use crossbeam_channel::{RecvTimeoutError, Sender};
use pml_assets::PartialFile;
use pml_console::{self as console, Context, Result, signals};

use super::{Destination, cannot_write};

/// What is written reaches the disk this soon.
const SYNC_INTERVAL: Duration = Duration::from_millis(250);
/// How often a pipe is tried that has no reader or no room.
const PIPE_INTERVAL: Duration = Duration::from_millis(1);
/// After a signal, a pipe that takes nothing for this long is given up.
const PIPE_PATIENCE: Duration = Duration::from_secs(2);

/// Unbuffered: whoever writes whole records leaves whole records after a kill.
pub(crate) struct Output {
    /// As the user gave it.
    path: PathBuf,
    file: File,
    /// `None` for a pipe or a device, which is written in place.
    growing: Option<Growing>,
}

struct Growing {
    partial: PartialFile,
    /// Dropping it ends `syncer`.
    alive: Sender<()>,
    syncer: JoinHandle<io::Result<()>>,
}

impl Output {
    /// `path` must have been claimed.
    pub fn create(path: &Path) -> Result<Output> {
        let file = match super::destination(path)? {
            Destination::File(target) => return Output::beside(path, &target),
            Destination::Stream => open_stream(path).context(cannot_write(path))?,
        };
        Ok(Output { path: path.into(), file, growing: None })
    }

    /// A partial file even where `path` is a device, for what is converted when it is complete.
    pub fn intermediate(path: &Path) -> Result<Output> {
        match super::destination(path)? {
            Destination::File(target) => Output::beside(path, &target),
            Destination::Stream => Output::beside(path, path),
        }
    }

    fn beside(path: &Path, target: &Path) -> Result<Output> {
        let (partial, file) = PartialFile::create(target).context(cannot_write(path))?;
        let (alive, ended) = crossbeam_channel::bounded(0);
        let synced = file.try_clone().context(cannot_write(path))?;
        let syncer = console::spawn("sync", move || {
            while ended.recv_timeout(SYNC_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                sync(&synced)?;
            }
            sync(&synced)
        })?;
        Ok(Output { path: path.into(), file, growing: Some(Growing { partial, alive, syncer }) })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Where the bytes are until the end of the run. `None` for a pipe or a device, which cannot be rewritten.
    pub fn partial_path(&self) -> Option<&Path> {
        self.growing.as_ref().map(|growing| growing.partial.path())
    }

    /// Runs `write` on the file, and names the output in its error.
    pub fn with_file<T>(&mut self, write: impl FnOnce(&mut File) -> io::Result<T>) -> Result<T> {
        write(&mut self.file).context(cannot_write(&self.path))
    }

    pub fn append(&mut self, mut bytes: &[u8]) -> Result<()> {
        self.with_file(|file| {
            while !bytes.is_empty() {
                match wait_for_pipe(ErrorKind::WouldBlock, || file.write(bytes))? {
                    0 => return Err(ErrorKind::WriteZero.into()),
                    written => bytes = &bytes[written..],
                }
            }
            Ok(())
        })
    }

    /// The file is complete. It takes its name at once if that is free, and else if the command succeeds.
    pub fn finish(self) -> Result<()> {
        let path = self.path.clone();
        self.close()?.map_or(Ok(()), |partial| super::complete(&path, partial))
    }

    /// As [`Self::finish`], for a file that has been made from `intermediate`, which is then deleted.
    pub fn finish_from(self, intermediate: Output) -> Result<()> {
        let path = self.path.clone();
        let Some(mut partial) = self.close()? else {
            intermediate.discard();
            return Ok(());
        };
        if let Some(draft) = intermediate.close()? {
            partial.supersede(draft).context(cannot_write(&path))?;
        }
        super::complete(&path, partial)
    }

    /// Waits until all of it is on the disk.
    fn close(self) -> Result<Option<PartialFile>> {
        drop(self.file);
        let Some(Growing { partial, alive, syncer }) = self.growing else { return Ok(None) };
        drop(alive);
        let synced = syncer.join().unwrap_or_else(|_| Err(io::Error::other("the thread that syncs it panicked")));
        synced.map(|()| Some(partial)).context(cannot_write(&self.path))
    }

    pub fn discard(self) {
        if let Some(growing) = self.growing {
            growing.partial.delete();
        }
    }
}

/// Some network file systems cannot sync.
fn sync(file: &File) -> io::Result<()> {
    match file.sync_data() {
        Err(error) if matches!(error.kind(), ErrorKind::Unsupported | ErrorKind::InvalidInput) => Ok(()),
        outcome => outcome,
    }
}

fn open_stream(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    options.append(true);
    #[cfg(unix)]
    if super::is_pipe(path) {
        // Blocked in `open` or `write`, the player would not heed a signal.
        std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NONBLOCK);
        return wait_for_pipe(ErrorKind::NotConnected, || match options.open(path) {
            Err(error) if error.raw_os_error() == Some(libc::ENXIO) => Err(ErrorKind::NotConnected.into()),
            opened => opened,
        });
    }
    // Opened again, a redirected standard stream would have a position of its own and overwrite other lines.
    super::standard_stream(path).map_or_else(|| options.open(path), Ok)
}

/// Repeats `attempt` for as long as it fails with `busy`.
fn wait_for_pipe<T>(busy: ErrorKind, mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    let began = Instant::now();
    loop {
        match attempt() {
            Err(error) if error.kind() == busy || error.kind() == ErrorKind::Interrupted => sleep(PIPE_INTERVAL),
            outcome => return outcome,
        }
        if signals::is_interrupted() && began.elapsed() > PIPE_PATIENCE {
            return Err(io::Error::other("nothing reads from that pipe"));
        }
    }
}
