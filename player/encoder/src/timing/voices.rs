//! Puts the tasks of each voice one after another: in their own order wherever the rules allow it.

use std::collections::BTreeMap;

use super::network::{Checkpoint, Edge};
use super::{Cause, Conflict, Model, Precedence};

/// Whether any order exists is as hard as bin packing, so the search takes back only this many choices.
const RETRACTIONS: usize = 2_000;

/// Adds the edges of an order. After a conflict the model is as it was.
pub(super) fn order(model: &mut Model) -> Result<(), Conflict> {
    let voiced = |&task: &usize| Some((task, model.problem.tasks[task].voice?));
    let speeches: Vec<(usize, usize)> = model.tasks.iter().filter_map(voiced).collect();
    let mut last = BTreeMap::new();
    let in_turn = speeches.iter().filter_map(|&(task, voice)| Some(precedes(model, last.insert(voice, task)?, task)));
    let in_turn = in_turn.collect();
    if model.network.add(in_turn).is_ok() {
        return Ok(());
    }
    let start = model.network.checkpoint();
    let Err((stuck, causes)) = search(model, &speeches) else { return Ok(()) };
    model.network.restore(start);
    let others = speeches.iter().filter(|other| other.1 == stuck.1 && other.0 != stuck.0);
    let mut overlap = |other: usize| {
        let orders = [precedes(model, other, stuck.0), precedes(model, stuck.0, other)];
        let mut causes = model.network.admits(vec![orders[0]]).err()?;
        causes.extend(model.network.admits(vec![orders[1]]).err()?);
        Some(causes)
    };
    let causes = others.filter_map(|other| overlap(other.0)).next().unwrap_or(causes);
    Err(Conflict::of(model.problem, causes))
}

fn precedes(model: &Model, first: usize, second: usize) -> Edge {
    let link = Precedence { earlier: Some(model.problem.end(first)), later: Some(model.problem.begin(second)), gap: 0 };
    model.edge(&link, Cause::Voice([first, second]))
}

/// Inserts each speech as late in its voice's queue as it can stand, and takes choices back at a dead end.
/// A failure gives the furthest speech that found no place, and the causes of every dead end.
fn search(model: &mut Model, speeches: &[(usize, usize)]) -> Result<(), ((usize, usize), Vec<Cause>)> {
    let mut queues: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    let mut choices: Vec<(usize, Checkpoint)> = Vec::new();
    let (mut causes, mut furthest, mut retractions) = (Vec::new(), 0, 0);
    // After a retraction, only places below the one taken back are left.
    let mut below = None;
    while let Some(&(task, voice)) = speeches.get(choices.len()) {
        let queue = queues.entry(voice).or_default();
        let mut note = |cycle: Vec<Cause>| {
            // The causes only seed the search for a small conflict, so those of a huge failure may be cut short.
            causes.extend(cycle.into_iter().filter(|&cause| cause != Cause::Given).take(1_000_000 - causes.len()));
        };
        let places = below.take().unwrap_or_else(|| {
            1 + queue.partition_point(|&other| {
                let edge = precedes(model, other, task);
                model.network.admits(vec![edge]).map_err(&mut note).is_ok()
            })
        });
        let before = model.network.checkpoint();
        let mut found = None;
        for place in (0..places).rev() {
            let ahead = queue.get(place).map(|&next| precedes(model, task, next));
            let behind = place.checked_sub(1).map(|previous| precedes(model, queue[previous], task));
            // What cannot go ahead of this one cannot go ahead of an earlier one either.
            if model.network.add(Vec::from_iter(ahead)).map_err(&mut note).is_err() {
                break;
            }
            if model.network.add(Vec::from_iter(behind)).map_err(&mut note).is_ok() {
                found = Some(place);
                break;
            }
            model.network.restore(before);
        }
        if let Some(place) = found {
            queue.insert(place, task);
            choices.push((place, before));
            continue;
        }
        (furthest, retractions) = (furthest.max(choices.len()), retractions + 1);
        let Some((place, before)) = choices.pop().filter(|_| retractions <= RETRACTIONS) else {
            return Err((speeches[furthest], causes));
        };
        queues.entry(speeches[choices.len()].1).or_default().remove(place);
        model.network.restore(before);
        below = Some(place);
    }
    Ok(())
}
