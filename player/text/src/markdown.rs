//! The second stage: takes off Markdown, and notes where its lines end and what it emphasises.
//!
//! The parser needs a whole text, and a stream cannot wait for that. So it is given the marks that open a line, and
//! each span once its end has come. Marks that are never closed are dropped.

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

use crate::buffer::{Ahead, Buffer, Decided, Input, Item};
use crate::extract::SPAN_BYTES;

/// The longest link, with its address.
const LINK_BYTES: usize = 2000;
/// So many possible ends of a span are tried.
const ATTEMPTS: usize = 4;
/// A line of fewer characters was not broken for lack of room.
const SHORT_LINE: usize = 50;
const BULLETS: &str = "•◦▪●‣";
/// Put before a span, so that the parser does not take its marks for those of a block.
const LEAD_IN: &str = "a ";

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Kind {
    /// Nothing but white space so far.
    #[default]
    Blank,
    Prose,
    Item,
    Heading,
    Row,
}

#[derive(Clone, Copy, Default)]
struct Line {
    kind: Kind,
    characters: usize,
    is_indented: bool,
    /// A line with only a mark or a cue does not end a paragraph.
    has_items: bool,
    ends_in_word: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Markdown {
    pub input: Buffer,
    line: Line,
    /// The last line with words, unless its end has been passed on.
    previous: Option<Line>,
}

/// What a span comes to. Each text has the byte of the span at which it stands.
enum Inline {
    Text(usize, String),
    Emphasis(bool),
}

struct Span {
    bytes: usize,
    content: Vec<Inline>,
}

impl Span {
    fn text(bytes: usize, text: &str) -> Span {
        Span { bytes, content: vec![Inline::Text(0, text.into())] }
    }
}

impl Markdown {
    pub fn run(&mut self, input: Input, out: &mut Buffer) {
        loop {
            self.pass_items(0, out);
            let Some(c) = self.input.rest().chars().next() else { return };
            let step = match c {
                '\n' => {
                    self.end_line(out);
                    Ok(())
                }
                _ if self.line.kind != Kind::Blank => self.inline(c, input, out),
                _ if c.is_whitespace() => {
                    // The space after a cue is no indentation.
                    self.line.is_indented |= !self.line.has_items;
                    self.input.advance(c.len_utf8());
                    out.push_char(' ');
                    Ok(())
                }
                _ => self.begin_line(c, input, out),
            };
            if step.is_err() {
                return;
            }
        }
    }

    fn pass_items(&mut self, bytes: usize, out: &mut Buffer) {
        while let Some(item) = self.input.item_within(bytes) {
            self.line.has_items = true;
            out.push(item);
        }
    }

    fn end_line(&mut self, out: &mut Buffer) {
        let line = std::mem::take(&mut self.line);
        let ends_block = match line.kind {
            Kind::Blank => !line.has_items,
            Kind::Heading | Kind::Row => true,
            Kind::Prose | Kind::Item => self.input.behind().ends_with("  "),
        };
        self.input.advance(1);
        out.push_char('\n');
        if ends_block {
            self.previous = None;
            out.push(Item::LineEnd);
        } else if line.kind != Kind::Blank {
            self.previous = Some(line);
        }
    }

    fn begin_line(&mut self, c: char, input: Input, out: &mut Buffer) -> Decided<()> {
        let line = self.input.ahead(input).line(SPAN_BYTES);
        let marks = line.run(|c| c.is_ascii_digit() || "#>-*+=_|:.) \t".contains(c))?;
        let is_rule = marks.len() == line.text.len()
            && marks.matches(['#', '-', '*', '=', '_']).count() >= if c == '|' { 1 } else { 3 }
            && !marks.contains(char::is_numeric);
        let (kind, bytes) = match c {
            _ if is_rule => (Kind::Heading, marks.len()),
            '|' => (Kind::Row, 0),
            _ if BULLETS.contains(c) => (Kind::Item, c.len_utf8()),
            _ if marks.is_empty() => (Kind::Prose, 0),
            _ => self.block(marks),
        };
        // "b) Second" goes on with no sentence.
        let is_in_lower_case = c.is_lowercase()
            && !(self.previous.is_some()
                && (line.skip(c.len_utf8()).starts_with(". ")? || line.skip(c.len_utf8()).starts_with(") ")?));
        let ends_previous = self.previous.is_some_and(|previous| {
            // Prose that is wrapped goes on in the next line. A poem, an address or a label does not.
            let is_short = previous.characters < SHORT_LINE;
            let stands_alone = match previous.kind {
                Kind::Item => is_short || !self.line.is_indented,
                _ => is_short && !self.line.is_indented,
            };
            stands_alone && !is_in_lower_case
        });
        if kind != Kind::Prose || ends_previous {
            out.push(Item::LineEnd);
        }
        let goes_on_in_item = !ends_previous && self.previous.is_some_and(|previous| previous.kind == Kind::Item);
        self.line.kind = if kind == Kind::Prose && goes_on_in_item { Kind::Item } else { kind };
        self.input.advance(bytes);
        Ok(())
    }

