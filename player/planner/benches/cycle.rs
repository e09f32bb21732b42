//! Times deliberation cycles with the FearNot! files loaded: `PML_CORPUS=DIR cargo bench -p pml-planner`.
//! Idle cycles are left out, since they would flatter the percentiles.

use std::error::Error;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use pml_planner::{Decision, Episode, Event, Mind, World};

/// Every run does the same work, so the least of a cycle's times is free of whatever else the machine was doing.
const RUNS: usize = 5;

fn main() -> Result<(), Box<dyn Error>> {
    let Some(corpus) = std::env::var_os("PML_CORPUS") else {
        println!("skipped: PML_CORPUS must name the folder that holds `fatima`");
        return Ok(());
    };
    let load = |path: &str| std::fs::read(PathBuf::from(&corpus).join("fatima").join(path));
    // With Luke the stronger, and his full dislike of John, more of his goals compete.
    let strengths = r#""John(strength)" value="4"/><Property name="Luke(strength)" value="8""#;
    let file = include_str!("../tests/data/fatima-episode.xml").replace(r#""Like(Luke,John)" value="-2""#, strengths);
    let reading = Episode::read("episode", file.as_bytes(), load);
    let episode = reading.episode.ok_or_else(|| format!("{:?}", reading.diagnostics))?;
    let runs = (0..RUNS).map(|_| run(&episode)).collect::<Result<Vec<_>, _>>()?;
    for (kind, what) in ["cycles", "events"].into_iter().enumerate() {
        let first = &runs[0][kind];
        report(&format!("{what}, first run"), first.clone());
        let least = (0..first.len()).filter_map(|index| runs.iter().map(|run| run[kind][index]).min());
        report(&format!("{what}, each at its least of {RUNS} runs"), least.collect());
    }
    Ok(())
}

/// The time of each cycle, and of each event that a mind perceives.
fn run(episode: &Arc<Episode>) -> Result<[Vec<Duration>; 2], Box<dyn Error>> {
    let (mut cycles, mut events) = (Vec::new(), Vec::new());
    for seed in 0..20 {
        let mut world = World::new(episode, seed);
        let mut minds: Vec<_> = episode.cast().filter_map(|name| Mind::new(episode, name)).collect();
        let mut acts = vec![
            Event::new("Luke", "look-at(John)")?,
            Event::new("Luke", "SpeechAct(John,tease)")?,
            Event::new("John", "SpeechAct(User,greeting)")?,
        ];
        for now in (0..600).map(|tick| Duration::from_millis(200 * tick)) {
            for act in acts.drain(..) {
                let changes = world.resolve(&act);
                for mind in &mut minds {
                    let start = Instant::now();
                    mind.perceive(now, &act, &changes);
                    events.push(start.elapsed());
                }
            }
            for mind in &mut minds {
                let start = Instant::now();
                let cycle = mind.cycle(now, true);
                let time = start.elapsed();
                if !matches!(cycle.decision, Decision::Idle | Decision::Waiting { .. }) {
                    cycles.push(time);
                }
                acts.extend(cycle.action().cloned());
            }
        }
    }
    Ok([cycles, events])
}

fn report(what: &str, mut times: Vec<Duration>) {
    times.sort();
    let at = |percent: usize| times[(times.len() - 1) * percent / 100];
    println!("{} {what}: median {:.0?}, 99th percentile {:.0?}, longest {:.0?}", times.len(), at(50), at(99), at(100));
}
