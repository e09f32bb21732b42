//! What the conductor knows of one client, and which events that one hears of.

use crossbeam_channel::Sender;
use pml_model::{Event, EventKind, Point};
use pml_schema::Topic;

use super::{BACKLOG_LIMIT, Reply};
use crate::reply::Replies;

pub(super) struct Member {
    pub replies: Sender<Reply>,
    pub topics: Vec<Topic>,
    pub blocks: pml_bml::Translator,
    pub is_settling: bool,
    /// Whether it will send chunks once it has settled.
    pub has_chunks: bool,
    pub is_closing: bool,
    /// It is not settled before ALMA has answered this many stimuli.
    pub awaited: u64,
    /// Whether one of its AffectScripts ran at the last delivery.
    pub has_script: bool,
    /// Numbers its replies for the journal, as its connection does.
    pub journalled: Replies,
}

impl Member {
    pub fn new(replies: Sender<Reply>) -> Member {
        Member {
            replies,
            topics: Vec::new(),
            blocks: pml_bml::Translator::default(),
            is_settling: false,
            has_chunks: false,
            is_closing: false,
            awaited: 0,
            has_script: false,
            journalled: Replies::default(),
        }
    }

    fn wants(&self, kind: &EventKind) -> bool {
        let EventKind::Progress { point, .. } = kind else {
            return !matches!(kind, EventKind::Received | EventKind::Scheduled(_));
        };
        let is_subscribed = match point {
            Point::Start | Point::End => self.topics.contains(&Topic::Actions),
            Point::Phase(_) => self.topics.contains(&Topic::Phases),
            Point::Word { .. } => self.topics.contains(&Topic::Words),
            _ => true,
        };
        is_subscribed && self.replies.len() < BACKLOG_LIMIT
    }

    pub fn reply(&mut self, event: Event) -> Option<Reply> {
        let (feedback, is_wanted) = (self.blocks.translate(&event), self.wants(&event.kind));
        let is_spared = matches!(event.kind, EventKind::Progress { .. }) && self.replies.len() >= BACKLOG_LIMIT;
        match feedback {
            Some(feedback) => (!is_spared).then(|| Reply::Block(is_wanted.then_some(event), feedback)),
            None => is_wanted.then_some(Reply::Event(event)),
        }
    }
}
