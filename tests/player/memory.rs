//! One budget holds all that clients make the player keep: what is alike is shared, and what does not fit is refused.

use std::io::Write;

use pml_characters::cast::Member;

use crate::limits::define;
use crate::support::daemon::{Client, Daemon};
use crate::support::{Folder, Reply, actions, command, object, speak};

/// A document that waits to be started.
fn waiting(number: usize, body: &str) -> String {
    actions(&format!("w{number}"), "", "Ada", body)
}

/// The document's state, after any warnings.
fn answer(client: &mut Client, document: &str) -> Reply {
    client.send(document);
    std::iter::from_fn(|| client.next()).find(|reply| !reply.summary.starts_with("warning")).unwrap()
}

#[track_caller]
fn assert_fits(client: &mut Client, document: &str) {
    let reply = answer(client, document);
    assert!(reply.summary.starts_with("fetched"), "{reply:?}");
}

#[track_caller]
fn assert_names_the_limit(refusal: &Reply, what: &str) {
    let is_named = [what, "memory limit of", "--memory-limit"].iter().all(|part| refusal.text.contains(part));
    assert!(refusal.summary.starts_with("failed") && is_named && refusal.text.len() < 400, "{refusal:?}");
}

/// Sends numbered documents until one is refused, and returns how many fitted.
#[track_caller]
fn fill(client: &mut Client, what: &str, document: impl Fn(usize) -> String) -> usize {
    let mut answers = (0..900).map(|number| (number, answer(client, &document(number))));
    let (count, refusal) = answers.find(|(_, reply)| !reply.summary.starts_with("fetched")).expect("a refusal");
    assert_names_the_limit(&refusal, what);
    count
}

/// Returns once `document` fits. The stage lets go of what was removed at its next frame.
fn wait_for_room(client: &mut Client, document: &str) {
    let fits = |_| {
        std::thread::sleep(std::time::Duration::from_millis(20));
        answer(client, document).summary.starts_with("fetched")
    };
    assert!((0..3000).any(fits), "the memory is never freed");
}

