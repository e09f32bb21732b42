//! What is on stage, with every file loaded and every name resolved.

use std::sync::Arc;

use pml_characters::Model;
pub use pml_motion::Liveliness;
use pml_motion::{Animation, Expression, Transform};

use crate::{Id, Target};

/// One effect of a definitions document.
#[derive(Clone, Debug)]
pub enum SceneChange {
    /// Replaces any element of the same id.
    Define(Element),
    /// A member of the bundled cast that the document refers to. It appears unless it is on stage.
    Enter(Element),
    Undefine(Id),
}

#[derive(Clone, Debug)]
pub struct Element {
    pub id: Id,
    /// In world space. A character without one takes the next free spot, facing the audience.
    pub placement: Option<Transform>,
    pub kind: ElementKind,
}

#[derive(Clone, Debug)]
pub enum ElementKind {
    Character(Arc<Figure>),
    Object(Arc<Figure>),
    Target,
    /// An image, a video, a sound or a target on a picture. Plans bring it along, and it takes no place on stage.
    Medium,
    /// The camera defined last is the active one.
    Camera(Camera),
    Control(Arc<crate::Control>),
    Decor(Arc<crate::Decor>),
}

/// A model and how it behaves when left alone.
#[derive(Clone, Debug)]
pub struct Figure {
    pub model: Arc<Model>,
    /// Mouth shapes that replace the usual ones, by lower-case ARPAbet phoneme, with their intensity applied.
    pub viseme_overrides: Vec<(String, Arc<Expression>)>,
    pub liveliness: Liveliness,
    /// How much it shows of what it feels: 0 is nothing and 1 is as the rules say.
    pub affect: f32,
    pub display_rules: Arc<pml_schema::affect::DisplayRules>,
    pub habits: Habits,
}

/// What a character's definition says of its own business. The minds read the files.
#[derive(Clone, Debug, Default)]
pub struct Habits {
    pub roam: f32,
    pub repertoire: Option<HabitFile>,
    pub scripts: Option<HabitFile>,
    pub sensors: Vec<pml_schema::Sensor>,
}

#[derive(Clone, Debug)]
pub struct HabitFile {
    pub name: String,
    pub bytes: Arc<[u8]>,
    /// Whether a client has named it, who must learn nothing of its content from a fault.
    pub is_private: bool,
}

/// Animations that play one after another until stopped.
#[derive(Clone, Debug)]
pub struct IdleList {
    pub id: Id,
    pub random: bool,
    /// Held underneath the items for as long as the list runs.
    pub posture: Option<Animation>,
    /// Each with the milliseconds from its start to the start of the next.
    pub items: Vec<(Animation, u32)>,
}

#[derive(Clone, Debug)]
pub struct Camera {
    /// `None` looks at whoever is on stage.
    pub look_at: Option<Target>,
    pub framing: Framing,
    /// Vertical, in degrees.
    pub fov: Option<f32>,
    /// In a narrower picture, a placed camera's view widens so that it keeps its width.
    pub aspect: Option<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Framing {
    /// From the element's placement.
    Placed,
    Shot(Shot),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shot {
    CloseUp,
    Bust,
    Waist,
    Full,
    Group,
}
