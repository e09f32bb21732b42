//! The default mood, and pull, push and return.

use pml_alma::Alma;
use pml_schema::affect::{Mood, Pad, Strength};

use crate::{active, apply, assert_near, bodies, define, send, ticks};

const PAPER: &str = "<PersonalitySpecification openness='0.4' conscientiousness='0.8' extraversion='0.6'
    agreeableness='0.3' neurotism='0.4'/>";

fn mood(alma: &Alma) -> Pad {
    alma.character("A").unwrap().mood()
}

/// One tick under an emotion at (0.4, 0.2, -0.1), whose intensity is then 0.5.
fn swayed(from: Pad) -> Pad {
    let mut alma = Alma::default();
    send(&mut alma, "A", "<PAD pleasure='0.4' arousal='0.2' dominance='-0.1' intensity='0.525'/>");
    alma.character_mut("A").unwrap().set_mood(from);
    alma.tick();
    mood(&alma)
}

#[test]
fn the_papers_personality_is_moderately_relaxed() {
    let mut alma = Alma::default();
    define(&mut alma, "A", PAPER);
    assert_near(&mood(&alma), &[0.379, -0.078, 0.5], "default mood");
    assert_eq!((Mood::of(mood(&alma)), Strength::of(mood(&alma))), (Mood::Relaxed, Strength::Moderate));
}

#[test]
fn zero_counts_as_positive_and_only_the_origin_is_neutral() {
    let words = |pad| format!("{} {}", Strength::of(pad), Mood::of(pad));
    assert_eq!(words([0.0, -0.0, 0.0]), "neutral Neutral");
    assert_eq!(words([0.0, 0.0, -0.57]), "slightly Dependent");
    assert_eq!(words([-0.58, 0.0, 0.0]), "moderate Hostile");
    assert_eq!(words([-0.67, -0.67, 0.67]), "fully Disdainful");
    assert!(Mood::OCTANTS.iter().all(|&mood| Mood::of(mood.corner()) == mood));
}

#[test]
fn emotions_pull_the_mood_to_their_centre_and_then_push_it_on() {
    assert_near(&swayed([-0.6, 0.2, 0.4]), &[-0.595, 0.2, 0.3975], "pull");
    assert_near(&swayed([0.398, 0.2, -0.1]), &[0.4, 0.2, -0.1], "the pull stops at the centre");
    assert_near(&swayed([0.4, 0.2, -0.1]), &[0.405, 0.2025, -0.10125], "push from the centre");
    assert_near(&swayed([0.1, 0.9, -0.1]), &[0.105, 0.9025, -0.10125], "push by length");
    assert_near(&swayed([1.0, 0.999, -0.5]), &[1.0, 1.0, -0.50125], "the cube holds it");
}

#[test]
fn from_a_corner_the_mood_is_back_in_twenty_minutes() {
    let mut alma = Alma::default();
    alma.admit("A").unwrap().set_mood([1.0, -1.0, 1.0]);
    ticks(&mut alma, 1200);
    assert_near(&mood(&alma), &[0.5, -0.5, 0.5], "halfway");
    ticks(&mut alma, 1201);
    assert_eq!(mood(&alma), [0.0; 3]);
}

#[test]
fn a_computation_counts_even_after_the_definition() {
    let mut alma = Alma::default();
    define(&mut alma, "A", PAPER);
    let relation = "<PersonalityRelations><ArousalRelation neurotism='0.5'/></PersonalityRelations>";
    apply(&mut alma, format!("<AffectComputation>{relation}</AffectComputation>"));
    assert_near(&mood(&alma), &[0.379, 0.35, 0.5], "default mood");
}

#[test]
fn a_reset_forgets_emotions_and_mood() {
    let mut alma = Alma::default();
    send(&mut alma, "A", "<Event type='BadEvent'/>");
    ticks(&mut alma, 3);
    assert_eq!(Mood::of(mood(&alma)), Mood::Bored);
    let script = bodies("<AffectScript><Item time='0'><ResetCharacter name='a'/></Item></AffectScript>");
    let pml_schema::affect::Body::Script(items) = &script[0] else { panic!("no script") };
    alma.play(&items[0]);
    assert_eq!((active(&alma, "A"), mood(&alma)), (vec![], [0.0; 3]));
}
