//! The four standard complexions, as functions of the place on the head.

use glam::{Vec3, vec3};
use pml_motion::curve::smoothstep;

use super::face::Texel;

/// Gives a texel's new colour (sRGB) and how much of it shows. Colours derive from the skin's own, to suit any tone.
pub type Brush = fn(Texel) -> (Vec3, f32);

pub const STANDARD: [(&str, Brush); 4] =
    [("redCheeks", red_cheeks), ("redHead", red_head), ("pale", pale), ("tears", tears)];

pub fn fill(texels: &[Option<Texel>], brush: Brush) -> Vec<u8> {
    let mut rgba = vec![[0; 4]; texels.len()];
    for (pixel, texel) in rgba.iter_mut().zip(texels) {
        if let Some((colour, alpha)) = texel.map(brush) {
            *pixel = colour.extend(alpha).to_array().map(|channel| (channel * 255.0 + 0.5) as u8);
        }
    }
    rgba.into_flattened()
}

fn red_cheeks(Texel { place, colour }: Texel) -> (Vec3, f32) {
    let cheeks = spot(place, vec3(0.66, -0.52, -0.1), vec3(0.45, 0.36, 0.8));
    let nose = spot(place, vec3(0.0, -0.4, 0.3), vec3(0.4, 0.22, 0.8));
    (flushed(colour), (0.8 * cheeks + 0.3 * nose).min(0.8))
}

fn red_head(texel: Texel) -> (Vec3, f32) {
    (flushed(texel.colour), head(texel.place) * 0.48 + red_cheeks(texel).1 * 0.35)
}

fn pale(Texel { place, colour }: Texel) -> (Vec3, f32) {
    let grey = Vec3::splat(colour.dot(vec3(0.4, 0.5, 0.1)));
    (colour.lerp(grey, 0.5) * vec3(1.05, 1.08, 1.06) + 0.02, head(place) * 0.8)
}

fn tears(Texel { place, colour }: Texel) -> (Vec3, f32) {
    let sore = spot(place, vec3(0.5, -0.08, 0.0), vec3(0.36, 0.22, 0.6));
    let fall = -place.y;
    let track = 0.5 + 0.16 * fall - 0.06 * fall * fall + 0.015 * (fall * 9.0).sin();
    let across = (place.x.abs() - track) / 0.04;
    let along = ramp(0.08, 0.16, fall) * ramp(1.35, 0.8, fall) * ramp(-0.8, -0.5, place.z);
    // A wet track is dark at its edges and shines along its middle.
    let (wet, shine) = (along * (-across * across * 0.5).exp(), along * (-across * across * 3.0).exp());
    let colour = flushed(colour).lerp(colour * 0.72, wet).lerp(colour.lerp(Vec3::ONE, 0.6), shine);
    (colour, (0.55 * sore).max(0.9 * wet))
}

fn flushed(colour: Vec3) -> Vec3 {
    colour * vec3(1.0, 0.6, 0.66) + vec3(0.08 * (1.0 - colour.x), 0.0, 0.0)
}

/// 1 on the head, fading down the neck.
fn head(place: Vec3) -> f32 {
    ramp(-2.9, -1.6, place.y) * ramp(3.0, 2.0, place.x.abs())
}

/// A soft spot and its mirror image.
fn spot(place: Vec3, centre: Vec3, radii: Vec3) -> f32 {
    (-((place.with_x(place.x.abs()) - centre) / radii).length_squared()).exp()
}

/// Rises smoothly from 0 at `from` to 1 at `to`.
fn ramp(from: f32, to: f32, value: f32) -> f32 {
    smoothstep((value - from) / (to - from))
}
