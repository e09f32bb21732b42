//! What is really so, and every roll of the dice.

use std::collections::BTreeMap;

use fastrand::Rng;

use crate::beliefs::{Beliefs, Memory};
use crate::{Episode, Event, Fact};

/// Decides how acts turn out and which words are spoken. The same seed gives the same decisions.
#[derive(Clone, Debug)]
pub struct World<'a> {
    episode: &'a Episode,
    state: Beliefs,
    outcomes: Rng,
    /// Apart from `outcomes`, so that adding a line changes no story.
    wording: Rng,
    /// The line last used of each template.
    said: BTreeMap<usize, usize>,
}

impl<'a> World<'a> {
    pub fn new(episode: &'a Episode, seed: u64) -> Self {
        let mut state = Beliefs::default();
        for fact in &episode.facts {
            state.set(fact);
        }
        let mut outcomes = Rng::with_seed(seed);
        Self { episode, state, wording: outcomes.fork(), outcomes, said: BTreeMap::new() }
    }

    /// Carries out an act and returns the effects that came true. The episode's odds replace those of the action.
    pub fn resolve(&mut self, act: &Event) -> Vec<Fact> {
        let domain = &self.episode.domain;
        // A precondition may rest on what only the doer knows, so one that fails here does not stop the act.
        let plausible = || {
            domain.describing(act).find(|(operator, bindings)| {
                !domain.operators[*operator].preconditions.iter().any(|condition| condition.is_broken(bindings))
            })
        };
        let effects = self.episode.staged(act, |staging| staging.effects.as_ref()).or_else(|| {
            let (operator, bindings) = domain.applicable(act, &self.state).or_else(plausible)?;
            Some((&domain.operators[operator].effects, bindings))
        });
        let mut facts = Vec::new();
        if let Some((effects, bindings)) = effects {
            let come_true = effects.iter().filter(|effect| self.outcomes.f64() < effect.probability);
            facts.extend(come_true.flat_map(|effect| effect.facts(&bindings)));
        }
        self.state.remember(Memory::Acts, act);
        for fact in &facts {
            self.state.set(fact);
        }
        facts
    }

    /// A sentence for a speech act, never the same one twice running if there is a choice.
    pub fn word(&mut self, act: &Event) -> Option<String> {
        let (template, mut lines) = self.episode.language.lines(act)?;
        let line = match self.said.get(&template) {
            Some(last) if lines.len() > 1 => (last + self.wording.u32(1..lines.len() as u32) as usize) % lines.len(),
            _ => self.wording.u32(..lines.len() as u32) as usize,
        };
        self.said.insert(template, line);
        Some(lines.swap_remove(line))
    }
}
