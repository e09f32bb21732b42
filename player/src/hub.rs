//! Where every source of documents joins in: sockets, files, and code that runs on a thread of its own.
//!
//! A [`Client`] encodes on the thread that calls it, against a snapshot of the definitions, and sends the result to
//! the conductor. So one client's long speech or large model delays nobody else's actions.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crossbeam_channel::{Receiver, Sender};
use pml_encoder::{Encoder, Origin};
use pml_model::{ClientId, EventKind, Id, Request};
use pml_schema::affect::Body;
use pml_schema::xml::Tree;
use pml_schema::{Command, Diagnostic, Document, MessageItem, Reading, Source};

use crate::bml::Roll;
use crate::conductor::{BACKLOG_LIMIT, Conductor, Input, Reply};
use crate::liveliness::Recital;
use crate::vet::{Vetted, vet};

/// With this many inputs before the conductor, sockets are not read.
const INBOX_LIMIT: usize = 256;

#[derive(Clone)]
pub(crate) struct Hub(Arc<Shared>);

struct Shared {
    inbox: Sender<(ClientId, Input)>,
    strict: bool,
    /// Whether documents play on the wall clock, where a speech must be made in time.
    is_live: AtomicBool,
    clients_so_far: AtomicU64,
    /// Locked only to take or leave a snapshot.
    current: Mutex<Encoder>,
    /// As the start-up files left it. Locked for the whole of a change of definitions, so that they take turns.
    baseline: Mutex<Encoder>,
    /// Who is on stage, and who was when the start-up files had been read.
    rolls: Mutex<[Roll; 2]>,
    /// What each character's mood makes of the speed of its gestures.
    speeds: Mutex<Arc<BTreeMap<Id, f32>>>,
}

/// Nothing here is ever left half changed, so a panic does it no harm.
fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Hub {
    /// With `strict`, a document with a warning fails.
    pub fn new(encoder: Encoder, strict: bool) -> (Self, Conductor) {
        let (inbox, inputs) = crossbeam_channel::unbounded();
        let (current, baseline) = (Mutex::new(encoder.clone()), Mutex::new(encoder));
        let shared = Shared {
            inbox,
            strict,
            is_live: AtomicBool::new(false),
            clients_so_far: AtomicU64::new(0),
            current,
            baseline,
            rolls: Mutex::default(),
            speeds: Mutex::default(),
        };
        let hub = Self(Arc::new(shared));
        (hub.clone(), Conductor::new(inputs, hub))
    }

    /// A snapshot of the definitions, for the minds.
    pub fn encoder(&self) -> Encoder {
        let mut encoder = lock(&self.0.current).clone();
        encoder.set_gesture_speeds(Arc::default());
        encoder
    }

    /// Gives the conductor an input of the minds'. This fails only once the player is ending.
    pub fn tell(&self, input: Input) {
        self.0.inbox.send((ClientId::MINDS, input)).ok();
    }

    /// Tells every client what the user has done.
    pub fn announce(&self, name: &str, value: &str) {
        self.tell(Input::Fact { name: name.into(), value: value.into() });
    }

    pub fn set_gesture_speeds(&self, speeds: BTreeMap<Id, f32>) {
        *lock(&self.0.speeds) = Arc::new(speeds);
    }

    /// From now on, each document's speech gets a head start before the timeline has it.
    pub fn go_live(&self) {
        self.0.is_live.store(true, Ordering::Relaxed);
    }

    pub fn connect(&self) -> Client {
        self.join(ClientId(self.0.clients_so_far.fetch_add(1, Ordering::Relaxed) + 1))
    }

    /// The client of the start-up files.
    pub fn connect_startup(&self) -> Client {
        self.join(ClientId::STARTUP)
    }

    fn join(&self, id: ClientId) -> Client {
        let (sender, replies) = crossbeam_channel::unbounded();
        let client = Client { id, shared: self.0.clone(), replies, stops_on_leaving: false };
        client.send(Input::Join(sender));
        client
    }
}

/// Once it is dropped, `replies` ends with the last of its documents.
pub(crate) struct Client {
    pub id: ClientId,
    shared: Arc<Shared>,
    pub replies: Receiver<Reply>,
    stops_on_leaving: bool,
}

