//! What the mouse, a finger and the keys do to the stage and the window.

use glam::Vec2;
use winit::dpi::PhysicalPosition;
use winit::event::{MouseButton, MouseScrollDelta, Touch, TouchPhase, WindowEvent};
use winit::keyboard::{Key, NamedKey};
use winit::window::{Fullscreen, Window};

use super::orbit::Orbit;

/// A press that strays further than this, in points, is a drag and no click.
const CLICK_REACH: f32 = 8.0;

pub(super) struct Viewing {
    pub orbit: Orbit,
    /// The pixels of the stage that have been clicked.
    pub clicks: Vec<Vec2>,
    pub wants_to_quit: bool,
    may_orbit: bool,
    /// The button that went down over the stage, and where, for as long as it may be a click.
    held: Option<(MouseButton, Option<Vec2>)>,
    /// In pixels.
    pub cursor: Option<Vec2>,
}

impl Viewing {
    pub fn new(may_orbit: bool) -> Self {
        Self { orbit: Orbit::default(), clicks: Vec::new(), wants_to_quit: false, may_orbit, held: None, cursor: None }
    }

    /// `is_covered` tells the pixels that belong to a control or a panel.
    pub fn point(&mut self, event: &WindowEvent, window: &Window, is_covered: impl Fn(Vec2) -> bool) {
        let is_on_stage = |viewing: &Self| viewing.cursor.is_none_or(|cursor| !is_covered(cursor));
        match *event {
            WindowEvent::CursorMoved { position, .. } => self.move_to(position, window),
            WindowEvent::MouseInput { state, button, .. } if state.is_pressed() => {
                self.held = is_on_stage(self).then_some((button, self.cursor));
            }
            WindowEvent::MouseInput { .. } => self.release(),
            WindowEvent::Touch(Touch { phase, location, .. }) => {
                self.move_to(location, window);
                match phase {
                    TouchPhase::Started => self.held = is_on_stage(self).then_some((MouseButton::Left, self.cursor)),
                    TouchPhase::Moved => {}
                    TouchPhase::Ended => self.release(),
                    TouchPhase::Cancelled => self.held = None,
                }
            }
            WindowEvent::Focused(false) => self.held = None,
            _ if !(self.may_orbit && is_on_stage(self)) => {}
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, notches), .. } => self.orbit.zoom(notches),
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(pixels), .. } => {
                self.orbit.zoom((pixels.y / window.scale_factor() / 40.0) as f32);
            }
            WindowEvent::PinchGesture { delta, .. } if delta.is_finite() => self.orbit.zoom(delta as f32 * 10.0),
            _ => {}
        }
    }

    fn move_to(&mut self, position: PhysicalPosition<f64>, window: &Window) {
        let cursor = Vec2::new(position.x as f32, position.y as f32);
        let last = self.cursor.replace(cursor).unwrap_or(cursor);
        let Some((button, origin)) = &mut self.held else { return };
        if origin.is_some_and(|origin| origin.distance(cursor) <= CLICK_REACH * window.scale_factor() as f32) {
            return;
        }
        let drag = (cursor - origin.take().unwrap_or(last)) / window.inner_size().height.max(1) as f32;
        match button {
            _ if !self.may_orbit => {}
            MouseButton::Left => self.orbit.turn(drag),
            MouseButton::Right | MouseButton::Middle => self.orbit.shift(drag),
            _ => {}
        }
    }

    fn release(&mut self) {
        if let Some((MouseButton::Left, Some(origin))) = self.held.take() {
            self.clicks.push(origin);
        }
    }

    pub fn press(&mut self, key: &Key<&str>, window: &Window) {
        match key {
            Key::Named(NamedKey::F11) | Key::Character("f" | "F") => {
                window.set_fullscreen(window.fullscreen().is_none().then_some(Fullscreen::Borderless(None)));
            }
            Key::Named(NamedKey::Escape) => window.set_fullscreen(None),
            Key::Named(NamedKey::Home) | Key::Character("r" | "R") => self.orbit = Orbit::default(),
            Key::Character("q" | "Q") => self.wants_to_quit = true,
            _ => {}
        }
    }
}
