//! Plays one script after another, and flattens them to elementary commands as their time comes.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use fastrand::Rng;

use super::library::{Choice, Library};
use super::syntax::{Body, Step, Track};
use super::{OutputState, Verb};

/// The rest when no script may follow, and after a script that took next to no time.
const REST_MS: f64 = 1000.0;
const SHORTEST_SCRIPT_MS: f64 = 100.0;
/// So many steps may take no time at all before the script is made to rest.
const INSTANT_STEPS: usize = 1000;

#[derive(Clone, Debug, PartialEq)]
pub struct Stamped {
    pub start_ms: f64,
    pub command: Command,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Begin {
        script: u32,
    },
    End {
        script: u32,
    },
    /// Of a clip that takes `lasts_ms / speed` in all, the first `shown_ms` are played.
    Animate {
        name: String,
        lasts_ms: u32,
        speed: f64,
        priority: u8,
        shown_ms: f64,
    },
    /// After an errand nothing more comes until [`Runner::finish_errand`].
    Do(Verb, String),
    /// Says what the rules have left no way to play.
    Skipped(String),
}

pub struct Runner {
    library: Arc<Library>,
    random: Rng,
    state: OutputState,
    /// The script and the sequences within it, outermost first.
    stack: Vec<Frame>,
    previous_script: Option<usize>,
    /// The animations that have just ended, at every depth.
    ended: BTreeSet<usize>,
    /// When the next step is taken: never, during an errand of unknown length.
    next_ms: f64,
    script_start_ms: f64,
    /// Since time last passed.
    instant_steps: usize,
    is_waiting: bool,
    /// Commands that have their time, in order.
    ready: VecDeque<Stamped>,
}

#[derive(Clone, Copy)]
struct Frame {
    owner: Owner,
    next_step: usize,
}

#[derive(Clone, Copy)]
enum Owner {
    Script(usize),
    Sequence(usize),
}

impl Frame {
    fn rest(self, library: &Library) -> &[Step<Choice>] {
        match self.owner {
            Owner::Script(index) => &library.scripts[index].steps[self.next_step..],
            Owner::Sequence(index) => &library.animations[index].1.steps()[self.next_step..],
        }
    }
}

impl Runner {
    /// It plays nothing until [`Runner::restart`].
    pub fn new(library: Arc<Library>, seed: u64) -> Runner {
        Runner {
            library,
            random: Rng::with_seed(seed),
            state: OutputState::Nca,
            stack: Vec::new(),
            previous_script: None,
            ended: BTreeSet::new(),
            next_ms: f64::INFINITY,
            script_start_ms: 0.0,
            instant_steps: 0,
            is_waiting: true,
            ready: VecDeque::new(),
        }
    }

    /// Cancels the running script, and draws from the pool of `state` from `start_ms` on.
    pub fn restart(&mut self, state: OutputState, start_ms: f64) {
        self.stack.clear();
        self.ready.clear();
        (self.state, self.is_waiting) = (state, true);
        self.next_ms = if self.has_scripts() { start_ms } else { f64::INFINITY };
    }

    /// Whether any play in its present state.
    pub(crate) fn has_scripts(&self) -> bool {
        self.library.script_count(self.state) > 0
    }

    /// The number of the script that runs.
    pub fn script(&self) -> Option<u32> {
        let Owner::Script(index) = self.stack.first()?.owner else { return None };
        Some(self.library.scripts[index].number)
    }

    /// The last errand ends at `end_ms`.
    pub fn finish_errand(&mut self, end_ms: f64) {
        if !self.stack.is_empty() && self.next_ms.is_infinite() {
            self.next_ms = end_ms;
        }
    }

    /// When [`Runner::poll`] next has something to do, which may be never.
    pub fn next_due_ms(&self) -> f64 {
        self.ready.front().map_or(self.next_ms, |first| first.start_ms)
    }

    /// The end of the wait that it is in.
    pub(crate) fn waits_until_ms(&self) -> Option<f64> {
        self.is_waiting.then_some(self.next_ms)
    }

    /// The next command that starts by `now_ms`.
    pub fn poll(&mut self, now_ms: f64) -> Option<Stamped> {
        let library = self.library.clone();
        while self.ready.is_empty() && self.next_ms <= now_ms {
            let before_ms = self.next_ms;
            match self.instant_steps {
                INSTANT_STEPS.. => self.wait(REST_MS),
                _ => self.advance(&library),
            }
            self.instant_steps = if self.next_ms >= before_ms + 1.0 { 0 } else { self.instant_steps + 1 };
        }
        self.ready.pop_front_if(|first| first.start_ms <= now_ms)
    }

    fn advance(&mut self, library: &Library) {
        let Some(frame) = self.stack.last_mut() else { return self.begin_script(library) };
        let Some(step) = frame.rest(library).first() else { return self.close(library) };
        frame.next_step += 1;
        match step {
            Step::Wait(ms) => self.wait(f64::from(*ms)),
            Step::Play(choice) => self.play(library, choice),
            Step::Do(verb, choice) => {
                let Some(&thing) = self.random.choice(&*choice.members) else { return };
                self.emit(Command::Do(*verb, library.things[thing].to_string()));
                if verb.is_errand() {
                    self.ended.clear();
                    (self.next_ms, self.is_waiting) = (f64::INFINITY, false);
                }
            }
        }
    }

