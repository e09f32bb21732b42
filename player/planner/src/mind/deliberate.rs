//! One cycle: attend, feel, cope, and then mend one flaw or start one act.

use std::mem::take;
use std::time::Duration;

use super::{Doing, Mind};
use crate::domain::Effect;
use crate::event::show_act;
use crate::plan::{Plan, Threat};
use crate::term::{Bindings, show};
use crate::{Cycle, Decision, Event, Focus, Note, Reason};

/// How long a reaction is not repeated.
const MUTED_FOR: Duration = Duration::from_secs(30);
/// How long someone else's act is waited for.
const PATIENCE: Duration = Duration::from_secs(30);
const MOST_PLANS: usize = 100;
/// Flaws mended and steps started for one intention. The space of plans is finite but can be vast.
const MOST_EFFORT: usize = 500;
/// So often an intention does one act with effect.
const MOST_REPEATS: usize = 3;
/// A threat this likely is faced by giving up what it threatens.
const INEVITABLE: f64 = 0.7;
/// Absorbs rounding where the rules compare for equality.
const MARGIN: f64 = 1e-9;

impl Mind {
    /// Deliberates once. With `may_act` false, as while someone else has the floor, it plans but starts nothing.
    pub fn cycle(&mut self, now: Duration, may_act: bool) -> Cycle {
        self.beliefs.feelings.advance(now);
        let now = self.beliefs.feelings.now();
        self.muted.retain(|(_, until)| *until > now);
        for intention in &mut self.intentions {
            if let Some((act, _)) = intention.waiting.take_if(|(_, since)| now - *since >= PATIENCE) {
                self.notes.push(Note::WaitedInVain { act: show_act(&act) });
                intention.bar(act);
            }
        }
        let free = may_act && self.doing.is_none();
        let (focus, decision) = if free && let Some(reaction) = self.react() {
            (None, reaction)
        } else if let Some(index) = self.attend() {
            let (focus, decision) = self.deliberate(index, free);
            (Some(focus), decision)
        } else {
            (None, Decision::Idle)
        };
        Cycle { focus, decision, notes: take(&mut self.notes) }
    }

    fn react(&mut self) -> Option<Decision> {
        let domain = self.domain.clone();
        let (act, feeling) = self.role.urge(&self.name, &self.beliefs, |act| {
            !self.muted.iter().any(|(muted, _)| muted == act)
                && (domain.describing(act).next().is_none() || domain.applicable(act, &self.beliefs).is_some())
        })?;
        self.muted.push((act.clone(), self.beliefs.feelings.now().saturating_add(MUTED_FOR)));
        let expected = (domain.applicable(&act, &self.beliefs))
            .map(|(operator, bindings)| (operator, outcomes(&domain.operators[operator].effects, &bindings)));
        self.doing = Some(Doing { act: act.clone(), intention: None, expected });
        Some(Decision::Reacted { act, feeling })
    }

    /// The intention with the strongest hope or fear, then the best prospect, then the oldest.
    fn attend(&self) -> Option<usize> {
        let context = self.context();
        let stirred = |&index: &usize| {
            self.beliefs.feelings.prospects(self.intentions[index].id).map(|felt| felt.intensity).fold(0.0, f64::max)
        };
        let promise = |&index: &usize| {
            let intention = &self.intentions[index];
            let probability = intention.best(context).map_or(0.0, |best| intention.plans[best].probability(context));
            probability * self.role.concerns[intention.concern].importance.success
        };
        let strongest = (0..self.intentions.len()).map(|index| stirred(&index)).fold(0.0, f64::max);
        let tied = (0..self.intentions.len()).filter(|index| stirred(index) >= strongest - MARGIN);
        tied.rev().max_by(|a, b| promise(a).total_cmp(&promise(b)))
    }

    fn deliberate(&mut self, index: usize, free: bool) -> (Focus, Decision) {
        let intention = &self.intentions[index];
        let Some(best) = intention.best(self.context()).filter(|_| intention.effort < MOST_EFFORT) else {
            let focus = intention.describe(self.context());
            self.end(index, false);
            self.reconsider();
            return (focus, Decision::GaveUp);
        };
        let plan = intention.plans[best].clone();
        let threats = plan.threats(&intention.given_up, self.context());
        let fears = self.appraise_prospects(index, plan.probability(self.context()), &threats);
        let focus = self.intentions[index].describe_plan(Some(&plan), self.context());
        let decision = if let Some(reason) = self.cope(index, &focus, threats.into_iter().zip(fears)) {
            self.intentions[index].plans.remove(best);
            self.accept(self.intentions[index].concern);
            Decision::DroppedPlan(reason)
        } else if let Some(refinement) = plan.refine(self.context()) {
            self.notes.extend(refinement.denied.map(|step| Note::Denial { step }));
            self.replace_plan(index, best, refinement.plans);
            refinement.decision
        } else {
            self.execute(index, best, &plan, free)
        };
        (focus, decision)
    }

