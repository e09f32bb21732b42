//! Stands in for a session's clients, its user and its workers: gives the runtime what it once took, at the same
//! moments, and compares the replies.

mod comparison;

use std::collections::{BTreeMap, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crossbeam_channel::{Receiver, Sender};
use pml_encoder::Origin;
use pml_messages::{ClientId, Id, Request};
use pml_schema::Source;
use pml_schema::xml::{self, Tree};

use self::comparison::{Comparison, Side};
use crate::client::Client;
use crate::input::{ClientInput, Effect, Input, Queued};
use crate::journal::{self, Document, Entries, Entry, Journal, Kind};
use crate::lock;
use crate::runtime::Runtime;
use crate::worker::Mode;

pub enum ReplayEvent {
    /// What a client is sent.
    Reply(String),
    /// The first reply that is not the journal's.
    Difference(String),
    /// The whole journal has been played.
    Over,
}

pub(crate) struct Replay {
    entries: Entries,
    /// The next one that is an input.
    next: Option<Entry>,
    notes_all_workers: bool,
    has_end: bool,
    /// Whether speech has the timings that it had. Otherwise all that follows from them may differ.
    is_exact: bool,
    clients: BTreeMap<ClientId, ReplayedClient>,
    /// What clients send comes here, and not to the runtime.
    inbox: (Sender<Queued>, Receiver<Queued>),
    /// Of the documents from sockets.
    confined: Origin,
    home: PathBuf,
    /// The journal that the replay itself would have.
    own_entries: Receiver<Entry>,
    comparison: Comparison,
    /// When the last entry was played.
    ended_ms: Option<f64>,
}

struct ReplayedClient {
    client: Client,
    /// The last text that it has sent, and the documents in that.
    text: (Source, Vec<Tree>),
    /// What has come of its last document, and has yet to take effect.
    effects: VecDeque<Effect>,
}

impl Replay {
    pub fn new(journal: &Journal) -> (Replay, journal::Sink, Receiver<ReplayEvent>) {
        let home = journal.home.clone();
        let roots: Vec<_> = journal.header.roots.iter().map(|root| found(root, &home)).collect();
        let ((sink, own_entries), (events, receiver)) =
            (crossbeam_channel::unbounded(), crossbeam_channel::unbounded());
        let is_exact = journal.header.has_same_speech();
        let mut replay = Replay {
            entries: journal.entries(),
            next: None,
            notes_all_workers: journal.header.workers,
            has_end: journal.has_end,
            is_exact,
            clients: BTreeMap::new(),
            inbox: crossbeam_channel::unbounded(),
            confined: Origin::confined(&roots)
                .unwrap_or_else(|_| Origin::folder(&home))
                .with_aliases(&journal.header.root_aliases)
                .hiding(journal.header.is_default_root),
            home,
            own_entries,
            comparison: Comparison::new(journal.name.clone(), events, is_exact),
            ended_ms: None,
        };
        replay.read_on();
        (replay, Arc::new(move |entry| drop(sink.send(entry))), receiver)
    }

    /// Reads up to the next input, and returns the one before it.
    fn read_on(&mut self) -> Option<Entry> {
        let last = self.next.take();
        for entry in self.entries.by_ref() {
            match entry.kind {
                Kind::Reply { text } => self.comparison.add(entry.client, Side::Noted, entry.time, text),
                Kind::Frame { .. } | Kind::Value { .. } => {}
                _ => {
                    self.next = Some(entry);
                    break;
                }
            }
        }
        last
    }

    pub fn next_due_ms(&self) -> Option<f64> {
        self.next.as_ref().map(|entry| entry.time)
    }

    pub fn play_until(&mut self, time_ms: f64, runtime: &mut Runtime) {
        while self.next_due_ms().is_some_and(|due_ms| due_ms <= time_ms)
            && let Some(entry) = self.read_on()
        {
            runtime.step(entry.time, []);
            self.play(entry.client(), entry.kind, runtime);
        }
        if self.next.is_none() && !self.has_end {
            // A journal that breaks off may do so at the very document that ended the player, or in any slow work.
            runtime.finish_inline();
            for (&id, replayed) in &mut self.clients {
                replayed.take_all_effects(id, runtime);
            }
        }
        runtime.step(time_ms, []);
    }

    fn play(&mut self, id: ClientId, kind: Kind, runtime: &mut Runtime) {
        let effects = self.clients.get_mut(&id).map(|replayed| &mut replayed.effects);
        let input = match kind {
            // A document may now have more effects or pieces than were noted, so none waits for its entry.
            Kind::Start | Kind::Voiced { .. } | Kind::Affect | Kind::Liveliness | Kind::Walks if !self.is_exact => {
                return;
            }
            Kind::Effect if !self.is_exact => {
                if let Some(replayed) = self.clients.get_mut(&id) {
                    replayed.take_all_effects(id, runtime);
                }
                return;
            }
            // What now lasts longer plays to its end.
            Kind::Gone if !self.is_exact && runtime.timeline.is_busy(id) => return,
            Kind::End if !self.is_exact => {
                self.next = None;
                return;
            }
            Kind::Start => return runtime.mode = Mode::Replay { holds_only_voices: !self.notes_all_workers },
            Kind::End => {
                self.next = None;
                self.clients.clear();
                return runtime.stop_everything();
            }
            Kind::Join => {
                let client = Client::join(&runtime.hub, id, self.inbox.0.clone());
                let join = self.inbox.1.try_iter().last().map(|queued| queued.input);
                self.clients.insert(id, ReplayedClient { client, text: Default::default(), effects: VecDeque::new() });
                join
            }
            Kind::Gone => {
                self.clients.remove(&id);
                return runtime.dismiss(id);
            }
            Kind::Document(document) => return self.encode(id, *document, runtime),
            Kind::Effect => effects.and_then(VecDeque::pop_front).map(|it| Input::Client(id, ClientInput::Effect(it))),
            Kind::MakeWay => {
                effects.and_then(|effects| effects.iter().find_map(way_for)).map(|it| Input::Client(id, it))
            }
            other => Input::of_entry(id, other),
        };
        runtime.step(runtime.now_ms, input);
    }

    fn encode(&mut self, id: ClientId, mut document: Document, runtime: &mut Runtime) {
        let Some(replayed) = self.clients.get_mut(&id) else { return };
        // There are none, unless the replay has come to differ.
        replayed.take_all_effects(id, runtime);
        let ReplayedClient { client, text, effects } = replayed;
        if let Some(new) = document.text.take() {
            let source = Source::new(&document.name, new);
            *text = (source.clone(), if document.is_scripts { Vec::new() } else { xml::read_source(&source) });
        }
        // All that the document depends on becomes what it was when its client began on it.
        let mut current = lock(&runtime.hub.0.current);
        current.encoder = runtime.encoder.clone();
        current.characters = Arc::new(Vec::from_iter(document.addressee.as_deref().map(Id::from)));
        drop(current);
        *lock(&runtime.hub.0.demeanours) = document.demeanours();

        self.inbox.1.try_iter().for_each(drop);
        if document.is_scripts {
            client.submit_scripts(&text.0);
        } else {
            let free = document.folder.as_ref().map(|folder| Origin::folder(found(folder, &self.home)));
            client.submit(document.reading(&text.0, &text.1), free.as_ref().unwrap_or(&self.confined));
        }
        for queued in self.inbox.1.try_iter() {
            if let Input::Client(_, ClientInput::Effect(effect)) = queued.input {
                effects.push_back(effect);
            }
        }
    }

    /// Takes the replies that have been delivered by `now_ms`.
    pub fn compare(&mut self, now_ms: f64, runtime: &Runtime) {
        self.take_own_replies();
        self.clients.values().for_each(|replayed| replayed.client.replies.try_iter().for_each(drop));
        if self.next.is_none() && !self.clients.keys().any(|&id| runtime.timeline.is_busy(id)) {
            let ended_ms = self.ended_ms.get_or_insert(runtime.now_ms);
            if *ended_ms <= now_ms {
                *ended_ms = f64::INFINITY;
                self.comparison.conclude(self.has_end);
            }
        }
    }

    /// The replies that come of stopping before the journal's end are none of the journal's.
    pub fn cut_short(&mut self) {
        self.comparison.give_up();
        self.take_own_replies();
    }

    fn take_own_replies(&mut self) {
        for entry in self.own_entries.try_iter() {
            if let Kind::Reply { text } = entry.kind {
                self.comparison.add(entry.client, Side::Replayed, entry.time, text);
            }
        }
    }
}

impl ReplayedClient {
    fn take_all_effects(&mut self, id: ClientId, runtime: &mut Runtime) {
        runtime.step(runtime.now_ms, self.effects.drain(..).map(|it| Input::Client(id, ClientInput::Effect(it))));
    }
}

/// On another machine the folder may be missing, and the files lie beside the journal.
fn found(folder: &Path, home: &Path) -> PathBuf {
    Some(home.join(folder)).filter(|folder| folder.is_dir()).unwrap_or_else(|| home.into())
}

fn way_for(effect: &Effect) -> Option<ClientInput> {
    match effect {
        Effect::Request(Request::Perform(plan)) | Effect::Open(plan, _) | Effect::Block(_, Ok(plan), _) => {
            Some(ClientInput::MakeWay(plan.clone()))
        }
        _ => None,
    }
}