    /// The kind of line that `marks` open, and how many of their bytes are not said. An item's number is said.
    fn block(&self, marks: &str) -> (Kind, usize) {
        let (mut kind, text) = (Kind::Prose, format!("{marks}a"));
        // A wrapped sentence may have a number at the start of a line.
        let is_in_sentence = self.previous.is_some_and(|it| it.kind == Kind::Prose && it.ends_in_word);
        for (event, range) in Parser::new(&text).into_offset_iter() {
            match event {
                Event::Start(Tag::List(Some(number))) if number != 1 && is_in_sentence => return (kind, range.start),
                Event::Start(Tag::List(Some(_))) => return (Kind::Item, range.start),
                Event::Start(Tag::Item) => kind = Kind::Item,
                Event::Start(Tag::Heading { .. }) => kind = Kind::Heading,
                Event::Start(Tag::List(None) | Tag::BlockQuote(_) | Tag::Paragraph | Tag::CodeBlock(_)) => {}
                _ => return (kind, range.start.min(marks.len())),
            }
        }
        (kind, 0)
    }

    fn inline(&mut self, c: char, input: Input, out: &mut Buffer) -> Decided<()> {
        if c == '|' && self.line.kind == Kind::Row {
            self.input.advance(1);
            out.push(Item::CellEnd);
            return Ok(());
        }
        let Some(Span { bytes, content }) = self.span(c, self.input.ahead(input))? else {
            self.input.advance(c.len_utf8());
            self.put(c, out);
            return Ok(());
        };
        for inline in content {
            match inline {
                Inline::Emphasis(begins) => out.push(Item::Emphasis(begins)),
                Inline::Text(from, text) => {
                    for (at, c) in text.char_indices() {
                        self.pass_items((from + at).min(bytes - 1), out);
                        self.put(c, out);
                    }
                }
            }
        }
        self.input.advance(bytes);
        Ok(())
    }

    fn put(&mut self, c: char, out: &mut Buffer) {
        self.line.characters += 1;
        if !c.is_whitespace() {
            self.line.ends_in_word = c.is_alphanumeric();
        }
        out.push_char(c);
    }

