//! The open connections. When all slots are taken, a newcomer gets that of an idle client.

use std::net::{Shutdown, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender};

pub(super) const CLIENT_LIMIT: usize = 256;
/// A connection keeps its slot for at least this long after it has fallen idle.
const GRACE: Duration = Duration::from_secs(10);

#[derive(Clone, Default)]
pub(super) struct Connections(Arc<Mutex<Vec<Arc<Connection>>>>);

pub(super) struct Connection {
    /// `None` for standard input and output, which keep their slot.
    socket: Option<Arc<TcpStream>>,
    state: Mutex<State>,
    eviction: (Sender<()>, Receiver<()>),
}

struct State {
    /// Until its first document, and again once its input has ended.
    silent_since: Option<Instant>,
    /// While a reply waits to be taken.
    blocked_since: Option<Instant>,
    is_owed_replies: bool,
    is_cut_off: bool,
}

/// Counts against the limit until it is dropped.
pub(super) struct Slot {
    pub connection: Arc<Connection>,
    connections: Connections,
}

/// Nothing here is ever left half changed, so a panic does it no harm.
fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Connections {
    /// `None` if all are in use.
    pub fn take(&self, socket: Option<Arc<TcpStream>>, now: Instant) -> Option<Slot> {
        let mut connections = lock(&self.0);
        if connections.len() >= CLIENT_LIMIT && socket.is_some() {
            let idle = connections
                .iter()
                .enumerate()
                .filter_map(|(index, connection)| Some((connection.idle_since()?, index)));
            let (_, index) = idle.min().filter(|(since, _)| *since + GRACE <= now)?;
            connections.swap_remove(index).evict();
        }
        let state = Mutex::new(State {
            silent_since: Some(now),
            blocked_since: None,
            is_owed_replies: false,
            is_cut_off: false,
        });
        let connection = Arc::new(Connection { socket, state, eviction: crossbeam_channel::bounded(1) });
        connections.push(connection.clone());
        Some(Slot { connection, connections: self.clone() })
    }

    pub fn is_empty(&self) -> bool {
        lock(&self.0).is_empty()
    }

    pub fn is_any_owed_replies(&self) -> bool {
        lock(&self.0).iter().any(|connection| lock(&connection.state).is_owed_replies)
    }
}

impl Connection {
    pub fn set_silent(&self, is_silent: bool) {
        lock(&self.state).silent_since = is_silent.then(Instant::now);
    }

    /// Keeps old pictures from queueing in the system's buffer, ahead of newer sound. Not every system can.
    pub fn limit_unsent_bytes(&self) {
        #[cfg(target_os = "linux")]
        if let Some(socket) = &self.socket {
            socket2::SockRef::from(&**socket).set_tcp_notsent_lowat(128 << 10).ok();
        }
    }

    pub fn owe_replies(&self) {
        lock(&self.state).is_owed_replies = true;
    }

    /// No more replies will be written. A socket that is still read is ended, and is owed its orderly close.
    pub fn hang_up(&self, is_player_ending: bool) {
        let mut state = lock(&self.state);
        state.is_cut_off = is_player_ending && state.silent_since.is_none();
        state.is_owed_replies =
            state.is_cut_off && self.socket.as_ref().is_some_and(|socket| socket.shutdown(Shutdown::Read).is_ok());
    }

    /// Whether the player has ended while the client might have sent more.
    pub fn is_cut_off(&self) -> bool {
        lock(&self.state).is_cut_off
    }

    /// Notes for how long `write` blocks.
    pub fn writing<T>(&self, write: impl FnOnce() -> T) -> T {
        lock(&self.state).blocked_since = Some(Instant::now());
        let outcome = write();
        lock(&self.state).blocked_since = None;
        outcome
    }

    /// Gets a message when the slot has gone to another client.
    pub fn eviction(&self) -> &Receiver<()> {
        &self.eviction.1
    }

    fn idle_since(&self) -> Option<Instant> {
        let state = lock(&self.state);
        self.socket.as_ref().and(state.silent_since.into_iter().chain(state.blocked_since).min())
    }

    fn evict(&self) {
        log::warn!("all {CLIENT_LIMIT} connections are taken, so an idle one is closed");
        if let Some(socket) = &self.socket {
            socket.shutdown(Shutdown::Both).ok();
        }
        self.eviction.0.try_send(()).ok();
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        lock(&self.connections.0).retain(|connection| !Arc::ptr_eq(connection, &self.connection));
    }
}

#[cfg(test)]
mod tests {
    use std::net::TcpListener;

    use super::*;

    #[test]
    fn only_idle_clients_are_evicted_and_only_after_a_while() {
        let (connections, listener) = (Connections::default(), TcpListener::bind("127.0.0.1:0").unwrap());
        let socket = Arc::new(TcpStream::connect(listener.local_addr().unwrap()).unwrap());
        let (began, later) = (Instant::now(), Instant::now() + 100 * GRACE);
        let come = |at| connections.take(Some(socket.clone()), at).inspect(|slot| slot.connection.set_silent(false));
        let stdio = connections.take(None, began).unwrap();
        let slots: Vec<_> = (1..CLIENT_LIMIT).map(|_| come(began).unwrap()).collect();
        assert!(come(later).is_none(), "those who only listen stay");

        slots[7].connection.set_silent(true);
        assert!(come(began + GRACE / 2).is_none());
        let newcomers = [come(later), slots[9].connection.writing(|| come(later)), come(later)];
        assert_eq!(newcomers.each_ref().map(Option::is_some), [true, true, false]);
        let evicted = (0..slots.len()).filter(|&index| !slots[index].connection.eviction().is_empty());
        assert_eq!(evicted.collect::<Vec<_>>(), [7, 9]);
        assert!(stdio.connection.eviction().is_empty());
    }
}
