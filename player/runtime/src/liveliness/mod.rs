//! The runtime's side of the competition, the scripts and the emotivectors. It tells their worker what is on stage and
//! what has been heard, and plays the documents that come back.

mod scene;
mod task;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use pml_encoder::Encoder;
use pml_liveliness::competition::Parts;
use pml_liveliness::{Output, Performance};
use pml_messages::{ClientId, Display, Event, EventKind, Id, Plan, Request};
use pml_motion::seed_of;
use pml_timeline::{Notice, Timeline};
use scene::Engaged;
use task::{Decision, Job, LivelinessTask, Outcome, Stimulus};
pub(crate) use task::{Observer, ScriptFile};

use crate::worker::{Mode, Worker, WorkerId};

/// So many different warnings are logged, each once.
const WARNINGS: usize = 100;
/// A step of the minds costs more with each character, and each asks for steps. So beyond this many characters, each
/// puts this many milliseconds between two steps, or the work would grow with the square of their number.
const SMALL_CAST: usize = 8;
const REST_A_CHARACTER_MS: f64 = 2.0;
/// No character answers later than this for being in a crowd.
const LONGEST_REST_MS: f64 = 200.0;

/// What the runtime passes on.
pub(crate) enum News {
    /// A fact or a warning for the subscribers of `minds`.
    Report(EventKind),
    /// A fact for every client.
    Announcement(String, String),
    Appraisal(pml_schema::affect::Input),
}

pub(crate) struct Liveliness {
    pub worker: Worker<LivelinessTask>,
    pub news: Vec<News>,
    seed: u64,
    cast: BTreeMap<Id, Engaged>,
    /// The minds' documents: those that have been sent and have yet to start, and those that play.
    starting: Vec<(Id, Performance)>,
    playing: Vec<OwnDocument>,
    /// The scripted ones whose failure is yet to be explained, each with its character.
    failed: Vec<(Id, Id)>,
    /// By character: who has asked for which script file.
    script_files: BTreeMap<Id, (ClientId, Id)>,
    warned: BTreeSet<String>,
    /// For the next job, each with its time.
    stimuli: Vec<(f64, Stimulus)>,
    next_step_ms: f64,
    /// No step comes before this.
    rested_ms: f64,
    /// One job is out at a time. Clients that have sent facts wait until `awaited_jobs` are done.
    jobs_sent: u64,
    jobs_done: u64,
    awaited_jobs: u64,
}

struct OwnDocument {
    character: Id,
    document: Id,
    end_ms: f64,
    /// Whether it is stopped then, rather than over.
    is_cut: bool,
    is_feedback: bool,
}

impl Liveliness {
    pub fn new(seed: u64, observer: Option<Observer>) -> Liveliness {
        Liveliness {
            worker: Worker::new(WorkerId::Liveliness, LivelinessTask::new(observer)),
            news: Vec::new(),
            seed,
            cast: BTreeMap::new(),
            starting: Vec::new(),
            playing: Vec::new(),
            failed: Vec::new(),
            script_files: BTreeMap::new(),
            warned: BTreeSet::new(),
            stimuli: Vec::new(),
            next_step_ms: f64::INFINITY,
            rested_ms: f64::MIN,
            jobs_sent: 0,
            jobs_done: 0,
            awaited_jobs: 0,
        }
    }

    pub fn hear(&mut self, client: ClientId, message: Id, facts: Vec<(String, String)>, now_ms: f64) {
        self.stimulate(now_ms, Stimulus::Facts(client, message, facts));
        self.awaited_jobs = self.jobs_sent + 1;
    }

    pub fn has_characters(&self) -> bool {
        !self.cast.is_empty()
    }

    /// Gives the scripts to the first character on stage.
    pub fn play_scripts(&mut self, client: ClientId, file: ScriptFile, timeline: &mut Timeline) {
        let Some(id) = timeline.survey().0.into_iter().map(|it| it.id).find(|id| self.cast.contains_key(id)) else {
            return timeline.report(
                client,
                &file.name,
                EventKind::Failed("no character is to be seen on stage".into()),
            );
        };
        self.stop_scripts(|own| *own == id, timeline);
        self.script_files.insert(id.clone(), (client, file.name.clone()));
        timeline.report(client, &file.name, EventKind::Started);
        self.stimulate(timeline.now_ms(), Stimulus::Scripts(client, id, file));
    }

    /// Gives the script files of the characters that are `chosen` their final state. The characters keep the scripts.
    pub fn stop_scripts(&mut self, chosen: impl Fn(&Id) -> bool, timeline: &mut Timeline) {
        for (_, (client, document)) in self.script_files.extract_if(.., |id, _| chosen(id)) {
            timeline.report(client, &document, EventKind::UNSPOKEN);
        }
    }

