//! The options that say how pictures are drawn.

use clap::Args;
use pml_render::{Antialiasing, LookRequest, Quality};

use super::{Switch, values};

#[derive(Args, Clone)]
pub(crate) struct LookOptions {
    /// auto, low, medium or high. Recordings and shots take auto as high
    #[arg(long, value_name = "LEVEL", default_value = "auto", value_parser = level)]
    quality: Level,
    /// off, smoothing or 4x [default: 4x at high quality, else smoothing]
    #[arg(long, value_name = "KIND")]
    antialiasing: Option<Antialiasing>,
    /// Of the key light, and on the floor
    #[arg(long, value_name = "on|off", default_value = "on", hide_possible_values = true, ignore_case = true)]
    shadows: Switch,
    /// A plain background, as in #00b140 or white, or transparent
    #[arg(long, value_name = "COLOUR", value_parser = background)]
    pub background: Option<Background>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Background {
    /// sRGB from 0 to 1.
    Colour([f32; 3]),
    Transparent,
}

impl Background {
    pub fn of(colour: Option<[f32; 3]>, is_transparent: bool) -> Option<Background> {
        if is_transparent { Some(Background::Transparent) } else { colour.map(Background::Colour) }
    }
}

fn background(text: &str) -> Result<Background, String> {
    if text.trim().eq_ignore_ascii_case("transparent") {
        return Ok(Background::Transparent);
    }
    values::colour(text).map(Background::Colour)
}

impl LookOptions {
    pub fn colour(&self) -> Option<[f32; 3]> {
        if let Some(Background::Colour(colour)) = self.background { Some(colour) } else { None }
    }

    pub fn is_transparent(&self) -> bool {
        self.background == Some(Background::Transparent)
    }

    pub fn request(&self) -> LookRequest {
        LookRequest {
            quality: self.quality.0,
            antialiasing: self.antialiasing,
            shadows: Some(self.shadows == Switch::On),
        }
    }
}

/// `None` is automatic.
#[derive(Clone)]
struct Level(Option<Quality>);

fn level(name: &str) -> Result<Level, &'static str> {
    if name.eq_ignore_ascii_case("auto") {
        return Ok(Level(None));
    }
    name.parse().map(|quality| Level(Some(quality))).map_err(|_| "use auto, low, medium or high")
}
