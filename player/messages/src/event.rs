//! What goes to the stage, and what it says back.

use std::sync::Arc;

use crate::{Id, Plan, SceneChange, Sound};

/// A source of documents. Document ids belong to their client.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ClientId(pub u64);

impl ClientId {
    /// The start-up files. Any client may start their documents, and a reset returns to what they left.
    pub const STARTUP: ClientId = ClientId(0);
    /// The characters' own minds.
    pub const MINDS: ClientId = ClientId(u64::MAX);
}

#[derive(Clone, Debug)]
pub enum Request {
    Define {
        document: Id,
        changes: Vec<SceneChange>,
    },
    Perform(Arc<Plan>),
    Display(Arc<crate::Display>),
    Start(Id),
    Stop(Id),
    /// Stops all of the sender's documents.
    StopAll,
    /// Stops the documents of this character, whoever sent them.
    StopCharacter(Id),
    Reset,
    /// The sender will send no more, so the documents that it has not started are given up.
    Leave,
    /// Comes back as an event, in order with the sender's others: for what is found out before the stage.
    Report {
        document: Id,
        kind: EventKind,
    },
}

/// What the player tells the sender of a document.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    /// Whose document it is; for one of the start-up files, who started it.
    #[doc(hidden)]
    pub client: ClientId,
    pub document: Id,
    /// The exact moment on the stage clock, which may lie between two frames.
    pub time_ms: f64,
    pub kind: EventKind,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum EventKind {
    /// For a sender who must tell documents of one id apart: its next event is about the one that it sent next.
    #[doc(hidden)]
    Received,
    Fetched,
    /// Just before `Started`: each action's points, with their milliseconds from the start. Not for open speech.
    #[doc(hidden)]
    Scheduled(Arc<[(Id, Point, u32)]>),
    Started,
    /// Just before `Finished`, if it has had words: all of them, as `Stopped` would give them.
    #[doc(hidden)]
    Spoken(String),
    Finished,
    Failed(String),
    /// With the words heard so far, and the milliseconds of speech that have sounded.
    Stopped {
        spoken: String,
        spoken_ms: u32,
    },
    Progress {
        action: Id,
        point: Point,
    },
    Warning(String),
    /// The answer to a ping.
    Pong,
    /// For subscribers: how the characters feel.
    #[doc(hidden)]
    Affect(Arc<pml_schema::affect::Output>),
    Fact {
        name: String,
        value: String,
    },
}

impl EventKind {
    /// The final state of a document that is stopped before a word of it is heard.
    #[doc(hidden)]
    pub const UNSPOKEN: EventKind = EventKind::Stopped { spoken: String::new(), spoken_ms: 0 };
}

/// A moment within an action.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Point {
    Start,
    End,
    Mark(Id),
    /// One of an animation's inner points, such as `stroke`.
    Phase(&'static str),
    /// Words count from 1 in each speech.
    Word {
        number: u32,
        text: Id,
    },
}

/// An order to the mixer. `run` stands for one start of one document.
#[derive(Clone, Debug)]
pub enum Cue {
    /// Sent ahead of its time.
    Play { run: u64, start_ms: f64, sound: Sound, emitter: Emitter },
    /// Fades the sounds that have this among their names and have begun by then, whichever run plays them.
    Hush { run: u64, time_ms: f64, name: Id },
    /// Fades whatever the run plays, and drops what it has yet to play.
    Stop { run: u64, time_ms: f64 },
    /// Pauses the run's speech, and has the sounds that it has yet to begin come later.
    Delay { run: u64, delay: Delay },
}

/// A pause in one run, since its sound was not ready. Times are on the stage clock.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Delay {
    pub from_ms: f64,
    pub by_ms: f64,
}

impl Delay {
    /// The new time of what was to happen at `time_ms`.
    pub fn apply(self, time_ms: f64) -> f64 {
        if time_ms >= self.from_ms { time_ms + self.by_ms } else { time_ms }
    }

    /// Applies it to both ends of `span`.
    pub fn stretch(self, span: &mut std::ops::Range<f64>) {
        *span = self.apply(span.start)..self.apply(span.end);
    }
}

/// Where a sound is heard from, and what it answers to.
#[derive(Clone, Debug, Default)]
pub struct Emitter {
    pub position: SoundPosition,
    /// For [`Cue::Hush`]: its medium, and the canvas of a video.
    pub names: Vec<Id>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum SoundPosition {
    /// In both ears alike.
    #[default]
    Everywhere,
    Left,
    Right,
    /// Wherever this element is.
    Element(Id),
}
