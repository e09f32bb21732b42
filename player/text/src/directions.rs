//! Cues in square brackets, and stage directions such as `*nods slowly*`, told from emphasis and from remarks.

use std::sync::LazyLock;

use crate::buffer::Item;
use crate::sentences::is_among;
use crate::{Cue, CueForm, Repertoire, Step};

/// The cues that take a target, under each of their names.
const AIMED: [(&str, &str); 7] = [
    ("point", "point"),
    ("gaze", "gaze"),
    ("look", "gaze"),
    ("reach", "reach"),
    ("turn", "turn"),
    ("show", "show"),
    ("hide", "hide"),
];
/// What models put beside a cue's name, as in `[emotion: happy]`, `[happy tone]` or `<action>waves</action>`.
pub(crate) const LABELS: &str = "gesture face emotion expression action posture pose mood tone cue animation";
/// These lead up to a target.
const PARTICLES: &str = "at to toward towards over the a an my his her their";
/// These may stand before the verb.
const LEAD_INS: &str = "a an he she then long short brief small big little slight soft warm gentle deep dramatic awkward \
    nervous light";
/// Words in -ly that say nothing of manner.
const NOT_MANNER: &str = "only really usually mostly likely early daily family supply apply reply";
/// After its first word, these make a phrase a statement: "(points are awarded)", "(looks like rain)".
const STATEMENT: &str = "is are was were be of that like can will may might would should must have has do does don't \
    not mean means vary count matter cost";
/// After these, a verb or a noun is part of the sentence: "she *smiles*", "in *waves*".
const GOVERNING: &str = "he she it who which that one everyone everybody nobody someone i we they and or but not never \
    always often just still also really only of in on for with by to from as than about is are was were be been am \
    keep keeps kept start starts stop stops make makes get gets love loves called word";
const DETERMINERS: &str = "a an the my your his her our their its these those some no many more every";
/// Capitalised words that are no subject.
const INTERJECTIONS: &str = "ah hello hey hi hmm no oh ok okay right so sorry sure thanks well wow yeah yes";

struct Line {
    /// `!`, `~`, `+` or a space.
    sign: char,
    verbs: &'static str,
    words: &'static str,
    entry: &'static str,
}

static TABLE: LazyLock<Vec<Line>> = LazyLock::new(|| {
    let lines =
        include_str!("../data/directions.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let parse = |line: &'static str| {
        let sign = line.chars().next().filter(|c| "!~+".contains(*c));
        let (rest, entry) = line.split_once(" = ").unwrap_or((line, ""));
        let (verbs, words) = rest.split_once(" : ").unwrap_or((rest, ""));
        Line { sign: sign.unwrap_or(' '), verbs: verbs.trim_start_matches(['!', '~', '+', ' ']), words, entry }
    };
    lines.map(parse).collect()
});

/// How surely a phrase is a stage direction, by its words alone.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Certainty {
    /// It begins with what may be a verb: "unrolls the map".
    Possible,
    /// It says only how one speaks: "softly".
    Manner,
    /// Its verb is also a noun, or common in prose: "waves".
    Likely,
    Sure,
}

pub(crate) struct Direction {
    pub items: Vec<Item>,
    certainty: Certainty,
    /// Whether its verb is a stem, as an order's is.
    is_stem: bool,
    is_capitalised: bool,
    words: usize,
}

/// What stands around a phrase.
pub(crate) struct Setting<'a> {
    /// Its bracket, asterisks or underscores.
    pub opener: &'a str,
    /// The line up to it.
    pub before: &'a str,
    /// The next word if that is in lower case, or else the next character of the line.
    pub next: &'a str,
}

/// What the content of square brackets asks for. `None` for ordinary words.
pub(crate) fn bracketed(inner: &str, knows: &Repertoire) -> Option<Vec<Item>> {
    let inner =
        inner.split_once([':', '=']).filter(|(label, _)| is_among(label.trim(), LABELS)).map_or(inner, |it| it.1);
    let whole = named(inner, knows).map(|cue| vec![cue]);
    let several = || inner.split([',', '+']).map(|part| named(part, knows)).collect();
    whole.or_else(several).or_else(|| {
        let direction = parse(inner)?;
        let is_order = direction.is_stem && direction.certainty < Certainty::Sure && direction.items.is_empty();
        (direction.certainty > Certainty::Possible && !is_order).then_some(direction.items)
    })
}

