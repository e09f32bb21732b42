//! A document as a journal keeps it: its text, and all else that its encoding depends on.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use pml_encoder::{Feeling, Origin};
use pml_messages::Id;
use pml_schema::affect::Emotion;
use pml_schema::xml::Tree;
use pml_schema::{Diagnostic, Keyword, Provenance, Reading, Severity, Source};
use serde::{Deserialize, Serialize};

use super::token::mask_attributes;
use crate::definitions::Demeanours;

#[derive(Deserialize, Serialize)]
pub struct Document {
    /// As written or as generated.
    pub id: String,
    /// What diagnostics call its text.
    pub name: String,
    /// `None` if it is the same as that of the client's last document, as in a file of several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// Which of the text's documents it is, from 0. `None` if there was none to be made out.
    pub index: Option<usize>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_scripts: bool,
    /// What it names files from. `None` is the roots.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub folder: Option<PathBuf>,
    /// Whom a BML block is for, unless it says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub addressee: Option<String>,
    /// What moods made of the speed of gestures.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub speeds: BTreeMap<String, f32>,
    /// What emotions coloured the voices.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    feelings: BTreeMap<String, Felt>,
    /// What was wrong with its bytes or its XML, which the decoded text alone may not show.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    faults: Vec<Fault>,
}

#[derive(Deserialize, Serialize)]
struct Felt {
    emotion: Option<(String, f32)>,
    is_held: bool,
    amount: f32,
}

#[derive(Deserialize, Serialize)]
struct Fault {
    is_error: bool,
    message: String,
    help: Option<String>,
    /// Line and column.
    at: Option<[usize; 2]>,
}

impl Document {
    /// `last` is the text of the client's last document, and becomes this one's. Script files have no `origin`.
    pub(crate) fn new(
        id: &str,
        provenance: &Provenance,
        origin: Option<&Origin>,
        last: &mut Option<Source>,
    ) -> Document {
        let Provenance { source, index, faults } = provenance;
        let is_same = last.replace(source.clone()).is_some_and(|last| std::ptr::eq(last.text(), source.text()));
        let fault = |it: &Diagnostic| Fault {
            is_error: it.is_error(),
            message: it.message.clone(),
            help: it.help.clone(),
            at: it.location.as_ref().map(|at| [at.line, at.column]),
        };
        Document {
            id: id.into(),
            name: source.name().into(),
            text: (!is_same).then(|| mask_attributes(source.text())),
            index: *index,
            is_scripts: origin.is_none(),
            folder: origin.and_then(Origin::free_folder).map(Into::into),
            addressee: None,
            speeds: BTreeMap::new(),
            feelings: BTreeMap::new(),
            faults: faults.iter().map(fault).collect(),
        }
    }

    pub(crate) fn note_feelings(&mut self, feelings: &BTreeMap<Id, Feeling>) {
        for (id, &Feeling { emotion, is_held, amount }) in feelings.iter().filter(|(_, it)| **it != Feeling::default())
        {
            let emotion = emotion.map(|(emotion, intensity)| (emotion.to_string(), intensity));
            self.feelings.insert(id.to_string(), Felt { emotion, is_held, amount });
        }
    }

    pub(crate) fn demeanours(&self) -> Demeanours {
        let feeling = |&Felt { ref emotion, is_held, amount }: &Felt| {
            let emotion = emotion.as_ref().and_then(|(name, intensity)| Some((Emotion::from_word(name)?, *intensity)));
            Feeling { emotion, is_held, amount }
        };
        Demeanours {
            speeds: Arc::new(self.speeds.iter().map(|(id, it)| (id.as_str().into(), *it)).collect()),
            feelings: Arc::new(self.feelings.iter().map(|(id, it)| (id.as_str().into(), feeling(it))).collect()),
        }
    }

    /// `trees` are those of its text, which is `source`.
    pub(crate) fn reading(&self, source: &Source, trees: &[Tree]) -> Reading {
        let diagnostic = |fault: &Fault| {
            let mut placed = Diagnostic::error(source, 0..0, &fault.message);
            let location = placed.location.take().zip(fault.at).map(|(mut location, [line, column])| {
                (location.line, location.column) = (line, column);
                location
            });
            let severity = if fault.is_error { Severity::Error } else { Severity::Warning };
            Diagnostic { severity, help: fault.help.clone(), location, ..placed }
        };
        let root = self.index.and_then(|index| trees.get(index)?.root.clone());
        let diagnostics = self.faults.iter().map(diagnostic).collect();
        Reading::of(self.id.clone(), Tree { source: source.clone(), root, diagnostics })
    }

    pub(super) fn error(&self) -> Option<&'static str> {
        self.speeds.values().any(|speed| !(0.1..=10.0).contains(speed)).then_some("`speeds` must be from 0.1 to 10")
    }
}
