//! The first stage: takes cues, stage directions, tags, citations and code out of the text, and makes LaTeX plain.

use std::mem::{Discriminant, discriminant};

use pml_schema::{Ssml, TextPart};

use crate::buffer::{Ahead, Buffer, Decided, Input, Item, Wait};
use crate::directions::{self, Setting};
use crate::sentences::is_among;
use crate::tags::{self, Meaning, Tag};
use crate::{Repertoire, Step, emoji, math};

/// A `<break>` without a length, in milliseconds.
pub(crate) const BREAK_MS: u32 = 500;
/// The longest cue or remark in brackets, and the longest span of emphasis, code, formula or tag.
const CUE_BYTES: usize = 160;
pub(crate) const SPAN_BYTES: usize = 400;
/// Tags that are open at once. Further ones are left out.
const NESTING: usize = 64;
/// A fenced block with one of these labels holds prose.
const PROSE_LABELS: [&str; 8] = ["", "text", "txt", "plain", "plaintext", "markdown", "md", "output"];
/// A block of code with more lines is not read out.
const SPOKEN_CODE_LINES: usize = 2;

#[derive(Clone)]
pub(crate) struct Extractor {
    pub input: Buffer,
    repertoire: Option<Repertoire>,
    is_english: bool,
    /// The kinds of the XML elements that are open at the end of the input.
    elements: Vec<Discriminant<Ssml>>,
    /// The tags in the text that are open, with their names.
    tags: Vec<(String, Discriminant<Ssml>)>,
    /// The open elements whose content is taken letter for letter.
    literal: Vec<Discriminant<Ssml>>,
    /// How far the end of the block at the start of the rest has been looked for.
    searched: usize,
    /// The ends of blocks that the text is known not to have.
    missing_ends: Vec<String>,
    /// The length of the output when something was last left out.
    gap_at: Option<usize>,
}

/// What becomes of the next `bytes` of the input.
struct Found {
    bytes: usize,
    output: Output,
}

enum Output {
    Same,
    /// Not to be taken for Markdown.
    Literal(String),
    /// The same, for each line by itself.
    Lines(String),
    Items(Vec<Item>),
}

impl Found {
    fn same(bytes: usize) -> Found {
        Found { bytes, output: Output::Same }
    }

    fn left_out(bytes: usize, mut items: Vec<Item>, may_end_sentence: bool) -> Found {
        items.push(Item::Gap { may_end_sentence });
        Found { bytes, output: Output::Items(items) }
    }
}

impl Extractor {
    pub fn new(repertoire: Option<Repertoire>, is_english: bool) -> Extractor {
        Extractor {
            input: Buffer::default(),
            repertoire,
            is_english,
            elements: Vec::new(),
            tags: Vec::new(),
            literal: Vec::new(),
            searched: 0,
            missing_ends: Vec::new(),
            gap_at: None,
        }
    }

    pub fn push(&mut self, part: &TextPart) {
        match part {
            TextPart::Words(words) => words.split('\r').for_each(|words| self.input.push_str(words)),
            TextPart::Mark(id) => self.input.push(Item::Step(Step::Mark(id.text.clone()))),
            TextPart::Break { dur } => self.input.push(Item::Step(Step::Break(dur.unwrap_or(BREAK_MS)))),
            TextPart::Open(ssml) => {
                self.elements.push(discriminant(ssml));
                self.input.push(Item::Open(ssml.clone()));
            }
            TextPart::Close => {
                if let Some(kind) = self.elements.pop() {
                    self.input.push(Item::Close(kind));
                }
            }
        }
    }

    pub fn run(&mut self, input: Input, out: &mut Buffer) {
        loop {
            while let Some(item) = self.input.item_within(0) {
                self.pass(item, out);
            }
            let Some(c) = self.input.rest().chars().next() else { return };
            let Ok(found) = self.look(c, input, out) else { return };
            let Found { bytes, output } = found.unwrap_or(Found::same(c.len_utf8()));
            match output {
                Output::Same => self.copy(bytes, out),
                Output::Literal(text) => out.push_escaped(&text),
                Output::Lines(text) => {
                    for line in text.lines() {
                        out.push(Item::LineEnd);
                        out.push_escaped(line);
                    }
                    out.push(Item::LineEnd);
                }
                Output::Items(items) => items.into_iter().for_each(|item| self.pass(item, out)),
            }
            self.input.advance(bytes);
            self.searched = 0;
        }
    }