impl Client {
    /// Carries out one document, and returns its errors and warnings, which also come as replies.
    pub fn submit(&mut self, reading: Reading, origin: &Origin) -> Vec<Diagnostic> {
        let id = reading.id.clone();
        catch_unwind(AssertUnwindSafe(|| self.carry_out(reading, origin))).unwrap_or_else(|_| {
            let fault = Diagnostic::unplaced("this document met a bug in the player; its standard error says where");
            self.report(&id, EventKind::Failed(fault.to_string()));
            vec![fault]
        })
    }

    /// Has the first character on stage, or else Ada, play a script file. Returns as [`Client::submit`] does.
    pub fn recite(&self, source: &Source) -> Vec<Diagnostic> {
        let (recital, diagnostics) = Recital::read(source, self.shared.strict);
        let errors: Vec<_> = diagnostics.iter().filter(|it| it.is_error()).map(Diagnostic::to_string).collect();
        match recital {
            Some(recital) => self.send(Input::Recite(recital, Hub(self.shared.clone()).encoder().entrances(["Ada"]))),
            None => self.report(source.name(), EventKind::Failed(errors.join("\n"))),
        }
        diagnostics
    }

    /// With `has_chunks`, the documents that wait for chunks are not waited for.
    pub fn settle(&self, has_chunks: bool) {
        self.send(Input::Settle { has_chunks });
    }

    pub fn reset(&self) {
        let baseline = lock(&self.shared.baseline);
        *lock(&self.shared.current) = baseline.clone();
        let [roll, first] = &mut *lock(&self.shared.rolls);
        roll.clone_from(first);
        self.request(Request::Reset);
    }

    pub fn stop_all(&self) {
        self.request(Request::StopAll);
    }

    pub fn is_strict(&self) -> bool {
        self.shared.strict
    }

    /// Whether it should wait before it submits more, for the conductor or for its own replies to be read.
    pub fn is_ahead(&self) -> bool {
        self.shared.inbox.len() >= INBOX_LIMIT || self.replies.len() >= BACKLOG_LIMIT
    }

    fn carry_out(&mut self, mut reading: Reading, origin: &Origin) -> Vec<Diagnostic> {
        let shared = self.shared.clone();
        let id = reading.id.clone();
        let turn = matches!(reading.document, Some(Document::Definitions(_))).then(|| lock(&shared.baseline));
        let mut encoder = lock(&shared.current).clone();
        encoder.set_gesture_speeds(lock(&shared.speeds).clone());
        if let Some(block) = reading.block.take() {
            return self.carry_out_block(id.into(), *block, &encoder, origin);
        }
        if self.id != ClientId::STARTUP && turn.is_none() {
            encoder.set_hasty();
        }
        let (vetted, diagnostics) = vet(&mut encoder, reading, origin, shared.strict);
        let Some(vetted) = vetted else {
            let errors: Vec<_> = diagnostics.iter().filter(|it| it.is_error()).map(Diagnostic::to_string).collect();
            self.report(&id, EventKind::Failed(errors.join("\n")));
            return diagnostics;
        };
        diagnostics.iter().for_each(|warning| self.report(&id, EventKind::Warning(warning.to_string())));
        if let (Vetted::Actions(encoded), true) = (&vetted, shared.is_live.load(Ordering::Relaxed)) {
            self.give_head_start(encoded);
        }
        match &vetted {
            Vetted::Definitions(changes) => self.enrol(|roll| roll.note_changes(changes)),
            Vetted::Actions(encoded) => self.enrol(|roll| roll.note_plan(&encoded.plan)),
            _ => {}
        }
        match vetted {
            Vetted::Definitions(changes) => {
                if let Some(mut baseline) = turn {
                    if self.id == ClientId::STARTUP {
                        *baseline = encoder.clone();
                    }
                    // In this order, no plan that uses the changes can reach the timeline before they do.
                    let mut current = lock(&shared.current);
                    self.request(Request::Define { document: id.into(), changes });
                    *current = encoder;
                }
            }
            Vetted::Actions(encoded) if !encoded.feeds.is_empty() => {
                self.send(Input::Stream(Arc::new(encoded.plan), encoded.feeds));
            }
            Vetted::Actions(encoded) => self.request(Request::Perform(Arc::new(encoded.plan))),
            Vetted::Affect(document) => {
                let is_about_feeling = matches!(document.body, Body::Input(_) | Body::Script(_));
                let entrances = encoder.entrances(document.body.characters().into_iter().filter(|_| is_about_feeling));
                self.enrol(|roll| roll.note_changes(&entrances));
                self.send(Input::Affect(Arc::new(document), entrances));
            }
            Vetted::Message(message) => {
                let mut facts = Vec::new();
                for item in message.items {
                    match item {
                        MessageItem::Fact { ref_id, value } => facts.push((ref_id, value)),
                        item => self.take_item(&id, item),
                    }
                }
                if !facts.is_empty() {
                    self.send(Input::Context(id.into(), facts));
                }
            }
        }
        diagnostics
    }

