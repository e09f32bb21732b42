//! ALMA within the player.
//!
//! The [`Desk`] sits with the conductor. It times scripts, watches what documents do, and sends the mind a
//! [`Stimulus`] for each thing that happens. The mind answers with an [`Outcome`]. Live it has a thread of its own; on
//! virtual time the desk steps it in turn, so that a run is the same every time.

mod desk;
mod link;
mod mind;
mod watch;

use std::sync::Arc;

pub(crate) use desk::Desk;
use pml_minds::affect::Shown;
use pml_model::{ClientId, Display, Figure, Id};
use pml_schema::affect::{AffectMl, Emotion, Input, Output, Temperament};
pub(crate) use watch::{Watch, sample};

pub(crate) enum Stimulus {
    /// A computation, a definition or an input; with an index, that item of a script.
    Document {
        client: ClientId,
        document: Arc<AffectMl>,
        item: Option<usize>,
    },
    Input(Input),
    /// An emotion that the planner has appraised, from 0 to 1.
    Feel {
        character: String,
        emotion: Emotion,
        intensity: f64,
        elicitor: String,
    },
    Enter(Id, Arc<Figure>),
    Leave(Id),
    /// `<affect>`, and with `None` its release.
    Mask(Id, Option<Shown>),
    /// `<liveliness affect>`.
    Amount(Id, f32),
    /// A document has started this idle list.
    StartIdleList(Id, Id),
    /// A document has stopped this idle list, or whichever runs.
    StopIdleList(Id, Option<Id>),
    Temperament(String, Temperament),
    Calm(String),
    /// The stage has been cleared.
    Clear,
    /// A client has subscribed, and needs the present state.
    Introduce(ClientId),
}

#[derive(Default)]
pub(crate) struct Outcome {
    /// How many stimuli the mind has taken in all.
    pub taken: u64,
    pub displays: Vec<Display>,
    /// To whom, about which document, and what.
    pub warnings: Vec<(ClientId, Id, String)>,
    /// Present if a dominant emotion or a mood's words have changed, or if there is someone to introduce it to.
    pub output: Option<Arc<Output>>,
    /// `None` sends `output` to every subscriber.
    pub only_for: Option<Vec<ClientId>>,
    /// Changes of mood word and of dominant emotion, as names and values.
    pub facts: Vec<(String, String)>,
}
