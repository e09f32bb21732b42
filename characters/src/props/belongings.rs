//! Small things to hold, to put on a desk, and to look at. Lengths are metres.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3, vec3};

use super::builder::{ModelBuilder, Slab, paint};
use crate::Model;

/// A wire along X from -1 to 1, with enough vertices to be bent into any curve.
fn wire(thickness: f32) -> Slab {
    Slab { size: vec3(2.0, thickness, thickness), corner: 0.45 * thickness, edge: 0.4 * thickness }
}

/// A pointed blade along X from 0 to `length`, which droops by `droop` at its tip.
fn blade(point: Vec3, length: f32, width: f32, droop: f32) -> Vec3 {
    let along = (point.x + 1.0) / 2.0;
    let breadth = 0.04 + (PI * along.clamp(0.0, 1.0).powf(0.8)).sin();
    vec3(along * length, point.y - droop * along * along, point.z * width * breadth)
}

const BLADE: Slab = Slab { size: vec3(2.0, 0.002, 1.0), corner: 0.002, edge: 0.0008 };

/// The rims face +Z.
pub fn glasses() -> Model {
    let mut builder = ModelBuilder::default();
    builder.use_material(paint("horn", vec3(0.035, 0.014, 0.008), 0.3));
    for side in [-1.0, 1.0] {
        builder.slab(wire(0.0045), |point| {
            let (sine, cosine) = (point.x * PI).sin_cos();
            vec3(side * 0.034 + (0.026 + point.y) * sine, 0.024 + (0.021 + point.y) * cosine, point.z)
        });
        builder.slab(wire(0.004), |point| {
            let along = (point.x + 1.0) / 2.0;
            vec3(side * (0.063 - 0.008 * along) + point.z, 0.034 + point.y - 0.022 * along.powi(6), -0.125 * along)
        });
    }
    builder.slab(wire(0.004), |point| vec3(0.01 * point.x, 0.034 + point.y - 0.003 * point.x * point.x, point.z));
    builder.finish(&[("glasses", Vec3::ZERO)])
}

/// On its tip.
pub fn pen() -> Model {
    let mut builder = ModelBuilder::default();
    builder.use_material(paint("lacquer", vec3(0.02, 0.05, 0.22), 0.25));
    builder.slab(Slab::round(0.012, 0.125, 0.004), |point| point + Vec3::Y * 0.0825);
    builder.use_material(paint("brass", vec3(0.8, 0.55, 0.18), 0.3));
    builder.slab(Slab::round(0.011, 0.022, 0.001), |point| {
        let girth = 0.6 + point.y / 0.026;
        vec3(point.x * girth, point.y + 0.011, point.z * girth)
    });
    builder.slab(Slab::round(0.013, 0.006, 0.001), |point| point + Vec3::Y * 0.1);
    builder.finish(&[("pen", Vec3::ZERO)])
}

/// Upright, with its spine to -Z.
pub fn book() -> Model {
    let mut builder = ModelBuilder::default();
    let board = |size: Vec3| Slab { size, corner: 0.0015, edge: 0.001 };
    builder.use_material(paint("cloth", vec3(0.32, 0.03, 0.03), 0.7));
    for side in [-1.0, 1.0] {
        builder.slab(board(vec3(0.004, 0.21, 0.145)), |point| point + vec3(side * 0.016, 0.105, 0.0));
    }
    builder.slab(board(vec3(0.035, 0.21, 0.006)), |point| point + vec3(0.0, 0.105, -0.071));
    builder.use_material(paint("paper", vec3(0.8, 0.74, 0.6), 0.9));
    builder.slab(board(vec3(0.028, 0.2, 0.136)), |point| point + Vec3::Y * 0.105);
    builder.finish(&[("book", Vec3::ZERO)])
}

/// A feather pen in its inkwell.
pub fn quill() -> Model {
    let mut builder = ModelBuilder::default();
    builder.use_material(paint("ink", vec3(0.01, 0.012, 0.03), 0.15));
    builder.slab(Slab::round(0.07, 0.05, 0.016), |point| point + Vec3::Y * 0.025);
    builder.slab(Slab::round(0.03, 0.02, 0.003), |point| point + Vec3::Y * 0.057);
    builder.use_material(paint("feather", vec3(0.85, 0.82, 0.74), 0.8));
    let lean = Quat::from_rotation_z(1.3);
    builder.slab(wire(0.004), |point| lean * point.with_x(0.07 * (point.x + 1.0)) + Vec3::Y * 0.04);
    let face_front = lean * Quat::from_rotation_x(PI / 2.0);
    builder.slab(BLADE, |point| face_front * blade(point, 0.21, 0.05, 0.02) + lean * Vec3::X * 0.08 + Vec3::Y * 0.04);
    builder.finish(&[("quill", Vec3::ZERO)])
}

/// In a pot.
pub fn plant() -> Model {
    const LEAVES: u8 = 17;
    let mut builder = ModelBuilder::default();
    builder.use_material(paint("clay", vec3(0.42, 0.14, 0.06), 0.8));
    builder.slab(Slab::round(0.26, 0.26, 0.012), |point| {
        let girth = 0.87 + point.y;
        vec3(point.x * girth, point.y + 0.13, point.z * girth)
    });
    builder.use_material(paint("leaf", vec3(0.04, 0.22, 0.05), 0.45));
    builder.slab(Slab::round(0.014, 0.62, 0.004), |point| point + Vec3::Y * 0.56);
    for leaf in 0..LEAVES {
        let height = f32::from(leaf) / f32::from(LEAVES - 1);
        // Leaves stand a golden angle apart.
        let turn = Quat::from_rotation_y(f32::from(leaf) * 0.382 * TAU) * Quat::from_rotation_z(0.6 + 0.6 * height);
        builder.slab(BLADE, |point| {
            turn * blade(point, 0.34 - 0.08 * height, 0.11, 0.13) + Vec3::Y * (0.32 + 0.54 * height)
        });
    }
    builder.finish(&[("plant", Vec3::ZERO)])
}
