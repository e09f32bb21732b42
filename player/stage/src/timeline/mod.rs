//! The life of documents: fetched, waiting, started, and exactly one final state.

mod flow;
mod inlet;
mod playing;
mod queue;
mod requests;
mod run;
mod staging;
mod streaming;

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::Arc;

use pml_model::{ClientId, Element, ElementKind, Event, EventKind, Id, Plan, SceneChange};

use crate::{Blocking, Direction, Order};
pub use playing::Playing;
use run::Run;
pub use streaming::Stand;

/// How many documents of one client may wait, and how many may play.
pub const DOCUMENT_LIMIT: usize = 1000;
/// Times this close count as one. It is far more than they lose to rounding.
const ROUNDING_MS: f64 = 1e-3;

/// Why a document has failed: the errors among `faults`, one a line.
fn reason(faults: &[pml_schema::Diagnostic]) -> String {
    let errors: Vec<_> = faults.iter().filter(|it| it.is_error()).map(ToString::to_string).collect();
    errors.join("\n")
}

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
    /// Waiting and playing, in order of arrival.
    runs: Vec<Run>,
    runs_so_far: u64,
    next_start: Option<(f64, u64)>,
    /// The elements on stage, and whether each is a character.
    on_stage: HashMap<Id, bool>,
    blocking: Blocking,
    baseline: Baseline,
    events: VecDeque<Event>,
    directions: Vec<Direction>,
}

impl Timeline {
    /// Plays out everything up to `time_ms`, at which the next requests then take effect. It never goes back.
    ///
    /// Live, this runs ahead of the stage clock by as much as the sound device needs.
    pub fn advance(&mut self, time_ms: f64) {
        let time_ms = time_ms.max(self.now_ms);
        loop {
            let moment = self.next_moment().filter(|&(at_ms, _)| at_ms <= time_ms);
            let start = self.next_start.filter(|&(at_ms, _)| at_ms <= time_ms);
            match (moment, start) {
                (Some((at_ms, index)), _) if start.is_none_or(|(start_ms, _)| at_ms <= start_ms) => {
                    self.now_ms = self.now_ms.max(at_ms);
                    self.pass_moment(index);
                }
                (_, Some((at_ms, number))) => {
                    self.now_ms = self.now_ms.max(at_ms);
                    self.start(number);
                }
                _ => break,
            }
        }
        self.now_ms = time_ms;
    }

    /// The next event that has happened by `time_ms`. Events come in order of time.
    pub fn pop_event(&mut self, time_ms: f64) -> Option<Event> {
        self.events.pop_front_if(|event| event.time_ms <= time_ms)
    }

    /// The time last advanced to.
    pub fn now_ms(&self) -> f64 {
        self.now_ms
    }

    /// Those that have yet to be drained.
    pub fn directions(&self) -> &[Direction] {
        &self.directions
    }

    pub fn drain_directions(&mut self) -> impl Iterator<Item = Direction> {
        self.directions.drain(..)
    }

    /// When [`Self::advance`] next has something to do.
    pub fn next_moment_ms(&self) -> Option<f64> {
        let times = [self.next_moment().map(|(at_ms, _)| at_ms), self.next_start.map(|(at_ms, _)| at_ms)];
        times.into_iter().flatten().min_by(f64::total_cmp)
    }

    /// The clock time at which there is next something to do, if [`Self::advance`] is kept `lead_ms` ahead of it.
    pub fn next_due_ms(&self, lead_ms: f64) -> Option<f64> {
        let held = self.events.front().map(|event| event.time_ms);
        self.next_moment_ms().map(|at_ms| at_ms - lead_ms).into_iter().chain(held).min_by(f64::total_cmp)
    }

    /// Whether `client` has started a document that has not ended, or has events to come.
    pub fn is_busy(&self, client: ClientId) -> bool {
        self.is_busy_but_for(client, std::iter::empty())
    }

    /// Its time, and the index of its run.
    fn next_moment(&self) -> Option<(f64, usize)> {
        let moments = self.runs.iter().enumerate().filter_map(|(index, run)| Some((run.next_ms()?, index)));
        moments.min_by(|a, b| a.0.total_cmp(&b.0))
    }

    fn pass_moment(&mut self, index: usize) {
        if self.runs[index].flow.is_some() {
            return self.pass_flow_moment(index);
        }
        let run = &mut self.runs[index];
        let (client, document, kind) = (run.client, run.plan.id.clone(), run.take_moment());
        let kind = kind.unwrap_or(EventKind::Finished);
        if kind == EventKind::Finished {
            self.runs.remove(index);
            self.requeue();
        }
        self.emit(client, &document, kind);
    }

    fn start(&mut self, number: u64) {
        if let Some(index) = self.runs.iter().position(|run| run.number == number) {
            let (client, plan) = (self.runs[index].client, self.runs[index].plan.clone());
            match self.obstacle(client, &plan).map_or_else(|| self.block(index), Err) {
                Err(reason) => {
                    self.runs.remove(index);
                    self.emit(client, &plan.id, EventKind::Failed(reason));
                }
                Ok(true) => {
                    self.runs[index].start(self.now_ms);
                    self.note_entrances(&plan);
                    if let Some(scheduled) = self.runs[index].scheduled() {
                        self.emit(client, &plan.id, scheduled);
                    }
                    self.emit(client, &plan.id, EventKind::Started);
                    self.direct(Order::Perform { run: number, plan: self.runs[index].opening() });
                }
                Ok(false) => {}
            }
        }
        self.requeue();
    }

    /// Why `plan` cannot start now. The stage may have changed since it was encoded.
    fn obstacle(&self, client: ClientId, plan: &Plan) -> Option<String> {
        let is_there = |id: &Id| self.on_stage.contains_key(id) || plan.entrances.iter().any(|it| it.id == *id);
        // The active camera needs no definition.
        let is_camera = |id: &Id| &**id == "camera";
        if let Some(action) = plan.actions.iter().find(|action| !is_there(&action.actor) && !is_camera(&action.actor)) {
            return Some(format!("`{}` has left the stage", action.actor));
        }
        let playing = self.runs.iter().filter(|run| run.client == client && run.start_ms.is_some()).count();
        (playing >= DOCUMENT_LIMIT)
            .then(|| format!("the limit of {DOCUMENT_LIMIT} playing documents a client is reached"))
    }

    /// Stops the runs that are `chosen`, and returns who started each.
    fn stop_runs(&mut self, chosen: impl Fn(&Run) -> bool) -> Vec<ClientId> {
        let stopped: Vec<_> = self.runs.extract_if(.., |run| chosen(run)).collect();
        for run in &stopped {
            if run.start_ms.is_some() {
                self.stop_blocking(run.number);
                self.direct(Order::Stop { run: run.number });
            }
            self.emit(run.client, &run.plan.id, run.stopped(self.now_ms));
        }
        stopped.iter().map(|run| run.client).collect()
    }

    fn requeue(&mut self) {
        self.next_start = queue::next_start(&self.runs, self.now_ms);
    }

    fn note(&mut self, element: &Element) {
        self.on_stage.insert(element.id.clone(), matches!(element.kind, ElementKind::Character(_)));
    }

    fn note_entrances(&mut self, plan: &Plan) {
        plan.entrances.iter().for_each(|element| _ = self.on_stage.entry(element.id.clone()).or_insert(true));
    }

    fn emit(&mut self, client: ClientId, document: &Id, kind: EventKind) {
        self.events.push_back(Event { client, document: document.clone(), time_ms: self.now_ms, kind });
    }

    fn direct(&mut self, order: Order) {
        self.directions.push(Direction { time_ms: self.now_ms, order });
    }
}
