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
    /// A screen without a stand, which takes the shape of its picture.
    Panel,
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
    pub const ALL: [Prop; 10] = [
        Prop::Studio,
        Prop::Screen,
        Prop::Panel,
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
            Prop::Panel => "panel",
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
            Prop::Panel => furniture::panel,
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

    pub fn is_screen(self) -> bool {
        matches!(self, Prop::Screen | Prop::Panel)
    }

    /// Its position and scale when a definition gives no position. A screen is beside whoever stands in the middle of
    /// the stage, or in an upright picture above them.
    pub fn home(self, is_portrait: bool) -> (Vec3, f32) {
        match (self.is_screen(), is_portrait) {
            (true, false) => (Vec3::new(-1.65, 1.4, -0.3), 1.0),
            (true, true) => (Vec3::new(0.0, 2.32, -0.7), 0.7),
            (false, _) => (Vec3::ZERO, 1.0),
        }
    }
}
