//! Whole episodes, without a stage.

use std::collections::BTreeSet;

use pml_planner::{Episode, Simulation};

use crate::support::*;

fn play(simulation: &mut Simulation) -> Vec<String> {
    assert!(simulation.run(seconds(300)), "no end: {:#?}", simulation.log());
    simulation.story().iter().map(|beat| beat.act.to_string()).collect()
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
        let (push, help) = ("Luke push(John)", "John say(User,help)");
        let spine =
            ["Luke say(John,insult)", "Luke sweep(books)", "Luke say(John,taunt)", "John pick-up(books)", push, help];
        assert!(in_order(&spine) && at("John attack(Luke)").is_none(), "{story:#?}");
        if simulation.story().iter().any(|beat| beat.changes.contains(&fact("John(pose)=fallen"))) {
            assert!(in_order(&[push, "John cry", "Luke say(John,mock)", "Luke say(John,threaten)"]), "{story:#?}");
        } else {
            assert_eq!((at("John cry"), at("Luke say(John,mock)")), (None, None));
        }
        if at("John say(Luke,why)").is_some() {
            assert!(in_order(&[push, "John say(Luke,why)", "Luke say(John,insultagain)"]), "{story:#?}");
        }
        assert!(simulation.story().iter().all(|beat| (beat.act.action() == "say") == beat.text.is_some()));
        stories.insert(story);
    }
    assert!(stories.len() >= 5, "{stories:#?}");
    for act in ["John cry", "John say(Luke,why)"] {
        let with = stories.iter().filter(|story| story.iter().any(|told| told == act)).count();
        assert!(0 < with && with < stories.len(), "{act}");
    }
}

#[test]
fn john_asks_no_absent_user() {
    let episode = example("bullying");
    let alone = clean(read_edited("bullying", "</Properties>", &(properties("User(present)=False") + "</Properties>")));
    let asks = |episode| play(&mut Simulation::new(episode, 0)).contains(&"John say(User,help)".to_owned());
    assert!(asks(&episode) && !asks(&alone));
}

#[test]
fn a_seed_repeats_its_story_and_its_reasons() {
    let episode = example("bullying");
    let [mut first, mut second] = [7, 7].map(|seed| Simulation::new(&episode, seed));
    assert_eq!(play(&mut first), play(&mut second));
    assert_eq!((first.story(), first.log()), (second.story(), second.log()));
    let refusal = "hope 0.0, fear 1.0, threat 3.0: drops the plan as too frightening";
    assert!(first.log().iter().any(|line| line.contains(refusal) && line.contains("mental disengagement")));
}

fn advised<'a>(episode: &'a Episode, mut last: Simulation, seed: u64) -> Simulation<'a> {
    last.happen(&episode.understand("User", "John", "Just hit him back!").unwrap());
    Simulation::continuing(episode, seed, last.into_minds())
}

#[test]
fn advice_and_hurt_carry_over_between_episodes() {
    // In this world John always loses.
    let losing = "<Act name='attack([target])'><Effects><Effect><Property name='[AGENT](hurt)' value='True'/>\
                  </Effect></Effects></Act></Episode>";
    let episode = clean(read_edited("bullying", "</Episode>", losing));
    let mut simulation = Simulation::new(&episode, 0);
    for (seed, fights) in [(1, false), (2, true), (3, false)] {
        assert_eq!(play(&mut simulation).contains(&"John attack(Luke)".to_owned()), fights, "episode {seed}");
        simulation = advised(&episode, simulation, seed);
    }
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
