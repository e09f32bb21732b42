//! One client, whatever carries its documents.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use pml_messages::{ClientId, Event, EventKind};
use pml_runtime::{Client, ReplyWriter};
use pml_schema::xml::Tree;
use pml_schema::{Command, Diagnostic, Document, MessageItem, Reader, Reading, Source};

use crate::Server;
use crate::connections::Connection;

/// Writing replies needs little, and every stack counts against a limit on address space.
pub(super) const WRITER_STACK_BYTES: usize = 256 << 10;

/// Where a client's documents come from.
pub(super) trait Incoming {
    /// Waits for the next one, which stays charged to the memory budget until the next call. `None` is the end of the input.
    fn next(&mut self) -> Option<Reading>;

    /// Lifts the limits on time and size that hold until a client has shown the token.
    fn admit(&mut self) {}
}

/// Stands for input in which no document can be made out.
pub(super) fn unreadable(reason: impl Into<String>) -> Reading {
    let tree = Tree { source: Source::default(), root: None, diagnostics: vec![Diagnostic::unplaced(reason)] };
    Reading::of("connection".into(), tree)
}

/// A panic in `read` costs the documents in hand, and not the connection.
pub(super) fn read(reader: &mut Reader, read: impl FnOnce(&mut Reader) -> Vec<Reading>) -> Vec<Reading> {
    catch_unwind(AssertUnwindSafe(|| read(reader))).unwrap_or_else(|_| {
        *reader = Reader::default();
        vec![unreadable(pml_timeline::MET_A_BUG)]
    })
}

/// A `failed` message to someone who is no client.
pub(super) fn refusal(document: &str, reason: String) -> String {
    let document = if document.is_empty() { "connection" } else { document }.into();
    let event = Event { client: ClientId::STARTUP, document, time_ms: 0.0, kind: EventKind::Failed(reason) };
    ReplyWriter::default().line(event)
}

/// Returns when the input has ended and the client's documents have too, or when the client is refused.
/// `send` writes one message.
pub(super) fn serve(
    server: &Server,
    connection: &Connection,
    incoming: &mut dyn Incoming,
    mut send: impl FnMut(String) -> io::Result<()> + Send,
    needs_token: bool,
) {
    let Some(first) = incoming.next() else { return };
    if needs_token && !server.guard.accepts_token(offered_token(&first)) {
        let reason = "the first message must be <command type=\"hello\" token=\"...\"/>, with this player's token";
        log::warn!("refused a client that did not show the token");
        send(refusal(&first.id, reason.into())).ok();
        return;
    }
    incoming.admit();
    connection.set_silent(false);
    (server.welcome)();

    connection.owe_replies();
    let mut client = Client::connect(&server.hub).with_backpressure();
    let (id, replies) = (client.id.0, client.replies.clone());
    log::info!("client {id} has connected");
    let is_heard = AtomicBool::new(true);
    let write = || {
        let mut lines = ReplyWriter::default();
        let next = || crossbeam_channel::select! { recv(replies) -> reply => reply.ok(), recv(connection.eviction()) -> _ => None };
        let mut lines = std::iter::from_fn(next).flat_map(|reply| lines.lines(&reply));
        let sent = lines.try_for_each(|line| connection.writing(|| send(line)));
        is_heard.store(false, Ordering::Release);
        // While a client is read, its replies end only with the conductor.
        connection.hang_up(sent.is_ok());
    };
    std::thread::scope(|scope| {
        if let Err(error) =
            std::thread::Builder::new().name("replies".into()).stack_size(WRITER_STACK_BYTES).spawn_scoped(scope, write)
        {
            return log::warn!("cannot start a client's thread: {error}");
        }
        for reading in std::iter::once(first).chain(std::iter::from_fn(|| incoming.next())) {
            client
                .submit(reading, &server.origin)
                .iter()
                .for_each(|diagnostic| log::info!("client {id}: {diagnostic}"));
            while client.is_ahead() && is_heard.load(Ordering::Acquire) {
                std::thread::sleep(Duration::from_millis(50));
            }
            // What a client sent before it went away still plays.
            if !is_heard.load(Ordering::Acquire) {
                client.replies.try_iter().for_each(drop);
            }
        }
        connection.set_silent(true);
        drop(client);
    });
    log::info!("client {id} has left");
}

fn offered_token(reading: &Reading) -> Option<&str> {
    let Some(Document::Message(message)) = &reading.document else { return None };
    match message.items.first()? {
        MessageItem::Command(Command::Hello { token, .. }) => token.as_deref(),
        _ => None,
    }
}
