use glam::{Vec3, Vec4, vec3};
use std::sync::Arc;

use pml_characters::{Alpha, Material, Mesh, Model, Outline, Texture, Toon};
use pml_render::Quality;

use crate::studio::*;

const RED: [u8; 3] = [255, 0, 0];
const BLUE: [u8; 3] = [0, 0, 255];

/// Red in the light and blue in the shade.
fn toon(toon: Toon) -> Material {
    let toon = Toon { shade: Vec3::Z, sharpness: 1.0, ..toon };
    Material { base_colour: Vec3::X.extend(1.0), toon: Some(toon), ..Material::default() }
}

/// A square with the normals of a column: from the left at its left edge to the right at its right.
fn column(material: Material) -> Model {
    let mut model = square(material);
    for vertex in &mut Arc::make_mut(&mut model.geometry).vertices {
        vertex.normal = vec3(vertex.position.x * 8.0, 0.0, 1.0).normalize();
    }
    model
}

#[test]
fn light_and_shade_show_as_painted_and_the_shift_moves_their_border() {
    let mut renderer = renderer(Quality::Low);
    let mut sides = |look: Toon| {
        let model = Model { images: vec![image(&[[255; 4], [0, 0, 0, 255]])], ..column(toon(look)) };
        let picture = shoot(&mut renderer, &frame([moved(model, 0.0, 0.0, 0.0)]));
        [picture.at(-0.4, 0.0), picture.at(0.4, 0.0)]
    };
    assert_eq!(sides(Toon::default()), [RED, BLUE]);
    assert_eq!(sides(Toon { shift: 1.0, ..Toon::default() }), [RED, RED]);
    assert_eq!(sides(Toon { shift: 1.0, painted_shift: -2.0, shift_texture: TEXTURE, ..Toon::default() }), [BLUE, RED]);
    assert_eq!(sides(Toon { shift: -1.0, shade_texture: TEXTURE, ..Toon::default() }), [BLUE, BLACK]);
    let matcap = Toon { shift: 1.0, matcap: Vec3::Y, matcap_texture: TEXTURE, ..Toon::default() };
    assert_eq!(sides(matcap), [[255, 255, 0], RED]);
}

#[test]
fn the_rim_lights_what_turns_away_where_its_mask_allows() {
    let look =
        Toon { shift: 1.0, rim: Vec3::Y, rim_power: 4.0, rim_lift: 0.4, rim_texture: TEXTURE, ..Toon::default() };
    let material = Material { emissive: Vec3::Z, ..toon(look) };
    let model = Model { images: vec![image(&[[255; 4], [0, 0, 0, 255]])], ..column(material) };
    let picture = shoot(&mut renderer(Quality::Low), &frame([moved(model, 0.0, 0.0, 0.0)]));
    assert_eq!([picture.at(-0.45, 0.0), picture.at(0.45, 0.0)], [WHITE, [255, 0, 255]]);
    assert!(picture.at(-0.03, 0.0)[1] < 80, "{:?}", picture.at(-0.03, 0.0));
}

#[test]
fn an_outline_has_its_width_in_metres_or_on_the_screen() {
    let mut renderer = renderer(Quality::Low);
    let masked = Some(Texture { pixelated: false, ..TEXTURE.unwrap() });
    for (width, on_screen, width_texture) in [(0.2, false, None), (0.1, true, None), (0.4, false, masked)] {
        let outline = Outline { width, width_texture, on_screen, colour: Vec3::Y, tint: 0.0 };
        let mut model = square(toon(Toon { shift: 1.0, outline: Some(outline), ..Toon::default() }));
        model.images = vec![image(&[[128; 4]])];
        // A flat box: the square has a back, and its normals point to its sides.
        let geometry = Arc::make_mut(&mut model.geometry);
        geometry.indices.extend([0, 2, 1, 0, 3, 2]);
        geometry.meshes[0].indices = 0..12;
        geometry.vertices.iter_mut().for_each(|it| it.normal = vec3(it.position.x, 0.0, -0.02).normalize());
        let picture = shoot(&mut renderer, &frame([moved(model, 0.0, 0.0, 0.0)]));
        assert_eq!([-0.3, 0.65, 0.75].map(|x| picture.at(x, 0.0)), [RED, [0, 255, 0], BLACK], "{width}");
    }
}

#[test]
fn the_queue_decides_which_blended_surface_is_on_top() {
    let mut renderer = renderer(Quality::Low);
    for (far_queue, writes_depth, expected) in [(1, false, BLUE), (-1, false, RED), (1, true, RED)] {
        let decal = |colour: Vec4, queue, writes_depth| Material {
            base_colour: colour,
            alpha: Alpha::Blend,
            ..toon(Toon { shift: 1.0, queue, writes_depth, ..Toon::default() })
        };
        let mut model = square(decal(Vec3::X.extend(1.0), 0, writes_depth));
        model.materials.push(decal(Vec3::Z.extend(1.0), far_queue, false));
        let geometry = Arc::make_mut(&mut model.geometry);
        geometry.vertices.extend_from_within(..);
        geometry.vertices[4..].iter_mut().for_each(|vertex| vertex.position.z = -0.01);
        geometry.indices.extend([4, 5, 6, 4, 6, 7]);
        geometry.meshes.push(Mesh { material: 1, indices: 6..12, centre: 4, ..geometry.meshes[0].clone() });
        assert_eq!(shoot(&mut renderer, &frame([moved(model, 0.0, 0.0, 0.0)])).at(0.0, 0.2), expected);
    }
}

#[test]
fn outlines_get_four_samples_for_as_long_as_they_are_on_stage() {
    let outline = Outline { width: 0.02, on_screen: false, colour: Vec3::ZERO, tint: 0.0, width_texture: None };
    let outlined = frame([moved(column(toon(Toon { outline: Some(outline), ..Toon::default() })), 0.0, 0.0, 0.0)]);
    let mut renderer = renderer(Quality::High);
    let usual = renderer.look();
    shoot(&mut renderer, &outlined);
    assert_eq!(renderer.look().antialiasing, pml_render::Antialiasing::Multisampling);
    shoot(&mut renderer, &frame([]));
    assert_eq!(renderer.look(), usual);
}
