//! What saves time must not show: lavapipe's shortcuts, levels of detail, and what is kept from frame to frame.

use std::sync::Arc;

use glam::{Affine3A, Quat, UVec2, Vec2, Vec3, Vec4, vec3};
use pml_characters::{Alpha, Material, Mesh, Model, Texture, Vertex, cast::Member};
use pml_messages::{Backdrop, Frame, View};
use pml_render::{Antialiasing, Look, Offscreen, Quality, Renderer};

use crate::studio::*;

/// How many pixels differ by more than `most` in a channel.
fn differing(a: &Picture, b: &Picture, most: u8) -> usize {
    a.pixels().zip(b.pixels()).filter(|(a, b)| a.iter().zip(b).any(|(a, b)| a.abs_diff(*b) > most)).count()
}

/// With the shortcuts, and as a GPU draws.
fn both_ways(look: Look) -> [Renderer; 2] {
    [GPU.clone(), GPU.without_shortcuts()].map(|gpu| Renderer::new(&gpu, Offscreen::FORMAT, look))
}

/// Triangles of every size and colour that cross each other: one-sided, two-sided and see-through. A white image is
/// read with this `uv`, and the second keeps them out of the visibility buffer.
fn splinters(random: &mut fastrand::Rng, uv: usize) -> Model {
    let mut model = square(unlit(Vec4::ONE));
    model.materials.push(Material { double_sided: true, ..unlit(Vec4::ONE) });
    model.materials.push(Material { alpha: Alpha::Blend, double_sided: true, ..unlit(Vec4::new(1.0, 1.0, 1.0, 0.5)) });
    model.materials.iter_mut().for_each(|it| it.base_colour_texture = TEXTURE.map(|map| Texture { uv, ..map }));
    model.images.push(image(&[[255; 4]]));
    let geometry = Arc::make_mut(&mut model.geometry);
    let like = geometry.vertices[0];
    geometry.joints.iter_mut().for_each(|joint| joint.bounds = Some([Vec3::splat(-2.0), Vec3::splat(2.0)]));
    for (material, count) in [(0, 4000), (1, 2000), (2, 100)] {
        let start = geometry.indices.len() as u32;
        for _ in 0..count {
            let colour = [random.f32(), random.f32(), random.f32(), 1.0];
            let size = 0.004 * 80.0_f32.powf(random.f32());
            let mut point = || vec3(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0;
            let middle = point() * vec3(1.2, 0.7, 1.0);
            for _ in 0..3 {
                geometry.indices.push(geometry.vertices.len() as u32);
                geometry.vertices.push(Vertex { position: middle + point() * size, colour, ..like });
            }
        }
        let indices = start..geometry.indices.len() as u32;
        geometry.meshes.push(Mesh { material, indices, simplified: Vec::new(), centre: 0 });
    }
    model
}

#[test]
fn culling_drops_no_triangle_that_shows() {
    // The two skinners round differently, which now and then moves an edge across a sample. The visibility buffer has
    // its edges up to 1/128 of a pixel from the driver's, and these edges are some 30,000 pixels long.
    let cases = [(Antialiasing::Off, 1, 12), (Antialiasing::Smoothing, 1, 12), (Antialiasing::Multisampling, 0, 12)];
    for (antialiasing, uv, most) in cases.into_iter().chain([(Antialiasing::Off, 0, 240)]) {
        let model = Arc::new(splinters(&mut fastrand::Rng::with_seed(7), uv));
        let mut renderers = both_ways(Look { antialiasing, shadows: false, ..Quality::Low.into() });
        // From afar, and from among them, where some cross the near plane.
        for (distance, fov) in [(10.0, 0.3), (0.5, 1.2)] {
            let mut frame = frame([moved(model.clone(), 0.0, 0.0, 0.0), moved(model.clone(), 0.3, 0.1, -0.7)]);
            (frame.view, frame.background) = (View { position: Vec3::Z * distance, fov, ..frame.view }, Some([0.4; 3]));
            let [culled, whole] = renderers.each_mut().map(|renderer| shoot_at(renderer, &frame, [301, 203]));
            let count = differing(&culled, &whole, 3);
            assert!(count <= most, "{antialiasing} from {distance} m: {count} pixels differ");
        }
    }
}

/// A square of `cells` by `cells`, none of which shares a vertex. `uv` is given a corner's cell and its place in that.
fn tiled(material: Material, cells: u32, uv: impl Fn(UVec2, Vec2) -> Vec2) -> Model {
    let mut model = square(material);
    let geometry = Arc::make_mut(&mut model.geometry);
    let (corners, indices) = (std::mem::take(&mut geometry.vertices), std::mem::take(&mut geometry.indices));
    for cell in (0..cells * cells).map(|index| UVec2::new(index % cells, index / cells)) {
        let first = geometry.vertices.len() as u32;
        geometry.indices.extend(indices.iter().map(|index| first + index));
        geometry.vertices.extend(corners.iter().map(|corner| {
            let place = (cell.as_vec2() + corner.uv[0]) / cells as f32;
            Vertex { position: vec3(place.x - 0.5, 0.5 - place.y, 0.0), uv: [uv(cell, corner.uv[0]); 2], ..*corner }
        }));
    }
    geometry.meshes[0].indices = 0..geometry.indices.len() as u32;
    model
}

#[test]
fn small_triangles_leave_no_gap_and_a_seam_reads_no_other_mipmap() {
    // Red and green at the ends of a blue image. Small mipmaps, which a jump in UV would choose, are blue throughout.
    let texels = [vec![[255, 0, 0, 255]; 16], vec![[0, 0, 255, 255]; 224], vec![[0, 255, 0, 255]; 16]].concat();
    let material = Material { base_colour_texture: TEXTURE, ..unlit(Vec4::ONE) };
    let mut model =
        tiled(material, 19, |cell, within| Vec2::new([0.02, 0.96][cell.x as usize % 2], 0.0) + within * 0.02);
    model.images.push(image(&texels));
    let turn = Quat::from_rotation_z(0.2);
    let frame = frame([place(model, Affine3A::from_scale_rotation_translation(Vec3::splat(1.8), turn, Vec3::ZERO))]);
    let [mut renderer, _] = both_ways(Look { antialiasing: Antialiasing::Off, ..Quality::High.into() });
    let picture = shoot(&mut renderer, &frame);
    let middle: Vec<_> =
        (20..80).flat_map(|y| (20..80).map(move |x| (x, y))).map(|(x, y)| picture.pixel(x, y)).collect();
    let count = |colour: [u8; 3]| middle.iter().filter(|&&pixel| pixel == colour).count();
    assert!(count([255, 0, 0]) > 1500 && count([255, 0, 0]) + count([0, 255, 0]) == middle.len());
}

#[test]
fn fronts_and_backs_of_a_blended_mesh_keep_their_order() {
    let film = Material { alpha: Alpha::Blend, double_sided: true, ..unlit(Vec4::ONE.with_w(0.8)) };
    let mut model = square(film);
    let geometry = Arc::make_mut(&mut model.geometry);
    geometry
        .vertices
        .extend(geometry.vertices.clone().into_iter().map(|it| Vertex { colour: [0.0, 0.0, 0.0, 1.0], ..it }));
    // A black back, and over it a white front.
    (geometry.indices, geometry.meshes[0].indices) = (vec![4, 6, 5, 4, 7, 6, 0, 1, 2, 0, 2, 3], 0..12);
    let frame = frame([moved(model, 0.0, 0.0, 0.0)]);
    let [here, there] = both_ways(Quality::Low.into()).map(|mut renderer| shoot(&mut renderer, &frame).at(0.2, 0.0));
    assert!(here == there && here[0] > 200, "{here:?}, {there:?}");
}

#[test]
fn what_shows_through_a_cutout_is_kept() {
    let holes = [vec![[255; 4]; 20], vec![[255, 255, 255, 0]; 1], vec![[255; 4]; 5], vec![[255, 255, 255, 90]; 6]];
    let behind = Arc::new(tiled(unlit(Vec4::new(1.0, 0.0, 0.0, 1.0)), 40, |_, uv| uv));
    for alpha in [Alpha::Mask(0.5), Alpha::Blend] {
        let material = Material { alpha, base_colour_texture: TEXTURE, ..unlit(Vec4::ONE) };
        let mut before = tiled(material, 4, |cell, within| (cell.as_vec2() + within) / 4.0);
        before.images.push(image(&holes.concat()));
        let frame = frame([moved(behind.clone(), 0.003, 0.002, -0.3), moved(before, 0.003, 0.002, 0.0)]);
        let look = Look { antialiasing: Antialiasing::Off, ..Quality::High.into() };
        let [culled, whole] = both_ways(look).map(|mut renderer| shoot(&mut renderer, &frame));
        assert!(whole.pixels().any(|pixel| pixel[0] == 255 && pixel[1] < 200));
        assert_eq!(differing(&culled, &whole, 3), 0, "{alpha:?}");
    }
}

fn ada(change: impl FnOnce(&mut Model)) -> Frame {
    let (mut model, _) = Member::Ada.load().unwrap();
    change(&mut model);
    let upright = model.armature.rig.as_ref().unwrap().character_from_model();
    let mut instance = place(model, upright);
    for (name, weight) in instance.model.armature.morph_names.iter().zip(&mut instance.morph_weights) {
        *weight = f32::from(["eyeBlinkLeft", "viseme_aa"].contains(&name.as_str()));
    }
    let view = View { position: vec3(0.5, 1.3, 4.0), look_at: Vec3::Y * 0.85, fov: 0.48 };
    Frame { view, instances: vec![instance], backdrop: Backdrop::Seamless, ..Frame::default() }
}

#[test]
fn a_character_looks_the_same_on_a_gpu_and_with_every_triangle() {
    const SIZE: [u32; 2] = [240, 480];
    let mut frame = ada(|model| {
        let seen = |mesh: &Mesh| mesh.simplified.iter().rfind(|it| !it.is_for_shadows).map(|it| it.indices.len());
        let coarsest: usize = model.geometry.meshes.iter().map(|mesh| seen(mesh).unwrap_or(mesh.indices.len())).sum();
        assert!(coarsest / 3 < model.geometry.triangle_count() / 2, "{coarsest} corners are left");
    });
    let stretched = Affine3A::from_scale(vec3(1.2, 1.0, 0.8));
    let mut renderers = both_ways(Quality::Medium.into());
    let usual = shoot_at(&mut renderers[0], &frame, SIZE);
    frame.instances[0].world_from_node.iter_mut().for_each(|node| *node = stretched * *node);
    let [here, there] = renderers.each_mut().map(|renderer| shoot_at(renderer, &frame, SIZE));
    // The shadow of hair and the choice of mipmaps differ a little, and a few edges by a pixel.
    let counts = [4, 16, 48].map(|most| differing(&here, &there, most));
    assert!(counts[0] < 1000 && counts[1] < 300 && counts[2] < 20, "{counts:?}");

    let whole = ada(|model| {
        Arc::make_mut(&mut model.geometry)
            .meshes
            .iter_mut()
            .for_each(|mesh| mesh.simplified.retain(|it| it.is_for_shadows))
    });
    let count = differing(&usual, &shoot_at(&mut renderers[0], &whole, SIZE), 32);
    assert!((1..300).contains(&count), "{count} pixels differ");
}

#[test]
fn a_character_is_drawn_at_every_look() {
    let frame = ada(|_| {});
    let bare = Frame { instances: Vec::new(), ..frame.clone() };
    for (quality, antialiasing) in Quality::ALL.into_iter().cycle().zip(Antialiasing::ALL) {
        for shadows in [true, false] {
            let mut renderer = Renderer::new(&GPU, Offscreen::FORMAT, Look { antialiasing, shadows, ..quality.into() });
            let [with, without] = [&frame, &bare].map(|frame| shoot(&mut renderer, frame));
            assert!(differing(&with, &without, 20) > 500, "{}", renderer.look());
        }
    }
}

#[test]
fn kept_shadows_and_backdrops_follow_every_change() {
    let tilted = Quat::from_rotation_x(-0.6);
    let [ground, card] = [(); 2].map(|()| Arc::new(square(Material::default())));
    let card_at =
        |x| place(card.clone(), Affine3A::from_scale_rotation_translation(Vec3::splat(0.4), tilted, vec3(x, 0.6, 0.3)));
    let ground = place(ground, Affine3A::from_rotation_translation(tilted, Vec3::Y * 0.35));
    let view = View { position: vec3(0.0, 1.5, 3.0), look_at: Vec3::Y * 0.3, fov: 0.6 };
    let first = Frame { view, instances: vec![ground.clone(), card_at(-0.2)], ..Frame::default() };
    let frames = [
        first.clone(),
        Frame { instances: vec![ground.clone(), card_at(-0.1)], ..first.clone() },
        Frame { instances: vec![ground], ..first.clone() },
        Frame { view: View { position: vec3(1.0, 1.5, 3.0), ..view }, ..first.clone() },
        Frame { background: Some([0.0, 1.0, 0.0]), ..first.clone() },
        first,
    ];
    for antialiasing in [Antialiasing::Smoothing, Antialiasing::Multisampling] {
        let look = Look { antialiasing, ..Quality::Low.into() };
        let [mut steady, mut gpu] = both_ways(look);
        let [mut forgetful, _] = both_ways(look);
        for (index, frame) in frames.iter().enumerate() {
            let [expected, on_gpu] = [&mut forgetful, &mut gpu].map(|renderer| {
                // Another size first, so that this one keeps nothing.
                shoot_at(renderer, &Frame::default(), [8, 8]);
                shoot(renderer, frame)
            });
            let fresh = shoot(&mut steady, frame);
            assert!(fresh == expected, "{antialiasing}, frame {index}");
            let counts = [3, 12].map(|most| differing(&fresh, &on_gpu, most));
            assert!(counts[0] < 40 && counts[1] < 5, "{antialiasing}, frame {index}: {counts:?}");
            assert!((0..2).all(|_| shoot(&mut steady, frame) == fresh), "{antialiasing}, frame {index} again");
        }
    }
}
