//! The studio and its furniture. Lengths are metres, and colours are linear unless they are pixels.

use std::sync::Arc;

use glam::{Quat, Vec2, Vec3, vec2, vec3};

use super::Prop;
use super::builder::{ModelBuilder, Slab, paint};
use crate::{Image, Material, Model, Surface, Texture, Wrap};

/// Of the middle of the picture, when the stand has its natural length.
pub(crate) const SCREEN_HEIGHT: f32 = 1.6;
const PICTURE: Vec2 = vec2(1.92, 1.08);
const DESK_HEIGHT: f32 = 0.74;
const SEAT_HEIGHT: f32 = 0.46;

const GRAPHITE: Vec3 = vec3(0.018, 0.021, 0.028);
const STEEL: Vec3 = vec3(0.5, 0.52, 0.56);

fn steel() -> Material {
    Material { metallic: 0.7, ..paint("steel", STEEL, 0.42) }
}

/// Stands a slab on its edge, with its top to the front.
fn upright(point: Vec3) -> Vec3 {
    vec3(point.x, -point.z, point.y)
}

/// Gives `material` a texture whose sRGB colour, from 0 to 1, is `pixel` of a place from 0 to 1.
fn textured(
    builder: &mut ModelBuilder,
    material: Material,
    [width, height]: [u32; 2],
    pixel: fn(Vec2) -> Vec3,
) -> Material {
    let place =
        |index: u32| (vec2((index % width) as f32, (index / width) as f32) + 0.5) / vec2(width as f32, height as f32);
    let rgba = (0..width * height).flat_map(|at| pixel(place(at)).extend(1.0).to_array().map(|c| (c * 255.0) as u8));
    let texture = Texture { image: builder.images.len(), uv: 0, wrap: [Wrap::Clamp; 2], pixelated: false };
    builder.images.extend(Image::from_rgba(width, height, rgba.collect()).map(Arc::new));
    Material { base_colour_texture: Some(texture), ..material }
}

fn oak(place: Vec2) -> Vec3 {
    let across = place.y * 46.0 + 1.1 * (place.x * 5.0 + place.y * 9.0).sin();
    let grain = (across * 1.7).sin() * 0.4 + (across * 4.3 + place.x * 3.0).sin() * 0.35 + (across * 0.45).sin() * 0.5;
    vec3(0.66, 0.47, 0.30) * (1.0 + 0.05 * grain)
}

/// What a screen shows when it shows nothing: a dark glow with a sheen across it.
fn standby(place: Vec2) -> Vec3 {
    let glow = (-2.5 * (place - vec2(0.5, 1.0)).length_squared()).exp();
    let sheen = (-30.0 * (place.x + 0.45 * place.y - 0.38).powi(2)).exp();
    vec3(0.035, 0.055, 0.11) + vec3(0.04, 0.11, 0.22) * glow + 0.025 * sheen
}

/// The desk's front: blue glass, lit from below, with fine waves across it.
fn backlit(place: Vec2) -> Vec3 {
    let glow = (-((place - vec2(0.5, 1.1)) * vec2(1.7, 1.3)).length_squared()).exp();
    let wave = |line: u8| {
        let line = f32::from(line);
        let height = 0.55 + (0.1 + 0.025 * line) * (place.x * 6.0 + 0.35 * line).sin() + 0.02 * line;
        (-((place.y - height) * 75.0).powi(2)).exp()
    };
    let waves = (0..5).map(wave).sum::<f32>() * (place.x * std::f32::consts::PI).sin();
    vec3(0.06, 0.11, 0.25) + vec3(0.1, 0.26, 0.42) * glow + vec3(0.13, 0.17, 0.19) * waves
}

pub fn studio() -> Model {
    // The part in front of the video wall, which is what a camera should show of an empty studio.
    Model {
        bounds: (vec3(-1.5, 0.0, -1.5), vec3(1.5, 2.4, 1.5)),
        ..ModelBuilder::default().finish(&[("studio", Vec3::ZERO)])
    }
}

/// The picture, which is unlit, before its case.
fn display(case: Slab) -> ModelBuilder {
    let mut builder = ModelBuilder::default();
    let canvas = Material { surface: Surface::Unlit, ..paint("screen", Vec3::ONE, 1.0) };
    let canvas = textured(&mut builder, canvas, [128, 72], standby);
    builder.use_material(canvas);
    builder.pane(Vec3::ZERO, PICTURE);

    builder.use_material(paint("case", GRAPHITE, 0.45));
    builder.slab(case, |point| upright(point) - Vec3::Z * (case.size.y / 2.0 + 0.002));
    builder
}

pub fn panel() -> Model {
    let case = Slab { size: vec3(PICTURE.x + 0.016, 0.02, PICTURE.y + 0.016), corner: 0.008, edge: 0.003 };
    let half = vec3(case.size.x, case.size.z, 0.044) / 2.0;
    Model { bounds: (-half, half), ..display(case).finish(&[("panel", Vec3::ZERO)]) }
}

