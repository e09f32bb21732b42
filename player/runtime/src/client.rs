//! One source of documents. It encodes on the thread that calls it, against a snapshot of the definitions, so one
//! client's long speech or large model delays nobody else's actions.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender};
use pml_encoder::{Encoded, Origin};
use pml_messages::{ClientId, EventKind, Mode, Request, join_errors};
use pml_schema::affect::{AffectMl, Body};
use pml_schema::{Command, Diagnostic, Document, Message, MessageItem, Provenance, Reading, Source};

use crate::definitions::Definitions;
use crate::definitions::Demeanours;
use crate::hub::Hub;
use crate::input::{ClientInput, Effect, Input, Permit, Queued};
use crate::liveliness::ScriptFile;
use crate::reply::{Reply, ReplyQueue, is_backlogged};
use crate::validate::{Validated, validate};
use crate::{head_start, journal, lock};

/// With backpressure, a client has at most this many inputs in the inbox.
const PERMITS: usize = 16;
/// What a document replaces falls silent without waiting longer than this for a slow voice.
const PATIENCE: Duration = Duration::from_millis(20);

/// Once it is dropped, `replies` ends with the last of its documents.
pub struct Client {
    pub id: ClientId,
    pub replies: Receiver<Reply>,
    hub: Hub,
    inbox: Sender<Queued>,
    is_over_budget: Arc<AtomicBool>,
    stops_on_leaving: bool,
    /// Holds a message for each input that the runtime has yet to take.
    permits: Option<(Sender<()>, Receiver<()>)>,
    /// The text of the last document in the journal.
    journalled: Option<Source>,
}

impl Client {
    pub fn connect(hub: &Hub) -> Client {
        Client::join(hub, hub.next_client_id(), hub.0.inbox.clone())
    }

    /// The client of the start-up files.
    pub fn connect_startup(hub: &Hub) -> Client {
        Client::join(hub, ClientId::STARTUP, hub.0.inbox.clone())
    }

    pub(crate) fn join(hub: &Hub, id: ClientId, inbox: Sender<Queued>) -> Client {
        let (queue, replies) = ReplyQueue::new(hub.budget());
        let (hub, is_over_budget) = (hub.clone(), queue.is_over_budget.clone());
        let client = Client {
            id,
            replies,
            hub,
            inbox,
            is_over_budget,
            stops_on_leaving: false,
            permits: None,
            journalled: None,
        };
        client.send(ClientInput::Join(queue));
        client
    }

    /// Has it wait rather than flood the runtime, which must be on another thread, ahead of the other clients.
    pub fn with_backpressure(mut self) -> Client {
        self.permits = Some(crossbeam_channel::bounded(PERMITS));
        self
    }

    /// Carries out one document, and returns its errors and warnings, which also come as replies.
    pub fn submit(&mut self, reading: Reading, origin: &Origin) -> Vec<Diagnostic> {
        let id = reading.id.clone();
        catch_unwind(AssertUnwindSafe(|| self.carry_out(reading, origin))).unwrap_or_else(|_| {
            let error = Diagnostic::unplaced(pml_timeline::MET_A_BUG);
            self.report(&id, EventKind::Failed(error.to_string()));
            vec![error]
        })
    }

    /// Has the first character on stage, or else Ada, play a script file. Returns as [`Client::submit`] does.
    pub fn submit_scripts(&mut self, source: &Source) -> Vec<Diagnostic> {
        let definitions =
            self.begin(source.name(), &Provenance { source: source.clone(), ..Provenance::default() }, None);
        let (file, diagnostics) = ScriptFile::read(source, self.is_strict());
        match file {
            Some(file) => self.effect(Effect::Scripts(file, definitions.encoder.entrances(["Ada"]))),
            None => self.report(source.name(), EventKind::Failed(join_errors(&diagnostics))),
        }
        diagnostics
    }

    /// Asks for [`Reply::Settled`]. With `has_more` to send then, documents that wait for chunks are not waited for.
    pub fn settle(&self, has_more: bool) {
        self.send(ClientInput::Settle { has_more });
    }

