//! The text of one root to a tree, through quick-xml. The splitter has already checked that its tags nest.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use quick_xml::events::attributes::AttrError;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion, escape};

use super::{Attribute, Element, Node};
use crate::diagnostic::brief;
use crate::{Diagnostic, Source, limits};

const ENTITY_HELP: &str = "write `&amp;` for an ampersand; no entities but lt, gt, amp, apos and quot are expanded";

struct Parser<'a> {
    source: &'a Source,
    /// The prefix and the namespace of the root.
    root: Option<(String, Option<Arc<str>>)>,
    /// What each prefix stands for, the innermost last. The default namespace has the empty prefix.
    namespaces: HashMap<String, Vec<Arc<str>>>,
    errors: Vec<Diagnostic>,
}

/// `wrapper` is the `<pml>` around the root, whose namespaces hold in it.
pub(super) fn parse(
    source: &Source,
    range: Range<usize>,
    wrapper: Option<&Element>,
) -> (Option<Element>, Vec<Diagnostic>) {
    let mut parser = Parser::new(source);
    for attribute in wrapper.iter().flat_map(|wrapper| &wrapper.foreign_attributes) {
        parser.declare(&attribute.name, &attribute.value);
    }
    let mut reader = Reader::from_str(&source.text()[range.clone()]);
    let config = reader.config_mut();
    (config.check_end_names, config.expand_empty_elements, config.allow_dangling_amp) = (false, true, true);
    let mut open: Vec<Element> = Vec::new();
    loop {
        let start = range.start + reader.buffer_position() as usize;
        let event = reader.read_event();
        let at = start..range.start + reader.buffer_position() as usize;
        match event {
            Ok(Event::Start(tag)) => open.push(parser.element(&tag, start + 1)),
            Ok(Event::End(_)) => match (open.pop(), open.last_mut()) {
                (Some(element), Some(parent)) => {
                    for prefix in element.foreign_attributes.iter().filter_map(|it| declared_prefix(&it.name)) {
                        parser.namespaces.get_mut(prefix).and_then(Vec::pop);
                    }
                    parent.children.push(Node::Element(element));
                }
                (root, _) => return (root, parser.errors),
            },
            Ok(Event::Text(text)) if text.starts_with('&') => {
                parser.entity_error(start..start + 1, "a lone `&`".into())
            }
            Ok(Event::Text(text)) => parser.text(&mut open, &text.xml10_content(), at),
            Ok(Event::CData(text)) => parser.text(&mut open, &text.xml10_content(), at),
            Ok(Event::GeneralRef(name)) => match escape::unescape(&source.text()[at.clone()]) {
                Ok(text) => parser.text(&mut open, &text, at),
                Err(_) => parser.entity_error(at, format!("unknown entity `&{};`", brief(&name))),
            },
            Ok(Event::Eof) => {
                parser.error(at, "the document is not closed".into());
                break;
            }
            Ok(_) => {}
            Err(error) => {
                parser.error(at, format!("malformed XML: {error}"));
                break;
            }
        }
    }
    (open.into_iter().next(), parser.errors)
}

/// The name and leading attributes of a root whose document, or whose own tag, is broken.
pub(super) fn start_tag_only(source: &Source, range: Range<usize>) -> Option<Element> {
    let text = source.text().get(range.start..source.text().floor_char_boundary(range.end))?.strip_prefix('<')?;
    let content = text.split(['<', '>']).next()?.trim_end_matches('/');
    let name =
        content.split(|c: char| c.is_ascii_whitespace()).next().filter(|name| name.starts_with(char::is_alphabetic))?;
    Some(Parser::new(source).element(&BytesStart::from_content(content, name.len()), range.start + 1))
}

/// The prefix that an attribute of this name binds to a namespace.
fn declared_prefix(name: &str) -> Option<&str> {
    let (keyword, prefix) = name.split_once(':').unwrap_or((name, ""));
    keyword.eq_ignore_ascii_case("xmlns").then_some(prefix)
}

impl<'a> Parser<'a> {
    fn new(source: &'a Source) -> Self {
        Self { source, root: None, namespaces: HashMap::new(), errors: Vec::new() }
    }

    fn declare(&mut self, attribute: &str, value: &str) {
        if let Some(prefix) = declared_prefix(attribute) {
            self.namespaces.entry(prefix.into()).or_default().push(value.trim().into());
        }
    }

    fn error(&mut self, at: Range<usize>, message: String) {
        if self.errors.len() < limits::DIAGNOSTICS {
            self.errors.push(Diagnostic::error(self.source, at, message));
        }
    }

