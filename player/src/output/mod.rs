//! The one way in which commands write files.
//!
//! A command's outputs are claimed before it reads anything, and [`check`]ed before it sets to work. Each [`Output`]
//! grows in a partial file beside its name. It replaces an earlier file only in [`commit`], when the command has
//! succeeded, and never one that is an input or of another kind.

mod file;
mod kind;
mod named;

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Cursor, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub(crate) use file::Output;
use image::{ImageBuffer, ImageFormat, PixelWithColorType};
pub(crate) use kind::Kind;
pub(crate) use named::NamedFiles;
use pml_assets::{PartialFile, ReservedPath};
use pml_console::{self as console, Context, Error, Result};
use same_file::Handle;

/// As on Linux.
const MOST_SYMLINKS: usize = 40;

static CLAIMS: Mutex<Vec<Claim>> = Mutex::new(Vec::new());

struct Claim {
    /// As the user gave it.
    path: PathBuf,
    kind: Kind,
    reservation: Arc<ReservedPath>,
    /// A pipe, a device or an open descriptor, which is written in place and replaces nothing.
    is_stream: bool,
    /// Partial files that were there at the start, and so are not this run's.
    leftovers: Vec<PathBuf>,
    /// Complete, and waiting for the command to succeed.
    waiting: Option<PartialFile>,
}

enum Destination {
    /// With symlinks resolved.
    File(PathBuf),
    Stream,
}

fn claims() -> MutexGuard<'static, Vec<Claim>> {
    CLAIMS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn cannot_write(path: &Path) -> impl Display {
    std::fmt::from_fn(move |f| write!(f, "cannot write {}", path.display()))
}

/// Says that the command will write `path`, and fails if it could not. No file is changed.
pub(crate) fn claim(path: &Path, kind: Kind) -> Result<()> {
    let claim = Claim::new(path, kind).context(cannot_write(path))?;
    let mut claims = claims();
    // Any number of outputs may go to a device such as /dev/null.
    let is_device = claim.is_stream && !path.is_file() && !is_pipe(path);
    if let Some(other) = claims.iter().find(|it| !is_device && it.reservation.is_same_file(&claim.reservation)) {
        let (first, second) = (other.path.display(), path.display());
        return Err(Error::Usage(format!("two outputs would be the same file: {first} and {second}")));
    }
    for leftover in &claim.leftovers {
        console::info(format_args!("{} is from an earlier run, and is left as it is", leftover.display()));
    }
    claims.push(claim);
    Ok(())
}

/// Refuses the command if an output would replace a file of another kind, or one that is known to be an input.
pub(crate) fn check() -> Result<()> {
    claims().iter().try_for_each(|claim| claim.check().context(cannot_write(&claim.path)))
}

/// Ends a command that has had `outcome`. If that is a success, its outputs replace the earlier files.
pub(crate) fn commit(mut outcome: Result<()>) -> Result<()> {
    let has_succeeded = outcome.is_ok();
    for mut claim in std::mem::take(&mut *claims()) {
        if let Some(partial) = claim.waiting.take()
            && has_succeeded
        {
            outcome = outcome.and(claim.replace_with(&partial).context(cannot_write(&claim.path)));
        }
        if outcome.is_err() {
            claim.report_partial_files();
        }
    }
    outcome
}

/// Writes a whole picture to a path that has been claimed.
pub(crate) fn save_picture(
    picture: &ImageBuffer<impl PixelWithColorType<Subpixel = u8>, Vec<u8>>,
    path: &Path,
    format: ImageFormat,
) -> Result<()> {
    let mut bytes = Cursor::new(Vec::new());
    picture.write_to(&mut bytes, format).context(cannot_write(path))?;
    let mut output = Output::create(path)?;
    match output.append(bytes.get_ref()) {
        Ok(()) => output.finish(),
        Err(error) => {
            output.discard();
            Err(error)
        }
    }
}

fn with_claim<T>(path: &Path, work: impl FnOnce(&mut Claim) -> io::Result<T>) -> Result<T> {
    let mut claims = claims();
    let claim = claims.iter_mut().find(|claim| claim.path == path);
    claim.map_or_else(|| Err(io::Error::other("it has not been claimed")), work).context(cannot_write(path))
}