/// `wave`, `thumbs up` or `point at Screen`.
fn named(text: &str, knows: &Repertoire) -> Option<Item> {
    let text = text.trim();
    let text = text.rsplit_once(' ').filter(|(_, label)| is_among(label, LABELS)).map_or(text, |(name, _)| name);
    let cue = |name: &str, target| Some(Item::Cue(Cue::new(name, target, CueForm::Named)));
    let joined = text.replace([' ', '_', '-'], "");
    if let Some(name) = [text, &joined].into_iter().find(|name| !name.is_empty() && knows(name, None)) {
        return cue(name, None);
    }
    let (verb, rest) = text.split_once([' ', ':'])?;
    let (_, name) = AIMED.iter().find(|(own, _)| own.eq_ignore_ascii_case(verb))?;
    let target = without_particles(rest);
    match [target, &target.replace(' ', "")].into_iter().find(|target| knows(name, Some(target))) {
        Some(target) => cue(name, Some(target)),
        // A slip in an id is still a cue, but "[show your work]" is not, and "[look away]" has its own entry.
        None if target.contains(' ') || verb.eq_ignore_ascii_case("look") => None,
        None => cue(name, Some(target)),
    }
}

fn without_particles(mut text: &str) -> &str {
    while let Some((_, rest)) =
        text.trim().split_once(' ').filter(|(first, _)| is_among(first, PARTICLES) || is_manner(first))
    {
        text = rest;
    }
    text.trim()
}

fn is_manner(word: &str) -> bool {
    word.len() > 4 && word.ends_with("ly") && !is_among(word, NOT_MANNER)
}

/// Whether `word` is `stem` in the third person, or with -ing.
fn is_inflected(word: &str, stem: &str) -> bool {
    let shortened = &stem[..stem.floor_char_boundary(stem.len().saturating_sub(1))];
    let last = &stem[shortened.len()..];
    match word.strip_prefix(stem) {
        Some(ending) => ["s", "es", "ing"].contains(&ending) || ending.strip_prefix(last) == Some("ing"),
        None => matches!((last, word.strip_prefix(shortened)), ("e", Some("ing")) | ("y", Some("ies"))),
    }
}

/// `None` if the phrase cannot be a stage direction.
pub(crate) fn parse(phrase: &str) -> Option<Direction> {
    let phrase = phrase.trim().trim_end_matches(['.', '!', '…']);
    let is_capitalised = phrase.starts_with(char::is_uppercase);
    let is_title = is_capitalised
        && phrase.split(' ').next_back().is_some_and(|last| last != phrase && last.starts_with(char::is_uppercase));
    if is_title || phrase.contains(['?', ':', '=']) {
        return None;
    }
    let mut actions =
        phrase.split([',', ';', '.']).flat_map(|part| part.split(" and ")).flat_map(|part| part.split(" while "));
    let first = actions.next()?;
    let after_name = || {
        let direction = action(first.split_once(' ').filter(|_| is_capitalised)?.1)?;
        let is_told = direction.certainty == Certainty::Sure && !direction.is_stem;
        is_told.then_some(Direction { certainty: Certainty::Likely, ..direction })
    };
    let mut direction = action(first).or_else(after_name)?;
    for part in actions.filter(|part| !part.trim().is_empty()) {
        match action(part) {
            Some(next) => {
                direction.items.extend(next.items);
                direction.certainty = direction.certainty.max(next.certainty);
            }
            // "(waves and particles)", "*smiles and tears*".
            None if direction.words == 1 && !part.trim().contains(' ') => return None,
            None => {}
        }
    }
    Some(Direction { is_capitalised, words: phrase.split(' ').count(), ..direction })
}

