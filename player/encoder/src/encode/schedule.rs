//! Puts the refined actions and their relations to the solver.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::ptr;

use pml_messages::{Id, UNKNOWN_MS};
use pml_schema::{Bound, Schedule, Span, limits};

use super::pace::{Moment, Pace};
use super::relations::{Directory, Order, Place, Statement, StatementKind};
use super::{Step, explain};
use crate::report::{Fault, Report};
use crate::table::Table;
use crate::timing::{Failure, Length, Point, Precedence, Problem, Rule, STRANDS, Solution, Task};

/// For each step, the times of its begin, its inner joints and its end. The relations that are dropped leave `steps`.
pub(super) fn solve(
    steps: &mut [Step],
    given: Option<&Schedule>,
    left_out: &Table<()>,
    report: &mut Report,
) -> Option<Vec<Vec<u32>>> {
    solve_under(&[], steps, given, left_out, report)
}

/// `facts` come before all that the document says.
pub(super) fn solve_under(
    facts: &[Statement],
    steps: &mut [Step],
    given: Option<&Schedule>,
    left_out: &Table<()>,
    report: &mut Report,
) -> Option<Vec<Vec<u32>>> {
    let directory = Directory { steps: steps.iter().map(|step| &*step.action.id).zip(0..).collect(), left_out };
    let stated = directory.statements(steps, report);
    let slots = given.map(|given| slots(given, &directory, steps, report)).unwrap_or_default();
    let mut scheduled = vec![None; steps.len()];
    for slot in &slots {
        if let StatementKind::Slot { dur, .. } = slot.kind {
            scheduled[slot.step] = Some(dur);
        }
    }
    // A schedule overrules the relations between its actions, but it does not say where in a gesture the stroke falls.
    let is_open = |it: &&Statement| scheduled[it.step].is_none() || scheduled[it.other].is_none();
    let places_phase = |it: &&Statement| {
        matches!(
            it.kind,
            StatementKind::Sync { own: Moment::Phase(_), .. }
                | StatementKind::Sync { other: Some(Moment::Phase(_)), .. }
        )
    };
    let mut binding: Vec<&Statement> = facts.iter().chain(&slots).chain(stated.iter().filter(is_open)).collect();
    let needed = binding.len();
    binding.extend(stated.iter().filter(|it| !is_open(it)).filter(places_phase));
    let attempt = |binding: &[&Statement], stretches: bool, is_lenient: bool| {
        solve_pliantly(steps, is_lenient, |is_bent| problem(steps, is_bent, &scheduled, stretches, binding))
    };
    let (result, problem) = match (binding.len() > needed).then(|| attempt(&binding, true, false)) {
        Some(solved @ (Ok(_), _)) => solved,
        _ => attempt(&binding[..needed], false, report.is_lenient),
    };

    let Solution { times, dropped } = match result {
        Ok(solution) => solution,
        Err(Failure::Conflicts(conflicts)) => {
            conflicts.iter().for_each(|it| report.error(explain::conflict(it, None, &problem, steps, &binding)));
            return None;
        }
        Err(Failure::Interlocked(tasks)) => {
            let [first, last] = tasks.map(|task| &steps[task].action);
            let message = format!(
                "from `{}` to `{}`, more than the limit of {STRANDS} lengths and relations would have to give way together",
                first.id, last.id
            );
            report.error(Fault::new(last.at, message).with_help("give these actions a `dur`, or split the document"));
            return None;
        }
        Err(Failure::Solver(cause)) => {
            report.error(Fault::new(Span::default(), format_args!("the solver failed: {cause}")));
            return None;
        }
    };
    for (rule, conflict) in &dropped {
        let outcome = format!("{} is dropped", explain::statement(binding[*rule], steps));
        report.drop_or_fail(explain::conflict(conflict, Some(*rule), &problem, steps, &binding), &outcome);
    }
    if report.is_lenient {
        let gone: HashSet<*const Statement> = dropped.iter().map(|(rule, _)| ptr::from_ref(binding[*rule])).collect();
        keep_only(steps, stated.iter().filter(|it| !gone.contains(&ptr::from_ref(*it))));
    }
    // Once a document plays, its streamed sound may take it past the limit.
    let latest_ms = if facts.is_empty() { limits::MILLISECONDS } else { UNKNOWN_MS - 1 };
    if let Some(late) = times.iter().position(|it| it.last().is_some_and(|&end| end > latest_ms.into())) {
        let action = &steps[late].action;
        report.error(Fault::new(action.at, format_args!("`{}` would end past the limit of 24 hours", action.id)));
        return None;
    }
    Some(times.into_iter().map(|joints| joints.into_iter().map(|ms| ms as u32).collect()).collect())
}

