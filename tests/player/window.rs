//! The real window, on an X server of the test's own.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use image::RgbaImage;

use crate::support::daemon::{Daemon, PATIENCE};
use crate::support::{Folder, Outcome, ada, difference, pause, player, repository};

/// So that the tests are silent, and the same with a sound card as without.
const NO_SOUND: [&str; 2] = ["--audio-device", "no such loudspeaker"];
const GREEN: [u8; 4] = [0, 255, 0, 255];

pub struct Xvfb {
    server: Child,
    pub display: String,
}

impl Xvfb {
    pub fn start() -> Self {
        let arguments = ["-displayfd", "1", "-screen", "0", "640x360x24", "-nolisten", "tcp", "-noreset"];
        let spawned = Command::new("Xvfb").args(arguments).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut server = spawned.expect("these tests need Xvfb, which scripts/test installs");
        let number = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { server, display: format!(":{number}") }
    }

    pub fn player(&self, arguments: &str) -> Command {
        let mut command = player();
        command.env("DISPLAY", &self.display).args(arguments.split(' ')).args(NO_SOUND);
        command
    }

    pub fn xdotool(&self, arguments: &str) {
        Outcome::of(Command::new("xdotool").env("DISPLAY", &self.display).args(arguments.split(' ')), "").succeeds();
    }

    pub fn drop_file(&self, path: &std::path::Path) {
        let mut search = Command::new("xdotool");
        let found = Outcome::of(search.env("DISPLAY", &self.display).args(["search", "--name", "pml-player"]), "");
        crate::support::dragging::drop_file(&self.display, found.stdout.trim().parse().unwrap(), path);
    }

    /// The first picture of the screen that passes `test`.
    #[track_caller]
    pub fn wait_for(&self, test: impl Fn(&RgbaImage) -> bool) -> RgbaImage {
        let since = Instant::now();
        loop {
            let grab =
                format!("-v error -f x11grab -draw_mouse 0 -i {} -frames:v 1 -f image2pipe -c:v png -", self.display);
            let png = Command::new("ffmpeg").args(grab.split(' ')).output().unwrap().stdout;
            let screen = image::load_from_memory(&png).unwrap().into_rgba8();
            if test(&screen) {
                return screen;
            }
            assert!(since.elapsed() < PATIENCE, "the screen never showed it");
            std::thread::sleep(Duration::from_millis(200));
        }
    }
}

impl Drop for Xvfb {
    fn drop(&mut self) {
        // SIGTERM, so that it removes its socket.
        Command::new("sh").arg("-c").arg(format!("kill {}", self.server.id())).status().ok();
        self.server.wait().ok();
    }
}

/// Whether something other than the green background is at this pixel, in a window that has been drawn.
fn is_covered(screen: &RgbaImage, x: u32, y: u32) -> bool {
    screen.get_pixel(2, 2).0 == GREEN && ![GREEN, [0, 0, 0, 255]].contains(&screen.get_pixel(x, y).0)
}

#[test]
fn the_python_client_makes_ada_speak_in_the_window() {
    let xvfb = Xvfb::start();
    let daemon = Daemon::of(&mut xvfb.player("serve --size 320x180 --background green"));
    xvfb.wait_for(|screen| screen.get_pixel(160, 110).0 == GREEN);

    let client = repository("examples/hello.py");
    assert!(std::fs::read_to_string(&client).unwrap().lines().count() <= 20);
    let outcome = Outcome::of(Command::new("python3").args([&client, "Fish & chips.", &daemon.port.to_string()]), "");
    assert_eq!(outcome.succeeds().stdout.split_whitespace().collect::<Vec<_>>(), ["fetched", "started", "finished"]);
    xvfb.wait_for(|screen| is_covered(screen, 160, 110));
    assert_eq!(daemon.terminate().matches("without sound").count(), 1, "it warns once");
}

#[test]
fn the_window_resizes_orbits_shows_its_overlay_and_quits() {
    let xvfb = Xvfb::start();
    let daemon = Daemon::of(&mut xvfb.player("serve --size 320x180 --background green --still --quality low"));
    daemon.connect().send(&ada("a", &pause(2000))).expect(["fetched a", "started a", "finished a"]);
    xvfb.xdotool("search --name pml-player windowsize 640 360 windowfocus");
    let front = xvfb.wait_for(|screen| screen.get_pixel(637, 2).0 == GREEN && is_covered(screen, 320, 220));

    xvfb.xdotool("mousemove 200 100 mousedown 1 mousemove 380 100 mouseup 1");
    xvfb.wait_for(|screen| difference(screen, &front) > 0.03);
    xvfb.xdotool("key r");
    xvfb.wait_for(|screen| difference(screen, &front) < 0.005);
    xvfb.xdotool("key F3");
    xvfb.wait_for(|screen| difference(screen, &front) > 0.01);
    xvfb.xdotool("key q");
    daemon.wait();
}

#[test]
fn hidpi_doubles_the_window_and_a_kiosk_fills_the_screen() {
    let xvfb = Xvfb::start();
    let mut dense = xvfb.player("serve --size 200x100 --background green");
    let daemon = Daemon::of(dense.env("WINIT_X11_SCALE_FACTOR", "2"));
    xvfb.wait_for(|screen| screen.get_pixel(399, 199).0 == GREEN && screen.get_pixel(401, 199).0 != GREEN);
    daemon.terminate();

    let daemon = Daemon::of(&mut xvfb.player("serve --size 200x100 --background green --kiosk"));
    xvfb.wait_for(|screen| screen.get_pixel(639, 359).0 == GREEN);
    xvfb.xdotool("search --name pml-player windowfocus key q");
    daemon.connect().send(&ada("a", &pause(1000))).expect(["fetched a", "started a", "finished a"]);
    daemon.terminate();
}

#[test]
fn the_first_client_ends_the_demo() {
    let xvfb = Xvfb::start();
    let daemon = Daemon::of(&mut xvfb.player("--size 320x180 --background green"));
    xvfb.wait_for(|screen| is_covered(screen, 160, 110));
    daemon.connect().ping();
    xvfb.wait_for(|screen| (0..320).all(|x| screen.get_pixel(x, 110).0 == GREEN));
    daemon.terminate();
}

#[test]
fn play_closes_its_window_at_the_end_and_strict_wants_sound() {
    let (xvfb, folder) = (Xvfb::start(), Folder::new());
    let mut play = xvfb.player("play - --size 160x90 --shot 100=a.png");
    let outcome = Outcome::of(play.current_dir(folder.path("")), &(ada("a", &pause(200)) + &ada("b", &pause(200))));
    let expected = ["fetched a", "started a", "finished a", "fetched b", "started b", "finished b"];
    assert_eq!(outcome.succeeds().summaries(), expected);
    assert_eq!(folder.picture("a.png").dimensions(), (160, 90));
    Outcome::of(&mut xvfb.player("say Hi --size 160x90 --strict"), "").fails(1, "no sound device");
}
