//! Characters with goals: an affectively driven continuous planner, after Aylett, Dias and Paiva (2006), authored in
//! the XML of their FAtiMA program. This crate does no I/O and has no clock or thread.
//!
//! An [`Episode`] holds the authored files. Each character has a [`Mind`], which is told what happened and answers
//! each [`Mind::cycle`] with at most one mended flaw or one act, and why. A [`World`] rolls outcomes and picks
//! sentences from a seed. A [`Simulation`] joins them without a stage.
//!
//! ```
//! # use pml_planner::{Episode, Simulation};
//! # use std::{fs, path::Path, time::Duration};
//! let folder = Path::new("tests/data/tea");
//! let load = |path: &str| fs::read(folder.join(path));
//! let episode = Episode::read("episode.xml", &load("episode.xml")?, load).episode.expect("no errors");
//! let mut simulation = Simulation::new(&episode, 1);
//! simulation.run(Duration::from_secs(120));
//! assert!(simulation.story().iter().any(|beat| beat.act.to_string() == "Ada serve(Ben)"));
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! # Driving a mind
//! Call [`Mind::cycle`] often and perform any [`Cycle::action`]. When the act ends, pass it with the changes from
//! [`World::resolve`] to [`Mind::perceive`] of everyone who saw it, the doer included; if it could not be performed,
//! call the doer's [`Mind::action_failed`]. Each [`Note::Felt`] carries one of ALMA's emotions
//! ([`pml_schema::affect::Emotion`]) with an intensity out of 10 and a cause that can serve as its elicitor.
//!
//! # Actions, goals and roles
//! | Root | Holds |
//! |---|---|
//! | `DomainActions` | `Action(name, probability?)` with `PreConditions` and `Effects > Effect(probability) > Property` |
//! | `GoalLibrary` | `ActivePursuitGoal(name)` with `PreConditions`, `SuccessConditions` (all) and `FailureConditions` (any); `InterestGoal(name) > ProtectionConstraints` |
//! | `Character` | `EmotionalThresholds`, `Goals`, `InterpersonalRelations`, `EventReactions`, `ActionTendencies` |
//!
//! A condition is a `Property(name, operator?, value)`, a `RecentEvent` or `PastEvent(occurred?, subject, action,
//! target, parameters)`, or an `EmotionCondition(emotion, min-intensity, active?, target?)`. `[x]` is a variable,
//! `[SELF]` the character and `[AGENT]` an action's doer. Letter case never matters, and FAtiMA's `SucessConditions`
//! and `Pitty` are understood. `tests/data` has two whole examples.
//!
//! - An unknown property is `False`. An emotion without a threshold has threshold 0 and decay 5.
//! - An event pattern matches an event that has further parameters. The last 10 acts are recent, and so are the last
//!   10 records of goals (`activate`, `succeed`, `fail`).
//! - A changed `X(p) = v` is appraised as the event `X PROPERTY-CHANGED(p,v)`, and one's own `look-at(X)` by liking.
//! - An action named `Inference...` is a rule that every mind applies whenever its preconditions hold.
//! - Only an action with a `probability` is ever expected of someone else; the wait ends after 30 s.
//! - A goal does not start while its success or failure conditions hold. Once it has ended, it needs advice or newer
//!   evidence for its preconditions to start again.
//! - An intention does not count again on an act that failed or never came. It keeps at most 100 plans of 12 steps,
//!   and fails after 500 mended flaws and started steps. A protected condition is given up for that intention only.
//!
//! # The episode file
//! ```xml
//! <Episode actions="actions.xml" goals="goals.xml" language="language.xml" mood="false">
//!   <Cast><Character name="John" role="john.xml"/></Cast>
//!   <Set><!-- PML --></Set>
//!   <Properties><Property name="John(pose)" value="standing"/></Properties>
//!   <Opening><Event subject="Luke" action="enter"/></Opening>
//!   <Act name="push([target])" seconds="2">
//!     <Effects><Effect probability="0.5"><Property name="[target](pose)" value="fallen"/></Effect></Effects>
//!     <Perform><!-- PML, with [AGENT], [target] and [TEXT] --></Perform>
//!   </Act>
//!   <Advice act="suggest([target],fightback)" goal="FightBack"/>
//! </Episode>
//! ```
//! Only `actions`, `goals` and the cast are required. An `Act`'s effects are what really happens, in place of the
//! action's own, which remain what characters expect. `Advice` raises both importances of its target's goal by 2.
//!
//! # The language file
//! ```xml
//! <Language>
//!   <Say act="greet([target])"><Line>Hello, [target].</Line><Line>Morning!</Line></Say>
//!   <Hear act="suggest([target],fightback)"><Phrase>hit back</Phrase><Unless>don't</Unless></Hear>
//! </Language>
//! ```
//! The first `Say` that matches is used. A phrase is heard when its words come in order, with any others between.

mod beliefs;
mod condition;
mod domain;
mod episode;
mod event;
mod explain;
mod feelings;
mod language;
mod mind;
mod plan;
mod read;
mod role;
mod simulation;
mod term;
mod world;

pub use episode::Episode;
pub use event::{Event, Fact};
pub use explain::{Cycle, Decision, Focus, Note, Reason};
pub use feelings::Feeling;
pub use mind::Mind;
pub use read::Reading;
pub use role::Importance;
pub use simulation::{Beat, Simulation};
pub use world::World;
