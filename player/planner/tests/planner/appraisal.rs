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
    let mut john = member("John");
    see(&mut john, "Luke say(John,insult)", &[]);
    john.cycle(START, true);
    john.cycle(START, true);
    near([felt(&john, Fear)], [3.0]);
    john.notice(seconds(10), &[]);
    near([felt(&john, Fear)], [2.011]);
    john.notice(seconds(86), &[]);
    assert_eq!(felt(&john, Fear), 0.0);
}

#[test]
fn luke_insults_on_sight_without_a_plan() {
    let mut luke = member("Luke");
    see(&mut luke, "Luke look-at(John)", &[]);
    near([felt(&luke, Hate)], [1.5]);
    assert_eq!(luke.feelings().find(|it| it.emotion == Hate).unwrap().target(), Some("John"));
    let cycle = luke.cycle(START, true);
    assert_eq!((cycle.action(), &cycle.focus), (Some(&event("Luke say(John,insult)")), &None));
}

#[test]
fn john_refuses_then_tries_after_advice_then_refuses_once_hurt() {
    let mut john = member("John");
    see(&mut john, "Luke say(John,insult)", &[]);
    let (plan, decision) = verdict(&mut john);
    near([plan.probability, plan.hope, plan.fear, plan.threat], [0.6, 0.0, 1.0, 3.0]);
    assert_eq!(decision, Decision::DroppedPlan(Reason::Frightening));
    near([felt(&john, Disappointment), felt(&john, Fear)], [(5.0 + 2.0 * 4.5) / 3.0 - 2.0, 0.0]);
    assert!(felt(&john, FearsConfirmed) > 0.0);
    assert_eq!(fight_back(&john), [5.0, 4.0]);
    see(&mut john, "John refuse-to-fight(Luke,afraid)", &[]);
    see(&mut john, "Luke yawn", &[]);
    assert_eq!(john.intentions().count(), 0, "the old insult is no fresh trigger");

    see(&mut john, "User suggest(John,fightback)", &[]);
    assert_eq!(fight_back(&john), [7.0, 6.0]);
    let (plan, decision) = verdict(&mut john);
    near([plan.hope, plan.threat], [0.2, 3.0]);
    assert_eq!(decision, Decision::Started { act: event("John attack(Luke)") });

    let notes: Vec<_> =
        see(&mut john, "John attack(Luke)", &["John(hurt)=True"]).iter().map(|n| n.to_string()).collect();
    assert_eq!(notes[..2], ["now expects Luke(hurt) = True with p 0.36", "now expects John(hurt) = True with p 0.64"]);
    assert_eq!(fight_back(&john), [7.0, 5.5]);

    john.notice(START, &[fact("John(hurt)=False")]);
    john.advise(START, "FightBack");
    assert_eq!(fight_back(&john), [9.0, 7.5]);
    let (plan, decision) = verdict(&mut john);
    near([plan.probability, plan.threat], [0.36, 5.4]);
    assert_eq!(decision, Decision::DroppedPlan(Reason::Frightening));
}

#[test]
fn luke_dares_the_same_plan() {
    let mut luke = member("Luke");
    see(&mut luke, "John say(Luke,insult)", &[]);
    let (plan, decision) = verdict(&mut luke);
    near([plan.hope, plan.fear, plan.threat], [2.6, 0.0, 0.0]);
    assert_eq!(decision, Decision::Started { act: event("Luke attack(John)") });
    see(&mut luke, "Luke attack(John)", &["John(hurt)=True"]);
    near([felt(&luke, Satisfaction), felt(&luke, Relief), felt(&luke, Hope)], [6.0, 0.0, 0.0]);
}

#[test]
fn luke_mocks_then_threatens_and_is_muted_for_thirty_seconds() {
    let mut luke = member("Luke");
    see(&mut luke, "John cry", &[]);
    near([felt(&luke, Gloating), felt(&luke, Reproach)], [6.0, 4.0]);
    for act in ["Luke say(John,mock)", "Luke say(John,threaten)"] {
        assert_eq!(next_act(&mut luke).unwrap(), act);
        see(&mut luke, act, &[]);
    }
    luke.perceive(seconds(29), &event("John cry"), &[]);
    assert_eq!(luke.cycle(seconds(29), true).action(), None);
    assert_eq!(luke.cycle(seconds(30), true).action(), Some(&event("Luke say(John,mock)")));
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
        let mut john = Mind::new(&episode, "John").unwrap();
        see(&mut john, "Luke leave", &["John(pose)=fallen"]);
        assert_eq!(john.intentions().count(), intentions);
    }
}

#[test]
fn mood_colours_appraisal_when_switched_on() {
    let episode = clean(read_edited("bullying", "<Episode", "<Episode mood='true'"));
    let mut john = Mind::new(&episode, "John").unwrap();
    john.notice(START, &[fact("John(pose)=fallen")]);
    near([john.mood()], [-2.4]);
    john.notice(seconds(100), &[]);
    near([john.mood()], [-2.4 / std::f64::consts::E]);
    let gloom = john.mood();
    john.perceive(seconds(100), &event("Luke sweep(books)"), &[]);
    near([felt(&john, Distress)], [5.0 - 0.3 * gloom - 1.0]);
}
