//! The real way out, through ALSA to a PulseAudio server of the test's own, whose only sink plays into nothing.
#![cfg(target_os = "linux")]

use std::io::Read;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::support::chunks::{OPEN_SOUND, encoded, last, peak, roughness, tone};
use crate::support::daemon::{Daemon, PATIENCE};
use crate::support::{Folder, ada, command, player, speak};
use crate::window::Xvfb;

/// A server, and a recorder of what its sink plays.
struct NullSink {
    server: Child,
    recorder: Option<Child>,
}

/// Keeps a program away from the sound server, the buses and the settings of whoever runs the tests.
fn confine<'a>(command: &'a mut Command, folder: &Folder) -> &'a mut Command {
    for name in ["HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "PULSE_RUNTIME_PATH", "PULSE_STATE_PATH"] {
        command.env(name, folder.path(""));
    }
    for name in ["DBUS_SESSION_BUS_ADDRESS", "DBUS_SYSTEM_BUS_ADDRESS"] {
        command.env(name, format!("unix:path={}", folder.path("no bus").display()).replace(' ', "-"));
    }
    folder.write("asound.conf", "pcm.default { type pulse }").write("client.conf", "autospawn = no");
    command.env("ALSA_CONFIG_PATH", folder.path("asound.conf")).env("PULSE_CLIENTCONFIG", folder.path("client.conf"));
    command.env("PULSE_SERVER", format!("unix:{}", folder.path("socket").display())).env_remove("PULSE_SINK")
}

impl NullSink {
    fn start(folder: &Folder) -> NullSink {
        let mut server = Command::new("pulseaudio");
        confine(&mut server, folder).env_remove("DISPLAY").stderr(Stdio::null());
        server.args(
            "-n --daemonize=no --exit-idle-time=-1 --use-pid-file=no --realtime=no --high-priority=no --disable-shm"
                .split(' '),
        );
        server.args(["-L", "module-null-sink sink_name=nothing rate=48000 norewinds=1", "-L"]);
        server.arg(format!("module-native-protocol-unix auth-anonymous=1 socket={}", folder.path("socket").display()));
        let server = server.spawn().expect("this test needs PulseAudio, which scripts/test installs");
        let (mut sink, since) = (NullSink { server, recorder: None }, Instant::now());
        while !confine(&mut Command::new("pactl"), folder).arg("info").output().unwrap().status.success() {
            assert!(
                since.elapsed() < PATIENCE && sink.server.try_wait().unwrap().is_none(),
                "PulseAudio did not start"
            );
            std::thread::sleep(Duration::from_millis(50));
        }
        let mut recorder = Command::new("parec");
        recorder
            .args("--device=nothing.monitor --format=float32le --rate=48000 --channels=1 --latency-msec=20".split(' '));
        sink.recorder =
            Some(confine(&mut recorder, folder).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
        sink
    }

    /// Listens until a quarter of a second passes `test`.
    #[track_caller]
    fn wait_for(&mut self, test: impl Fn(&[f32]) -> bool) {
        let (out, since) = (self.recorder.as_mut().unwrap().stdout.as_mut().unwrap(), Instant::now());
        loop {
            let mut bytes = vec![0; 250 * 48 * 4];
            out.read_exact(&mut bytes).unwrap();
            if test(&bytes.as_chunks().0.iter().map(|&sample| f32::from_le_bytes(sample)).collect::<Vec<_>>()) {
                return;
            }
            assert!(since.elapsed() < PATIENCE, "the sink never played it");
        }
    }
}

impl Drop for NullSink {
    fn drop(&mut self) {
        for child in [&mut self.server].into_iter().chain(&mut self.recorder) {
            child.kill().and_then(|()| child.wait()).ok();
        }
    }
}

#[test]
fn speech_reaches_the_sink_and_outlives_it() {
    let (folder, xvfb) = (Folder::new(), Xvfb::start());
    let mut sink = NullSink::start(&folder);
    let arguments = "serve --size 64x36 --fps 5 --quality low".split(' ');
    let daemon = Daemon::of(confine(&mut player(), &folder).env("DISPLAY", &xvfb.display).args(arguments));
    let mut client = daemon.connect();
    let stop = command(r#"type="stop""#);

    client.send(&(ada("d", OPEN_SOUND) + &last(&encoded(&tone(60_000))))).expect(["fetched d", "started d"]);
    sink.wait_for(|heard| heard.chunks(480).all(|part| (0.2..0.8).contains(&peak(part))) && roughness(heard) < 2e-3);
    client.send(&stop).expect(["stopped d"]);
    sink.wait_for(|heard| peak(heard) == 0.0);

    let text = "This sentence is only one of very many. ".repeat(60);
    client.send(&ada("long", &speak(&text))).expect(["fetched long", "started long"]);
    sink.wait_for(|heard| peak(heard) > 0.1);
    drop(sink);
    let ben = crate::support::actions(
        "unheard",
        r#"start="true""#,
        "Ben",
        &speak("Can anybody hear me now? I doubt it very much."),
    );
    client.send(&ben).expect(["fetched unheard", "started unheard", "finished unheard"]);

    // The same speech is heard again once the device is back.
    let mut sink = NullSink::start(&folder);
    sink.wait_for(|heard| peak(heard) > 0.1);
    let [stopped] = client.send(&stop).expect(["stopped long"]);
    assert!(stopped.text.len() > 40 && text.starts_with(&stopped.text));
    let log = daemon.terminate();
    assert!(log.contains("lost the sound device"), "{log}");
}
