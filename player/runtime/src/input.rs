//! What the runtime is sent, by source.

use std::sync::Arc;

use crossbeam_channel::Receiver;
use pml_encoder::{Encoder, SpeechStream};
use pml_messages::{ClientId, Id, Plan, Request, SceneChange};
use pml_schema::affect::AffectMl;
use pml_schema::{Chunk, Topic};

use crate::affect::AffectChange;
use crate::journal;
use crate::liveliness::ScriptFile;
use crate::reply::ReplyQueue;
use crate::worker::WorkerId;

pub(crate) enum Input {
    Client(ClientId, ClientInput),
    User(UserInput),
    Stage(StageInput),
    /// This worker has an output.
    Worker(WorkerId),
}

pub(crate) enum ClientInput {
    Join(ReplyQueue),
    /// For the journal: the client has begun to encode this.
    Begin(Box<journal::Document>),
    Effect(Effect),
    /// A plan that replaces others, and will come once its first sound is made.
    MakeWay(Arc<Plan>),
    /// Stops the client's documents, though none of them says so.
    StopAll,
    /// The client will send no more. With `stops`, what it has started does not play on.
    Leave {
        stops: bool,
    },
    /// Asks for `Reply::Settled`. With `has_more`, documents that wait for chunks are not waited for.
    Settle {
        has_more: bool,
    },
    /// Ends the client's replies once its documents have ended.
    Close,
}

/// What comes of a document.
pub(crate) enum Effect {
    Request(Request),
    Subscribe(Vec<Topic>),
    /// A change of definitions or a reset, with the encoder that it leaves.
    Define(Box<Encoder>, Request),
    /// With what brings on the members of the cast that it needs.
    Affect(Arc<AffectMl>, Vec<SceneChange>),
    /// For the minds alone: a message's id, and its facts.
    Facts(Id, Vec<(String, String)>),
    /// With what brings on a character, should there be none.
    Scripts(ScriptFile, Vec<SceneChange>),
    /// A plan with open speech.
    Open(Arc<Plan>, Vec<SpeechStream>),
    Chunk(Chunk),
    /// A BML block: its id, and its plan or why it has none.
    Block(Id, Result<Arc<Plan>, String>, Box<pml_bml::Outline>),
}

/// What is done in the window.
pub enum UserInput {
    /// For all clients to hear.
    Fact { name: String, value: String },
    /// Facts for the minds alone.
    Context(Vec<(String, String)>),
    /// Changes the affect of the character of this name.
    Affect(String, AffectChange),
}

/// What comes back from the picture and the sound.
pub enum StageInput {
    /// Posing this element has met a bug.
    Fault(Id),
    /// The sound of this run is not ready, so it must pause.
    Delay { run: u64, by_ms: u32 },
}

/// An input in the inbox.
pub(crate) struct Queued {
    pub input: Input,
    pub _permit: Option<Permit>,
}

impl From<Input> for Queued {
    fn from(input: Input) -> Queued {
        Queued { input, _permit: None }
    }
}

/// One of the few that a client has for the inbox. Dropping it lets that client send again.
pub(crate) struct Permit(pub Receiver<()>);

impl Drop for Permit {
    fn drop(&mut self) {
        self.0.try_recv().ok();
    }
}

impl Input {
    /// What the journal notes of it. `None` if it bears neither on the stage nor on any reply.
    pub fn entry(&self) -> Option<journal::Kind> {
        use journal::Kind;
        Some(match self {
            Input::Client(_, ClientInput::Join(_)) => Kind::Join,
            Input::Client(_, ClientInput::Effect(_)) => Kind::Effect,
            Input::Client(_, ClientInput::MakeWay(_)) => Kind::MakeWay,
            Input::Client(_, ClientInput::StopAll) => Kind::Stop,
            &Input::Client(_, ClientInput::Leave { stops }) => Kind::Leave { stops },
            Input::Client(_, ClientInput::Begin(_) | ClientInput::Settle { .. } | ClientInput::Close) => return None,
            Input::User(UserInput::Fact { name, value }) => Kind::Fact { name: name.clone(), value: value.clone() },
            Input::User(UserInput::Context(facts)) => Kind::Context { facts: facts.clone() },
            Input::User(UserInput::Affect(character, change)) => Kind::of_affect(character, change),
            Input::Stage(StageInput::Fault(element)) => Kind::Fault { element: element.to_string() },
            &Input::Stage(StageInput::Delay { run, by_ms }) => Kind::Delay { run, by: by_ms },
            Input::Worker(WorkerId::Affect) => Kind::Affect,
            Input::Worker(WorkerId::Liveliness) => Kind::Liveliness,
            Input::Worker(WorkerId::Walks) => Kind::Walks,
            &Input::Worker(WorkerId::Voice(speech)) => Kind::Voiced { speech },
        })
    }

    /// The input that an entry of the journal stands for, if that needs no document.
    pub fn of_entry(client: ClientId, kind: journal::Kind) -> Option<Input> {
        use journal::Kind;
        Some(match kind {
            Kind::Stop => Input::Client(client, ClientInput::StopAll),
            Kind::Leave { stops } => Input::Client(client, ClientInput::Leave { stops }),
            Kind::Fact { name, value } => Input::User(UserInput::Fact { name, value }),
            Kind::Context { facts } => Input::User(UserInput::Context(facts)),
            Kind::Fault { element } => Input::Stage(StageInput::Fault(element.into())),
            Kind::Delay { run, by } => Input::Stage(StageInput::Delay { run, by_ms: by }),
            Kind::Affect => Input::Worker(WorkerId::Affect),
            Kind::Liveliness => Input::Worker(WorkerId::Liveliness),
            Kind::Walks => Input::Worker(WorkerId::Walks),
            Kind::Voiced { speech } => Input::Worker(WorkerId::Voice(speech)),
            other => {
                other.affect_change().map(|(character, change)| Input::User(UserInput::Affect(character, change)))?
            }
        })
    }
}
