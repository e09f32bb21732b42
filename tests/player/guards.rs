//! Who may connect, which files they may name, and that what they write stays data.

use std::io::{Read, Write};

use crate::support::daemon::{Client, Daemon};
use crate::support::media::SCREEN;
use crate::support::{Folder, actions, ada, command, define, pause, speak};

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
    for origin in ["https://other.example", "http://localhost.example", "null", "file://"] {
        assert_eq!(daemon.websocket(Some(origin)).err(), Some(403), "{origin}");
    }
    #[cfg(unix)]
    assert!(daemon.terminate().contains("refused a WebSocket from the origin `file://`"));
}

#[test]
fn an_origin_that_is_the_players_own_name_passes_only_with_a_token() {
    use tungstenite::client::IntoClientRequest;
    for (arguments, is_admitted) in [("--token sesame", true), ("", false)] {
        let daemon = Daemon::start(&Folder::new(), arguments);
        // The name is only written in the request, which goes over the daemon's loopback socket.
        let mut request = "ws://kiosk.example:4848/".into_client_request().unwrap();
        request.headers_mut().insert("Origin", "http://kiosk.example:4848".parse().unwrap());
        let websocket = tungstenite::client(request, daemon.socket());
        assert_eq!(websocket.is_ok(), is_admitted);
        if let Ok((websocket, _)) = websocket {
            Client::Web(Box::new(websocket)).send(&command(r#"type="hello" token="sesame""#)).ping();
        }
    }
}

#[test]
fn no_reply_quotes_a_file() {
    let folder = Folder::new();
    folder.panel("panel.gltf", "swordfish");
    let panel: serde_json::Value = serde_json::from_slice(&folder.read("panel.gltf")).unwrap();
    let changed = |key: &str, value: serde_json::Value| {
        let mut model = panel.clone();
        model[key] = value;
        model.to_string()
    };
    let files = [
        "swordfish".into(),
        "swordfish = 'swordfish'".into(),
        "[gesture.a]\nclip = 'swordfish.glb'".into(),
        "[gesture.swordfish]\nlike = 'nod'".into(),
        "[behaviour.swordfish]\nstratum = 'swordfish'".into(),
        "joy -> face=swordfish".into(),
        "swordfish LASTS 100".into(),
        "HIERARCHY swordfish".into(),
        r#"{"asset": {"version": "swordfish"}}"#.into(),
        changed("nodes", "swordfish".into()),
        changed("extensionsRequired", serde_json::json!(["swordfish"])),
        changed("buffers", serde_json::json!([{"uri": "swordfish.bin", "byteLength": 1}])),
        panel.to_string(),
    ];
    let in_ada = |inner: &str| define(&format!(r#"<character id="Ada">{inner}</character>"#));
    let in_own = |inner: &str| define(&format!(r#"<character id="C" src="@">{inner}</character>"#));
    let mut uses = Vec::from(
        ["gesticon", "displayRules", "repertoire", "scripts"].map(|it| in_ada(&format!(r#"<liveliness {it}="@"/>"#))),
    );
    uses.push(uses[0].clone() + &ada("a", r#"<gesture refId="swordfis"/>"#));
    uses.extend([r#"<multiPoses id="m" src="@"/>"#, r#"<complexion id="c" src="@"/>"#].map(in_ada));
    uses.push(in_own(r#"<complexion id="c" refId="x" src="@"/>"#));
    uses.extend(["audio", "video"].map(|it| define(&format!(r#"{SCREEN}<{it} id="m" src="@" refId="Screen"/>"#))));
    let mut input = String::new();
    for (index, file) in files.iter().enumerate() {
        folder.write(&format!("file{index}"), file);
        input += &uses.concat().replace('@', &format!("file{index}"));
    }
    let outcome = folder.run("serve --stdio --headless", &input).succeeds();
    let leaks: Vec<_> = outcome.stdout.lines().filter(|line| line.contains("swordfish")).collect();
    assert!(leaks.is_empty() && outcome.replies().len() >= files.len() * uses.len(), "{leaks:#?}");
    assert!(outcome.stderr.contains("swordfish"));
    folder.run("check -", &uses[3].replace('@', "file0")).fails(1, "swordfish");

    folder.write(".cache/app/token", "swordfish");
    let hidden = uses[3].replace('@', ".cache/app/token");
    let reply = folder.run("serve --stdio --headless --journal j.jsonl", &hidden).replies().remove(0);
    assert!(reply.text.contains("lies outside") && reply.text.contains("hidden"), "{reply:?}");
    folder.run("play j.jsonl --headless --strict", "").succeeds();
}

/// The answer to `request`, which is its first line and any headers. Names in it go no further than the daemon's socket.
fn fetch(daemon: &Daemon, request: &str) -> String {
    let (mut socket, mut answer) = (daemon.socket(), Vec::new());
    socket.write_all(format!("{request}\n\n").replace('\n', "\r\n").as_bytes()).unwrap();
    socket.shutdown(std::net::Shutdown::Write).and_then(|()| socket.read_to_end(&mut answer)).unwrap();
    String::from_utf8_lossy(&answer).into()
}

#[test]
fn pages_and_websockets_need_a_known_host_and_origin() {
    let daemon = Daemon::start(&Folder::new(), "--allow-origin https://lab.example");
    let upgrade = "\nConnection: Upgrade\nUpgrade: websocket\nSec-WebSocket-Version: 13\nSec-WebSocket-Key: MDEyMzQ1Njc4OWFiY2RlZg==";
    for (path, rest, admitted) in
        [("/", "", "200"), ("/bare?fps=5", "", "200"), ("/wizard", "", "200"), ("/", upgrade, "101")]
    {
        for (headers, status) in [
            ("Host: localhost:4848", admitted),
            ("Host: lab.example\nOrigin: https://lab.example", admitted),
            ("Host: other.example:4848", "403"),
            ("Host: localhost\nHost: other.example", "403"),
            ("Host: localhost\nOrigin: https://other.example", "403"),
        ] {
            assert_eq!(
                &fetch(&daemon, &format!("GET {path} HTTP/1.1\n{headers}{rest}"))[9..12],
                status,
                "{path} {headers}"
            );
        }
    }
    let head = fetch(&daemon, "HEAD / HTTP/1.1\nHost: localhost");
    assert!(head.ends_with("\r\n\r\n") && head.contains("127.0.0.1:* https://lab.example\r\n"), "{head}");
    let long = format!("GET / HTTP/1.1\nCookie: {}", "a".repeat(70_000));
    for (request, status) in [
        ("GET /../Cargo.toml HTTP/1.1", "404"),
        ("GET /", "400"),
        (&long, "400"),
        ("GET / HTTP/1.1\nUpgrade: websocket", "400"),
    ] {
        assert_eq!(&fetch(&daemon, request)[9..12], status, "{request:.40}");
    }
}

#[test]
fn neither_a_page_nor_a_picture_is_had_without_the_token() {
    let daemon = Daemon::start(&Folder::new(), "--token se+same");
    for path in ["/", "/bare", "/wizard"] {
        for (query, status) in [("", "401"), ("?token=sesame", "401"), ("?a=1&token=se%2Bsame", "200")] {
            let answer = fetch(&daemon, &format!("GET {path}{query} HTTP/1.1\nHost: kiosk.example"));
            assert_eq!((&answer[9..12], answer.contains("new WebSocket")), (status, status == "200"), "{path}{query}");
        }
    }
    for mut client in [daemon.connect(), daemon.websocket(None).unwrap()] {
        client.send(r#"<message id="w"><command type="watch" sound="pcm16"/></message>"#).expect(["failed w"]);
        assert!(client.next().is_none());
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
        assert!(
            answer.starts_with(if method == "GET" { "HTTP/1.1 200" } else { "HTTP/1.1 405" }),
            "{method}: {answer}"
        );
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
#[cfg(unix)]
fn the_files_that_a_file_names_must_be_below_a_root_too() {
    let folder = Folder::new();
    folder.panel("panel.gltf", "plain").write("public/panel.bin", folder.read("panel.bin"));
    folder.png("skin.png", [2, 2], |_, _| [9; 4]).write("public/skin.png", folder.read("skin.png"));
    std::os::unix::fs::symlink(folder.path(""), folder.path("public/link")).unwrap();
    let daemon = Daemon::start(&folder, "--root public");
    let mut client = daemon.connect();
    let panel: serde_json::Value = serde_json::from_slice(&folder.read("panel.gltf")).unwrap();
    let object = r#"<definitions id="d"><object id="o" src="model.gltf"/></definitions>"#;
    let write_model = |buffer_folder: &str, image_folder: &str| {
        let mut model = panel.clone();
        model["buffers"][0]["uri"] = format!("{buffer_folder}panel.bin").into();
        model["images"] = serde_json::json!([{"uri": format!("{image_folder}skin.png")}]);
        model["textures"] = serde_json::json!([{"source": 0}]);
        model["materials"][0]["pbrMetallicRoughness"] = serde_json::json!({"baseColorTexture": {"index": 0}});
        folder.write("public/model.gltf", model.to_string());
    };
    write_model("", "");
    client.send(object).expect(["fetched d"]);

    let whole = folder.path("").display().to_string();
    for outside in ["../", "%2e%2e/", "..\\", "link/", &whole, &format!("file://{whole}")] {
        write_model(outside, "");
        let [buffer] = client.send(object).expect(["failed d"]);
        write_model("", outside);
        let [image, _] = client.send(object).expect(["warning d", "fetched d"]);
        folder.write("public/own.toml", format!("[gesture.rise]\nclip = '{outside}panel.gltf#Rise'"));
        let character = r#"<character id="Ada"><liveliness gesticon="own.toml"/></character>"#;
        let [clip] = client.send(&format!(r#"<definitions id="d">{character}</definitions>"#)).expect(["failed d"]);
        for reply in [buffer, image, clip] {
            assert!(reply.text.contains("lies outside"), "{outside}: {reply:?}");
        }
    }
}

#[test]
#[cfg(unix)]
fn the_name_of_a_video_is_never_an_option_or_an_address_of_ffmpeg() {
    let folder = Folder::new();
    let video = folder.colours("a.mp4", 0.1).read("a.mp4");
    let daemon = Daemon::start(&folder, "");
    let mut client = daemon.connect();
    for name in ["-version", "concat:gone.ts|gone.ts", "a; touch made"] {
        folder.write(name, &video);
        let reply = client.send(&define(&format!(r#"{SCREEN}<video id="v" src="{name}" refId="Screen"/>"#))).next();
        assert!(reply.as_ref().unwrap().summary.starts_with("fetched"), "{name}: {reply:?}");
    }
    assert!(!folder.path("made").exists());
}

/// It would end an attribute, a CDATA section, a line and a message, and then claim that a document has finished.
const MARKUP: &str = "\"/>]]>\n</message><state type='finished'/>&amp;";

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;").replace('\n', "&#10;")
}

#[test]
fn markup_in_ids_and_text_comes_back_as_data() {
    let daemon = Daemon::start(&Folder::new(), "");
    let written = escaped(MARKUP);
    for mut client in [daemon.connect(), daemon.websocket(None).unwrap()] {
        let [refusal] = client.send(&actions(&written, "", &written, "<pause/>")).expect([&format!("failed {MARKUP}")]);
        assert!(refusal.text.contains(MARKUP), "{refusal:?}");
        client.send(&ada("a", &speak(&format!(r#"<mark id="{written}"/>Hi."#))));
        client.expect(["fetched a", "started a", &format!("progress a s:{MARKUP}"), "finished a"]);
    }
}

#[test]
fn markup_in_a_bml_block_comes_back_as_data() {
    let written = escaped(MARKUP);
    let behaviours = format!(r#"<wait id="{written}" duration="0.01"/><head id="h" lexeme="{written}"/>"#);
    let block = format!(r#"<bml id="{written}">{behaviours}</bml>"#);
    let outcome = Folder::new().run("serve --headless --stdio", &block).succeeds();
    let feedback = outcome.stdout.lines().map(|line| {
        // To this reader a `<bml>` would begin another document.
        let mut trees = pml_schema::xml::read("feedback", line.replace("<bml ", "<block ").as_bytes());
        assert!(trees.len() == 1 && trees[0].diagnostics.is_empty(), "{line}");
        trees.remove(0).root.unwrap()
    });
    let feedback: Vec<_> = feedback.collect();
    let has_id = |id: String| feedback.iter().any(|it| it.attribute("id").is_some_and(|it| it.value == id));
    assert!(has_id(format!("{MARKUP}:{MARKUP}:start")) && has_id(format!("{MARKUP}:end")), "{}", outcome.stdout);
    assert!(feedback.iter().any(|it| it.is("warningFeedback") && it.text().contains(MARKUP)), "{}", outcome.stdout);
}
