//! Pushing, falling and sweeping: hands meet what they strike, and everything ends on the floor and not in it.

use glam::{Vec3, Vec3Swizzles};
use pml_messages::EventKind;
use pml_motion::{Bone, Side};

use crate::shared::{at_once, command};
use crate::support::FRAME_MS;
use crate::support::scene::{Scene, block, prop};

const ADA: &str = "builtin:ada";
const BEN: &str = r#"<character id="B" src="builtin:ben" position="2 0 0" rotation="0 -90 0"/>"#;

/// A table with two books, one on the other.
fn books() -> String {
    let book = |id, y| format!(r#"<object id="{id}" src="builtin:book" position="0.1 {y} 1.5" rotation="0 0 90"/>"#);
    prop("table", r#"position="0 0 1.6""#) + &book("lower", 0.758) + &book("upper", 0.794)
}

fn bone_of_ben(scene: &Scene, bone: Bone) -> Vec3 {
    scene.player.character("B").bone(bone).unwrap().0
}

/// The lowest and highest corner of a prop.
fn extent(scene: &Scene, id: &str) -> (Vec3, Vec3) {
    let instance = scene.player.frame.instances.iter().find(|it| *it.id == *id).unwrap();
    let points = instance.model.rest_positions().into_iter().map(|it| instance.world_from_node[0].transform_point3(it));
    points.fold((Vec3::MAX, Vec3::MIN), |(low, high), it| (low.min(it), high.max(it)))
}

#[test]
fn a_push_lands_on_the_shoulders_as_the_other_starts_to_go() {
    for (reaction, hips) in [("stagger", 0.85..1.1), ("fall", 0.05..0.22)] {
        let mut scene = Scene::new(ADA, BEN);
        scene.send(&format!(
            r#"<actions id="d" start="true"><character refId="A"><push id="p" target="B"/></character>
            <character refId="B"><{reaction}><sync to="p:stroke"/></{reaction}></character></actions>"#
        ));
        // He sways by himself, but never this fast.
        scene.run(FRAME_MS);
        let mut last_x = bone_of_ben(&scene, Bone::Hips).x;
        while bone_of_ben(&scene, Bone::Hips).x < last_x + 0.004 {
            last_x = bone_of_ben(&scene, Bone::Hips).x;
            scene.run(FRAME_MS);
            assert!(scene.player.is_playing());
        }
        for side in Side::BOTH {
            let gap = scene.position(side.hand()).distance(bone_of_ben(&scene, side.opposite().upper_arm()));
            assert!((0.08..0.24).contains(&gap), "the {side:?} wrist is {gap} m from the shoulder joint");
        }
        while scene.player.is_playing() {
            scene.run(FRAME_MS);
            let lowest = Bone::ALL.map(|bone| scene.player.character("B").bone(bone));
            assert!(lowest.iter().flatten().all(|(place, _)| place.y > -0.02), "{reaction}");
        }
        let end = bone_of_ben(&scene, Bone::Hips);
        assert!(end.x > 2.4 && hips.contains(&end.y), "{reaction} ends at {end}");
        let jumps = scene.hips.windows(2).map(|pair| pair[0][1].distance(pair[1][1]));
        assert!(jumps.fold(0.0, f32::max) < 0.07);
    }
}

#[test]
fn a_sweep_sends_a_heap_to_the_floor_from_where_it_is_picked_up() {
    let mut scene = Scene::new(ADA, &books());
    let before = extent(&scene, "lower");
    scene.start("d", r#"<sweep target="lower"/>"#);
    while extent(&scene, "lower") == before {
        scene.run(FRAME_MS);
        assert!(scene.player.is_playing());
    }
    let gap = |side: Side| {
        let knuckle = scene.position(side.finger(2)[0]);
        knuckle.distance(knuckle.clamp(before.0, before.1))
    };
    assert!(gap(Side::Left).min(gap(Side::Right)) < 0.07, "{:?}", Side::BOTH.map(gap));
    scene.run_out();
    let [lower, upper] = ["lower", "upper"].map(|id| extent(&scene, id));
    for (low, high) in [lower, upper] {
        assert!(low.y.abs() < 0.003 && high.y < 0.04, "it lies from {low} to {high}");
    }
    assert!((lower.0 + lower.1).xz().distance((upper.0 + upper.1).xz()) / 2.0 > 0.2);
    assert!(scene.failure(r#"<sweep target="lower"/>"#).contains("it is on the floor"));

    scene.play(r#"<pickUp target="lower"/><pickUp target="upper"/><walk target="-2 0 -1"/>"#);
    let (low, high) = extent(&scene, "lower");
    assert!(low.y > 0.7 && high.y - low.y > 0.12, "it is carried on edge, from {low} to {high}");
    scene.play("<fall/>");
    assert!(["lower", "upper"].iter().all(|id| extent(&scene, id).0.y.abs() < 0.003));
    scene.play(r#"<pickUp target="lower"/><drop target="table"/>"#);
    let (low, high) = extent(&scene, "lower");
    assert!((low.y - 0.74).abs() < 0.003 && high.y < 0.78, "it lies from {low} to {high}");
}

#[test]
fn a_sweep_that_is_stopped_on_the_way_moves_nothing() {
    let mut scene = Scene::new(ADA, &books());
    let before = extent(&scene, "upper");
    scene.start("d", r#"<sweep target="lower"/>"#).run(300.0);
    scene.send(&command(r#"type="stop""#)).run(6000.0);
    assert!(matches!(scene.events.last().unwrap().kind, EventKind::Stopped { .. }));
    assert_eq!(extent(&scene, "upper"), before);
}

#[test]
fn blows_that_cannot_be_done_say_why() {
    let walls = [("0 0 -0.5", "3 2 0.2"), ("0.6 0 0", "0.2 2 1"), ("-0.6 0 0", "0.2 2 1")];
    let walls: String =
        walls.iter().enumerate().map(|(at, (place, size))| block(&format!("w{at}"), place, size)).collect();
    let mut scene = Scene::new(ADA, &(walls + &BEN.replace("2 0 0", "2 0 3")));
    assert!(scene.failure("<fall/>").contains("`A` cannot fall: there is no free floor behind it"));
    assert!(scene.failure(r#"<push target="w0"/>"#).contains("`<push>` needs a character"));
    assert!(scene.failure(r#"<sweep target="B"/>"#).contains("`<sweep>` needs an object"));
    scene.send(&at_once("down", "B", "<fall/>")).run_out();
    assert!(scene.failure(r#"<push target="B"/>"#).contains("that character is not standing"));
}
