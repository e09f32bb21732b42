//! Emotions, reactions and coping, in the figures of the bullying episode.

use pml_planner::{Decision, Focus, Importance, Mind, Reason};
use pml_schema::affect::Emotion::*;

use crate::support::*;

fn member(name: &str) -> Mind {
    Mind::new(&example("bullying"), name).unwrap()
}

/// The last plan to fight that was weighed and has a step, and the decision on it.
fn verdict(mind: &mut Mind) -> (Focus, Decision) {
    let is_to_fight = |focus: &Focus| focus.goal.starts_with("FightBack") && !focus.steps.is_empty();
    let mut cycles = think(mind).into_iter().rev();
    cycles.find_map(|cycle| Some((cycle.focus.filter(is_to_fight)?, cycle.decision))).unwrap()
}

fn fight_back(mind: &Mind) -> [f64; 2] {
    let Importance { success, failure } = mind.importance("FightBack").unwrap();
    [success, failure]
}

#[test]
fn fear_fades() {
    let mut lily = member("Lily");
    see(&mut lily, "Sam say(Lily,insult)", &[]);
    lily.cycle(START, true);
    lily.cycle(START, true);
    near([felt(&lily, Fear)], [3.0]);
    lily.notice(seconds(10), &[]);
    near([felt(&lily, Fear)], [2.011]);
    lily.notice(seconds(86), &[]);
    assert_eq!(felt(&lily, Fear), 0.0);
}

#[test]
fn sam_insults_on_sight_without_a_plan() {
    let mut sam = member("Sam");
    see(&mut sam, "Sam look-at(Lily)", &[]);
    near([felt(&sam, Hate)], [1.5]);
    assert_eq!(sam.feelings().find(|it| it.emotion == Hate).unwrap().target(), Some("Lily"));
    let cycle = sam.cycle(START, true);
    assert_eq!((cycle.action(), &cycle.focus), (Some(&event("Sam say(Lily,insult)")), &None));
}

#[test]
fn lily_refuses_then_tries_after_advice_then_refuses_once_hurt() {
    let mut lily = member("Lily");
    see(&mut lily, "Sam say(Lily,insult)", &[]);
    let (plan, decision) = verdict(&mut lily);
    near([plan.probability, plan.hope, plan.fear, plan.threat], [0.6, 0.0, 1.0, 3.0]);
    assert_eq!(decision, Decision::DroppedPlan(Reason::Frightening));
    near([felt(&lily, Disappointment), felt(&lily, Fear)], [(5.0 + 2.0 * 4.5) / 3.0 - 2.0, 0.0]);
    assert!(felt(&lily, FearsConfirmed) > 0.0);
    assert_eq!(fight_back(&lily), [5.0, 4.0]);
    see(&mut lily, "Lily refuse-to-fight(Sam,afraid)", &[]);
    see(&mut lily, "Sam yawn", &[]);
    assert_eq!(lily.intentions().count(), 0, "the old insult is no fresh trigger");

    see(&mut lily, "User suggest(Lily,fightback)", &[]);
    assert_eq!(fight_back(&lily), [7.0, 6.0]);
    let (plan, decision) = verdict(&mut lily);
    near([plan.hope, plan.threat], [0.2, 3.0]);
    assert_eq!(decision, Decision::Started { act: event("Lily attack(Sam)") });

    let notes: Vec<_> =
        see(&mut lily, "Lily attack(Sam)", &["Lily(hurt)=True"]).iter().map(|n| n.to_string()).collect();
    assert_eq!(notes[..2], ["now expects Sam(hurt) = True with p 0.36", "now expects Lily(hurt) = True with p 0.64"]);
    assert_eq!(fight_back(&lily), [7.0, 5.5]);

    lily.notice(START, &[fact("Lily(hurt)=False")]);
    lily.advise(START, "FightBack");
    assert_eq!(fight_back(&lily), [9.0, 7.5]);
    let (plan, decision) = verdict(&mut lily);
    near([plan.probability, plan.threat], [0.36, 5.4]);
    assert_eq!(decision, Decision::DroppedPlan(Reason::Frightening));
}

