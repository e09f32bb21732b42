use glam::Vec3;
use pml_characters::{Complexion, Model, Surface, cast::Member};
use pml_motion::{Bone, FaceControl, FaceUnit, Viseme};

/// Where on the face the complexion is strongest, in character space, with the right half mirrored onto the left.
fn centre_of(model: &Model, complexion: &Complexion) -> Vec3 {
    let (rig, image) = (model.armature.rig.as_ref().unwrap(), &complexion.image);
    let (positions, geometry) = (model.rest_positions(), &model.geometry);
    let (mut sum, mut total) = (Vec3::ZERO, 0.0);
    for mesh in geometry.meshes.iter().filter(|mesh| complexion.materials.contains(&mesh.material)) {
        for &corner in geometry.triangles(mesh).as_flattened() {
            let uv = geometry.vertices[corner as usize].uv[0].clamp(glam::Vec2::ZERO, glam::Vec2::splat(0.9999));
            let texel = (uv.y * image.height() as f32) as u32 * image.width() + (uv.x * image.width() as f32) as u32;
            let weight = f32::from(image.rgba()[texel as usize * 4 + 3]).powi(3);
            let place = rig.character_from_model().transform_point3(positions[corner as usize]);
            // Ears blush too, and have many vertices.
            if place.z > rig.body.joints[Bone::LeftEye].z - 0.03 {
                (sum, total) = (sum + place.with_x(place.x.abs()) * weight, total + weight);
            }
        }
    }
    sum / total
}

/// A blush lies under the eye and beside the nose.
pub fn assert_on_cheeks(model: &Model, complexion: &Complexion) {
    let from_eye = centre_of(model, complexion) - model.armature.rig.as_ref().unwrap().body.joints[Bone::LeftEye];
    assert!((-0.07..-0.01).contains(&from_eye.y) && from_eye.x.abs() < 0.04, "{from_eye}");
}

#[test]
fn each_member_is_a_whole_person_within_the_budget() {
    for member in Member::ALL {
        let (model, complexions) = member.load().unwrap();
        assert_eq!(model.warnings, [""; 0], "{member:?}");
        assert!(model.geometry.triangle_count() <= 45_000, "{member:?}: {model:?}");
        let heights = if Member::ADULTS.contains(&member) { 1.55..1.95 } else { 1.3..1.5 };
        assert!(heights.contains(&(model.bounds.1.y - model.bounds.0.y)), "{member:?}: {:?}", model.bounds);
        let rig = model.armature.rig.as_ref().unwrap();
        assert!([Bone::LeftEye, Bone::RightLittleDistal, Bone::LeftToes].iter().all(|&bone| rig.node(bone).is_some()));
        for surface in [Surface::Skin, Surface::Eye, Surface::Hair, Surface::Mouth, Surface::Cloth] {
            assert!(model.materials.iter().any(|material| material.surface == surface), "{member:?}: {surface:?}");
        }
        for control in FaceUnit::ALL.map(FaceControl::Unit).into_iter().chain(Viseme::ALL.map(FaceControl::Viseme)) {
            assert!(model.armature.has(control), "{member:?}: {control:?}");
        }
        for (name, deltas) in model.armature.morph_names.iter().zip(&model.geometry.morphs) {
            assert!(name == "viseme_sil" || !deltas.is_empty(), "{member:?}: {name} moves nothing");
        }
        for complexions in [complexions, Complexion::standard(&model)] {
            let names: Vec<_> = complexions.iter().map(|complexion| complexion.name.as_str()).collect();
            assert_eq!(names, ["redCheeks", "redHead", "pale", "tears"]);
            assert_on_cheeks(&model, &complexions[0]);
        }
    }
}
