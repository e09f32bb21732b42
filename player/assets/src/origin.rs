//! Where a document comes from, and so which files it means and may read.

use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use crate::spelling::is_written_below;
use crate::src::readings;
use crate::{Error, File, Repository, Src};

/// The folder that a document's relative paths start from, and the roots that confine it, if any do.
#[derive(Clone, Debug)]
pub struct Origin {
    base: Arc<Path>,
    /// With symlinks resolved.
    roots: Option<Arc<[PathBuf]>>,
    /// Other names of the roots, which lead through symlinks.
    aliases: Arc<[PathBuf]>,
    /// Whether the hidden files and folders below the roots count as outside them.
    hides: bool,
}

impl Origin {
    /// For a document that the user gave as this file. It may name any file.
    pub fn file(document: impl AsRef<Path>) -> Origin {
        Origin::folder(document.as_ref().parent().unwrap_or(Path::new("")))
    }

    /// For a document of the user's that has no file, as on standard input. It may name any file.
    pub fn folder(folder: impl AsRef<Path>) -> Origin {
        let folder = Path::new(".").join(folder);
        let base = folder.canonicalize().or_else(|_| std::path::absolute(&folder)).unwrap_or(folder);
        Origin { base: base.into(), roots: None, aliases: Arc::default(), hides: false }
    }

    /// For documents from a socket, which may name files only below `roots`. With none, that is the working directory
    /// without its hidden files and folders. A relative path is looked for in each root in turn.
    pub fn confined(roots: &[PathBuf]) -> Result<Origin, Error> {
        let resolve = |root: &PathBuf| {
            let folder = root
                .canonicalize()
                .and_then(|path| if path.is_dir() { Ok(path) } else { Err(io::ErrorKind::NotADirectory.into()) });
            folder.map_err(|cause| Error::Unreadable { src: root.display().to_string(), cause })
        };
        let (default, hides) = ([PathBuf::from(".")], roots.is_empty());
        let given = if hides { &default } else { roots };
        let roots: Arc<[PathBuf]> = given.iter().map(resolve).collect::<Result<_, _>>()?;
        let aliases = given.iter().zip(&*roots).flat_map(|(given, root)| aliases(given, root)).collect();
        Ok(Origin { base: roots[0].as_path().into(), roots: Some(roots), aliases, hides })
    }

    /// The other names by which a sender may call its roots.
    pub fn aliases(&self) -> &[PathBuf] {
        &self.aliases
    }

    /// The same, with the [`Origin::aliases`] that another one had.
    pub fn with_aliases(self, aliases: &[PathBuf]) -> Origin {
        Origin { aliases: aliases.into(), ..self }
    }

    /// The same, without the hidden files and folders below its roots if it `hides` them.
    pub fn hiding(self, hides: bool) -> Origin {
        Origin { hides, ..self }
    }

    /// What [`Origin::folder`] would make this one of. `None` if it is confined.
    pub fn free_folder(&self) -> Option<&Path> {
        self.roots.is_none().then_some(&*self.base)
    }

