//! An episode played without a stage.

use std::fmt;
use std::time::Duration;

use fastrand::Rng;

use crate::role::LOOK_AT;
use crate::term::Word;
use crate::{Decision, Episode, Event, Fact, Mind, Note, World};

/// Between two cycles of a mind.
const TICK: Duration = Duration::from_millis(50);
/// Of an act whose `<Act>` gives no `seconds`.
const USUAL_DURATION: Duration = Duration::from_secs(2);
/// An episode is over once no one has acted or intended anything for this long.
const FINAL_SILENCE: Duration = Duration::from_secs(5);

/// An act that was carried out.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Beat {
    /// When it ended.
    pub at: Duration,
    pub act: Event,
    pub text: Option<String>,
    pub changes: Vec<Fact>,
}

impl fmt::Display for Beat {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:6.1} {}", self.at.as_secs_f64(), self.act)?;
        self.text.iter().try_for_each(|text| write!(f, " \"{text}\""))?;
        self.changes.iter().try_for_each(|fact| write!(f, "; {fact}"))
    }
}

/// Plays an episode in simulated time. One character acts at a time, everyone sees everything, and no act fails.
#[derive(Clone, Debug)]
pub struct Simulation<'a> {
    episode: &'a Episode,
    world: World<'a>,
    minds: Vec<Mind>,
    /// Draws the pauses between acts, which decide who takes the floor.
    pauses: Rng,
    /// When each mind may next act.
    ready: Vec<Duration>,
    /// The act in progress and when it ends.
    floor: Option<(Event, Duration)>,
    now: Duration,
    story: Vec<Beat>,
    log: Vec<String>,
}

impl<'a> Simulation<'a> {
    pub fn new(episode: &'a Episode, seed: u64) -> Self {
        Self::continuing(episode, seed, Vec::new())
    }

    /// With minds from an earlier episode, which keep what they have learnt. The rest of the cast starts new.
    pub fn continuing(episode: &'a Episode, seed: u64, mut veterans: Vec<Mind>) -> Self {
        let enter = |name: &str| match veterans.iter().position(|mind| mind.name().eq_ignore_ascii_case(name)) {
            Some(index) => {
                veterans[index].begin(episode);
                Some(veterans.swap_remove(index))
            }
            None => Mind::new(episode, name),
        };
        let minds: Vec<_> = episode.cast().filter_map(enter).collect();
        let mut simulation = Self {
            episode,
            world: World::new(episode, seed),
            pauses: Rng::with_seed(!seed),
            ready: vec![Duration::ZERO; minds.len()],
            minds,
            floor: None,
            now: Duration::ZERO,
            story: Vec::new(),
            log: Vec::new(),
        };
        simulation.look_around();
        episode.opening.iter().for_each(|act| simulation.happen(act));
        simulation
    }

    /// Everyone looks at the rest of the cast, unseen by them.
    fn look_around(&mut self) {
        for (index, (name, _)) in self.episode.cast.iter().enumerate() {
            for (other, _) in self.episode.cast.iter().filter(|(other, _)| other != name) {
                let look = Event::of(name, &[Word::new(LOOK_AT), other.clone()]);
                let notes = self.minds[index].perceive(self.now, &look, &[]);
                self.note(index, &notes);
            }
        }
        self.pause(None);
    }

    /// Makes an act happen now, such as the user's.
    pub fn happen(&mut self, act: &Event) {
        let changes = self.world.resolve(act);
        for index in 0..self.minds.len() {
            let notes = self.minds[index].perceive(self.now, act, &changes);
            self.note(index, &notes);
        }
        self.story.push(Beat { at: self.now, act: act.clone(), text: self.world.word(act), changes });
        self.pause(Some(act.subject()));
    }

    /// Whoever has just acted tends to let the others answer.
    fn pause(&mut self, actor: Option<&str>) {
        for (mind, ready) in self.minds.iter().zip(&mut self.ready) {
            let least = if actor.is_some_and(|actor| actor.eq_ignore_ascii_case(mind.name())) { 1400 } else { 600 };
            *ready = self.now + Duration::from_millis(least + self.pauses.u64(..1000));
        }
    }

    /// Plays until nothing more happens, and returns true; or returns false once `limit` more time has passed.
    pub fn run(&mut self, limit: Duration) -> bool {
        let (end, mut last_activity) = (self.now.saturating_add(limit), self.now);
        while self.now < end {
            self.now += TICK;
            if let Some((act, _)) = self.floor.take_if(|(_, until)| *until <= self.now) {
                self.happen(&act);
            }
            for index in 0..self.minds.len() {
                if self.think(index) || self.floor.is_some() {
                    last_activity = self.now;
                }
            }
            if self.now - last_activity >= FINAL_SILENCE {
                return true;
            }
        }
        false
    }

    /// Returns whether the mind has anything to think about.
    fn think(&mut self, index: usize) -> bool {
        let cycle = self.minds[index].cycle(self.now, self.floor.is_none() && self.now >= self.ready[index]);
        if let Some(act) = cycle.action() {
            let duration =
                self.episode.staged(act, |staging| staging.duration).map_or(USUAL_DURATION, |(time, _)| time);
            self.floor = Some((act.clone(), self.now + duration));
        }
        match cycle.decision {
            Decision::Idle | Decision::Busy | Decision::Waiting { .. } => self.note(index, &cycle.notes),
            _ => self.write(index, &cycle),
        }
        cycle.decision != Decision::Idle
    }

    fn note(&mut self, index: usize, notes: &[Note]) {
        notes.iter().for_each(|note| self.write(index, note));
    }

    fn write(&mut self, index: usize, line: &dyn fmt::Display) {
        self.log.push(format!("{:6.1} {}: {line}", self.now.as_secs_f64(), self.minds[index].name()));
    }

    pub fn story(&self) -> &[Beat] {
        &self.story
    }

    /// Why it went so: a line for each decision and each change in a mind.
    pub fn log(&self) -> &[String] {
        &self.log
    }

    pub fn minds(&self) -> &[Mind] {
        &self.minds
    }

    pub fn into_minds(self) -> Vec<Mind> {
        self.minds
    }
}
