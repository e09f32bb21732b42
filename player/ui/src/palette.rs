//! The colours of controls, subtitles and the timeline.

use egui::Color32;

pub(crate) const CARD: Color32 = Color32::from_rgba_premultiplied(13, 17, 27, 232);
pub const PANEL: Color32 = Color32::from_rgb(24, 26, 31);
pub(crate) const WELL: Color32 = Color32::from_rgb(36, 39, 46);
pub const BUTTON: Color32 = Color32::from_rgb(39, 47, 66);
pub(crate) const BUTTON_HOVERED: Color32 = Color32::from_rgb(60, 72, 100);
pub(crate) const RULE: Color32 = Color32::from_rgb(66, 76, 98);
pub(crate) const INK: Color32 = Color32::from_rgb(243, 245, 250);
pub(crate) const FAINT: Color32 = Color32::from_rgb(160, 170, 190);
pub(crate) const ACCENT: Color32 = Color32::from_rgb(255, 200, 100);
/// For text on a bright colour.
pub(crate) const DARK_INK: Color32 = Color32::from_rgb(22, 22, 30);
pub(crate) const ERROR: Color32 = Color32::from_rgb(255, 128, 116);
