//! `<lighting>`: the named looks, the light of an environment map, and the user's lamps on top of either.

use std::f32::consts::{PI, TAU};

use glam::{Vec3, vec3};
use pml_characters::{Panorama, srgb};
use pml_messages::{Lamp, Lighting};
use pml_schema::{LightingDefinition, LightingLook};

/// The luminance that a white surface which faces the camera gives back under the usual lights.
const EXPOSURE: f32 = 1.0;
/// The brightest that an environment's key light may become, when it stands behind the stage.
const BRIGHTEST_KEY: f32 = 2.2;

pub(super) fn define(it: &LightingDefinition, environment: Option<&Panorama>) -> Lighting {
    let mut lighting = match environment {
        Some(panorama) => from_environment(panorama, it.yaw.unwrap_or(0.0)),
        None => named(it.look.unwrap_or(LightingLook::Studio)),
    };
    for own in &it.lamps {
        let lamp = &mut lighting.lamps[own.kind as usize];
        if lamp.colour == Vec3::ZERO {
            *lamp = Lighting::default().lamps[own.kind as usize];
        }
        let [yaw, pitch] = lamp.angles();
        let tint = own.colour.map(|colour| Vec3::from(colour.map(|it| srgb::decode(f32::from(it) / 255.0))));
        let colour = tint.map_or(lamp.colour, |tint| tint * lamp.colour.max_element()) * own.intensity.unwrap_or(1.0);
        *lamp = Lamp::new(own.yaw.unwrap_or(yaw), own.pitch.unwrap_or(pitch), colour);
    }
    scaled(lighting, it.intensity.unwrap_or(1.0))
}

fn scaled(it: Lighting, factor: f32) -> Lighting {
    Lighting {
        lamps: it.lamps.map(|lamp| Lamp { colour: lamp.colour * factor, ..lamp }),
        ceiling: it.ceiling * factor,
        ground: it.ground * factor,
        sideways: it.sideways * factor,
        behind: it.behind * factor,
        spill: it.spill * factor,
    }
}

fn named(look: LightingLook) -> Lighting {
    let make = |lamps: [(f32, f32, [f32; 3]); 3], ceiling: [f32; 3], ground: [f32; 3], spill| Lighting {
        lamps: lamps.map(|(yaw, pitch, colour)| Lamp::new(yaw, pitch, colour)),
        ceiling: ceiling.into(),
        ground: ground.into(),
        spill,
        ..Lighting::default()
    };
    match look {
        LightingLook::Studio => Lighting::default(),
        LightingLook::Soft => make(
            [(-24.0, 20.0, [0.62, 0.58, 0.54]), (38.0, 4.0, [0.36, 0.35, 0.35]), (132.0, 30.0, [0.4; 3])],
            [0.36, 0.355, 0.36],
            [0.27, 0.24, 0.22],
            1.0,
        ),
        LightingLook::Flat => {
            make([(0.0, 14.0, [0.5; 3]), (0.0, -14.0, [0.2; 3]), (0.0, 0.0, [0.0; 3])], [0.34; 3], [0.28; 3], 1.0)
        }
        LightingLook::Daylight => make(
            [(-52.0, 36.0, [1.2, 1.17, 1.1]), (40.0, 10.0, [0.2, 0.25, 0.33]), (140.0, 40.0, [0.5, 0.58, 0.7])],
            [0.3, 0.36, 0.46],
            [0.18, 0.175, 0.15],
            1.0,
        ),
        LightingLook::Evening => make(
            [(-46.0, 14.0, [0.98, 0.77, 0.54]), (52.0, 10.0, [0.08, 0.1, 0.18]), (128.0, 18.0, [0.95, 0.58, 0.3])],
            [0.12, 0.125, 0.18],
            [0.085, 0.058, 0.042],
            0.7,
        ),
        LightingLook::Dramatic => make(
            [(-60.0, 30.0, [1.25, 1.17, 1.06]), (48.0, 4.0, [0.015, 0.02, 0.03]), (125.0, 24.0, [0.9, 1.05, 1.35])],
            [0.035, 0.04, 0.05],
            [0.02, 0.017, 0.015],
            0.3,
        ),
    }
}

pub(super) fn luminance(colour: Vec3) -> f32 {
    colour.dot(vec3(0.2126, 0.7152, 0.0722))
}