    /// Whether the client has yet to hear what comes of its facts or its script file.
    pub fn keeps_waiting(&self, client: ClientId) -> bool {
        self.jobs_done < self.awaited_jobs || self.script_files.values().any(|(owner, _)| *owner == client)
    }

    fn step_due_ms(&self) -> f64 {
        if self.jobs_done == self.jobs_sent { self.next_step_ms.max(self.rested_ms) } else { f64::INFINITY }
    }

    /// When [`Liveliness::attend`] next has something to do.
    pub fn next_due_ms(&self) -> Option<f64> {
        let cuts = self.playing.iter().filter(|own| own.is_cut).map(|own| own.end_ms);
        Some(cuts.fold(self.step_due_ms(), f64::min)).filter(|time_ms| time_ms.is_finite())
    }

    /// Does what is due by the timeline's time. Returns whether that has changed the timeline.
    pub fn attend(&mut self, timeline: &mut Timeline, encoder: &Encoder, mode: &Mode) -> bool {
        let now_ms = timeline.now_ms();
        let refused = self.starting.extract_if(.., |(document, _)| !timeline.is_planning(ClientId::MINDS, document));
        for (document, performance) in refused.collect::<Vec<_>>() {
            if performance.is_scripted {
                self.failed.push((document.clone(), performance.character.as_str().into()));
            }
            self.stimulate(now_ms, Stimulus::Started(performance.character, document, None));
        }
        let mut has_changed = false;
        for own in self.playing.extract_if(.., |own| own.end_ms <= now_ms).filter(|own| own.is_cut) {
            timeline.request(ClientId::MINDS, Request::Stop(own.document));
            has_changed = true;
        }
        if self.step_due_ms() <= now_ms {
            let rest_ms = self.cast.len().saturating_sub(SMALL_CAST) as f64 * REST_A_CHARACTER_MS;
            self.rested_ms = if rest_ms > 0.0 { now_ms + rest_ms.min(LONGEST_REST_MS) } else { f64::MIN };
            self.next_step_ms = f64::INFINITY;
            self.jobs_sent += 1;
            let (stimuli, scene) = (std::mem::take(&mut self.stimuli), scene::describe(timeline, &self.cast));
            self.worker.send(Job { stimuli, scene, now_ms, encoder: encoder.clone() }, mode);
        }
        if let Some(outcome) = self.worker.take() {
            self.jobs_done += 1;
            self.apply(outcome, timeline);
            has_changed = true;
        }
        has_changed
    }

    fn apply(&mut self, outcome: Outcome, timeline: &mut Timeline) {
        self.next_step_ms = self.next_step_ms.min(outcome.next_due_ms.max(timeline.now_ms() + 0.5));
        for decision in outcome.decisions {
            match decision {
                // One that was decided before the character's last turn comes too late.
                Decision::Perform(performance, plan) => {
                    if self.cast.get(&*performance.character).is_some_and(|it| it.turns == performance.turns) {
                        self.starting.push((plan.id.clone(), performance));
                        timeline.request(ClientId::MINDS, Request::Perform(Arc::new(plan)));
                    }
                }
                Decision::Warn(client, document, text) => timeline.report(client, &document, EventKind::Warning(text)),
                Decision::Other(Output::Stop { character }) => self.stop(&character, |_| true, timeline),
                Decision::Other(Output::EndFeedback { character }) => {
                    self.stop(&character, |is_feedback| is_feedback, timeline);
                }
                Decision::Other(Output::Attend { character, is_attending }) => {
                    timeline.attend(character.as_str().into(), is_attending);
                }
                Decision::Other(Output::Report { name, value }) => {
                    self.news.push(News::Report(EventKind::Fact { name, value }))
                }
                Decision::Other(Output::Appraise(input)) => self.news.push(News::Appraisal(input)),
                Decision::Other(Output::Warning(text)) => self.warn(text),
                Decision::Other(Output::IdleExpired { allowance_ms }) => {
                    self.news.push(News::Announcement("task.idleExpired".into(), allowance_ms.to_string()));
                }
                Decision::Other(Output::Recited { character }) => {
                    if let Some((client, document)) = self.script_files.remove(&*character) {
                        timeline.report(client, &document, EventKind::Finished);
                    }
                }
                Decision::Other(Output::Perform(_)) => {}
            }
        }
    }

