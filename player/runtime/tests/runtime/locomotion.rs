//! Walking, turning, sitting, lying and handling things: within the limits of natural motion, and to the right place.

use glam::{Vec2, Vec3, Vec3Swizzles, vec2, vec3};
use pml_messages::EventKind;
use pml_motion::{Bone, Side};

use crate::shared::{actions, at_once, command, corpus};
use crate::support::FRAME_MS;
use crate::support::limits::fingertip;
use crate::support::scene::{Scene, block, prop};

const CAST: [&str; 7] =
    ["builtin:ada", "builtin:ben", "builtin:mei", "builtin:rosa", "builtin:omar", "builtin:lily", "builtin:sam"];
const ADA: &str = CAST[0];
const STOP: &str = r#"type="stop""#;

fn walk(target: &str) -> String {
    format!(r#"<walk target="{target}"/>"#)
}

fn gesture(name: &str, attributes: &str) -> String {
    format!(r#"<animate><gesture refId="{name}" {attributes}/></animate>"#)
}

/// A chair, a table with a cup on it, and a bed.
fn furniture() -> String {
    let chair = prop("chair", r#"position="-2 0 -1" rotation="0 50 0""#);
    let table = prop("table", r#"position="2 0 0""#) + &prop("cup", r#"position="1.7 0.74 0.15""#);
    chair + &table + &block("bed", "0 0 -3", "2.1 0.5 1")
}

#[track_caller]
fn assert_near(found: Vec2, wanted: Vec2, metres: f32) {
    assert!(found.distance(wanted) < metres, "{found} is not within {metres} m of {wanted}");
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in: {text}");
}

/// The least distance of the first character's hips from a rectangle on the floor.
fn clearance(scene: &Scene, middle: Vec2, size: Vec2) -> f32 {
    let away = |hips: &Vec<Vec3>| ((hips[0].xz() - middle).abs() - size / 2.0).max(Vec2::ZERO).length();
    scene.hips.iter().map(away).fold(f32::MAX, f32::min)
}

fn closest_pair(scene: &Scene) -> f32 {
    let pairs = |all: &Vec<Vec3>| {
        let each = (0..all.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
        each.map(|(a, b)| all[a].xz().distance(all[b].xz())).fold(f32::MAX, f32::min)
    };
    scene.hips.iter().map(pairs).fold(f32::MAX, f32::min)
}

fn tour(src: &str) {
    let mut scene = Scene::new(src, &furniture());
    let standing = scene.position(Bone::Hips).y;
    scene.play(&walk("0 0 4"));
    assert_near(scene.place(), vec2(0.0, 4.0), 0.07);
    scene.play(r#"<turn target="table"/>"#);
    assert!(scene.degrees_from(vec2(2.0, 0.0)) < 5.0);

    scene.play(r#"<sit target="chair"/>"#);
    assert_near(scene.position(Bone::Hips).xz(), vec2(-2.0, -1.0), 0.12);
    assert!((0.5..0.59).contains(&scene.position(Bone::LeftUpperLeg).y), "the seat is at 0.45 m");
    assert!(scene.degrees_from(vec2(-2.0 + 7.66, -1.0 + 6.43)) < 6.0);

    scene.play(r#"<pickUp target="cup"/>"#);
    scene.play(&walk("0 0 1"));
    assert!(scene.object("cup").distance(scene.position(Bone::RightHand)) < 0.14);
    scene.play("<drop/>");
    assert!((scene.object("cup").y - 0.055).abs() < 0.002);
    scene.play(r#"<pickUp target="cup"/><drop target="table"/>"#);
    let cup = scene.object("cup") - vec3(2.0, 0.795, 0.0);
    assert!(cup.abs().cmplt(vec3(0.5, 0.002, 0.3)).all(), "{cup}");

    scene.play(r#"<lie target="bed"/>"#);
    let head = scene.position(Bone::Head) - vec3(0.0, 0.6, -3.0);
    assert!(head.abs().cmplt(vec3(0.95, 0.08, 0.3)).all(), "{head}");
    scene.play(&(walk("0 0 0") + "<sit/>"));
    assert!(scene.position(Bone::Hips).y < 0.2 && scene.position(Bone::Head).y > (0.6 * standing).min(0.55));
    scene.play("<lie/>");
    assert!(scene.position(Bone::Head).y < 0.2);
    scene.play("<stand/>");
    assert!((scene.position(Bone::Hips).y - standing).abs() < 0.015);
    scene.assert_within_limits();
}

#[test]
fn the_cast_does_every_body_action_within_the_limits() {
    CAST.into_iter().for_each(tour);
}

#[test]
#[ignore = "needs the corpus in PML_CORPUS"]
fn other_peoples_avatars_do_every_body_action_within_the_limits() {
    for model in ["rpm-brunette-t.glb", "m2m-human-female.glb"] {
        tour(&corpus(&format!("models/{model}")));
    }
}

#[test]
fn random_walks_stops_and_gestures_keep_the_limits() {
    for (seed, src) in (0..7).zip(CAST.iter().cycle()) {
        let (mut scene, mut random) = (Scene::new(src, &furniture()), fastrand::Rng::with_seed(seed));
        for count in 0..24 {
            let reach = [0.4, 1.2, 3.5][random.usize(..3)];
            let point = scene.place().clamp_length_max(2.0) + (vec2(random.f32(), random.f32()) * 2.0 - 1.0) * reach;
            let point = format!("{} 0 {}", point.x, point.y);
            let body = match random.u32(..14) {
                0..6 => walk(&point),
                6..8 => format!(r#"<turn target="{point}"/>"#),
                8 => r#"<sit target="chair"/>"#.into(),
                9 => ["<sit/>", "<lie/>", r#"<lie target="bed"/>"#][random.usize(..3)].into(),
                10 => r#"<pickUp target="cup"/>"#.into(),
                11 => ["<drop/>", r#"<drop target="table"/>"#][random.usize(..2)].into(),
                _ => gesture(
                    ["point", "gaze"][random.usize(..2)],
                    &format!(r#"target="{}""#, point.replace(" 0 ", " 1 ")),
                ),
            };
            let extra = match random.u32(..4) {
                0 => gesture(["wave", "shrug", "nod", "clap"][random.usize(..4)], ""),
                1 => r#"<speak gestures="auto"><text>No, I think it is over there.</text></speak>"#.into(),
                _ => String::new(),
            };
            let mode = ["merge", "replace", "append"][random.usize(..3)];
            scene.checker.doing = format!("{seed}/{count} {body}{extra}");
            let attributes = format!(r#"start="true" mode="{mode}""#);
            scene.send(&actions(&format!("d{count}"), &attributes, "A", &(body + &extra)));
            scene.run(f64::from(random.u32(100..5000)));
            if random.u32(..3) == 0 {
                scene.send(&command(STOP)).run(f64::from(random.u32(0..1500)));
            }
        }
        scene.run_out();
        scene.assert_within_limits();
        println!("{src}: the worst step slid {:.1} mm", 1000.0 * scene.worst_slide);
        assert!(scene.events.iter().filter(|it| it.kind == EventKind::Started).count() > 12);
        assert!(clearance(&scene, vec2(2.0, 0.0), vec2(1.1, 0.7)) > 0.12);
    }
}

#[test]
fn a_stride_has_the_marks_of_a_human_one() {
    let mut scene = Scene::new(ADA, "");
    scene.start("d", &walk("0 0 8")).run(2500.0);
    let mut frames = Vec::new();
    for _ in 0..130 {
        scene.run(FRAME_MS);
        let ahead = |bone: Bone| scene.position(bone).z - scene.position(Bone::Hips).z;
        let forward = |bone: Bone| scene.player.first().bone(bone).unwrap().1 * Vec3::Z;
        let [hips, foot] = [scene.position(Bone::Hips), forward(Bone::LeftFoot)];
        let [pelvis, chest] = [Bone::Hips, Bone::UpperChest].map(|bone| forward(bone).x);
        let [step, swing] = [Bone::LeftFoot, Bone::LeftHand].map(ahead);
        frames.push([hips.x, hips.y, hips.z, foot.y, step, swing, pelvis, chest]);
        assert!(scene.player.first().tracks().all(|(bone, track)| track == 3 || !Side::Left.leg().contains(bone)));
        assert!(scene.player.first().playing().any(|name| name == "walk"));
    }
    let column = |index: usize| frames.iter().map(move |frame| frame[index]);
    let (most, least) =
        (|index| column(index).fold(f32::MIN, f32::max), |index| column(index).fold(f32::MAX, f32::min));
    let centred = |index| column(index).map(move |value| value - most(index).midpoint(least(index)));
    let opposed = |a, b| centred(a).zip(centred(b)).filter(|(a, b)| a * b < 0.0).count() > 100;
    let [sway, bob, metres, ..] = [0, 1, 2].map(|index| most(index) - least(index));
    assert!((0.015..0.05).contains(&sway) && (0.025..0.06).contains(&bob), "{sway} {bob}");
    assert!((1.1..1.45).contains(&(metres / 2.15)), "{metres}");
    assert!(most(3) > 0.2 && least(3) < -0.7, "heel strike and toe off");
    assert!(opposed(4, 5) && most(5) - least(5) > 0.25, "the arm swings against the leg");
    // By their speeds, since a glance turns the chest too.
    let against = frames.windows(2).filter(|pair| (pair[1][6] - pair[0][6]) * (pair[1][7] - pair[0][7]) < 0.0).count();
    assert!(against > 80, "the chest turns against the pelvis in {against} frames");
}

/// Degrees by which a bone is bent forward, and turned to the left.
fn bend_and_turn(scene: &Scene, bone: Bone) -> Vec2 {
    let ahead = scene.player.first().bone(bone).unwrap().1 * Vec3::Z;
    vec2(-ahead.y.asin(), ahead.x.atan2(ahead.z)) * 1.0_f32.to_degrees()
}

#[test]
fn one_sits_down_with_a_bow_and_a_look_at_the_seat_and_gets_up_head_first() {
    for src in CAST {
        let mut scene = Scene::new(src, &prop("chair", r#"position="0 0 -0.45""#));
        let mut extremes = |body: &str| {
            let (mut chest, mut head) = (Vec2::ZERO, Vec2::ZERO);
            scene.start("d", body);
            while scene.player.is_playing() {
                scene.run(FRAME_MS);
                chest = chest.max(bend_and_turn(&scene, Bone::UpperChest).abs());
                head = head.max(bend_and_turn(&scene, Bone::Head).abs());
            }
            (chest, head)
        };
        let (chest, head) = extremes(r#"<sit target="chair"/>"#);
        assert!((48.0..75.0).contains(&chest.x) && head.x > 45.0 && head.y > 30.0, "{src}: {chest} {head}");
        let (chest, head) = extremes("<stand/>");
        assert!((35.0..55.0).contains(&chest.x) && head.x < chest.x, "{src}: {chest} {head}");
        scene.assert_within_limits();
    }
}

#[test]
fn a_sitter_changes_posture_now_and_then_unless_it_listens_or_does_not_idle() {
    let mut scene = Scene::new(CAST[1], &prop("chair", r#"position="0 0 -0.45""#));
    scene.play(r#"<sit target="chair"/>"#);
    let postures = |scene: &mut Scene, seconds: u32| {
        let mut seen: Vec<[Vec3; 2]> = Vec::new();
        for _ in 0..seconds / 3 {
            scene.run(3000.0);
            let feet = Side::BOTH.map(|side| scene.position(side.foot()));
            if seen.iter().all(|other| other[0].distance(feet[0]) + other[1].distance(feet[1]) > 0.02) {
                seen.push(feet);
            }
        }
        seen.len()
    };
    assert!(postures(&mut scene, 120) >= 4);
    scene.send(r#"<message><fact refId="user" value="speaking"/></message>"#);
    assert_eq!(postures(&mut scene, 45), 1);
    scene.send(r#"<message><fact refId="user" value="left"/></message>"#).play(r#"<liveliness idle="off"/>"#);
    assert_eq!(postures(&mut scene, 45), 1);
    scene.play("<stand/>");
    scene.assert_within_limits();
}

#[test]
fn a_stop_at_any_moment_of_a_walk_ends_in_a_stand() {
    let mut scene = Scene::new(ADA, "");
    for count in 0..24 {
        let from = scene.place();
        scene.start("d", &walk(&format!("{} 0 {}", from.x + 3.0, from.y + 9.0))).run(f64::from(count) * 95.0);
        let stopped = scene.place();
        scene.send(&command(STOP)).run(1500.0);
        let (place, feet) = (scene.place(), Side::BOTH.map(|side| scene.position(side.foot())));
        assert!(place.distance(stopped) < 1.35 && scene.player.first().playing().all(|name| name != "walk"));
        assert!((0.15..0.3).contains(&feet[0].distance(feet[1])) && feet[0].y.max(feet[1].y) < 0.08, "{feet:?}");
    }
    scene.assert_within_limits();
}

#[test]
fn a_walk_lasts_as_long_as_it_takes_from_where_the_character_is_at_the_start() {
    let far = Scene::new(ADA, "").play(&walk("0 0 4"));
    let near = Scene::new(ADA, "").play(&walk("0 0 2"));
    assert!((1000.0..2300.0).contains(&(far - near)), "{far} {near}");

    let mut scene = Scene::new(ADA, "");
    scene.send(&actions("stored", "", "A", &walk("0 0 8")));
    scene.start("first", &walk("0 0 4")).send(&actions("next", r#"start="true" mode="append""#, "A", &walk("0 0 6")));
    scene.run_out();
    scene.send(&command(r#"type="start" refId="stored""#)).run_out();
    for document in ["next", "stored"] {
        let took = scene.time_of(document, &EventKind::Finished) - scene.time_of(document, &EventKind::Started);
        assert!((took - near).abs() < 1.0, "{document} took {took}, not {near}");
    }
    scene.assert_within_limits();

    let moved = r#"<transform id="t" position="0 0 -2"/><walk target="0 0 2" alignTo="t" alignType="metBy"/>"#;
    assert!((scene.play(moved) - far).abs() < 1.0);
    assert_near(scene.place(), vec2(0.0, 2.0), 0.05);

    scene.start("long", &walk("0 0 30")).run(3000.0);
    scene.send(&command(STOP)).run(2000.0);
    let target = format!("0 0 {}", scene.place().y + 2.0);
    assert!((scene.play(&walk(&target)) - near).abs() < 1.0);
}

#[test]
fn a_path_goes_round_furniture_and_through_a_door() {
    let walls = block("west", "-2.2 0 2", "5.6 2.5 0.1") + &block("east", "3.2 0 2", "3.6 2.5 0.1");
    let underfoot = block("floor", "0 -0.1 0", "20 0.1 20") + &block("rug", "1 0 1", "3 0.02 3");
    let overhead = block("lintel", "1 2.05 2", "0.8 0.45 0.1") + &block("ceiling", "0 2.5 0", "20 0.1 20");
    let mut scene = Scene::new(ADA, &(walls + &underfoot + &overhead + &prop("table", r#"position="0 0 3.4""#)));
    scene.play(&walk("-1 0 4.5"));
    assert_near(scene.place(), vec2(-1.0, 4.5), 0.05);
    assert!(scene.hips.iter().all(|hips| hips[0].x.abs() < 2.0), "through the door, not round the walls");
    for (middle, size) in
        [(vec2(-2.2, 2.0), vec2(5.6, 0.1)), (vec2(3.2, 2.0), vec2(3.6, 0.1)), (vec2(0.0, 3.4), vec2(1.1, 0.7))]
    {
        assert!(clearance(&scene, middle, size) > 0.22, "{middle}: {}", clearance(&scene, middle, size));
    }
    scene.assert_within_limits();
}

#[test]
fn a_walk_ends_before_a_character_or_an_object_and_faces_it() {
    let ben = r#"<character id="B" src="builtin:ben" position="0 0 3"/>"#;
    let mut scene = Scene::new(ADA, &(ben.to_owned() + &prop("table", r#"position="-3 0 0""#)));
    scene.play(&walk("B"));
    assert!((0.8..1.2).contains(&scene.place().distance(vec2(0.0, 3.0))) && scene.place().y > 3.4, "{}", scene.place());
    assert!(scene.degrees_from(vec2(0.0, 3.0)) < 5.0 && closest_pair(&scene) > 0.5);
    scene.play(&walk("table"));
    assert!((0.6..1.1).contains(&scene.place().y) && scene.degrees_from(vec2(-3.0, 0.0)) < 5.0, "{}", scene.place());
    scene.assert_within_limits();
}

#[test]
fn characters_who_walk_at_once_keep_apart_and_all_arrive() {
    // They change places, cross, and meet head-on in separate documents.
    for (from, to, is_one_document) in [([0, 4], [0, 0], true), ([2, 2], [-2, 2], true), ([0, 5], [0, -1], false)] {
        let ben =
            format!(r#"<character id="B" src="builtin:ben" position="{} 0 {}" rotation="0 220 0"/>"#, from[0], from[1]);
        let mut scene = Scene::new(ADA, &ben);
        let his = format!(r#"<character refId="B">{}</character>"#, walk(&format!("{} 0 {}", to[0], to[1])));
        let between = if is_one_document { "" } else { r#"</actions><actions start="true">"# };
        let hers = format!(r#"<character refId="A">{}</character>"#, walk("0 0 4"));
        scene.send(&format!(r#"<actions start="true">{hers}{between}{his}</actions>"#)).run_out();
        assert_near(scene.place(), vec2(0.0, 4.0), 0.05);
        assert_near(scene.hips.last().unwrap()[1].xz(), vec2(to[0] as f32, to[1] as f32), 0.08);
        assert!(closest_pair(&scene) > 0.48, "{from:?}: {}", closest_pair(&scene));
    }
}

#[test]
fn a_later_document_calls_a_walker_away_and_says_so() {
    let mut scene = Scene::new(ADA, &furniture());
    scene.start("old", &(walk("0 0 6") + r#"<pickUp target="cup"/>"#)).run(2000.0);
    scene.start("new", &walk("-3 0 2")).run_out();
    assert_near(scene.place(), vec2(-3.0, 2.0), 0.05);
    assert_near(scene.object("cup").xz(), vec2(1.7, 0.15), 1e-4);
    assert!(scene.events.iter().any(|it| matches!(&it.kind, EventKind::Warning(text) if text.contains("`new`"))));
    scene.assert_within_limits();
}

#[test]
fn what_cannot_be_done_fails_with_its_reason_and_moves_no_one() {
    let pen =
        [("n", "6 0 7", "3 1 0.1"), ("s", "6 0 5", "3 1 0.1"), ("w", "5 0 6", "0.1 1 3"), ("e", "7 0 6", "0.1 1 3")];
    let pen: String = pen.iter().map(|(id, position, size)| block(&format!("fence-{id}"), position, size)).collect();
    let others = block("wardrobe", "-5 0 0", "1.2 2.2 0.6") + &block("hat", "-5 2.2 0", "0.2 0.1 0.2");
    let ben = r#"<character id="B" src="builtin:ben" position="-1 0 1"/>"#;
    let mut scene = Scene::new(ADA, &(furniture() + &pen + &others + ben));
    scene.send(&at_once("b", "B", r#"<sit target="chair"/>"#)).run_out();
    for (body, reason) in [
        (r#"<walk target="6 0 6"/>"#, "is in the way"),
        (r#"<walk target="6 0 6"/>"#, "`A` cannot walk to `6 0 6`: `fence-"),
        (r#"<walk target="2 0 0"/>"#, "inside `table`"),
        (r#"<walk target="0 0 900"/>"#, "limit of 200 m"),
        (r#"<walk target="A"/>"#, "its own `<walk>`"),
        (r#"<sit target="chair"/>"#, "`B` is there"),
        (r#"<sit target="wardrobe"/>"#, "no level surface"),
        (r#"<sit target="B"/>"#, "is a character"),
        (r#"<lie target="table"/>"#, "can lie"),
        (r#"<pickUp target="bed"/>"#, "2.10 m long"),
        (r#"<pickUp target="hat"/>"#, "no hand gets there"),
        (r#"<walk target="0 0 1"/><drop/>"#, "holds nothing"),
        (r#"<walk id="w" target="0 0 3"/><pause dur="900" alignTo="w" alignType="equals"/>"#, "no schedule for `w`"),
    ] {
        assert_has(&scene.failure(body), reason);
    }
    scene.run(1000.0);
    assert_near(scene.place(), Vec2::ZERO, 0.03);

    scene.send(&actions("d", r#"start="true" onError="drop""#, "A", &(walk("6 0 6") + &walk("0 0 2")))).run_out();
    assert_near(scene.place(), vec2(0.0, 2.0), 0.05);
}

#[test]
fn two_share_a_bench_and_a_point_on_a_seat_is_a_seat() {
    let ben = r#"<character id="B" src="builtin:ben" position="1 0 0"/>"#;
    let mut scene =
        Scene::new(ADA, &(block("bench", "0 0 -2", "1.8 0.42 0.4") + &block("stool", "3 0 0", "0.35 0.7 0.35") + ben));
    let sit = r#"<sit target="bench"/>"#;
    scene.send(&at_once("b", "B", sit)).play(sit);
    let hips = scene.hips.last().unwrap();
    assert!(hips.iter().all(|it| (it - vec3(0.0, 0.56, -2.0)).abs().cmplt(vec3(0.8, 0.06, 0.15)).all()), "{hips:?}");
    assert!(closest_pair(&scene) > 0.48);
    scene.play(r#"<sit target="3 0 0"/>"#);
    assert!(scene.position(Bone::Hips).distance(vec3(3.0, 0.83, 0.0)) < 0.1);
    scene.assert_within_limits();
}

#[test]
fn at_a_desk_one_sits_facing_it_and_stays_seated_to_handle_a_cup() {
    for (src, behind) in CAST.into_iter().zip([0.5, 0.8, 1.0].into_iter().cycle()) {
        let desk = r#"<object id="desk" src="builtin:desk" position="2 0 0"/>"#.to_owned()
            + &prop("cup", r#"position="1.85 0.74 -0.15""#);
        let mut scene =
            Scene::new(src, &format!(r#"{desk}<object id="chair" src="builtin:chair" position="2 0 -{behind}"/>"#));
        scene.play(r#"<sit target="chair"/>"#);
        assert_near(scene.position(Bone::Hips).xz(), vec2(2.0, -behind), 0.12);
        assert!(scene.degrees_from(vec2(2.0, 9.0)) < 6.0, "{behind}: {}", scene.degrees_from(vec2(2.0, 9.0)));
        if behind == 0.5 {
            scene.run(500.0);
            for hand in Side::BOTH.map(|side| fingertip(&scene.player.first(), side, 2)) {
                assert!((0.735..0.78).contains(&hand.y) && hand.z > -0.2, "{hand} is not on the desk");
            }
            scene.hips.clear();
            scene.play(r#"<pickUp target="cup"/><drop target="desk"/>"#);
            assert!(scene.hips.iter().all(|hips| hips[0].y < 0.65));
        }
        scene.play(&walk("2 0 2"));
        scene.assert_within_limits();
        // Also from between the chair and the desk.
        scene.play(&format!(r#"<transform position="2 0 {}"/><pause dur="300"/>"#, -0.45));
        scene.play(r#"<sit target="chair"/>"#);
        assert_near(scene.position(Bone::Hips).xz(), vec2(2.0, -behind), 0.12);
    }
}

#[test]
fn an_object_rides_in_the_hand_without_a_jump_and_the_other_hand_gestures() {
    let mut scene = Scene::new(ADA, &furniture());
    let mut last = scene.object("cup");
    scene.start("d", &(r#"<pickUp target="cup"/>"#.to_owned() + &walk("0 0 2") + r#"<drop target="chair"/>"#));
    while scene.player.is_playing() {
        scene.run(FRAME_MS);
        let cup = scene.object("cup");
        assert!(cup.distance(last) < 0.04 && (cup == last || cup.distance(scene.position(Bone::RightHand)) < 0.15));
        last = cup;
    }
    assert!((last.y - 0.505).abs() < 0.002 && last.xz().distance(vec2(-2.0, -1.0)) < 0.2, "{last}");

    scene.start("d", r#"<pickUp target="cup"/>"#).run(200.0);
    scene.send(&command(STOP)).run(3000.0);
    assert_eq!(scene.object("cup"), last);
    scene.play(r#"<pickUp target="cup"/>"#);
    scene.start("d", &gesture("wave", "")).run(900.0);
    assert!(scene.position(Bone::LeftHand).y > 1.25 && scene.position(Bone::RightHand).y < 1.15);
    scene.assert_within_limits();
    scene.send(r#"<definitions><undefine refId="A"/></definitions>"#).player.step(FRAME_MS);
    assert!(scene.object("cup").y < 0.06);
}

#[test]
fn a_target_behind_turns_the_body_with_steps() {
    for (name, target) in
        [("point", vec3(0.3, 1.2, -3.0)), ("point", vec3(-2.0, 1.6, -2.0)), ("gaze", vec3(0.0, 1.5, -3.0))]
    {
        let mut scene = Scene::new(ADA, "");
        scene.start("d", &gesture(name, &format!(r#"target="{} {} {}""#, target.x, target.y, target.z)));
        scene.run(if name == "point" { 750.0 } else { 1400.0 });
        let hands = Side::BOTH.map(|side| (scene.position(side.hand()), fingertip(&scene.player.first(), side, 1)));
        let miss = |(from, way): (Vec3, Vec3)| way.angle_between(target - from).to_degrees();
        let [left, right] = hands.map(|(wrist, tip)| miss((wrist, tip - wrist)));
        let error = if name == "point" { left.min(right) } else { miss(scene.player.first().gaze().unwrap()) };
        assert!(error < if name == "point" { 5.0 } else { 2.0 }, "{name} {target}: {error}");
        let aside = (0..50).map(|_| {
            scene.run(100.0);
            scene.degrees_from(target.xz())
        });
        assert!(aside.fold(f32::MAX, f32::min) < 60.0, "{name} {target}");
        scene.assert_within_limits();
    }
}

#[test]
fn gaze_and_gestures_work_while_walking_seated_and_lying() {
    let mut scene = Scene::new(ADA, &furniture());
    let target = vec3(0.5, 1.9, 2.5);
    for (body, wait_ms) in [
        (r#"<sit target="chair"/>"#.into(), 9000.0),
        (walk("0 0 0") + "<sit/>", 12_000.0),
        (walk("0 0 -2") + &walk("0 0 9"), 9500.0),
    ] {
        scene.start("body", &body).run(wait_ms);
        let target = if body.contains("0 0 9") { target + Vec3::Z * 9.0 } else { target };
        let gaze = gesture("gaze", &format!(r#"target="{} {} {}""#, target.x, target.y, target.z));
        scene.start("d", &(gaze + &gesture("wave", ""))).run(1000.0);
        assert!(scene.player.gaze_error(target) < 2.0, "{body}");
        assert!(scene.position(Bone::RightHand).y > scene.position(Bone::RightUpperArm).y - 0.05, "{body}");
        let track = |bone| scene.player.first().tracks().find(|(own, _)| *own == bone).unwrap().1;
        assert_eq!((track(Bone::RightHand), track(Bone::Hips)), (5, 3), "{body}");
        scene.run_out();
    }
    scene.play("<lie/>");
    let above = scene.position(Bone::Hips) + Vec3::Y * 1.5;
    scene.start("d", &gesture("gaze", &format!(r#"target="{} {} {}""#, above.x, above.y, above.z))).run(1000.0);
    assert!(scene.player.gaze_error(above) < 2.0);
    scene.assert_within_limits();
}

#[test]
fn automatic_cameras_keep_the_head_in_the_picture() {
    for camera in ["", r#"<camera id="c" shot="full" lookAt="A"/>"#, r#"<camera id="c" shot="bust" lookAt="A"/>"#] {
        let mut scene = Scene::new(ADA, &(furniture() + camera));
        scene.start("d", &(walk("3 0 3") + r#"<sit target="chair"/><lie/><stand/>"#));
        while scene.player.is_playing() {
            scene.run(100.0);
            let view = scene.player.frame.view;
            let ahead = (view.look_at - view.position).normalize();
            let (right, eyes) =
                (ahead.cross(Vec3::Y).normalize(), scene.player.first().gaze().unwrap().0 - view.position);
            let place = vec2(eyes.dot(right) * 9.0 / 16.0, eyes.dot(right.cross(ahead)))
                / eyes.dot(ahead)
                / (view.fov / 2.0).tan();
            assert!(place.abs().max_element() < 0.95, "{camera} {place} at {}", scene.player.frame.time_ms);
        }
    }
}
