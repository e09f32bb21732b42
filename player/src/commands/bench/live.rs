//! The engine of a measured run on the wall clock, which has the loop, the threads and the sockets of `serve`.

use std::sync::{Arc, OnceLock};

use pml_console::{Error, Result};
use pml_engines::{Engine, Status};

use super::crowd::Crowd;
use super::flood::{Flood, Running};
use super::report::{Measured, is_warm};
use crate::meter::SharedLog;

/// How often it looks at the clock, in milliseconds.
const POLL_MS: f64 = 10.0;

/// Each but the first has the lap at which it ends, or before which it cannot.
enum Phase {
    WarmingUp,
    Quiet(usize),
    Flooded(usize, Running),
    Loading(usize, Running),
    Loaded(usize, Running),
    Over(Result<()>),
}

pub(super) struct LiveBench {
    crowd: Crowd,
    log: SharedLog,
    frames: usize,
    flood: Option<Flood>,
    phase: Phase,
    first_lap: usize,
    next_ms: f64,
    pub measured: Arc<OnceLock<Measured>>,
}

impl LiveBench {
    pub fn new(crowd: Crowd, log: SharedLog, frames: usize, flood: Option<Flood>) -> LiveBench {
        LiveBench {
            crowd,
            log,
            frames,
            flood,
            phase: Phase::WarmingUp,
            first_lap: 0,
            next_ms: 0.0,
            measured: Arc::default(),
        }
    }

    fn next_phase(&mut self, phase: Phase, now_ms: f64) -> Result<Phase> {
        self.crowd.attend(now_ms)?;
        let (lap, frames) = (self.log.lock().laps.len(), self.frames);
        let laps = self.first_lap..self.first_lap + frames;
        let over = |flood| Phase::Over(self.measured.set(Measured { laps, flood }).or(Ok(())));
        Ok(match phase {
            Phase::WarmingUp if is_warm(&self.log.lock()) => {
                self.first_lap = lap;
                Phase::Quiet(lap + frames)
            }
            Phase::Quiet(end) if lap >= end => match self.flood.take() {
                Some(flood) => Phase::Flooded(lap + frames / 3, flood.start(lap)?),
                None => over(None),
            },
            Phase::Flooded(end, mut flood) if lap >= end => {
                flood.load_avatar(lap)?;
                Phase::Loading(end - frames / 3 + frames, flood)
            }
            // The frames in which the avatar comes on must be among those measured.
            Phase::Loading(end, flood) if flood.has_answered() => {
                Phase::Loaded(end.max(lap + frames.div_ceil(3)), flood)
            }
            Phase::Loaded(end, flood) if lap >= end => over(Some(flood.stop(lap)?)),
            unchanged => unchanged,
        })
    }
}

impl Engine for LiveBench {
    fn poll(&mut self, now_ms: f64) -> bool {
        self.next_ms = now_ms + POLL_MS;
        if self.status() == Status::Running {
            let phase = std::mem::replace(&mut self.phase, Phase::WarmingUp);
            self.phase = self.next_phase(phase, now_ms).unwrap_or_else(|error| Phase::Over(Err(error)));
        }
        false
    }

    fn next_due_ms(&self) -> Option<f64> {
        Some(self.next_ms)
    }

    fn status(&self) -> Status {
        Status::of(matches!(self.phase, Phase::Over(_)), false)
    }

    fn finish(self: Box<Self>) -> Result<()> {
        match self.phase {
            Phase::Over(outcome) => outcome,
            _ => Err(Error::Failed("the run was ended before all its frames were measured".into())),
        }
    }
}
