//! The life of documents on virtual time, where every moment is exact: modes and commands.

use pml_messages::EventKind;
use pml_motion::Bone;

use crate::shared::{actions, ada, at_once, command, pause, speak};
use crate::support::Player;

const LONG: &str = "This is a rather long sentence, which takes a good while to say.";

struct Engine {
    player: Player,
    /// Each state so far, as `started a`, with its time.
    states: Vec<(String, f64, EventKind)>,
}

impl Engine {
    fn new() -> Self {
        Self { player: Player::seeded(0, false), states: Vec::new() }
    }

    fn send(&mut self, pml: &str) -> &mut Self {
        self.player.try_send(pml).unwrap();
        self.wait(0.0)
    }

    fn wait(&mut self, ms: f64) -> &mut Self {
        self.player.step(ms);
        for event in self.player.events() {
            let name = format!("{:?}", event.kind).to_lowercase();
            let name = name.split(|c: char| !c.is_alphabetic()).next().unwrap();
            self.states.push((format!("{name} {}", event.document), event.time_ms, event.kind));
        }
        self
    }

    fn finish(&mut self) -> &mut Self {
        while self.player.is_playing() {
            self.wait(250.0);
        }
        self
    }

    fn log(&self) -> Vec<String> {
        self.states.iter().map(|(state, time_ms, _)| format!("{state} {time_ms}")).collect()
    }

    #[track_caller]
    fn find(&self, wanted: &str) -> (f64, &EventKind) {
        let found = self.states.iter().find(|(state, ..)| state == wanted);
        found.map(|(_, time_ms, kind)| (*time_ms, kind)).unwrap_or_else(|| panic!("no `{wanted}` in {:?}", self.log()))
    }

    #[track_caller]
    fn time(&self, wanted: &str) -> f64 {
        self.find(wanted).0
    }
}

