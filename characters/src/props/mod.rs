//! The bundled set and furniture, built in code when first asked for.

mod belongings;
mod builder;
mod furniture;

use std::sync::{Arc, OnceLock};

use glam::Vec3;

use crate::Model;

/// Each faces +Z.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Prop {
    /// Its model has no triangles: the renderer paints it behind everything else.
    Studio,
    /// Its origin is the middle of the picture, and its bounds leave out the stand.
    Screen,
    Desk,
    Chair,
    Plant,
    Book,
    Quill,
    Pen,
    Glasses,
}

static MODELS: [OnceLock<Arc<Model>>; Prop::ALL.len()] = [const { OnceLock::new() }; Prop::ALL.len()];

impl Prop {
    pub const ALL: [Prop; 9] = [
        Prop::Studio,
        Prop::Screen,
        Prop::Desk,
        Prop::Chair,
        Prop::Plant,
        Prop::Book,
        Prop::Quill,
        Prop::Pen,
        Prop::Glasses,
    ];
    /// The screen's node that holds the foot of its stand. Moving it up or down changes the length of the legs.
    pub(crate) const SCREEN_FOOT: usize = 1;

    pub fn name(self) -> &'static str {
        match self {
            Prop::Studio => "studio",
            Prop::Screen => "screen",
            Prop::Desk => "desk",
            Prop::Chair => "chair",
            Prop::Plant => "plant",
            Prop::Book => "book",
            Prop::Quill => "quill",
            Prop::Pen => "pen",
            Prop::Glasses => "glasses",
        }
    }

    /// The prop of this name, in any letter case.
    pub fn from_name(name: &str) -> Option<Prop> {
        Self::ALL.into_iter().find(|prop| prop.name().eq_ignore_ascii_case(name))
    }

    /// The prop whose [`Prop::model`] this is.
    pub fn of(model: &Arc<Model>) -> Option<Prop> {
        Self::ALL.into_iter().find(|&prop| MODELS[prop as usize].get().is_some_and(|own| Arc::ptr_eq(own, model)))
    }

    pub fn model(self) -> Arc<Model> {
        let build = match self {
            Prop::Studio => furniture::studio,
            Prop::Screen => furniture::screen,
            Prop::Desk => furniture::desk,
            Prop::Chair => furniture::chair,
            Prop::Plant => belongings::plant,
            Prop::Book => belongings::book,
            Prop::Quill => belongings::quill,
            Prop::Pen => belongings::pen,
            Prop::Glasses => belongings::glasses,
        };
        MODELS[self as usize].get_or_init(|| Arc::new(build())).clone()
    }

    /// Where it stands when a definition gives no position.
    pub fn home(self) -> Vec3 {
        if self == Prop::Screen { Vec3::new(0.0, furniture::SCREEN_HEIGHT, -2.0) } else { Vec3::ZERO }
    }
}
