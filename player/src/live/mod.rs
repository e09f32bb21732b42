//! The scheduler on the wall clock, with the sound device that it keeps supplied, and the feed for viewers.

mod clock;
mod feed;
mod thread;

pub(crate) use feed::feed;
pub(crate) use thread::SchedulerThread;
