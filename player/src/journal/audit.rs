//! Prints the replies of a replay, and compares them with the journal's.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{Happening, Journal, Line, Session};
use crate::console;
use crate::error::{Error, Result};

/// Clones share it.
#[derive(Clone)]
pub(crate) struct Audit(Arc<Mutex<State>>);

struct State {
    name: String,
    /// By client: the replies still to come, with their times.
    expected: BTreeMap<Option<u64>, VecDeque<(f64, String)>>,
    /// Without an end, replies may go on beyond the journal's.
    has_end: bool,
    is_strict: bool,
    /// Until the first difference, or until the replay is cut short.
    is_comparing: bool,
    is_over: bool,
    failure: Option<Error>,
}

impl Audit {
    /// With `is_strict` a difference is a failure, and else a warning.
    pub fn new(session: &Session, is_strict: bool) -> Audit {
        let mut expected = BTreeMap::<_, VecDeque<_>>::new();
        for line in &session.lines {
            if let Happening::Reply { text } = &line.happening {
                expected.entry(line.client).or_default().push_back((line.time, text.clone()));
            }
        }
        let (name, has_end) = (session.name.clone(), session.has_end());
        let state = State { name, expected, has_end, is_strict, is_comparing: true, is_over: false, failure: None };
        Audit(Arc::new(Mutex::new(state)))
    }

    /// Takes the journal that the replay itself would have.
    pub(super) fn listener(&self) -> Journal {
        let audit = self.clone();
        Arc::new(move |line: Line| {
            if let Happening::Reply { text } = &line.happening {
                audit.lock().hear(line.client, line.time, text);
            }
        })
    }

    /// The whole journal has been played.
    pub(super) fn conclude(&self) {
        let mut state = self.lock();
        let missing = state.expected.iter_mut().filter_map(|(client, replies)| Some((*client, replies.pop_front()?)));
        if let Some((client, (time_ms, text))) = missing.min_by(|a, b| a.1.0.total_cmp(&b.1.0)) {
            state.differ(client, time_ms, &text, "nothing");
        }
        (state.is_over, state.is_comparing) = (true, false);
    }

    pub fn stop_comparing(&self) {
        self.lock().is_comparing = false;
    }

    pub fn is_over(&self) -> bool {
        self.lock().is_over
    }

    pub fn has_failed(&self) -> bool {
        self.lock().failure.is_some()
    }

    pub fn outcome(&self) -> Result<()> {
        self.lock().failure.take().map_or(Ok(()), Err)
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn hear(&mut self, client: Option<u64>, time_ms: f64, text: &str) {
        if let Err(error) = console::result(text) {
            self.failure.get_or_insert(error);
        }
        match self.expected.get_mut(&client).and_then(VecDeque::pop_front) {
            Some((time_ms, expected)) if expected != text => self.differ(client, time_ms, &expected, text),
            None if self.has_end => self.differ(client, time_ms, "nothing", text),
            _ => {}
        }
    }

    fn differ(&mut self, client: Option<u64>, time_ms: f64, expected: &str, found: &str) {
        if !std::mem::take(&mut self.is_comparing) {
            return;
        }
        let (name, client) = (&self.name, client.unwrap_or_default());
        let text = format!(
            "the replay differs from {name} at {time_ms:.0} ms; are the files and voices the same?\n  \
             client {client} was told {expected:.500}\n  and now gets {found:.500}"
        );
        if self.is_strict {
            self.failure.get_or_insert(Error::Failed(text));
        } else {
            log::warn!("{text}");
        }
    }
}
