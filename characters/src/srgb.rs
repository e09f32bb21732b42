//! Between sRGB and linear colour, one channel at a time.

/// The standard's curve. Values over 1, as in a glow, count up to 10.
pub fn decode(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { ((value.min(10.0) + 0.055) / 1.055).powf(2.4) }
}

pub(crate) fn encode(value: f32) -> f32 {
    if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 }
}

/// The pure power that approximates it, for colours that become a ratio by which a texture is scaled.
pub(crate) fn decode_as_power(value: f32) -> f32 {
    value.max(0.0).powf(2.2)
}