/// Lifts the limits on the length of each pliant step that is in a conflict, until there is none or that is no help.
/// `pose` is told which steps those are.
fn solve_pliantly(
    steps: &[Step],
    is_lenient: bool,
    pose: impl Fn(&[bool]) -> Problem,
) -> (Result<Solution, Failure>, Problem) {
    /// Each round finds only a few conflicts. After so many, every pliant step gives way.
    const ROUNDS: usize = 4;
    let mut is_bent = vec![false; steps.len()];
    for round in 0..ROUNDS {
        let problem = pose(&is_bent);
        let can_bend = |&step: &usize| steps[step].action.pliant && !is_bent[step];
        if !(0..steps.len()).any(|step| can_bend(&step)) {
            break;
        }
        let result = problem.solve(false);
        let Err(Failure::Conflicts(conflicts)) = &result else { return (result, problem) };
        let mut bending: Vec<usize> =
            conflicts.iter().flat_map(|it| it.tasks.iter().copied()).filter(can_bend).collect();
        if bending.is_empty() && !is_lenient {
            return (result, problem);
        } else if bending.is_empty() || round + 1 == ROUNDS {
            bending = (0..steps.len()).filter(can_bend).collect();
        }
        bending.into_iter().for_each(|step| is_bent[step] = true);
    }
    let problem = pose(&is_bent);
    (problem.solve(is_lenient), problem)
}

fn slots(given: &Schedule, directory: &Directory, steps: &[Step], report: &mut Report) -> Vec<Statement> {
    let (mut all, mut is_taken) = (Vec::new(), vec![false; steps.len()]);
    for slot in &given.slots {
        let (name, at) = (&slot.action, slot.action.at);
        match directory.find(name) {
            Ok(Some(step)) if matches!(steps[step].pace, Pace::Open { .. }) => {
                let fault =
                    Fault::new(at, format_args!("`{name}` is an open speech, whose length no schedule can know"));
                report.drop_or_fail(fault, "its place in the schedule is dropped");
            }
            Ok(Some(step)) if std::mem::replace(&mut is_taken[step], true) => {
                report
                    .drop_or_fail(Fault::new(at, format_args!("`{name}` is scheduled twice")), "the first time holds");
            }
            Ok(Some(step)) => {
                if let Pace::Speech { dur, .. } = steps[step].pace
                    && dur > slot.dur
                {
                    let message =
                        format!("`{name}` takes {dur} ms to say, so the schedule's {} ms cut it short", slot.dur);
                    report.warn(Fault::new(at, message).with_help("remove the schedule to have it worked out again"));
                }
                all.push(Statement {
                    step,
                    other: step,
                    kind: StatementKind::Slot { begin: slot.begin, dur: slot.dur },
                    at,
                });
            }
            Ok(None) => {}
            Err(fault) => report.drop_or_fail(fault, "its place in the schedule is dropped"),
        }
    }
    all
}

