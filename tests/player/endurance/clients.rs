//! Many clients at once, and clients that misbehave.

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::sync::Barrier;
use std::time::{Duration, Instant};

use crate::support::daemon::{Client, Daemon, PATIENCE};
use crate::support::{Folder, actions, ada, command, pause, speak};

const FOR_EVER: u32 = 3_600_000;
const FINAL: [&str; 3] = ["finished", "stopped", "failed"];

/// Each document's states, up to the end of the connection.
fn states(client: &mut Client) -> BTreeMap<String, Vec<String>> {
    let mut states = BTreeMap::<_, Vec<_>>::new();
    for reply in std::iter::from_fn(|| client.next()) {
        if let Some((state, document)) = reply.summary.split_once(' ').filter(|(state, _)| *state != "warning") {
            states.entry(document.to_owned()).or_default().push(state.to_owned());
        }
    }
    states
}

/// Documents that get in each other's way in every manner. Returns their ids.
fn send_a_mix(client: &mut Client, random: &mut fastrand::Rng) -> Vec<String> {
    let ids: Vec<String> = (0..10).map(|number| format!("d{number}")).collect();
    for id in &ids {
        let character = random.choice(["Ada", "Ben", "Mei"]).unwrap();
        let start = [r#"start="true""#, r#"start="true" mode="append""#, r#"start="true" mode="replace""#, ""];
        let body = match random.u8(..12) {
            0 => speak("Hi."),
            1 => r#"<speak id="s" open="true"/>"#.into(),
            2 => r#"<animate><gesture refId="no such gesture"/></animate>"#.into(),
            3 => pause(FOR_EVER),
            4 => r#"<animate><gesture refId="nod"/></animate>"#.into(),
            _ => pause(random.u32(1..30)),
        };
        client.send(&actions(id, start[random.usize(..8).saturating_sub(4)], character, &body));
        match random.u8(..40) {
            0..4 => client.send(&command(&format!(r#"type="stop" refId="{id}""#))),
            4 => client.send(&command(&format!(r#"type="stop" character="{character}""#))),
            _ => client,
        };
    }
    ids
}

#[test]
fn two_hundred_clients_get_one_final_state_for_each_document_and_their_journal_replays() {
    let folder = Folder::new();
    for options in ["--fps 5", "--fps 5 --journal j"] {
        let daemon = Daemon::start(&folder, options);
        let clients: Vec<_> = (0..200)
            .map(|index| if index % 4 == 0 { daemon.websocket(None).unwrap() } else { daemon.connect() })
            .collect();
        let (all_are_there, (done, all_are_done)) = (&Barrier::new(clients.len()), std::sync::mpsc::channel());
        std::thread::scope(|scope| {
            for (seed, mut client) in (0..).zip(clients) {
                let done = done.clone();
                scope.spawn(move || {
                    all_are_there.wait();
                    let ids = send_a_mix(&mut client, &mut fastrand::Rng::with_seed(seed));
                    client.send(&command(r#"type="ping""#));
                    let early: Vec<_> =
                        std::iter::from_fn(|| client.next()).take_while(|it| it.summary != "pong").collect();
                    drop(done);
                    let late = states(&mut client);
                    for id in ids {
                        let early = early.iter().filter_map(|it| it.summary.strip_suffix(&format!(" {id}")));
                        let late = late.get(&id).into_iter().flatten().map(String::as_str);
                        let all: Vec<_> = early.chain(late).filter(|state| *state != "warning").collect();
                        let (last, before) = all.split_last().unwrap();
                        assert!(FINAL.contains(last) && ["fetched", "started"].starts_with(before), "{id}: {all:?}");
                    }
                });
            }
            drop(done);
            all_are_done.iter().for_each(|()| {});
            daemon.terminate();
        });
    }
    let replay = folder.run("play j --headless --fps 1 --strict", "").succeeds();
    assert!(replay.stdout.lines().count() > 4000);
}

#[test]
fn clients_that_stall_trickle_flood_or_vanish_hold_up_nobody() {
    let daemon = Daemon::start(&Folder::new(), "--fps 5");
    let document = ada("slow", &pause(9));
    let (head, tail) = document.split_at(document.len() / 2);
    let beginnings = ["", "<", head, "GET / HTTP/1.1\r\nHost: x\r\n", "<!-- never closed"];
    let begin = |index: usize| {
        let mut socket = daemon.socket();
        socket.write_all(beginnings[index % beginnings.len()].as_bytes()).unwrap();
        socket
    };
    let mut stalled: Vec<_> = (0..100).map(begin).collect();
    // Each error is long, so that far more comes back than the socket's buffers hold.
    let flood = ada("bad", &r#"<pause dur="never"/>"#.repeat(100)).repeat(1500);
    let mut deaf = daemon.socket();
    let flooding = std::thread::spawn(move || deaf.write_all(flood.as_bytes()).map(|()| deaf));

    let (mut client, mut trickling) = (daemon.connect(), daemon.connect());
    for (index, character) in document.chars().enumerate() {
        trickling.send(&character.to_string());
        // With replies unread, closing resets the connection.
        let mut vanishing = begin(index);
        vanishing
            .write_all(if index % 5 == 0 { b"<message><command type='ping'/></message><act" } else { b"" })
            .unwrap();
        client.send(&ada("a", &pause(1))).expect(["fetched a", "started a", "finished a"]);
    }
    trickling.expect(["fetched slow", "started slow", "finished slow"]);
    let mut resumed = Client::Tcp(std::io::BufReader::new(stalled.swap_remove(2)));
    resumed.send(tail).expect(["fetched slow", "started slow", "finished slow"]);
    let [cut] = daemon.connect().send(head).half_close().expect(["failed slow"]);
    assert!(cut.text.contains("the input ends"), "{cut:?}");

    // The deaf one has lost nothing.
    let mut deaf = Client::Tcp(std::io::BufReader::new(flooding.join().unwrap().unwrap()));
    deaf.half_close();
    assert_eq!(std::iter::from_fn(|| deaf.line()).filter(|line| line.contains(r#"type="failed""#)).count(), 1500);
    daemon.terminate();
}

#[test]
fn connections_that_say_nothing_cannot_keep_a_client_out() {
    let daemon = Daemon::start(&Folder::new(), "--fps 1");
    let mut listener = daemon.connect();
    listener.ping();
    let mut silent: Vec<_> = (1..256).map(|_| daemon.socket()).collect();
    let since = Instant::now();
    while daemon.connect().send(&command(r#"type="ping""#)).next().unwrap().summary != "pong" {
        assert!(since.elapsed() < PATIENCE);
        std::thread::sleep(Duration::from_millis(500));
    }
    assert_eq!(silent[0].read(&mut [0]).unwrap(), 0, "the oldest has been closed");
    listener.ping();
}

#[cfg(target_os = "linux")]
#[test]
fn clients_that_come_and_go_leave_no_thread_and_no_file_open() {
    let daemon = Daemon::start(&Folder::new(), "--fps 1");
    let count = |what| std::fs::read_dir(format!("/proc/{}/{what}", daemon.child.id())).unwrap().count();
    let mut resident = daemon.connect();
    resident.ping();
    let before = [count("task"), count("fd")];
    let open = actions("o", r#"start="true" mode="replace""#, "Ada", r#"<speak id="s" open="true"/>"#);
    for index in 0..300 {
        let mut client = if index % 3 == 0 { daemon.websocket(None).unwrap() } else { daemon.connect() };
        client.send(&open).expect(["fetched o"]);
    }
    resident.send(&command(r#"type="stop" character="Ada""#)).ping();
    let since = Instant::now();
    while count("task") > before[0] || count("fd") > before[1] {
        assert!(since.elapsed() < PATIENCE, "{before:?} before, and now {:?}", [count("task"), count("fd")]);
        std::thread::sleep(Duration::from_millis(50));
    }
}
