//! One client, whatever carries its documents.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crossbeam_channel::Receiver;
use pml_feed::{Failure, Packet, Viewer};
use pml_messages::{ClientId, Event, EventKind};
use pml_runtime::{Client, Reply, ReplyWriter};
use pml_schema::xml::Tree;
use pml_schema::{Command, Diagnostic, Document, MessageItem, Reader, Reading, Source, ViewerCommand};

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

/// What is written to a client.
pub(super) enum Outgoing {
    /// One message, without a line break.
    Line(String),
    Packet(Packet),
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
pub(super) fn serve(
    server: &Server,
    connection: &Connection,
    incoming: &mut dyn Incoming,
    mut send: impl FnMut(Outgoing) -> io::Result<()> + Send,
    needs_token: bool,
) {
    let Some(first) = incoming.next() else { return };
    if needs_token && !server.guard.accepts_token(offered_token(&first)) {
        let reason = "the first message must be <command type=\"hello\" token=\"...\"/>, with this player's token";
        log::warn!("refused a client that did not show the token");
        send(Outgoing::Line(refusal(&first.id, reason.into()))).ok();
        return;
    }
    incoming.admit();
    connection.set_silent(false);

    connection.owe_replies();
    let mut client = Client::connect(&server.hub).with_backpressure();
    let (id, replies) = (client.id.0, client.replies.clone());
    log::info!("client {id} has connected");
    let is_heard = AtomicBool::new(true);
    let viewer = server.feed.viewer();
    let write = || {
        let sent = write_all(server, connection, &replies, &viewer, |it| connection.writing(|| send(it)));
        viewer.watch("", &Default::default()).ok();
        is_heard.store(false, Ordering::Release);
        // While a client is read, its replies end only with the scheduler.
        connection.hang_up(sent.is_ok());
    };
    std::thread::scope(|scope| {
        if let Err(error) =
            std::thread::Builder::new().name("replies".into()).stack_size(WRITER_STACK_BYTES).spawn_scoped(scope, write)
        {
            return log::warn!("cannot start a client's thread: {error}");
        }
        let (mut is_welcomed, mut is_viewer) = (false, false);
        for reading in std::iter::once(first).chain(std::iter::from_fn(|| incoming.next())) {
            let (commands, is_all) = viewer_commands(&reading);
            is_viewer |= !commands.is_empty();
            let only_looks_on = is_viewer && matches!(reading.document, Some(Document::Message(_)));
            if !only_looks_on && !std::mem::replace(&mut is_welcomed, true) {
                (server.welcome)();
            }
            for command in commands {
                if let ViewerCommand::Watch(_) = command {
                    connection.limit_unsent_bytes();
                }
                viewer.command(&reading.id, command);
            }
            // A viewer may send one for each picture, which neither the runtime nor a journal needs.
            if is_all {
                continue;
            }
            for diagnostic in client.submit(reading, &server.origin) {
                log::info!("client {id}: {diagnostic}");
            }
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

/// Until the replies have ended and the viewer is owed nothing, or the connection has gone to another client.
fn write_all(
    server: &Server,
    connection: &Connection,
    replies: &Receiver<Reply>,
    viewer: &Viewer,
    mut send: impl FnMut(Outgoing) -> io::Result<()>,
) -> io::Result<()> {
    let (mut writer, mut open_replies) = (ReplyWriter::default(), Some(replies));
    let no_replies = crossbeam_channel::never();
    while open_replies.is_some() || viewer.is_owed() {
        let (mut reply, mut taken) = (None, None);
        crossbeam_channel::select! {
            recv(open_replies.unwrap_or(&no_replies)) -> received => match received {
                Ok(received) => reply = Some(received),
                Err(_) => open_replies = None,
            },
            recv(viewer.ready()) -> _ => taken = viewer.take(),
            recv(connection.eviction()) -> _ => break,
        }
        // The replies that were sent before a piece of sound was mixed are written before it.
        let earlier = replies.try_iter().take(if taken.is_some() { replies.len() } else { 0 });
        for reply in reply.into_iter().chain(earlier) {
            writer.lines(&reply).into_iter().try_for_each(|line| send(Outgoing::Line(line)))?;
        }
        match taken {
            Some(Ok(packet)) => send(Outgoing::Packet(packet))?,
            Some(Err(Failure { message, reason })) => {
                let (document, time_ms, kind) = (message.into(), server.feed.time_ms(), EventKind::Failed(reason));
                send(Outgoing::Line(writer.line(Event { client: ClientId::STARTUP, document, time_ms, kind })))?;
            }
            None => {}
        }
    }
    Ok(())
}

/// A message's commands for the viewer, and whether there is nothing else to it.
fn viewer_commands(reading: &Reading) -> (Vec<&ViewerCommand>, bool) {
    let Some(Document::Message(message)) = &reading.document else { return (Vec::new(), false) };
    let commands: Vec<_> = message
        .items
        .iter()
        .filter_map(|item| if let MessageItem::Command(Command::Viewer(it)) = item { Some(it) } else { None })
        .collect();
    let is_all = !commands.is_empty() && commands.len() == message.items.len() && reading.diagnostics.is_empty();
    (commands, is_all)
}

fn offered_token(reading: &Reading) -> Option<&str> {
    let Some(Document::Message(message)) = &reading.document else { return None };
    match message.items.first()? {
        MessageItem::Command(Command::Hello { token, .. }) => token.as_deref(),
        _ => None,
    }
}
