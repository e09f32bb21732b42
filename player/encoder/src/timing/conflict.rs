//! Explains an impossible problem by as few of its tasks and rules as will do.

use std::collections::BTreeSet;

use super::{Cause, Model, Problem, voices};

/// Conflicts reported for one problem.
const REPORTED: usize = 10;
/// A conflict of up to this many tasks is pared down until each of its tasks and rules is needed.
const PARED_TASKS: usize = 100;
/// The search for a smaller conflict elsewhere ends when the sets that it has made hold this many tasks and rules.
const SEARCH_EFFORT: usize = 200_000;
/// After so many clashes of voices, speeches are put in their own order, and every rule against it is dropped.
const CLASHES: usize = 20;

/// The rules that were left out, each with the conflict that it closed.
pub(crate) type Dropped = Vec<(usize, Conflict)>;

/// Tasks and rules, both ascending, that have no schedule.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Conflict {
    pub tasks: Vec<usize>,
    pub rules: Vec<usize>,
    /// It is a conflict only because a voice says one thing at a time.
    pub of_voices: bool,
}

impl Conflict {
    pub(super) fn of(problem: &Problem, causes: Vec<Cause>) -> Conflict {
        let (mut tasks, mut rules, mut of_voices) = (BTreeSet::new(), BTreeSet::new(), false);
        for cause in causes {
            match cause {
                Cause::Given => {}
                Cause::Rule(rule) => {
                    rules.insert(rule);
                    tasks.extend(problem.rules[rule].tasks);
                }
                Cause::Voice(pair) => {
                    of_voices = true;
                    tasks.extend(pair);
                }
            }
        }
        Conflict { tasks: Vec::from_iter(tasks), rules: Vec::from_iter(rules), of_voices }
    }

    fn stands(&self, problem: &Problem) -> bool {
        Model::settled(problem, &self.tasks, self.rules.iter().copied(), self.of_voices).is_err()
    }

    /// Without each task, and then each rule, that it does not need.
    fn pared(mut self, problem: &Problem) -> Conflict {
        if self.tasks.len() > PARED_TASKS || self.rules.len() > 3 * PARED_TASKS {
            return self;
        }
        for task in self.tasks.clone().into_iter().rev() {
            let mut smaller = self.clone();
            smaller.tasks.retain(|&own| own != task);
            smaller.rules.retain(|&rule| !problem.rules[rule].tasks.contains(&task));
            self = if smaller.stands(problem) { smaller } else { self };
        }
        for rule in self.rules.clone().into_iter().rev() {
            let mut smaller = self.clone();
            smaller.rules.retain(|&own| own != rule);
            self = if smaller.stands(problem) { smaller } else { self };
        }
        let plain = Conflict { of_voices: false, ..self.clone() };
        if plain.stands(problem) { plain } else { self }
    }
}

/// A smallest conflict, then a smallest among the tasks that are left, and so on. `found` is any conflict.
pub(super) fn smallest_sets(problem: &Problem, mut found: Conflict) -> Vec<Conflict> {
    let mut tasks: Vec<usize> = (0..problem.tasks.len()).collect();
    let mut rules: Vec<usize> = (0..problem.rules.len()).collect();
    let (mut all, mut effort) = (Vec::new(), SEARCH_EFFORT);
    loop {
        found = found.pared(problem);
        let smaller = smaller_than(found.tasks.len(), problem, &tasks, &rules, &mut effort);
        let conflict = smaller.map_or(found, |smaller| smaller.pared(problem));
        let is_free = |task: &usize| conflict.tasks.binary_search(task).is_err();
        tasks.retain(is_free);
        rules.retain(|&rule| problem.rules[rule].tasks.iter().all(is_free));
        all.push(conflict);
        match Model::settled(problem, &tasks, rules.iter().copied(), true) {
            Err(next) if all.len() < REPORTED => found = next,
            _ => return all,
        }
    }
}

/// Tries the connected sets of tasks in order of size.
fn smaller_than(
    size: usize,
    problem: &Problem,
    tasks: &[usize],
    rules: &[usize],
    effort: &mut usize,
) -> Option<Conflict> {
    let mut rules_of = vec![Vec::new(); problem.tasks.len()];
    for &rule in rules {
        problem.rules[rule].tasks.iter().for_each(|&task| rules_of[task].push(rule));
    }
    let speeches: Vec<usize> = tasks.iter().copied().filter(|&task| problem.tasks[task].voice.is_some()).collect();
    // Every two speeches of a voice are neighbours, which in a long dialogue would use up the effort on pairs.
    let speeches = if speeches.len() <= 20 { speeches } else { Vec::new() };
    let mut sets: BTreeSet<Vec<usize>> = tasks.iter().map(|&task| vec![task]).collect();
    for reached in 1..size {
        for set in &sets {
            let touching = set.iter().flat_map(|&task| &rules_of[task]).copied();
            *effort = effort.checked_sub(touching.clone().count() / 8)?;
            let inside = touching.filter(|&rule| problem.rules[rule].tasks.iter().all(|task| set.contains(task)));
            let rules = Vec::from_iter(BTreeSet::from_iter(inside));
            *effort = effort.checked_sub(rules.len())?;
            let candidate = Conflict { tasks: set.clone(), rules, of_voices: true };
            if !candidate.rules.is_empty() && candidate.stands(problem) {
                return Some(candidate);
            }
        }
        let mut larger = BTreeSet::new();
        for set in sets.iter().filter(|_| reached + 1 < size) {
            let related = set.iter().flat_map(|&task| &rules_of[task]).flat_map(|&rule| problem.rules[rule].tasks);
            let shares_voice =
                |&other: &usize| set.iter().any(|&it| problem.tasks[it].voice == problem.tasks[other].voice);
            for neighbour in related.chain(speeches.iter().copied().filter(shares_voice)) {
                if let Err(place) = set.binary_search(&neighbour) {
                    *effort = effort.checked_sub(1 + set.len() / 4)?;
                    larger.insert([&set[..place], &[neighbour], &set[place..]].concat());
                }
            }
        }
        sets = larger;
    }
    None
}

/// Keeps each rule that fits with those before it. Where voices then clash, the last rule in the clash goes.
pub(super) fn drop_rules<'a>(problem: &'a Problem, tasks: &[usize]) -> Result<(Model<'a>, Dropped), Conflict> {
    let (mut model, mut dropped) = (Model::new(problem, tasks), Vec::new());
    let mut kept = add_those_that_fit(&mut model, 0..problem.rules.len(), &mut dropped);
    for _ in 0..CLASHES {
        let Err(conflict) = voices::order(&mut model) else { return Ok((model, dropped)) };
        let conflict = conflict.pared(problem);
        let Some(&last) = conflict.rules.last() else { return Err(conflict) };
        kept.retain(|&rule| rule != last);
        dropped.push((last, conflict));
        model = Model::settled(problem, tasks, kept.iter().copied(), false)?;
    }
    model = Model::settled(problem, tasks, [], true)?;
    add_those_that_fit(&mut model, kept, &mut dropped);
    Ok((model, dropped))
}

/// Gives the rules that were added.
fn add_those_that_fit(model: &mut Model, rules: impl IntoIterator<Item = usize>, dropped: &mut Dropped) -> Vec<usize> {
    let mut kept = Vec::new();
    for rule in rules {
        match model.add_rules([rule]) {
            Ok(()) => kept.push(rule),
            // Only the first few are worth the time of a neat explanation.
            Err(conflict) if dropped.len() < 100 => dropped.push((rule, conflict.pared(model.problem))),
            Err(conflict) => dropped.push((rule, conflict)),
        }
    }
    kept
}
