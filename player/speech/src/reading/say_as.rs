//! SSML's `say-as`: a text whose kind is given.

use super::{Written, calendar, codes, look_up, numbers, pattern, read};

const SIGNS: &str = "@=at; &=and; #=hash; +=plus; %=percent; *=star; /=slash; _=underscore; .=dot; -=dash";

/// The English words for `text`. A kind that is unknown, or that the text is not of, is read as usual.
pub(crate) fn say_as(interpret_as: &str, format: Option<&str>, text: &str) -> String {
    let text = text.trim();
    let is_whole = pattern!(r"\d[\d,]*").is_match(text);
    let said = match (&*interpret_as.to_lowercase(), format) {
        ("characters" | "spell-out" | "verbatim" | "letters", _) => Some(characters(text)),
        ("digits" | "number_digit" | "telephone", _) => Some(codes::grouped(text)),
        ("ordinal", _) | ("number", Some("ordinal")) => is_whole.then(|| numbers::ordinal(&text.replace(',', ""))),
        ("cardinal" | "number", _) => numbers::quantity(text),
        ("date", Some(order)) => calendar::date_in_order(text, order),
        ("expletive" | "bleep", _) => Some("beep".into()),
        _ => None,
    };
    said.unwrap_or_else(|| {
        let words: Vec<_> = text.split_whitespace().map(Written::new).collect();
        (0..words.len()).map(|index| read(&words, index)).collect::<Vec<_>>().join(" ")
    })
}

/// For espeak-ng, which names the letters and digits that stand alone.
pub(crate) fn say_as_foreign(interpret_as: &str, text: &str) -> String {
    match &*interpret_as.to_lowercase() {
        "characters" | "spell-out" | "verbatim" | "letters" | "digits" | "number_digit" | "telephone" => {
            text.chars().filter(|c| c.is_alphanumeric()).map(String::from).collect::<Vec<_>>().join(" ")
        }
        _ => text.into(),
    }
}

fn characters(text: &str) -> String {
    let name = |c: char| look_up(SIGNS, &c.to_string()).map_or_else(|| codes::grouped(&c.to_string()), String::from);
    let word = |word: &str| deunicode::deunicode(word).chars().map(name).collect::<Vec<_>>().join(" ");
    text.split_whitespace().map(word).collect::<Vec<_>>().join(", ")
}
