//! A personality, and the reactive layer that it defines: appraisal rules and action tendencies.

use pml_schema::affect::Emotion;

use crate::beliefs::Beliefs;
use crate::condition::Condition;
use crate::event::Event;
use crate::feelings::{Appraisal, Disposition, Feeling};
use crate::term::{Bindings, Term, Word};

/// Two emotions of one cause, and the third that they make.
pub(crate) const COMPOUNDS: [(Emotion, Emotion, Emotion); 4] = [
    (Emotion::Joy, Emotion::Pride, Emotion::Gratification),
    (Emotion::Joy, Emotion::Admiration, Emotion::Gratitude),
    (Emotion::Distress, Emotion::Shame, Emotion::Remorse),
    (Emotion::Distress, Emotion::Reproach, Emotion::Anger),
];

/// The action that makes its subject appraise its target.
pub(crate) const LOOK_AT: &str = "look-at";

#[derive(Clone, Debug, Default)]
pub(crate) struct Role {
    pub dispositions: Vec<Disposition>,
    pub concerns: Vec<Concern>,
    /// `Like` or `Respect`, the target, the value.
    pub relations: Vec<[Word; 3]>,
    pub reactions: Vec<Reaction>,
    pub tendencies: Vec<Tendency>,
}

/// What a goal is worth to a character.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Importance {
    pub success: f64,
    pub failure: f64,
}

/// A goal as one character holds it.
#[derive(Clone, Debug)]
pub(crate) struct Concern {
    /// As the role writes it, which may fix some arguments.
    pub name: Vec<Term>,
    /// Its definitions in the domain: several if the library repeats the name.
    pub goals: Vec<usize>,
    pub importance: Importance,
}

impl Concern {
    pub fn is(&self, goal: &str) -> bool {
        self.name[0].word().is_some_and(|name| name.is(goal))
    }

    /// Mental disengagement.
    pub(crate) fn disengage(&mut self) {
        self.importance.failure = (self.importance.failure - 0.5).max(0.0);
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Reaction {
    pub pattern: Vec<Term>,
    pub desirability: f64,
    pub for_other: f64,
    pub praiseworthiness: f64,
    pub other: Option<Term>,
}

#[derive(Clone, Debug)]
pub(crate) struct Tendency {
    /// `[SELF]`, the action, its arguments.
    pub act: Vec<Term>,
    pub preconditions: Vec<Condition>,
    pub emotion: Emotion,
    pub least: f64,
    pub cause: Vec<Term>,
}

/// Adds `[Subject]`, `[Action]`, `[Target]`, `[P1]` and so on.
fn with_fields(bindings: Bindings, event: &Event) -> Bindings {
    let names = ["Subject", "Action", "Target"].map(String::from).into_iter().chain((1..).map(|n| format!("P{n}")));
    let fields = event.terms.iter().filter_map(Term::word).zip(names);
    fields.fold(bindings, |bindings, (word, name)| bindings.with(&name, word))
}

/// The positions of the fields that are no wildcards.
fn literals(pattern: &[Term], own: &Bindings) -> Vec<usize> {
    (0..pattern.len()).filter(|&index| own.resolve(&pattern[index]).word().is_some()).collect()
}

impl Role {
    /// The simple emotions that an event may raise in the character `me`.
    pub fn appraise(&self, me: &Word, event: &Event, beliefs: &Beliefs) -> Vec<Appraisal> {
        use Emotion::*;
        let mut appraisals = Vec::new();
        let mut add = |sign: f64, [positive, negative]: [Emotion; 2], potential: f64, target: Option<&Word>| {
            if sign != 0.0 {
                let emotion = if sign > 0.0 { positive } else { negative };
                appraisals.push(Appraisal { emotion, potential, cause: event.clone(), target: target.cloned() });
            }
        };
        let (subject, target) = (event.word(0), event.word(2));
        let mine = subject == Some(me);
        if let Some(seen) = target.filter(|_| mine && event.action().eq_ignore_ascii_case(LOOK_AT)) {
            let (like, _) = beliefs.value(&[Word::new("Like"), me.clone(), seen.clone()]);
            let like = like[0].word().and_then(Word::number).unwrap_or(0.0);
            add(like, [Love, Hate], 0.7 * like.abs(), target);
        }
        let own = Bindings::of(me);
        let matching = self.reactions.iter().filter_map(|rule| Some((rule, own.matched(&rule.pattern, &event.terms)?)));
        // Reversed, so that of equally specific rules the first wins.
        let chosen = matching.rev().max_by_key(|(rule, _)| {
            literals(&rule.pattern, &own).into_iter().map(std::cmp::Reverse).collect::<Vec<_>>()
        });
        if let Some((rule, bindings)) = chosen {
            let (d, o, w) = (rule.desirability, rule.for_other, rule.praiseworthiness);
            let bindings = with_fields(bindings, event);
            let named = rule.other.as_ref().and_then(|other| bindings.resolve(other).word());
            let other = named.or(target.filter(|target| *target != me)).or(subject);
            add(d, [Joy, Distress], d.abs(), None);
            add(w, if mine { [Pride, Shame] } else { [Admiration, Reproach] }, w.abs(), subject);
            add(o, if d >= 0.0 { [HappyFor, Gloating] } else { [Resentment, Pity] }, (d.abs() + o.abs()) / 2.0, other);
        }
        appraisals
    }

    /// The strongest urge among the acts that `possible` allows, with the feeling behind it.
    pub fn urge(&self, me: &Word, beliefs: &Beliefs, possible: impl Fn(&Event) -> bool) -> Option<(Event, Feeling)> {
        let own = Bindings::of(me);
        let mut best: Option<((f64, usize), Event, &Feeling)> = None;
        for tendency in &self.tendencies {
            let elicits = |felt: &&Feeling| felt.emotion == tendency.emotion && felt.intensity >= tendency.least;
            for feeling in beliefs.feelings.iter().filter(elicits) {
                let Some(bindings) = own.matched(&tendency.cause, &feeling.cause.terms) else { continue };
                let rank = (feeling.intensity, literals(&tendency.cause, &own).len() + tendency.preconditions.len());
                if best.as_ref().is_some_and(|(top, ..)| rank <= *top) {
                    continue;
                }
                let solutions = beliefs.solve(&tendency.preconditions, &with_fields(bindings, &feeling.cause));
                let mut acts = solutions.iter().filter_map(|found| Event::ground(&tendency.act, &found.bindings));
                if let Some(act) = acts.find(&possible) {
                    best = Some((rank, act, feeling));
                }
            }
        }
        best.map(|(_, act, feeling)| (act, feeling.clone()))
    }
}
