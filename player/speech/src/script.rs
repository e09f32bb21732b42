//! Turns the words of a reading into clauses of tokens, and notes where its marks and breaks fall.

use std::collections::HashMap;
use std::ops::Range;

use pml_schema::TextPart;
use pml_text::{Options, Pronunciation, Reading, Style, Word};

use crate::fold::{self, Token};
use crate::reading::{self, Written};
use crate::{Levels, VoiceChange};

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
    /// `language` gives that of the voice that speaks after a change.
    pub fn new(it: &Reading, pronunciations: &[(String, String)], language: impl Fn(&VoiceChange) -> String) -> Self {
        let Reading { text, words, lead_up, .. } = it;
        let all = lead_up.iter().map(String::as_str).chain(words.iter().map(|word| &text[word.written.clone()]));
        let written: Vec<_> = all.map(Written::new).collect();
        let respellings = Respellings::new(pronunciations);
        let (mut builder, mut steps) = (Builder::default(), &it.steps[..]);
        // Asking may take a look at the disk.
        let mut languages = HashMap::new();
        // Indices of `written`. A word is read without what follows its clause, which a stream may not have yet.
        let (mut sentence_start, mut clause_end, mut respelt_until) = (0, 0, 0);
        for (index, word) in words.iter().enumerate() {
            let own = lead_up.len() + index;
            if own >= clause_end {
                clause_end = words[index..].iter().position(Word::ends_clause).map_or(written.len(), |at| own + at + 1);
            }
            let here;
            (here, steps) = steps.split_at(steps.partition_point(|(at, _)| *at <= word.span.start));
            builder.steps(here, word.written.start);
            builder.change_voice(&word.style);
            let key = (word.style.voice.as_deref(), word.style.lang.as_deref());
            let language = languages.entry(key).or_insert_with(|| language(&builder.change));
            let is_english = language == "en";
            let mut tokens = if index < respelt_until {
                // The first word of a respelt phrase says all of it.
                Vec::new()
            } else if let Some(pronunciation) = &word.pronunciation {
                pronounced(text, word, pronunciation, is_english)
            } else if let Some((count, respelling)) = respellings.find(text, &words[index..clause_end - lead_up.len()])
            {
                respelt_until = index + count;
                tokens_of(&respelling, is_english)
            } else if is_english {
                fold::tokens(&reading::read(&written[sentence_start..clause_end], own - sentence_start))
            } else {
                foreign(text, &words[..clause_end - lead_up.len()], index, language)
            };
            if let Some(first) = tokens.first_mut().filter(|_| !is_english && index > 0) {
                first.is_joined = words[index - 1].written.end == word.written.start;
            }
            builder.word(word, tokens);
            if word.ends_sentence() {
                sentence_start = own + 1;
            }
        }
        builder.steps(steps, usize::MAX);
        builder.end_clause();
        Self { text: text.clone(), words: builder.words, steps: builder.steps }
    }
}

/// The most memory that a [`Script`] and its timeline take, in bytes. Every word may be respelt.
pub(crate) fn working_bytes(reading: &Reading, pronunciations: &[(String, String)]) -> usize {
    let said = |word: &Word| match &word.pronunciation {
        Some(Pronunciation::Alias(said) | Pronunciation::Ipa(said)) => said.len(),
        _ => 0,
    };
    let length = reading.text.len() + 2 * reading.steps.len() + reading.words.iter().map(said).sum::<usize>();
    let longest = pronunciations.iter().map(|(_, respelling)| respelling.len()).max().unwrap_or(0);
    let entries: usize = pronunciations.iter().map(|(phrase, respelling)| 10 + phrase.len() + respelling.len()).sum();
    length * (400 + 20 * longest) + 30 * entries
}

/// For words that are already as they are said.
fn tokens_of(said: &str, is_english: bool) -> Vec<Token> {
    if is_english { fold::tokens(said) } else { said.split_whitespace().flat_map(fold::foreign).collect() }
}

