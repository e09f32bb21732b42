//! What moves beside the bones: flesh at a bent joint, and long hair.

use glam::Vec3;
use pml_motion::Bone;

use crate::motion::{CAST, play, player, record};
use crate::shared::at_once;
use crate::support::Player;

#[test]
fn a_raised_arm_and_a_bent_elbow_keep_their_girth() {
    for character in CAST {
        // Without halfway joints, Mei's figures are 0.79 for the median at the shoulder and 0.73 for the worst at the elbow.
        for (gesture, bone, nth, least) in
            [("cheer", Bone::RightUpperArm, 2, 0.85), ("salute", Bone::RightLowerArm, 50, 0.9)]
        {
            let mut player = player(1, true);
            player.send(&at_once("d", character, &play(gesture, r#"hold="true""#, "")));
            player.run(2000.0);
            let instance = &player.frame.instances[0];
            let (armature, geometry) = (&instance.model.armature, &instance.model.geometry);
            let node = armature.rig.as_ref().unwrap().node(bone).unwrap();
            let [rest, posed] = [&armature.skeleton.rest_matrices(), &instance.world_from_node].map(|nodes| {
                let joint = Vec3::from(nodes[node].translation);
                Vec::from_iter(geometry.positions(nodes).iter().map(|it| it.distance(joint)))
            });
            let near = rest.iter().zip(posed).filter(|(rest, _)| **rest < 0.08);
            let mut kept: Vec<_> = near.map(|(rest, posed)| posed / rest).collect();
            kept.sort_by(f32::total_cmp);
            assert!(kept[kept.len() / nth] > least, "{character} {gesture}: {}", kept[kept.len() / nth]);
        }
    }
}

#[test]
fn long_hair_swings_with_a_shake_of_the_head_and_comes_to_rest() {
    for character in ["Ada", "Lily"] {
        let mut player = player(1, true);
        player.send(&at_once("d", character, &play("shake", r#"begin="1000""#, "")));
        let tip_on_head = |player: &Player| {
            let instance = &player.frame.instances[0];
            let armature = &instance.model.armature;
            let tip = armature.skeleton.nodes.iter().position(|it| it.name == "Tress0Tip").unwrap();
            let head = instance.world_from_node[armature.rig.as_ref().unwrap().node(Bone::Head).unwrap()];
            head.inverse().transform_point3(instance.world_from_node[tip].translation.into())
        };
        player.run(1000.0);
        let rest = tip_on_head(&player);
        let swings = record(&mut player, 5000.0, |player| tip_on_head(player).distance(rest));
        let (most, last) = (swings.iter().copied().fold(0.0, f32::max), swings[swings.len() - 1]);
        assert!((0.005..0.08).contains(&most) && last < 0.002, "{character}: {most} m, then {last} m");
    }
}
