//! Whole episodes, without a stage.

use std::collections::BTreeSet;

use pml_planner::{Decision, Drama, News, Reason, Simulation, TICK};

use crate::support::*;

fn play(simulation: &mut Simulation) -> Vec<String> {
    assert!(simulation.run(), "no end: {:#?}", simulation.log());
    simulation.story().iter().map(|beat| beat.act.to_string()).collect()
}

fn brings(simulation: &Simulation, change: &str) -> bool {
    simulation.story().iter().any(|beat| beat.changes.contains(&fact(change)))
}

#[test]
fn twenty_seeds_give_several_coherent_stories() {
    let episode = example("bullying");
    let mut stories = BTreeSet::new();
    for seed in 0..20 {
        let mut simulation = Simulation::new(&episode, seed);
        let story = play(&mut simulation);
        let at = |act: &str| story.iter().position(|told| told == act);
        let in_order = |acts: &[&str]| acts.iter().all(|act| at(act).is_some()) && acts.is_sorted_by_key(|act| at(act));
        let (push, leave, help) = ("Sam push(Lily)", "Sam leave", "Lily say(User,help)");
        let spine = ["Sam say(Lily,insult)", "Sam sweep(books)", "Sam say(Lily,taunt)", "Lily pick-up(books)", push];
        assert!(in_order(&spine) && in_order(&[push, leave, help]) && at("Lily attack(Sam)").is_none(), "{story:#?}");
        if brings(&simulation, "Lily(pose)=fallen") {
            let fall = [push, "Lily cry", "Sam say(Lily,mock)", "Sam say(Lily,threaten)", leave, "Lily stand-up", help];
            assert!(in_order(&fall), "{story:#?}");
        } else {
            assert_eq!((at("Lily cry"), at("Sam say(Lily,mock)")), (None, None));
        }
        if at("Lily say(Sam,why)").is_some() {
            assert!(in_order(&[push, "Lily say(Sam,why)", "Sam say(Lily,insultagain)", leave]), "{story:#?}");
        }
        assert!(simulation.story().iter().all(|beat| beat.act.action() != "say" || beat.text.is_some()));
        stories.insert(story);
    }
    assert!(stories.len() >= 5, "{stories:#?}");
    for act in ["Lily cry", "Lily say(Sam,why)"] {
        let with = stories.iter().filter(|story| story.iter().any(|told| told == act)).count();
        assert!(0 < with && with < stories.len(), "{act}");
    }
}

#[test]
fn lily_asks_no_absent_user() {
    let episode = example("bullying");
    let alone = clean(read_edited("bullying", "</Properties>", &(properties("User(present)=False") + "</Properties>")));
    let asks = |episode| play(&mut Simulation::new(episode, 0)).contains(&"Lily say(User,help)".to_owned());
    assert!(asks(&episode) && !asks(&alone));
}

#[test]
fn a_seed_repeats_its_story_and_its_reasons() {
    let episode = example("bullying");
    let [mut first, mut second] = [7, 7].map(|seed| Simulation::new(&episode, seed));
    assert_eq!(play(&mut first), play(&mut second));
    assert_eq!((first.story(), first.log()), (second.story(), second.log()));
    let refusal = "hope 0.0, fear 1.0, threat 3.0: drops the plan as too frightening";
    let at = first.log().iter().position(|line| line.contains(refusal)).unwrap();
    assert!(first.log()[at..at + 5].iter().any(|line| line.contains("Lily: mental disengagement")));
}

#[test]
fn advice_and_hurt_carry_over_between_episodes() {
    let episode = example("bullying");
    for seed in 0..20 {
        let (mut simulation, mut fights) = (Simulation::new(&episode, seed), Vec::new());
        for number in 1..=3 {
            fights.push(play(&mut simulation).contains(&"Lily attack(Sam)".to_owned()));
            assert_eq!(brings(&simulation, "Lily(hurt)=True"), number == 2);
            assert!(simulation.advise("Just hit him back!"));
            assert_eq!(simulation.story().last().unwrap().act, event("Lily say(User,willtry)"));
            simulation = simulation.sequel(seed + 100 * number);
        }
        assert_eq!(fights, [false, true, false], "seed {seed}");
    }
}

