//! An intention from its start, through its hopes and fears, to its end.

use std::time::Duration;

use pml_schema::affect::Emotion;

use super::Mind;
use crate::beliefs::{Memory, Stamp};
use crate::feelings::Appraisal;
use crate::plan::{Context, Plan, Threat};
use crate::term::{Bindings, Term, Word, scoped, show};
use crate::{Event, Focus, Note};

#[derive(Clone, Debug)]
pub(super) struct Intention {
    pub id: Stamp,
    pub concern: usize,
    goal: usize,
    /// The character, the goal, its arguments.
    cause: Event,
    bindings: Bindings,
    /// Oldest first.
    pub plans: Vec<Plan>,
    /// Protections that it no longer minds.
    pub given_up: Vec<usize>,
    /// Acts that failed or never came, which its plans may not count on again.
    pub barred: Vec<Vec<Term>>,
    /// Someone else's act, and since when.
    pub waiting: Option<(Vec<Term>, Duration)>,
    /// Its own acts that have had an effect. One that is needed again and again is being undone by someone.
    pub done: Vec<Event>,
    /// Flaws mended and steps started.
    pub effort: usize,
    /// The highest potentials that were felt; 0 if none was.
    peak_hope: f64,
    peak_fear: f64,
}

impl Intention {
    pub fn name(&self) -> String {
        show(&self.cause.terms[1..])
    }

    /// The index of the cheapest plan, the oldest among equals.
    pub fn best(&self, context: Context) -> Option<usize> {
        let costs = self.plans.iter().map(|plan| plan.cost(&self.given_up, context));
        costs.enumerate().min_by(|(_, a), (_, b)| a.total_cmp(b)).map(|(index, _)| index)
    }

    pub fn bar(&mut self, act: Vec<Term>) {
        self.plans.retain(|plan| !plan.includes(&act));
        self.barred.push(act);
    }

    pub fn describe(&self, context: Context) -> Focus {
        self.describe_plan(self.best(context).map(|best| &self.plans[best]), context)
    }

    pub(crate) fn describe_plan(&self, plan: Option<&Plan>, context: Context) -> Focus {
        let felt = |emotion, own: bool| {
            let prospects = context.beliefs.feelings.prospects(self.id);
            let matching = prospects.filter(|felt| felt.emotion == emotion && (felt.cause == self.cause) == own);
            matching.map(|felt| felt.intensity).fold(0.0, f64::max)
        };
        Focus {
            goal: self.name(),
            steps: plan.map(Plan::show).unwrap_or_default(),
            probability: plan.map_or(0.0, |plan| plan.probability(context)),
            cost: plan.map_or(f64::INFINITY, |plan| plan.cost(&self.given_up, context)),
            hope: felt(Emotion::Hope, true),
            fear: felt(Emotion::Fear, true),
            threat: felt(Emotion::Fear, false),
        }
    }
}

impl Mind {
    /// Whether a goal has succeeded or failed; `None` while it is open.
    fn verdict(&self, goal: usize, bindings: &Bindings) -> Option<bool> {
        let goal = &self.domain.goals[goal];
        if self.beliefs.solve(&goal.success, bindings).is_empty() {
            goal.failure.iter().any(|condition| self.beliefs.holds(condition, bindings)).then_some(false)
        } else {
            Some(true)
        }
    }

    pub(super) fn end_settled_intentions(&mut self) {
        while let Some((index, success)) = (self.intentions.iter().enumerate())
            .find_map(|(index, intention)| Some((index, self.verdict(intention.goal, &intention.bindings)?)))
        {
            self.end(index, success);
        }
    }

    pub(super) fn activate_goals(&mut self) {
        let domain = self.domain.clone();
        for concern in 0..self.role.concerns.len() {
            for goal in self.role.concerns[concern].goals.clone() {
                let definition = &domain.goals[goal];
                // A scope that no step reaches keeps the role's variables apart from the library's.
                let held = scoped(&self.role.concerns[concern].name, u32::MAX);
                let Some(bindings) = self.own().unified(&held, &definition.name).filter(|_| !definition.interest)
                else {
                    continue;
                };
                for found in self.beliefs.solve(&definition.preconditions, &bindings) {
                    // An argument that only the plan will bind shows as its variable.
                    let name = found.bindings.apply(&definition.name);
                    let name: Vec<_> = name.iter().map(|term| Word::new(&term.to_string())).collect();
                    let cause = Event::of(&self.name, &name);
                    let active = self.intentions.iter().any(|intention| intention.cause == cause);
                    let stale = self.ended.iter().any(|(_, ended, stamp)| *ended == cause && found.stamp < *stamp);
                    if !active && !stale && self.verdict(goal, &found.bindings).is_none() {
                        self.intend(concern, goal, cause, found.bindings);
                    }
                }
            }
        }
    }

