//! The body layer: the whole body takes part, nothing freezes or mirrors, and none of it strays when switched off.

use glam::{Quat, Vec3};
use pml_motion::{Bone, Side};

use crate::shared::at_once;
use crate::support::limits::Checker;
use crate::support::{FRAME_MS, Player};

const TEXT: &str = "The museum opened in the spring of a difficult year. Visitors came from distant towns to look at the \
    paintings, and many of them stayed until closing time. Later the roof began to leak, so the town built another.";

type Frame = [(Vec3, Quat); Bone::ALL.len()];

fn frames(player: &mut Player, ms: f64) -> Vec<Frame> {
    let frame = |_| {
        player.step(FRAME_MS);
        Bone::ALL.map(|bone| player.first().bone(bone).unwrap_or_default())
    };
    (0..(ms / FRAME_MS) as u32).map(frame).collect()
}

fn perform(character: &str, seed: u64, is_still: bool, actions: &str, ms: f64) -> Vec<Frame> {
    let mut player = Player::seeded(seed, is_still);
    player.send(&at_once("d", character, actions));
    frames(&mut player, ms)
}

fn speak(attributes: &str) -> String {
    format!("<speak {attributes}><text>{TEXT}</text></speak>")
}

/// The furthest that a bone gets from the first frame, in metres and in degrees.
fn furthest(frames: &[Frame], bone: Bone) -> (f32, f32) {
    let (place, turn) = frames[0][bone as usize];
    let each = frames.iter().map(|frame| frame[bone as usize]);
    each.fold((0.0, 0.0), |most, now| {
        (most.0.max(now.0.distance(place)), most.1.max(now.1.angle_between(turn).to_degrees()))
    })
}

/// In metres.
fn path(frames: &[Frame], bone: Bone) -> f32 {
    frames.windows(2).map(|pair| pair[0][bone as usize].0.distance(pair[1][bone as usize].0)).sum()
}

