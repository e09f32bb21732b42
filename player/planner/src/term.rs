//! Words, variables and their unification. Terms are flat: a variable stands for one word.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

/// A word that keeps its spelling but compares in any ASCII letter case, as `user` and `User` must.
#[derive(Clone, Debug)]
pub(crate) struct Word(Arc<str>);

impl Word {
    pub fn new(text: &str) -> Self {
        let word = Self(text.trim().into());
        // One spelling for each number, so that `1.0` equals `1`.
        word.number().map_or(word, |number| Self((number + 0.0).to_string().into()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is(&self, text: &str) -> bool {
        self.0.eq_ignore_ascii_case(text)
    }

    pub fn number(&self) -> Option<f64> {
        self.0.parse().ok().filter(|number: &f64| number.is_finite())
    }
}

impl PartialEq for Word {
    fn eq(&self, other: &Self) -> bool {
        self.is(&other.0)
    }
}

impl Eq for Word {}

impl Ord for Word {
    fn cmp(&self, other: &Self) -> Ordering {
        let lower = |byte: u8| byte.to_ascii_lowercase();
        self.0.bytes().map(lower).cmp(other.0.bytes().map(lower))
    }
}

impl PartialOrd for Word {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Word {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Keeps the variables of one step apart from those of another. A goal's or a rule's are in scope 0.
pub(crate) type Scope = u32;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Term {
    Word(Word),
    Variable(Scope, Word),
    /// `*`.
    Any,
}

impl Term {
    pub fn variable(name: &str) -> Self {
        Self::Variable(0, Word::new(name))
    }

    pub fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim();
        // A number on its own may have a decimal comma.
        if let Some(number) = Some(Word::new(&text.replace(',', "."))).filter(|word| word.number().is_some()) {
            return Ok(Self::Word(number));
        }
        let variable = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        let word = variable.unwrap_or(text).trim();
        if word.is_empty() {
            Err("a word is missing".into())
        } else if let Some(stray) = word.chars().find(|letter| "[](),".contains(*letter)) {
            Err(format!("stray `{stray}`"))
        } else if variable.is_some() || word == "SELF" {
            // Some of FAtiMA's roles leave out the brackets of `[SELF]`.
            Ok(Self::variable(word))
        } else {
            Ok(if word == "*" { Self::Any } else { Self::Word(Word::new(word)) })
        }
    }

    pub fn word(&self) -> Option<&Word> {
        match self {
            Self::Word(word) => Some(word),
            _ => None,
        }
    }

    pub(crate) fn is_variable(&self) -> bool {
        matches!(self, Self::Variable(..))
    }

    /// `[SELF]` is the same in every scope.
    pub(crate) fn scoped(&self, scope: Scope) -> Self {
        match self {
            Self::Variable(_, name) if !name.is("SELF") => Self::Variable(scope, name.clone()),
            _ => self.clone(),
        }
    }
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Word(word) => word.fmt(f),
            Self::Variable(_, name) => write!(f, "[{name}]"),
            Self::Any => f.write_str("*"),
        }
    }
}

/// Reads `head`, `head()` or `head(a,b)` as its head and arguments. A leading `?` is ignored.
pub(crate) fn parse_name(text: &str) -> Result<Vec<Term>, String> {
    let text = text.trim().trim_start_matches('?');
    let Some((head, rest)) = text.split_once('(') else { return Ok(vec![Term::parse(text)?]) };
    let arguments = rest.strip_suffix(')').ok_or("`)` is missing at the end")?;
    Ok([vec![Term::parse(head)?], parse_list(arguments)?].concat())
}

pub(crate) fn parse_list(text: &str) -> Result<Vec<Term>, String> {
    if text.trim().is_empty() { Ok(Vec::new()) } else { text.split(',').map(Term::parse).collect() }
}

/// The name of each `[variable]` in a text.
pub(crate) fn variables_in(text: &str) -> impl Iterator<Item = &str> {
    text.split('[').skip(1).filter_map(|piece| Some(piece.split_once(']')?.0.trim()))
}

/// The inverse of [`parse_name`].
pub(crate) fn show<T: ToString>(name: &[T]) -> String {
    match &name.iter().map(T::to_string).collect::<Vec<_>>()[..] {
        [] => String::new(),
        [head] => head.clone(),
        [head, arguments @ ..] => format!("{head}({})", arguments.join(",")),
    }
}

pub(crate) fn scoped(terms: &[Term], scope: Scope) -> Vec<Term> {
    terms.iter().map(|term| term.scoped(scope)).collect()
}

pub(crate) fn terms(words: &[Word]) -> Vec<Term> {
    words.iter().cloned().map(Term::Word).collect()
}

/// Variables with what they stand for.
#[derive(Clone, Debug, Default)]
pub(crate) struct Bindings(Vec<(Term, Term)>);

impl Bindings {
    /// Binds `[SELF]`.
    pub fn of(character: &Word) -> Self {
        Self::default().with("SELF", character)
    }

    /// Binds a variable of scope 0, unless it is bound.
    pub fn with(mut self, variable: &str, value: &Word) -> Self {
        self.unify(&Term::variable(variable), &Term::Word(value.clone()));
        self
    }

    pub fn resolve<'a>(&'a self, mut term: &'a Term) -> &'a Term {
        while term.is_variable()
            && let Some((_, value)) = self.0.iter().find(|(variable, _)| variable == term)
        {
            term = value;
        }
        term
    }

    pub fn apply(&self, terms: &[Term]) -> Vec<Term> {
        terms.iter().map(|term| self.resolve(term).clone()).collect()
    }

    /// `None` if any term is still open.
    pub fn ground(&self, terms: &[Term]) -> Option<Vec<Word>> {
        terms.iter().map(|term| self.resolve(term).word().cloned()).collect()
    }

    pub(crate) fn unify(&mut self, a: &Term, b: &Term) -> bool {
        let pair = match (self.resolve(a), self.resolve(b)) {
            (Term::Any, _) | (_, Term::Any) => return true,
            (a, b) if a == b => return true,
            (variable @ Term::Variable(..), value) | (value, variable @ Term::Variable(..)) => {
                (variable.clone(), value.clone())
            }
            _ => return false,
        };
        self.0.push(pair);
        true
    }

    /// These bindings, extended so that two names are the same.
    pub(crate) fn unified(&self, a: &[Term], b: &[Term]) -> Option<Self> {
        let clash = |(a, b)| matches!((self.resolve(a), self.resolve(b)), (Term::Word(a), Term::Word(b)) if a != b);
        if a.len() != b.len() || a.iter().zip(b).any(clash) {
            return None;
        }
        let mut extended = self.clone();
        a.iter().zip(b).all(|(a, b)| extended.unify(a, b)).then_some(extended)
    }

    /// As [`Self::unified`], but the event may have more parameters than the pattern mentions.
    pub fn matched(&self, pattern: &[Term], event: &[Term]) -> Option<Self> {
        self.unified(pattern, event.get(..pattern.len())?)
    }

    /// Replaces each bound `[variable]` in a text.
    pub fn fill(&self, text: &str) -> String {
        let mut pieces = text.split('[');
        let mut filled = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let bound = |(name, rest)| Some(format!("{}{rest}", self.resolve(&Term::variable(name)).word()?));
            filled += &piece.split_once(']').and_then(bound).unwrap_or_else(|| format!("[{piece}"));
        }
        filled
    }
}
