//! Finds a model's face, and where on the head each texel of its skin lies.

use glam::{Vec2, Vec3, vec3};
use pml_motion::{Bone, Rig};

use crate::load::finish::bounds;
use crate::{Model, Surface};

/// The width and height of a generated complexion.
pub const SIDE: usize = 512;

#[derive(Clone, Copy)]
pub struct Texel {
    /// From between the eyes' fronts, in distances between the pupils: X to the model's left, Y up, Z forward.
    pub place: Vec3,
    /// The base colour, sRGB.
    pub colour: Vec3,
}

/// The material that covers most of the front of the head, skin if there is any.
pub fn material(model: &Model) -> Option<usize> {
    materials(model).first().copied()
}

/// That material, and then those of its kind that cover nearly as much.
pub fn materials(model: &Model) -> Vec<usize> {
    let Some(rig) = &model.armature.rig else {
        return Vec::from_iter(model.materials.iter().position(|material| material.surface == Surface::Skin));
    };
    let (places, on_head) = (in_character_space(model, rig), carried_by(model, rig, Bone::Head));
    let mut areas = vec![0.0; model.materials.len()];
    for mesh in &model.geometry.meshes {
        for corners in model.geometry.triangles(mesh).iter().filter(|corners| on_head[corners[0] as usize]) {
            let [a, b, c] = corners.map(|corner| places[corner as usize]);
            areas[mesh.material] += (b - a).cross(c - a).z.max(0.0);
        }
    }
    let rank = |index: usize| match model.materials[index].surface {
        Surface::Skin => 2,
        Surface::Plain | Surface::Unlit => {
            let says = |word| model.materials[index].name.to_lowercase().contains(word);
            if says("skin") { 2 } else { 1 - u8::from(says("hair")) }
        }
        _ => 0,
    };
    let mut all: Vec<usize> = (0..areas.len()).filter(|&index| areas[index] > 0.0).collect();
    all.sort_by(|&a, &b| rank(b).cmp(&rank(a)).then(areas[b].total_cmp(&areas[a])));
    let is_alike = |&&other: &&usize| rank(other) == rank(all[0]) && areas[other] > 0.8 * areas[all[0]];
    all.iter().take_while(is_alike).copied().collect()
}

/// Draws the materials' triangles in the space of one set of UVs, row by row. `None` where no triangle lies.
pub fn texels(model: &Model, materials: &[usize], set: usize) -> Option<Vec<Option<Texel>>> {
    let rig = model.armature.rig.as_ref()?;
    let mut places = in_character_space(model, rig);
    let (between_eyes, apart) = eyes(model, rig, &places);
    places.iter_mut().for_each(|place| *place = (*place - between_eyes) / apart);

    let mut texels: Vec<Option<Texel>> = vec![None; SIDE * SIDE];
    // Overlapping UVs could make this arbitrarily slow.
    let mut budget = 64 * SIDE * SIDE;
    for (material, corners) in
        materials.iter().flat_map(|&it| model.geometry.triangles_of(it).map(move |corners| (it, corners)))
    {
        let points = corners.map(|corner| places[corner as usize]);
        let [own, uvs] = [0, set].map(|set| corners.map(|corner| model.geometry.vertices[corner as usize].uv[set]));
        let tile = ((uvs[0] + uvs[1] + uvs[2]) / 3.0).floor();
        let [a, b, c] = uvs.map(|uv| (uv - tile) * SIDE as f32);
        let area = (b - a).perp_dot(c - a);
        let crosses_seam = set == 1 && (a.x - b.x).abs().max((a.x - c.x).abs()) > SIDE as f32 / 2.0;
        if !area.is_normal() || crosses_seam || points[0].length() > 6.0 {
            continue;
        }
        // Each triangle reaches a little past its edges, so that filtering finds no gap at seams.
        const MARGIN: f32 = 2.0;
        let slack = vec3((c - b).length(), (a - c).length(), (b - a).length()) * MARGIN / area.abs();
        let texel_of = |point: Vec2| point.clamp(Vec2::ZERO, Vec2::splat(SIDE as f32 - 1.0)).as_usizevec2();
        let (low, high) = (texel_of(a.min(b).min(c) - MARGIN), texel_of(a.max(b).max(c) + MARGIN));
        budget = budget.checked_sub((high - low + 1).element_product())?;
        for (x, y) in (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| (x, y))) {
            let p = Vec2::new(x as f32, y as f32) + 0.5;
            let shares = vec3((c - b).perp_dot(p - b), (a - c).perp_dot(p - c), (b - a).perp_dot(p - a)) / area;
            let texel = &mut texels[y * SIDE + x];
            if shares.min_element() >= 0.0 || texel.is_none() && shares.cmpge(-slack).all() {
                let place = points[0] * shares.x + points[1] * shares.y + points[2] * shares.z;
                let uv =
                    if set == 0 { p / SIDE as f32 } else { own[0] * shares.x + own[1] * shares.y + own[2] * shares.z };
                // Unwrapped round the head, the inside of the mouth lies under the lips.
                let out = |place: Vec3| place.x.hypot(place.z + 1.3);
                if set == 0 || texel.is_none_or(|known| out(place) > out(known.place) - 0.05) {
                    *texel = Some(Texel { place, colour: base_colour(model, material, uv) });
                }
            }
        }
    }
    if set == 1 {
        texels[((super::unwrap::BODY_V - 0.02) * SIDE as f32) as usize * SIDE..].fill(None);
    }
    Some(texels)
}

