//! What happens and what is so: all that a mind is told.

use std::fmt;

use pml_schema::Diagnostic;

use crate::term::{Bindings, Term, Word, parse_name, show, terms};

/// Someone did something. Letter case does not matter in comparisons.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    /// Subject, action, then any target and parameters: all words.
    pub(crate) terms: Vec<Term>,
}

impl Event {
    /// `act` is written as in an actions file, without variables: `Event::new("Luke", "push(John)")`.
    pub fn new(subject: &str, act: &str) -> Result<Self, Diagnostic> {
        match &words(subject)?[..] {
            [subject] => Ok(Self::of(subject, &words(act)?)),
            _ => Err(Diagnostic::unplaced(format!("the subject `{subject}` is not one word"))),
        }
    }

    pub(crate) fn of(subject: &Word, act: &[Word]) -> Self {
        Self { terms: [vec![Term::Word(subject.clone())], terms(act)].concat() }
    }

    pub(crate) fn ground(pattern: &[Term], bindings: &Bindings) -> Option<Self> {
        bindings.ground(pattern).map(|words| Self { terms: terms(&words) })
    }

    pub(crate) fn word(&self, index: usize) -> Option<&Word> {
        self.terms.get(index)?.word()
    }

    pub fn subject(&self) -> &str {
        self.word(0).map_or("", Word::as_str)
    }

    pub fn action(&self) -> &str {
        self.word(1).map_or("", Word::as_str)
    }

    pub fn target(&self) -> Option<&str> {
        self.word(2).map(Word::as_str)
    }

    pub fn parameters(&self) -> impl Iterator<Item = &str> {
        self.terms.iter().skip(3).filter_map(Term::word).map(Word::as_str)
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&show_act(&self.terms))
    }
}

/// `Luke push(John)`.
pub(crate) fn show_act(act: &[Term]) -> String {
    act.split_first().map_or_else(String::new, |(subject, rest)| format!("{subject} {}", show(rest)))
}

/// A property and its value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fact {
    pub(crate) name: Vec<Word>,
    pub(crate) value: Vec<Word>,
}

impl Fact {
    /// `Fact::new("John(hurt)", "True")`.
    pub fn new(name: &str, value: &str) -> Result<Self, Diagnostic> {
        Ok(Self { name: words(name)?, value: words(value)? })
    }
}

impl fmt::Display for Fact {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} = {}", show(&self.name), show(&self.value))
    }
}

fn words(text: &str) -> Result<Vec<Word>, Diagnostic> {
    parse_name(text)
        .and_then(|name| Bindings::default().ground(&name).ok_or("it has a variable or `*`".into()))
        .map_err(|cause| Diagnostic::unplaced(format!("cannot read `{text}`: {cause}")))
}
