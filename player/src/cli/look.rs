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
    /// A plain background, as in #00b140 or white
    #[arg(long, value_name = "COLOUR", value_parser = values::colour)]
    pub background: Option<[f32; 3]>,
}

impl LookOptions {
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
