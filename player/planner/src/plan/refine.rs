//! Mending one flaw of a plan: a causal conflict or an open precondition.

use std::sync::Arc;

use super::{CausalLink, Cause, Context, Need, Plan, Step, wanted};
use crate::condition::Condition;
use crate::event::show_act;
use crate::explain::Decision;
use crate::term::{Bindings, Term, scoped};

const MOST_STEPS: usize = 12;
/// An effect this likely cannot be wished away.
const UNDENIABLE: f64 = 0.7;

/// The plans that replace a flawed one.
pub(crate) struct Refinement {
    pub plans: Vec<Plan>,
    pub decision: Decision,
    /// The step whose effect one of them denies.
    pub denied: Option<String>,
}

impl Plan {
    /// `None` if the plan has no flaw.
    pub fn refine(&self, context: Context) -> Option<Refinement> {
        self.resolve_conflict(context).or_else(|| self.close_precondition(context))
    }

    fn resolve_conflict(&self, context: Context) -> Option<Refinement> {
        let (link, step, effect) = self.links.iter().find_map(|link| {
            let after_source = |step: &&Arc<Step>| {
                link.from.is_none_or(|(source, _)| step.id != source && !self.precedes(step.id, source))
            };
            self.steps.iter().filter(after_source).find_map(|step| {
                let denied = |effect: &Option<usize>| effect.is_some_and(|at| self.denied.contains(&(step.id, at)));
                let effect = self.clobbering(step, &link.need, context).into_iter().find(|effect| !denied(effect))?;
                Some((link, step, effect))
            })
        })?;
        let promoted = self.clone().ordered(link.need.of, step.id);
        let demoted = link.from.and_then(|(source, _)| self.clone().ordered(step.id, source));
        let denying = effect.filter(|&effect| self.odds(step, effect, context) < UNDENIABLE).map(|effect| {
            let mut plan = self.clone();
            plan.denied.push((step.id, effect));
            plan
        });
        let step = show_act(&self.bindings.apply(&step.act));
        let denied = denying.is_some().then(|| step.clone());
        let plans: Vec<_> = [promoted, demoted, denying].into_iter().flatten().collect();
        let condition = link.need.condition.show(&self.bindings);
        Some(Refinement { decision: Decision::ResolvedConflict { step, condition, ways: plans.len() }, plans, denied })
    }

    /// The effects by which a step could undo a need before it is used.
    pub(super) fn clobbering(&self, step: &Step, need: &Need, context: Context) -> Vec<Option<usize>> {
        let too_late = step.id == need.of || self.precedes(need.of, step.id);
        if too_late { Vec::new() } else { self.undoing(step, &need.condition, context) }
    }

    fn close_precondition(&self, context: Context) -> Option<Refinement> {
        let index = (0..self.open.len()).min_by_key(|&index| self.open[index].condition.rank())?;
        let mut rest = self.clone();
        let need = rest.open.remove(index);
        let mut plans = Vec::new();
        let mut present = context.beliefs.ways(&need.condition, &self.bindings);
        if need.condition.is_bound(&self.bindings) {
            present.truncate(1);
        }
        plans.extend(present.into_iter().filter_map(|way| rest.linked(None, &need, way.bindings)));
        for step in &self.steps {
            let ways = supplies(step, &need.condition, &self.bindings, context);
            plans.extend(ways.into_iter().filter_map(|(cause, bindings)| rest.linked(Some(cause), &need, bindings)));
        }
        if self.steps.len() < MOST_STEPS {
            plans.extend(rest.with_new_steps(&need, context));
        }
        let condition = need.condition.show(&self.bindings);
        Some(Refinement {
            decision: Decision::ClosedPrecondition { condition, ways: plans.len() },
            plans,
            denied: None,
        })
    }

    fn linked(&self, from: Option<Cause>, need: &Need, bindings: Bindings) -> Option<Self> {
        let mut plan = Self { bindings, ..self.clone() };
        plan.links.push(CausalLink { from, need: need.clone() });
        let plan = match from {
            Some((source, _)) => plan.ordered(source, need.of)?,
            None => plan,
        };
        plan.is_consistent().then_some(plan)
    }

    fn with_new_steps(&self, need: &Need, context: Context) -> Vec<Self> {
        let id = self.last_id + 1;
        let me = Term::Word(context.me.clone());
        let mut plans = Vec::new();
        for (index, operator) in context.domain.operators.iter().enumerate() {
            let effects = operator.effects.iter().map(|effect| effect.scoped(id)).collect();
            let step = Arc::new(Step { id, operator: index, act: scoped(&operator.act, id), effects });
            if operator.inference && matches!(*need.condition, Condition::Event { .. }) {
                continue;
            }
            for (cause, bindings) in supplies(&step, &need.condition, &self.bindings, context) {
                let mut grown = Self { bindings, last_id: id, ..self.clone() };
                grown.steps.push(step.clone());
                grown.require(id, &operator.preconditions);
                let mut own = grown.bindings.clone();
                let own = own.unify(&step.act[0], &me).then_some(own);
                let expected = operator.probability.is_some() && *grown.bindings.resolve(&step.act[0]) != me;
                for bindings in own.into_iter().chain(expected.then(|| grown.bindings.clone())) {
                    plans.extend(grown.linked(Some(cause), need, bindings));
                }
            }
        }
        plans
    }
}

/// Each way in which a step makes a condition true.
fn supplies(step: &Step, condition: &Condition, bindings: &Bindings, context: Context) -> Vec<(Cause, Bindings)> {
    match condition {
        Condition::Event { pattern, occurred: true, .. } => {
            Vec::from_iter(bindings.matched(pattern, &step.act).map(|bindings| ((step.id, None), bindings)))
        }
        Condition::Property { name, relation, .. } => {
            let supply = |(changed, value): &(Vec<Term>, Vec<Term>)| {
                let bindings = bindings.unified(name, changed)?;
                relation.test(value, &wanted(condition, &bindings, context)?, &bindings)
            };
            let effects = step.effects.iter().enumerate();
            effects
                .flat_map(|(index, effect)| {
                    effect.changes.iter().filter_map(supply).map(move |bindings| ((step.id, Some(index)), bindings))
                })
                .collect()
        }
        _ => Vec::new(),
    }
}
