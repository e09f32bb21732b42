use std::collections::BTreeMap;
use std::sync::Arc;

use pml_liveliness::competition::{Clip, Competition, Context, Orientation, Parts, Repertoire, State, Stratum, Turn};
use pml_schema::Source;

/// In strata that no built-in rule bars when there is something to look at.
const ABC: &str = r#"
    inherit = false
    null.rate = 1e-9
    behaviour.A = { stratum = "focusing", rate = 1, length = 100 }
    behaviour.B = { stratum = "fidgeting", rate = 2, gesture = "b" }
    behaviour.C = { stratum = "anticipating", rate = 4, gesture = "c" }
"#;

fn start(text: &str, clip_ms: f64, seed: u64) -> Competition {
    let repertoire = Repertoire::read(&Source::new("test", text)).unwrap();
    let clip = Clip { length_ms: clip_ms, loop_ms: clip_ms / 2.0, parts: Parts::ARMS };
    Competition::new(Arc::new(repertoire), |_| Some(clip), seed)
}

fn bundled(seed: u64) -> Competition {
    start("", 3000.0, seed)
}

/// The turns that start, with their times and the contexts' `f`.
fn run<'a>(it: &mut Competition, rounds: u32, context: impl Fn(f64) -> Context<'a>) -> Vec<(f64, f64, Turn)> {
    let round = |round: u32| {
        let (now_ms, context) = (f64::from(round) * 200.0, context(f64::from(round) * 200.0));
        it.round(now_ms, &context);
        assert!(it.queue().len() <= 3);
        Some((now_ms, context.idle_share, it.start_due(now_ms, &context)?))
    };
    (0..rounds).filter_map(round).collect()
}

fn names(turns: &[(f64, f64, Turn)]) -> Vec<&str> {
    turns.iter().map(|(.., turn)| turn.name.as_str()).collect()
}

fn count(turns: &[(f64, f64, Turn)], test: impl Fn(&Turn) -> bool) -> usize {
    turns.iter().filter(|(.., turn)| test(turn)).count()
}

fn looking() -> Context<'static> {
    Context { target: Some("leaf"), ..Context::default() }
}

fn task(focus: &str) -> BTreeMap<String, String> {
    [("task.focus", focus), ("task.critical", "roots")].map(|(name, value)| (name.into(), value.into())).into()
}

fn strengths(it: &Competition) -> Vec<f64> {
    it.standings(0.0, &Context::default()).iter().map(|standing| standing.strength).collect()
}

#[test]
fn fixed_rates_repeat_a_short_cycle() {
    let turns = run(&mut start(&format!("{ABC}settings.jitter = 0"), 100.0, 1), 7000, |_| looking());
    assert_eq!(names(&turns).concat(), "CCBCACB".repeat(1000));
}

#[test]
fn jitter_keeps_the_shares_and_breaks_the_cycle() {
    let order = names(&run(&mut start(ABC, 100.0, 1), 7000, |_| looking())).concat();
    for (name, share) in [('A', 0.17), ('B', 0.30), ('C', 0.52)] {
        let own = order.matches(name).count() as f64 / 7000.0;
        assert!((own - share).abs() <= 0.02, "{name}: {own}");
    }
    assert!((1..=100).all(|period| order[3500 + period..] != order[3500..7000 - period]));
}

#[test]
fn of_equals_the_higher_stratum_wins_and_then_chance() {
    let first = |stratum: &str, seed| {
        let text = format!(
            "inherit = false\nsettings.jitter = 0\nnull.rate = 0.5\n\
             behaviour.A = {{ stratum = '{stratum}', rate = 1, gesture = 'a' }}\n\
             behaviour.B = {{ stratum = 'fidgeting', rate = 1, gesture = 'b' }}"
        );
        start(&text, 100.0, seed).round(0.0, &Context::default()).unwrap().name.clone()
    };
    assert!((0..20).all(|seed| first("anticipating", seed) == "A"));
    let wins = (0..100).filter(|&seed| first("fidgeting", seed) == "A").count();
    assert!((30..70).contains(&wins), "{wins}");
}

#[test]
fn a_winner_starts_again_and_what_is_barred_never_wins() {
    let mut it = start(&format!("{ABC}settings.jitter = 0"), 100.0, 1);
    it.round(0.0, &looking());
    assert_eq!(strengths(&it)[1..], [0.2, 0.4, 0.0]);
    let turns = run(&mut it, 1000, |_| Context::default());
    assert!(!names(&turns).contains(&"A") && strengths(&it)[1] > 200.0);
}

