//! The protocol, on TCP, WebSocket and standard input and output.

use crate::support::daemon::Daemon;
use crate::support::trace::Trace;
use crate::support::{Folder, actions, ada, at_once, command, pause, speak};

/// Longer than any test.
const FOR_EVER: u32 = 3_600_000;

#[test]
fn tcp_and_websocket_share_a_port_and_give_the_same_states() {
    let daemon = Daemon::start(&Folder::new(), "");
    for mut client in [daemon.connect(), daemon.websocket(None).unwrap()] {
        client.send(r#"<definitions id="d"><target id="t" position="0 1 1"/></definitions>"#).expect(["fetched d"]);
        client.send(&ada("a", &speak(r#"Hi, <mark id="m"/>you."#)));
        let [_, started, mark, finished] = client.expect(["fetched a", "started a", "progress a s:m", "finished a"]);
        assert!(started.time_ms < mark.time_ms && mark.time_ms < finished.time_ms);
        let [_, started, finished] =
            client.send(&ada("b", &pause(123))).expect(["fetched b", "started b", "finished b"]);
        assert_eq!(finished.time_ms - started.time_ms, 123);
    }
}

#[test]
fn stdio_ends_when_its_input_and_its_documents_have() {
    let input = format!("{}\n<oops>\n{}", ada("a", &pause(300)), actions("never", "", "Ada", &pause(9)));
    let mut summaries = Folder::new().run("serve --headless --stdio", &input).succeeds().summaries();
    assert_eq!(summaries[..2], ["fetched a", "started a"]);
    summaries[2..].sort();
    assert_eq!(summaries[2..], ["failed auto::1", "fetched never", "finished a", "stopped never"]);
}

#[test]
fn documents_may_be_split_at_any_byte_or_run_together() {
    use std::io::Write;
    let daemon = Daemon::start(&Folder::new(), "");
    let mut socket = daemon.socket();
    let document = actions("é", "", "Ada", "<!-- </actions> --><speak><text><![CDATA[</actions>]]></text></speak>");
    for byte in format!("<?xml version=\"1.0\"?>\r\n{document}").bytes() {
        socket.write_all(&[byte]).unwrap();
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    let mut client = crate::support::daemon::Client::Tcp(std::io::BufReader::new(socket));
    client.expect(["fetched é"]);
    client.send(&[actions("b", "", "Ada", &pause(9)), actions("c", "", "Ada", &pause(9))].concat());
    client.expect(["fetched b", "fetched c"]);
}

#[test]
fn ids_and_states_belong_to_their_client_but_anyone_may_stop_a_character() {
    let daemon = Daemon::start(&Folder::new(), "");
    let [mut one, mut other] = [daemon.connect(), daemon.connect()];
    for client in [&mut one, &mut other] {
        client.send(&ada("a", &pause(FOR_EVER))).expect(["fetched a", "started a"]);
    }
    other.send(&command(r#"type="stop""#)).expect(["stopped a"]);
    one.ping();
    other.send(&command(r#"type="stop" character="Ada""#)).ping();
    one.expect(["stopped a"]);
}

#[test]
fn subscribers_hear_of_actions_and_words() {
    let daemon = Daemon::start(&Folder::new(), "");
    let mut client = daemon.connect();
    client.send(&command(r#"type="hello" subscribe="actions words""#)).send(&ada("a", &speak("Good day.")));
    client.expect(["fetched a", "started a", "progress a s:start"]);
    let [good, day, ..] = client.expect(["progress a s:word1", "progress a s:word2", "progress a s:end", "finished a"]);
    assert_eq!([good.text, day.text], ["Good", "day"]);
}

#[test]
fn a_client_that_half_closes_still_gets_its_replies() {
    let daemon = Daemon::start(&Folder::new(), "");
    let mut client = daemon.connect();
    client.send(&ada("a", &pause(300))).half_close().expect(["fetched a", "started a", "finished a"]);
    assert!(client.next().is_none());
}

#[test]
fn documents_play_on_after_their_client_unless_it_asked_otherwise() {
    let daemon = Daemon::start(&Folder::new(), "");
    let appended = actions("next", r#"start="true" mode="append""#, "Ada", &pause(9));
    let [_, started] = daemon.connect().send(&ada("a", &pause(1500))).expect(["fetched a", "started a"]);
    let mut client = daemon.connect();
    let [_, next, _] = client.send(&appended).expect(["fetched next", "started next", "finished next"]);
    assert!(next.time_ms >= started.time_ms + 1500);

    let hello = command(r#"type="hello" onDisconnect="stop""#);
    daemon.connect().send(&hello).send(&ada("a", &pause(FOR_EVER))).expect(["fetched a", "started a"]);
    client.send(&appended).expect(["fetched next", "started next", "finished next"]);
}

#[test]
fn start_up_files_belong_to_everyone_and_a_reset_returns_to_them() {
    let folder = Folder::new();
    let host = r#"<definitions><character id="Host" src="builtin:ben" position="2 0 0"/></definitions>"#;
    folder.write("start.xml", host.to_owned() + &actions("greet", r#"keep="true""#, "Host", &pause(20)));
    let daemon = Daemon::start(&folder, "start.xml --trace trace.jsonl");
    let (mut client, greet) = (daemon.connect(), command(r#"type="start" refId="greet""#));
    daemon.connect().send(&greet).expect(["started greet", "finished greet"]);
    client
        .send(r#"<definitions id="d"><undefine refId="Host"/><character id="Guest" src="builtin:mei"/></definitions>"#);
    client.send(&at_once("g", "Guest", &pause(FOR_EVER))).expect(["fetched d", "fetched g", "started g"]);

    client.send(&command(r#"type="reset""#)).expect(["stopped g"]);
    client.send(&actions("g", "", "Guest", &pause(9))).expect(["failed g"]);
    client.send(&greet).expect(["started greet", "finished greet"]);
    client.send(&at_once("h", "Host", &pause(1500))).expect(["fetched h", "started h", "finished h"]);
    daemon.terminate();
    let trace = Trace::parse(&folder.read("trace.jsonl"));
    let last = trace.0.last().unwrap()["characters"].as_object().unwrap();
    assert_eq!(last.keys().collect::<Vec<_>>(), ["Host"]);
    assert!((trace.of("Host").last().unwrap().position("hips").x - 2.0).abs() < 0.1);
}

#[test]
fn a_client_that_never_reads_holds_up_nobody() {
    let daemon = Daemon::start(&Folder::new(), "");
    let mut deaf = daemon.socket();
    // Each ping has a long answer, so that far more comes back than the socket's buffers hold.
    let flood = format!("<message>{}</message>", r#"<command type="ping"/>"#.repeat(1000)).repeat(100);
    let flooding = std::thread::spawn(move || std::io::Write::write_all(&mut deaf, flood.as_bytes()).map(|()| deaf));
    let mut client = daemon.connect();
    for _ in 0..5 {
        client.send(&ada("a", &pause(200))).expect(["fetched a", "started a", "finished a"]);
    }
    drop(daemon);
    flooding.join().unwrap().ok();
}

#[test]
fn a_signal_gives_every_document_its_final_state() {
    let daemon = Daemon::start(&Folder::new(), "");
    let mut client = daemon.connect();
    client.send(&ada("a", &pause(FOR_EVER))).send(&actions("b", "", "Ada", &pause(9)));
    client.expect(["fetched a", "started a", "fetched b"]);
    daemon.terminate();
    client.expect(["stopped a", "stopped b"]);
}
