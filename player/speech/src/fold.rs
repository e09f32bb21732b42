//! Cuts the reading of one word into the tokens that an engine takes.

use crate::{Levels, language};

/// Longer runs without a space are cut up, which bounds an engine's work on one token.
const MAX_TOKEN_BYTES: usize = 48;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Token {
    /// Without spaces, and in English printable ASCII; empty for punctuation that stands alone.
    pub name: String,
    /// One of `. , ; : ? !`.
    pub punctuation: Option<char>,
    pub levels: Levels,
    /// What is said in place of `name`.
    pub ipa: Option<String>,
    /// No space is written before it, as in Chinese.
    pub is_joined: bool,
    /// It was written in another script, of which `name` is no more than the nearest ASCII.
    pub is_transliterated: bool,
}

pub(crate) fn tokens(word: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    for piece in ascii(word).split_whitespace() {
        let body = piece.trim_end_matches(|c: char| !c.is_ascii_alphanumeric() && c != '%');
        let tail = &piece[body.len()..];
        let punctuation = ['?', '!', '.', ':', ';', ','].into_iter().find(|&mark| tail.contains(mark));
        let name = match trim_start(body) {
            "%" => "percent",
            name => name,
        };
        let (name, unit) = name.strip_suffix('%').map_or((name, None), |number| (number, Some("percent")));
        let pieces = name.as_bytes().chunks(MAX_TOKEN_BYTES).map(String::from_utf8_lossy);
        let first = tokens.len();
        tokens.extend(pieces.chain(unit.map(Into::into)).map(|name| Token { name: name.into(), ..Token::default() }));
        match tokens[first..].last_mut() {
            Some(last) => last.punctuation = punctuation,
            None if piece.bytes().all(|byte| byte == b'-') => tokens.push(Token::mark(',')),
            None => tokens.extend(punctuation.map(Token::mark)),
        }
    }
    let is_transliterated = word.chars().any(language::is_foreign);
    tokens.iter_mut().for_each(|token| token.is_transliterated = is_transliterated);
    tokens
}

/// For another language than English: the word as it is, which espeak-ng reads by that language's rules.
pub(crate) fn foreign(word: &str) -> Vec<Token> {
    let is_edge = |c: char| !c.is_alphanumeric() && !"$€£¥%°+&=".contains(c) && !('\u{300}'..'\u{e80}').contains(&c);
    let body = word.trim_end_matches(is_edge);
    let tail = ascii(&word[body.len()..]);
    let punctuation = ['?', '!', '.', ':', ';', ','].into_iter().find(|&mark| tail.contains(mark));
    // Double brackets would be taken for phonemes, and a control character for a command.
    let name =
        body.trim_start_matches(|c| c != '-' && is_edge(c)).replace(|c: char| c.is_control() || "[]".contains(c), "");
    vec![Token { name, punctuation, ..Token::default() }]
}

impl Token {
    fn mark(punctuation: char) -> Self {
        Self { punctuation: Some(punctuation), ..Self::default() }
    }
}

/// Drops opening quotes and brackets, but keeps the sign, point or dollar of a number.
fn trim_start(text: &str) -> &str {
    let start = text.find(|c: char| c.is_ascii_alphanumeric() || c == '%').unwrap_or(text.len());
    let is_number = text[start..].starts_with(|c: char| c.is_ascii_digit());
    let signed = is_number && text[..start].ends_with(['$', '-', '.']) && !text[..start].ends_with("..");
    &text[start - usize::from(signed)..]
}

fn ascii(word: &str) -> String {
    let mut folded = String::with_capacity(word.len());
    for c in word.replace("--", "\u{2014}").replace("...", "\u{2026}").chars() {
        match c {
            '€' => folded.push_str(" euros "),
            '£' => folded.push_str(" pounds "),
            '&' => folded.push_str(" and "),
            '+' => folded.push_str(" plus "),
            '=' => folded.push_str(" equals "),
            '@' => folded.push_str(" at "),
            '√' => folded.push_str(" square root of "),
            '×' => folded.push_str(" times "),
            '°' => folded.push_str(" degrees "),
            '℃' => folded.push_str(" degrees Celsius "),
            '℉' => folded.push_str(" degrees Fahrenheit "),
            '№' => folded.push_str(" number "),
            '\u{2014}' | '\u{2026}' | '，' | '、' => folded.push_str(", "),
            '。' => folded.push_str(". "),
            '？' => folded.push_str("? "),
            '！' => folded.push_str("! "),
            '\u{2010}'..='\u{2013}' | '\u{2212}' => folded.push('-'),
            '\u{2018}' | '\u{2019}' | '\u{2bc}' => folded.push('\''),
            '*' | '`' | '~' => {}
            '_' | '#' | '|' | '\\' | '^' | '<' | '>' | '(' | ')' | '[' | ']' | '{' | '}' | '"' => folded.push(' '),
            _ if c.is_ascii_graphic() || c == ' ' => folded.push(c),
            // Emoji and other symbols have names in ASCII, which nobody would read out.
            _ if c.is_alphanumeric() => {
                let letters = deunicode::deunicode_char(c).unwrap_or_default();
                folded.extend(letters.chars().filter(|&c| c.is_ascii_graphic() || c == ' '));
            }
            _ => {}
        }
    }
    folded
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_fold_to_what_a_reader_would_say() {
        for (written, said) in [
            ("Café,", "Cafe,"),
            ("Cafe\u{301}", "Cafe"),
            ("“don’t!”", "don't!"),
            ("**bold**.", "bold."),
            ("wait—no", "wait, no"),
            ("($3.50)", "$3.50"),
            ("-4", "-4"),
            ("50%?!", "50 percent?"),
            ("12℃.", "12 degrees Celsius ."),
            ("R&D", "R and D"),
            ("Straße", "Strasse"),
            ("🙂", ""),
            ("-", ","),
        ] {
            let spell = |token: &Token| token.name.chars().chain(token.punctuation).collect::<String>();
            assert_eq!(tokens(written).iter().map(spell).collect::<Vec<_>>().join(" "), said, "{written}");
        }
    }

    #[test]
    fn no_word_holds_phonemes_or_a_command_for_espeak() {
        assert_eq!(foreign("a[[b]]\u{1}50Sc")[0].name, "ab50Sc");
    }
}
