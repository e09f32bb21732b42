//! An episode under way: the minds, the world, and who has the floor. Whoever drives it performs the acts.

use std::collections::VecDeque;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;
use pml_schema::xml::Element;

use crate::episode::USER;
use crate::role::LOOK_AT;
use crate::term::{Bindings, Term, Word};
use crate::{Cycle, Decision, Episode, Event, Fact, Feeling, Insight, Mind, Note, World};

/// Between two cycles of a mind.
pub const TICK: Duration = Duration::from_millis(50);
/// Of an act whose `<Act>` gives no `seconds`.
const USUAL_DURATION: Duration = Duration::from_secs(2);
/// An episode is over once no one has acted or intended anything for this long.
const FINAL_SILENCE: Duration = Duration::from_secs(2);
/// The milliseconds after an act before its target may act, before the others may, and before its doer may again.
const TARGETS_PAUSE: Range<u64> = 200..400;
const OTHERS_PAUSE: Range<u64> = 450..900;
const OWN_PAUSE: Range<u64> = 750..1200;

/// An act, with how it turns out.
#[derive(Clone, Debug, PartialEq)]
pub struct Beat {
    /// When it began.
    pub at: Duration,
    pub act: Event,
    pub text: Option<String>,
    pub changes: Vec<Fact>,
}

/// Without its time.
impl fmt::Display for Beat {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.act)?;
        self.text.iter().try_for_each(|text| write!(f, " \"{text}\""))?;
        self.changes.iter().try_for_each(|fact| write!(f, "; {fact}"))
    }
}

/// An act to perform. Its end must be reported by [`Drama::end_act`], and until then no other begins.
#[derive(Clone, Debug)]
pub struct Cue {
    pub beat: Beat,
    /// An `<actions>` element, if the episode has a performance that fits.
    pub performance: Option<Element>,
    /// How long it takes without one.
    pub duration: Duration,
}

#[derive(Clone, Debug)]
pub enum News {
    Cue(Cue),
    /// An act has been carried out, and everyone has seen it.
    Done(Beat),
    /// A character has a new emotion.
    Felt(String, Feeling),
    /// A decision or a change in a mind, after the character's name.
    Reason(String),
}

/// One character acts at a time, and everyone sees everything. Times count from the start of the episode.
#[derive(Clone, Debug)]
pub struct Drama {
    episode: Arc<Episode>,
    world: World,
    players: Vec<Player>,
    /// Draws the pauses between acts, which decide who takes the floor.
    pauses: Rng,
    /// Acts that no mind has chosen, which go first: the opening, and answers to the user.
    scripted: VecDeque<Event>,
    floor: Option<Beat>,
    phase: Phase,
    now: Duration,
    last_activity: Duration,
    news: Vec<News>,
}

#[derive(Clone, Debug)]
struct Player {
    mind: Mind,
    /// When it may next act.
    ready: Duration,
    insight: Insight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    Opening,
    Playing,
    Ended,
    CutShort,
}

impl Drama {
    /// `veterans` are minds from an earlier episode, which keep what they have learnt. The rest of the cast starts new.
    pub fn new(episode: &Arc<Episode>, seed: u64, mut veterans: Vec<Mind>) -> Self {
        let enter = |name: &str| match veterans.iter().position(|mind| mind.name().eq_ignore_ascii_case(name)) {
            Some(index) => {
                veterans[index].begin(episode);
                Some(veterans.swap_remove(index))
            }
            None => Mind::new(episode, name),
        };
        let player = |mind: Mind| Player { insight: Insight::of(&mind), mind, ready: Duration::ZERO };
        Self {
            players: episode.cast().filter_map(enter).map(player).collect(),
            episode: episode.clone(),
            world: World::new(episode, seed),
            pauses: Rng::with_seed(!seed),
            scripted: episode.opening.iter().cloned().collect(),
            floor: None,
            phase: Phase::Opening,
            now: Duration::ZERO,
            last_activity: Duration::ZERO,
            news: Vec::new(),
        }
    }

    /// Gives each mind one cycle.
    pub fn tick(&mut self, now: Duration) {
        self.now = now.max(self.now);
        if self.floor.is_none() {
            match self.scripted.pop_front() {
                Some(act) => self.cue(act),
                None if self.phase == Phase::Opening => self.look_around(),
                None if self.phase == Phase::Playing && self.now >= self.episode.limit => self.phase = Phase::CutShort,
                None => {}
            }
        }
        if self.phase != Phase::Playing {
            return;
        }
        for index in 0..self.players.len() {
            // No one interrupts a character that is talking to the user.
            let is_free = self.floor.is_none() && self.waiting_for_user().is_none();
            let player = &mut self.players[index];
            let cycle = player.mind.cycle(self.now, is_free && self.now >= player.ready);
            self.explain(index, &cycle);
            if let Some(act) = cycle.action() {
                self.cue(act.clone());
            }
            if cycle.decision != Decision::Idle || self.floor.is_some() {
                self.last_activity = self.now;
            }
        }
        if self.now - self.last_activity >= FINAL_SILENCE {
            self.phase = Phase::Ended;
        }
    }

    /// The act of the last cue is over. One that was not `performed` changes nothing, and its doer looks for another way.
    pub fn end_act(&mut self, now: Duration, performed: bool) {
        self.now = now.max(self.now);
        let Some(beat) = self.floor.take() else { return };
        if performed {
            return self.happen(beat);
        }
        if let Some(index) = self.players.iter().position(|it| it.mind.name().eq_ignore_ascii_case(beat.act.subject()))
        {
            let notes = self.players[index].mind.action_failed(self.now);
            self.note(index, notes);
        }
        self.pause(None);
    }

