//! Events as PML messages.

use pml_model::{Event, EventKind, Point};
use pml_schema::{Message, MessageItem, State, StateKind};

use crate::conductor::Reply;

/// Numbers the messages to one client.
#[derive(Default)]
pub(crate) struct Replies {
    count: u64,
}

impl Replies {
    /// What a client is sent.
    pub fn lines(&mut self, reply: &Reply) -> Vec<String> {
        match reply {
            Reply::Event(event) => vec![self.line(event.clone())],
            Reply::Block(_, feedback) => feedback.iter().map(ToString::to_string).collect(),
            Reply::Settled => Vec::new(),
        }
    }

    /// One line, without its line break.
    pub fn line(&mut self, event: Event) -> String {
        if let EventKind::Affect(output) = &event.kind {
            return output.to_line();
        }
        self.count += 1;
        Message { id: format!("player::{}", self.count), items: Vec::from_iter(item(event)) }.to_line()
    }
}

/// `None` for what is a document of its own, or is never sent.
fn item(event: Event) -> Option<MessageItem> {
    let (document, time) = (event.document.to_string(), event.time_ms.round() as u64);
    let state = |kind| State::new(kind, &document, time);
    Some(match event.kind {
        EventKind::Fetched => MessageItem::State(state(StateKind::Fetched)),
        EventKind::Started => MessageItem::State(state(StateKind::Started)),
        EventKind::Finished => MessageItem::State(state(StateKind::Finished)),
        EventKind::Failed(reason) => MessageItem::State(State { reason: Some(reason), ..state(StateKind::Failed) }),
        EventKind::Stopped { spoken, spoken_ms } => MessageItem::State(State {
            spoken: Some(spoken),
            spoken_ms: Some(spoken_ms.into()),
            ..state(StateKind::Stopped)
        }),
        EventKind::Progress { action, point } => {
            let (point, word) = match point {
                Point::Start => (format!("{action}:start"), None),
                Point::End => (format!("{action}:end"), None),
                Point::Mark(mark) => (format!("{action}:{mark}"), None),
                Point::Phase(phase) => (format!("{action}:{phase}"), None),
                Point::Word { number, text } => (format!("{action}:word{number}"), Some(text.to_string())),
                _ => return None,
            };
            MessageItem::Progress { document, point, time, word }
        }
        EventKind::Warning(text) => MessageItem::Warning { document: Some(document).filter(|id| !id.is_empty()), text },
        EventKind::Pong => MessageItem::Pong { time },
        EventKind::Fact { name, value } => MessageItem::Fact { ref_id: name, value },
        _ => return None,
    })
}
