//! The whole gesticon on the whole cast, within the limits of natural motion; aim, timing and holds.

use glam::{Vec3, vec3};
use pml_gesticon::{Entry, Gesticon, Usage};
use pml_motion::{Bone, Side};
use pml_player::{CharacterState, EventKind, Session, Settings};

use crate::support::flesh::Flesh;
use crate::support::limits::{FRAME_MS, Watch, fingertip};
use crate::support::{actions, ada, command};

const CAST: [&str; 3] = ["Ada", "Ben", "Mei"];

pub fn session(seed: u64, still: bool) -> Session {
    let mut settings = Settings::default();
    (settings.seed, settings.still) = (seed, still);
    let mut session = Session::new(settings).unwrap();
    session.send(r#"<definitions><target id="spot" position="-1 1.2 1.5"/></definitions>"#).unwrap();
    session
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

pub fn state(session: &Session) -> CharacterState<'_> {
    session.characters().next().unwrap()
}

pub fn position(session: &Session, bone: Bone) -> Vec3 {
    state(session).bone(bone).unwrap().0
}

pub fn run(session: &mut Session, ms: f64) {
    for _ in 0..(ms / FRAME_MS).round() as u32 {
        session.step(FRAME_MS);
    }
}

/// One value for each frame.
fn record<T>(session: &mut Session, ms: f64, value: impl Fn(&Session) -> T) -> Vec<T> {
    let mut frame = |_| {
        session.step(FRAME_MS);
        value(session)
    };
    (0..(ms / FRAME_MS).round() as u32).map(&mut frame).collect()
}

pub fn gaze_error(session: &Session, target: Vec3) -> f32 {
    let (origin, direction) = state(session).gaze().unwrap();
    direction.angle_between(target - origin).to_degrees()
}

#[test]
fn the_measure_of_depth_tells_inside_from_outside() {
    for character in CAST {
        let mut session = aimed_at(Vec3::ZERO, character, "nod");
        session.step(0.0);
        let instance = &session.frame().instances[0];
        let depth =
            |bone, ahead: f32| Flesh::of(instance).depth(instance, position(&session, bone) + Vec3::Z * ahead, 0.005);
        assert!(depth(Bone::Chest, 0.04) > 0.03 && depth(Bone::LeftEye, -0.08) > 0.01, "{character}");
        assert_eq!([depth(Bone::Chest, 0.3), depth(Bone::Neck, 0.15)], [0.0; 2], "{character}");
    }
}

#[test]
fn every_entry_keeps_the_limits_on_every_character() {
    for character in CAST {
        let (mut session, mut watch) = (session(1, false), Watch::default());
        for entry in Gesticon::bundled().entries() {
            watch.doing = format!("{character} {}", entry.name);
            session.send(&actions("one", r#"start="true""#, character, &animate(entry, "", ""))).unwrap();
            watch.run(&mut session, 100.0);
            assert!(state(&session).playing().any(|name| name == entry.name), "{}", watch.doing);
            watch.run_out(&mut session);
        }
        watch.assert_within_limits();
    }
}

/// `PML_SEEDS` asks for a longer search.
#[test]
fn random_overlaps_and_stops_keep_the_limits() {
    let entries: Vec<&Entry> =
        Gesticon::bundled().entries().iter().filter(|entry| entry.usage != Usage::Viseme).collect();
    let seeds = std::env::var("PML_SEEDS").map_or(0..9, |count| 0..count.parse().unwrap());
    let mut watches = Vec::new();
    for seed in seeds {
        let (character, mut random) = (CAST[seed as usize % 3], fastrand::Rng::with_seed(seed));
        let (mut session, mut watch) = (session(seed, false), Watch::default());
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
            watch.doing = format!("seed {seed} turn {turn} {}", entry.name);
            session.send(&actions(&format!("d{turn}"), r#"start="true""#, character, &body)).unwrap();
            watch.run(&mut session, 1500.0 * random.f64());
            if random.u8(..4) == 0 {
                session.send(&command(r#"type="stop""#)).unwrap();
            }
        }
        watch.run_out(&mut session);
        watches.push(watch);
    }
    let breaches: Vec<_> = watches.iter().flat_map(Watch::breaches).collect();
    assert!(breaches.is_empty(), "{}", breaches.join("\n"));
}

pub fn targets() -> impl Iterator<Item = Vec3> {
    let around = [-100.0_f32, -60.0, -25.0, 0.0, 10.0, 45.0, 95.0].map(|degrees| degrees.to_radians().sin_cos());
    around.into_iter().flat_map(|(x, z)| [(1.0, 0.6), (2.0, 1.5), (3.0, 3.0)].map(|(far, y)| vec3(x * far, y, z * far)))
}

fn aimed_at(target: Vec3, character: &str, name: &str) -> Session {
    let mut session = session(2, false);
    let Vec3 { x, y, z } = target;
    session.send(&format!(r#"<definitions><target id="spot" position="{x} {y} {z}"/></definitions>"#)).unwrap();
    session.send(&actions("aim", r#"start="true""#, character, &play(name, "", ""))).unwrap();
    session
}

#[test]
fn the_gaze_meets_its_target_and_the_eyes_are_there_before_the_head() {
    for (target, character) in targets().zip(CAST.into_iter().cycle()) {
        let mut session = aimed_at(target, character, "gaze");
        run(&mut session, 1000.0);
        let errors = record(&mut session, 450.0, |session| gaze_error(session, target));
        assert!(errors.iter().all(|&error| error < 2.0), "{target}: {errors:?}");
    }
    let target = vec3(1.3, 1.5, 2.0);
    let mut session = aimed_at(target, "Ada", "gaze");
    let head_turn = |session: &Session| (state(session).bone(Bone::Head).unwrap().1 * Vec3::Z).x.asin().to_degrees();
    run(&mut session, 150.0);
    let early = head_turn(&session);
    assert!(gaze_error(&session, target) < 2.0);
    run(&mut session, 900.0);
    assert!(head_turn(&session) > early + 8.0, "{early} then {}", head_turn(&session));
}

#[test]
fn the_gaze_follows_a_moving_target_and_the_lids_follow_the_eyes() {
    let mut session = session(3, true);
    let glide = r#"<object refId="spot"><transform position="1 0.3 1.5" begin="1000" dur="3000"/></object>"#;
    let gaze = play("gaze", r#"hold="true""#, "");
    session
        .send(&format!(r#"<actions start="true"><character refId="Ada">{gaze}</character>{glide}</actions>"#))
        .unwrap();
    let lid = |session: &Session| {
        state(session).morphs().find(|(name, _)| *name == "eyeBlinkLeft").map_or(0.0, |(_, weight)| weight)
    };
    run(&mut session, 1000.0);
    let level = lid(&session);
    let errors = record(&mut session, 3500.0, |session| {
        let done = pml_motion::curve::smoothstep((session.frame().time_ms as f32 - 1000.0) / 3000.0);
        gaze_error(session, vec3(-1.0, 1.2, 1.5).lerp(vec3(1.0, 0.3, 1.5), done))
    });
    assert!(errors.iter().all(|&error| error < 2.0), "{errors:?}");
    assert!(lid(&session) > level + 0.04, "{level} then {}", lid(&session));
}

#[test]
fn the_nearer_hand_points_true_at_the_stroke() {
    let stroke_ms = Gesticon::bundled().get("point").unwrap().animation().unwrap().phases.stroke;
    for (target, character) in targets().zip(CAST.into_iter().cycle()) {
        let mut session = aimed_at(target, character, "point");
        run(&mut session, stroke_ms.into());
        let side = if target.x > 0.0 { Side::Left } else { Side::Right };
        let wrist = position(&session, side.hand());
        let error = (fingertip(&state(&session), side, 1) - wrist).angle_between(target - wrist).to_degrees();
        assert!(error < 5.0, "{character} misses {target} by {error} degrees");
    }
}

#[test]
fn a_reach_touches_what_is_near() {
    for target in [vec3(-0.3, 1.2, 0.45), vec3(0.2, 1.0, 0.5), vec3(0.0, 1.5, 0.55)] {
        let mut session = aimed_at(target, "Ben", "reach");
        run(&mut session, 1200.0);
        let palm = |side: Side| position(&session, side.hand()).lerp(position(&session, side.finger(2)[0]), 0.65);
        let miss = palm(Side::Left).distance(target).min(palm(Side::Right).distance(target));
        assert!(miss < 0.04, "{target} is missed by {miss} m");
    }
}

#[test]
fn a_synced_stroke_peaks_within_a_frame_of_its_mark() {
    let speech = r#"<speak id="s"><text>I have told you this <mark id="m"/>many times before.</text></speak>"#;
    let depth: [fn(&Session) -> f32; 2] = [
        |session| -position(session, Bone::RightHand).y,
        |session| -(state(session).bone(Bone::Head).unwrap().1 * Vec3::Z).y,
    ];
    for (name, depth) in ["chop", "nod"].into_iter().zip(depth) {
        let mut session = session(4, true);
        let gesture = play(name, "", "").replace("</animate>", r#"<sync point="stroke" to="s:m"/></animate>"#);
        session.send(&ada("d", &format!("{speech}{gesture}"))).unwrap();
        let frames = record(&mut session, 3000.0, |session| (session.frame().time_ms, depth(session)));
        let mark = session.events().find(|event| matches!(event.kind, EventKind::Progress { .. })).unwrap();
        let near = frames.into_iter().filter(|(time_ms, _)| (time_ms - mark.time_ms).abs() < 200.0);
        let (peak_ms, _) = near.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
        assert!(
            (peak_ms - mark.time_ms).abs() <= FRAME_MS,
            "{name} peaks at {peak_ms}, its mark is at {}",
            mark.time_ms
        );
    }
}

#[test]
fn hand_intensity_and_speed_have_their_effect() {
    // For each wrist, its highest rise; then the frames for which the gesture plays.
    let perform = |timing: &str, manner: &str| {
        let mut session = session(5, true);
        session.send(&ada("d", &play("wave", timing, manner))).unwrap();
        let frames = record(&mut session, 3000.0, |session| {
            (Side::BOTH.map(|side| position(session, side.hand()).y), state(session).playing().count())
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
    let mut session = session(6, true);
    session
        .send(&ada("hold", &["gaze", "Joy", "armsFolded"].map(|name| play(name, r#"hold="true""#, "")).concat()))
        .unwrap();
    let held = |session: &Session| {
        let smiles = state(session).morphs().any(|(name, weight)| name == "mouthSmileLeft" && weight > 0.5);
        [gaze_error(session, vec3(-1.0, 1.2, 1.5)) < 2.0, smiles, position(session, Bone::RightHand).x > -0.05]
    };
    run(&mut session, 20_000.0);
    assert!(!session.is_playing());
    for (count, kind) in ["gaze", "face", "posture"].into_iter().enumerate() {
        assert_eq!(held(&session), [0, 1, 2].map(|index| index >= count), "before the release of the {kind}");
        session.send(&ada(kind, &format!(r#"<release type="{kind}"/>"#))).unwrap();
        run(&mut session, 2000.0);
    }
    assert_eq!(held(&session), [false; 3]);
}

#[test]
fn tracks_win_bone_by_bone_and_a_hidden_animation_goes_on() {
    let mut session = session(7, true);
    let body = [
        play("armsFolded", r#"dur="6000""#, ""),
        play("wave", r#"begin="1500""#, ""),
        play("nod", r#"begin="2000""#, ""),
    ];
    session.send(&ada("d", &body.concat())).unwrap();
    let tracks = |session: &Session| {
        [Bone::LeftHand, Bone::RightHand, Bone::Head]
            .map(|bone| state(session).tracks().find(|(own, _)| *own == bone).unwrap().1)
    };
    run(&mut session, 1450.0);
    let folded = position(&session, Bone::RightHand);
    run(&mut session, 1000.0);
    assert_eq!(tracks(&session), [1, 5, 7]);
    assert!(position(&session, Bone::RightHand).distance(folded) > 0.25);
    run(&mut session, 2300.0);
    assert_eq!(tracks(&session), [1, 1, 1]);
    assert!(position(&session, Bone::RightHand).distance(folded) < 0.02);
}

#[test]
fn a_preparation_runs_into_its_idle_list_and_that_into_its_retraction() {
    for list in Gesticon::bundled().idle_lists() {
        let (mut session, mood) = (session(8, true), &list.name);
        let start = format!(r#"<startIdleList refId="{mood}" alignTo="in" alignType="after"/>"#);
        session.send(&ada("enter", &(play(&format!("{mood}Preparation"), r#"id="in""#, "") + &start))).unwrap();
        run(&mut session, 2590.0);
        let wrists = |session: &Session| Side::BOTH.map(|side| position(session, side.hand()));
        let stance = wrists(&session);
        let strays = |session: &Session| {
            wrists(session).iter().zip(stance).map(|(now, then)| now.distance(then)).fold(0.0, f32::max)
        };
        let mut strayed = record(&mut session, 2000.0, strays);
        let retract = play(&format!("{mood}Retract"), r#"alignTo="stop" alignType="after""#, "");
        session.send(&ada("leave", &format!(r#"<stopIdleList id="stop"/>{retract}"#))).unwrap();
        strayed.extend(record(&mut session, 200.0, strays));
        assert_eq!(strayed.iter().position(|&metres| metres > 0.04), None, "{mood}: the frame in which a wrist strays");
    }
}