    fn begin_script(&mut self, library: &Library) {
        let rules = self.previous_script.map_or(&[][..], |previous| &library.script_rules[previous]);
        let may_follow = |&index: &usize| {
            let (script, transitions) = (&library.scripts[index], &library.transitions);
            !rules.iter().any(|span| span.contains(&script.number))
                && transitions.clash(&self.ended, &transitions.opening(script.steps.iter())).is_none()
        };
        let allowed: Vec<usize> = library.pool(self.state).iter().copied().filter(may_follow).collect();
        match (self.random.choice(allowed), self.previous_script.take()) {
            (Some(index), _) => {
                (self.previous_script, self.script_start_ms) = (Some(index), self.next_ms);
                self.stack.push(Frame { owner: Owner::Script(index), next_step: 0 });
                self.emit(Command::Begin { script: library.scripts[index].number });
            }
            (None, previous) => {
                let number = previous.map_or(0, |index| library.scripts[index].number);
                self.emit(Command::Skipped(format!("the rules let no script follow SCRIPT {number}")));
                self.ended.clear();
                self.wait(REST_MS);
            }
        }
    }

    fn close(&mut self, library: &Library) {
        match self.stack.pop().map(|frame| frame.owner) {
            Some(Owner::Sequence(index)) => _ = self.ended.insert(index),
            Some(Owner::Script(index)) => {
                self.emit(Command::End { script: library.scripts[index].number });
                if self.next_ms < self.script_start_ms + SHORTEST_SCRIPT_MS {
                    self.wait(REST_MS);
                }
            }
            None => {}
        }
    }

    fn play(&mut self, library: &Library, choice: &Choice) {
        let coming = library.transitions.opening(self.stack.iter().rev().flat_map(|frame| frame.rest(library)));
        let Some(index) = self.pick(library, choice, &self.ended.clone(), &coming) else { return };
        match &library.animations[index] {
            (_, Body::Sequence(_)) => return self.stack.push(Frame { owner: Owner::Sequence(index), next_step: 0 }),
            (_, Body::Parallel(tracks)) => self.play_tracks(library, tracks, &coming),
            (name, Body::Element(lasts_ms)) => {
                let (lasts_ms, shown_ms) = (*lasts_ms, f64::from(*lasts_ms));
                self.emit(Command::Animate { name: name.to_string(), lasts_ms, speed: 1.0, priority: 1, shown_ms });
                self.next_ms += shown_ms;
                self.ended.clear();
            }
        }
        self.ended.insert(index);
        self.is_waiting = false;
    }

    fn play_tracks(&mut self, library: &Library, tracks: &[Track<Choice>], coming: &BTreeSet<usize>) {
        let (before, mut length_ms) = (std::mem::take(&mut self.ended), 0.0_f64);
        for Track { priority, entries } in tracks {
            let mut ended = before.clone();
            for (position, entry) in entries.iter().enumerate() {
                let next = entries.get(position + 1);
                let coming = next.map_or_else(|| coming.clone(), |next| next.animation.fixed().into_iter().collect());
                let Some(index) = self.pick(library, &entry.animation, &ended, &coming) else { continue };
                let (name, &Body::Element(lasts_ms)) = (&library.animations[index].0, &library.animations[index].1)
                else {
                    continue;
                };
                let room_ms = next.map_or(f64::INFINITY, |next| f64::from(next.after_ms - entry.after_ms));
                let shown_ms = (f64::from(lasts_ms) * entry.percent / 100.0 / entry.speed).min(room_ms);
                let (name, speed, priority) = (name.to_string(), entry.speed, *priority);
                let command = Command::Animate { name, lasts_ms, speed, priority, shown_ms };
                let start_ms = self.next_ms + f64::from(entry.after_ms);
                self.ready.extend((shown_ms > 0.0).then_some(Stamped { start_ms, command }));
                length_ms = length_ms.max(f64::from(entry.after_ms) + shown_ms);
                ended = [index].into();
            }
            self.ended.extend(ended);
        }
        self.ready.make_contiguous().sort_by(|a, b| a.start_ms.total_cmp(&b.start_ms));
        self.next_ms += length_ms;
    }

    /// Leaves out what may not follow `ended`, and what `coming` may not follow.
    fn pick(
        &mut self,
        library: &Library,
        choice: &Choice,
        ended: &BTreeSet<usize>,
        coming: &BTreeSet<usize>,
    ) -> Option<usize> {
        let rules = &library.transitions;
        let fits = |&index: &usize| {
            rules.clash(ended, rules.firsts(index)).is_none() && rules.clash(rules.lasts(index), coming).is_none()
        };
        let picked = self.random.choice(choice.members.iter().copied().filter(fits).collect::<Vec<_>>());
        if picked.is_none() {
            let what = if choice.is_pool { "every member of pool " } else { "" };
            self.emit(Command::Skipped(format!("a step is skipped: the rules forbid {what}`{}` there", choice.name)));
        }
        picked
    }

    fn wait(&mut self, ms: f64) {
        self.next_ms += ms;
        self.is_waiting = true;
    }

    fn emit(&mut self, command: Command) {
        self.ready.push_back(Stamped { start_ms: self.next_ms, command });
    }
}
