//! A scheduler, a stage and one client, on a clock that the test moves.

pub mod body_mesh;
pub mod heap;
pub mod limits;
pub mod played;
pub mod scene;

use std::time::Duration;

use crossbeam_channel::Select;
use glam::Vec3;
use pml_encoder::{Encoder, Origin};
use pml_messages::{Event, EventKind, Frame, Point, has_errors, join_errors};
use pml_motion::Bone;
use pml_runtime::{Client, Options, Reply, Scheduler, StageInput};
use pml_schema::{Diagnostic, Reader};
use pml_stage::{CharacterState, Stage};

pub const FRAME_MS: f64 = 1000.0 / 60.0;
const ASPECT: f32 = 16.0 / 9.0;

pub struct Player {
    pub scheduler: Scheduler,
    pub client: Client,
    pub stage: Stage,
    pub frame: Frame,
    reader: Reader,
}

pub fn encoder() -> Encoder {
    Encoder::new(Default::default()).unwrap()
}

impl Player {
    pub fn new(options: Options) -> Player {
        let stage = Stage::new(options.seed, options.is_still);
        let encoding = pml_encoder::Options { seed: options.seed, ..Default::default() };
        let scheduler = Scheduler::new(Encoder::new(encoding).unwrap(), options);
        let client = Client::connect(scheduler.hub());
        Player { scheduler, client, stage, frame: Frame::default(), reader: Reader::default() }
    }

    pub fn seeded(seed: u64, is_still: bool) -> Player {
        Player::new(Options { seed, is_still, ..Options::default() })
    }

    /// Characters do only what documents ask for.
    pub fn still() -> Player {
        Player::seeded(0, true)
    }

    /// Sends the documents up to the first invalid one. Returns their warnings, or its errors.
    pub fn try_send(&mut self, pml: &str) -> Result<Vec<Diagnostic>, String> {
        let mut diagnostics = Vec::new();
        for reading in self.reader.read_text("test", pml) {
            diagnostics.extend(self.client.submit(reading, &Origin::folder(".")));
            self.scheduler.run_until(self.frame.time_ms);
            if has_errors(&diagnostics) {
                return Err(join_errors(&diagnostics));
            }
        }
        Ok(diagnostics)
    }

    #[track_caller]
    pub fn send(&mut self, pml: &str) {
        assert_eq!(self.try_send(pml), Ok(Vec::new()));
    }

    pub fn frame_at(&mut self, now_ms: f64) {
        self.scheduler.run_until(now_ms);
        self.scheduler.drain_directions().for_each(|direction| self.stage.direct(direction));
        self.stage.step(now_ms, ASPECT, &mut self.frame);
        self.stage.take_faults().for_each(|element| self.scheduler.hub().send_stage_input(StageInput::Fault(element)));
    }

    /// Works out one frame, `ms` after the last.
    pub fn step(&mut self, ms: f64) {
        self.frame_at(self.frame.time_ms + ms);
    }

    /// Plays on at 60 frames a second.
    pub fn run(&mut self, ms: f64) {
        (0..(ms / FRAME_MS).round() as u32).for_each(|_| self.step(FRAME_MS));
    }

    /// Works out a frame every 20 ms up to that time.
    pub fn play_until(&mut self, time_ms: f64) {
        while self.frame.time_ms + 20.0 < time_ms {
            self.step(20.0);
        }
        self.frame_at(time_ms);
    }

    pub fn is_playing(&self) -> bool {
        self.scheduler.is_busy(self.client.id)
    }

    /// Takes all the events so far.
    pub fn events(&self) -> std::vec::IntoIter<Event> {
        events(&self.client).into_iter()
    }

    /// The first character on stage.
    pub fn first(&self) -> CharacterState<'_> {
        self.stage.characters().next().unwrap()
    }

    /// Of a bone of the first character.
    pub fn position(&self, bone: Bone) -> Vec3 {
        self.first().bone(bone).unwrap().0
    }

    /// Degrees between the first character's gaze and the way to `target`.
    pub fn gaze_error(&self, target: Vec3) -> f32 {
        let (origin, direction) = self.first().gaze().unwrap();
        direction.angle_between(target - origin).to_degrees()
    }

    /// Live: waits until the inbox holds something, such as a worker's result.
    pub fn await_input(&self) {
        let mut select = Select::new();
        self.scheduler.wake_on_input(&mut select);
        select.ready_timeout(Duration::from_secs(120)).expect("no worker has answered");
    }

    pub fn character(&self, id: &str) -> CharacterState<'_> {
        self.stage.characters().find(|character| character.id() == id).unwrap()
    }
}

#[track_caller]
pub fn submit(client: &mut Client, pml: &str) {
    for reading in Reader::default().read_text("test", pml) {
        let diagnostics = client.submit(reading, &Origin::folder("."));
        assert!(diagnostics.is_empty(), "{diagnostics:?}");
    }
}

/// The replies so far, as in `("started a", 0.0)`.
pub fn replies(client: &Client) -> Vec<(String, f64)> {
    let summary = |Event { document, kind, time_ms, .. }| {
        let text = match kind {
            EventKind::Progress { point: Point::Mark(mark), .. } => format!("mark {mark}"),
            EventKind::Stopped { spoken, .. } => format!("stopped {document}: {spoken}"),
            EventKind::Warning(text) => format!("warning {document}: {text}"),
            EventKind::Failed(reason) => format!("failed {document}: {reason}"),
            other => format!("{} {document}", format!("{other:?}").to_lowercase()),
        };
        (text, (time_ms * 10.0).round() / 10.0)
    };
    events(client).into_iter().map(summary).collect()
}

fn events(client: &Client) -> Vec<Event> {
    client.replies.try_iter().filter_map(|reply| if let Reply::Event(it) = reply { Some(it) } else { None }).collect()
}

/// Of the one reply that starts with `words`.
#[track_caller]
pub fn time_of(replies: &[(String, f64)], words: &str) -> f64 {
    let found: Vec<_> = replies.iter().filter(|(text, _)| text.starts_with(words)).collect();
    assert_eq!(found.len(), 1, "`{words}` in {replies:?}");
    found[0].1
}

pub fn chunk(document: &str, text: &str, is_last: bool) -> String {
    format!(r#"<message><chunk refId="{document}" action="s" last="{is_last}">{text}</chunk></message>"#)
}
