//! A page of a PDF as a picture, from Poppler's `pdftoppm`.

use std::io::ErrorKind;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use crate::{Error, File, spawn_shielded};

/// Of a page's longer side, in pixels.
const SIDE: &str = "1920";
/// Other clients' definitions wait while a page is drawn.
const PATIENCE: Duration = Duration::from_secs(30);

/// `start` is a file, or its first few bytes.
pub fn is_pdf(start: &[u8]) -> bool {
    start.starts_with(b"%PDF-")
}

impl File {
    /// An uncompressed TIFF file, which is quicker to write and to read than a PNG. Pages count from 1.
    pub fn read_page(&self, page: u32) -> Result<Vec<u8>, Error> {
        let failed = |cause: &str| Error::NoPage { src: self.src().into(), page, cause: cause.into() };
        // It cannot write a TIFF to a pipe.
        let folder = tempfile::tempdir().map_err(|cause| failed(&cause.to_string()))?;
        let (mut command, number) = (Command::new("pdftoppm"), page.to_string());
        command.args(["-f", &number, "-l", &number, "-singlefile", "-cropbox", "-scale-to", SIDE, "-tiff"]);
        // The path is absolute, so it cannot be taken for an option.
        command.arg(self.path()).arg(folder.path().join("page"));
        let log = folder.path().join("log");
        let started = std::fs::File::create(&log)
            .and_then(|log| spawn_shielded(command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log)));
        let mut child = started.map_err(|cause| match cause.kind() {
            ErrorKind::NotFound => failed("it needs pdftoppm, which is not on the PATH: install `poppler-utils`"),
            _ => failed(&format!("pdftoppm does not start: {cause}")),
        })?;
        let status =
            wait(&mut child).ok_or_else(|| failed(&format!("it takes over {} s to draw", PATIENCE.as_secs())))?;
        let log = String::from_utf8_lossy(&std::fs::read(log).unwrap_or_default()).into_owned();
        std::fs::read(folder.path().join("page.tif")).ok().filter(|_| status.success()).ok_or_else(|| {
            failed(match () {
                () if log.contains("Wrong page range") => "it has fewer pages",
                () if log.contains("Incorrect password") => "it is locked with a password",
                () => "it is cut short or damaged",
            })
        })
    }
}

/// `None` if it had to be ended.
fn wait(child: &mut Child) -> Option<ExitStatus> {
    let began = Instant::now();
    while began.elapsed() < PATIENCE {
        if let Ok(Some(status)) = child.try_wait() {
            return Some(status);
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    child.kill().and_then(|()| child.wait()).ok();
    None
}
