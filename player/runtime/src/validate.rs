//! Takes a document that has been read through the encoder. Playing, `encode` and `check` all judge it here.

use pml_bml::{Outline, Setting};
use pml_encoder::{Encoded, Origin};
use pml_messages::{SceneChange, apply_strict, has_errors};
use pml_schema::affect::{AffectMl, Body};
use pml_schema::{Diagnostic, Document, Message, MessageItem, Reading};

use crate::definitions::Definitions;

pub enum Validated {
    Definitions(Vec<SceneChange>),
    Actions(Box<Encoded>),
    /// A BML block, which gets feedback even if it has no plan.
    Block(Option<Box<Encoded>>, Box<Outline>),
    Message(Message),
    /// With what brings on the members of the cast that it needs.
    Affect(AffectMl, Vec<SceneChange>),
    Invalid,
}

impl Validated {
    pub fn encoded(&mut self) -> Option<&mut Encoded> {
        match self {
            Validated::Actions(encoded) | Validated::Block(Some(encoded), _) => Some(encoded),
            _ => None,
        }
    }

    /// Tells `definitions` who comes and goes.
    pub(crate) fn note_characters(&self, definitions: &mut Definitions) {
        match self {
            Validated::Definitions(changes) | Validated::Affect(_, changes) => definitions.note_changes(changes),
            Validated::Actions(encoded) | Validated::Block(Some(encoded), _) => definitions.note_plan(&encoded.plan),
            Validated::Block(None, _) | Validated::Message(_) | Validated::Invalid => {}
        }
    }
}

/// An invalid document leaves `definitions` as they were. With `strict`, warnings are errors.
pub fn validate(
    definitions: &mut Definitions,
    mut reading: Reading,
    origin: &Origin,
    strict: bool,
) -> (Validated, Vec<Diagnostic>) {
    let (validated, diagnostics) = match reading.block.take() {
        Some(block) => {
            let character = definitions.first_character().unwrap_or("Ada");
            let realized =
                pml_bml::realize(*block, &Setting { encoder: &definitions.encoder, origin, character, strict });
            (Validated::Block(realized.encoded.map(Box::new), Box::new(realized.outline)), realized.diagnostics)
        }
        None => validate_document(definitions, reading, origin, strict),
    };
    validated.note_characters(definitions);
    (validated, diagnostics)
}

fn validate_document(
    definitions: &mut Definitions,
    reading: Reading,
    origin: &Origin,
    strict: bool,
) -> (Validated, Vec<Diagnostic>) {
    let mut diagnostics = reading.diagnostics;
    let mut encoder = definitions.encoder.clone();
    let validated = match (reading.document, reading.remainder) {
        (Some(Document::Definitions(document)), _) => {
            let outcome = encoder.define(&document, origin);
            diagnostics.extend(outcome.diagnostics);
            diagnostics.extend(outcome.value.iter().flat_map(|changes| crate::habits::check(&encoder, changes)));
            outcome.value.map(Validated::Definitions)
        }
        (Some(Document::Actions(actions)), _) | (None, Some(actions)) => {
            let outcome = encoder.encode(&actions, origin);
            diagnostics.extend(outcome.diagnostics);
            outcome.value.map(|encoded| Validated::Actions(Box::new(encoded)))
        }
        (Some(Document::Message(message)), _) => {
            diagnostics.extend(message.items.iter().filter_map(check_item));
            Some(Validated::Message(message))
        }
        (Some(Document::Affect(document)), _) => {
            let is_about_feeling = matches!(document.body, Body::Input(_) | Body::Script(_));
            let entrances = if is_about_feeling { encoder.entrances(document.body.characters()) } else { Vec::new() };
            Some(Validated::Affect(document, entrances))
        }
        (None, None) => None,
    };
    diagnostics.sort_by_key(|it| it.location.as_ref().map_or((usize::MAX, 0), |at| (at.line, at.column)));
    apply_strict(&mut diagnostics, strict);
    match validated {
        Some(validated) if !has_errors(&diagnostics) => {
            definitions.encoder = encoder;
            (validated, diagnostics)
        }
        _ => (Validated::Invalid, diagnostics),
    }
}

fn check_item(item: &MessageItem) -> Option<Diagnostic> {
    match item {
        MessageItem::Command(_) | MessageItem::Fact { .. } | MessageItem::Chunk(_) => None,
        _ => Some(Diagnostic::unplaced("only the player sends `<state>`, `<progress>`, `<warning>` and `<pong>`")),
    }
}
