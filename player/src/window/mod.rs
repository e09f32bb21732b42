//! The window and its frame loop.

mod display;
mod dropped;
mod interface;
mod minds;
mod orbit;
mod overlay;
mod pace;
mod panels;
#[cfg(all(test, target_os = "linux"))]
mod tests;
mod viewing;
mod why;
#[cfg(all(unix, not(target_vendor = "apple")))]
mod x11;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use display::{Display, Graphics, UNSEEN_INTERVAL};
pub(crate) use dropped::MakeWay;
use interface::Interface;
use pml_console::{Context, Error, Result};
use pml_engines::Status;
use pml_ui::Ui;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::WindowId;

use crate::cli::StageOptions;
use crate::monitors::Monitors;
use crate::painter::{self, CANNOT_DRAW};
use crate::player::Player;

/// The window stays this long after the last document, so that the last gesture can settle.
const LINGER_MS: f64 = 600.0;

static IS_DISPLAY_LOST: AtomicBool = AtomicBool::new(false);

/// Connects to the display.
pub(crate) fn connect() -> Result<EventLoop<()>> {
    let event_loop = EventLoop::new().map_err(|cause| {
        log::info!("{cause}");
        Error::Failed("there is no display to open a window on; add --headless, with --record or --shot".into())
    })?;
    #[cfg(all(unix, not(target_vendor = "apple")))]
    x11::survive_loss_of_display(&event_loop);
    Ok(event_loop)
}

pub(crate) fn run(
    event_loop: EventLoop<()>,
    player: &mut Player,
    monitors: Monitors,
    options: &StageOptions,
    make_way: Option<MakeWay>,
) -> Result<()> {
    let mut app = App::new(player, monitors, options, make_way);
    // winit panics if the display goes in the middle of some requests.
    let ended = catch_unwind(AssertUnwindSafe(|| event_loop.run_app(&mut app)));
    // It is still there only if its connection has gone, which its surface must not outlive.
    std::mem::forget(app.display.take());
    match ended {
        _ if IS_DISPLAY_LOST.load(Ordering::Relaxed) => Err(Error::Failed("lost the display".into())),
        Ok(ended) => ended.context("lost the display").and(app.outcome),
        Err(_) => Err(Error::Failed("the window panicked".into())),
    }
}

struct App<'a> {
    player: &'a mut Player,
    options: &'a StageOptions,
    /// Until the window opens.
    unopened: Option<(Monitors, Option<MakeWay>)>,
    display: Option<Display>,
    /// Since when no document has played or been to come.
    idle_since_ms: Option<f64>,
    last_frame: Instant,
    /// When the system was asked for the frame that has yet to come.
    asked_at: Option<Instant>,
    outcome: Result<()>,
}

impl<'a> App<'a> {
    fn new(
        player: &'a mut Player,
        mut monitors: Monitors,
        options: &'a StageOptions,
        make_way: Option<MakeWay>,
    ) -> Self {
        player.history = monitors.history.take();
        App {
            player,
            options,
            unopened: Some((monitors, make_way)),
            idle_since_ms: None,
            display: None,
            last_frame: Instant::now(),
            asked_at: None,
            outcome: Ok(()),
        }
    }

    fn frame(&mut self, event_loop: &ActiveEventLoop, is_drawn: bool) {
        self.asked_at = None;
        if event_loop.exiting() || IS_DISPLAY_LOST.load(Ordering::Relaxed) {
            return event_loop.exit();
        }
        let Some(display) = &mut self.display else { return };
        let (now_ms, status) = (self.player.now_ms(), self.player.status());
        let is_idle = status == Status::Done && !display.interface.dropped.is_playing();
        self.idle_since_ms = is_idle.then(|| self.idle_since_ms.unwrap_or(now_ms));
        let has_lingered = self.idle_since_ms.is_some_and(|since_ms| now_ms >= since_ms + LINGER_MS);
        let is_over =
            self.player.has_started() && (status == Status::Abort || self.player.is_over(now_ms, has_lingered));
        if is_over || display.interface.viewing.wants_to_quit || pml_console::signals::is_interrupted() {
            return event_loop.exit();
        }
        display.recover(event_loop, self.options);
        if let Err(error) = self.try_frame(is_drawn) {
            self.fail(event_loop, error);
        }
    }

    fn try_frame(&mut self, is_drawn: bool) -> Result<()> {
        let Some(display) = &mut self.display else { return Ok(()) };
        let began = Instant::now();
        let elapsed = began - std::mem::replace(&mut self.last_frame, began);
        let is_first = !self.player.has_started();
        let drawn = match display.graphics {
            Some(_) => painter::guarded(|| draw(self.player, display, is_drawn, began, elapsed)),
            None => {
                step(self.player, &mut display.interface, None, display.stage_size, display.stage_size);
                Ok(())
            }
        };
        match drawn {
            Err(_) if IS_DISPLAY_LOST.load(Ordering::Relaxed) => {}
            Err(cause) if is_first || self.options.encoding.strict => return Err(cause),
            Err(cause) => display.lose(&cause),
            Ok(()) => {}
        }
        self.player.capture()?;
        if is_first {
            if let Some(Graphics { screen, renderer, .. }) = &mut display.graphics {
                screen.gpu().wait().context(CANNOT_DRAW)?;
                painter::load_in_background(renderer)?;
            }
            self.player.start()?;
            pml_console::spawn("fonts", pml_ui::list_system_fonts)?;
            self.last_frame = Instant::now();
        }
        Ok(())
    }

