//! Reads the words of a speech with their marks, breaks and SSML, in the spellings that cloud voices take.

use std::collections::HashSet;

use super::fields::{Context, Fields};
use super::values::{self, Invalid, finite, keyword, level, time};
use crate::pml::{HEIGHTS, RATES, Steps, VOLUMES};
use crate::xml::{self, Element, Node};
use crate::{Alphabet, Emphasis, Level, Name, Prosody, Source, Ssml, TextPart, UNSPOKEN_TAGS};

pub(super) const ELEMENTS: [&str; 13] = [
    "speak", "mark", "bookmark", "break", "p", "s", "emphasis", "prosody", "lang", "voice", "say-as", "sub", "phoneme",
];
/// Elements of SSML and of the vendors' dialects that give only their words, under any prefix.
const WRAPPERS: [&str; 12] = [
    "w",
    "speed",
    "volume",
    "spell",
    "lookup",
    "token",
    "effect",
    "domain",
    "emotion",
    "express-as",
    "style",
    "auto-breaths",
];
/// The strengths of a break, in milliseconds.
const STRENGTHS: [(&str, u32); 6] =
    [("none", 0), ("x-weak", 100), ("weak", 250), ("medium", 500), ("strong", 800), ("x-strong", 1200)];
/// A pitch in hertz is taken against this one, which lies between a man's and a woman's.
const USUAL_PITCH_HZ: f64 = 160.0;
const IGNORED: &str = "it is ignored";
const AUDIO_IN_TEXT: &str = "an `<audio>` within a text is not played; its words are said";
/// A chunk does not say whether its speech is of text or of sound, so this must suit both.
const AUDIO_IN_CHUNK: &str = "a `<chunk>` takes no `<audio>`, so only what that holds is used: sound goes directly into \
    the chunk as base64, and `<audio format rate>` into its `<speak>`";

/// All that an element holds, but for its children named in `others`.
pub(super) fn content(f: &mut Fields, others: &[&str]) -> Vec<TextPart> {
    f.text();
    let _checked_below = f.raw_children();
    let mut content = Content { context: f.context, parts: Vec::new(), marks: HashSet::new() };
    content.add_children(f.element, others);
    content.parts
}

/// What a start tag means that stands in a text as plain characters, such as `<break time="1s"/>`. Faults are passed over.
pub fn read_tag(tag: &str) -> Option<TextPart> {
    let source = Source::new("", format!("{}/>", tag.trim_end_matches(['>', '/'])));
    let element = xml::read_source(&source).into_iter().next()?.root?;
    let context = Context::new(&source);
    Content { context: &context, parts: Vec::new(), marks: HashSet::new() }.part(&element)
}

struct Content<'a> {
    context: &'a Context<'a>,
    parts: Vec<TextPart>,
    marks: HashSet<String>,
}

impl<'a> Content<'a> {
    fn add_children(&mut self, parent: &'a Element, others: &[&str]) {
        for node in &parent.children {
            match (node, self.parts.last_mut()) {
                (Node::Text(more, _), Some(TextPart::Words(words))) => words.push_str(more),
                (Node::Text(words, _), _) => self.parts.push(TextPart::Words(words.clone())),
                (Node::Element(child), _) if others.iter().any(|name| child.is(name)) => {}
                (Node::Element(child), _) => self.add(parent, child),
            }
        }
    }

    fn add(&mut self, parent: &Element, element: &'a Element) {
        let is_among = |names: &[&str]| names.iter().any(|name| element.is(name));
        if is_among(&WRAPPERS) {
            self.add_children(element, &[]);
        } else if is_among(&ELEMENTS) && (!element.foreign || is_ssml(element)) {
            let part = self.part(element);
            let opens = matches!(part, Some(TextPart::Open(_)));
            self.parts.extend(part);
            self.add_children(element, &[]);
            self.parts.extend(opens.then_some(TextPart::Close));
        } else if element.is("audio") {
            self.context.warn(element.at, if parent.is("chunk") { AUDIO_IN_CHUNK } else { AUDIO_IN_TEXT });
            self.add_children(element, &[]);
        } else if !is_among(&UNSPOKEN_TAGS) {
            self.context.recognise(parent, element, &ELEMENTS);
        }
    }

    /// `None` for an element that cannot be honoured.
    fn part(&mut self, element: &Element) -> Option<TextPart> {
        let name = ELEMENTS.into_iter().find(|name| element.is(name))?;
        self.context.element(element, |f| {
            f.text();
            let _checked_by_the_caller = f.raw_children();
            match name {
                "mark" | "bookmark" => self.mark(f).map(TextPart::Mark),
                "break" => Some(pause(f)),
                _ => {
                    let mut it = None;
                    f.context.attempt(Some(IGNORED), || it = span(name, f));
                    it.map(TextPart::Open)
                }
            }
        })
    }

