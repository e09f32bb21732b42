//! The actions and goals that all characters of an episode share.

use crate::beliefs::Beliefs;
use crate::condition::Condition;
use crate::event::{Event, Fact};
use crate::term::{Bindings, Scope, Term, scoped};

#[derive(Clone, Debug, Default)]
pub(crate) struct Domain {
    pub operators: Vec<Operator>,
    pub goals: Vec<Goal>,
}

#[derive(Clone, Debug)]
pub(crate) struct Operator {
    /// `[AGENT]`, the action, its arguments.
    pub act: Vec<Term>,
    /// That the act is done when a plan needs it. Only an act that has one is ever expected of someone else.
    pub probability: Option<f64>,
    /// Sorted by rank, like every list of conditions.
    pub preconditions: Vec<Condition>,
    pub effects: Vec<Effect>,
    /// A rule of thought, which applies by itself, and no visible act.
    pub inference: bool,
}

/// Properties that come true together or not at all.
#[derive(Clone, Debug)]
pub(crate) struct Effect {
    pub probability: f64,
    /// Name and value.
    pub changes: Vec<(Vec<Term>, Vec<Term>)>,
}

impl Effect {
    pub(crate) fn scoped(&self, scope: Scope) -> Self {
        let changes = self.changes.iter().map(|(name, value)| (scoped(name, scope), scoped(value, scope)));
        Self { changes: changes.collect(), ..*self }
    }

    /// Leaves out a change that has an unbound variable.
    pub fn facts(&self, bindings: &Bindings) -> Vec<Fact> {
        let fact = |(name, value): &(Vec<Term>, Vec<Term>)| {
            Some(Fact { name: bindings.ground(name)?, value: bindings.ground(value)? })
        };
        self.changes.iter().filter_map(fact).collect()
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Goal {
    pub name: Vec<Term>,
    /// An interest goal, which is never pursued and has only `protected` conditions.
    pub interest: bool,
    pub preconditions: Vec<Condition>,
    pub success: Vec<Condition>,
    pub failure: Vec<Condition>,
    pub protected: Vec<Condition>,
}

impl Domain {
    /// The operators that describe an event, by index. `[SELF]` is taken to be its subject.
    pub(crate) fn describing<'a>(&'a self, event: &'a Event) -> impl Iterator<Item = (usize, Bindings)> + 'a {
        let own = event.word(0).map(Bindings::of).unwrap_or_default();
        let acts = self.operators.iter().enumerate().filter(|(_, operator)| !operator.inference);
        acts.filter_map(move |(index, operator)| Some((index, own.unified(&operator.act, &event.terms)?)))
    }

    /// The first of those whose preconditions hold.
    pub fn applicable(&self, event: &Event, beliefs: &Beliefs) -> Option<(usize, Bindings)> {
        self.describing(event).find_map(|(index, bindings)| {
            let solution = beliefs.solve(&self.operators[index].preconditions, &bindings).into_iter().next()?;
            Some((index, solution.bindings))
        })
    }
}
