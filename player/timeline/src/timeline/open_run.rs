//! A run with open speech. Its actions go to the stage in instalments, each as soon as its time is known.

use std::collections::BTreeMap;
use std::sync::Arc;

use pml_messages::{Action, ActionKind, Delay, EventKind, Id, Known, Plan, Point, Standing, UNKNOWN_MS};

use super::ROUNDING_MS;
use super::activity::Activity;
use super::open_speech::OpenSpeech;
use super::run::{heard_in, points};
use crate::{Agenda, Order};

/// An open speech fails when its document has had no chunk for this long.
pub(super) const PATIENCE_MS: f64 = 30_000.0;
/// In streamed sound, a beat that is found this many milliseconds after its accent is still made.
const LATEST_BEAT_MS: u32 = 400;

pub(super) enum Due {
    /// More is known, so the schedule is solved again.
    Instalment,
    Order(Order),
    Event(EventKind),
    /// This character's streamed sound holds speech again.
    Resumption(Id),
}

pub(super) struct OpenRun {
    run: u64,
    encoded: Arc<Plan>,
    pub start_ms: f64,
    /// The open speeches, by their indices.
    pub speeches: BTreeMap<usize, OpenSpeech>,
    /// Those that the stage has, timed from the start. Their lengths may be unknown.
    given: Vec<Option<Action>>,
    /// For each action, the milliseconds of delay since it began. The stage knows it by the time at which it did.
    lags_ms: Vec<f64>,
    /// When its last delay ends. Until then its own time stands still.
    resume_ms: f64,
    agenda: Agenda<Due>,
    pub last_chunk_ms: f64,
    is_settled: bool,
    has_warned: bool,
}

impl OpenRun {
    /// `None` unless the plan has open speech.
    pub fn new(run: u64, encoded: &Arc<Plan>) -> Option<OpenRun> {
        let open = encoded.schedule.as_ref()?.open_speeches();
        (!open.is_empty()).then(|| OpenRun {
            run,
            encoded: encoded.clone(),
            start_ms: 0.0,
            speeches: open.into_iter().map(|index| (index, OpenSpeech::default())).collect(),
            given: vec![None; encoded.actions.len()],
            lags_ms: vec![0.0; encoded.actions.len()],
            resume_ms: 0.0,
            agenda: Agenda::default(),
            last_chunk_ms: 0.0,
            is_settled: false,
            has_warned: false,
        })
    }

    pub fn start(&mut self, now_ms: f64) {
        self.start_ms = now_ms;
        self.last_chunk_ms = now_ms;
        self.reconsider(now_ms);
    }

    /// Has the schedule solved again at the document's next whole millisecond.
    pub fn reconsider(&mut self, now_ms: f64) {
        self.add(self.next_instant_ms(now_ms), Due::Instalment);
    }

    /// The document's first whole millisecond from `time_ms` on.
    pub fn next_instant_ms(&self, time_ms: f64) -> f64 {
        self.start_ms + f64::from(self.own_ms(time_ms))
    }

    /// Whether body actions are among those that the stage has yet to get.
    pub fn has_walks_to_come(&self) -> bool {
        let mut actions = self.encoded.actions.iter().zip(&self.given);
        actions.any(|(action, given)| given.is_none() && matches!(action.kind, ActionKind::Body(..)))
    }

    pub fn is_in_speech(&self, played_ms: f64) -> bool {
        let is_under_way =
            |it: &Action| f64::from(it.begin_ms) + ROUNDING_MS < played_ms && played_ms < it.end_ms().into();
        self.given.iter().flatten().any(|action| action.kind.speech().is_some() && is_under_way(action))
    }

