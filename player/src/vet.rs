//! Takes a document that has been read through the encoder. Playing, `encode` and `check` all judge it here.

use pml_encoder::{Encoded, Encoder, Origin};
use pml_model::SceneChange;
use pml_schema::{Diagnostic, Document, Message, MessageItem, Reading, Severity};

pub(crate) enum Vetted {
    Definitions(Vec<SceneChange>),
    Actions(Box<Encoded>),
    Message(Message),
    Affect(pml_schema::affect::AffectMl),
}

/// Gives `None` if there is an error, and then leaves `encoder` as it was. With `strict`, warnings are errors.
pub(crate) fn vet(
    encoder: &mut Encoder,
    reading: Reading,
    origin: &Origin,
    strict: bool,
) -> (Option<Vetted>, Vec<Diagnostic>) {
    let mut diagnostics = reading.diagnostics;
    let mut changed = encoder.clone();
    let vetted = match (reading.document, reading.remainder) {
        (Some(Document::Definitions(definitions)), _) => {
            let outcome = changed.define(&definitions, origin);
            diagnostics.extend(outcome.diagnostics);
            diagnostics.extend(outcome.value.iter().flat_map(|changes| crate::liveliness::vet(&changed, changes)));
            outcome.value.map(Vetted::Definitions)
        }
        (Some(Document::Actions(actions)), _) | (None, Some(actions)) => {
            let outcome = changed.encode(&actions, origin);
            diagnostics.extend(outcome.diagnostics);
            outcome.value.map(|encoded| Vetted::Actions(Box::new(encoded)))
        }
        (Some(Document::Message(message)), _) => {
            diagnostics.extend(message.items.iter().filter_map(objection));
            Some(Vetted::Message(message))
        }
        (Some(Document::Affect(document)), _) => Some(Vetted::Affect(document)),
        (None, None) => None,
    };
    diagnostics.sort_by_key(|it| it.location.as_ref().map_or((usize::MAX, 0), |at| (at.line, at.column)));
    if strict {
        diagnostics.iter_mut().for_each(|it| it.severity = Severity::Error);
    }
    let vetted = vetted.filter(|_| !diagnostics.iter().any(Diagnostic::is_error));
    if vetted.is_some() {
        *encoder = changed;
    }
    (vetted, diagnostics)
}

fn objection(item: &MessageItem) -> Option<Diagnostic> {
    match item {
        // A fact is context, which the player is free to make nothing of.
        MessageItem::Command(_) | MessageItem::Fact { .. } => None,
        MessageItem::Chunk(_) => None,
        _ => Some(Diagnostic::unplaced("only the player sends `<state>`, `<progress>`, `<warning>` and `<pong>`")),
    }
}
