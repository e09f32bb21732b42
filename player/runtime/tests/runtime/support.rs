//! A scheduler, a stage and one client, on a clock that the test moves.

use std::time::Duration;

use crossbeam_channel::Select;
use pml_encoder::{Encoder, Origin};
use pml_model::{Event, EventKind, Frame, Point};
use pml_runtime::{Client, Options, Reply, Scheduler};
use pml_schema::Reader;
use pml_stage::{CharacterState, Stage};

pub struct Player {
    pub scheduler: Scheduler,
    pub client: Client,
    pub stage: Stage,
    pub frame: Frame,
}

pub fn encoder() -> Encoder {
    Encoder::new(Default::default()).unwrap()
}

impl Player {
    pub fn new(options: Options) -> Player {
        let stage = Stage::new(options.seed, options.is_still);
        let scheduler = Scheduler::new(encoder(), options);
        Player { client: Client::connect(scheduler.hub()), scheduler, stage, frame: Frame::default() }
    }

    /// Characters do only what documents ask for.
    pub fn still() -> Player {
        Player::new(Options { is_still: true, ..Options::default() })
    }

    #[track_caller]
    pub fn send(&mut self, pml: &str) {
        submit(&mut self.client, pml);
        self.scheduler.run_until(self.frame.time_ms);
    }

    /// Works out a frame every 20 ms up to that time.
    pub fn play_until(&mut self, time_ms: f64) {
        loop {
            let now_ms = time_ms.min(self.frame.time_ms + 20.0);
            self.scheduler.run_until(now_ms);
            self.scheduler.drain_directions().for_each(|direction| self.stage.direct(direction));
            self.stage.step(now_ms, 1.0, &mut self.frame);
            if now_ms == time_ms {
                return;
            }
        }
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
    let events =
        client.replies.try_iter().filter_map(|reply| if let Reply::Event(it) = reply { Some(it) } else { None });
    events.map(summary).collect()
}

/// Of the one reply that starts with `words`.
#[track_caller]
pub fn time_of(replies: &[(String, f64)], words: &str) -> f64 {
    let found: Vec<_> = replies.iter().filter(|(text, _)| text.starts_with(words)).collect();
    assert_eq!(found.len(), 1, "`{words}` in {replies:?}");
    found[0].1
}

/// A document in which `character` does `body` at once.
pub fn actions(id: &str, character: &str, body: &str) -> String {
    format!(r#"<actions id="{id}" start="true"><character refId="{character}">{body}</character></actions>"#)
}

pub fn chunk(document: &str, text: &str, is_last: bool) -> String {
    format!(r#"<message><chunk refId="{document}" action="s" last="{is_last}">{text}</chunk></message>"#)
}