#[test]
fn other_advice_leads_elsewhere_and_may_work() {
    let episode = example("bullying");
    for (advice, act) in [("Tell your teacher", "Lily AskQuestion(Sam,stop)"), ("ignore him", "Lily ignore(Sam)")] {
        let mut endings = BTreeSet::new();
        for seed in 0..12 {
            let mut first = Simulation::new(&episode, seed);
            assert!(!play(&mut first).contains(&act.to_owned()) && first.advise(advice));
            let story = play(&mut first.sequel(seed));
            assert_eq!(story.iter().filter(|told| *told == act).count(), 1, "{story:#?}");
            endings.insert(story.last().unwrap().clone());
        }
        assert_eq!(Vec::from_iter(endings), ["Lily say(User,help)", "Lily say(User,thanks)"]);
    }
}

#[test]
fn the_performance_fits_the_outcome() {
    let episode = example("bullying");
    for seed in 0..8 {
        let mut simulation = Simulation::new(&episode, seed);
        simulation.run();
        let push = simulation.cues().iter().find(|cue| cue.beat.act == event("Sam push(Lily)")).unwrap();
        let pml = push.performance.as_ref().unwrap().to_line();
        assert_eq!(pml.contains("<fall>"), brings(&simulation, "Lily(pose)=fallen"), "{pml}");
        assert!(pml.contains(r#"<push id="blow" target="Lily"/>"#) && !pml.contains("When"), "{pml}");
    }
}

#[test]
fn an_act_that_fails_changes_nothing_and_its_goal_fails() {
    let (mut drama, mut now, mut news) = (Drama::new(&example("tea"), 0, Vec::new()), START, Vec::new());
    while !drama.is_over() {
        drama.tick(now);
        let fresh = drama.take_news();
        if let Some(News::Cue(cue)) = fresh.iter().find(|it| matches!(it, News::Cue(_))) {
            drama.end_act(now, cue.beat.act.action() != "fill");
        }
        news.extend(fresh);
        now += TICK;
    }
    assert!(!drama.was_cut_short() && drama.minds().all(|mind| !mind.believes(&fact("kettle(full)=True"))));
    assert!(news.iter().any(|it| matches!(it, News::Reason(line) if line == "Ada: fails in Host(Ben)")), "{news:#?}");
}

#[test]
fn an_onlooker_still_sees_the_plan_that_was_dropped() {
    let (mut drama, mut now) = (Drama::new(&example("bullying"), 0, Vec::new()), START);
    while !drama.is_over() {
        drama.tick(now);
        drama.end_act(now, true);
        now += TICK;
    }
    let (plan, decision) = drama.insights().remove(0).dropped.unwrap();
    assert_eq!((&*plan.goal, decision), ("FightBack(Sam)", Decision::DroppedPlan(Reason::Frightening)));
    near([plan.threat], [3.0]);
}

#[test]
fn an_episode_is_cut_short_at_its_limit() {
    let mut simulation = Simulation::new(&clean(read_edited("tea", "<Episode", "<Episode limit='5'")), 0);
    assert!(!simulation.run());
    assert!(simulation.story().last().unwrap().at <= seconds(5));
}

#[test]
fn tea_is_made_in_a_workable_order_and_boiling_is_retried() {
    let episode = example("tea");
    let mut boilings = BTreeSet::new();
    for seed in 0..20 {
        let mut story = play(&mut Simulation::new(&episode, seed));
        boilings.insert(story.iter().filter(|act| *act == "Ada boil").count());
        story.dedup();
        assert_eq!(
            story,
            ["Ben arrive", "Ada rinse", "Ada fill", "Ada boil", "Ada brew", "Ada serve(Ben)", "Ben thank(Ada)"]
        );
    }
    assert!(boilings.len() > 1);
}
