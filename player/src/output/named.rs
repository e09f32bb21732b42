//! Looks ahead for the files that documents name, so that an output over one of them is refused before the run.

use std::collections::HashMap;
use std::path::Path;

use pml_assets::{File, Origin, Repository};
use pml_schema::xml::{self, Element};

/// Finding a file is what marks it as an input. What this look misses is marked when its document is played.
#[derive(Default)]
pub(crate) struct NamedFiles {
    repositories: HashMap<String, Repository>,
}

impl NamedFiles {
    /// `bytes` are the documents in the file at `path`.
    pub fn note(&mut self, path: &Path, bytes: &[u8]) {
        if super::claims().iter().any(|claim| claim.reservation.has_earlier()) {
            let origin = Origin::file(path);
            for root in xml::read("", bytes).into_iter().filter_map(|tree| tree.root) {
                self.visit(&root, &origin);
            }
        }
    }

    fn visit(&mut self, element: &Element, origin: &Origin) {
        let value = |element: &Element, name| element.attribute(name).map(|it| it.value.trim().to_owned());
        if element.is("repository") {
            let mut repository = Repository::default();
            for src in element.elements().filter_map(|path| value(path, "src")) {
                repository.extend(origin.repository(&src, |id| self.repositories.get(id)).unwrap_or_default());
            }
            self.repositories.insert(value(element, "id").unwrap_or_default(), repository);
        } else if let Some(src) = value(element, "src")
            && let Ok(file) = origin.find(&src, |id| self.repositories.get(id))
        {
            note_images(&file);
        }
        for child in element.all_elements() {
            self.visit(child, origin);
        }
    }
}

/// A model's images are the only parts of it that are of an output's kind.
fn note_images(file: &File) -> Option<()> {
    if file.path().extension()?.eq_ignore_ascii_case("gltf") {
        let gltf: serde_json::Value = serde_json::from_slice(&file.read().ok()?).ok()?;
        for uri in gltf["images"].as_array()?.iter().filter_map(|image| image["uri"].as_str()) {
            file.origin().find(uri, |_| None).ok();
        }
    }
    Some(())
}
