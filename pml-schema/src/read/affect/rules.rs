//! Reads display rules: one a line, `LABEL: state -> part AND part`, with `#` before a comment.

use super::values::within;
use super::words;
use crate::affect::{DisplayRules, Emotion, EmotionRule, Mood, MoodRule, Vigour};
use crate::diagnostic::brief;
use crate::read::fields::Context;
use crate::{Diagnostic, Keyword, Name, Source, Span};

const ARROWS: [&str; 4] = ["-->", "->", "=>", "\u{2192}"];
/// Shows nothing.
const NONE: &str = "none";

impl DisplayRules {
    /// Reads a file. There are no rules if there is an error.
    pub fn read(name: &str, bytes: &[u8]) -> (Option<DisplayRules>, Vec<Diagnostic>) {
        let source = match Source::decode(name, bytes) {
            Ok(source) => source,
            Err(error) => return (None, vec![error]),
        };
        let context = Context::new(&source);
        let mut reader = Reader { context: &context, source: &source, rules: DisplayRules::default() };
        lines(source.text()).for_each(|line| reader.rule(line));
        let (rules, mut diagnostics) = (reader.rules, context.into_diagnostics());
        if rules == DisplayRules::default() && diagnostics.is_empty() {
            diagnostics.push(Diagnostic::unplaced(format!("{name} holds no display rule")));
        }
        (Some(rules).filter(|_| !diagnostics.iter().any(Diagnostic::is_error)), diagnostics)
    }

    /// Whether `text` has a line with an arrow that is no markup.
    pub fn recognises(text: &str) -> bool {
        let is_rule = |line: &str| split_at_arrow(line).is_some_and(|(state, _)| !state.contains(['=', '"', '<']));
        lines(text).any(is_rule)
    }
}

/// Those that are not empty, without their comments.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.split(['\n', '\r']).map(|line| line.split('#').next().unwrap_or(line));
    lines
        .map(|line| line.trim_matches(|c: char| c.is_whitespace() || "\u{feff}\u{1a}".contains(c)))
        .filter(|it| !it.is_empty())
}

fn split_at_arrow(line: &str) -> Option<(&str, &str)> {
    ARROWS.iter().find_map(|arrow| line.split_once(arrow))
}

/// What stands between the words `AND`, in any letter case.
fn parts(text: &str) -> Vec<&str> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for word in text.split_whitespace().filter(|word| word.eq_ignore_ascii_case("and")) {
        let at = offset(text, word);
        parts.push(text[start..at].trim());
        start = at + word.len();
    }
    parts.push(text[start..].trim());
    parts
}

/// What stands between commas. A comma between two digits is a decimal point.
fn items(text: &str) -> Vec<&str> {
    let is_digit =
        |index: Option<usize>| index.and_then(|index| text.as_bytes().get(index)).is_some_and(u8::is_ascii_digit);
    let (mut items, mut start) = (Vec::new(), 0);
    for (at, _) in text.match_indices(',').filter(|&(at, _)| !(is_digit(at.checked_sub(1)) && is_digit(Some(at + 1)))) {
        items.push(text[start..at].trim());
        start = at + 1;
    }
    items.push(text[start..].trim());
    items
}

/// Where `part`, a slice of `whole`, begins in it.
fn offset(whole: &str, part: &str) -> usize {
    part.as_ptr().addr() - whole.as_ptr().addr()
}

/// Every `&str` that its methods take is a slice of the source's text.
struct Reader<'a> {
    context: &'a Context<'a>,
    source: &'a Source,
    rules: DisplayRules,
}

