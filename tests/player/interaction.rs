//! A user at the real window: controls, clicks, panels, dropped files, and the quiz.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use image::RgbaImage;

use crate::support::daemon::{Client, Daemon};
use crate::support::{Folder, difference, repository};
use crate::window::Xvfb;

const GREEN: [u8; 4] = [0, 255, 0, 255];
const BUTTON: [u8; 4] = [39, 47, 66, 255];
const TRACK: [u8; 4] = [60, 72, 100, 255];
const CHOSEN: [u8; 4] = [255, 200, 100, 255];
const PANEL: [u8; 4] = [24, 26, 31, 255];
const SPEECH_BAR: [u8; 4] = [120, 176, 250, 255];
const MENU: &str =
    r#"<menu id="m"><item value="a">One</item><item value="b">Two</item><item>&lt;Três&gt;</item></menu>"#;

fn find(screen: &RgbaImage, colour: [u8; 4]) -> Vec<[u32; 2]> {
    screen.enumerate_pixels().filter(|(.., pixel)| pixel.0 == colour).map(|(x, y, _)| [x, y]).collect()
}

/// Waits for a patch of `colour`, and returns its place at these shares of its width and height, as xdotool takes it.
fn place(xvfb: &Xvfb, colour: [u8; 4], shares: [f32; 2]) -> String {
    let screen = xvfb.wait_for(|screen| find(screen, colour).len() > 150);
    let is_in_patch = |&[x, y]: &[u32; 2]| (0..8).all(|step| screen.get_pixel(x.saturating_sub(step), y).0 == colour);
    let pixels: Vec<_> = find(&screen, colour).into_iter().filter(is_in_patch).collect();
    let [x, y] = [0, 1].map(|axis| {
        let along = || pixels.iter().map(|pixel| pixel[axis] as f32);
        let (low, high) = (along().fold(f32::MAX, f32::min), along().fold(0.0, f32::max));
        (low + (high - low) * shares[axis]).round()
    });
    format!("{x} {y}")
}

fn serve(xvfb: &Xvfb, options: &str) -> (Daemon, Client) {
    // Automatic quality would change the picture on a busy machine.
    let command = format!("serve --size 640x360 --fps 20 --quality low --background green --still{options}");
    let daemon = Daemon::of(&mut xvfb.player(&command));
    xvfb.xdotool("search --name pml-player windowfocus");
    let client = daemon.connect();
    (daemon, client)
}

