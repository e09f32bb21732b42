//! Paths as text, for what must be decided without a look at the file system.

use std::path::Path;

/// How a system writes its paths. It is a value, so that both can be tested anywhere.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    Unix,
    Windows,
}

const OWN: Style = if cfg!(windows) { Style::Windows } else { Style::Unix };

/// An absolute path as the value of a `src` attribute, in which some characters of file names have a meaning.
pub fn file_address(path: &Path) -> String {
    OWN.address(&path.to_string_lossy())
}

/// Whether `path` begins as `folder` does, in any letter case. Both are absolute, and without `.` and `..`.
pub(crate) fn is_written_below(path: &Path, folder: &Path) -> bool {
    OWN.is_below(&path.to_string_lossy(), &folder.to_string_lossy())
}

impl Style {
    /// With forward slashes, and without the `\\?\` that Windows puts before a path that it has resolved.
    fn plain(self, path: &str) -> String {
        if self == Style::Unix {
            return path.into();
        }
        let path = path.replace('\\', "/");
        match path.strip_prefix("//?/") {
            Some(rest) if rest.starts_with("UNC/") => format!("/{}", &rest["UNC".len()..]),
            Some(rest) if rest.as_bytes().get(1) == Some(&b':') => rest.into(),
            _ => path,
        }
    }

    fn address(self, path: &str) -> String {
        let path = self.plain(path).replace('%', "%25").replace('#', "%23");
        // A network path keeps both of its slashes, as in `file:////server/share`.
        format!("file://{}{path}", if path.starts_with('/') { "" } else { "/" })
    }

    fn is_below(self, path: &str, folder: &str) -> bool {
        let [path, folder] = [path, folder].map(|it| self.plain(it).trim_end_matches('/').to_lowercase() + "/");
        path.starts_with(&folder)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Src;

    #[test]
    fn an_address_keeps_the_machine_or_the_drive_of_a_windows_path() {
        for path in [r"\\lab\media\a.glb", r"\\?\UNC\lab\media\a.glb"] {
            assert_eq!(Src::parse(&Style::Windows.address(path)), Src::Path("//lab/media/a.glb"));
        }
        for path in [r"C:\my media\#1.glb", r"\\?\C:\my media\#1.glb"] {
            assert_eq!(Style::Windows.address(path), "file:///C:/my media/%231.glb");
        }
        assert_eq!(Style::Unix.address(r"/a\b/100%"), r"file:///a\b/100%25");
    }

    #[test]
    fn a_windows_root_holds_its_own_files_in_any_spelling_and_no_others() {
        let (share, drive) = (r"\\?\UNC\lab\media\", r"\\?\C:\Kiosk");
        for (path, root) in [(r"\\LAB\media\a.glb", share), ("//lab/media", share), (r"c:\kiosk\a.glb", drive)] {
            assert!(Style::Windows.is_below(path, root), "{path}");
        }
        for path in [r"\\other\media\a", r"\\lab\media2\a", r"\\.\pipe\a", r"\\?\GLOBALROOT\a", r"Z:\a", r"C:\Kiosk2"] {
            assert!(!Style::Windows.is_below(path, share) && !Style::Windows.is_below(path, drive), "{path}");
        }
        assert!(Style::Unix.is_below("/a", "/") && !Style::Unix.is_below(r"/a\b", "/a"));
    }
}
