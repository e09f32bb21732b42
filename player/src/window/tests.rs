//! Takes the graphics device from under the real window and then ends it from outside, on an X server of the test's own.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::{Arc, Weak};

use clap::Parser;
use crossbeam_channel::{Receiver, TryRecvError};
use pml_engines::files::Files;
use winit::platform::x11::EventLoopBuilderExtX11;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConnectionExt, ImageFormat};

use super::*;

/// Set for the copy of the test that has the display: a process can have only one event loop, and one `DISPLAY`.
const IS_INNER: &str = "PML_TEST_HAS_DISPLAY";

struct Saboteur<'a> {
    app: App<'a>,
    orders: Receiver<()>,
    /// It lives as long as anything holds the device that has been taken.
    taken: Weak<()>,
}

impl Saboteur<'_> {
    /// While the window is without graphics, it must not hold the old device.
    fn expect_release(&self) {
        let since = Instant::now();
        // The thread of the uploads ends in its own time.
        while self.app.display.as_ref().is_some_and(|it| it.graphics.is_none()) && self.taken.strong_count() > 0 {
            assert!(since.elapsed() < Duration::from_secs(60), "the lost device is still held");
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}

impl ApplicationHandler for Saboteur<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.app.resumed(event_loop);
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        self.app.window_event(event_loop, id, event);
        self.expect_release();
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let order = self.orders.try_recv();
        if order == Err(TryRecvError::Disconnected) {
            // As on Cmd-Q in macOS, `exiting` comes unasked, and nothing after it completes the files.
            self.app.exiting(event_loop);
            return event_loop.exit();
        }
        let graphics = self.app.display.as_ref().and_then(|display| display.graphics.as_ref());
        if let Some(graphics) = graphics
            && order.is_ok()
        {
            let (device, token) = (&graphics.screen.gpu().device, Arc::new(()));
            self.taken = Arc::downgrade(&token);
            device.on_uncaptured_error(Arc::new(move |_| drop(Arc::clone(&token))));
            device.destroy();
        }
        self.app.about_to_wait(event_loop);
        self.expect_release();
    }

    fn exiting(&mut self, event_loop: &ActiveEventLoop) {
        self.app.exiting(event_loop);
    }
}

#[test]
fn the_window_outlasts_its_device_and_completes_its_files_when_the_system_ends_it() {
    if std::env::var_os(IS_INNER).is_some() {
        return lose_the_device();
    }
    let arguments = ["-displayfd", "1", "-screen", "0", "160x90x24", "-nolisten", "tcp", "-terminate"];
    let mut server = Command::new("Xvfb").args(arguments).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let number = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let mut inner = Command::new(std::env::current_exe().unwrap());
    inner
        .args(["--nocapture", "the_window_outlasts_its_device_and_completes_its_files_when_the_system_ends_it"])
        .env_remove("PML_LOG");
    let output = inner.env(IS_INNER, "1").env("DISPLAY", format!(":{number}")).output().unwrap();
    Command::new("sh").arg("-c").arg(format!("kill {}", server.id())).output().unwrap();
    server.wait().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && stderr.contains("opening the graphics again"), "{stderr}");
}

fn lose_the_device() {
    pml_console::start_log(false);
    let arguments = "pml-player --size 160x90 --fps 10 --background green --audio-device none-such --voices none";
    let folder = tempfile::tempdir().unwrap();
    let recording = folder.path().join("a.wav");
    std::fs::write(&recording, "").unwrap();
    let options =
        crate::commands::Cli::parse_from(arguments.split(' ').chain(["--record", recording.to_str().unwrap()])).stage;
    crate::capture::Capture::claim_outputs(&options).unwrap();
    let scheduler = pml_runtime::Scheduler::new(options.encoder().unwrap(), Default::default());
    let hub = scheduler.hub().clone();
    let (order, orders) = crossbeam_channel::bounded(0);
    let visitor = std::thread::spawn(move || {
        wait_until_middle_is_green(true);
        order.send(()).unwrap();
        for entry in Files::default().read_text("test", r#"<definitions><character id="Ada"/></definitions>"#) {
            assert!(pml_runtime::Client::connect(&hub).submit(entry.reading, &entry.origin).is_empty());
        }
        wait_until_middle_is_green(false);
    });
    let event_loop = EventLoop::builder().with_x11().with_any_thread(true).build().unwrap();
    let capture = crate::capture::Capture::new(&options, None, true).unwrap();
    let mut player = Player::new(scheduler, None, capture, &options, true);
    let mut saboteur =
        Saboteur { app: App::new(&mut player, Monitors::default(), &options, None), orders, taken: Weak::new() };
    event_loop.run_app(&mut saboteur).unwrap();
    saboteur.app.outcome.unwrap();
    assert!(hound::WavReader::open(recording).unwrap().duration() > 0, "the recording was completed on the way out");
    visitor.join().unwrap();
}

/// In a window whose corner is green.
fn wait_until_middle_is_green(wanted: bool) {
    let ((connection, screen), since) = (x11rb::connect(None).unwrap(), Instant::now());
    let root = connection.setup().roots[screen].root;
    loop {
        let picture = connection.get_image(ImageFormat::Z_PIXMAP, root, 0, 0, 160, 90, !0).unwrap().reply().unwrap();
        let is_green = |x: usize, y: usize| picture.data[4 * (160 * y + x)..][..3] == [0, 255, 0];
        if is_green(2, 2) && is_green(80, 55) == wanted {
            return;
        }
        assert!(since.elapsed() < Duration::from_secs(120), "the screen never showed it");
        std::thread::sleep(Duration::from_millis(100));
    }
}
