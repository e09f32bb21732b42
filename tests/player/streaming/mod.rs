//! Open speech, long speech that starts early, interruptions, subtitle files, and the way to a real sound device.

mod clients;
mod device;
mod long;
mod sound;
mod text;

use base64::Engine;

use crate::support::trace::{State, Trace};
use crate::support::{Folder, Reply, actions, command, pause};

const OPEN: &str = r#"<speak id="s" open="true"/>"#;
const OPEN_SOUND: &str = r#"<speak id="s" open="true"><audio format="pcm16" rate="22050"/></speak>"#;
const RATE: usize = 22_050;

fn chunk(content: &str) -> String {
    format!(r#"<message><chunk refId="d" action="s">{content}</chunk></message>"#)
}

fn last(content: &str) -> String {
    format!(r#"<message><chunk refId="d" action="s" last="true">{content}</chunk></message>"#)
}

/// `play` waits for this before it sends the next chunk.
fn wait(dur_ms: u32) -> String {
    actions("wait", r#"start="true""#, "Ada", &pause(dur_ms))
}

/// 440 Hz at half of full scale, as pcm16.
fn tone(dur_ms: usize) -> Vec<u8> {
    let sample = |index| (16_384.0 * (std::f64::consts::TAU * 440.0 * index as f64 / RATE as f64).sin()) as i16;
    (0..dur_ms * RATE / 1000).flat_map(|index| sample(index).to_le_bytes()).collect()
}

fn encoded(bytes: &[u8]) -> String {
    base64::engine::general_purpose::STANDARD.encode(bytes)
}

/// What a run on virtual time left.
struct Played {
    replies: Vec<Reply>,
    /// 48 samples a millisecond.
    sound: Vec<f32>,
    trace: Trace,
    subtitles: String,
}

impl Played {
    fn of(pml: &str) -> Played {
        let (folder, hello) = (Folder::new(), command(r#"type="hello" subscribe="actions words""#));
        let arguments = "play - --headless --still --fps 50 --record out.wav --record out.srt --trace out.jsonl";
        let replies = folder.run(arguments, &(hello + pml)).succeeds().replies();
        Played {
            replies: replies.into_iter().filter(|reply| !reply.summary.contains(" wait")).collect(),
            sound: crate::support::sound(&folder.path("out.wav")),
            trace: Trace::parse(&folder.read("out.jsonl")),
            subtitles: String::from_utf8(folder.read("out.srt")).unwrap(),
        }
    }

    #[track_caller]
    fn reply(&self, summary: &str) -> &Reply {
        self.replies
            .iter()
            .find(|it| it.summary == summary)
            .unwrap_or_else(|| panic!("no `{summary}`: {:#?}", self.replies))
    }

    #[track_caller]
    fn time_ms(&self, point: &str) -> usize {
        self.reply(&format!("progress d {point}")).time_ms as usize
    }

    fn peak(&self, from_ms: usize, to_ms: usize) -> f32 {
        peak(&self.sound[from_ms * 48..to_ms * 48])
    }

    /// The most that any viseme but silence shows.
    fn mouth(&self, from_ms: usize, to_ms: usize) -> f64 {
        let open = |state: State| {
            let visemes = state.fields["visemes"].as_object().unwrap().iter().filter(|(name, _)| *name != "sil");
            visemes.map(|(_, weight)| weight.as_f64().unwrap()).fold(0.0, f64::max)
        };
        self.trace
            .of("Ada")
            .filter(|it| (from_ms..to_ms).contains(&(it.time_ms as usize)))
            .map(open)
            .fold(0.0, f64::max)
    }

    /// Every reply as `time summary text`.
    fn log(&self) -> Vec<String> {
        self.replies.iter().map(|it| format!("{} {} {}", it.time_ms, it.summary, it.text)).collect()
    }
}

fn peak(samples: &[f32]) -> f32 {
    samples.iter().fold(0.0, |peak, sample| sample.abs().max(peak))
}

/// The furthest that any sample of a 440 Hz tone at 48 kHz lies from where the two before it lead.
fn roughness(samples: &[f32]) -> f32 {
    let factor = 2.0 * (std::f32::consts::TAU * 440.0 / 48_000.0).cos();
    samples.windows(3).fold(0.0, |worst, it| (it[2] - factor * it[1] + it[0]).abs().max(worst))
}

#[track_caller]
fn assert_same_sound(a: &[f32], b: &[f32]) {
    assert_eq!(a.len(), b.len());
    let energy = |samples: &mut dyn Iterator<Item = f32>| samples.map(|it| f64::from(it * it)).sum::<f64>();
    let (difference, whole) = (energy(&mut a.iter().zip(b).map(|(a, b)| a - b)), energy(&mut a.iter().copied()));
    assert!(whole > 1.0 && difference < 1e-4 * whole, "{difference} of {whole}");
}