    fn fail(&mut self, event_loop: &ActiveEventLoop, error: Error) {
        self.outcome = Err(error);
        event_loop.exit();
    }
}

/// Works out the frame of the present moment, for a picture of `size`. The one on the screen has `shown_size`.
fn step(player: &mut Player, interface: &mut Interface, ui: Option<&Ui>, shown_size: [u32; 2], size: [u32; 2]) {
    interface.report_clicks(player, shown_size, ui);
    interface.dropped.attend(&player.hub);
    player.frame(player.now_ms(), size[0].max(1) as f32 / size[1].max(1) as f32);
    let view = interface.viewing.orbit.apply(player.frame.view);
    player.set_viewer((view != player.frame.view).then_some(view.position));
    player.frame.view = view;
}

/// Steps, and with `is_drawn` shows the result. The frame `began` when the last had taken `elapsed`.
fn draw(player: &mut Player, display: &mut Display, is_drawn: bool, began: Instant, elapsed: Duration) -> Result<()> {
    let Display { graphics: Some(Graphics { screen, renderer, overlay }), interface, stage_size, window, pace, .. } =
        display
    else {
        return Ok(());
    };
    // A device that has been destroyed says so only when it is polled.
    screen.gpu().device.poll(wgpu::PollType::Poll).ok();
    screen.gpu().check().context(CANNOT_DRAW)?;
    // Getting the back buffer may wait for the display, so the clock is read after it.
    let back_buffer = if is_drawn { screen.acquire() } else { None };
    let inset = overlay.ui.inset(screen.size());
    let size = inset.as_ref().map_or(screen.size(), |it| [it.texture().width(), it.texture().height()]);
    step(player, interface, Some(&overlay.ui), std::mem::replace(stage_size, size), size);

    let Some(back_buffer) = back_buffer else { return Ok(()) };
    interface.times.push(elapsed.as_secs_f32() * 1000.0);
    if !player.has_started() {
        painter::upload_for(renderer, &player.frame, size);
    }
    renderer.draw(&player.frame, inset.as_ref().unwrap_or(back_buffer.view()));
    interface.draw(player, window, overlay, back_buffer.view());

    player.meter.mark(crate::meter::Part::Encoding);
    window.pre_present_notify();
    screen.present(back_buffer);
    player.meter.end(&player.frame, screen.gpu(), renderer, size)?;
    pace.follow(began, || window.current_monitor()?.refresh_rate_millihertz());
    renderer.set_display_ms(pace.refresh_ms());
    renderer.pace(pace.cost_ms(began, Instant::now()));
    Ok(())
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if let Some((monitors, make_way)) = self.unopened.take() {
            match Display::open(event_loop, self.options, monitors, make_way) {
                Ok(display) => self.display = Some(display),
                Err(error) => self.fail(event_loop, error),
            }
            self.last_frame = Instant::now();
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        let Some(display) = self.display.as_mut().filter(|it| it.window.id() == id && !it.is_gone) else { return };
        match event {
            // On macOS only Cmd-Q does that, and `exiting` follows.
            WindowEvent::Destroyed if cfg!(target_os = "macos") => {}
            WindowEvent::Destroyed if self.options.kiosk && self.player.has_started() => {
                display.is_gone = true;
                display.lose(&Error::Failed("the window was destroyed".into()));
            }
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::Resized(size) => {
                if let Some(graphics) = &mut display.graphics {
                    graphics.screen.resize(size.into());
                }
            }
            WindowEvent::Occluded(is_covered) => display.is_covered = is_covered,
            WindowEvent::RedrawRequested => self.frame(event_loop, true),
            _ => {
                let overlay = display.graphics.as_mut().map(|graphics| &mut graphics.overlay);
                display.interface.take(&event, &display.window, &self.player.frame, overlay);
            }
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if IS_DISPLAY_LOST.load(Ordering::Relaxed) {
            return event_loop.exit();
        }
        let Some(display) = &mut self.display else { return };
        let now = Instant::now();
        let due = self.last_frame + display.pace.interval();
        if now < due {
            return event_loop.set_control_flow(ControlFlow::WaitUntil(due));
        }
        let is_hidden = display.is_hidden();
        if !is_hidden {
            display.window.request_redraw();
            display.pace.fall_due(|| display.graphics.as_ref().is_some_and(Graphics::is_busy));
        }
        // A recording or a viewer needs every frame, whether or not anyone sees the window.
        let patience = match self.player.is_filmed() {
            true if is_hidden => Duration::ZERO,
            true => display.pace.interval().min(UNSEEN_INTERVAL),
            false => UNSEEN_INTERVAL,
        };
        let overdue = *self.asked_at.get_or_insert(now) + patience;
        event_loop.set_control_flow(ControlFlow::WaitUntil(overdue));
        if now >= overdue {
            self.frame(event_loop, false);
        }
    }

    fn exiting(&mut self, event_loop: &ActiveEventLoop) {
        if IS_DISPLAY_LOST.load(Ordering::Relaxed) {
            return;
        }
        // The surface must go before the connection to the display does.
        self.display = None;
        // The system is ending the process, as on Cmd-Q, and `run_app` will not return.
        if !event_loop.exiting()
            && let Err(error) = crate::output::commit(self.player.finish_live())
        {
            pml_console::report_error(&error);
        }
    }
}