    /// Weighs the plan in focus against its odds and its threats. Returns why it must go, if it must.
    fn cope(&mut self, index: usize, focus: &Focus, fears: impl Iterator<Item = (Threat, f64)>) -> Option<Reason> {
        if focus.probability <= 0.0 || focus.probability < 0.1 + 0.0167 * self.mood() - MARGIN {
            return Some(Reason::Unlikely);
        }
        let stake = self.role.concerns[self.intentions[index].concern].importance.failure * focus.probability;
        let felt: Vec<_> = fears.filter(|(_, fear)| *fear > 0.0).collect();
        if felt.iter().any(|(_, fear)| stake <= fear - focus.hope + MARGIN) {
            return Some(Reason::Frightening);
        }
        for (threat, _) in felt {
            if threat.probability >= INEVITABLE && !self.intentions[index].given_up.contains(&threat.protection) {
                self.intentions[index].given_up.push(threat.protection);
                self.accept(self.protections[threat.protection].concern);
            }
        }
        None
    }

    fn accept(&mut self, concern: usize) {
        let concern = &mut self.role.concerns[concern];
        concern.disengage();
        let goal = show(&concern.name[..1]);
        self.notes.push(Note::Acceptance { goal: goal.clone() });
        self.notes.push(Note::Disengagement { goal, importance: concern.importance });
    }

    fn replace_plan(&mut self, index: usize, old: usize, new: Vec<Plan>) {
        let mut plans = take(&mut self.intentions[index].plans);
        let intention = &self.intentions[index];
        plans.remove(old);
        plans.extend(new.into_iter().filter(|plan| !intention.barred.iter().any(|act| plan.includes(act))));
        if plans.len() > MOST_PLANS {
            let cost = |plan: &Plan| plan.cost(&intention.given_up, self.context());
            let mut ranked: Vec<_> =
                plans.into_iter().enumerate().map(|(age, plan)| (cost(&plan), age, plan)).collect();
            ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
            ranked.truncate(MOST_PLANS);
            ranked.sort_by_key(|(_, age, _)| *age);
            plans = ranked.into_iter().map(|(.., plan)| plan).collect();
        }
        self.intentions[index].plans = plans;
        self.intentions[index].effort += 1;
    }

    /// Takes the next step of a flawless plan: the character's own if it has one, else someone else's.
    fn execute(&mut self, index: usize, best: usize, plan: &Plan, free: bool) -> Decision {
        let (bindings, intention) = (&plan.bindings, &mut self.intentions[index]);
        let known = plan.ready().filter_map(|step| {
            let inference = self.domain.operators[step.operator].inference;
            let doer = bindings.resolve(&step.act[0]).word()?;
            let own = *doer == self.name;
            (inference || !own || bindings.ground(&step.act).is_some()).then_some((step, inference, own))
        });
        let Some((step, inference, own)) = known.min_by_key(|(_, inference, own)| (!inference, !own)) else {
            intention.plans.remove(best);
            return Decision::DroppedPlan(Reason::Unbound);
        };
        if inference {
            intention.effort += 1;
            self.believe(&outcomes(&step.effects, bindings).concat());
            self.reconsider();
            return Decision::Inferred;
        }
        let Some(act) = Event::ground(&step.act, bindings).filter(|_| own) else {
            let act = bindings.apply(&step.act);
            let decision = Decision::Waiting { act: show_act(&act) };
            if intention.waiting.as_ref().is_none_or(|(awaited, _)| *awaited != act) {
                intention.waiting = Some((act, self.beliefs.feelings.now()));
            }
            return decision;
        };
        if intention.done.iter().filter(|done| **done == act).count() >= MOST_REPEATS {
            intention.bar(act.terms);
            return Decision::DroppedPlan(Reason::Futile);
        }
        if !free {
            return Decision::Busy;
        }
        intention.effort += 1;
        intention.waiting = None;
        let expected = Some((step.operator, outcomes(&step.effects, bindings)));
        self.doing = Some(Doing { act: act.clone(), intention: Some(intention.id), expected });
        Decision::Started { act }
    }
}

fn outcomes(effects: &[Effect], bindings: &Bindings) -> Vec<Vec<crate::Fact>> {
    effects.iter().map(|effect| effect.facts(bindings)).collect()
}
