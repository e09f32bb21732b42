//! What affect does to face, skin and body, read from the trace.

use pml_runtime::Options;

use crate::shared::affect::{definition, input, script, tag};
use crate::shared::trace::{State, Trace};
use crate::shared::{Folder, ada, at_once, pause};
use crate::support::Player;

fn play(documents: &str, duration_ms: u32) -> Trace {
    let player = Player::new(Options { is_strict: true, ..Options::default() });
    let played = player.play(documents, 20.0, Some(duration_ms.into())).without_failure();
    assert!(!played.replies.iter().any(|reply| reply.summary.starts_with("warning")), "{:?}", played.replies);
    played.trace
}

/// When `name` is first and last among what Ada plays.
fn span(trace: &Trace, name: &str) -> Option<(f64, f64)> {
    let times: Vec<f64> = trace.of("Ada").filter(|it| it.is_playing(name)).map(|it| it.time_ms).collect();
    Some((*times.first()?, *times.last()?))
}

fn scowl(state: State) -> f64 {
    state.weight("morphs", "browDownLeft")
}

#[test]
fn an_emotion_comes_over_face_and_skin_and_fades_smoothly() {
    let trace = play(&script("s", &[(1000, tag("Ada", "BadActSelf"))]), 16_000);
    let blush = |time_ms| trace.at("Ada", time_ms).weight("complexion", "redCheeks");
    assert_eq!([blush(950.0), blush(15_900.0)], [0.0, 0.0]);
    let [early, late] = [3000.0, 8000.0].map(blush);
    assert!((early - 0.45).abs() < 0.04 && (late - 0.21).abs() < 0.04, "{early} {late}");
    assert_eq!(span(&trace, "Shame").unwrap().0, 1000.0);
    let blushes: Vec<f64> = trace.of("Ada").skip(60).map(|it| it.weight("complexion", "redCheeks")).collect();
    assert!(blushes.windows(2).all(|pair| (0.0..0.005).contains(&(pair[0] - pair[1]))), "{blushes:?}");
}

