//! `play` of a journal.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;

use pml_schema::{Diagnostic, Severity};

use crate::cli::StageOptions;
use crate::conductor::Conductor;
use crate::error::{Error, Result};
use crate::journal::{Audit, Happening, Line, Replay, Session};
use crate::live::{self, Ending};
use crate::script::Engine;
use crate::show::Show;
use crate::{console, signals};

/// Live, the timeline is never further ahead of a frame than this, in milliseconds.
const LONGEST_LEAD_MS: u32 = 10_000;

pub(super) fn replay(path: &Path, bytes: Vec<u8>, mut options: StageOptions) -> Result<()> {
    let (is_strict, has_own_rate) = (options.encoding.strict, options.fps.is_some());
    let (session, diagnostics) = read(path, &bytes, is_strict);
    drop(bytes);
    diagnostics.iter().for_each(console::report);
    let mut session = session.ok_or(Error::Reported)?;
    session.header.impose(&mut options)?;
    options.is_replay = true;
    let (hub, mut conductor) = options.hub()?;
    options.encoding.strict = is_strict;
    signals::catch_signals();
    let mut show = Show::new(&options, !options.headless)?;
    show.entries = session.lines.iter().filter_map(entry).collect();

    let is_frame = |line: &mut Line| matches!(line.happening, Happening::Frame { .. });
    let frames: Vec<_> = session.lines.extract_if(.., is_frame).collect();
    let end_ms = session.lines.iter().chain(&frames).map(|line| line.time).fold(0.0, f64::max);
    let audit = Audit::new(&session, is_strict);
    Replay::install(session, &audit, &mut conductor);
    if !options.headless {
        hub.go_live();
        conductor.tick(0.0, 0.0, usize::MAX);
        let ending = || match () {
            () if audit.has_failed() => Ending::Now,
            () if audit.is_over() => Ending::Idle,
            () => Ending::NotYet,
        };
        return live::run(conductor, show, &options, &mut || Ok(()), &ending, Arc::new(|| {})).and(audit.outcome());
    }
    if frames.is_empty() || has_own_rate || options.duration.is_some() {
        return super::play::play_virtually(audit, conductor, show, &options);
    }
    let outcome = repeat_frames(frames, &audit, &mut conductor, &mut show);
    let is_whole = outcome.is_ok() && !audit.has_failed() && !signals::is_interrupted();
    let end_ms = if is_whole { end_ms } else { show.frame.time_ms };
    conductor.tick(end_ms, 0.0, usize::MAX);
    conductor.stop_everything();
    outcome.and(audit.outcome()).and(show.finish(end_ms))
}

/// Gives `None` if there is an error. With `is_strict`, warnings are errors.
pub(super) fn read(path: &Path, bytes: &[u8], is_strict: bool) -> (Option<Session>, Vec<Diagnostic>) {
    match Session::read(path, bytes) {
        Err(error) => (None, vec![error]),
        Ok((_, warnings)) if is_strict && !warnings.is_empty() => {
            (None, warnings.into_iter().map(|it| Diagnostic { severity: Severity::Error, ..it }).collect())
        }
        Ok((session, warnings)) => (Some(session), warnings),
    }
}

fn entry(line: &Line) -> Option<(f64, String, Arc<str>)> {
    let Happening::Value { control, value } = &line.happening else { return None };
    Some((line.time, control.clone(), value.as_str().into()))
}

/// Works out the very frames that the session had, each knowing no more of the timeline than it did then.
fn repeat_frames(frames: Vec<Line>, audit: &Audit, conductor: &mut Conductor, show: &mut Show) -> Result<()> {
    let (mut ready, mut given) = (VecDeque::new(), 0);
    for line in frames {
        let Happening::Frame { exactly, directions, aspect, viewer } = line.happening else { continue };
        let wanted = directions.saturating_sub(given) as usize;
        for lead_ms in 0..LONGEST_LEAD_MS {
            conductor.tick(exactly.0 + f64::from(lead_ms), 0.0, usize::MAX);
            ready.extend(conductor.timeline.drain_directions());
            if ready.len() >= wanted {
                break;
            }
        }
        if audit.has_failed() || signals::is_interrupted() {
            break;
        }
        given = given.max(directions);
        show.direct(ready.drain(..wanted.min(ready.len())));
        show.set_viewer(viewer.map(Into::into));
        show.step(exactly.0, aspect);
        show.capture()?;
    }
    Ok(())
}

impl Engine for Audit {
    fn run_until(&mut self, conductor: &mut Conductor, now_ms: f64) {
        conductor.tick(now_ms, 0.0, usize::MAX);
    }

    fn is_over(&self) -> bool {
        Audit::is_over(self)
    }

    fn has_failed(&self) -> bool {
        Audit::has_failed(self)
    }

    fn finish(self) -> Result<()> {
        self.outcome()
    }
}