fn pronounced(text: &str, word: &Word, pronunciation: &Pronunciation, is_english: bool) -> Vec<Token> {
    let (content, ending) = (&text[word.span.clone()], &text[word.span.end..word.written.end]);
    let said = match pronunciation {
        Pronunciation::Ipa(ipa) => {
            let name = tokens_of(content, is_english).into_iter().map(|token| token.name).collect::<String>();
            let name = if name.is_empty() { "a".into() } else { name };
            return vec![Token { name, ipa: Some(ipa.clone()), ..Token::default() }];
        }
        Pronunciation::Alias(alias) if is_english => reading::say_as("", None, alias),
        Pronunciation::Alias(alias) => alias.clone(),
        Pronunciation::SayAs { interpret_as, format } if is_english => {
            reading::say_as(interpret_as, format.as_deref(), content)
        }
        Pronunciation::SayAs { interpret_as, .. } => reading::say_as_foreign(interpret_as, content),
    };
    tokens_of(&(said + ending), is_english)
}

/// The tokens of `words[index]` for espeak-ng. It needs the point of an abbreviation or an ordinal, but takes it for the
/// end of a sentence unless a small letter follows.
fn foreign(text: &str, words: &[Word], index: usize, language: &str) -> Vec<Token> {
    let written = |index: usize| words.get(index).map_or("", |word| &text[word.written.clone()]);
    let tail = |word: &Word| &text[word.span.end..word.written.end];
    let goes_on = |word: &Word| tail(word) == "." && word.punctuation.is_none();
    let (word, follows_point) = (&words[index], words[..index].last().is_some_and(goes_on));
    let before = if follows_point { written(index - 1) } else { "" };
    if let Some(said) = reading::spelt_out(language, before, written(index), written(index + 1)) {
        return tokens_of(said, false);
    }
    let plain = reading::plain(written(index));
    let mut tokens = fold::foreign(plain.trim_end_matches(|c: char| !c.is_alphanumeric() && tail(word).contains(c)));
    for token in &mut tokens {
        if follows_point && !token.name.chars().skip(1).any(char::is_uppercase) {
            token.name = token.name.to_lowercase();
        }
        if goes_on(word) && !written(index + 1).starts_with(char::is_numeric) {
            token.name.push('.');
        }
    }
    tokens
}

/// Lower-case phrases and their respellings, the longest first.
struct Respellings<'a>(Vec<(Vec<String>, &'a str)>);

impl<'a> Respellings<'a> {
    fn new(pronunciations: &'a [(String, String)]) -> Self {
        let words = |phrase: &str| {
            let Reading { text, words, .. } = pml_text::read(&[TextPart::Words(phrase.into())], Options::verbatim());
            words.into_iter().map(|word| text[word.span].to_lowercase()).collect()
        };
        // Reversed, so that of two entries for one phrase the later wins.
        let mut entries: Vec<(Vec<String>, _)> =
            pronunciations.iter().rev().map(|(phrase, respelling)| (words(phrase), respelling.as_str())).collect();
        entries.retain(|(phrase, _)| !phrase.is_empty());
        entries.sort_by_key(|(phrase, _)| std::cmp::Reverse(phrase.len()));
        Self(entries)
    }

    /// How many of the leading `words` have a respelling, and that respelling.
    fn find(&self, text: &str, words: &[Word]) -> Option<(usize, String)> {
        let written = |index: usize| words.get(index).map(|word| text[word.span.clone()].to_lowercase());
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
    change: VoiceChange,
}

impl Builder {
    /// Adds the marks and breaks that lie before the word that is written from byte `next` on.
    fn steps(&mut self, steps: &[(usize, pml_text::Step)], next: usize) {
        let has_break = steps.iter().any(|(_, step)| matches!(step, pml_text::Step::Break(_)));
        if has_break {
            self.end_clause();
        }
        for (at, step) in steps {
            match step {
                pml_text::Step::Break(duration_ms) => self.steps.push(Step::Break(*duration_ms)),
                pml_text::Step::Mark(id) => {
                    let before_punctuation = at.saturating_add(1) < next;
                    let anchor = match (has_break, before_punctuation) {
                        (true, _) => Anchor::Here,
                        (false, true) => Anchor::After(self.words.len()),
                        (false, false) => Anchor::Before(self.words.len()),
                    };
                    self.steps.push(Step::Mark { id: id.clone(), anchor });
                }
            }
        }
    }