    fn entity_error(&mut self, at: Range<usize>, message: String) {
        if self.errors.len() < limits::DIAGNOSTICS {
            self.errors.push(Diagnostic::error(self.source, at, message).with_help(ENTITY_HELP));
        }
    }

    fn text(&self, open: &mut [Element], text: &str, at: Range<usize>) {
        let Some(parent) = open.last_mut() else { return };
        let written = &self.source.text()[at.clone()];
        let visible = (!text.trim().is_empty()).then(|| at.end - written.trim_start().len()..at.end);
        let visible = visible.map(Into::into).unwrap_or_default();
        match parent.children.last_mut() {
            Some(Node::Text(earlier, earlier_at)) => {
                earlier.push_str(text);
                *earlier_at = if earlier_at.range().is_some() { *earlier_at } else { visible };
            }
            _ => parent.children.push(Node::Text(text.to_owned(), visible)),
        }
    }

    /// The local part of a name, its namespace, and whether it is foreign.
    fn split<'n>(&mut self, name: &'n str) -> (&'n str, Option<Arc<str>>, bool) {
        let (prefix, local) = name.split_once(':').unwrap_or(("", name));
        let namespace = self.namespaces.get(prefix).and_then(|all| all.last()).cloned();
        let (root_prefix, root_namespace) = self.root.get_or_insert_with(|| (prefix.to_owned(), namespace.clone()));
        let is_ours = ["", "pml", root_prefix].iter().any(|ours| ours.eq_ignore_ascii_case(prefix))
            || namespace.is_some() && namespace == *root_namespace;
        (local, namespace, !is_ours)
    }

    /// `start` is where the tag's name begins in the source.
    fn element(&mut self, tag: &BytesStart, start: usize) -> Element {
        let written = tag.name().0;
        for attribute in tag.attributes().with_checks(false).take(limits::ATTRIBUTES).flatten() {
            self.declare(attribute.key.0, &attribute.value);
        }
        let (name, namespace, foreign) = self.split(written);
        let at = start..start + written.len();
        let mut element = Element { namespace, foreign, at: at.clone().into(), ..Element::new(name) };
        // quick-xml hands out slices of the tag, which is all it tells of their place.
        let place = |part: &str| {
            let from = start + (part.as_ptr() as usize).saturating_sub(tag.as_ptr() as usize).min(tag.len());
            from..from + part.len()
        };
        for (index, attribute) in tag.attributes().with_checks(false).enumerate() {
            if index == limits::ATTRIBUTES {
                self.error(at, format!("more than the limit of {} attributes on an element", limits::ATTRIBUTES));
                break;
            }
            let attribute = match attribute {
                Ok(attribute) => attribute,
                Err(error) => {
                    let (offset, message) = explain(&error);
                    self.error(start + offset..start + offset + 1, message.into());
                    continue;
                }
            };
            let (name_at, value_at) = (place(attribute.key.0), place(&attribute.value));
            let (name, _, foreign) = self.split(attribute.key.0);
            if foreign || declared_prefix(attribute.key.0).is_some() {
                let (name, value) = (attribute.key.0.to_owned(), attribute.value.trim().to_owned());
                let (name_at, value_at) = (name_at.into(), value_at.into());
                element.foreign_attributes.push(Attribute { name, value, name_at, value_at });
                continue;
            }
            match attribute.normalized_value(XmlVersion::Implicit1_0) {
                Ok(_) if element.attribute(name).is_some() => {
                    self.error(name_at, format!("the attribute `{}` is given twice", brief(name)));
                }
                Ok(value) => element.attributes.push(Attribute {
                    name: name.to_owned(),
                    value: value.trim().to_owned(),
                    name_at: name_at.into(),
                    value_at: value_at.into(),
                }),
                Err(_) => self.entity_error(value_at, format!("a lone `&` or unknown entity in `{}`", brief(name))),
            }
        }
        element
    }
}

fn explain(error: &AttrError) -> (usize, &'static str) {
    match *error {
        AttrError::ExpectedName(at) => (at, "expected the name of an attribute"),
        AttrError::ExpectedEq(at) => (at, "expected `=` and a value after the attribute's name"),
        AttrError::ExpectedValue(at) => (at, "expected a value after `=`"),
        AttrError::UnquotedValue(at) => (at, "an attribute's value needs straight quotes around it"),
        AttrError::ExpectedQuote(at, _) => (at, "the attribute's value has no closing quote"),
        AttrError::Duplicated(at, _) => (at, "this attribute is given twice"),
    }
}
