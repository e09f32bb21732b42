//! All that decides how a picture is drawn, and what of it the user has asked for.

use std::{fmt, str::FromStr};

use crate::Quality;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Antialiasing {
    Off,
    /// Edges are found and blurred in the finished picture.
    Smoothing,
    /// Each pixel at an edge is mixed with its neighbour by how much of it the edge's mesh covers. That takes
    /// the geometry on the CPU, so on a GPU, and with toon outlines, multisampling stands in for it.
    Analytic,
    /// Four samples a pixel.
    Multisampling,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("\"{0}\" is no kind of antialiasing; use off, smoothing, analytic or 4x")]
pub struct UnknownAntialiasing(String);

impl Antialiasing {
    pub const ALL: [Antialiasing; 4] =
        [Antialiasing::Off, Antialiasing::Smoothing, Antialiasing::Analytic, Antialiasing::Multisampling];

    pub fn name(self) -> &'static str {
        match self {
            Antialiasing::Off => "off",
            Antialiasing::Smoothing => "smoothing",
            Antialiasing::Analytic => "analytic",
            Antialiasing::Multisampling => "4x",
        }
    }
}

impl fmt::Display for Antialiasing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Antialiasing {
    type Err = UnknownAntialiasing;

    fn from_str(name: &str) -> Result<Antialiasing, UnknownAntialiasing> {
        let known = Antialiasing::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(name));
        known.ok_or_else(|| UnknownAntialiasing(name.into()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Look {
    pub quality: Quality,
    pub antialiasing: Antialiasing,
    /// Those of the key light and those on the floor.
    pub shadows: bool,
    /// The stage is drawn at this percentage of the picture's width and height, and enlarged.
    pub resolution: u8,
}

impl Look {
    pub(crate) fn samples(self) -> u32 {
        if self.antialiasing == Antialiasing::Multisampling { 4 } else { 1 }
    }

    /// For pictures whose edges are not known on the CPU.
    pub(crate) fn without_silhouettes(self) -> Look {
        let is_analytic = self.antialiasing == Antialiasing::Analytic;
        Look { antialiasing: if is_analytic { Antialiasing::Multisampling } else { self.antialiasing }, ..self }
    }
}

impl From<Quality> for Look {
    fn from(quality: Quality) -> Look {
        LookRequest::default().at(quality)
    }
}

impl fmt::Display for Look {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shadows = if self.shadows { "on" } else { "off" };
        write!(f, "{} quality, antialiasing {}, shadows {shadows}", self.quality, self.antialiasing)?;
        if self.resolution < 100 { write!(f, ", {}% resolution", self.resolution) } else { Ok(()) }
    }
}

/// What is left open follows the quality level, and an open level is the renderer's to choose.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LookRequest {
    pub quality: Option<Quality>,
    pub antialiasing: Option<Antialiasing>,
    pub shadows: Option<bool>,
}

impl LookRequest {
    /// For pictures that may take their time: an open level is the best.
    pub fn best(self) -> Look {
        self.at(self.quality.unwrap_or_default())
    }

    pub(crate) fn at(self, quality: Quality) -> Look {
        let usual = if quality == Quality::High { Antialiasing::Analytic } else { Antialiasing::Smoothing };
        Look {
            quality,
            antialiasing: self.antialiasing.unwrap_or(usual),
            shadows: self.shadows.unwrap_or(true),
            resolution: 100,
        }
    }
}
