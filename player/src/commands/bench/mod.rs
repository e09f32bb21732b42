//! `bench`: how long frames take, with characters who speak, gesture, gaze and idle, each out of step with the rest.

mod crowd;
mod flood;
mod live;
mod options;
mod plot;
mod report;

use std::ops::Range;
use std::time::{Duration, Instant};

use image::ImageFormat;

use self::crowd::{Crowd, UNDER_WAY_MS};
pub(crate) use self::options::Options;
use self::report::Report;
use crate::capture::Trace;
use crate::conductor::Conductor;
use crate::crew::Helpers;
use crate::error::{Context, Result};
use crate::meter::{Log, Meter, Part, SharedLog};
use crate::painter::Painter;
use crate::show::Show;
use crate::{console, output};

/// At least so many frames build pipelines and fill caches, and are not measured.
const WARM_UP_FRAMES: usize = 10;
/// Automatic quality gets this long to settle.
const SETTLING: Duration = Duration::from_secs(20);

/// Which laps of the log count.
struct Measured {
    laps: Range<usize>,
    /// Those that follow, under `--hitch`.
    flood: Option<flood::Outcome>,
}

pub(super) fn bench(options: &Options) -> Result<()> {
    let began = Instant::now();
    let stage_options = options.stage()?;
    let (hub, mut conductor) = stage_options.hub()?;
    let crowd = Crowd::enter(hub.connect(), options)?;
    conductor.tick(0.0, 0.0, usize::MAX);

    let is_offscreen = !options.no_render && !options.window;
    let painter = is_offscreen.then(|| Painter::live(options.size, options.look.wishes())).transpose()?;
    let (log, mut show) = (SharedLog::default(), Show::new(&stage_options, options.is_live())?);
    show.stage = show.stage.with_crew(Helpers::new(options.threads()));
    show.meter = Meter::on(log.clone(), painter);
    let measured = if options.is_live() {
        live::run(conductor, show, crowd, options, &stage_options, &log)?
    } else {
        run_virtually(conductor, show, crowd, options, &log)?
    };

    let log = log.lock();
    let report = Report::new(options, &log, &measured, began);
    console::result(if options.json {
        serde_json::to_string(&report).context("cannot write JSON")?
    } else {
        report.table()
    })?;
    options
        .plot
        .as_ref()
        .map_or(Ok(()), |path| output::save_picture(&plot::draw(&report, &log, &measured), path, ImageFormat::Png))
}

/// Whether the next frame may be measured.
fn is_warm(log: &Log) -> bool {
    let is_settled = log.drawing.as_ref().is_none_or(|drawing| drawing.is_settled)
        || log.first_frame_at.is_some_and(|first| first.elapsed() > SETTLING);
    log.time_ms >= UNDER_WAY_MS && log.laps.len() > WARM_UP_FRAMES && is_settled
}

/// Each frame follows the last at once, and moves the clock on by the length that it should have.
fn run_virtually(
    mut conductor: Conductor,
    mut show: Show,
    mut crowd: Crowd,
    options: &Options,
    log: &SharedLog,
) -> Result<Measured> {
    let mut frame = |show: &mut Show, now_ms: f64, is_timed: bool| {
        // Live, a document is read, voiced and solved on its client's thread.
        crowd.attend(now_ms)?;
        show.meter.begin();
        conductor.tick(now_ms, 0.0, usize::MAX);
        show.meter.mark(Part::Schedule);
        show.direct(conductor.timeline.drain_directions());
        show.step(now_ms, show.aspect);
        if is_timed { show.meter.end_unseen(&show.frame) } else { Ok(()) }
    };
    frame(&mut show, 0.0, true)?;
    while show.frame.time_ms < UNDER_WAY_MS {
        let now_ms = show.frame.time_ms + 100.0;
        frame(&mut show, now_ms, false)?;
    }
    let mut next_frame = |show: &mut Show| frame(show, show.frame.time_ms + options.budget_ms(), true);
    while !is_warm(&log.lock()) {
        next_frame(&mut show)?;
    }

    let first = log.lock().laps.len();
    let mut trace = options.trace.as_deref().map(Trace::create).transpose()?;
    for _ in 0..options.frames {
        next_frame(&mut show)?;
        if let Some(trace) = &mut trace {
            trace.write(&show.stage)?;
        }
    }
    trace.map_or(Ok(()), Trace::close)?;
    if let Some((path, painter)) = options.picture.as_ref().zip(show.meter.painter.as_mut()) {
        output::save_picture(&painter.picture(&show.frame)?, path, ImageFormat::Png)?;
    }
    Ok(Measured { laps: first..first + options.frames as usize, flood: None })
}
