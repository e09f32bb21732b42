//! `bench`: how long frames take, with characters who speak, gesture, gaze and idle, each out of step with the rest.

mod crowd;
mod flood;
mod live;
mod options;
mod plot;
mod report;

use std::time::Instant;

use image::ImageFormat;
use pml_console::{self as console, Context, Error, Result};
use pml_runtime::Client;

use self::crowd::{Crowd, UNDER_WAY_MS};
use self::flood::Flood;
use self::live::LiveBench;
pub(crate) use self::options::Options;
use self::report::{Measured, Report, is_warm};
use crate::capture::{Capture, Trace};
use crate::meter::{Meter, SharedLog};
use crate::painter::Painter;
use crate::player::Player;
use crate::{output, run};

pub(super) fn bench(options: &Options) -> Result<()> {
    let began = Instant::now();
    output::check()?;
    let stage = options.stage();
    let is_offscreen = !options.no_render && !options.window;
    let mut painter = is_offscreen.then(|| Painter::live(options.size, options.look.request()));
    let (mut scheduler, monitors) = super::scheduler(&stage)?;
    let hub = scheduler.hub().clone();
    let crowd = Crowd::enter(Client::connect(&hub), options)?;
    scheduler.run_until(0.0);

    painter.as_mut().map(Painter::graphics).transpose()?;
    let log = SharedLog::default();
    let meter = Meter::on(log.clone(), painter);
    let measured = if options.is_live() {
        hub.go_live();
        let flood = options.hitch.then(|| Flood::prepare(&hub, options)).transpose()?;
        let engine = LiveBench::new(crowd, log.clone(), options.frames as usize, flood);
        let measured = engine.measured.clone();
        let mut player = run::open(scheduler, engine, &stage, true)?;
        player.meter = meter;
        run::live(player, monitors, &stage, None)?;
        measured.get().cloned().ok_or(Error::Reported)?
    } else {
        let mut player = Player::new(scheduler, None, Capture::default(), &stage, false);
        player.stage.background = stage.look.load_background(&player.hub)?;
        player.meter = meter;
        run_virtually(player, crowd, options, &log)?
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

/// Each frame follows the last at once, and moves the clock on by the length that it should have.
fn run_virtually(mut player: Player, mut crowd: Crowd, options: &Options, log: &SharedLog) -> Result<Measured> {
    let mut frame = |player: &mut Player, now_ms: f64, is_timed: bool| {
        // Live, a document is read, voiced and solved on its client's thread.
        crowd.attend(now_ms)?;
        player.frame(now_ms, player.aspect);
        if is_timed { player.meter.end_unseen(&player.frame) } else { Ok(()) }
    };
    frame(&mut player, 0.0, true)?;
    while player.frame.time_ms < UNDER_WAY_MS {
        let now_ms = player.frame.time_ms + 100.0;
        frame(&mut player, now_ms, false)?;
    }
    let mut next_frame = |player: &mut Player| frame(player, player.frame.time_ms + options.budget_ms(), true);
    while !is_warm(&log.lock()) {
        next_frame(&mut player)?;
    }

    let first = log.lock().laps.len();
    let mut trace = options.trace.as_deref().map(Trace::create).transpose()?;
    for _ in 0..options.frames {
        next_frame(&mut player)?;
        if let Some(trace) = &mut trace {
            trace.write(&player.stage)?;
        }
    }
    trace.map_or(Ok(()), Trace::close)?;
    if let Some((path, painter)) = options.picture.as_ref().zip(player.meter.painter.as_mut()) {
        output::save_picture(&painter.picture(&player.frame)?, path, ImageFormat::Png)?;
    }
    Ok(Measured { laps: first..first + options.frames as usize, flood: None })
}
