//! Rotations from the axes of matrices that may be scaled and sheared, four at a time.

use glam::{Quat, Vec3A, Vec4};

use crate::locals::{normalize, transpose};

/// Each takes X to its first axis, and Y as near to its second as it can. `None` where they span no plane, as when a
/// clip has scaled a node to nothing.
pub(super) fn from_axes(axes: &[[Vec3A; 2]; 4]) -> [Option<Quat>; 4] {
    let by_component = |axis: usize| {
        let extended = |lane: usize| axes[lane][axis].extend(0.0);
        transpose([extended(0), extended(1), extended(2), extended(3)])
    };
    let (x, y) = (normalize(by_component(0)), by_component(1));
    let along = x[0] * y[0] + x[1] * y[1] + x[2] * y[2];
    let y = normalize([y[0] - x[0] * along, y[1] - x[1] * along, y[2] - x[2] * along, Vec4::ZERO]);
    let z = [x[1] * y[2] - x[2] * y[1], x[2] * y[0] - x[0] * y[2], x[0] * y[1] - x[1] * y[0]];

    // Each row is the quaternion times one of its own components. The row of the largest is the most exact.
    let (xy, xz, yz) = (x[1] + y[0], x[2] + z[0], y[2] + z[1]);
    let (wx, wy, wz) = (y[2] - z[1], z[0] - x[2], x[1] - y[0]);
    let rows = [
        [1.0 + x[0] - y[1] - z[2], xy, xz, wx],
        [xy, 1.0 - x[0] + y[1] - z[2], yz, wy],
        [xz, yz, 1.0 - x[0] - y[1] + z[2], wz],
        [wx, wy, wz, 1.0 + x[0] + y[1] + z[2]],
    ];
    let (mut best, mut largest) = (rows[0], rows[0][0]);
    for (index, row) in rows.iter().enumerate().skip(1) {
        let is_larger = row[index].cmpgt(largest);
        best.iter_mut().zip(row).for_each(|(own, other)| *own = Vec4::select(is_larger, *other, *own));
        largest = largest.max(row[index]);
    }
    let [a, b, c, d] = transpose(normalize(best));
    let finite = |parts: Vec4| parts.is_finite().then_some(Quat::from_vec4(parts));
    [finite(a), finite(b), finite(c), finite(d)]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::locals::tests::{any_transform, degrees_between};

    #[test]
    fn any_rotation_is_found_through_scale_and_shear_and_none_in_a_line_or_a_point() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let [a, b] = [(); 2].map(|()| any_transform(&mut random).rotation);
            let axes = |turn: Quat| [turn * Vec3A::X * 0.01, turn * Vec3A::new(0.7, 3.0, 0.0)];
            let [first, point, second, line] = from_axes(&[axes(a), [Vec3A::ZERO; 2], axes(b), [Vec3A::X; 2]]);
            assert!(degrees_between(first.unwrap(), a) < 1e-3 && degrees_between(second.unwrap(), b) < 1e-3);
            assert_eq!((point, line), (None, None));
        }
    }
}
