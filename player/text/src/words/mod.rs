//! The last stage: plain text to words, each with its punctuation and its style.

mod taking;

use std::mem::discriminant;
use std::ops::Range;
use std::sync::Arc;

use pml_schema::{Emphasis, Level, Ssml};
use unicode_segmentation::UnicodeSegmentation;

use crate::buffer::{Buffer, Item};
use crate::sentences::{self, Context};
use crate::{Boundary, Cue, CueForm, Pronunciation, Reading, Style, Word, phonemes};

/// These belong to the word after them, also where no space comes before.
const OPENING_MARKS: &str = "“‘「『（《〈【«¿¡";

#[derive(Clone, Default)]
pub(crate) struct Words {
    pub input: Buffer,
    pub reading: Reading,
    language: String,
    /// The open SSML elements, and what they come to.
    elements: Vec<Ssml>,
    style: Arc<Style>,
    /// How many of Markdown's emphases are open.
    emphases: usize,
    word: Option<OpenWord>,
    /// What has come since the last character.
    since: Since,
    /// What begins with the next word that has letters.
    boundary: Boundary,
    /// The index of the last word, with what its punctuation depends on, until the next word or the line's end comes.
    last: Option<Last>,
    is_in_lower_case: bool,
    /// Cues that wait to learn whether a word follows them.
    cues: Vec<Cue>,
    line_has_words: bool,
    /// How much of the reading has been handed out.
    taken: Taken,
    /// So many words have no end of a clause among those not taken, and so many are to be taken all the same.
    searched: usize,
    flushed: usize,
    is_over: bool,
    pub is_done: bool,
}

#[derive(Clone)]
struct OpenWord {
    start: usize,
    /// The last letter or digit, and the style and emphasis of the first.
    letter: Option<char>,
    manner: Option<(Arc<Style>, bool)>,
    /// What an element says of it, and the bytes that this holds. Their end is unknown while it is open.
    said_as: Option<(Pronunciation, usize, Option<usize>)>,
}

#[derive(Clone, Default)]
struct Since {
    has_space: bool,
    /// A mark, a break or something left out parts two words.
    has_step: bool,
    has_gap: bool,
    may_end_sentence: bool,
    ends_cell: bool,
}

#[derive(Clone, Copy)]
struct Last {
    index: usize,
    opens_line: bool,
    /// Whether its punctuation is the same whatever follows.
    is_sure: bool,
    may_end_sentence: bool,
}

#[derive(Clone, Copy, Default)]
struct Taken {
    bytes: usize,
    words: usize,
    steps: usize,
    cues: usize,
}

/// Chinese characters and kana, which are written without spaces.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3005}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}')
}

impl Words {
    pub fn new(language: String) -> Words {
        Words { language, boundary: Boundary::Line, ..Words::default() }
    }

    pub fn run(&mut self) {
        loop {
            while let Some(item) = self.input.item_within(0) {
                self.item(item);
            }
            let Some(c) = self.input.rest().chars().next() else { return };
            self.input.advance(c.len_utf8());
            if c.is_whitespace() {
                self.space(c);
            } else if !c.is_control() && !"\u{feff}\u{200b}\u{ad}".contains(c) {
                self.character(c);
            }
        }
    }

    pub fn finish(&mut self) {
        self.end_word();
        self.settle(None);
        self.place_cues(true);
        self.is_over = true;
    }

