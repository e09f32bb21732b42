//! Things that wait for their time.

use std::collections::BTreeMap;

use pml_messages::Delay;

/// In order of time, then of rank, then of arrival.
pub struct Agenda<T> {
    items: BTreeMap<(i64, u8, u64), (f64, T)>,
    arrivals: u64,
}

impl<T> Default for Agenda<T> {
    fn default() -> Self {
        Agenda { items: BTreeMap::new(), arrivals: 0 }
    }
}

/// An integer that sorts as the time does. The bits of a negative number run backward.
fn sort_key(time_ms: f64) -> i64 {
    let bits = time_ms.to_bits() as i64;
    if bits < 0 { -(bits & i64::MAX) } else { bits }
}

impl<T> Agenda<T> {
    pub fn add(&mut self, time_ms: f64, item: T) {
        self.add_ranked(time_ms, 0, item);
    }

    pub fn add_ranked(&mut self, time_ms: f64, rank: u8, item: T) {
        self.arrivals += 1;
        self.items.insert((sort_key(time_ms), rank, self.arrivals), (time_ms, item));
    }

    pub fn next_ms(&self) -> Option<f64> {
        self.items.first_key_value().map(|(_, (time_ms, _))| *time_ms)
    }

    /// Takes the first item with its time, if that has come.
    pub fn pop(&mut self, now_ms: f64) -> Option<(f64, T)> {
        self.items.first_entry().filter(|first| first.get().0 <= now_ms).map(|first| first.remove())
    }

    pub fn iter(&self) -> impl Iterator<Item = (f64, &T)> {
        self.items.values().map(|(time_ms, item)| (*time_ms, item))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.items.values_mut().map(|(_, item)| item)
    }

    /// Takes out the items that are `chosen`.
    pub fn remove(&mut self, chosen: impl Fn(&T) -> bool) -> Vec<T> {
        self.items.extract_if(.., |_, (_, item)| chosen(item)).map(|(_, (_, item))| item).collect()
    }

    /// Applies `delay` to the items that are `chosen`.
    pub fn delay(&mut self, delay: Delay, chosen: impl Fn(&T) -> bool) {
        let moved: Vec<_> = self.items.extract_if(.., |_, (_, item)| chosen(item)).collect();
        for ((_, rank, arrival), (time_ms, item)) in moved {
            let time_ms = delay.apply(time_ms);
            self.items.insert((sort_key(time_ms), rank, arrival), (time_ms, item));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_come_by_time_rank_and_arrival_and_a_delay_moves_only_the_chosen() {
        let mut agenda = Agenda::default();
        for (time_ms, rank, name) in [(5.0, 1, 'e'), (5.0, 0, 'd'), (-2.0, 0, 'b'), (-9.0, 0, 'a'), (1.0, 0, 'f')] {
            agenda.add_ranked(time_ms, rank, name);
        }
        agenda.add(1.0, 'c');
        agenda.delay(Delay { from_ms: 0.0, by_ms: 10.0 }, |name| "af".contains(*name));
        assert_eq!(std::iter::from_fn(|| agenda.pop(5.0)).map(|(_, name)| name).collect::<String>(), "abcde");
        assert_eq!(agenda.next_ms(), Some(11.0));
    }
}
