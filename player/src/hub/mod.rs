//! Where every source of documents joins in: sockets, files, and code that runs on a thread of its own.
//!
//! A [`Client`] encodes on the thread that calls it, against a snapshot of the definitions, and sends the result to
//! the conductor. So one client's long speech or large model delays nobody else's actions.

mod client;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub(crate) use client::Client;
use crossbeam_channel::Sender;
use pml_encoder::Encoder;
use pml_model::{ClientId, Id};

use crate::bml::Roll;
use crate::conductor::{Conductor, Input, Letter};
use crate::journal;

#[derive(Clone)]
pub(crate) struct Hub(Arc<Shared>);

struct Shared {
    inbox: Sender<Letter>,
    strict: bool,
    /// Whether documents play on the wall clock, where a speech must be made in time.
    is_live: AtomicBool,
    has_journal: AtomicBool,
    clients_so_far: AtomicU64,
    /// Locked only to take or leave a snapshot.
    current: Mutex<Encoder>,
    /// As of the last change that the conductor has taken.
    staged: Mutex<Encoder>,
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
        let [current, staged, baseline] = [(); 3].map(|()| Mutex::new(encoder.clone()));
        let shared = Shared {
            inbox,
            strict,
            is_live: AtomicBool::new(false),
            has_journal: AtomicBool::new(false),
            clients_so_far: AtomicU64::new(0),
            current,
            staged,
            baseline,
            rolls: Mutex::default(),
            speeds: Mutex::default(),
        };
        let hub = Self(Arc::new(shared));
        (hub.clone(), Conductor::new(inputs, hub))
    }

    /// A snapshot of the definitions.
    pub fn encoder(&self) -> Encoder {
        at_own_speed(&self.0.current)
    }

    /// For the minds: a snapshot of the definitions that the stage has.
    pub fn staged_encoder(&self) -> Encoder {
        at_own_speed(&self.0.staged)
    }

    pub fn stage(&self, encoder: Encoder) {
        *lock(&self.0.staged) = encoder;
    }

    /// From now on, clients tell the conductor of each document as they begin on it.
    pub fn keep_journal(&self) {
        self.0.has_journal.store(true, Ordering::Relaxed);
    }

    /// In a replay: makes all that `document` depends on what it was when its client began on it.
    pub fn recall(&self, document: &journal::Document) {
        *lock(&self.0.current) = self.staged_encoder();
        lock(&self.0.rolls)[0] = Roll::headed_by(document.addressee.as_deref());
        self.set_gesture_speeds(document.speeds.iter().map(|(id, speed)| (id.as_str().into(), *speed)).collect());
    }

    /// Gives the conductor an input of the minds'. This fails only once the player is ending.
    pub fn tell(&self, input: Input) {
        self.0.inbox.send(Letter { client: ClientId::MINDS, input, _place: None }).ok();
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

    /// In a replay: a client whose inputs go to `post`.
    pub fn stand_in(&self, id: ClientId, post: Sender<Letter>) -> Client {
        Client::join(id, self.0.clone(), post)
    }

    fn join(&self, id: ClientId) -> Client {
        Client::join(id, self.0.clone(), self.0.inbox.clone())
    }
}

fn at_own_speed(encoder: &Mutex<Encoder>) -> Encoder {
    let mut encoder = lock(encoder).clone();
    encoder.set_gesture_speeds(Arc::default());
    encoder
}
