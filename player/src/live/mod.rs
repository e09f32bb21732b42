//! The scheduler on the wall clock, with the sound device that it keeps supplied.

mod clock;
mod thread;

pub(crate) use thread::SchedulerThread;