    fn change_voice(&mut self, style: &Style) {
        if style.voice != self.change.name || style.lang != self.change.language {
            self.end_clause();
            self.change = VoiceChange { name: style.voice.clone(), language: style.lang.clone() };
        }
    }

    /// The tokens may ask for a comma, as around a remark in brackets. All other punctuation is the word's.
    fn word(&mut self, word: &Word, tokens: Vec<Token>) {
        let [pitch, range, rate, volume] = word.style.levels;
        let levels = Levels { pitch, range, rate, volume } * Levels::emphasis(word.style.emphasis);
        let count = tokens.len();
        self.words.push(word.span.clone());
        for (index, token) in tokens.into_iter().enumerate() {
            let punctuation = token.punctuation.filter(|&mark| mark == ',' || index + 1 < count).map(|_| ',');
            if token.name.is_empty() {
                self.punctuate(punctuation);
                continue;
            }
            if self.clause.tokens.len() >= MAX_CLAUSE_TOKENS {
                self.end_clause();
            }
            let is_joined = token.is_joined && !self.clause.tokens.is_empty();
            self.clause.tokens.push(Token { punctuation, levels, is_joined, ..token });
            self.clause.words.push(self.words.len() - 1);
        }
        self.punctuate(word.punctuation);
        if word.ends_clause() {
            self.end_clause();
        }
    }

    fn punctuate(&mut self, mark: Option<char>) {
        if let Some(last) = self.clause.tokens.last_mut() {
            last.punctuation = mark.or(last.punctuation);
        }
    }

    fn end_clause(&mut self) {
        if !self.clause.tokens.is_empty() {
            self.steps.push(Step::Clause(Clause { change: self.change.clone(), ..std::mem::take(&mut self.clause) }));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The clauses as espeak-ng gets them.
    fn clauses(text: &str, language: &str) -> Vec<String> {
        let options = Options { language: language.into(), ..Options::default() };
        let script = Script::new(&pml_text::read(&[TextPart::Words(text.into())], options), &[], |_| language.into());
        let token = |it: &Token| {
            format!("{}{}{}", if it.is_joined { "" } else { " " }, it.name, String::from_iter(it.punctuation))
        };
        let clause = |step: &Step| match step {
            Step::Clause(clause) => Some(clause.tokens.iter().map(token).collect::<String>().trim().to_owned()),
            _ => None,
        };
        script.steps.iter().filter_map(clause).collect()
    }

    #[test]
    fn other_languages_keep_their_pauses_questions_and_ordinals() {
        assert_eq!(clauses("नमस्ते। आप कैसे हैं। मैं ठीक हूँ।", "hi"), ["नमस्ते.", "आप कैसे हैं.", "मैं ठीक हूँ."]);
        assert_eq!(clauses("مرحبا، كيف حالك؟ أنا بخير.", "ar"), ["مرحبا, كيف حالك?", "أنا بخير."]);
        assert_eq!(clauses("Den 3. maj.", "da"), ["Den 3. maj."]);
        assert_eq!(clauses("Ich bin 30. Du bist älter.", "de"), ["Ich bin 30.", "Du bist älter."]);
        assert_eq!(clauses("Im 2. Jahrhundert z. B. Nr. 5.", "de"), ["Im 2. jahrhundert zum Beispiel Nummer 5."]);
        assert_eq!(clauses("你好，我是小明。好吗？", "zh"), ["你好,我是小明.", "好吗?"]);
    }
}