pub fn screen() -> Model {
    let case = Slab { size: vec3(PICTURE.x + 0.05, 0.05, PICTURE.y + 0.05), corner: 0.02, edge: 0.008 };
    let mut builder = display(case);
    let foot = Slab { size: vec3(1.0, 0.03, 0.44), corner: 0.1, edge: 0.012 };
    builder.slab(foot, |point| point + vec3(0.0, 0.015 - SCREEN_HEIGHT, -0.08));

    builder.use_material(steel());
    for x in [-0.3, 0.3] {
        builder
            .slab(Slab::round(0.05, SCREEN_HEIGHT, 0.004), |point| point + vec3(x, 0.01 - SCREEN_HEIGHT / 2.0, -0.08));
    }
    let low = builder.geometry.vertices.iter_mut().filter(|vertex| vertex.position.y < 0.1 - SCREEN_HEIGHT);
    low.for_each(|vertex| vertex.joints[0] = Prop::SCREEN_FOOT as u16);
    let half = vec3(case.size.x, case.size.z, 0.1) / 2.0;
    Model { bounds: (-half, half), ..builder.finish(&[("screen", Vec3::ZERO), ("foot", Vec3::NEG_Y * SCREEN_HEIGHT)]) }
}

/// Bowed toward the audience, and open at the back for the knees of whoever sits there.
pub fn desk() -> Model {
    let mut builder = ModelBuilder::default();
    let bowed = |point: Vec3| point + Vec3::Z * (0.05 - 0.16 * point.x * point.x);
    let wood = textured(&mut builder, paint("oak", Vec3::ONE, 0.5), [128, 256], oak);
    builder.use_material(wood);
    let top = Slab { size: vec3(1.6, 0.04, 0.6), corner: 0.1, edge: 0.012 };
    builder.slab(top, |point| bowed(point + Vec3::Y * (DESK_HEIGHT - 0.02)));

    let panel = |width: f32, height: f32, depth: f32| Slab {
        size: vec3(width, height, depth),
        corner: depth / 2.0,
        edge: (height / 2.0).min(0.006),
    };
    let tapered = |point: Vec3| point * vec3(1.0 + 0.12 * point.y, 1.0, 1.0);
    builder.use_material(paint("frame", vec3(0.55, 0.57, 0.62), 0.4));
    let frame = Slab { size: vec3(1.42, 0.05, 0.52), corner: 0.06, edge: 0.012 };
    builder.slab(frame, |point| bowed(tapered(upright(point)) + vec3(0.0, 0.41, 0.22)));
    let glass = Material { surface: Surface::Unlit, ..paint("glass", Vec3::ONE, 1.0) };
    let glass = textured(&mut builder, glass, [256, 96], backlit);
    builder.use_material(glass);
    let front = Slab { size: vec3(1.35, 0.012, 0.45), corner: 0.03, edge: 0.002 };
    builder.slab(front, |point| bowed(tapered(upright(point)) + vec3(0.0, 0.41, 0.245)));

    builder.use_material(paint("body", vec3(0.02, 0.035, 0.075), 0.5));
    builder.slab(panel(1.32, 0.7, 0.04), |point| bowed(point + vec3(0.0, 0.35, 0.18)));
    for x in [-0.64, 0.64] {
        let side = Slab { size: vec3(0.04, 0.7, 0.42), corner: 0.02, edge: 0.004 };
        builder.slab(side, |point| bowed(point + vec3(x, 0.35, -0.02)));
    }

    builder.use_material(Material { surface: Surface::Unlit, ..paint("light", vec3(0.2, 0.58, 1.0), 1.0) });
    builder.slab(panel(1.33, 0.014, 0.05), |point| bowed(point + vec3(0.0, 0.115, 0.195)));
    builder.finish(&[("desk", Vec3::ZERO)])
}

/// It has no arms, which gestures would pass through.
pub fn chair() -> Model {
    let mut builder = ModelBuilder::default();
    builder.use_material(Material { surface: Surface::Cloth, ..paint("upholstery", vec3(0.5, 0.46, 0.41), 0.85) });
    let seat = Slab { size: vec3(0.48, 0.08, 0.46), corner: 0.1, edge: 0.035 };
    builder.slab(seat, |point| point + Vec3::Y * (SEAT_HEIGHT - 0.04));
    let leaning = |point: Vec3| Quat::from_rotation_x(-0.16) * (point + Vec3::Z * 0.7 * point.x * point.x);
    let back = Slab { size: vec3(0.47, 0.06, 0.3), corner: 0.09, edge: 0.028 };
    builder.slab(back, |point| leaning(upright(point)) + vec3(0.0, 0.72, -0.27));

    let wood = textured(&mut builder, paint("oak", Vec3::ONE, 0.5), [16, 32], oak);
    builder.use_material(wood);
    builder
        .slab(Slab { size: vec3(0.42, 0.03, 0.42), corner: 0.06, edge: 0.006 }, |point| point + vec3(0.0, 0.37, -0.01));
    // A tapering rod from its thin end to its thick end.
    let mut rod = |thin: Vec3, thick: Vec3| {
        let height = thick.y - thin.y;
        builder.slab(Slab::round(0.038, height, 0.005), |point| {
            let along = point.y / height.abs() + 0.5;
            thin.lerp(thick, along) + point.with_y(0.0) * (0.6 + 0.4 * along)
        });
    };
    for side in [-1.0, 1.0] {
        rod(vec3(side * 0.21, 0.0, 0.2), vec3(side * 0.17, 0.37, 0.15));
        rod(vec3(side * 0.21, 0.0, -0.26), vec3(side * 0.17, 0.37, -0.18));
    }
    for side in [-1.0, 1.0] {
        let post = |point: Vec3| point + vec3(side * 0.15, 0.56, -0.255 - 0.2 * point.y);
        builder.slab(Slab::round(0.032, 0.4, 0.008), post);
    }
    builder.finish(&[("chair", Vec3::ZERO)])
}
