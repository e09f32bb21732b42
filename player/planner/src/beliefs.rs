//! What a character knows, remembers and feels, and which conditions that makes true.

use std::collections::{BTreeMap, VecDeque};
use std::slice::from_ref;

use crate::condition::Condition;
use crate::event::{Event, Fact};
use crate::feelings::Feelings;
use crate::term::{Bindings, Term, Word, terms};

/// Records in a short-term memory.
const RECENT: usize = 10;
/// Solutions kept while a conjunction is solved, so that loose conditions cannot exhaust memory.
const MOST_SOLUTIONS: usize = 1000;

/// Counts changes, to tell which of two came later.
pub(crate) type Stamp = u64;

#[derive(Clone, Debug)]
pub(crate) struct Solution {
    pub bindings: Bindings,
    /// Of the newest evidence that it rests on.
    pub stamp: Stamp,
}

/// The two short-term memories. They are apart so that brooding over goals does not push out what was seen.
#[derive(Clone, Copy)]
pub(crate) enum Memory {
    Acts,
    Goals,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Beliefs {
    facts: BTreeMap<Vec<Word>, (Vec<Term>, Stamp)>,
    recent: [VecDeque<(Event, Stamp)>; 2],
    /// Each distinct event once.
    past: Vec<(Event, Stamp)>,
    stamp: Stamp,
    pub feelings: Feelings,
}

impl Beliefs {
    pub(crate) fn next_stamp(&mut self) -> Stamp {
        self.stamp += 1;
        self.stamp
    }

    /// Keeps only the long-term memory.
    pub(crate) fn start_afresh(&mut self, feelings: Feelings) {
        (self.facts, self.recent) = Default::default();
        self.feelings = feelings;
    }

    /// Returns whether the value changed.
    pub fn set(&mut self, fact: &Fact) -> bool {
        let ((old, since), value) = (self.value(&fact.name), terms(&fact.value));
        let changed = old != value;
        let stamp = if changed { self.next_stamp() } else { since };
        self.facts.insert(fact.name.clone(), (value, stamp));
        changed
    }

    pub fn has(&self, fact: &Fact) -> bool {
        self.value(&fact.name).0 == terms(&fact.value)
    }

    /// An unknown property is `False`.
    pub fn value(&self, name: &[Word]) -> (Vec<Term>, Stamp) {
        self.facts.get(name).cloned().unwrap_or_else(|| (vec![Term::Word(Word::new("False"))], 0))
    }

    pub fn remember(&mut self, memory: Memory, event: &Event) {
        let record = (event.clone(), self.next_stamp());
        self.past.retain(|(old, _)| old != event);
        self.past.push(record.clone());
        let recent = &mut self.recent[memory as usize];
        recent.push_front(record);
        recent.truncate(RECENT);
    }

    /// Each way in which all the conditions hold. They must be sorted by [`Condition::rank`].
    pub fn solve(&self, conditions: &[Condition], bindings: &Bindings) -> Vec<Solution> {
        let mut solutions = vec![Solution { bindings: bindings.clone(), stamp: 0 }];
        for condition in conditions {
            let extend = |old: &Solution| {
                let stamp = old.stamp;
                let ways = self.ways(condition, &old.bindings).into_iter();
                ways.map(move |new| Solution { stamp: new.stamp.max(stamp), ..new })
            };
            solutions = solutions.iter().flat_map(extend).take(MOST_SOLUTIONS).collect();
        }
        solutions
    }

    pub fn holds(&self, condition: &Condition, bindings: &Bindings) -> bool {
        !self.ways(condition, bindings).is_empty()
    }

    pub fn ways(&self, condition: &Condition, bindings: &Bindings) -> Vec<Solution> {
        let solution = |found: Option<Bindings>, stamp| found.map(|bindings| Solution { bindings, stamp });
        let signed = |found: Vec<Solution>, positive: bool| match positive {
            true => found,
            false => Vec::from_iter(solution(found.is_empty().then(|| bindings.clone()), 0)),
        };
        match condition {
            Condition::Property { name, relation, value, indirect } => {
                let mut found = Vec::new();
                for (actual, left) in self.look_up(name, bindings) {
                    if *indirect {
                        found.extend(self.look_up(value, &left.bindings).into_iter().filter_map(|(wanted, right)| {
                            solution(relation.test(&actual, &wanted, &right.bindings), left.stamp.max(right.stamp))
                        }));
                    } else {
                        found.extend(solution(relation.test(&actual, value, &left.bindings), left.stamp));
                    }
                }
                found
            }
            Condition::Constraint { left, relation, right } => {
                Vec::from_iter(solution(relation.test(from_ref(left), from_ref(right), bindings), 0))
            }
            Condition::Mood { relation, value } => {
                let mood = Term::Word(Word::new(&self.feelings.mood().to_string()));
                Vec::from_iter(solution(relation.test(&[mood], from_ref(value), bindings), 0))
            }
            Condition::Event { pattern, occurred, recent } => {
                let test = |(event, stamp): &(Event, Stamp)| solution(bindings.matched(pattern, &event.terms), *stamp);
                let found = match recent {
                    true => self.recent.iter().flatten().filter_map(test).collect(),
                    false => self.past.iter().rev().filter_map(test).collect(),
                };
                signed(found, *occurred)
            }
            Condition::Emotion { emotion, least, target, active } => {
                let felt = self.feelings.iter().filter(|felt| felt.emotion == *emotion && felt.intensity >= *least);
                let found = felt.filter_map(|felt| match (&felt.target, target) {
                    (_, Term::Any) => solution(Some(bindings.clone()), felt.stamp),
                    (at, _) => solution(bindings.unified(from_ref(target), &terms(at.as_slice())), felt.stamp),
                });
                signed(found.collect(), *active)
            }
        }
    }

    /// The value of each property that a name may mean.
    fn look_up(&self, name: &[Term], bindings: &Bindings) -> Vec<(Vec<Term>, Solution)> {
        if let Some(name) = bindings.ground(name) {
            let (value, stamp) = self.value(&name);
            return vec![(value, Solution { bindings: bindings.clone(), stamp })];
        }
        let name = bindings.apply(name);
        let may_fit = |known: &[Word]| name.iter().zip(known).all(|(term, word)| term.word().is_none_or(|w| w == word));
        let candidates = self.facts.iter().filter(|(known, _)| may_fit(known));
        candidates
            .filter_map(|(known, (value, stamp))| {
                Some((value.clone(), Solution { bindings: bindings.unified(&name, &terms(known))?, stamp: *stamp }))
            })
            .collect()
    }
}
