//! What is written reads back the same, and is what PML.xsd describes.

use std::io::Write;
use std::process::{Command, Stdio};

use pml_schema::{Document, Message, MessageItem, State, StateKind};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{EVERYTHING, documents, of_ada};

/// Gives xmllint's complaint if there is one.
fn validate(xml: &str) -> Result<(), String> {
    let mut xmllint = Command::new("xmllint")
        .args(["--noout", "--nonet", "--schema", concat!(env!("CARGO_MANIFEST_DIR"), "/PML.xsd"), "-"])
        .stdin(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .expect("xmllint, from libxml2-utils");
    xmllint.stdin.take().unwrap().write_all(xml.as_bytes()).unwrap();
    let output = xmllint.wait_with_output().unwrap();
    if output.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&output.stderr).into()) }
}

#[test]
fn every_element_survives_writing_and_reading() {
    let all = documents(EVERYTHING);
    assert_eq!(all.len(), 3);
    for document in all {
        assert_eq!(document.to_line().lines().count(), 1);
        for text in [document.to_xml(), document.to_line()] {
            assert_eq!(documents(&text), std::slice::from_ref(&document), "{text}");
        }
    }
}

#[test]
fn nothing_that_is_read_is_left_unwritten() {
    let written: String = documents(EVERYTHING).iter().map(Document::to_xml).collect();
    let attributes = |xml: &str| xml.matches("=\"").count();
    // The declaration's two and the two nulls go, and each action without an id gains one.
    assert_eq!(attributes(&written), attributes(EVERYTHING) - 4 + written.matches(" id=\"_").count());
}

#[test]
fn the_schema_accepts_the_whole_language() {
    validate(EVERYTHING).unwrap();
    for document in documents(EVERYTHING) {
        validate(&document.to_xml()).unwrap();
    }
}

#[test]
fn the_schema_refuses_what_the_reader_refuses() {
    for (action, word) in [
        (r#"<spek/>"#, "spek"),
        (r#"<pause dur="-1"/>"#, "dur"),
        (r#"<pause alignTo="a" alignType="while"/>"#, "while"),
        (r#"<pause id="a"/><pause id="a"/>"#, "Duplicate"),
        (r#"<complexion/>"#, "refId"),
        (r#"<setCamera refId="c"/>"#, "setCamera"),
        (r#"<animate track="9"><face refId="Joy"/></animate>"#, "track"),
        (r#"<animate><gesture refId="gaze" pitch="91"/></animate>"#, "pitch"),
        (r#"<animate><createSinglePose><singlePose refId="a" intensity="11"/></createSinglePose></animate>"#, "11"),
        (r#"<fall target="a"/>"#, "target"),
    ] {
        let xml = of_ada(action);
        assert!(validate(&xml).unwrap_err().contains(word), "{action}");
        assert!(pml_schema::read("test.xml", xml.as_bytes())[0].document.is_none(), "{action}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_text_in_a_reply_stays_data_on_one_line(text in r#"x[<>&"'\n\r\t\]!\-a-z é\u{2028}😀]{0,30}x"#) {
        let state = State { reason: Some(text.clone()), spoken: Some(text), ..State::new(StateKind::Failed, "d", 1) };
        let message = Message { id: "m".into(), items: vec![MessageItem::State(state)] };
        let line = message.to_line();
        let breaks = ['\n', '\r', '\u{2028}'];
        prop_assert!(!line.contains(breaks));
        prop_assert_eq!(documents(line), [Document::Message(message)]);
    }
}
