//! Says why some actions cannot be scheduled, so that their sender knows what to change.

use pml_schema::{Bound, SyncPoint};

use super::Step;
use super::relations::{Statement, StatementKind};
use crate::report::Fault;
use crate::timing::{Conflict, Length, Problem};

/// Of a longer conflict, only so many actions and relations are named.
const NAMED: usize = 40;

/// Points at the rule `blamed`, or else at the last in the conflict.
pub(super) fn conflict(
    conflict: &Conflict,
    blamed: Option<usize>,
    problem: &Problem,
    steps: &[Step],
    statements: &[&Statement],
) -> Fault {
    let actions = list(&conflict.tasks, |task| {
        let action = &steps[task].action;
        format!("`{}` ({}, {})", action.id, action.kind.element(), length(&problem.tasks[task].length))
    });
    let mut demands = list(&conflict.rules, |rule| statement(statements[rule], steps));
    if conflict.of_voices {
        let moves = conflict.tasks.iter().any(|&task| matches!(steps[task].pace, super::Pace::Body(..)));
        demands.push_str(", with each character saying one thing at a time");
        demands.push_str(if moves { " and doing one body action at a time" } else { "" });
    }
    let at = blamed.or(conflict.rules.last().copied()).map(|rule| statements[rule].at).unwrap_or_default();
    let fault = Fault::new(at, format_args!("no schedule for {actions} can have {demands}"));
    if blamed.is_some() { fault } else { fault.with_help("change or remove one of these relations or durations") }
}

pub(super) fn statement(it: &Statement, steps: &[Step]) -> String {
    let (action, other) = (&steps[it.step].action, &steps[it.other].action.id);
    let id = &action.id;
    match it.kind {
        StatementKind::Begin(begin) => format!("`{id}` beginning at {begin} ms"),
        StatementKind::From(_, ms) => format!("`{id}` waiting until {ms} ms"),
        StatementKind::Slot { begin, dur } => format!("`{id}` scheduled at {begin} ms for {dur} ms"),
        StatementKind::Align(_, relation) => format!("`{id}` {relation} `{other}`"),
        StatementKind::Sync { index, offset, .. } => {
            let SyncPoint { point, to, bound, .. } = &action.syncs[index];
            let bound = match bound {
                Bound::At => "at",
                Bound::NotBefore => "no earlier than",
                Bound::NotAfter => "no later than",
            };
            match offset {
                _ if to.is_empty() => format!("`{id}:{point}` {bound} {offset} ms"),
                0 => format!("`{id}:{point}` {bound} `{to}`"),
                _ => format!("`{id}:{point}` {bound} `{to}` {offset:+} ms"),
            }
        }
    }
}

fn length(length: &Length) -> String {
    match length {
        Length::Rigid(dur) => format!("{dur} ms"),
        Length::Elastic { min, .. } => format!("at least {min} ms"),
    }
}

fn list(indices: &[usize], describe: impl Fn(usize) -> String) -> String {
    let mut items: Vec<String> = indices.iter().copied().take(NAMED).map(describe).collect();
    let last = if indices.len() > NAMED { Some(format!("{} more", indices.len() - NAMED)) } else { items.pop() };
    let last = last.unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}
