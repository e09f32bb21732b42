//! BML blocks on each transport, and in each command.

use crate::support::bml::{SCENE, SPEECH, block};
use crate::support::daemon::Daemon;
use crate::support::{Folder, ada, command, schedule};

const WAIT: &str = r#"<wait id="w" duration="0.05"/>"#;
const ANSWER: [&str; 5] = [
    "<predictionFeedback ",
    r#"<blockProgress id="b:start" "#,
    r#"<syncPointProgress id="b:w:start" time="0" "#,
    r#"<syncPointProgress id="b:w:end" time="0.05" "#,
    r#"<blockProgress id="b:end" "#,
];

#[track_caller]
fn assert_answer(lines: impl Iterator<Item = impl AsRef<str>>) {
    let lines: Vec<String> = lines.map(|line| line.as_ref().to_owned()).collect();
    let fits = |(line, start): (&String, &str)| line.starts_with(start) && line.contains("bml/bml-1.0");
    assert!(lines.len() == ANSWER.len() && lines.iter().zip(ANSWER).all(fits), "{lines:#?}");
}

#[test]
fn sockets_answer_a_block_with_feedback_and_a_document_with_messages() {
    let daemon = Daemon::start(&Folder::new(), "");
    for mut client in [daemon.connect(), daemon.websocket(None).unwrap()] {
        let broken = client.send(&block("b", "", "<speech></wait>")).line().unwrap();
        assert!(broken.starts_with(r#"<warningFeedback id="b" type="PARSING_FAILURE""#), "{broken}");
        client.send(&block("b", "", WAIT));
        assert_answer((0..ANSWER.len()).map(|_| client.line().unwrap()));
        client.send(&ada("b", r#"<pause dur="1"/>"#)).expect(["fetched b", "started b", "finished b"]);

        client
            .send(&block("long", "", r#"<wait id="w" duration="600"/>"#))
            .send(&command(r#"type="stop" refId="long""#));
        assert!((0..4).filter_map(|_| client.line()).last().unwrap().starts_with(r#"<blockProgress id="long:end""#));
        client.ping();
    }
    daemon.terminate();
}

#[test]
fn standard_input_and_play_print_feedback() {
    for arguments in ["serve --stdio --headless", "play - --headless --fps 10"] {
        assert_answer(Folder::new().run(arguments, &block("b", "", WAIT)).succeeds().stdout.lines());
    }
}

#[test]
fn only_a_cancelled_block_fails_a_command() {
    let (folder, faulty) = (Folder::new(), r#"<gesture id="g" lexeme="WAVES"/>"#);
    for arguments in ["play - --headless --fps 10", "check -", "encode -"] {
        let dropping = block("b", "", &format!("{WAIT}\n{faulty}"));
        let log = folder.run(arguments, &dropping).succeeds().stderr;
        assert!(log.contains("standard input:2:") && log.contains("did you mean `wave`?"), "{log}");
        folder.run(&format!("{arguments} --strict"), &dropping).fails(1, "WAVES");
        folder.run(arguments, &block("b", "", &format!("<required>{faulty}</required>"))).fails(1, "cancelled");
    }
}

#[test]
fn encode_prints_pml_that_plays_as_the_block_does() {
    let content = format!(
        r#"{SPEECH}<gesture id="g" lexeme="BEAT" start="1" stroke="1.1" end="3"/><gazeShift id="z" target="box" offsetAngle="5"/>
        <faceLexeme id="f" lexeme="RAISE_BROWS" start="0" end="4"/><posture id="p" start="4"><stance type="SITTING"/></posture>"#
    );
    let folder = Folder::new();
    folder.write("scene.xml", SCENE).write("block.bml", block("b", "", &content));
    let encoded = folder.run("encode scene.xml block.bml", "").succeeds().stdout;
    assert_eq!(schedule(&encoded)[1..4], ["g 1000+2000", "z 0+550", "f 0+4000"]);
    assert_eq!(folder.run("encode scene.xml -", &encoded).succeeds().stdout, encoded);
    let trace = |file: &str| {
        folder
            .run(&format!("play scene.xml {file} --headless --strict --fps 5 --trace trace.jsonl"), &encoded)
            .succeeds();
        folder.read("trace.jsonl")
    };
    assert!(trace("block.bml") == trace("-"));
}

#[test]
fn a_pml_client_can_subscribe_to_phases() {
    let nod = ada("a", r#"<animate id="n"><gesture refId="nod"/></animate>"#);
    let input = format!("{}{nod}", command(r#"type="hello" subscribe="phases""#));
    let replies = Folder::new().run("play - --headless --fps 10", &input).succeeds().replies();
    assert_eq!((replies.len(), &*replies[4].summary, replies[4].time_ms), (8, "progress a n:stroke", 320));
}
