//! What the clients share with each other and with the runtime.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use crossbeam_channel::Sender;
use pml_encoder::{Budget, Encoder};
use pml_messages::ClientId;

use crate::definitions::{Definitions, Demeanours};
use crate::input::{Input, Queued, StageInput, UserInput};
use crate::lock;

/// Clones share all.
#[derive(Clone)]
pub struct Hub(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub inbox: Sender<Queued>,
    pub is_strict: bool,
    pub has_journal: bool,
    pub budget: Budget,
    /// Whether documents play on the wall clock, where a speech must be made in time.
    pub is_live: AtomicBool,
    clients_so_far: AtomicU64,
    /// Locked only to take or leave a snapshot.
    pub current: Mutex<Definitions>,
    /// As the start-up files left them. Locked for the whole of a change of definitions, so that those take turns.
    pub baseline: Mutex<Definitions>,
    pub demeanours: Mutex<Demeanours>,
}

impl Hub {
    pub(crate) fn new(encoder: Encoder, inbox: Sender<Queued>, is_strict: bool, has_journal: bool) -> Hub {
        let (budget, definitions) = (encoder.budget().clone(), Definitions::new(encoder));
        Hub(Arc::new(Shared {
            inbox,
            is_strict,
            has_journal,
            budget,
            is_live: AtomicBool::new(false),
            clients_so_far: AtomicU64::new(0),
            current: Mutex::new(definitions.clone()),
            baseline: Mutex::new(definitions),
            demeanours: Mutex::default(),
        }))
    }

    pub fn definitions(&self) -> Definitions {
        lock(&self.0.current).clone()
    }

    pub fn budget(&self) -> &Budget {
        &self.0.budget
    }

    /// From now on, each document's speech gets a head start before the timeline has it.
    pub fn go_live(&self) {
        self.0.is_live.store(true, Ordering::Relaxed);
    }

    pub fn send_user_input(&self, input: UserInput) {
        self.send(Input::User(input));
    }

    pub fn send_stage_input(&self, input: StageInput) {
        self.send(Input::Stage(input));
    }

    /// This fails only once the player is ending.
    pub(crate) fn send(&self, input: Input) {
        self.0.inbox.send(input.into()).ok();
    }

    pub(crate) fn next_client_id(&self) -> ClientId {
        ClientId(self.0.clients_so_far.fetch_add(1, Ordering::Relaxed) + 1)
    }
}
