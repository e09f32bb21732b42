//! How deep the creases of a face are, from its expression.

use glam::{Vec4, vec4};
use pml_messages::Instance;
use pml_motion::FaceUnit::{self, *};
use pml_motion::{FaceControl, curve::smoothstep};

/// The weights of a crease map's red, green and blue: above the eyes on the left and on the right, then below them.
pub(crate) fn weights(instance: &Instance) -> [Vec4; 4] {
    let mut shapes = [0.0; FaceUnit::COUNT];
    for (control, &weight) in instance.model.armature.controls().iter().zip(&instance.morph_weights) {
        if let FaceControl::Unit(unit) = control {
            shapes[*unit as usize] = weight;
        }
    }
    let [left, right] = [0, 1].map(|side| {
        let of = |pair: [FaceUnit; 2]| shapes[pair[side] as usize];
        let (smile, sneer) = (of([MouthSmileLeft, MouthSmileRight]), of([NoseSneerLeft, NoseSneerRight]));
        let raised = 0.65 * shapes[BrowInnerUp as usize] + 0.6 * of([BrowOuterUpLeft, BrowOuterUpRight]);
        let knitted = of([BrowDownLeft, BrowDownRight]) + 0.5 * sneer + 0.25 * shapes[BrowInnerUp as usize];
        let squint = 0.7 * of([CheekSquintLeft, CheekSquintRight]) + 0.45 * of([EyeSquintLeft, EyeSquintRight]);
        let fold = smile + 0.7 * sneer + 0.4 * of([MouthUpperUpLeft, MouthUpperUpRight]);
        let fold = fold + 0.5 * of([MouthStretchLeft, MouthStretchRight]);
        // Skin takes up a little slack before it folds.
        [vec4(raised, knitted, squint, 0.0), vec4(sneer, fold, squint, 0.0)]
            .map(|it| it.map(|pull| smoothstep(1.1 * pull - 0.05)))
    });
    [left[0], right[0], left[1], right[1]]
}
