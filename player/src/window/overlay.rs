//! What draws the controls and panels, and gathers their input.

use pml_render::Screen;
use pml_ui::Ui;
use winit::window::Window;

/// It holds the graphics device, so it lasts no longer than the other graphics.
pub(super) struct Overlay {
    pub ui: Ui,
    pub input: egui_winit::State,
}

impl Overlay {
    pub fn open(screen: &Screen, window: &Window, is_kiosk: bool) -> Overlay {
        let gpu = screen.gpu();
        let mut ui = Ui::new(&gpu.device, &gpu.queue, screen.format());
        if is_kiosk {
            ui.offer_keyboard();
        }
        let (scale, side) = (window.scale_factor() as f32, gpu.device.limits().max_texture_dimension_2d.min(4096));
        let (context, viewport) = (ui.context().clone(), egui::ViewportId::ROOT);
        let mut input = egui_winit::State::new(context, viewport, window, Some(scale), None, Some(side as usize));
        // Without a window manager keys arrive, though the window is never told that it has the keyboard.
        input.egui_input_mut().focused = true;
        Overlay { ui, input }
    }
}
