//! The whole gesticon on the whole cast, within the limits of natural motion; aim, timing and holds.

use glam::{Vec3, vec3};
use pml_gesticon::{Entry, Gesticon, Usage};
use pml_messages::EventKind;
use pml_motion::{Bone, Side};

use crate::shared::{STRANGERS, ada, at_once, command, corpus};
use crate::support::body_mesh::BodyMesh;
use crate::support::limits::{Checker, fingertip};
use crate::support::{FRAME_MS, Player};

pub const CAST: [&str; 7] = ["Ada", "Ben", "Mei", "Rosa", "Omar", "Lily", "Sam"];

pub fn player(seed: u64, still: bool) -> Player {
    let mut player = Player::seeded(seed, still);
    player.send(r#"<definitions><target id="spot" position="-1 1.2 1.5"/></definitions>"#);
    player
}

pub fn animate(entry: &Entry, timing: &str, manner: &str) -> String {
    let element = match entry.usage {
        Usage::Face | Usage::Viseme => "face",
        Usage::Posture => "posture",
        _ => "gesture",
    };
    let target = if entry.kind() == "implicitPose" { r#"target="spot""# } else { "" };
    format!(r#"<animate {timing}><{element} refId="{}" {target} {manner}/></animate>"#, entry.name)
}

pub fn play(name: &str, timing: &str, manner: &str) -> String {
    animate(Gesticon::bundled().get(name).unwrap(), timing, manner)
}

/// One value for each frame.
pub fn record<T>(player: &mut Player, ms: f64, value: impl Fn(&Player) -> T) -> Vec<T> {
    let frame = |_| {
        player.step(FRAME_MS);
        value(player)
    };
    (0..(ms / FRAME_MS).round() as u32).map(frame).collect()
}

#[test]
fn the_measure_of_depth_tells_inside_from_outside() {
    for character in CAST {
        let mut player = aimed_at(Vec3::ZERO, character, "nod");
        player.step(0.0);
        let instance = &player.frame.instances[0];
        let depth =
            |bone, ahead: f32| BodyMesh::of(instance).depth(instance, player.position(bone) + Vec3::Z * ahead, 0.005);
        assert!(depth(Bone::Chest, 0.04) > 0.03 && depth(Bone::LeftEye, -0.08) > 0.01, "{character}");
        assert_eq!([depth(Bone::Chest, 0.3), depth(Bone::Neck, 0.15)], [0.0; 2], "{character}");
    }
}

fn play_every_entry(player: &mut Player, checker: &mut Checker, character: &str, model: &str) {
    for entry in Gesticon::bundled().entries() {
        checker.doing = format!("{model} {}", entry.name);
        player.try_send(&at_once("one", character, &animate(entry, "", ""))).unwrap();
        checker.run(player, 100.0);
        assert!(player.first().playing().any(|name| name == entry.name), "{}", checker.doing);
        checker.run_out(player);
    }
}

#[test]
fn every_entry_keeps_the_limits_on_every_character() {
    for character in CAST {
        let (mut player, mut checker) = (player(1, false), Checker::default());
        play_every_entry(&mut player, &mut checker, character, character);
        checker.assert_within_limits();
    }
}

/// `PML_SEEDS` asks for a longer search.
#[test]
fn random_overlaps_and_stops_keep_the_limits() {
    let entries: Vec<&Entry> =
        Gesticon::bundled().entries().iter().filter(|entry| entry.usage != Usage::Viseme).collect();
    let seeds = std::env::var("PML_SEEDS").map_or(0..14, |count| 0..count.parse().unwrap());
    let mut checkers = Vec::new();
    for seed in seeds {
        let (character, mut random) = (CAST[seed as usize % CAST.len()], fastrand::Rng::with_seed(seed));
        let (mut player, mut checker) = (player(seed, false), Checker::default());
        for turn in 0..120_u32 {
            let entry = entries[random.usize(..entries.len())];
            let track = if random.u8(..4) == 0 { format!(r#"track="{}""#, random.u8(1..=8)) } else { String::new() };
            let timing = format!(r#"speed="{}" hold="{}" {track}"#, 0.6 + 1.4 * random.f32(), random.u8(..8) == 0);
            let hand = ["left", "right", "both"][random.usize(..3)];
            let manner = format!(r#"hand="{hand}" intensity="{}""#, 0.3 + 1.2 * random.f32());
            let body = match random.u8(..12) {
                0 => "<release/>".into(),
                1 => format!(
                    r#"<startIdleList refId="{}"/>"#,
                    random.choice(Gesticon::bundled().idle_lists()).unwrap().name
                ),
                _ => animate(entry, &timing, &manner),
            };
            checker.doing = format!("seed {seed} turn {turn} {}", entry.name);
            player.try_send(&at_once(&format!("d{turn}"), character, &body)).unwrap();
            checker.run(&mut player, 1500.0 * random.f64());
            if random.u8(..4) == 0 {
                player.send(&command(r#"type="stop""#));
            }
        }
        checker.run_out(&mut player);
        checkers.push(checker);
    }
    let breaches: Vec<_> = checkers.iter().flat_map(Checker::breaches).collect();
    assert!(breaches.is_empty(), "{}", breaches.join("\n"));
}

fn targets() -> impl Iterator<Item = Vec3> {
    let around = [-100.0_f32, -60.0, -25.0, 0.0, 10.0, 45.0, 95.0].map(|degrees| degrees.to_radians().sin_cos());
    around.into_iter().flat_map(|(x, z)| [(1.0, 0.6), (2.0, 1.5), (3.0, 3.0)].map(|(far, y)| vec3(x * far, y, z * far)))
}

fn aimed_at(target: Vec3, character: &str, name: &str) -> Player {
    // Each target gets another manner of pointing.
    let mut player = player(target.element_sum().to_bits().into(), false);
    let Vec3 { x, y, z } = target;
    player.send(&format!(r#"<definitions><target id="spot" position="{x} {y} {z}"/></definitions>"#));
    player.send(&at_once("aim", character, &play(name, "", "")));
    player
}

#[test]
fn the_gaze_meets_its_target_and_the_eyes_are_there_before_the_head() {
    for (target, character) in targets().zip(CAST.into_iter().cycle()) {
        let mut player = aimed_at(target, character, "gaze");
        player.run(1000.0);
        let errors = record(&mut player, 450.0, |player| player.gaze_error(target));
        assert!(errors.iter().all(|&error| error < 2.0), "{target}: {errors:?}");
    }
    let target = vec3(1.3, 1.5, 2.0);
    let mut player = aimed_at(target, "Ada", "gaze");
    let head_turn = |player: &Player| (player.first().bone(Bone::Head).unwrap().1 * Vec3::Z).x.asin().to_degrees();
    player.run(150.0);
    let early = head_turn(&player);
    assert!(player.gaze_error(target) < 2.0);
    player.run(900.0);
    assert!(head_turn(&player) > early + 8.0, "{early} then {}", head_turn(&player));
}

#[test]
fn the_gaze_follows_a_moving_target_and_the_lids_follow_the_eyes() {
    let mut player = player(3, true);
    let glide = r#"<object refId="spot"><transform position="1 0.3 1.5" begin="1000" dur="3000"/></object>"#;
    let gaze = play("gaze", r#"hold="true""#, "");
    player.send(&format!(r#"<actions start="true"><character refId="Ada">{gaze}</character>{glide}</actions>"#));
    let lid = |player: &Player| {
        player.first().morphs().find(|(name, _)| *name == "eyeBlinkLeft").map_or(0.0, |(_, weight)| weight)
    };
    player.run(1000.0);
    let level = lid(&player);
    let errors = record(&mut player, 3500.0, |player| {
        let done = pml_motion::curve::smoothstep((player.frame.time_ms as f32 - 1000.0) / 3000.0);
        player.gaze_error(vec3(-1.0, 1.2, 1.5).lerp(vec3(1.0, 0.3, 1.5), done))
    });
    assert!(errors.iter().all(|&error| error < 2.0), "{errors:?}");
    assert!(lid(&player) > level + 0.04, "{level} then {}", lid(&player));
}

#[test]
fn the_nearer_hand_points_true_at_the_stroke() {
    let stroke_ms = Gesticon::bundled().get("point").unwrap().animation().unwrap().phases.stroke;
    for (target, character) in targets().zip(CAST.into_iter().cycle()) {
        let mut player = aimed_at(target, character, "point");
        player.run(stroke_ms.into());
        let side = if target.x > 0.0 { Side::Left } else { Side::Right };
        let wrist = player.position(side.hand());
        let error = (fingertip(&player.first(), side, 1) - wrist).angle_between(target - wrist).to_degrees();
        assert!(error < 5.0, "{character} misses {target} by {error} degrees");
    }
}

#[test]
fn a_reach_touches_what_is_near() {
    for target in [vec3(-0.3, 1.2, 0.45), vec3(0.2, 1.0, 0.5), vec3(0.0, 1.5, 0.55)] {
        let mut player = aimed_at(target, "Ben", "reach");
        player.run(1200.0);
        let palm = |side: Side| player.position(side.hand()).lerp(player.position(side.finger(2)[0]), 0.65);
        let miss = palm(Side::Left).distance(target).min(palm(Side::Right).distance(target));
        assert!(miss < 0.04, "{target} is missed by {miss} m");
    }
}

#[test]
fn a_synced_stroke_peaks_within_a_frame_of_its_mark() {
    let speech = r#"<speak id="s"><text>I have told you this <mark id="m"/>many times before.</text></speak>"#;
    let depth: [fn(&Player) -> f32; 2] = [
        |player| -player.position(Bone::RightHand).y,
        |player| -(player.first().bone(Bone::Head).unwrap().1 * Vec3::Z).y,
    ];
    for (name, depth) in ["chop", "nod"].into_iter().zip(depth) {
        let mut player = player(4, true);
        let gesture = play(name, "", "").replace("</animate>", r#"<sync point="stroke" to="s:m"/></animate>"#);
        player.send(&ada("d", &format!("{speech}{gesture}")));
        let frames = record(&mut player, 3000.0, |player| (player.frame.time_ms, depth(player)));
        let mark = player.events().find(|event| matches!(event.kind, EventKind::Progress { .. })).unwrap();
        let near = frames.into_iter().filter(|(time_ms, _)| (time_ms - mark.time_ms).abs() < 200.0);
        let (peak_ms, _) = near.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
        assert!((peak_ms - mark.time_ms).abs() <= FRAME_MS, "{name} peaks at {peak_ms}, not at {}", mark.time_ms);
    }
}

#[test]
fn hand_intensity_and_speed_have_their_effect() {
    // For each wrist, its highest rise; then the frames for which the gesture plays.
    let perform = |timing: &str, manner: &str| {
        let mut player = player(5, true);
        player.send(&ada("d", &play("wave", timing, manner)));
        let frames = record(&mut player, 3000.0, |player| {
            (Side::BOTH.map(|side| player.position(side.hand()).y), player.first().playing().count())
        });
        let rise =
            |side: usize| frames.iter().map(|(heights, _)| heights[side] - frames[0].0[side]).fold(0.0, f32::max);
        ([rise(0), rise(1)], frames.iter().map(|(_, playing)| playing).sum::<usize>())
    };
    let ([left, right], frames) = perform("", "");
    assert!(left < 0.04 && right > 0.4, "{left} {right}");
    assert!(matches!(perform("", r#"hand="left""#).0, [left, right] if left > 0.4 && right < 0.04));
    assert!(perform("", r#"hand="both""#).0.iter().all(|&rise| rise > 0.4));
    assert!(perform("", r#"intensity="0.4""#).0[1] < right - 0.05);
    assert!(perform(r#"speed="2""#, "").1.abs_diff(frames / 2) <= 1);
}

#[test]
fn a_gaze_a_face_and_a_posture_hold_until_each_is_released() {
    let mut player = player(6, true);
    player.send(&ada("hold", &["gaze", "Joy", "armsFolded"].map(|name| play(name, r#"hold="true""#, "")).concat()));
    let held = |player: &Player| {
        let smiles = player.first().morphs().any(|(name, weight)| name == "mouthSmileLeft" && weight > 0.5);
        [player.gaze_error(vec3(-1.0, 1.2, 1.5)) < 2.0, smiles, player.position(Bone::RightHand).x > -0.05]
    };
    player.run(20_000.0);
    assert!(!player.is_playing());
    for (count, kind) in ["gaze", "face", "posture"].into_iter().enumerate() {
        assert_eq!(held(&player), [0, 1, 2].map(|index| index >= count), "before the release of the {kind}");
        player.send(&ada(kind, &format!(r#"<release type="{kind}"/>"#)));
        player.run(2000.0);
    }
    assert_eq!(held(&player), [false; 3]);
}

#[test]
fn tracks_win_bone_by_bone_and_a_hidden_animation_goes_on() {
    let mut player = player(7, true);
    let body = [
        play("armsFolded", r#"dur="6000""#, ""),
        play("wave", r#"begin="1500""#, ""),
        play("nod", r#"begin="2000""#, ""),
    ];
    player.send(&ada("d", &body.concat()));
    let tracks = |player: &Player| {
        [Bone::LeftHand, Bone::RightHand, Bone::Head]
            .map(|bone| player.first().tracks().find(|(own, _)| *own == bone).unwrap().1)
    };
    player.run(1450.0);
    let folded = player.position(Bone::RightHand);
    player.run(1000.0);
    assert_eq!(tracks(&player), [1, 5, 7]);
    assert!(player.position(Bone::RightHand).distance(folded) > 0.25);
    player.run(2300.0);
    assert_eq!(tracks(&player), [1, 1, 1]);
    assert!(player.position(Bone::RightHand).distance(folded) < 0.02);
}

#[test]
fn a_preparation_runs_into_its_idle_list_and_that_into_its_retraction() {
    for list in Gesticon::bundled().idle_lists() {
        let (mut player, mood) = (player(8, true), &list.name);
        let start = format!(r#"<startIdleList refId="{mood}" alignTo="in" alignType="after"/>"#);
        player.send(&ada("enter", &(play(&format!("{mood}Preparation"), r#"id="in""#, "") + &start)));
        player.run(2590.0);
        let wrists = |player: &Player| Side::BOTH.map(|side| player.position(side.hand()));
        let stance = wrists(&player);
        let strays = |player: &Player| {
            wrists(player).iter().zip(stance).map(|(now, then)| now.distance(then)).fold(0.0, f32::max)
        };
        let mut strayed = record(&mut player, 2000.0, strays);
        let retract = play(&format!("{mood}Retract"), r#"alignTo="stop" alignType="after""#, "");
        player.send(&ada("leave", &format!(r#"<stopIdleList id="stop"/>{retract}"#)));
        strayed.extend(record(&mut player, 200.0, strays));
        assert_eq!(strayed.iter().position(|&metres| metres > 0.04), None, "{mood}: the frame in which a wrist strays");
    }
}

pub fn player_with(model: &str) -> Player {
    let (mut player, src) = (player(1, false), corpus(&format!("models/{model}")));
    player.try_send(&format!(r#"<definitions><character id="C" src="{src}"/></definitions>"#)).unwrap();
    player
}

#[test]
#[ignore = "needs the corpus"]
fn every_entry_and_a_walk_keep_the_limits_on_strangers() {
    let mut breaches = Vec::new();
    for model in STRANGERS {
        let (mut player, mut checker) = (player_with(model), Checker::default());
        // His gauntlets are thicker than any hand.
        checker.glove = if model == "Soldier.glb" { 0.025 } else { 0.0 };
        play_every_entry(&mut player, &mut checker, "C", model);
        checker.doing = format!("{model} walk");
        checker.walks = true;
        player.try_send(&at_once("walk", "C", r#"<walk target="2 0 1.5"/>"#)).unwrap();
        checker.run_out(&mut player);
        breaches.extend(checker.breaches());
    }
    assert!(breaches.is_empty(), "{} breaches:\n{}", breaches.len(), breaches.join("\n"));
}

#[test]
#[ignore = "needs the corpus"]
fn strangers_look_and_point_true() {
    let stroke_ms = f64::from(Gesticon::bundled().get("point").unwrap().animation().unwrap().phases.stroke);
    for model in STRANGERS {
        let mut player = player_with(model);
        for target in targets().chain([vec3(0.3, 1.2, 1.0)]) {
            let [x, y, z] = target.to_array();
            player
                .try_send(&format!(r#"<definitions><target id="spot" position="{x} {y} {z}"/></definitions>"#))
                .unwrap();
            let body = play("point", "", "") + &play("gaze", "", "");
            player.try_send(&at_once("aim", "C", &body)).unwrap();
            player.run(stroke_ms);
            let side = if x > 0.0 { Side::Left } else { Side::Right };
            let wrist = player.position(side.hand());
            let error = (fingertip(&player.first(), side, 1) - wrist).angle_between(target - wrist).to_degrees();
            assert!(error < 5.0, "{model} points {error} degrees off {target}");
            player.run(1300.0 - stroke_ms);
            let error = player.gaze_error(target);
            assert!(error < 2.0, "{model} looks {error} degrees off {target}");
            player.run(1800.0);
        }
    }
}
