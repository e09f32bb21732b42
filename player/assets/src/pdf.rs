//! A page of a PDF as a picture, from Poppler's `pdftoppm`.

use std::io::ErrorKind;
use std::process::{Child, Command, Stdio};

use crate::{Error, File, spawn_shielded};

/// Of a page's longer side, in pixels.
const SIDE: &str = "1920";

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
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
        let output =
            spawn_shielded(&mut command).and_then(Child::wait_with_output).map_err(|cause| match cause.kind() {
                ErrorKind::NotFound => failed("it needs pdftoppm, which is not on the PATH: install `poppler-utils`"),
                _ => failed(&format!("pdftoppm does not start: {cause}")),
            })?;
        let log = String::from_utf8_lossy(&output.stderr);
        std::fs::read(folder.path().join("page.tif")).ok().filter(|_| output.status.success()).ok_or_else(|| {
            failed(match () {
                () if log.contains("Wrong page range") => "it has fewer pages",
                () if log.contains("Incorrect password") => "it is locked with a password",
                () => "it is cut short or damaged",
            })
        })
    }
}
