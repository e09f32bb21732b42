//! Documents, folders and replies. The end-to-end tests in tests/player include this module too.

pub mod affect;
pub mod bml;
pub mod chunks;
pub mod takes;
pub mod trace;

use std::path::PathBuf;

use pml_schema::{Document, Keyword, MessageItem};

pub fn corpus(path: &str) -> String {
    let folder = std::env::var("PML_CORPUS").expect("PML_CORPUS names the corpus");
    std::path::absolute(folder).unwrap().join(path).display().to_string()
}

/// A temporary working directory.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
        self
    }
}

/// One message from the player.
#[derive(Clone, Debug)]
pub struct Reply {
    /// As in `started greeting`, `progress greeting s1:m1` or `pong`.
    pub summary: String,
    pub time_ms: u64,
    /// The reason of a failure, the words of a stop or a progress, or the text of a warning.
    pub text: String,
}

impl Reply {
    /// Also checks that `line` is one valid PML message.
    pub fn parse(line: &str) -> Self {
        let mut readings = pml_schema::read("reply", line.as_bytes());
        let (Some(Document::Message(mut message)), true) = (readings.remove(0).document, readings.is_empty()) else {
            panic!("not one message: {line}");
        };
        let (summary, time_ms, text) = match message.items.remove(0) {
            MessageItem::State(it) => {
                (format!("{} {}", it.kind.as_str(), it.document), it.time, it.reason.or(it.spoken))
            }
            MessageItem::Progress { document, point, time, word } => {
                (format!("progress {document} {point}"), time, word)
            }
            MessageItem::Warning { document, text } => {
                (format!("warning {}", document.unwrap_or_default()), 0, Some(text))
            }
            MessageItem::Pong { time } => ("pong".into(), time, None),
            MessageItem::Fact { ref_id, value } => (format!("fact {ref_id}={value}"), 0, None),
            other => panic!("not a reply: {other:?}"),
        };
        Self { summary, time_ms, text: text.unwrap_or_default() }
    }
}

/// An actions document for one character. `attributes` come after its id.
pub fn actions(id: &str, attributes: &str, character: &str, body: &str) -> String {
    format!(r#"<actions id="{id}" {attributes}><character refId="{character}">{body}</character></actions>"#)
}

/// A document in which `character` does `body` at once.
pub fn at_once(id: &str, character: &str, body: &str) -> String {
    actions(id, r#"start="true""#, character, body)
}

pub fn ada(id: &str, body: &str) -> String {
    at_once(id, "Ada", body)
}

pub fn define(body: &str) -> String {
    format!("<definitions>{body}</definitions>")
}

/// An object does `body` at once.
pub fn object(id: &str, owner: &str, body: &str) -> String {
    format!(r#"<actions id="{id}" start="true"><object refId="{owner}">{body}</object></actions>"#)
}

pub fn speak(text: &str) -> String {
    format!(r#"<speak id="s"><text>{text}</text></speak>"#)
}

pub fn pause(dur_ms: u32) -> String {
    format!(r#"<pause id="p" dur="{dur_ms}"/>"#)
}

pub fn command(attributes: &str) -> String {
    format!("<message><command {attributes}/></message>")
}

/// Other people's humanoids in the corpus.
pub const STRANGERS: [&str; 4] = ["rpm-brunette-t.glb", "vroid-talkinghead.glb", "Soldier.glb", "m2m-human-female.glb"];
