//! A viewer of the feed that hands all to ffmpeg, and starts that again whenever the receiver has gone.

use std::io::{self, ErrorKind, Write};
use std::process::{ChildStdin, Stdio};
use std::str::FromStr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use pml_audio::BufferOutput;
use pml_console::{self as console, Error, Result, signals};
use pml_feed::{Content, Feed, Packet, Viewer};
use pml_schema::{PictureFormat, SoundFormat, Watch};

use crate::encoding::{Container, Format};
use crate::ffmpeg::{Ffmpeg, find_encoder};
use crate::matroska::{self, Track};
use crate::pictures::Pictures;

/// The wait before a receiver is tried again doubles from the first to the second while it stays away.
const RETRY: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(8)];
/// After a network has taken nothing for this long, the stream goes on from the present.
const STALL: Duration = Duration::from_secs(3);
/// A stream that has lasted this long has had a receiver, whose loss is reported anew.
const ESTABLISHED: Duration = Duration::from_secs(10);
/// As the player ends, ffmpeg has this long to send the rest.
const LINGER: Duration = Duration::from_secs(3);
/// The same for a reader of standard output, which may be far behind, unless a signal has come.
const READER_LINGER: Duration = Duration::from_secs(30);
/// An RTMP server that neither answers nor hangs up is given up after this many microseconds.
const RTMP_TIMEOUT_US: &str = "5000000";
const FRAMES_PER_MS: f64 = BufferOutput::SAMPLE_RATE as f64 / 1000.0;
/// Of a left and a right sample.
const FRAME_BYTES: usize = 4;

/// An address, or standard output.
#[derive(Clone, Debug)]
pub struct Target {
    /// As ffmpeg takes it.
    url: String,
    pub container: Container,
}

impl FromStr for Target {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Target, &'static str> {
        const USAGE: &str =
            "expected rtmp://HOST/APP/KEY, rtmps://..., srt://HOST:PORT, udp://HOST:PORT, or - for standard output";
        if text == "-" {
            return Ok(Target { url: "pipe:1".into(), container: Container::Matroska });
        }
        let (scheme, rest) = text.split_once("://").ok_or(USAGE)?;
        let (scheme, authority) = (scheme.to_ascii_lowercase(), rest.split(['/', '?']).next().unwrap_or(rest));
        let has_port = authority.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok_and(|it| it > 0));
        let container = match scheme.as_str() {
            "rtmp" | "rtmps" if !authority.is_empty() => Container::Flv,
            "srt" | "udp" if has_port => Container::MpegTs,
            _ => return Err(USAGE),
        };
        let mut url = format!("{scheme}://{rest}");
        // Seven whole packets of MPEG-TS in each datagram, as receivers expect.
        if scheme == "udp" && !rest.contains("pkt_size=") {
            url += if rest.contains('?') { "&pkt_size=1316" } else { "?pkt_size=1316" };
        }
        Ok(Target { url, container })
    }
}

impl Target {
    pub fn is_standard_output(&self) -> bool {
        self.container == Container::Matroska
    }

    /// Without the password, the stream key and the passphrase that an address may hold.
    fn name(&self) -> String {
        let Some((scheme, rest)) = self.url.split_once("://") else { return "standard output".into() };
        let authority = rest.split(['/', '?']).next().unwrap_or(rest);
        format!("{scheme}://{}", authority.rsplit('@').next().unwrap_or(authority))
    }
}

/// It runs until the feed is closed. Dropping it waits a little for the rest to be sent.
pub struct Stream {
    /// The one that runs.
    ffmpeg: Arc<Mutex<Option<Ffmpeg>>>,
    /// Dropping it ends the retries.
    alive: Option<Sender<()>>,
    thread: JoinHandle<()>,
    is_standard_output: bool,
}

struct Streamer {
    viewer: Viewer,
    watch: Watch,
    target: Target,
    format: Format,
    encoder: &'static str,
    ffmpeg: Arc<Mutex<Option<Ffmpeg>>>,
    ended: Receiver<()>,
}

/// Maps the stage clock to the stream's, which starts at 0 and has no gaps.
#[derive(Default)]
struct Timeline {
    /// The stage time of the stream's 0, once the sound has said it.
    origin_ms: Option<f64>,
    sound_frames: usize,
    /// A picture that came before the first sound.
    early: Option<Packet>,
    /// Whether one has been written since `origin_ms` was set.
    has_picture: bool,
}

