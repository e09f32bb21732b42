//! Bytes that are no text.

use pml_schema::{Reader, Reading, text};

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn streamed(bytes: &[u8]) -> Vec<Reading> {
    let mut reader = Reader::default();
    bytes.chunks(1).flat_map(|byte| reader.feed("input", byte)).collect()
}

#[test]
fn what_is_not_valid_is_refused_with_its_place_and_a_command() {
    let cases: [(&[u8], &str, &str); 5] = [
        (b"Caf\xc3\xa9 \xef\xbf\xbd\r\nZo\xeb", "2:3: this is not valid UTF-8", "WINDOWS-1252"),
        (b"cut \xc3", "1:5: this is not valid UTF-8", "WINDOWS-1252"),
        (&utf16("Hello"), "1:2: this is a NUL byte", "UTF-16LE"),
        (b"\0Z\0o\0\xeb", "1:1: this is a NUL byte", "UTF-16BE"),
        (b"\xff\xfe\0\0H\0\0\0", "1:1: UTF-32", "UTF-32"),
    ];
    for (bytes, cause, encoding) in cases {
        let error = text::decode(bytes).unwrap_err().in_file("my a.txt").to_string();
        assert!(error.starts_with(&format!("my a.txt:{cause}")), "{error}");
        assert!(error.contains(&format!("iconv -f {encoding} -t UTF-8 'my a.txt' > ")), "{error}");
    }
    let picture = text::decode(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR").unwrap_err().in_file("a.png");
    assert!(picture.message.contains("binary file") && picture.help.is_none(), "{picture}");
    assert_eq!(text::decode(b"<a/>\0\n\0<b/>\0\0").unwrap().len(), 13);
}

#[test]
fn a_stream_refuses_only_the_document_that_is_not_valid() {
    let [before, after] = [r#"<message id="a"><fact refId="f" value=""#, r#""/></message><message id="b"/>"#];
    let stray = [before.as_bytes(), b"\xe9", after.as_bytes()].concat();
    let lone_surrogate = [utf16(&format!("\u{feff}{before}")), vec![0, 0xD8], utf16(after)].concat();
    for bytes in [&stray, &lone_surrogate] {
        let readings = streamed(bytes);
        let outcomes: Vec<_> = readings.iter().map(|it| (it.id.as_str(), it.document.is_some())).collect();
        assert_eq!(outcomes, [("a", false), ("b", true)]);
        assert!(readings[0].diagnostics[0].to_string().starts_with("input:1:40: this is not valid"));
    }
    assert_eq!(pml_schema::read("frame", &stray)[0].id, "a");
    assert!(streamed(&utf16("<message/>"))[0].diagnostics[0].to_string().contains("byte-order mark"));
}

#[test]
fn lines_are_decoded_one_by_one() {
    let read = |bytes: &[u8]| Vec::from_iter(text::lines("in", bytes).map(|it| it.unwrap_or_else(|it| it.to_string())));
    assert_eq!(read(&utf16("\u{feff}Zoë\r\n\u{10A}")), ["Zoë\r\n", "\u{10A}"]);
    let lines = read(b"\xef\xbb\xbfa\nZo\xeb\nb");
    assert!(lines[0] == "a\n" && lines[1].starts_with("in:2:3: this is not valid UTF-8") && lines[2] == "b");
}
