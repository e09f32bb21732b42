//! Plays documents in turn, each when the last has ended, and keeps all that is told, shown and heard.

use pml_audio::{BufferOutput, Hearing};
use pml_encoder::Origin;
use pml_runtime::ReplyWriter;

use super::Player;
use crate::shared::Reply;
use crate::shared::trace::Trace;

#[derive(Default)]
pub struct Played {
    pub lines: Vec<String>,
    pub replies: Vec<Reply>,
    /// The left channel, rounded to 16 bits, at 48 samples a millisecond.
    pub sound: Vec<f32>,
    pub trace: Trace,
    /// Each with its start and end in milliseconds.
    pub subtitles: Vec<(u32, u32, String)>,
}

impl Played {
    #[track_caller]
    pub fn without_failure(self) -> Played {
        assert!(self.failure().is_none(), "{:?}", self.failure());
        self
    }

    pub fn failure(&self) -> Option<&Reply> {
        self.replies.iter().find(|reply| reply.summary.starts_with("failed"))
    }
}

impl Player {
    /// Plays for `duration_ms`, or else until the last document ends or one fails.
    pub fn play(mut self, pml: &str, fps: f64, duration_ms: Option<f64>) -> Played {
        let mut documents = self.reader.read_text("test", pml).into_iter();
        let (mut played, mut writer, mut is_waiting) = (Played::default(), ReplyWriter::default(), false);
        let (mut mixer, mut hearing, mut captions) = (BufferOutput::new(), Hearing::default(), Vec::new());
        let mut now_ms = 0.0;
        for frame in 1.. {
            // Each document is sent at the very moment that the last ends, also between frames.
            let mut at_ms = self.frame.time_ms;
            loop {
                self.scheduler.run_until(at_ms);
                for reply in self.client.replies.try_iter() {
                    is_waiting &= !matches!(reply, pml_runtime::Reply::Settled);
                    played.lines.extend(writer.lines(&reply));
                }
                played.replies.extend(played.lines[played.replies.len()..].iter().map(|line| Reply::parse(line)));
                is_waiting |= played.failure().is_some();
                if !is_waiting && let Some(document) = documents.next() {
                    self.client.submit(document, &Origin::folder("."));
                    self.client.settle(documents.len() > 0);
                    is_waiting = true;
                } else if at_ms < now_ms {
                    at_ms = self.scheduler.next_due_ms().map_or(now_ms, |due_ms| due_ms.min(now_ms));
                } else {
                    break;
                }
            }
            for direction in self.scheduler.drain_directions() {
                direction.cue(|cue| mixer.cue(cue));
                self.stage.direct(direction);
            }
            self.frame_at(now_ms);
            if hearing.update(&self.frame) {
                mixer.hear(&hearing);
            }
            let mut line = Vec::new();
            self.stage.write_trace(&mut line).unwrap();
            played.trace.0.push(serde_json::from_slice(&line).unwrap());
            captions.extend_from_slice(self.stage.ended_captions());

            let next_ms = f64::from(frame) * 1000.0 / fps;
            let is_last = played.failure().is_some() || duration_ms.map_or(!is_waiting, |end_ms| next_ms >= end_ms);
            // As in a recording, the sound is mixed a little behind the frames.
            let left = mixer.mix_until(if is_last { next_ms } else { now_ms - 100.0 }).iter().step_by(2);
            played.sound.extend(left.map(|sample| (sample * 32767.0).round() / 32768.0));
            now_ms = next_ms;
            if is_last {
                break;
            }
        }
        for caption in captions.iter().chain(self.stage.captions()) {
            let [start_ms, end_ms] = [caption.showing.start, caption.showing.end.min(now_ms)].map(f64::round);
            played.subtitles.push((start_ms as u32, end_ms as u32, caption.subtitle.text.to_string()));
        }
        played
    }
}