/// A scheduled step has exactly its scheduled length. With `stretches`, its inner joints may still move.
fn problem(
    steps: &[Step],
    is_bent: &[bool],
    scheduled: &[Option<u32>],
    stretches: bool,
    statements: &[&Statement],
) -> Problem {
    // A character has one voice, and one body.
    let mut speakers: Vec<(&Id, bool)> = Vec::new();
    let mut problem = Problem::default();
    for ((step, scheduled), is_bent) in steps.iter().zip(scheduled).zip(is_bent) {
        let length = match (if *is_bent { step.pace.bent_length() } else { step.pace.length() }, scheduled) {
            (Length::Elastic { segments, min }, Some(_)) if stretches && segments.len() > 1 => {
                Length::Elastic { segments, min }
            }
            (_, Some(dur)) => Length::Rigid(*dur),
            (length, None) => length,
        };
        let voice = matches!(step.pace, Pace::Speech { .. } | Pace::Open { .. } | Pace::Body(..)).then(|| {
            let own = (&step.actor, matches!(step.pace, Pace::Body(..)));
            speakers.iter().position(|speaker| *speaker == own).unwrap_or_else(|| {
                speakers.push(own);
                speakers.len() - 1
            })
        });
        problem.tasks.push(Task { length, voice });
    }
    slacken(&mut problem, steps, statements);
    let point = |(task, moment): Place| {
        let (joint, offset) = steps[task].pace.place(moment, &problem.tasks[task].length);
        Point { task, joint, offset }
    };
    let rule = |statement: &&Statement| {
        let mut links = Vec::new();
        for order in statement.orders() {
            match order {
                Order::Before(first, second) => {
                    links.push(Precedence { earlier: Some(point(first)), later: Some(point(second)), gap: 1 });
                }
                Order::From(place, gap) => links.push(Precedence { earlier: None, later: Some(point(place)), gap }),
                Order::Apart(first, second, gap) => {
                    links.push(Precedence { earlier: first.map(point), later: second.map(point), gap });
                }
                Order::Tie(first, second, gap) => links.extend(Precedence::tie(point(second), first.map(point), gap)),
            }
        }
        Rule { tasks: [statement.step, statement.other], links }
    };
    let rules = statements.iter().map(rule).collect();
    Problem { rules, ..problem }
}

/// Between the points that a pliant step ties down itself, its length is whatever those ties make it.
fn slacken(problem: &mut Problem, steps: &[Step], statements: &[&Statement]) {
    let mut tied: BTreeMap<usize, Range<usize>> = BTreeMap::new();
    for &&Statement { step, kind, .. } in statements.iter().filter(|it| steps[it.step].action.pliant) {
        let moments = match kind {
            StatementKind::Begin(_) => [Moment::Start; 2],
            StatementKind::Sync { own, bound: Bound::At, .. } => [own; 2],
            StatementKind::Slot { .. } => [Moment::Start, Moment::End],
            _ => continue,
        };
        let [first, last] = moments.map(|moment| steps[step].pace.place(moment, &problem.tasks[step].length).0);
        let joints = tied.entry(step).or_insert(first..last);
        *joints = joints.start.min(first)..joints.end.max(last);
    }
    tied.into_iter().for_each(|(step, joints)| steps[step].pace.slacken(&mut problem.tasks[step].length, joints));
}

/// Leaves the actions with only these of their statements.
fn keep_only<'a>(steps: &mut [Step], kept: impl Iterator<Item = &'a Statement>) {
    let take = |step: &mut Step| {
        step.action.begin = None;
        (std::mem::take(&mut step.action.aligns), std::mem::take(&mut step.action.syncs))
    };
    let written: Vec<_> = steps.iter_mut().map(take).collect();
    for statement in kept {
        let (action, (aligns, syncs)) = (&mut steps[statement.step].action, &written[statement.step]);
        match statement.kind {
            StatementKind::Begin(begin) => action.begin = Some(begin),
            StatementKind::Align(index, _) => action.aligns.push(aligns[index].clone()),
            StatementKind::Sync { index, .. } => action.syncs.push(syncs[index].clone()),
            StatementKind::Slot { .. } | StatementKind::From(..) => {}
        }
    }
}
