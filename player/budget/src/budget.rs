//! The count of reserved bytes.

use std::fmt::{self, Display};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};

use crate::lock;

/// Clones share the count. The default has no limit.
#[derive(Clone)]
pub struct Budget(Arc<Account>);

struct Account {
    limit: usize,
    used: AtomicUsize,
    counts_graphics: bool,
    attached: Mutex<Vec<Attached>>,
    caches: Mutex<Vec<Weak<dyn Reclaim>>>,
}

struct Attached {
    has_owner: Box<dyn Fn() -> bool + Send>,
    _reservation: Arc<Reservation>,
}

/// A cache that gives its memory back before anything is refused. It must not reserve while it is locked.
pub trait Reclaim: Send + Sync {
    fn reclaim(&self);
}

/// Bytes of a [`Budget`], which go back to it on drop. The default belongs to no budget and grows without limit.
#[derive(Debug, Default)]
#[must_use]
pub struct Reservation {
    account: Weak<Account>,
    bytes: usize,
}

/// What did not fit. Its message names the limit and the option that changes it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OverBudget {
    what: String,
    needed: usize,
    left: usize,
    limit: usize,
}

impl Budget {
    /// `limit` is in bytes.
    pub fn new(limit: usize) -> Budget {
        Budget::with_graphics(limit, false)
    }

    /// With `counts_graphics` the player draws, and the copies that a graphics adapter keeps count too.
    pub fn with_graphics(limit: usize, counts_graphics: bool) -> Budget {
        let (used, attached, caches) = Default::default();
        Budget(Arc::new(Account { limit, used, counts_graphics, attached, caches }))
    }

    pub fn limit(&self) -> usize {
        self.0.limit
    }

    /// The bytes that are reserved now.
    pub fn used(&self) -> usize {
        self.0.release_orphans();
        self.0.used.load(Relaxed)
    }

    /// What `bytes` on the graphics adapter count for: nothing in a player that does not draw.
    pub fn graphics(&self, bytes: usize) -> usize {
        if self.0.counts_graphics { bytes } else { 0 }
    }

    /// A reservation of no bytes, to be grown.
    pub fn empty(&self) -> Reservation {
        Reservation { account: Arc::downgrade(&self.0), bytes: 0 }
    }

    /// `what` is the subject of the error's sentence, such as "the sound `a.wav`".
    pub fn reserve(&self, bytes: usize, what: impl Display) -> Result<Reservation, OverBudget> {
        let mut reservation = self.empty();
        reservation.grow(bytes, what)?;
        Ok(reservation)
    }

    /// Keeps `reservation` for as long as `owner` lives, for types that have no field for one.
    pub fn attach<T: ?Sized + Send + Sync + 'static>(&self, owner: &Arc<T>, reservation: impl Into<Arc<Reservation>>) {
        let owner = Arc::downgrade(owner);
        let has_owner = Box::new(move || owner.strong_count() > 0);
        let mut attached = lock(&self.0.attached);
        if attached.len() == attached.capacity() {
            attached.retain(|it| (it.has_owner)());
            // At least as many additions pass before the next search as it has entries.
            let count = attached.len();
            attached.reserve(count);
        }
        attached.push(Attached { has_owner, _reservation: reservation.into() });
    }

    /// Reserves `bytes` for as long as `owner` lives.
    pub fn charge<T: ?Sized + Send + Sync + 'static>(
        &self,
        owner: &Arc<T>,
        bytes: usize,
        what: impl Display,
    ) -> Result<(), OverBudget> {
        self.attach(owner, self.reserve(bytes, what)?);
        Ok(())
    }

    /// Caches are asked for their memory in the order in which they were added.
    pub fn add_cache<T: Reclaim + 'static>(&self, cache: &Arc<T>) {
        lock(&self.0.caches).push(Arc::downgrade(cache) as _);
    }
}

impl Default for Budget {
    fn default() -> Budget {
        Budget::new(usize::MAX)
    }
}

impl fmt::Debug for Budget {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} of {} bytes", self.0.used.load(Relaxed), self.0.limit)
    }
}

impl Account {
    fn try_take(&self, bytes: usize) -> bool {
        let sum = |used: usize| used.checked_add(bytes).filter(|&sum| sum <= self.limit);
        self.used.try_update(Relaxed, Relaxed, sum).is_ok()
    }

