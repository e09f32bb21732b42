//! A player in which every frame is held to the limits of natural motion, those of a step included.

use glam::{Vec2, Vec3, Vec3Swizzles, vec3};
use pml_messages::{Event, EventKind};
use pml_motion::{Bone, Side};

use super::limits::Checker;
use super::{FRAME_MS, Player};
use crate::shared::{Folder, at_once};

/// A cube of 1 m that stands on its origin.
const BLOCK: &str = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
"meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
"accessors": [{"bufferView": 0, "componentType": 5126, "count": 8, "type": "VEC3", "min": [-0.5, 0, -0.5], "max": [0.5, 1, 0.5]},
  {"bufferView": 1, "componentType": 5121, "count": 36, "type": "SCALAR"}],
"bufferViews": [{"buffer": 0, "byteLength": 96}, {"buffer": 0, "byteOffset": 96, "byteLength": 36}],
"buffers": [{"uri": "block.bin", "byteLength": 132}]}"#;

/// Checks the feet of the first character on stage.
pub struct Scene {
    pub player: Player,
    pub checker: Checker,
    pub events: Vec<Event>,
    /// The hips of each character in each frame.
    pub hips: Vec<Vec<Vec3>>,
    /// Heel and ball in the last frame, and how far the foot has slid since it came down.
    feet: [Option<([Vec3; 2], f32)>; 2],
    pub worst_slide: f32,
    faults: Vec<String>,
    _folder: Folder,
}

/// The definition of one of the example's props, which is named after its file.
pub fn prop(name: &str, placement: &str) -> String {
    format!(
        r#"<object id="{name}" src="{}/../../examples/props/{name}.gltf" {placement}/>"#,
        env!("CARGO_MANIFEST_DIR")
    )
}

/// The definition of a box that stands at `position`.
pub fn block(id: &str, position: &str, size: &str) -> String {
    format!(r#"<object id="{id}" src="BLOCK" position="{position}" scale="{size}"/>"#)
}

/// A folder with `block.gltf`, and a document of these definitions.
fn definitions(items: &str) -> (Folder, String) {
    let folder = Folder::new();
    let corners = (0..8u8).flat_map(|it| [f32::from(it & 1) - 0.5, f32::from(it >> 1 & 1), f32::from(it >> 2) - 0.5]);
    let sides = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6u8]];
    let indices = sides.into_iter().flat_map(|[a, b, c, d]| [a, b, c, a, c, d]);
    folder
        .write("block.gltf", BLOCK)
        .write("block.bin", Vec::from_iter(corners.flat_map(f32::to_le_bytes).chain(indices)));
    let items = items.replace("BLOCK", &folder.path("block.gltf").display().to_string());
    (folder, format!("<definitions>{items}</definitions>"))
}

