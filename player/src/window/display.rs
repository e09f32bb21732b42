//! The window and what draws in it. What is lost, be it the graphics device or a kiosk's window, is made anew.

use std::sync::Arc;
use std::time::{Duration, Instant};

use pml_console::{Context, Error, Result};
use pml_render::{Renderer, Screen};
use winit::dpi::LogicalSize;
use winit::event_loop::ActiveEventLoop;
use winit::window::{Fullscreen, Window};

use super::dropped::MakeWay;
use super::interface::Interface;
use super::overlay::Overlay;
use super::pace::Pace;
use crate::cli::StageOptions;
use crate::monitors::Monitors;
use crate::painter::{self, CANNOT_DRAW};

/// A window that the system does not ask to draw, as when it is hidden, still steps the stage this often.
pub(super) const UNSEEN_INTERVAL: Duration = Duration::from_millis(100);
/// The wait before graphics are opened again doubles from the first to the second while they keep failing.
const RETRY: [Duration; 2] = [Duration::from_millis(250), Duration::from_secs(30)];

pub(super) struct Display {
    /// `None` while they are lost.
    pub graphics: Option<Graphics>,
    pub interface: Interface,
    /// Of the stage's picture in the last frame, in pixels.
    pub stage_size: [u32; 2],
    pub pace: Pace,
    pub is_covered: bool,
    /// Whether the system has destroyed the window.
    pub is_gone: bool,
    is_minimised: bool,
    /// When the system was last asked that. It tells of no such change by itself.
    looked_at: Instant,
    /// When graphics last failed, and how long after that they are tried again.
    retry: Option<(Instant, Duration)>,
    pub window: Arc<Window>,
}

/// All in the window that holds the device. Direct3D gives a new one only once every hold on a lost one has gone.
pub(super) struct Graphics {
    pub screen: Screen,
    pub renderer: Renderer,
    pub overlay: Overlay,
}

impl Graphics {
    fn open(window: &Arc<Window>, options: &StageOptions) -> Result<Self> {
        let mut screen = Screen::new(window.clone(), window.inner_size().into()).context(CANNOT_DRAW)?;
        if options.look.is_transparent() && !screen.make_transparent() {
            let warning = "this system has no transparent windows, so the window's background is black";
            pml_console::warn_or_fail(options.encoding.strict, warning.into())?;
        }
        #[cfg(all(unix, not(target_vendor = "apple")))]
        if options.look.is_transparent()
            && screen.gpu().is_software()
            && let Some(put) = super::x11::picture_putter(window)
        {
            screen.bypass_surface(put);
        }
        let renderer = Renderer::automatic(screen.gpu(), screen.format(), options.look.request());
        let overlay = Overlay::open(&screen, window, options.kiosk);
        Ok(Self { screen, renderer, overlay })
    }

    /// Whether the GPU has yet to finish what it has been given.
    pub fn is_busy(&self) -> bool {
        let poll = || self.screen.gpu().device.poll(wgpu::PollType::Poll).context(CANNOT_DRAW);
        // A fault shows in the next frame.
        painter::guarded(poll).is_ok_and(|status| !status.is_queue_empty())
    }
}

impl Display {
    pub fn open(
        event_loop: &ActiveEventLoop,
        options: &StageOptions,
        monitors: Monitors,
        make_way: Option<MakeWay>,
    ) -> Result<Self> {
        let window = open_window(event_loop, options)?;
        let graphics = Graphics::open(&window, options)?;
        Ok(Self {
            stage_size: graphics.screen.size(),
            interface: Interface::new(options, monitors, make_way),
            graphics: Some(graphics),
            pace: Pace::new(options.fps),
            is_covered: false,
            is_gone: false,
            is_minimised: false,
            looked_at: Instant::now(),
            retry: None,
            window,
        })
    }

    pub fn is_hidden(&mut self) -> bool {
        if self.looked_at.elapsed() >= UNSEEN_INTERVAL && !self.is_gone {
            (self.is_minimised, self.looked_at) = (self.window.is_minimized() == Some(true), Instant::now());
        }
        self.is_covered || self.is_minimised || self.is_gone
    }

    /// Lets go of the graphics. The stage, its sound and its clients go on without them.
    pub fn lose(&mut self, cause: &Error) {
        log::warn!("{cause}; opening the graphics again");
        let graphics = self.graphics.take();
        painter::guarded(|| {
            drop(graphics);
            Ok(())
        })
        .ok();
        let recent = self.retry.filter(|(at, _)| at.elapsed() < 2 * RETRY[1]);
        self.retry = Some((Instant::now(), recent.map_or(RETRY[0], |(_, wait)| RETRY[1].min(2 * wait))));
    }

    /// Opens what is lost, if it is time to try.
    pub fn recover(&mut self, event_loop: &ActiveEventLoop, options: &StageOptions) {
        if self.graphics.is_some() || self.retry.is_some_and(|(at, wait)| at.elapsed() < wait) {
            return;
        }
        let reopen = || {
            if self.is_gone {
                (self.window, self.is_gone, self.is_covered) = (open_window(event_loop, options)?, false, false);
            }
            let mut graphics = Graphics::open(&self.window, options)?;
            painter::load_in_background(&mut graphics.renderer)?;
            Ok(graphics)
        };
        match painter::guarded(reopen) {
            Ok(graphics) => self.graphics = Some(graphics),
            Err(cause) => self.lose(&cause),
        }
    }
}

fn open_window(event_loop: &ActiveEventLoop, options: &StageOptions) -> Result<Arc<Window>> {
    let mut attributes = Window::default_attributes()
        .with_title("pml-player")
        .with_transparent(options.look.is_transparent())
        .with_inner_size(LogicalSize::new(options.size[0], options.size[1]));
    // By this name a desktop finds the player's entry and icon. It serves X11 too.
    #[cfg(all(unix, not(target_vendor = "apple")))]
    {
        use winit::platform::wayland::WindowAttributesExtWayland;
        attributes = attributes.with_name("pml-player", "pml-player");
    }
    if options.fullscreen || options.kiosk {
        attributes = attributes.with_fullscreen(Some(Fullscreen::Borderless(None)));
        // A kiosk often runs on X without a window manager, where nobody would carry that wish out.
        if options.kiosk
            && let Some(monitor) = event_loop.primary_monitor()
        {
            attributes = attributes.with_position(monitor.position()).with_inner_size(monitor.size());
        }
    }
    let window = event_loop.create_window(attributes).context("cannot open a window")?;
    window.set_cursor_visible(!options.kiosk);
    Ok(Arc::new(window))
}
