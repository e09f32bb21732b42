//! The runtime's side of ALMA: it times AffectScripts, and gathers what happens into jobs for the worker.

mod task;

use std::collections::BTreeMap;
use std::sync::Arc;

use pml_alma::{Shown, TICK_MS};
use pml_encoder::Encoder;
use pml_messages::{ClientId, EventKind, Id, Request};
use pml_schema::affect::{AffectMl, Body, Item};
use pml_timeline::{Agenda, DOCUMENT_LIMIT, Notice, Timeline};
pub use task::AffectChange;
use task::{AffectTask, Job, Stimulus};
pub(crate) use task::{Observer, Outcome};

use crate::worker::{Mode, Worker, WorkerId};

pub(crate) struct Affect {
    pub worker: Worker<AffectTask>,
    /// For the next job, each with its time.
    stimuli: Vec<(f64, Stimulus)>,
    /// One job is out at a time, so that a flood is taken in batches.
    jobs_sent: u64,
    pub jobs_done: u64,
    next_tick_ms: f64,
    /// The scripts that run, by their numbers, and the index of each one's next item. One past the last is its end.
    scripts: BTreeMap<u64, RunningScript>,
    agenda: Agenda<(u64, usize)>,
    scripts_so_far: u64,
    /// The computations and definitions of the start-up files, which a reset returns to.
    baseline: Vec<Arc<AffectMl>>,
}

struct RunningScript {
    client: ClientId,
    document: Arc<AffectMl>,
    start_ms: f64,
}

impl RunningScript {
    fn items(&self) -> &[Item] {
        if let Body::Script(items) = &self.document.body { items } else { &[] }
    }

    fn due_ms(&self, index: usize) -> f64 {
        let item = self.items().get(index).or(self.items().last());
        self.start_ms + item.map_or(0.0, |item| f64::from(item.time_ms))
    }
}

impl Affect {
    pub fn new(observer: Option<Observer>) -> Affect {
        Affect {
            worker: Worker::new(WorkerId::Affect, AffectTask::new(observer)),
            stimuli: Vec::new(),
            jobs_sent: 0,
            jobs_done: 0,
            next_tick_ms: TICK_MS.into(),
            scripts: BTreeMap::new(),
            agenda: Agenda::default(),
            scripts_so_far: 0,
            baseline: Vec::new(),
        }
    }

    /// Why `client` may not send this document now.
    pub fn refusal(&self, client: ClientId, document: &AffectMl) -> Option<String> {
        let own = || self.scripts.values().filter(|script| script.client == client);
        if own().any(|script| script.document.id == document.id) {
            return Some(format!("a document with the id `{}` is still live", document.id));
        }
        (matches!(document.body, Body::Script(_)) && own().count() >= DOCUMENT_LIMIT)
            .then(|| format!("the limit of {DOCUMENT_LIMIT} running scripts a client is reached"))
    }

    pub fn take_document(&mut self, client: ClientId, document: Arc<AffectMl>, timeline: &mut Timeline) {
        if let Body::Script(_) = document.body {
            timeline.report(client, &document.id, EventKind::Started);
            let script = RunningScript { client, document, start_ms: timeline.now_ms() };
            self.scripts_so_far += 1;
            self.agenda.add(script.due_ms(0), (self.scripts_so_far, 0));
            self.scripts.insert(self.scripts_so_far, script);
            return;
        }
        if client == ClientId::STARTUP && matches!(document.body, Body::Computation(_) | Body::Definition(_)) {
            self.baseline.push(document.clone());
        }
        self.stimuli.push((timeline.now_ms(), Stimulus::Document { client, document, item: None }));
    }

    /// Stops the scripts that `request` means, and says whether that was all there was to it.
    pub fn intercept(&mut self, client: ClientId, request: &Request, timeline: &mut Timeline) -> bool {
        let is_meant = |_: &u64, script: &mut RunningScript| match request {
            Request::Stop(id) => {
                [client, ClientId::STARTUP].contains(&script.client) && script.document.id.eq_ignore_ascii_case(id)
            }
            Request::StopAll => script.client == client,
            Request::Reset => true,
            _ => false,
        };
        let stopped: Vec<_> = self.scripts.extract_if(.., is_meant).collect();
        let is_named = matches!(request, Request::Stop(_));
        for (number, script) in &stopped {
            self.agenda.remove(|(own, _)| own == number);
            timeline.report(if is_named { client } else { script.client }, &script.document.id, EventKind::UNSPOKEN);
        }
        is_named && !stopped.is_empty()
    }

