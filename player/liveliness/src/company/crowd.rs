//! Who takes notice of whom. In a crowd that is only the nearest, so that a mind's work does not grow with the scene.

use std::collections::HashMap;

use glam::Vec3Swizzles;

use super::Scene;

/// A character notices this many other characters, and every object.
const NOTICED: usize = 12;

/// Things go by their indices in the scene.
pub(super) struct Crowd<'a> {
    scene: &'a Scene,
    indices: HashMap<&'a str, usize>,
    objects: Vec<usize>,
    /// Each with its place on the floor, in order along the crowd's longer side, which comes first in the place.
    characters: Vec<(glam::Vec2, usize)>,
    is_deep: bool,
}

impl<'a> Crowd<'a> {
    pub fn new(scene: &'a Scene) -> Crowd<'a> {
        let things = &scene.things;
        let (characters, objects): (Vec<_>, _) = (0..things.len()).partition(|&index| things[index].body.is_some());
        let places = || characters.iter().map(|&index| things[index].centre);
        let size =
            places().reduce(glam::Vec3::max).unwrap_or_default() - places().reduce(glam::Vec3::min).unwrap_or_default();
        let indices = things.iter().map(|thing| &*thing.id).zip(0..).collect();
        let mut crowd = Crowd { scene, indices, objects, characters: Vec::new(), is_deep: size.z > size.x };
        crowd.characters = characters.iter().map(|&index| (crowd.place(index), index)).collect();
        crowd.characters.sort_by(|a, b| a.0.x.total_cmp(&b.0.x));
        crowd
    }

    fn place(&self, thing: usize) -> glam::Vec2 {
        let centre = self.scene.things[thing].centre;
        if self.is_deep { centre.zx() } else { centre.xz() }
    }

    pub fn find(&self, id: &str) -> Option<usize> {
        self.indices.get(id).copied()
    }

    /// Fills `near` with the character `own` and what it notices, in the scene's order.
    pub fn around(&self, own: usize, near: &mut Vec<usize>) {
        let place = self.place(own);
        // Squared distances, nearest first.
        let mut nearest = [(f32::INFINITY, None); NOTICED + 1];
        // Says whether any further along can still be among them.
        let mut weigh = |&(other, index): &(glam::Vec2, usize)| {
            let distance = other.distance_squared(place);
            if distance < nearest[NOTICED].0 {
                let rank = nearest.partition_point(|it| it.0 <= distance);
                nearest.copy_within(rank..NOTICED, rank + 1);
                nearest[rank] = (distance, Some(index));
            }
            (other.x - place.x).powi(2) < nearest[NOTICED].0
        };
        let (before, after) = self.characters.split_at(self.characters.partition_point(|it| it.0.x < place.x));
        after.iter().all(&mut weigh);
        before.iter().rev().all(&mut weigh);
        near.clear();
        near.extend(nearest.iter().filter_map(|it| it.1).chain(self.objects.iter().copied()));
        near.sort_unstable();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Body, Thing};

    #[test]
    fn a_character_notices_its_nearest_neighbours_and_every_object() {
        let mut random = fastrand::Rng::with_seed(1);
        for (count, depth) in [(3, 1.0), (200, 5.0), (200, 50.0)] {
            let thing = |index: usize| Thing {
                centre: glam::vec3(20.0 * random.f32(), 1.6, depth * random.f32()),
                body: (index > 0).then(Body::default),
                ..Thing::default()
            };
            let scene = Scene { things: (0..count).map(thing).collect(), ..Scene::default() };
            let (crowd, mut near) = (Crowd::new(&scene), Vec::new());
            for own in 1..count {
                let away = |other: &usize| scene.things[*other].centre.distance_squared(scene.things[own].centre);
                let mut expected: Vec<usize> = (1..count).collect();
                expected.sort_by(|a, b| away(a).total_cmp(&away(b)));
                expected.truncate(NOTICED + 1);
                expected.push(0);
                expected.sort_unstable();
                crowd.around(own, &mut near);
                assert_eq!(near, expected);
            }
        }
    }
}