    fn copy(&mut self, bytes: usize, out: &mut Buffer) {
        let mut at = 0;
        while let Some(c) = self.input.rest()[at..bytes].chars().next() {
            while let Some(item) = self.input.item_within(at) {
                self.pass(item, out);
            }
            out.push_char(c);
            at += c.len_utf8();
        }
    }

    fn pass(&mut self, item: Item, out: &mut Buffer) {
        match &item {
            Item::Open(ssml) if tags::is_one_word(ssml) => self.literal.push(discriminant(ssml)),
            Item::Close(kind) => {
                if let Some(index) = self.literal.iter().rposition(|open| open == kind) {
                    self.literal.remove(index);
                }
            }
            Item::Gap { .. } => self.gap_at = Some(out.all().len()),
            _ => {}
        }
        out.push(item);
    }

    /// What begins at `c`, the first character of the rest. `None` is nothing but `c` itself.
    fn look(&mut self, c: char, input: Input, out: &Buffer) -> Decided<Option<Found>> {
        if c == '<' && self.repertoire.is_some() {
            if let Some(found) = self.tag(input)? {
                return Ok(Some(found));
            }
        } else if "`~".contains(c)
            && line_start(self.input.behind()).is_some_and(|it| it.chars().all(|c| c == ' ' || c == '\t' || c == '>'))
            && let Some(found) = self.fence(c, input)?
        {
            return Ok(Some(found));
        }
        let (ahead, behind) = (self.input.ahead(input), self.input.behind());
        match c {
            _ if !self.literal.is_empty() => Ok(Some(Found { bytes: c.len_utf8(), output: Output::Literal(c.into()) })),
            '\\' | '$' => match math::find(ahead)? {
                Some((bytes, plain)) => Ok(Some(Found { bytes, output: Output::Literal(plain) })),
                None if c == '\\' => {
                    Ok(ahead.skip(1).first()?.filter(char::is_ascii_punctuation).map(|_| Found::same(2)))
                }
                None => Ok(None),
            },
            '`' => {
                let line = ahead.line(SPAN_BYTES);
                let ticks = line.run(|c| c == '`')?;
                let end = line.skip(ticks.len()).find(ticks)?;
                Ok(Some(Found::same(end.map_or(ticks.len(), |end| end + 2 * ticks.len()))))
            }
            _ => {
                let Some(repertoire) = &self.repertoire else { return Ok(None) };
                let follows_gap =
                    self.gap_at.is_some_and(|at| out.all().len() <= at + 1 && out.all()[at..].trim().is_empty());
                let before = Before { text: if follows_gap { "" } else { out.all() }, repertoire };
                match c {
                    '[' | '{' | '【' => before.bracket(c, ahead),
                    '(' | '（' | '*' | '_' => before.direction(c, ahead),
                    // In a table these are the content of their cells.
                    '✅' | '✔' | '✓' | '❌' | '✖' | '✗' if behind.trim_end_matches(' ').ends_with('|') => {
                        let signs = if self.is_english { ["no", "yes"] } else { ["✗", "✓"] };
                        let output = Output::Literal(signs[usize::from("✅✔✓".contains(c))].into());
                        Ok(Some(Found { bytes: c.len_utf8(), output }))
                    }
                    _ => {
                        let found = emoji::find(c, ahead, behind, repertoire)?;
                        Ok(found.map(|(bytes, cue)| Found::left_out(bytes, Vec::from_iter(cue.map(Item::Cue)), true)))
                    }
                }
            }
        }
    }

