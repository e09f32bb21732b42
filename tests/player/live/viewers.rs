//! Clients that watch and listen.

use std::io::{BufRead, Read};

use image::RgbaImage;
use tungstenite::Message;

use crate::support::chunks::{OPEN_SOUND, encoded, last, peak, roughness, tone};
use crate::support::daemon::{Client, Daemon};
use crate::support::{Folder, Outcome, Reply, ada, command, define, player, speak};

const SMALL: &str = "--size 96x54 --quality low --background green --still";

struct Packet {
    /// Its kind and its format.
    kind: [u8; 2],
    time_ms: f64,
    /// The size, or the rate and the channels.
    shape: [u32; 2],
    payload: Vec<u8>,
}

enum Received {
    Reply(Reply),
    Packet(Packet),
}

fn read(input: &mut impl BufRead) -> Option<Received> {
    if *input.fill_buf().unwrap().first()? != 0 {
        return Some(Received::Reply(Reply::parse(&input.lines().next()?.unwrap())));
    }
    let mut header = [0; 24];
    input.read_exact(&mut header).unwrap();
    let number = |at: usize| u32::from_le_bytes(header[at..at + 4].try_into().unwrap());
    let mut payload = vec![0; number(4) as usize];
    input.read_exact(&mut payload).unwrap();
    let time_ms = f64::from_le_bytes(header[8..16].try_into().unwrap());
    Some(Received::Packet(Packet { kind: [header[1], header[2]], time_ms, shape: [number(16), number(20)], payload }))
}

fn receive(client: &mut Client) -> Received {
    match client {
        Client::Tcp(reader) => read(reader).unwrap(),
        Client::Web(websocket) => match websocket.read().unwrap() {
            Message::Binary(bytes) => read(&mut &bytes[..]).unwrap(),
            text => Received::Reply(Reply::parse(text.to_text().unwrap())),
        },
    }
}

fn packet(client: &mut Client) -> Packet {
    loop {
        match receive(client) {
            Received::Packet(packet) => return packet,
            Received::Reply(reply) => assert!(!reply.summary.starts_with("failed"), "{reply:?}"),
        }
    }
}

