//! The schedule of a document with open speech, which is solved again whenever more of that speech is known.
//!
//! It is solved twice, with two different guesses at what is unknown. A time that is the same in both does not
//! depend on the guess, so it can be played.

use std::sync::Arc;

use pml_messages::{Action, ActionKind, Known, OpenSchedule, Standing, UNKNOWN_MS};
use pml_motion::{Movement, Phases};
use pml_schema::{Diagnostic, limits};

use super::deferred::DeferredSchedule;
use super::pace::{Moment, Pace};
use super::relations::{Statement, StatementKind};
use super::{Step, schedule, timed};
use crate::report::Report;
use crate::table::Table;

/// How much longer a speech may go on. No synthesised one is longer than the first.
const GUESSES_MS: [u32; 2] = [3_600_000, 3_601_000];

/// By then the rest of a long speech has been voiced.
const SOON_MS: u32 = 2000;

type Solved = (Vec<Step>, Vec<Vec<u32>>, Vec<Diagnostic>);

#[derive(Debug)]
pub(super) struct Resumed {
    pub deferred: Arc<DeferredSchedule>,
    pub standing: Standing,
}

impl Resumed {
    fn is_open(&self, index: usize) -> bool {
        matches!(self.deferred.steps[index].pace, Pace::Open { .. })
    }

    fn is_guesswork(&self) -> bool {
        self.standing.actions.iter().enumerate().any(|(index, known)| {
            matches!(known, Known::Speech { dur_ms: UNKNOWN_MS, .. } | Known::Placed { dur_ms: UNKNOWN_MS, .. })
                && self.is_open(index)
        })
    }

    /// What has happened comes first, so that a relation which it rules out is dropped.
    fn attempt(&self, lengths: &[Option<u32>], guess_ms: u32) -> Result<Solved, Vec<Diagnostic>> {
        let (mut steps, now_ms, mut facts) = (self.deferred.steps.clone(), self.standing.now_ms, Vec::new());
        let or_guess = |ms: u32, from_ms: u32| if ms == UNKNOWN_MS { from_ms + guess_ms } else { ms };
        for (index, (step, known)) in steps.iter_mut().zip(&self.standing.actions).enumerate() {
            let at = step.action.at;
            let mut state = |kind| facts.push(Statement { step: index, other: index, kind, at });
            match *known {
                Known::Nothing => state(StatementKind::From(Moment::Start, now_ms)),
                Known::Speech { from_ms, .. } => state(StatementKind::From(Moment::Start, or_guess(from_ms, now_ms))),
                Known::Placed { begin_ms, dur_ms: UNKNOWN_MS } => {
                    state(StatementKind::Begin(begin_ms));
                    state(StatementKind::From(Moment::End, now_ms));
                }
                Known::Placed { begin_ms, dur_ms } => state(StatementKind::Slot { begin: begin_ms, dur: dur_ms }),
            }
            match (&mut step.pace, *known) {
                (Pace::Open { dur, .. }, Known::Speech { dur_ms, .. }) => *dur = Some(or_guess(dur_ms, 0)),
                (Pace::Open { dur, .. }, Known::Placed { begin_ms, dur_ms }) => {
                    *dur = Some(or_guess(dur_ms, now_ms.saturating_sub(begin_ms)));
                }
                (Pace::Body(pace), Known::Nothing) => pace.dur = lengths.get(index).copied().flatten(),
                _ => {}
            }
        }
        facts.sort_by_key(|fact| matches!(fact.kind, StatementKind::From(..)));
        let mut report = self.deferred.report();
        report.is_lenient = true;
        let times = schedule::solve_under(
            &facts,
            &mut steps,
            self.deferred.given.as_ref(),
            &self.deferred.left_out,
            &mut report,
        );
        let mut outcome = report.finish(times);
        outcome.diagnostics.retain(|it| !self.deferred.said.contains(&it.message));
        match outcome.value {
            Some(times) => Ok((steps, times, outcome.diagnostics)),
            None => Err(outcome.diagnostics),
        }
    }
}