#[test]
fn a_long_run_keeps_the_quiet_third_and_joins_its_states() {
    let context = |now_ms| Context { idle_share: now_ms % 90_000.0 / 90_000.0, roam: 2.0, ..looking() };
    let turns = run(&mut bundled(3), 200_000, context);
    for stratum in Stratum::ALL {
        assert!(count(&turns, |turn| turn.stratum == stratum) > 20, "{stratum:?}");
    }
    assert!(count(&turns, |turn| turn.end.orientation == Orientation::Lying) > 0);
    for pair in turns.windows(2) {
        let [(before_ms, _, before), (now_ms, share, turn)] = pair else { unreachable!() };
        assert!(!turn.stratum.is_upper() || *share >= 1.0 / 3.0, "{turn:?} at {share}");
        assert!((turn.start.orientation as u8).abs_diff(turn.end.orientation as u8) <= 1, "{turn:?}");
        assert!(before.end == turn.start && before_ms + before.length_ms <= *now_ms, "{before:?} {turn:?}");
    }
}

#[test]
fn exactly_one_third_is_allowed() {
    let bar = |idle_share| {
        let it = start("inherit = false\nbehaviour.A = { stratum = 'prop', rate = 1, gesture = 'a' }", 100.0, 1);
        it.standings(0.0, &Context { idle_share, ..Context::default() }).remove(1).bar
    };
    assert_eq!((bar(0.333), bar(20_000.0 / 60_000.0)), (Some("quiet share".into()), None));
}

const STORY: &str = r#"
    inherit = false
    settings = { jitter = 0, ahead = 20000 }
    null.rate = 1e-9
    places.far = [3, 0]
    behaviour.jump = { stratum = "locomotion", rate = 1, to.position = "far" }
    behaviour.sit = { stratum = "orientation", rate = 2, from.position = ["far"], to.orientation = "sitting" }
    behaviour.look = { stratum = "focusing", rate = 3, from.orientation = ["sitting"] }
"#;

#[test]
fn each_in_the_queue_is_judged_in_the_state_that_those_before_it_leave() {
    let (mut it, context) = (start(STORY, 100.0, 1), Context { idle_share: 0.5, ..looking() });
    (0..10).for_each(|round| _ = it.round(f64::from(round) * 200.0, &context));
    assert_eq!(it.queue().map(|turn| &*turn.name).collect::<Vec<_>>(), ["jump", "sit", "look"]);
    assert_eq!(it.queue().last().unwrap().start, State { position: "far".into(), orientation: Orientation::Sitting });

    // The first is no longer allowed when its time comes, so all go.
    assert_eq!(it.start_due(2000.0, &looking()), None);
    assert_eq!((it.queue().len(), it.state()), (0, &State::default()));
}

#[test]
fn glasses_and_walks_are_for_minor_subproblems() {
    let counts = |focus| {
        let facts = task(focus);
        let turns =
            run(&mut bundled(1), 100_000, |_| Context { facts: &facts, idle_share: 0.5, roam: 0.5, ..looking() });
        [count(&turns, |turn| turn.name == "cleanGlasses"), count(&turns, |turn| turn.stratum == Stratum::Locomotion)]
    };
    let (minor, critical) = (counts("leaves"), counts("roots"));
    assert!(minor.iter().zip(critical).all(|(minor, critical)| *minor > 2 * critical), "{minor:?} {critical:?}");
}

#[test]
fn on_the_critical_subproblem_focusing_beats_fidgeting_but_the_foot_taps_in_time() {
    let text = "behaviour.look = { stratum = 'focusing', rate = 1 }\n\
                behaviour.tap = { stratum = 'fidgeting', rate = 1, gesture = 'tapFoot' }";
    let facts = task("roots");
    let turns = run(&mut start(text, 2000.0, 1), 20_000, |_| Context { facts: &facts, ..looking() });
    let [looks, taps] = ["look", "tap"].map(|name| count(&turns, |turn| turn.name == name));
    assert!(looks > 2 * taps && taps > 10, "{looks} {taps}");
}

#[test]
fn one_who_lies_sits_up_sooner_as_advice_draws_near() {
    let sit_ups = |idle_share| {
        let sits_up = |seed: &u64| {
            let mut it = bundled(*seed);
            it.resume(State { orientation: Orientation::Lying, ..State::default() }, 0.0);
            names(&run(&mut it, 60, |_| Context { idle_share, roam: 2.0, ..Context::default() })).contains(&"sitUp")
        };
        (0..200).filter(sits_up).count()
    };
    assert!(sit_ups(0.8) > sit_ups(0.5) * 3 / 2, "{} {}", sit_ups(0.8), sit_ups(0.5));
}

