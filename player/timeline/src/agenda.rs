//! Things that wait for their time.

use std::collections::BTreeMap;

use ordered_float::OrderedFloat;
use pml_messages::Delay;

/// In order of time, then of rank, then of arrival.
pub struct Agenda<T> {
    items: BTreeMap<(OrderedFloat<f64>, u8, u64), T>,
    arrivals: u64,
}

impl<T> Default for Agenda<T> {
    fn default() -> Self {
        Agenda { items: BTreeMap::new(), arrivals: 0 }
    }
}

impl<T> Agenda<T> {
    pub fn add(&mut self, time_ms: f64, item: T) {
        self.add_ranked(time_ms, 0, item);
    }

    pub fn add_ranked(&mut self, time_ms: f64, rank: u8, item: T) {
        self.arrivals += 1;
        self.items.insert((OrderedFloat(time_ms), rank, self.arrivals), item);
    }

    pub fn next_ms(&self) -> Option<f64> {
        self.items.first_key_value().map(|((time_ms, ..), _)| time_ms.0)
    }

    /// Takes the first item with its time, if that has come.
    pub fn pop(&mut self, now_ms: f64) -> Option<(f64, T)> {
        let time_ms = self.next_ms().filter(|&time_ms| time_ms <= now_ms)?;
        self.items.pop_first().map(|(_, item)| (time_ms, item))
    }

    pub fn iter(&self) -> impl Iterator<Item = (f64, &T)> {
        self.items.iter().map(|((time_ms, ..), item)| (time_ms.0, item))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.items.values_mut()
    }

    /// Takes out the items that are `chosen`.
    pub fn remove(&mut self, chosen: impl Fn(&T) -> bool) -> Vec<T> {
        self.items.extract_if(.., |_, item| chosen(item)).map(|(_, item)| item).collect()
    }

    /// Applies `delay` to the items that are `chosen`.
    pub fn delay(&mut self, delay: Delay, chosen: impl Fn(&T) -> bool) {
        let moved: Vec<_> = self.items.extract_if(.., |_, item| chosen(item)).collect();
        for ((time_ms, rank, arrival), item) in moved {
            self.items.insert((OrderedFloat(delay.apply(time_ms.0)), rank, arrival), item);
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
