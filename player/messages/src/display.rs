//! What a character's affect makes it show.

use std::sync::Arc;

use pml_schema::affect::Vigour;

use crate::{Action, Figure, Id, Plan};

/// Takes over from the character's last display. It has no states, and modes and stops take no notice of it.
#[derive(Clone, Debug)]
pub struct Display {
    pub actor: Id,
    /// The definition that it was encoded for. It is dropped if the character has been defined anew since.
    pub figure: Arc<Figure>,
    /// Faces, complexions and animations, which last for as long as each next display has them too.
    pub emotion: Vec<Action>,
    /// A change of stance. It ends any that is under way.
    pub stance: Option<Plan>,
    pub vigour: Vigour,
}
