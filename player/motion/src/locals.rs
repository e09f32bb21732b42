//! The local transforms of a skeleton, laid out so that one instruction works on four nodes.

use glam::{Affine3A, Mat4, Quat, Vec3, Vec3A, Vec4};

use crate::{Skeleton, Transform};

/// Four nodes. Each `Vec4` holds one component (x, y, z or w) of all four.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Quartet {
    pub translation: [Vec4; 3],
    pub rotation: [Vec4; 4],
    pub scale: [Vec4; 3],
}

/// Each node's place relative to its parent.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Locals {
    pub(crate) quartets: Vec<Quartet>,
}

impl Locals {
    pub fn at_rest(skeleton: &Skeleton) -> Locals {
        let mut locals = Locals { quartets: vec![Quartet::IDENTITY; skeleton.nodes.len().div_ceil(4)] };
        skeleton.nodes.iter().enumerate().for_each(|(index, node)| locals.set(index, node.rest));
        locals
    }

    /// Takes the values of `other`, which is of the same skeleton.
    pub fn copy_from(&mut self, other: &Locals) {
        self.quartets.copy_from_slice(&other.quartets);
    }

    pub fn get(&self, node: usize) -> Transform {
        let (Quartet { translation: t, rotation: r, scale: s }, lane) = (&self.quartets[node / 4], node % 4);
        Transform {
            translation: Vec3::new(t[0][lane], t[1][lane], t[2][lane]),
            rotation: Quat::from_xyzw(r[0][lane], r[1][lane], r[2][lane], r[3][lane]),
            scale: Vec3::new(s[0][lane], s[1][lane], s[2][lane]),
        }
    }

    pub fn set(&mut self, node: usize, to: Transform) {
        let quartet = &mut self.quartets[node / 4];
        let write = |parts: &mut [Vec4], values: &[f32]| {
            parts.iter_mut().zip(values).for_each(|(part, &value)| part[node % 4] = value);
        };
        write(&mut quartet.translation, &to.translation.to_array());
        write(&mut quartet.rotation, &to.rotation.to_array());
        write(&mut quartet.scale, &to.scale.to_array());
    }

    pub(crate) fn set_rotation(&mut self, node: usize, rotation: Quat) {
        let parts = self.quartets[node / 4].rotation.iter_mut();
        parts.zip(rotation.to_array()).for_each(|(part, value)| part[node % 4] = value);
    }

    /// Multiplies them down the hierarchy, starting from `world_from_model`.
    pub fn to_world(&self, skeleton: &Skeleton, world_from_model: Affine3A, world_from_node: &mut Vec<Affine3A>) {
        world_from_node.resize(skeleton.nodes.len(), Affine3A::IDENTITY);
        let (whole, rest) = world_from_node.as_chunks_mut();
        for (places, quartet) in whole.iter_mut().zip(&self.quartets) {
            *places = quartet.to_affines();
        }
        if let Some(last) = self.quartets.get(whole.len()) {
            rest.copy_from_slice(&last.to_affines()[..rest.len()]);
        }
        for (index, node) in skeleton.nodes.iter().enumerate() {
            let parent = node.parent.map_or(&world_from_model, |parent| &world_from_node[parent]);
            world_from_node[index] = *parent * world_from_node[index];
        }
    }
}

impl Quartet {
    const IDENTITY: Quartet = Quartet {
        translation: [Vec4::ZERO; 3],
        rotation: [Vec4::ZERO, Vec4::ZERO, Vec4::ZERO, Vec4::ONE],
        scale: [Vec4::ONE; 3],
    };

    /// Moves each node toward its place in `to` by its own amount, turning the shortest way.
    #[inline(always)]
    pub fn blend(&mut self, to: &Quartet, amounts: Vec4) {
        self.translation = lerp(&self.translation, &to.translation, amounts);
        self.scale = lerp(&self.scale, &to.scale, amounts);
        let cosine = dot(&self.rotation, &to.rotation);
        // A straight line between two rotations turns fastest in its middle. This evens that out to half a degree.
        let apart = 1.0 - cosine.abs();
        let even = amounts + amounts * (amounts - 0.5) * (amounts - 1.0) * apart * (0.61 + 0.33 * apart);
        let (own, other) = (1.0 - even, even.copysign(cosine));
        let ([x, y, z, w], [tx, ty, tz, tw]) = (self.rotation, to.rotation);
        self.rotation =
            normalize([x * own + tx * other, y * own + ty * other, z * own + tz * other, w * own + tw * other]);
    }

