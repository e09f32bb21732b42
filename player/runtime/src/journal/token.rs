//! Keeps tokens out of a journal, which is passed around. Each character becomes a `*`, so that no place moves.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};
use serde_json::Value;

/// A shorter one would be found in ordinary documents, and keeps nobody out.
const SHORTEST_TOKEN: usize = 4;

/// Masks the value of each `token` attribute, whether or not its XML is well formed.
pub(super) fn mask_attributes(text: &str) -> String {
    static ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?i)^(token\s*=\s*)(?:(")([^"<]*)|(')([^'<]*)|()([^\s<>]*))"#).expect("it is valid")
    });
    let (mut masked, mut done, mut is_in_tag) = (String::new(), 0, false);
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'<' | b'>' if at >= done => is_in_tag = byte == b'<',
            b't' | b'T' if is_in_tag && at >= done && is_name(text.as_bytes().get(at..at + 5)) => {
                let value =
                    |found: Captures| [3, 5, 7].into_iter().find_map(|group| found.get(group).map(|it| it.range()));
                let Some(value) = ATTRIBUTE.captures(&text[at..]).and_then(value) else { continue };
                masked += &text[done..at + value.start];
                masked.extend(text[at..][value.clone()].chars().map(|_| '*'));
                done = at + value.end;
            }
            _ => {}
        }
    }
    masked + &text[done..]
}

fn is_name(bytes: Option<&[u8]>) -> bool {
    bytes.is_some_and(|bytes| bytes.eq_ignore_ascii_case(b"token"))
}

/// The player's own token, wherever a client has put it.
pub(super) struct Secret {
    /// As it is, and as XML has it.
    spellings: Vec<String>,
}

impl Secret {
    pub fn new(token: Option<&str>) -> Secret {
        let Some(token) = token.filter(|token| token.len() >= SHORTEST_TOKEN) else {
            return Secret { spellings: Vec::new() };
        };
        let escaped = token.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        Secret { spellings: vec![escaped.replace('"', "&quot;").replace('\'', "&apos;"), escaped, token.into()] }
    }

    pub fn is_none(&self) -> bool {
        self.spellings.is_empty()
    }

    /// Masks it in all that an entry quotes.
    pub fn mask(&self, value: &mut Value) {
        match value {
            Value::String(text) => {
                for spelling in self.spellings.iter().filter(|spelling| text.contains(*spelling)).collect::<Vec<_>>() {
                    *text = text.replace(spelling, &"*".repeat(spelling.chars().count()));
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.mask(item)),
            Value::Object(fields) => {
                let quoted = ["id", "text", "faults", "message", "help", "value", "facts"];
                fields.iter_mut().filter(|(key, _)| quoted.contains(&key.as_str())).for_each(|(_, it)| self.mask(it));
            }
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_attribute_is_masked_however_it_is_written_and_speech_is_not() {
        for (text, masked) in [
            (r#"<command type="hello" TOKEN = 'a>é"'/>"#, r#"<command type="hello" TOKEN = '****'/>"#),
            (r#"<command token="abc"<oops"#, r#"<command token="***"<oops"#),
            (r#"<command token="abc/></message>"#, r#"<command token="*****</message>"#),
            ("<hello token=abc type=x token=d>", "<hello token=*** type=x token=*>"),
            ("<text>The token = 5, é.</text>", "<text>The token = 5, é.</text>"),
        ] {
            assert_eq!(mask_attributes(text), masked);
        }
    }
}
