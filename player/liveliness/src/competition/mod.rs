//! The competition of Lester and Stone (1997): every idle behaviour gathers strength, and the strongest that is
//! allowed plays and starts again from nothing.

mod condition;
mod context;
mod file;
mod loose;
mod read;
mod repertoire;

use std::collections::VecDeque;
use std::sync::Arc;

pub(crate) use condition::number;
use context::Past;
pub use context::{Clip, Context, Parts};
use fastrand::Rng;
pub(crate) use repertoire::{Behaviour, Hand, Place, Play};
pub use repertoire::{Orientation, Repertoire, State, Stratum};

/// Strengths that differ by less are equal.
const TIE: f64 = 1e-9;
/// A guess at a walk or a change of orientation, until the host knows better.
const ERRAND_MS: f64 = 4000.0;
/// Two characters who begin to move within this time seem to be in step.
const IN_STEP_MS: f64 = 900.0;

pub struct Competition {
    repertoire: Arc<Repertoire>,
    /// `None` for a behaviour whose gesture this character cannot make.
    clips: Vec<Option<Clip>>,
    strengths: Vec<f64>,
    random: Rng,
    queue: VecDeque<Turn>,
    /// As of the end of the running turn.
    past: Past,
    is_interrupted: bool,
}

/// One play of a behaviour.
#[derive(Clone, Debug, PartialEq)]
pub struct Turn {
    pub name: String,
    pub stratum: Stratum,
    pub start: State,
    pub end: State,
    /// What it looks at, from its start on.
    pub target: Option<String>,
    pub length_ms: f64,
    /// How long its gesture lasts, if that is held.
    pub held_ms: Option<f64>,
    pub loops: u32,
    pub(crate) index: usize,
    pub(crate) intensity: f64,
    pub(crate) speed: f64,
    pub(crate) is_left_handed: bool,
}

/// How a behaviour stands in the competition.
#[derive(Clone, Debug, PartialEq)]
pub struct Standing {
    pub name: String,
    pub stratum: Stratum,
    pub strength: f64,
    /// Why it is not allowed.
    pub bar: Option<String>,
}

impl Competition {
    /// `measure` gives the clip of a gesture, if the character has it.
    pub fn new(repertoire: Arc<Repertoire>, measure: impl Fn(&str) -> Option<Clip>, seed: u64) -> Competition {
        let clip = |it: &Behaviour| it.gesture.as_deref().map_or(Some(Clip::default()), &measure);
        let mut it = Competition {
            clips: repertoire.behaviours.iter().map(clip).collect(),
            strengths: vec![0.0; repertoire.behaviours.len()],
            random: Rng::with_seed(seed),
            queue: VecDeque::new(),
            past: Past::default(),
            is_interrupted: false,
            repertoire,
        };
        if it.repertoire.settings.stagger {
            let hurdle = it.hurdle();
            it.strengths.iter_mut().skip(1).for_each(|strength| *strength = hurdle * it.random.f64());
        }
        it
    }

    pub fn tick_ms(&self) -> f64 {
        f64::from(self.repertoire.settings.tick_ms)
    }

    /// About the strength that beats null.
    pub fn hurdle(&self) -> f64 {
        self.null_rate() * self.repertoire.behaviours[0].length_ms[1] / 1000.0
    }

    /// One tick. Returns the winner, if the queue had room for one.
    pub fn round(&mut self, now_ms: f64, context: &Context) -> Option<&Turn> {
        if self.is_interrupted {
            return None;
        }
        let (past, repertoire) = (self.outlook(now_ms), self.repertoire.clone());
        self.grow(context, &past);
        let settings = &repertoire.settings;
        if self.queue.len() >= settings.queue || past.end_ms - now_ms >= f64::from(settings.ahead_ms) {
            return None;
        }
        let mut rivals: Vec<usize> =
            (0..self.clips.len()).filter(|&it| self.bar(it, context, &past).is_none()).collect();
        let strongest = rivals.iter().map(|&index| self.strengths[index]).fold(0.0, f64::max);
        rivals.retain(|&index| self.strengths[index] >= strongest - TIE);
        let highest = rivals.iter().map(|&index| repertoire.behaviours[index].stratum).max();
        rivals.retain(|&index| Some(repertoire.behaviours[index].stratum) == highest);
        let winner = self.random.choice(rivals)?;
        self.strengths[winner] = 0.0;
        let turn = self.draw(winner, past.state);
        self.queue.push_back(turn);
        self.queue.back()
    }