    /// The user says this to whoever waits for it, or else to the episode's listener. Returns whether it meant anything.
    pub fn hear(&mut self, now: Duration, text: &str) -> bool {
        self.now = now.max(self.now);
        let (episode, user) = (self.episode.clone(), Word::new(USER));
        let waiting = self.waiting_for_user().filter(|_| self.phase == Phase::Playing);
        let listener = Word::new(waiting.map_or(episode.listener(), |(name, _)| name));
        let Some(act) = episode.language.understand(&user, &listener, text, waiting.map(|(_, act)| act)) else {
            self.scripted.extend(episode.counsel.puzzled.as_ref().map(|act| Event::of(&listener, act)));
            return false;
        };
        let given = episode.advice.iter().filter(|it| Bindings::of(&listener).matched(&it.act, &act.terms).is_some());
        let reply = given.filter_map(|advice| advice.reply.as_ref()).next();
        self.scripted.extend(reply.map(|reply| Event::of(act.word(2).unwrap_or(&listener), reply)));
        let changes = self.world.roll(&act);
        self.happen(Beat { at: self.now, act, text: Some(text.into()), changes });
        true
    }

    /// Whether nothing is going on, and a character's plan has come to something that the user is to say.
    pub fn awaits_user(&self) -> bool {
        self.phase == Phase::Playing && self.is_quiet() && self.waiting_for_user().is_some()
    }

    /// From then on the minds still hear advice, but decide nothing.
    pub fn is_over(&self) -> bool {
        matches!(self.phase, Phase::Ended | Phase::CutShort) && self.is_quiet()
    }

    /// Whether it has ended at the episode's limit of time.
    pub fn was_cut_short(&self) -> bool {
        self.phase == Phase::CutShort
    }

    /// What has happened since the last call, in order.
    pub fn take_news(&mut self) -> Vec<News> {
        std::mem::take(&mut self.news)
    }

    pub fn insights(&self) -> Vec<Insight> {
        self.players.iter().map(|player| player.insight.clone().updated(&player.mind)).collect()
    }

    pub fn minds(&self) -> impl Iterator<Item = &Mind> {
        self.players.iter().map(|player| &player.mind)
    }

    fn is_quiet(&self) -> bool {
        self.floor.is_none() && self.scripted.is_empty()
    }

    fn waiting_for_user(&self) -> Option<(&str, &[Term])> {
        let is_users = |act: &&[Term]| act[0].word().is_some_and(|doer| doer.is(USER));
        self.minds().find_map(|mind| Some((mind.name(), mind.awaited().find(is_users)?)))
    }

    fn cue(&mut self, act: Event) {
        let (changes, text) = (self.world.roll(&act), self.world.sentence(&act));
        let performance = self.world.performance(&act, &changes, text.as_deref());
        let duration = self.episode.staged(&act).find_map(|(staging, _)| staging.duration).unwrap_or(USUAL_DURATION);
        let beat = Beat { at: self.now, act, text, changes };
        self.floor = Some(beat.clone());
        self.news.push(News::Cue(Cue { beat, performance, duration }));
    }

    fn happen(&mut self, beat: Beat) {
        self.world.commit(&beat.act, &beat.changes);
        self.news.push(News::Done(beat.clone()));
        for index in 0..self.players.len() {
            let notes = self.players[index].mind.perceive(self.now, &beat.act, &beat.changes);
            self.note(index, notes);
        }
        self.pause(Some(&beat.act));
    }

    /// Everyone looks at the rest of the cast, unseen by them.
    fn look_around(&mut self) {
        let episode = self.episode.clone();
        for (index, (name, _)) in episode.cast.iter().enumerate() {
            for (other, _) in episode.cast.iter().filter(|(other, _)| other != name) {
                let look = Event::of(name, &[Word::new(LOOK_AT), other.clone()]);
                let notes = self.players[index].mind.perceive(self.now, &look, &[]);
                self.note(index, notes);
            }
        }
        self.phase = Phase::Playing;
        self.pause(episode.opening.last());
    }

    fn pause(&mut self, act: Option<&Event>) {
        self.last_activity = self.now;
        for Player { mind, ready, .. } in &mut self.players {
            let is = |field: usize| act.and_then(|act| act.word(field)).is_some_and(|word| word.is(mind.name()));
            let pause = match (is(0), is(2)) {
                (true, _) => OWN_PAUSE,
                (false, true) => TARGETS_PAUSE,
                (false, false) => OTHERS_PAUSE,
            };
            *ready = self.now + Duration::from_millis(self.pauses.u64(pause));
        }
    }

    fn explain(&mut self, index: usize, cycle: &Cycle) {
        let player = &mut self.players[index];
        if let Some(line) = player.insight.take_cycle(cycle) {
            self.news.push(News::Reason(format!("{}: {line}", player.mind.name())));
        }
        self.note(index, cycle.notes.clone());
    }

    fn note(&mut self, index: usize, notes: Vec<Note>) {
        let Player { mind, insight, .. } = &mut self.players[index];
        for note in notes {
            insight.take_note(&note);
            self.news.push(News::Reason(format!("{}: {note}", mind.name())));
            if let Note::Felt(feeling) = note {
                self.news.push(News::Felt(mind.name().into(), feeling));
            }
        }
    }
}
