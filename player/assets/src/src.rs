//! The forms of a `src`.

use std::path::PathBuf;

use percent_encoding::percent_decode_str;

/// A `src`, told apart by its scheme, in any letter case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Src<'a> {
    /// A plain path, or that of a `file://` address on this machine.
    Path(&'a str),
    /// `rep://ID/PATH`.
    Repository { id: &'a str, path: &'a str },
    /// `builtin:NAME`.
    Builtin(&'a str),
    /// `gesticon:NAME`.
    Gesticon(&'a str),
    /// `#NAME`: a clip or a morph of the model itself.
    Own(&'a str),
    /// `tts:`.
    Synthesis,
    /// An address on another machine.
    Remote,
}

impl<'a> Src<'a> {
    pub fn parse(src: &'a str) -> Src<'a> {
        if let Some(name) = src.strip_prefix('#') {
            return Src::Own(name.trim());
        }
        let Some((scheme, rest)) = src.split_once(':') else { return Src::Path(src) };
        let authority = rest.strip_prefix("//").map(|rest| rest.split_at(rest.find(['/', '\\']).unwrap_or(rest.len())));
        match (scheme.to_ascii_lowercase().as_str(), authority) {
            ("builtin", _) => Src::Builtin(rest.trim()),
            ("gesticon", _) => Src::Gesticon(rest.trim()),
            ("tts", _) => Src::Synthesis,
            ("rep", Some((id, path))) => Src::Repository { id, path: path.trim_start_matches(['/', '\\']) },
            ("file", None) => Src::Path(rest),
            ("file", Some((host, path))) if host.is_empty() || host.eq_ignore_ascii_case("localhost") => {
                let has_drive = cfg!(windows) && path.as_bytes().get(2) == Some(&b':');
                Src::Path(if has_drive { &path[1..] } else { path })
            }
            (_, Some(_)) => Src::Remote,
            (_, None) => Src::Path(src),
        }
    }
}

/// Folders that are searched in order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Repository {
    pub(crate) folders: Vec<PathBuf>,
}

impl Repository {
    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        self.folders.iter().map(|folder| 64 + folder.capacity()).sum()
    }

    /// Searches `other` after its own folders.
    pub fn extend(&mut self, other: Repository) {
        self.folders.extend(other.folders);
    }
}

/// With `%20` and its like decoded.
pub fn unescaped(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// What a written path may mean, the literal reading first: then with `%20` decoded, and with Windows' separators.
pub(crate) fn readings(path: &str) -> Vec<String> {
    let decoded = unescaped(path);
    let mut all = vec![path.to_owned(), decoded.clone(), decoded.replace('\\', "/")];
    all.dedup();
    all
}