    pub fn delay(&mut self, delay: Delay) {
        self.resume_ms = self.resume_ms.max(delay.from_ms);
        for (given, lag_ms) in self.given.iter().zip(&mut self.lags_ms) {
            if given.as_ref().is_some_and(|it| self.start_ms + f64::from(it.begin_ms) < self.resume_ms) {
                *lag_ms += delay.by_ms;
            }
        }
        self.start_ms += delay.by_ms;
        self.resume_ms += delay.by_ms;
        self.speeches.values_mut().for_each(|speech| speech.delay(delay.by_ms));
        self.agenda.delay(delay, |_| true);
        for due in self.agenda.iter_mut() {
            if let Due::Order(Order::Caption { wording, .. }) = due {
                wording.delay(delay);
            }
        }
    }

    /// Every piece of a speech would give the same warning, so only the first is passed on.
    pub fn warn(&mut self, text: String, now_ms: f64) {
        if !std::mem::replace(&mut self.has_warned, true) {
            self.add(now_ms, Due::Event(EventKind::Warning(text)));
        }
    }

    fn own_ms(&self, time_ms: f64) -> u32 {
        (time_ms.max(self.resume_ms) - self.start_ms - ROUNDING_MS).ceil() as u32
    }

    /// The speech that is waited for, and until when. What has come is never cut off.
    pub fn deadline(&self) -> Option<(&Id, f64)> {
        let (&index, _) = self.speeches.iter().find(|(_, speech)| !speech.has_all)?;
        let ends = self.speeches.values().filter_map(OpenSpeech::end_ms);
        Some((&self.encoded.actions[index].id, ends.fold(self.last_chunk_ms + PATIENCE_MS, f64::max)))
    }

    pub fn next_ms(&self) -> Option<f64> {
        self.agenda.next_ms().into_iter().chain(self.deadline().map(|(_, time_ms)| time_ms)).min_by(f64::total_cmp)
    }

    /// `None` means that the deadline has come.
    pub fn pop(&mut self, now_ms: f64) -> Option<Due> {
        self.agenda.pop(now_ms).map(|(_, due)| due)
    }

    /// At one time, what ends is reported before what starts.
    fn add(&mut self, time_ms: f64, due: Due) {
        let rank = if matches!(due, Due::Event(EventKind::Finished)) { 3 } else { 0 };
        self.agenda.add_ranked(time_ms, rank, due);
    }

    fn report(&mut self, time_ms: f64, is_opening: bool, action: &Id, point: Point) {
        // An open speech of no length ends after its marks, which are placed later.
        let is_open = self.speeches.keys().any(|&index| self.encoded.actions[index].id == *action);
        let rank = if is_opening { 2 + u8::from(is_open && point == Point::End) } else { 1 };
        self.agenda.add_ranked(time_ms, rank, Due::Event(EventKind::Progress { action: action.clone(), point }));
    }

    /// `None` once there is nothing left to schedule.
    pub fn standing(&self, now_ms: f64) -> Option<Standing> {
        let now_ms = self.own_ms(now_ms);
        let known = |(index, given): (usize, &Option<Action>)| match (given, self.speeches.get(&index)) {
            (None, None) => Known::Nothing,
            (None, Some(speech)) => Known::Speech {
                from_ms: speech.soonest_ms().map_or(UNKNOWN_MS, |ms| now_ms + ms),
                dur_ms: if speech.has_all { (speech.waiting_ms() - ROUNDING_MS).ceil() as u32 } else { UNKNOWN_MS },
            },
            (Some(action), Some(speech)) if speech.has_all && action.dur_ms == UNKNOWN_MS => {
                let end_ms = self.own_ms(speech.end_ms().unwrap_or(0.0)).max(now_ms);
                Known::Placed { begin_ms: action.begin_ms, dur_ms: end_ms.saturating_sub(action.begin_ms) }
            }
            (Some(action), _) => Known::Placed { begin_ms: action.begin_ms, dur_ms: action.dur_ms },
        };
        (!self.is_settled).then(|| Standing { now_ms, actions: self.given.iter().enumerate().map(known).collect() })
    }

