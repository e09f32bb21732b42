//! AffectML from clients, and AffectOutput to them, with ALMA on its own thread.

use pml_schema::Document;
use pml_schema::affect::{Body, CharacterAffect, Emotion, Mood};

use crate::support::affect::{definition, script, tag};
use crate::support::daemon::{Client, Daemon};
use crate::support::{Folder, command};

const SUBSCRIBE: &str = r#"type="hello" subscribe="affect""#;

fn output(line: &str) -> Option<Vec<CharacterAffect>> {
    let Document::Affect(document) = pml_schema::read("reply", line.as_bytes()).remove(0).document? else {
        return None;
    };
    if let Body::Output(output) = document.body { Some(output.characters) } else { None }
}

/// The first character of the next output that passes `test`.
fn wait_for(client: &mut Client, test: impl Fn(&CharacterAffect) -> bool) -> CharacterAffect {
    std::iter::from_fn(|| client.line()).filter_map(|line| output(&line)).flatten().find(test).unwrap()
}

#[test]
fn a_subscriber_hears_the_present_state_and_then_each_change() {
    let folder = Folder::new();
    folder.write("anne.aml", definition("Anne", r#"<PersonalitySpecification neurotism="1"/>"#));
    let daemon = Daemon::start(&folder, "anne.aml");
    let (mut subscriber, mut engine) = (daemon.websocket(None).unwrap(), daemon.connect());
    assert_eq!(wait_for(subscriber.send(&command(SUBSCRIBE)), |_| true).mood.unwrap().word, Mood::Relaxed);

    engine.send(&tag("Anne", "BadActSelf")).expect(["fetched auto::1"]);
    let (emotion, first) = wait_for(&mut subscriber, |it| it.dominant.is_some()).dominant.unwrap();
    assert_eq!(emotion, Emotion::Shame);
    wait_for(&mut subscriber, |it| it.dominant.is_some_and(|(_, later)| later < first));

    // A reset forgets the emotion and what clients have defined, but not the start-up files.
    engine.send(&definition("Anne", "")).expect(["fetched auto::2"]);
    wait_for(&mut subscriber, |it| it.traits == Some([0.0; 5]));
    engine.send(&command(r#"type="reset""#)).ping();
    assert_eq!(wait_for(&mut subscriber, |it| it.traits == Some([0.0, 0.0, 0.0, 0.0, 1.0])).dominant, None);
}

#[test]
fn a_bad_document_gets_its_place_and_changes_nothing() {
    let daemon = Daemon::start(&Folder::new(), "");
    let mut client = daemon.connect();
    let invalid = script("a", &[(0, tag("Ada", "GoodEvent")), (0, format!("\n{}", tag("Ada", "Nonsense")))]);
    let malformed = script("b", &[(0, "</Oops>".into()), (0, tag("Ada", "GoodEvent"))]);
    let [first, _] = client.send(&invalid).send(&malformed).expect(["failed a", "failed b"]);
    assert!(first.text.contains(":2:50: `type` is `Nonsense`"), "{}", first.text);
    assert_eq!(output(&client.send(&command(SUBSCRIBE)).line().unwrap()), Some(Vec::new()));
}

#[test]
fn a_script_can_be_stopped_and_a_half_closed_client_hears_it_out() {
    let daemon = Daemon::start(&Folder::new(), "");
    let mut client = daemon.connect();
    let long = script("long", &[(3_600_000, tag("Ada", "BadEvent"))]);
    client.send(&long).send(&long).expect(["fetched long", "started long", "failed long"]);
    client.send(&command(r#"type="stop" refId="long""#)).expect(["stopped long"]);

    client.send(&command(r#"type="hello" subscribe="minds""#)).send(&script("s", &[(300, tag("Ada", "GoodEvent"))]));
    client.half_close().expect(["fetched s", "started s"]);
    let rest: String = std::iter::from_fn(|| client.line()).collect();
    assert!(
        rest.contains(r#"type="finished""#) && rest.contains(r#"<fact refId="Ada.emotion" value="Joy"/>"#),
        "{rest}"
    );
}
