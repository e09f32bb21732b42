//! XML trees to PML documents.

mod actions;
mod affect;
mod attributes;
mod decor;
mod definitions;
mod fields;
mod message;
mod speech;
mod ssml;
pub mod values;

use crate::diagnostic::brief;
use crate::xml::{self, Tree};
use crate::{Diagnostic, Document, Source};
use fields::Context;
pub use ssml::read_tag;

/// What became of one document.
#[derive(Clone, Debug)]
pub struct Reading {
    /// The document's id, generated if it has none. Known even when it is invalid, so that a reply can name it.
    pub id: String,
    /// `None` if `diagnostics` holds an error, or if there is a `block`.
    pub document: Option<Document>,
    /// A `<bml>` root, which has a reader of its own. What is wrong with it is in the tree and not in `diagnostics`.
    #[doc(hidden)]
    pub block: Option<Box<Tree>>,
    /// The sound parts of an invalid `actions` document, without its faulty actions.
    /// Never to be played: encoding it finds the errors that only the stage can tell.
    #[doc(hidden)]
    pub remainder: Option<crate::Actions>,
    pub diagnostics: Vec<Diagnostic>,
    pub provenance: Provenance,
}

/// What a document was read from: enough to read it again, with the same result.
#[derive(Clone, Debug, Default)]
pub struct Provenance {
    pub source: Source,
    /// Which of the roots in `source` it is. `None` if there was none to be made out.
    pub index: Option<usize>,
    /// What was wrong with its bytes or its XML.
    pub faults: Vec<Diagnostic>,
}

/// Reads every document of a file. `name` stands for it in diagnostics.
pub fn read(name: &str, bytes: &[u8]) -> Vec<Reading> {
    Reader::default().read(name, bytes)
}

/// A finite number as people write it, which may be with a decimal comma or a typographic minus.
pub fn read_number(text: &str) -> Option<f64> {
    values::finite(text).ok()
}

/// A time in milliseconds, which may be longer than a document. An error follows "which".
pub fn read_time(text: &str) -> Result<u64, String> {
    let time_ms = values::clock(text.trim()).map_err(|invalid| invalid.reason)?;
    values::missing_unit(text.trim()).map_or(Ok(time_ms), Err)
}

/// sRGB, written `#rrggbb` or `#rgb`.
pub fn read_colour(text: &str) -> Option<[u8; 3]> {
    values::colour(text).ok()
}

/// As [`read_colour`], but the `#` may be left out, and a few colours have names. Green and blue are the pure ones, for
/// chroma keys.
pub fn read_named_colour(text: &str) -> Option<[u8; 3]> {
    let text = text.trim().to_ascii_lowercase();
    let digits = match text.as_str() {
        "black" => "000",
        "white" => "fff",
        "grey" | "gray" => "808080",
        "red" => "f00",
        "green" => "0f0",
        "blue" => "00f",
        "magenta" => "f0f",
        other => other.strip_prefix('#').unwrap_or(other),
    };
    read_colour(&format!("#{digits}"))
}

/// Reads a `target` that is written as a point, in any of the ways of a `position`. `None` if it is a name; an error
/// says what is wrong with its numbers, and follows "which".
pub fn read_point(text: &str) -> Option<Result<[f32; 3], String>> {
    let mut words = text.split([' ', ',', ';']).filter(|word| !word.is_empty());
    let is_number = |word: &str| word.trim().replace('\u{2212}', "-").parse::<f64>().is_ok();
    let is_point = words.clone().count() > 1 && words.all(is_number);
    is_point.then(|| values::position(text).map_err(|invalid| invalid.reason))
}

/// Reads a `target` such as `chart 0.7 0.4`: a name, and a place on that picture. `None` if it does not end in two
/// numbers; an error follows "which".
pub fn read_picture_target(text: &str) -> Option<(&str, Result<[f32; 2], String>)> {
    let (name, _) = text.trim_end().rsplit_once(' ')?.0.trim_end().rsplit_once(' ')?;
    let is_number = |word: &str| values::finite(word.trim_end_matches([',', '%'])).is_ok();
    let place = Some(&text[name.len()..]).filter(|place| place.split_whitespace().all(is_number))?;
    Some((name.trim(), values::fractions(place).map_err(|invalid| invalid.reason)))
}

/// Reads a tree that a program has made. Diagnostics point wherever its spans do.
pub fn read_tree(tree: Tree) -> Reading {
    Reader::default().reading(tree)
}

/// Reads the documents of one sender. Those without an id get `auto::1`, `auto::2` and so on.
#[derive(Default)]
pub struct Reader {
    stream: xml::Stream,
    generated: u64,
}

