//! Actions that wait for their moment.

use std::collections::VecDeque;

use pml_model::Action;

pub(super) struct Due {
    pub time_ms: f64,
    pub run: u64,
    pub action: Action,
    /// For the start of an idle list: the owner of its animations.
    pub idler: Option<u64>,
}

/// In order of time, and then of arrival.
#[derive(Default)]
pub(super) struct Agenda(VecDeque<Due>);

impl Agenda {
    pub fn add(&mut self, due: Due) {
        self.0.insert(self.0.partition_point(|other| other.time_ms <= due.time_ms), due);
    }

    pub fn next(&mut self, now_ms: f64) -> Option<Due> {
        self.0.pop_front_if(|due| due.time_ms <= now_ms)
    }

    /// Those that will be due by `time_ms`.
    pub fn until(&self, time_ms: f64) -> impl Iterator<Item = &Due> {
        self.0.iter().take_while(move |due| due.time_ms <= time_ms)
    }

    pub fn remove(&mut self, goes: impl Fn(&Due) -> bool) -> VecDeque<Due> {
        let (gone, kept) = std::mem::take(&mut self.0).into_iter().partition(goes);
        self.0 = kept;
        gone
    }
}