fn base_colour(model: &Model, material: usize, uv: Vec2) -> Vec3 {
    let material = &model.materials[material];
    let factor = material.base_colour.truncate().map(f32::sqrt);
    let Some(texture) = material.base_colour_texture else { return factor };
    let image = &model.images[texture.image];
    let uv = uv.rem_euclid(Vec2::ONE).min(Vec2::splat(0.9999));
    let (x, y) = ((uv.x * image.width() as f32) as usize, (uv.y * image.height() as f32) as usize);
    let pixel = &image.rgba()[(y * image.width() as usize + x) * 4..];
    factor * vec3(pixel[0].into(), pixel[1].into(), pixel[2].into()) / 255.0
}

pub(crate) fn in_character_space(model: &Model, rig: &Rig) -> Vec<Vec3> {
    model.rest_positions().into_iter().map(|place| rig.character_from_model().transform_point3(place)).collect()
}

/// For each vertex, whether `bone` or a node below it carries it.
pub(crate) fn carried_by(model: &Model, rig: &Rig, bone: Bone) -> Vec<bool> {
    let is_arm = |node| rig.bone(node).is_some_and(|bone| bone >= Bone::LeftShoulder);
    let mut nodes: Vec<bool> = Vec::new();
    for (index, node) in model.armature.skeleton.nodes.iter().enumerate() {
        nodes.push(rig.node(bone) == Some(index) || !is_arm(index) && node.parent.is_some_and(|parent| nodes[parent]));
    }
    (0..model.geometry.vertices.len()).map(|vertex| nodes[model.geometry.node_of(vertex)]).collect()
}

/// The point between the eyes' fronts, and their distance. Eyeballs tell best: stylised eye bones lie deep in the head.
pub fn eyes(model: &Model, rig: &Rig, places: &[Vec3]) -> (Vec3, f32) {
    let joints = [Bone::LeftEye, Bone::RightEye].map(|eye| rig.body.joints[eye]);
    let middle = joints[0].midpoint(joints[1]);
    let eyeballs = model.geometry.meshes.iter().filter(|mesh| model.materials[mesh.material].surface == Surface::Eye);
    let corners = eyeballs.flat_map(|mesh| model.geometry.triangles(mesh).as_flattened());
    let mut left: Vec<Vec3> =
        corners.map(|&corner| places[corner as usize]).filter(|place| place.x > middle.x).collect();
    if left.is_empty() {
        left.extend(places.iter().zip(carried_by(model, rig, Bone::LeftEye)).filter(|it| it.1).map(|it| *it.0));
    }
    let (centre, apart) = match bounds(left.into_iter()) {
        Some([low, high]) => (vec3(middle.x, low.y.midpoint(high.y), high.z), low.x + high.x - 2.0 * middle.x),
        None => (middle, joints[0].distance(joints[1])),
    };
    (centre, apart.max(1e-3))
}
