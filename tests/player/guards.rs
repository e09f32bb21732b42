//! Who may connect, which files they may name, and how much they may send.

use std::io::{Read, Write};

use crate::support::daemon::Daemon;
use crate::support::{Folder, actions, ada, command, pause, speak};

#[test]
fn an_address_that_other_machines_reach_needs_a_token() {
    Folder::new().run("serve --headless --duration 1 --listen 0.0.0.0:0", "").fails(2, "--token");
}

#[test]
fn a_port_in_use_is_named() {
    let folder = Folder::new();
    let daemon = Daemon::start(&folder, "");
    let address = format!("127.0.0.1:{}", daemon.port);
    folder.run(&format!("serve --headless --duration 1 --listen {address}"), "").fails(1, &address);
}

#[test]
fn with_a_token_nothing_is_done_for_those_who_lack_it() {
    let daemon = Daemon::start(&Folder::new(), "--token sesame");
    let define = r#"<definitions id="d"><character id="Intruder" src="builtin:ben"/></definitions>"#;
    for first in [define.into(), command(r#"type="hello""#), command(r#"type="hello" token="sesam""#)] {
        for mut client in [daemon.connect(), daemon.websocket(None).unwrap()] {
            let refusal = client.send(&format!("{first}{define}")).next().unwrap();
            assert!(refusal.summary.starts_with("failed") && refusal.text.contains("token"), "{refusal:?}");
            assert!(client.next().is_none());
        }
    }
    for mut client in [daemon.connect(), daemon.websocket(None).unwrap()] {
        client.send(&command(r#"type="hello" token="sesame""#)).ping();
        client.send(&actions("a", "", "Intruder", &pause(9))).expect(["failed a"]);
    }
}

#[test]
fn web_pages_must_be_local_or_named() {
    let daemon = Daemon::start(&Folder::new(), "--allow-origin https://lab.example");
    for origin in ["http://localhost:8000", "https://lab.example"] {
        daemon.websocket(Some(origin)).unwrap().ping();
    }
    for origin in ["https://other.example", "http://localhost.example", "null"] {
        assert_eq!(daemon.websocket(Some(origin)).err(), Some(403), "{origin}");
    }
}

#[test]
fn the_body_of_an_http_request_is_never_read_as_pml() {
    let daemon = Daemon::start(&Folder::new(), "");
    let body = r#"<definitions id="d"><character id="Intruder" src="builtin:ben"/></definitions>"#;
    for method in ["POST", "GET", "PROPFIND"] {
        let (mut socket, mut answer) = (daemon.socket(), String::new());
        write!(socket, "{method} / HTTP/1.1\r\nHost: localhost\r\nContent-Length: {}\r\n\r\n{body}", body.len())
            .unwrap();
        socket.shutdown(std::net::Shutdown::Write).and_then(|()| socket.read_to_string(&mut answer)).unwrap();
        assert!(answer.starts_with("HTTP/1.1 400"), "{method}: {answer}");
    }
    daemon.connect().send(&actions("a", "", "Intruder", &pause(9))).expect(["failed a"]);
}

#[test]
#[cfg(unix)]
fn clients_may_name_files_only_below_a_root() {
    let folder = Folder::new();
    let mut png = std::io::Cursor::new(Vec::new());
    image::RgbaImage::new(4, 4).write_to(&mut png, image::ImageFormat::Png).unwrap();
    folder.write("public/skin.png", png.get_ref()).write("private/skin.png", png.get_ref());
    std::os::unix::fs::symlink(folder.path("private"), folder.path("public/link")).unwrap();
    let daemon = Daemon::start(&folder, "--root public");
    let define = |before: &str, src: &str| {
        let complexion = format!(r#"<complexion id="c" refId="face" src="{src}"/>"#);
        format!(
            r#"<definitions id="d">{before}<character id="C" src="builtin:ada">{complexion}</character></definitions>"#
        )
    };
    let mut client = daemon.connect();
    client.send(&define("", "skin.png")).expect(["fetched d"]);

    let whole = folder.path("private/skin.png").display().to_string();
    let repository = r#"<repository id="r"><path src="../private"/></repository>"#;
    let direct = ["../private/skin.png", "../private/missing.png", "link/skin.png", &whole, &format!("file://{whole}")];
    for document in direct.map(|src| define("", src)).into_iter().chain([define(repository, "rep://r/skin.png")]) {
        let [refusal] = client.send(&document).expect(["failed d"]);
        assert!(refusal.text.contains("root"), "{refusal:?}");
    }
}

#[test]
fn no_entity_is_expanded() {
    let folder = Folder::new();
    folder.write("secret.txt", "swordfish");
    let entity = r#"<!DOCTYPE actions [<!ENTITY secret SYSTEM "secret.txt"><!ENTITY inner "swordfish">]>"#;
    for name in ["secret", "inner"] {
        let input = entity.to_owned() + &ada("a", &speak(&format!("&{name};")));
        let summaries = folder.run("serve --headless --stdio", &input).succeeds().summaries();
        assert_eq!(summaries.last().unwrap(), "failed a");
    }
}

#[test]
fn each_limit_is_refused_by_name_and_the_connection_goes_on() {
    let daemon = Daemon::start(&Folder::new(), "");
    let mut client = daemon.connect();
    for (body, limit) in [
        (format!("<!--{}-->", "x".repeat(17 << 20)), "16 MiB"),
        ("<a>".repeat(70) + &"</a>".repeat(70), "64"),
        ("<pause/>".repeat(5001), "5000"),
        (speak(&"word ".repeat(4002)), "20000"),
    ] {
        let [refusal] = client.send(&ada("a", &body)).expect(["failed a"]);
        assert!(refusal.text.replace(',', "").contains(limit), "{refusal:?}");
        client.ping();
    }
}

#[test]
fn the_257th_client_is_refused_until_one_leaves() {
    let daemon = Daemon::start(&Folder::new(), "");
    let mut clients: Vec<_> = (0..256).map(|_| daemon.connect()).collect();
    clients.iter_mut().for_each(|client| client.ping());
    let [refusal] = daemon.connect().expect(["failed connection"]);
    assert!(refusal.text.contains("256 clients"), "{refusal:?}");
    clients.clear();
    let is_served = || {
        std::thread::sleep(std::time::Duration::from_millis(100));
        daemon.connect().send(&command(r#"type="ping""#)).next().is_some_and(|reply| reply.summary == "pong")
    };
    assert!((0..300).any(|_| is_served()));
}
