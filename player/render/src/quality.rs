//! How much work a picture gets.

use std::{fmt, str::FromStr};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Quality {
    /// Smoothed edges, no normal or roughness maps, and shadows on skin and cloth looked up only at the vertices.
    Low,
    /// Smoothed edges, all maps, and four shadow samples a pixel.
    Medium,
    /// Analytic or multisampled edges, nine shadow samples from a larger map, and the best texture filtering.
    #[default]
    High,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("\"{0}\" is no quality level; use low, medium or high")]
pub struct UnknownQuality(String);

impl Quality {
    #[doc(hidden)]
    pub const ALL: [Quality; 3] = [Quality::Low, Quality::Medium, Quality::High];

    pub fn name(self) -> &'static str {
        match self {
            Quality::Low => "low",
            Quality::Medium => "medium",
            Quality::High => "high",
        }
    }

    /// How far a simplified mesh may stray from the true one, in pixels.
    pub(crate) fn unseen_error(self) -> f32 {
        match self {
            Quality::Low => 0.6,
            Quality::Medium => 0.45,
            Quality::High => 0.3,
        }
    }

    /// The side of the key light's shadow map, in texels.
    pub(crate) fn shadow_side(self) -> u32 {
        if self == Quality::High { 1024 } else { 512 }
    }

    /// The shadow filter takes this many samples across, and as many down.
    pub(crate) fn shadow_taps(self) -> u32 {
        if self == Quality::High { 3 } else { 2 }
    }

    /// The smallest shadow texel in metres. It sets the softness, so a narrower filter gets larger texels.
    pub(crate) fn shadow_texel(self) -> f32 {
        match self {
            Quality::Low => 0.006,
            Quality::Medium => 0.005,
            Quality::High => 0.004,
        }
    }
}

impl fmt::Display for Quality {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Quality {
    type Err = UnknownQuality;

    fn from_str(name: &str) -> Result<Quality, UnknownQuality> {
        let known = Quality::ALL.into_iter().find(|quality| quality.name().eq_ignore_ascii_case(name));
        known.ok_or_else(|| UnknownQuality(name.into()))
    }
}
