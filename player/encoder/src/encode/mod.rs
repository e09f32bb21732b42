//! An actions document to a plan: each action is refined on its own, then all are scheduled together.

mod animate;
mod explain;
mod pace;
mod refine;
mod relations;
mod schedule;

use std::path::Path;
use std::sync::Arc;

use pml_assets::Origin;
use pml_model::{ActionKind, Id, Plan};
use pml_schema::{Action, Actions, OnError, Schedule, Slot};
pub(crate) use refine::supported_amounts;

use crate::report::{Fault, Report};
use crate::{Encoded, Encoder, speech};
use pace::Pace;
use refine::Refiner;

/// An action that is ready to be scheduled.
struct Step {
    /// As the enriched document will have it.
    action: Action,
    /// Index of its group in the document.
    group: usize,
    actor: Id,
    kind: ActionKind,
    pace: Pace,
    is_synthesised: bool,
}

pub(crate) fn encode(encoder: &Encoder, document: &Actions, origin: &Origin, report: &mut Report) -> Option<Encoded> {
    report.is_lenient = document.on_error == OnError::Drop;
    let mut refiner = Refiner::new(encoder, origin, document);
    let mut steps = refiner.refine(report);
    let times = schedule::solve(&mut steps, document.schedule.as_ref(), &refiner.left_out, report)?;
    if report.has_failed() {
        return None;
    }
    // What is left of an unreadable document is encoded only for its errors.
    let is_whole = report.is_lenient || document.left_out.is_empty();
    if let Some(folder) = encoder.audio_dir.as_deref().filter(|_| is_whole) {
        steps.iter_mut().for_each(|step| save_sound(step, &document.id, folder, report));
    }

    let mut groups = refiner.groups;
    let (mut actions, mut slots) = (Vec::new(), Vec::new());
    for (step, times) in steps.into_iter().zip(times) {
        let (begin_ms, dur_ms) = (times[0], times[times.len() - 1] - times[0]);
        let kind = timed(step.kind, &step.pace, &times);
        actions.push(pml_model::Action { id: (*step.action.id).into(), actor: step.actor, begin_ms, dur_ms, kind });
        slots.push(Slot { action: step.action.id.clone(), begin: begin_ms, dur: dur_ms });
        if let Some(group) = &mut groups[step.group] {
            group.actions.push(step.action);
        }
    }
    let Actions { start, mode, on_error, keep, .. } = *document;
    let plan = Plan { id: document.id.as_str().into(), mode, start, keep, entrances: refiner.entrances.0, actions };
    let document = Actions {
        id: document.id.clone(),
        start,
        mode,
        on_error,
        keep,
        groups: groups.into_iter().flatten().collect(),
        schedule: Some(Schedule { slots, ..Schedule::default() }),
        left_out: Vec::new(),
        source: document.source.clone(),
    };
    Some(Encoded { plan, document })
}

/// Fits what plays to the times of its joints.
fn timed(mut kind: ActionKind, pace: &Pace, times: &[u32]) -> ActionKind {
    let dur = times[times.len() - 1] - times[0];
    match (&mut kind, pace) {
        (ActionKind::Animate(animation, _), Pace::Animation(pace)) => animation.phases = pace.phases(times),
        (ActionKind::Speak(spoken), Pace::Speech { dur: whole, .. }) if dur < *whole => {
            speech::cut(Arc::make_mut(spoken), dur);
        }
        _ => {}
    }
    kind
}

fn save_sound(step: &mut Step, document: &str, folder: &Path, report: &mut Report) {
    let (ActionKind::Speak(spoken), pml_schema::ActionKind::Speak(speak)) = (&step.kind, &mut step.action.kind) else {
        return;
    };
    let Some(audio) = speak.audio.as_mut().filter(|_| step.is_synthesised && !spoken.sound.samples.is_empty()) else {
        return;
    };
    match speech::save(&spoken.sound, folder, &format!("{document}-{}", step.action.id)) {
        Ok(path) => audio.src = Some(path.display().to_string().into()),
        Err(cause) => {
            report.error(Fault::new(step.action.at, format_args!("cannot write to {}: {cause}", folder.display())))
        }
    }
}
