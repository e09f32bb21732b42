//! What the player tells the sender of a block.

use std::fmt;

use pml_schema::xml::Element;

use crate::NAMESPACE;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WarningKind {
    ParsingFailure,
    NoSuchTarget,
    ImpossibleToSchedule,
    BehaviorTypeNotSupported,
    CustomBehaviourNotSupported,
    CustomAttributeNotSupported,
    CannotCreateBehavior,
}

impl WarningKind {
    /// As the reference parser spells them, which is both ways.
    fn as_str(self) -> &'static str {
        match self {
            Self::ParsingFailure => "PARSING_FAILURE",
            Self::NoSuchTarget => "NO_SUCH_TARGET",
            Self::ImpossibleToSchedule => "IMPOSSIBLE_TO_SCHEDULE",
            Self::BehaviorTypeNotSupported => "BEHAVIOR_TYPE_NOT_SUPPORTED",
            Self::CustomBehaviourNotSupported => "CUSTOM_BEHAVIOUR_NOT_SUPPORTED",
            Self::CustomAttributeNotSupported => "CUSTOM_ATTRIBUTE_NOT_SUPPORTED",
            Self::CannotCreateBehavior => "CANNOT_CREATE_BEHAVIOR",
        }
    }
}

/// One element of BML feedback. `Display` writes it on one line.
#[derive(Clone, Debug, PartialEq)]
pub struct Feedback(Element);

/// Milliseconds as BML's seconds.
pub(crate) fn seconds(ms: impl Into<f64>) -> String {
    (ms.into().round() / 1000.0).to_string()
}

impl Feedback {
    fn new(element: Element, character: &str) -> Self {
        Self(element.with("characterId", character).with("xmlns", NAMESPACE))
    }

    pub(crate) fn prediction(character: &str, content: Vec<Element>) -> Self {
        Self::new(Element::new("predictionFeedback").with_children(content), character)
    }

    pub(crate) fn block_progress(character: &str, id: String, global_ms: f64) -> Self {
        Self::new(Element::new("blockProgress").with("id", id).with("globalTime", seconds(global_ms)), character)
    }

    pub(crate) fn sync_point_progress(character: &str, id: String, own_ms: f64, global_ms: f64) -> Self {
        let element = Element::new("syncPointProgress").with("id", id).with("time", seconds(own_ms));
        Self::new(element.with("globalTime", seconds(global_ms)), character)
    }

    pub(crate) fn warning(character: &str, id: String, kind: WarningKind, text: &str) -> Self {
        Self::new(Element::new("warningFeedback").with("id", id).with("type", kind.as_str()).with_text(text), character)
    }

    /// `predictionFeedback`, `blockProgress`, `syncPointProgress` or `warningFeedback`.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.0.attribute(name).map(|it| it.value.as_str())
    }

    /// With a prediction's behaviours, or a warning's text.
    #[doc(hidden)]
    pub fn element(&self) -> &Element {
        &self.0
    }
}

impl fmt::Display for Feedback {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.to_line())
    }
}