    fn item(&mut self, item: Item) {
        match item {
            Item::Step(step) => {
                self.since.has_step = true;
                self.reading.steps.push((self.reading.text.len(), step));
            }
            Item::Cue(cue) => {
                let comments = cue.form == CueForm::Emoji && self.line_has_words;
                self.cues.push(cue);
                if comments {
                    self.place_cues(true);
                }
            }
            Item::Gap { may_end_sentence } => {
                self.since.has_gap = true;
                self.since.may_end_sentence |= may_end_sentence;
            }
            Item::Open(ssml) => {
                self.edge_of(&ssml);
                self.elements.push(ssml);
                self.restyle();
            }
            Item::Close(kind) => {
                let Some(index) = self.elements.iter().rposition(|open| discriminant(open) == kind) else { return };
                // An element with no content has only its alias to show.
                if let (Ssml::Sub { alias }, false) = (self.elements[index].clone(), self.is_in_element()) {
                    alias.chars().for_each(|c| if c.is_whitespace() { self.space(c) } else { self.character(c) });
                }
                let ssml = self.elements.remove(index);
                self.restyle();
                if self.pronunciation().is_none()
                    && let Some(OpenWord { said_as: Some((_, _, end @ None)), .. }) = &mut self.word
                {
                    *end = Some(self.reading.text.len());
                    if self.since.has_space {
                        self.end_word();
                    }
                }
                self.edge_of(&ssml);
            }
            Item::Emphasis(true) => self.emphases += 1,
            Item::Emphasis(false) => self.emphases = self.emphases.saturating_sub(1),
            Item::LineEnd => self.end_sentence(Boundary::Line),
            Item::CellEnd => {
                self.since.ends_cell = true;
                self.space(' ');
            }
        }
    }

    fn edge_of(&mut self, ssml: &Ssml) {
        match ssml {
            Ssml::Paragraph => self.end_sentence(Boundary::Line),
            Ssml::Sentence => self.end_sentence(Boundary::Sentence),
            Ssml::Voice { .. } | Ssml::Lang(_) => self.since.has_step = true,
            _ => {}
        }
    }

    fn restyle(&mut self) {
        let mut style = Style::default();
        for ssml in &self.elements {
            match ssml {
                Ssml::Emphasis(level) => style.emphasis = *level as i8 - Emphasis::None as i8,
                Ssml::Prosody(it) => {
                    let written = [it.pitch, it.range, it.rate, it.volume];
                    for ((level, factor), written) in style.levels.iter_mut().zip(it.factors()).zip(written) {
                        // A percentage is a change, and a keyword is not.
                        let base = if matches!(written, Some(Level::Percent(_))) { *level } else { 1.0 };
                        *level = factor.map_or(*level, |factor| base * factor);
                    }
                }
                Ssml::Lang(lang) => style.lang = Some(lang.clone()),
                Ssml::Voice { name, lang } => {
                    style.voice.clone_from(name);
                    style.lang.clone_from(lang);
                }
                _ => {}
            }
        }
        self.style = Arc::new(style);
    }

    fn pronunciation(&self) -> Option<Pronunciation> {
        self.elements.iter().find_map(|ssml| match ssml.clone() {
            Ssml::Sub { alias } => Some(Pronunciation::Alias(alias)),
            Ssml::SayAs { interpret_as, format } => Some(Pronunciation::SayAs { interpret_as, format }),
            Ssml::Phoneme { alphabet, ph } => Some(Pronunciation::Ipa(phonemes::ipa(alphabet, &ph))),
            _ => None,
        })
    }

    /// Whether the open word is within an element that is said as one.
    fn is_in_element(&self) -> bool {
        matches!(self.word, Some(OpenWord { said_as: Some((_, _, None)), .. }))
    }

    fn space(&mut self, c: char) {
        self.since.has_space = true;
        if !self.is_in_element() {
            self.end_word();
        }
        if c == '\n' && std::mem::take(&mut self.line_has_words) {
            self.place_cues(true);
        }
    }

