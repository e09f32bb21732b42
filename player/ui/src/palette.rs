//! The colours of the panels, and those of a theme as egui takes them.

use egui::Color32;
use pml_messages::{Palette, Rgba};

pub(crate) type Colours = Palette<Color32>;

pub(crate) fn colour([red, green, blue, alpha]: Rgba) -> Color32 {
    Color32::from_rgba_unmultiplied(red, green, blue, alpha)
}

pub(crate) fn colours(palette: Palette) -> Colours {
    palette.map(colour)
}

pub(crate) const CARD: Color32 = Color32::from_rgba_premultiplied(13, 17, 27, 232);
pub const PANEL: Color32 = Color32::from_rgb(24, 26, 31);
pub(crate) const WELL: Color32 = Color32::from_rgb(36, 39, 46);
pub(crate) const RULE: Color32 = Color32::from_rgb(66, 76, 98);
pub(crate) const INK: Color32 = Color32::from_rgb(243, 245, 250);
pub(crate) const FAINT: Color32 = Color32::from_rgb(160, 170, 190);
pub(crate) const ACCENT: Color32 = Color32::from_rgb(255, 200, 100);
/// For text on a bright colour.
pub(crate) const DARK_INK: Color32 = Color32::from_rgb(22, 22, 30);
pub(crate) const ERROR: Color32 = Color32::from_rgb(255, 128, 116);
