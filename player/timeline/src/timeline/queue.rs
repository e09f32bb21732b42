//! Which waiting document may start next, and when.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use pml_messages::{ClientId, Id, Mode};

use super::ROUNDING_MS;
use super::run::Run;

/// The earliest start from `now_ms` on, and the number of its run. `runs` are in order of arrival.
/// It holds until a run is added, starts or ends.
pub(super) fn next_start(runs: &[Run], now_ms: f64) -> Option<(f64, u64)> {
    let waiting = || runs.iter().filter(|run| run.start_ms.is_none());
    waiting().next()?;
    let has_appended = waiting().any(|run| run.plan.mode == Mode::Append);
    let (mut busy, mut waiting_to_speak) = (HashSet::new(), HashSet::new());
    let mut planning = HashSet::new();
    let mut next: Option<(f64, u64)> = None;
    for run in runs {
        if run.start_ms.is_none() {
            let is_behind = (run.plan.mode == Mode::Append && run.subjects.iter().any(|id| busy.contains(id)))
                || run.turns.iter().any(|(speaker, _)| waiting_to_speak.contains(speaker))
                || planning.contains(&run.client);
            if run.is_planning() {
                // A client's documents start in the order sent. Those of the minds have nothing to do with each other.
                if run.client != ClientId::MINDS {
                    planning.insert(run.client);
                }
            } else if !is_behind {
                let start_ms = first_free_ms(run, runs, now_ms);
                next = next.filter(|&(next_ms, _)| next_ms <= start_ms).or(Some((start_ms, run.number)));
            }
            waiting_to_speak.extend(run.turns.iter().map(|(speaker, _)| speaker));
        }
        if has_appended {
            busy.extend(&run.subjects);
        }
    }
    next
}

/// `now_ms` if none of `run`'s speakers would talk over themselves. Otherwise it does not slip into a later gap: each
/// of its speakers first says all that is scheduled.
pub(super) fn first_free_ms(run: &Run, runs: &[Run], now_ms: f64) -> f64 {
    if run.turns.is_empty() {
        return now_ms;
    }
    let mut own: BTreeMap<&Id, Vec<&Range<f64>>> = BTreeMap::new();
    run.turns.iter().for_each(|(speaker, turn)| own.entry(speaker).or_default().push(turn));
    let (mut overlaps, mut after_all_ms) = (false, now_ms);
    for (start_ms, other) in runs.iter().filter_map(|other| Some((other.start_ms?, other))) {
        for (speaker, taken) in &other.turns {
            let Some(turns) = own.get(speaker) else { continue };
            let (from_ms, to_ms) = (start_ms + taken.start, start_ms + taken.end);
            // A speech that has paused keeps its turn meanwhile.
            let from_ms = if from_ms < other.resume_ms { f64::MIN } else { from_ms };
            let next = turns.partition_point(|turn| now_ms + turn.end <= from_ms);
            overlaps |= turns.get(next).is_some_and(|turn| now_ms + turn.start < to_ms - ROUNDING_MS);
            after_all_ms = after_all_ms.max(to_ms - turns[0].start);
        }
    }
    if overlaps { after_all_ms } else { now_ms }
}
