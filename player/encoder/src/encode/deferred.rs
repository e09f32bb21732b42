//! A schedule that is solved again, once the lengths of its body actions or of its open speeches are known.

use std::fmt;
use std::sync::Arc;

use pml_messages::{Action, OpenSchedule, Standing};
use pml_schema::{Actions, Diagnostic, Schedule, Source};

use super::open::Resumed;
use super::{Pace, Step, schedule, timed};
use crate::ACTION_DROPPED;
use crate::report::{Fault, Report};
use crate::table::Table;

/// Each is planned when its document starts, while other documents wait.
const BODY_ACTIONS: usize = 200;

/// A document's refined actions, kept for solving again.
pub(super) struct DeferredSchedule {
    pub steps: Vec<Step>,
    pub given: Option<Schedule>,
    pub left_out: Table<()>,
    source: Source,
    is_lenient: bool,
    /// What the first solution has reported.
    pub said: Vec<String>,
}

impl DeferredSchedule {
    /// `None` if there is no body action and no open speech.
    pub fn new(
        steps: &[Step],
        document: &Actions,
        left_out: &Table<()>,
        report: &mut Report,
    ) -> Option<DeferredSchedule> {
        let bodies = || steps.iter().filter(|step| matches!(step.pace, Pace::Body(..)));
        steps.iter().find(|step| matches!(step.pace, Pace::Body(..) | Pace::Open { .. }))?;
        if let Some(step) = bodies().nth(BODY_ACTIONS) {
            report.error(Fault::new(
                step.action.at,
                format_args!("over the limit of {BODY_ACTIONS} body actions a document"),
            ));
        }
        Some(DeferredSchedule {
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

impl fmt::Debug for DeferredSchedule {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("DeferredSchedule").field("steps", &self.steps.len()).finish_non_exhaustive()
    }
}

impl OpenSchedule for DeferredSchedule {
    fn solve(&self, lengths: &[Option<u32>]) -> Result<(Vec<Action>, Vec<Diagnostic>), Vec<Diagnostic>> {
        let (mut steps, mut report) = (self.steps.clone(), self.report());
        for (step, length) in steps.iter_mut().zip(lengths) {
            if let Pace::Body(pace) = &mut step.pace {
                pace.dur = *length;
            }
        }
        let times = schedule::solve(&mut steps, self.given.as_ref(), &self.left_out, &mut report);
        let mut outcome = report.finish(times);
        outcome.diagnostics.retain(|it| !self.said.contains(&it.message));
        let Some(times) = outcome.value else { return Err(outcome.diagnostics) };
        let action = |(step, times): (Step, Vec<u32>)| Action {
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

    fn resume(self: Arc<Self>, standing: Standing) -> Arc<dyn OpenSchedule> {
        Arc::new(Resumed { deferred: self, standing })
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
        if self.is_lenient { error.tolerated(ACTION_DROPPED) } else { error }
    }

    fn warning(&self, action: usize, text: &str) -> Diagnostic {
        Diagnostic::warning(&self.source, self.steps[action].action.at, text)
    }
}
