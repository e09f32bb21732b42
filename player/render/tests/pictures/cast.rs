use std::sync::Arc;

use glam::{Affine3A, Vec3, vec3};
use pml_characters::cast::Member;
use pml_messages::{Frame, View};
use pml_motion::Bone;
use pml_render::Quality;

use crate::studio::*;

/// The mean colour of the face from 2 to 4.5 cm below the eyes.
fn cheeks(picture: &Picture) -> Vec3 {
    let band = (60..72).flat_map(|y| (25..75).map(move |x| picture.pixel(x, y)));
    band.map(|pixel| Vec3::from(pixel.map(f32::from))).sum::<Vec3>() / 600.0
}

/// The mean row of the pixels that differ clearly.
fn row_of_change(before: &Picture, after: &Picture) -> usize {
    let changed = before.pixels().zip(after.pixels()).enumerate().filter(|(_, (a, b))| a[1].abs_diff(b[1]) > 25);
    let rows: Vec<_> = changed.map(|(index, _)| index / SIDE as usize).collect();
    assert!(rows.len() > 20, "only {} pixels changed", rows.len());
    rows.iter().sum::<usize>() / rows.len()
}

#[test]
fn each_member_blinks_speaks_blushes_and_stands_on_the_floor() {
    let mut renderer = renderer(Quality::Medium);
    for member in Member::ALL {
        let (model, complexions) = member.load().unwrap();
        let rig = model.armature.rig.as_ref().unwrap();
        let (eyes, upright): (_, Affine3A) = (rig.body.joints[Bone::LeftEye].with_x(0.0), rig.character_from_model());
        let view = View { position: eyes + Vec3::Z, look_at: eyes, fov: 0.2 };
        let neutral = Frame { view, instances: vec![place(model, upright)], ..Frame::default() };
        let before = shoot(&mut renderer, &neutral);

        for (morph, rows) in [("eyeBlinkLeft", 45..55), ("viseme_aa", 78..100)] {
            let mut frame = neutral.clone();
            let instance = &mut frame.instances[0];
            let index = instance.model.armature.morph_names.iter().position(|name| name == morph).unwrap();
            instance.morph_weights[index] = 1.0;
            let row = row_of_change(&before, &shoot(&mut renderer, &frame));
            assert!(rows.contains(&row), "{member:?}: {morph} shows around row {row}");
        }
        let redness = |picture: &Picture| cheeks(picture).x / cheeks(picture).y;
        for complexion in complexions {
            let (name, mut frame) = (complexion.name.clone(), neutral.clone());
            frame.instances[0].complexions.push((Arc::new(complexion), 1.0));
            let change = redness(&shoot(&mut renderer, &frame)) / redness(&before);
            let shows = match name.as_str() {
                "pale" => change < 0.97,
                "tears" => change != 1.0,
                _ => change > 1.03,
            };
            assert!(shows, "{member:?}: {name} changes the redness by a factor of {change}");
        }
        assert!(shoot(&mut renderer, &neutral) == before, "{member:?}: the same frame gave another picture");

        let view = View { position: vec3(0.0, 1.5, 2.0), look_at: Vec3::ZERO, fov: 0.6 };
        let floor = shoot(&mut renderer, &Frame { view, background: Some([1.0; 3]), ..neutral });
        assert!(floor.pixel(72, 40)[1] < 235 && floor.pixel(5, 90) == WHITE, "{member:?}: {:?}", floor.pixel(72, 40));
    }
}

#[test]
fn creases_come_with_an_expression_and_only_on_its_side() {
    let mut renderer = renderer(Quality::Low);
    let (creased, _) = Member::Ada.load().unwrap();
    let mut smooth = creased.clone();
    smooth.materials.iter_mut().for_each(|material| material.crease_texture = None);
    let rig = creased.armature.rig.as_ref().unwrap();
    let (eyes, upright) = (rig.body.joints[Bone::LeftEye].with_x(0.0), rig.character_from_model());
    let view = View { position: eyes + Vec3::Z, look_at: eyes, fov: 0.14 };
    let mut creased_pixels = |morph: &str, weight| {
        let [with, without] = [&creased, &smooth].map(|model| {
            let mut instance = place(model.clone(), upright);
            instance.morph_weights[model.armature.find_morph(morph).unwrap()] = weight;
            shoot(&mut renderer, &Frame { view, instances: vec![instance], ..Frame::default() })
        });
        let differing = with.pixels().zip(without.pixels()).enumerate().filter(|(_, (a, b))| a[1].abs_diff(b[1]) > 4);
        Vec::from_iter(differing.map(|(index, _)| (index % SIDE as usize, index / SIDE as usize)))
    };
    assert_eq!(creased_pixels("browInnerUp", 0.0), []);
    let brow = creased_pixels("browInnerUp", 1.0);
    assert!(brow.len() > 30 && brow.iter().all(|&(_, y)| y < 50), "{brow:?}");
    let cheek = creased_pixels("mouthSmileLeft", 1.0);
    assert!(cheek.len() > 10 && cheek.iter().all(|&(x, y)| x > 50 && y > 50), "{cheek:?}");
}