fn destination(path: &Path) -> Result<Destination> {
    with_claim(path, |claim| {
        Ok(if claim.is_stream { Destination::Stream } else { Destination::File(claim.reservation.path().into()) })
    })
}

fn complete(path: &Path, partial: PartialFile) -> Result<()> {
    with_claim(path, |claim| {
        if claim.reservation.path().try_exists()? {
            claim.waiting = Some(partial);
            return Ok(());
        }
        partial.publish()
    })
}

impl Claim {
    fn new(path: &Path, kind: Kind) -> io::Result<Claim> {
        let (target, is_descriptor) = resolve(path)?;
        let is_stream = is_descriptor || path.metadata().is_ok_and(|file| !file.is_file());
        if path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
            return Err(io::Error::other("it is a folder"));
        }
        if matches!(kind, Kind::Mp4 | Kind::WebM | Kind::Mov | Kind::Wav)
            && (is_pipe(path) || (is_descriptor && path.is_file()))
        {
            return Err(io::Error::other("it is a pipe, and a recording needs a file"));
        }
        if !is_stream {
            if standard_stream(path).is_some() {
                return Err(io::Error::other("standard output or standard error goes to the same file"));
            }
            // Renaming would pass over a file's write protection.
            if target.exists() {
                File::options().write(true).open(&target)?;
            }
            tempfile::tempfile_in(target.parent().unwrap_or(&target))?;
        }
        let leftovers = PartialFile::leftovers(if is_stream { path } else { &target });
        Ok(Claim {
            path: path.into(),
            kind,
            reservation: ReservedPath::new(target),
            is_stream,
            leftovers,
            waiting: None,
        })
    }

    fn check(&self) -> io::Result<()> {
        let target = self.reservation.path();
        if self.reservation.is_input() {
            return Err(io::Error::other("it is also an input of this run"));
        }
        if !self.is_stream && target.is_file() && !self.kind.matches(target)? {
            return Err(io::Error::other(format!("it exists, and is no {}", self.kind.name())));
        }
        Ok(())
    }

    fn replace_with(&self, partial: &PartialFile) -> io::Result<()> {
        if !self.reservation.has_earlier() {
            return Err(io::Error::other("another file took that name during the run"));
        }
        self.check()?;
        partial.publish()
    }

    fn report_partial_files(&self) {
        let partial_files = PartialFile::leftovers(self.reservation.path());
        for path in partial_files.iter().filter(|path| !self.leftovers.contains(path)) {
            console::info(format_args!("what was written for {} is kept in {}", self.path.display(), path.display()));
        }
    }
}

/// The absolute path that writing to `path` would reach, which need not exist. With it comes whether that is an open
/// descriptor, as `/dev/stdout` is.
fn resolve(path: &Path) -> io::Result<(PathBuf, bool)> {
    let mut path = std::path::absolute(path)?;
    // A device or a pipe on Windows, such as NUL.
    if path.to_string_lossy().starts_with(r"\\.\") {
        return Ok((path, true));
    }
    for _ in 0..MOST_SYMLINKS {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return Ok((path, false)) };
        let folder = folder.canonicalize().map_err(|error| match error.kind() {
            ErrorKind::NotFound => io::Error::other("its folder does not exist"),
            _ => error,
        })?;
        let is_descriptor = folder.ends_with("fd") && (folder.starts_with("/proc") || folder.starts_with("/dev"));
        path = folder.join(name);
        match path.read_link() {
            Ok(link) if !is_descriptor => path = folder.join(link),
            _ => return Ok((path, is_descriptor)),
        }
    }
    Err(io::Error::other("its symlinks lead in a circle"))
}

fn is_pipe(path: &Path) -> bool {
    #[cfg(unix)]
    return path.metadata().is_ok_and(|file| std::os::unix::fs::FileTypeExt::is_fifo(&file.file_type()));
    #[cfg(not(unix))]
    return path.to_string_lossy().starts_with(r"\\.\pipe\");
}

/// Standard output or standard error, if it is redirected to the regular file at `path`.
fn standard_stream(path: &Path) -> Option<File> {
    let file = if path.is_file() { Handle::from_path(path).ok()? } else { return None };
    let stream = [Handle::stdout(), Handle::stderr()].into_iter().flatten().find(|stream| *stream == file)?;
    stream.as_file().try_clone().ok()
}
