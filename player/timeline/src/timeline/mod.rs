//! The life of documents: fetched, waiting, started, and exactly one final state.

mod activity;
mod drift;
mod facing;
mod open_run;
mod open_speech;
mod playing;
mod queue;
mod requests;
mod run;
mod runs;
mod staging;
mod streaming;
mod walks;

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::sync::Arc;

pub use playing::Playing;
use pml_messages::{ClientId, Element, Event, EventKind, Id, Plan, SceneChange};
use run::Run;
use runs::Runs;
pub use streaming::DocumentState;
use walks::Walks;
pub use walks::{WalkJob, WalkResult};

use crate::characters::Characters;
use crate::{Blocking, Direction, Order};

/// How many documents of one client may wait, and how many may play.
pub const DOCUMENT_LIMIT: usize = 1000;
/// Times this close count as one. It is far more than they lose to rounding.
const ROUNDING_MS: f64 = 1e-3;

const SPEECH_PAUSES: &str = "the speech pauses, since the machine could not make its sound in time";

/// A fetched document that a command can start.
#[derive(Clone)]
struct Stored {
    plan: Arc<Plan>,
    /// Whether it has had neither a start nor a final state. Only a kept document is stored beyond that.
    is_fresh: bool,
}

/// What the start-up files left, for a reset to return to.
#[derive(Default)]
struct Baseline {
    changes: Vec<SceneChange>,
    stored: Vec<Arc<Plan>>,
    played: Vec<Arc<Plan>>,
}

#[derive(Default)]
pub struct Timeline {
    now_ms: f64,
    /// By owner and id.
    stored: BTreeMap<(ClientId, Id), Stored>,
    runs: Runs,
    runs_so_far: u64,
    next_start: Option<(f64, u64)>,
    on_stage: HashSet<Id>,
    characters: Characters,
    walks: Walks,
    blocking: Blocking,
    /// The characters who may have to turn by themselves, each with when it is next checked.
    watched: BTreeMap<Id, f64>,
    baseline: Baseline,
    events: VecDeque<Event>,
    directions: Vec<Direction>,
}

/// What the timeline does next. At one time they come in this order.
#[derive(Clone, Copy)]
enum Next {
    /// An action changes a character's status.
    Status,
    /// The run at this index reports something.
    Moment(usize),
    Walks,
    /// The run with this number has its turn.
    Start(u64),
    /// A character may have to turn by itself.
    Watch,
}

impl Timeline {
    /// With `is_still`, characters have no life of their own.
    pub fn new(is_still: bool) -> Timeline {
        let mut timeline = Timeline::default();
        timeline.characters.is_still = is_still;
        timeline
    }

    /// Plays out everything up to `time_ms`, at which the next requests then take effect. It never goes back.
    ///
    /// Live, this runs ahead of the stage clock by as much as the sound device needs.
    pub fn advance(&mut self, time_ms: f64) {
        let time_ms = time_ms.max(self.now_ms);
        while let Some((at_ms, next)) = self.next().filter(|&(at_ms, _)| at_ms <= time_ms) {
            self.now_ms = self.now_ms.max(at_ms);
            match next {
                Next::Status => self.characters.advance(self.now_ms),
                Next::Moment(index) => self.pass_moment(index),
                Next::Walks => self.adopt_walks(),
                Next::Start(number) => self.start(number),
                Next::Watch => self.check_turns(),
            }
        }
        self.now_ms = time_ms;
    }

    /// Gives `client` an event of something that is found out elsewhere, in order with its others.
    pub fn report(&mut self, client: ClientId, document: &str, kind: EventKind) {
        self.emit(client, &document.into(), kind);
    }

    /// The next event that has happened by `time_ms`. Events come in order of time.
    pub fn pop_event(&mut self, time_ms: f64) -> Option<Event> {
        self.events.pop_front_if(|event| event.time_ms <= time_ms)
    }

    /// The time last advanced to.
    pub fn now_ms(&self) -> f64 {
        self.now_ms
    }

    pub fn drain_directions(&mut self) -> impl Iterator<Item = Direction> {
        self.directions.drain(..)
    }

    /// When [`Self::advance`] next has something to do.
    pub fn next_moment_ms(&self) -> Option<f64> {
        self.next().map(|(at_ms, _)| at_ms)
    }

    /// The time of the next event that [`Self::pop_event`] would give.
    pub fn next_event_ms(&self) -> Option<f64> {
        self.events.front().map(|event| event.time_ms)
    }

    /// Whether `client` has started a document that has not ended, or has events to come.
    pub fn is_busy(&self, client: ClientId) -> bool {
        self.is_busy_but_for(client, &[])
    }

    fn next(&self) -> Option<(f64, Next)> {
        let moment = self.runs.summary().next_moment.map(|(at_ms, index)| (at_ms, Next::Moment(index)));
        let status = self.characters.next_ms().map(|at_ms| (at_ms, Next::Status));
        let walks = self.walks_due_ms().map(|at_ms| (at_ms, Next::Walks));
        let start = self.next_start.map(|(at_ms, number)| (at_ms, Next::Start(number)));
        let watch = self.next_watch_ms().map(|at_ms| (at_ms, Next::Watch));
        [status, moment, walks, start, watch].into_iter().flatten().min_by(|a, b| a.0.total_cmp(&b.0))
    }

    fn pass_moment(&mut self, index: usize) {
        let run = &mut self.runs[index];
        let (client, document) = (run.client, run.plan.id.clone());
        if let Some(kind) = run.postponed.pop_front() {
            return self.emit(client, &document, kind);
        }
        if run.open.is_some() {
            return self.pass_open_moment(index);
        }
        match run.take_moment() {
            None | Some(EventKind::Finished) => self.end_run(index, EventKind::Finished),
            Some(kind) => self.emit(client, &document, kind),
        }
    }

    fn requeue(&mut self) {
        self.next_start = queue::next_start(&self.runs, self.now_ms);
    }

    /// Brings on a member of the bundled cast, unless something of its id is on stage.
    fn enter(&mut self, element: &Element) {
        if self.on_stage.insert(element.id.clone()) {
            self.characters.define(element, self.now_ms);
        }
    }

    fn note_entrances(&mut self, plan: &Plan) {
        plan.entrances.iter().for_each(|element| self.enter(element));
    }

    fn emit(&mut self, client: ClientId, document: &Id, kind: EventKind) {
        self.events.push_back(Event { client, document: document.clone(), time_ms: self.now_ms, kind });
    }

    fn direct(&mut self, order: Order) {
        self.directions.push(Direction { time_ms: self.now_ms, order });
    }
}
