//! Finding and reading the files that documents name.

use std::fs;
use std::path::Path;

use pml_assets::{Error, Origin, Src};
use tempfile::TempDir;

/// Each file holds its own path.
fn folder_with(files: &[&str]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for name in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, name).unwrap();
    }
    folder
}

fn content(origin: &Origin, src: &str) -> Result<String, Error> {
    Ok(String::from_utf8(origin.find(src, |_| None)?.read()?).unwrap())
}

#[test]
fn schemes_are_told_apart_in_any_case() {
    assert_eq!(Src::parse("REP://media/a/b.glb"), Src::Repository { id: "media", path: "a/b.glb" });
    assert_eq!(Src::parse("Builtin:ada"), Src::Builtin("ada"));
    assert_eq!(Src::parse("#Walk"), Src::Own("Walk"));
    assert_eq!(Src::parse("file://localhost/a.glb"), Src::Path("/a.glb"));
    assert_eq!(Src::parse(r"C:\a.glb"), Src::Path(r"C:\a.glb"));
    assert_eq!(Src::parse("https://example.org/a.glb"), Src::Remote);
}

#[test]
fn a_path_is_relative_to_its_document_however_it_is_spelt() {
    let folder = folder_with(&["scene/my media/a.png", "scene/100%25.png"]);
    let origin = Origin::file(folder.path().join("scene/show.xml"));
    let address = format!("file://{}/scene/my%20media/a.png", folder.path().display());
    for src in ["my media/a.png", "./my%20media/a.png", r"my media\a.png", "../scene/my media/a.png", &address] {
        assert_eq!(content(&origin, src).unwrap(), "scene/my media/a.png", "{src}");
    }
    assert_eq!(content(&origin, "100%25.png").unwrap(), "scene/100%25.png");
    assert!(matches!(content(&origin, "my media"), Err(Error::NotAFile { .. })));
    assert!(content(&origin, "b.png").unwrap_err().to_string().contains("scene/b.png"));
}

#[test]
fn a_repository_is_searched_in_order() {
    let folder = folder_with(&["one/a", "two/a", "two/b"]);
    let origin = Origin::folder(folder.path());
    let mut repository = origin.repository("missing", |_| None).unwrap();
    ["one", "two"].into_iter().for_each(|path| repository.extend(origin.repository(path, |_| None).unwrap()));
    let find = |src| origin.find(src, |id| (id == "r").then_some(&repository));
    assert!(find("rep://r/a").unwrap().path().ends_with("one/a"));
    assert!(find("rep://r/b").unwrap().path().ends_with("two/b"));
    assert!(matches!(find("rep://other/a"), Err(Error::UnknownRepository { .. })));
}

#[test]
fn a_confined_sender_reads_only_below_its_roots() {
    let folder = folder_with(&["root/in", "second/also", "root-two/out", "out"]);
    let origin = Origin::confined(&[folder.path().join("root"), folder.path().join("second")]).unwrap();
    assert_eq!(content(&origin, "in").unwrap(), "root/in");
    assert_eq!(content(&origin, "also").unwrap(), "second/also");
    let mut outside = vec!["../out".into(), "%2e%2e/out".into(), "../root-two/out".into(), "../missing".into()];
    outside.push(folder.path().join("out").display().to_string());
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(folder.path().join("out"), folder.path().join("root/link")).unwrap();
        outside.push("link".into());
    }
    for src in outside {
        assert!(matches!(content(&origin, &src), Err(Error::OutsideRoots { .. })), "{src}");
    }
    assert!(matches!(origin.repository("..", |_| None), Err(Error::OutsideRoots { .. })));
    let neighbours = origin.find("in", |_| None).unwrap().origin().clone();
    assert!(matches!(content(&neighbours, "../out"), Err(Error::OutsideRoots { .. })));
}