    fn character(&mut self, c: char) {
        let begins_element = !self.is_in_element() && self.elements.iter().any(crate::tags::is_one_word);
        let is_closing = !begins_element && !self.is_in_element() && ".,;:?!。，！？".contains(c);
        if self.since.has_gap && is_closing {
            // What was left out has left its punctuation behind.
            let end =
                &self.reading.text[self.reading.text.ceil_char_boundary(self.reading.text.len().saturating_sub(12))..];
            if !self.line_has_words || sentences::mark(sentences::tail(end)).is_some() {
                return;
            }
            self.reopen_word();
        }
        let since = std::mem::take(&mut self.since);
        if since.ends_cell && self.boundary < Boundary::Line && self.reading.text.ends_with(|c| !".,;:?!".contains(c)) {
            self.reopen_word();
            self.append(',');
            self.end_word();
        }
        let is_parted = (since.has_step || since.has_gap)
            && c.is_alphanumeric()
            && !is_unspaced(c)
            && self.reading.text.ends_with(|last: char| last.is_alphanumeric() || ".,;:?!".contains(last));
        let has_space = (since.has_space || is_parted) && !self.reading.text.is_empty();
        let has_letters = self.word.as_ref().is_some_and(|word| word.letter.is_some());
        if !self.is_in_element() && (has_space || has_letters && (begins_element || self.begins_word(c))) {
            self.end_word();
        }
        if let (None, Some(last)) = (&self.word, &mut self.last) {
            last.may_end_sentence |= since.may_end_sentence;
        }
        if is_closing {
            self.place_cues(true);
        }
        if has_space {
            self.reading.text.push(' ');
        }
        if c.is_alphanumeric() {
            self.place_cues(false);
        }
        let (start, pronunciation) = (self.reading.text.len(), begins_element.then(|| self.pronunciation()).flatten());
        self.append(c);
        if let (Some(word), Some(pronunciation)) = (&mut self.word, pronunciation) {
            word.said_as = Some((pronunciation, start, None));
        }
    }

    fn append(&mut self, c: char) {
        let start = self.reading.text.len();
        let word = self.word.get_or_insert(OpenWord { start, letter: None, manner: None, said_as: None });
        if c.is_alphanumeric() {
            word.letter = Some(c);
            word.manner.get_or_insert_with(|| (self.style.clone(), self.emphases > 0 || self.style.emphasis > 0));
        }
        self.reading.text.push(c);
        self.line_has_words = true;
    }

    /// Lets punctuation join the last word, though a space has come between them.
    fn reopen_word(&mut self) {
        self.since.has_space = false;
        // Only a word without punctuation is opened again, so it has been taken only if it was flushed.
        let is_free = |last: &mut Last| last.index >= self.taken.words.max(self.flushed);
        if self.word.is_none()
            && self.last.take_if(is_free).is_some()
            && let Some(Word { span, written, boundary, is_emphasised, style, pronunciation, .. }) =
                self.reading.words.pop()
        {
            self.boundary = self.boundary.max(boundary);
            self.word = Some(OpenWord {
                start: written.start,
                letter: self.reading.text[span.clone()].chars().rfind(|c| c.is_alphanumeric()),
                manner: Some((style, is_emphasised)),
                said_as: pronunciation.map(|it| (it, span.start, Some(span.end))),
            });
            self.searched = self.searched.min(self.reading.words.len());
        }
    }

    /// Whether `c` begins another word, with no space before it.
    fn begins_word(&self, c: char) -> bool {
        let (Some(letter), Some(last)) =
            (self.word.as_ref().and_then(|it| it.letter), self.reading.text.chars().next_back())
        else {
            return false;
        };
        if OPENING_MARKS.contains(last) {
            return false;
        }
        if !c.is_alphanumeric() {
            return OPENING_MARKS.contains(c) && (is_unspaced(letter) || "。，！？：".contains(last));
        }
        if last != letter {
            let follows_mark = !last.is_ascii() && sentences::mark(last.encode_utf8(&mut [0; 4])).is_some();
            return follows_mark || is_unspaced(c) || is_unspaced(letter);
        }
        // Hiragana are endings and particles of the word before.
        let is_ending = ('\u{3040}'..='\u{309f}').contains(&c);
        (is_unspaced(c) || is_unspaced(letter))
            && !is_ending
            && String::from_iter([last, c]).split_word_bounds().count() > 1
    }

