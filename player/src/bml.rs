//! BML blocks in the shell: whom one addresses if it does not say.

use pml_bml::{Realized, Setting};
use pml_encoder::{Encoder, Origin};
use pml_model::{ElementKind, Id, SceneChange};
use pml_schema::xml::Tree;

/// The characters that documents have brought on stage, in that order. It is kept beside the encoder, since the
/// stage itself may not have those documents yet.
#[derive(Clone, Default)]
pub(crate) struct Roll(Vec<Id>);

impl Roll {
    /// One that has the same [`Roll::first`], which is all that blocks depend on.
    pub fn headed_by(first: Option<&str>) -> Roll {
        Roll(Vec::from_iter(first.map(Id::from)))
    }

    pub fn first(&self) -> Option<&str> {
        self.0.first().map(|id| &**id)
    }

    pub fn note_changes(&mut self, changes: &[SceneChange]) {
        for change in changes {
            match change {
                SceneChange::Define(it) | SceneChange::Enter(it) if matches!(it.kind, ElementKind::Character(_)) => {
                    self.enter(&it.id)
                }
                SceneChange::Define(pml_model::Element { id, .. }) | SceneChange::Undefine(id) => {
                    self.0.retain(|own| own != id)
                }
                SceneChange::Enter(_) => {}
            }
        }
    }

    pub fn note_plan(&mut self, plan: &pml_model::Plan) {
        plan.entrances.iter().for_each(|element| self.enter(&element.id));
    }

    fn enter(&mut self, id: &Id) {
        if !self.0.contains(id) {
            self.0.push(id.clone());
        }
    }

    /// A block without a `characterId` is for the first of them, or else for Ada.
    pub fn realize(&self, block: Tree, encoder: &Encoder, origin: &Origin, strict: bool) -> Realized {
        pml_bml::realize(block, &Setting { encoder, origin, character: self.first().unwrap_or("Ada"), strict })
    }
}
