//! One start of one document: waiting, then playing.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use pml_messages::{Action, ActionKind, ClientId, Delay, EventKind, Id, Plan, Point, Speech, Word};
use pml_motion::Phases;

use super::ROUNDING_MS;
use super::open_run::OpenRun;

pub(super) struct Run {
    /// Counts up in order of arrival.
    pub number: u64,
    /// Whose document it is.
    pub owner: ClientId,
    /// Who started it, and gets its events.
    pub client: ClientId,
    pub plan: Arc<Plan>,
    /// As it was before the lengths of its body actions were known.
    pub encoded: Arc<Plan>,
    /// Whom its mode is about: its characters, or its objects if it has no character.
    pub subjects: Vec<Id>,
    /// Who speaks when, from the document's start, in order.
    pub turns: Vec<(Id, Range<f64>)>,
    /// `None` while it waits. A delay moves it, so that the times of what is to come still count from it.
    pub start_ms: Option<f64>,
    /// Present if it has open speech. It then keeps the times, and those of `plan` are only a guess.
    pub open: Option<OpenRun>,
    /// Present if it needs its walks planned: how far ahead of the job they are to begin, in milliseconds.
    pub walk_lead_ms: Option<f64>,
    /// When its last delay ends, and the events that wait for that.
    pub resume_ms: f64,
    pub postponed: VecDeque<EventKind>,
    /// Whether its client has been warned of a pause in its speech.
    pub has_paused: bool,
    /// What is still to be reported, with its time from the start; the next one last.
    moments: Vec<(u32, EventKind)>,
}

impl Run {
    pub fn new(number: u64, owner: ClientId, client: ClientId, plan: Arc<Plan>, subjects: Vec<Id>) -> Self {
        let mut run = Self {
            number,
            owner,
            client,
            plan: plan.clone(),
            encoded: plan.clone(),
            subjects,
            turns: Vec::new(),
            start_ms: None,
            open: OpenRun::new(number, &plan),
            walk_lead_ms: None,
            resume_ms: 0.0,
            postponed: VecDeque::new(),
            has_paused: false,
            moments: Vec::new(),
        };
        run.reschedule(plan);
        run
    }

    pub(crate) fn reschedule(&mut self, plan: Arc<Plan>) {
        let mut turns: Vec<_> = speeches(&plan)
            .filter(|(action, _)| action.dur_ms > 0)
            .map(|(action, _)| (action.actor.clone(), f64::from(action.begin_ms)..f64::from(action.end_ms())))
            .collect();
        turns.sort_by(|(_, a), (_, b)| a.start.total_cmp(&b.start));
        (self.plan, self.turns) = (plan, self.open.as_ref().map_or(turns, OpenRun::turns));
    }

    /// The actions whose begin is known, timed from its start. Open speeches are not among them.
    pub fn timed_actions(&self) -> impl Iterator<Item = &Action> {
        let whole = if self.open.is_none() { &self.plan.actions[..] } else { &[] };
        whole.iter().chain(self.open.iter().flat_map(OpenRun::timed_actions))
    }

    pub fn start(&mut self, start_ms: f64) {
        self.start_ms = Some(start_ms);
        if let Some(open) = &mut self.open {
            return open.start(start_ms);
        }
        // At one time, what ends is reported before what starts.
        let mut all = Vec::new();
        for action in &self.plan.actions {
            all.extend(
                points(action).into_iter().map(|(ms, is_opening, point)| (ms, is_opening, action.id.clone(), point)),
            );
        }
        all.sort_by_key(|&(time_ms, is_opening, ..)| (time_ms, is_opening));
        let progress =
            all.into_iter().map(|(time_ms, _, action, point)| (time_ms, EventKind::Progress { action, point }));
        self.moments = progress.chain([(self.plan.duration_ms(), EventKind::Finished)]).rev().collect();
    }

    /// Whether it would have started but for the planning of its walks.
    pub fn is_planning(&self) -> bool {
        self.start_ms.is_none() && self.walk_lead_ms.is_some()
    }

    /// The first time from `time_ms` on at which more of it can begin.
    pub fn next_instant_ms(&self, time_ms: f64) -> f64 {
        self.open.as_ref().map_or(time_ms, |open| open.next_instant_ms(time_ms))
    }

    pub fn delay(&mut self, delay: Delay) {
        self.start_ms = self.start_ms.map(|start_ms| start_ms + delay.by_ms);
        self.resume_ms = self.resume_ms.max(delay.from_ms) + delay.by_ms;
        if let Some(open) = &mut self.open {
            open.delay(delay);
        }
    }

    /// Whether a speech has begun before `time_ms`, and has not ended.
    pub fn is_in_speech(&self, time_ms: f64) -> bool {
        let played_ms = self.start_ms.map_or(0.0, |start_ms| time_ms.max(self.resume_ms) - start_ms);
        match &self.open {
            Some(open) => open.is_in_speech(played_ms),
            None => self.turns.iter().any(|(_, turn)| turn.start + ROUNDING_MS < played_ms && played_ms < turn.end),
        }
    }

