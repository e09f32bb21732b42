//! What a client is sent: the queue of its replies, and their text.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crossbeam_channel::{Receiver, Sender};
use pml_encoder::{Budget, Reservation};
use pml_messages::{Event, EventKind, Point};
use pml_schema::{Message, MessageItem, State, StateKind};

/// With this many replies unread, a client gets no more progress, and no more is read from it. No state is dropped.
const BACKLOG_LIMIT: usize = 50_000;
/// So many bytes of unread replies need no room in the memory budget, so that a client can act when that is full.
const FREE_BYTES: usize = 64 << 10;

pub enum Reply {
    Event(Event),
    /// About a BML block, whose sender is told the feedback in place of the event.
    Block(Option<Event>, Vec<pml_bml::Feedback>),
    /// All that the client had started has ended.
    Settled,
}

impl Reply {
    /// About how much memory it takes.
    fn bytes(&self) -> usize {
        let text = |event: &Event| match &event.kind {
            EventKind::Failed(text) | EventKind::Warning(text) => text.len(),
            EventKind::Spoken(spoken) | EventKind::Stopped { spoken, .. } => spoken.len(),
            EventKind::Fact { name, value } => name.len() + value.len(),
            _ => 0,
        };
        2 * size_of::<Reply>()
            + match self {
                Reply::Event(event) => text(event),
                Reply::Block(event, feedback) => {
                    event.as_ref().map_or(0, text) + feedback.iter().map(|it| 4 * it.to_string().len()).sum::<usize>()
                }
                Reply::Settled => 0,
            }
    }
}

/// Whether a client with so many replies unread must catch up before it gets or sends more.
pub(crate) fn is_backlogged(unread: usize, is_over_budget: &AtomicBool) -> bool {
    unread >= BACKLOG_LIMIT || (unread > 0 && is_over_budget.load(Ordering::Relaxed))
}

/// The sending end of a client's replies. Those that it leaves unread count against the memory budget.
pub(crate) struct ReplyQueue {
    sender: Sender<Reply>,
    /// Of each reply that may be unread, and their sum.
    sizes: VecDeque<usize>,
    bytes: usize,
    reservation: Reservation,
    pub is_over_budget: Arc<AtomicBool>,
}

impl ReplyQueue {
    pub fn new(budget: &Budget) -> (ReplyQueue, Receiver<Reply>) {
        let (sender, receiver) = crossbeam_channel::unbounded();
        (
            ReplyQueue {
                sender,
                sizes: VecDeque::new(),
                bytes: 0,
                reservation: budget.empty(),
                is_over_budget: Arc::default(),
            },
            receiver,
        )
    }

    /// A client that has gone is sent nothing, and its documents play on all the same.
    pub fn send(&mut self, reply: Reply) {
        let bytes = reply.bytes();
        self.sizes.push_back(bytes);
        self.bytes += bytes;
        self.sender.send(reply).ok();
    }

    pub fn len(&self) -> usize {
        self.sender.len()
    }

    pub fn is_backlogged(&self) -> bool {
        is_backlogged(self.len(), &self.is_over_budget)
    }

    /// Brings the reservation up to date with what has been sent and read.
    pub fn account(&mut self) {
        if self.sizes.is_empty() {
            return;
        }
        self.bytes -= self.sizes.drain(..self.sizes.len().saturating_sub(self.sender.len())).sum::<usize>();
        let needed = self.bytes.saturating_sub(FREE_BYTES);
        let is_over = needed != self.reservation.bytes() && self.reservation.resize(needed, "unread replies").is_err();
        self.is_over_budget.store(is_over, Ordering::Relaxed);
    }
}

/// Numbers the messages to one client.
#[derive(Default)]
pub struct ReplyWriter {
    count: u64,
    /// For the `finished` that comes next.
    spoken: Option<String>,
}

impl ReplyWriter {
    /// What a client is sent.
    pub fn lines(&mut self, reply: &Reply) -> Vec<String> {
        match reply {
            Reply::Event(Event { kind: EventKind::Spoken(spoken), .. }) => {
                self.spoken = Some(spoken.clone());
                Vec::new()
            }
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
        let items = Vec::from_iter(self.item(event));
        Message { id: format!("player::{}", self.count), items }.to_line()
    }

    /// `None` for what is a document of its own, or is never sent.
    fn item(&mut self, event: Event) -> Option<MessageItem> {
        let (document, time) = (event.document.to_string(), event.time_ms.round() as u64);
        let state = |kind| State::new(kind, &document, time);
        Some(match event.kind {
            EventKind::Fetched => MessageItem::State(state(StateKind::Fetched)),
            EventKind::Started => MessageItem::State(state(StateKind::Started)),
            EventKind::Finished => {
                MessageItem::State(State { spoken: self.spoken.take(), ..state(StateKind::Finished) })
            }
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
            EventKind::Warning(text) => {
                MessageItem::Warning { document: Some(document).filter(|id| !id.is_empty()), text }
            }
            EventKind::Pong => MessageItem::Pong { time },
            EventKind::Fact { name, value } => MessageItem::Fact { ref_id: name, value },
            _ => return None,
        })
    }
}