fn define(client: &mut Client, elements: &str) {
    client.send(&format!(r#"<definitions id="d">{elements}</definitions>"#)).expect(["fetched d"]);
}

#[test]
fn controls_report_to_every_client_by_mouse_and_by_keyboard() {
    let xvfb = Xvfb::start();
    let (daemon, mut client) = serve(&xvfb, "");
    let mut bystander = daemon.connect();
    bystander.ping();
    define(&mut client, MENU);
    xvfb.xdotool(&format!("mousemove {} click 1 mousemove 5 5", place(&xvfb, BUTTON, [0.5, 0.5])));
    client.expect(["fact m=b"]);
    bystander.expect(["fact m=b"]);
    xvfb.wait_for(|screen| find(screen, CHOSEN).len() > 1000);
    xvfb.xdotool("key 1 Down Down Down Return Tab space");
    client.expect(["fact m=a", "fact m=<Três>", "fact m=a"]);

    define(&mut client, r#"<undefine refId="m"/><slider id="s" min="0" max="10" step="2.5"/>"#);
    xvfb.wait_for(|screen| find(screen, BUTTON).len() < 50);
    xvfb.xdotool(&format!("mousemove {} click 1", place(&xvfb, TRACK, [0.45, 0.5])));
    client.expect(["fact s=5"]);
    xvfb.xdotool("key Right Left Left End");
    client.expect(["fact s=7.5", "fact s=5", "fact s=2.5", "fact s=10"]);

    define(&mut client, r#"<undefine refId="s"/><textInput id="t"/>"#);
    place(&xvfb, BUTTON, [0.5, 0.5]);
    xvfb.xdotool("key Return q a t less ampersand quotedbl x BackSpace Return 4 2 Return");
    client.expect(["fact t=qat<&\"", "fact t=42"]);
    client.ping();
    daemon.terminate();
}

#[test]
fn the_characters_are_told_of_typing_and_of_what_is_sent() {
    let (xvfb, folder) = (Xvfb::start(), Folder::new());
    let journal = folder.path("journal.jsonl");
    let (daemon, mut client) = serve(&xvfb, &format!(" --journal {}", journal.display()));
    define(&mut client, r#"<textInput id="t"/>"#);
    place(&xvfb, BUTTON, [0.5, 0.5]);
    xvfb.xdotool("key Return a Return");
    client.expect(["fact t=a"]);
    daemon.terminate();
    let noted = std::fs::read_to_string(journal).unwrap();
    let [typing, asked] = ["typing", "asked"].map(|value| noted.find(&format!(r#"[["user","{value}"]]"#)));
    assert!(typing.is_some() && typing < asked, "{noted}");
}

#[test]
fn a_click_selects_the_nearest_thing_and_a_drag_or_a_click_on_a_control_does_not() {
    let xvfb = Xvfb::start();
    let (daemon, mut client) = serve(&xvfb, "");
    let scene = r#"<character id="Ada"/><object id="Wall" src="builtin:screen" position="0 1.2 -1"/>
                   <camera id="c" position="0 1.2 4" lookAt="0 1.2 0" fov="25"/>
                   <label id="l" place="center" value="In front"/>"#;
    define(&mut client, scene);
    xvfb.wait_for(|screen| screen.get_pixel(2, 2).0 == GREEN && screen.get_pixel(440, 180).0 != GREEN);
    xvfb.xdotool(
        "mousemove 20 20 click 1 mousemove 320 165 click 1 mousemove 320 220 click 1 mousemove 440 180 click 1",
    );
    client.expect(["fact selection=Ada", "fact selection=Wall"]);
    xvfb.xdotool("mousemove 440 180 mousedown 1 mousemove 420 180 mouseup 1 key q");
    assert!(client.next().is_none());
    daemon.wait();
}

#[test]
fn the_timeline_shows_a_speech_and_makes_room_for_itself() {
    let xvfb = Xvfb::start();
    let (daemon, mut client) = serve(&xvfb, "");
    xvfb.wait_for(|screen| screen.get_pixel(320, 357).0 == GREEN);
    xvfb.xdotool("key F1");
    let empty = xvfb.wait_for(|screen| screen.get_pixel(3, 357).0 == PANEL && screen.get_pixel(3, 3).0 == GREEN);
    assert!(find(&empty, SPEECH_BAR).is_empty());
    client.send(&crate::support::ada("a", &crate::support::speak(&"One more word. ".repeat(20))));
    xvfb.wait_for(|screen| find(screen, SPEECH_BAR).len() > 300 && screen.get_pixel(320, 70).0 != GREEN);
    xvfb.xdotool("key t");
    xvfb.wait_for(|screen| screen.get_pixel(3, 357).0 == GREEN);
    daemon.terminate();
}

#[test]
fn panels_and_controls_survive_any_size_of_window() {
    let xvfb = Xvfb::start();
    let daemon = Daemon::of(&mut xvfb.player("serve --size 300x200 --fps 10 --timeline --monitor"));
    let mut client = daemon.connect();
    define(&mut client, &format!(r#"<character id="Ada"/>{MENU}<slider id="s"/><textInput id="t"/>"#));
    for size in ["700 500", "480 270", "60 40", "1 1", "640 360"] {
        xvfb.xdotool(&format!("search --name pml-player windowsize {size} sleep 0.7"));
    }
    xvfb.xdotool("search --name pml-player windowfocus key F1 F2");
    xvfb.wait_for(|screen| find(screen, BUTTON).len() > 3000 && screen.get_pixel(637, 357).0 != PANEL);
    client.ping();
    daemon.terminate();
}

#[test]
fn a_dropped_file_plays_and_a_bad_one_says_why() {
    let (xvfb, folder) = (Xvfb::start(), Folder::new());
    folder
        .write("my menu.xml", format!("<definitions>{MENU}</definitions>"))
        .write("bad.xml", "<actions><x/></actions>");
    let (daemon, mut client) = serve(&xvfb, "");
    let blank = xvfb.wait_for(|screen| screen.get_pixel(320, 357).0 == GREEN);
    xvfb.drop_file(&folder.path("my menu.xml"));
    place(&xvfb, BUTTON, [0.5, 0.5]);
    define(&mut client, r#"<undefine refId="m"/>"#);
    xvfb.wait_for(|screen| difference(screen, &blank) == 0.0);
    xvfb.drop_file(&folder.write("take.bvh", crate::support::takes::Style::PLAIN.bvh()).path("take.bvh"));
    xvfb.wait_for(|screen| screen.get_pixel(320, 180).0 != GREEN);
    xvfb.drop_file(&folder.path("bad.xml"));
    xvfb.wait_for(|screen| find(screen, [255, 128, 116, 255]).len() > 100);
    folder.write("guest.vrm", crate::support::glb::Glb::vrm1().bytes());
    xvfb.drop_file(&folder.path("guest.vrm"));
    xvfb.wait_for(|screen| screen.get_pixel(320, 220).0 != GREEN && find(screen, [255, 128, 116, 255]).len() < 100);
    client.ping();
    assert!(daemon.terminate().contains("bad.xml:1:"));
}

#[test]
fn a_dropped_bml_block_plays() {
    let (xvfb, folder) = (Xvfb::start(), Folder::new());
    folder.write("nod.xml", r#"<bml id="b"><head id="h" lexeme="NOD"/></bml>"#);
    let (daemon, _client) = serve(&xvfb, "");
    let blank = xvfb.wait_for(|screen| screen.get_pixel(320, 357).0 == GREEN);
    xvfb.drop_file(&folder.path("nod.xml"));
    xvfb.wait_for(|screen| difference(screen, &blank) > 0.05);
    daemon.terminate();
}

#[test]
fn a_kiosk_has_controls_but_no_panels_orbit_or_dropping() {
    let (xvfb, folder) = (Xvfb::start(), Folder::new());
    folder.write("clear.xml", r#"<definitions><undefine refId="m"/></definitions>"#);
    let (daemon, mut client) = serve(&xvfb, " --kiosk");
    define(&mut client, &format!(r#"<object id="Chair" src="builtin:chair"/>{MENU}"#));
    let middle = place(&xvfb, BUTTON, [0.5, 0.5]);
    let stage = |screen: &RgbaImage| image::imageops::crop_imm(screen, 0, 0, 440, 360).to_image();
    // The chair may appear after the menu.
    let before = xvfb.wait_for(|screen| stage(screen).pixels().filter(|pixel| pixel.0 != GREEN).count() > 2000);
    xvfb.drop_file(&folder.path("clear.xml"));
    xvfb.xdotool("key F1 F2 F3 q mousemove 20 20 mousedown 1 mousemove 200 60 mouseup 1 click 4");
    xvfb.xdotool(&format!("mousemove {middle} click 1"));
    client.expect(["fact m=b"]);
    let after = xvfb.wait_for(|screen| find(screen, CHOSEN).len() > 1000);
    assert!(difference(&stage(&before), &stage(&after)) < 0.001);
    daemon.terminate();
}

#[test]
fn the_quiz_engine_hears_a_clicked_guess_and_answers() {
    let xvfb = Xvfb::start();
    let mut player = xvfb.player("serve --size 640x360 --fps 5 --background green");
    let daemon = Daemon::of(player.arg(repository("examples/quiz/stage.xml")));
    let mut engine = crate::support::python();
    engine.args([repository("examples/quiz/engine.py"), daemon.port.to_string()]);
    let mut engine = engine.stdout(Stdio::piped()).spawn().unwrap();
    let mut dialogue = BufReader::new(engine.stdout.take().unwrap()).lines().map(Result::unwrap);

    assert!(dialogue.any(|line| line.contains("what is your guess")), "the engine has ended");
    xvfb.wait_for(|screen| find(screen, BUTTON).len() > 3000);
    xvfb.xdotool(&format!("mousemove {} click 1", place(&xvfb, BUTTON, [0.5, 0.15])));
    assert_eq!(dialogue.next().unwrap(), "fact guess = goal");
    assert_eq!(dialogue.next().unwrap(), "Ada: So you side with Ben.");
    // The engine sends this line only once the player has finished the last.
    assert!(dialogue.next().unwrap().starts_with("Mei: With Ben?"));
    engine.kill().and_then(|()| engine.wait()).unwrap();
    daemon.terminate();
}
