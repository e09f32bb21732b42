//! Faults are found, placed and explained.

use pml_schema::{Diagnostic, Document, limits};

use crate::of_ada;

fn diagnostics(xml: impl AsRef<[u8]>) -> Vec<Diagnostic> {
    pml_schema::read("test.xml", xml.as_ref()).into_iter().flat_map(|reading| reading.diagnostics).collect()
}

/// The action stands on line 2.
#[track_caller]
fn check(action: &str, expected: &[&str]) {
    let found: Vec<String> = diagnostics(of_ada(action)).iter().map(Diagnostic::to_string).collect();
    assert_eq!(found, expected.iter().map(|it| format!("test.xml:{it}")).collect::<Vec<_>>());
}

#[test]
fn a_misspelling_gets_its_place_and_the_nearest_name() {
    check("<spek/>", &["2:2: unknown element `<spek>` in `<character>` (did you mean `speak`?)"]);
    check(r#"<pause duration="1"/>"#, &["2:8: unknown attribute `duration` on `<pause>` (did you mean `dur`?)"]);
    check(r#"<complexion refld="a"/>"#, &["2:13: unknown attribute `refld` on `<complexion>` (did you mean `refId`?)"]);
    check(
        r#"<pause alignTo="a" alignType="finishs"/>"#,
        &["2:31: `alignType` is `finishs`, which is not one of its keywords (did you mean `finishes`?)"],
    );
}

#[test]
fn a_document_reports_all_its_errors_in_order() {
    check(
        "<pause dur=\"-5\"/>\n<complexion intensity=\"NaN\"/>\n<pause id=\"é\"/><pause id=\"é\"/>",
        &[
            "2:13: `dur` is `-5`, which is negative",
            "3:2: `<complexion>` needs the attribute `refId`",
            "3:24: `intensity` is `NaN`, which is NaN, not a number",
            "4:27: another action in this document has the id `é`",
        ],
    );
}

#[test]
fn a_thousands_separator_is_not_guessed_at() {
    let expected = "2:13: `dur` is `1,500`, which is ambiguous: write `1500` for milliseconds, with no separator";
    check(r#"<pause dur="1,500"/>"#, &[expected]);
}

#[test]
fn seconds_without_their_unit_get_a_warning() {
    check(r#"<pause dur="1.5"/>"#, &["2:13: `dur` is in milliseconds: write `1.5s` for seconds, or `1.5ms`"]);
    check(r#"<pause begin="33.4" dur="1.5ms"/><pause dur="2"/>"#, &[]);
}

#[test]
fn the_caret_stands_under_the_fault() {
    let expected = "error: unknown element `<spek>` in `<character>`
 --> test.xml:2:4
  |
2 |   <spek/>
  |    ^^^^
  |
  = help: did you mean `speak`?";
    assert_eq!(diagnostics(of_ada("  <spek/>"))[0].render(), expected);
    let far_along = diagnostics(of_ada(&format!("{}<spek/>", "<pause/>".repeat(1000))))[0].render();
    assert!(far_along.contains("--> test.xml:2:8002\n") && far_along.len() < 500, "{far_along}");
}

#[test]
fn malformed_xml_names_its_cause() {
    for (action, place, cause) in [
        ("<pause>", (3, 3), "expected `</pause>`, found `</character>`"),
        ("<speak>R & D</speak>", (2, 10), "a lone `&`"),
        ("<speak>&nbsp;</speak>", (2, 8), "unknown entity `&nbsp;`"),
        ("<speak>1 < 2</speak>", (2, 10), "this `<` starts no tag"),
        ("<pause dur=5/>", (2, 12), "needs straight quotes"),
        (r#"<pause dur="1" DUR="2"/>"#, (2, 16), "given twice"),
    ] {
        let error = diagnostics(of_ada(action)).remove(0);
        let at = error.location.as_ref().unwrap();
        assert!(error.message.contains(cause) && (at.line, at.column) == place, "{action}: {error}");
    }
}

#[test]
fn entities_of_a_doctype_are_not_expanded() {
    let xml = format!("<!DOCTYPE actions [<!ENTITY who \"world\">]>{}", of_ada("<speak>Hello &who;</speak>"));
    let messages: Vec<String> = diagnostics(xml).into_iter().map(|it| it.message).collect();
    assert_eq!(messages, ["unknown entity `&who;`"]);
}

#[test]
fn each_limit_is_refused_by_name() {
    let speech = |length: usize| format!("<speak><text>{}</text></speak>", "é".repeat(length));
    assert_eq!(diagnostics(of_ada(&speech(limits::SPEECH_CHARACTERS))), []);
    assert_eq!(diagnostics(of_ada(&"<pause/>".repeat(limits::ACTIONS))), []);
    for (actions, name) in [
        (speech(limits::SPEECH_CHARACTERS + 1), "limit of 20000"),
        ("<pause/>".repeat(limits::ACTIONS + 1), "limit of 5000 actions"),
        ("<x:a>".repeat(limits::NESTING), "nesting limit of 64"),
        (" ".repeat(limits::DOCUMENT_BYTES), "limit of 16 MiB"),
        (r#"<pause dur="86401s"/>"#.into(), "limit of 24 hours"),
    ] {
        let found = diagnostics(of_ada(&actions));
        assert!(found.len() == 1 && found[0].message.contains(name), "{name}: {found:?}");
    }
}

#[test]
fn an_empty_file_is_an_error() {
    assert_eq!(diagnostics(" \n<!-- nothing -->")[0].message, "test.xml holds no document");
}

#[test]
fn on_error_drop_keeps_the_sound_actions() {
    let xml = of_ada(r#"<pause id="a"/><dance id="b"/><pause id="c" dur="soon"/>"#);
    let reading = pml_schema::read("test.xml", xml.replace("id=\"d\"", "onError=\"drop\"").as_bytes()).remove(0);
    let Some(Document::Actions(actions)) = reading.document else { panic!("{:?}", reading.diagnostics) };
    assert_eq!((actions.groups[0].actions.len(), actions.left_out), (1, vec!["b".to_owned(), "c".to_owned()]));
    assert!(reading.diagnostics.len() == 2 && !reading.diagnostics.iter().any(Diagnostic::is_error));
}