impl Reader {
    /// Reads a whole file, in UTF-8 unless a byte-order mark or an XML declaration names another encoding.
    /// A file without a document is an error.
    pub fn read(&mut self, name: &str, bytes: &[u8]) -> Vec<Reading> {
        self.whole(name, xml::read(name, bytes))
    }

    /// Reads a whole text that is already decoded, such as a WebSocket frame.
    pub fn read_text(&mut self, name: &str, text: &str) -> Vec<Reading> {
        self.whole(name, xml::read_source(&Source::new(name, text)))
    }

    /// Reads the next bytes of a stream and returns the documents that they complete or fail. See [`xml::Stream`].
    pub fn feed(&mut self, name: &str, bytes: &[u8]) -> Vec<Reading> {
        let trees = self.stream.feed(name, bytes);
        self.readings(trees)
    }

    /// Ends the stream, which fails a document that is still open.
    pub fn finish(&mut self, name: &str) -> Vec<Reading> {
        let trees = self.stream.finish(name);
        self.readings(trees)
    }

    /// Whether the stream has stopped in the middle of a document, whose bytes are kept.
    #[doc(hidden)]
    pub fn is_inside_document(&self) -> bool {
        self.stream.is_inside_document()
    }

    /// Fails that document for `reason`. Reading resumes at the next.
    #[doc(hidden)]
    pub fn refuse(&mut self, name: &str, reason: String) -> Vec<Reading> {
        let trees = self.stream.refuse(name, reason);
        self.readings(trees)
    }

    fn whole(&mut self, name: &str, mut trees: Vec<Tree>) -> Vec<Reading> {
        if trees.is_empty() {
            let diagnostics = vec![Diagnostic::unplaced(format!("{name} holds no document"))];
            trees.push(Tree { source: Source::default(), root: None, diagnostics });
        }
        let mut readings = self.readings(trees);
        for (index, reading) in readings.iter_mut().enumerate() {
            reading.provenance.index = reading.provenance.index.and(Some(index));
        }
        readings
    }

    fn readings(&mut self, trees: Vec<Tree>) -> Vec<Reading> {
        trees.into_iter().map(|tree| self.reading(tree)).collect()
    }

    /// Reads a document that is XML already, such as one that stands inside a file of another kind.
    #[doc(hidden)]
    pub fn reading(&mut self, tree: Tree) -> Reading {
        let written = tree.root.as_ref().and_then(|root| root.attribute("id")).map(|id| id.value.as_str());
        let id = written.and_then(|id| values::id(id).ok()).filter(|id| !id.is_empty()).unwrap_or_else(|| {
            self.generated += 1;
            format!("auto::{}", self.generated)
        });
        Reading::of(id, tree)
    }
}

impl Reading {
    /// Reads `tree` as the document `id`, whatever id it has itself.
    pub fn of(id: String, Tree { source, root, mut diagnostics }: Tree) -> Reading {
        let provenance =
            Provenance { source: source.clone(), index: root.as_ref().map(|_| 0), faults: diagnostics.clone() };
        if root.as_ref().is_some_and(|root| root.is("bml")) {
            let block = Some(Box::new(Tree { source, root, diagnostics }));
            return Reading { id, document: None, block, remainder: None, diagnostics: Vec::new(), provenance };
        }
        let mut document = None;
        if let Some(root) = root.filter(|_| !diagnostics.iter().any(Diagnostic::is_error)) {
            let context = Context::new(&source);
            let id = id.clone();
            match root.name.to_ascii_lowercase().as_str() {
                "definitions" => document = Some(Document::Definitions(definitions::read(&context, &root, id))),
                "actions" => document = Some(Document::Actions(actions::read(&context, &root, id))),
                "message" => document = Some(Document::Message(message::read(&context, &root, id))),
                _ if crate::affect::ROOTS.iter().any(|name| root.is(name)) => {
                    document = affect::read(&context, &root, id).map(Document::Affect);
                }
                _ => diagnostics.push(
                    Diagnostic::error(&source, root.at, format!("`<{}>` is no kind of document", brief(&root.name)))
                        .suggesting(
                            &root.name,
                            ["definitions", "actions", "message", "bml"].into_iter().chain(crate::affect::ROOTS),
                        ),
                ),
            }
            diagnostics.extend(context.into_diagnostics());
        }
        let (document, remainder) = match (document, diagnostics.iter().any(Diagnostic::is_error)) {
            (document, false) => (document, None),
            (Some(Document::Actions(actions)), true) => (None, Some(actions)),
            (_, true) => (None, None),
        };
        Reading { id, document, block: None, remainder, diagnostics, provenance }
    }
}
