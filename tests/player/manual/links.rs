//! Links, anchors and pictures.

use std::path::{Path, PathBuf};

use super::{Page, pages};
use crate::support::repository;

/// The file that a link within the repository leads to, if that exists, and the anchor there.
fn follow<'a>(page: &Page, link: &'a str) -> Option<(PathBuf, &'a str)> {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let own = PathBuf::from(repository(&page.path));
    let path = if file.is_empty() { own } else { own.parent()?.join(file) };
    Some((path.canonicalize().ok()?, anchor))
}

fn whole(path: &str) -> PathBuf {
    Path::new(&repository(path)).canonicalize().unwrap()
}

#[test]
fn every_link_leads_to_a_file_and_its_heading() {
    let pages = pages();
    let has_anchor = |path: &Path, anchor: &str| {
        pages.iter().any(|page| whole(&page.path) == path && page.anchors.iter().any(|own| own == anchor))
    };
    let mut broken = Vec::new();
    for page in &pages {
        for link in page.links.iter().filter(|link| !link.starts_with("https://")) {
            if !follow(page, link).is_some_and(|(path, anchor)| anchor.is_empty() || has_anchor(&path, anchor)) {
                broken.push(format!("{}: {link}", page.path));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_lists_every_page_and_every_picture_is_shown() {
    for (folder, extension, linking) in [("docs", "md", vec![Page::read("README.md")]), ("docs/images", "jpg", pages())]
    {
        let links = linking.iter().flat_map(|page| page.links.iter().filter_map(|link| follow(page, link)));
        let linked: Vec<_> = links.map(|(path, _)| path).collect();
        let files = std::fs::read_dir(whole(folder)).unwrap().map(|entry| entry.unwrap().path());
        let files = files.filter(|file| file.extension().is_some_and(|own| own == extension));
        let unlinked: Vec<_> = files.filter(|file| !linked.contains(file)).collect();
        assert!(unlinked.is_empty(), "{unlinked:#?}");
    }
}
