//! A block that has been read: its behaviours as PML actions, its timing as written, and what is wrong with it.

use pml_schema::xml::Element;
use pml_schema::{BodyAction, Bound, Diagnostic, Keyword, Mode, Name, Severity, Source, Span};

use crate::WarningKind;

/// A behaviour's sync points: each by its name in BML, and in PML.
pub(crate) type Points = &'static [(&'static str, &'static str)];

pub(crate) const ENDS: Points = &[("start", "start"), ("end", "end")];
pub(crate) const HELD: Points = &[("start", "start"), ("ready", "ready"), ("relax", "relax"), ("end", "end")];
pub(crate) const FACIAL: Points = &[("start", "start"), ("attackPeak", "ready"), ("relax", "relax"), ("end", "end")];
pub(crate) const GESTURAL: Points = &[
    ("start", "start"),
    ("ready", "ready"),
    ("strokeStart", "strokeStart"),
    ("stroke", "stroke"),
    ("strokeEnd", "strokeEnd"),
    ("relax", "relax"),
    ("end", "end"),
];

/// Whether two names are the same but for case, `_` and `-`.
pub(crate) fn is_same_word(a: &str, b: &str) -> bool {
    let letters = |text| str::bytes(text).filter(|byte| !b"-_".contains(byte)).map(|byte| byte.to_ascii_lowercase());
    letters(a).eq(letters(b))
}

#[derive(Default)]
pub(crate) struct Behaviour {
    pub id: String,
    pub at: Span,
    pub is_required: bool,
    pub points: Points,
    /// The ids of a speech's `<sync>` elements.
    pub marks: Vec<String>,
    /// Its sync attributes: the PML name of a point, and when that falls.
    pub ties: Vec<(String, Name)>,
    /// The first has the behaviour's id and all its points. None are left once it is dropped.
    pub actions: Vec<Element>,
    /// What stands in for the first action should that fail; the best last.
    pub fallbacks: Vec<Element>,
    /// What a prediction says of it, apart from its id, its words and its times.
    pub echo: Element,
}

impl Behaviour {
    pub fn is_dropped(&self) -> bool {
        self.actions.is_empty()
    }

    /// Whether it has a body action, whose length and feasibility only the stage can tell.
    pub(crate) fn moves_body(&self) -> bool {
        self.actions.iter().any(|action| BodyAction::from_word(&action.name).is_some())
    }

    /// The PML name of one of its points.
    pub fn point(&self, name: &str) -> Option<&str> {
        let mark = || pml_schema::find_name(name, self.marks.iter().map(String::as_str)).map(|it| &*self.marks[it]);
        mark().or_else(|| self.points.iter().find(|(own, _)| is_same_word(own, name)).map(|(_, pml)| *pml))
    }
}

/// A `<synchronize>`, `<before>` or `<after>`.
pub(crate) struct Constraint {
    pub id: String,
    pub is_required: bool,
    /// How the other references stand to the first.
    pub bound: Bound,
    pub references: Vec<Name>,
}

pub(crate) struct Fault {
    pub kind: WarningKind,
    pub diagnostic: Diagnostic,
}

pub(crate) struct Warning {
    /// The id of a behaviour or constraint; `None` is the block.
    pub subject: Option<String>,
    pub kind: WarningKind,
    pub diagnostic: Diagnostic,
}

/// The block cannot play, and its warnings say why.
pub(crate) struct Cancelled;

#[derive(Default)]
pub(crate) struct Block {
    pub id: String,
    pub at: Span,
    pub character: Name,
    pub mode: Mode,
    pub source: Source,
    pub behaviours: Vec<Behaviour>,
    pub constraints: Vec<Constraint>,
    pub warnings: Vec<Warning>,
}

impl Block {
    pub fn fault(&self, kind: WarningKind, at: Span, message: impl Into<String>) -> Fault {
        Fault { kind, diagnostic: Diagnostic::error(&self.source, at, message) }
    }

    /// Notes a fault that the block plays on with. `outcome` says what comes of it.
    pub(crate) fn tolerate(&mut self, subject: Option<&str>, Fault { kind, diagnostic }: Fault, outcome: &str) {
        let diagnostic = diagnostic.tolerated(outcome);
        self.warnings.push(Warning { subject: subject.map(str::to_owned), kind, diagnostic });
    }

    pub(crate) fn cancel(&mut self, subject: Option<&str>, Fault { kind, diagnostic }: Fault) -> Cancelled {
        let outcome =
            if subject.is_some() { "it is required, so the block is cancelled" } else { "the block is cancelled" };
        let diagnostic = Diagnostic { severity: Severity::Error, ..diagnostic.tolerated(outcome) };
        self.warnings.push(Warning { subject: subject.map(str::to_owned), kind, diagnostic });
        Cancelled
    }

    /// Leaves out a part of the block, which must not be a required one.
    pub fn leave_out(&mut self, subject: &str, is_required: bool, fault: Fault) -> Result<(), Cancelled> {
        if is_required {
            return Err(self.cancel(Some(subject), fault));
        }
        self.tolerate(Some(subject), fault, &format!("`{subject}` is dropped"));
        Ok(())
    }

    pub(crate) fn drop_behaviour(&mut self, index: usize, fault: Fault) -> Result<(), Cancelled> {
        let behaviour = &mut self.behaviours[index];
        behaviour.actions.clear();
        // Otherwise its times still hold for what refers to it.
        if fault.kind == WarningKind::ImpossibleToSchedule {
            behaviour.ties.clear();
        }
        let (id, is_required) = (behaviour.id.clone(), behaviour.is_required);
        self.leave_out(&id, is_required, fault)
    }
}