    fn intend(&mut self, concern: usize, goal: usize, cause: Event, bindings: Bindings) {
        self.log("activate", &cause);
        let intention = Intention {
            id: self.beliefs.next_stamp(),
            concern,
            goal,
            cause,
            plans: vec![Plan::new(&self.domain.goals[goal].success, bindings.clone())],
            bindings,
            given_up: Vec::new(),
            barred: Vec::new(),
            waiting: None,
            done: Vec::new(),
            effort: 0,
            peak_hope: 0.0,
            peak_fear: 0.0,
        };
        self.notes.push(Note::Intended { goal: intention.name() });
        self.intentions.push(intention);
        self.appraise_prospects(self.intentions.len() - 1, 1.0, &[]);
    }

    /// Feels hope and fear over a plan. Returns the intensity of the fear that each threat raises.
    pub(super) fn appraise_prospects(&mut self, index: usize, probability: f64, threats: &[Threat]) -> Vec<f64> {
        let Intention { id, concern, ref cause, .. } = self.intentions[index];
        let importance = self.role.concerns[concern].importance;
        let mut prospects = vec![
            (Emotion::Hope, probability * importance.success, cause.clone()),
            (Emotion::Fear, (1.0 - probability) * importance.failure, cause.clone()),
        ];
        for (number, threat) in threats.iter().enumerate() {
            let interest = &self.role.concerns[self.protections[threat.protection].concern];
            let mut terms = vec![cause.terms[0].clone(), interest.name[0].clone()];
            terms.extend_from_slice(&cause.terms[1..]);
            // Each threat is a fear of its own, so it needs a cause of its own.
            terms.extend((number > 0).then(|| Term::Word(Word::new(&(number + 1).to_string()))));
            prospects.push((Emotion::Fear, threat.probability * interest.importance.failure, Event { terms }));
        }
        let causes: Vec<_> = prospects.iter().map(|(.., cause)| cause.clone()).collect();
        self.beliefs.feelings.drop_prospects(id, &causes);
        let mut intensities = Vec::new();
        for (emotion, potential, cause) in prospects {
            let intensity = self.feel(Appraisal { emotion, potential, cause, target: None }, Some(id));
            let intention = &mut self.intentions[index];
            let peak = if emotion == Emotion::Hope { &mut intention.peak_hope } else { &mut intention.peak_fear };
            if intensity > 0.0 {
                *peak = peak.max(potential);
            }
            intensities.push(intensity);
        }
        intensities.split_off(2)
    }

    pub(super) fn end(&mut self, index: usize, success: bool) {
        let intention = self.intentions.remove(index);
        let goal = intention.name();
        let Intention { id, concern, cause, peak_hope, peak_fear, .. } = intention;
        let afraid = self.beliefs.feelings.prospects(id).any(|felt| felt.emotion == Emotion::Fear);
        self.beliefs.feelings.drop_prospects(id, &[]);
        let worth = self.role.concerns[concern].importance;
        let (note, importance, from_hope, from_fear) = match success {
            true => (Note::Succeeded { goal }, worth.success, Emotion::Satisfaction, Emotion::Relief),
            false => (Note::Failed { goal }, worth.failure, Emotion::Disappointment, Emotion::FearsConfirmed),
        };
        self.notes.push(note);
        for (emotion, peak, raised) in [(from_hope, peak_hope, peak_hope > 0.0), (from_fear, peak_fear, afraid)] {
            if raised {
                let potential = (peak + 2.0 * importance) / 3.0;
                self.feel(Appraisal { emotion, potential, cause: cause.clone(), target: None }, None);
            }
        }
        if !success {
            self.role.concerns[concern].disengage();
        }
        self.log(if success { "succeed" } else { "fail" }, &cause);
        self.ended.retain(|(_, ended, _)| *ended != cause);
        self.ended.push((concern, cause, self.beliefs.next_stamp()));
    }

    fn log(&mut self, action: &str, cause: &Event) {
        let mut record = cause.clone();
        record.terms.insert(1, Term::Word(Word::new(action)));
        self.beliefs.remember(Memory::Goals, &record);
    }
}