fn action(phrase: &str) -> Option<Direction> {
    let lower = phrase.to_lowercase();
    let all: Vec<&str> = lower.split_whitespace().collect();
    let skipped =
        all.iter().take(all.len().saturating_sub(1)).take_while(|it| is_manner(it) || is_among(it, LEAD_INS)).count();
    let (&verb, rest) = all[skipped..].split_first()?;
    if rest.first().is_some_and(|word| is_among(word, STATEMENT)) || all.starts_with(&["turns", "out"]) {
        return None;
    }
    let has_verb = |line: &Line| {
        line.verbs.split(' ').any(|stem| stem == verb || !"~+".contains(line.sign) && is_inflected(verb, stem))
    };
    let fits =
        |line: &&Line| has_verb(line) && (line.words.is_empty() || all.iter().any(|it| is_among(it, line.words)));
    let direction =
        |items, certainty, is_stem| Direction { items, certainty, is_stem, is_capitalised: false, words: all.len() };
    let Some(line) = TABLE.iter().find(fits) else {
        let may_be_verb =
            verb.len() > 3 && verb.ends_with('s') && !["ss", "us", "is", "'s"].iter().any(|it| verb.ends_with(it));
        let has_object = rest.iter().take(2).any(|word| is_among(word, DETERMINERS) || is_manner(word));
        let is_verb = may_be_verb && !is_among(verb, "always perhaps sometimes thanks towards does");
        return (is_verb && has_object).then(|| direction(Vec::new(), Certainty::Possible, false));
    };
    let is_stem = !"~+".contains(line.sign) && line.verbs.split(' ').any(|stem| stem == verb);
    let has_manner = all.len() <= 3 && all.iter().any(|word| is_manner(word));
    let certainty = match line.sign {
        '~' if rest.iter().all(|word| is_among(word, "tone voice")) => Certainty::Manner,
        '~' => return None,
        '!' | '+' if !is_stem || all.len() - skipped == 1 || has_manner => Certainty::Sure,
        _ if !line.words.is_empty() && all.len() <= 6 || has_manner && !is_stem => Certainty::Sure,
        _ if is_stem && all.len() > 1 => return None,
        _ => Certainty::Likely,
    };
    let cue = |name, target| Item::Cue(Cue::new(name, target, CueForm::Direction));
    let item = match line.entry {
        "" => None,
        "point" | "gaze" | "turn" => {
            let after = phrase.split_whitespace().skip(skipped + 1).collect::<Vec<_>>().join(" ");
            let target = without_particles(&after).to_owned();
            Some(Item::Cue(Cue::new(line.entry, Some(target.as_str()).filter(|it| !it.is_empty()), CueForm::Direction)))
        }
        entry => Some(entry.parse().map_or_else(|_| cue(entry, None), |ms| Item::Step(Step::Break(ms)))),
    };
    Some(direction(Vec::from_iter(item), certainty, is_stem))
}

impl Direction {
    /// Whether it is a stage direction where it stands.
    pub fn fits(&self, Setting { opener, before, next }: &Setting) -> bool {
        let marker = before.split_whitespace().next().unwrap_or_default().trim_start_matches(char::is_numeric);
        let is_item = ["-", "*", "+", "•", ".", ")"].contains(&marker) || marker.starts_with(['#', '|']);
        let before = before.trim_end_matches([' ', '*', '_']);
        let stands_apart =
            !before.ends_with(char::is_alphanumeric) || before.ends_with(|c: char| !c.is_lowercase() && !c.is_ascii());
        let opens_sentence = stands_apart && !before.ends_with([',', ':', ';']);
        let is_followed_by_word = next.starts_with(char::is_lowercase);
        let closes = !is_followed_by_word && !next.starts_with(['.', ',', ';', ':', '?', '!', '-', '–', '—']);
        let mut earlier = before.rsplit(' ');
        let (last, second_last) = (earlier.next().unwrap_or_default(), earlier.next().unwrap_or_default());
        let is_name = last.starts_with(char::is_uppercase) && !is_among(last, INTERJECTIONS);
        let is_governed = !stands_apart
            && (is_among(last, GOVERNING)
                || is_among(last, DETERMINERS)
                || !closes && (is_name || is_among(second_last, DETERMINERS)));
        let is_performed = !self.items.is_empty();
        if opener.starts_with(['(', '（']) {
            return match self.certainty {
                Certainty::Sure => !self.is_stem || opens_sentence || closes || self.words == 1,
                Certainty::Likely => is_performed && !self.is_stem && closes && (opens_sentence || self.words == 1),
                Certainty::Manner => opens_sentence && !is_item,
                Certainty::Possible => false,
            };
        }
        if is_governed || is_among(next, STATEMENT) || *next == ":" || is_item && stands_apart && self.is_capitalised {
            return false;
        }
        match self.certainty {
            _ if opener.len() > 1 => self.certainty == Certainty::Sure && !self.is_stem && opens_sentence && closes,
            Certainty::Sure if self.is_stem => stands_apart && closes,
            Certainty::Sure => closes || !self.is_capitalised || self.words > 1,
            Certainty::Likely if self.is_stem => opens_sentence && closes && is_performed && !self.is_capitalised,
            Certainty::Likely if opens_sentence => !self.is_capitalised || closes && is_performed,
            Certainty::Likely => closes && is_performed && !self.is_capitalised,
            Certainty::Manner | Certainty::Possible => opens_sentence && closes && !self.is_capitalised && !is_item,
        }
    }
}
