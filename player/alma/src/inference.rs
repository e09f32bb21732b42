//! From conditions to emotions: the simple ones, the outcomes of prospects, and compounds.

use pml_schema::affect::Emotion::*;
use pml_schema::affect::{Agency, Computation, Condition, Emotion};

use crate::Fading;
use crate::bias::Bias;
use crate::memory::{Cause, Instance, Memory};

/// Each compound and its parts, in the order in which they are tried.
const COMPOUNDS: [(Emotion, [Emotion; 2]); 6] = [
    (Gratification, [Joy, Pride]),
    (Gratitude, [Joy, Admiration]),
    (Remorse, [Distress, Shame]),
    (Anger, [Distress, Reproach]),
    (Love, [Liking, Admiration]),
    (Hate, [Disliking, Reproach]),
];

pub(super) struct Inference<'a> {
    pub computation: &'a Computation,
    pub bias: &'a Bias<'a>,
    pub elicitor: &'a str,
    pub cause: Cause,
}

impl Inference<'_> {
    /// Adds one record to `memory`. `intensity` scales every condition.
    pub fn run(&self, conditions: &[Condition], intensity: f64, memory: &mut Memory) {
        let mut elicited = Vec::new();
        for &condition in conditions {
            let raw = raw_emotions(condition, intensity, |prospect| memory.resolve(prospect, self.elicitor));
            elicited.extend(raw.into_iter().filter_map(|(emotion, raw)| self.elicit(emotion, raw)));
        }
        self.compound(&mut elicited, memory);
        memory.add(self.elicitor, elicited, self.bias);
    }

    /// Adds a record with an emotion that has been appraised elsewhere. An outcome ends its elicitor's prospects.
    pub fn adopt(&self, emotion: Emotion, intensity: f64, memory: &mut Memory) {
        if matches!(emotion, Satisfaction | Disappointment | Relief | FearsConfirmed) {
            memory.resolve(Hope, self.elicitor);
            memory.resolve(Fear, self.elicitor);
        }
        memory.add(self.elicitor, Vec::from_iter(self.elicit(emotion, intensity)), self.bias);
    }

    fn elicit(&self, emotion: Emotion, raw: f64) -> Option<Instance> {
        let fading = Fading::new(self.bias.adjust(emotion, raw), self.bias.baseline(emotion));
        self.is_used(emotion).then(|| Instance::new(emotion, fading, self.cause))
    }

    fn is_used(&self, emotion: Emotion) -> bool {
        !self.computation.unused_emotions.contains(&emotion)
    }

    /// A new part may feed two compounds; a queued one is used up by the first.
    fn compound(&self, elicited: &mut Vec<Instance>, memory: &mut Memory) {
        let (mut compounds, mut used) = (Vec::new(), Vec::new());
        for (compound, parts) in COMPOUNDS.into_iter().filter(|(compound, _)| self.is_used(*compound)) {
            let new = parts.map(|part| {
                elicited.iter().filter(|it| it.emotion == part).map(|it| it.fading.intensity()).reduce(f64::max)
            });
            let mut queued = |part| memory.take_partner(part, self.elicitor).map(|it| it.fading.intensity());
            let both = match new {
                [None, None] => None,
                [first, second] => first.or_else(|| queued(parts[0])).zip(second.or_else(|| queued(parts[1]))),
            };
            if let Some((first, second)) = both {
                compounds.extend(self.elicit(compound, first.max(second)));
                used.extend(parts);
            }
        }
        elicited.retain(|instance| !used.contains(&instance.emotion));
        elicited.extend(compounds);
    }
}

/// What a condition elicits, and how strongly before any bias. `resolve` ends a prospect and gives its intensity.
fn raw_emotions(
    condition: Condition,
    intensity: f64,
    mut resolve: impl FnMut(Emotion) -> Option<f64>,
) -> Vec<(Emotion, f64)> {
    let by_sign = |value: f64, positive, negative| if value >= 0.0 { positive } else { negative };
    let (emotion, strength) = match condition {
        Condition::Event { desirability } => (by_sign(desirability, Joy, Distress), desirability.abs()),
        Condition::EventForOther { desirability, liking } => (
            by_sign(desirability, by_sign(liking, HappyFor, Resentment), by_sign(liking, Pity, Gloating)),
            desirability.abs().max(liking.abs()),
        ),
        Condition::Prospect { desirability, likelihood } => {
            (by_sign(desirability, Hope, Fear), desirability.abs().max(likelihood.abs()))
        }
        Condition::Action { praiseworthiness, agency: Agency::Own } => {
            (by_sign(praiseworthiness, Pride, Shame), praiseworthiness.abs())
        }
        Condition::Action { praiseworthiness, agency: Agency::Other } => {
            (by_sign(praiseworthiness, Admiration, Reproach), praiseworthiness.abs())
        }
        Condition::Thing { appealingness } => (by_sign(appealingness, Liking, Disliking), appealingness.abs()),
        Condition::Realization(truth) => {
            let outcomes =
                [(Hope, by_sign(truth, Satisfaction, Disappointment)), (Fear, by_sign(truth, FearsConfirmed, Relief))];
            let outcome = |(prospect, outcome)| Some((outcome, resolve(prospect)?.max(truth.abs() * intensity)));
            return outcomes.into_iter().filter_map(outcome).collect();
        }
    };
    vec![(emotion, strength * intensity)]
}
