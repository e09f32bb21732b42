//! Partial-order plans: their parts, their odds and their threats.

mod refine;
mod repair;

use std::sync::Arc;

use crate::beliefs::Beliefs;
use crate::condition::Condition;
use crate::domain::{Domain, Effect};
use crate::event::show_act;
use crate::term::{Bindings, Scope, Term, Word};

/// A step's id is also the scope of its variables.
type StepId = Scope;
/// Stands for the goal, which comes after every step.
const FINISH: StepId = 0;
/// A step and the index of one of its effects.
type EffectId = (StepId, usize);

/// What a character brings to its plans.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub me: &'a Word,
    pub domain: &'a Domain,
    pub beliefs: &'a Beliefs,
    /// The learnt probability of each effect of each operator.
    pub odds: &'a [Vec<f64>],
    pub protections: &'a [Protection],
}

/// A condition of an interest goal.
#[derive(Clone, Debug)]
pub(crate) struct Protection {
    pub concern: usize,
    pub condition: Condition,
}

/// An effect that would break a [`Protection`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Threat {
    pub protection: usize,
    pub probability: f64,
}

#[derive(Debug)]
pub(crate) struct Step {
    id: StepId,
    pub operator: usize,
    pub act: Vec<Term>,
    pub effects: Vec<Effect>,
}

/// A precondition of a step, or a success condition.
#[derive(Clone, Debug)]
struct Need {
    of: StepId,
    condition: Arc<Condition>,
}

/// A step's effect or, with no index, the bare fact that the step is done.
type Cause = (StepId, Option<usize>);

#[derive(Clone, Debug)]
struct CausalLink {
    /// `None` is the present state.
    from: Option<Cause>,
    need: Need,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Plan {
    steps: Vec<Arc<Step>>,
    /// Earlier, later; transitively closed.
    orderings: Vec<(StepId, StepId)>,
    links: Vec<CausalLink>,
    open: Vec<Need>,
    constraints: Vec<Need>,
    /// Effects whose conflicts this plan ignores.
    denied: Vec<EffectId>,
    last_id: StepId,
    pub bindings: Bindings,
}

impl Plan {
    /// The empty plan for these success conditions.
    pub fn new(success: &[Condition], bindings: Bindings) -> Self {
        let mut plan = Self { bindings, ..Self::default() };
        plan.require(FINISH, success);
        plan
    }

    fn require(&mut self, of: StepId, conditions: &[Condition]) {
        for condition in conditions {
            let condition = condition.scoped(of);
            let is_constraint = matches!(condition, Condition::Constraint { .. });
            if let Condition::Constraint { left, relation: crate::condition::Relation::Equal, right } = &condition {
                // If this fails, the constraint shows as broken.
                self.bindings.unify(left, right);
            }
            let list = if is_constraint { &mut self.constraints } else { &mut self.open };
            list.push(Need { of, condition: Arc::new(condition) });
        }
    }

    fn is_consistent(&self) -> bool {
        !self.constraints.iter().any(|need| need.condition.is_broken(&self.bindings))
    }

    fn precedes(&self, earlier: StepId, later: StepId) -> bool {
        earlier != FINISH && (later == FINISH || self.orderings.contains(&(earlier, later)))
    }

    /// `None` if the order would be circular.
    fn ordered(mut self, earlier: StepId, later: StepId) -> Option<Self> {
        if earlier == later || self.precedes(later, earlier) {
            return None;
        }
        if later != FINISH {
            let ids = || self.steps.iter().map(|step| step.id);
            let before: Vec<_> = ids().filter(|&id| id == earlier || self.precedes(id, earlier)).collect();
            let after: Vec<_> = ids().filter(|&id| id == later || self.precedes(later, id)).collect();
            self.orderings.extend(before.iter().flat_map(|&a| after.iter().map(move |&b| (a, b))));
            self.orderings.sort_unstable();
            self.orderings.dedup();
        }
        Some(self)
    }