    /// All that it will report, once it has started. `None` if it has open speech.
    pub fn scheduled(&self) -> Option<EventKind> {
        let points = self.moments.iter().rev().filter_map(|(time_ms, kind)| match kind {
            EventKind::Progress { action, point } => Some((action.clone(), point.clone(), *time_ms)),
            _ => None,
        });
        self.open.is_none().then(|| EventKind::Scheduled(points.collect()))
    }

    /// What the stage gets as it starts.
    pub fn opening(&self) -> Arc<Plan> {
        match self.open {
            Some(_) => Arc::new(Plan { actions: Vec::new(), schedule: None, ..Plan::clone(&self.plan) }),
            None => self.plan.clone(),
        }
    }

    /// When it next has something to report, on the stage clock.
    pub fn next_ms(&self) -> Option<f64> {
        let start_ms = self.start_ms?;
        if !self.postponed.is_empty() {
            return Some(self.resume_ms);
        }
        self.open.as_ref().map_or_else(|| Some(start_ms + f64::from(self.moments.last()?.0)), OpenRun::next_ms)
    }

    pub(crate) fn take_moment(&mut self) -> Option<EventKind> {
        self.moments.pop().map(|(_, kind)| kind)
    }

    /// Its final state if it is stopped at `time_ms`.
    pub fn stopped(&self, time_ms: f64) -> EventKind {
        let (spoken, spoken_ms) = self.spoken(time_ms);
        EventKind::Stopped { spoken, spoken_ms }
    }

    /// The words and the milliseconds of speech heard by `time_ms`. A word counts from its middle on.
    pub fn spoken(&self, time_ms: f64) -> (String, u32) {
        let time_ms = time_ms.max(self.resume_ms);
        let played_ms = self.start_ms.map_or(0, |start_ms| (time_ms - start_ms).round() as u32);
        let whole = || self.plan.actions.iter().filter_map(|action| heard_in(action, played_ms)).collect();
        let mut begun: Vec<_> = self.open.as_ref().map_or_else(whole, |open| open.heard(time_ms));
        begun.sort_by_key(|&(begin_ms, ..)| begin_ms);
        let spoken_ms = begun.iter().map(|&(.., heard_ms)| heard_ms).fold(0, u32::saturating_add);
        let texts: Vec<_> = begun.iter().map(|&(_, text, _)| text).filter(|text| !text.is_empty()).collect();
        (texts.join(" "), spoken_ms)
    }
}

/// What an action reports: the time in its document, whether that is the action's start, and the point.
pub(super) fn points(action: &Action) -> Vec<(u32, bool, Point)> {
    let mut points = Vec::new();
    let mut add = |time_ms: u32, point| {
        let time_ms = time_ms.min(action.dur_ms);
        points.push((action.begin_ms.saturating_add(time_ms), time_ms == 0, point));
    };
    add(0, Point::Start);
    if let ActionKind::Speak(speech) = &action.kind {
        speech.marks.iter().for_each(|mark| add(mark.time_ms, Point::Mark(mark.id.clone())));
        for (number, word) in (1..).zip(&speech.words) {
            let text = speech.text.get(word.span.clone()).unwrap_or_default().into();
            add(word.begin_ms, Point::Word { number, text });
        }
    }
    if let ActionKind::Animate(animation, _) = &action.kind
        && !animation.automatic
        && action.dur_ms != pml_messages::UNKNOWN_MS
    {
        let inner = Phases::NAMES.into_iter().zip(animation.phases.points()).take(6).skip(1);
        inner.for_each(|(name, time_ms)| add(time_ms, Point::Phase(name)));
    }
    add(action.dur_ms, Point::End);
    points
}

/// For a speech that has begun `played_ms` into its document: its begin, its words heard and its milliseconds heard.
pub(super) fn heard_in(action: &Action, played_ms: u32) -> Option<(u32, &str, u32)> {
    let ActionKind::Speak(speech) = &action.kind else { return None };
    let heard_ms = played_ms.checked_sub(action.begin_ms).filter(|&ms| ms > 0)?.min(action.dur_ms);
    Some((action.begin_ms, heard(&speech.text, &speech.words, heard_ms, action.dur_ms), heard_ms))
}

fn speeches(plan: &Plan) -> impl Iterator<Item = (&Action, &Speech)> {
    plan.actions.iter().filter_map(|action| Some((action, action.kind.speech()?)))
}

/// The text up to the last word heard, with the punctuation that clings to it.
pub(super) fn heard<'a>(text: &'a str, words: &[Word], heard_ms: u32, dur_ms: u32) -> &'a str {
    let count = words.partition_point(|word| word.begin_ms.midpoint(word.end_ms) <= heard_ms);
    let end = match (words[..count].last(), words.get(count)) {
        (None, _) if heard_ms < dur_ms => 0,
        (Some(last), Some(next)) => {
            let gap = text.get(last.span.end..next.span.start).unwrap_or_default();
            last.span.end + gap.find(' ').unwrap_or(0)
        }
        _ => text.len(),
    };
    text.get(..end).unwrap_or_default()
}
