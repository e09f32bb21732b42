//! One start of one document: waiting, then playing.

use std::ops::Range;
use std::sync::Arc;

use pml_model::{Action, ActionKind, ClientId, EventKind, Id, Plan, Point, Speech};

pub(super) struct Run {
    /// Counts up in order of arrival.
    pub number: u64,
    /// Whose document it is.
    pub owner: ClientId,
    /// Who started it, and gets its events.
    pub client: ClientId,
    pub plan: Arc<Plan>,
    /// Whom its mode is about: its characters, or its objects if it has no character.
    pub subjects: Vec<Id>,
    /// Who speaks when, from the document's start, in order.
    pub turns: Vec<(Id, Range<f64>)>,
    /// `None` while it waits.
    pub start_ms: Option<f64>,
    /// What is still to be reported, with its time from the start; the next one last.
    moments: Vec<(u32, EventKind)>,
}

impl Run {
    pub fn new(number: u64, owner: ClientId, client: ClientId, plan: Arc<Plan>, subjects: Vec<Id>) -> Self {
        let mut turns: Vec<_> = speeches(&plan)
            .filter(|(action, _)| action.dur_ms > 0)
            .map(|(action, _)| (action.actor.clone(), f64::from(action.begin_ms)..f64::from(action.end_ms())))
            .collect();
        turns.sort_by(|(_, a), (_, b)| a.start.total_cmp(&b.start));
        Self { number, owner, client, plan, subjects, turns, start_ms: None, moments: Vec::new() }
    }

    pub fn start(&mut self, start_ms: f64) {
        self.start_ms = Some(start_ms);
        // At one time, what ends is reported before what starts.
        let mut points = Vec::new();
        for action in &self.plan.actions {
            let mut add = |time_ms: u32, point| {
                let time_ms = time_ms.min(action.dur_ms);
                points.push((action.begin_ms.saturating_add(time_ms), time_ms == 0, action.id.clone(), point));
            };
            add(0, Point::Start);
            if let ActionKind::Speak(speech) = &action.kind {
                speech.marks.iter().for_each(|mark| add(mark.time_ms, Point::Mark(mark.id.clone())));
                for (number, word) in (1..).zip(&speech.words) {
                    let text = speech.text.get(word.span.clone()).unwrap_or_default().into();
                    add(word.begin_ms, Point::Word { number, text });
                }
            }
            add(action.dur_ms, Point::End);
        }
        points.sort_by_key(|&(time_ms, is_opening, ..)| (time_ms, is_opening));
        let progress =
            points.into_iter().map(|(time_ms, _, action, point)| (time_ms, EventKind::Progress { action, point }));
        self.moments = progress.chain([(self.plan.duration_ms(), EventKind::Finished)]).rev().collect();
    }

    /// When it next has something to report, on the stage clock.
    pub fn next_ms(&self) -> Option<f64> {
        Some(self.start_ms? + f64::from(self.moments.last()?.0))
    }

    pub fn take_moment(&mut self) -> Option<EventKind> {
        self.moments.pop().map(|(_, kind)| kind)
    }

    /// Its final state if it is stopped at `time_ms`. A word counts as heard from its middle on.
    pub fn stopped(&self, time_ms: f64) -> EventKind {
        let played_ms = self.start_ms.map_or(0, |start_ms| (time_ms - start_ms).round() as u32);
        let mut begun: Vec<_> = speeches(&self.plan).filter(|(action, _)| action.begin_ms < played_ms).collect();
        begun.sort_by_key(|(action, _)| action.begin_ms);
        let (mut texts, mut spoken_ms) = (Vec::new(), 0u32);
        for (action, speech) in begun {
            let heard_ms = (played_ms - action.begin_ms).min(action.dur_ms);
            spoken_ms = spoken_ms.saturating_add(heard_ms);
            texts.extend(Some(heard(speech, heard_ms, action.dur_ms)).filter(|text| !text.is_empty()));
        }
        EventKind::Stopped { spoken: texts.join(" "), spoken_ms }
    }
}

fn speeches(plan: &Plan) -> impl Iterator<Item = (&Action, &Speech)> {
    plan.actions.iter().filter_map(|action| match &action.kind {
        ActionKind::Speak(speech) => Some((action, &**speech)),
        _ => None,
    })
}

/// The text up to the last word heard, with the punctuation that clings to it.
fn heard(speech: &Speech, heard_ms: u32, dur_ms: u32) -> &str {
    let count = speech.words.partition_point(|word| word.begin_ms.midpoint(word.end_ms) <= heard_ms);
    let end = match (speech.words[..count].last(), speech.words.get(count)) {
        (None, _) if heard_ms < dur_ms => 0,
        (Some(last), Some(next)) => {
            let gap = speech.text.get(last.span.end..next.span.start).unwrap_or_default();
            last.span.end + gap.find(' ').unwrap_or(0)
        }
        _ => speech.text.len(),
    };
    speech.text.get(..end).unwrap_or_default()
}