    /// Its speech is voiced whole, since its prediction gives every time.
    fn carry_out_block(&self, id: Id, block: Tree, encoder: &Encoder, origin: &Origin) -> Vec<Diagnostic> {
        let roll = lock(&self.shared.rolls)[0].clone();
        let pml_bml::Realized { encoded, diagnostics, outline, .. } =
            roll.realize(block, encoder, origin, self.shared.strict);
        if let Some(encoded) = &encoded {
            self.enrol(|roll| roll.note_plan(&encoded.plan));
            if self.shared.is_live.load(Ordering::Relaxed) {
                self.give_head_start(encoded);
            }
        }
        let errors: Vec<_> = diagnostics.iter().filter(|it| it.is_error()).map(Diagnostic::to_string).collect();
        let plan = encoded.map(|encoded| Arc::new(encoded.plan)).ok_or(errors.join("\n"));
        self.send(Input::Block(id, plan, Box::new(outline)));
        diagnostics
    }

    fn enrol(&self, note: impl Fn(&mut Roll)) {
        let count = if self.id == ClientId::STARTUP { 2 } else { 1 };
        lock(&self.shared.rolls).iter_mut().take(count).for_each(note);
    }

    /// What a document replaces falls silent without waiting for a slow voice.
    fn give_head_start(&self, encoded: &pml_encoder::Encoded) {
        const PATIENCE: std::time::Duration = std::time::Duration::from_millis(20);
        let (working, done) = crossbeam_channel::bounded::<()>(0);
        std::thread::scope(|scope| {
            if encoded.plan.start && encoded.plan.mode == pml_model::Mode::Replace {
                let watch = || {
                    if done.recv_timeout(PATIENCE).is_err_and(|error| error.is_timeout()) {
                        self.send(Input::MakeWay(Box::new(encoded.plan.clone())));
                    }
                };
                // Without the thread, they fall silent when the document starts.
                std::thread::Builder::new().spawn_scoped(scope, watch).ok();
            }
            let openings = encoded.feeds.iter().filter_map(|feed| feed.opening.as_ref()?.voiced.as_ref());
            crate::head_start::give(openings.map(|speech| &speech.sound));
            crate::head_start::give_to(&encoded.plan);
            drop(working);
        });
    }

    fn take_item(&mut self, message: &str, item: MessageItem) {
        if let MessageItem::Chunk(chunk) = item {
            return self.send(Input::Chunk(chunk));
        }
        let MessageItem::Command(command) = item else { return };
        match command {
            Command::Start { document } => self.request(Request::Start(document.into())),
            Command::Stop { document: None, character: None } => self.request(Request::StopAll),
            Command::Stop { document, character } => {
                document.into_iter().for_each(|id| self.request(Request::Stop(id.into())));
                character.into_iter().for_each(|id| self.request(Request::StopCharacter(id.into())));
            }
            Command::Reset => self.reset(),
            Command::Hello { subscribe, stop_on_disconnect, .. } => {
                self.stops_on_leaving = stop_on_disconnect;
                self.send(Input::Subscribe(subscribe));
            }
            Command::Ping => self.report(message, EventKind::Pong),
        }
    }

    fn report(&self, document: &str, kind: EventKind) {
        self.request(Request::Report { document: document.into(), kind });
    }

    fn request(&self, request: Request) {
        self.send(Input::Request(request));
    }

    /// This fails only once the player is ending.
    fn send(&self, input: Input) {
        self.shared.inbox.send((self.id, input)).ok();
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        if self.id != ClientId::STARTUP {
            if self.stops_on_leaving {
                self.request(Request::StopAll);
            }
            self.request(Request::Leave);
        }
        self.send(Input::Close);
    }
}
