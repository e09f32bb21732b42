//! The many spellings of one document.

use pml_schema::{ActionKind, DefinitionKind, Document, Relation, TextPart};

use crate::{EVERYTHING, action, documents, of_ada};

#[test]
fn times_take_units_and_a_decimal_comma() {
    for (written, ms) in [("200", 200), (" 200ms ", 200), ("1.5s", 1500), ("1,5 S", 1500), ("12.6", 13), ("1e3", 1000)]
    {
        assert_eq!(
            action(&format!(r#"<pause dur="{written}"/>"#)).kind,
            ActionKind::Pause { dur: Some(ms) },
            "{written}"
        );
    }
}

#[test]
fn vectors_take_any_usual_separator() {
    for written in ["0.5 1 -2", "0,5 1 -2", "0.5,1,-2", "0.5, 1, -2", "0,5;1;\u{2212}2"] {
        let xml = format!(r#"<definitions><target id="t" position="{written}"/></definitions>"#);
        let Document::Definitions(it) = documents(xml).remove(0) else { panic!("not definitions") };
        assert_eq!(it.items[0].kind, DefinitionKind::Target { position: [0.5, 1.0, -2.0] }, "{written}");
    }
}

#[test]
fn names_and_keywords_match_in_any_case_and_ids_keep_theirs() {
    let it = action(r#"<PAUSE ID=" Wait " ALIGNTO="b" aligntype="MET_BY"></pause>"#);
    assert_eq!((&*it.id, it.aligns[0].relation), ("Wait", Relation::MetBy));
}

#[test]
fn any_prefix_of_the_roots_namespace_is_read() {
    let [both, actions] =
        [r#"xmlns:a="urn:p" xmlns:b="urn:p""#, r#"<b:character b:refId="Ada"><a:pause/></b:character></a:actions>"#];
    for xml in [
        format!(r#"<a:actions {both} id="d">{actions}"#),
        format!(r#"<pml {both}><a:actions id="d">{actions}</pml>"#),
        format!(r#"<a:actions {both} id="d"><b:x xmlns:b="urn:q"/><note xmlns="urn:q"/>{actions}"#),
        r#"<actions xmlns="urn:p" id="d"><c:character xmlns:c="urn:p" refId="Ada"><pause xmlns="urn:q"/></c:character></actions>"#.into(),
    ] {
        assert_eq!(documents(&xml), documents(of_ada("<pause/>")), "{xml}");
    }
    let affect = r#"<AffectInput><Character name="Ada"/><Action type="BadActSelf"/></AffectInput>"#;
    let prefixed = affect.replace("<Char", "<b:Char").replace("<Action", "<b:Action");
    assert_eq!(documents(prefixed.replacen('>', r#" xmlns="urn:p" xmlns:b="urn:p">"#, 1)), documents(affect));
}

#[test]
fn namespaces_are_ignored_and_foreign_markup_is_skipped() {
    let xml = r#"<p:actions xmlns:p="urn:a" xmlns:x="urn:b" id="d" x:by="me"><x:note>hi</x:note>
        <p:character refId="Ada"><p:pause/></p:character></p:actions>"#;
    assert_eq!(documents(xml), documents(of_ada("<pause/>")));
}

#[test]
fn encodings_and_line_ends_change_nothing() {
    let undeclared = EVERYTHING.split_once('\n').unwrap().1;
    let latin = |text: &str| text.chars().map(|c| u8::try_from(c).unwrap()).collect::<Vec<u8>>();
    let utf16 = |order: fn(u16) -> [u8; 2]| format!("\u{feff}{undeclared}").encode_utf16().flat_map(order).collect();
    for bytes in [
        format!("\u{feff}{EVERYTHING}").into_bytes(),
        EVERYTHING.replace('\n', "\r\n").into_bytes(),
        latin(&EVERYTHING.replace("UTF-8", "ISO-8859-1")),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ] {
        assert!(pml_schema::read("test.xml", &bytes).iter().all(|it| it.diagnostics.is_empty()));
        assert_eq!(documents(bytes), documents(EVERYTHING));
    }
}

#[test]
fn speech_text_is_tidied_around_its_marks() {
    let ActionKind::Speak(it) = action("<speak>\n  Caf&#233;\n  <mark id=\"m\"/>and <!-- x -->tea\n</speak>").kind
    else {
        panic!("not a speech");
    };
    let words = |text: &str| TextPart::Words(text.into());
    assert_eq!(it.text.unwrap(), [words("Café\n  "), TextPart::Mark("m".into()), words("and tea")]);
}

#[test]
fn generated_ids_avoid_written_ones() {
    assert_eq!(&*action(r#"<pause/><pause id="_1"/>"#).id, "_2");
    let ids: Vec<String> = documents("<message/><actions/>").iter().map(|it| it.id().into()).collect();
    assert_eq!(ids, ["auto::1", "auto::2"]);
}

#[test]
fn ssml_that_cannot_be_honoured_is_a_warning_and_keeps_its_words() {
    let text =
        r#"<mark name="start"/><prosody rate="warp">One</prosody> <audio src="a.wav">two</audio> <sub>three</sub>"#;
    let reading =
        pml_schema::read("test.xml", crate::of_ada(&format!("<speak><text>{text}</text></speak>")).as_bytes())
            .remove(0);
    assert_eq!(reading.diagnostics.iter().map(|it| it.is_error()).collect::<Vec<_>>(), [false; 4]);
    let written = reading.document.unwrap().to_line();
    assert!(written.contains("<text><prosody>One</prosody> two three</text>"), "{written}");
}

#[test]
fn the_markup_of_a_chunk_survives_writing_and_reading() {
    let read = documents(
        r#"<message id="m"><chunk refId="d" action="s">a <emphasis>b<mark name="m"/></emphasis> </chunk></message>"#,
    );
    assert!(read[0].to_line().contains(r#">a <emphasis level="moderate">b<mark id="m"/></emphasis> </chunk>"#));
    assert_eq!(documents(read[0].to_xml()), read);
}

#[test]
fn an_audio_element_in_a_chunk_is_told_where_it_belongs() {
    let xml = r#"<message><chunk refId="d" action="s"><audio format="pcm16">AAAA</audio></chunk></message>"#;
    let reading = pml_schema::read("test.xml", xml.as_bytes()).remove(0);
    let [warning] = &reading.diagnostics[..] else { panic!("{:?}", reading.diagnostics) };
    assert!(!warning.is_error() && warning.to_string().contains("sound goes directly into the chunk"), "{warning}");
    assert!(reading.document.unwrap().to_line().contains(">AAAA</chunk>"));
}
