//! An actions document to a plan: each action is refined on its own, then all are scheduled together.

mod animate;
mod body;
mod deferred;
mod explain;
mod open;
mod pace;
mod refine;
mod relations;
mod schedule;

use std::path::Path;
use std::sync::Arc;

use pml_assets::Origin;
use pml_budget::OverBudget;
use pml_messages::{ActionKind, Held, Id, Plan};
use pml_schema::{Action, Actions, OnError, Schedule, Slot, Span};

use crate::report::{At, Fault, Report};
use crate::{Encoded, Encoder, SpeechStream, speech};
use pace::Pace;
use refine::Refiner;

/// What the solver takes for each action while it works.
const SOLVER_BYTES: usize = 16 << 10;

/// An action that is ready to be scheduled.
#[derive(Clone)]
struct Step {
    /// As the enriched document will have it.
    action: Action,
    /// Index of its group in the document.
    group: usize,
    actor: Id,
    kind: ActionKind,
    pace: Pace,
    /// Present for a speech that is synthesised whole.
    neutral: Option<speech::Neutral>,
}

pub(crate) fn encode(encoder: &Encoder, document: &Actions, origin: &Origin, report: &mut Report) -> Option<Encoded> {
    encode_with(Refiner::new(encoder, origin, document), encoder, document, report)
}

/// With only the opening of its first long speech voiced. `None` unless the document is sure to play as it would whole.
pub(crate) fn with_streamed_speech(encoder: &Encoder, document: &Actions, origin: &Origin) -> Option<Encoded> {
    let actions = document.groups.iter().flat_map(|group| &group.actions);
    let speeches = || {
        actions
            .clone()
            .filter_map(|it| if let pml_schema::ActionKind::Speak(it) = &it.kind { Some(it.as_ref()) } else { None })
    };
    let is_plain = document.start && !document.keep && document.schedule.is_none() && !speeches().any(|it| it.open);
    if !is_plain || !speeches().any(crate::stream::is_long) {
        return None;
    }
    let (mut refiner, mut report) = (Refiner::new(encoder, origin, document), Report::new(&document.source));
    refiner.streams_long_speech = true;
    let encoded = encode_with(refiner, encoder, document, &mut report);
    encoded.filter(|_| report.messages().next().is_none())
}

fn encode_with(mut refiner: Refiner, encoder: &Encoder, document: &Actions, report: &mut Report) -> Option<Encoded> {
    report.is_lenient = document.on_error == OnError::Drop;
    let mut steps = refiner.refine(report);
    if report.is_over_budget {
        return None;
    }
    let solving = encoder.budget().reserve(SOLVER_BYTES * steps.len(), "solving the schedule");
    let _solving = report.check(solving.at(Span::default()))?;
    let times = schedule::solve(&mut steps, document.schedule.as_ref(), &refiner.left_out, report)?;
    let mut streams = std::mem::take(&mut refiner.streams);
    if streams.iter().any(|stream| stream.opening.is_some())
        && !open::is_foreseeable(&steps, &times, &refiner.left_out, report)
    {
        return None;
    }
    let open = steps.iter().enumerate().filter(|(_, step)| matches!(step.pace, Pace::Open { .. }));
    streams.iter_mut().zip(open).for_each(|(stream, (index, _))| stream.action = index);
    report.check(colour_voices(&mut steps, &times, &mut streams, encoder).at(Span::default()))?;
    let deferred = deferred::DeferredSchedule::new(&steps, document, &refiner.left_out, report);
    if report.has_failed() {
        return None;
    }
    let mut held: Held = vec![Arc::new(refiner.held)];
    if deferred.is_some() {
        held.push(report.check(encoder.store.source(&document.source))?);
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
        actions.push(pml_messages::Action { id: (*step.action.id).into(), actor: step.actor, begin_ms, dur_ms, kind });
        slots.push(Slot { action: step.action.id.clone(), begin: begin_ms, dur: dur_ms });
        if let Some(group) = &mut groups[step.group] {
            group.actions.push(step.action);
        }
    }
    let Actions { start, mode, on_error, keep, .. } = *document;
    let (id, entrances, schedule) =
        (document.id.as_str().into(), refiner.entrances.0, deferred.map(|it| Arc::new(it) as _));
    let plan = Plan { id, mode, start, keep, entrances, actions, schedule, held };
    let document = Actions {
        id: document.id.clone(),
        start,
        mode,
        on_error,
        keep,
        groups: groups.into_iter().flatten().collect(),
        schedule: streams.is_empty().then(|| Schedule { slots, ..Schedule::default() }),
        left_out: Vec::new(),
        source: document.source.clone(),
    };
    Some(Encoded { plan, document, streams })
}

/// Gives each synthesised speech the emotions that its speaker has by then.
fn colour_voices(
    steps: &mut [Step],
    times: &[Vec<u32>],
    streams: &mut [SpeechStream],
    encoder: &Encoder,
) -> Result<(), OverBudget> {
    let mut order: Vec<usize> = (0..steps.len()).collect();
    // An `<affect>` counts for a speech that begins with it.
    order.sort_by_key(|&index| {
        (&steps[index].actor, times[index][0], matches!(steps[index].kind, ActionKind::Speak(_)))
    });
    let mut felt = Vec::new();
    for own in order.chunk_by(|&a, &b| steps[a].actor == steps[b].actor) {
        let actions = own.iter().map(|&index| (times[index][0], &steps[index].kind));
        let feelings = speech::Feelings::new(encoder.feeling(&steps[own[0]].actor), actions);
        let speeches = own.iter().filter(|&&index| matches!(steps[index].kind, ActionKind::Speak(_)));
        felt.extend(
            speeches.map(|&index| (index, feelings.changes(times[index][0]..times[index][times[index].len() - 1]))),
        );
    }
    for (index, changes) in felt {
        if let Step { kind: ActionKind::Speak(spoken), neutral: Some(neutral), .. } = &mut steps[index] {
            if let Some(sound) = neutral.coloured(&changes, 0, encoder.budget())? {
                Arc::make_mut(spoken).sound = sound;
            }
        } else if let Some(stream) = streams.iter_mut().find(|stream| stream.action == index) {
            stream.feel(changes)?;
        }
    }
    Ok(())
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
    let Some(audio) = speak.audio.as_mut().filter(|_| step.neutral.is_some() && !spoken.sound.samples.is_empty())
    else {
        return;
    };
    match speech::save(&spoken.sound, folder, &format!("{document}-{}", step.action.id)) {
        Ok(path) => audio.src = Some(path.display().to_string().into()),
        Err(cause) => {
            report.error(Fault::new(step.action.at, format_args!("cannot write to {}: {cause}", folder.display())))
        }
    }
}