#[test]
fn a_gesture_of_one_arm_alone_moves_the_whole_body_and_leaves_it_as_it_was() {
    // Its entry has keys for that arm only.
    let frames = perform("Ada", 1, true, r#"<animate begin="300"><gesture refId="beatHigh"/></animate>"#, 7000.0);
    for bone in [Bone::Hips, Bone::UpperChest, Bone::Head, Bone::LeftShoulder, Bone::LeftLowerLeg, Bone::LeftUpperArm] {
        assert!(furthest(&frames, bone).1 > 1.0, "{bone:?} turns {:?}", furthest(&frames, bone));
        assert!(furthest(&[frames[0], frames[frames.len() - 1]], bone).0 < 0.001, "{bone:?} stays moved");
    }
    let half_way =
        |bone: Bone| (1..frames.len()).find(|&end| furthest(&frames[..end], bone).1 > furthest(&frames, bone).1 / 2.0);
    assert!(half_way(Bone::Hips) <= half_way(Bone::RightLowerArm).map(|frame| frame + 6), "the trunk lags the arm");
    assert!(furthest(&frames, Bone::LeftFoot).0 < 0.001);
}

#[test]
fn without_idle_motion_nothing_strays_even_in_speech_or_a_hold() {
    let hold = r#"<animate hold="true"><gesture refId="raiseHand"/></animate>"#;
    let switched_off = r#"<liveliness idle="0" breathe="0" gaze="0"/>"#;
    for (is_still, first) in [(true, ""), (false, switched_off)] {
        for actions in [r#"<pause dur="1"/>"#, hold, &speak("")] {
            let frames = perform("Ben", 2, is_still, &format!("{first}{actions}"), 40_000.0);
            for bone in [Bone::Hips, Bone::Head, Bone::LeftHand, Bone::RightHand, Bone::LeftFoot, Bone::RightFoot] {
                let (metres, degrees) = furthest(&frames[360..], bone);
                assert!(metres < 0.001 && degrees < 0.2, "{bone:?} strays {metres} m, {degrees} degrees in {actions}");
            }
        }
    }
}

#[test]
fn a_hold_drifts_and_sags() {
    let on_chest = |frame: &Frame| {
        let (chest, turn) = frame[Bone::UpperChest as usize];
        turn.inverse() * (frame[Bone::RightHand as usize].0 - chest)
    };
    let mut sag = 0.0;
    for seed in 0..8 {
        let frames =
            perform("Ada", seed, false, r#"<animate dur="12s"><gesture refId="thumbsUp"/></animate>"#, 11_000.0);
        let places: Vec<Vec3> = frames[60..].iter().map(on_chest).collect();
        let strays = |window: &[Vec3]| window.iter().map(|place| place.distance(window[0])).fold(0.0, f32::max);
        assert!(places.chunks_exact(180).all(|window| (0.005..0.16).contains(&strays(window))), "seed {seed}");
        sag +=
            (places[0].y - places[240..].iter().map(|place| place.y).sum::<f32>() / (places.len() - 240) as f32) / 8.0;
    }
    assert!(sag > 0.008, "{sag} m");
}

#[test]
fn two_hands_differ_in_height_and_timing() {
    for seed in 0..8 {
        let frames = perform("Mei", seed, true, r#"<animate><gesture refId="beatOpen"/></animate>"#, 1000.0);
        let [left, right] =
            Side::BOTH.map(|side| frames.iter().map(|frame| frame[side.hand() as usize].0.y).collect::<Vec<_>>());
        let apart = left.iter().zip(&right).map(|(left, right)| (left - right).abs()).fold(0.0, f32::max);
        let sets_off = |heights: &[f32]| heights.iter().position(|height| *height > heights[0] + 0.02).unwrap();
        assert!(apart > 0.025 && sets_off(&left) > sets_off(&right), "seed {seed}: {apart} m");
    }
}

#[test]
fn one_who_waits_shifts_its_weight_and_steps_without_sliding_or_leaving_its_place() {
    for (seed, character) in (3..).zip(crate::motion::CAST) {
        let (mut player, mut checker) = (Player::seeded(seed, false), Checker::default());
        player.send(&at_once("d", character, r#"<pause dur="200s"/>"#));
        let mut seen = Vec::new();
        for _ in 0..150 {
            checker.run(&mut player, 1000.0);
            seen.push([Bone::Hips, Bone::LeftFoot, Bone::RightFoot].map(|bone| player.position(bone)));
        }
        checker.assert_within_limits();
        let side = |[hips, left, right]: &[Vec3; 3]| hips.x > left.x.midpoint(right.x);
        let shifts = seen.windows(2).filter(|pair| side(&pair[0]) != side(&pair[1])).count();
        let steps =
            seen.windows(2).filter(|pair| (1..3).any(|foot| pair[0][foot].distance(pair[1][foot]) > 0.015)).count();
        assert!((4..20).contains(&shifts) && (3..30).contains(&steps), "{character}: {shifts} shifts, {steps} steps");
        assert!(seen.iter().all(|[hips, ..]| hips.with_y(0.0).length() < 0.15));
    }
}

fn place(frame: &Frame, bone: Bone) -> Vec3 {
    frame[bone as usize].0
}

#[test]
fn a_posture_with_a_step_closes_the_habitual_stance_and_gives_it_back() {
    for (seed, name) in [(1, "attention"), (2, "standEvenly"), (3, "attention")] {
        let (mut player, mut checker) = (Player::seeded(seed, true), Checker::default());
        let actions = format!(r#"<animate begin="500" dur="4s"><posture refId="{name}"/></animate>"#);
        player.send(&at_once("d", "Ben", &actions));
        let [before, during, after] = [400.0, 2200.0, 4000.0].map(|ms| {
            checker.run(&mut player, ms);
            let [left, right] = Side::BOTH.map(|side| player.position(side.foot()));
            (left - right, player.position(Bone::Hips).x - left.x.midpoint(right.x))
        });
        checker.assert_within_limits();
        assert!(during.0.x < before.0.x - 0.05 && during.0.z.abs() < 0.015, "{name}: {before:?} {during:?}");
        assert!(during.1.abs() < 0.01, "{name}: the hips are {} m off the middle", during.1);
        assert!(after.0.distance(before.0) < 0.002, "{name}: {before:?} {after:?}");
    }
}

#[test]
fn bent_knees_go_over_the_toes() {
    for character in crate::motion::CAST {
        let frames = perform(character, 1, true, r#"<animate><posture refId="crouch"/></animate>"#, 2000.0);
        let apart = |left, right| place(&frames[frames.len() - 1], left).x - place(&frames[frames.len() - 1], right).x;
        let (knees, ankles) = (apart(Bone::LeftLowerLeg, Bone::RightLowerLeg), apart(Bone::LeftFoot, Bone::RightFoot));
        assert!(knees > ankles, "{character}: the knees are {knees} m apart and the ankles {ankles} m");
    }
}

#[test]
fn chest_and_shoulders_go_with_a_head_that_is_turned_aside() {
    // Its entry has keys for the head and the eyes only.
    let frames = perform("Ada", 1, true, r#"<animate><gesture refId="lookAside"/></animate>"#, 2200.0);
    let [hips, chest, head] = [Bone::Hips, Bone::UpperChest, Bone::Head].map(|bone| furthest(&frames, bone).1);
    assert!(hips > 2.0 && chest > hips + 2.0 && (19.0..29.0).contains(&head), "{hips} {chest} {head}");
}

#[test]
fn the_weight_goes_under_an_arm_that_waves_overhead() {
    for (seed, hand, sign) in [(1, "right", -1.0), (2, "right", -1.0), (1, "left", 1.0)] {
        let wave = format!(r#"<animate><gesture refId="waveBig" hand="{hand}"/></animate>"#);
        let frames = perform("Ada", seed, false, &wave, 2200.0);
        let [hips, left, right] =
            [Bone::Hips, Bone::LeftFoot, Bone::RightFoot].map(|bone| place(&frames[frames.len() - 1], bone).x);
        assert!(sign * (hips - left.midpoint(right)) > 0.025, "{hand}: {hips} between {left} and {right}");
    }
}

#[test]
fn the_spare_arm_comes_up_when_a_talker_points_and_not_when_it_is_still() {
    let actions = format!(r#"{}<animate begin="1500"><gesture refId="point" target="3 1.5 0"/></animate>"#, speak(""));
    let rise = |is_still: bool| {
        let takes = [1, 2, 3].map(|seed| perform("Ada", seed, is_still, &actions, 2700.0));
        let height = |frame: &Frame| place(frame, Bone::RightHand).y - place(frame, Bone::RightUpperArm).y;
        takes.iter().map(|frames| height(&frames[frames.len() - 1]) - height(&frames[60])).sum::<f32>() / 3.0
    };
    assert!(rise(false) > 0.05 && rise(true) < 0.025, "{} m, and {} m if still", rise(false), rise(true));
}

#[test]
fn expressiveness_runs_from_a_newsreader_to_an_enthusiast() {
    let moved = |expressiveness: f32| {
        let actions = format!(r#"<liveliness expressiveness="{expressiveness}"/>{}"#, speak(r#"gestures="auto""#));
        let takes = [1, 2, 3].map(|seed| perform("Ada", seed, false, &actions, 12_000.0));
        [Bone::RightHand, Bone::Head].map(|bone| takes.iter().map(|frames| path(frames, bone)).sum::<f32>())
    };
    let [none, newsreader, usual, enthusiast] = [0.0, 0.3, 1.0, 2.0].map(moved);
    for part in 0..2 {
        assert!(
            none[part] < newsreader[part] && 1.3 * newsreader[part] < usual[part],
            "{none:?} {newsreader:?} {usual:?}"
        );
        assert!(1.1 * usual[part] < enthusiast[part], "{usual:?} {enthusiast:?}");
    }
}

#[test]
fn the_head_goes_with_the_sound_of_the_voice() {
    // The three have the same phonemes at the same times.
    let [flat, sung, again] = ["x-low", "x-high", "x-high"]
        .map(|range| perform("Ada", 4, false, &speak(&format!(r#"range="{range}""#)), 10_000.0));
    let apart =
        |a: &[Frame], b: &[Frame]| a.iter().zip(b).map(|(a, b)| furthest(&[*a, *b], Bone::Head).1).fold(0.0, f32::max);
    assert!(apart(&flat, &sung) > 3.0, "{}", apart(&flat, &sung));
    assert!(sung == again);
}

#[test]
fn each_of_the_cast_has_a_manner() {
    let manner = |character: &str| {
        let takes: Vec<_> =
            (0..6).map(|seed| perform(character, seed, false, &speak(r#"gestures="auto""#), 12_000.0)).collect();
        let [left, right] = Side::BOTH.map(|side| takes.iter().map(|frames| path(frames, side.hand())).sum::<f32>());
        let width =
            |frames: &Vec<Frame>| frames[0][Bone::LeftFoot as usize].0.x - frames[0][Bone::RightFoot as usize].0.x;
        (left / right, takes.iter().map(width).sum::<f32>() / 6.0)
    };
    let [ada, ben, mei] = ["Ada", "Ben", "Mei"].map(manner);
    assert!(ada.0 < 1.0 && ben.0 < 1.0 && mei.0 > 1.0, "Mei alone is left-handed: {ada:?} {ben:?} {mei:?}");
    assert!(ben.1 > ada.1 + 0.04 && ben.1 > mei.1 + 0.04, "{ada:?} {ben:?} {mei:?}");
}