impl Scene {
    /// The character `A` wears `src` and stands at the origin.
    pub fn new(src: &str, others: &str) -> Scene {
        let (_folder, document) = definitions(&format!(r#"<character id="A" src="{src}"/>{others}"#));
        let (mut player, mut checker) = (Player::seeded(0, false), Checker::default());
        player.try_send(&document).unwrap();
        checker.walks = true;
        let (events, hips, faults) = Default::default();
        let mut scene = Scene { player, checker, events, hips, feet: [None; 2], worst_slide: 0.0, faults, _folder };
        scene.run(100.0);
        scene
    }

    pub fn send(&mut self, pml: &str) -> &mut Scene {
        self.player.try_send(pml).unwrap();
        self.events.extend(self.player.events());
        self
    }

    /// Starts a document in which `A` does `body`.
    pub fn start(&mut self, id: &str, body: &str) -> &mut Scene {
        self.checker.doing = body.into();
        self.send(&at_once(id, "A", body))
    }

    /// Plays such a document to its end, and returns the milliseconds that it took.
    #[track_caller]
    pub fn play(&mut self, body: &str) -> f64 {
        self.start("d", body).run_out();
        let [.., started, last] = &self.events[..] else { panic!("no events") };
        assert_eq!(last.kind, EventKind::Finished, "{body}");
        last.time_ms - started.time_ms
    }

    /// Why such a document fails.
    #[track_caller]
    pub fn failure(&mut self, body: &str) -> String {
        self.player.try_send(&at_once("d", "A", body)).ok();
        match self.player.events().last().unwrap().kind {
            EventKind::Failed(reason) => reason,
            other => panic!("{body}: {other:?}"),
        }
    }

    pub fn run_out(&mut self) {
        while self.player.is_playing() {
            self.run(FRAME_MS);
        }
    }

    pub fn run(&mut self, ms: f64) {
        for _ in 0..(ms / FRAME_MS).round() as u32 {
            self.checker.run(&mut self.player, 0.5 * FRAME_MS);
            self.hips.push(self.player.stage.characters().map(|it| it.bone(Bone::Hips).unwrap().0).collect());
            self.check_feet();
        }
        self.events.extend(self.player.events());
    }

    fn check_feet(&mut self) {
        let (frame, state) = (&self.player.frame, self.player.first());
        let body = &frame.instances[0].model.armature.rig.as_ref().unwrap().body;
        let mut fault =
            |what: String| self.faults.push(format!("{}: {what} at {:.0} ms", self.checker.doing, frame.time_ms));
        let [left, right] = Side::BOTH.map(|side| state.bone(side.foot()).unwrap().0);
        if left.distance(right) < 0.075 * body.stature() {
            fault("the ankles meet".into());
        }
        for side in Side::BOTH {
            let ((ankle, turn), rest) = (state.bone(side.foot()).unwrap(), body.joints[side.foot()]);
            let [heel, ball] =
                [vec3(0.0, -rest.y, -0.4 * rest.y), body.joints[side.toes()] - rest].map(|it| ankle + turn * it);
            let is_down = heel.y < 0.008 || ball.y < body.joints[side.toes()].y + 0.008;
            let foot = &mut self.feet[side as usize];
            let moved = |[last_heel, last_ball]: [Vec3; 2]| {
                heel.xz().distance(last_heel.xz()).min(ball.xz().distance(last_ball.xz()))
            };
            let slid = foot.map_or(0.0, |(last, slid)| slid + moved(last));
            if is_down && slid >= 0.02 && foot.is_some_and(|(_, before)| before < 0.02) {
                fault(format!("the {side:?} foot slides"));
            }
            *foot = is_down.then_some(([heel, ball], slid));
            self.worst_slide = self.worst_slide.max(if is_down { slid } else { 0.0 });
        }
    }

    #[track_caller]
    pub fn assert_within_limits(&self) {
        self.faults.iter().take(20).for_each(|fault| eprintln!("{fault}"));
        self.checker.assert_within_limits();
        assert!(self.faults.is_empty(), "{} faults of the feet", self.faults.len());
    }

    pub fn position(&self, bone: Bone) -> Vec3 {
        self.player.position(bone)
    }

    /// X and Z between the ankles.
    pub fn place(&self) -> Vec2 {
        self.position(Bone::LeftFoot).midpoint(self.position(Bone::RightFoot)).xz()
    }

    /// Degrees between the way that the feet point and the way to `point`.
    pub fn degrees_from(&self, point: Vec2) -> f32 {
        let ahead: Vec3 =
            Side::BOTH.iter().map(|side| self.player.first().bone(side.foot()).unwrap().1 * Vec3::Z).sum();
        ahead.xz().angle_to(point - self.place()).abs().to_degrees()
    }

    /// The middle of an object whose first node is in its middle.
    pub fn object(&self, id: &str) -> Vec3 {
        self.player.frame.instances.iter().find(|it| *it.id == *id).unwrap().world_from_node[0].translation.into()
    }

    pub fn time_of(&self, document: &str, kind: &EventKind) -> f64 {
        self.events.iter().rfind(|it| *it.document == *document && it.kind == *kind).unwrap().time_ms
    }
}