    /// The span that begins with `c`. `None` if that is an ordinary character.
    fn span(&self, c: char, ahead: Ahead) -> Decided<Option<Span>> {
        if !"\\&<`*_~[!#".contains(c) {
            return Ok(None);
        }
        let (line, before) = (ahead.line(SPAN_BYTES), self.input.behind().chars().next_back().unwrap_or(' '));
        Ok(match c {
            '\\' => match line.skip(1).first()? {
                Some(escaped) => escaped.is_ascii_punctuation().then(|| Span::text(2, &line.text[1..2])),
                None => Some(Span::text(1, "")),
            },
            '&' => {
                let end = 1 + line.skip(1).within(32).run(|c| c.is_ascii_alphanumeric() || c == '#')?.len();
                line.text[end..].starts_with(';').then(|| parse(&line.text[..=end])).flatten()
            }
            '<' if line.skip(1).first()?.is_some_and(|c| c.is_ascii_alphabetic()) => {
                let end = line.run(|c| c != '>' && !c.is_whitespace())?.len();
                line.text[end..].starts_with('>').then(|| parse(&line.text[..=end])).flatten()
            }
            '[' => link(ahead, 0)?,
            '!' if !before.is_alphanumeric() && before != '?' && before != '!' && line.starts_with("![")? => {
                link(ahead, 1)?
            }
            '#' if self.line.kind == Kind::Heading && before == ' ' => {
                let marks = line.run(|c| c == '#' || c == ' ')?;
                (marks == line.text).then(|| Span::text(marks.len(), ""))
            }
            '`' | '*' | '_' | '~' => Some(delimited(c, before, line)?),
            _ => None,
        })
    }
}

/// Emphasis, code or a deletion, or else its marks alone.
fn delimited(c: char, before: char, line: Ahead) -> Decided<Span> {
    let marks = line.run(|other| other == c)?;
    let after = line.skip(marks.len()).first()?.unwrap_or(' ');
    let kept = Span::text(marks.len(), marks);
    let is_within_word = before.is_ascii_alphanumeric() && after.is_ascii_alphanumeric();
    let is_sign = match c {
        '~' => marks.len() == 1,
        '_' => is_within_word || !before.is_alphanumeric() && !after.is_alphanumeric() && marks.len() != 2,
        '*' => {
            is_within_word && (marks.len() == 1 || before.is_numeric()) || marks == "*" && before == ' ' && after == ' '
        }
        _ => false,
    };
    if is_sign {
        return Ok(kept);
    }
    let (mut end, mut attempts) = (marks.len(), 0);
    while attempts < ATTEMPTS && (c == '`' || !after.is_whitespace()) {
        let Some(found) = line.skip(end).find(&marks[..1])? else { break };
        let start = end + found;
        end = start + line.skip(start).run(|other| other == c)?.len();
        let is_in_word = c == '_' && line.skip(end).first()?.is_some_and(char::is_alphanumeric);
        if !is_in_word && (c == '`' || !line.text[..start].ends_with(' ')) {
            if let Some(span) = parse(&line.text[..end]) {
                return Ok(span);
            }
            attempts += 1;
        }
    }
    Ok(Span::text(marks.len(), ""))
}

/// A link or an image, whose `[` is at the byte `from`.
fn link(ahead: Ahead, from: usize) -> Decided<Option<Span>> {
    let (near, mut depth) = (ahead.line(SPAN_BYTES), 0);
    let closes = |c| {
        depth += i32::from(c == '[') - i32::from(c == ']');
        depth == 0
    };
    let Some(end) = near.known(near.text[from..].find(closes))? else { return Ok(None) };
    let (line, mut end) = (ahead.line(LINK_BYTES), from + end + 1);
    if line.skip(end).first()? != Some('(') {
        return Ok(None);
    }
    for _ in 0..ATTEMPTS {
        let Some(found) = line.skip(end).find(")")? else { break };
        end += found + 1;
        if let Some(span) = parse(&line.text[..end]) {
            return Ok(Some(span));
        }
    }
    Ok(None)
}

/// `None` unless all of `written` is one element or one entity.
fn parse(written: &str) -> Option<Span> {
    let text = format!("{LEAD_IN}{written}");
    let events = Parser::new_ext(&text, Options::ENABLE_STRIKETHROUGH).into_offset_iter();
    let mut events = events.filter(|(_, range)| range.start >= LEAD_IN.len()).peekable();
    let (first, range) = events.peek()?;
    let is_entity = matches!(first, Event::Text(text) if **text != *written);
    if range.len() != written.len() || !(is_entity || matches!(first, Event::Start(_) | Event::Code(_))) {
        return None;
    }
    let (mut content, mut images) = (Vec::new(), 0);
    for (event, range) in events {
        match event {
            Event::Start(Tag::Emphasis | Tag::Strong) => content.push(Inline::Emphasis(true)),
            Event::End(TagEnd::Emphasis | TagEnd::Strong) => content.push(Inline::Emphasis(false)),
            // `<amazon:effect>` has the form of an address.
            Event::Start(Tag::Link { link_type: LinkType::Autolink, dest_url, .. })
                if !dest_url.contains(['/', '@']) =>
            {
                return None;
            }
            Event::Start(Tag::Image { .. }) => images += 1,
            Event::End(TagEnd::Image) => images -= 1,
            Event::Text(text) | Event::Code(text) | Event::InlineHtml(text) if images == 0 => {
                content.push(Inline::Text(range.start - LEAD_IN.len(), text.into_string()));
            }
            _ => {}
        }
    }
    Some(Span { bytes: written.len(), content })
}