impl Stream {
    /// `format` must be that of the target's container.
    pub fn start(feed: &Feed, target: Target, format: Format) -> Result<Stream> {
        let cannot = |cause: String| Error::Failed(format!("cannot stream to {}: {cause}", target.name()));
        let encoder = find_encoder(format).map_err(|cause| match cause.kind() {
            ErrorKind::NotFound => Error::Failed("--stream needs ffmpeg: install it".into()),
            _ => cannot(cause.to_string()),
        })?;
        let [width, height] = format.size.map(Some);
        let (picture, sound) = (Some(PictureFormat::Rgba), Some(SoundFormat::Pcm16));
        let (viewer, watch) =
            (feed.viewer(), Watch { picture, width, height, fps: Some(format.fps), sound, ..Watch::default() });
        viewer.watch("", &watch).map_err(cannot)?;
        let (ffmpeg, (alive, ended)) = (Arc::default(), crossbeam_channel::bounded(0));
        let is_standard_output = target.is_standard_output();
        let streamer = Streamer { viewer, watch, target, format, encoder, ffmpeg: Arc::clone(&ffmpeg), ended };
        Ok(Stream {
            ffmpeg,
            alive: Some(alive),
            is_standard_output,
            thread: console::spawn("stream", move || streamer.run())?,
        })
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.alive = None;
        let since = Instant::now();
        let linger = || if self.is_standard_output && !signals::is_interrupted() { READER_LINGER } else { LINGER };
        let is_running = || !self.thread.is_finished() || lock(&self.ffmpeg).as_mut().is_some_and(Ffmpeg::is_running);
        while is_running() && since.elapsed() < linger() {
            std::thread::sleep(Duration::from_millis(10));
        }
        stop(&self.ffmpeg, Duration::ZERO);
    }
}

fn lock(ffmpeg: &Mutex<Option<Ffmpeg>>) -> MutexGuard<'_, Option<Ffmpeg>> {
    ffmpeg.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Returns its last words, if it ran.
fn stop(ffmpeg: &Mutex<Option<Ffmpeg>>, patience: Duration) -> Option<String> {
    lock(ffmpeg).take().map(|mut ffmpeg| ffmpeg.stop(patience))
}

impl Streamer {
    fn run(self) {
        let (mut wait, name) = (None, self.target.name());
        loop {
            let began = Instant::now();
            let Err(cause) = self.start_ffmpeg().and_then(|pipe| self.pump(pipe)) else { return };
            self.viewer.watch("", &Watch::default()).ok();
            let cause = match stop(&self.ffmpeg, RETRY[0]) {
                Some(last_words) if cause.kind() == ErrorKind::BrokenPipe => {
                    last_words.replace(&self.target.url, &name)
                }
                _ => cause.to_string(),
            };
            if self.ended.recv_timeout(Duration::ZERO) == Err(RecvTimeoutError::Disconnected) {
                return;
            }
            if self.target.is_standard_output() {
                return log::warn!("the stream to {name} has ended ({cause}); playing on without it");
            }
            wait.take_if(|_| began.elapsed() > ESTABLISHED);
            if wait.is_none() {
                log::warn!("cannot stream to {name} ({cause}); trying again until it is back");
            }
            let wait = *wait.insert(wait.map_or(RETRY[0], |last: Duration| RETRY[1].min(2 * last)));
            if self.ended.recv_timeout(wait) == Err(RecvTimeoutError::Disconnected) {
                return;
            }
        }
    }

    fn start_ffmpeg(&self) -> io::Result<ChildStdin> {
        let output = if self.target.is_standard_output() { Stdio::inherit() } else { Stdio::null() };
        let mut command = self.format.command(self.encoder);
        if self.target.container == Container::Flv {
            command.args(["-rw_timeout", RTMP_TIMEOUT_US]);
        }
        let mut ffmpeg = Ffmpeg::start(command.arg(&self.target.url), output)?;
        let pipe = ffmpeg.take_input().ok_or(ErrorKind::BrokenPipe)?;
        *lock(&self.ffmpeg) = Some(ffmpeg);
        Ok(pipe)
    }

