//! Analytic antialiasing, held against pictures of 64 samples a pixel.

use glam::{Affine3A, Quat, Vec3, Vec4, vec3};
use pml_characters::{Alpha, Material};
use pml_messages::{Frame, View};
use pml_render::{Antialiasing, Look, Offscreen, Quality, Renderer};

use crate::studio::*;

/// The summed differences in red from the true picture, with each kind of antialiasing.
fn errors(frame: &Frame) -> [u32; 3] {
    const FINER: u32 = 8;
    let shot = |antialiasing, side| {
        let look = Look { antialiasing, shadows: false, ..Quality::High.into() };
        shoot_at(&mut Renderer::new(&GPU, Offscreen::FORMAT, look), frame, [side; 2])
    };
    let fine = shot(Antialiasing::Off, FINER * SIDE);
    let mut sums = vec![0; (SIDE * SIDE) as usize];
    for (index, pixel) in (0..).zip(fine.pixels()) {
        sums[(index / fine.width / FINER * SIDE + index % fine.width / FINER) as usize] += u32::from(pixel[0]);
    }
    [Antialiasing::Off, Antialiasing::Multisampling, Antialiasing::Analytic].map(|antialiasing| {
        let picture = shot(antialiasing, SIDE);
        picture.pixels().zip(&sums).map(|(pixel, sum)| u32::from(pixel[0]).abs_diff(sum / FINER.pow(2))).sum()
    })
}

#[track_caller]
fn assert_as_good_as_four_samples(what: &str, frame: &Frame) {
    let [off, multisampled, analytic] = errors(frame);
    assert!(
        analytic <= multisampled && multisampled < off,
        "{what}: {off} off, {multisampled} 4x, {analytic} analytic"
    );
}

fn turned(material: Material, turn: Quat) -> pml_messages::Instance {
    place(square(material), Affine3A::from_quat(turn))
}

#[test]
fn an_edge_is_as_good_as_with_four_samples_at_any_angle() {
    for angle in [0.04, 0.3, 0.7, 1.3, 2.0] {
        let turn = Quat::from_rotation_z(angle);
        assert_as_good_as_four_samples(&format!("a front at {angle}"), &frame([turned(unlit(Vec4::ONE), turn)]));
        let (both_sides, about) = (Material { double_sided: true, ..unlit(Vec4::ONE) }, Quat::from_rotation_y(3.0));
        assert_as_good_as_four_samples(&format!("a back at {angle}"), &frame([turned(both_sides, turn * about)]));
    }
}

#[test]
fn so_are_the_edges_of_cutouts_of_glass_and_of_what_passes_the_camera() {
    let turn = Quat::from_rotation_z(0.3);
    for (alpha, opacity) in [(Alpha::Mask(0.5), 1.0), (Alpha::Blend, 0.6)] {
        let material = Material { alpha, ..unlit(Vec4::ONE.with_w(opacity)) };
        assert_as_good_as_four_samples(&format!("{alpha:?}"), &frame([turned(material, turn)]));
    }
    let road =
        Affine3A::from_scale_rotation_translation(vec3(1.0, 40.0, 1.0), Quat::from_rotation_x(-1.57), Vec3::ZERO);
    let view = View { position: vec3(0.2, 0.4, 3.0), look_at: Vec3::ZERO, fov: 0.8 };
    assert_as_good_as_four_samples("a road", &Frame { view, ..frame([place(square(unlit(Vec4::ONE)), road)]) });
}

#[test]
fn so_is_the_line_where_two_meshes_cross_and_a_hidden_edge_leaves_no_mark() {
    let wall = |colour, tilt: f32| {
        let turn = Quat::from_rotation_z(0.2) * Quat::from_rotation_y(tilt);
        place(square(unlit(colour)), Affine3A::from_scale_rotation_translation(Vec3::splat(5.0), turn, Vec3::ZERO))
    };
    assert_as_good_as_four_samples("a crossing", &frame([wall(Vec4::ONE, 0.5), wall(Vec4::W, -0.5)]));

    let mut striped = square(Material { base_colour_texture: TEXTURE, ..unlit(Vec4::ONE) });
    striped.images.push(image(&[[0, 0, 0, 255], [255; 4]].repeat(20)));
    let striped = place(striped, Affine3A::from_scale_rotation_translation(Vec3::splat(2.4), Quat::IDENTITY, Vec3::Z));
    let (alone, hidden) = (frame([striped.clone()]), turned(unlit(Vec4::ONE), Quat::from_rotation_z(0.3)));
    assert!(
        shoot(&mut renderer(Quality::High), &alone) == shoot(&mut renderer(Quality::High), &frame([striped, hidden]))
    );
}

#[test]
fn four_samples_stand_in_where_the_cpu_has_no_geometry() {
    let renderer = Renderer::new(&GPU.without_shortcuts(), Offscreen::FORMAT, Quality::High);
    assert_eq!(renderer.look().antialiasing, Antialiasing::Multisampling);
}
