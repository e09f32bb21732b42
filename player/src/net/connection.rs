//! One client, whatever carries its documents.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use pml_model::{ClientId, Event, EventKind};
use pml_schema::{Command, Document, MessageItem, Reading};

use super::Door;
use crate::conductor::Reply;
use crate::reply::Replies;

/// Where a client's documents come from.
pub(super) trait Incoming {
    /// Waits for the next one. `None` is the end of the input.
    fn next(&mut self) -> Option<Reading>;

    /// Lifts the limits on time and size that hold until a client has shown the token.
    fn admit(&mut self) {}
}

/// A `failed` message to someone who is no client.
pub(super) fn refusal(document: &str, reason: String) -> String {
    let document = if document.is_empty() { "connection" } else { document }.into();
    let event = Event { client: ClientId::STARTUP, document, time_ms: 0.0, kind: EventKind::Failed(reason) };
    Replies::default().line(event)
}

/// Returns when the input has ended and the client's documents have too, or when the client is refused.
/// `send` writes one message.
pub(super) fn serve(
    door: &Door,
    incoming: &mut dyn Incoming,
    mut send: impl FnMut(String) -> io::Result<()> + Send,
    needs_token: bool,
) {
    let Some(first) = incoming.next() else { return };
    if needs_token && !door.guard.accepts_token(offered_token(&first)) {
        let reason = "the first message must be <command type=\"hello\" token=\"...\"/>, with this player's token";
        send(refusal(&first.id, reason.into())).ok();
        return;
    }
    incoming.admit();
    (door.welcome)();

    let mut client = door.hub.connect();
    let replies = client.replies.clone();
    let is_heard = AtomicBool::new(true);
    let write = || {
        let mut lines = Replies::default();
        for reply in replies {
            let sent = match reply {
                Reply::Event(event) => send(lines.line(event)),
                Reply::Block(_, feedback) => feedback.iter().try_for_each(|it| send(it.to_string())),
                Reply::Settled => Ok(()),
            };
            if sent.is_err() {
                break;
            }
        }
        is_heard.store(false, Ordering::Release);
    };
    std::thread::scope(|scope| {
        if let Err(error) = std::thread::Builder::new().name("replies".into()).spawn_scoped(scope, write) {
            return log::warn!("cannot start a client's thread: {error}");
        }
        for reading in std::iter::once(first).chain(std::iter::from_fn(|| incoming.next())) {
            client.submit(reading, &door.origin).iter().for_each(|diagnostic| log::info!("{diagnostic}"));
            while client.is_ahead() && is_heard.load(Ordering::Acquire) {
                std::thread::sleep(Duration::from_millis(2));
            }
            // What a client sent before it went away still plays.
            if !is_heard.load(Ordering::Acquire) {
                client.replies.try_iter().for_each(drop);
            }
        }
        drop(client);
    });
}

fn offered_token(reading: &Reading) -> Option<&str> {
    let Some(Document::Message(message)) = &reading.document else { return None };
    match message.items.first()? {
        MessageItem::Command(Command::Hello { token, .. }) => token.as_deref(),
        _ => None,
    }
}
