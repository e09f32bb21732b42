//! The characters' minds, and the encoder that their documents go through like anyone else's.

use std::sync::Arc;

use pml_encoder::{Encoder, Origin};
use pml_liveliness::script::{Library, OutputState};
use pml_liveliness::{Company, Insight, Output, Performance, Scene};
use pml_messages::{ActionKind, ClientId, Figure, Id, Plan, apply_strict, has_errors};
use pml_schema::{Diagnostic, Source, limits};

use crate::habits;
use crate::worker::Task;

/// Is shown what goes on in the minds after each step.
pub(crate) type Observer = Box<dyn Fn(Vec<Insight>) + Send>;

/// A script file that a client has asked to see played.
pub(crate) struct ScriptFile {
    pub name: Id,
    scripts: Arc<Library>,
}

impl ScriptFile {
    /// Gives `None` if there is an error. With `strict`, warnings are errors.
    pub fn read(source: &Source, strict: bool) -> (Option<ScriptFile>, Vec<Diagnostic>) {
        let (scripts, mut diagnostics) = Library::read(source);
        let scripts = scripts.map(Library::with_showcase);
        if scripts.as_ref().is_some_and(|it| it.script_count(OutputState::Nca) == 0) {
            diagnostics.push(Diagnostic::unplaced(format!("every script in {} is for listening (CF)", source.name())));
        }
        apply_strict(&mut diagnostics, strict);
        if has_errors(&diagnostics) {
            return (None, diagnostics);
        }
        (scripts.map(|it| ScriptFile { name: source.name().into(), scripts: Arc::new(it) }), diagnostics)
    }
}

pub(super) enum Stimulus {
    /// With the seed of its mind.
    Enter(Id, Arc<Figure>, u64),
    Leave(Id),
    Clear,
    /// A document has made a character speak or move.
    Answer,
    /// Who has sent them in which message, and the names and values.
    Facts(ClientId, Id, Vec<(String, String)>),
    Scripts(ClientId, Id, ScriptFile),
    /// A character's document, and its end if it could be started.
    Started(String, Id, Option<f64>),
}

/// What has happened since the last step, and the next step.
pub(crate) struct Job {
    pub(super) stimuli: Vec<(f64, Stimulus)>,
    pub(super) scene: Scene,
    pub(super) now_ms: f64,
    pub(super) encoder: Encoder,
}

pub(crate) struct Outcome {
    /// When the minds want their next step.
    pub(super) next_due_ms: f64,
    pub(super) decisions: Vec<Decision>,
}

pub(super) enum Decision {
    /// With its plan.
    Perform(Performance, Plan),
    /// To whom, about which document, and what.
    Warn(ClientId, Id, String),
    Other(Output),
}

pub(crate) struct LivelinessTask {
    company: Company,
    observer: Option<Observer>,
    now_ms: f64,
    decisions: Vec<Decision>,
}

impl Task for LivelinessTask {
    type Job = Job;
    type Output = Outcome;

    fn run(&mut self, Job { stimuli, scene, now_ms, encoder }: Job, emit: &mut dyn FnMut(Outcome) -> bool) {
        for (time_ms, stimulus) in stimuli {
            self.now_ms = self.now_ms.max(time_ms);
            self.take(stimulus, &encoder);
        }
        self.now_ms = now_ms;
        for output in self.company.step(now_ms, &scene) {
            match output {
                Output::Perform(performance) => self.encode(performance, &encoder),
                other => self.decisions.push(Decision::Other(other)),
            }
        }
        if let Some(observer) = &self.observer {
            observer(self.company.insights(now_ms, &scene));
        }
        emit(Outcome { next_due_ms: self.company.next_due_ms(), decisions: std::mem::take(&mut self.decisions) });
    }

    fn after_panic() -> Outcome {
        Outcome { next_due_ms: f64::INFINITY, decisions: Vec::new() }
    }
}

impl LivelinessTask {
    pub(super) fn new(observer: Option<Observer>) -> LivelinessTask {
        LivelinessTask { company: Company::default(), observer, now_ms: 0.0, decisions: Vec::new() }
    }

    fn take(&mut self, stimulus: Stimulus, encoder: &Encoder) {
        match stimulus {
            Stimulus::Enter(id, figure, seed) => {
                let habits = habits::read(&figure.habits);
                self.company.enter(&id, habits, |name| habits::measure(encoder, &id, name), seed, self.now_ms);
            }
            Stimulus::Leave(id) => self.company.leave(&id),
            Stimulus::Clear => self.company = Company::default(),
            Stimulus::Answer => self.company.note_answer(),
            Stimulus::Facts(client, message, facts) => {
                let errors = facts.iter().filter_map(|(name, value)| self.company.hear(name, value, self.now_ms).err());
                // Every fact is heard, though only the first errors are told.
                let told = errors.enumerate().filter(|(index, _)| *index < limits::DIAGNOSTICS);
                self.decisions.extend(told.map(|(_, error)| Decision::Warn(client, message.clone(), error)));
            }
            Stimulus::Scripts(client, id, file) => {
                let lacks = habits::lacks(encoder, &id, &file.scripts);
                self.decisions.extend(lacks.iter().map(|it| Decision::Warn(client, file.name.clone(), it.to_string())));
                self.company.recite(&id, file.scripts, self.now_ms);
            }
            Stimulus::Started(id, document, end_ms) => self.company.note_start(&id, &document, end_ms, self.now_ms),
        }
    }

    /// A model does as much as it can. Only a script's author is told of the rest.
    fn encode(&mut self, performance: Performance, encoder: &Encoder) {
        let outcome = encoder.encode(&performance.actions, &Origin::folder("."));
        let Some(encoded) = outcome.value else {
            self.company.note_start(&performance.character, &performance.actions.id, None, self.now_ms);
            if performance.is_scripted
                && let Some(error) = outcome.diagnostics.iter().find(|it| it.is_error())
            {
                let text = format!("{}: a step is skipped: {}", performance.character, error.message);
                self.decisions.push(Decision::Other(Output::Warning(text)));
            }
            return;
        };
        let mut plan = Plan { entrances: Vec::new(), ..encoded.plan };
        for action in &mut plan.actions {
            if let ActionKind::Animate(animation, _) = &mut action.kind {
                animation.automatic = true;
            }
        }
        self.decisions.push(Decision::Perform(performance, plan));
    }
}
