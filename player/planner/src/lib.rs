//! Characters with goals: an affectively driven continuous planner, after Aylett, Dias and Paiva (2006), authored in
//! the XML of their FAtiMA program. This crate does no I/O and has no clock or thread. `docs/stories.md` gives the
//! formats and the rules.
//!
//! An [`Episode`] holds the authored files. Each character has a [`Mind`], which is told what happened and answers
//! each [`Mind::cycle`] with at most one mended flaw or one act, and why. A [`World`] rolls outcomes and picks
//! sentences from a seed. A [`Drama`] joins them and asks its driver to perform each act; a [`Simulation`] drives one
//! without a stage.
//!
//! ```
//! # use pml_planner::{Episode, Simulation};
//! let path = "../../examples/tea/episode.xml";
//! let reading = Episode::read(path, &std::fs::read(path)?, |path| std::fs::read(path));
//! let mut simulation = Simulation::new(&reading.episode.expect("no errors"), 1);
//! simulation.run();
//! assert!(simulation.story().iter().any(|beat| beat.act.to_string() == "Ada serve(Ben)"));
//! # Ok::<(), std::io::Error>(())
//! ```

mod beliefs;
mod condition;
mod domain;
mod drama;
mod episode;
mod event;
mod explain;
mod feelings;
mod insight;
mod language;
mod mind;
mod plan;
mod read;
mod role;
mod simulation;
mod staging;
mod term;
mod world;

pub use drama::{Beat, Cue, Drama, News, TICK};
pub use episode::{Episode, USER};
pub use event::{Event, Fact};
pub use explain::{Cycle, Decision, Focus, Note, Reason};
pub use feelings::Feeling;
pub use insight::Insight;
pub use mind::Mind;
pub use read::{FileKind, Reading};
pub use role::Importance;
pub use simulation::Simulation;
pub use world::World;
