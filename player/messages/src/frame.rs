//! Everything that one picture shows. The stage refills one `Frame` in place, so that a steady frame allocates nothing.

use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3};
use pml_characters::{Complexion, Model};

use crate::{Id, Picture, Screening};

/// One moment of the stage.
#[derive(Clone, Debug, Default)]
pub struct Frame {
    /// The stage clock.
    pub time_ms: f64,
    pub view: View,
    /// A plain colour (sRGB, 0 to 1) in place of the backdrop.
    #[doc(hidden)]
    pub background: Option<[f32; 3]>,
    /// Nothing at all in place of the backdrop.
    #[doc(hidden)]
    pub is_transparent: bool,
    #[doc(hidden)]
    pub backdrop: Backdrop,
    /// Present with [`Backdrop::Picture`].
    #[doc(hidden)]
    pub picture: Option<Picture>,
    /// `None` is the usual one, for both.
    #[doc(hidden)]
    pub lighting: Option<crate::Lighting>,
    #[doc(hidden)]
    pub theme: Option<Arc<crate::Theme>>,
    #[doc(hidden)]
    pub instances: Vec<Instance>,
    /// Until these have been decoded, their canvases' pictures are the videos' first frames.
    #[doc(hidden)]
    pub screenings: Vec<Screening>,
    /// Where each element is heard from, in world space.
    #[doc(hidden)]
    pub emitters: Vec<(Id, Vec3)>,
    pub subtitles: Vec<Subtitle>,
    /// In order of definition.
    #[doc(hidden)]
    pub controls: Vec<crate::ShownControl>,
}

impl Frame {
    /// The nearest character or object that `view` shows at `pixel`, in a picture of `size`.
    #[doc(hidden)]
    pub fn pick(&self, view: View, pixel: Vec2, size: Vec2) -> Option<Id> {
        let forward = (view.look_at - view.position).normalize_or(Vec3::NEG_Z);
        let right = forward.with_y(0.0).normalize_or(Vec3::NEG_Z).cross(Vec3::Y);
        let offset = (2.0 * pixel - size) / size.y * (view.fov / 2.0).tan();
        let direction = forward + right * offset.x - right.cross(forward) * offset.y;
        let hits = self
            .instances
            .iter()
            .filter_map(|it| Some((it.model.hit(&it.world_from_node, view.position, direction)?, it)));
        hits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, instance)| instance.id.clone())
    }
}

/// What lies behind every instance.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Backdrop {
    /// A floor that melts into a wall.
    #[default]
    Seamless,
    /// A bundled room, with its `world_from_room`.
    Room(crate::Room, Affine3A),
    /// The frame's picture, which fills the view. With its mean colour in sRGB, or that of a video's first frame.
    Picture(Vec3),
}

/// Where the picture is taken from, in world space. Y is up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    pub position: Vec3,
    pub look_at: Vec3,
    /// Vertical, in radians.
    pub fov: f32,
}

impl Default for View {
    fn default() -> Self {
        View { position: Vec3::new(0.0, 1.45, 3.0), look_at: Vec3::new(0.0, 1.3, 0.0), fov: 0.45 }
    }
}

/// One visible character or object.
#[derive(Clone, Debug)]
pub struct Instance {
    pub id: Id,
    pub model: Arc<Model>,
    pub is_character: bool,
    /// For each node of the model's skeleton.
    pub world_from_node: Vec<Affine3A>,
    /// For each of the model's morphs.
    pub morph_weights: Vec<f32>,
    /// What its canvas shows in place of its own material.
    pub picture: Option<Picture>,
    /// Those showing, each with a weight from 0 to 1.
    pub complexions: Vec<(Arc<Complexion>, f32)>,
    /// For how long its tears have been running; 0 without any.
    pub weeping_ms: f32,
}

impl Instance {
    /// It is not drawn until its nodes are placed.
    pub fn new(id: Id, model: Arc<Model>, is_character: bool) -> Instance {
        let (world_from_node, morph_weights, complexions) = Default::default();
        Instance {
            id,
            model,
            is_character,
            world_from_node,
            morph_weights,
            picture: None,
            complexions,
            weeping_ms: 0.0,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Subtitle {
    pub speaker: Id,
    pub text: Arc<str>,
}
