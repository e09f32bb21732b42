//! Plays a run to its end: on virtual time, on the wall clock, or in a window.

use std::time::Duration;

use pml_audio::DeviceOutput;
use pml_console::{Context, Result, signals};
use pml_engines::{Engine, Status};
use pml_feed::Feed;
use pml_runtime::Scheduler;
use pml_video::{Format, Stream};

use crate::capture::Capture;
use crate::cli::StageOptions;
use crate::monitors::Monitors;
use crate::painter::CANNOT_DRAW;
use crate::player::Player;
use crate::progress::Progress;
use crate::window::{self, MakeWay};

/// Without `--fps`.
const STREAM_FPS: f64 = 30.0;

/// Opens the outputs that `options` name. From here on a signal ends the run in good order.
pub(crate) fn open(
    scheduler: Scheduler,
    engine: impl Engine + 'static,
    options: &StageOptions,
    is_live: bool,
) -> Result<Player> {
    if options.stream.is_some() {
        return open_with(crate::live::feed(options, scheduler.hub()), scheduler, engine, options);
    }
    open_player(scheduler, engine, options, is_live)
}

fn open_player(
    scheduler: Scheduler,
    engine: impl Engine + 'static,
    options: &StageOptions,
    is_live: bool,
) -> Result<Player> {
    let background = options.look.load_background(scheduler.hub())?;
    signals::catch_signals();
    let capture = Capture::new(options, scheduler.logged_events(), is_live)?;
    let mut player = Player::new(scheduler, Some(Box::new(engine)), capture, options, is_live);
    player.stage.background = background;
    Ok(player)
}

/// As [`open`], for a live run whose pictures and sound go to the viewers of `feed`, and to `--stream`.
pub(crate) fn open_with(
    feed: Feed,
    scheduler: Scheduler,
    engine: impl Engine + 'static,
    options: &StageOptions,
) -> Result<Player> {
    let mut player = open_player(scheduler, engine, options, true)?;
    if let Some(target) = &options.stream {
        // Without an adapter there will never be a picture, which is no fault of the receiver.
        pml_render::Gpu::headless().context(CANNOT_DRAW)?;
        let format = Format { fps: options.fps.unwrap_or(STREAM_FPS), ..options.video_format(target.container, true)? };
        player.stream = Some(Stream::start(&feed, target.clone(), format)?);
    }
    player.feed = Some(feed);
    Ok(player)
}

/// On virtual time, unless there is a window or a stream.
pub(crate) fn play(player: Player, monitors: Monitors, options: &StageOptions) -> Result<()> {
    if options.is_live() { live(player, monitors, options, None) } else { virtually(player, options) }
}

/// Frame `n` is at `n` frame lengths, and each waits for all work that is due.
fn virtually(mut player: Player, options: &StageOptions) -> Result<()> {
    let (mut now_ms, mut frames) = (0.0, 0u64);
    let mut progress = Progress::new(options);
    let outcome = loop {
        player.schedule(now_ms);
        if player.status() == Status::Abort
            || signals::is_interrupted()
            || (frames > 0 && player.is_over(now_ms, false))
        {
            break Ok(());
        }
        player.animate(now_ms, player.aspect);
        let captured = player.capture();
        progress.update(now_ms, || player.likely_end_ms());
        frames += 1;
        let is_last = player.is_over(now_ms, player.status() == Status::Done);
        now_ms = frames as f64 * 1000.0 / options.fps();
        if captured.is_err() || is_last {
            break captured;
        }
        // The last document's end is not to be reported from beyond the end of the run.
        now_ms = now_ms.min(options.duration.map_or(f64::INFINITY, f64::from));
    };
    outcome.and(player.finish((frames > 0).then_some(now_ms)))
}

/// Plays until the engine, `--duration`, a signal or the user ends it.
pub(crate) fn live(
    mut player: Player,
    monitors: Monitors,
    options: &StageOptions,
    make_way: Option<MakeWay>,
) -> Result<()> {
    let outcome = if options.headless {
        unseen(&mut player, options)
    } else {
        window::connect().and_then(|event_loop| {
            player.device = Some(DeviceOutput::open(options.audio_device.as_deref(), options.audio_delay));
            window::run(event_loop, &mut player, monitors, options, make_way)
        })
    };
    outcome.and(player.finish_live())
}

/// Frames fall on whole multiples of their length, and of each viewer's. One that there was no time for is left out.
fn unseen(player: &mut Player, options: &StageOptions) -> Result<()> {
    let mut time_ms = f64::NEG_INFINITY;
    player.schedule(0.0);
    if player.stream.is_some() {
        // Its first picture takes long, and is drawn before the clock starts.
        time_ms = 0.0;
        player.frame(time_ms, player.aspect);
        player.capture()?;
    }
    player.start()?;
    loop {
        let now_ms = player.now_ms();
        let watched_ms = player.feed.as_ref().and_then(|feed| feed.next_frame_ms(time_ms, now_ms));
        time_ms = pml_feed::next_frame_ms(options.fps(), time_ms, now_ms).min(watched_ms.unwrap_or(f64::INFINITY));
        std::thread::sleep(Duration::from_secs_f64((time_ms - player.now_ms()).max(0.0) / 1000.0));
        let status = player.status();
        if status == Status::Abort || signals::is_interrupted() || player.is_over(time_ms, status == Status::Done) {
            return Ok(());
        }
        player.frame(time_ms, player.aspect);
        player.capture()?;
        player.meter.end_unseen(&player.frame)?;
    }
}
