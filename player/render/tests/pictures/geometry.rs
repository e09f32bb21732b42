use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3, Vec4, vec3};
use pml_characters::MorphDelta;
use pml_messages::Frame;
use pml_render::{Offscreen, Quality};

use crate::studio::*;

#[test]
fn each_instance_follows_its_own_joints() {
    let model = Arc::new(square(unlit(Vec4::ONE)));
    let mut frame = frame([moved(model.clone(), -0.7, 0.0, 0.0), moved(model, 0.7, 0.0, 0.0)]);
    let mut renderer = renderer(Quality::Low);
    let tops = |picture: Picture| [picture.at(-0.7, 0.8), picture.at(0.7, 0.8), picture.at(0.7, -0.4)];
    assert_eq!(tops(shoot(&mut renderer, &frame)), [BLACK, BLACK, WHITE]);
    frame.instances[1].world_from_node[1].translation.y = 0.4;
    assert_eq!(tops(shoot(&mut renderer, &frame)), [BLACK, WHITE, WHITE]);
}

#[test]
fn morphs_add_up_by_weight() {
    let mut model = square(unlit(Vec4::ONE));
    let widen = |by: f32| [1, 2].map(|vertex| MorphDelta { vertex, position: Vec3::X * by, normal: Vec3::ZERO }).into();
    Arc::make_mut(&mut model.geometry).morphs = vec![widen(0.4), widen(0.2)];
    let mut frame = frame([moved(model, 0.0, 0.0, 0.0)]);
    let mut renderer = renderer(Quality::Low);
    for (weights, pixels) in
        [([1.0, 0.0], 70), ([0.5, 1.0], 70), ([0.0, -1.0], 40), ([f32::NAN, 1.0], 60), ([0.0; 2], 50)]
    {
        frame.instances[0].morph_weights = weights.into();
        let picture = shoot(&mut renderer, &frame);
        assert_eq!((0..SIDE).filter(|&x| picture.pixel(x, 40)[0] > 128).count(), pixels, "{weights:?}");
    }
}

#[test]
fn slanted_edges_are_smooth_at_every_quality() {
    let turned =
        |x| Affine3A::from_scale_rotation_translation(Vec3::splat(0.5), Quat::from_rotation_z(0.3), Vec3::X * x);
    let frame = frame([-0.6, 0.6].map(|x| place(square(unlit(Vec4::ONE)), turned(x))));
    let mut renderer = renderer(Quality::Low);
    for quality in Quality::ALL {
        renderer.set_look(quality);
        let picture = shoot(&mut renderer, &frame);
        let grey = picture.pixels().filter(|pixel| (30..225).contains(&pixel[0])).count();
        // The outlines are 200 pixels long.
        assert!((100..400).contains(&grey), "{quality}: {grey} grey pixels");
        assert_eq!([picture.at(0.6, 0.0), picture.at(0.0, 0.0)], [WHITE, BLACK]);
    }
}

#[test]
fn the_size_may_change_between_frames() {
    let (frame, mut renderer) = (frame([moved(square(unlit(Vec4::ONE)), 0.0, 0.0, 0.0)]), renderer(Quality::Medium));
    let first = shoot(&mut renderer, &frame);
    assert_eq!(shoot_at(&mut renderer, &frame, [1, 1]).pixel(0, 0), WHITE);
    let wide = shoot_at(&mut renderer, &frame, [333, 100]);
    assert!((0..333).filter(|&x| wide.pixel(x, 40)[0] > 128).count().abs_diff(50) <= 1);
    assert!(shoot(&mut renderer, &frame) == first);
    let error = Offscreen::new(&GPU, [0, 10]).unwrap_err().to_string();
    assert!(error.starts_with("cannot draw a picture of 0x10"), "{error}");
}

#[test]
fn an_instance_that_is_nowhere_spoils_no_other() {
    let model = Arc::new(square(unlit(Vec4::ONE)));
    let mut renderer = renderer(Quality::Low);
    let mut frame = frame([moved(model.clone(), 0.0, 0.0, 0.0)]);
    let alone = shoot(&mut renderer, &frame);
    frame.instances.extend([f32::NAN, f32::INFINITY, 1e30, 0.0].map(|x| moved(model.clone(), x, 0.7, 0.0)));
    frame.instances[4].world_from_node.clear();
    assert!(shoot(&mut renderer, &frame) == alone);
}

#[test]
fn a_model_is_freed_with_its_last_instance() {
    let mut renderer = renderer(Quality::Low);
    let mut model = square(pml_characters::Material { base_colour_texture: TEXTURE, ..unlit(Vec4::ONE) });
    model.images.push(image(&[[255; 4]; 64]));
    shoot(&mut renderer, &frame([moved(model, 0.0, 0.0, 0.0)]));
    assert!(renderer.model_bytes() > 0);
    shoot(&mut renderer, &Frame::default());
    assert_eq!(renderer.model_bytes(), 0);
}

#[test]
fn a_plain_background_is_exact_and_the_backdrop_glows() {
    let mut renderer = renderer(Quality::High);
    let plain = shoot(&mut renderer, &Frame { background: Some([0.0, 0.8, 0.2]), ..Frame::default() });
    assert!(plain.rgba.as_chunks().0.iter().all(|pixel| *pixel == [0, 204, 51, 255]));
    let mut frame = Frame::default();
    frame.view.position = vec3(f32::NAN, 0.0, 0.0);
    let backdrop = shoot(&mut renderer, &frame);
    assert!(backdrop.pixel(50, 45)[1] > backdrop.pixel(0, 0)[1] + 20);
}
