//! The one frame driver: it has the scheduler decide, the stage work out the frame, and the sinks take it.
//!
//! The window, headless play, a replay, `bench` and `Session` differ only in when they ask for a frame.

use std::iter::Peekable;
use std::sync::Arc;

use pml_audio::{DeviceOutput, Hearing, Tap};
use pml_console::{Error, Result};
use pml_engines::{Engine, EngineThread, Status};
use pml_feed::Feed;
use pml_messages::{self as messages, Frame};
use pml_runtime::journal::{self, Entry, Exact, Kind};
use pml_runtime::{Hub, Scheduler, StageInput, UserInput};
use pml_stage::Stage;
use pml_timeline::{Direction, Order};
use pml_video::Stream;

use crate::capture::Capture;
use crate::cli::{StageOptions, Switch};
use crate::live::SchedulerThread;
use crate::meter::{Meter, Part};
use crate::monitors::History;
use crate::projector::Projector;

/// More would only wait for memory and for each other.
const MOST_THREADS: usize = 8;

/// How many pose a crowd: one for each core, within reason.
pub(crate) fn usual_threads() -> usize {
    std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MOST_THREADS))
}

/// Where the scheduler and the engine run.
enum Scheduling {
    /// On virtual time, and live until the clock starts.
    InTurn(Box<Scheduler>, Option<Box<dyn Engine>>),
    Live(SchedulerThread, Option<EngineThread>),
    Ended,
}

pub(crate) struct Player {
    pub hub: Hub,
    pub stage: Stage,
    pub frame: Frame,
    pub capture: Capture,
    /// Present if the run can have viewers, among them its `stream`.
    pub feed: Option<Feed>,
    pub stream: Option<Stream>,
    pub meter: Meter,
    /// Of `--size`.
    pub aspect: f32,
    /// Until the clock starts, when it moves to the scheduler's thread.
    pub device: Option<DeviceOutput>,
    /// The mix for the feed's listeners, which moves there too.
    tap: Tap,
    /// Present if there is a timeline panel.
    pub history: Option<History>,
    /// Gets what the user enters in controls and, with `notes_frames`, each frame.
    pub journal: Option<journal::Sink>,
    /// In a replay: the entries that hold what the user entered in controls.
    pub replayed_values: Option<Peekable<journal::Entries>>,
    scheduling: Scheduling,
    projector: Projector,
    /// On the wall clock no frame waits for a video, and one that fails to decode ends nothing unless `is_strict`.
    is_live: bool,
    is_strict: bool,
    /// From the last frame, for [`Player::capture`] to return.
    failure: Option<Error>,
    has_window: bool,
    has_subtitles: bool,
    notes_frames: bool,
    duration_ms: Option<f64>,
    hearing: Hearing,
    is_hearing_new: bool,
    directions_so_far: u64,
    /// When the last of the plans so far ends.
    planned_ms: f64,
    viewer: Option<glam::Vec3>,
}

impl Player {
    /// `is_live` says that the run will be on the wall clock.
    pub fn new(
        scheduler: Scheduler,
        engine: Option<Box<dyn Engine>>,
        capture: Capture,
        options: &StageOptions,
        is_live: bool,
    ) -> Player {
        let mut stage = Stage::new(options.encoding.seed, options.still)
            .with_threads(options.threads.unwrap_or_else(usual_threads));
        // Frames that are kept must repeat, and a live trace must equal its replay.
        stage.set_waits_for_sound(options.trace.is_some() || (!is_live && capture.wants_picture(f64::INFINITY)));
        Player {
            hub: scheduler.hub().clone(),
            stage,
            frame: Frame {
                background: options.look.colour(),
                is_transparent: options.look.is_transparent(),
                ..Frame::default()
            },
            capture,
            feed: None,
            stream: None,
            meter: Meter::default(),
            aspect: options.size[0] as f32 / options.size[1].max(1) as f32,
            device: None,
            tap: Tap::default(),
            history: None,
            journal: None,
            replayed_values: None,
            scheduling: Scheduling::InTurn(Box::new(scheduler), engine),
            projector: Projector::new(options.size),
            is_live,
            is_strict: options.encoding.strict,
            failure: None,
            has_window: !options.headless,
            has_subtitles: options.subtitles == Switch::On,
            notes_frames: options.trace.is_some(),
            duration_ms: options.duration.map(f64::from),
            hearing: Hearing::default(),
            is_hearing_new: false,
            directions_so_far: 0,
            planned_ms: 0.0,
            viewer: None,
        }
    }

    /// Works out the frame at `now_ms`, for a picture that is `aspect` times as wide as it is high.
    pub fn frame(&mut self, now_ms: f64, aspect: f32) {
        self.meter.begin();
        self.schedule(now_ms);
        self.meter.mark(Part::Schedule);
        self.animate(now_ms, aspect);
    }

