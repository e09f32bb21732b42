//! Values by id, found as PML finds them: exactly, or else by the one id that differs only in case.

use std::collections::BTreeMap;
use std::sync::Arc;

use pml_messages::Id;

#[derive(Clone, Debug)]
pub(crate) struct Table<T> {
    /// By the id in lower case. Shared between clones, since one is made for every document.
    buckets: Arc<BTreeMap<String, Vec<(Id, T)>>>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Table { buckets: Arc::default() }
    }
}

impl<T: Clone> Table<T> {
    /// Replaces the value of exactly this id.
    pub fn insert(&mut self, id: &str, value: T) {
        self.remove(id);
        Arc::make_mut(&mut self.buckets).entry(id.to_lowercase()).or_default().push((id.into(), value));
    }

    /// Removes the value of exactly this id.
    pub fn remove(&mut self, id: &str) {
        let (key, buckets) = (id.to_lowercase(), Arc::make_mut(&mut self.buckets));
        let Some(bucket) = buckets.get_mut(&key) else { return };
        bucket.retain(|(own, _)| **own != *id);
        if bucket.is_empty() {
            buckets.remove(&key);
        }
    }

    /// The id in its defined spelling, and its value.
    pub fn find(&self, reference: &str) -> Option<(&Id, &T)> {
        let found = match &self.buckets.get(&reference.to_lowercase())?[..] {
            [only] => only,
            several => several.iter().find(|(id, _)| **id == *reference)?,
        };
        Some((&found.0, &found.1))
    }

    pub fn get(&self, reference: &str) -> Option<&T> {
        self.find(reference).map(|(_, value)| value)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &T)> {
        self.buckets.values().flatten().map(|(id, value)| (&**id, value))
    }

    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.iter().map(|(id, _)| id)
    }
}

impl<S: AsRef<str>, T: Clone> FromIterator<(S, T)> for Table<T> {
    fn from_iter<I: IntoIterator<Item = (S, T)>>(pairs: I) -> Self {
        let mut table = Table::default();
        pairs.into_iter().for_each(|(id, value)| table.insert(id.as_ref(), value));
        table
    }
}
