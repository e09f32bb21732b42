//! The manual against the product.

mod command_lines;
mod examples;
mod links;
mod tutorial;

use std::collections::BTreeSet;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::support::repository;

#[derive(Default)]
struct Page {
    /// From the top of the repository.
    path: String,
    anchors: Vec<String>,
    /// The destinations of its links and pictures.
    links: Vec<String>,
    /// The code in its running text and tables.
    spans: Vec<String>,
    blocks: Vec<Block>,
}

struct Block {
    language: String,
    text: String,
}

impl Page {
    fn read(path: &str) -> Self {
        let markdown = std::fs::read_to_string(repository(path)).unwrap();
        let mut page = Self { path: path.into(), ..Self::default() };
        let mut text = String::new();
        let mut language = String::new();
        for event in Parser::new_ext(&markdown, Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string());
                }
                Event::Start(Tag::Heading { .. } | Tag::CodeBlock(CodeBlockKind::Indented)) => text.clear(),
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                    (language, text) = (info.into_string(), String::new());
                }
                Event::Text(more) => text += &more,
                Event::Code(code) => {
                    text += &code;
                    page.spans.push(code.into_string());
                }
                Event::End(TagEnd::Heading(_)) => page.add_anchor(&text),
                Event::End(TagEnd::CodeBlock) => {
                    page.blocks.push(Block { language: std::mem::take(&mut language), text: text.clone() });
                }
                _ => {}
            }
        }
        page
    }

    /// As GitHub makes it: a heading that comes again is numbered.
    fn add_anchor(&mut self, heading: &str) {
        let kept = heading.chars().filter(|&c| c.is_alphanumeric() || " -_".contains(c));
        let plain = String::from_iter(kept).to_lowercase().replace(' ', "-");
        let mut names = std::iter::once(plain.clone()).chain((1..).map(|number| format!("{plain}-{number}")));
        let anchor = names.find(|name| !self.anchors.contains(name)).unwrap();
        self.anchors.push(anchor);
    }

    fn blocks_in(&self, language: &str) -> Vec<&str> {
        self.blocks.iter().filter(|block| block.language == language).map(|block| block.text.as_str()).collect()
    }

    /// The names and options that it sets as code, outside its examples.
    fn terms(&self) -> impl Iterator<Item = &str> {
        self.spans.iter().flat_map(|span| words(span))
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '-')
}

fn pages() -> Vec<Page> {
    let docs = std::fs::read_dir(repository("docs")).unwrap();
    let docs = docs.map(|entry| format!("docs/{}", entry.unwrap().file_name().display()));
    let others = ["README.md", "ARCHITECTURE.md", "NOTICE.md", "pml-schema/README.md"].map(String::from);
    docs.filter(|path| path.ends_with(".md")).chain(others).map(|path| Page::read(&path)).collect()
}

/// The values of `attribute` on the XML Schema's elements of this kind.
fn declared(kind: &str, attribute: &str) -> BTreeSet<&'static str> {
    let opening = format!("<xs:{kind} {attribute}=\"");
    let found: BTreeSet<_> = pml_schema::XSD.split(&opening).skip(1).flat_map(|rest| rest.split('"').next()).collect();
    assert!(found.len() > 40, "{found:?}");
    found
}

#[test]
fn the_reference_has_every_element_and_attribute_and_the_manual_every_keyword() {
    let reference = Page::read("docs/pml.md");
    let names = &declared("element", "name") | &declared("attribute", "name");
    assert_eq!(&names - &reference.terms().collect(), BTreeSet::new(), "not in docs/pml.md");
    let pages = pages();
    assert_eq!(&declared("enumeration", "value") - &pages.iter().flat_map(Page::terms).collect(), BTreeSet::new());
}
