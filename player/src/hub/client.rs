//! One source of documents. It encodes them, and sends the conductor what comes of each.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use crossbeam_channel::{Receiver, Sender};
use pml_encoder::{Encoder, Origin};
use pml_model::{ClientId, EventKind, Id, Request};
use pml_schema::affect::Body;
use pml_schema::xml::Tree;
use pml_schema::{Command, Diagnostic, Document, MessageItem, Provenance, Reading, Source};

use super::{Shared, lock};
use crate::bml::Roll;
use crate::conductor::{BACKLOG_LIMIT, Input, Letter, Place, Reply};
use crate::journal;
use crate::liveliness::Recital;
use crate::vet::{Vetted, vet};

/// A client that takes turns has at most this many inputs before the conductor.
const PLACES: usize = 16;

/// Once it is dropped, `replies` ends with the last of its documents.
pub(crate) struct Client {
    pub id: ClientId,
    shared: Arc<Shared>,
    pub replies: Receiver<Reply>,
    stops_on_leaving: bool,
    post: Sender<Letter>,
    /// Holds a message for each input that the conductor has yet to take, if it takes turns.
    places: Option<(Sender<()>, Receiver<()>)>,
    /// The text of the last document in the journal.
    journalled: Option<Source>,
}

impl Client {
    pub(super) fn join(id: ClientId, shared: Arc<Shared>, post: Sender<Letter>) -> Client {
        let (sender, replies) = crossbeam_channel::unbounded();
        let client = Client { id, shared, replies, stops_on_leaving: false, post, places: None, journalled: None };
        client.send(Input::Join(sender));
        client
    }

    /// Has it wait rather than flood the conductor, which must be on another thread, ahead of the other clients.
    pub fn taking_turns(mut self) -> Client {
        self.places = Some(crossbeam_channel::bounded(PLACES));
        self
    }

    /// Carries out one document, and returns its errors and warnings, which also come as replies.
    pub fn submit(&mut self, reading: Reading, origin: &Origin) -> Vec<Diagnostic> {
        let id = reading.id.clone();
        catch_unwind(AssertUnwindSafe(|| self.carry_out(reading, origin))).unwrap_or_else(|_| {
            let fault = Diagnostic::unplaced(pml_stage::MET_A_BUG);
            self.report(&id, EventKind::Failed(fault.to_string()));
            vec![fault]
        })
    }

    /// Has the first character on stage, or else Ada, play a script file. Returns as [`Client::submit`] does.
    pub fn recite(&mut self, source: &Source) -> Vec<Diagnostic> {
        let provenance = Provenance { source: source.clone(), ..Provenance::default() };
        let (encoder, _) = self.begin(source.name(), &provenance, None);
        let (recital, diagnostics) = Recital::read(source, self.shared.strict);
        let errors: Vec<_> = diagnostics.iter().filter(|it| it.is_error()).map(Diagnostic::to_string).collect();
        match recital {
            Some(recital) => self.send(Input::Recite(recital, encoder.entrances(["Ada"]))),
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
        self.enact(baseline.clone(), Request::Reset);
        let [roll, first] = &mut *lock(&self.shared.rolls);
        roll.clone_from(first);
    }

    pub fn stop_all(&self) {
        self.send(Input::StopAll);
    }

    pub fn is_strict(&self) -> bool {
        self.shared.strict
    }

    /// Whether it should wait for its replies to be read before it submits more.
    pub fn is_ahead(&self) -> bool {
        self.replies.len() >= BACKLOG_LIMIT
    }

    /// The definitions and the roll that a document is encoded against. Script files have no `origin`.
    fn begin(&mut self, id: &str, provenance: &Provenance, origin: Option<&Origin>) -> (Encoder, Roll) {
        let speeds = lock(&self.shared.speeds).clone();
        let roll = Roll::headed_by(lock(&self.shared.rolls)[0].first());
        let noted = self.shared.has_journal.load(Ordering::Relaxed).then(|| {
            let mut document = journal::Document::new(id, provenance, origin, &mut self.journalled);
            document.addressee = roll.first().map(Into::into);
            let changed = speeds.iter().filter(|(_, speed)| **speed != 1.0);
            document.speeds = changed.map(|(id, speed)| (id.to_string(), *speed)).collect();
            document
        });
        // Under the lock, so that the journal has it after the very changes of definitions that it knows.
        let current = lock(&self.shared.current);
        noted.into_iter().for_each(|document| self.send(Input::Sent(Box::new(document))));
        let mut encoder = current.clone();
        encoder.set_gesture_speeds(speeds);
        (encoder, roll)
    }

    /// Makes `encoder` everyone's. No plan that uses it can reach the timeline before `request` does.
    fn enact(&self, encoder: Encoder, request: Request) {
        let mut current = lock(&self.shared.current);
        self.send(Input::Define(Box::new(encoder.clone()), request));
        *current = encoder;
    }

    fn carry_out(&mut self, mut reading: Reading, origin: &Origin) -> Vec<Diagnostic> {
        let shared = self.shared.clone();
        let id = reading.id.clone();
        let turn = matches!(reading.document, Some(Document::Definitions(_))).then(|| lock(&shared.baseline));
        let (mut encoder, roll) = self.begin(&id, &reading.provenance, Some(origin));
        if let Some(block) = reading.block.take() {
            return self.carry_out_block(id.into(), *block, &roll, &encoder, origin);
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
                    self.enact(encoder, Request::Define { document: id.into(), changes });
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
    fn carry_out_block(&self, id: Id, block: Tree, roll: &Roll, encoder: &Encoder, origin: &Origin) -> Vec<Diagnostic> {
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
        let place = self.places.as_ref().and_then(|(taken, freed)| taken.send(()).ok().map(|()| Place(freed.clone())));
        self.post.send(Letter { client: self.id, input, _place: place }).ok();
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        if self.id != ClientId::STARTUP {
            self.send(Input::Leave { stops: self.stops_on_leaving });
        }
        self.send(Input::Close);
    }
}