    fn odds(&self, step: &Step, effect: usize, context: Context) -> f64 {
        context.odds[step.operator][effect] * if self.denied.contains(&(step.id, effect)) { 0.6 } else { 1.0 }
    }

    pub fn probability(&self, context: Context) -> f64 {
        let mut probability = 1.0;
        for step in &self.steps {
            probability *= context.domain.operators[step.operator].probability.unwrap_or(1.0);
            for effect in 0..step.effects.len() {
                if self.links.iter().any(|link| link.from == Some((step.id, Some(effect)))) {
                    probability *= self.odds(step, effect, context);
                }
                if self.denied.contains(&(step.id, effect)) {
                    probability *= 1.0 - self.odds(step, effect, context);
                }
            }
        }
        probability
    }

    /// Leaves out threats to the protections that are `given_up`.
    pub(crate) fn threats(&self, given_up: &[usize], context: Context) -> Vec<Threat> {
        let mut threats = Vec::new();
        for (protection, Protection { condition, .. }) in context.protections.iter().enumerate() {
            for step in self.steps.iter().filter(|_| !given_up.contains(&protection)) {
                threats.extend(self.undoing(step, condition, context).into_iter().map(|effect| Threat {
                    protection,
                    probability: effect.map_or(1.0, |effect| self.odds(step, effect, context)),
                }));
            }
        }
        threats
    }

    /// Infinite if the plan cannot work.
    pub fn cost(&self, given_up: &[usize], context: Context) -> f64 {
        let work = 1 + self.steps.len() + self.open.len() + 2 * self.threats(given_up, context).len();
        work as f64 / self.probability(context)
    }

    /// The effects of a step that contradict a condition. `None` stands for the act itself.
    fn undoing(&self, step: &Step, condition: &Condition, context: Context) -> Vec<Option<usize>> {
        let bindings = &self.bindings;
        match condition {
            Condition::Property { name, relation, .. } => {
                let undoes = |(changed, value): &(Vec<Term>, Vec<Term>)| {
                    changed.len() == name.len()
                        && changed.iter().zip(name).all(|(a, b)| bindings.resolve(a) == bindings.resolve(b))
                        && wanted(condition, bindings, context)
                            .is_some_and(|wanted| relation.is_refuted(value, &wanted, bindings))
                };
                let effects = step.effects.iter().enumerate();
                effects.filter(|(_, effect)| effect.changes.iter().any(undoes)).map(|(index, _)| Some(index)).collect()
            }
            Condition::Event { pattern, occurred: false, .. }
                if bindings.ground(&step.act).is_some() && bindings.matched(pattern, &step.act).is_some() =>
            {
                vec![None]
            }
            _ => Vec::new(),
        }
    }

    /// The steps that have nothing ordered before them.
    pub fn ready(&self) -> impl Iterator<Item = &Arc<Step>> {
        self.steps.iter().filter(|step| !self.orderings.iter().any(|&(_, later)| later == step.id))
    }

    pub(crate) fn includes(&self, act: &[Term]) -> bool {
        self.steps.iter().any(|step| self.bindings.apply(&step.act) == act)
    }

    /// The steps in an order in which they can be done.
    pub fn show(&self) -> Vec<String> {
        let mut steps: Vec<_> = self.steps.iter().collect();
        steps.sort_by_key(|step| self.orderings.iter().filter(|(_, later)| *later == step.id).count());
        steps.iter().map(|step| show_act(&self.bindings.apply(&step.act))).collect()
    }
}

/// The value that a property is compared with.
fn wanted(condition: &Condition, bindings: &Bindings, context: Context) -> Option<Vec<Term>> {
    match condition {
        Condition::Property { value, indirect: true, .. } => Some(context.beliefs.value(&bindings.ground(value)?).0),
        Condition::Property { value, .. } => Some(value.clone()),
        _ => None,
    }
}
