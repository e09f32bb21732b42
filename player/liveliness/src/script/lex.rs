//! One line of a script file, taken a token at a time.

use std::ops::Range;

use pml_schema::{Diagnostic, Name, Source, Span, limits};

const KEYWORDS: &str = "AFTER ANIMATION ANIMATIONS AT BE BY CAMERA CAMERAS CANNOT DROP END FOLLOWED FROM GO LASTS \
    LOCATIONS MSECS OBJECTS OF PARALLEL PERCENT PICK PLAY PLAYS POOL PRIORITY SCRIPT SCRIPTS SEQUENCE SET SOUND SOUNDS \
    SPEEDRATE THEN TO TRACK TURN UP WAIT WITH";

pub(super) type Result<T> = std::result::Result<T, Diagnostic>;

pub(super) struct Line<'a> {
    source: &'a Source,
    /// What is left of it, without the comment.
    rest: Range<usize>,
}

/// Those that hold anything.
pub(super) fn lines(source: &Source) -> impl Iterator<Item = Line<'_>> {
    let mut next = 0;
    let line = move |text: &str| {
        let start = next;
        next += text.len();
        let code = text.split('#').next().unwrap_or_default().trim_end_matches(is_blank);
        Line { source, rest: start..start + code.len() }
    };
    source.text().split_inclusive(['\n', '\r']).map(line).filter(|line| !line.rest.is_empty())
}

/// With the byte order marks of joined files, and the end mark of DOS.
fn is_blank(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{feff}' | '\u{1a}')
}

pub(super) fn is_keyword(word: &str) -> bool {
    KEYWORDS.split(' ').any(|keyword| keyword == word)
}

impl<'a> Line<'a> {
    /// A word, a number or one other character. It is empty at the end of the line.
    fn token_from(&self, start: usize) -> Range<usize> {
        let text = self.source.text()[start..self.rest.end].trim_start_matches(is_blank);
        let run = |is_part: fn(char) -> bool| text.find(|it| !is_part(it)).unwrap_or(text.len());
        let length = match text.chars().next() {
            Some(first) if first.is_ascii_digit() => run(|it| it.is_ascii_digit() || it == '.'),
            Some(first) if first.is_alphabetic() => run(|it| it.is_alphanumeric() || it == '_'),
            first => first.map_or(0, char::len_utf8),
        };
        let start = self.rest.end - text.len();
        start..start + length
    }

    /// Of the next token.
    pub fn at(&self) -> Span {
        self.token_from(self.rest.start).into()
    }

    /// The token after so many others.
    pub fn peek(&self, skipped: usize) -> &'a str {
        let first = self.token_from(self.rest.start);
        &self.source.text()[(0..skipped).fold(first, |token, _| self.token_from(token.end))]
    }

    fn take(&mut self) -> Name {
        let token = self.token_from(self.rest.start);
        self.rest.start = token.end;
        Name { text: self.source.text()[token.clone()].into(), at: token.into() }
    }

    pub(crate) fn eat(&mut self, token: &str) -> bool {
        let is_next = self.peek(0) == token;
        if is_next {
            self.take();
        }
        is_next
    }

    /// `tokens` are separated by spaces.
    pub fn expect(&mut self, tokens: &str) -> Result<()> {
        match tokens.split(' ').find(|token| !self.eat(token)) {
            Some(token) => Err(self.expected(&format!("`{token}`"))),
            None => Ok(()),
        }
    }

    pub fn end(&self) -> Result<()> {
        if self.peek(0).is_empty() { Ok(()) } else { Err(self.expected("the end of the line")) }
    }

    pub fn expected(&self, wanted: &str) -> Diagnostic {
        let token: String = self.peek(0).chars().take(60).collect();
        let found = if token.is_empty() { "the end of the line".into() } else { format!("`{}`", token.escape_debug()) };
        let fault = self.fault(self.at(), format!("expected {wanted}, found {found}"));
        let is_miscased = !is_keyword(&token) && is_keyword(&token.to_uppercase());
        if is_miscased { fault.with_help("keywords are upper case") } else { fault }
    }

    pub fn fault(&self, at: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.source, at, message)
    }

    pub fn name(&mut self) -> Result<Name> {
        match self.peek(0) {
            word if is_keyword(word) => Err(self.expected("a name").with_help("keywords are reserved")),
            word if word.chars().count() > limits::ID_CHARACTERS => {
                Err(self.fault(self.at(), format!("a name has at most {} characters", limits::ID_CHARACTERS)))
            }
            word if word.starts_with(char::is_alphabetic) => Ok(self.take()),
            _ => Err(self.expected("a name")),
        }
    }

    pub fn integer(&mut self) -> Result<u32> {
        let token = self.peek(0);
        if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(self.expected("a whole number"));
        }
        let at = self.take().at;
        token.parse().map_err(|_| self.fault(at, "this number is too large"))
    }

    /// A comma is a decimal point too, for no list holds such a number.
    pub fn number(&mut self) -> Result<f64> {
        let is_number = |token: &str| token.starts_with(|it: char| it.is_ascii_digit());
        let count = if self.peek(1) == "," && is_number(self.peek(2)) { 3 } else { 1 };
        let text: String = (0..count).map(|index| self.peek(index).replace(',', ".")).collect();
        let number = text.parse().ok().filter(|_| is_number(&text)).ok_or_else(|| self.expected("a number"))?;
        (0..count).for_each(|_| drop(self.take()));
        Ok(number)
    }

    pub fn milliseconds(&mut self) -> Result<u32> {
        let (at, time) = (self.at(), self.integer()?);
        self.expect("MSECS")?;
        if time <= limits::MILLISECONDS { Ok(time) } else { Err(self.fault(at, "a time is at most 24 hours")) }
    }

    /// `[A, B, ...]`, which may be empty.
    pub fn list<T>(&mut self, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.expect("[")?;
        let mut items = Vec::new();
        while !self.eat("]") {
            if !items.is_empty() && !self.eat(",") {
                return Err(self.expected("`,` or `]`"));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }
}