    /// Finds the file that `src` names. `repositories` looks up the id in a `rep://`.
    pub fn find<'a>(&self, src: &str, repositories: impl Fn(&str) -> Option<&'a Repository>) -> Result<File, Error> {
        let (mut tried, mut outside) = (Vec::new(), false);
        for candidate in self.candidates(src, repositories)? {
            // Outside the roots a missing file gets the same answer as one that exists.
            if !self.would_allow(&candidate) {
                outside = true;
                continue;
            }
            match candidate.canonicalize() {
                Ok(path) if !self.allows(&path) => outside = true,
                Ok(path) if !path.is_file() => return Err(Error::NotAFile { src: src.into() }),
                Ok(path) => {
                    crate::note_input(&path);
                    let base = candidate.parent().unwrap_or(&self.base).into();
                    return Ok(File::new(src.into(), path, Origin { base, ..self.clone() }));
                }
                Err(cause) if cause.kind() == io::ErrorKind::PermissionDenied => {
                    return Err(Error::Unreadable { src: src.into(), cause });
                }
                Err(_) => tried.push(candidate),
            }
        }
        Err(if outside {
            Error::OutsideRoots { src: src.into(), hides: self.hides }
        } else {
            Error::NotFound { src: src.into(), tried }
        })
    }

    /// The names of the files in the folder `src` that have one of these extensions, in order. Hidden ones are left
    /// out, such as the `._` files of macOS.
    pub fn list<'a>(
        &self,
        src: &str,
        extensions: &[&str],
        repositories: impl Fn(&str) -> Option<&'a Repository>,
    ) -> Result<Vec<String>, Error> {
        let folder = self.repository(src, repositories)?.folders.swap_remove(0);
        let entries = fs::read_dir(folder).map_err(|cause| Error::Unreadable { src: src.into(), cause })?;
        let is_wanted = |path: &PathBuf| {
            let is_of_kind =
                path.extension().is_some_and(|own| extensions.iter().any(|it| own.eq_ignore_ascii_case(it)));
            is_of_kind && !is_hidden(path) && path.is_file()
        };
        let paths = entries.flatten().map(|entry| entry.path()).filter(is_wanted);
        let mut names = Vec::from_iter(paths.filter_map(|path| Some(path.file_name()?.to_string_lossy().into_owned())));
        names.sort();
        Ok(names)
    }

    /// The repository of one `<path src>`. The folder need not exist: a repository may list one for each machine.
    pub fn repository<'a>(
        &self,
        src: &str,
        repositories: impl Fn(&str) -> Option<&'a Repository>,
    ) -> Result<Repository, Error> {
        let mut folders = self.candidates(src, repositories)?;
        folders.retain(|folder| self.would_allow(folder));
        if folders.is_empty() {
            return Err(Error::OutsideRoots { src: src.into(), hides: self.hides });
        }
        let first = folders[0].clone();
        folders.retain(|folder| folder.is_dir());
        // Resolved, so that a client can use the user's repository whatever that calls a root.
        let folders = Vec::from_iter(folders.into_iter().map(|folder| folder.canonicalize().unwrap_or(folder)));
        Ok(Repository { folders: if folders.is_empty() { vec![first] } else { folders } })
    }

    fn candidates<'a>(
        &self,
        src: &str,
        repositories: impl Fn(&str) -> Option<&'a Repository>,
    ) -> Result<Vec<PathBuf>, Error> {
        let own = [self.base.to_path_buf()];
        let (folders, path) = match Src::parse(src) {
            Src::Path(path) => (self.roots.as_deref().filter(|roots| roots[0] == own[0]).unwrap_or(&own), path),
            Src::Repository { id, path } => {
                (&repositories(id).ok_or_else(|| Error::UnknownRepository { id: id.into() })?.folders[..], path)
            }
            _ => return Err(Error::NotLocal { src: src.into() }),
        };
        let (readings, mut all) = (readings(path), Vec::new());
        for candidate in folders.iter().flat_map(|folder| readings.iter().map(|path| tidy(&folder.join(path)))) {
            if !all.contains(&candidate) {
                all.push(candidate);
            }
        }
        Ok(all)
    }

    fn allows(&self, resolved: &Path) -> bool {
        let is_below = |root: &PathBuf| {
            let mut steps = resolved.ancestors().take_while(|step| step != root);
            resolved.starts_with(root) && !(self.hides && steps.any(is_hidden))
        };
        self.roots.as_ref().is_none_or(|roots| roots.iter().any(is_below))
    }

    /// Whether as much of `path` as exists lies below a root, and the way there leads through nothing hidden.
    fn would_allow(&self, path: &Path) -> bool {
        let Some(roots) = &self.roots else { return true };
        // Just looking for a path can mount a share, wait for a dead server, or make Windows log in to another machine.
        if !roots.iter().chain(&*self.aliases).any(|root| is_written_below(path, root)) {
            return false;
        }
        let is_allowed = |part: &Path| part.canonicalize().is_ok_and(|resolved| self.allows(&resolved));
        let mut existing = path.ancestors().filter(|part| part.symlink_metadata().is_ok());
        // A hidden name counts also if it is missing, or is a link to something in plain view.
        let mut hidden = path.ancestors().filter(|part| self.hides && is_hidden(part));
        existing.next().is_some_and(is_allowed) && !hidden.any(|part| part.parent().is_some_and(is_allowed))
    }
}

/// What else the user knows `root` as: the name that was `given`, also from the shell's own name for the working directory.
fn aliases(given: &Path, root: &Path) -> Vec<PathBuf> {
    let in_shell = std::env::var_os("PWD").map(|folder| Path::new(&folder).join(given));
    // macOS keeps `/tmp` and `/var` in `/private`.
    let public = root.strip_prefix("/private").ok().map(|rest| Path::new("/").join(rest));
    let names = [std::path::absolute(given).ok(), in_shell, public].into_iter().flatten().map(|name| tidy(&name));
    let mut names = Vec::from_iter(names.filter(|name| name != root && name.canonicalize().is_ok_and(|it| it == root)));
    names.dedup();
    names
}

fn is_hidden(path: &Path) -> bool {
    // FILE_ATTRIBUTE_HIDDEN, as on `AppData`.
    #[cfg(windows)]
    if path.symlink_metadata().is_ok_and(|it| std::os::windows::fs::MetadataExt::file_attributes(&it) & 2 != 0) {
        return true;
    }
    // UF_HIDDEN, as on `~/Library`.
    #[cfg(target_os = "macos")]
    if path.symlink_metadata().is_ok_and(|it| std::os::macos::fs::MetadataExt::st_flags(&it) & 0x8000 != 0) {
        return true;
    }
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// Removes `.` and `..` as an address would, so that no folder is visited on the way to another.
fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = tidied.pop(),
            other => tidied.push(other),
        }
    }
    tidied
}
