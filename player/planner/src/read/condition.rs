//! Conditions and effects.

use pml_schema::xml::Element;

use super::{Reader, children};
use crate::condition::{Condition, Relation};
use crate::domain::Effect;
use crate::term::{Term, Word, parse_name};

const CONDITIONS: [&str; 7] =
    ["Property", "Predicate", "RecentEvent", "NewEvent", "PastEvent", "EmotionCondition", "MoodCondition"];

impl Reader<'_> {
    /// The conditions in each `list` child, sorted by rank.
    pub(super) fn conditions(&mut self, parent: &Element, lists: &[&str]) -> Vec<Condition> {
        let mut conditions = Vec::new();
        for list in parent.elements().filter(|child| lists.iter().any(|list| child.is(list))) {
            self.expect(list, &[], &CONDITIONS);
            conditions.extend(list.elements().filter_map(|element| self.condition(element)));
        }
        conditions.sort_by_key(Condition::rank);
        conditions
    }

    fn condition(&mut self, element: &Element) -> Option<Condition> {
        if element.is("Property") {
            self.property(element)
        } else if element.is("Predicate") {
            self.expect(element, &["name", "positive"], &[]);
            let relation = if self.flag(element, "positive", true) { Relation::Equal } else { Relation::Unequal };
            let name = self.required(element, "name").and_then(|name| self.parsed(name, parse_name))?;
            Some(Condition::Property { name, relation, value: vec![Term::Word(Word::new("True"))], indirect: false })
        } else if element.is("MoodCondition") {
            self.expect(element, &["operator", "value"], &[]);
            self.required(element, "value")?;
            let value = Term::Word(Word::new(&self.number(element, "value", -10.0..=10.0)?.to_string()));
            Some(Condition::Mood { relation: self.relation(element), value })
        } else if element.is("RecentEvent") || element.is("NewEvent") || element.is("PastEvent") {
            let (pattern, occurred) = (self.event(element, &["occurred"]), self.flag(element, "occurred", true));
            Some(Condition::Event { pattern, occurred, recent: !element.is("PastEvent") })
        } else if element.is("EmotionCondition") {
            self.expect(element, &["emotion", "min-intensity", "active", "target"], &[]);
            Some(Condition::Emotion {
                least: self.number(element, "min-intensity", 0.0..=10.0).unwrap_or(0.0),
                target: self.term(element, "target").unwrap_or(Term::Any),
                active: self.flag(element, "active", true),
                emotion: self.emotion(element, "emotion")?,
            })
        } else {
            None
        }
    }

    fn relation(&mut self, element: &Element) -> Relation {
        let Some(written) = element.attribute("operator") else { return Relation::Equal };
        let found = Relation::SPELLINGS.iter().find(|(text, _)| text.eq_ignore_ascii_case(&written.value));
        if found.is_none() {
            self.unknown(written.value_at, "operator", &written.value, Relation::SPELLINGS.map(|it| it.0));
        }
        found.map_or(Relation::Equal, |(_, relation)| *relation)
    }

    fn property(&mut self, element: &Element) -> Option<Condition> {
        self.expect(element, &["name", "operator", "value"], &[]);
        let relation = self.relation(element);
        // Brackets make a name a property, except in a literal such as `#EVENT(a,b)`.
        let [left, right] = ["name", "value"].map(|side| {
            let attribute = self.required(element, side)?;
            let is_property = attribute.value.contains('(') && !attribute.value.starts_with('#');
            Some((self.parsed(attribute, parse_name)?, is_property))
        });
        Some(match (left?, right?) {
            ((name, true), (value, indirect)) => Condition::Property { name, relation, value, indirect },
            ((value, false), (name, true)) => {
                Condition::Property { name, relation: relation.mirrored(), value, indirect: false }
            }
            ((left, _), (right, _)) => match (&left[..], &right[..]) {
                ([left], [right]) => Condition::Constraint { left: left.clone(), relation, right: right.clone() },
                _ => {
                    self.error(element.at, "a `#` literal can only be compared with a property");
                    return None;
                }
            },
        })
    }

    /// A `<Property>` that gives a name its value.
    pub(super) fn assignment(&mut self, element: &Element) -> Option<(Vec<Term>, Vec<Term>)> {
        match self.property(element)? {
            Condition::Property { name, relation: Relation::Equal, value, indirect: false } => Some((name, value)),
            _ => {
                self.error(
                    element.at,
                    "here a <Property> must set a name such as `John(hurt)` to a plain value with `=`",
                );
                None
            }
        }
    }

    /// Those in each `<Effects>` child.
    pub(super) fn effects(&mut self, parent: &Element, bound: &[&Term]) -> Vec<Effect> {
        children(parent, "Effects").flat_map(|list| self.effect_list(list, bound)).collect()
    }

    /// Warns of a variable that is not among the `bound` terms, since such a change is never made.
    pub(super) fn effect_list(&mut self, list: &Element, bound: &[&Term]) -> Vec<Effect> {
        self.expect(list, &[], &["Effect"]);
        let mut effects = Vec::new();
        for effect in children(list, "Effect") {
            self.expect(effect, &["probability"], &["Property"]);
            let changes: Vec<_> = children(effect, "Property").filter_map(|change| self.assignment(change)).collect();
            let mut terms = changes.iter().flat_map(|(name, value)| name.iter().chain(value));
            let me = Term::variable("SELF");
            if let Some(open) = terms.find(|term| term.word().is_none() && **term != me && !bound.contains(term)) {
                self.warn(effect.at, format!("nothing binds `{open}`, so this effect cannot come about"));
            }
            effects.push(Effect { probability: self.number(effect, "probability", 0.0..=1.0).unwrap_or(1.0), changes });
        }
        effects
    }
}