#[cfg(unix)]
#[test]
fn nothing_outside_the_roots_is_looked_at_for_a_confined_sender() {
    let folder = folder_with(&["root/in"]);
    let path = |name: &str| folder.path().join(name);
    for link in ["given", "other"] {
        std::os::unix::fs::symlink(path("root"), path(link)).unwrap();
    }
    let origin = Origin::confined(&[path("given")]).unwrap();
    let through = |origin: &Origin, name: &str| content(origin, path(name).join("in").to_str().unwrap());
    assert_eq!(["root", "given"].map(|name| through(&origin, name).unwrap()), ["root/in"; 2]);
    // Only by following the link could the player know that it leads into the root.
    assert!(matches!(through(&origin, "other"), Err(Error::OutsideRoots { .. })));

    let users = Origin::folder(folder.path()).repository("other", |_| None).unwrap();
    assert!(origin.find("rep://r/in", |_| Some(&users)).is_ok());
    let replayed = Origin::confined(&[path("root")]).unwrap();
    assert!(through(&replayed, "given").is_err());
    assert!(through(&replayed.with_aliases(origin.aliases()), "given").is_ok());
}

#[test]
fn the_default_root_is_without_its_hidden_files() {
    let folder = folder_with(&["open", ".token", ".cache/app/token", "media/.secret"]);
    let named = Origin::confined(&[folder.path().into()]).unwrap();
    assert_eq!(content(&named, ".token").unwrap(), ".token");
    let origin = named.hiding(true);
    assert_eq!(content(&origin, "./media/../open").unwrap(), "open");
    let whole = format!("file://{}/.token", folder.path().display());
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut hidden =
        vec![".token", "%2Etoken", ".cache/app/token", r"media\.secret", ".missing", ".cache/gone", &whole];
    #[cfg(unix)]
    for (link, target, src) in
        [("a", ".token", "a"), ("b", ".cache/app", "b/token"), ("c", ".cache", "c/gone"), (".d", "open", ".d")]
    {
        std::os::unix::fs::symlink(folder.path().join(target), folder.path().join(link)).unwrap();
        hidden.push(src);
    }
    let (repository, neighbours) = (origin.repository(".", |_| None).unwrap(), origin.find("open", |_| None).unwrap());
    for src in hidden {
        let through_repository =
            origin.find(&format!("rep://r/{}", src.replace(&whole, ".token")), |_| Some(&repository));
        for found in [origin.find(src, |_| None), neighbours.origin().find(src, |_| None), through_repository] {
            assert!(matches!(found, Err(Error::OutsideRoots { .. })), "{src}: {found:?}");
        }
    }
    assert!(matches!(origin.repository(".cache", |_| None), Err(Error::OutsideRoots { .. })));
}

/// 100 ms of 16-bit stereo at 8 kHz, half of full scale on the left and silent on the right.
fn write_wav(path: &Path, stated_bytes: u32) {
    let format = [1, 2, 8000, 0, 32_000, 0, 4, 16].map(u16::to_le_bytes).concat();
    let (whole, data) = (stated_bytes.saturating_add(36).to_le_bytes(), stated_bytes.to_le_bytes());
    let samples = [0, 0x40, 0, 0].repeat(800);
    fs::write(path, [b"RIFF", &whole[..], b"WAVEfmt \x10\0\0\0", &format, b"data", &data, &samples].concat()).unwrap();
}

#[test]
fn sound_is_mixed_to_mono_even_from_a_wav_that_was_piped() {
    let folder = folder_with(&["words.wav"]);
    let sound = |src| Origin::folder(folder.path()).find(src, |_| None).unwrap().read_sound();
    for stated_bytes in [3200, 0, 400, 2_000_000_000, 200_000_000, u32::MAX] {
        write_wav(&folder.path().join("tone"), stated_bytes);
        let samples = sound("tone").unwrap();
        assert_eq!((samples.duration_ms(), samples.mono[799]), (100, 0.25), "{stated_bytes}");
    }
    assert!(matches!(sound("words.wav"), Err(Error::NotSound { .. })));
}
