//! `<speech>`: its text, and the richer descriptions that take its place, which are SSML and recordings.

use pml_schema::xml::{self, Element, Node};
use pml_schema::{Name, Source, Span, UNSPOKEN_TAGS, read_number};

use super::fields::{Fields, Result, with_placed};
use crate::WarningKind::*;
use crate::block::Behaviour;

/// SSML's elements, which PML reads itself.
const SSML: [&str; 11] =
    ["speak", "break", "p", "s", "emphasis", "prosody", "lang", "voice", "say-as", "sub", "phoneme"];

/// What is said, as PML's `<text>` holds it.
#[derive(Default)]
struct Wording {
    nodes: Vec<Node>,
    marks: Vec<String>,
    /// From a `<sync>` that has a `ref`.
    ties: Vec<(String, Name)>,
}

pub(super) fn actions(element: &Element, behaviour: &mut Behaviour, fields: &mut Fields) -> Result<Vec<Element>> {
    let text = element.elements().find(|child| child.is("text"));
    let mut plain = Wording::default();
    // The words may stand directly in the `speech`.
    plain.add(text.unwrap_or(element));
    element
        .all_elements()
        .filter(|child| text.is_some() && !child.is("text"))
        .for_each(|child| fields.pass_over(element, child));
    let speak = |wording: &Wording| {
        let text = Element { children: wording.nodes.clone(), ..Element::new("text") };
        Element::new("speak").with("id", &behaviour.id).with_children([text])
    };
    // The best last, and of equals the first written.
    let mut descriptions: Vec<_> = element.elements().filter(|child| child.is("description")).collect();
    let priority = |it: &Element| it.given("priority").and_then(|it| read_number(&it.value)).unwrap_or(1.0);
    descriptions.reverse();
    descriptions.sort_by(|a, b| priority(a).total_cmp(&priority(b)));
    let has_text = text.is_some() || !element.text().trim().is_empty();
    let (mut choices, mut best) = (Vec::from_iter(has_text.then(|| speak(&plain))), None);
    for description in descriptions {
        let kind = description.given("type").map_or_else(String::new, |it| it.value.to_ascii_lowercase());
        if kind.contains("ssml") {
            let (root, mut wording) = (parsed(description), Wording::default());
            wording.add_element(&Element { name: "speak".into(), ..root });
            if let Some(lost) = plain.marks.iter().find(|mark| !wording.marks.contains(mark)) {
                fields.warn(description.at, format!("this SSML has no mark `{lost}`"), "it is passed over");
                continue;
            }
            choices.push(speak(&wording));
            best = Some(wording);
        } else if let Some(src) = recording(description).filter(|_| kind.starts_with("audio")) {
            let speak = if has_text { speak(&plain) } else { Element::new("speak").with("id", &behaviour.id) };
            choices.push(speak.with_children([with_placed(Element::new("audio"), "src", &src.value, src)]));
            best = None;
        }
    }
    let chosen =
        choices.pop().ok_or_else(|| fields.fault(ParsingFailure, element.at, "`<speech>` needs a `<text>`"))?;
    behaviour.ties.extend(std::mem::take(&mut plain.ties));
    (behaviour.marks, behaviour.fallbacks) = (best.unwrap_or(plain).marks, choices);
    Ok(vec![chosen])
}

fn recording(description: &Element) -> Option<&xml::Attribute> {
    description.all_elements().chain([description]).find_map(|it| it.given("ref").or(it.given("src")))
}

/// A description whose SSML is escaped, or in a CDATA section, as if it were not.
fn parsed(description: &Element) -> Element {
    let text = description.text();
    let trees = text.trim_start().starts_with('<').then(|| xml::read_source(&Source::new("", text)));
    let tree = trees.into_iter().flatten().next().filter(|tree| tree.diagnostics.is_empty());
    tree.and_then(|tree| tree.root).unwrap_or_else(|| description.clone())
}

impl Wording {
    fn add(&mut self, parent: &Element) {
        for node in &parent.children {
            match node {
                Node::Text(words, _) => self.nodes.push(Node::Text(words.clone(), Span::default())),
                Node::Element(child) if child.is("description") || UNSPOKEN_TAGS.iter().any(|name| child.is(name)) => {}
                Node::Element(child) => self.add_element(child),
            }
        }
    }

    fn add_element(&mut self, element: &Element) {
        let value = |name| element.given(name).map(|it| it.value.as_str());
        match element.name.to_ascii_lowercase().as_str() {
            "sync" | "mark" | "tm" => {
                // A speech has these two points anyway.
                let is_own = |id: &&str| !["start", "end"].iter().any(|point| id.eq_ignore_ascii_case(point));
                let Some(id) = value("id").or(value("name")).filter(is_own) else { return };
                self.nodes.push(Node::Element(Element::new("mark").with("id", id)));
                self.marks.push(id.to_owned());
                let time = element.given("ref").map(|it| Name { text: it.value.clone(), at: it.value_at });
                self.ties.extend(time.map(|time| (id.to_owned(), time)));
            }
            name if SSML.contains(&name) => {
                let outer = std::mem::take(&mut self.nodes);
                self.add(element);
                // Its places are left behind, since escaped SSML has a source of its own.
                let language = element.foreign_attributes.iter().filter(|it| it.name == "xml:lang");
                let attributes = element.attributes.iter().chain(language);
                let copy = attributes
                    .fold(Element::new(name), |copy, it| copy.with(it.name.trim_start_matches("xml:"), &it.value));
                let children = std::mem::replace(&mut self.nodes, outer);
                self.nodes.push(Node::Element(Element { children, ..copy }));
            }
            _ => self.add(element),
        }
    }
}
