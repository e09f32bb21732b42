//! The frame loop's side of a run: the stage, and the files that it is captured to.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use pml_audio::Hearing;
use pml_model::Frame;
use pml_stage::{Direction, Stage};

use crate::capture::Capture;
use crate::cli::{StageOptions, Switch};
use crate::console;
use crate::crew::{self, Helpers};
use crate::error::{Error, Result};
use crate::journal::{Exact, Happening, Journal, Line};
use crate::memory::Trimmer;
use crate::meter::{Meter, Part};
use crate::projector::Projector;

pub(crate) struct Show {
    pub stage: Stage,
    pub frame: Frame,
    pub capture: Capture,
    pub meter: Meter,
    projector: Projector,
    trimmer: Trimmer,
    /// On the wall clock no frame waits for a video, and one that fails to decode ends nothing unless `is_strict`.
    is_live: bool,
    is_strict: bool,
    /// From the last step, for [`Self::capture`] to return.
    failure: Option<Error>,
    has_window: bool,
    hearing: Hearing,
    is_hearing_new: bool,
    has_subtitles: bool,
    /// Of `--size`.
    pub aspect: f32,
    duration_ms: Option<f64>,
    /// Gets what the user enters in controls and, if there is a trace to be repeated, each frame.
    pub journal: Option<Journal>,
    has_trace: bool,
    directions_so_far: u64,
    viewer: Option<glam::Vec3>,
    /// In a replay: what is yet to be entered in which control, after the frame at which time.
    pub entries: VecDeque<(f64, String, Arc<str>)>,
}

impl Show {
    pub fn new(options: &StageOptions, is_live: bool) -> Result<Self> {
        Ok(Self {
            stage: Stage::new(options.encoding.seed, options.still).with_crew(Helpers::new(crew::usual_threads())),
            frame: Frame { background: options.look.background, ..Frame::default() },
            capture: Capture::new(options, is_live)?,
            meter: Meter::default(),
            projector: Projector::new(options.size),
            trimmer: Trimmer::default(),
            is_live,
            is_strict: options.encoding.strict,
            failure: None,
            has_window: !options.headless,
            hearing: Hearing::default(),
            is_hearing_new: false,
            has_subtitles: options.subtitles == Switch::On,
            aspect: options.size[0] as f32 / options.size[1] as f32,
            duration_ms: options.duration.map(f64::from),
            journal: None,
            has_trace: options.trace.is_some(),
            directions_so_far: 0,
            viewer: None,
            entries: VecDeque::new(),
        })
    }

    pub fn direct(&mut self, directions: impl IntoIterator<Item = Direction>) {
        for direction in directions {
            self.capture.direct(&direction);
            self.trimmer.note(&direction);
            self.stage.direct(direction);
            self.directions_so_far += 1;
        }
    }

    /// Fills `frame` for a picture that is `aspect` times as wide as it is high.
    pub fn step(&mut self, now_ms: f64, aspect: f32) {
        if let Some(journal) = self.journal.as_ref().filter(|_| self.has_trace) {
            let (directions, viewer) = (self.directions_so_far, self.viewer.map(Into::into));
            journal(Line::of_stage(now_ms, Happening::Frame { exactly: Exact(now_ms), directions, aspect, viewer }));
        }
        while let Some((_, control, value)) = self.entries.pop_front_if(|(time_ms, ..)| *time_ms < now_ms) {
            self.stage.set_value(&control, value);
        }
        self.stage.step(now_ms, aspect, &mut self.frame);
        if !self.has_subtitles {
            self.frame.subtitles.clear();
        }
        if self.hearing.update(&self.frame) {
            self.capture.hear(&self.hearing);
            self.is_hearing_new = true;
        }
        self.projector.forget_ended(&self.frame);
        self.trimmer.step(now_ms);
        if self.is_live
            && (self.has_window || self.capture.wants_picture(f64::INFINITY))
            && let Err(error) = self.projector.project(&mut self.frame, false)
        {
            self.failure = console::warn_or_fail(self.is_strict, error.to_string()).err();
        }
        self.meter.mark(Part::Animation);
    }

    /// Leaves word of where sounds are heard from, if that has changed. It never waits, but tries again next time.
    pub fn post_hearing(&mut self, post: &Mutex<Hearing>) {
        if let Some(mut posted) = self.is_hearing_new.then(|| post.try_lock().ok()).flatten() {
            posted.copy_from(&self.hearing);
            self.is_hearing_new = false;
        }
    }

    /// Tells the characters where the user has moved the view to, so that they still look at the user.
    pub fn set_viewer(&mut self, position: Option<glam::Vec3>) {
        self.viewer = position;
        self.stage.set_viewer(position);
    }

    /// Keeps what the user has entered in a control.
    pub fn set_value(&mut self, control: &str, value: Arc<str>) {
        if let Some(journal) = &self.journal {
            let happening = Happening::Value { control: control.into(), value: value.to_string() };
            journal(Line::of_stage(self.frame.time_ms, happening));
        }
        self.stage.set_value(control, value);
    }

    pub fn capture(&mut self) -> Result<()> {
        if !self.is_live && self.capture.wants_picture(self.frame.time_ms) {
            self.projector.project(&mut self.frame, true)?;
        }
        self.capture.take(&self.stage, &self.frame)?;
        self.failure.take().map_or(Ok(()), Err)
    }

    /// Whether there is to be no frame at `now_ms`. `is_idle` says that no document plays or is to come.
    pub fn is_over(&self, now_ms: f64, is_idle: bool) -> bool {
        match self.duration_ms {
            Some(duration_ms) => now_ms >= duration_ms,
            None => is_idle && !self.capture.is_waiting(),
        }
    }

    /// Completes the files. The run has lasted until `now_ms`.
    pub fn finish(&mut self, now_ms: f64) -> Result<()> {
        let is_drawn = !self.is_live && self.capture.wants_picture(now_ms);
        let projected = if is_drawn { self.projector.project(&mut self.frame, true) } else { Ok(()) };
        let end_ms = now_ms.min(self.duration_ms.unwrap_or(f64::INFINITY));
        projected.and(self.capture.finish(&self.stage, &self.frame, end_ms))
    }
}
