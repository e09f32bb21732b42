//! `<message>`: commands to the player, its replies, and facts.

use crate::TextPart;
use crate::names::keywords;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Message {
    pub id: String,
    pub items: Vec<MessageItem>,
}

/// Every `time` is on the stage clock, and `document` is written as `refId`.
#[derive(Clone, Debug, PartialEq)]
pub enum MessageItem {
    Command(Command),
    State(State),
    /// `point` is `ACTION:MARK`.
    Progress {
        document: String,
        point: String,
        time: u64,
        /// The word that begins, if the point is one.
        word: Option<String>,
    },
    Warning {
        document: Option<String>,
        text: String,
    },
    Fact {
        ref_id: String,
        value: String,
    },
    Pong {
        time: u64,
    },
    Chunk(Chunk),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Start {
        document: String,
    },
    /// With neither, all of the sender's documents.
    Stop {
        document: Option<String>,
        character: Option<String>,
    },
    Reset,
    Hello {
        token: Option<String>,
        subscribe: Vec<Topic>,
        stop_on_disconnect: bool,
    },
    Ping,
    /// For the server, which holds a connection's live pictures and sound.
    Viewer(ViewerCommand),
}

#[derive(Clone, Debug, PartialEq)]
pub enum ViewerCommand {
    Watch(Watch),
    /// Allows this many more pictures.
    More(u32),
    /// The user has entered a value in a control.
    Enter {
        control: String,
        value: String,
    },
    /// The user has clicked the picture, this share of its width from the left and of its height from the top.
    Click([f32; 2]),
}

/// A request for live pictures and sound. What is `None` is left to the player.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Watch {
    /// `None` is no pictures.
    pub picture: Option<PictureFormat>,
    pub width: Option<u32>,
    pub height: Option<u32>,
    pub fps: Option<f64>,
    /// How many pictures may be sent. `None` is any number.
    pub count: Option<u32>,
    pub overlay: Option<Overlay>,
    /// `None` is no sound.
    pub sound: Option<SoundFormat>,
    pub rate: Option<u32>,
    pub channels: Option<u32>,
}

keywords!(PictureFormat { Rgb = "rgb", Rgba = "rgba", Jpeg = "jpeg", Png = "png", JpegAlpha = "jpeg-alpha" });
keywords!(SoundFormat { Pcm16 = "pcm16" });
keywords!(
    /// How a viewer gets subtitles and controls.
    Overlay { Drawn = "drawn", None = "none", Data = "data" }
);

keywords!(Topic { Affect = "affect", Actions = "actions", Phases = "phases", Words = "words", Minds = "minds", Spoken = "spoken" });

#[derive(Clone, Debug, PartialEq)]
pub struct State {
    pub kind: StateKind,
    pub document: String,
    pub time: u64,
    /// Why it failed.
    pub reason: Option<String>,
    /// The words heard: of a stopped document, and for subscribers to `spoken` of a finished one.
    pub spoken: Option<String>,
    pub spoken_ms: Option<u64>,
}

impl State {
    pub fn new(kind: StateKind, document: impl Into<String>, time: u64) -> Self {
        Self { kind, document: document.into(), time, reason: None, spoken: None, spoken_ms: None }
    }
}

keywords!(StateKind {
    Fetched = "fetched",
    Started = "started",
    Finished = "finished",
    Failed = "failed",
    Stopped = "stopped",
});

/// More of an open speech.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Chunk {
    pub document: String,
    pub action: String,
    pub last: bool,
    /// Text with its spaces as sent, or base64 samples.
    pub content: String,
    /// The marks, breaks and SSML tags in `content`, each with the byte that it stands before.
    pub markup: Vec<(usize, TextPart)>,
    /// Its `<text>`: more of the transcript of a sound, without times and with its spaces as sent.
    pub text: Vec<TextPart>,
    pub words: Vec<Timed>,
    pub visemes: Vec<Timed>,
}

impl Chunk {
    /// Its content with the markup in place.
    pub fn parts(&self) -> Vec<TextPart> {
        let words = |text: Option<&str>| TextPart::Words(text.unwrap_or_default().into());
        let (mut parts, mut from) = (Vec::new(), 0);
        for (at, part) in &self.markup {
            parts.extend([words(self.content.get(from..*at)), part.clone()]);
            from = *at;
        }
        parts.push(words(self.content.get(from..)));
        parts
    }
}

/// A word or viseme of a sound, timed from the start of the speech.
#[derive(Clone, Debug, PartialEq)]
pub struct Timed {
    pub name: String,
    pub begin: u32,
    pub dur: u32,
}
