//! The FearNot! files, from the folder `fatima` in `PML_CORPUS`.

use std::path::PathBuf;

use pml_planner::{Episode, Mind, Note, Simulation, World};

use crate::support::*;

fn fear_not() -> Episode {
    let folder = PathBuf::from(std::env::var_os("PML_CORPUS").expect("PML_CORPUS is set")).join("fatima");
    let load = |path: &str| std::fs::read(folder.join(path));
    let reading = Episode::read("episode", include_bytes!("../data/fatima-episode.xml"), load);
    reading.episode.unwrap_or_else(|| panic!("{:#?}", reading.diagnostics))
}

#[test]
#[ignore = "needs PML_CORPUS"]
fn the_bully_carries_out_a_plan_of_several_steps() {
    let episode = fear_not();
    let mut simulation = Simulation::new(&episode, 1);
    assert!(simulation.run(seconds(300)));
    let mut log = simulation.log().iter();
    for expected in [
        "BullyObject(book) by [Luke Reply(John,teasedefend,negativeanswer), Luke swipe(book)]",
        "starts Luke swipe(book)",
        "Luke: succeeds in BullyObject(book)",
        "John: succeeds in PickFromFloor(book)",
    ] {
        assert!(log.any(|line| line.contains(expected)), "{expected}: {:#?}", simulation.log());
    }
}

#[test]
#[ignore = "needs PML_CORPUS"]
fn the_victim_carries_out_a_plan_of_several_steps() {
    let episode = fear_not();
    let (mut john, mut world) = (Mind::new(&episode, "John").unwrap(), World::new(&episode, 1));
    let mut happen = |john: &mut Mind, act| john.perceive(START, &event(act), &world.resolve(&event(act)));
    let mut notes = happen(&mut john, "John SpeechAct(User,greeting)");
    for (johns, users) in [
        ("John Question(User,askforadvice)", "User UserSpeech(John,suggestcopingstrategy,walkaway)"),
        ("John CopingSpeech(User,confirmcopingstrategy,walkaway)", "User UserSpeech(John,yes,walkaway)"),
    ] {
        let cycles = think(&mut john);
        let log: Vec<_> = cycles.iter().map(ToString::to_string).collect();
        let last = cycles.last().unwrap();
        assert_eq!(last.action(), Some(&event(johns)), "{log:#?}");
        assert!(last.focus.as_ref().unwrap().steps.len() >= 3, "{log:#?}");
        happen(&mut john, johns);
        notes = happen(&mut john, users);
    }
    assert!(notes.contains(&Note::Succeeded { goal: "AskCopingStrategy(user)".into() }), "{notes:#?}");
}
