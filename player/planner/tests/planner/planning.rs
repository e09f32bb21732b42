//! Search, conflicts, repair and giving up.

use std::collections::BTreeMap;

use pml_planner::{Cycle, Decision, Mind, Note, Reason};
use pml_schema::affect::Emotion::{Fear, Hope};

use crate::support::*;

fn wanting(actions: &[String], success: &str, facts: &str) -> Mind {
    ada(&actions.concat(), &goal("G", success), &wants(&[("G", 5.0, 5.0)]), facts)
}

fn noted(cycles: &[Cycle], test: impl Fn(&Note) -> bool) -> bool {
    cycles.iter().flat_map(|cycle| &cycle.notes).any(test)
}

#[test]
fn the_papers_operators_cost_two_and_four() {
    let actions = include_str!("../../../../examples/bullying/actions.xml")
        .replace("<DomainActions>", "")
        .replace("</DomainActions>", "");
    let outcome = |success, facts| {
        let last = think(&mut wanting(std::slice::from_ref(&actions), success, facts)).pop().unwrap();
        last.action().map(|act| act.to_string()).zip(last.focus.map(|focus| (focus.probability, focus.cost)))
    };
    assert_eq!(outcome("Ada(near,Ben)=True", "Ada(pose)=standing"), Some(("Ada walk-to(Ben)".into(), (1.0, 2.0))));
    assert_eq!(outcome("Ada(near,Ben)=True", "Ada(pose)=fallen"), Some(("Ada stand-up".into(), (1.0, 3.0))));
    assert_eq!(outcome("Ada(near,Ben)=True", "Ada(pose)=seated"), None);
    assert_eq!(outcome("Ben(agrees,play)=True", ""), Some(("Ada AskQuestion(Ben,play)".into(), (0.5, 4.0))));
    assert_eq!(outcome("Ada(agrees,play)=True", ""), None);
}

#[test]
fn it_solves_the_sussman_anomaly() {
    let stack = action(
        "stack([b],[from],[to])",
        "[b](on)=[from] [b](clear)=True [to](clear)=True",
        &[(1.0, "[b](on)=[to] [from](clear)=True [to](clear)=False")],
    );
    let unstack =
        action("unstack([b],[from])", "[b](on)=[from] [b](clear)=True", &[(1.0, "[b](on)=table [from](clear)=True")]);
    let facts = "C(on)=A A(on)=table B(on)=table B(clear)=True C(clear)=True";
    let mut mind = wanting(&[unstack, stack], "A(on)=B B(on)=C", facts);
    // The cost is no admissible heuristic, so the plan need not be the shortest. Each move must be legal.
    let mut on = BTreeMap::from([("A", "table"), ("B", "table"), ("C", "A")].map(|(a, b)| (a, b.to_owned())));
    let mut moves = 0;
    while let Some(act) = think(&mut mind).pop().unwrap().action() {
        let (block, places) = (act.target().unwrap(), act.parameters().collect::<Vec<_>>());
        let (from, to) = (places[0], *places.get(1).unwrap_or(&"table"));
        let clear = |place| place == "table" || !on.values().any(|below| below == place);
        assert!(on[block] == from && clear(block) && clear(to) && block != to, "{act}");
        *on.get_mut(block).unwrap() = to.to_owned();
        let changes = [format!("{block}(on)={to}"), format!("{from}(clear)=True"), format!("{to}(clear)=False")];
        mind.perceive(START, act, &changes.map(|change| fact(&change)));
        moves += 1;
        assert!(moves <= 4);
    }
    assert_eq!([&on["A"], &on["B"]], ["B", "C"]);
}

fn door() -> Mind {
    let actions = [
        action("unlock", "", &[(1.0, "door(unlocked)=True")]),
        action("open", "door(unlocked)=True", &[(1.0, "door(open)=True")]),
    ];
    wanting(&actions, "door(open)=True", "")
}

#[test]
fn a_step_that_another_makes_needless_leaves_the_plan_and_can_return() {
    let mut mind = door();
    let plan = |mind: &mut Mind| (0..9).map(|_| mind.cycle(START, false)).last().unwrap().focus.unwrap().steps;
    assert_eq!(plan(&mut mind), ["Ada unlock", "Ada open"]);
    see(&mut mind, "Ben turn-key", &["door(unlocked)=True"]);
    assert_eq!(mind.intentions().next().unwrap().steps, ["Ada open"]);
    see(&mut mind, "Ben turn-key", &["door(unlocked)=False"]);
    assert_eq!(plan(&mut mind), ["Ada unlock", "Ada open"]);
}

#[test]
fn one_act_runs_at_a_time_and_a_failed_one_is_not_repeated() {
    let mut mind = door();
    assert_eq!(next_act(&mut mind).unwrap(), "Ada unlock");
    assert_eq!(mind.cycle(START, true).decision, Decision::Busy);
    mind.action_failed(START);
    let cycles = think(&mut mind);
    assert!(noted(&cycles, |note| matches!(note, Note::Failed { .. })));
}

#[test]
fn a_plan_below_one_in_ten_is_dropped_and_hope_and_fear_come_together() {
    let gamble = |p| wanting(&[action("bet", "", &[(p, "Ada(rich)=True")])], "Ada(rich)=True", "");
    assert_eq!(think(&mut gamble(0.09))[1].decision, Decision::DroppedPlan(Reason::Unlikely));
    let mut mind = gamble(0.1);
    assert_eq!(next_act(&mut mind).unwrap(), "Ada bet");
    near([felt(&mind, Hope), felt(&mind, Fear)], [0.5, 4.5]);
}