    fn tag(&mut self, input: Input) -> Decided<Option<Found>> {
        let ahead = self.input.ahead(input);
        if ahead.starts_with("<!--")? {
            let end = self.block_end("-->", 4, input)?;
            return Ok(Some(Found::left_out(end.map_or(4, |end| end + 3), Vec::new(), false)));
        }
        let Some(tag) = Tag::parse(ahead.within(SPAN_BYTES), self.input.behind())? else { return Ok(None) };
        let (bytes, name) = (tag.text.len(), tag.name.clone());
        let items = |items| Ok(Some(Found { bytes, output: Output::Items(items) }));
        if tag.is_end
            && let Some(index) = self.tags.iter().rposition(|(open, _)| *open == name)
        {
            return items(vec![Item::Close(self.tags.remove(index).1)]);
        }
        let end_tag = format!("</{name}>");
        if let Some(repertoire) = &self.repertoire
            && is_among(&name, directions::LABELS)
            && !(tag.is_end || tag.is_empty)
            && let Some(end) = ahead.skip(bytes).line(CUE_BYTES).find(&end_tag)?
            && let Some(cues) = directions::bracketed(&ahead.text[bytes..bytes + end], repertoire)
        {
            return Ok(Some(Found::left_out(bytes + end + end_tag.len(), cues, false)));
        }
        match tag.meaning(self.repertoire.as_ref()) {
            Meaning::Text => Ok(None),
            Meaning::Items(found) => items(found),
            Meaning::Unspoken => {
                let end = self.block_end(&end_tag, bytes, input)?;
                Ok(Some(Found::left_out(end.map_or(bytes, |end| end + end_tag.len()), Vec::new(), false)))
            }
            Meaning::Open(ssml) if tag.is_empty => {
                items(vec![Item::Open(ssml.clone()), Item::Close(discriminant(&ssml))])
            }
            Meaning::Open(ssml) => {
                let is_silent = matches!(&ssml, Ssml::Prosody(levels) if levels.factors()[3] == Some(0.0));
                // Left open, these would swallow the rest.
                let needs_end = is_silent || tags::is_one_word(&ssml);
                let lacks_end = needs_end && ahead.skip(bytes).within(SPAN_BYTES).find(&end_tag)?.is_none();
                if lacks_end || self.tags.len() == NESTING {
                    return items(Vec::new());
                }
                self.tags.push((name, discriminant(&ssml)));
                items(vec![Item::Open(ssml)])
            }
        }
    }

    /// A fenced block. One that is never closed is read as text.
    fn fence(&mut self, c: char, input: Input) -> Decided<Option<Found>> {
        let line = self.input.ahead(input).line(SPAN_BYTES);
        let marks = line.run(|other| other == c)?.to_owned();
        if marks.len() < 3 {
            return Ok(None);
        }
        let opening = line.run(|_| true)?;
        if opening[marks.len()..].contains(c) {
            return Ok(None);
        }
        let (label, from) = (opening[marks.len()..].trim().to_lowercase(), opening.len());
        let Some(end) = self.block_end(&marks, from, input)? else {
            let is_label = !label.contains(' ');
            return Ok(Some(Found {
                bytes: if is_label { from } else { marks.len() },
                output: Output::Lines(String::new()),
            }));
        };
        let code = self.input.rest()[from..end].trim();
        let is_spoken = self.repertoire.is_none()
            || PROSE_LABELS.contains(&label.as_str())
            || code.lines().nth(SPOKEN_CODE_LINES).is_none();
        let lines = match label.as_str() {
            "math" | "latex" | "tex" => math::plain(code),
            _ if is_spoken => code.to_owned(),
            _ => String::new(),
        };
        Ok(Some(Found { bytes: end + marks.len(), output: Output::Lines(lines) }))
    }

    /// Where `end` stands in the rest, from the byte `from` on, in any letter case. It is waited for until the text is
    /// over, and no byte is searched twice.
    fn block_end(&mut self, end: &str, from: usize, input: Input) -> Decided<Option<usize>> {
        if self.missing_ends.iter().any(|missing| missing == end) {
            return Ok(None);
        }
        let (rest, from) = (self.input.rest().as_bytes(), from.max(self.searched));
        let found = rest[from..].windows(end.len()).position(|it| it.eq_ignore_ascii_case(end.as_bytes()));
        match found {
            Some(at) => Ok(Some(from + at)),
            None if input == Input::Over => {
                self.missing_ends.push(end.to_owned());
                Ok(None)
            }
            None => {
                self.searched = rest.len().saturating_sub(end.len());
                Err(Wait)
            }
        }
    }
}