    pub fn reset(&self) {
        let baseline = lock(&self.hub.0.baseline);
        let mut current = lock(&self.hub.0.current);
        self.effect(Effect::Define(Box::new(baseline.encoder.clone()), Request::Reset));
        current.clone_from(&baseline);
    }

    pub fn stop_all(&self) {
        self.send(ClientInput::StopAll);
    }

    pub fn is_strict(&self) -> bool {
        self.hub.0.is_strict
    }

    /// Whether it should wait for its replies to be read before it submits more.
    pub fn is_ahead(&self) -> bool {
        is_backlogged(self.replies.len(), &self.is_over_budget)
    }

    /// The snapshot that a document is encoded against. Script files have no `origin`.
    fn begin(&mut self, id: &str, provenance: &Provenance, origin: Option<&Origin>) -> Definitions {
        let Demeanours { speeds, feelings } = lock(&self.hub.0.demeanours).clone();
        let noted =
            self.hub.0.has_journal.then(|| journal::Document::new(id, provenance, origin, &mut self.journalled));
        // Under the lock, so that the journal has it after the very changes of definitions that it knows.
        let current = lock(&self.hub.0.current);
        if let Some(mut document) = noted {
            document.addressee = current.first_character().map(Into::into);
            let changed = speeds.iter().filter(|(_, speed)| **speed != 1.0);
            document.speeds = changed.map(|(id, speed)| (id.to_string(), *speed)).collect();
            document.note_feelings(&feelings);
            self.send(ClientInput::Begin(Box::new(document)));
        }
        let mut definitions = current.clone();
        definitions.encoder.set_gesture_speeds(speeds);
        definitions.encoder.set_feelings(feelings);
        definitions
    }

    fn carry_out(&mut self, reading: Reading, origin: &Origin) -> Vec<Diagnostic> {
        let (hub, id, is_startup) = (self.hub.clone(), reading.id.clone(), self.id == ClientId::STARTUP);
        let defines = matches!(reading.document, Some(Document::Definitions(_)));
        let mut baseline = (defines || is_startup && !matches!(reading.document, Some(Document::Message(_))))
            .then(|| lock(&hub.0.baseline));
        let (text_bytes, is_block) = (reading.provenance.source.text().len(), reading.block.is_some());
        let mut definitions = self.begin(&id, &reading.provenance, Some(origin));
        // A block's speech is voiced whole, since its prediction gives every time.
        if !is_startup && !defines && !is_block {
            definitions.encoder.stream_long_speech();
        }
        let (mut validated, mut diagnostics) = validate(&mut definitions, reading, origin, self.is_strict());
        if !is_block && !matches!(validated, Validated::Invalid) {
            diagnostics.iter().for_each(|warning| self.report(&id, EventKind::Warning(warning.to_string())));
        }
        if let Some(encoded) = validated.encoded()
            && hub.0.is_live.load(Ordering::Relaxed)
        {
            self.give_head_start(encoded);
        }
        validated.note_characters(&mut lock(&hub.0.current));
        if is_startup && let Some(baseline) = &mut baseline {
            validated.note_characters(baseline);
        }
        match validated {
            Validated::Invalid => self.report(&id, EventKind::Failed(join_errors(&diagnostics))),
            Validated::Definitions(changes) => {
                let mut encoder = definitions.encoder;
                encoder.set_gesture_speeds(Arc::default());
                encoder.set_feelings(Arc::default());
                if is_startup && let Some(baseline) = &mut baseline {
                    baseline.encoder = encoder.clone();
                }
                // No plan that uses the new definitions can reach the timeline before they do.
                let mut current = lock(&hub.0.current);
                self.effect(Effect::Define(
                    Box::new(encoder.clone()),
                    Request::Define { document: id.into(), changes },
                ));
                current.encoder = encoder;
            }
            Validated::Actions(encoded) if encoded.streams.is_empty() => {
                self.request(Request::Perform(Arc::new(encoded.plan)))
            }
            Validated::Actions(encoded) => self.effect(Effect::Open(Arc::new(encoded.plan), encoded.streams)),
            Validated::Block(encoded, outline) => {
                let plan = encoded.map(|encoded| Arc::new(encoded.plan)).ok_or_else(|| join_errors(&diagnostics));
                self.effect(Effect::Block(id.into(), plan, outline));
            }
            Validated::Affect(document, entrances) => {
                let (bytes, document) = (held_bytes(&document, text_bytes), Arc::new(document));
                match hub.budget().charge(&document, bytes, format_args!("the script `{id}`")) {
                    Ok(()) => self.effect(Effect::Affect(document, entrances)),
                    Err(cause) => {
                        diagnostics.push(Diagnostic::unplaced(cause.to_string()));
                        self.report(&id, EventKind::Failed(cause.to_string()));
                    }
                }
            }
            Validated::Message(message) => self.take_message(message),
        }
        diagnostics
    }