    /// Starts the next turn if the last has ended. One that is no longer allowed is dropped with all behind it.
    pub fn start_due(&mut self, now_ms: f64, context: &Context) -> Option<Turn> {
        let mut turn = self.queue.pop_front_if(|_| self.past.end_ms <= now_ms)?;
        self.past.end_ms = now_ms;
        if self.bar(turn.index, context, &self.past).is_some() {
            self.queue.clear();
            return None;
        }
        turn.target = context.target.filter(|_| turn.stratum == Stratum::Focusing).map(String::from);
        self.past.add(&turn);
        Some(turn)
    }

    /// When the first in the queue starts, which may be never.
    pub(crate) fn next_start_ms(&self) -> f64 {
        if self.queue.is_empty() { f64::INFINITY } else { self.past.end_ms }
    }

    /// The running turn has turned out to end then.
    pub(crate) fn set_end(&mut self, end_ms: f64) {
        self.past.end_ms = end_ms;
    }

    /// Empties the queue and freezes the strengths. The host brings the running clip to a home pose.
    pub fn interrupt(&mut self) {
        self.suspend();
        self.past.rested_ms = 0.0;
    }

    /// As [`Competition::interrupt`], for a script's step, after which it need not rest.
    pub(crate) fn suspend(&mut self) {
        self.queue.clear();
        self.is_interrupted = true;
    }

    /// Goes on from the state that the purposeful layer has left.
    pub fn resume(&mut self, state: State, now_ms: f64) {
        self.queue.clear();
        let settled_ms = if state == self.past.state { self.past.settled_ms } else { 0.0 };
        self.past = Past { end_ms: now_ms, state, settled_ms, ..std::mem::take(&mut self.past) };
        self.is_interrupted = false;
    }

    pub fn is_interrupted(&self) -> bool {
        self.is_interrupted
    }

    /// At the end of the running turn.
    pub fn state(&self) -> &State {
        &self.past.state
    }

    pub fn queue(&self) -> impl ExactSizeIterator<Item = &Turn> {
        self.queue.iter()
    }

    pub fn standings(&self, now_ms: f64, context: &Context) -> Vec<Standing> {
        let past = self.outlook(now_ms);
        let standing = |(index, it): (usize, &Behaviour)| Standing {
            name: it.name.clone(),
            stratum: it.stratum,
            strength: self.strengths[index],
            bar: self.bar(index, context, &past).map(String::from),
        };
        self.repertoire.behaviours.iter().enumerate().map(standing).collect()
    }

    fn null_rate(&self) -> f64 {
        let others = || self.repertoire.behaviours.iter().skip(1).map(|it| it.rate).sum();
        self.repertoire.settings.null_rate.unwrap_or_else(others)
    }

    /// At the end of the queue.
    fn outlook(&self, now_ms: f64) -> Past {
        let mut past = Past { end_ms: self.past.end_ms.max(now_ms), ..self.past.clone() };
        self.queue.iter().for_each(|turn| past.add(turn));
        past
    }

    fn grow(&mut self, context: &Context, past: &Past) {
        let (null_rate, seconds, jitter) = (self.null_rate(), self.tick_ms() / 1000.0, self.repertoire.settings.jitter);
        let active =
            self.repertoire.effectors.values().filter(|it| it.when.iter().all(|test| test.holds(context, past)));
        let factors: Vec<_> = active.flat_map(|effector| &effector.factors).collect();
        for (it, strength) in self.repertoire.behaviours.iter().zip(&mut self.strengths) {
            let base = if it.stratum == Stratum::Null { null_rate } else { it.rate * context.vigour };
            let factor: f64 = factors.iter().filter(|(cover, _)| cover.covers(it)).map(|(_, factor)| factor).product();
            *strength += base * factor * seconds * (1.0 + jitter * (2.0 * self.random.f64() - 1.0));
        }
    }

