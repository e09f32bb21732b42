//! Acts and displays, as their performers, addressees and listeners take them.

use pml_alma::{Alma, Shown};
use pml_schema::affect::Body;
use pml_schema::affect::Emotion::*;

use crate::{active, bodies, define, send, ticks};

fn cast(rules: &str) -> Alma {
    let mut alma = Alma::default();
    ["A", "B", "C"].iter().for_each(|name| define(&mut alma, name, &format!("<Appraisal>{rules}</Appraisal>")));
    alma
}

#[test]
fn each_role_has_its_own_rule() {
    let mut alma = cast(
        "<SelfAct type='Insult'><GoodActSelf/></SelfAct>
         <DirectAct type='Insult' performer='A'><BadEvent/><BadActOther praiseworthiness='-1'/></DirectAct>
         <IndirectAct type='Insult' performer='A'><BadEventForGoodOther/></IndirectAct>",
    );
    send(&mut alma, "B", "<Act type='Praise' addressee='A'/>");
    send(&mut alma, "A", "<Act type='Insult' addressee='B' listener='C, Nobody' intensity='0.8'/>");
    assert_eq!(["A", "B", "C"].map(|name| active(&alma, name)), [[(Pride, 0.4)], [(Anger, 0.8)], [(Pity, 0.4)]]);
}

#[test]
fn a_rule_that_names_the_performer_comes_before_one_for_anyone() {
    let mut alma = cast(
        "<DirectAct type='Greet' performer='A'><NastyThing/></DirectAct>
         <DirectAct type='Greet' performer='*'><NiceThing/></DirectAct>",
    );
    send(&mut alma, "A", "<Act type='Greet' addressee='B'/>");
    send(&mut alma, "User", "<Act type='Greet' addressee='C'/>");
    assert_eq!(["B", "C"].map(|name| active(&alma, name)), [[(Disliking, 0.5)], [(Liking, 0.5)]]);
}

#[test]
fn a_display_reaches_the_others_without_a_rule_of_the_performers() {
    let mut alma = cast("<IndirectMood mood='Bored' performer='A'><BadActOther/></IndirectMood>");
    send(&mut alma, "A", "<MoodDisplay type='Bored' addressee='B' listener='C'/>");
    assert_eq!(["A", "B", "C"].map(|name| active(&alma, name)), [vec![], vec![(Reproach, 0.5)], vec![(Reproach, 0.5)]]);
}

#[test]
fn the_rules_of_an_item_hold_for_its_input_alone() {
    let mut alma = cast("<DirectAct type='Greet' performer='*'><NiceThing/></DirectAct>");
    let greet =
        |whom| format!("<AffectInput><Character name='A'/><Act type='Greet' addressee='{whom}'/></AffectInput>");
    let rule = "<Appraisal><DirectAct type='Greet' performer='A'><BadEvent/></DirectAct></Appraisal>";
    let script = format!(
        "<AffectScript><Item time='0'>{}{rule}</Item><Item time='0'>{}</Item></AffectScript>",
        greet("B"),
        greet("C")
    );
    let Body::Script(items) = bodies(script).remove(0) else { panic!("no script") };
    items.iter().for_each(|item| alma.play(item));
    assert_eq!(["B", "C"].map(|name| active(&alma, name)), [[(Distress, 0.5)], [(Liking, 0.5)]]);
}

#[test]
fn the_others_see_a_shown_emotion_once() {
    let mut alma =
        cast("<IndirectEmotion emotion='Shame' performer='*'><BadEventForGoodOther liking='1'/></IndirectEmotion>");
    send(&mut alma, "A", "<Action type='BadActSelf'/>");
    alma.tick();
    assert_eq!(["A", "B"].map(|name| active(&alma, name)), [[(Shame, 0.475)], [(Pity, 0.475)]]);

    alma.character_mut("B").unwrap().reset();
    alma.tick();
    assert_eq!(active(&alma, "B"), []);
}

#[test]
fn the_others_see_a_mask_and_not_what_is_behind_it() {
    let mut alma = cast(
        "<IndirectEmotion emotion='Shame' performer='A'><BadEventForGoodOther/></IndirectEmotion>
         <IndirectEmotion emotion='Joy' performer='A'><GoodEventForGoodOther/></IndirectEmotion>",
    );
    alma.set_mask("A", Some(Shown { emotion: Some((Joy, 0.8)), mood: None }));
    send(&mut alma, "A", "<Action type='BadActSelf'/>");
    ticks(&mut alma, 2);
    assert_eq!(["A", "B"].map(|name| active(&alma, name)), [[(Shame, 0.45)], [(HappyFor, 0.375)]]);
}

#[test]
fn joy_at_each_others_joy_dies_down() {
    let mut alma = Alma::default();
    let content = "<PersonalitySpecification extraversion='1'/><Appraisal>
        <IndirectEmotion emotion='Joy' performer='*'><GoodEvent desirability='1'/></IndirectEmotion></Appraisal>";
    ["A", "B"].iter().for_each(|name| define(&mut alma, name, content));
    send(&mut alma, "A", "<Event type='GoodEvent'/>");
    ticks(&mut alma, 3);
    assert_eq!(active(&alma, "B"), [(Joy, 1.0)]);
    ticks(&mut alma, 45);
    assert_eq!(["A", "B"].map(|name| active(&alma, name)), [[], []]);
}

#[test]
fn a_character_may_appraise_its_own_strong_emotion() {
    let felt = |is_on: bool, desirability: f64| {
        let mut alma = Alma::default();
        let rule = "<SelfEmotion emotion='Distress'><NastyThing appealingness='-1'/></SelfEmotion>";
        define(&mut alma, "A", &format!("<Appraisal internalAffectAppraisal='{is_on}'>{rule}</Appraisal>"));
        send(&mut alma, "A", &format!("<BasicEEC desirability='{desirability}'/>"));
        alma.tick();
        active(&alma, "A").iter().any(|(emotion, _)| *emotion == Disliking)
    };
    assert_eq!([felt(true, -0.9), felt(true, -0.5), felt(false, -0.9)], [true, false, false]);
}
