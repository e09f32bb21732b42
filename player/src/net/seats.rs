//! The open connections. When all seats are taken, a newcomer gets that of one who makes no use of it.

use std::net::{Shutdown, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender};

pub(super) const CLIENT_LIMIT: usize = 256;
/// A connection keeps its seat for at least this long after it has fallen idle.
const GRACE: Duration = Duration::from_secs(10);

#[derive(Clone, Default)]
pub(super) struct Seats(Arc<Mutex<Vec<Arc<Seat>>>>);

pub(super) struct Seat {
    /// `None` for standard input and output, which keep their seat.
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

/// Holds a seat while it lives.
pub(super) struct Ticket {
    pub seat: Arc<Seat>,
    seats: Seats,
}

/// Nothing here is ever left half changed, so a panic does it no harm.
fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Seats {
    /// `None` if all are in use.
    pub fn take(&self, socket: Option<Arc<TcpStream>>, now: Instant) -> Option<Ticket> {
        let mut seats = lock(&self.0);
        if seats.len() >= CLIENT_LIMIT && socket.is_some() {
            let idle = seats.iter().enumerate().filter_map(|(index, seat)| Some((seat.idle_since()?, index)));
            let (_, index) = idle.min().filter(|(since, _)| *since + GRACE <= now)?;
            seats.swap_remove(index).evict();
        }
        let state = Mutex::new(State {
            silent_since: Some(now),
            blocked_since: None,
            is_owed_replies: false,
            is_cut_off: false,
        });
        let seat = Arc::new(Seat { socket, state, eviction: crossbeam_channel::bounded(1) });
        seats.push(seat.clone());
        Some(Ticket { seat, seats: self.clone() })
    }

    pub fn is_empty(&self) -> bool {
        lock(&self.0).is_empty()
    }

    pub fn is_any_owed_replies(&self) -> bool {
        lock(&self.0).iter().any(|seat| lock(&seat.state).is_owed_replies)
    }
}

impl Seat {
    pub fn set_silent(&self, is_silent: bool) {
        lock(&self.state).silent_since = is_silent.then(Instant::now);
    }

    pub fn owe_replies(&self) {
        lock(&self.state).is_owed_replies = true;
    }

    /// No more replies will be written. A socket that is still read is ended, and is owed its orderly close.
    pub fn hang_up(&self, is_player_ending: bool) {
        let mut state = lock(&self.state);
        state.is_cut_off = is_player_ending && state.silent_since.is_none();
        let socket = self.socket.as_ref().filter(|_| state.is_cut_off);
        state.is_owed_replies = socket.is_some_and(|socket| socket.shutdown(Shutdown::Read).is_ok());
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

    /// Gets a message when the seat has gone to another.
    pub fn eviction(&self) -> &Receiver<()> {
        &self.eviction.1
    }

    fn idle_since(&self) -> Option<Instant> {
        let state = lock(&self.state);
        self.socket.as_ref().and(state.silent_since.into_iter().chain(state.blocked_since).min())
    }

    fn evict(&self) {
        log::warn!("all {CLIENT_LIMIT} connections are taken, so an idle one is closed");
        self.socket.iter().for_each(|socket| drop(socket.shutdown(Shutdown::Both)));
        self.eviction.0.try_send(()).ok();
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        lock(&self.seats.0).retain(|seat| !Arc::ptr_eq(seat, &self.seat));
    }
}

#[cfg(test)]
mod tests {
    use std::net::TcpListener;

    use super::*;

    #[test]
    fn only_the_silent_and_the_deaf_lose_their_seats_and_only_after_a_while() {
        let (seats, listener) = (Seats::default(), TcpListener::bind("127.0.0.1:0").unwrap());
        let socket = Arc::new(TcpStream::connect(listener.local_addr().unwrap()).unwrap());
        let (began, later) = (Instant::now(), Instant::now() + 100 * GRACE);
        let come = |at| seats.take(Some(socket.clone()), at).inspect(|ticket| ticket.seat.set_silent(false));
        let stdio = seats.take(None, began).unwrap();
        let tickets: Vec<_> = (1..CLIENT_LIMIT).map(|_| come(began).unwrap()).collect();
        assert!(come(later).is_none(), "those who only listen stay");

        tickets[7].seat.set_silent(true);
        assert!(come(began + GRACE / 2).is_none());
        let newcomers = [come(later), tickets[9].seat.writing(|| come(later)), come(later)];
        assert_eq!(newcomers.each_ref().map(Option::is_some), [true, true, false]);
        let evicted = (0..tickets.len()).filter(|&index| !tickets[index].seat.eviction().is_empty());
        assert_eq!(evicted.collect::<Vec<_>>(), [7, 9]);
        assert!(stdio.seat.eviction().is_empty());
    }
}
