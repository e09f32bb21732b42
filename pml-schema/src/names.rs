//! Ids, keywords, and how a written name finds what it means.

use std::fmt;
use std::ops::Deref;

use crate::Span;

/// An id, a reference or a `src`, with the place where it was written.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Name {
    pub text: String,
    pub at: Span,
}

impl Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl From<String> for Name {
    fn from(text: String) -> Self {
        Self { text, at: Span::default() }
    }
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?}", self.text)
    }
}

/// The index of the candidate that a reference means: the exact match, or else the only one that differs in case alone.
pub fn find_name<'a>(reference: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<usize> {
    let (mut similar, mut count) = (None, 0);
    for (index, candidate) in candidates.into_iter().enumerate() {
        if candidate == reference {
            return Some(index);
        }
        if candidate.chars().flat_map(char::to_lowercase).eq(reference.chars().flat_map(char::to_lowercase)) {
            (similar, count) = (Some(index), count + 1);
        }
    }
    similar.filter(|_| count == 1)
}

/// The candidate that `name` is most likely a misspelling of, if any is near enough to suggest.
pub(crate) fn nearest_name<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if name.len() > 100 {
        return None;
    }
    let name = name.to_lowercase();
    let score = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let (shorter, longer) = (name.len().min(candidate.len()), name.len().max(candidate.len()));
        // `duration` for `dur` is far by edits, and plain to any reader.
        let abbreviates = shorter >= 3 && (name.starts_with(&candidate) || candidate.starts_with(&name));
        let allowed = (longer / 3).max(1) + usize::from(shorter >= 5);
        if longer - shorter > allowed && !abbreviates {
            return None;
        }
        let edits = strsim::osa_distance(&name, &candidate);
        (edits <= allowed || abbreviates).then_some(edits)
    };
    let scored = candidates.into_iter().filter_map(|candidate| Some((score(candidate)?, candidate)));
    scored.min_by_key(|(edits, _)| *edits).map(|(_, candidate)| candidate)
}

/// An enum whose values are words of a language.
pub trait Keyword: Copy + 'static {
    const ALL: &'static [Self];

    /// The canonical spelling.
    fn as_str(self) -> &'static str;

    /// Matches in any letter case, and ignores `-`, `_` and spaces.
    fn from_word(word: &str) -> Option<Self> {
        let letters = |text| str::bytes(text).filter(|byte| !b"-_ ".contains(byte)).map(|b| b.to_ascii_lowercase());
        Self::ALL.iter().copied().find(|keyword| letters(keyword.as_str()).eq(letters(word)))
    }
}

/// Declares a [`Keyword`] enum.
macro_rules! keywords {
    ($(#[$meta:meta])* $name:ident { $($(#[$variant_meta:meta])* $variant:ident = $word:literal),+ $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $($(#[$variant_meta])* $variant),+
        }

        impl $crate::Keyword for $name {
            const ALL: &'static [Self] = &[$(Self::$variant),+];

            fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word),+
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str($crate::Keyword::as_str(*self))
            }
        }
    };
}

pub(crate) use keywords;
