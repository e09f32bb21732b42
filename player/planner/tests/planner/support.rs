//! Short ways to write episodes and to drive minds.

use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use pml_planner::{Cycle, Decision, Episode, Event, Fact, Mind, Note, Reading};
use pml_schema::affect::Emotion;

pub const START: Duration = Duration::ZERO;

pub fn seconds(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

/// Reads a folder of `examples`, with one text replaced wherever it stands.
pub fn read_edited(folder: &str, from: &str, to: &str) -> Reading {
    let folder = Path::new("../../examples").join(folder);
    let load = |path: &str| Ok(fs::read_to_string(folder.join(path))?.replace(from, to).into_bytes());
    Episode::read("episode.xml", &load("episode.xml").unwrap(), load)
}

pub fn clean(reading: Reading) -> Arc<Episode> {
    assert_eq!(reading.diagnostics, []);
    reading.episode.unwrap()
}

pub fn example(folder: &str) -> Arc<Episode> {
    clean(read_edited(folder, "", ""))
}

/// `Sam push(Lily)`.
pub fn event(text: &str) -> Event {
    let (subject, act) = text.split_once(' ').unwrap();
    Event::new(subject, act).unwrap()
}

/// `Lily(hurt)=True`.
pub fn fact(text: &str) -> Fact {
    let (name, value) = text.split_once('=').unwrap();
    Fact::new(name, value).unwrap()
}

pub fn see(mind: &mut Mind, act: &str, changes: &[&str]) -> Vec<Note> {
    mind.perceive(START, &event(act), &changes.iter().map(|text| fact(text)).collect::<Vec<_>>())
}

/// Every cycle up to the first that acts, waits or has nothing to do.
pub fn think(mind: &mut Mind) -> Vec<Cycle> {
    let mut cycles = Vec::new();
    for _ in 0..1000 {
        let cycle = mind.cycle(START, true);
        let last = cycle.action().is_some() || matches!(cycle.decision, Decision::Idle | Decision::Waiting { .. });
        cycles.push(cycle);
        if last {
            return cycles;
        }
    }
    panic!("{} is still thinking", mind.name());
}

pub fn next_act(mind: &mut Mind) -> Option<String> {
    think(mind).last()?.action().map(Event::to_string)
}

pub fn felt(mind: &Mind, emotion: Emotion) -> f64 {
    mind.feelings().filter(|felt| felt.emotion == emotion).map(|felt| felt.intensity).fold(0.0, f64::max)
}

#[track_caller]
pub fn near<const N: usize>(actual: [f64; N], expected: [f64; N]) {
    assert!(actual.iter().zip(expected).all(|(a, b)| (a - b).abs() < 5e-4), "{actual:?} is not {expected:?}");
}

/// `<Property>` elements for `a(b)=c d(e)=f`.
pub fn properties(list: &str) -> String {
    let pairs = list.split_whitespace().map(|pair| pair.split_once('=').unwrap());
    pairs.map(|(name, value)| format!("<Property name='{name}' value='{value}'/>")).collect()
}

pub fn action(name: &str, needs: &str, effects: &[(f64, &str)]) -> String {
    let effect = |(p, change): &(f64, &str)| format!("<Effect probability='{p}'>{}</Effect>", properties(change));
    let (needs, effects) = (properties(needs), effects.iter().map(effect).collect::<String>());
    format!("<Action name='{name}'><PreConditions>{needs}</PreConditions><Effects>{effects}</Effects></Action>")
}

pub fn goal(name: &str, success: &str) -> String {
    let success = properties(success);
    format!("<ActivePursuitGoal name='{name}'><SuccessConditions>{success}</SuccessConditions></ActivePursuitGoal>")
}

/// `<Goals>` for names with their importances of success and failure.
pub fn wants(goals: &[(&str, f64, f64)]) -> String {
    let goal = |(name, s, f): &(&str, f64, f64)| {
        format!("<Goal name='{name}' importanceOfSuccess='{s}' importanceOfFailure='{f}'/>")
    };
    format!("<Goals>{}</Goals>", goals.iter().map(goal).collect::<String>())
}

/// Ada's mind, from the contents of her files.
pub fn ada(actions: &str, goals: &str, role: &str, facts: &str) -> Mind {
    let episode = format!(
        "<Episode actions='a' goals='g'><Cast><Character name='Ada' role='r'/></Cast><Properties>{}</Properties></Episode>",
        properties(facts)
    );
    let load = |path: &str| {
        let text = match path {
            "a" => format!("<DomainActions>{actions}</DomainActions>"),
            "g" => format!("<GoalLibrary>{goals}</GoalLibrary>"),
            _ => format!("<Character>{role}</Character>"),
        };
        Ok(text.into_bytes())
    };
    Mind::new(&clean(Episode::read("e", episode.as_bytes(), load)), "Ada").unwrap()
}
