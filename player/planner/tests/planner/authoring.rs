//! Reading the files: FAtiMA's habits, faults, and language.

use std::sync::Arc;

use pml_planner::{Episode, FileKind, Simulation, World};

use crate::support::*;

#[test]
fn fatimas_spellings_change_nothing() {
    let story = |episode: Arc<Episode>| {
        let mut simulation = Simulation::new(&episode, 3);
        simulation.run();
        simulation.story().iter().map(|beat| beat.act.clone()).collect::<Vec<_>>()
    };
    let expected = story(example("bullying"));
    for (from, to) in [
        ("SuccessConditions", "SucessConditions"),
        ("PreConditions", "Preconditions"),
        ("\n", "\r\n"),
        ("target=\"[victim]\"", "target=\"[Victim]\""),
        ("target=\"User\"", "target=\"user\""),
        (",[", ", ["),
        ("target=\"[SELF]\"", "target=\"SELF\""),
        ("RecentEvent", "NewEvent"),
        (
            "<Property name=\"[SELF](done)\" value=\"True\"/>",
            "<Predicate name=\"[SELF](done)\"/><MoodCondition value=\"0\"/>",
        ),
        ("<Property name=\"", "<Property name=\"?"),
        ("emotion=\"Disappointment\"", "emotion=\"Pitty\""),
        ("emotion=\"Disappointment\"", "emotion=\"Fears-Confirmed\""),
    ] {
        assert_eq!(story(clean(read_edited("bullying", from, to))), expected, "{to}");
    }
}

#[test]
fn a_fault_is_an_error_at_its_place() {
    for (from, to, file, message) in [
        ("probability=\"0.6\"", "probability=\"6\"", "actions.xml", "is outside 0 to 1"),
        ("threshold=\"4\"", "threshold=\"NaN\"", "lily.xml", "is NaN, not a number"),
        ("\"Gloating\"", "\"Glaoting\"", "sam.xml", "did you mean `Gloating`?"),
        ("<Goal name=\"GetUp\"", "<Goal name=\"GetUpp\"", "lily.xml", "did you mean `GetUp`?"),
        ("operator=\"!=\"", "operator=\"<>\"", "actions.xml", ""),
        ("operator=\"!=\"", "operator=\"Unlike\"", "actions.xml", "unknown operator"),
        ("walk-to([target])", "walk-to([target]", "actions.xml", "`)` is missing"),
        ("minIntensity", "minIntensty", "lily.xml", "did you mean `minIntensity`?"),
        ("<InterestGoal name", "<Goal/><InterestGoal name", "goals.xml", "unknown element `Goal`"),
        ("sam.xml", "nobody.xml", "episode.xml", "cannot read `nobody.xml`"),
        ("name=\"Sam\"", "name=\"lily\"", "episode.xml", "in the cast twice"),
        ("\"books(owner)\"", "\"[x](owner)\"", "episode.xml", "cannot have a variable"),
        ("goal=\"FightBack\"", "goal=\"Flee\"", "episode.xml", "unknown goal"),
        ("\"on[AGENT]\"", "\"on[AGNET]\"", "episode.xml", "did you mean `[AGENT]`?"),
        ("listener=\"Lily\"", "listener=\"Lilly\"", "episode.xml", "did you mean `Lily`?"),
        ("say(User,pardon)\"/>", "say([x])\"/>", "episode.xml", "cannot have a variable"),
        ("<OneOf>", "<OneOf><Effect/>", "episode.xml", "add up to 2.00"),
        ("in, [target]", "in, [name]", "language.xml", "not a variable of the act"),
    ] {
        let reading = read_edited("bullying", from, to);
        let Some(error) = reading.diagnostics.first() else { panic!("{to} passed") };
        let place = error.location.as_ref().unwrap();
        assert!(
            reading.episode.is_none() && place.file == file && error.to_string().contains(message),
            "{to}: {error}"
        );
        let original = std::fs::read_to_string(format!("../../examples/bullying/{file}")).unwrap();
        assert!(original.lines().nth(place.line - 1).unwrap().contains(from), "{error}");
    }
}

#[test]
fn a_file_cut_short_anywhere_is_an_error() {
    let whole = include_str!("../../../../examples/tea/episode.xml").trim_end().as_bytes();
    for length in (0..whole.len()).step_by(7) {
        let reading = Episode::read("e", &whole[..length], |path| std::fs::read(format!("../../examples/tea/{path}")));
        assert!(reading.episode.is_none() && !reading.diagnostics.is_empty(), "{length}");
    }
}

#[test]
fn typed_words_become_acts() {
    let episode = example("bullying");
    let heard = |text| episode.understand("User", "Lily", text).map(|act| act.to_string());
    assert_eq!(heard("You should FIGHT him back.").unwrap(), "User suggest(Lily,fightback)");
    assert_eq!(heard("Don\u{2019}t hit back, tell someone").unwrap(), "User suggest(Lily,tell)");
    assert_eq!([heard("never fight back"), heard("intelligent"), heard("")], [None, None, None]);
}

#[test]
fn acts_become_varied_sentences() {
    let (episode, insult) = (example("bullying"), event("Sam say(Lily,insult)"));
    let mut world = World::new(&episode, 0);
    let lines: Vec<_> = (0..20).map(|_| world.sentence(&insult).unwrap()).collect();
    assert!(lines.windows(2).all(|pair| pair[0] != pair[1] && pair[0].contains("Lily")));
}

#[test]
fn a_misspelt_act_is_a_warning() {
    let reading = read_edited("tea", "<Act name=\"brew\"", "<Act name=\"brwe\"");
    let [warning] = &reading.diagnostics[..] else { panic!("{:?}", reading.diagnostics) };
    assert!(reading.episode.is_some() && warning.to_string().ends_with("no one can do `brwe` (did you mean `brew`?)"));
}

#[test]
fn each_file_is_told_by_its_content_and_checked_alone() {
    use FileKind::*;
    let read = |name: &str| std::fs::read(format!("../../examples/bullying/{name}.xml")).unwrap();
    for (name, kind) in [("actions", Actions), ("goals", Goals), ("lily", Role), ("language", Language)] {
        assert_eq!(FileKind::of(&read(name)), Some(kind));
        assert_eq!(kind.check(name, &read(name), &[read("goals")]), []);
        assert_eq!(FileKind::of(&read(name)[..300]), Some(kind));
        assert_ne!(kind.check(name, &read(name)[..300], &[]), []);
    }
    assert!(Role.check("lily", &read("lily"), &[read("../tea/goals")])[0].message.contains("unknown goal"));
    assert_eq!([FileKind::of(b"<actions/>"), FileKind::of(b"<character refId='Ada'/>")], [None, None]);
}
