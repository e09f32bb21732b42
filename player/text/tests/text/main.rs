//! Texts as language models write them. Each is read whole, and then in chunks cut at random.

mod cues;
mod markdown;
mod sentences;
mod ssml;
mod streams;

use std::sync::Arc;

use pml_schema::TextPart;
use pml_text::{Boundary, Options, Pronunciation, Reader, Reading, Step};

fn options(language: &str) -> Options {
    let knows = |name: &str, target: Option<&str>| match target {
        Some(target) => ["Screen", "slide2", "Ben"].iter().any(|it| it.eq_ignore_ascii_case(target)),
        None => ["wave", "nod", "happy", "sad", "joy", "sigh", "smile", "thumbsup"].contains(&&*name.to_lowercase()),
    };
    Options { language: language.into(), repertoire: Some(Arc::new(knows)) }
}

fn words(text: &str) -> TextPart {
    TextPart::Words(text.into())
}

/// Adds `part` to `whole`.
fn append(whole: &mut Reading, part: Reading) {
    let bytes = whole.text.len();
    whole.text.push_str(&part.text);
    for mut word in part.words {
        word.span = bytes + word.span.start..bytes + word.span.end;
        word.written = bytes + word.written.start..bytes + word.written.end;
        whole.words.push(word);
    }
    whole.steps.extend(part.steps.into_iter().map(|(at, step)| (bytes + at, step)));
    whole.cues.extend(part.cues);
}

/// The parts that are taken after each chunk, joined.
fn read_in_chunks(text: &str, options: Options, mut length: impl FnMut() -> usize) -> Reading {
    let (mut reader, mut whole, mut rest) = (Reader::new(options), Reading::default(), text);
    while !reader.is_done() {
        let chunk;
        (chunk, rest) = rest.split_at(rest.ceil_char_boundary(length()));
        reader.push(&words(chunk));
        if rest.is_empty() {
            reader.finish();
        }
        while let Some(part) = reader.take() {
            append(&mut whole, part);
        }
    }
    whole
}

#[track_caller]
fn read_with(text: &str, options: Options) -> Reading {
    let whole = pml_text::read(&[words(text)], options.clone());
    let mut rng = fastrand::Rng::with_seed(text.len() as u64);
    for longest in [1, 3, 8, 40] {
        assert_eq!(read_in_chunks(text, options.clone(), || rng.usize(1..=longest)), whole, "{text:?} in chunks");
    }
    whole
}

/// The text, with `|` before a sentence, `¶` before a line, `{cue}` or `{<cue}` for one that goes with the word before,
/// `{@mark}`, `{500}` for a break, and `{=how}` after a word that is not said as it is written.
fn outline(reading: &Reading) -> String {
    let mut notes = Vec::new();
    for word in &reading.words {
        match word.boundary {
            _ if word.written.start == 0 => {}
            Boundary::Sentence => notes.push((word.written.start, "| ".to_owned())),
            Boundary::Line => notes.push((word.written.start, "¶ ".to_owned())),
            _ => {}
        }
        notes.extend(word.pronunciation.as_ref().map(|it| {
            let (Pronunciation::Alias(how) | Pronunciation::Ipa(how) | Pronunciation::SayAs { interpret_as: how, .. }) =
                it;
            (word.span.end, format!("{{={how}}}"))
        }));
    }
    for cue in &reading.cues {
        let target = cue.target.as_ref().map_or(String::new(), |target| format!(" {target}"));
        notes.push((cue.at, format!("{{{}{}{target}}}", if cue.is_trailing { "<" } else { "" }, cue.name)));
    }
    for (at, step) in &reading.steps {
        notes.push(match step {
            Step::Mark(id) => (*at, format!("{{@{id}}}")),
            Step::Break(ms) => (*at, format!("{{{ms}}}")),
        });
    }
    notes.sort_by_key(|(at, _)| *at);
    let mut text = reading.text.clone();
    for (at, note) in notes.iter().rev() {
        text.insert_str(*at, note);
    }
    text
}

/// Each line of `table` is a text, with `\n` for a line break, and after ` => ` its outline. Without one it is its own.
#[track_caller]
fn check_with(options: Options, table: &str) {
    let mut wrong = Vec::new();
    for line in table.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (text, expected) =
            line.split_once(" =>").map_or((line.replace("| ", ""), line), |it| (it.0.into(), it.1.trim()));
        let found = outline(&read_with(&text.replace("\\n", "\n"), options.clone()));
        if found != expected {
            wrong.push(format!("{text} => {found}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[track_caller]
fn check(table: &str) {
    check_with(options("en"), table);
}