    /// Returns without an error once the feed is closed.
    fn pump(&self, mut pipe: ChildStdin) -> io::Result<()> {
        let mut pictures = Pictures::new(self.format);
        pipe.write_all(&pictures.header())?;
        let mut timeline = Timeline::default();
        loop {
            match self.viewer.wait() {
                Some(Ok(packet)) => {
                    let taken = Instant::now();
                    timeline.write(&mut pipe, &mut pictures, packet, 1000.0 / self.format.fps)?;
                    if self.target.is_standard_output() || taken.elapsed() < STALL {
                        continue;
                    }
                }
                Some(Err(failure)) if timeline.has_picture => {
                    log::warn!("the stream to {} skips ahead: {}", self.target.name(), failure.reason);
                }
                Some(Err(failure)) => return Err(io::Error::other(failure.reason)),
                // It watches nothing after a retry, or the feed is closed.
                None => {}
            }
            // Only a closed feed refuses the end of a watch.
            if self.viewer.watch("", &Watch::default()).is_err() {
                return Ok(());
            }
            // A long stall has left word that the sound overflowed.
            while self.viewer.take().is_some() {}
            self.viewer.watch("", &self.watch).map_err(io::Error::other)?;
            timeline = Timeline { sound_frames: timeline.sound_frames, ..Timeline::default() };
        }
    }
}

impl Timeline {
    fn write(
        &mut self,
        pipe: &mut impl Write,
        pictures: &mut Pictures,
        packet: Packet,
        frame_ms: f64,
    ) -> io::Result<()> {
        match (packet.content, self.origin_ms) {
            (Content::Sound { .. }, Some(_)) => self.write_sound(pipe, &packet.payload),
            (Content::Sound { .. }, None) => {
                // A picture stays for a frame, so its moment is to be heard in the middle of that.
                let heard_ms = packet.time_ms + frame_ms / 2.0;
                // A little silence puts the stage's frames on the stream's, so that none is rounded to another time.
                let sent_ms = self.sound_frames as f64 / FRAMES_PER_MS;
                let silence_ms = (heard_ms - sent_ms).rem_euclid(frame_ms);
                let origin_ms = heard_ms - silence_ms - sent_ms;
                self.origin_ms = Some(origin_ms);
                let silence = vec![0; (silence_ms * FRAMES_PER_MS).round() as usize * FRAME_BYTES];
                self.write_sound(pipe, &[&silence[..], &packet.payload].concat())?;
                self.early.take().map_or(Ok(()), |early| self.write(pipe, pictures, early, frame_ms))
            }
            (_, Some(origin_ms)) => {
                self.has_picture = true;
                pictures.write(pipe, (packet.time_ms - origin_ms).max(0.0), &packet.payload)
            }
            (_, None) => {
                self.early = Some(packet);
                Ok(())
            }
        }
    }

    fn write_sound(&mut self, pipe: &mut impl Write, pcm: &[u8]) -> io::Result<()> {
        let time_ms = self.sound_frames as f64 / FRAMES_PER_MS;
        self.sound_frames += pcm.len() / FRAME_BYTES;
        matroska::write_block(pipe, Track::Sound, time_ms, pcm)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_stay_whole_and_sound_unbroken_across_a_skip() {
        let content = Content::Sound { rate: 48_000, channels: 2 };
        let sound = |time_ms| Packet { content, time_ms, payload: Arc::new(vec![0; 480 * FRAME_BYTES]) };
        let format =
            Format { container: Container::Flv, size: [2, 2], fps: 25.0, is_live: true, is_transparent: false };
        let (mut timeline, mut pictures) = (Timeline::default(), Pictures::new(format));
        for time_ms in [1003.0, 77_031.5] {
            timeline.origin_ms = None;
            timeline.write(&mut io::sink(), &mut pictures, sound(time_ms), 40.0).unwrap();
            let (origin_ms, sent_ms) = (timeline.origin_ms.unwrap(), timeline.sound_frames as f64 / FRAMES_PER_MS);
            assert_eq!((origin_ms % 40.0, sent_ms), (0.0, time_ms + 10.0 + 20.0 - origin_ms));
            assert!(sent_ms < 100.0);
        }
    }

    #[test]
    fn only_stream_addresses_are_taken_and_their_secrets_are_not_named() {
        for refused in
            ["", "out.mp4", "file:///tmp/a", "http://127.0.0.1/a", "udp://127.0.0.1", "srt://a:0", "rtmp://", "-i"]
        {
            assert!(refused.parse::<Target>().is_err(), "{refused}");
        }
        let name = |text: &str| text.parse::<Target>().unwrap().name();
        assert_eq!(name("RTMP://me:secret@127.0.0.1:1935/live/key"), "rtmp://127.0.0.1:1935");
        assert_eq!(name("srt://127.0.0.1:9000?passphrase=secret"), "srt://127.0.0.1:9000");
        assert_eq!("udp://[::1]:5000?ttl=1".parse::<Target>().unwrap().url, "udp://[::1]:5000?ttl=1&pkt_size=1316");
    }
}
