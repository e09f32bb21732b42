//! Writes the words of a speech with their marks, breaks and SSML.

use crate::xml::Element;
use crate::{Ssml, TextPart};

impl Element {
    pub(super) fn with_speech(self, parts: &[TextPart]) -> Element {
        fill(self, &mut parts.iter())
    }
}

/// Takes the parts up to the `Close` of `element`.
fn fill(element: Element, parts: &mut std::slice::Iter<TextPart>) -> Element {
    // Starting with text, even none, keeps the printer from indenting, which would add spaces between marks.
    let mut element = element.with_text("");
    while let Some(part) = parts.next() {
        element = match part {
            TextPart::Words(words) => element.with_text(words),
            TextPart::Mark(id) => element.with_children([Element::new("mark").with("id", id)]),
            TextPart::Break { dur } => element.with_children([Element::new("break").with_some("dur", *dur)]),
            TextPart::Open(ssml) => element.with_children([fill(start_tag(ssml), parts)]),
            TextPart::Close => break,
        };
    }
    element
}

fn start_tag(ssml: &Ssml) -> Element {
    match ssml {
        Ssml::Paragraph => Element::new("p"),
        Ssml::Sentence => Element::new("s"),
        Ssml::Emphasis(level) => Element::new("emphasis").with("level", level),
        Ssml::Prosody(levels) => Element::new("prosody").with_prosody(levels),
        Ssml::Lang(lang) => Element::new("lang").with("lang", lang),
        Ssml::Voice { name, lang } => {
            Element::new("voice").with_some("name", name.as_ref()).with_some("lang", lang.as_ref())
        }
        Ssml::SayAs { interpret_as, format } => {
            Element::new("say-as").with("interpret-as", interpret_as).with_some("format", format.as_ref())
        }
        Ssml::Sub { alias } => Element::new("sub").with("alias", alias),
        Ssml::Phoneme { alphabet, ph } => Element::new("phoneme").with("alphabet", alphabet).with("ph", ph),
    }
}