    fn take(&self, bytes: usize) -> bool {
        if self.try_take(bytes) {
            return true;
        }
        self.release_orphans();
        if bytes > self.limit {
            return false;
        }
        let caches = lock(&self.caches).clone();
        for cache in caches.iter().filter_map(Weak::upgrade) {
            if self.try_take(bytes) {
                return true;
            }
            cache.reclaim();
        }
        self.try_take(bytes)
    }

    fn release_orphans(&self) {
        lock(&self.attached).retain(|it| (it.has_owner)());
    }
}

impl Reservation {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Adds `bytes`. After an error it is as it was.
    pub fn grow(&mut self, bytes: usize, what: impl Display) -> Result<(), OverBudget> {
        let needed = self.bytes.saturating_add(bytes);
        if let Some(account) = self.account.upgrade()
            && !account.take(bytes)
        {
            let left = account.limit - account.used.load(Relaxed) + self.bytes;
            return Err(OverBudget { what: what.to_string(), needed, left, limit: account.limit });
        }
        self.bytes = needed;
        Ok(())
    }

    /// Grows or shrinks to `bytes`. After an error it is as it was.
    pub fn resize(&mut self, bytes: usize, what: impl Display) -> Result<(), OverBudget> {
        self.shrink_to(bytes);
        if bytes > self.bytes { self.grow(bytes - self.bytes, what) } else { Ok(()) }
    }

    /// Gives back whatever it has over `bytes`.
    pub fn shrink_to(&mut self, bytes: usize) {
        let surplus = self.bytes.saturating_sub(bytes);
        self.bytes -= surplus;
        if let Some(account) = self.account.upgrade() {
            account.used.fetch_sub(surplus, Relaxed);
        }
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.shrink_to(0);
    }
}

impl Display for OverBudget {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [needed, left, limit] = [self.needed, self.left, self.limit].map(|bytes| match bytes {
            ..0x10_0000 => format!("{} KiB", bytes.div_ceil(1024)),
            _ => format!("{} MiB", bytes.div_ceil(1 << 20)),
        });
        write!(f, "{} needs {needed}, and {left} is left of the memory limit of {limit}; ", self.what)?;
        f.write_str("free some with `undefine`, `stop` or `reset`, or raise --memory-limit")
    }
}

impl std::error::Error for OverBudget {}

#[cfg(test)]
mod tests {
    use super::*;

    impl Reclaim for Mutex<Reservation> {
        fn reclaim(&self) {
            lock(self).shrink_to(0);
        }
    }

    #[test]
    fn a_refusal_names_what_did_not_fit_and_changes_nothing() {
        let budget = Budget::new(10 << 20);
        let (_other, mut own) = (budget.reserve(6 << 20, "").unwrap(), budget.reserve(1 << 20, "").unwrap());
        let refusal = own.grow(4 << 20, "`a.wav`").unwrap_err().to_string();
        assert!(refusal.starts_with("`a.wav` needs 5 MiB, and 4 MiB is left of the memory limit of 10 MiB"));
        assert!(own.grow(usize::MAX, "").is_err());
        assert_eq!((own.bytes(), budget.used()), (1 << 20, 7 << 20));
        own.resize(4 << 20, "").unwrap();
        own.resize(0, "").unwrap();
        assert_eq!(budget.used(), 6 << 20);
    }

    #[test]
    fn an_attached_reservation_lasts_as_long_as_its_owner() {
        let (budget, owner) = (Budget::new(10), Arc::new("model"));
        budget.charge(&owner, 8, "").unwrap();
        assert!(budget.reserve(3, "").is_err());
        drop(owner);
        assert!(budget.reserve(10, "").is_ok());
    }

    #[test]
    fn a_cache_gives_way_only_when_it_must() {
        let budget = Budget::new(10);
        let cache = Arc::new(Mutex::new(budget.reserve(6, "").unwrap()));
        budget.add_cache(&cache);
        assert!(budget.reserve(4, "").is_ok() && budget.reserve(11, "").is_err() && budget.used() == 6);
        assert!(budget.reserve(5, "").is_ok() && budget.used() == 0);
    }
}