impl OpenSchedule for Resumed {
    fn solve(&self, lengths: &[Option<u32>]) -> Result<(Vec<Action>, Vec<Diagnostic>), Vec<Diagnostic>> {
        let (steps, times, mut warnings) = self.attempt(lengths, GUESSES_MS[0])?;
        let mut other_times = times.clone();
        if self.is_guesswork() {
            other_times = self.attempt(lengths, GUESSES_MS[1])?.1;
            warnings.clear();
        }
        let now_ms = self.standing.now_ms;
        let action = |(index, step): (usize, Step)| {
            let (times, other) = (&times[index], &other_times[index]);
            let (begin_ms, end_ms) = (times[0].max(now_ms), times[times.len() - 1].max(now_ms));
            let dur_ms = if times.last() == other.last() { end_ms - begin_ms } else { UNKNOWN_MS };
            let (begin_ms, dur_ms, kind) = match self.standing.actions[index] {
                Known::Placed { .. } => (begin_ms - now_ms, dur_ms, ActionKind::Pause),
                _ if times[0] != other[0] => (UNKNOWN_MS, UNKNOWN_MS, ActionKind::Pause),
                _ if dur_ms == UNKNOWN_MS => {
                    (begin_ms - now_ms, dur_ms, lingering(timed(step.kind, &step.pace, times)))
                }
                _ => (begin_ms - now_ms, dur_ms, timed(step.kind, &step.pace, times)),
            };
            Action { id: (*step.action.id).into(), actor: step.actor, begin_ms, dur_ms, kind }
        };
        Ok((steps.into_iter().enumerate().map(action).collect(), warnings))
    }

    fn is_fixed(&self, action: usize) -> bool {
        self.deferred.is_fixed(action)
    }

    fn is_pliant(&self, action: usize) -> bool {
        self.deferred.is_pliant(action)
    }

    fn fault(&self, action: usize, reason: &str) -> Diagnostic {
        self.deferred.fault(action, reason)
    }

    fn warning(&self, action: usize, text: &str) -> Diagnostic {
        self.deferred.warning(action, text)
    }

    fn open_speeches(&self) -> Vec<usize> {
        Vec::new()
    }

    fn resume(self: Arc<Self>, standing: Standing) -> Arc<dyn OpenSchedule> {
        self.deferred.clone().resume(standing)
    }
}

/// Whether a long speech may play as an open one. `times` are those with the least that it can last: what would be
/// played at once must be the same there, and what would wait for its length must not be due soon.
pub(super) fn is_foreseeable(steps: &[Step], times: &[Vec<u32>], left_out: &Table<()>, report: &mut Report) -> bool {
    let solved = GUESSES_MS.map(|guess_ms| {
        let mut steps = steps.to_vec();
        for step in &mut steps {
            if let Pace::Open { dur, .. } = &mut step.pace {
                *dur = Some(guess_ms);
            }
        }
        schedule::solve(&mut steps, None, left_out, report)
    });
    let [Some(first), Some(second)] = solved else { return false };
    (0..steps.len()).all(|index| {
        let (step, least, first, second) = (&steps[index], &times[index], &first[index], &second[index]);
        let stretches_evenly =
            matches!(&step.kind, ActionKind::Animate(it, _) if matches!(it.movement, Movement::Clip(_)));
        let mut joints = least.iter().zip(first.iter().zip(second));
        !matches!(step.pace, Pace::Body(..))
            && (first[0] != second[0] || first == second || !stretches_evenly)
            && joints.all(|(least, (first, second))| if first == second { least == first } else { *least >= SOON_MS })
    })
}

/// An animation that lasts as long as a speech holds for as long as any can last. A clip stretches evenly, and would
/// stand still. So it plays once, and holds its last frame.
fn lingering(mut kind: ActionKind) -> ActionKind {
    if let ActionKind::Animate(animation, _) = &mut kind {
        let own = animation.phases;
        let phases = if own.stroke_end == own.end { animation.natural_phases() } else { own };
        let relax = own.relax.max(limits::STREAM_MILLISECONDS);
        animation.phases = Phases { relax, end: relax + (own.end - own.relax), ..phases };
    }
    kind
}