    fn give_head_start(&self, encoded: &Encoded) {
        let (working, done) = crossbeam_channel::bounded::<()>(0);
        std::thread::scope(|scope| {
            if encoded.plan.start && encoded.plan.mode == Mode::Replace {
                let watch = || {
                    if done.recv_timeout(PATIENCE).is_err_and(|error| error.is_timeout()) {
                        self.send(ClientInput::MakeWay(Arc::new(encoded.plan.clone())));
                    }
                };
                // Without the thread, they fall silent when the document starts.
                std::thread::Builder::new().spawn_scoped(scope, watch).ok();
            }
            let openings = encoded.streams.iter().filter_map(|stream| stream.opening.as_ref()?.voiced.as_ref());
            head_start::give(openings.map(|speech| &speech.sound));
            head_start::give_to(&encoded.plan);
            drop(working);
        });
    }

    fn take_message(&mut self, Message { id, items }: Message) {
        let mut facts = Vec::new();
        for item in items {
            match item {
                MessageItem::Fact { ref_id, value } => facts.push((ref_id, value)),
                MessageItem::Chunk(chunk) => self.effect(Effect::Chunk(chunk)),
                MessageItem::Command(command) => self.take_command(&id, command),
                _ => {}
            }
        }
        if !facts.is_empty() {
            self.effect(Effect::Facts(id.into(), facts));
        }
    }

    fn take_command(&mut self, message: &str, command: Command) {
        match command {
            Command::Start { document } => self.request(Request::Start(document.into())),
            Command::Stop { document: None, character: None } => self.request(Request::StopAll),
            Command::Stop { document, character } => {
                if let Some(document) = document {
                    self.request(Request::Stop(document.into()));
                }
                if let Some(character) = character {
                    self.request(Request::StopCharacter(character.into()));
                }
            }
            Command::Reset => self.reset(),
            Command::Hello { subscribe, stop_on_disconnect, .. } => {
                self.stops_on_leaving = stop_on_disconnect;
                self.effect(Effect::Subscribe(subscribe));
            }
            Command::Ping => self.report(message, EventKind::Pong),
            // The server has carried it out.
            Command::Viewer(_) => {}
        }
    }

    fn report(&self, document: &str, kind: EventKind) {
        self.request(Request::Report { document: document.into(), kind });
    }

    fn request(&self, request: Request) {
        self.effect(Effect::Request(request));
    }

    fn effect(&self, effect: Effect) {
        self.send(ClientInput::Effect(effect));
    }

    /// This fails only once the player is ending.
    fn send(&self, input: ClientInput) {
        let permit =
            self.permits.as_ref().and_then(|(taken, freed)| taken.send(()).ok().map(|()| Permit(freed.clone())));
        self.inbox.send(Queued { input: Input::Client(self.id, input), _permit: permit }).ok();
    }
}

/// About what an AffectML document takes while it waits or runs. Its text may hold other documents too.
fn held_bytes(document: &AffectMl, text_bytes: usize) -> usize {
    /// Of the names, elicitor and rules of one item.
    const MOST_ITEM_BYTES: usize = 8 << 10;
    match &document.body {
        Body::Script(items) => size_of_val(&items[..]) * 2 + (2 * text_bytes).min(items.len() * MOST_ITEM_BYTES),
        _ => 0,
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        if self.id != ClientId::STARTUP {
            self.send(ClientInput::Leave { stops: self.stops_on_leaving });
        }
        self.send(ClientInput::Close);
    }
}