fn in_mode(id: &str, mode: &str, character: &str, body: &str) -> String {
    actions(id, &format!(r#"start="true" mode="{mode}""#), character, body)
}

#[test]
fn a_document_waits_for_its_start_command_and_ends_between_frames() {
    let mut engine = Engine::new();
    engine.send(&actions("a", "", "Ada", &pause(333))).wait(100.0).send(&command(r#"type="start" refId="a""#)).finish();
    assert_eq!(engine.log(), ["fetched a 0", "started a 100", "finished a 433"]);
    engine.send(&command(r#"type="start" refId="a""#));
    assert!(matches!(engine.find("failed a").1, EventKind::Failed(reason) if reason.contains("keep")));
}

#[test]
fn a_kept_document_starts_again_and_again() {
    let (mut engine, start) = (Engine::new(), command(r#"type="start" refId="a""#));
    engine.send(&actions("a", r#"keep="true""#, "Ada", &pause(250))).send(&start).finish().send(&start).finish();
    assert_eq!(engine.log(), ["fetched a 0", "started a 0", "finished a 250", "started a 250", "finished a 500"]);
}

#[test]
fn merging_waits_only_for_the_same_voice_and_in_order_of_arrival() {
    let mut engine = Engine::new();
    engine.send(&ada("first", &speak(LONG))).wait(100.0);
    engine.send(&ada("second", &speak(LONG))).send(&ada("third", &speak("Yes."))).send(&ada("silent", &pause(50)));
    engine.send(&in_mode("other", "merge", "Ben", &speak("No."))).finish();
    assert_eq!([engine.time("started silent"), engine.time("started other")], [100.0, 100.0]);
    assert_eq!(engine.time("started second"), engine.time("finished first"));
    assert_eq!(engine.time("started third"), engine.time("finished second"));
}

#[test]
fn appending_waits_for_all_earlier_documents_of_its_characters() {
    let mut engine = Engine::new();
    engine.send(&ada("long", &pause(900))).send(&ada("short", &pause(100)));
    engine.send(&at_once("ben", "Ben", &pause(2000))).send(&in_mode("next", "append", "Ada", &pause(100)));
    engine.send(&in_mode("last", "append", "Ada", &pause(100))).finish();
    assert_eq!([engine.time("started next"), engine.time("started last")], [900.0, 1000.0]);
}

#[test]
fn replacing_stops_the_playing_and_the_waiting_and_spares_other_characters() {
    let mut engine = Engine::new();
    engine.send(&ada("old", &pause(900))).send(&in_mode("queued", "append", "Ada", &pause(100)));
    engine.send(&in_mode("ben", "merge", "Ben", &pause(400))).wait(200.0).states.clear();
    engine.send(&in_mode("new", "replace", "Ada", &pause(100))).finish();
    let expected = [
        "fetched new 200",
        "stopped old 200",
        "stopped queued 200",
        "started new 200",
        "finished new 300",
        "finished ben 400",
    ];
    assert_eq!(engine.log(), expected);
}

#[test]
fn a_stop_tells_what_was_heard() {
    let text = speak(r#"One, two, three. <break dur="1000"/><mark id="m"/>Four, five."#);
    let mark_ms = Engine::new().send(&ada("a", &text)).finish().time("progress a");
    let mut engine = Engine::new();
    engine.send(&ada("a", &text)).wait(mark_ms - 500.0).send(&command(r#"type="stop" refId="a""#));
    let heard = EventKind::Stopped { spoken: "One, two, three.".into(), spoken_ms: mark_ms as u32 - 500 };
    assert_eq!(engine.find("stopped a").1, &heard);
    assert!(engine.player.frame.subtitles.is_empty());
    assert_eq!(engine.wait(5000.0).states.len(), 3, "one final state, and no mark: {:?}", engine.log());
}

#[test]
fn a_stop_can_name_a_character_or_nothing() {
    let mut engine = Engine::new();
    engine.send(&ada("a", &pause(900))).send(&in_mode("b", "merge", "Ben", &pause(900)));
    engine.send(&actions("c", "", "Mei", &pause(9)));
    engine.wait(100.0).states.clear();
    engine.send(&command(r#"type="stop" character="ben""#)).wait(100.0).send(&command(r#"type="stop""#));
    assert_eq!(engine.log(), ["stopped b 100", "stopped a 200", "stopped c 200"]);
}

#[test]
fn the_id_of_a_live_document_is_refused_and_is_free_afterwards() {
    let mut engine = Engine::new();
    engine.send(&ada("a", &pause(250))).send(&ada("a", &pause(9))).finish().send(&ada("a", &pause(9))).finish();
    let expected = ["failed a 0", "finished a 250", "fetched a 250", "started a 250", "finished a 259"];
    assert_eq!(engine.log()[2..], expected);
}

#[test]
fn undefining_a_character_ends_its_documents_and_a_reset_empties_the_stage() {
    let mut engine = Engine::new();
    engine.send(r#"<definitions id="d"><character id="Guest" src="builtin:mei"/></definitions>"#);
    engine.send(&in_mode("g", "merge", "Guest", &pause(900))).send(&ada("a", &pause(900))).wait(100.0);
    engine.send(r#"<definitions id="u"><undefine refId="Guest"/></definitions>"#).wait(100.0);
    assert_eq!(engine.player.frame.instances.iter().map(|it| &*it.id).collect::<Vec<_>>(), ["Ada"]);
    engine.send(&command(r#"type="reset""#));
    assert_eq!([engine.time("stopped g"), engine.time("stopped a")], [100.0, 200.0]);
    assert!(engine.player.frame.instances.is_empty());
}

#[test]
fn a_long_speech_is_subtitled_in_whole_and_in_short_pieces() {
    let text = "Welcome to the museum. Today we will see paintings, a few very old maps of the northern coast, \
                and the largest collection of clocks in the country. Dr. Lee will join us later.";
    let mut engine = Engine::new();
    engine.send(&ada("a", &speak(text)));
    let mut shown = Vec::new();
    while engine.player.is_playing() {
        shown.extend(engine.wait(100.0).player.frame.subtitles.iter().map(|subtitle| subtitle.text.to_string()));
    }
    shown.dedup();
    assert_eq!(shown.join(" "), text);
    assert_eq!([&shown[0], &shown[shown.len() - 1]], ["Welcome to the museum.", "Dr. Lee will join us later."]);
    assert!(shown.iter().all(|piece| piece.len() <= 84), "{shown:?}");
}

#[test]
fn what_is_defined_again_or_after_an_undefined_one_is_found_where_it_now_is() {
    let mut player = Player::seeded(0, false);
    let target = |id: &str, x: i32| format!(r#"<target id="{id}" position="{x} 0 1"/>"#);
    let targets = [target("a", -2), target("b", -1), target("c", 0), target("d", 3), target("c", 1)].concat();
    player.send(&format!(r#"<definitions>{targets}<undefine refId="a"/></definitions>"#));
    for (id, x) in [("c", 1.0), ("b", -1.0)] {
        player.send(&at_once(id, "Ada", &format!(r#"<walk target="{id}"/>"#)));
        while player.is_playing() {
            player.step(100.0);
        }
        let (hips, _) = player.first().bone(Bone::Hips).unwrap();
        assert!((hips.x - x).abs() < 0.15 && (hips.z - 1.0).abs() < 0.15, "{id}: {hips}");
    }
}