impl Reader<'_> {
    fn at(&self, part: &str) -> Span {
        let start = offset(self.source.text(), part);
        (start..start + part.len()).into()
    }

    fn unknown(&self, word: &str, what: &str, known: &[&'static str]) {
        let message = format!("`{}` is no {what}", brief(word));
        self.context.error_with(self.at(word), message, |error| error.suggesting(word, known.iter().copied()));
    }

    fn number(&self, text: &str, range: std::ops::RangeInclusive<f64>) -> f64 {
        let (text, lowest) = (text.trim(), *range.start());
        let report = |reason| self.context.error(self.at(text), format!("`{}` {reason}", brief(text)));
        within(text, range).map_err(|invalid| report(invalid.reason)).unwrap_or(lowest)
    }

    fn name(&self, text: &str) -> Name {
        let text = text.trim();
        if text.is_empty() {
            self.context.error(self.at(text), "a name is missing here");
        } else if text.contains(['=', '*']) {
            let message = format!("`{}` is no name", brief(text));
            self.context
                .error_with(self.at(text), message, |error| error.with_help("join the parts of a rule with `AND`"));
        }
        Name { text: text.into(), at: self.at(text) }
    }

    fn rule(&mut self, line: &str) {
        let Some((left, right)) = split_at_arrow(line) else {
            let help = "a rule reads `joy -> face=Joy*0.8 AND complexion=redCheeks`";
            return self.context.error_with(self.at(line), "this rule has no `->`", |error| error.with_help(help));
        };
        let left = left.rsplit(':').next().unwrap_or(left);
        let (state, above) = left.split_once('>').map_or((left, None), |(state, above)| (state, Some(above)));
        let (state, right) = (state.trim(), right.trim());
        let parts = if right.eq_ignore_ascii_case(NONE) { Vec::new() } else { parts(right) };
        let is_repeated = match (Emotion::from_word(state), Mood::from_word(state)) {
            (Some(emotion), _) => {
                let rule = self.emotion_rule(emotion, above.map_or(0.0, |text| self.number(text, 0.0..=1.0)), &parts);
                let is_repeated = self.rules.emotions.iter().any(|it| it.emotion == emotion && it.above == rule.above);
                self.rules.emotions.extend(Some(rule).filter(|_| !is_repeated));
                is_repeated
            }
            (_, Some(mood)) => {
                above.into_iter().for_each(|text| self.context.error(self.at(text), "only an emotion has a threshold"));
                let (rule, is_repeated) = (self.mood_rule(mood, &parts), self.rules.for_mood(mood).is_some());
                self.rules.moods.extend(Some(rule).filter(|_| !is_repeated));
                is_repeated
            }
            _ => return self.unknown(state, "emotion or mood", &[words::<Emotion>(), words::<Mood>()].concat()),
        };
        if is_repeated {
            self.context.error(self.at(state), format!("an earlier line already has this rule for `{state}`"));
        }
    }

    fn emotion_rule(&self, emotion: Emotion, above: f64, parts: &[&str]) -> EmotionRule {
        let (faces, complexions, animations) = Default::default();
        let mut rule = EmotionRule { emotion, above, faces, complexions, animations, source: self.source.clone() };
        let weighted = |item: &str| match item.split_once('*') {
            Some((name, factor)) => (self.name(name), self.number(factor, 0.0..=10.0)),
            None => (self.name(item), 1.0),
        };
        for part in parts {
            let (key, list) = part.split_once('=').unwrap_or((part, &part[part.len()..]));
            let list = items(list).into_iter();
            match key.trim().to_ascii_lowercase().as_str() {
                "face" => rule.faces.extend(list.map(weighted)),
                "complexion" => rule.complexions.extend(list.map(weighted)),
                "animation" => rule.animations.extend(list.map(|item| self.name(item))),
                _ => self.unknown(key.trim(), "part of an emotion's rule", &["face", "complexion", "animation"]),
            }
        }
        rule
    }

    fn mood_rule(&self, mood: Mood, parts: &[&str]) -> MoodRule {
        let (mut names, mut vigour) = (Vec::new(), Vigour::default());
        for part in parts {
            let Some((key, factor)) = part.split_once('=') else {
                let is_second = !names.is_empty();
                names.extend(items(part).into_iter().map(|item| self.name(item)));
                if is_second || names.len() > 3 {
                    let message = "a mood has one list: its idle list, its preparation and its retraction";
                    self.context.error(self.at(part), message);
                }
                continue;
            };
            match key.trim().to_ascii_lowercase().as_str() {
                "blink" => vigour.blink = self.number(factor, 0.0..=10.0) as f32,
                "breathe" => vigour.breathe = self.number(factor, 0.0..=10.0) as f32,
                "speed" => vigour.speed = self.number(factor, 0.5..=2.0) as f32,
                _ => self.unknown(key.trim(), "part of a mood's rule", &["blink", "breathe", "speed"]),
            }
        }
        let name = |index: usize| names.get(index).filter(|name| !name.eq_ignore_ascii_case(NONE)).cloned();
        let source = self.source.clone();
        MoodRule { mood, idle_list: name(0), preparation: name(1), retraction: name(2), vigour, source }
    }
}