    /// The first half of a frame: gives the stage all that has been decided. Live it never waits.
    pub fn schedule(&mut self, now_ms: f64) {
        let directions = self.decide(now_ms);
        self.direct(directions);
    }

    /// The directions that the stage has yet to be given. On virtual time, all is decided that is due by `now_ms`.
    pub fn decide(&mut self, now_ms: f64) -> Vec<Direction> {
        match &mut self.scheduling {
            Scheduling::InTurn(scheduler, engine) => {
                match engine {
                    Some(engine) => pml_engines::run_in_turn(&mut **engine, scheduler, now_ms),
                    None => scheduler.run_until(now_ms),
                }
                scheduler.drain_directions().collect()
            }
            Scheduling::Live(thread, _) => {
                self.is_hearing_new = self.is_hearing_new && !thread.offer_hearing(&self.hearing);
                thread.directions.try_iter().collect()
            }
            Scheduling::Ended => Vec::new(),
        }
    }

    pub fn direct(&mut self, directions: impl IntoIterator<Item = Direction>) {
        for direction in directions {
            self.capture.direct(&direction);
            if let Some(history) = &mut self.history {
                history.note(&direction);
            }
            if let Some(device) = &mut self.device {
                direction.cue(|cue| device.cue(cue));
            }
            if self.feed.is_some() && self.scheduler().is_some() {
                direction.cue(|cue| self.tap.cue(cue));
            }
            if let Order::Perform { plan, .. } = &direction.order {
                self.planned_ms = self.planned_ms.max(direction.time_ms + f64::from(plan.duration_ms()));
            }
            self.stage.direct(direction);
            self.directions_so_far += 1;
        }
    }

    /// The second half of a frame.
    pub fn animate(&mut self, now_ms: f64, aspect: f32) {
        if self.notes_frames
            && let Some(journal) = &self.journal
        {
            let (directions, viewer) = (self.directions_so_far, self.viewer.map(Into::into));
            journal(Entry::of_stage(now_ms, Kind::Frame { exactly: Exact(now_ms), directions, aspect, viewer }));
        }
        while let Some(entry) = self.replayed_values.as_mut().and_then(|entries| entries.next_if(|it| it.time < now_ms))
        {
            if let Kind::Value { control, value } = entry.kind {
                self.stage.set_value(&control, value.into());
            }
        }
        self.stage.step(now_ms, aspect, &mut self.frame);
        self.stage.take_faults().for_each(|element| self.hub.send_stage_input(StageInput::Fault(element)));
        if !self.has_subtitles {
            self.frame.subtitles.clear();
        }
        if self.hearing.update(&self.frame) {
            self.capture.hear(&self.hearing);
            self.is_hearing_new = true;
        }
        if let Some(history) = &mut self.history {
            history.observe(now_ms, &self.stage);
        }
        self.projector.forget_ended(&self.frame);
        if self.is_live
            && (self.has_window || self.capture.wants_picture(f64::INFINITY) || self.is_watched())
            && let Err(error) = self.projector.project(&mut self.frame, false)
        {
            self.failure = pml_console::warn_or_fail(self.is_strict, error.to_string()).err();
        }
        self.meter.mark(Part::Animation);
    }

    /// On virtual time: waits until each canvas of the frame has the exact picture of its video.
    pub fn await_videos(&mut self) -> Result<()> {
        self.projector.project(&mut self.frame, true)
    }

    fn is_watched(&self) -> bool {
        self.feed.as_ref().is_some_and(Feed::is_watched)
    }

    /// Whether a sink or a viewer wants the picture of the present moment.
    pub fn is_filmed(&self) -> bool {
        self.capture.wants_picture(self.now_ms()) || self.is_watched()
    }

    /// Gives the frame to the viewers and the sinks, and carries out what viewers have entered.
    pub fn capture(&mut self) -> Result<()> {
        if let Some(feed) = &self.feed {
            feed.offer_frame(&self.frame, |aspect| self.stage.view_for(aspect));
            for entry in feed.take_entries(&self.frame, |aspect| self.stage.view_for(aspect)) {
                self.enter(entry);
            }
        }
        if !self.is_live && self.capture.wants_picture(self.frame.time_ms) {
            self.await_videos()?;
        }
        self.capture.take(&self.stage, &self.frame)?;
        self.failure.take().map_or(Ok(()), Err)
    }

    /// `None` once the clock runs.
    pub fn scheduler(&self) -> Option<&Scheduler> {
        if let Scheduling::InTurn(scheduler, _) = &self.scheduling { Some(scheduler) } else { None }
    }

