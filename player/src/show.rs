//! The frame loop's side of a run: the stage, and the files that it is captured to.

use pml_model::Frame;
use pml_stage::{Direction, Stage};

use crate::capture::Capture;
use crate::cli::{StageOptions, Switch};
use crate::error::Result;

pub(crate) struct Show {
    stage: Stage,
    pub frame: Frame,
    pub capture: Capture,
    has_subtitles: bool,
    /// Of `--size`.
    pub aspect: f32,
    duration_ms: Option<f64>,
}

impl Show {
    pub fn new(options: &StageOptions) -> Result<Self> {
        Ok(Self {
            stage: Stage::new(options.encoding.seed, options.still),
            frame: Frame { background: options.background, ..Frame::default() },
            capture: Capture::new(options)?,
            has_subtitles: options.subtitles == Switch::On,
            aspect: options.size[0] as f32 / options.size[1] as f32,
            duration_ms: options.duration.map(f64::from),
        })
    }

    pub fn direct(&mut self, directions: impl IntoIterator<Item = Direction>) {
        for direction in directions {
            self.capture.direct(&direction);
            self.stage.direct(direction);
        }
    }

    /// Fills `frame` for a picture that is `aspect` times as wide as it is high.
    pub fn step(&mut self, now_ms: f64, aspect: f32) {
        self.stage.step(now_ms, aspect, &mut self.frame);
        if !self.has_subtitles {
            self.frame.subtitles.clear();
        }
    }

    /// Tells the characters where the user has moved the view to, so that they still look at the user.
    pub fn set_viewer(&mut self, position: Option<glam::Vec3>) {
        self.stage.set_viewer(position);
    }

    pub fn capture(&mut self) -> Result<()> {
        self.capture.take(&self.stage, &self.frame)
    }

    /// Whether there is to be no frame at `now_ms`. `is_idle` says that no document plays or is to come.
    pub fn is_over(&self, now_ms: f64, is_idle: bool) -> bool {
        match self.duration_ms {
            Some(duration_ms) => now_ms >= duration_ms,
            None => is_idle && !self.capture.has_shots_to_take(),
        }
    }

    /// Completes the files. The run has lasted until `now_ms`.
    pub fn finish(self, now_ms: f64) -> Result<()> {
        self.capture.finish(&self.frame, now_ms.min(self.duration_ms.unwrap_or(f64::INFINITY)))
    }
}