    #[inline(always)]
    fn to_affines(self) -> [Affine3A; 4] {
        let ([x, y, z, w], [scale_x, scale_y, scale_z]) = (self.rotation, self.scale);
        let (x2, y2, z2) = (x + x, y + y, z + z);
        let (xx, xy, xz, yy, yz, zz) = (x * x2, x * y2, x * z2, y * y2, y * z2, z * z2);
        let (wx, wy, wz) = (w * x2, w * y2, w * z2);
        let x = by_node([(1.0 - yy - zz) * scale_x, (xy + wz) * scale_x, (xz - wy) * scale_x]);
        let y = by_node([(xy - wz) * scale_y, (1.0 - xx - zz) * scale_y, (yz + wx) * scale_y]);
        let z = by_node([(xz + wy) * scale_z, (yz - wx) * scale_z, (1.0 - xx - yy) * scale_z]);
        let place = by_node(self.translation);
        let affine = |lane: usize| Affine3A::from_cols(x[lane], y[lane], z[lane], place[lane]);
        [affine(0), affine(1), affine(2), affine(3)]
    }
}

/// From four values by node to four by component, or back.
#[inline(always)]
pub(crate) fn transpose([a, b, c, d]: [Vec4; 4]) -> [Vec4; 4] {
    let turned = Mat4::from_cols(a, b, c, d).transpose();
    [turned.x_axis, turned.y_axis, turned.z_axis, turned.w_axis]
}

#[inline(always)]
fn by_node([x, y, z]: [Vec4; 3]) -> [Vec3A; 4] {
    let [a, b, c, d] = transpose([x, y, z, z]);
    [Vec3A::from_vec4(a), Vec3A::from_vec4(b), Vec3A::from_vec4(c), Vec3A::from_vec4(d)]
}

#[inline(always)]
pub(crate) fn lerp<const N: usize>(from: &[Vec4; N], to: &[Vec4; N], amounts: Vec4) -> [Vec4; N] {
    let mut mixed = *from;
    for index in 0..N {
        mixed[index] += (to[index] - from[index]) * amounts;
    }
    mixed
}

#[inline(always)]
fn dot(a: &[Vec4; 4], b: &[Vec4; 4]) -> Vec4 {
    (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3])
}

/// Four vectors by component. One that is zero comes out as no number.
#[inline(always)]
pub(crate) fn normalize(rotations: [Vec4; 4]) -> [Vec4; 4] {
    let squared = dot(&rotations, &rotations);
    let factor = Vec4::new(squared.x.sqrt(), squared.y.sqrt(), squared.z.sqrt(), squared.w.sqrt()).recip();
    [rotations[0] * factor, rotations[1] * factor, rotations[2] * factor, rotations[3] * factor]
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;
    use crate::Node;

    pub(crate) fn any_transform(random: &mut fastrand::Rng) -> Transform {
        let mut any = || Vec4::from_array([(); 4].map(|()| random.f32() * 2.0 - 1.0));
        let rotation = Quat::from_vec4(any().normalize());
        Transform { translation: any().truncate(), rotation, scale: 1.0 + 0.3 * any().truncate() }
    }

    pub(crate) fn any_skeleton(count: usize, random: &mut fastrand::Rng) -> Skeleton {
        let node = |index: usize| Node {
            name: index.to_string(),
            parent: (!index.is_multiple_of(5)).then(|| random.usize(..index)),
            rest: any_transform(random),
        };
        Skeleton { nodes: (0..count).map(node).collect() }
    }

    /// Exact also for tiny angles.
    pub(crate) fn degrees_between(a: Quat, b: Quat) -> f32 {
        2.0 * (a.inverse() * b).xyz().length().min(1.0).asin().to_degrees()
    }

    #[test]
    fn any_number_of_nodes_is_placed_as_one_by_one() {
        let (mut random, mut placed) = (fastrand::Rng::with_seed(1), Vec::new());
        for count in [9, 0, 1, 4, 7] {
            let skeleton = any_skeleton(count, &mut random);
            Locals::at_rest(&skeleton).to_world(&skeleton, Affine3A::IDENTITY, &mut placed);
            assert_eq!(placed.len(), count);
            assert!(placed.iter().zip(skeleton.rest_matrices()).all(|(own, exact)| own.abs_diff_eq(exact, 1e-5)));
        }
    }

    #[test]
    fn a_blend_turns_the_shortest_way_at_an_even_speed() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..500 {
            let [from, to] = [(); 2].map(|()| Locals::at_rest(&any_skeleton(4, &mut random)));
            let (mut blended, amounts) = (from.clone(), Vec4::new(0.0, random.f32(), random.f32(), 1.0));
            blended.quartets[0].blend(&to.quartets[0], amounts);
            for node in 0..4 {
                let (own, exact) = (blended.get(node), from.get(node).lerp(&to.get(node), amounts[node]));
                assert!(degrees_between(own.rotation, exact.rotation) < 0.6, "{own:?} {exact:?}");
                assert!(own.translation.distance(exact.translation) + own.scale.distance(exact.scale) < 1e-5);
            }
        }
    }
}
