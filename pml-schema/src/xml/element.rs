//! The tree.

use std::sync::Arc;

use crate::Span;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Element {
    /// As written, without its prefix.
    pub name: String,
    /// `None` if no declaration covers its prefix, or its lack of one.
    pub namespace: Option<Arc<str>>,
    /// Belongs to someone else's vocabulary: it has a prefix that is not `pml`, not the root's, and does not stand for
    /// the root's namespace.
    pub foreign: bool,
    /// Without namespace declarations and attributes of foreign prefixes.
    pub attributes: Vec<Attribute>,
    /// Those, each with its prefix and with its value as written.
    pub foreign_attributes: Vec<Attribute>,
    pub children: Vec<Node>,
    /// The name in the start tag.
    pub at: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Attribute {
    pub name: String,
    /// Trimmed, with references resolved.
    pub value: String,
    pub name_at: Span,
    pub value_at: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    Element(Element),
    /// Text, CDATA and references up to the next tag. The span starts at the first character that is not a space.
    Text(String, Span),
}

impl Element {
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// Compares its name in any letter case.
    pub fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }

    /// Finds an attribute in any letter case.
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name.eq_ignore_ascii_case(name))
    }

    /// The child elements that are not foreign.
    pub fn elements(&self) -> impl Iterator<Item = &Element> {
        self.all_elements().filter(|child| !child.foreign)
    }

    /// With the foreign ones.
    pub fn all_elements(&self) -> impl Iterator<Item = &Element> {
        self.children.iter().filter_map(|node| match node {
            Node::Element(element) => Some(element),
            Node::Text(..) => None,
        })
    }

    /// Its own text, untrimmed.
    pub fn text(&self) -> String {
        let texts = self.children.iter().filter_map(|node| match node {
            Node::Text(text, _) => Some(text.as_str()),
            Node::Element(_) => None,
        });
        texts.collect()
    }

    /// Adds an attribute.
    pub fn with(mut self, name: &str, value: impl ToString) -> Self {
        let nowhere = Span::default();
        self.attributes.push(Attribute {
            name: name.to_owned(),
            value: value.to_string(),
            name_at: nowhere,
            value_at: nowhere,
        });
        self
    }

    pub fn with_some(self, name: &str, value: Option<impl ToString>) -> Self {
        match value {
            Some(value) => self.with(name, value),
            None => self,
        }
    }

    /// Adds a switch that is off unless written.
    pub fn with_flag(self, name: &str, on: bool) -> Self {
        self.with_some(name, on.then_some(true))
    }

    pub fn with_children(mut self, children: impl IntoIterator<Item = Element>) -> Self {
        self.children.extend(children.into_iter().map(Node::Element));
        self
    }

    pub fn with_text(mut self, text: &str) -> Self {
        self.children.push(Node::Text(text.to_owned(), Span::default()));
        self
    }
}
