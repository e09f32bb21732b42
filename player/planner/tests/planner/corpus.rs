//! The FearNot! files, from the folder `fatima` in `PML_CORPUS`.

use std::path::PathBuf;
use std::sync::Arc;

use pml_planner::{Episode, Simulation};

fn fear_not(from: &str, to: &str) -> Arc<Episode> {
    let folder = PathBuf::from(std::env::var_os("PML_CORPUS").expect("PML_CORPUS is set")).join("fatima");
    let episode = include_str!("../data/fatima-episode.xml").replace(from, to);
    let reading = Episode::read("episode", episode.as_bytes(), |path| std::fs::read(folder.join(path)));
    reading.episode.unwrap_or_else(|| panic!("{:#?}", reading.diagnostics))
}

#[test]
#[ignore = "needs PML_CORPUS"]
fn the_bully_and_the_victim_each_carry_out_a_plan_of_several_steps() {
    let bullys = [
        "BullyObject(book) by [Luke Reply(John,teasedefend,negativeanswer), Luke swipe(book)]",
        "starts Luke Reply(John,teasedefend,negativeanswer)",
        "starts Luke swipe(book)",
        "Luke: succeeds in BullyObject(book)",
        "John: succeeds in PickFromFloor(book)",
    ];
    let victims = [
        "AskCopingStrategy(user) by [John Question(User,askforadvice), User UserSpeech",
        "starts John Question(User,askforadvice)",
        "starts John CopingSpeech(User,confirmcopingstrategy,walkaway)",
        "John: succeeds in AskCopingStrategy(user)",
    ];
    let episode = fear_not("", "");
    for seed in 0..5 {
        let mut simulation = Simulation::new(&episode, seed);
        assert!(simulation.run_with(&["Just walk away.", "Yes!"]));
        let at = |part: &&str| simulation.log().iter().position(|line| line.contains(part));
        for steps in [&bullys[..], &victims[..]] {
            let order: Vec<_> = steps.iter().map(at).collect();
            assert!(order[0].is_some() && order.is_sorted(), "seed {seed}, {order:?}: {:#?}", simulation.story());
        }
    }
}

#[test]
#[ignore = "needs PML_CORPUS"]
fn with_every_goal_of_the_bully_awake_and_a_silent_user_the_episode_still_ends() {
    let strengths = r#""John(strength)" value="4"/><Property name="Luke(strength)" value="8""#;
    let episode = fear_not(r#""Like(Luke,John)" value="-2""#, strengths);
    for seed in 0..5 {
        let mut simulation = Simulation::new(&episode, seed);
        assert!(simulation.run(), "{:#?}", simulation.story());
        assert!(simulation.story().iter().any(|beat| beat.act.action() == "attack"));
    }
}
