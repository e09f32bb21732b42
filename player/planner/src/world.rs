//! What is really so, and every roll of the dice.

use std::collections::BTreeMap;
use std::sync::Arc;

use fastrand::Rng;
use pml_schema::xml::Element;

use crate::beliefs::{Beliefs, Memory};
use crate::domain::Effect;
use crate::term::Bindings;
use crate::{Episode, Event, Fact};

/// Decides how acts turn out and which words are spoken. The same seed gives the same decisions.
#[derive(Clone, Debug)]
pub struct World {
    episode: Arc<Episode>,
    state: Beliefs,
    outcomes: Rng,
    /// Apart from `outcomes`, so that adding a line changes no story.
    wording: Rng,
    /// The line last used of each template.
    said: BTreeMap<usize, usize>,
}

impl World {
    pub fn new(episode: &Arc<Episode>, seed: u64) -> Self {
        let mut state = Beliefs::default();
        for fact in &episode.facts {
            state.set(fact);
        }
        let mut outcomes = Rng::with_seed(seed);
        Self { episode: episode.clone(), state, wording: outcomes.fork(), outcomes, said: BTreeMap::new() }
    }

    /// Carries out an act and returns the effects that came true.
    pub fn resolve(&mut self, act: &Event) -> Vec<Fact> {
        let changes = self.roll(act);
        self.commit(act, &changes);
        changes
    }

    /// The effects that will come true if an act is carried out. The episode's odds replace those of the action.
    pub(crate) fn roll(&mut self, act: &Event) -> Vec<Fact> {
        let Self { episode, state, outcomes, .. } = self;
        let mut each = |effects: &[Effect], bindings: &Bindings| -> Vec<Fact> {
            let come_true = effects.iter().filter(|effect| outcomes.f64() < effect.probability);
            come_true.flat_map(|effect| effect.facts(bindings)).collect()
        };
        if let Some((odds, bindings)) = episode.staged(act).find_map(|(it, found)| Some((it.odds.as_ref()?, found))) {
            let mut facts = each(&odds.effects, &bindings);
            for alternatives in &odds.alternatives {
                let mut left = outcomes.f64();
                let chosen = alternatives.iter().find(|effect| {
                    left -= effect.probability;
                    left < 0.0
                });
                facts.extend(chosen.into_iter().flat_map(|effect| effect.facts(&bindings)));
            }
            return facts;
        }
        let domain = &episode.domain;
        // A precondition may rest on what only the doer knows, so one that fails here does not stop the act.
        let plausible = || {
            domain.describing(act).find(|(operator, bindings)| {
                !domain.operators[*operator].preconditions.iter().any(|condition| condition.is_broken(bindings))
            })
        };
        let found = domain.applicable(act, state).or_else(plausible);
        found.map(|(operator, bindings)| each(&domain.operators[operator].effects, &bindings)).unwrap_or_default()
    }

    pub(crate) fn commit(&mut self, act: &Event, changes: &[Fact]) {
        record(&mut self.state, act, changes);
    }

    /// The first of the episode's performances that fits an act with this outcome and this sentence.
    pub(crate) fn performance(&self, act: &Event, changes: &[Fact], text: Option<&str>) -> Option<Element> {
        let mut after = self.state.clone();
        record(&mut after, act, changes);
        self.episode.staged(act).find_map(|(staging, bindings)| {
            staging.performances.iter().find_map(|performance| performance.fitted(&bindings, &after, text))
        })
    }

    /// A sentence for a speech act, never the same one twice running if there is a choice.
    pub fn sentence(&mut self, act: &Event) -> Option<String> {
        let (template, mut lines) = self.episode.language.lines(act)?;
        let line = match self.said.get(&template) {
            Some(last) if lines.len() > 1 => (last + self.wording.u32(1..lines.len() as u32) as usize) % lines.len(),
            _ => self.wording.u32(..lines.len() as u32) as usize,
        };
        self.said.insert(template, line);
        Some(lines.swap_remove(line))
    }
}

fn record(state: &mut Beliefs, act: &Event, changes: &[Fact]) {
    state.remember(Memory::Acts, act);
    for fact in changes {
        state.set(fact);
    }
}
