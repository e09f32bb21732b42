//! Backgrounds, lighting and themes. Of each kind, the one that was defined or shown last is in force.

use std::sync::Arc;

use glam::Vec3;
pub use pml_schema::{Rgba, Room};

use crate::{Anchor, Id, Picture, Video};

#[derive(Debug)]
pub struct Decor {
    pub id: Id,
    /// When it is defined.
    pub is_visible: bool,
    pub kind: DecorKind,
    pub held: crate::Held,
}

#[derive(Debug)]
pub enum DecorKind {
    Background(Background),
    Lighting(Lighting),
    Theme(Arc<Theme>),
}

#[derive(Debug)]
pub enum Background {
    Room(Room),
    /// An image, one pixel of a plain colour, or a video with its first frame.
    Picture(Picture, Option<Arc<Video>>),
}

/// Directions are in studio space, which turns with the camera about the vertical: x is to its right, y up, and z toward
/// it. Colours are linear, and are what a white surface gives back.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lighting {
    /// Key, fill and rim.
    pub lamps: [Lamp; 3],
    /// The light of the surroundings from above and from below, and how much more comes from the right than the left.
    pub ceiling: Vec3,
    pub ground: Vec3,
    pub sideways: Vec3,
    /// Light from behind the stage, on top of this share of the backdrop's.
    pub behind: Vec3,
    pub spill: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lamp {
    /// A unit vector toward it.
    pub direction: Vec3,
    pub colour: Vec3,
}

impl Lamp {
    /// `yaw` is in degrees to the camera's right, and `pitch` in degrees up.
    pub fn new(yaw: f32, pitch: f32, colour: impl Into<Vec3>) -> Lamp {
        // Straight up or down, its shadows would have no direction.
        let (yaw, pitch) = (yaw.to_radians(), pitch.clamp(-88.0, 88.0).to_radians());
        let direction = Vec3::new(yaw.sin() * pitch.cos(), pitch.sin(), yaw.cos() * pitch.cos());
        Lamp { direction, colour: colour.into() }
    }

    /// Its yaw and its pitch.
    pub fn angles(&self) -> [f32; 2] {
        [self.direction.x.atan2(self.direction.z), self.direction.y.asin()].map(f32::to_degrees)
    }
}

impl Default for Lighting {
    /// The renderer's `lighting.wgsl` has the same numbers as constants.
    fn default() -> Lighting {
        Lighting {
            lamps: [
                Lamp::new(-36.0, 29.0, [1.02, 0.95, 0.86]),
                Lamp::new(48.0, 4.0, [0.17, 0.185, 0.215]),
                Lamp::new(132.0, 30.0, [0.78, 0.76, 0.72]),
            ],
            ceiling: Vec3::new(0.225, 0.23, 0.245),
            ground: Vec3::new(0.105, 0.085, 0.07),
            sideways: Vec3::ZERO,
            behind: Vec3::ZERO,
            spill: 1.0,
        }
    }
}

/// How controls and subtitles look.
#[derive(Debug, PartialEq)]
pub struct Theme {
    pub palette: Palette,
    /// A factor on the usual size of controls.
    pub size: f32,
    /// For controls that name none.
    pub place: Option<Anchor>,
    /// A TrueType or OpenType file that has been checked.
    pub font: Option<Arc<Vec<u8>>>,
    /// The rows of letters on the screen's keyboard, between spaces. Empty if there is to be none.
    pub keyboard: std::borrow::Cow<'static, str>,
    pub subtitles: SubtitleStyle,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Palette<Colour = Rgba> {
    pub card: Colour,
    pub rule: Colour,
    pub button: Colour,
    pub hovered: Colour,
    pub ink: Colour,
    pub faint: Colour,
    pub accent: Colour,
    /// Text in the accent's colour, or in plain ink where that could not be read.
    pub accent_ink: Colour,
    /// Text on the accent.
    pub on_accent: Colour,
}

impl Palette {
    pub fn map<T>(self, convert: impl Fn(Rgba) -> T) -> Palette<T> {
        Palette {
            card: convert(self.card),
            rule: convert(self.rule),
            button: convert(self.button),
            hovered: convert(self.hovered),
            ink: convert(self.ink),
            faint: convert(self.faint),
            accent: convert(self.accent),
            accent_ink: convert(self.accent_ink),
            on_accent: convert(self.on_accent),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SubtitleStyle {
    pub plate: Rgba,
    pub ink: Rgba,
    /// Of the speaker's name.
    pub speaker: Rgba,
    pub size: f32,
    pub is_at_top: bool,
}

pub static DEFAULT_THEME: Theme = Theme {
    palette: Palette {
        card: [14, 19, 30, 232],
        rule: [66, 76, 98, 255],
        button: [39, 47, 66, 255],
        hovered: [60, 72, 100, 255],
        ink: [243, 245, 250, 255],
        faint: [160, 170, 190, 255],
        accent: [255, 200, 100, 255],
        accent_ink: [255, 200, 100, 255],
        on_accent: [22, 22, 30, 255],
    },
    size: 1.0,
    place: None,
    font: None,
    keyboard: std::borrow::Cow::Borrowed("qwertyuiop asdfghjkl zxcvbnm"),
    subtitles: SubtitleStyle {
        plate: [0, 0, 0, 185],
        ink: [255; 4],
        speaker: [255, 200, 100, 255],
        size: 1.0,
        is_at_top: false,
    },
};

/// What an `<image title>` shows.
pub struct TitleSlide<'a> {
    pub title: &'a str,
    pub subtitle: Option<&'a str>,
    pub theme: Option<&'a Theme>,
}

impl TitleSlide<'_> {
    /// In pixels.
    pub const SIZE: [u32; 2] = [1920, 1080];
}
