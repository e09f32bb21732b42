//! Cuts text into words and clauses, and notes where its marks and breaks fall.

use std::ops::Range;

use crate::fold::{self, Token};
use crate::reading::{self, Written};
use crate::{Part, VoiceChange};

/// A clause without a full stop is cut here, since an engine's work grows faster than a clause's length.
const MAX_CLAUSE_TOKENS: usize = 60;

pub(crate) struct Script {
    pub text: String,
    /// Bytes of `text`, without the punctuation around each word.
    pub words: Vec<Range<usize>>,
    pub steps: Vec<Step>,
}

pub(crate) enum Step {
    Clause(Clause),
    Break(u32),
    Mark { id: String, anchor: Anchor },
}

#[derive(Clone, Default)]
pub(crate) struct Clause {
    pub tokens: Vec<Token>,
    /// For each token, the index of its word.
    pub words: Vec<usize>,
    pub change: VoiceChange,
}

impl Clause {
    /// Takes off its second half: of its tokens, or else of its only token's letters. `None` for a single letter.
    pub fn split_off_half(&mut self) -> Option<Clause> {
        if let [token] = &mut self.tokens[..] {
            let middle = Some(token.name.floor_char_boundary(token.name.len() / 2)).filter(|&middle| middle > 0)?;
            let (name, punctuation) = (token.name.split_off(middle), token.punctuation.take());
            let rest = Token { name, punctuation, levels: token.levels, ..Token::default() };
            return Some(Clause { tokens: vec![rest], words: self.words.clone(), change: self.change.clone() });
        }
        let middle = self.tokens.len() / 2;
        Some(Clause {
            tokens: self.tokens.split_off(middle),
            words: self.words.split_off(middle),
            change: self.change.clone(),
        })
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Anchor {
    /// The start of the first word from this index on that makes a sound.
    Before(usize),
    /// The end of the last word below this index that makes a sound.
    After(usize),
    /// Wherever the steps so far have got to: next to a break.
    Here,
}

impl Script {
    pub fn new(parts: &[Part], pronunciations: &[(String, String)], is_english: bool) -> Self {
        let (text, cues) = flatten(parts);
        let pieces = pieces(&text);
        let written: Vec<_> = pieces.iter().map(|piece| Written::new(&text[piece.clone()])).collect();
        let respellings = Respellings::new(pronunciations);
        let mut builder = Builder::default();
        let mut cues = cues.into_iter().peekable();
        let mut respelt_until = 0;
        for (index, piece) in pieces.iter().enumerate() {
            let here: Vec<_> = std::iter::from_fn(|| cues.next_if(|(at, _)| *at <= core(&text, piece).start)).collect();
            builder.cues(&here, piece.start);
            let span = core(&text, piece);
            let tail = reading::plain(&text[span.end..piece.end]);
            let tokens = if index < respelt_until {
                // The first word of a respelt phrase says all of it; the last adds its punctuation.
                fold::tokens(&tail)
            } else if let Some((count, respelling)) = respellings.find(&text, &pieces[index..]) {
                respelt_until = index + count;
                let respelt = format!("{respelling}{tail}");
                if is_english { fold::tokens(&respelt) } else { respelt.split(' ').flat_map(fold::foreign).collect() }
            } else if is_english {
                fold::tokens(&reading::read(&written, index))
            } else {
                fold::foreign(&reading::plain(&text[piece.clone()]))
            };
            builder.word(span, tokens);
        }
        builder.cues(&cues.collect::<Vec<_>>(), usize::MAX);
        builder.end_clause();
        Self { text, words: builder.words, steps: builder.steps }
    }
}

/// The most memory that a [`Script`] of `parts` and its timeline take, in bytes. Every word may be respelt.
pub(crate) fn working_bytes(parts: &[Part], pronunciations: &[(String, String)]) -> usize {
    let length = |part: &Part| if let Part::Text(text) = part { text.len() } else { 2 };
    let longest = pronunciations.iter().map(|(_, respelling)| respelling.len()).max().unwrap_or(0);
    let entries: usize = pronunciations.iter().map(|(phrase, respelling)| 10 + phrase.len() + respelling.len()).sum();
    parts.iter().map(length).sum::<usize>() * (400 + 20 * longest) + 30 * entries
}

/// How many bytes at the start of `text` are a finished sentence, whatever is added to `text` later.
///
/// It is for text that arrives bit by bit. Speaking such sentences one by one gives the sound of speaking them all.
pub fn first_sentence(text: &str) -> Option<usize> {
    let mut end = 0;
    let ended = text.split_inclusive(char::is_whitespace).filter(|piece| piece.ends_with(char::is_whitespace));
    let pieces = ended.map(|piece| {
        end += piece.len();
        (Written::new(piece.trim_end()), end)
    });
    let (mut written, ends): (Vec<_>, Vec<_>) = pieces.unzip();
    // As long as the next word is unknown, an abbreviation's point ends nothing.
    written.push(Written::new("and"));
    let closes = |index: &usize| {
        let punctuation = fold::tokens(&reading::read(&written, *index)).last().and_then(|token| token.punctuation);
        punctuation.is_some_and(|mark| mark != ',')
    };
    (0..ends.len()).find(closes).map(|index| ends[index])
}

/// The plain text, and the marks and breaks with their byte offsets in it.
fn flatten(parts: &[Part]) -> (String, Vec<(usize, &Part)>) {
    let (mut text, mut cues) = (String::new(), Vec::new());
    let mut after_cue = false;
    for part in parts {
        let Part::Text(more) = part else {
            cues.push((text.len(), part));
            after_cue = true;
            continue;
        };
        for c in more.chars() {
            let ends_word = |last: char| last.is_alphanumeric() || ".,;:?!".contains(last);
            let splits_words = after_cue && c.is_alphanumeric() && text.ends_with(ends_word);
            if (c.is_whitespace() || splits_words) && !text.is_empty() && !text.ends_with(' ') {
                text.push(' ');
            }
            if !c.is_whitespace() && !c.is_control() {
                text.push(c);
            }
            after_cue = false;
        }
    }
    text.truncate(text.trim_end().len());
    (text, cues)
}

/// The runs between spaces, also cut after a dash or an ellipsis that joins two words.
fn pieces(text: &str) -> Vec<Range<usize>> {
    let mut start = 0;
    let spans = text.split_inclusive([' ', '\u{2014}', '\u{2026}']).map(|piece| {
        start += piece.len();
        start - piece.len()..start - piece.len() + piece.trim_end().len()
    });
    spans.filter(|span| !span.is_empty()).collect()
}

/// `piece` without the punctuation around it; all of it if it has nothing else.
fn core(text: &str, piece: &Range<usize>) -> Range<usize> {
    let is_edge = |c: char| !c.is_alphanumeric() && !"$€£¥%°+".contains(c) && !('\u{300}'..='\u{36f}').contains(&c);
    // A Markdown link's address is no part of its last word.
    let piece =
        &(piece.start..text[piece.clone()].find("](").filter(|&at| at > 0).map_or(piece.end, |at| piece.start + at));
    let rest = text[piece.clone()].trim_start_matches(is_edge);
    let start = piece.end - rest.len();
    if rest.is_empty() { piece.clone() } else { start..start + rest.trim_end_matches(is_edge).len() }
}

/// Lower-case phrases and their respellings, the longest first.
struct Respellings<'a>(Vec<(Vec<String>, &'a str)>);

