//! The one place where bytes become text. A byte-order mark names the encoding, or else an XML declaration, or else it
//! is UTF-8. Nothing is guessed, and what is not valid is refused.

use std::borrow::Cow;
use std::fmt;
use std::io::Read;
use std::path::Path;

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE};
use quick_xml::Reader;
use quick_xml::events::Event;

use crate::diagnostic::brief;
use crate::{Diagnostic, Source};

/// The byte-order marks of UTF-16, and the start of an XML declaration in it.
const UTF_16_STARTS: [(&[u8], &Encoding); 4] =
    [(b"\xFF\xFE", UTF_16LE), (b"\xFE\xFF", UTF_16BE), (b"<\0?\0", UTF_16LE), (b"\0<\0?", UTF_16BE)];

/// Why some bytes are no text.
#[derive(Debug)]
pub struct NotText {
    /// The text before the fault.
    before: String,
    message: String,
    /// What `iconv` calls the encoding that such files usually have. Empty if converting would not help.
    usual: &'static str,
}

/// The text of a file, without its byte-order mark.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, NotText> {
    decode_declared(bytes, declared_label(bytes).as_deref())
}

/// As [`decode`], for a part of a stream whose last XML declaration named `label`.
pub(crate) fn decode_declared<'a>(bytes: &'a [u8], label: Option<&str>) -> Result<Cow<'a, str>, NotText> {
    let (encoding, bytes) = encoding_of(bytes, label)?;
    let valid = encoding.decode_without_bom_handling_and_without_replacement(bytes);
    let is_valid = valid.is_some();
    let text = valid.unwrap_or_else(|| {
        let mut before = String::new();
        decode_some(&mut encoding.new_decoder_without_bom_handling(), bytes, &mut before);
        before.into()
    });
    // Padding may follow a text or an XML document. Elsewhere a NUL shows that this is another encoding, or no text.
    let unpadded = if is_valid { text.trim_end_matches(['\0', '\x1a', '\r', '\n', ' ']) } else { &text };
    let follows_text = |&at: &usize| {
        let run = text[..at].rsplit('\0').next().unwrap_or_default().trim_end();
        at == 0 || !run.is_empty() && !run.ends_with('>')
    };
    if let Some(at) = unpadded.match_indices('\0').map(|(at, _)| at).find(follows_text) {
        let message = "this is a NUL byte, so the file is no text, or is UTF-16 without a byte-order mark".into();
        return Err(NotText { before: text[..at].into(), message, usual: ["UTF-16BE", "UTF-16LE"][at % 2] });
    }
    if is_valid {
        return Ok(text);
    }
    if bytes.windows(3).take(1024).any(|run| run == [0; 3]) {
        return Err(NotText { before: String::new(), message: "this is a binary file, and no text".into(), usual: "" });
    }
    Err(NotText {
        before: text.into(),
        message: format!("this is not valid {}", encoding.name()),
        usual: "WINDOWS-1252",
    })
}

/// The first `count` bytes as text, with U+FFFD for what is not valid. It serves to tell the kind of a file or the id
/// of a refused document, and never for content.
pub fn preview(bytes: &[u8], count: usize) -> Cow<'_, str> {
    let (encoding, bytes) = encoding_of(bytes, None).unwrap_or((UTF_8, bytes));
    encoding.decode_without_bom_handling(&bytes[..bytes.len().min(count)]).0
}

/// The encoding, and the bytes after the byte-order mark.
fn encoding_of<'a>(bytes: &'a [u8], label: Option<&str>) -> Result<(&'static Encoding, &'a [u8]), NotText> {
    let refuse = |message, usual| NotText { before: String::new(), message, usual };
    if matches!(bytes, [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..]) {
        return Err(refuse("UTF-32 is not supported".into(), "UTF-32"));
    }
    match (Encoding::for_bom(bytes), utf_16_of(bytes), label) {
        (Some((encoding, mark)), ..) => Ok((encoding, &bytes[mark..])),
        (_, Some(encoding), _) => Ok((encoding, bytes)),
        (.., None) => Ok((UTF_8, bytes)),
        (.., Some(label)) => match Encoding::for_label_no_replacement(label.as_bytes()) {
            // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
            Some(encoding) => Ok((encoding.output_encoding(), bytes)),
            None => Err(refuse(format!("unknown encoding `{}`; save it as UTF-8, and declare that", brief(label)), "")),
        },
    }
}

fn utf_16_of(bytes: &[u8]) -> Option<&'static Encoding> {
    UTF_16_STARTS.iter().find(|(start, _)| bytes.starts_with(start)).map(|(_, encoding)| *encoding)
}

/// The encoding that an XML declaration at the start of `bytes` names.
pub(crate) fn declared_label(bytes: &[u8]) -> Option<String> {
    let bytes = bytes.trim_ascii_start();
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(256)]).to_ascii_lowercase();
    match Reader::from_str(&head).read_event() {
        Ok(Event::Decl(declaration)) => Some(declaration.encoding()?.ok()?.into_owned()),
        _ => None,
    }
}