/// The brightest part becomes the key light, which casts the shadows, and the rest the light of the surroundings. The
/// middle of the map lies behind the stage, until `yaw` degrees turn it to the right.
fn from_environment(panorama: &Panorama, yaw: f32) -> Lighting {
    let [columns, rows] = Panorama::SIZE.map(|side| side as f32);
    let cell = |(index, &radiance): (usize, &Vec3)| {
        let across = ((index % Panorama::SIZE[0]) as f32 + 0.5) / columns - 0.5;
        let up = (0.5 - ((index / Panorama::SIZE[0]) as f32 + 0.5) / rows) * PI;
        let round = across * TAU + yaw.to_radians();
        let solid_angle = up.cos() * TAU / columns * PI / rows;
        (vec3(round.sin() * up.cos(), up.sin(), -round.cos() * up.cos()), radiance * solid_angle / PI)
    };
    let cells = Vec::from_iter(panorama.radiance.iter().enumerate().map(cell));
    // A cell's share in a key light that stands toward `way`: all up to 25 degrees from it, and none from 45.
    let share = |way: Vec3, cell: Vec3| ((way.dot(cell) - 0.707) / 0.2).clamp(0.0, 1.0);
    let gathered = |way: Vec3| cells.iter().map(|&(at, light)| at * luminance(light) * share(way, at)).sum::<Vec3>();
    let candidates = cells.iter().step_by(3).filter(|(at, _)| at.y > 0.0).map(|&(at, _)| gathered(at));
    let brightest = candidates.max_by(|a, b| a.length().total_cmp(&b.length()));
    let way = brightest.unwrap_or_default().normalize_or(Vec3::Z);
    let key = cells.iter().map(|&(at, light)| light * share(way, at)).sum::<Vec3>();
    let around = |normal: Vec3| {
        cells.iter().map(|&(at, light)| light * (1.0 - share(way, at)) * at.dot(normal).max(0.0)).sum::<Vec3>()
    };
    let (level, half_rise) = (around(Vec3::Z), (around(Vec3::Y) - around(Vec3::NEG_Y)) / 2.0);
    let [yaw, pitch] = Lamp { direction: way, colour: key }.angles();
    let off = Lamp::new(0.0, 0.0, Vec3::ZERO);
    let lighting = Lighting {
        lamps: [Lamp::new(yaw, pitch, key), off, off],
        ceiling: level + half_rise.min(level),
        ground: (level - half_rise).max(0.1 * level),
        sideways: (around(Vec3::X) - around(Vec3::NEG_X)).clamp(-level, level),
        behind: around(Vec3::NEG_Z),
        spill: 0.0,
    };
    // Maps come at any exposure, so it is set for the face, as a photographer would.
    let on_face = luminance(1.3 * level + key * (0.25 + 0.75 * way.z).max(0.0));
    let factor = 1.0 / (on_face / EXPOSURE).max(luminance(key) / BRIGHTEST_KEY).max(1e-9);
    // Against the light, a reflector makes up most of what is missing.
    let mut lighting = scaled(lighting, factor);
    let missing = EXPOSURE - on_face * factor;
    if missing > 0.01 {
        lighting.lamps[1] = Lamp::new(-20.0_f32.copysign(yaw), 10.0, Vec3::splat(0.6 * missing));
    }
    lighting
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A blue sky over brown ground, with a sun 30 degrees up and three quarters of the way across.
    fn outdoors(exposure: f32) -> Panorama {
        let [columns, rows] = Panorama::SIZE;
        let sky = |index| if index / columns < rows / 2 { vec3(0.2, 0.3, 0.6) } else { vec3(0.1, 0.07, 0.03) };
        let mut radiance = Vec::from_iter((0..columns * rows).map(|index| sky(index) * exposure));
        radiance[rows / 3 * columns + columns * 3 / 4] = vec3(500.0, 450.0, 350.0) * exposure;
        Panorama { radiance }
    }

    #[test]
    fn the_sun_of_an_environment_is_the_key_light_at_any_exposure() {
        let [dim, bright] = [0.001, 1000.0].map(|exposure| from_environment(&outdoors(exposure), 0.0));
        let [yaw, pitch] = dim.lamps[0].angles();
        assert!((yaw - 90.0).abs() < 6.0 && (pitch - 30.0).abs() < 6.0, "{yaw} {pitch}");
        assert!(dim.lamps[0].colour.abs_diff_eq(bright.lamps[0].colour, 1e-3) && dim.lamps[0].colour.x > 1.0);
        assert!(dim.ceiling.z > 2.0 * dim.ceiling.x && dim.ground.z < dim.ceiling.z / 3.0, "{dim:?}");
        assert!(from_environment(&outdoors(1.0), 90.0).lamps[0].angles()[0].abs() < 6.0);
        assert_eq!(from_environment(&outdoors(0.0), 0.0).lamps[0].colour, Vec3::ZERO);
    }
}
