//! Past each limit a client gets one short refusal that names it, and can go on.

use crate::support::daemon::{Client, Daemon};
use crate::support::{Folder, actions, ada, command, speak};

#[track_caller]
fn assert_refused(client: &mut Client, document: &str, limit: &str) {
    let [refusal] = client.send(document).expect(["failed d"]);
    assert!(refusal.text.contains(limit) && refusal.text.len() < 1000, "{limit}: {refusal:?}");
    client.ping();
}

pub fn define(body: &str) -> String {
    format!(r#"<definitions id="d">{body}</definitions>"#)
}

/// `pattern` for each number below `count`, which stands in for its `#`.
fn numbered(count: usize, pattern: &str) -> String {
    (0..count).map(|number| pattern.replace('#', &number.to_string())).collect()
}

/// Pauses of which each has the `relation` to the one before it, which lasts 5 s for the first.
fn interlocked(count: usize, relation: &str) -> String {
    let link = |at: usize| format!(r#"<pause id="a{at}" alignTo="a{}" alignType="{relation}"/>"#, at - 1);
    r#"<pause id="a0" dur="5000"/>"#.to_owned() + &(1..count).map(link).collect::<String>()
}

#[test]
fn the_limits_of_actions() {
    let daemon = Daemon::start(&Folder::new(), "");
    let mut client = daemon.connect();
    for (body, limit) in [
        (format!("<!--{}-->", "x".repeat(17 << 20)), "limit of 16 MiB"),
        ("<a>".repeat(70) + &"</a>".repeat(70), "nesting limit of 64"),
        ("<a/>".repeat(500_000), "limit of 500000 elements"),
        (format!("<pause {}/>", numbered(101, "a#='' ")), "limit of 100 attributes"),
        ("<pause/>".repeat(5001), "limit of 5000 actions"),
        (format!("<pause id='{}'/>", "x".repeat(1 << 20)), "limit of 256 characters"),
        (speak(&"word ".repeat(4002)), "limit of 20000"),
        (speak("Wait. <break dur='3601s'/> Go."), "limit of one hour"),
        ("<pause dur='86401s'/>".into(), "limit of 24 hours"),
        ("<pause begin='80000s' dur='80000s'/>".into(), "limit of 24 hours"),
        ("<speak open='true'/>".repeat(17), "limit of 16 open speeches"),
        ("<stand/>".repeat(201), "limit of 200 body actions"),
        (interlocked(2000, "during"), "from `a0` to `a1999`, more than the limit of 3000"),
        (interlocked(5000, "equals"), "from `a0` to `a4999`, more than the limit of 3000"),
    ] {
        assert_refused(&mut client, &ada("d", &body), limit);
    }
}

#[test]
fn a_document_over_the_limit_is_refused_on_a_websocket_too() {
    let daemon = Daemon::start(&Folder::new(), "");
    let document = ada("d", &format!("<!--{}-->", "x".repeat(16 << 20)));
    let refusal = daemon.websocket(None).unwrap().send(&document).next().unwrap();
    assert!(refusal.summary.starts_with("failed") && refusal.text.contains("16 MiB"), "{refusal:?}");
}

#[test]
fn the_limits_of_definitions() {
    let daemon = Daemon::start(&Folder::new(), "");
    let mut client = daemon.connect();
    let of_ada = |parts: String| format!("<character id='Ada'>{parts}</character>");
    for (body, limit) in [
        (numbered(1001, "<character id='c#' src='builtin:ada'/>"), "`c1000` is over the limit of 1000 characters"),
        (numbered(10_001, "<label id='l#'/>"), "limit of 10000 definitions"),
        (of_ada(numbered(2001, "<implicitPose id='p#' type='gaze'/>")), "limit of 2000 poses"),
        (of_ada(numbered(33, "<complexion id='c#' src='a.png'/>")), "limit of 32 complexions"),
        (format!("<repository id='r'>{}</repository>", numbered(101, "<path src='#'/>")), "limit of 100 paths"),
        (format!("<menu id='m'>{}</menu>", numbered(201, "<item>#</item>")), "limit of 200 items"),
        (format!("<label id='l' value='{}'/>", "x".repeat(2001)), "limit of 2000 characters"),
        (format!("<object id='o' src='{}'/>", "x".repeat(4097)), "limit of 4096 bytes"),
    ] {
        assert_refused(&mut client, &define(&body), limit);
    }
}

#[test]
fn definitions_add_up_until_they_are_replaced_or_undefined() {
    let daemon = Daemon::start(&Folder::new(), "");
    let mut client = daemon.connect();
    let target = |id: &str| format!("<target id='{id}' position='0 0 0'/>");
    client.send(&define(&numbered(9999, &target("t#")))).expect(["fetched d"]);
    client.send(&define(&(target("t0") + &target("T0")))).expect(["fetched d"]);
    assert_refused(&mut client, &define(&target("more")), "`more` is over the limit of 10000 definitions");
    assert_refused(&mut client, &define("<repository id='r'><path src='.'/></repository>"), "limit of 10000");
    client.send(&define(&format!("<undefine refId='t1'/>{}", target("more")))).expect(["fetched d"]);
}

#[test]
fn the_limits_of_files() {
    let folder = Folder::new();
    let sparse = |name, bytes| std::fs::File::create(folder.path(name)).unwrap().set_len(bytes).unwrap();
    sparse("huge.glb", (1 << 30) + 1);
    sparse("huge.toml", (16 << 20) + 1);
    folder.write("many.toml", numbered(2001, "[handShape.s#]\n")).png("wide.png", [16_385, 1], |_, _| [0; 4]);
    // Written to a pipe, a FLAC file does not state its length.
    let silence = "-f lavfi -i anullsrc=r=1000:cl=mono -t 3601";
    folder.ffmpeg(&format!("{silence} stated.flac")).ffmpeg(&format!("{silence} -seekable 0 unstated.flac"));
    folder.ffmpeg("-f lavfi -i color=red:16x16:0.01 -t 3700 long.mkv").panel("panel.gltf", "plain");
    let panel = String::from_utf8(folder.read("panel.gltf")).unwrap();
    folder.write("dense.gltf", panel.replacen(r#""count":6"#, r#""count":2000001"#, 1));
    folder.write("nan.gltf", panel.replace(r#"{"mesh":0}"#, r#"{"mesh":0,"scale":[1,NaN,1]}"#));

    let daemon = Daemon::start(&folder, "");
    let mut client = daemon.connect();
    let on_screen = |kind, src| format!("<object id='s' src='builtin:screen'/><{kind} id='m' src='{src}' refId='s'/>");
    let habit = |kind, src| format!("<character id='Ada'><liveliness {kind}='{src}'/></character>");
    // What lies within a file is for its owner to hear of, and a client learns only the kind of fault.
    for (body, kind, limit) in [
        ("<object id='o' src='huge.glb'/>".into(), "limit of 1024 MiB", "limit of 1024 MiB"),
        ("<object id='o' src='dense.gltf'/>".into(), "larger than a model", "more than 2000000 vertices"),
        ("<object id='o' src='nan.gltf'/>".into(), "log says more", r#"`nodes[0].scale[1]` in the model's JSON"#),
        (habit("gesticon", "huge.toml"), "limit of 16 MiB", "limit of 16 MiB"),
        (habit("scripts", "huge.toml"), "limit of 16 MiB", "limit of 16 MiB"),
        (habit("displayRules", "huge.toml"), "limit of 16 MiB", "limit of 16 MiB"),
        (habit("gesticon", "many.toml"), "over a limit", "limit of 2000 entries"),
        (on_screen("image", "wide.png"), "more pixels than", "16385 by 1 pixels are over the limit of 16384"),
        (on_screen("audio", "stated.flac"), "longer than a sound", "limit of 60 minutes"),
        (on_screen("audio", "unstated.flac"), "longer than a sound", "limit of 60 minutes"),
        (on_screen("video", "long.mkv"), "longer than a video", "limit of one hour"),
    ] {
        assert_refused(&mut client, &define(&body), kind);
        folder.run("check -", &define(&body)).fails(1, limit);
    }
    folder.run("check huge.glb", "").fails(1, "limit of 1024 MiB");
}

#[test]
fn every_number_of_pml_and_affectml_refuses_nan_infinity_and_the_absurd_by_name() {
    let samples =
        [include_str!("../../pml-schema/tests/schema/everything.xml"), include_str!("../../fuzz/seeds/affect.xml")];
    let (mut tried, mut wrong) = (0, Vec::new());
    for (xml, (at, _)) in samples.into_iter().flat_map(|xml| xml.match_indices("=\"").map(move |at| (xml, at))) {
        let (before, after) = xml.split_at(at + 2);
        let (name, first) = (before[..at].rsplit(' ').next().unwrap(), after.split([' ', '"']).next().unwrap());
        let element = before.rsplit('<').next().unwrap();
        let is_text = ["?xml", "item", "fact", "setValue", "label"].iter().any(|it| element.starts_with(it));
        if first.parse::<f64>().is_err() || is_text {
            continue;
        }
        for number in ["NaN", "-inf", "1e999", "1e30"] {
            let xml = format!("{before}{number}{}", &after[first.len()..]).replace(r#"onError="drop""#, "");
            let readings = pml_schema::read("t", xml.as_bytes());
            let mut errors = readings.iter().flat_map(|it| &it.diagnostics).filter(|it| it.is_error());
            if !errors.any(|it| it.message.contains(&format!("`{name}` is `{number}"))) {
                wrong.push(format!("{element}{number}"));
            }
        }
        tried += 1;
    }
    assert!(tried > 50 && wrong.is_empty(), "{tried} {wrong:#?}");
}

#[test]
fn a_target_is_read_as_a_position_is() {
    let daemon = Daemon::start(&Folder::new(), "");
    let mut client = daemon.connect();
    let gaze = |target: &str| {
        actions("d", "", "Ada", &format!("<animate><gesture refId='gaze' target='{target}'/></animate>"))
    };
    for (target, cause) in
        [("1 NaN 1", "is NaN"), ("1 inf 1", "is infinite"), ("1 1e9 1", "is outside"), ("1 2", "three")]
    {
        assert_refused(&mut client, &gaze(target), cause);
    }
    for target in ["0.5,1,-2", "0,5; 1; \u{2212}2"] {
        assert_eq!(pml_schema::read_point(target), Some(Ok([0.5, 1.0, -2.0])));
        daemon.connect().send(&gaze(target)).expect(["fetched d"]);
    }
}

#[test]
fn a_client_may_have_1000_documents_waiting_and_the_minds_1000_facts() {
    let daemon = Daemon::start(&Folder::new(), "");
    let mut client = daemon.connect();
    client.send(&numbered(1000, &actions("w#", "", "Ada", "<pause/>")));
    assert!((0..1000).all(|_| client.next().unwrap().summary.starts_with("fetched")));
    assert_refused(&mut client, &actions("d", "", "Ada", "<pause/>"), "limit of 1000 waiting documents");
    let facts = numbered(1001, "<fact refId='f#' value='1'/>");
    let [warning] = client.send(&format!("<message id='m'>{facts}</message>")).expect(["warning m"]);
    assert!(warning.text.contains("limit of 1000 facts is reached, so `f1000`"), "{warning:?}");
}

#[test]
fn what_is_said_of_a_faulty_document_is_small_however_large_that_is() {
    let (long, strays) = ("x".repeat(200_000), numbered(90, "a#='1' "));
    let heads = |count, attributes: &str| numbered(count, &format!("<head id='h#' {attributes}/>"));
    let folder = Folder::new();
    for (document, cause) in [
        (ada("d", &format!("<pause {strays}/>").repeat(500)), "and 44800 more"),
        (format!("<bml id='d' characterId='{long}'>{}</bml>", heads(500, "")), "limit of 256 characters"),
        (format!("<bml id='d'><head id='{long}' lexeme='NOD' {strays}/></bml>"), "limit of 256 characters"),
        (format!("<bml id='d'>{}</bml>", heads(3, &format!("lexeme='NOD' start='{long}'"))), "is dropped"),
        (format!("<bml id='d'>{}</bml>", numbered(50, &format!("<wait id='w#' duration='0' {strays}/>"))), "ignored"),
    ] {
        let said = folder.run("serve --headless --stdio", &document).succeeds().stdout;
        assert!(said.contains(cause) && said.len() < 80_000, "{cause}: {} bytes, {said:.500}", said.len());
    }
    let said = folder.run("check -", &format!("<GoalLibrary>{}</GoalLibrary>", "<Gaol/>\n".repeat(5000)));
    assert_eq!(said.stdout, "-: 200 errors, 0 warnings\n");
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