    fn end_word(&mut self) {
        let Some(OpenWord { start, manner, said_as, .. }) = self.word.take() else { return };
        let written = start..self.reading.text.len();
        let core = sentences::core(&self.reading.text[written.clone()]).map(|it| start + it.start..start + it.end);
        let span = said_as.as_ref().map(|(_, from, to)| *from..to.unwrap_or(written.end)).or(core);
        self.settle(Some(written.clone()));
        let boundary = if span.is_some() { std::mem::take(&mut self.boundary) } else { Boundary::Word };
        if boundary >= Boundary::Sentence {
            self.is_in_lower_case = self.reading.text[written.clone()].starts_with(char::is_lowercase);
        }
        let (style, is_emphasised) = manner.unwrap_or_else(|| (self.style.clone(), false));
        let (span, pronunciation) = (span.unwrap_or(written.clone()), said_as.map(|(it, ..)| it));
        self.reading.words.push(Word {
            span,
            written,
            punctuation: None,
            boundary,
            is_emphasised,
            style,
            pronunciation,
        });
        let index = self.reading.words.len() - 1;
        let mut last = Last { index, opens_line: boundary == Boundary::Line, is_sure: true, may_end_sentence: false };
        let (text, context) = self.context(last);
        last.is_sure = !sentences::tail(text).starts_with('.') || !sentences::needs_next(text, &context);
        let punctuation = sentences::punctuation(text, (!last.is_sure).then_some("Lee"), &context);
        self.reading.words[index].punctuation = punctuation;
        self.last = Some(last);
    }

    /// The text that decides the punctuation of a word, and what else does.
    fn context(&self, last: Last) -> (&str, Context<'_>) {
        let Reading { text, words, .. } = &self.reading;
        let word = &words[last.index];
        let language = word.style.lang.as_deref().and_then(|tag| tag.split(['-', '_']).next());
        let context = Context {
            before: words[..last.index].last().map_or("", |before| &text[before.written.clone()]),
            language: language.unwrap_or(&self.language),
            opens_line: last.opens_line,
            is_in_lower_case: self.is_in_lower_case,
        };
        let start = if word.pronunciation.is_some() { word.span.end } else { word.written.start };
        (&text[start..word.written.end], context)
    }

    /// Decides the punctuation of the last word, now that the `next` one or the end of the line has come.
    fn settle(&mut self, next: Option<Range<usize>>) {
        let Some(last) = self.last.take() else { return };
        let ((written, context), next) = (self.context(last), next.map(|next| &self.reading.text[next]));
        let word = &self.reading.words[last.index];
        let mut punctuation =
            if last.is_sure { word.punctuation } else { sentences::punctuation(written, next, &context) };
        let is_before_capital = next.is_some_and(|next| next.starts_with(char::is_uppercase));
        if last.may_end_sentence && is_before_capital && sentences::tail(written).is_empty() && written != "I" {
            punctuation = Some('.');
        }
        self.boundary = self.boundary.max(sentences::boundary(written, punctuation, next.unwrap_or_default()));
        self.reading.words[last.index].punctuation = punctuation;
        self.searched = self.searched.min(last.index);
    }

    fn end_sentence(&mut self, boundary: Boundary) {
        self.end_word();
        let last = self.last;
        self.settle(None);
        if let Some(Last { index, .. }) = last
            && !self.reading.words[index].ends_clause()
        {
            let word = &mut self.reading.words[index];
            word.punctuation = Some(if word.punctuation == Some(',') { ';' } else { '.' });
        }
        if std::mem::take(&mut self.line_has_words) {
            self.place_cues(true);
        }
        self.since = Since { has_space: true, has_gap: self.since.has_gap, ..Since::default() };
        self.boundary = self.boundary.max(boundary);
    }

    fn place_cues(&mut self, is_trailing: bool) {
        let at = self.reading.text.len();
        self.reading.cues.extend(self.cues.drain(..).map(|cue| Cue { at, is_trailing, ..cue }));
    }
}
