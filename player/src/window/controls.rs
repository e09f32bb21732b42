//! The mouse and the keys.

use glam::Vec2;
use winit::event::{ElementState, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{Key, NamedKey};
use winit::window::{Fullscreen, Window};

use super::orbit::Orbit;

#[derive(Default)]
pub(super) struct Controls {
    pub orbit: Orbit,
    pub shows_overlay: bool,
    pub wants_to_quit: bool,
    held: Option<MouseButton>,
    /// In heights of the window.
    cursor: Option<Vec2>,
}

impl Controls {
    pub fn new(shows_overlay: bool) -> Self {
        Self { shows_overlay, ..Self::default() }
    }

    pub fn take(&mut self, event: &WindowEvent, window: &Window) {
        match *event {
            WindowEvent::MouseInput { state, button, .. } => self.held = state.is_pressed().then_some(button),
            WindowEvent::Focused(false) => self.held = None,
            WindowEvent::CursorMoved { position, .. } => {
                let cursor = Vec2::new(position.x as f32, position.y as f32) / window.inner_size().height.max(1) as f32;
                let drag = cursor - self.cursor.replace(cursor).unwrap_or(cursor);
                match self.held {
                    Some(MouseButton::Left) => self.orbit.turn(drag),
                    Some(MouseButton::Right | MouseButton::Middle) => self.orbit.shift(drag),
                    _ => {}
                }
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, notches), .. } => self.orbit.zoom(notches),
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(pixels), .. } => {
                self.orbit.zoom((pixels.y / window.scale_factor() / 40.0) as f32);
            }
            WindowEvent::PinchGesture { delta, .. } if delta.is_finite() => self.orbit.zoom(delta as f32 * 10.0),
            WindowEvent::KeyboardInput {
                event: KeyEvent { state: ElementState::Pressed, repeat: false, ref logical_key, .. },
                is_synthetic: false,
                ..
            } => self.press(logical_key.as_ref(), window),
            _ => {}
        }
    }

    fn press(&mut self, key: Key<&str>, window: &Window) {
        match key {
            Key::Named(NamedKey::F11) | Key::Character("f" | "F") => {
                window.set_fullscreen(window.fullscreen().is_none().then_some(Fullscreen::Borderless(None)));
            }
            Key::Named(NamedKey::Escape) => window.set_fullscreen(None),
            Key::Named(NamedKey::F3) => self.shows_overlay = !self.shows_overlay,
            Key::Named(NamedKey::Home) | Key::Character("r" | "R") => self.orbit = Orbit::default(),
            Key::Character("q" | "Q") => self.wants_to_quit = true,
            _ => {}
        }
    }
}