#[test]
fn gratification_and_a_change_from_relaxed_to_bored_play_as_in_figure_19() {
    let relaxed = ada("a", &format!(r#"<affect mood="Relaxed"/>{}"#, pause(5000)));
    let trace =
        play(&(relaxed + &ada("b", r#"<affect emotion="Gratification" intensity="0.4" mood="Bored"/>"#)), 11_000);
    let begins =
        ["Joy", "RelaxedRetract", "BoredPreparation", "Bored"].map(|name| span(&trace, name).unwrap().0 - 5000.0);
    assert_eq!(begins, [0.0, 50.0, 1950.0, 4550.0], "the first frames from 0, 1, 1902 and 4503 ms");
    assert_eq!(span(&trace, "Relaxed").unwrap().1, 4950.0);
    assert!((trace.at("Ada", 9000.0).weight("complexion", "redCheeks") - 0.4).abs() < 0.001);
}

#[test]
fn a_face_that_is_asked_for_wins_while_it_lasts() {
    let angry = ada("a", &format!(r#"<affect emotion="Anger" mood="Hostile"/>{}"#, pause(4000)));
    let trace = play(&(angry + &ada("b", r#"<animate dur="2000"><face refId="smile"/></animate>"#)), 7000);
    let scowls = [3900.0, 5000.0, 6900.0].map(|time_ms| scowl(trace.at("Ada", time_ms)));
    assert!(scowls[0] > 0.8 && scowls[1] == 0.0 && scowls[2] > 0.8, "{scowls:?}");
    assert!(trace.at("Ada", 5000.0).weight("morphs", "mouthSmileLeft") > 0.4);
}

#[test]
fn a_mask_hides_what_is_felt_until_it_is_released() {
    let masked = ada("a", &format!(r#"<affect emotion="Joy" intensity="0.5"/>{}"#, pause(3000)));
    let felt = input("Ada", r#"<BasicEEC desirability="-1" praiseworthiness="-1" agency="other"/>"#);
    let trace = play(&(felt + &masked + &ada("b", r#"<release type="affect"/>"#)), 5000);
    assert_eq!((span(&trace, "Joy").unwrap(), span(&trace, "Anger").unwrap().0), ((0.0, 2950.0), 3000.0));
    assert!(trace.at("Ada", 4900.0).weight("complexion", "redHead") > 0.7);
}

#[test]
fn a_speech_is_appraised_as_it_starts_and_the_others_appraise_what_it_shows() {
    let rules = r#"<DirectAct type="Scold" performer="Ben"><BadActSelf/></DirectAct>"#;
    let sympathy =
        r#"<IndirectEmotion emotion="Shame" performer="*"><BadEventForGoodOther liking="1"/></IndirectEmotion>"#;
    let speech = r#"<speak begin="1200">Bad.<appraisal act="Scold" addressee="Mei"/></speak>"#;
    let documents = [
        r#"<definitions><character id="Ada"/><character id="Mei"/></definitions>"#.to_owned(),
        definition("Mei", &format!("<Appraisal>{rules}</Appraisal>")),
        definition("Ada", &format!("<Appraisal>{sympathy}</Appraisal>")),
        at_once("d", "Ben", speech),
    ];
    let trace = play(&documents.concat(), 4000);
    assert_eq!(trace.of("Mei").find(|it| it.is_playing("Shame")).unwrap().time_ms, 1200.0);
    assert_eq!(span(&trace, "Pity").unwrap().0, 1500.0);
    let pitying = trace.at("Ada", 3500.0);
    assert!(pitying.weight("complexion", "tears") == 0.0 && !pitying.is_playing("sob"), "that would be distress");
    let ashamed = trace.at("Mei", 3500.0);
    assert!(ashamed.weight("complexion", "redCheeks") > 0.3 && ashamed.is_playing("hangHead"));
    assert_eq!(ashamed.fields["tracks"]["head"], 4);
}

#[test]
fn a_stopped_document_appraises_nothing_more() {
    let late =
        ada("late", r#"<speak begin="500">Oh.<appraisal tag="BadEvent"/></speak>"#).replace(r#"start="true""#, "");
    let commands = r#"<message><command type="start" refId="late"/><command type="stop" refId="late"/></message>"#;
    assert_eq!(span(&play(&(late + commands), 2000), "Distress"), None);
}

#[test]
fn mood_sets_the_rate_of_blinks_and_the_speed_of_gestures() {
    let measure = |mood: &str| {
        let wave = ada("wave", r#"<animate><gesture refId="wave"/></animate>"#);
        let documents = ada("mood", &format!(r#"<affect mood="{mood}"/>"#)) + &wave;
        let played = Player::seeded(0, false).play(&documents, 20.0, Some(60_000.0)).without_failure();
        let lids: Vec<f64> = played.trace.of("Ada").map(|it| it.weight("morphs", "eyeBlinkLeft")).collect();
        let blinks = lids.windows(2).filter(|pair| pair[0] < 0.8 && pair[1] >= 0.8).count();
        (played.replies.last().unwrap().time_ms as f64, blinks as f64)
    };
    let [neutral, anxious, bored] = ["Neutral", "Anxious", "Bored"].map(measure);
    assert!((neutral.0 / anxious.0 - 1.2).abs() < 0.01 && (neutral.0 / bored.0 - 0.75).abs() < 0.01);
    assert!(anxious.1 > 1.5 * neutral.1, "{anxious:?} {neutral:?}");
}

#[test]
fn a_documents_idle_list_comes_before_the_moods() {
    let bored = ada("a", &format!(r#"<affect mood="Bored"/>{}"#, pause(1000)));
    let own = ada("b", &format!(r#"<startIdleList refId="Relaxed"/>{}"#, pause(5000)));
    let trace = play(&[bored, own, ada("c", "<stopIdleList/>")].concat(), 9000);
    assert_eq!((span(&trace, "Relaxed").unwrap(), span(&trace, "Bored").unwrap().0), ((1000.0, 5950.0), 8650.0));
}

#[test]
fn a_character_shows_by_its_own_rules_and_as_much_as_its_liveliness_says() {
    let folder = Folder::new();
    folder.write("mine.txt", "joy -> face=pout AND complexion=pale").write("bad.txt", "\njoy -> face=pot");
    let define = |liveliness: &str| {
        let liveliness = liveliness.replace("FOLDER/", &folder.path("").display().to_string());
        format!(r#"<definitions><character id="Ada"><liveliness {liveliness}/></character></definitions>"#)
    };
    let blushes = |liveliness: &str, signal: &str| {
        let trace = play(&(define(liveliness) + &tag("Ada", signal)), 2000);
        ["pale", "redCheeks"].map(|name| (trace.at("Ada", 2000.0).weight("complexion", name) * 4.0).round())
    };
    assert_eq!(blushes(r#"displayRules="FOLDER/mine.txt""#, "GoodEvent"), [2.0, 0.0]);
    assert_eq!(blushes(r#"displayRules="FOLDER/mine.txt" affect="0.5""#, "BadActSelf"), [0.0, 1.0]);
    assert_eq!(blushes(r#"affect="off""#, "BadActSelf"), [0.0, 0.0]);
    let error = Player::still().try_send(&define(r#"displayRules="FOLDER/bad.txt""#)).unwrap_err();
    assert!(error.contains("bad.txt:2:13: `Ada` has no gesture, face, posture or clip `pot`"), "{error}");
}

#[test]
fn a_run_is_the_same_every_time() {
    let story = script("s", &[(0, tag("Ada", "GoodEvent")), (2700, tag("Ben", "BadEventForGoodOther"))]);
    assert!(play(&story, 6000).0 == play(&story, 6000).0);
}
