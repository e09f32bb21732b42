//! The user's own espeak-ng, which is run as a program and never linked. It gives the neural voices their phonemes in
//! other languages than English, and is the voice of those languages that have none.

mod phonemes;
mod voice;

use std::io::{ErrorKind, Write};
use std::process::{Command, Stdio};

pub(crate) use phonemes::{Notation, with_given_phonemes};
pub(crate) use voice::EspeakVoice;

use crate::Error;
use crate::fold::Token;

/// The program, set to one of its voices.
#[derive(Clone)]
pub(crate) struct Espeak(String);

impl Espeak {
    /// `language` is a tag of BCP 47, or espeak-ng's own name for a voice.
    pub fn new(language: &str) -> Self {
        let language = language.to_lowercase();
        Self(match language.split('-').collect::<Vec<_>>()[..] {
            ["zh", "yue" | "hk", ..] | ["zh", "hant", "hk"] => "yue".into(),
            // Version 1.51's `cmn` reads the pinyin that it finds for each character as English.
            ["cmn"] | ["zh", ..] => "cmn-latn-pinyin".into(),
            ["no" | "nn", ..] => "nb".into(),
            ["es", region] if region != "es" => "es-419".into(),
            _ => language,
        })
    }

    /// Whether `name` can be an argument. espeak-ng would take a path for a file to read.
    pub fn is_name(name: &str) -> bool {
        name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_+/".contains(c))
    }

    /// For what one of its methods has failed with.
    pub fn error(&self, voice: &str, cause: String) -> Error {
        let language = self.0.split('+').next().unwrap_or_default().into();
        Error::NoPhonemes { voice: voice.into(), language, cause }
    }

    fn run(&self, options: &[&str], input: &str) -> Result<Vec<u8>, String> {
        if !Self::is_name(&self.0) {
            return Err("that is not the name of a language".into());
        }
        let mut command = Command::new("espeak-ng");
        command.args(options).args(["-b", "1", "-v", &self.0]);
        let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = child.map_err(|cause| match cause.kind() {
            ErrorKind::NotFound => "that program is not installed".into(),
            _ => format!("it does not start: {cause}"),
        })?;
        let stdin = child.stdin.take();
        // It answers while it reads, so a long text would fill both pipes. If it ends early, its status says why.
        let output = std::thread::scope(|scope| {
            scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
            child.wait_with_output()
        });
        let output = output.map_err(|cause| format!("it failed: {cause}"))?;
        if !output.status.success() {
            return Err(format!("it failed: {}", String::from_utf8_lossy(&output.stderr).trim()));
        }
        Ok(output.stdout)
    }
}

/// The clause as one line of text.
fn written(tokens: &[Token]) -> String {
    let mut text = String::new();
    for token in tokens {
        let is_shortened = text.ends_with('.');
        if !text.is_empty() && (!token.is_joined || text.ends_with(|c: char| c.is_ascii_punctuation())) {
            text.push(' ');
        }
        // Before a capital, espeak-ng would take the point of an ordinal or an abbreviation for a sentence's end.
        text += &if is_shortened { token.name.to_lowercase() } else { token.name.clone() };
        text.extend(token.punctuation);
    }
    text
}
