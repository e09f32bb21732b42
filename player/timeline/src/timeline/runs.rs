//! The list of runs, with what is asked of it many times between two changes.

use std::cell::OnceCell;
use std::ops::{Deref, DerefMut};

use super::Run;

/// Waiting and playing, in order of arrival. Any mutable use drops the summary.
#[derive(Default)]
pub(super) struct Runs {
    list: Vec<Run>,
    summary: OnceCell<Summary>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Summary {
    /// The earliest moment of any run, and the index of the first that has it.
    pub next_moment: Option<(f64, usize)>,
    pub wants_walks: bool,
}

impl Runs {
    pub fn summary(&self) -> Summary {
        *self.summary.get_or_init(|| {
            let mut summary = Summary::default();
            for (index, run) in self.list.iter().enumerate() {
                summary.wants_walks |= run.walk_lead_ms.is_some();
                if let Some(at_ms) = run.next_ms()
                    && summary.next_moment.is_none_or(|(earliest_ms, _)| at_ms < earliest_ms)
                {
                    summary.next_moment = Some((at_ms, index));
                }
            }
            summary
        })
    }
}

impl Deref for Runs {
    type Target = Vec<Run>;

    fn deref(&self) -> &Vec<Run> {
        &self.list
    }
}

impl DerefMut for Runs {
    fn deref_mut(&mut self) -> &mut Vec<Run> {
        self.summary.take();
        &mut self.list
    }
}