#[test]
fn left_alone_a_character_fidgets_within_ten_seconds() {
    for seed in 0..200 {
        let turns = run(&mut bundled(seed), 50, |_| looking());
        assert!(count(&turns, |turn| turn.stratum == Stratum::Fidgeting) > 0, "{seed}: {:?}", names(&turns));
    }
}

#[test]
fn an_interruption_empties_the_queue_and_freezes_the_strengths() {
    let (mut it, context) = (start(STORY, 100.0, 1), Context { idle_share: 0.5, ..looking() });
    it.round(0.0, &context);
    it.interrupt();
    let before = strengths(&it);
    assert!(run(&mut it, 50, |_| context).is_empty() && it.queue().len() == 0);
    assert_eq!(strengths(&it), before);
    it.resume(State { orientation: Orientation::Sitting, ..State::default() }, 0.0);
    assert!(names(&run(&mut it, 50, |_| context)).iter().all(|name| *name == "look"));
}

#[test]
fn with_all_else_barred_null_wins() {
    let mut it = start("[constraint.freeze]\nwhen = []\nbars = ['all']", 3000.0, 1);
    let turns = run(&mut it, 3000, |_| Context { idle_share: 0.9, roam: 2.0, ..looking() });
    assert_eq!((names(&turns), it.state()), (vec!["null"; 600], &State::default()));
}

#[test]
fn null_has_by_default_the_rate_of_all_the_others() {
    let mut it = start(&format!("{}settings.jitter = 0", ABC.replace("null.rate = 1e-9", "")), 100.0, 1);
    assert_eq!(it.hurdle(), 7.0);
    assert_eq!(it.round(0.0, &looking()).map(|turn| (turn.stratum, turn.length_ms)), Some((Stratum::Null, 1000.0)));
}

#[test]
fn clips_play_backward_out_and_back_and_looped() {
    let first = |fields: &str, orientation| {
        let text =
            format!("inherit = false\nnull.rate = 0.1\nbehaviour.A = {{ stratum = 'fidgeting', rate = 1, {fields} }}");
        let mut it = start(&text, 1000.0, 1);
        it.resume(State { orientation, ..State::default() }, 0.0);
        let turn = it.round(0.0, &Context::default()).unwrap();
        (turn.name.clone(), turn.end.orientation, turn.length_ms)
    };
    let (standing, sitting) = (Orientation::Standing, Orientation::Sitting);
    assert_eq!(first("to.orientation = 'sitting', play = 'reverse'", standing).0, "null");
    assert_eq!(first("to.orientation = 'sitting', play = 'reverse'", sitting).1, standing);
    assert_eq!(first("to.orientation = 'sitting', play = 'outAndBack'", standing), ("A".into(), standing, 8000.0));
    assert_eq!(first("gesture = 'a', play = 'outAndBack'", standing).2, 2000.0);
    assert_eq!(first("gesture = 'a', loops = 3", standing).2, 2000.0);
}

#[test]
fn a_lively_mood_moves_more_and_the_usual_one_is_calm() {
    let a_minute = |vigour| {
        let turns = run(&mut bundled(1), 30_000, |_| Context { vigour, idle_share: 0.5, ..Context::default() });
        count(&turns, |turn| turn.stratum != Stratum::Null) as f64 / 100.0
    };
    let [bored, usual, exuberant] = [0.56, 1.0, 1.56].map(a_minute);
    assert!(
        bored < 0.75 * usual && usual < 0.85 * exuberant && (3.0..6.0).contains(&usual),
        "{bored} {usual} {exuberant}"
    );
}

#[test]
fn authors_test_any_fact() {
    let bar = |test: &str| {
        let text = format!(
            "inherit = false\nbehaviour.A = {{ stratum = 'fidgeting', rate = 1, gesture = 'a', when = ['{test}'] }}"
        );
        let facts = [("task.attempts", "3"), ("task.limit", "10"), ("answer", "Fir tree")]
            .map(|(a, b)| (a.into(), b.into()))
            .into();
        start(&text, 100.0, 1).standings(0.0, &Context { facts: &facts, ..Context::default() }).remove(1).bar
    };
    for test in
        ["task.attempts >= 3", "task.attempts<task.limit", "fact.answer == fir tree", "fact.answer != 3", "f < 1/3"]
    {
        assert_eq!(bar(test), None);
    }
    for test in ["task.attempts > 3", "task.unknown != 1", "fact.answer < 3", "state == CF"] {
        assert_eq!(bar(test).as_deref(), Some(test));
    }
}
