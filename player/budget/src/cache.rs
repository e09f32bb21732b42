//! Shares values by key, without keeping any alive.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, Weak};

use crate::lock;

/// Locked while its value is made.
type Slot<V> = Arc<Mutex<Weak<V>>>;

pub struct WeakCache<K, V>(Mutex<HashMap<K, Slot<V>>>);

impl<K, V> Default for WeakCache<K, V> {
    fn default() -> Self {
        WeakCache(Mutex::default())
    }
}

impl<K: Eq + Hash, V> WeakCache<K, V> {
    /// The value of `key` if anyone still holds it, or else a new one. Only those who ask for the same key wait for `make`.
    pub fn get_or_make<E>(&self, key: K, make: impl FnOnce() -> Result<Arc<V>, E>) -> Result<Arc<V>, E> {
        self.get_valid_or_make(key, |_| true, make)
    }

    /// The same, but a value that is not valid any more is replaced.
    pub fn get_valid_or_make<E>(
        &self,
        key: K,
        is_valid: impl FnOnce(&V) -> bool,
        make: impl FnOnce() -> Result<Arc<V>, E>,
    ) -> Result<Arc<V>, E> {
        let slot = self.slot(key);
        let mut slot = lock(&slot);
        if let Some(known) = slot.upgrade().filter(|known| is_valid(known)) {
            return Ok(known);
        }
        let value = make()?;
        *slot = Arc::downgrade(&value);
        Ok(value)
    }

    fn slot(&self, key: K) -> Slot<V> {
        let mut slots = lock(&self.0);
        if slots.len() == slots.capacity() {
            slots.retain(|_, slot| Arc::strong_count(slot) > 1 || lock(slot).strong_count() > 0);
            // At least as many additions pass before the next search as it has entries.
            let count = slots.len();
            slots.reserve(count);
        }
        slots.entry(key).or_default().clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_shared_while_it_is_held_and_valid() {
        let cache = WeakCache::default();
        let get = |key, value| cache.get_or_make(key, || Ok::<_, ()>(Arc::new(value))).unwrap();
        let first = get(0, 1);
        (1..1000).for_each(|key| drop(get(key, 0)));
        assert!(Arc::ptr_eq(&first, &get(0, 2)) && lock(&cache.0).len() < 100);
        let replaced = cache.get_valid_or_make(0, |_| false, || Ok::<_, ()>(Arc::new(3))).unwrap();
        assert_eq!(*get(0, 4), 3);
        drop(replaced);
        assert_eq!(*get(0, 5), 5);
    }
}
