//! Sync points, constraints and composition.

use super::*;
use crate::shared::{at_once, command};

#[test]
fn every_behaviour_reports_its_own_points_in_order() {
    let (ends, held) = (&["start", "end"][..], &["start", "ready", "relax", "end"][..]);
    let facial = &["start", "attackPeak", "relax", "end"][..];
    let extension = r#"xmlns:ext="http://www.bml-initiative.org/bml/coreextensions-1.0""#;
    for (name, attributes, content, points) in [
        ("speech", "", r#"<text>Hi <sync id="m"/>you.</text>"#, &["start", "m", "end"][..]),
        ("gesture", r#"lexeme="BEAT" mode="BOTH_HANDS""#, "", &SEVEN),
        ("gesture", r#"lexeme="THUMBS_UP""#, "", &SEVEN),
        ("gesture", r#"lexeme="GREET""#, "", &SEVEN),
        ("pointing", r#"target="box""#, "", &SEVEN),
        ("head", r#"lexeme="SHAKE" repetition="3" amount="0.8""#, "", &SEVEN),
        ("headDirectionShift", r#"target="box""#, "", ends),
        ("gaze", r#"target="box" influence="SHOULDER" offsetAngle="10" offsetDirection="UPLEFT""#, "", held),
        ("gazeShift", r#"target="camera""#, "", ends),
        ("faceLexeme", r#"lexeme="OPEN_LIPS""#, "", facial),
        ("faceLexeme", r#"lexeme="WINK""#, "", facial),
        ("ext:faceFacs", &format!(r#"{extension} au="12" side="LEFT""#), "", facial),
        ("face", extension, r#"<lexeme lexeme="HAPPY"/><ext:facs au="1"/>"#, facial),
        ("faceShift", "", r#"<lexeme lexeme="LOWER_BROWS"/>"#, ends),
        ("faceShift", "", "", ends),
        ("posture", "", r#"<pose part="ARMS" lexeme="ARMS_OPEN"/><pose part="LEGS" lexeme="LEGS_OPEN"/>"#, held),
        ("posture", "", r#"<stance type="SITTING"/>"#, held),
        ("postureShift", "", r#"<stance type="CROUCHING"/>"#, ends),
        ("postureShift", "", r#"<stance type="LYING"/>"#, ends),
        ("locomotion", r#"target="box" manner="WALK""#, "", ends),
        ("wait", r#"duration="0.5""#, "", ends),
    ] {
        let log = play(&format!(r#"<{name} id="x" start="0.25" {attributes}>{content}</{name}>"#)).without_warnings();
        assert_eq!(log.points("b:x"), points, "{name} {attributes}");
        assert_eq!((log.blocks(), log.at("b:x:start")), (vec!["b:start", "b:end"], 250));
        assert_eq!((log.global("b:start"), log.global("b:end")), (1234, log.global("b:x:end")));
        assert!(log.at("b:x:end") > 500, "{name} {attributes}");
    }
}

#[test]
fn every_point_can_be_fixed_however_far_from_its_nature() {
    for times in
        [[500, 1000, 1500, 1700, 2000, 3000, 4000], [0, 10, 20, 30, 40, 50, 60], [0, 50, 50, 4000, 9000, 9000, 9100]]
    {
        let ties: String =
            SEVEN.iter().zip(times).map(|(point, ms)| format!(r#" {point}="{}""#, ms as f64 / 1000.0)).collect();
        for kind in [r#"gesture lexeme="BEAT""#, r#"head lexeme="NOD" repetition="2""#, r#"pointing target="box""#] {
            let log = play(&format!(r#"<{kind} id="x"{ties}/>"#)).without_warnings();
            assert_eq!(SEVEN.map(|point| log.at(&format!("b:x:{point}"))), times, "{kind}");
        }
    }
}

#[test]
fn references_point_either_way_with_offsets_in_any_spelling() {
    let log = play(&format!(
        r#"<gesture id="g-1" lexeme="BEAT" stroke="s:start"/>{SPEECH}
        <head id="n" lexeme="NOD" start="g-1:stroke_end + 0.25" end="n:start+2"/>
        <faceLexeme id="f" lexeme="RAISE_BROWS" attackPeak="b:s:m-0,1" end="bml:start+9"/>
        <wait id="w" start="s:start" end="s:end"/>"#
    ))
    .without_warnings();
    let at = |point: &str| log.at(&format!("b:{point}"));
    // The speech waits for the beat's preparation, which is not hurried.
    assert_eq!([at("g-1:start"), at("g-1:stroke"), at("s:start"), at("w:start")], [0, 640, 640, 640]);
    assert_eq!([at("n:start"), at("n:end")], [at("g-1:strokeEnd") + 250, at("g-1:strokeEnd") + 2250]);
    assert_eq!([at("f:attackPeak"), at("f:end"), at("w:end")], [at("s:m") - 100, 9000, at("s:end")]);
}

#[test]
fn a_behaviour_that_is_tied_at_both_ends_draws_nothing_else_about() {
    for kind in [r#"gaze target="box""#, r#"faceLexeme lexeme="SMILE""#, r#"head lexeme="NOD""#, "wait"] {
        for ties in [r#"start="s:start" end="10""#, r#"start="0" end="s:end""#] {
            let log = play(&format!(r#"{SPEECH}<{kind} id="x" {ties}/>"#)).without_warnings();
            assert_eq!(log.at("b:s:start"), 0, "{kind} {ties}");
        }
        let log = play(&format!(
            r#"{SPEECH}<{kind} id="x" start="0" end="s:end+3"/><gesture id="g" lexeme="BEAT" stroke="s:start"/>"#
        ));
        assert_eq!(log.at("b:g:stroke"), 640, "{kind}");
    }
    let log = play(r#"<gaze id="g" target="box" start="0" end="9"/><wait id="w" start="g:relax"/>"#);
    assert_eq!(log.at("b:w:start"), 9000 - 550);
    let log = play(r#"<posture id="p" start="0" end="30"><stance type="SITTING"/></posture>"#).without_warnings();
    assert!(log.at("b:p:ready") < 4000 && log.at("b:p:relax") > 26_000);
}

#[test]
fn constraints_bind_only_as_far_as_they_must() {
    let with = |constraint: &str| {
        let log = play(&format!(r#"{SPEECH}<head id="n" lexeme="NOD"/><constraint>{constraint}</constraint>"#));
        let log = log.without_warnings();
        [log.at("b:s:m"), log.at("b:n:stroke")]
    };
    let [mark, stroke] = with("");
    assert!(mark > stroke);
    assert_eq!(with(r#"<before ref="s:m"><sync ref="n:stroke"/></before>"#), [mark, stroke]);
    assert_eq!(with(r#"<before ref="s:m"><sync ref="n:stroke+2"/></before>"#), [stroke + 2000, stroke]);
    assert_eq!(with(r#"<after ref="s:m+1"><sync ref="n:stroke"/></after>"#), [mark, mark + 1000]);
    assert_eq!(with(r#"<after ref="s:m"><sync ref="n:stroke+2"/></after>"#), [mark, stroke]);
    assert_eq!(with(r#"<before ref="n:stroke"><sync ref="3"/></before>"#), [mark, 3000]);
    let together = r#"<synchronize><sync ref="10"/><sync ref="s:m"/><sync ref="n:stroke-1"/></synchronize>"#;
    assert_eq!(with(together), [10_000, 11_000]);
}

#[test]
fn a_change_of_stance_takes_the_time_that_it_is_given() {
    let sit = |timing: &str, pose: &str| {
        let log = play(&format!(r#"<postureShift id="p" {timing}><stance type="SITTING"/>{pose}</postureShift>"#));
        log.without_warnings().at("b:p:end")
    };
    let (natural, folded) = (sit("", ""), r#"<pose part="ARMS" lexeme="ARMS_CROSSED"/>"#);
    assert!(natural > 1500);
    assert_eq!([sit(r#"start="1""#, ""), sit("", folded)], [natural + 1000, natural]);
    for pose in ["", folded] {
        assert_eq!([sit(r#"start="5" end="8""#, pose), sit(r#"start="0" end="9""#, pose)], [8000, 9000]);
    }
}

#[test]
fn blocks_merge_append_and_replace() {
    let wait =
        |id, composition| block(id, &format!(r#"composition="{composition}""#), r#"<wait id="w" duration="2"/>"#);
    let log = play_text(&[wait("a", "MERGE"), wait("b", "MERGE"), wait("c", "APPEND")].concat()).without_warnings();
    assert_eq!(["a:start", "b:start", "c:start", "c:end"].map(|id| log.global(id)), [1234, 1234, 3234, 5234]);

    let mut player = player();
    player.send(&[wait("a", "MERGE"), wait("b", "APPEND")].concat());
    player.step(700.0);
    player.send(&block("c", r#"composition="REPLACE""#, ""));
    let log = FeedbackLog::until_the_end(&mut player).without_warnings();
    assert_eq!(log.blocks(), ["a:start", "a:end", "b:start", "b:end", "c:start", "c:end"]);
    assert_eq!((log.global("a:end"), log.global("c:end"), log.points("a:w")), (700, 700, vec!["start"]));

    let log = play_text(&[wait("a", "MERGE"), wait("a", "MERGE"), wait("a", "REPLACE")].concat());
    assert_eq!(log.blocks(), ["a:start", "a:end", "a:start", "a:end"]);
    assert_eq!(log.warnings(), ["a IMPOSSIBLE_TO_SCHEDULE"]);
    assert_eq!(log.points("a:w"), ["start", "start", "end"]);
}

#[test]
fn a_block_addresses_its_character_or_else_the_first_on_stage() {
    let addressed = |before: &str, attributes: &str| {
        let log = play_text(&format!("{before}{}", block("b", attributes, SPEECH))).without_warnings();
        log.0[0].attribute("characterId").unwrap().to_owned()
    };
    let hosts =
        r#"<definitions><character id="Zoe" src="builtin:mei"/><character id="Al" src="builtin:ben"/></definitions>"#;
    assert_eq!(addressed("", ""), "Ada");
    assert_eq!(addressed(&at_once("a", "Ben", "<pause/>"), ""), "Ben");
    assert_eq!([addressed(hosts, ""), addressed(hosts, r#"characterId="Al""#)], ["Zoe", "Al"]);
    assert_eq!(addressed(&format!(r#"{hosts}<definitions><undefine refId="Zoe"/></definitions>"#), ""), "Al");
    assert_eq!(addressed(&format!("{hosts}{}", command(r#"type="reset""#)), ""), "Ada");
}

#[test]
fn the_best_description_that_can_be_spoken_takes_the_place_of_the_text() {
    let speech = |descriptions: &str| play(&SPEECH.replace("</text>", &format!("</text>{descriptions}")));
    let ssml = |priority: u8, content: &str| {
        let speak = format!(r#"<speak xmlns="http://www.w3.org/2001/10/synthesis">{content}</speak>"#);
        format!(r#"<description priority="{priority}" type="application/ssml+xml">{speak}</description>"#)
    };
    let mark = |descriptions: &str| speech(descriptions).without_warnings().at("b:s:m");
    let (words, paused) =
        (r#"Well, hello <mark name="m"/>there."#, r#"Well, <break time="3s"/> hello <mark name="m"/>there."#);
    let plain = mark("");
    assert_eq!(mark(&ssml(1, words)), plain);
    assert_eq!(mark(r#"<description priority="9" type="text/unheard-of">No.</description>"#), plain);
    assert!(mark(&[ssml(2, paused), ssml(1, words)].concat()) > plain + 2500);
    assert_eq!(mark(&[ssml(1, paused), ssml(2, words)].concat()), plain);
    assert_eq!(mark(&ssml(1, &words.replace("hello", r#"<sub alias="hello">a much longer text</sub>"#))), plain);
    assert!(mark(&ssml(1, &format!(r#"<prosody rate="0.5" pitch="+2st">{words}</prosody>"#))) > plain * 3 / 2);
    let escaped = format!(r#"<description type="ssml"><![CDATA[<speak>{paused}</speak>]]></description>"#);
    assert!(mark(&escaped) > plain + 2500);

    let missing = speech(r#"<description priority="3" type="audio/x-wav"><sound ref="missing.wav"/></description>"#);
    assert_eq!((missing.warnings(), missing.at("b:s:m")), (vec!["b:s CANNOT_CREATE_BEHAVIOR".into()], plain));
}
