//! What is dropped, with which warning, and what plays on.

use super::*;

const FAULTY: [(&str, &str); 17] = [
    (r#"<gesture id="x" lexeme="MOONWALK"/>"#, "CANNOT_CREATE_BEHAVIOR"),
    (r#"<faceFacs id="x" au="3"/>"#, "CANNOT_CREATE_BEHAVIOR"),
    (r#"<face id="x"><lexeme lexeme="GLOW"/></face>"#, "CANNOT_CREATE_BEHAVIOR"),
    (r#"<gaze id="x" target="nothing"/>"#, "NO_SUCH_TARGET"),
    (r#"<pointing id="x" target="nothing" start="s:m"/>"#, "NO_SUCH_TARGET"),
    (r#"<locomotion id="x" target="nothing"/>"#, "NO_SUCH_TARGET"),
    (r#"<head id="x" lexeme="NOD" start="2" end="0"/>"#, "IMPOSSIBLE_TO_SCHEDULE"),
    (r#"<head id="x" lexeme="NOD" start="s:unknown"/>"#, "IMPOSSIBLE_TO_SCHEDULE"),
    (r#"<head id="x" lexeme="NOD" start="nobody:end"/>"#, "IMPOSSIBLE_TO_SCHEDULE"),
    (r#"<head id="x" lexeme="NOD" start="-1"/>"#, "IMPOSSIBLE_TO_SCHEDULE"),
    (r#"<speech id="x" end="0.1"><text>Much too long.</text></speech>"#, "IMPOSSIBLE_TO_SCHEDULE"),
    (r#"<head id="x" lexeme="NOD" start="s:end:2"/>"#, "PARSING_FAILURE"),
    (r#"<head id="x" lexeme="NOD" amount="lots"/>"#, "PARSING_FAILURE"),
    (r#"<gesture id="x"/>"#, "PARSING_FAILURE"),
    (r#"<juggle id="x"/>"#, "BEHAVIOR_TYPE_NOT_SUPPORTED"),
    (r#"<my:speech xmlns:my="urn:mine" id="x"/>"#, "CUSTOM_BEHAVIOUR_NOT_SUPPORTED"),
    (r#"<gesture xmlns="urn:mine" id="x" lexeme="BEAT"/>"#, "CUSTOM_BEHAVIOUR_NOT_SUPPORTED"),
];

#[test]
fn a_faulty_behaviour_is_dropped_and_the_rest_plays() {
    for (behaviour, kind) in FAULTY {
        let log = play(&format!(r#"{behaviour}{SPEECH}<head id="n" lexeme="NOD" stroke="s:m"/>"#));
        assert_eq!(log.warnings(), [format!("b:x {kind}")], "{behaviour}");
        assert_eq!((log.points("b:x"), log.blocks()), (vec![], vec!["b:start", "b:end"]), "{behaviour}");
        assert_eq!([log.at("b:s:start"), log.at("b:n:stroke")], [0, log.at("b:s:m")]);
    }
    let all: String =
        (0..).zip(FAULTY).map(|(number, (it, _))| it.replace(r#""x""#, &format!(r#""x{number}""#))).collect();
    let log = play(&format!("{SPEECH}{all}"));
    assert_eq!((log.warnings().len(), log.named("syncPointProgress").count()), (FAULTY.len(), 3));
}

#[test]
fn a_faulty_required_behaviour_cancels_the_block() {
    for (behaviour, kind) in FAULTY {
        let log = play(&format!("{SPEECH}<required>{behaviour}</required>"));
        assert_eq!(log.warnings(), [format!("b:x {kind}"), format!("b {kind}")], "{behaviour}");
        assert_eq!(log.0.len(), 2);
    }
}

#[test]
fn what_is_required_wins_a_conflict() {
    let nod = r#"<head id="n" lexeme="NOD" start="1"/>"#;
    let constraint =
        r#"<constraint id="c"><synchronize><sync ref="n:start"/><sync ref="2"/></synchronize></constraint>"#;
    let required = |part: &str| format!("<required>{part}</required>");
    let impossible = |ids: &[&str]| Vec::from_iter(ids.iter().map(|id| format!("{id} IMPOSSIBLE_TO_SCHEDULE")));
    assert_eq!(play(&format!("{nod}{constraint}")).warnings(), impossible(&["b:n"]));
    let log = play(&format!("{constraint}{}", required(nod)));
    assert_eq!((log.warnings(), log.at("b:n:start")), (impossible(&["b:c"]), 1000));
    assert_eq!(play(&required(&format!("{nod}{constraint}"))).warnings(), impossible(&["b:c", "b"]));

    let speech = |id: &str| format!(r#"<speech id="{id}" start="0"><text>One voice.</text></speech>"#);
    assert_eq!(play(&[speech("p"), speech("q")].concat()).warnings(), impossible(&["b:q"]));
    assert_eq!(play(&[speech("p"), required(&speech("q"))].concat()).warnings(), impossible(&["b:p"]));
}

#[test]
fn what_refers_to_a_dropped_behaviour_plays_on() {
    let log = play(r#"<juggle id="j" start="2"/><wait id="a" start="j:start+1"/><wait id="c" start="j:end"/>"#);
    assert_eq!((log.warnings().len(), log.at("b:a:start"), log.at("b:c:start")), (1, 3000, 0));
    assert!(play(r#"<juggle id="j"/><required><wait id="c" start="j:end"/></required>"#).blocks().is_empty());
}

#[test]
fn a_walk_that_the_stage_refuses_is_dropped_unless_it_is_required() {
    let walk = r#"<locomotion id="x" target="900 0 0"/>"#;
    let log = play(&format!("{walk}{SPEECH}"));
    assert_eq!((log.warnings(), log.points("b:x")), (vec!["b:x CANNOT_CREATE_BEHAVIOR".into()], vec![]));
    assert_eq!(log.points("b:s"), ["start", "m", "end"]);
    let log = play(&format!("<required>{walk}</required>{SPEECH}"));
    assert_eq!((log.warnings(), log.0.len()), (vec!["b CANNOT_CREATE_BEHAVIOR".into()], 1));

    let log = play(r#"<locomotion id="x" target="9 0 0" start="0" end="1"/>"#);
    assert_eq!(log.warnings(), ["b:x IMPOSSIBLE_TO_SCHEDULE"]);
    assert!(log.at("b:x:end") > 5000);
}

#[test]
fn what_is_unknown_in_a_sound_behaviour_is_passed_over() {
    let nod = r#"<head id="n" lexeme="NOD" my:vigour="3" gusto="1" xml:lang="en"/>"#;
    let log = play_text(&block("b", r#"composition="APPEND-AFTER(a)" xmlns:my="urn:mine" my:plan="1""#, nod));
    assert_eq!(log.warnings(), ["b", "b", "b:n", "b:n"].map(|id| format!("{id} CUSTOM_ATTRIBUTE_NOT_SUPPORTED")));
    assert_eq!(log.points("b:n"), SEVEN);

    let log = play(r#"<wait id="w" duration="1"/><wait id="w" duration="5"/><wait/>"#);
    assert_eq!(log.warnings(), ["b:w PARSING_FAILURE", "b:wait PARSING_FAILURE"]);
    assert_eq!(log.global("b:end") - log.global("b:start"), 1000);
}

#[test]
fn a_block_that_cannot_play_gets_one_warning_and_nothing_else() {
    let many = (0..5001).map(|number| format!("<wait id='w{number}'/>")).collect::<String>();
    for (text, warning, cause) in [
        ("<bml><wait id='w'/></bml>".to_owned(), " PARSING_FAILURE", "needs an `id`"),
        (block("b", "", "<speech id='s'></wait>"), "b PARSING_FAILURE", "expected `</speech>`"),
        (block("b", "characterId='Nobody'", SPEECH), "b NO_SUCH_TARGET", "`Nobody` is not defined"),
        (block("b", "", &many), "b PARSING_FAILURE", "limit of 5000"),
    ] {
        let log = play_text(&text);
        assert_eq!((log.warnings(), log.0.len()), (vec![warning.to_owned()], 1));
        assert!(log.0[0].element().text().contains(cause), "{}", log.0[0]);
    }
}
