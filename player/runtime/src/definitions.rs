//! All that the encoding of a document depends on.

use std::collections::BTreeMap;
use std::sync::Arc;

use pml_encoder::{Encoder, Feeling};
use pml_messages::{Element, ElementKind, Id, Plan, SceneChange};

/// What affect makes of each character when a document is encoded.
#[derive(Clone, Default)]
pub(crate) struct Demeanours {
    /// Of its gestures.
    pub speeds: Arc<BTreeMap<Id, f32>>,
    /// For its voice.
    pub feelings: Arc<BTreeMap<Id, Feeling>>,
}

/// A snapshot: a clone is cheap, and no later document changes it.
#[derive(Clone)]
pub struct Definitions {
    pub encoder: Encoder,
    /// Those that documents have brought on stage, in that order. The stage may not have those documents yet.
    pub(crate) characters: Arc<Vec<Id>>,
}

impl Definitions {
    pub fn new(encoder: Encoder) -> Definitions {
        Definitions { encoder, characters: Arc::default() }
    }

    /// Whom a BML block is for unless it says. Without one it is for Ada.
    pub(crate) fn first_character(&self) -> Option<&str> {
        self.characters.first().map(|id| &**id)
    }

    pub(crate) fn note_changes(&mut self, changes: &[SceneChange]) {
        for change in changes {
            match change {
                SceneChange::Define(it) | SceneChange::Enter(it) if matches!(it.kind, ElementKind::Character(_)) => {
                    self.enter(&it.id)
                }
                SceneChange::Define(Element { id, .. }) | SceneChange::Undefine(id) if self.characters.contains(id) => {
                    Arc::make_mut(&mut self.characters).retain(|own| own != id)
                }
                SceneChange::Define(_) | SceneChange::Enter(_) | SceneChange::Undefine(_) => {}
            }
        }
    }

    pub(crate) fn note_plan(&mut self, plan: &Plan) {
        plan.entrances.iter().for_each(|element| self.enter(&element.id));
    }

    fn enter(&mut self, id: &Id) {
        if !self.characters.contains(id) {
            Arc::make_mut(&mut self.characters).push(id.clone());
        }
    }
}
