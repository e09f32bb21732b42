//! Tests on the context, such as `f >= 0.8` and `task.focus == task.critical`.

use std::cmp::Ordering;

use pml_schema::read_number;

use super::{Context, Past};

/// False if a fact in it has not been given.
#[derive(Clone, Debug)]
pub(crate) struct Test {
    pub text: String,
    left: Term,
    /// The outcomes of the comparison that pass.
    passes: &'static [Ordering],
    right: Term,
}

#[derive(Clone, Debug)]
enum Term {
    Number(f64),
    Word(String),
    Fact(String),
    Variable(Reading),
}

type Reading = for<'a> fn(&Context<'a>, &'a Past) -> Value<'a>;

#[derive(Clone, Copy)]
enum Value<'a> {
    Number(f64),
    Word(&'a str),
}

/// What a variable can be. Without any words, a number.
struct Variable(&'static str, &'static [&'static str], Reading);

const ANY_WORD: &[&str] = &[""];
const VARIABLES: [Variable; 11] = [
    Variable("f", &[], |context, _| Value::Number(context.idle_share)),
    Variable("roam", &[], |context, _| Value::Number(context.roam)),
    Variable("pointed", &[], |context, _| Value::Number(context.pointed_ms)),
    Variable("rested", &[], |_, past| Value::Number(past.rested_ms)),
    Variable("settled", &[], |_, past| Value::Number(past.settled_ms)),
    Variable("played", &[], |_, past| Value::Number(f64::from(past.played))),
    Variable("previous", ANY_WORD, |_, past| Value::Word(&past.previous)),
    Variable("position", ANY_WORD, |_, past| Value::Word(&past.state.position)),
    Variable("orientation", &["standing", "sitting", "lying"], |_, past| Value::Word(past.state.orientation.as_str())),
    Variable("state", &["NCA", "CF"], |context, _| Value::Word(context.state.as_str())),
    Variable("listening", &["true", "false"], |it, _| Value::Word(if it.is_listening { "true" } else { "false" })),
];
/// Other facts have a dot in their names, or are written as `fact.NAME`.
const PLAIN_FACTS: [&str; 3] = ["user", "pointer", "selection"];

const OPERATORS: [(&str, &[Ordering]); 6] = [
    ("==", &[Ordering::Equal]),
    ("!=", &[Ordering::Less, Ordering::Greater]),
    ("<=", &[Ordering::Less, Ordering::Equal]),
    (">=", &[Ordering::Greater, Ordering::Equal]),
    ("<", &[Ordering::Less]),
    (">", &[Ordering::Greater]),
];

/// With a decimal point or comma, or as a fraction.
pub(crate) fn number(text: &str) -> Option<f64> {
    let fraction = |(over, under)| Some(read_number(over)? / read_number(under)?);
    let number = text.split_once('/').map_or_else(|| read_number(text), fraction);
    number.filter(|number| number.is_finite())
}

impl Test {
    pub fn parse(text: &str) -> Result<Test, String> {
        let split = OPERATORS.iter().find_map(|(sign, passes)| Some((text.split_once(sign)?, *passes)));
        let sides = split.map(|((left, right), passes)| (left.trim(), passes, right.trim()));
        let is_sound = |side: &str| !side.is_empty() && !side.contains(['=', '<', '>', '&', '|']);
        let Some((name, passes, value)) = sides.filter(|(left, _, right)| is_sound(left) && is_sound(right)) else {
            return Err(format!("`{text}` is not a name, one of == != < <= > >=, and a value"));
        };
        let fact = |name: &str| Term::Fact(name.strip_prefix("fact.").unwrap_or(name).into());
        let right = match number(value) {
            Some(number) => Term::Number(number),
            None if value.contains('.') && !value.contains(' ') => fact(value),
            None => Term::Word(value.into()),
        };
        let left = match (VARIABLES.iter().find(|variable| variable.0 == name), &right) {
            (Some(Variable(_, [], _)), Term::Word(_)) => {
                return Err(format!("`{name}` is a number, and `{value}` is not"));
            }
            (Some(Variable(_, words @ [_, _, ..], _)), _) if !words.iter().any(|it| it.eq_ignore_ascii_case(value)) => {
                return Err(format!("`{name}` is never `{value}`, but one of: {}", words.join(", ")));
            }
            (Some(variable), _) => Term::Variable(variable.2),
            (None, _) if name.contains('.') || PLAIN_FACTS.contains(&name) => fact(name),
            (None, _) => {
                let known: Vec<&str> = VARIABLES.iter().map(|variable| variable.0).chain(PLAIN_FACTS).collect();
                return Err(format!("`{name}` is none of {}; for a fact write `fact.{name}`", known.join(", ")));
            }
        };
        Ok(Test { text: text.trim().into(), left, passes, right })
    }

    pub(super) fn holds(&self, context: &Context, past: &Past) -> bool {
        let ordering = match (self.left.value(context, past), self.right.value(context, past)) {
            (Some(Value::Number(left)), Some(Value::Number(right))) => left.total_cmp(&right),
            (Some(Value::Word(left)), Some(Value::Word(right))) if left.eq_ignore_ascii_case(right) => Ordering::Equal,
            // Words have no order, so they are only unequal.
            (Some(_), Some(_)) => return self.passes == [Ordering::Less, Ordering::Greater],
            _ => return false,
        };
        self.passes.contains(&ordering)
    }
}

impl Term {
    fn value<'a>(&'a self, context: &Context<'a>, past: &'a Past) -> Option<Value<'a>> {
        Some(match self {
            Term::Number(number) => Value::Number(*number),
            Term::Word(word) => Value::Word(word),
            Term::Variable(reading) => reading(context, past),
            Term::Fact(name) => {
                let text = context.facts.get(name)?;
                number(text).map_or(Value::Word(text), Value::Number)
            }
        })
    }
}
