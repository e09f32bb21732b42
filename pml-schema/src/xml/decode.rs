//! Bytes to text.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use quick_xml::Reader;
use quick_xml::events::Event;

use crate::diagnostic::brief;
use crate::{Diagnostic, Source, Span};

/// Tells UTF-16 by its byte-order mark, or by the zero half of a first ASCII character.
pub(super) fn utf16_of(bytes: &[u8]) -> Option<&'static Encoding> {
    match bytes {
        [0xFF, 0xFE, ..] | [1..0x80, 0, ..] => Some(UTF_16LE),
        [0xFE, 0xFF, ..] | [0, 1..0x80, ..] => Some(UTF_16BE),
        _ => None,
    }
}

/// The encoding that an XML declaration at the start of `bytes` names.
pub(super) fn declared_label(bytes: &[u8]) -> Option<String> {
    let bytes = bytes.trim_ascii_start();
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(256)]).to_ascii_lowercase();
    match Reader::from_str(&head).read_event() {
        Ok(Event::Decl(declaration)) => Some(declaration.encoding()?.ok()?.into_owned()),
        _ => None,
    }
}

/// A byte-order mark wins over the declared `label`.
pub(super) fn decode(name: &str, bytes: &[u8], label: Option<impl AsRef<str>>) -> (Source, Option<Diagnostic>) {
    let refuse = |message: String| {
        let error = Diagnostic::error(&Source::new(name, ""), 0..0, message).with_help("save it as UTF-8");
        (Source::new(name, String::from_utf8_lossy(bytes)), Some(error))
    };
    if matches!(bytes, [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..]) {
        return refuse("UTF-32 is not supported".into());
    }
    let (encoding, bytes) = match (Encoding::for_bom(bytes), utf16_of(bytes), &label) {
        (Some((encoding, mark)), ..) => (encoding, &bytes[mark..]),
        (_, Some(encoding), _) => (encoding, bytes),
        (.., Some(label)) => match Encoding::for_label_no_replacement(label.as_ref().as_bytes()) {
            // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
            Some(encoding) => (encoding.output_encoding(), bytes),
            None => return refuse(format!("unknown encoding `{}`", brief(label.as_ref()))),
        },
        _ => (UTF_8, bytes),
    };
    let utf8 = std::str::from_utf8(bytes);
    if let (true, Err(error)) = (encoding == UTF_8, utf8) {
        let decode = |bytes| WINDOWS_1252.decode_without_bom_handling(bytes).0;
        let (source, at) = (Source::new(name, decode(bytes)), decode(&bytes[..error.valid_up_to()]).len());
        let warning = Diagnostic::warning(&source, at..at + 1, "this is not UTF-8, so it is read as Windows-1252");
        return (source, Some(warning.with_help("save it as UTF-8, or name its encoding in an XML declaration")));
    }
    let (text, damaged) = encoding.decode_without_bom_handling(bytes);
    let source = Source::new(name, text);
    let first = |is_it: fn(char) -> bool| source.text().find(is_it).map_or(Span::default(), |at| (at..at + 1).into());
    let remark = if damaged {
        let message = format!("these bytes are not valid {}", encoding.name());
        Some(Diagnostic::error(&source, first(|c| c == char::REPLACEMENT_CHARACTER), message))
    } else if encoding.is_single_byte() && utf8.is_ok() && !bytes.is_ascii() {
        let message = "this looks like UTF-8, but is read in the encoding that its declaration names";
        Some(Diagnostic::warning(&source, first(|c| !c.is_ascii()), message))
    } else {
        None
    };
    (source, remark)
}
