//! `<speech>`: its text, and the richer descriptions that take its place, which are SSML and recordings.

use pml_schema::xml::{self, Element, Node};
use pml_schema::{Name, Source, Span, read_number};

use super::fields::{Fields, Result, with_placed};
use crate::WarningKind::*;
use crate::block::Behaviour;
use crate::lexemes;

/// SSML's strengths of a break, in milliseconds.
const BREAKS: &[(&str, u32)] =
    &[("none", 0), ("x-weak", 100), ("weak", 250), ("medium", 500), ("strong", 800), ("x-strong", 1200)];
const PROSODY: [&str; 4] = ["pitch", "range", "rate", "volume"];
/// Elements whose content is not to be spoken.
const UNSPOKEN: [&str; 5] = ["description", "desc", "meta", "metadata", "lexicon"];

/// What is said, as PML's `<text>` holds it.
#[derive(Default)]
struct Wording {
    nodes: Vec<Node>,
    marks: Vec<String>,
    /// From a `<sync>` that has a `ref`.
    ties: Vec<(String, Name)>,
    has_partial_prosody: bool,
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
            let root = parsed(description);
            let (mut wording, mut prosody) = (Wording::default(), Vec::new());
            wording.add(within_prosody(&root, &mut prosody, description.at, fields));
            if let Some(lost) = plain.marks.iter().find(|mark| !wording.marks.contains(mark)) {
                fields.warn(description.at, format!("this SSML has no mark `{lost}`"), "it is passed over");
                continue;
            }
            if wording.has_partial_prosody {
                fields.warn(description.at, "a `<prosody>` holds only part of the speech".into(), "it is ignored");
            }
            choices.push(prosody.into_iter().fold(speak(&wording), |speak, (name, level)| speak.with(name, level)));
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

/// The innermost element that holds the whole speech. On the way there, gathers the levels of each `<prosody>`.
fn within_prosody<'e>(
    element: &'e Element,
    levels: &mut Vec<(&'static str, String)>,
    at: Span,
    fields: &mut Fields,
) -> &'e Element {
    let mut all = element.all_elements();
    let (Some(only), None, "") = (all.next(), all.next(), element.text().trim()) else { return element };
    if !["speak", "prosody", "voice", "p", "s"].iter().any(|name| only.is(name)) {
        return element;
    }
    for (name, written) in PROSODY.into_iter().filter_map(|name| Some((name, only.given(name)?))) {
        levels.retain(|(own, _)| *own != name);
        match level(name, &written.value) {
            Some(level) => levels.push((name, level)),
            None => fields.warn(at, format!("the voice cannot take the {name} `{}`", written.value), "it is ignored"),
        }
    }
    within_prosody(only, levels, at, fields)
}

/// One of SSML's values as PML's: a keyword, or a percentage.
fn level(name: &str, value: &str) -> Option<String> {
    let in_unit = |unit: &str| read_number(value.strip_suffix(unit)?);
    let factor = match (in_unit("st"), in_unit("dB"), read_number(value)) {
        (Some(semitones), ..) => (semitones / 12.0).exp2(),
        (_, Some(decibels), _) => 10_f64.powf(decibels / 20.0),
        (.., Some(factor)) if name == "rate" => factor,
        (.., Some(percent)) if name == "volume" && !value.starts_with(['+', '-']) => percent / 100.0,
        _ => return (in_unit("%").is_some() || value.starts_with(char::is_alphabetic)).then(|| value.to_owned()),
    };
    Some(format!("{}%", (100.0 * factor).round()))
}

impl Wording {
    fn say(&mut self, words: &str) {
        self.nodes.push(Node::Text(words.to_owned(), Span::default()));
    }

    fn add(&mut self, parent: &Element) {
        for node in &parent.children {
            match node {
                Node::Text(words, _) => self.say(words),
                Node::Element(child) if UNSPOKEN.iter().any(|name| child.is(name)) => {}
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
            "break" => {
                let by_strength = value("strength").and_then(|it| lexemes::find(BREAKS, it)).map(|ms| ms.to_string());
                let dur = value("time").map(str::to_owned).or(by_strength);
                self.nodes.push(Node::Element(Element::new("break").with_some("dur", dur)));
            }
            "sub" if value("alias").is_some() => self.say(value("alias").unwrap_or_default()),
            "say-as" if value("interpret-as").is_some_and(|it| ["characters", "spell-out", "digits"].contains(&it)) => {
                let text = element.text().to_uppercase();
                let letters: Vec<_> = text.chars().filter(|it| !it.is_whitespace()).map(String::from).collect();
                self.say(&letters.join(" "));
            }
            "s" | "p" => {
                self.add(element);
                let last = self.nodes.iter().rev().find_map(|node| match node {
                    Node::Text(words, _) => words.trim_end().chars().next_back(),
                    Node::Element(_) => None,
                });
                self.say(if last.is_some_and(char::is_alphanumeric) { ". " } else { " " });
            }
            name => {
                self.has_partial_prosody |= name == "prosody";
                self.add(element);
            }
        }
    }
}
