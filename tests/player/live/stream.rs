//! `--stream`, to receivers on this machine.

use std::io::Read;
use std::net::{TcpListener, UdpSocket};
use std::process::Stdio;

use crate::support::daemon::{Daemon, PATIENCE};
use crate::support::{Folder, Outcome, ada, player, sound, speak};

const SMALL: &str = "--size 96x54 --quality low --fps 10";

#[test]
fn play_streams_all_of_its_speech_to_standard_output() {
    let folder = Folder::new();
    folder.write("a.xml", ada("a", &speak("Hello there.")));
    folder.run("play a.xml --headless --record mixed.wav", "").succeeds();
    let mut command = player();
    command.current_dir(folder.path("")).args("play a.xml --headless --stream - --background transparent".split(' '));
    let output = command.args(SMALL.split(' ')).output().unwrap();
    assert!(output.status.success() && String::from_utf8_lossy(&output.stderr).contains(r#"type="finished""#));
    folder.write("a.mkv", output.stdout).ffmpeg("-i a.mkv -frames:v 1 first.png -c:a pcm_s16le streamed.wav");
    let first = folder.picture("first.png");
    assert_eq!([first[(0, 0)][3], first[(48, 40)][3]], [0, 255]);
    let energy = |name: &str| sound(&folder.path(name)).iter().map(|it| it * it).sum::<f32>();
    assert!((energy("streamed.wav") / energy("mixed.wav") - 1.0).abs() < 0.1);
}

#[test]
fn a_udp_receiver_can_join_at_any_time() {
    let (folder, receiver) = (Folder::new(), UdpSocket::bind("127.0.0.1:0").unwrap());
    receiver.set_read_timeout(Some(PATIENCE)).unwrap();
    let daemon =
        Daemon::start(&folder, &format!("{SMALL} --background blue --stream udp://{}", receiver.local_addr().unwrap()));
    let datagrams = std::iter::repeat_with(|| {
        let mut bytes = vec![0; 2048];
        let length = receiver.recv(&mut bytes).unwrap();
        assert_eq!(length % 188, 0);
        bytes[..length].to_vec()
    });
    folder.write("a.ts", datagrams.skip(5).take(60).flatten().collect::<Vec<u8>>());
    drop(receiver);
    daemon.connect().ping();
    folder.ffmpeg("-v quiet -i a.ts -frames:v 1 first.png -c:a pcm_s16le sound.wav");
    assert!(folder.picture("first.png")[(5, 5)][2] > 240);
    #[cfg(unix)]
    daemon.terminate();
}

#[test]
fn a_receiver_that_hangs_up_is_tried_again_and_its_key_is_not_logged() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let mut daemon = Daemon::start(&Folder::new(), &format!("{SMALL} --stream rtmp://{address}/live/sesame"));
    for _ in 0..2 {
        let mut version = [0];
        listener.accept().unwrap().0.read_exact(&mut version).unwrap();
        assert_eq!(version, [3], "RTMP's handshake");
    }
    // This one takes the call and never answers, which must not keep the player from ending.
    let _silent = listener.accept().unwrap();
    assert!(!daemon.log_until(&format!("cannot stream to rtmp://{address} (")).contains("sesame"));
    daemon.connect().ping();
    #[cfg(unix)]
    assert_eq!(daemon.terminate().matches("cannot stream").count(), 1);
}

#[test]
fn a_reader_that_leaves_does_not_end_the_player() {
    let mut command = player();
    let mut daemon = Daemon::of(
        command.args("serve --headless --stream -".split(' ')).args(SMALL.split(' ')).stdout(Stdio::piped()),
    );
    let mut start = [0; 4];
    daemon.child.stdout.take().unwrap().read_exact(&mut start).unwrap();
    assert_eq!(start, *b"\x1a\x45\xdf\xa3");
    daemon.log_until("the stream to standard output has ended");
    daemon.connect().ping();
}

#[test]
fn what_cannot_be_streamed_is_refused_at_the_start() {
    let folder = Folder::new();
    folder.run("say Hi --headless --stream out.mp4", "").fails(2, "expected rtmp://");
    folder.run("serve --headless --stdio --stream -", "").fails(2, "both write to standard output");
    #[cfg(unix)]
    folder.run("say Hi --headless --stream - --trace /dev/stdout", "").fails(2, "the same file");
    #[cfg(target_os = "linux")]
    Outcome::of(player().args("say Hi --headless --stream -".split(' ')).env("WGPU_BACKEND", "metal"), "")
        .fails(1, "cannot draw");
    Outcome::of(player().args("say Hi --headless --stream -".split(' ')).env("PATH", ""), "").fails(1, "needs ffmpeg");
}