    fn mark(&mut self, f: &mut Fields) -> Option<Name> {
        let attribute = ["name", "mark"].into_iter().find(|name| f.has(name) && !f.has("id")).unwrap_or("id");
        let id = f.name(attribute);
        let fault = if ["start", "end"].contains(&id.to_ascii_lowercase().as_str()) {
            format!("every action has a point `{id}`, so a mark needs another id")
        } else if !id.is_empty() && !self.marks.insert(id.text.clone()) {
            format!("this speech already has a mark `{id}`")
        } else {
            return (!id.is_empty()).then_some(id);
        };
        // SSML allows both.
        if attribute == "id" {
            f.context.error(id.at, fault);
        } else {
            f.context.warn(id.at, format!("{fault}; {IGNORED}"));
        }
        None
    }
}

fn is_ssml(element: &Element) -> bool {
    element.namespace.as_deref().is_some_and(|it| it.ends_with("//www.w3.org/2001/10/synthesis"))
}

fn pause(f: &mut Fields) -> TextPart {
    let strength = |text: &str| {
        let found = STRENGTHS.iter().find(|(name, _)| name.eq_ignore_ascii_case(text));
        found.map(|&(_, ms)| ms).ok_or_else(|| values::unknown_word(STRENGTHS.map(|(name, _)| name)))
    };
    let mut dur = f.optional("dur", time);
    f.context.attempt(Some(IGNORED), || dur = dur.or(f.optional("time", time)).or(f.optional("strength", strength)));
    TextPart::Break { dur }
}

fn span(name: &str, f: &mut Fields) -> Option<Ssml> {
    let long_text = |text: &str| Ok(text.to_owned());
    f.ignore_attributes();
    Some(match name {
        "p" => Ssml::Paragraph,
        "s" => Ssml::Sentence,
        "emphasis" => Ssml::Emphasis(f.optional("level", keyword).unwrap_or(Emphasis::Moderate)),
        "prosody" => {
            for name in ["contour", "duration"].into_iter().filter(|name| f.has(name)) {
                f.error(format!("the voices cannot follow a `{name}`"));
            }
            Ssml::Prosody(Prosody {
                pitch: f.optional("pitch", ssml_level(HEIGHTS)),
                range: f.optional("range", ssml_level(HEIGHTS)),
                rate: f.optional("rate", ssml_level(RATES)),
                volume: f.optional("volume", ssml_level(VOLUMES)),
            })
        }
        "speak" => Ssml::Lang(language(f)?),
        "lang" => Ssml::Lang(needed(f, "xml:lang", language)?),
        "voice" => Ssml::Voice { name: f.optional("name", values::id), lang: language(f) },
        "say-as" => Ssml::SayAs {
            interpret_as: needed(f, "interpret-as", |f| f.optional("interpret-as", values::id))?.to_ascii_lowercase(),
            format: f.optional("format", values::id),
        },
        "sub" => Ssml::Sub { alias: needed(f, "alias", |f| f.optional("alias", long_text))? },
        _ => Ssml::Phoneme {
            alphabet: if f.has("alphabet") { f.optional("alphabet", keyword)? } else { Alphabet::Ipa },
            ph: needed(f, "ph", |f| f.optional("ph", values::id))?,
        },
    })
}

/// As `Fields::required`, whose error would come too late to be tolerated.
fn needed(f: &mut Fields, name: &str, read: impl FnOnce(&mut Fields) -> Option<String>) -> Option<String> {
    let value = read(f);
    if value.is_none() && !f.has(name) {
        f.error(format!("`<{}>` needs `{name}`", f.element.name));
    }
    value
}

fn language(f: &mut Fields) -> Option<String> {
    let of_xml = f.element.foreign_attributes.iter().find(|it| it.name.eq_ignore_ascii_case("xml:lang"));
    let of_xml = of_xml.and_then(|it| values::language(&it.value).ok());
    of_xml.or(f.optional("lang", values::language)).or(f.optional("language", values::language))
}

/// As PML's own levels, and also in semitones, hertz or decibels, or as a bare number.
fn ssml_level(steps: Steps) -> impl Fn(&str) -> Result<Level, Invalid> {
    move |text| {
        let lower = text.to_ascii_lowercase();
        let in_unit = |unit: &str| finite(lower.strip_suffix(unit)?).ok();
        let base = f64::from(text.starts_with(['+', '-']));
        let factor = match (in_unit("st"), in_unit("db"), in_unit("hz"), in_unit("")) {
            (Some(semitones), ..) => (semitones / 12.0).exp2(),
            (_, Some(decibels), ..) => 10_f64.powf(decibels / 20.0),
            (_, _, Some(hertz), _) => base + hertz / USUAL_PITCH_HZ,
            (.., Some(factor)) if steps == RATES => base + factor,
            (.., Some(percent)) if steps == VOLUMES => base + percent / 100.0,
            _ => return level(steps, 0.0..=400.0)(text),
        };
        Ok(Level::Percent((100.0 * factor).round().clamp(0.0, 400.0) as f32))
    }
}