/// The last line of `text`, if it is short.
fn line_start(text: &str) -> Option<&str> {
    let near = &text[text.ceil_char_boundary(text.len().saturating_sub(40))..];
    near.rfind('\n').map(|at| &near[at + 1..]).or((near.len() == text.len()).then_some(near))
}

/// What has been passed on before a bracket or an asterisk.
struct Before<'a> {
    text: &'a str,
    repertoire: &'a Repertoire,
}

impl Before<'_> {
    fn bracket(&self, c: char, ahead: Ahead) -> Decided<Option<Found>> {
        let (opener, closer) = match c {
            '[' if ahead.starts_with("[[")? => ("[[", "]]"),
            '[' => ("[", "]"),
            '{' => ("{", "}"),
            _ => ("【", "】"),
        };
        let Some(end) = ahead.line(CUE_BYTES).find(closer)? else { return Ok(None) };
        let (inner, bytes) = (ahead.text[opener.len()..end].trim(), end + closer.len());
        let after = ahead.skip(bytes);
        if c != '{' && self.is_citation(inner) {
            let address = match after.first()? {
                Some('(') => after.line(SPAN_BYTES).find(")")?.map_or(0, |end| end + 1),
                Some(':') if line_start(self.text) == Some("") => 1,
                _ => 0,
            };
            return Ok(Some(Found::left_out(bytes + address, Vec::new(), false)));
        }
        let Some(items) = directions::bracketed(inner, self.repertoire) else { return Ok(None) };
        let is_link =
            after.first()? == Some('(') && after.skip(1).line(CUE_BYTES).run(|c| c != ')')?.contains(['.', '/', '#']);
        Ok((!is_link).then(|| Found::left_out(bytes, items, false)))
    }

    /// `[1]`, `[^note]`, `【4:0†source】`, or the box of a task list. `[1, 2]` is data unless it follows a sentence.
    fn is_citation(&self, inner: &str) -> bool {
        let is_number = |text: &str| {
            (1..=3).contains(&text.len()) && !text.starts_with('0') && text.bytes().all(|byte| byte.is_ascii_digit())
        };
        let is_list = inner.split([',', '-', '–']).all(|part| is_number(part.trim()));
        let is_box = ["", "x", "X"].contains(&inner)
            && line_start(self.text).is_some_and(|it| ["-", "*", "+"].contains(&it.trim()));
        is_number(inner)
            || is_list && self.text.strip_suffix(' ').unwrap_or(self.text).ends_with(['.', '?', '!'])
            || inner.starts_with('^') && !inner.contains(' ')
            || inner.contains('†')
            || is_box
    }

    fn direction(&self, c: char, ahead: Ahead) -> Decided<Option<Found>> {
        let line = ahead.line(if c == '*' { SPAN_BYTES } else { CUE_BYTES });
        let (opener, closer) = match c {
            '(' => ("(", ")"),
            '（' => ("（", "）"),
            _ => line.run(|other| other == c).map(|marks| (marks, marks))?,
        };
        let inside = line.skip(opener.len());
        let nothing = Some(Found::same(opener.len()));
        let is_in_word = c.is_ascii() && self.text.ends_with(|c: char| c.is_ascii_alphanumeric());
        if is_in_word || !inside.first()?.is_some_and(char::is_alphabetic) {
            return Ok(nothing);
        }
        let Some(end) = inside.find(closer)? else { return Ok(nothing) };
        let Some(direction) = directions::parse(&inside.text[..end]) else { return Ok(nothing) };
        let bytes = opener.len() + end + closer.len();
        let after = ahead.skip(bytes).line(CUE_BYTES);
        let after = after.skip(after.run(char::is_whitespace)?.len());
        let next = match after.first()? {
            Some(c) if c.is_lowercase() => after.run(char::is_alphabetic)?,
            c => &after.text[..c.map_or(0, char::len_utf8)],
        };
        let near = &self.text[self.text.ceil_char_boundary(self.text.len().saturating_sub(CUE_BYTES))..];
        let setting = Setting { opener, before: near.rsplit('\n').next().unwrap_or_default(), next };
        Ok(if direction.fits(&setting) { Some(Found::left_out(bytes, direction.items, true)) } else { nothing })
    }
}
