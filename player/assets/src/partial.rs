//! A file that is written beside its final name, and takes that name in one step when it is complete.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

const LABEL: &str = ".partial";

/// `take.partial.mp4` for `take.mp4`, or `take.partial-2.mp4` if that name is taken. The extension stays last so that
/// what a killed run leaves opens like any other file. Dropping it deletes it only if it is empty.
pub struct PartialFile {
    path: PathBuf,
    target: PathBuf,
}

impl PartialFile {
    /// It gets the permissions of the file that is at `target`, if one is.
    pub fn create(target: &Path) -> io::Result<(PartialFile, File)> {
        for path in (1..).map(|number| name(target, number)).filter(|path| !crate::reserved::is_reserved(path)) {
            let file = match File::options().read(true).write(true).create_new(true).open(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => continue,
                opened => opened?,
            };
            // Some file systems have no owners or permissions, and only root may give a file away.
            if let Some(earlier) = target.metadata().ok().filter(fs::Metadata::is_file) {
                #[cfg(unix)]
                {
                    use std::os::unix::fs::{MetadataExt, fchown};
                    fchown(&file, None, Some(earlier.gid())).ok();
                    fchown(&file, Some(earlier.uid()), None).ok();
                }
                file.set_permissions(earlier.permissions()).ok();
            }
            sync_folder(&path);
            return Ok((PartialFile { path, target: target.into() }, file));
        }
        Err(ErrorKind::AlreadyExists.into())
    }

    /// The partial files for `target` that are there already, in order of name.
    pub fn leftovers(target: &Path) -> Vec<PathBuf> {
        let is_partial = |path: &PathBuf| {
            let text = path.file_name().unwrap_or_default().to_string_lossy();
            let Some((_, rest)) = text.rsplit_once(LABEL) else { return false };
            let digits = rest.trim_start_matches('-').split('.').next().unwrap_or_default();
            *path == name(target, digits.parse().unwrap_or(1))
        };
        let entries = target.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
        let mut found: Vec<_> = entries.map(|entry| entry.path()).filter(is_partial).collect();
        found.sort();
        found
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Replaces whatever has the final name. The file must have been synced, or a power cut could lose both.
    pub fn publish(&self) -> io::Result<()> {
        fs::rename(&self.path, &self.target)?;
        sync_folder(&self.target);
        Ok(())
    }

    /// Takes the place and the name of another partial file. This one must have been synced.
    pub fn supersede(&mut self, draft: PartialFile) -> io::Result<()> {
        fs::rename(&self.path, &draft.path)?;
        self.path.clone_from(&draft.path);
        Ok(())
    }

    pub fn delete(self) {
        fs::remove_file(&self.path).ok();
    }
}

impl Drop for PartialFile {
    fn drop(&mut self) {
        if self.path.metadata().is_ok_and(|file| file.len() == 0) {
            fs::remove_file(&self.path).ok();
        }
    }
}

fn name(target: &Path, number: u32) -> PathBuf {
    let mut name = OsString::from(target.file_stem().unwrap_or_default());
    name.push(if number == 1 { LABEL.into() } else { format!("{LABEL}-{number}") });
    if let Some(extension) = target.extension() {
        name.push(".");
        name.push(extension);
    }
    target.with_file_name(name)
}

/// Makes the name of `file` outlast a power cut. Windows neither needs nor allows it.
fn sync_folder(file: &Path) {
    if let Some(folder) = file.parent() {
        File::open(folder).and_then(|folder| folder.sync_all()).ok();
    }
}