    /// Starts the wall clock, once a stream has its first picture.
    pub fn start(&mut self) -> Result<()> {
        let Scheduling::InTurn(scheduler, engine) = std::mem::replace(&mut self.scheduling, Scheduling::Ended) else {
            return Ok(());
        };
        while self.feed.as_ref().is_some_and(Feed::is_drawing) && !pml_console::signals::is_interrupted() {
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        let feed = self.feed.clone().map(|feed| (feed, std::mem::take(&mut self.tap)));
        let thread = SchedulerThread::start(*scheduler, self.device.take(), feed, self.is_strict)?;
        let clock = thread.clock.clone();
        let engine = engine.map(|engine| EngineThread::start(engine, move || clock.now_ms().max(0.0))).transpose();
        let (engine, outcome) = match engine {
            Ok(engine) => (engine, Ok(())),
            Err(error) => (None, Err(error)),
        };
        self.scheduling = Scheduling::Live(thread, engine);
        outcome
    }

    pub fn has_started(&self) -> bool {
        matches!(self.scheduling, Scheduling::Live(..))
    }

    /// By the wall clock, once that runs.
    pub fn now_ms(&self) -> f64 {
        if let Scheduling::Live(thread, _) = &self.scheduling { thread.clock.now_ms().max(0.0) } else { 0.0 }
    }

    pub fn status(&self) -> Status {
        match &self.scheduling {
            Scheduling::InTurn(_, engine) => engine.as_ref().map_or(Status::Running, |engine| engine.status()),
            Scheduling::Live(thread, _) if thread.has_failed() => Status::Abort,
            Scheduling::Live(_, engine) => engine.as_ref().map_or(Status::Running, EngineThread::status),
            Scheduling::Ended => Status::Abort,
        }
    }

    /// On virtual time: when the run will end, as far as that can be told.
    pub fn likely_end_ms(&self) -> Option<f64> {
        let Scheduling::InTurn(_, Some(engine)) = &self.scheduling else { return None };
        self.duration_ms
            .or_else(|| engine.end_ms(self.planned_ms).filter(|_| self.planned_ms < f64::from(messages::UNKNOWN_MS)))
    }

    /// Whether there is to be no frame at `now_ms`. `is_idle` says that no document plays or is to come.
    pub fn is_over(&self, now_ms: f64, is_idle: bool) -> bool {
        match self.duration_ms {
            Some(duration_ms) => now_ms >= duration_ms,
            None => is_idle && !self.capture.is_waiting(),
        }
    }

    /// Tells the characters where the user has moved the view to, so that they still look at the user.
    pub fn set_viewer(&mut self, position: Option<glam::Vec3>) {
        self.viewer = position;
        self.stage.set_viewer(position);
    }

    /// Carries out what the user has done, in the window or as a viewer.
    pub fn enter(&mut self, entry: messages::Entry) {
        self.hub.send_user_input(match entry {
            messages::Entry::Value(control, value) => return self.set_value(&control, value),
            messages::Entry::User(value) => UserInput::Context(vec![("user".into(), value.into())]),
            messages::Entry::Fact(name, value) => UserInput::Fact { name: name.to_string(), value: value.to_string() },
        });
    }

    fn set_value(&mut self, control: &str, value: Arc<str>) {
        if let Some(journal) = &self.journal {
            journal(Entry::of_stage(
                self.frame.time_ms,
                Kind::Value { control: control.into(), value: value.to_string() },
            ));
        }
        self.stage.set_value(control, value);
    }

    /// Gives every document its final state, and completes the files so that they last until `end_ms`. A run without
    /// an end has had no frame, and so has nothing to put in place of an earlier recording.
    pub fn finish(&mut self, end_ms: Option<f64>) -> Result<()> {
        let outcome = match std::mem::replace(&mut self.scheduling, Scheduling::Ended) {
            Scheduling::InTurn(mut scheduler, engine) => {
                scheduler.stop_everything();
                engine.map_or(Ok(()), Engine::finish)
            }
            Scheduling::Live(thread, engine) => {
                let engine = engine.map(EngineThread::stop).transpose();
                thread.stop().and(engine.and_then(|engine| engine.map_or(Ok(()), Engine::finish)))
            }
            Scheduling::Ended => return Ok(()),
        };
        if let Some(feed) = &self.feed {
            feed.close();
        }
        let Some(end_ms) = end_ms else { return outcome };
        let is_drawn = !self.is_live && self.capture.wants_picture(end_ms);
        let projected = if is_drawn { self.await_videos() } else { Ok(()) };
        let end_ms = end_ms.min(self.duration_ms.unwrap_or(f64::INFINITY));
        outcome.and(projected).and(self.capture.finish(&self.stage, &self.frame, end_ms))
    }

    /// As [`Player::finish`], at the wall clock's time.
    pub fn finish_live(&mut self) -> Result<()> {
        let end_ms = self.has_started().then(|| self.now_ms());
        if let Some(end_ms) = end_ms {
            // What has sounded since the last frame belongs in the recording.
            self.schedule(end_ms);
        }
        self.finish(end_ms)
    }
}