#[test]
fn sam_dares_the_same_plan() {
    let mut sam = member("Sam");
    see(&mut sam, "Lily say(Sam,insult)", &[]);
    let (plan, decision) = verdict(&mut sam);
    near([plan.hope, plan.fear, plan.threat], [2.6, 0.0, 0.0]);
    assert_eq!(decision, Decision::Started { act: event("Sam attack(Lily)") });
    see(&mut sam, "Sam attack(Lily)", &["Lily(hurt)=True"]);
    near([felt(&sam, Satisfaction), felt(&sam, Relief), felt(&sam, Hope)], [6.0, 0.0, 0.0]);
}

#[test]
fn sam_mocks_then_threatens_and_is_muted_for_thirty_seconds() {
    let mut sam = member("Sam");
    see(&mut sam, "Lily cry", &[]);
    near([felt(&sam, Gloating), felt(&sam, Reproach)], [6.0, 4.0]);
    for act in ["Sam say(Lily,mock)", "Sam say(Lily,threaten)"] {
        assert_eq!(next_act(&mut sam).unwrap(), act);
        see(&mut sam, act, &[]);
    }
    sam.perceive(seconds(29), &event("Lily cry"), &[]);
    assert_eq!(sam.cycle(seconds(29), true).action(), None);
    assert_eq!(sam.cycle(seconds(30), true).action(), Some(&event("Sam say(Lily,mock)")));
}

#[test]
fn emotions_compound_and_add_up() {
    let mut ben = Mind::new(&example("tea"), "Ben").unwrap();
    see(&mut ben, "Ada serve(Ben)", &[]);
    near([felt(&ben, Joy), felt(&ben, Admiration), felt(&ben, Gratitude)], [5.0, 4.0, 41f64.ln()]);
    see(&mut ben, "Ada serve(Ben)", &[]);
    near([felt(&ben, Joy)], [5.0 + 2f64.ln()]);
}

#[test]
fn an_earlier_literal_field_wins() {
    let rule = |d, fields| format!("<EmotionalReaction desirability='{d}'><Event {fields}/></EmotionalReaction>");
    let rules = [rule(1, "action='wave' target='Ada'"), rule(2, "subject='Ben'"), rule(3, "subject='Ben' action='*'")];
    for (act, joy) in [("Ben wave(Ada)", 2.0), ("Mei wave(Ada)", 1.0), ("Mei wave(Ben)", 0.0)] {
        let mut mind = ada("", "", &format!("<EventReactions>{}</EventReactions>", rules.concat()), "");
        see(&mut mind, act, &[]);
        assert_eq!(felt(&mind, Joy), joy, "{act}");
    }
}

#[test]
fn a_goal_can_depend_on_the_mood() {
    let gloomy = "<MoodCondition operator='LesserThan' value='-1'/><Predicate name='[SELF](hurt)' positive='False'/>";
    let goal = format!("<ActivePursuitGoal name='GetUp'><PreConditions>{gloomy}</PreConditions>");
    for (mood, intentions) in [("true", 1), ("false", 0)] {
        let folder = std::path::Path::new("../../examples/bullying");
        let load = |path: &str| {
            let text =
                std::fs::read_to_string(folder.join(path))?.replace("<Episode", &format!("<Episode mood='{mood}'"));
            Ok(text.replace("<ActivePursuitGoal name=\"GetUp\">", &goal).into_bytes())
        };
        let episode = clean(pml_planner::Episode::read("e", &load("episode.xml").unwrap(), load));
        let mut lily = Mind::new(&episode, "Lily").unwrap();
        see(&mut lily, "Sam leave", &["Lily(pose)=fallen"]);
        assert_eq!(lily.intentions().count(), intentions);
    }
}

#[test]
fn mood_colours_appraisal_when_switched_on() {
    let episode = clean(read_edited("bullying", "<Episode", "<Episode mood='true'"));
    let mut lily = Mind::new(&episode, "Lily").unwrap();
    lily.notice(START, &[fact("Lily(pose)=fallen")]);
    near([lily.mood()], [-2.4]);
    lily.notice(seconds(100), &[]);
    near([lily.mood()], [-2.4 / std::f64::consts::E]);
    let gloom = lily.mood();
    lily.perceive(seconds(100), &event("Sam sweep(books)"), &[]);
    near([felt(&lily, Distress)], [5.0 - 0.3 * gloom - 1.0]);
}
