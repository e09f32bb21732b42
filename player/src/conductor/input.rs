//! What the conductor is sent, and what it sends back.

use std::sync::Arc;

use crossbeam_channel::{Receiver, Sender};
use pml_model::{ClientId, Event, Request, SceneChange};
use pml_schema::Topic;
use pml_schema::affect::AffectMl;

use crate::affect::{Outcome, Stimulus};
use crate::liveliness;
use crate::streams::Voiced;

pub(crate) struct Letter {
    pub client: ClientId,
    pub input: Input,
    pub _place: Option<Place>,
}

/// One of the few that a client has in the conductor's inbox. Dropping it lets that client send again.
pub(crate) struct Place(pub Receiver<()>);

impl Drop for Place {
    fn drop(&mut self) {
        self.0.try_recv().ok();
    }
}

pub(crate) enum Input {
    Join(Sender<Reply>),
    Subscribe(Vec<Topic>),
    /// For the journal: the client has begun on this.
    Sent(Box<crate::journal::Document>),
    Request(Request),
    /// A change of definitions or a reset, with the encoder that it leaves.
    Define(Box<pml_encoder::Encoder>, Request),
    /// Stops the client's documents, though none of them says so.
    StopAll,
    /// The client will send no more. With `stops`, what it has started does not play on.
    Leave {
        stops: bool,
    },
    /// The stage has met a bug in posing this element.
    Fault(pml_model::Id),
    /// With what brings on the members of the cast that it needs.
    Affect(Arc<AffectMl>, Vec<SceneChange>),
    /// From the window's monitor, or the planner.
    Stimulate(Stimulus),
    /// From ALMA's thread.
    Felt(Box<Outcome>),
    /// What the user has done, for all clients to hear.
    Fact {
        name: String,
        value: String,
    },
    /// For the minds alone: a message's id, and its facts.
    Context(pml_model::Id, Vec<(String, String)>),
    /// With what brings on a character, should there be none.
    Recite(liveliness::Recital, Vec<SceneChange>),
    /// From the competition's thread.
    Thought(Box<liveliness::Outcome>),
    /// A plan with open speech.
    Stream(Arc<pml_model::Plan>, Vec<pml_encoder::Feed>),
    Chunk(pml_schema::Chunk),
    /// A BML block: its id, and its plan or why it has none.
    Block(pml_model::Id, Result<Arc<pml_model::Plan>, String>, Box<pml_bml::Outline>),
    /// A plan that replaces others, and will come once its first sound is made.
    MakeWay(Box<pml_model::Plan>),
    /// From an open speech's thread.
    Voiced(Box<Voiced>),
    /// Asks for [`Reply::Settled`].
    Settle {
        has_chunks: bool,
    },
    /// Ends the client's replies once its documents have ended.
    Close,
}

pub(crate) enum Reply {
    Event(Event),
    /// About a BML block, whose sender is told the feedback in place of the event.
    Block(Option<Event>, Vec<pml_bml::Feedback>),
    /// All that the client had started has ended.
    Settled,
}