#[test]
fn a_poor_plan_out_of_focus_causes_no_fear() {
    let actions = [action("bet", "", &[(0.2, "Ada(rich)=True")]), action("work", "", &[(1.0, "Ada(rich)=True")])];
    let mut mind = wanting(&actions, "Ada(rich)=True", "");
    let cycles = think(&mut mind);
    assert!(matches!(cycles[0].decision, Decision::ClosedPrecondition { ways: 2, .. }));
    assert_eq!(cycles.last().unwrap().action(), Some(&event("Ada work")));
    assert!(!noted(&cycles, |note| matches!(note, Note::Felt(felt) if felt.emotion == Fear)));
}

#[test]
fn only_an_unlikely_conflict_is_denied() {
    let run = |p| {
        let dash = action("dash", "", &[(1.0, "Ada(home)=True"), (p, "Ada(dry)=False")]);
        think(&mut wanting(&[dash], "Ada(home)=True Ada(dry)=True", "Ada(dry)=True"))
    };
    let cycles = run(0.5);
    assert!(noted(&cycles, |note| matches!(note, Note::Denial { .. })));
    near([cycles.last().unwrap().focus.as_ref().unwrap().probability], [1.0 - 0.6 * 0.5]);
    assert_eq!(run(0.7).last().unwrap().decision, Decision::Idle);
}

#[test]
fn a_likely_threat_to_a_lesser_interest_is_accepted() {
    let dry = properties("Ada(wet)=False");
    let interest =
        format!("<InterestGoal name='Dry'><ProtectionConstraints>{dry}</ProtectionConstraints></InterestGoal>");
    let dash = action("dash", "", &[(1.0, "Ada(home)=True"), (0.9, "Ada(wet)=True")]);
    let mut mind =
        ada(&dash, &(goal("G", "Ada(home)=True") + &interest), &wants(&[("G", 5.0, 5.0), ("Dry", 0.0, 3.0)]), "");
    assert_eq!(next_act(&mut mind).unwrap(), "Ada dash");
    assert_eq!(mind.importance("Dry").unwrap().failure, 2.5);
    let plan = mind.cycle(START, true).focus.unwrap();
    assert_eq!((plan.threat, plan.cost), (0.0, 2.0));
}

#[test]
fn the_stronger_feeling_gets_the_attention() {
    let actions = action("read", "", &[(1.0, "a()=True")]) + &action("run", "", &[(1.0, "b()=True")]);
    let goals = goal("A", "a()=True") + &goal("B", "b()=True");
    for (worth, act) in [(4.0, "Ada read"), (5.0, "Ada read"), (6.0, "Ada run")] {
        let mut mind = ada(&actions, &goals, &wants(&[("A", 5.0, 0.0), ("B", worth, 0.0)]), "");
        assert_eq!(next_act(&mut mind).unwrap(), act);
    }
}

#[test]
fn a_wait_for_another_ends_after_thirty_seconds() {
    let nod = action("nod", "", &[(1.0, "[AGENT](agreed)=True")]);
    assert_eq!(
        think(&mut wanting(std::slice::from_ref(&nod), "Ben(agreed)=True", "")).pop().unwrap().decision,
        Decision::Idle
    );
    let mut mind = wanting(&[nod.replace("<Action", "<Action probability='0.5'")], "Ben(agreed)=True", "");
    assert_eq!(think(&mut mind).pop().unwrap().focus.unwrap().probability, 0.5);
    assert_eq!(mind.cycle(seconds(29), true).decision, Decision::Waiting { act: "Ben nod".into() });
    assert_eq!(mind.cycle(seconds(30), true).decision, Decision::GaveUp);
}

#[test]
fn a_step_that_is_always_undone_is_given_up() {
    let actions =
        [action("open", "", &[(1.0, "door(open)=True")]), action("pass", "door(open)=True", &[(1.0, "Ada(in)=True")])];
    let mut mind = wanting(&actions, "Ada(in)=True", "");
    for _ in 0..3 {
        assert_eq!(next_act(&mut mind).unwrap(), "Ada open");
        see(&mut mind, "Ada open", &["door(open)=True"]);
        see(&mut mind, "Ben shut", &["door(open)=False"]);
    }
    let cycles = think(&mut mind);
    assert!(cycles.iter().any(|cycle| cycle.decision == Decision::DroppedPlan(Reason::Futile)));
    assert!(noted(&cycles, |note| matches!(note, Note::Failed { .. })));
}

#[test]
fn circular_actions_fail_the_goal() {
    let circle = ["a", "b", "c"].map(|name| action(name, "hen()=True", &[(1.0, "egg()=True")]));
    let hatch = action("hatch", "egg()=True", &[(1.0, "hen()=True")]);
    let cycles = think(&mut wanting(&[circle.concat(), hatch], "hen()=True", ""));
    assert!(noted(&cycles, |note| matches!(note, Note::Failed { .. })));
}

#[test]
fn inference_rules_apply_by_themselves_and_serve_plans() {
    let actions = [
        action("InferenceWarm", "fire(lit)=True", &[(1.0, "room(warm)=True")]),
        action("light", "", &[(1.0, "fire(lit)=True")]),
    ];
    let mut mind = wanting(&actions, "room(warm)=True", "");
    assert_eq!(next_act(&mut mind).unwrap(), "Ada light");
    assert!(see(&mut mind, "Ada light", &["fire(lit)=True"]).contains(&Note::Succeeded { goal: "G".into() }));
    assert!(mind.believes(&fact("room(warm)=True")));
}
