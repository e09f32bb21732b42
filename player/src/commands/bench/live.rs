//! A measured run on the wall clock, through the loop, the threads and the sockets that `serve` has.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::crowd::Crowd;
use super::flood::Flood;
use super::{Measured, Options, is_warm};
use crate::cli::StageOptions;
use crate::conductor::Conductor;
use crate::error::{Error, Result};
use crate::live::{self, Ending};
use crate::meter::SharedLog;
use crate::show::Show;
use crate::{console, signals};

/// How often the dialogue engine looks at the clock.
const POLL: Duration = Duration::from_millis(10);

pub(super) fn run(
    conductor: Conductor,
    show: Show,
    crowd: Crowd,
    options: &Options,
    stage_options: &StageOptions,
    log: &SharedLog,
) -> Result<Measured> {
    conductor.hub.go_live();
    let flood = options.hitch.then(|| Flood::prepare(&conductor.hub, options)).transpose()?;
    let has_ended = Arc::new(AtomicBool::new(false));
    let mut director = Director { crowd, log: log.clone(), has_ended: has_ended.clone() };
    let frames = options.frames as usize;
    let directing = console::spawn("bench", move || director.direct(frames, flood))?;
    signals::catch_signals();
    let ending = || if directing.is_finished() { Ending::Now } else { Ending::NotYet };
    let outcome = live::run(conductor, show, stage_options, &mut || Ok(()), &ending, Arc::new(|| {}));
    has_ended.store(true, Ordering::Relaxed);
    outcome.and(directing.join().unwrap_or_else(|_| Err(Error::Failed("the benchmark's thread panicked".into()))))
}

struct Director {
    crowd: Crowd,
    log: SharedLog,
    has_ended: Arc<AtomicBool>,
}

impl Director {
    fn direct(&mut self, frames: usize, flood: Option<Flood>) -> Result<Measured> {
        let log = self.log.clone();
        let first = self.play_until(|_| is_warm(&log.lock()))?;
        let last = self.play_until(|lap| lap >= first + frames)?;
        let laps = first..first + frames;
        let Some(flood) = flood else { return Ok(Measured { laps, flood: None }) };

        let mut flood = flood.start(last)?;
        let avatar_lap = self.play_until(|lap| lap >= last + frames / 3)?;
        flood.load_avatar(avatar_lap)?;
        // The frames in which the avatar comes on must be among those measured.
        let loaded_lap = self.play_until(|_| flood.has_answered())?;
        let end = self.play_until(|lap| lap >= (last + frames).max(loaded_lap + frames.div_ceil(3)))?;
        Ok(Measured { laps, flood: Some(flood.stop(end)?) })
    }

    /// Keeps the crowd talking until `is_done` with the number of laps so far, and returns that number.
    fn play_until(&mut self, is_done: impl Fn(usize) -> bool) -> Result<usize> {
        loop {
            let log = self.log.lock();
            let (laps, now_ms) = (log.laps.len(), log.time_ms);
            drop(log);
            if is_done(laps) {
                return Ok(laps);
            }
            if self.has_ended.load(Ordering::Relaxed) {
                return Err(Error::Failed("the run was ended before all its frames were measured".into()));
            }
            self.crowd.attend(now_ms)?;
            std::thread::sleep(POLL);
        }
    }
}
