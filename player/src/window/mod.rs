//! The window and its frame loop.

mod dropped;
mod interface;
mod journal;
mod minds;
mod orbit;
mod panels;
mod selection;
mod viewing;
mod why;

use std::sync::Arc;
use std::time::{Duration, Instant};

use pml_render::{Renderer, Screen};
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Fullscreen, Window, WindowId};

use crate::cli::StageOptions;
use crate::error::{Context, Error, Result};
use crate::live::Performance;
use crate::painter::CANNOT_DRAW;
pub(crate) use dropped::MakeWay;
use interface::Interface;
pub(crate) use journal::Journal;

/// A window that the system does not ask to draw, as when it is hidden, still steps the stage this often.
const UNSEEN_INTERVAL: Duration = Duration::from_millis(100);

/// Connects to the display.
pub(crate) fn connect() -> Result<EventLoop<()>> {
    EventLoop::new().map_err(|cause| {
        log::info!("{cause}");
        Error::Failed("there is no display to open a window on; add --headless, with --record or --shot".into())
    })
}

pub(crate) fn run(event_loop: EventLoop<()>, performance: &mut Performance, options: &StageOptions) -> Result<()> {
    let mut app =
        App { performance, options, display: None, last_frame: Instant::now(), asked_at: None, outcome: Ok(()) };
    event_loop.run_app(&mut app).context("lost the display")?;
    app.outcome
}

struct Display {
    screen: Screen,
    renderer: Renderer,
    interface: Interface,
    /// Of the stage's picture in the last frame, in pixels.
    stage_size: [u32; 2],
    /// The least time from one frame to the next.
    interval: Duration,
    is_covered: bool,
    is_minimised: bool,
    /// When the system was last asked that. It tells of no such change by itself.
    looked_at: Instant,
    window: Arc<Window>,
}

impl Display {
    fn open(event_loop: &ActiveEventLoop, options: &StageOptions) -> Result<Self> {
        let mut attributes = Window::default_attributes()
            .with_title("pml-player")
            .with_inner_size(LogicalSize::new(options.size[0], options.size[1]));
        if options.fullscreen || options.kiosk {
            attributes = attributes.with_fullscreen(Some(Fullscreen::Borderless(None)));
            // A kiosk often runs on X without a window manager, where nobody would carry that wish out.
            if let Some(monitor) = event_loop.primary_monitor().filter(|_| options.kiosk) {
                attributes = attributes.with_position(monitor.position()).with_inner_size(monitor.size());
            }
        }
        let window = Arc::new(event_loop.create_window(attributes).context("cannot open a window")?);
        window.set_cursor_visible(!options.kiosk);
        let screen = Screen::new(window.clone(), window.inner_size().into()).context(CANNOT_DRAW)?;
        let gpu = screen.gpu();
        let mut renderer = Renderer::automatic(gpu, screen.format(), options.look.wishes());
        let interface = Interface::new(&screen, &window, options);
        // A little above the display's rate, so that its vertical sync sets the pace wherever there is one.
        let millihertz = window.current_monitor().and_then(|it| it.refresh_rate_millihertz()).filter(|&it| it >= 1000);
        let hertz = f64::from(millihertz.unwrap_or(60_000)) / 1000.0;
        renderer.set_display_ms(1000.0 / hertz);
        let fps = options.fps.unwrap_or(1.1 * hertz);
        let interval = Duration::from_secs_f64(1.0 / fps);
        Ok(Self {
            stage_size: screen.size(),
            screen,
            renderer,
            interface,
            interval,
            is_covered: false,
            is_minimised: false,
            looked_at: Instant::now(),
            window,
        })
    }

    fn is_hidden(&mut self) -> bool {
        if self.looked_at.elapsed() >= UNSEEN_INTERVAL {
            (self.is_minimised, self.looked_at) = (self.window.is_minimized() == Some(true), Instant::now());
        }
        self.is_covered || self.is_minimised
    }
}

struct App<'a, 'b> {
    performance: &'a mut Performance<'b>,
    options: &'a StageOptions,
    display: Option<Display>,
    last_frame: Instant,
    /// When the system was asked for the frame that has yet to come.
    asked_at: Option<Instant>,
    outcome: Result<()>,
}