    pub fn notice(&mut self, time_ms: f64, notice: &Notice, timeline: &mut Timeline) {
        match notice {
            Notice::Entered(id, figure) => {
                self.leave(id, timeline);
                self.cast.insert(id.clone(), Engaged::default());
                let seed = seed_of(seed_of(self.seed, id), "liveliness");
                self.stimulate(time_ms, Stimulus::Enter(id.clone(), figure.clone(), seed));
            }
            Notice::Left(id) => self.leave(id, timeline),
            Notice::Cleared => {
                self.stop_scripts(|_| true, timeline);
                self.cast.clear();
                self.playing.clear();
                self.stimulate(time_ms, Stimulus::Clear);
            }
            Notice::Started(ClientId::MINDS, plan) => self.note_start(plan, time_ms),
            // A document takes over at once, without waiting for the worker.
            Notice::Started(_, plan) => {
                let actions = plan.actions.iter().filter(|action| action.kind.takes_turn());
                // For each: whether the document does more than direct its gaze or its face.
                let mut actors: BTreeMap<&Id, bool> = BTreeMap::new();
                for action in actions {
                    *actors.entry(&action.actor).or_default() |= scene::uses(&action.kind) != Parts::NONE;
                }
                let mut is_answer = false;
                for (id, acts) in actors {
                    let Some(engaged) = self.cast.get_mut(id) else { continue };
                    engaged.turns += 1;
                    is_answer |= acts;
                    // One who is thinking goes on with it until its open speech has words.
                    let waits = timeline.playing().any(|run| run.thinker(time_ms) == Some(id));
                    self.stop(id, |is_feedback| !is_feedback || (acts && !waits), timeline);
                }
                if is_answer {
                    self.stimulate(time_ms, Stimulus::Answer);
                }
                self.next_step_ms = timeline.now_ms();
            }
            Notice::TookTurn(id) => {
                let Some(engaged) = self.cast.get_mut(id) else { return };
                engaged.turns += 1;
                self.stop(id, |is_feedback| !is_feedback, timeline);
                self.stimulate(time_ms, Stimulus::Answer);
            }
            Notice::Ended(ClientId::MINDS) | Notice::Changed { .. } | Notice::Appraised(_) => {}
            Notice::Ended(_) | Notice::Resumed => self.next_step_ms = timeline.now_ms(),
        }
    }

    pub fn note_display(&mut self, display: &Display) {
        if let Some(engaged) = self.cast.get_mut(&display.actor) {
            engaged.show(display);
        }
    }

    /// Takes an event of one of the minds' documents.
    pub fn note_event(&mut self, event: &Event) {
        let EventKind::Failed(reason) = &event.kind else { return };
        if let Some(index) = self.failed.iter().position(|(document, _)| *document == event.document) {
            let (_, character) = self.failed.swap_remove(index);
            self.log_once(&format!("{character}: a step is skipped: {reason}"));
        }
    }

    fn note_start(&mut self, plan: &Plan, now_ms: f64) {
        let Some(index) = self.starting.iter().position(|(document, _)| *document == plan.id) else { return };
        let (document, Performance { character, cut_ms, is_feedback, .. }) = self.starting.remove(index);
        let end_ms = now_ms + f64::from(plan.duration_ms());
        self.playing.push(OwnDocument {
            character: character.as_str().into(),
            document: document.clone(),
            end_ms: cut_ms.map_or(end_ms, |cut_ms| now_ms + cut_ms),
            is_cut: cut_ms.is_some(),
            is_feedback,
        });
        self.stimulate(now_ms, Stimulus::Started(character, document, Some(end_ms)));
    }

    fn warn(&mut self, text: String) {
        self.log_once(&text);
        self.news.push(News::Report(EventKind::Warning(text)));
    }

    fn log_once(&mut self, text: &str) {
        if self.warned.len() < WARNINGS && self.warned.insert(text.into()) {
            log::warn!("{text}");
        }
    }

    /// A step follows every stimulus.
    fn stimulate(&mut self, time_ms: f64, stimulus: Stimulus) {
        self.next_step_ms = time_ms;
        self.stimuli.push((time_ms, stimulus));
    }

    /// Stops those of the character's own documents that are `chosen` by whether they are feedback.
    fn stop(&mut self, character: &str, chosen: impl Fn(bool) -> bool, timeline: &mut Timeline) {
        let starting = self.starting.iter().filter(|(_, it)| it.character == character && chosen(it.is_feedback));
        let starting = starting.map(|(id, _)| id.clone());
        let playing = self.playing.extract_if(.., |own| *own.character == *character && chosen(own.is_feedback));
        for document in playing.map(|own| own.document).chain(starting) {
            timeline.request(ClientId::MINDS, Request::Stop(document));
        }
    }

    fn leave(&mut self, id: &Id, timeline: &mut Timeline) {
        if self.cast.remove(id).is_some() {
            self.stop(id, |_| true, timeline);
            self.stop_scripts(|own| own == id, timeline);
            self.stimulate(timeline.now_ms(), Stimulus::Leave(id.clone()));
        }
    }
}