fn watch(attributes: &str) -> String {
    format!(r#"<message id="w"><command type="watch" {attributes}/></message>"#)
}

fn snapshot(client: &mut Client, attributes: &str) -> RgbaImage {
    let packet = packet(client.send(&watch(&format!(r#"picture="png" count="1" {attributes}"#))));
    image::load_from_memory(&packet.payload).unwrap().into_rgba8()
}

fn samples(packet: &Packet) -> impl Iterator<Item = f32> {
    packet.payload.as_chunks().0.iter().map(|bytes| f32::from(i16::from_le_bytes(*bytes)) / 32768.0)
}

fn is_green(pixel: &[u8]) -> bool {
    pixel[..3] == [0, 255, 0]
}

#[test]
fn pictures_come_at_the_size_and_rate_asked_for_on_both_carriers() {
    let folder = Folder::new();
    folder.write("a.xml", define(r#"<character id="Ada"/>"#));
    let daemon = Daemon::start(&folder, &format!("a.xml {SMALL}"));
    for mut client in [daemon.connect(), daemon.websocket(None).unwrap()] {
        client.send(&watch(r#"picture="rgb" width="50" height="50" fps="7""#));
        let pictures: Vec<_> = (0..5).map(|_| packet(&mut client)).collect();
        assert!(pictures.is_sorted_by(|a, b| a.time_ms < b.time_ms));
        for it in &pictures[1..] {
            assert_eq!((it.kind, it.shape, it.payload.len()), ([1, 1], [50, 50], 7500));
            assert!(is_green(&it.payload) && !is_green(&it.payload[3 * (50 * 30 + 25)..]));
        }
        let is_on_a_frame = |it: &&Packet| ((it.time_ms * 0.007).round() - it.time_ms * 0.007).abs() < 1e-6;
        assert!(pictures.iter().filter(is_on_a_frame).count() >= 2);
    }
}

#[test]
fn streamed_sound_comes_back_whole_at_its_time_and_after_its_replies() {
    let daemon = Daemon::start(&Folder::new(), "");
    let mut client = daemon.connect();
    client.send(&command(r#"type="hello" subscribe="actions""#)).send(&watch(r#"sound="pcm16" channels="1""#));
    client.send(&ada("d", OPEN_SOUND)).send(&last(&encoded(&tone(500))));
    let (mut heard, mut start_ms, mut finished_ms) = (Vec::new(), None, None);
    let mut reached_ms = 0.0;
    while finished_ms.is_none_or(|end_ms| reached_ms < end_ms + 50.0) {
        match receive(&mut client) {
            Received::Packet(packet) => {
                let start_ms = *start_ms.get_or_insert(packet.time_ms);
                assert!((packet.time_ms - start_ms - heard.len() as f64 / 48.0).abs() < 1e-6, "a gap");
                heard.extend(samples(&packet));
                reached_ms = start_ms + heard.len() as f64 / 48.0;
            }
            Received::Reply(reply) if reply.summary == "finished d" => {
                assert!(reached_ms <= reply.time_ms as f64 + 1.0);
                finished_ms = Some(reply.time_ms as f64);
            }
            Received::Reply(_) => {}
        }
    }
    let is_loud = |sample: &f32| sample.abs() > 0.1;
    let [first, last] = [heard.iter().position(is_loud), heard.iter().rposition(is_loud)].map(Option::unwrap);
    assert!((last - first).abs_diff(24_000) < 100, "{first} to {last}");
    assert!(roughness(&heard[first + 200..last - 200]) < 0.005);
    assert!((start_ms.unwrap() + last as f64 / 48.0 - finished_ms.unwrap()).abs() < 3.0);
}

#[test]
fn a_listener_joins_a_speech_under_way_and_hears_it_stop() {
    let daemon = Daemon::start(&Folder::new(), "");
    let mut client = daemon.connect();
    client.send(&ada("d", &speak(&"On and on. ".repeat(200)))).expect(["fetched d", "started d"]);
    client.send(&watch(r#"sound="pcm16" rate="16000""#));
    while peak(&samples(&packet(&mut client)).collect::<Vec<_>>()) < 0.05 {}
    client.send(&command(r#"type="stop""#));
    let stopped_ms = loop {
        if let Received::Reply(reply) = receive(&mut client) {
            break reply.time_ms as f64;
        }
    };
    let later = std::iter::repeat_with(|| packet(&mut client)).skip_while(|it| it.time_ms < stopped_ms + 64.0);
    assert!(later.take(30).all(|it| it.shape == [16_000, 2] && samples(&it).all(|sample| sample == 0.0)));
}

#[test]
fn a_viewer_that_stops_reading_misses_pictures_and_no_sound_while_others_go_on() {
    let daemon = Daemon::start(&Folder::new(), SMALL);
    let (mut slow, mut other) = (daemon.connect(), daemon.websocket(None).unwrap());
    // Three seconds of these are far more than a socket's buffers hold.
    let request = watch(r#"picture="rgba" width="1024" height="512" fps="20" sound="pcm16""#);
    let mut packets = vec![packet(slow.send(&request))];
    other.send(&request);
    let mut pictures = std::iter::repeat_with(|| packet(&mut other)).filter(|it| it.kind[0] == 1);
    let until_ms = pictures.nth(19).unwrap().time_ms;
    while packets.last().is_some_and(|it| it.time_ms < until_ms) {
        packets.push(packet(&mut slow));
    }
    let (pictures, sound): (Vec<_>, Vec<_>) = packets.iter().partition(|it| it.kind[0] == 1);
    assert!(pictures.len() < 12, "{}", pictures.len());
    assert!(
        sound.windows(2).all(|it| (it[0].time_ms + it[0].payload.len() as f64 / 192.0 - it[1].time_ms).abs() < 1e-6)
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_player_with_a_transparent_window_has_viewers_too() {
    use x11rb::protocol::xproto::{ConnectionExt, ImageFormat};

    let xvfb = crate::window::Xvfb::start();
    let daemon = Daemon::of(&mut xvfb.player("serve --size 96x54 --fps 10 --quality low --background transparent"));
    let mut client = daemon.connect();
    client.send(&watch(r#"sound="pcm16""#)).send(&ada("d", &speak("Hello there.")));
    while peak(&samples(&packet(&mut client)).collect::<Vec<_>>()) < 0.05 {}
    let picture = snapshot(&mut daemon.connect(), r#"overlay="none" width="40" height="40""#);
    assert_eq!([picture[(0, 0)][3], picture[(20, 25)][3]], [0, 255]);

    // Her blouse is teal, and a face is redder than it is blue.
    xvfb.wait_for(|screen| screen[(48, 33)][1] > 40 && screen[(48, 13)][0] > screen[(48, 13)][2]);
    let (x11, screen) = x11rb::connect(Some(&xvfb.display)).unwrap();
    let root = x11rb::connection::Connection::setup(&x11).roots[screen].root;
    let alphas = |window| {
        let image = x11.get_image(ImageFormat::Z_PIXMAP, window, 0, 0, 96, 54, !0).unwrap().reply().ok()?;
        Some((image.depth, image.data[3], image.data[4 * (96 * 33 + 48) + 3]))
    };
    let windows = x11.query_tree(root).unwrap().reply().unwrap().children;
    assert_eq!(windows.into_iter().find_map(alphas), Some((32, 0, 255)));
}

#[test]
fn watching_does_not_end_the_demo() {
    let daemon = Daemon::of(player().args(["--headless", "--size", "96x54"]));
    let mut viewer = daemon.connect();
    viewer.send(r#"<message><command type="hello"/><command type="watch" overlay="data"/></message>"#);
    viewer.send(r#"<message><fact refId="user" value="typing"/></message>"#);
    let cast = |packet: Packet| {
        let data: serde_json::Value = serde_json::from_slice(&packet.payload).unwrap();
        data["characters"].as_array().unwrap().len()
    };
    assert!((0..3).all(|_| cast(packet(&mut viewer)) > 0));
    viewer.send(&define(""));
    while cast(packet(&mut viewer)) > 0 {}
}

#[test]
fn each_shape_of_picture_frames_the_whole_cast_and_a_click_finds_them() {
    let folder = Folder::new();
    folder
        .write("a.xml", define(r#"<character id="Ada" position="-0.8 0 0"/><character id="Ben" position="0.8 0 0"/>"#));
    let daemon = Daemon::start(&folder, &format!("a.xml {SMALL}"));
    let mut client = daemon.connect();
    let tall = snapshot(&mut client, r#"width="90" height="160""#);
    let covered = |x: u32| (0..160).filter(|&y| tall[(x, y)][1] < 200).collect::<Vec<_>>();
    assert!([0, 45, 89].iter().all(|&x| covered(x).is_empty()));
    let x = (45..90).max_by_key(|&x| covered(x).len()).unwrap();
    let (x, y) = ((x as f32 + 0.5) / 90.0, covered(x)[covered(x).len() / 3] as f32 / 160.0);
    client.send(&command(&format!(r#"type="click" x="{x}" y="{y}""#))).expect(["fact selection=Ben"]);
}

#[test]
fn what_a_viewer_enters_reaches_every_client() {
    let folder = Folder::new();
    folder.write("a.xml", define(r#"<menu id="m"><item value="a">A</item></menu>"#));
    let daemon = Daemon::start(&folder, &format!("a.xml {SMALL}"));
    let (mut viewer, mut engine) = (daemon.connect(), daemon.connect());
    engine.ping();
    let [drawn, bare] = ["drawn", "none"].map(|it| snapshot(&mut viewer, &format!(r#"overlay="{it}""#)));
    assert!(bare.pixels().all(|it| is_green(&it.0)) && drawn != bare);
    viewer.send(r#"<message id="e"><command type="enter" refId="m" value="b"/></message>"#).expect(["failed e"]);
    viewer.send(&command(r#"type="enter" refId="m" value="a""#));
    engine.expect(["fact m=a"]);
    let data = packet(viewer.send(&watch(r#"overlay="data""#)));
    assert_eq!(serde_json::from_slice::<serde_json::Value>(&data.payload).unwrap()["controls"][0]["value"], "a");
}

#[test]
fn a_picture_that_was_asked_for_comes_after_the_input_has_ended() {
    let daemon = Daemon::start(&Folder::new(), SMALL);
    let (request, mut bytes) = (watch(r#"picture="jpeg" count="1""#), Vec::new());
    let mut client = daemon.connect();
    let Client::Tcp(reader) = client.send(&request).half_close() else { unreachable!() };
    reader.read_to_end(&mut bytes).unwrap();
    assert_eq!(image::load_from_memory(&bytes[24..]).unwrap().width(), 96);

    let outcome = Outcome::of(player().args(["serve", "--headless", "--stdio"]).args(SMALL.split(' ')), &request);
    assert!(outcome.succeeds().stdout.contains("JFIF"));
}

#[test]
fn requests_that_cannot_be_met_fail_and_the_player_goes_on() {
    let mut command = player();
    command.args(["serve", "--headless", "--memory-limit", "200MB"]).env("WGPU_BACKEND", "dx12,metal");
    let daemon = Daemon::of(&mut command);
    let mut client = daemon.connect();
    let no_adapter = cfg!(target_os = "linux").then_some((r#"picture="rgb""#, "cannot draw"));
    let bad = [
        (r#"picture="gif""#, "jpeg"),
        (r#"picture="rgb" width="9000""#, "outside 16 to 4096"),
        (r#"width="90""#, "needs `picture`"),
        (r#"picture="rgb" width="4096" height="4096""#, "memory limit"),
    ];
    for (attributes, cause) in bad.into_iter().chain(no_adapter) {
        let [failed] = client.send(&watch(attributes)).expect(["failed w"]);
        assert!(failed.text.contains(cause), "{failed:?}");
    }
    client.ping();
}
