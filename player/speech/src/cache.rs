//! Remembers voiced clauses, so that a sentence that is said again costs nothing.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use pml_budget::Reclaim;

use crate::engine::Clause;
use crate::fold::Token;
use crate::{Error, Voice, lock};

/// How much speech is kept. It counts against the memory budget, and is dropped when that is short.
const CAPACITY_SECONDS: f64 = 600.0;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    tokens: Vec<Token>,
    engine: (u64, u32),
    seed: u64,
    /// The bits of pitch, range and rate. Volume is applied later.
    levels: [u32; 3],
}

#[derive(Default)]
pub(crate) struct Cache(Mutex<Entries>);

#[derive(Default)]
struct Entries {
    /// With the number of their last use.
    clauses: HashMap<Key, (Arc<Clause>, u64)>,
    uses: u64,
    seconds: f64,
}

fn seconds(clause: &Clause) -> f64 {
    clause.seconds().max(1.0)
}

impl Cache {
    /// `engine` is the identity of the one that `make` uses. Other threads do not wait for `make`.
    pub fn clause(
        &self,
        tokens: &[Token],
        engine: (u64, u32),
        voice: &Voice,
        make: impl FnOnce() -> Result<Option<Clause>, Error>,
    ) -> Result<Option<Arc<Clause>>, Error> {
        let levels = [voice.pitch, voice.range, voice.rate].map(f32::to_bits);
        let key = Key { tokens: tokens.into(), engine, seed: voice.seed, levels };
        let known = lock(&self.0).clauses.get(&key).map(|(clause, _)| clause.clone());
        let clause = if known.is_some() { known } else { make()?.map(Arc::new) };
        if let Some(clause) = &clause {
            lock(&self.0).insert(key, clause.clone());
        }
        Ok(clause)
    }
}

impl Reclaim for Cache {
    fn reclaim(&self) {
        *lock(&self.0) = Entries::default();
    }
}

impl Entries {
    fn insert(&mut self, key: Key, clause: Arc<Clause>) {
        self.uses += 1;
        self.seconds += seconds(&clause);
        self.seconds -= self.clauses.insert(key, (clause, self.uses)).map_or(0.0, |(old, _)| seconds(&old));
        while self.seconds > CAPACITY_SECONDS {
            let oldest = self.clauses.iter().min_by_key(|(_, (_, used))| used).map(|(key, _)| key.clone());
            let Some((clause, _)) = oldest.and_then(|key| self.clauses.remove(&key)) else { break };
            self.seconds -= seconds(&clause);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clause_is_made_once_until_newer_ones_push_it_out() {
        let cache = Cache::default();
        let is_made = |word: usize, voice: &Voice| {
            let mut is_made = false;
            let make = || {
                is_made = true;
                Ok(Some(Clause::silent()))
            };
            cache.clause(&[Token { name: word.to_string(), ..Token::default() }], (0, 0), voice, make).unwrap();
            is_made
        };
        let voice = Voice::default;
        assert!(is_made(0, &voice()) && !is_made(0, &Voice { volume: 2.0, ..voice() }));
        assert!(is_made(0, &Voice { seed: 1, ..voice() }) && is_made(0, &Voice { rate: 2.0, ..voice() }));
        for word in 1..=CAPACITY_SECONDS as usize + 1 {
            assert!(is_made(word, &voice()) && !is_made(0, &voice()));
        }
        assert!(is_made(1, &voice()));
    }
}