    /// Takes the solved schedule, whose times count from now, and passes on what is new in it.
    pub fn adopt(&mut self, solved: &[Action], now_ms: f64) {
        let (own_ms, mut new) = (self.own_ms(now_ms), Vec::new());
        for (index, action) in solved.iter().enumerate().filter(|(_, action)| action.begin_ms != UNKNOWN_MS) {
            let own = Action { begin_ms: own_ms + action.begin_ms, ..action.clone() };
            match self.given[index].take() {
                Some(given) if given.dur_ms == UNKNOWN_MS && own.dur_ms != UNKNOWN_MS => {
                    self.given[index] = Some(self.end(given, own.end_ms(), self.lags_ms[index], now_ms));
                }
                Some(given) => self.given[index] = Some(given),
                None => {
                    for (time_ms, is_opening, point) in points(&own).into_iter().filter(|it| it.0 != UNKNOWN_MS) {
                        self.report(self.start_ms + f64::from(time_ms), is_opening, &own.id, point);
                    }
                    if let Some(speech) = self.speeches.get_mut(&index) {
                        speech.begin_ms = Some(self.start_ms + f64::from(own.begin_ms));
                    }
                    self.given[index] = Some(own);
                    new.push(action.clone());
                }
            }
        }
        self.perform(now_ms, new);
        self.place(now_ms);
        let ends: Option<Vec<u32>> = self.given.iter().map(|given| given.as_ref().map(Action::end_ms)).collect();
        if let Some(end_ms) = ends.and_then(|ends| ends.into_iter().max()).filter(|&end_ms| end_ms != UNKNOWN_MS) {
            self.is_settled = true;
            self.add(self.start_ms + f64::from(end_ms), Due::Event(EventKind::Finished));
        }
    }

    /// Gives an action that has been lasting its end.
    fn end(&mut self, given: Action, end_ms: u32, lag_ms: f64, now_ms: f64) -> Action {
        let action = Action { dur_ms: end_ms.saturating_sub(given.begin_ms), ..given };
        self.report(self.start_ms + f64::from(end_ms), action.dur_ms == 0, &action.id, Point::End);
        let shown = Action { dur_ms: action.dur_ms + lag_ms as u32, ..action.clone() };
        let order = Order::End { run: self.run, action: shown, start_ms: self.start_ms - lag_ms };
        self.add(now_ms, Due::Order(order));
        action
    }

    /// The times of `actions` count from `time_ms`.
    fn perform(&mut self, time_ms: f64, actions: Vec<Action>) {
        if !actions.is_empty() {
            let Plan { ref id, mode, start, keep, .. } = *self.encoded;
            let plan = Plan {
                id: id.clone(),
                mode,
                start,
                keep,
                entrances: Vec::new(),
                actions,
                schedule: None,
                held: Vec::new(),
            };
            self.add(time_ms, Due::Order(Order::Perform { run: self.run, plan: Arc::new(plan) }));
        }
    }

