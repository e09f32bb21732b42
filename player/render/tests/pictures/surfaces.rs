use std::{f32::consts::PI, sync::Arc};

use glam::{Affine3A, Vec3, Vec4, vec4};
use pml_characters::{Alpha, Complexion, Material, Model, Surface};
use pml_render::Quality;

use crate::studio::*;

fn textured(material: Material, pixels: &[[u8; 4]]) -> Model {
    Model { images: vec![image(pixels)], ..square(Material { base_colour_texture: TEXTURE, ..material }) }
}

#[test]
fn an_unlit_texture_keeps_its_colours() {
    let model = textured(unlit(Vec4::ONE), &[[200, 100, 10, 255], [3, 50, 250, 255]]);
    let picture = shoot(&mut renderer(Quality::High), &frame([moved(model, 0.0, 0.0, 0.0)]));
    assert_eq!([picture.at(-0.3, 0.2), picture.at(0.3, 0.2)], [[200, 100, 10], [3, 50, 250]]);
}

#[test]
fn a_dye_can_be_lighter_than_the_texture() {
    let mut model = textured(unlit(Vec4::ONE), &[[120, 180, 220, 255]]);
    model.dye(0, [230, 200, 120]);
    let picture = shoot(&mut renderer(Quality::Low), &frame([moved(model, 0.0, 0.0, 0.0)]));
    assert_near(picture.at(0.0, 0.2), [230, 200, 120]);
}

#[test]
fn complexions_fade_in_linear_light_where_they_have_alpha() {
    let model = Arc::new(textured(unlit(Vec4::ONE), &[[0, 255, 0, 255]]));
    let complexion = |pixels: &[[u8; 4]]| {
        Arc::new(Complexion { name: String::new(), materials: vec![0], uv: 0, image: image(pixels) })
    };
    let (red, blue) = (complexion(&[[255, 0, 0, 255], [255, 0, 0, 0]]), complexion(&[[0, 0, 255, 255]]));
    let mut frame = frame([moved(model.clone(), 0.0, 0.5, 0.0), moved(model, 0.0, -0.6, 0.0)]);
    let mut renderer = renderer(Quality::Low);
    let cases = [
        (vec![(red.clone(), 1.0)], [255, 0, 0], [0, 255, 0]),
        (vec![(red.clone(), 0.5)], [188, 188, 0], [0, 255, 0]),
        (vec![(red.clone(), 1.0), (blue.clone(), 0.5)], [188, 0, 188], [0, 188, 188]),
        // Of more than four, the faintest go.
        ([vec![(blue, 1e-5); 4], vec![(red, 1.0)]].concat(), [255, 0, 0], [0, 255, 0]),
        (vec![], [0, 255, 0], [0, 255, 0]),
    ];
    for (complexions, left, right) in cases {
        frame.instances[0].complexions = complexions;
        let picture = shoot(&mut renderer, &frame);
        assert_near(picture.at(-0.3, 0.5), left);
        assert_near(picture.at(0.3, 0.5), right);
        assert_eq!(picture.at(-0.3, -0.6), [0, 255, 0], "the other wearer of the model is unchanged");
    }
}

#[test]
fn glass_blends_back_to_front_in_any_order() {
    let glass =
        |colour: Vec3, z| moved(square(Material { alpha: Alpha::Blend, ..unlit(colour.extend(0.46)) }), 0.0, 0.0, z);
    let mut frame = frame([glass(Vec3::X, 0.5), glass(Vec3::Y, -0.5)]);
    let mut renderer = renderer(Quality::Low);
    for _ in 0..2 {
        assert_near(shoot(&mut renderer, &frame).at(0.0, 0.2), [128, 64, 0]);
        frame.instances.reverse();
    }
}

#[test]
fn cut_outs_and_hair_show_what_is_behind_their_holes() {
    let mut renderer = renderer(Quality::High);
    for (surface, alpha) in [(Surface::Plain, Alpha::Mask(0.5)), (Surface::Hair, Alpha::Blend)] {
        let material = Material { surface, alpha, base_colour: Vec4::ONE, ..Material::default() };
        let front = moved(textured(material, &[[255, 0, 0, 255], [255, 0, 0, 0]]), 0.0, 0.0, 0.1);
        let picture =
            shoot(&mut renderer, &frame([front, moved(square(unlit(vec4(0.0, 0.0, 1.0, 1.0))), 0.0, 0.0, 0.0)]));
        let [red, _, blue] = picture.at(-0.3, 0.2);
        assert!(red > 150 && blue < 80, "{surface:?}: {red}, {blue}");
        assert_eq!(picture.at(0.3, 0.2), [0, 0, 255], "{surface:?}");
    }
}

#[test]
fn only_double_sided_materials_show_their_backs() {
    let mut renderer = renderer(Quality::Low);
    let mut seen = |double_sided, turn| {
        let instance = place(square(Material { double_sided, ..Material::default() }), Affine3A::from_rotation_y(turn));
        shoot(&mut renderer, &frame([instance])).at(0.0, 0.2)
    };
    assert_eq!(seen(false, PI), BLACK);
    assert_near(seen(true, PI), seen(false, 0.0));
}

#[test]
fn a_normal_map_turns_the_surface_toward_the_key_light() {
    let mut renderer = renderer(Quality::Medium);
    let mut brightness = |normal: [u8; 4]| {
        let model = Model {
            images: vec![image(&[normal])],
            ..square(Material { normal_texture: TEXTURE, ..Material::default() })
        };
        shoot(&mut renderer, &frame([moved(model, 0.0, 0.0, 0.0)])).at(0.0, 0.2)[0]
    };
    // The key light is up and to the left.
    assert!(brightness([38, 128, 218, 255]) > brightness([218, 128, 218, 255]) + 30);
    assert!(brightness([128, 218, 218, 255]) > brightness([128, 38, 218, 255]) + 30);
}

#[test]
fn shadows_fall_away_from_the_key_light_with_soft_edges() {
    let wall = Arc::new(square(Material::default()));
    let scaled = |scale, z| Affine3A::from_translation(Vec3::Z * z) * Affine3A::from_scale(Vec3::splat(scale));
    let frame = frame([place(wall.clone(), scaled(2.0, 0.0)), place(wall, scaled(0.3, 0.7))]);
    for quality in Quality::ALL {
        let picture = shoot(&mut renderer(quality), &frame);
        let (lit, shaded) = (picture.at(-0.5, -0.48)[0], picture.at(0.5, -0.48)[0]);
        assert!(shaded + 50 < lit && shaded > 60, "{quality}: {shaded} in the shadow, {lit} beside it");
        let row = (50..SIDE).map(|x| picture.pixel(x, 74)[0]);
        assert!(row.filter(|red| (shaded + 8..lit - 8).contains(red)).count() > 0, "{quality}: a hard edge");
    }
}

#[test]
fn bright_light_rolls_off_and_does_not_clip() {
    let mut renderer = renderer(Quality::Low);
    let levels = [0.5, 1.0, 2.0, 4.0].map(|strength| {
        let lamp = Material { base_colour: Vec4::W, emissive: Vec3::splat(strength), ..Material::default() };
        shoot(&mut renderer, &frame([moved(square(lamp), 0.0, 0.0, 0.0)])).at(0.0, 0.2)[0]
    });
    assert!(levels.is_sorted_by(|a, b| a < b) && levels[0].abs_diff(188) <= 4 && levels[3] < 255, "{levels:?}");
}
