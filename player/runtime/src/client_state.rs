//! What the runtime knows of one client, and which events that one hears of.

use pml_messages::{Event, EventKind, Point};
use pml_schema::Topic;

use crate::reply::{Reply, ReplyQueue, ReplyWriter};

pub(crate) struct ClientState {
    pub replies: ReplyQueue,
    pub topics: Vec<Topic>,
    pub blocks: pml_bml::Translator,
    /// Present if it waits for its documents to end: whether it has more to send then.
    pub settling: Option<bool>,
    pub is_closing: bool,
    /// It is not settled before ALMA has done this many jobs.
    pub awaited_jobs: u64,
    /// Whether one of its AffectScripts ran at the last delivery.
    pub has_script: bool,
    /// Numbers its replies for the journal, as its connection does.
    pub journalled: ReplyWriter,
}

impl ClientState {
    pub fn new(replies: ReplyQueue) -> ClientState {
        ClientState {
            replies,
            topics: Vec::new(),
            blocks: pml_bml::Translator::default(),
            settling: None,
            is_closing: false,
            awaited_jobs: 0,
            has_script: false,
            journalled: ReplyWriter::default(),
        }
    }

    /// Whether it has subscribed to `topic`, and keeps up with its replies.
    pub fn follows(&self, topic: Topic) -> bool {
        self.topics.contains(&topic) && !self.replies.is_backlogged()
    }

    fn wants(&self, kind: &EventKind) -> bool {
        match kind {
            EventKind::Received | EventKind::Scheduled(_) => false,
            // It is a part of a state, which even a client that is behind gets.
            EventKind::Spoken(_) => self.topics.contains(&Topic::Spoken),
            EventKind::Progress { point: Point::Start | Point::End, .. } => self.follows(Topic::Actions),
            EventKind::Progress { point: Point::Phase(_), .. } => self.follows(Topic::Phases),
            EventKind::Progress { point: Point::Word { .. }, .. } => self.follows(Topic::Words),
            _ => true,
        }
    }

    /// One that is behind with its replies is spared all progress.
    pub fn reply(&mut self, event: Event) -> Option<Reply> {
        let (feedback, is_wanted) = (self.blocks.translate(&event), self.wants(&event.kind));
        match feedback {
            _ if matches!(event.kind, EventKind::Progress { .. }) && self.replies.is_backlogged() => None,
            Some(feedback) => Some(Reply::Block(is_wanted.then_some(event), feedback)),
            None => is_wanted.then_some(Reply::Event(event)),
        }
    }
}
