//! Body actions. Their lengths depend on where the character is, so the schedule is solved again at the start.

use std::fmt;

use pml_model::{ActionKind, OpenSchedule};
use pml_schema::{Actions, BodyAction, Diagnostic, Name, Schedule, Source, Span};

use super::{Pace, Step, schedule, timed};
use crate::catalog::{Actor, Catalog, Defined, Entrances};
use crate::report::{Fault, Report, Result};
use crate::table::Table;

/// Each is planned when its document starts, while other documents wait.
const LIMIT: usize = 200;

pub(super) fn refine(
    kind: BodyAction,
    target: Option<&Name>,
    actor: &Actor,
    at: Span,
    catalog: &Catalog,
    entrances: &mut Entrances,
) -> Result<(ActionKind, Pace)> {
    if !actor.is_humanoid() {
        return Err(Fault::new(
            at,
            format_args!("`<{kind}>` needs a humanoid, and the model of `{}` is none", actor.id),
        ));
    }
    let is_blow = matches!(kind, BodyAction::Push | BodyAction::Sweep);
    let pace = Pace::Body(None, is_blow.then_some(pml_motion::FOLLOW_THROUGH_MS));
    let Some(name) = target else { return Ok((ActionKind::Body(kind, None), pace)) };
    let target = catalog.target(name, entrances)?;
    let defined = match &target {
        pml_model::Target::Element(id) if *id == actor.id => {
            return Err(Fault::new(name.at, format_args!("`{id}` cannot be the target of its own `<{kind}>`")));
        }
        pml_model::Target::Element(_) => catalog.element(name, entrances)?.1,
        pml_model::Target::ActiveCamera => Defined::Camera,
        pml_model::Target::Point(_) => Defined::Target,
    };
    let needed = match (kind, &defined) {
        (BodyAction::Push, Defined::Character(_)) => None,
        (BodyAction::Push, _) => Some("a character"),
        (BodyAction::Walk | BodyAction::Turn | BodyAction::Stand, _) | (_, Defined::Object(_)) => None,
        (BodyAction::PickUp | BodyAction::Sweep, _) => Some("an object"),
        (_, Defined::Target) => None,
        _ => Some("an object or a point"),
    };
    match needed {
        Some(needed) => {
            Err(Fault::new(name.at, format_args!("`<{kind}>` needs {needed}, and `{name}` is {}", defined.noun())))
        }
        None => Ok((ActionKind::Body(kind, Some(target)), pace)),
    }
}

/// A document's refined actions, kept for solving again.
pub(super) struct Kept {
    pub steps: Vec<Step>,
    pub given: Option<Schedule>,
    pub left_out: Table<()>,
    source: Source,
    is_lenient: bool,
    /// What the first solution has reported.
    pub said: Vec<String>,
}

impl Kept {
    /// `None` if there is no body action and no open speech.
    pub fn new(steps: &[Step], document: &Actions, left_out: &Table<()>, report: &mut Report) -> Option<Kept> {
        let bodies = || steps.iter().filter(|step| matches!(step.pace, Pace::Body(..)));
        steps.iter().find(|step| matches!(step.pace, Pace::Body(..) | Pace::Open { .. }))?;
        if let Some(step) = bodies().nth(LIMIT) {
            report.error(Fault::new(step.action.at, format_args!("over the limit of {LIMIT} body actions a document")));
        }
        Some(Kept {
            steps: steps.to_vec(),
            given: document.schedule.clone(),
            left_out: left_out.clone(),
            source: document.source.clone(),
            is_lenient: report.is_lenient,
            said: report.messages().map(str::to_owned).collect(),
        })
    }

    pub fn report(&self) -> Report<'_> {
        let mut report = Report::new(&self.source);
        report.is_lenient = self.is_lenient;
        report
    }
}

impl fmt::Debug for Kept {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Kept").field("steps", &self.steps.len()).finish_non_exhaustive()
    }
}

impl OpenSchedule for Kept {
    fn solve(
        &self,
        lengths: &[Option<u32>],
    ) -> std::result::Result<(Vec<pml_model::Action>, Vec<Diagnostic>), Vec<Diagnostic>> {
        let (mut steps, mut report) = (self.steps.clone(), self.report());
        for (step, length) in steps.iter_mut().zip(lengths) {
            if let Pace::Body(own, _) = &mut step.pace {
                *own = *length;
            }
        }
        let times = schedule::solve(&mut steps, self.given.as_ref(), &self.left_out, &mut report);
        let mut outcome = report.finish(times);
        outcome.diagnostics.retain(|it| !self.said.contains(&it.message));
        let Some(times) = outcome.value else { return Err(outcome.diagnostics) };
        let action = |(step, times): (Step, Vec<u32>)| pml_model::Action {
            id: (*step.action.id).into(),
            actor: step.actor,
            begin_ms: times[0],
            dur_ms: times[times.len() - 1] - times[0],
            kind: timed(step.kind, &step.pace, &times),
        };
        Ok((steps.into_iter().zip(times).map(action).collect(), outcome.diagnostics))
    }

    fn open_speeches(&self) -> Vec<usize> {
        (0..self.steps.len()).filter(|&index| matches!(self.steps[index].pace, Pace::Open { .. })).collect()
    }

    fn resume(self: std::sync::Arc<Self>, standing: pml_model::Standing) -> std::sync::Arc<dyn OpenSchedule> {
        std::sync::Arc::new(super::open::Resumed { kept: self, standing })
    }

    fn is_fixed(&self, action: usize) -> bool {
        let id = &self.steps[action].action.id;
        self.given.iter().flat_map(|given| &given.slots).any(|slot| slot.action.eq_ignore_ascii_case(id))
    }

    fn is_pliant(&self, action: usize) -> bool {
        self.steps[action].action.pliant
    }

    fn fault(&self, action: usize, reason: &str) -> Diagnostic {
        let error = Diagnostic::error(&self.source, self.steps[action].action.at, reason);
        if self.is_lenient { error.tolerated("the action is dropped") } else { error }
    }

    fn warning(&self, action: usize, text: &str) -> Diagnostic {
        Diagnostic::warning(&self.source, self.steps[action].action.at, text)
    }
}
