//! `<background>`, `<lighting>` and `<theme>`: how the stage looks, apart from what stands on it.

use crate::names::keywords;
use crate::{Anchor, Name};

/// sRGB with straight alpha.
pub type Rgba = [u8; 4];

#[derive(Clone, Debug, PartialEq)]
pub struct DecorDefinition {
    pub visible: Option<bool>,
    pub kind: DecorKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum DecorKind {
    Background(BackgroundDefinition),
    Lighting(LightingDefinition),
    Theme(ThemeDefinition),
}

#[derive(Clone, Debug, PartialEq)]
pub enum BackgroundDefinition {
    /// A picture, a video or a bundled room.
    Src(Name),
    Colour([u8; 3]),
}

keywords!(
    /// What `builtin:` names as a background.
    Room { Studio = "studio", Office = "office", Library = "library", Plain = "plain" }
);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LightingDefinition {
    pub look: Option<LightingLook>,
    /// An equirectangular picture.
    pub environment: Option<Name>,
    /// Turns the environment, in degrees.
    pub yaw: Option<f32>,
    pub intensity: Option<f32>,
    pub lamps: Vec<LampDefinition>,
}

keywords!(LightingLook {
    Studio = "studio",
    Soft = "soft",
    Flat = "flat",
    Daylight = "daylight",
    Evening = "evening",
    Dramatic = "dramatic",
});

#[derive(Clone, Debug, PartialEq)]
pub struct LampDefinition {
    pub kind: LampKind,
    /// Degrees to the camera's right, and up.
    pub yaw: Option<f32>,
    pub pitch: Option<f32>,
    pub colour: Option<[u8; 3]>,
    pub intensity: Option<f32>,
}

keywords!(LampKind { Key = "key", Fill = "fill", Rim = "rim" });

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ThemeDefinition {
    pub controls: TextStyle,
    pub accent: Option<[u8; 3]>,
    pub font: Option<Name>,
    /// The rows of letters on the screen's keyboard, between spaces, or `none`.
    pub keyboard: Option<String>,
    pub subtitles: Option<TextStyle>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TextStyle {
    pub colour: Option<[u8; 3]>,
    pub background: Option<Rgba>,
    /// A factor on the usual size.
    pub size: Option<f32>,
    pub place: Option<Anchor>,
}
