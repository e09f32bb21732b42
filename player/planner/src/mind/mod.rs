//! One character's mind: its state, and what can be asked of it.

mod deliberate;
mod intention;
mod perceive;

use std::sync::Arc;
use std::time::Duration;

use crate::beliefs::{Beliefs, Stamp};
use crate::domain::Domain;
use crate::episode::Advice;
use crate::feelings::{Appraisal, Feelings};
use crate::plan::{Context, Protection};
use crate::role::Role;
use crate::term::{Bindings, Term, Word};
use crate::{Episode, Event, Fact, Feeling, Focus, Importance, Note};
use intention::Intention;

/// A character that appraises, plans and copes. It has no clock, thread or chance of its own: the same calls give
/// the same answers. Times count from the start of the episode.
#[derive(Clone, Debug)]
pub struct Mind {
    name: Word,
    domain: Arc<Domain>,
    /// Its importances change with advice and coping.
    role: Role,
    advice: Vec<Advice>,
    protections: Vec<Protection>,
    /// The learnt probability of each effect of each operator.
    odds: Vec<Vec<f64>>,
    beliefs: Beliefs,
    /// Oldest first.
    intentions: Vec<Intention>,
    /// Goals that ended, with their concern and when. Only newer evidence starts one again.
    ended: Vec<(usize, Event, Stamp)>,
    doing: Option<Doing>,
    /// Reactions, and when they may be repeated.
    muted: Vec<(Event, Duration)>,
    notes: Vec<Note>,
}

/// The act in progress.
#[derive(Clone, Debug)]
struct Doing {
    act: Event,
    /// `None` for a reaction.
    intention: Option<Stamp>,
    /// Its operator, and the facts that each effect would make true.
    expected: Option<(usize, Vec<Vec<Fact>>)>,
}

impl Mind {
    /// The mind of a member of the cast at the start of the episode. `None` if no one has that name.
    pub fn new(episode: &Episode, name: &str) -> Option<Self> {
        let (name, role) = episode.cast.iter().find(|(member, _)| member.is(name))?.clone();
        let domain = episode.domain.clone();
        let mut protections = Vec::new();
        for (concern, held) in role.concerns.iter().enumerate() {
            let conditions = held.goals.iter().flat_map(|&goal| &domain.goals[goal].protected);
            protections.extend(conditions.map(|condition| Protection { concern, condition: condition.clone() }));
        }
        let effects = domain.operators.iter().map(|operator| &operator.effects);
        let odds = effects.map(|effects| effects.iter().map(|effect| effect.probability).collect()).collect();
        let mut mind = Self {
            name,
            domain,
            role,
            advice: Vec::new(),
            protections,
            odds,
            beliefs: Beliefs::default(),
            intentions: Vec::new(),
            ended: Vec::new(),
            doing: None,
            muted: Vec::new(),
            notes: Vec::new(),
        };
        mind.begin(episode);
        Some(mind)
    }

    /// Starts an episode, at time 0. The mind keeps its role, actions and goals, its learnt probabilities and
    /// importances, and its memory of past events; it loses its beliefs, feelings and intentions.
    pub fn begin(&mut self, episode: &Episode) {
        self.beliefs.start_afresh(Feelings::new(&self.role.dispositions, episode.mood));
        (self.intentions, self.ended, self.doing, self.muted, self.notes) = Default::default();
        self.advice.clone_from(&episode.advice);
        for [relation, target, value] in &self.role.relations {
            let name = vec![relation.clone(), self.name.clone(), target.clone()];
            self.beliefs.set(&Fact { name, value: vec![value.clone()] });
        }
        for fact in &episode.facts {
            self.beliefs.set(fact);
        }
        self.reconsider();
    }

    pub fn name(&self) -> &str {
        self.name.as_str()
    }

    pub fn believes(&self, fact: &Fact) -> bool {
        self.beliefs.has(fact)
    }

    /// As of the latest call that gave a time.
    pub fn feelings(&self) -> impl Iterator<Item = &Feeling> {
        self.beliefs.feelings.iter()
    }

    /// From -10 to 10; 0 unless the episode switches mood on.
    pub fn mood(&self) -> f64 {
        self.beliefs.feelings.mood()
    }

    /// Of a goal named without its arguments.
    pub fn importance(&self, goal: &str) -> Option<Importance> {
        self.role.concerns.iter().find(|concern| concern.is(goal)).map(|concern| concern.importance)
    }

    /// Oldest first.
    pub fn intentions(&self) -> impl Iterator<Item = Focus> {
        self.intentions.iter().map(|intention| intention.describe(self.context()))
    }

    /// The acts of others that its plans have come to.
    pub(crate) fn awaited(&self) -> impl Iterator<Item = &[Term]> {
        self.intentions.iter().filter_map(|intention| Some(&intention.waiting.as_ref()?.0[..]))
    }

    fn context(&self) -> Context<'_> {
        let Self { name: me, domain, beliefs, odds, protections, .. } = self;
        Context { me, domain, beliefs, odds, protections }
    }

    fn own(&self) -> Bindings {
        Bindings::of(&self.name)
    }

    /// Returns the intensity felt.
    fn feel(&mut self, appraisal: Appraisal, intention: Option<Stamp>) -> f64 {
        let stamp = self.beliefs.next_stamp();
        let Some(feeling) = self.beliefs.feelings.feel(appraisal, intention, stamp) else { return 0.0 };
        let intensity = feeling.intensity;
        if feeling.stamp == stamp {
            self.notes.push(Note::Felt(feeling));
        }
        intensity
    }
}