/// Through a client of its own, and with the replies that it causes for `client` taken.
fn reset(daemon: &Daemon, client: &mut Client) {
    daemon.connect().send(&command(r#"type="reset""#)).ping();
    client.send(&command(r#"type="ping""#));
    while client.next().unwrap().summary != "pong" {}
}

/// A minute that takes 11 MiB as samples. Its level tells it from others.
fn write_minute(folder: &Folder, name: &str, level: i16) {
    let spec = hound::WavSpec {
        channels: 1,
        sample_rate: 48_000,
        bits_per_sample: 8,
        sample_format: hound::SampleFormat::Int,
    };
    let mut writer = hound::WavWriter::create(folder.path(name), spec).unwrap();
    (0..60 * 48_000).for_each(|_| writer.write_sample(level as i8).unwrap());
    writer.finalize().unwrap();
}

#[test]
fn a_sound_is_held_once_and_freed_by_reset_or_undefine() {
    let folder = Folder::new();
    (0..6).for_each(|number| write_minute(&folder, &format!("{number}.wav"), number));
    folder.write("copy.wav", folder.read("0.wav"));
    let daemon = Daemon::start(&folder, "--memory-limit 50MiB");
    let mut client = daemon.connect();
    let line = |src: &str| format!(r#"<speak><audio src="{src}"><phoneme refId="aa" dur="60000"/></audio></speak>"#);
    (0..25).for_each(|number| assert_fits(&mut client, &waiting(number, &line(["0.wav", "copy.wav"][number % 2]))));

    let sound = |number: usize| define(&format!(r#"<audio id="a{number}" src="{number}.wav"/>"#));
    let count = fill(&mut client, ".wav`", sound);
    assert!((2..=4).contains(&count), "{count}");
    assert_fits(&mut client, &define(r#"<undefine refId="a1"/>"#));
    wait_for_room(&mut client, &sound(count));

    reset(&daemon, &mut client);
    (0..count).for_each(|number| wait_for_room(&mut client, &sound(5 - number)));
}

#[test]
fn a_file_that_has_changed_is_loaded_anew() {
    let folder = Folder::new();
    let daemon = Daemon::start(folder.png("a.png", [2, 2], |_, _| [9; 4]).panel("panel.gltf", "screen"), "");
    let mut client = daemon.connect();
    let (panel, picture) = (r#"<object id="o" src="panel.gltf"/>"#, r#"<image id="i" src="a.png" refId="o"/>"#);
    assert_fits(&mut client, &define(&format!("{panel}{picture}")));
    folder.write("a.png", vec![0; folder.read("a.png").len()]).write("panel.bin", "short");
    assert!(answer(&mut client, &define(picture)).text.contains("not a readable PNG"));
    assert!(answer(&mut client, &define(panel)).text.contains("cut short"), "its other files count too");
}

#[test]
fn copies_of_an_avatar_and_its_dyes_share_one_model() {
    let folder = Folder::new();
    (0..31).for_each(|number| _ = folder.write(&format!("{number}.glb"), Member::Ada.glb()));
    // Bytes after a GLB's stated length are not read, so this is another file of the same size in memory.
    (0..4).for_each(|number| _ = folder.write(&format!("other{number}.glb"), [Member::Ada.glb(), &[number]].concat()));
    let daemon = Daemon::start(&folder, "--still --fps 1 --memory-limit 400MiB");
    let mut client = daemon.connect();
    (0..31).for_each(|it| assert_fits(&mut client, &define(&format!(r#"<character id="c{it}" src="{it}.glb"/>"#))));
    let dyed =
        |it| format!(r##"<character id="d{it}" src="0.glb"><dye refId="face" colour="#{it:06x}"/></character>"##);
    assert_fits(&mut client, &define(&(0..399).map(dyed).collect::<String>()));
    fill(&mut client, "other", |it| define(&format!(r#"<character id="o{it}" src="other{it}.glb"/>"#)));
}

#[test]
fn a_picture_is_refused_by_the_size_that_it_declares() {
    let folder = Folder::new();
    folder.png("whole.png", [3000, 3000], |_, _| [0; 4]).write("head.png", &folder.read("whole.png")[..200]);
    let document = define(r#"<object id="s" src="builtin:screen"/><image id="i" src="head.png" refId="s"/>"#);
    folder.run("check - --memory-limit 20MB", &document).fails(1, "the picture `head.png` needs 103 MiB");
}

#[test]
fn every_kind_of_thing_that_is_kept_runs_into_the_limit_and_is_freed() {
    let folder = Folder::new();
    folder.write("own.toml", format!("[handShape.own]\n#{}", "x".repeat(10_000)));
    let daemon = Daemon::start(&folder, "--still --fps 5 --memory-limit 30MiB");
    let mut client = daemon.connect();
    let of_ada =
        |it: usize, parts: &str| define(&format!(r#"<character id="c{it}" src="builtin:ada">{parts}</character>"#));
    let poses: String = (0..500).map(|it| format!(r#"<implicitPose id="p{it}" type="gaze"/>"#)).collect();
    let items = format!("<item>{}</item>", "x".repeat(2000)).repeat(100);
    let kinds: [&dyn Fn(usize) -> String; 8] = [
        &|it| of_ada(it, ""),
        &|it| of_ada(it, &poses),
        &|it| {
            of_ada(
                it,
                &format!(r#"<liveliness gesticon="own.toml"/>{}"#, r#"<pronounce word="a" as="b"/>"#.repeat(2000)),
            )
        },
        &|it| define(&format!(r#"<menu id="m{it}">{items}</menu>"#)),
        &|it| waiting(it, &"<pause/>".repeat(200)),
        &|it| waiting(it, &speak(&format!("This is sentence number {it} of very many. ").repeat(3))),
        &|it| waiting(it, r#"<speak open="true"/>"#),
        &|it| waiting(it, &format!("<stand/><!--{}-->", "x".repeat(200_000))),
    ];
    for (kind, document) in kinds.iter().enumerate() {
        assert!(fill(&mut client, " needs ", document) > 3, "kind {kind}");
        reset(&daemon, &mut client);
        // Reading it takes most of the budget.
        wait_for_room(&mut client, &define(&format!("<!--{}-->", "x".repeat(3 << 20))));
    }
}

#[test]
fn a_document_that_is_too_large_to_read_is_refused_and_a_small_one_always_gets_through() {
    let daemon = Daemon::start(&Folder::new(), "--memory-limit 8MiB");
    let (mut client, mut web) = (daemon.connect(), daemon.websocket(None).unwrap());
    let wide = actions("d", "", "Ada", &"<a/>".repeat(20_000));
    for client in [&mut client, &mut web] {
        let [refusal] = client.send(&wide).expect(["failed d"]);
        assert_names_the_limit(&refusal, "reading the document");
        client.ping();
    }

    fill(&mut client, " needs ", |it| waiting(it, &"<pause/>".repeat(20)));
    let pings = command(r#"type="ping""#).repeat(400);
    daemon.connect().send(&pings).expect(["pong"; 400]);
    web.send(&command(r#"type="reset""#)).ping();
    assert!(client.next().unwrap().summary.starts_with("stopped w"));
}

#[test]
fn a_websocket_frame_is_charged_as_soon_as_it_declares_its_length() {
    let daemon = Daemon::start(&Folder::new(), "--memory-limit 8MiB");
    let mut web = daemon.websocket(None).unwrap();
    let Client::Web(websocket) = &mut web else { unreachable!() };
    let header = [&[0x81, 0xff][..], &(15u64 << 20).to_be_bytes(), &[0; 4]].concat();
    websocket.get_mut().write_all(&header).unwrap();
    assert_names_the_limit(&web.next().unwrap(), "reading the document");
}

#[test]
fn a_session_has_the_limit_too() {
    let mut settings = pml_player::Settings::default();
    settings.memory_limit = Some(2 << 20);
    let mut session = pml_player::Session::new(settings).unwrap();
    let refusal = session.send(&waiting(0, &speak(&"A long speech. ".repeat(100)))).unwrap_err();
    assert!(refusal.to_string().contains("memory limit of 2 MiB"), "{refusal}");
    session.send(&waiting(0, &speak("Hi."))).unwrap();
}

#[test]
fn a_size_needs_its_unit() {
    Folder::new().run("check - --memory-limit 800", "").fails(2, "such as 800MB");
}

#[test]
#[cfg(target_os = "linux")]
fn the_default_follows_a_limit_on_address_space_which_256_clients_do_not_exhaust() {
    let mut limited = std::process::Command::new("sh");
    limited.args(["-c", r#"ulimit -v 2097152 && exec "$@""#, "sh", env!("CARGO_BIN_EXE_pml-player")]);
    let daemon = Daemon::of(limited.env("PML_VOICES", "").env("RAYON_NUM_THREADS", "2").args(["serve", "--headless"]));
    let mut clients: Vec<_> = (0..256).map(|_| daemon.connect()).collect();
    clients.iter_mut().for_each(Client::ping);
    // Reading this is charged 790 MiB.
    let refusal = answer(&mut clients[1], &waiting(0, &format!("<!--{}-->", "<".repeat(800_000))));
    assert_names_the_limit(&refusal, "reading the document");
}

#[test]
fn a_seventeenth_video_is_reported_and_does_not_just_stand_still() {
    let folder = Folder::new();
    let screen =
        |it| format!(r#"<object id="s{it}" src="builtin:screen"/><video id="v{it}" src="a.mp4" refId="s{it}"/>"#);
    let starts: String = (0..17).map(|it| format!(r#"<startVideo refId="v{it}"/>"#)).collect();
    let pml = define(&(0..17).map(screen).collect::<String>()) + &object("a", "camera", &starts);
    let outcome =
        folder.colours("a.mp4", 0.2).run("play - --headless --size 32x18 --quality low --shot 300=a.png", &pml);
    outcome.fails(1, "the video `a.mp4` stands still, over the limit of 16");
}

#[test]
fn a_value_that_is_set_stays_charged_until_it_is_replaced() {
    let mut settings = pml_player::Settings::default();
    settings.memory_limit = Some(10 << 20);
    let mut session = pml_player::Session::new(settings).unwrap();
    session.send(&define(r#"<label id="a"/><label id="b"/><label id="c"/>"#)).unwrap();
    let mut set = |label: &str, letters: usize| {
        let value = "x".repeat(letters);
        let outcome = session.send(&object(label, label, &format!(r#"<setValue refId="{label}" value="{value}"/>"#)));
        (0..10).for_each(|_| _ = session.step(500.0));
        outcome.map(drop).map_err(|error| error.to_string())
    };
    assert_eq!((set("a", 2000), set("b", 2000)), (Ok(()), Ok(())));
    assert!(set("c", 2000).unwrap_err().contains("the value of `c` needs 4 MiB"));
    assert_eq!((set("a", 1), set("c", 2000)), (Ok(()), Ok(())));
}
