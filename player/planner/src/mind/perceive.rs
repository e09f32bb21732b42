//! What a mind does on every event: believe, appraise, learn, repair, and review its goals.

use std::mem::take;
use std::time::Duration;

use super::{Doing, Mind};
use crate::beliefs::Memory;
use crate::feelings::Appraisal;
use crate::role::COMPOUNDS;
use crate::term::{Word, show};
use crate::{Event, Fact, Note};

/// Inference rules that contradict each other would never settle.
const MOST_INFERENCE_ROUNDS: usize = 8;
/// Added to both importances of a goal.
const ADVICE_WEIGHT: f64 = 2.0;

impl Mind {
    /// Someone, perhaps this character, has finished an act, which changed these properties.
    pub fn perceive(&mut self, now: Duration, event: &Event, changes: &[Fact]) -> Vec<Note> {
        self.beliefs.feelings.advance(now);
        self.beliefs.remember(Memory::Acts, event);
        self.appraise(event);
        self.believe(changes);
        if let Some(doing) = self.doing.take_if(|doing| doing.act == *event) {
            self.learn(&doing);
            let effects = doing.expected.as_ref().map_or(&[][..], |(_, effects)| effects);
            let had_effect = effects.is_empty() || effects.iter().flatten().any(|fact| changes.contains(fact));
            let served = self.intentions.iter_mut().filter(|it| had_effect && Some(it.id) == doing.intention);
            served.for_each(|intention| intention.done.push(event.clone()));
        }
        for intention in &mut self.intentions {
            intention.plans.iter_mut().for_each(|plan| plan.finish(event));
            intention.waiting.take_if(|(act, _)| crate::term::Bindings::default().unified(act, &event.terms).is_some());
        }
        if event.word(2) == Some(&self.name) {
            let given = self.advice.iter().filter(|advice| self.own().matched(&advice.act, &event.terms).is_some());
            for goal in given.map(|advice| advice.goal.clone()).collect::<Vec<_>>() {
                self.heed(goal.as_str());
            }
        }
        self.reconsider();
        take(&mut self.notes)
    }

    /// Properties have changed through no one's act.
    pub fn notice(&mut self, now: Duration, changes: &[Fact]) -> Vec<Note> {
        self.beliefs.feelings.advance(now);
        self.believe(changes);
        self.reconsider();
        take(&mut self.notes)
    }

    /// The act in progress could not be performed. The present intentions look for ways that do without it.
    pub fn action_failed(&mut self, now: Duration) -> Vec<Note> {
        self.beliefs.feelings.advance(now);
        if let Some(doing) = self.doing.take() {
            self.learn(&doing);
            self.intentions.iter_mut().for_each(|intention| intention.bar(doing.act.terms.clone()));
        }
        take(&mut self.notes)
    }

    /// Raises the importance of a goal, named without its arguments, and lets it start again. A goal that the
    /// character does not hold changes nothing, and gives no [`Note::Advised`].
    pub fn advise(&mut self, now: Duration, goal: &str) -> Vec<Note> {
        self.beliefs.feelings.advance(now);
        self.heed(goal);
        self.reconsider();
        take(&mut self.notes)
    }

    fn heed(&mut self, goal: &str) {
        for (index, concern) in self.role.concerns.iter_mut().enumerate().filter(|(_, concern)| concern.is(goal)) {
            concern.importance.success += ADVICE_WEIGHT;
            concern.importance.failure += ADVICE_WEIGHT;
            self.ended.retain(|(ended, ..)| *ended != index);
            self.notes.push(Note::Advised { goal: show(&concern.name[..1]), importance: concern.importance });
        }
    }

    pub(super) fn believe(&mut self, changes: &[Fact]) {
        for fact in changes {
            if self.beliefs.set(fact) {
                let act = [&[Word::new("PROPERTY-CHANGED")], &fact.name[1..], &fact.value[..]].concat();
                self.appraise(&Event::of(&fact.name[0], &act));
            }
        }
    }

    fn appraise(&mut self, event: &Event) {
        let mut felt = self.role.appraise(&self.name, event, &self.beliefs);
        felt.retain(|appraisal| self.feel(appraisal.clone(), None) > 0.0);
        for (outcome, attribution, emotion) in COMPOUNDS {
            let find = |wanted| felt.iter().find(|appraisal| appraisal.emotion == wanted);
            if let (Some(a), Some(b)) = (find(outcome), find(attribution)) {
                let potential = (a.potential.powi(2) + b.potential.powi(2)).ln();
                if potential > 0.0 {
                    self.feel(Appraisal { emotion, potential, ..b.clone() }, None);
                }
            }
        }
    }

    fn learn(&mut self, doing: &Doing) {
        let Some((operator, effects)) = &doing.expected else { return };
        for (odds, facts) in self.odds[*operator].iter_mut().zip(effects).filter(|(_, facts)| !facts.is_empty()) {
            let came_true = facts.iter().all(|fact| self.beliefs.has(fact));
            let probability = 0.6 * *odds + if came_true { 0.4 } else { 0.0 };
            if probability != std::mem::replace(odds, probability) {
                let effect = facts.iter().map(Fact::to_string).collect::<Vec<_>>().join(" and ");
                self.notes.push(Note::Learnt { effect, probability });
            }
        }
    }

    /// Draws the consequences of changed beliefs.
    pub(super) fn reconsider(&mut self) {
        self.infer();
        let mut intentions = take(&mut self.intentions);
        intentions.iter_mut().flat_map(|intention| &mut intention.plans).for_each(|plan| plan.repair(self.context()));
        self.intentions = intentions;
        self.end_settled_intentions();
        self.activate_goals();
    }

    fn infer(&mut self) {
        let (domain, own) = (self.domain.clone(), self.own().with("AGENT", &self.name));
        for _ in 0..MOST_INFERENCE_ROUNDS {
            let mut changed = false;
            for rule in domain.operators.iter().filter(|operator| operator.inference) {
                for found in self.beliefs.solve(&rule.preconditions, &own) {
                    for fact in rule.effects.iter().flat_map(|effect| effect.facts(&found.bindings)) {
                        changed |= self.beliefs.set(&fact);
                    }
                }
            }
            if !changed {
                break;
            }
        }
    }
}
