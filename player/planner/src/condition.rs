//! What goals, actions and tendencies ask of the world.

use std::fmt;

use pml_schema::affect::Emotion;

use crate::event::show_act;
use crate::term::{Bindings, Scope, Term, scoped, show};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Relation {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Relation {
    pub(crate) const SPELLINGS: [(&str, Self); 10] = [
        ("=", Self::Equal),
        ("!=", Self::Unequal),
        ("<", Self::Less),
        ("<=", Self::AtMost),
        (">", Self::Greater),
        (">=", Self::AtLeast),
        ("LesserThan", Self::Less),
        ("LesserEqual", Self::AtMost),
        ("GreaterThan", Self::Greater),
        ("GreaterEqual", Self::AtLeast),
    ];

    /// The same relation with its sides exchanged.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::Greater => Self::Less,
            Self::AtMost => Self::AtLeast,
            Self::AtLeast => Self::AtMost,
            Self::Equal | Self::Unequal => self,
        }
    }

    /// The bindings under which the relation is certain. Only equality binds anything.
    pub fn test(self, left: &[Term], right: &[Term], bindings: &Bindings) -> Option<Bindings> {
        let number = |side: &[Term]| match side {
            [term] => bindings.resolve(term).word()?.number(),
            _ => None,
        };
        let holds = match self {
            Self::Equal => return bindings.unified(left, right),
            Self::Unequal => bindings.unified(left, right).is_none(),
            Self::Less => number(left)? < number(right)?,
            Self::AtMost => number(left)? <= number(right)?,
            Self::Greater => number(left)? > number(right)?,
            Self::AtLeast => number(left)? >= number(right)?,
        };
        holds.then(|| bindings.clone())
    }

    /// Whether no further binding could make it hold.
    pub(crate) fn is_refuted(self, left: &[Term], right: &[Term], bindings: &Bindings) -> bool {
        match self {
            Self::Equal => bindings.unified(left, right).is_none(),
            Self::Unequal => bindings.apply(left) == bindings.apply(right),
            _ => bindings.ground(&[left, right].concat()).is_some() && self.test(left, right, bindings).is_none(),
        }
    }
}

impl fmt::Display for Relation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(Self::SPELLINGS.iter().find(|(_, relation)| relation == self).map_or("", |(text, _)| text))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Condition {
    /// `indirect`: the value names another property.
    Property {
        name: Vec<Term>,
        relation: Relation,
        value: Vec<Term>,
        indirect: bool,
    },
    /// Between two terms, as in `[target] != [AGENT]`. No action can change it.
    Constraint {
        left: Term,
        relation: Relation,
        right: Term,
    },
    Event {
        pattern: Vec<Term>,
        occurred: bool,
        recent: bool,
    },
    Emotion {
        emotion: Emotion,
        least: f64,
        target: Term,
        active: bool,
    },
    Mood {
        relation: Relation,
        value: Term,
    },
}

impl Condition {
    pub(crate) fn scoped(&self, scope: Scope) -> Self {
        let mut copy = self.clone();
        match &mut copy {
            Self::Property { name, value, .. } => (*name, *value) = (scoped(name, scope), scoped(value, scope)),
            Self::Constraint { left, right, .. } => (*left, *right) = (left.scoped(scope), right.scoped(scope)),
            Self::Event { pattern, .. } => *pattern = scoped(pattern, scope),
            Self::Emotion { target, .. } => *target = target.scoped(scope),
            Self::Mood { .. } => {}
        }
        copy
    }

    pub fn terms(&self) -> Vec<&Term> {
        match self {
            Self::Property { name, value, .. } => name.iter().chain(value).collect(),
            Self::Constraint { left, right, .. } => vec![left, right],
            Self::Event { pattern, .. } => pattern.iter().collect(),
            Self::Emotion { target, .. } => vec![target],
            Self::Mood { .. } => Vec::new(),
        }
    }

    pub(crate) fn is_bound(&self, bindings: &Bindings) -> bool {
        self.terms().into_iter().all(|term| !bindings.resolve(term).is_variable())
    }

    /// The order of testing: what binds variables comes before what only rules values out.
    pub fn rank(&self) -> u8 {
        match self {
            Self::Event { occurred: true, .. } | Self::Constraint { relation: Relation::Equal, .. } => 0,
            // `= False` is also true of what is unknown, which cannot be listed.
            Self::Property { relation: Relation::Equal, value, indirect: false, .. }
                if !value[0].word().is_some_and(|word| word.is("False")) =>
            {
                1
            }
            Self::Emotion { active: true, .. } => 2,
            Self::Property { .. } => 3,
            _ => 4,
        }
    }

    /// Whether this is a constraint that can no longer hold.
    pub(crate) fn is_broken(&self, bindings: &Bindings) -> bool {
        use std::slice::from_ref;
        matches!(self, Self::Constraint { left, relation, right }
            if relation.is_refuted(from_ref(left), from_ref(right), bindings))
    }

    pub fn show(&self, bindings: &Bindings) -> String {
        let not = |positive: &bool| if *positive { "" } else { "not " };
        match self {
            Self::Property { name, relation, value, .. } => {
                format!("{} {relation} {}", show(&bindings.apply(name)), show(&bindings.apply(value)))
            }
            Self::Constraint { left, relation, right } => {
                format!("{} {relation} {}", bindings.resolve(left), bindings.resolve(right))
            }
            Self::Event { pattern, occurred, .. } => format!("{}{}", not(occurred), show_act(&bindings.apply(pattern))),
            Self::Emotion { emotion, least, active, .. } => format!("{}{emotion} >= {least}", not(active)),
            Self::Mood { relation, value } => format!("mood {relation} {value}"),
        }
    }
}