    /// Why a behaviour cannot follow `past`.
    fn bar(&self, index: usize, context: &Context, past: &Past) -> Option<&str> {
        let (it, state) = (&self.repertoire.behaviours[index], &past.state);
        let Some(clip) = self.clips[index] else { return Some("no such gesture") };
        let parts = match it.stratum {
            Stratum::Null => return None,
            _ if it.changes_state() => Parts::HEAD | Parts::TRUNK,
            Stratum::Focusing => Parts::HEAD,
            _ => Parts::NONE,
        };
        let is_in_place = it.positions.is_empty() || it.positions.contains(&state.position);
        let end_ms = past.end_ms + self.length_ms(index, it.loops[1], it.speed[0], it.length_ms[1]);
        let is_echo = |(name, start_ms): &(String, f64)| *name == it.name || past.end_ms < start_ms + IN_STEP_MS;
        let built_in = [
            (!it.orientations.contains(&state.orientation), state.orientation.as_str()),
            (!is_in_place || (it.changes_state() && it.furthest(state) == *state), "position"),
            (it.stratum.is_upper() && context.idle_share < self.repertoire.settings.quiet_share, "quiet share"),
            (it.stratum == Stratum::Focusing && context.target.is_none(), "nothing to look at"),
            (context.peers.iter().any(is_echo), "another's turn"),
            (it.to_position.as_ref().is_some_and(|place| context.blocked.contains(place)), "no room"),
            (context.vigour <= 0.0, "idle is off"),
            (context.claimed.overlaps(parts | clip.parts), "body in use"),
            (end_ms > context.free_until_ms || (it.changes_state() && context.free_until_ms.is_finite()), "no time"),
        ];
        let constraint = || {
            let mut constraints = self.repertoire.constraints.iter();
            constraints.find(|(_, own)| {
                own.bars.iter().any(|cover| cover.covers(it)) && own.when.iter().all(|test| test.holds(context, past))
            })
        };
        (built_in.into_iter().find_map(|(bars, reason)| bars.then_some(reason)))
            .or_else(|| it.when.iter().find(|test| !test.holds(context, past)).map(|test| test.text.as_str()))
            .or_else(|| constraint().map(|(name, _)| name.as_str()))
    }

    fn length_ms(&self, index: usize, loops: f64, speed: f64, own_ms: f64) -> f64 {
        let (it, clip) = (&self.repertoire.behaviours[index], self.clips[index].unwrap_or_default());
        let errand_ms = if it.changes_state() { ERRAND_MS } else { 0.0 };
        let ways = if it.play == Play::OutAndBack { 2.0 } else { 1.0 };
        let gesture_ms = if it.is_held { own_ms } else { (clip.length_ms + (loops - 1.0) * clip.loop_ms) / speed };
        let moving_ms = ways * (errand_ms + gesture_ms);
        if it.stratum <= Stratum::Focusing { moving_ms.max(own_ms) } else { moving_ms }
    }

    fn draw(&mut self, index: usize, start: State) -> Turn {
        let it = &self.repertoire.behaviours[index];
        let ranges = [[it.loops[0], it.loops[1] + 1.0], it.intensity, it.speed, it.length_ms, [0.0, 2.0]];
        let [loops, intensity, speed, own_ms, side] = ranges.map(|[low, high]| low + (high - low) * self.random.f64());
        Turn {
            name: it.name.clone(),
            stratum: it.stratum,
            end: if it.play == Play::OutAndBack { start.clone() } else { it.furthest(&start) },
            start,
            target: None,
            length_ms: self.length_ms(index, loops.floor(), speed, own_ms).round(),
            held_ms: it.is_held.then_some(own_ms),
            loops: loops as u32,
            index,
            intensity,
            speed,
            is_left_handed: side < 1.0,
        }
    }
}
