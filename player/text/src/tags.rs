//! Tags that stand in a text as plain characters: SSML, a model's thoughts, HTML, and the tags of other engines.

use pml_schema::{Emphasis, Ssml, TextPart, UNSPOKEN_TAGS};

use crate::buffer::{Ahead, Decided, Item};
use crate::extract::BREAK_MS;
use crate::{Repertoire, Step, directions};

/// Subtitle files have these too, so the manual promises that they show as they are written.
const SHOWN: [&str; 3] = ["i", "b", "u"];
const LINE_BREAKS: [&str; 13] =
    ["br", "hr", "div", "li", "tr", "h1", "h2", "h3", "h4", "h5", "h6", "summary", "details"];
/// These may begin within a word, where `Vec<int>` is no tag.
const INLINE: [&str; 6] = ["sub", "sup", "span", "em", "strong", "code"];

pub(crate) struct Tag<'a> {
    /// From `<` to `>`.
    pub text: &'a str,
    /// In lower case.
    pub name: String,
    pub is_end: bool,
    pub is_empty: bool,
    /// Whether it is a bare `<Name>`, or a bare `<name>` within a word.
    may_be_text: bool,
}

pub(crate) enum Meaning {
    Text,
    Items(Vec<Item>),
    /// All up to its end tag is left out.
    Unspoken,
    Open(Ssml),
}

/// Whether all that the element holds is said as one word.
pub(crate) fn is_one_word(ssml: &Ssml) -> bool {
    matches!(ssml, Ssml::SayAs { .. } | Ssml::Sub { .. } | Ssml::Phoneme { .. })
}

impl<'a> Tag<'a> {
    /// `ahead` starts with `<`. Also takes `<|end|>` and `<?xml ...?>`.
    pub fn parse(ahead: Ahead<'a>, behind: &str) -> Decided<Option<Tag<'a>>> {
        let sign = ahead.skip(1).first()?.filter(|c| "/|｜?".contains(*c));
        let rest = ahead.skip(1 + sign.map_or(0, char::len_utf8));
        if !rest.first()?.is_some_and(|c| c.is_ascii_alphabetic()) {
            return Ok(None);
        }
        let name = rest.run(|c| c.is_ascii_alphanumeric() || "-_:".contains(c))?;
        let after = rest.skip(name.len());
        let inside = after.run(|c| c != '>' && c != '<')?;
        let is_empty = inside.ends_with('/') || sign.is_some_and(|c| c != '/');
        let attributes = inside.trim_end_matches('/').trim();
        let has_attributes = inside.starts_with(char::is_whitespace)
            && attributes.split_once('=').is_some_and(|(key, _)| !key.is_empty() && !key.trim().contains(' '));
        let is_tag = attributes.is_empty() || has_attributes || sign.is_some_and(|c| c != '/');
        if !is_tag || !after.text[inside.len()..].starts_with('>') {
            return Ok(None);
        }
        let is_bare = sign.is_none() && inside.is_empty();
        let is_in_word = behind.ends_with(char::is_alphanumeric);
        Ok(Some(Tag {
            text: &ahead.text[..ahead.text.len() - after.text.len() + inside.len() + 1],
            name: name.to_ascii_lowercase(),
            is_end: sign == Some('/'),
            is_empty,
            may_be_text: is_bare && (is_in_word || name.starts_with(char::is_uppercase)),
        }))
    }

    pub fn meaning(&self, repertoire: Option<&Repertoire>) -> Meaning {
        let name = self.name.as_str();
        let gap = Item::Gap { may_end_sentence: false };
        match name {
            _ if SHOWN.contains(&name) => return Meaning::Text,
            _ if LINE_BREAKS.contains(&name) => return Meaning::Items(vec![Item::LineEnd]),
            "td" | "th" => return Meaning::Items(vec![Item::CellEnd]),
            _ if self.is_end => return Meaning::Items(if INLINE.contains(&name) { Vec::new() } else { vec![gap] }),
            _ if UNSPOKEN_TAGS.contains(&name) && !self.is_empty => return Meaning::Unspoken,
            "em" | "strong" => return Meaning::Open(Ssml::Emphasis(Emphasis::Moderate)),
            "spell" => return Meaning::Open(Ssml::SayAs { interpret_as: "characters".into(), format: None }),
            _ => {}
        }
        match pml_schema::read_tag(self.text) {
            // `List<S>` is no sentence.
            Some(TextPart::Open(_)) if self.may_be_text && name.len() == 1 => Meaning::Text,
            Some(TextPart::Open(ssml)) => Meaning::Open(ssml),
            Some(TextPart::Mark(id)) => Meaning::Items(vec![Item::Step(Step::Mark(id.text))]),
            Some(TextPart::Break { dur }) => Meaning::Items(vec![Item::Step(Step::Break(dur.unwrap_or(BREAK_MS)))]),
            _ if INLINE.contains(&name) => Meaning::Items(Vec::new()),
            _ => match repertoire.and_then(|repertoire| directions::bracketed(self.subject(), repertoire)) {
                None if self.may_be_text => Meaning::Text,
                cues => Meaning::Items(cues.into_iter().flatten().chain([gap]).collect()),
            },
        }
    }

    /// What it may ask for: the feeling in `<emotion value="sad"/>`, or the sound of `<laugh>`.
    fn subject(&self) -> &str {
        let names_cue = ["emotion", "expression", "gesture", "express-as"].iter().any(|it| self.name.ends_with(it));
        match self.text.split(['"', '\'']).nth(1) {
            Some(value) if names_cue => value,
            None if self.text.contains(&self.name) && directions::parse(&self.name).is_some() => &self.name,
            _ => "",
        }
    }
}
