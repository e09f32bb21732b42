//! Faces for experiments: the neutral one, action units, and exact onsets.

use crate::motion::{CAST, player, record};
use crate::shared::{ada, at_once};
use crate::support::{FRAME_MS, Player};

const NEUTRAL: &str = r#"<animate shift="true" onset="0"><face refId="Neutral"/></animate>"#;

/// The morphs that show, but for those of the lids, which follow the eyes.
fn shown(player: &Player) -> Vec<(String, f32)> {
    let is_lid = |name: &str| name.starts_with("eyeLook") || name.starts_with("eyeBlink");
    let state = player.first();
    let morphs = state.morphs().filter(|(name, weight)| *weight > 0.001 && !is_lid(name));
    morphs.map(|(name, weight)| (name.to_owned(), weight)).collect()
}

#[test]
fn the_cast_smiles_faintly_until_it_is_asked_for_neutral() {
    for character in CAST {
        let mut player = player(1, true);
        player.send(&at_once("a", character, r#"<pause dur="500"/>"#));
        player.run(600.0);
        assert!(shown(&player).iter().any(|(name, _)| name == "mouthSmileLeft"), "{character}");
        player.send(&at_once("b", character, NEUTRAL));
        player.run(100.0);
        assert_eq!(shown(&player), [], "{character}");
    }
}

#[test]
fn action_units_move_their_shapes_and_no_others() {
    let mut player = player(1, true);
    player.send(&ada("d", &format!(r#"{NEUTRAL}<animate begin="100" dur="2000"><face refId="AU1+R12C"/></animate>"#)));
    player.run(1000.0);
    let mut shapes = shown(&player);
    shapes.sort_by(|a, b| a.0.cmp(&b.0));
    assert_eq!(shapes, [("browInnerUp".into(), 1.0), ("mouthSmileRight".into(), 0.6)]);
}

#[test]
fn a_face_comes_and_goes_in_the_times_that_are_asked_for() {
    for (onset, offset) in [(0.0, 0.0), (50.0, 1200.0), (1500.0, 100.0)] {
        let mut player = player(1, true);
        let timing = format!(r#"begin="100" dur="2000" onset="{onset}" offset="{offset}""#);
        player.send(&ada("d", &format!(r#"<animate {timing}><face refId="AU1"/></animate>"#)));
        let raised = |player: &Player| shown(player).iter().find(|it| it.0 == "browInnerUp").map_or(0.0, |it| it.1);
        let frames = record(&mut player, 2500.0, |player| (player.frame.time_ms - 100.0, raised(player)));
        let at = |ms: f64| frames.iter().min_by(|a, b| (a.0 - ms).abs().total_cmp(&(b.0 - ms).abs())).unwrap().1;
        assert_eq!([at(-FRAME_MS), at(2000.0 + FRAME_MS)], [0.0; 2], "{onset} {offset}");
        assert!(at(onset + FRAME_MS) > 0.999 && at(2000.0 - offset - FRAME_MS) > 0.999, "{onset} {offset}");
        for (length, middle) in [(onset, onset / 2.0), (offset, 2000.0 - offset / 2.0)] {
            assert!(length < 1000.0 || (at(middle) - 0.5).abs() < 0.05, "{} at {middle}", at(middle));
        }
    }
}

#[test]
fn an_onset_that_cannot_be_kept_is_refused() {
    for (animate, cause) in [
        (r#"<animate dur="500" onset="400" offset="200"><face refId="Joy"/></animate>"#, "do not fit into 500 ms"),
        (r#"<animate onset="100"><gesture refId="wave"/></animate>"#, "is not a still face"),
    ] {
        let error = player(1, true).try_send(&ada("d", animate)).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}
