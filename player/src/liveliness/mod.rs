//! The competition, the scripts and the emotivectors within the player.
//!
//! The [`Desk`] sits with the conductor. It tells the thinker what is on stage and what has been heard, and plays the
//! documents that come back. Live the thinker has a thread of its own; on virtual time the desk calls it in turn, so
//! that a run is the same every time.

mod desk;
mod habits;
mod link;
mod role;
mod thinker;

use std::sync::Arc;

pub(crate) use desk::Desk;
pub(crate) use habits::vet;
pub(crate) use link::Watch;
use pml_liveliness::script::{Library, OutputState};
use pml_liveliness::{Output, Scene};
use pml_model::{ClientId, Figure, Id, Plan};
use pml_schema::{Diagnostic, Severity, Source};

/// A script file that a client has asked to see played.
pub(crate) struct Recital {
    document: Id,
    scripts: Arc<Library>,
}

impl Recital {
    /// Gives `None` if there is an error. With `strict`, warnings are errors.
    pub fn read(source: &Source, strict: bool) -> (Option<Recital>, Vec<Diagnostic>) {
        let (scripts, mut faults) = Library::read(source);
        let scripts = scripts.map(Library::with_showcase);
        if scripts.as_ref().is_some_and(|it| it.script_count(OutputState::Nca) == 0) {
            faults.push(Diagnostic::unplaced(format!("every script in {} is for listening (CF)", source.name())));
        }
        faults.iter_mut().filter(|_| strict).for_each(|fault| fault.severity = Severity::Error);
        let scripts = scripts.filter(|_| !faults.iter().any(Diagnostic::is_error));
        (scripts.map(|it| Recital { document: source.name().into(), scripts: Arc::new(it) }), faults)
    }
}

enum Stimulus {
    /// With the seed of its mind.
    Enter(Id, Arc<Figure>, u64),
    Leave(Id),
    Clear,
    /// Who has sent them in which message, and the names and values.
    Facts(ClientId, Id, Vec<(String, String)>),
    Recite(ClientId, Id, Recital),
    /// A character's document, and its end if it could be started.
    Started(Id, Id, Option<f64>),
    Step(Scene),
}

#[derive(Default)]
pub(crate) struct Outcome {
    /// How many stimuli the thinker has taken in all.
    taken: u64,
    /// When it wants its next step.
    next_due_ms: f64,
    deeds: Vec<Deed>,
}

enum Deed {
    /// With its plan.
    Perform(pml_liveliness::Performance, Plan),
    /// To whom, about which document, and what.
    Warn(ClientId, Id, String),
    Other(Output),
}

/// What the conductor passes on.
pub(crate) enum News {
    /// A fact for the subscribers of `minds`.
    Report(String, String),
    /// A fact for every client.
    Announcement(String, String),
    /// For the subscribers of `minds`.
    Warning(String),
    Appraisal(pml_schema::affect::Input),
}
