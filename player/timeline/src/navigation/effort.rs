//! Counts the work of finding ways, in looks at a chart. Unlike a clock, that is the same in every run.

use std::cell::Cell;

thread_local! {
    static LOOKS: Cell<u64> = const { Cell::new(0) };
}

pub(super) fn add(looks: usize) {
    LOOKS.set(LOOKS.get() + looks as u64);
}

/// All that this thread has done so far.
pub(crate) fn effort() -> u64 {
    LOOKS.get()
}