impl<'a> Respellings<'a> {
    fn new(pronunciations: &'a [(String, String)]) -> Self {
        let words =
            |phrase: &str| pieces(phrase).iter().map(|piece| phrase[core(phrase, piece)].to_lowercase()).collect();
        // Reversed, so that of two entries for one phrase the later wins.
        let mut entries: Vec<(Vec<String>, _)> =
            pronunciations.iter().rev().map(|(phrase, respelling)| (words(phrase), respelling.as_str())).collect();
        entries.retain(|(phrase, _)| !phrase.is_empty());
        entries.sort_by_key(|(phrase, _)| std::cmp::Reverse(phrase.len()));
        Self(entries)
    }

    /// How many of the leading `pieces` have a respelling, and that respelling.
    fn find(&self, text: &str, pieces: &[Range<usize>]) -> Option<(usize, String)> {
        let written = |index: usize| pieces.get(index).map(|piece| text[core(text, piece)].to_lowercase());
        let first = written(0)?;
        let owner = first.strip_suffix("'s").or_else(|| first.strip_suffix("’s"));
        self.0.iter().find_map(|(phrase, respelling)| {
            if phrase[0] == first && (1..phrase.len()).all(|index| written(index).as_ref() == Some(&phrase[index])) {
                Some((phrase.len(), respelling.to_string()))
            } else {
                (phrase.len() == 1 && owner == Some(&phrase[0])).then(|| (1, format!("{respelling}'s")))
            }
        })
    }
}

#[derive(Default)]
struct Builder {
    words: Vec<Range<usize>>,
    steps: Vec<Step>,
    clause: Clause,
    /// Whether the last token ended a sentence. The clause stays open for punctuation that stands alone.
    complete: bool,
}

impl Builder {
    /// Adds the marks and breaks that lie before the word whose piece starts at byte `next`.
    fn cues(&mut self, cues: &[(usize, &Part)], next: usize) {
        let has_break = cues.iter().any(|(_, part)| matches!(part, Part::Break(_)));
        if has_break {
            self.end_clause();
        }
        for (at, part) in cues {
            match part {
                Part::Break(duration_ms) => self.steps.push(Step::Break(*duration_ms)),
                Part::Mark(id) => {
                    let before_punctuation = at.saturating_add(1) < next;
                    let anchor = match (has_break, before_punctuation) {
                        (true, _) => Anchor::Here,
                        (false, true) => Anchor::After(self.words.len()),
                        (false, false) => Anchor::Before(self.words.len()),
                    };
                    self.steps.push(Step::Mark { id: id.clone(), anchor });
                }
                Part::Text(_) => {}
            }
        }
    }

    fn word(&mut self, span: Range<usize>, tokens: Vec<Token>) {
        self.words.push(span);
        for token in tokens {
            if token.name.is_empty() {
                if let Some(last) = self.clause.tokens.last_mut() {
                    last.punctuation = last.punctuation.or(token.punctuation);
                }
            } else {
                if self.complete || self.clause.tokens.len() >= MAX_CLAUSE_TOKENS {
                    self.end_clause();
                }
                self.clause.tokens.push(token);
                self.clause.words.push(self.words.len() - 1);
            }
            if let Some(last) = self.clause.tokens.last() {
                self.complete = last.punctuation.is_some_and(|mark| mark != ',');
            }
        }
    }

    fn end_clause(&mut self) {
        self.complete = false;
        if !self.clause.tokens.is_empty() {
            self.steps.push(Step::Clause(std::mem::take(&mut self.clause)));
        }
    }
}