    pub fn change(&mut self, character: String, change: AffectChange, now_ms: f64) {
        self.stimuli.push((now_ms, Stimulus::Change(character, change)));
    }

    /// A client has subscribed, and needs the present state.
    pub fn introduce(&mut self, client: ClientId, now_ms: f64) {
        self.stimuli.push((now_ms, Stimulus::Introduce(client)));
    }

    pub fn notice(&mut self, time_ms: f64, notice: &Notice, timeline: &Timeline) {
        let stimulus = match notice {
            Notice::Entered(id, figure) => Stimulus::Enter(id.clone(), figure.clone()),
            Notice::Left(id) => Stimulus::Leave(id.clone()),
            Notice::Appraised(input) => Stimulus::Appraise(input.clone()),
            Notice::Changed { character, is_mask } => {
                let Some(status) = timeline.character(character) else { return };
                let mask = status.mask.map(|(emotion, mood)| Shown {
                    emotion: emotion.map(|(emotion, intensity)| (emotion, f64::from(intensity))),
                    mood: mood.map(|mood| mood.corner()),
                });
                let (id, has_idle_list) = (Id::clone(character), status.idle_list.is_some());
                Stimulus::Status { id, mask, is_mask_new: *is_mask, amount: status.affect, has_idle_list }
            }
            Notice::Cleared => {
                self.stimuli.push((time_ms, Stimulus::Clear));
                for document in self.baseline.iter().cloned() {
                    self.stimuli
                        .push((time_ms, Stimulus::Document { client: ClientId::STARTUP, document, item: None }));
                }
                return;
            }
            Notice::Started(..) | Notice::Ended(_) | Notice::Resumed | Notice::TookTurn(_) => return,
        };
        self.stimuli.push((time_ms, stimulus));
    }

    /// Does what is due by the timeline's time, and gives the outcome of a job if there is one.
    pub fn attend(&mut self, timeline: &mut Timeline, encoder: &Encoder, mode: &Mode) -> Option<Outcome> {
        let now_ms = timeline.now_ms();
        while let Some((time_ms, (number, index))) = self.agenda.pop(now_ms) {
            let Some(script) = self.scripts.get(&number) else { continue };
            if index < script.items().len() {
                self.agenda.add(script.due_ms(index + 1), (number, index + 1));
                let (client, document) = (script.client, script.document.clone());
                self.stimuli.push((time_ms, Stimulus::Document { client, document, item: Some(index) }));
            } else {
                timeline.report(script.client, &script.document.id, EventKind::Finished);
                self.scripts.remove(&number);
            }
        }
        if self.is_idle() && (!self.stimuli.is_empty() || self.next_tick_ms <= now_ms) {
            self.jobs_sent += 1;
            self.next_tick_ms = ((now_ms / f64::from(TICK_MS)).floor() + 1.0) * f64::from(TICK_MS);
            self.worker
                .send(Job { stimuli: std::mem::take(&mut self.stimuli), now_ms, encoder: encoder.clone() }, mode);
        }
        let outcome = self.worker.take()?;
        self.jobs_done += 1;
        Some(outcome)
    }

    fn is_idle(&self) -> bool {
        self.jobs_done == self.jobs_sent
    }

    /// When [`Affect::attend`] next has something to do.
    pub fn next_due_ms(&self) -> Option<f64> {
        self.agenda.next_ms().into_iter().chain(self.is_idle().then_some(self.next_tick_ms)).reduce(f64::min)
    }

    /// How many jobs must be done before all that has happened so far has had its outcome.
    pub fn jobs_to_catch_up(&self) -> u64 {
        self.jobs_sent + u64::from(!self.stimuli.is_empty())
    }

    pub fn runs_script_of(&self, client: ClientId) -> bool {
        self.scripts.values().any(|script| script.client == client)
    }
}