    /// Passes on whatever of the open speeches can be placed.
    pub fn place(&mut self, now_ms: f64) {
        let now_ms = now_ms.max(self.resume_ms);
        let all: Vec<_> = self.speeches.iter_mut().map(|(&index, speech)| (index, speech.place(now_ms))).collect();
        for (index, placed) in all {
            let Action { id, actor, .. } = self.encoded.actions[index].clone();
            let action =
                |begin_ms, dur_ms, kind| Action { id: id.clone(), actor: actor.clone(), begin_ms, dur_ms, kind };
            for (handed_ms, start_ms, dur_ms, speech) in placed.sounds {
                // A plan counts whole milliseconds, so the order's own time carries the fraction.
                let begin_ms = (start_ms - handed_ms + ROUNDING_MS) as u32;
                self.perform(start_ms - f64::from(begin_ms), vec![action(begin_ms, dur_ms, ActionKind::Speak(speech))]);
            }
            let mut actions = Vec::new();
            for (begin_ms, mut gesture) in placed.gestures {
                let late_ms = (now_ms - begin_ms).round() as u32;
                // A sender that keeps the pace of its sound leaves no time to prepare any beat.
                let is_beat = gesture.animation.is_loose && self.speeches[&index].is_sound();
                // One that has missed its preparation is late. An automatic one that has missed its stroke is left out.
                if !gesture.animation.automatic
                    || is_beat && late_ms <= gesture.animation.phases.stroke + LATEST_BEAT_MS
                {
                    gesture.hurry(late_ms);
                } else if late_ms > gesture.animation.phases.stroke {
                    continue;
                }
                let (delay_ms, dur_ms) = ((begin_ms - now_ms).round() as u32, gesture.animation.phases.end);
                actions.push(action(delay_ms, dur_ms, ActionKind::Animate(gesture.animation, gesture.target)));
            }
            for (time_ms, effect) in placed.effects {
                actions.push(Action { begin_ms: (time_ms - now_ms).round() as u32, ..effect });
            }
            self.perform(now_ms, actions);
            for (time_ms, point) in placed.points {
                self.report(time_ms.max(now_ms), Some(time_ms) == self.speeches[&index].begin_ms, &id, point);
            }
            for wording in placed.wordings {
                let (speaker, action) = (actor.clone(), id.clone());
                self.add(now_ms, Due::Order(Order::Caption { run: self.run, speaker, action, wording }));
            }
            for time_ms in placed.resumptions {
                self.add(time_ms.max(now_ms), Due::Resumption(actor.clone()));
            }
        }
    }

    /// Those that the stage has, but for the open speeches.
    pub fn timed_actions(&self) -> impl Iterator<Item = &Action> {
        let given = self.given.iter().enumerate().filter(|(index, _)| !self.speeches.contains_key(index));
        given.filter_map(|(_, action)| action.as_ref())
    }

    /// Whose open speech is next or under way at `time_ms`, and what that is doing.
    pub fn current_speech(&self, time_ms: f64) -> Option<(&Id, Activity)> {
        let (&index, speech) = self.speeches.iter().find(|(_, speech)| !speech.is_over(time_ms))?;
        Some((&self.encoded.actions[index].actor, speech.activity(time_ms)))
    }

    /// Who speaks when, in order. A speech whose time is unknown claims all the time there is.
    pub fn turns(&self) -> Vec<(Id, std::ops::Range<f64>)> {
        let turn = |(encoded, given): (&Action, &Option<Action>)| {
            let span = match given {
                _ if !matches!(encoded.kind, ActionKind::Speak(_)) => return None,
                None => 0.0..f64::INFINITY,
                Some(given) if given.dur_ms == UNKNOWN_MS => given.begin_ms.into()..f64::INFINITY,
                Some(given) => given.begin_ms.into()..given.end_ms().into(),
            };
            (!span.is_empty()).then(|| (encoded.actor.clone(), span))
        };
        let mut turns: Vec<_> = self.encoded.actions.iter().zip(&self.given).filter_map(turn).collect();
        turns.sort_by(|(_, a), (_, b)| a.start.total_cmp(&b.start));
        turns
    }

    /// For each speech that has begun by `time_ms`: its begin, its words heard, and its milliseconds heard.
    pub fn heard(&self, time_ms: f64) -> Vec<(u32, &str, u32)> {
        let played_ms = (time_ms - self.start_ms).round() as u32;
        let given = self.given.iter().enumerate().filter_map(|(index, given)| Some((index, given.as_ref()?)));
        let heard =
            given.filter_map(|(index, action)| match self.speeches.get(&index).map(|speech| speech.heard(time_ms)) {
                Some((text, heard_ms)) => Some((action.begin_ms, text, heard_ms)),
                None => heard_in(action, played_ms),
            });
        heard.collect()
    }
}
