//! All that lies between the user and the stage: controls, panels, clicks and dropped files.

use std::time::{Duration, Instant};

use glam::Vec2;
use pml_messages::{ControlKind, Frame};
use pml_runtime::UserInput;
use pml_ui::{FrameTimes, Ui};
use winit::event::{ElementState, KeyEvent, WindowEvent};
use winit::keyboard::{Key, NamedKey};
use winit::window::Window;

use super::dropped::{Dropped, MakeWay};
use super::overlay::Overlay;
use super::panels::{Panels, Sources};
use super::viewing::Viewing;
use crate::cli::StageOptions;
use crate::monitors::Monitors;
use crate::player::Player;

/// A kiosk's pointer disappears when it has rested for this long.
const POINTER_REST: Duration = Duration::from_secs(3);

/// What a moving pointer is on is looked up this often.
const POINTER_SAMPLE: Duration = Duration::from_millis(200);

pub(super) struct Interface {
    pub viewing: Viewing,
    pub times: FrameTimes,
    pub dropped: Dropped,
    panels: Panels,
    monitors: Monitors,
    is_kiosk: bool,
    takes_files: bool,
    pointer_moved_at: Option<Instant>,
    /// When the pointer next needs a look, having moved or left, and what it was last found on.
    pointer_due_at: Option<Instant>,
    pointed: pml_messages::Id,
}

impl Interface {
    pub fn new(options: &StageOptions, monitors: Monitors, make_way: Option<MakeWay>) -> Self {
        Self {
            viewing: Viewing::new(!options.kiosk),
            times: FrameTimes::default(),
            dropped: Dropped::new(make_way),
            monitors,
            panels: Panels::new(options),
            is_kiosk: options.kiosk,
            takes_files: !(options.kiosk || options.is_replay),
            pointer_moved_at: None,
            pointer_due_at: None,
            pointed: "".into(),
        }
    }

    /// `frame` is the one on the screen. There is no `overlay` while the graphics are lost.
    pub fn take(&mut self, event: &WindowEvent, window: &Window, frame: &Frame, overlay: Option<&mut Overlay>) {
        if self.takes_files {
            self.dropped.take(event);
        }
        let ui = overlay.map(|Overlay { ui, input }| {
            let _ = input.on_window_event(window, event);
            if matches!(event, WindowEvent::KeyboardInput { event, .. } if event.state.is_pressed()) {
                input.egui_input_mut().focused = true;
            }
            &*ui
        });
        self.viewing.point(event, window, |pixel| covers(ui, pixel));
        if matches!(event, WindowEvent::CursorMoved { .. } | WindowEvent::CursorLeft { .. }) {
            self.pointer_due_at.get_or_insert_with(|| Instant::now() + POINTER_SAMPLE);
            self.viewing.cursor.take_if(|_| matches!(event, WindowEvent::CursorLeft { .. }));
        }
        match event {
            WindowEvent::CursorMoved { .. } => self.pointer_moved_at = Some(Instant::now()),
            WindowEvent::KeyboardInput {
                event: KeyEvent { state: ElementState::Pressed, repeat, logical_key, .. },
                is_synthetic,
                ..
            } => {
                let key = logical_key.as_ref();
                if !(self.is_kiosk || *repeat || *is_synthetic || is_typing(&key, frame, ui)) {
                    self.panels.press(&key);
                    self.viewing.press(&key, window);
                }
            }
            _ => {}
        }
    }

    /// Reports the clicks on the frame that is on the screen, where the stage has `size`.
    pub fn report_clicks(&mut self, player: &Player, size: [u32; 2], ui: Option<&Ui>) {
        let size = Vec2::new(size[0] as f32, size[1] as f32);
        let pick = |pixel| player.frame.pick(player.frame.view, pixel, size);
        for id in self.viewing.clicks.drain(..).filter_map(pick) {
            player.hub.send_user_input(UserInput::Fact { name: "selection".into(), value: id.to_string() });
        }
        if self.pointer_due_at.take_if(|at| *at <= Instant::now()).is_some() {
            let pixel = self.viewing.cursor.filter(|&pixel| !covers(ui, pixel));
            let id = pixel.and_then(pick).unwrap_or_default();
            if std::mem::replace(&mut self.pointed, id.clone()) != id {
                player.hub.send_user_input(UserInput::Context(vec![("pointer".into(), id.to_string())]));
            }
        }
    }

    /// Draws over the stage's picture, and carries out what the user has entered.
    pub fn draw(&mut self, player: &mut Player, window: &Window, overlay: &mut Overlay, target: &wgpu::TextureView) {
        let is_pointer_hidden = self.is_kiosk && self.pointer_moved_at.is_none_or(|at| at.elapsed() > POINTER_REST);
        let mut input = overlay.input.take_egui_input(window);
        if is_pointer_hidden && self.pointer_moved_at.take().is_some() {
            // Any event brings about the pass that hides it.
            input.events.push(egui::Event::WindowFocused(input.focused));
        }
        let sources = Sources {
            history: player.history.as_ref().map(|history| &history.panel),
            times: &self.times,
            monitors: &self.monitors,
            hub: &player.hub,
        };
        let notice = self.dropped.notice();
        let has_panels = self.panels.is_any_open() || notice.is_some();
        let mut panels = |ui: &mut egui::Ui| {
            self.panels.show(ui, &sources);
            if let Some((text, is_error)) = &notice {
                pml_ui::show_notice(ui, text, *is_error);
            }
        };
        let response =
            overlay.ui.interact(&player.frame, target, input, if has_panels { Some(&mut panels) } else { None });
        for entry in response.entries {
            player.enter(entry);
        }
        if let Some(mut output) = response.platform {
            if is_pointer_hidden {
                output.cursor_icon = egui::CursorIcon::None;
            }
            overlay.input.handle_platform_output(window, output);
        }
    }
}

fn covers(ui: Option<&Ui>, pixel: Vec2) -> bool {
    ui.is_some_and(|ui| ui.covers(pixel.into()))
}

/// Whether `key` belongs to a control. While a text input is shown all letters do, or a Q would end the player.
fn is_typing(key: &Key<&str>, frame: &Frame, ui: Option<&Ui>) -> bool {
    let has_field = || frame.controls.iter().any(|shown| shown.control.kind == ControlKind::TextInput);
    match key {
        Key::Character(_) => has_field() || ui.is_some_and(|ui| ui.context().text_edit_focused()),
        Key::Named(NamedKey::Home | NamedKey::Escape) => ui.is_some_and(|ui| ui.context().egui_wants_keyboard_input()),
        _ => false,
    }
}
