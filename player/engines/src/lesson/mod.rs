//! A page of Markdown as PML. The documents' places point into the page, so that a fault is reported with its line.

mod front_matter;
mod layout;
mod outline;
mod script;

use std::path::Path;

use pml_assets::Src;
use pml_console::{self as console, Result};
use pml_encoder::{Encoder, Origin};
use pml_schema::xml::{Element, Node, Tree};
use pml_schema::{Diagnostic, Document, Reading, Source};

use crate::files::{self, Entry};
use front_matter::FrontMatter;

pub struct Lesson {
    source: Source,
    origin: Origin,
    documents: Vec<Element>,
}

impl Lesson {
    /// For pictures that are `aspect` times as wide as high.
    pub fn read(path: &Path, aspect: f32) -> Result<Lesson> {
        let source = Source::decode(&files::name(path), &files::load(path)?).map_err(|error| vec![error]);
        source.and_then(|source| Lesson::new(source, path, aspect)).map_err(|errors| console::report_failure(&errors))
    }

    /// `source` is the text of the file at `path`.
    pub fn new(source: Source, path: &Path, aspect: f32) -> std::result::Result<Lesson, Vec<Diagnostic>> {
        Ok(Lesson { documents: write(&source, aspect)?, source, origin: Origin::file(path) })
    }

    /// Leaves the background to the command line.
    pub fn remove_background(&mut self) {
        for document in &mut self.documents {
            document.children.retain(|node| !matches!(node, Node::Element(it) if it.is("background")));
        }
    }

    /// Loads every file once, and reports all errors. Warnings are left for when it plays, unless `is_strict`.
    pub fn check(&self, mut encoder: Encoder, is_strict: bool) -> Result<()> {
        let mut diagnostics = Vec::new();
        for (index, reading) in self.readings().enumerate() {
            diagnostics.extend(reading.diagnostics);
            if let Some(Document::Definitions(mut document)) = reading.document {
                // Each slide is loaded alone, on the stage that the first document sets.
                document.items.retain(|it| !matches!(it.kind.element(), "undefine") && !is_title(it));
                let (mut copy, is_stage) = (encoder.clone(), index == 0);
                let outcome = if is_stage { &mut encoder } else { &mut copy }.define(&document, &self.origin);
                diagnostics.extend(outcome.diagnostics);
            }
            if index == 0 && pml_messages::has_errors(&diagnostics) {
                break;
            }
        }
        diagnostics.retain(|it| it.is_error() || is_strict);
        diagnostics.dedup();
        console::report_all(diagnostics, is_strict)
    }

    pub fn entries(&self) -> Vec<Entry> {
        self.readings().map(|reading| Entry { reading, origin: self.origin.clone(), scripts: None }).collect()
    }

    /// Its paths are absolute, so that it plays wherever it is saved.
    pub fn to_xml(&self) -> Result<String> {
        let mut root = Element::new("pml").with_children(self.documents.clone());
        make_absolute(&mut root, self.origin.free_folder().unwrap_or(Path::new("")))?;
        Ok(root.to_xml())
    }

    fn readings(&self) -> impl Iterator<Item = Reading> {
        let tree =
            |root: &Element| Tree { source: self.source.clone(), root: Some(root.clone()), diagnostics: Vec::new() };
        self.documents.iter().map(tree).map(pml_schema::read_tree)
    }
}

fn is_title(definition: &pml_schema::Definition) -> bool {
    matches!(definition.kind, pml_schema::DefinitionKind::TitleSlide { .. })
}

fn write(source: &Source, aspect: f32) -> std::result::Result<Vec<Element>, Vec<Diagnostic>> {
    let (settings, body_at) = FrontMatter::read(source)?;
    // Lines that end in a lone carriage return would be one paragraph. Offsets stay as they are.
    let page = if source.text().contains('\n') { source.text().into() } else { source.text().replace('\r', "\n") };
    let parts = outline::read(&page, body_at, &script::speakers(&settings));
    script::write(&settings, parts, aspect)
        .ok_or_else(|| vec![Diagnostic::unplaced(format!("{} has nothing to say or to show", source.name()))])
}

fn make_absolute(element: &mut Element, folder: &Path) -> Result<()> {
    for attribute in element.attributes.iter_mut().filter(|it| ["src", "font", "environment"].contains(&&*it.name)) {
        if matches!(Src::parse(&attribute.value), Src::Path(path) if path == attribute.value) {
            let folder = files::src(&Path::new(".").join(folder))?;
            let is_absolute = Path::new(&attribute.value).is_absolute();
            attribute.value = if is_absolute {
                attribute.value.clone()
            } else {
                format!("{}/{}", folder.trim_end_matches('/'), attribute.value)
            };
        }
    }
    element.children.iter_mut().try_for_each(|node| match node {
        Node::Element(child) => make_absolute(child, folder),
        Node::Text(..) => Ok(()),
    })
}