impl App<'_, '_> {
    fn frame(&mut self, event_loop: &ActiveEventLoop, is_drawn: bool) {
        self.asked_at = None;
        if event_loop.exiting() {
            return;
        }
        let Some(Display { interface, .. }) = &self.display else { return };
        let is_busy = interface.dropped.is_playing();
        if interface.viewing.wants_to_quit || self.performance.is_over(self.performance.now_ms(), is_busy) {
            return event_loop.exit();
        }
        if let Err(error) = self.try_frame(is_drawn) {
            self.fail(event_loop, error);
        }
    }

    fn try_frame(&mut self, is_drawn: bool) -> Result<()> {
        let Some(display) = &mut self.display else { return Ok(()) };
        let began = Instant::now();
        let elapsed = began - std::mem::replace(&mut self.last_frame, began);
        // Getting the canvas may wait for the display, so the clock is read after it.
        let canvas = if is_drawn { display.screen.acquire() } else { None };
        self.performance.show.meter.begin();
        let now_ms = self.performance.now_ms();
        self.performance.take_directions();

        let interface = &mut display.interface;
        interface.report_clicks(self.performance, display.stage_size);
        interface.dropped.attend(&self.performance.hub, &self.performance.make_way);

        let is_first = !self.performance.has_started();
        let show = &mut self.performance.show;
        let inset = interface.ui.inset(display.screen.size());
        display.stage_size =
            inset.as_ref().map_or(display.screen.size(), |it| [it.texture().width(), it.texture().height()]);
        let [width, height] = display.stage_size;
        show.step(now_ms, width.max(1) as f32 / height.max(1) as f32);
        let view = interface.viewing.orbit.apply(show.frame.view);
        show.set_viewer((view != show.frame.view).then_some(view.position));
        show.frame.view = view;
        self.performance.journal.observe(now_ms, &show.stage);

        if let Some(canvas) = canvas {
            interface.times.push(elapsed.as_secs_f32() * 1000.0);
            if is_first {
                crate::painter::upload_for(&display.renderer, &show.frame);
            }
            display.renderer.draw(&show.frame, inset.as_ref().unwrap_or(canvas.view()));
            interface.draw(self.performance, &display.window, canvas.view());
            let show = &mut self.performance.show;
            show.meter.mark(crate::meter::Part::Encoding);
            display.window.pre_present_notify();
            display.screen.present(canvas);
            show.meter.end(&show.frame, display.screen.gpu(), &mut display.renderer, display.stage_size)?;
            display.renderer.pace(began.elapsed().as_secs_f64() * 1000.0);
        }
        display.screen.gpu().check().context(CANNOT_DRAW)?;
        self.performance.show.capture()?;
        if is_first {
            display.screen.gpu().wait().context(CANNOT_DRAW)?;
            crate::painter::load_in_background(&mut display.renderer)?;
            self.performance.start()?;
            crate::console::spawn("fonts", pml_ui::list_system_fonts)?;
            self.last_frame = Instant::now();
        }
        Ok(())
    }

    fn fail(&mut self, event_loop: &ActiveEventLoop, error: Error) {
        self.outcome = Err(error);
        event_loop.exit();
    }
}

impl ApplicationHandler for App<'_, '_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.display.is_none() {
            match Display::open(event_loop, self.options) {
                Ok(display) => self.display = Some(display),
                Err(error) => self.fail(event_loop, error),
            }
            self.last_frame = Instant::now();
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(display) = &mut self.display else { return };
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::Resized(size) => display.screen.resize(size.into()),
            WindowEvent::Occluded(is_covered) => display.is_covered = is_covered,
            WindowEvent::RedrawRequested => self.frame(event_loop, true),
            _ => display.interface.take(&event, &display.window, &self.performance.show.frame),
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Some(display) = &mut self.display else { return };
        let now = Instant::now();
        let due = self.last_frame + display.interval;
        if now < due {
            return event_loop.set_control_flow(ControlFlow::WaitUntil(due));
        }
        if !display.is_hidden() {
            display.window.request_redraw();
        }
        let overdue = *self.asked_at.get_or_insert(now) + UNSEEN_INTERVAL;
        event_loop.set_control_flow(ControlFlow::WaitUntil(overdue));
        if now >= overdue {
            self.frame(event_loop, false);
        }
    }

    /// The surface must go before the connection to the display does.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.display = None;
    }
}