/// Adds to `text` up to the first fault. After a fault, gives the bytes that follow it.
fn decode_some<'a>(decoder: &mut Decoder, bytes: &'a [u8], text: &mut String) -> Option<&'a [u8]> {
    text.reserve(decoder.max_utf8_buffer_length_without_replacement(bytes.len()).unwrap_or(0));
    let (result, read) = decoder.decode_to_string_without_replacement(bytes, text, false);
    matches!(result, DecoderResult::Malformed(..)).then(|| &bytes[read..])
}

impl NotText {
    /// The error at its place, with the command that converts the file `name`.
    pub fn in_file(&self, name: &str) -> Diagnostic {
        let (source, at) = (Source::new(name, format!("{}\u{FFFD}", self.before)), self.before.len());
        let error = Diagnostic::error(&source, at..at + 1, &self.message);
        if self.usual.is_empty() {
            return error;
        }
        let iconv = format!("iconv -f {} -t UTF-8", self.usual);
        // A name without an extension, such as `standard input`, may be no file's.
        let command = if Path::new(name).extension().is_none() {
            iconv
        } else {
            let is_plain = name.chars().all(|c| c.is_alphanumeric() || "._-/".contains(c));
            let name = if is_plain { name.into() } else { format!("'{}'", name.replace('\'', r"'\''")) };
            format!("{iconv} {name} > {name}.new && cp {name} {name}.bak && mv {name}.new {name}")
        };
        error.with_help(match self.usual {
            "WINDOWS-1252" => format!("retype this character, or convert a text that is all Windows-1252: {command}"),
            usual => format!("convert a text that is {usual}: {command}"),
        })
    }
}

impl fmt::Display for NotText {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (line, column) = Source::new("", &self.before).position(self.before.len());
        write!(f, "line {line}, column {column}: {}", self.message)
    }
}

impl Source {
    /// See [`decode`].
    pub fn decode(name: &str, bytes: &[u8]) -> Result<Self, Diagnostic> {
        decode(bytes).map(|text| Self::new(name, text)).map_err(|fault| fault.in_file(name))
    }
}

/// The lines of a stream as they arrive, until it ends or cannot be read. `name` stands for it in errors.
pub fn lines(name: &str, mut input: impl Read) -> impl Iterator<Item = Result<String, Diagnostic>> {
    let (mut transcoder, mut pending, mut number, mut buffer) = (Transcoder::default(), Vec::new(), 0, [0; 4096]);
    std::iter::from_fn(move || {
        let mut end = pending.iter().position(|&byte| byte == b'\n');
        while end.is_none() {
            let Ok(count @ 1..) = input.read(&mut buffer) else { break };
            let bytes = transcoder.feed(&buffer[..count]);
            end = bytes.iter().position(|&byte| byte == b'\n').map(|at| pending.len() + at);
            pending.extend_from_slice(&bytes);
        }
        let line: Vec<u8> = pending.drain(..end.map_or(pending.len(), |end| end + 1)).collect();
        number += 1;
        let place = |fault: NotText| NotText { before: "\n".repeat(number - 1) + &fault.before, ..fault }.in_file(name);
        (!line.is_empty()).then(|| decode_declared(&line, None).map(Cow::into_owned).map_err(place))
    })
}

/// Turns a stream in UTF-16 into UTF-8 and leaves any other as it is, so that it can be split at ASCII characters
/// before [`decode`] checks each part.
#[derive(Default)]
pub(crate) struct Transcoder {
    /// The first bytes, while they may yet be the start of UTF-16.
    start: Vec<u8>,
    has_started: bool,
    utf_16: Option<Decoder>,
}

impl Transcoder {
    pub fn feed<'a>(&mut self, bytes: &'a [u8]) -> Cow<'a, [u8]> {
        if !self.has_started {
            self.start.extend_from_slice(bytes);
            if UTF_16_STARTS.iter().any(|(start, _)| start.len() > self.start.len() && start.starts_with(&self.start)) {
                return Cow::default();
            }
            let start = self.finish();
            self.utf_16 = utf_16_of(&start).map(Encoding::new_decoder);
            return self.feed(&start).into_owned().into();
        }
        let Some(decoder) = &mut self.utf_16 else { return bytes.into() };
        let (mut output, mut rest) = (Vec::new(), Some(bytes));
        while let Some(bytes) = rest {
            let mut text = String::new();
            rest = decode_some(decoder, bytes, &mut text);
            output.extend_from_slice(text.as_bytes());
            // No character of UTF-8 starts with this byte, so the part that held the fault is refused.
            output.extend(rest.map(|_| 0x80));
        }
        output.into()
    }

    /// The bytes that were held back.
    pub fn finish(&mut self) -> Vec<u8> {
        self.has_started = true;
        std::mem::take(&mut self.start)
    }

    pub(crate) fn is_utf_16(&self) -> bool {
        self.utf_16.is_some()
    }
}
